"""What one pass learns of each column. Profiles merge, so order and chunking do not matter."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.cells import (
    MEASURES,
    Cells,
    Measure,
    Notation,
    Tally,
    without,
    without_no_values,
)
from roughbayes.columns.column import as_floats, as_text, count_codes, measure_of, row_name
from roughbayes.columns.levels import FACTORIZED, Label, factorize, labels_of
from roughbayes.columns.spelling import EMPTY, NO_VALUE, ZONED

MAX_LEVELS = 50_000
"""Past this many distinct values, a column's values are not listed."""

_SMALLEST = 1000
_HAS_DIGIT = re.compile(r"\d|inf", re.IGNORECASE)

Wanted = Literal["nothing", "smallest", "levels"]
"""What to count of a column of numbers. Text always has its levels counted."""


@dataclass(frozen=True)
class Span:
    """The values of one kind, read in one notation."""

    low: float = math.inf
    high: float = -math.inf
    infinities: frozenset[float] = frozenset()
    total: int | None = 0
    """The sum, modulo 2**64, while every value is whole."""

    @property
    def is_one_value(self) -> bool:
        return len({self.low, self.high} - {math.inf, -math.inf} | self.infinities) == 1

    def __add__(self, other: "Span") -> "Span":
        return Span(
            min(self.low, other.low),
            max(self.high, other.high),
            self.infinities | other.infinities,
            None
            if self.total is None or other.total is None
            else (self.total + other.total) % 2**64,
        )


@dataclass(frozen=True)
class Profile:
    filled: int = 0
    tally: Tally = field(default_factory=Tally)
    spans: dict[tuple[Measure, bool], Span] = field(default_factory=dict)
    """By kind, and by whether it is read with a decimal comma or the day first."""
    counts: Counter[Label] | None = field(default_factory=Counter)
    """Rows for each value; None if they were not wanted, or are too many."""
    smallest: Counter[float] = field(default_factory=Counter)
    """Rows for each of the least few numbers: enough to tell whether numbers repeat."""
    strays: dict[Measure, tuple[str, str]] = field(default_factory=dict)
    """For each kind, the first text in sort order that is not of that kind, and its row."""
    types: frozenset[str] = frozenset()
    """Which came of: text, categorical."""
    order: tuple[Label, ...] = ()
    """The categories of an ordered categorical."""

    def __add__(self, other: "Profile") -> "Profile":
        if not self.filled or not other.filled:
            return self if self.filled else other
        counts = None if self.counts is None or other.counts is None else self.counts + other.counts
        strays = [*self.strays.items(), *other.strays.items()]
        longer, shorter = sorted((self.order, other.order), key=len, reverse=True)
        return Profile(
            self.filled + other.filled,
            self.tally + other.tally,
            {
                key: self.spans.get(key, Span()) + other.spans.get(key, Span())
                for key in self.spans | other.spans
            },
            None if counts is None or len(counts) > MAX_LEVELS else counts,
            Counter(dict(sorted((self.smallest + other.smallest).items())[:_SMALLEST])),
            dict(sorted(strays, key=lambda stray: stray[1][0])[::-1]),
            self.types | other.types,
            tuple(dict.fromkeys(longer + shorter)),
        )


def profile_cells(cells: pd.Series, wanted: Wanted) -> Profile:
    kind = measure_of(cells.dtype)
    if kind is None:
        return _profile_text(cells, wanted)
    values = np.ascontiguousarray(as_floats(cells))
    filled, span = _span(values)
    tally = Tally(filled)
    if kind == "date":
        tally = Tally(dates=filled, signs=frozenset({ZONED} if _has_zone(cells.dtype) else ()))
    elif cells.dtype.kind == "m":
        kind, tally = "clock", Tally(clocks=filled)
    return Profile(
        filled,
        tally,
        {(kind, False): span, (kind, True): span},
        _count_levels(*_count_values(cells)[1:]) if wanted == "levels" else None,
        _count_smallest(values) if wanted == "smallest" else Counter(),
    )


def _has_zone(dtype: Any) -> bool:
    return getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None) is not None


def _profile_text(cells: pd.Series, wanted: Wanted) -> Profile:
    codes, distinct, repeats = _count_values(cells)
    counts = _count_levels(distinct, repeats)
    is_numbers = distinct.inferred_type in ("integer", "floating", "mixed-integer-float", "decimal")
    types = set() if is_numbers else {"text"}
    order: tuple[Label, ...] = ()
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.categories.name != FACTORIZED:
        types.add("categorical")
        if cells.dtype.ordered:
            order = tuple(v for v in labels_of(cells.dtype.categories) if v is not None)
    if counts is None or _HAS_DIGIT.search("\n".join(map(str, counts))):
        found, places = _profile_measures(distinct, repeats, wanted)
    else:
        found, places = _profile_words(distinct, repeats)
    strays = {
        kind: (str(distinct[place]).strip(), _row_number(cells.index[(codes == place).argmax()]))
        for kind, place in places.items()
    }
    return replace(found, counts=counts, strays=strays, types=frozenset(types), order=order)


