"""From a column's values to its cuts, by the grouping that the spec names."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.columns.column import Column
from roughbayes.errors import SpecError
from roughbayes.grouping.alpha import alpha_classes, alpha_splits
from roughbayes.grouping.auto import alpha_of, auto_splits
from roughbayes.grouping.binning import frequency_splits, kmeans_splits, width_cuts
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.linkage import link_values
from roughbayes.grouping.mdl import mdl_splits
from roughbayes.grouping.naming import short_cut
from roughbayes.grouping.proximity import built_in, distance_matrix, is_users_own
from roughbayes.spec import ColumnSpec

DEFAULT_CLASSES = 5

Grouper = Callable[[Distribution, ColumnSpec], Sequence[float]]
"""Gives rising cuts. It is called only for a column with two distinct values or more."""


def cuts_at(data: Distribution, splits: Sequence[int] | Ints) -> list[float]:
    """A short cut in the gap before each of some positions."""
    return [short_cut(data.column, *data.values[at - 1 : at + 1].tolist()) for at in splits]


def given_cuts(column: Column, spec: ColumnSpec) -> list[float]:
    return column.read(pd.Series(spec.cuts, name=column.name)).tolist() if spec.cuts else []


def _auto(data: Distribution, spec: ColumnSpec) -> list[float]:
    return cuts_at(data, auto_splits(data, spec))


def _mdl(data: Distribution, spec: ColumnSpec) -> list[float]:
    return cuts_at(data, mdl_splits(data.below, [(0, len(data.values))]))


def _alpha(data: Distribution, spec: ColumnSpec) -> list[float]:
    column, alpha = data.column, alpha_of(spec)
    if not is_users_own(spec.proximity):
        return cuts_at(data, alpha_splits(data.values, built_in(column, spec.proximity), alpha))
    distances = distance_matrix(column, spec.proximity, data.values.tolist())
    return _cuts_between(data, alpha_classes(distances, alpha))


def _linkage(data: Distribution, spec: ColumnSpec) -> list[float]:
    return _cuts_between(data, link_values(data, spec))


def _cuts_between(data: Distribution, classes: Ints) -> list[float]:
    """From each value's class, numbered in order of first appearance."""
    steps = np.diff(classes)
    if (steps < 0).any():
        raise SpecError(
            f"The classes of {data.column.name!r} under its own proximity interleave, so they "
            'have no order. Set kind = "nominal" for it.'
        )
    return cuts_at(data, np.flatnonzero(steps) + 1)


def _frequency(data: Distribution, spec: ColumnSpec) -> list[float]:
    return cuts_at(data, frequency_splits(data, spec.classes or DEFAULT_CLASSES))


def _width(data: Distribution, spec: ColumnSpec) -> list[float]:
    return width_cuts(data, spec.classes or DEFAULT_CLASSES)


def _kmeans(data: Distribution, spec: ColumnSpec) -> list[float]:
    return cuts_at(data, kmeans_splits(data, spec.classes or DEFAULT_CLASSES))


GROUPERS: dict[str, Grouper] = {
    "auto": _auto,
    "alpha": _alpha,
    "mdl": _mdl,
    "complete": _linkage,
    "average": _linkage,
    "frequency": _frequency,
    "width": _width,
    "kmeans": _kmeans,
}
