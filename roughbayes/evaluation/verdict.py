"""What an evaluation lets the page say in plain words, and what it does not."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from roughbayes.views.figures import steady

if TYPE_CHECKING:
    from roughbayes.evaluation.results import ClassScores, Evaluation, Scores

Verdict = Literal["better", "ranks", "no better", "too few"]

FEWEST_ROWS_TO_JUDGE = 30
_FEWEST_ROWS_TO_DISMISS = 100
_FEWEST_CLASS_ROWS = 5
_Z = 1.96
_RANKING_Z = 3.3  # stricter, as the best of several classes is picked
_LEAST_USEFUL_AUC = 0.6
_WEAK_RECALL_GAP = 0.1
_CALIBRATION_GAP = 0.05


@dataclass(frozen=True)
class Targeting:
    """The `taken` share of rows, likeliest first, holds the `found` share of a class."""

    label: str
    taken: float
    found: float


@dataclass(frozen=True)
class Weakness:
    scores: ClassScores
    mistaken_for: str


@dataclass(frozen=True)
class Findings:
    verdict: Verdict
    n_tested: int
    interval: tuple[float, float]
    """95% for the predictor's accuracy."""
    commonest: str
    targeting: Targeting | None
    weakness: Weakness | None
    stated: float
    """The mean probability that the predictor gave its own answers."""
    calibration: Literal["fair", "too sure", "too shy"]


def findings(evaluation: Evaluation) -> Findings:
    scores = evaluation.predictor
    n_tested = min(sum(one.rows for one in scores.by_class), evaluation.n_rows)
    interval = _wilson_interval(scores.accuracy, n_tested)
    guesses = np.sum(evaluation.baseline.confusion, axis=0)
    targeting = _targeting(scores, n_tested)
    bins = scores.calibration
    stated = float(np.average([b.probability for b in bins], weights=[b.rows for b in bins]))
    is_fair = abs(stated - scores.accuracy) < _CALIBRATION_GAP or interval[0] < stated < interval[1]
    return Findings(
        _verdict(evaluation, n_tested, interval[0], targeting is not None),
        n_tested,
        interval,
        evaluation.classes[int(guesses.argmax())],
        targeting,
        _weakness(scores),
        stated,
        "fair" if is_fair else "too sure" if stated > scores.accuracy else "too shy",
    )


def _verdict(evaluation: Evaluation, n_tested: int, least: float, ranks: bool) -> Verdict:
    if n_tested < FEWEST_ROWS_TO_JUDGE:
        return "too few"
    sizes = [one.rows for one in evaluation.predictor.by_class]
    # Among classes of one size, the folds' baseline does worse than any fixed guess.
    if least > max(evaluation.baseline.accuracy, max(sizes) / sum(sizes)):
        return "better"
    if ranks:
        return "ranks"
    is_ahead = evaluation.predictor.accuracy > evaluation.baseline.accuracy + 0.05
    return "too few" if is_ahead and n_tested < _FEWEST_ROWS_TO_DISMISS else "no better"


def _wilson_interval(share: float, n: int) -> tuple[float, float]:
    middle = share + _Z**2 / (2 * n)
    half = _Z * math.sqrt(share * (1 - share) / n + (_Z / (2 * n)) ** 2)
    scale = 1 + _Z**2 / n
    return steady((middle - half) / scale), steady((middle + half) / scale)


def _targeting(scores: Scores, n_tested: int) -> Targeting | None:
    """For the rarest class that the predictor ranks better than chance would."""
    total = sum(one.rows for one in scores.by_class)
    for one in sorted(scores.by_class, key=lambda one: one.rows):
        share = one.rows / total
        if one.auc is None or one.rows < _FEWEST_CLASS_ROWS or share > 0.5:
            continue
        error = 1 / math.sqrt(12 * n_tested * share * (1 - share))  # Mann and Whitney's
        if one.auc > max(0.5 + _RANKING_Z * error, _LEAST_USEFUL_AUC):
            taken = math.ceil(10 * share) / 10
            return Targeting(one.label, taken, steady(np.interp(taken, *np.transpose(one.gain))))
    return None


def _weakness(scores: Scores) -> Weakness | None:
    recalls = {
        at: one.recall
        for at, one in enumerate(scores.by_class)
        if one.recall is not None and one.rows >= _FEWEST_CLASS_ROWS
    }
    at = min(recalls, key=recalls.__getitem__, default=None)
    if at is None or recalls[at] > scores.accuracy - _WEAK_RECALL_GAP:
        return None
    mistakes = np.array(scores.confusion[at])
    mistakes[at] = -1
    return Weakness(scores.by_class[at], scores.by_class[int(mistakes.argmax())].label)
