"""The score that a model was promised to have, and how a later score compares with it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from roughbayes.measures.method_scores import MethodScores
from roughbayes.views.figures import amount, fixed, percent

FEWEST_ROWS_TO_JUDGE = 30
NAMES = {"r2": "R²", "auc": "AUC", "mae": "MAE", "rmse": "RMSE"}
_LOWER_IS_BETTER = ("cost", "mae", "rmse")


@dataclass(frozen=True)
class Promise:
    """The figures to expect on new rows. They are plain data, since they go in the model file."""

    figures: dict[str, float]
    """For classes `accuracy`, `auc` and `cost`; for a number `r2`, `mae`, `rmse`, `coverage`."""
    errors: dict[str, float]
    """The standard error of those by which the model is judged."""
    baseline: dict[str, float]
    """The same figures for a fixed guess."""
    n_cases: float
    """How many independent rows the figures rest on."""
    held_out: str
    """How the test rows were chosen, in one sentence."""

    @classmethod
    def of(cls, scores: MethodScores, baseline: MethodScores, held_out: str) -> Promise:
        parts = (scores.figures, scores.errors, baseline.figures)
        figures, errors, fixed_guess = ({k: _short(v) for k, v in own.items()} for own in parts)
        return cls(figures, errors, fixed_guess, _short(scores.n_cases), held_out)

    def __str__(self) -> str:
        return f"On new rows, the predictor should get {describe(self.figures, self.baseline)}"


def describe(figures: Mapping[str, float], baseline: Mapping[str, float] | None = None) -> str:
    """The end of a sentence: a method's leading figures, and then a fixed guess's.

    >>> describe({"accuracy": 0.947, "auc": 0.81}, {"accuracy": 0.95, "auc": 0.5})
    'accuracy 94.7% and AUC 0.810; a fixed guess gets 95.0% and 0.500.'
    """
    names = [name for name in ("cost", "accuracy", "auc", "r2", "mae") if name in figures]
    own = _joined([named(name, figures[name]) for name in names])
    if baseline is None:
        return f"{own}."
    guessed = _joined([shown(name, baseline[name]) for name in names if name in baseline])
    return f"{own}; a fixed guess gets {guessed}."


def named(figure: str, value: float) -> str:
    return f"{NAMES.get(figure, figure)} {shown(figure, value)}" + " a row" * (figure == "cost")


def shown(figure: str, value: float) -> str:
    """One figure as people write it."""
    if figure in ("accuracy", "coverage"):
        return percent(value, 1)
    return fixed(value, 3) if figure in ("auc", "r2") else amount(value)


def fall(figure: str, before: float, after: float) -> float:
    """How much worse a figure has become. A gain is negative."""
    return after - before if figure in _LOWER_IS_BETTER else before - after


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _short(value: float) -> float:
    """Without the last digits, which differ between machines."""
    return float(f"{value:.6g}") if math.isfinite(value) else 0.0
