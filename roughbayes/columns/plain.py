"""Numbers and dates as programs write them, which Arrow reads many times faster than Python."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.tally import SERIALS, Fit, Trait
from roughbayes.spelling import ZONED

_FIRST_LOOK = 32
_NUMBER = r"^-?(\d+[{0}]?\d*|[{0}]\d+)([eE][-+]?\d\d?\d?)?$"
_MOMENT = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?"
_BITS = {"marked": 1, "either": 2, "code": 4, "fraction": 8, "large": 16, "serial": 32}


class Readings(NamedTuple):
    """For each of some cells, its trait and its two values, which are NaN where it has none."""

    traits: list[Trait]
    places: Ints
    """Among `traits`."""
    usual: Floats
    other: Floats
    words: frozenset[str] = frozenset()
    markers: frozenset[str] = frozenset()


def is_plain(text: pa.Array) -> bool:
    return _form_of(trimmed(text)) is not None


def read_plain(text: pa.Array) -> tuple[Readings, Mask]:
    """What `read_each` gives for the cells that Arrow can read, and which cells those are."""
    if form := _form_of(text := trimmed(text)):
        pattern, read = form
        # The last byte tells most words from numbers, at a fraction of a pattern's cost.
        for pick in (end_in_digits, partial(_match, pattern)):
            if (is_read := pick(text)).any():
                with suppress(pa.ArrowInvalid):
                    if is_read.all():
                        return read(text), is_read
                    return _placed(read(text.filter(is_read)), is_read), is_read
    is_read = np.zeros(len(text), bool)
    return _placed(Readings([], np.zeros(0, np.int16), *np.zeros((2, 0))), is_read), is_read


def _placed(found: Readings, is_read: Mask) -> Readings:
    places, (usual, other) = np.zeros(len(is_read), np.int16), np.full((2, len(is_read)), np.nan)
    places[is_read], usual[is_read], other[is_read] = found.places, found.usual, found.other
    return Readings(found.traits, places, usual, other)


def _form_of(text: pa.Array) -> tuple[str, Callable[[pa.Array], Readings]] | None:
    """The form that most of the first cells have, if they have one."""
    start = text[: 16 * _FIRST_LOOK].drop_null()
    cells = (start if len(start) else text.drop_null())[:_FIRST_LOOK].to_pylist()
    best, most = None, len(cells) // 4
    for form in _FORMS:
        if (
            most < len(cells)
            and (n := sum(map(bool, map(re.compile(form[0]).search, cells)))) > most
        ):
            best, most = form, n
    return best


def _match(pattern: str, text: pa.Array) -> Mask:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(False)


def bytes_of(text: pa.Array) -> tuple[Array, Array, Array]:
    """All the cells' bytes, and where in them each cell starts and ends."""
    _, offsets, data = text.buffers()
    width = np.int64 if pa.types.is_large_string(text.type) else np.int32
    ends = np.frombuffer(offsets, width, text.offset + len(text) + 1)[text.offset :]
    return np.frombuffer(data or b"", np.uint8), ends[:-1], ends[1:]


def trimmed(text: pa.Array) -> pa.Array:
    """Without the spaces that follow commas or align numbers, if a first cell starts with one."""
    data, starts, _ = bytes_of(text)
    is_spaced = len(data) and (data.take(starts[:_FIRST_LOOK], mode="clip") == ord(" ")).any()
    return pc.ascii_trim(text, " ") if is_spaced else text


def end_in_digits(text: pa.Array) -> Mask:
    data, starts, ends = bytes_of(text)
    if not len(data):
        return np.zeros(len(text), bool)
    is_digit = (data.take(ends - 1) - np.uint8(ord("0")) < 10) & (ends > starts)
    return is_digit & text.is_valid().to_numpy(False) if text.null_count else is_digit


