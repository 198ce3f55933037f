"""Whole columns of text as numbers or dates: what they could be, and then their values."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.columns.spelling import CLOCK, MONTHS, NO_VALUE, ZONED, read_cell
from roughbayes.errors import TableError

Measure = Literal["numeric", "date", "clock"]
MEASURES: tuple[Measure, ...] = ("numeric", "date", "clock")
Decimal = Literal[".", ",", "plain", "unknown"]
"""`plain` reads 1.234 as programs write it, and refuses 1,234; `unknown` refuses both."""

STRAY_SHARE = 0.2
"""A column of numbers or dates may have this share of other text, or one such cell."""

_FIRST_LOOK = 48  # Arrow is slow to fail on a long array, so each cast is tried on its start
_NO_VALUE = pa.array(sorted({s for v in NO_VALUE for s in (v, v.upper(), v.title())} | {"NaN"}))
_CODE = re.compile(r"0\d+|\d{16,}")  # as a number it would lose its zeros, or its last digits
_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_PLAIN_CLOCK = r"^(?P<h>\d\d?):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d))?$"
_NO_VALUE_SORT, _WORD_SORT = 3, 4  # after the places of `MEASURES`
_MAY_BE_MEASURED = (
    r"(?i)^[^\pL\pN]*(\pN|inf|usd|eur|gbp|chf|mon|tue|wed|thu|fri|sat|sun"
    r"|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


class AmbiguousCellError(TableError):
    """A cell has two readings. Whoever catches this knows the file and row to name."""

    def __init__(self, position: int, kind: Measure) -> None:
        super().__init__(position, kind)
        self.position, self.kind = position, kind

    def explain(self, name: str, text: object, row: str) -> TableError:
        doubt, fix = (
            ("a decimal or a thousands mark", "--decimal . or --decimal , (decimal= in read_table)")
            if self.kind == "numeric"
            else (
                "the day or the month first",
                "--day-first or --month-first (day_first= in read_table)",
            )
        )
        return TableError(
            f"Column {name!r}, {row}: {text!r} is ambiguous, as it may have {doubt}. "
            f"Settle it with {fix}."
        )


@dataclass(frozen=True)
class Notation:
    """What settles an ambiguous cell. Every other cell speaks for itself."""

    decimal: Decimal = "plain"
    day_first: bool | None = None

    def given(self, signs: frozenset[str]) -> "Notation":
        """This notation, overruled by what unambiguous cells show."""
        decimal, day_first = self.decimal, self.day_first
        if ("." in signs) != ("," in signs):
            decimal = "." if "." in signs else ","
        elif "." in signs:
            decimal = "unknown"
        if ("day" in signs) != ("month" in signs):
            day_first = "day" in signs
        elif "day" in signs:
            day_first = None
        return Notation(decimal, day_first)


@dataclass(frozen=True)
class Tally:
    """What some cells hold. Tallies add, so chunks can be looked at apart."""

    numbers: int = 0
    dates: int = 0
    clocks: int = 0
    words: int = 0
    no_values: int = 0
    signs: frozenset[str] = frozenset()
    """What was seen: a sure decimal `.` or `,`; a sure `day` or `month` first; a `code`; a number
    that is `marked` by a point or comma, one with a `comma`, or one that is `no integer`;
    a date's unit."""
    units: frozenset[str] = frozenset()

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.numbers + other.numbers,
            self.dates + other.dates,
            self.clocks + other.clocks,
            self.words + other.words,
            self.no_values + other.no_values,
            self.signs | other.signs,
            self.units | other.units,
        )

    def found(self, kind: Measure) -> int:
        return (self.numbers, self.dates, self.clocks)[MEASURES.index(kind)]

    def strays(self, kind: Measure) -> int:
        return self.words + self.numbers + self.dates + self.clocks - self.found(kind)

    def unit(self, kind: Measure) -> str:
        if kind == "numeric":
            return min(self.units, default="")
        return CLOCK if kind == "clock" else min(self.signs & {ZONED, MONTHS}, default="")

    @property
    def commonest(self) -> Measure:
        return max(MEASURES, key=self.found)

    @property
    def is_codes(self) -> bool:
        return "code" in self.signs and "marked" not in self.signs

    @property
    def measure(self) -> Measure | None:
        """What the cells are, if a few strays are allowed for."""
        kind = self.commonest
        found, strays = self.found(kind), self.strays(kind)
        if found <= 2 * strays or strays > max(1, STRAY_SHARE * (found + strays)):
            return None
        return None if kind == "numeric" and (self.is_codes or len(self.units) > 1) else kind


