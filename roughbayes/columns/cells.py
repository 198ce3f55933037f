"""A run of one column's cells, each read once for all that it can mean."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import compress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.levels import factorize
from roughbayes.columns.plain import Readings, is_plain, read_plain
from roughbayes.columns.tally import BLANK_CELL, MOST_SPELLINGS, WORD, Sort, Tally, Trait
from roughbayes.spelling import MAY_BE_MEASURED, NO_VALUE, ZONED, Measure, Reading, read_cell

_FEW = 24  # so few cells are read sooner by Python than by Arrow
_FEW_WORDS = 400
_PROBE = 1500
_NONE = pd.Index([])


class Cells:
    """Cells of any type. `blanks` are the user's own markers.

    >>> cells = Cells(pd.Series(["1,5", "NA", "-999", "soon"]), ["-999"])
    >>> cells.are("blank").tolist(), cells.tally().found("numeric")
    ([False, True, True, False], 1)
    """

    def __init__(self, series: pd.Series, blanks: Collection[str] = ()) -> None:
        self.series = series
        self.codes: Ints | None = None
        """Each cell's place among the readings, the last for −1. None if each has its own."""
        self.distinct = _NONE
        probe = as_text(series.array[:_PROBE]) if len(series) > _PROBE else None
        text = None if probe is None or _repeats(probe) else as_text(series.array)
        if text is None:
            self.codes, self.distinct = factorize(series)
            text = as_text(self.distinct.array) if len(self.distinct) > _FEW else None
        if text is None:
            self.readings = read_each([*self.distinct.tolist(), None], tuple(blanks))
        else:
            self.readings = _read_text(text, tuple(blanks))
            if self.codes is not None:
                self.readings = _with_blank(self.readings)

    def spread(self, each: Array) -> Array:
        """From an entry for each reading to one for each cell."""
        return each if self.codes is None else each.take(self.codes)

    def are(self, kind: Sort) -> Mask:
        traits, places = self.readings.traits, self.readings.places
        return self.spread(np.array([own.kind == kind for own in traits]).take(places))

    def tally(self) -> Tally:
        traits, places = self.readings.traits, self.readings.places
        repeats, spellings = None, None
        if self.codes is not None:
            repeats = count_codes(self.codes, len(places) - 1)
            repeats = np.append(repeats[1:], repeats[0])
            is_filled = np.array([own != BLANK_CELL for own in traits]).take(places) & (repeats > 0)
            if np.count_nonzero(is_filled) <= MOST_SPELLINGS:
                spellings = frozenset(compress(self.distinct.tolist(), is_filled.tolist()))
        counts = np.bincount(places, repeats, len(traits)).astype(int).tolist()
        found = +Counter(dict(zip(traits, counts, strict=True)))
        words, markers = self.readings.words, self.readings.markers
        return Tally(found, spellings, words, markers, self._first_rows(found))

    def _first_rows(self, found: Collection[Trait]) -> dict[Trait, int]:
        index = self.series.index
        if index.dtype.kind not in "iu" or not len(index):
            return {}  # a label that is no number may be someone's name
        if len({(own.kind, own.unit) for own in found if own != BLANK_CELL}) < 2:
            return dict.fromkeys(found, int(index[0]))
        first = np.full(len(self.readings.traits), len(index) - 1)
        np.minimum.at(first, self.spread(self.readings.places), np.arange(len(index)))
        return dict(zip(self.readings.traits, index[first].tolist(), strict=True))


def count_codes(codes: Ints, size: int) -> Ints:
    """How often each code from −1 to `size` − 1 comes."""
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=size + 1)


def as_text(cells: Any) -> pa.Array | None:
    """A pandas array as Arrow's, if it holds nothing but text."""
    if cells.dtype.kind not in "OU" or isinstance(cells.dtype, pd.CategoricalDtype):
        return None
    try:
        text = pa.array(cells, from_pandas=True)
    except pa.ArrowException, UnicodeError, OverflowError:
        return None
    if not (pa.types.is_string(text.type) or pa.types.is_large_string(text.type)):
        return None
    if isinstance(text, pa.ChunkedArray):
        return text.chunk(0) if text.num_chunks == 1 else text.cast("large_string").combine_chunks()
    return text


