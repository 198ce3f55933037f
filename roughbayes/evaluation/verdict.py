"""What an evaluation lets the page say in plain words, and what it does not."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from roughbayes.inference import ERRORS_IN_95, wilson_interval
from roughbayes.measures.method_scores import ClassScores, NumberScores, Scores
from roughbayes.measures.promise import FEWEST_ROWS_TO_JUDGE
from roughbayes.views.figures import steady

if TYPE_CHECKING:
    from roughbayes.evaluation.results import Evaluation

Verdict = Literal["better", "ranks", "no better", "too few"]
Calibration = Literal["fair", "too sure", "too shy"]

_FEWEST_ROWS_TO_DISMISS = 100
_FEWEST_CLASS_ROWS = 5
_RANKING_Z = 3.3  # stricter, as the best of several classes is picked
_LEAST_USEFUL_AUC = 0.6
_WEAK_RECALL_GAP = 0.1
_CALIBRATION_GAP = 0.05
_INTERVAL = 0.9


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
    """95% for the predictor's accuracy, or for its R²."""
    commonest: str
    """The baseline's class. It is empty for a number."""
    targeting: Targeting | None
    weakness: Weakness | None
    stated: float
    """The mean probability that the predictor gave its own answers; for a number, 90%."""
    calibration: Calibration


def findings(evaluation: Evaluation) -> Findings:
    scores = evaluation.predictor
    n_tested = min(scores.n_rows, evaluation.n_rows)
    if isinstance(scores, NumberScores):
        return _on_a_number(scores, n_tested)
    least, most = wilson_interval(scores.accuracy, scores.n_cases)
    interval = steady(least), steady(most)
    guesses = np.sum(evaluation.baseline.confusion, axis=0)
    targeting = _targeting(scores, evaluation.target)
    bins = scores.calibration
    stated = float(np.average([b.probability for b in bins], weights=[b.rows for b in bins]))
    return Findings(
        _verdict(evaluation, interval, targeting is not None),
        n_tested,
        interval,
        evaluation.classes[int(guesses.argmax())],
        targeting,
        _weakness(scores),
        stated,
        _calibration(stated, scores.accuracy, scores.n_cases),
    )


def _on_a_number(scores: NumberScores, n_tested: int) -> Findings:
    # The error is in proportion to what is left unexplained, so the interval is taken on its log.
    left = 1 - scores.r2
    factor = math.exp(ERRORS_IN_95 * scores.errors["r2"] / left) if left > 0 else 1.0
    interval = steady(1 - left * factor), steady(1 - left / factor)
    verdict: Verdict = "no better"
    if scores.n_cases < (_FEWEST_ROWS_TO_DISMISS if scores.r2 > 0.1 else FEWEST_ROWS_TO_JUDGE):
        verdict = "too few"
    if scores.n_cases >= FEWEST_ROWS_TO_JUDGE and scores.r2 > max(
        ERRORS_IN_95**2 / scores.n_cases, 0.01
    ):
        verdict = "better"
    calibration = _calibration(_INTERVAL, scores.coverage or _INTERVAL, scores.n_cases)
    return Findings(verdict, n_tested, interval, "", None, None, _INTERVAL, calibration)


def _calibration(stated: float, achieved: float, n_cases: float) -> Calibration:
    least, most = wilson_interval(achieved, n_cases)
    if abs(stated - achieved) < _CALIBRATION_GAP or least < stated < most:
        return "fair"
    return "too sure" if stated > achieved else "too shy"


def _verdict(evaluation: Evaluation, interval: tuple[float, float], ranks: bool) -> Verdict:
    least, most = interval
    scores, baseline = evaluation.predictor, evaluation.baseline
    sizes = [one.rows for one in scores.by_class]
    is_one_class = np.count_nonzero(sizes) == 1 and scores.accuracy >= baseline.accuracy
    if scores.n_cases < FEWEST_ROWS_TO_JUDGE or is_one_class:
        return "too few"
    # Among classes of one size, the folds' baseline does worse than any fixed guess.
    is_better = least > max(baseline.accuracy, max(sizes) / (sum(sizes) or 1))
    if scores.cost is not None:
        is_better = scores.cost + ERRORS_IN_95 * scores.errors["cost"] < baseline.cost
    if is_better and not (ranks and evaluation.ranking_leads):
        return "better"
    # Only a cut-off gives up accuracy on purpose. Else the model is plainly wrong about something.
    if ranks and (evaluation.cutoff or most >= baseline.accuracy):
        return "ranks"
    is_ahead = scores.accuracy > baseline.accuracy + 0.05
    return "too few" if is_ahead and scores.n_cases < _FEWEST_ROWS_TO_DISMISS else "no better"


def _targeting(scores: Scores, target: str | None) -> Targeting | None:
    """For the target, or else the rarest class, that the predictor ranks better than chance."""
    total = sum(one.rows for one in scores.by_class)
    for one in sorted(scores.by_class, key=lambda one: (one.label != target, one.rows)):
        if one.rows < _FEWEST_CLASS_ROWS or (share := one.rows / total) > 0.5:
            continue
        if scores.ranks(one, _RANKING_Z) and (one.auc or 0) > _LEAST_USEFUL_AUC:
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
