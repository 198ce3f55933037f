"""A run of one column's cells, each read once for all that it can mean."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Array, Ints, Mask
from roughbayes.columns.levels import TRUTHS, factorize
from roughbayes.columns.numbers import Numbers, read_numbers
from roughbayes.columns.shapes import Readings, read_shapes
from roughbayes.columns.tally import (
    BLANK_CELL,
    MOST_LABELS,
    MOST_SPELLINGS,
    MOST_WORDS,
    TRUTH,
    WORD,
    Sort,
    Tally,
    Trait,
    few_spellings,
    most_repeated,
)
from roughbayes.spelling import (
    MAY_BE_MEASURED,
    MEASURES,
    NO_VALUE,
    ZONED,
    Measure,
    Reading,
    read_cell,
)

_FEW = 24  # so few cells are read sooner by Python than by Arrow
_FEW_WORDS = 400
_PROBE = 1500


class Cells:
    """Cells of any type, in a Series or a file's `Strip`. `blanks` are the user's own markers.

    >>> cells = Cells(pd.Series(["1,5", "NA", "-999", "soon"]), ["-999"])
    >>> cells.are("blank").tolist(), cells.tally().found("numeric")
    ([False, True, True, False], 1)
    """

    def __init__(self, series: pd.Series, blanks: Collection[str] = ()) -> None:
        self.series, self._blanks = series, tuple(blanks)

    @cached_property
    def _text(self) -> pa.ChunkedArray | None:
        """The cells, if they are text that Arrow holds, or that does not repeat much."""
        cells = self.series.array
        if len(cells) > _PROBE and not isinstance(cells, pd.arrays.ArrowExtensionArray):
            return as_text(cells) if _all_differ(as_text(cells[:_PROBE])) else None
        return as_text(cells)

    @cached_property
    def numbers(self) -> Numbers | None:
        """If each cell is a bare number or a blank."""
        return None if self._blanks or self._text is None else read_numbers(self._text)

    @cached_property
    def coded(self) -> tuple[Ints, pd.Index] | None:
        """What `factorize` gives, unless nearly all the cells differ."""
        return None if _all_differ(self._text) else factorize(self.series)

    @cached_property
    def readings(self) -> Readings:
        """Of the distinct cells and then a blank, if they are `coded`; else of each cell."""
        if self.coded is None:
            assert self._text is not None
            return _read_text(self._text.cast("large_string").combine_chunks(), self._blanks)
        if (text := as_text(self.coded[1].array)) is None:
            return read_each([*self.coded[1].tolist(), None], self._blanks)
        return _read_text(pa.concat_arrays([*text.chunks, pa.nulls(1, text.type)]), self._blanks)

    def spread(self, each: Array) -> Array:
        """From an entry for each reading to one for each cell."""
        return each if self.coded is None else each.take(self.coded[0])

    def are(self, kind: Sort) -> Mask:
        traits, places = self.readings.traits, self.readings.places
        return self.spread(np.array([own.kind == kind for own in traits]).take(places))

    def tally(self, *, is_exact: bool = False, is_whole: bool = False) -> Tally:
        """Unless it `is_exact`, bare numbers count as `Numbers` has it. `is_whole`: the column."""
        if not is_exact and (numbers := self.numbers):
            found, spellings = numbers.traits, self._spellings(numbers, is_whole)
            return Tally(found, spellings, frozenset(), numbers.markers, self._first_rows(found))
        traits, places, _, _, words, markers = self.readings
        repeats, spellings = None, None
        if self.coded is not None:
            repeats = np.roll(count_codes(self.coded[0], len(places) - 1), -1)
            is_filled = np.array([own != BLANK_CELL for own in traits]).take(places) & (repeats > 0)
            spellings = few_spellings(self.coded[1].to_numpy(object)[is_filled[:-1]])
        counts = np.bincount(places, repeats, len(traits)).astype(int).tolist()
        found = +Counter(dict(zip(traits, counts, strict=True)))
        return Tally(found, spellings, words, markers, self._first_rows(found))

    def _spellings(self, numbers: Numbers, is_whole: bool) -> frozenset[str] | None:
        """A whole column's matter only if they may be labels, or codes like 250.10 that repeat."""
        assert self._text is not None
        values, most = numbers.values, MOST_SPELLINGS
        if is_whole:
            is_marked = any("marked" in own.signs for own in numbers.traits)
            most = min(int(most_repeated(len(values))), most if is_marked else MOST_LABELS)
        firsts = np.sort(values[:_PROBE])
        if np.count_nonzero(firsts[1:] > firsts[:-1]) >= most:
            return None
        return few_spellings(self._text.filter(~np.isnan(values)).unique().to_numpy(False))

    def _first_rows(self, found: Collection[Trait]) -> dict[Trait, int]:
        index = self.series.index
        if index.dtype.kind not in "iu" or not len(index):
            return {}  # a label that is no number may be someone's name
        if len({(own.kind, own.unit) for own in found if own != BLANK_CELL}) < 2:
            return dict.fromkeys(found, int(index[0]))
        first = np.full(len(self.readings.traits), len(index) - 1)
        np.minimum.at(first, self.spread(self.readings.places), np.arange(len(index)))
        return dict(zip(self.readings.traits, index[first].tolist(), strict=True))


