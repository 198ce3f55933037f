"""An evaluation as charts: ROC, gain, lift, calibration, and the confusion matrix."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.evaluation import Evaluation, Scores, evaluate
from roughbayes.evaluation.results import Points
from roughbayes.evaluation.splits import Method
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.report.rendering import coordinate, steady

MOST_TESTED_ROWS = 50_000
MOST_CHARTED_CLASSES = 30
MOST_LISTED_CLASSES = 100
_MOST_TESTED_CELLS = 1_000_000
_ROWS_FOR_ONE_HOLDOUT = 5000
_CELLS_FOR_ONE_HOLDOUT = 100_000
_FEWEST_ROWS = 2000
_LIFT_SHARES = np.r_[2:20:2, 20:101:5] / 100


@dataclass(frozen=True)
class Quality:
    roc: dict[int, str]
    """By decision class, an SVG polyline's points in a square of side 100. So are the next two."""
    gain: dict[int, str]
    lift: dict[int, str]
    most_lift: int
    listed: list[int]
    """The decision classes that get a row of figures."""
    has_matrix: bool
    mistakes: list[tuple[str, str, int]]
    """The commonest: the true class, the predicted, and how many rows."""


def bounded_evaluation(model: Model, source: Source, n_rows: int) -> Evaluation:
    """Cross-validation while it is quick; then one holdout, which has test rows enough."""
    width = max(len(model.scheme.attributes), 1)
    is_long = n_rows > max(
        min(_ROWS_FOR_ONE_HOLDOUT, _CELLS_FOR_ONE_HOLDOUT // width), _FEWEST_ROWS
    )
    most = max(min(MOST_TESTED_ROWS, _MOST_TESTED_CELLS // width), _FEWEST_ROWS)
    method: Method = "holdout" if is_long else "kfold"
    return evaluate(source, spec=model.settings, method=method, max_rows=most)


def quality(scores: Scores) -> Quality:
    classes = scores.by_class
    commonest = sorted(range(len(classes)), key=lambda at: -classes[at].rows)
    # Of two classes, the rarer is what people look for.
    charted = commonest[1:] if len(classes) == 2 else sorted(commonest[:MOST_CHARTED_CLASSES])
    curves = {at: classes[at] for at in charted if classes[at].roc}
    lifts = {
        at: np.interp(_LIFT_SHARES, *np.transpose(one.gain)) / _LIFT_SHARES
        for at, one in curves.items()
    }
    highest = steady(max((lift.max() for lift in lifts.values()), default=1))
    most_lift = 2 * math.ceil(highest / 2)
    wrong = np.array(scores.confusion) * (1 - np.eye(len(classes), dtype=int))
    worst = np.unravel_index(np.argsort(-wrong, axis=None, kind="stable")[:5], wrong.shape)
    return Quality(
        {at: _polyline(one.roc) for at, one in curves.items()},
        {at: _polyline(one.gain) for at, one in curves.items()},
        {at: _polyline(np.c_[_LIFT_SHARES, lift / most_lift]) for at, lift in lifts.items()},
        most_lift,
        sorted(commonest[:MOST_LISTED_CLASSES]),
        len(classes) <= MOST_CHARTED_CLASSES,
        [
            (classes[true].label, classes[said].label, int(wrong[true, said]))
            for true, said in zip(*worst, strict=True)
            if wrong[true, said]
        ],
    )


def _polyline(points: Points | Floats) -> str:
    corners = (f"{coordinate(100 * x)},{coordinate(100 - 100 * y)}" for x, y in points)
    return " ".join(dict.fromkeys(corners))
