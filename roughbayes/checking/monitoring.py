"""`check`: a model in use, against a new table."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from roughbayes.checking.checked import Checked, Comparison
from roughbayes.checking.shifts import find_shifts
from roughbayes.errors import SpecError, suggest
from roughbayes.evaluation import Evaluation
from roughbayes.evaluation.visits import Visit, visit
from roughbayes.files import FilePath
from roughbayes.measures.promise import FEWEST_ROWS_TO_JUDGE, Promise, fall
from roughbayes.model import Model, load
from roughbayes.notices import Notice

_STANDARD_ERRORS = 3
_POINTS = {"accuracy": 0.02, "auc": 0.02}
_SHARES = {"cost": 0.1, "mae": 0.1}


def check(model: Model | FilePath, table: Any, *, ignore: Iterable[str] | str = ()) -> Checked:
    """Whether new rows are like the training rows and, if they have the decision, the true score.

    `model` is a model or the path of its file. `table` is anything that `predict` takes; it is
    read once, in flat memory. The columns in `ignore` are shown, but raise no alarm.

    >>> import roughbayes as rb
    >>> table = rb.read_table("examples/penguins.csv")
    >>> model = rb.fit(table, "species")
    >>> checked = check(model, table.assign(body_mass_g=table["body_mass_g"] / 1000))
    >>> checked.has_alarm, checked.drift.index[0]
    (True, 'body_mass_g')
    """
    model = model if isinstance(model, Model) else load(model)
    scheme, ignore = model.scheme, {ignore} if isinstance(ignore, str) else set(ignore)
    names = [*scheme.names, *(column.source for column in scheme.columns), scheme.decision.name]
    for name in sorted(ignore.difference(names)):
        raise SpecError(f"ignore: the model has no column {name!r}. {suggest(name, names)}")
    seen = visit(model, table)
    notices = tuple(_cautions(model, seen))
    evaluation = seen.evaluation(model, notices)
    columns, outcome = find_shifts(model, seen, ignore)
    return Checked(
        scheme.decision.name,
        seen.n_rows,
        model.n_rows,
        tuple(columns),
        outcome,
        evaluation,
        model.promise,
        tuple(_compare(evaluation, model.promise)) if evaluation else (),
        evaluation.notices if evaluation else (*seen.notices, *notices),
    )


def _compare(evaluation: Evaluation, promise: Promise | None) -> Iterator[Comparison]:
    """A fall raises an alarm if it matters and is beyond chance.

    Where nothing was promised, the model is held to a fixed guess.
    """
    scores, guessed = evaluation.predictor, evaluation.baseline
    standard = promise or guessed
    for name, found in scores.figures.items():
        is_alarm = False
        if name in scores.errors and name in standard.errors and name in _POINTS | _SHARES:
            wanted = standard.figures[name]
            least = _POINTS.get(name) or _SHARES[name] * wanted
            error = math.hypot(scores.errors[name], standard.errors[name])
            is_alarm = fall(name, wanted, found) > max(least, _STANDARD_ERRORS * error)
        promised = promise.figures.get(name) if promise else None
        yield Comparison(name, promised, found, guessed.figures.get(name), is_alarm)


def _cautions(model: Model, seen: Visit) -> Iterator[str]:
    if seen.n_rows < FEWEST_ROWS_TO_JUDGE:
        yield Notice("So few rows can show only a gross change.", "few rows")
    if seen.is_of_training_rows(model):
        text = "These seem to be the rows that trained the model, so its score here is too high."
        yield Notice(text, "training rows")
    if (weights := model.scheme.weights) and not seen.is_weighted:
        text = f"The training rows were weighted by {weights.name!r}, and these count once each."
        yield Notice(text, "no weights", [weights.name])
