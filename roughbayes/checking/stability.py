"""How far two tables' shares differ, and whether chance could account for it."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Mask
from roughbayes.inference import normal_tail

_FEWEST_EXPECTED = 2.5
_FEWEST_SEEN = 5
_FEWEST_TO_BE_LISTED = 10
_FEWEST_FOR_A_TREND = 20


@dataclass(frozen=True)
class Difference:
    psi: float
    by_chance: float
    """The index that two samples of one population would have, on average."""
    p_value: float


def difference(
    old: Floats, new: Floats, n_ordered: int = 0, unlisted: int | None = None
) -> Difference:
    """The population stability index of two tables' counts of independent rows, with its test.

    The first `n_ordered` cells have an order. Cell `unlisted` has the levels that were too rare in
    training to be listed, if chance could have put some there.

    >>> found = difference(np.array([500.0, 500.0]), np.array([300.0, 700.0]))
    >>> round(found.psi, 2), found.p_value < 1e-6
    (0.17, True)
    """
    from scipy.special import chdtrc, xlogy

    counts = _without_sparse_cells(np.array([old, new]), unlisted)
    sizes, freedom = counts.sum(axis=1, keepdims=True), counts.shape[1] - 1
    if not freedom:
        return Difference(0.0, 0.0, 1.0)
    expected = sizes * counts.sum(axis=0) / sizes.sum()
    before, after = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
    # Pearson's statistic overstates a cell that is expected to be empty, and G one that is.
    pearson = ((counts - expected) ** 2 / expected).sum()
    p_value = chdtrc(freedom, max(min(pearson, 2 * xlogy(counts, counts / expected).sum()), 0))
    if n_ordered > 2 and freedom > 1:
        p_value = min(2 * p_value, 2 * _trend(old[:n_ordered], new[:n_ordered]), 1)
    psi = (after - before) @ np.log(after / before)
    return Difference(float(psi), float(freedom * (1 / sizes).sum()), float(p_value))


def chance_of_as_many(new: float, n_new: float, old: float, n_old: float) -> float:
    """That so many of the rows of some sort would lie in the new table, were both tables alike."""
    from scipy.special import betainc

    return float(betainc(new, old + 1, n_new / (n_new + n_old))) if new else 1.0


def _without_sparse_cells(counts: Floats, unlisted: int | None) -> Floats:
    """Cells with too few rows to judge become one, which joins the smallest if still too few."""
    sizes = counts.sum(axis=1)

    def are_full(cells: Floats) -> Mask:
        expected = cells.sum(axis=0) * sizes.min() / sizes.sum()
        return (expected >= _FEWEST_EXPECTED) | (cells[sizes.argmin()] >= _FEWEST_SEEN)

    is_kept = are_full(counts)
    if unlisted is not None:  # a level near the limit was listed only if it came often by luck
        is_kept &= counts.sum(axis=0) * sizes[0] / sizes.sum() >= _FEWEST_TO_BE_LISTED
        is_kept[unlisted] = False
    kept, rest = counts[:, is_kept], counts[:, ~is_kept].sum(axis=1, keepdims=True)
    if are_full(rest)[0] or not is_kept.any():
        return np.hstack([kept, rest])
    kept[:, kept.sum(axis=0).argmin()] += rest[:, 0]
    return kept


def _trend(old: Floats, new: Floats) -> float:
    """Mann and Whitney's test, which sees a shift along the classes sooner."""
    both, n_old, n_new = old + new, old.sum(), new.sum()
    if min(n_old, n_new) < _FEWEST_FOR_A_TREND:
        return 1.0
    ranks = (both.cumsum() - both / 2) / both.sum() - 0.5
    variance = ranks**2 @ both / both.sum() * (1 / n_old + 1 / n_new)
    gap = ranks @ new / n_new - ranks @ old / n_old
    return 2 * normal_tail(abs(gap) / math.sqrt(variance)) if variance else 1.0
