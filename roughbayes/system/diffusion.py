"""Mega-trend diffusion: virtual rows that widen each decision class of a very small sample."""

import math
from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.errors import LimitError
from roughbayes.system.sample import Values

MOST_VIRTUAL_CELLS = 50_000_000
_LOG_OF_EDGE = math.log(1e-20)  # how little of the diffusion is left at the triangle's feet


def diffuse(
    sample: Values, columns: Sequence[Column], decisions: Ints, n_per_class: int, seed: int
) -> Values:
    """`n_per_class` virtual rows for each class in `decisions`, which codes the sample's decision.

    Each starts as a copy of one of its class's rows, taken in turn, and keeps that row's levels,
    blanks and infinities. Its other numbers and dates are drawn from the class's triangles.
    Together they weigh as much as the class's real rows: they hold no news, and at full weight
    they would make the evidence as sure as that of a large table.
    """
    classes = [np.flatnonzero(decisions == code) for code in np.unique(decisions)]
    if n_per_class * len(classes) * len(columns) > MOST_VIRTUAL_CELLS:
        raise LimitError(
            f"Virtual rows take at most {MOST_VIRTUAL_CELLS:,} cells in all. Lower virtual_rows."
        )
    random = np.random.default_rng(seed)
    copied = [np.resize(random.permutation(rows), n_per_class) for rows in classes]
    virtual = sample.take(np.concatenate(copied))
    for column, real, copies in zip(columns, sample.columns, virtual.columns, strict=True):
        if column.is_measured:
            for rows, own in zip(classes, np.split(copies, len(classes)), strict=True):
                _redraw(own, real[rows], random)
    totals = np.bincount(decisions, sample.weights)[np.unique(decisions)]
    return Values(virtual.columns, virtual.decision, np.repeat(totals / n_per_class, n_per_class))


def triangle(values: Floats) -> tuple[float, float, float]:
    """The left foot, peak and right foot of the membership function of some finite values."""
    low, high = float(values.min()), float(values.max())
    peak = low / 2 + high / 2
    n_below = int(np.count_nonzero(values < peak))
    if n_below == 0:
        return low, peak, high
    variance = float(values.var(ddof=1))

    def reach(n_side: int) -> float:
        return n_side / len(values) * math.sqrt(-2 * variance / n_side * _LOG_OF_EDGE)

    return min(low, peak - reach(n_below)), peak, max(high, peak + reach(len(values) - n_below))


def _redraw(copies: Floats, real: Floats, random: np.random.Generator) -> None:
    real = real[np.isfinite(real)]
    if len(real) == 0 or real.min() == real.max():
        return
    scale = abs(real).max()  # so that the variance neither overflows nor underflows
    finite = np.isfinite(copies)
    with np.errstate(over="ignore"):
        copies[finite] = random.triangular(*triangle(real / scale), finite.sum()) * scale
