"""Whether some split of the rows says more about the decision than chance would."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.inference import chi_squared_deviate

_MOST_OUTCOMES = 8
_MOST_OTHERS = 40
_BINS = 8


class Relevance:
    """For one sample. `others` are the values of the attributes that are kept in any case."""

    def __init__(self, decision: Array, others: Sequence[Array]) -> None:
        self._decision, self._others = decision, others

    @cached_property
    def outcomes(self) -> Floats:
        """Shape (k, rows), with means of 0: a number's rank, or whether a row is of each class."""
        if self._decision.dtype.kind == "f":
            ranks = mid_ranks(self._decision) / len(self._decision)
            return np.atleast_2d(ranks - ranks.mean())
        _, codes, counts = np.unique(self._decision, return_inverse=True, return_counts=True)
        groups = (np.argsort(np.argsort(-counts, kind="stable")) % _MOST_OUTCOMES)[codes]
        shares = np.bincount(groups)[:, None] / len(groups)
        outcomes = ((groups == np.arange(len(shares))[:, None]) - shares) / np.sqrt(shares)
        return outcomes[:1] if len(shares) == 2 else outcomes

    @cached_property
    def other_cells(self) -> list[Ints]:
        """The other attributes in a few cells each, the most telling first."""
        cells = list(map(in_cells, self._others))
        sizes = [between(own, self.outcomes) for own in cells]
        return [cells[at] for at in np.argsort(sizes)[::-1][:_MOST_OTHERS]]

    @cached_property
    def residuals(self) -> Floats:
        """What the other attributes leave unexplained, in which a small effect shows sooner."""
        left = self.outcomes
        for cells in self.other_cells:
            left = less_means(cells, left)
        return left

    def tells(self, cells: Ints, least_z: float) -> bool:
        """Whether the cells matter by themselves, beside the other attributes, or with one."""
        if surprise(cells, self.outcomes) > least_z or surprise(cells, self.residuals) > least_z:
            return True
        halves = (
            other > np.median(other) - (other.max() == np.median(other))
            for other in self.other_cells
        )
        return any(surprise(2 * cells + half, self.residuals) > least_z + 1 for half in halves)


def mid_ranks(values: Array) -> Floats:
    _, same, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[same]


def in_cells(values: Array, n_bins: int = _BINS) -> Ints:
    """Levels as they are, and numbers in bins of about equal size. A blank is a cell too."""
    if values.dtype.kind != "f":
        return np.subtract(values, values.min(), dtype=np.intp)
    some = np.sort(values[:2000])
    return np.unique(some[np.arange(1, n_bins) * len(some) // n_bins]).searchsorted(values)


def sums_by(cells: Ints, outcomes: Floats) -> tuple[Floats, Ints]:
    """Shape (k, cells); and the rows in each cell."""
    return np.array([np.bincount(cells, own) for own in outcomes]), np.bincount(cells)


def less_means(cells: Ints, outcomes: Floats) -> Floats:
    sums, sizes = sums_by(cells, outcomes)
    return outcomes - (sums / np.maximum(sizes, 1)).take(cells, axis=1)


def between(cells: Ints, outcomes: Floats) -> float:
    """The sum of squares that the cells' means explain."""
    sums, sizes = sums_by(cells, outcomes)
    return float((sums**2 / np.maximum(sizes, 1)).sum())


def surprise(cells: Ints, outcomes: Floats) -> float:
    """How far `between` lies above what shuffled rows would give, as a normal deviate.

    It matches a chi-squared to the mean and variance under shuffling, which allow for a rare class
    in small cells, and takes Wilson and Hilferty's cube root.

    >>> cells, noise = np.arange(400) % 4, np.random.default_rng(0).normal(size=(1, 400))
    >>> surprise(cells, noise) < 2 < 4 < surprise(cells, noise + cells / 2)
    True
    """
    outcomes = outcomes - outcomes.mean(axis=1, keepdims=True)
    sizes = np.bincount(cells)
    sizes, n = sizes[sizes > 0], len(cells)
    spread, k = outcomes @ outcomes.T / max(n - 1, 1), len(sizes)
    total, squares = float(np.trace(spread)), float((spread**2).sum())
    if not 1 < k < n or total < 1e-12:
        return 0.0
    tails = float(((outcomes**2).sum(axis=0) ** 2).mean()) - total**2 - 2 * squares
    mean = (k - 1) * total
    variance = 2 * (k - 1) * squares * (n - k) / (n + 1)
    variance += max(tails, 0) * max(float((1 / sizes).sum()) - k**2 / n, 0)
    return chi_squared_deviate(between(cells, outcomes) / mean, 2 * mean**2 / variance)