def _repeats(probe: pa.Array) -> bool:
    """Whether it pays to find the distinct cells first."""
    n_distinct = len(probe.unique())
    return n_distinct <= MOST_SPELLINGS + 50 or (
        n_distinct < 0.995 * _PROBE and not is_plain(probe)
    )


def _read_text(text: pa.Array, blanks: tuple[str, ...]) -> Readings:
    """Arrow reads the common spellings, and passes over names and free text. The rest go singly."""
    plain, is_read = read_plain(text)
    traits = [*plain.traits, BLANK_CELL, WORD]
    places, usual, other = plain.places, plain.usual, plain.other
    for kind in {own.kind for own in plain.traits if blanks}:
        places[_are_marked(usual, other, marker_values(blanks, kind))] = len(traits) - 2
    rows, words = np.flatnonzero(~is_read), set()
    if not len(rows):
        return Readings(traits, places, usual, other)
    rest = text.take(rows)
    if len(rest[:_PROBE].unique()) > _FEW_WORDS:
        lowered = pc.utf8_trim_whitespace(pc.utf8_lower(rest))
        is_blank = pc.is_in(lowered, _lowered(blanks).cast(rest.type))
        is_worth = pc.or_(pc.match_substring_regex(rest, MAY_BE_MEASURED), is_blank).fill_null(True)
        words = {end.as_py() for end in pc.min_max(rest.filter(pc.invert(is_worth))).values()}
        places[rows] = len(traits) - 1
        rows, rest = rows[is_worth.to_numpy(False)], rest.filter(is_worth)
    coded = rest.dictionary_encode(null_encoding="encode")
    single, codes = read_each(coded.dictionary.to_pylist(), blanks), coded.indices.to_numpy()
    traits += [own for own in single.traits if own not in traits]
    places[rows] = np.array([traits.index(own) for own in single.traits]).take(single.places)[codes]
    usual[rows], other[rows] = single.usual[codes], single.other[codes]
    some_words = frozenset(list(words - {None} | single.words)[:2])
    return Readings(traits, places, usual, other, some_words, single.markers)


def _with_blank(found: Readings) -> Readings:
    places = np.append(found.places, np.int16(found.traits.index(BLANK_CELL)))
    usual, other = (np.append(own, np.nan) for own in (found.usual, found.other))
    return found._replace(places=places, usual=usual, other=other)


def _lowered(blanks: tuple[str, ...]) -> pa.Array:
    return pa.array([*NO_VALUE, *map(str.lower, blanks)])


def _are_marked(usual: Floats, other: Floats, values: tuple[float, ...]) -> Mask:
    return np.isin(np.where(np.isnan(usual), other, usual), values)


@lru_cache(2**8)
def marker_values(blanks: tuple[str, ...], kind: Measure) -> tuple[float, ...]:
    """So that the marker -999 also blanks -999.0, and a number that a workbook holds."""
    readings = [own for own in map(read_cell, blanks) if own is not None and own.kind == kind]
    return tuple(own.other or 0.0 if own.usual is None else own.usual for own in readings)


def read_each(cells: Iterable[Any], blanks: tuple[str, ...] = ()) -> Readings:
    """Text, numbers, dates and times, in any mix."""
    traits: dict[Trait, int] = {BLANK_CELL: 0}
    places, values, words, markers = [], list[float | None](), set[Any](), set()
    for cell in cells:
        is_text = isinstance(cell, str)
        reading = read_cell(cell) if is_text else _typed(cell)
        trait = WORD if reading is None else Trait.of(reading, is_text)
        if reading is not None and blanks:
            value = reading.other if reading.usual is None else reading.usual
            trait = BLANK_CELL if value in marker_values(blanks, reading.kind) else trait
        if cell.strip() in blanks if is_text else pd.isna(cell) is True:
            trait = BLANK_CELL
        elif reading is None and is_text and cell.strip().lower() in NO_VALUE:
            trait = BLANK_CELL
            markers.add(cell.strip())
        elif reading is None and len(words) < 2:
            words.add(str(cell))
        places.append(traits.setdefault(trait, len(traits)))
        values += (None, None) if reading is None else reading[1:3]
    usual, other = np.array(values, float).reshape(-1, 2).T.copy()
    found = np.array(places, np.int16)
    return Readings(list(traits), found, usual, other, frozenset(words), frozenset(markers))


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
    return Reading(kind, value, value, unit)