class _Parsed(NamedTuple):
    tally: Tally
    usual: Floats
    other: Floats
    sorts: Ints
    """A place in `MEASURES`, or else no value or a word."""


class Cells:
    """Text cells, null where blank. Arrow casts the common spellings; the rest go one by one."""

    def __init__(self, text: pa.Array) -> None:
        self.text = text
        self._cast = self._try_casts()
        self._readings: tuple[_Parsed, Ints] | None = None

    @property
    def plain_numbers(self) -> Floats | None:
        """The values, if every cell is blank or a number as programs write it."""
        return self._cast[0] if self._cast is not None and self._cast[1] == "." else None

    def tally(self, repeats: Ints | None = None) -> Tally:
        """What the cells hold, each counted once or else `repeats` times."""
        if self._cast is None:
            parsed, codes = self._parsed
            counts = np.bincount(codes, repeats, len(parsed.usual))[:-1]
            numbers, dates, clocks, no_values, words = map(
                int, np.bincount(parsed.sorts[:-1], counts, _WORD_SORT + 1)
            )
            return parsed.tally + Tally(numbers, dates, clocks, words, no_values)
        values, mark = self._cast
        if repeats is None:
            filled = len(self.text) - self.text.null_count
            found = len(values) - int(np.count_nonzero(np.isnan(values)))
        else:
            filled, found = int(repeats.sum()), int(repeats[~np.isnan(values)].sum())
        if mark == "date":
            return Tally(dates=found, no_values=filled - found)
        if mark == "clock":
            return Tally(clocks=found, no_values=filled - found)
        signs = self._marks(mark) or self._whole_number_signs(values)
        return Tally(found, no_values=filled - found, signs=frozenset(signs))

    def values(self, kind: Measure, notation: Notation) -> tuple[Floats, Mask | None]:
        """Each cell's value, or NaN; and which cells hold something else, if any do."""
        if self._cast is not None:
            values, mark = self._cast
            is_numbers = kind == "numeric" and mark in ".,"
            if self._cast_agrees(mark, notation.decimal) if is_numbers else mark == kind:
                return values, None
        parsed, codes = self._parsed
        is_value = ~np.isnan(parsed.usual)
        stray = (parsed.sorts != MEASURES.index(kind)) & (parsed.sorts != _NO_VALUE_SORT)
        if kind == "date":
            take_other, is_settled = bool(notation.day_first), notation.day_first is not None
        else:
            take_other, is_settled = notation.decimal == ",", notation.decimal in (".", ",")
        if not is_settled:
            doubtful = is_value & ~stray & (parsed.usual != parsed.other)
            if kind == "numeric" and notation.decimal == "plain":
                doubtful &= np.abs(parsed.usual) > np.abs(parsed.other)
            if doubtful.any():
                raise AmbiguousCellError(int(doubtful[codes].argmax()), kind)
        values = np.where(stray, np.nan, parsed.other if take_other else parsed.usual)
        return values[codes], stray[codes] if stray.any() else None

    def _try_casts(self) -> tuple[Floats, str] | None:
        """The values, and `.`, `,`, `date` or `clock`, if Arrow can read all the cells."""
        start = self.text[:_FIRST_LOOK]
        if start.null_count == len(start):
            start = self.text.drop_null()[:_FIRST_LOOK]
        filled = without_no_values(start)
        for mark in (".", ",", "date", "clock"):
            if _cast(filled, mark) is not None:
                values = _cast(self.text, mark) if _cast(start, mark) is not None else None
                if values is None:
                    values = _cast(without_no_values(self.text), mark)
                return None if values is None else (values, mark)
        return None

    def _cast_agrees(self, mark: str, decimal: Decimal) -> bool:
        if mark == decimal or (mark, decimal) == (".", "plain"):
            return True
        return not _any(pc.match_substring_regex(self._numbers_with(mark), _THOUSANDS))

    def _numbers_with(self, mark: str) -> pa.Array:
        if not _holds(self.text, mark):
            return self.text[:0]
        return without_no_values(self.text.filter(pc.match_substring(self.text, mark))).drop_null()

    def _marks(self, mark: str) -> set[str]:
        signs = {"marked", "comma"} if mark == "," else {"marked"}
        for text in self.text[:_FIRST_LOOK].to_pylist():
            if text and mark in text and text[-4:-3] != mark and text[-1].isdigit():
                return signs | {mark}
        marked = self._numbers_with(mark)
        if _any(pc.invert(pc.match_substring_regex(marked, _THOUSANDS))):
            return signs | {mark}
        return signs if len(marked) else set()

    def _whole_number_signs(self, values: Floats) -> set[str]:
        signs = set() if _are_integers(values) else {"no integer"}
        text = self.text
        if _holds(text, " "):
            text = pc.ascii_trim_whitespace(text)
        is_suspect = pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))
        suspects = text.filter(pc.or_(is_suspect, pa.array(np.abs(values) >= 1e15)))
        if any(_CODE.fullmatch(cell) for cell in suspects.to_pylist()):
            signs.add("code")
        return signs

    @property  # cached_property would make all threads share one lock
    def _parsed(self) -> tuple[_Parsed, Ints]:
        """The distinct cells' readings, with the blank last; and each cell's place among them."""
        if self._readings is None:
            coded = self.text.dictionary_encode()
            codes = coded.indices.fill_null(len(coded.dictionary)).to_numpy()
            self._readings = _parse(coded.dictionary), codes
        return self._readings


