"""The shapes that a curve is made of, scaled so that a plain ridge on their weights is its prior.

A measured attribute has a straight line, a line in its logarithm, and smooth bends. An attribute
with levels has a height for each common level, and a line over their ranks if they have an order.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.bayes.knots import Ruled

BIAS, LINE, LOG_LINE, BENDS, LEVELS = range(5)
_REACH = 0.3  # the prior's correlation length, as a share of the knots
_MOST_BENDS = 8
_MOST_SHAPES = 500  # of bends, and again of levels; the work grows as the square


@dataclass(frozen=True, eq=False)
class Basis:
    """An attribute's shapes, as (shapes, places). Each is 0 on average, and where it is unknown."""

    heights: Floats
    rises: Floats | None
    """How much each shape rises over the whole of each step."""
    kinds: Ints


def make_bases(attributes: Sequence[Ruled], resolutions: Sequence[int], n_rows: int) -> list[Basis]:
    share = _MOST_SHAPES // max(len(attributes), 1)
    n_bends = int(np.clip(min(1.2 * n_rows ** (1 / 3), share - 2), 1, _MOST_BENDS))
    n_levels = _levels_each([len(own.rows) - 1 for own in attributes if not own.n_steps])
    return [
        _measured_basis(own, min(n_bends, most - 1) * (most > 2))
        if own.n_steps
        else _level_basis(own, n_levels)
        for own, most in zip(attributes, resolutions, strict=True)
    ]


def from_knots(own: Ruled, at_knots: Floats) -> tuple[Floats, Floats]:
    """The heights and rises of broken lines. A class's name gets the mean of its rows."""
    heights, rises = np.zeros((2, len(at_knots), len(own.rows)))
    heights[:, 0], heights[:, 1 : own.n_steps] = at_knots[:, 0], at_knots
    rises[:, 1 : own.n_steps - 1] = np.diff(at_knots)
    heights[:, own.names] = (heights + rises * own.mean_past)[:, : own.n_steps] @ own.name_shares.T
    return heights, rises


def _levels_each(counts: Sequence[int]) -> int:
    """The most levels that each attribute may have in the joint fit. Rarer ones come after it."""
    most = 64
    while most > 2 and np.minimum(counts, most).sum() > _MOST_SHAPES:
        most = most * 3 // 4
    return most


def _measured_basis(own: Ruled, n_bends: int) -> Basis:
    knots, rows = own.ruler.edges / 2, own.rows[: own.n_steps]  # halves, which cannot overflow
    shares = (rows[1:] + 1e-9) / (rows[1:] + 1e-9).sum()
    lines = {LINE: (knots - knots[0]) / np.ptp(knots)} if knots[-1] > knots[0] else {}
    bends: Floats = np.empty((0, len(knots)))
    if n_bends:
        bends = _bends(len(knots), n_bends)
        if knots[0] >= 0:
            logs = np.log(knots + (knots[0] == 0) * knots[max(len(knots) // 4, 1)])
            lines |= {LOG_LINE: logs} if logs[-1] - logs[0] > 1 else {}
    at_knots = np.vstack([*(line / _spread(line, shares) for line in lines.values()), bends])
    kinds = [*lines, *[BENDS] * len(bends)]
    heights, rises = from_knots(own, at_knots)
    middles = (heights + rises * own.mean_past)[:, : own.n_steps]
    heights[:, : own.names.stop] -= middles @ rows[:, None] / max(rows.sum(), 1)
    if own.attribute.n_levels > own.attribute.n_classes:
        extra = np.arange(own.names.stop, len(own.rows) - 1)[:, None]
        levels = _centred(np.arange(len(own.rows)) == extra, own)
        heights, rises = np.vstack([heights, levels]), np.vstack([rises, levels * 0])
        kinds += [LEVELS] * len(levels)
    return Basis(heights, rises, np.array(kinds, int))


def _spread(line: Floats, shares: Floats) -> float:
    return float(np.sqrt((line - line @ shares) ** 2 @ shares) + 1e-6 * np.ptp(line))


@lru_cache(maxsize=256)
def _bends(n_knots: int, most: int) -> Floats:
    """The leading shapes of a prior under which near knots have like heights."""
    along, centring = np.linspace(0, 1, n_knots), np.eye(n_knots) - 1 / n_knots
    covariance = centring @ np.exp(-abs(along[:, None] - along) / _REACH) @ centring
    sizes, shapes = np.linalg.eigh(covariance)
    return (shapes[:, 1:] * np.sqrt(sizes[1:] / sizes.sum() * n_knots * 0.6)).T[-most:]


def _level_basis(own: Ruled, most: int) -> Basis:
    rows = own.rows[:-1]
    n_shapes = min(1 if len(rows) == 2 else most, np.count_nonzero(rows > 1))
    common = np.argsort(-rows, kind="stable")[:n_shapes]
    heights = _centred(np.arange(len(own.rows)) == common[:, None], own)
    kinds = [LEVELS] * len(heights)
    if own.attribute.is_ordered and own.n_ranked > 2:
        ranks = np.zeros((1, len(own.rows)))
        ranks[0, : own.n_ranked] = np.linspace(-1.5, 1.5, own.n_ranked)
        heights, kinds = np.vstack([_centred(ranks, own), heights]), [LINE, *kinds]
    return Basis(heights, None, np.array(kinds, int))


def _centred(heights: Array, own: Ruled) -> Floats:
    """With a mean of 0 over the known rows, which is then what an unknown value scores."""
    known = own.rows[:-1]
    heights = heights - heights[:, :-1] @ known[:, None] / max(known.sum(), 1)
    heights[:, -1] = 0
    return heights