def _all_differ(text: pa.ChunkedArray | None) -> bool:
    """Whether so many of the first cells do that it would not pay to find the distinct ones."""
    return text is not None and len(text[:_PROBE].unique()) > 0.995 * _PROBE


def count_codes(codes: Ints, size: int) -> Ints:
    """How often each code from −1 to `size` − 1 comes."""
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=size + 1)


def as_text(cells: Any) -> pa.ChunkedArray | None:
    """A pandas array as Arrow's, if it holds nothing but text."""
    if cells.dtype.kind not in "OU" or isinstance(cells.dtype, pd.CategoricalDtype):
        return None
    try:
        text = pa.array(cells, from_pandas=True)
    except pa.ArrowException, UnicodeError, OverflowError:
        return None
    if not (pa.types.is_string(text.type) or pa.types.is_large_string(text.type)):
        return None
    return text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text])


def _read_text(text: pa.Array, blanks: tuple[str, ...]) -> Readings:
    """By their shapes, where those tell. Arrow passes over free text, and the rest go singly."""
    if len(text) <= _FEW:
        return read_each(text.to_pylist(), blanks)
    traits, places, values, others, words, _ = read_shapes(text)
    marks = [value for kind in MEASURES for value in marker_values(blanks, kind)]
    rows = np.flatnonzero(np.isnan(values) | np.isin(values, marks))
    if len((rest := text.take(rows))[:_PROBE].unique()) > _FEW_WORDS:
        lowered = pc.utf8_trim_whitespace(pc.utf8_lower(rest))
        known = pa.array([*NO_VALUE, *TRUTHS, *map(str.lower, blanks)], rest.type)
        may_be_measured = pc.match_substring_regex(rest, MAY_BE_MEASURED)
        is_worth = pc.or_(may_be_measured, pc.is_in(lowered, known)).fill_null(True)
        words = frozenset(rest.filter(pc.invert(is_worth)).unique()[:MOST_WORDS].tolist())
        rows, rest = rows[is_worth.to_numpy(False)], rest.filter(is_worth)
    coded = rest.dictionary_encode(null_encoding="encode")
    single, codes = read_each(coded.dictionary.to_pylist(), blanks), coded.indices.to_numpy()
    traits += [own for own in single.traits if own not in traits]
    places[rows] = np.array(list(map(traits.index, single.traits))).take(single.places)[codes]
    values[rows], others[rows] = single.values[codes], single.others[codes]
    some_words = frozenset(list(words | single.words)[:MOST_WORDS])
    return Readings(traits, places, values, others, some_words, single.markers)


@lru_cache(2**8)
def marker_values(blanks: tuple[str, ...], kind: Measure) -> tuple[float, ...]:
    """So that the marker -999 also blanks -999.0, and a number that a workbook holds."""
    readings = [own for own in map(read_cell, blanks) if own is not None and own.kind == kind]
    return tuple(own.value for own in readings)


def read_each(cells: Iterable[Any], blanks: tuple[str, ...] = ()) -> Readings:
    """Text, numbers, dates and times, in any mix."""
    traits: dict[Trait, int] = {BLANK_CELL: 0}
    places, values, words, markers = [], list[float](), set[Any](), set()
    for cell in cells:
        is_text = isinstance(cell, str)
        reading = read_cell(cell) if is_text else _typed(cell)
        text = cell.strip() if is_text else ""
        trait, pair = BLANK_CELL, (math.nan, math.nan)
        if text in blanks if is_text else pd.isna(cell) is True:
            pass
        elif reading is not None:
            if not blanks or reading.value not in marker_values(blanks, reading.kind):
                trait, pair = Trait.of(reading, is_text), (reading.value, reading.other or 0.0)
        elif is_text and text.lower() in NO_VALUE:
            markers.add(text)
        else:
            truth = TRUTHS.get(text.lower())
            trait, pair = (WORD, pair) if truth is None else (TRUTH, (truth, truth))
            if len(words) < MOST_WORDS:
                words.add(str(cell))
        places.append(traits.setdefault(trait, len(traits)))
        values += pair
    first, others = np.array(values, float).reshape(-1, 2).T.copy()
    found = np.array(places, np.int16)
    return Readings(list(traits), found, first, others, frozenset(words), frozenset(markers))


def _typed(cell: Any) -> Reading | None:
    kind: Measure
    unit = ""
    if isinstance(cell, bool | np.bool_) or pd.isna(cell) is True:
        return None
    if isinstance(cell, timedelta | np.timedelta64):
        kind, value = "clock", pd.Timedelta(cell).total_seconds()
    elif isinstance(cell, Real | Decimal):
        kind, value = "numeric", float(Decimal(cell) if isinstance(cell, int) else cell)
    elif isinstance(cell, time):
        kind = "clock"
        value = cell.hour * 3600 + cell.minute * 60 + cell.second + cell.microsecond / 1e6
    elif isinstance(cell, date | np.datetime64):
        moment: datetime = pd.Timestamp(cell)
        kind, unit = "date", ZONED * (moment.tzinfo is not None)
        value = (moment if unit else moment.replace(tzinfo=UTC)).timestamp()
    else:
        return None
    is_whole = kind != "numeric" or (value.is_integer() and abs(value) < 2**53)
    return Reading(kind, value, value, unit, () if is_whole else ("float",))