def _read_numbers(mark: str, text: pa.Array) -> Readings:
    data, starts, ends = bytes_of(text)
    written = data[starts[0] : ends[-1]]
    if mark == "," and (written == ord(".")).any():
        raise pa.ArrowInvalid("a point among commas")
    pointed = pc.replace_substring(text, ",", ".") if mark == "," else text
    values = np.array(pointed.cast(pa.float64()))
    n_marks, sizes = np.count_nonzero(written == ord(mark)), np.abs(values)
    is_marked = np.full(len(values), n_marks > 0)
    if 0 < n_marks < len(values):
        is_marked = pc.match_substring(text, mark).to_numpy(False)
    places = is_marked.view(np.uint8) + (sizes > 1).view(np.uint8) * _BITS["large"]
    unread, first = np.full(len(values), np.nan), values
    if n_marks < len(values):
        rows = np.flatnonzero(~is_marked)
        own = unread[rows] = values[rows]
        places[rows[(np.floor(own) != own) | (sizes[rows] >= 2**53)]] += _BITS["fraction"]
        places[rows[own == np.inf]] |= _BITS["code"]
        lengths = ends[rows] - starts[rows]
        rows = rows[(lengths > 15) | ((data.take(starts[rows]) == ord("0")) & (lengths > 1))]
        places[rows[pc.ascii_is_decimal(text.take(rows)).to_numpy(False)]] |= _BITS["code"]
    rows = np.flatnonzero(is_marked & (data.take(ends - 4, mode="clip") == ord(mark)))
    if len(rows):  # as 1.234, which may be over a thousand; but not 0.234 or 1.2e0
        own, end = sizes[rows], ends[rows]
        n_digits = end - starts[rows] - (data.take(starts[rows]) < ord("0")) - 4
        is_digits = (data.take(end - 2) < ord("E")) & (data.take(end - 3) < ord("E"))
        rows = rows[
            is_digits & (n_digits == 1 + (own >= 10) + (own >= 100)) & (own >= 1) & (own < 1e3)
        ]
        unread[rows], places[rows] = np.round(values[rows] * 1000), places[rows] + _BITS["either"]
        if mark == ",":
            first, places[rows] = np.fmax(values, unread), places[rows] | _BITS["large"]
    if first.max() >= SERIALS[0]:
        places += ((first >= SERIALS[0]) & (first < SERIALS[1])).view(np.uint8) * _BITS["serial"]
    usual, other = (values, unread) if mark == "." else (unread, values)
    is_found = np.zeros(2 ** len(_BITS), bool)
    is_found[places] = True
    traits = [number_trait(mark, bits) for bits in np.flatnonzero(is_found).tolist()]
    return Readings(traits, (is_found.cumsum(dtype=np.int16) - 1).take(places), usual, other)


@cache
def number_trait(mark: str, bits: int) -> Trait:
    signs = {sign for sign, bit in _BITS.items() if bits & bit}
    fits: Fit = "same"
    if "marked" in signs:
        fits = "either" if "either" in signs else "usual" if mark == "." else "other"
        signs |= {"comma"} if mark == "," else set()
        signs -= {"either"}
    return Trait("numeric", fits, signs=frozenset(signs))


def _read_moments(zone: str, text: pa.Array) -> Readings:
    ticks = text.cast(pa.timestamp("us", zone or None)).cast(pa.int64())
    seconds = ticks.to_numpy() / 1e6
    return Readings([Trait("date", unit=zone)], np.zeros(len(text), np.int16), seconds, seconds + 0)


_FORMS: list[tuple[str, Callable[[pa.Array], Readings]]] = [
    *((_NUMBER.format(mark), partial(_read_numbers, mark)) for mark in ".,"),
    (rf"^\d{{4}}-\d\d-\d\d$|{_MOMENT}$", partial(_read_moments, "")),
    (rf"{_MOMENT}(Z|[-+]\d\d(:?\d\d)?)$", partial(_read_moments, ZONED)),
]
