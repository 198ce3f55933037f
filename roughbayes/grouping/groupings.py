"""From a column's values to its cuts, by the grouping that the spec names."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.columns.column import Column
from roughbayes.errors import SpecError
from roughbayes.grouping.alpha import alpha_classes, alpha_splits
from roughbayes.grouping.auto import USUAL_CLASSES, alpha_of, auto_cuts
from roughbayes.grouping.binning import frequency_splits, kmeans_splits, width_cuts
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.linkage import link_values
from roughbayes.grouping.mdl import mdl_splits
from roughbayes.grouping.naming import Span, default_labels, range_labels, short_cut
from roughbayes.grouping.proximity import built_in, distance_matrix, is_users_own
from roughbayes.spec import ColumnSpec

Grouper = Callable[[Distribution, ColumnSpec], Sequence[float]]
"""Gives rising cuts. It is called only for a column with two distinct values or more."""


class Classes(NamedTuple):
    """A measured column's classes, as `Attribute` holds them."""

    labels: tuple[str, ...]
    cuts: tuple[float, ...]
    spans: tuple[Span, ...]


def find_classes(
    data: Distribution, spec: ColumnSpec, *, is_decision: bool = False, fixed: Sequence[float] = ()
) -> Classes:
    """The cuts, with the `fixed` ones among them, and the default names of the classes."""
    column = data.column
    grouping = "auto" if is_decision and spec.grouping == "mdl" else spec.grouping or "auto"
    if spec.cuts is not None or len(data.values) < 2:
        found: Sequence[float] = given_cuts(column, spec)
    else:
        found = GROUPERS[grouping](data, spec)
        # A fixed cut that was found anyway changes nothing. Any other may take the place of one.
        if grouping == "auto" and not {*fixed} <= {*found}:
            found = _auto(data, spec, fixed)
    cuts = tuple(sorted({*found, *fixed}))
    spans = _spans(data, cuts)
    shows_values = spans and data.has_few and not is_decision
    labels = range_labels(column, cuts, spans) if shows_values else default_labels(column, cuts)
    return Classes(labels, cuts, spans)


def _auto(data: Distribution, spec: ColumnSpec, fixed: Sequence[float] = ()) -> list[float]:
    """Where the values are few, each class begins at one of them."""
    cuts, values = auto_cuts(data, spec, fixed), data.values
    if not data.has_few:
        return cuts
    return [cut if cut in fixed else float(values[values.searchsorted(cut)]) for cut in cuts]


def _spans(data: Distribution, cuts: Sequence[float]) -> tuple[Span, ...]:
    """What each class can hold, where that says more than its cuts: few values, or whole ones."""
    column, values = data.column, data.values
    edges = [0, *values.searchsorted(cuts).tolist(), len(values)]
    if data.has_few and len(set(edges)) == len(edges):
        return tuple((float(values[a]), float(values[b - 1])) for a, b in pairwise(edges))
    if data.is_whole and all(cut % 1 == 0 and column.low < cut <= column.high for cut in cuts):
        return tuple((a, b - 1) for a, b in pairwise([column.low, *cuts, column.high + 1]))
    return ()


def cuts_at(data: Distribution, splits: Sequence[int] | Ints) -> list[float]:
    """A short cut in the gap before each of some positions."""
    cuts = [short_cut(data.column, *data.values[at - 1 : at + 1].tolist()) for at in splits]
    return np.ceil(cuts).tolist() if data.is_whole else cuts


def given_cuts(column: Column, spec: ColumnSpec) -> list[float]:
    return column.read(pd.Series(spec.cuts, name=column.name)).tolist() if spec.cuts else []


def _mdl(data: Distribution, spec: ColumnSpec) -> list[float]:
    return cuts_at(data, mdl_splits(data.below))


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
    return cuts_at(data, frequency_splits(data, spec.classes or USUAL_CLASSES))


def _width(data: Distribution, spec: ColumnSpec) -> list[float]:
    return width_cuts(data, spec.classes or USUAL_CLASSES)


def _kmeans(data: Distribution, spec: ColumnSpec) -> list[float]:
    return cuts_at(data, kmeans_splits(data, spec.classes or USUAL_CLASSES))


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
