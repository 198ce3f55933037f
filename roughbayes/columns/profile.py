"""What one pass learns of each column's values. Profiles merge, in any order and chunks."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats
from roughbayes.columns.cells import count_codes
from roughbayes.columns.format import as_floats, measure_of
from roughbayes.columns.levels import MAX_LEVELS, Label, factorize, is_declared, labels_of
from roughbayes.spelling import Measure

FEW_VALUES = 12
_LEAST = 4096


@dataclass(frozen=True)
class Extent:
    """The values of a measured column."""

    kind: Measure
    low: float = math.inf
    high: float = -math.inf
    """The least and the greatest that are finite."""
    few: frozenset[float] | None = frozenset()
    """The distinct ones, if there are up to `FEW_VALUES`."""
    is_whole: bool = True
    least: Floats | None = field(default=None, compare=False)
    """The lowest few, in order, while they are whole numbers that may all differ."""
    checksum: int = 0
    is_zoned: bool = False

    def __add__(self, other: Extent) -> Extent:
        few = None if self.few is None or other.few is None else self.few | other.few
        least = None
        if self.least is not None and other.least is not None:
            least = np.sort(np.append(self.least, other.least))[:_LEAST]
        return Extent(
            self.kind,
            min(self.low, other.low),
            max(self.high, other.high),
            None if few is None or len(few) > FEW_VALUES else few,
            self.is_whole and other.is_whole,
            least,
            (self.checksum + other.checksum) % 2**63,
            self.is_zoned or other.is_zoned,
        )


@dataclass(frozen=True)
class Profile:
    filled: int = 0
    span: Extent | None = None
    """None for levels."""
    counts: Counter[Label] | None = field(default_factory=Counter)
    """Rows for each value; None if they were not wanted, or are too many."""
    is_declared: bool = False
    """Whether it is a categorical."""
    order: tuple[Label, ...] = ()
    """The categories of an ordered categorical."""

    def __add__(self, other: Profile) -> Profile:
        if not self.filled or not other.filled:
            return self if self.filled else other
        counts = None if self.counts is None or other.counts is None else self.counts + other.counts
        longer, shorter = sorted((self.order, other.order), key=len, reverse=True)
        return Profile(
            self.filled + other.filled,
            self.span + other.span if self.span and other.span else None,
            None if counts is None or len(counts) > MAX_LEVELS else counts,
            self.is_declared or other.is_declared,
            tuple(dict.fromkeys(longer + shorter)),
        )


def profile_cells(cells: pd.Series, wants_counts: bool, special: tuple[float, ...] = ()) -> Profile:
    """Levels are always counted. The span of numbers leaves out the `special` ones."""
    kind = measure_of(cells.dtype)
    if kind is None:
        filled, counts = _count(cells)
        is_ordered = isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered
        order = labels_of(cells.dtype.categories) if is_ordered else []
        named = tuple(label for label in order if label is not None)
        return Profile(filled, None, counts, is_declared(cells.dtype), named)
    values = np.ascontiguousarray(as_floats(cells))
    if len(values) and math.isnan(values.min()):
        values = values[~np.isnan(values)]
    ordinary = values[~np.isin(values, special)] if special else values
    span = replace(_span(kind, ordinary), is_zoned=_has_zone(cells.dtype))
    return Profile(len(values), span, _count(cells)[1] if wants_counts else None)


def _has_zone(dtype: Any) -> bool:
    return getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None) is not None


def _count(cells: pd.Series) -> tuple[int, Counter[Label] | None]:
    codes, distinct = factorize(cells)
    repeats = count_codes(codes, len(distinct))[1:]
    used = np.flatnonzero(repeats)
    if len(used) > MAX_LEVELS + 100:  # a few spellings may be blanks
        return int(repeats.sum()), None
    counts = Counter[Label]()
    labels = labels_of(distinct if len(used) == len(distinct) else distinct.take(used))
    for label, count in zip(labels, repeats[used].tolist(), strict=True):
        if label is not None:
            counts[label] += count
    return counts.total(), None if len(counts) > MAX_LEVELS else counts


def _span(kind: Measure, values: Floats) -> Extent:
    """`values` has no NaN."""
    if not len(values):
        return Extent(kind, least=values)
    low, high = float(values.min()) + 0.0, float(values.max()) + 0.0
    start = values[:64].tolist()
    is_whole = all(map(float.is_integer, start)) and math.isfinite(high - low)
    is_whole = is_whole and bool((np.floor(values) == values).all())
    least = None
    if is_whole and len(values) <= 1.2 * (high - low + 1):
        least = np.sort(np.partition(values, _LEAST)[:_LEAST] if len(values) > _LEAST else values)
    if not math.isfinite(high - low):
        finite = values[np.isfinite(values)]
        low, high = float(finite.min(initial=math.inf)), float(finite.max(initial=-math.inf))
    few = None
    if len(set(start)) <= FEW_VALUES and len(distinct := pd.unique(values)) <= FEW_VALUES:
        few = frozenset(distinct.tolist())
    checksum = int(values.view(np.uint64).sum()) % 2**63  # the sign bit drops out, so −0 is 0
    return Extent(kind, low, high, few, is_whole, least, checksum)
