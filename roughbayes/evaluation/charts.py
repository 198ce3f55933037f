"""An evaluation as charts: ROC, gain, lift, calibration, and the confusion matrix."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.measures.method_scores import NumberScores, Points, Scores
from roughbayes.views.figures import coordinate, steady

MOST_CHARTED_CLASSES = 30
MOST_LISTED_CLASSES = 100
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
    wrong = np.array(scores.confusion) * (1 - np.eye(len(classes)))
    worst = np.unravel_index(np.argsort(-wrong, axis=None, kind="stable")[:5], wrong.shape)
    return Quality(
        {at: _polyline(one.roc) for at, one in curves.items()},
        {at: _polyline(one.gain) for at, one in curves.items()},
        {at: _polyline(np.c_[_LIFT_SHARES, lift / most_lift]) for at, lift in lifts.items()},
        most_lift,
        sorted(commonest[:MOST_LISTED_CLASSES]),
        len(classes) <= MOST_CHARTED_CLASSES,
        [
            (classes[true].label, classes[said].label, round(wrong[true, said]))
            for true, said in zip(*worst, strict=True)
            if wrong[true, said]
        ],
    )


def reach_of(scores: NumberScores) -> tuple[float, float]:
    """The ends of both axes in the chart of a number's predicted against actual values."""
    ends = [
        end
        for own in scores.tenths
        for end in (own.predicted, own.actual - own.deviation, own.actual + own.deviation)
    ]
    return (min(ends), max(ends)) if min(ends) < max(ends) else (ends[0] - 1, ends[0] + 1)


def _polyline(points: Points | Floats) -> str:
    corners = (f"{coordinate(100 * x)},{coordinate(100 - 100 * y)}" for x, y in points)
    return " ".join(dict.fromkeys(corners))
