"""A chosen number of classes, blind to the decision: equal frequency, equal width and k-means."""

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.naming import short_cut

EXACT_KMEANS_VALUES = 500


def frequency_splits(data: Distribution, n_classes: int) -> Ints:
    """The gaps nearest the quantiles. A value with over a class's share counts as one share."""
    counts = np.diff(data.rows_below)
    if len(counts) <= n_classes:
        return np.arange(1, len(counts))
    heaviest = np.sort(counts)[:-n_classes:-1]
    rest = counts.sum() - np.r_[0, np.cumsum(heaviest)]
    share = (rest / np.arange(n_classes, 0, -1)).min()
    weights = np.minimum(counts, share)
    middles = (np.cumsum(weights) - weights / 2) / share
    return middles.round(9).searchsorted(np.arange(1, n_classes))


def width_cuts(data: Distribution, n_classes: int) -> list[float]:
    """Even steps over the finite range, rounded as far as no value changes class."""
    low, high = data.column.low, data.column.high
    if not low < high:
        return []
    half_step = (high / 2 - low / 2) / n_classes  # halves cannot overflow
    edges = (2 * (low / 2 + half_step * number) for number in range(1, n_classes))
    return sorted({_rounded(data, edge, half_step) for edge in edges})


def _rounded(data: Distribution, edge: float, half_step: float) -> float:
    # It stops short of the last digits, where 0.1 + 0.2 would miss a value of 0.3.
    for leeway in (half_step / 10**digits for digits in range(1, 8)):
        cut = short_cut(data.column, edge - leeway, edge + leeway)
        if data.values.searchsorted(cut) == data.values.searchsorted(edge):
            break
    return cut


def kmeans_splits(data: Distribution, n_classes: int) -> Ints:
    """The classes of least squared error. Infinities join the end classes.

    On a line, dynamic programming finds the best, which the libraries' random starts may miss.
    """
    finite = np.flatnonzero(np.isfinite(data.values))
    if len(finite) <= n_classes:
        return finite[1:]
    values = data.values[finite] / abs(data.values[finite]).max()
    counts = np.diff(data.rows_below)[finite].astype(float)
    starts = _candidates(values, max(EXACT_KMEANS_VALUES, 2 * n_classes))
    rows = np.add.reduceat(counts, starts)
    errors = _squared_errors(np.add.reduceat(values * counts, starts) / rows, rows)

    least, last_starts = errors[0], []
    for _ in range(n_classes - 1):
        totals = least[:-1, None] + errors[1:]
        least = totals.min(axis=0)
        last_starts.append(totals.argmin(axis=0) + 1)
    splits = [len(starts)]
    for best in reversed(last_starts):
        splits.append(best[splits[-1] - 1])
    return finite[starts[splits[:0:-1]]]


def _candidates(values: Floats, most: int) -> Ints:
    """Where a class may begin: at any value if they are few, else at even ranks and even steps."""
    if len(values) <= most:
        return np.arange(len(values))
    shares = np.linspace(0, 1, most // 2, endpoint=False)
    by_step = values.searchsorted(values[0] + shares * (values[-1] - values[0]))
    return np.union1d((shares * len(values)).astype(np.intp), by_step)


def _squared_errors(means: Floats, rows: Floats) -> Floats:
    """For a class from run i to run j, at [i, j]; infinite where j is before i."""
    offsets = means - means[:, None]  # from its own first run, so that an outlier costs no digits
    weights = np.triu(np.broadcast_to(rows, offsets.shape))
    sizes, sums, squares = (np.cumsum(weights * offsets**power, axis=1) for power in range(3))
    return np.where(sizes > 0, squares - sums**2 / np.maximum(sizes, 1), np.inf)
