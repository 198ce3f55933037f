"""The honest figures for a finished model and a table, whether or not the table trained it."""

from typing import Any

from roughbayes.errors import TableError
from roughbayes.evaluation.holdouts import Method
from roughbayes.evaluation.results import Evaluation
from roughbayes.evaluation.running import evaluate
from roughbayes.evaluation.visits import Visit, visit
from roughbayes.measures.estimating import ROWS_TO_TRUST
from roughbayes.measures.promise import FEWEST_ROWS_TO_JUDGE
from roughbayes.model import Model
from roughbayes.system.moments import tells_time

MOST_TESTED_ROWS = 50_000
_MOST_TESTED_CELLS = 1_000_000
_ROWS_FOR_ONE_HOLDOUT = 5000
_CELLS_FOR_ONE_HOLDOUT = 100_000
_FEWEST_ROWS = 2000


def assess(model: Model, table: Any) -> Evaluation:
    """A held-out test if `table` trained the model, and otherwise the model's own score on it.

    >>> import roughbayes as rb
    >>> table = rb.read_table("examples/penguins.csv")
    >>> model = rb.fit(table[::2], "species")
    >>> assess(model, table[::2]).protocol, assess(model, table[1::2]).protocol
    ('5-fold cross-validation', 'a test of the finished model')
    """
    seen = visit(model, table, with_rules=True)
    return (
        evaluate_afresh(model, table) if seen.is_of_training_rows(model) else _scored(model, seen)
    )


def is_training_table(model: Model, table: Any) -> bool:
    """Whether `table` holds the rows that trained the model, or nearly those, in any order."""
    return visit(model, table).is_of_training_rows(model)


def score_model(model: Model, table: Any) -> Evaluation:
    """The model's own figures on every row of `table` that has a decision. Nothing is fitted."""
    return _scored(model, visit(model, table, with_rules=True))


def needs_a_test(model: Model) -> bool:
    """Whether the fit's own estimate is missing or may mislead, and a test could do better."""
    if _n_rows(model) < FEWEST_ROWS_TO_JUDGE:
        return False
    settings, promise = model.settings, model.promise
    may_have_time = bool(settings.time or settings.ignore) or any(
        map(tells_time, model.scheme.columns)
    )
    is_trusted = promise is not None and promise.n_cases >= ROWS_TO_TRUST
    return not is_trusted or (may_have_time and settings.time is not False)


def evaluate_afresh(model: Model, table: Any, **keywords: Any) -> Evaluation:
    """`evaluate` with the model's settings on its training table, in bounded time.

    It cross-validates while that is quick; a longer table has test rows enough in one holdout.
    """
    width = max(len(model.scheme.attributes), 1)
    is_long = _n_rows(model) > max(
        min(_ROWS_FOR_ONE_HOLDOUT, _CELLS_FOR_ONE_HOLDOUT // width), _FEWEST_ROWS
    )
    most = max(min(MOST_TESTED_ROWS, _MOST_TESTED_CELLS // width), _FEWEST_ROWS)
    method: Method = "holdout" if is_long else "kfold"
    # Under other rules, `auto` could make a number of a decision that the model has in classes.
    task = "regress" if model.scheme.is_number else "classify"
    return evaluate(table, spec=model.settings, task=task, method=method, max_rows=most, **keywords)


def _n_rows(model: Model) -> float:
    """With weights, a model's own count is their sum, which may be in any unit."""
    return model.promise.n_cases if model.scheme.weights and model.promise else model.n_rows


def _scored(model: Model, seen: Visit) -> Evaluation:
    if (evaluation := seen.evaluation(model)) is None:
        raise TableError(f"No row of the table has a known {model.scheme.decision.name!r}.")
    return evaluation
