"""The default grouping: α-classes, repaired where they chain or crumble."""

from bisect import insort
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.grouping.alpha import alpha_splits
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.mdl import mdl_splits
from roughbayes.grouping.naming import MOST_NAMED
from roughbayes.grouping.proximity import built_in
from roughbayes.spec import ColumnSpec

DEFAULT_ALPHA = 0.85
MOST_CLASSES = 16
_MOST_FOR_MANY_DECISIONS = 250  # one attribute may have to tell them all apart
_SMALLEST_SHARE = 0.05
_ROWS_TO_JUDGE = 15
_MOST_CANDIDATES = 1024


def alpha_of(spec: ColumnSpec) -> float:
    return DEFAULT_ALPHA if spec.alpha is None else spec.alpha


def usual_classes(n_rows: int) -> int:
    """1.6 n^⅓, since evidence is smoothed over neighbours; but few enough to name up to n^⅓ = 7."""
    root = n_rows ** (1 / 3)
    return min(max(round(1.6 * root), 3), MOST_NAMED if round(root) <= MOST_NAMED else MOST_CLASSES)


def auto_splits(data: Distribution, spec: ColumnSpec, usual_most: int = MOST_CLASSES) -> list[int]:
    """α-classes of 5% or more; cut where the decision changes; then halved to the usual number."""
    rows_below = data.rows_below
    most = spec.classes or min(max(MOST_CLASSES, 2 * len(data.below)), _MOST_FOR_MANY_DECISIONS)
    fewest = spec.classes or min(usual_classes(rows_below[-1]), usual_most)

    relation = built_in(data.column, spec.proximity)
    splits = alpha_splits(data.values, relation, alpha_of(spec))
    gaps = relation.distance(data.values[splits - 1], data.values[splits])
    edges = _join_small_classes(np.r_[0, splits, len(data.values)], gaps, rows_below, most)
    edges = _cut_where_decision_changes(edges, data.below, rows_below, most)
    while len(edges) <= fewest and (middle := _middle_of_heaviest(edges, rows_below)):
        insort(edges, middle)
    return edges[1:-1]


def _join_small_classes(edges: Ints, gaps: Floats, rows_below: Ints, most: int) -> list[int]:
    """The smallest class joins the nearer of its neighbours, until none is too small."""
    bounds, walls = edges.tolist(), [np.inf, *gaps.tolist(), np.inf]
    sizes = np.diff(rows_below[edges]).tolist()
    while len(sizes) > 1 and (min(sizes) < _SMALLEST_SHARE * rows_below[-1] or len(sizes) > most):
        small = sizes.index(min(sizes))
        wall = small if walls[small] <= walls[small + 1] else small + 1
        sizes[wall - 1 : wall + 1] = [sizes[wall - 1] + sizes[wall]]
        del bounds[wall], walls[wall]
    return bounds


def _cut_where_decision_changes(
    edges: list[int], below: Ints, rows_below: Ints, most: int
) -> list[int]:
    candidates = np.arange(len(rows_below))
    if len(candidates) > _MOST_CANDIDATES:
        # Finer steps change little, except for a rare class, so each class brings its quantiles.
        steps = np.linspace(0, 1, _MOST_CANDIDATES // len(below) + 2)
        marks = [row.searchsorted((steps * row[-1]).astype(row.dtype)) for row in below]
        firsts = [row.searchsorted(0, "right") - 1 for row in below]
        candidates = np.unique(np.concatenate([edges, firsts, *marks]))
    spans = [
        (int(candidates.searchsorted(start)), int(candidates.searchsorted(stop)))
        for start, stop in pairwise(edges)
        if rows_below[stop] - rows_below[start] >= _ROWS_TO_JUDGE
    ]
    found = mdl_splits(below.take(candidates, axis=1), spans, most + 1 - len(edges))
    return sorted([*edges, *candidates[found].tolist()])


def _middle_of_heaviest(edges: list[int], rows_below: Ints) -> int | None:
    """The split nearest the median of the heaviest class that has two values or more."""
    spans = [(start, stop) for start, stop in pairwise(edges) if stop - start > 1]
    if not spans:
        return None
    start, stop = max(spans, key=lambda span: rows_below[span[1]] - rows_below[span[0]])
    imbalance = abs(2 * rows_below[start + 1 : stop] - rows_below[start] - rows_below[stop])
    return start + 1 + int(imbalance.argmin())