def _parse(distinct: pa.Array) -> _Parsed:
    size = len(distinct) + 1
    usual, other = np.full((2, size), np.nan)
    sorts = np.full(size, _WORD_SORT)
    sorts[-1] = _NO_VALUE_SORT
    places = np.arange(size - 1)
    if size > 2000:  # so that names and free text cost no Python step each
        is_no_value = without_no_values(pc.utf8_lower(distinct)).is_null()
        is_worth = pc.or_(pc.match_substring_regex(distinct, _MAY_BE_MEASURED), is_no_value)
        places, distinct = places[is_worth.to_numpy(False)], distinct.filter(is_worth)
    signs, units = set(), set()
    percents: list[int] = []
    bare: list[int] = []
    for place, text in zip(places.tolist(), distinct.to_pylist(), strict=True):
        text = text.strip()
        reading = read_cell(text)
        if reading is None:
            sorts[place] = _NO_VALUE_SORT if text.lower() in NO_VALUE else _WORD_SORT
            continue
        kind, first, second, unit = reading
        sorts[place] = MEASURES.index(kind)
        usual[place] = second if first is None else first
        other[place] = first if second is None else second
        if first is None or second is None:
            signs.add((("month", "day") if kind == "date" else ".,")[first is None])
        if kind == "date" and unit:
            signs.add(unit)
        if kind == "numeric":
            units.add(unit)
            if unit == "%" or (not unit and abs(first or second or 0) > 1):
                (percents if unit else bare).append(place)
            if "," in text:
                signs.add("comma")
            if "." in text or "," in text:
                signs.add("marked")
            elif _CODE.fullmatch(text):
                signs.add("code")
    if "marked" in signs:
        signs.discard("code")
    elif not _are_integers(usual[sorts == MEASURES.index("numeric")]):
        signs.add("no integer")
    # Beside 35%, which is 0.35, a bare 40 is on another scale. The rarer sort are strays.
    strays = min(bare, percents, key=len)
    sorts[strays], usual[strays], other[strays] = _WORD_SORT, np.nan, np.nan
    if strays is percents:
        units.discard("%")
    tally = Tally(signs=frozenset(signs), units=frozenset(units - {""}))
    return _Parsed(tally, usual, other, sorts)


def _are_integers(values: Floats) -> bool:
    return not ((np.floor(values) < values) | (np.abs(values) >= 2**53)).any()


def _cast(text: pa.Array, mark: str) -> Floats | None:
    if mark == "clock":
        parts = pc.extract_regex(text, _PLAIN_CLOCK)
        if parts.null_count > text.null_count:
            return None
        digits = (pc.utf8_lpad(part, 1, "0") for part in parts.flatten())
        hours, minutes, seconds = (part.cast(pa.float64()).to_numpy(False) for part in digits)
        return hours * 3600 + minutes * 60 + seconds
    if mark == ",":
        if _holds(text, "."):
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        if mark == "date":
            return text.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy(False) / 1e6
        return text.cast(pa.float64()).to_numpy(False)
    except pa.ArrowInvalid:
        return None


def without_no_values(text: pa.Array) -> pa.Array:
    return without(pc.ascii_trim_whitespace(text), _NO_VALUE)


def without(text: pa.Array, markers: pa.Array) -> pa.Array:
    """The text with a null in place of each marker."""
    found = pc.is_in(text, markers.cast(text.type))
    return pc.if_else(found, pa.scalar(None, text.type), text) if _any(found) else text


def _holds(text: pa.Array, mark: str) -> bool:
    """Whether any cell has this character. The bytes behind the cells rule most out at once."""
    if _any(pc.match_substring(text[:_FIRST_LOOK], mark)):
        return True
    if len(text) <= _FIRST_LOOK or mark.encode() not in text.buffers()[2].to_pybytes():
        return False
    return _any(pc.match_substring(text, mark))


def _any(flags: pa.Array) -> bool:
    return flags.true_count > 0
