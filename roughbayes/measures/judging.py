"""The one way from forecasts to scores, for classes and for numbers."""

from collections.abc import Sequence

from roughbayes.errors import TableError
from roughbayes.measures.class_judge import ClassJudge
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.method_scores import NumberScores, Scores
from roughbayes.measures.number_judge import NumberJudge
from roughbayes.scoring.decisions import Policy
from roughbayes.system.system import Scheme

type Judge = ClassJudge | NumberJudge
type AnyScores = Scores | NumberScores


def judge_of(scheme: Scheme, policy: Policy) -> Judge:
    if not scheme.is_number:
        return ClassJudge(scheme.decision.labels, policy)
    column = scheme.decision.column
    return NumberJudge(column.low, column.high - column.low or 1.0)


def score(
    name: str, forecasts: Sequence[Forecast], judge: Judge, n_cases: float | None = None
) -> AnyScores:
    """A method's scores from its forecast on each fold.

    `n_cases` is how many independent rows the tested ones amount to, if that is fewer than all.
    """
    counted = [one for one in forecasts if one.row_weights.any()]
    if not counted:
        raise TableError("Every row that was tested has a weight of 0.")
    tallies = [judge.tally(one) for one in counted]
    return judge.scores(name, tallies, [one.size for one in counted], n_cases)