def _row_number(label: object) -> str:
    """This goes in the model's notices, and a label that is no number may be someone's name."""
    return row_name(label) if isinstance(label, int | np.integer) else "one cell"


def _profile_words(distinct: pd.Index, repeats: Ints) -> tuple[Profile, dict[Measure, int]]:
    """What `_profile_measures` gives for text with no digits, but much sooner."""
    filled = [
        (str(label).strip(), place, count)
        for place, (label, count) in enumerate(
            zip(labels_of(distinct), repeats.tolist(), strict=True)
        )
        if count and label is not None
    ]
    words = [entry for entry in filled if entry[0].lower() not in NO_VALUE]
    n_filled, n_words = (sum(entry[2] for entry in entries) for entries in (filled, words))
    profile = Profile(n_filled, Tally(words=n_words, no_values=n_filled - n_words))
    return profile, dict.fromkeys(MEASURES, min(words)[1]) if words else {}


def _profile_measures(
    distinct: pd.Index, repeats: Ints, wanted: Wanted
) -> tuple[Profile, dict[Measure, int]]:
    """The numbers and dates in some text, and for each kind the place of the first stray."""
    used = np.flatnonzero(repeats)
    text = without(pc.utf8_trim_whitespace(as_text(distinct.take(used))), pa.array(EMPTY))
    repeats = np.where(text.is_valid().to_numpy(False), repeats[used], 0)
    cells = Cells(text)
    tally = cells.tally(repeats)
    spans, places, smallest = {}, {}, Counter[float]()
    for kind in MEASURES:
        is_stray = None
        for is_other in (False, True) if tally.found(kind) else ():
            values, is_stray = cells.values(kind, Notation("," if is_other else ".", is_other))
            spans[kind, is_other] = _span(values, repeats)[1]
            if wanted == "smallest" and not smallest:
                smallest = _count_smallest(values.repeat(repeats))
        if tally.strays(kind):
            strays = without_no_values(text) if is_stray is None else text.filter(is_stray)
            places[kind] = int(used[text.index(pc.min(strays)).as_py()])
    return Profile(int(repeats.sum()), tally, spans, smallest=smallest), places


def _count_values(cells: pd.Series) -> tuple[Ints, pd.Index, Ints]:
    codes, distinct = factorize(cells)
    return codes, distinct, count_codes(codes, len(distinct))


def _count_levels(distinct: pd.Index, repeats: Ints) -> Counter[Label] | None:
    used = np.flatnonzero(repeats)
    if len(used) > 2 * MAX_LEVELS:
        return None
    counts = Counter[Label]()
    labels = labels_of(distinct if len(used) == len(distinct) else distinct.take(used))
    for label, count in zip(labels, repeats[used].tolist(), strict=True):
        if label is not None:
            counts[label] += count
    return None if len(counts) > MAX_LEVELS else counts


def _count_smallest(values: Floats) -> Counter[float]:
    numbers, repeats = np.unique(values[~np.isnan(values)], return_counts=True)
    return Counter(dict(zip(numbers[:_SMALLEST].tolist(), repeats.tolist(), strict=False)))


def _span(values: Floats, repeats: Ints | None = None) -> tuple[int, Span]:
    """How many of the values are not NaN, and their span."""
    if not len(values):
        return 0, Span()
    filled, low, high = len(values), values.min(), values.max()
    if math.isnan(low):
        filled -= int(np.count_nonzero(np.isnan(values)))
        if not filled:
            return 0, Span()
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if infinities := frozenset(float(end) for end in (low, high) if math.isinf(end)):
        finite = _span(values[np.isfinite(values)])[1]
        return filled, Span(finite.low, finite.high, infinities, None)
    total = None
    if max(-low, high) < 2**63 and not (np.modf(values[:32])[0] > 0).any():
        numbers = values if filled == len(values) else np.where(np.isnan(values), 0, values)
        whole = numbers.astype(np.int64)
        if (whole == numbers).all():
            total = int((whole if repeats is None else whole * repeats).sum()) % 2**64
    return filled, Span(float(low) + 0.0, float(high) + 0.0, total=total)
