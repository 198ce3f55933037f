"""Complete and average linkage on the proximity, cut at α. Unlike α-classes, they do not chain."""

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.errors import LimitError
from roughbayes.grouping.alpha import cell_starts
from roughbayes.grouping.auto import alpha_of
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.proximity import (
    MOST_DENSE_VALUES,
    BuiltIn,
    built_in,
    distance_matrix,
    is_similar,
    is_users_own,
)
from roughbayes.spec import ColumnSpec

EXACT_ROWS = 1000
_STEPS_PER_REACH = (64, 32, 16, 8, 4, 2, 1)


def link_values(data: Distribution, spec: ColumnSpec) -> Ints:
    """The class of each distinct value, numbered in order of first appearance."""
    values, rows_below = data.values, data.rows_below
    if is_users_own(spec.proximity):
        distances = distance_matrix(data.column, spec.proximity, values.tolist())
        return link(distances, np.diff(rows_below), spec)
    relation = built_in(data.column, spec.proximity)
    edges = _runs(data, relation, alpha_of(spec))
    if spec.grouping == "complete":  # the far ends of two runs, so that no class outgrows α
        left, right = values[edges[:-1]], values[edges[1:] - 1]
    else:
        middles = (rows_below[edges[:-1]] + rows_below[edges[1:]]) // 2
        left = right = values[rows_below.searchsorted(middles, "right") - 1]
    distances = np.triu(relation.distance(left[:, None], right), 1)
    return link(distances, np.diff(rows_below[edges]), spec).repeat(np.diff(edges))


def link(distances: Floats, counts: Ints, spec: ColumnSpec) -> Ints:
    """Classes of points that stand for `counts` rows each. Only the upper triangle is read."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(counts) < 2:
        return np.zeros(len(counts), np.intp)
    # scipy takes no weights, so a point is repeated: once a row, or in proportion if they are many.
    copies = np.maximum(np.round(counts * min(EXACT_ROWS / counts.sum(), 1)), 1).astype(np.intp)
    condensed = squareform(distances.repeat(copies, axis=0).repeat(copies, axis=1), checks=False)
    merges = linkage(condensed, spec.grouping)
    heights = merges[:, 2]
    cut = heights[is_similar(heights, alpha_of(spec))].max(initial=0)
    return pd.factorize(fcluster(merges, cut, "distance")[np.cumsum(copies) - 1])[0]


def _runs(data: Distribution, relation: BuiltIn, alpha: float) -> Ints:
    """Edges of the runs of values that are linked as one: single values, if there are few.

    Else they are the cells of the finest grid that gives few enough, and so are α-similar inside.
    """
    if len(data.values) <= EXACT_ROWS:
        return np.arange(len(data.values) + 1)
    for steps in _STEPS_PER_REACH:
        starts = cell_starts(data.values, relation, 1 - (1 - alpha) / steps)
        if len(starts) <= EXACT_ROWS:
            break
    if len(starts) > MOST_DENSE_VALUES:
        raise LimitError(
            f"At α = {alpha:g}, {data.column.name!r} has over {MOST_DENSE_VALUES:,} values to "
            "link. Lower α, or round the column."
        )
    return np.r_[starts, len(data.values)]
