"""Numbers and dates as programs write them, which Arrow reads many times faster than Python."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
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
_SIGNS = ("marked", "either", "code", "fraction", "large", "serial")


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
    return _form_of(text) is not None


def read_plain(text: pa.Array) -> tuple[Readings, Mask]:
    """What `read_each` gives for the cells that Arrow can read, and which cells those are."""
    if form := _form_of(text):
        pattern, read = form
        # The last byte tells most words from numbers, at a fraction of a pattern's cost.
        for pick in (_end_in_digits, partial(_match, pattern)):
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
    start = (start if len(start) else text.drop_null())[:_FIRST_LOOK]
    counts = [np.count_nonzero(_match(pattern, start)) for pattern, _ in _FORMS]
    return _FORMS[int(np.argmax(counts))] if 4 * max(counts) > len(start) else None


def _match(pattern: str, text: pa.Array) -> Mask:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy(False)


def _bytes(text: pa.Array) -> tuple[Array, Ints, Ints]:
    """All the cells' bytes, and where in them each cell starts and ends."""
    _, offsets, data = text.buffers()
    width = np.int64 if pa.types.is_large_string(text.type) else np.int32
    ends = np.frombuffer(offsets, width, text.offset + len(text) + 1)[text.offset :]
    return np.frombuffer(data, np.uint8), ends[:-1], ends[1:]


def _end_in_digits(text: pa.Array) -> Mask:
    data, starts, ends = _bytes(text)
    is_digit = (data.take(ends - 1) - np.uint8(ord("0")) < 10) & (ends > starts)
    return is_digit & text.is_valid().to_numpy(False) if text.null_count else is_digit


def _read_numbers(mark: str, text: pa.Array) -> Readings:
    data, starts, ends = _bytes(text)
    written = data[starts[0] : ends[-1]]
    if mark == "," and (written == ord(".")).any():
        raise pa.ArrowInvalid("a point among commas")
    pointed = pc.replace_substring(text, ",", ".") if mark == "," else text
    values = np.array(pointed.cast(pa.float64()))
    n_marks, sizes = np.count_nonzero(written == ord(mark)), np.abs(values)
    is_marked = np.full(len(values), n_marks > 0)
    if 0 < n_marks < len(values):
        is_marked = pc.match_substring(text, mark).to_numpy(False)
    unread = np.where(is_marked, np.nan, values)
    is_either = is_marked & (data.take(ends - 4, mode="clip") == ord(mark))
    if is_either.any():  # as 1.234, which may be over a thousand
        n_digits = ends - starts - (data.take(starts) < ord("0")) - 4
        is_either &= (n_digits == 1 + (sizes >= 10) + (sizes >= 100)) & (sizes >= 1) & (sizes < 1e3)
        for place in (2, 3):  # and not as 1.2e0
            is_either &= data.take(ends - place, mode="clip") < ord("E")
        unread[is_either] = np.round(values[is_either] * 1000)
    is_code = ~is_marked
    if is_code.any():
        lengths = ends - starts
        is_code &= (lengths > 15) | ((data.take(starts) == ord("0")) & (lengths > 1))
        is_code[is_code] = pc.ascii_is_decimal(text.filter(is_code)).to_numpy(False)
    usual, other = (values, unread) if mark == "." else (unread, values)
    first = values if mark == "." else np.where(is_either, unread, values)
    sizes = sizes if mark == "." else np.abs(first)
    is_fraction = (np.floor(first) != first) | (sizes >= 2**53)
    is_serial = (first >= SERIALS[0]) & (first < SERIALS[1])
    places = np.zeros(len(values), np.uint8)
    for flags in (is_serial, sizes > 1, is_fraction, is_code, is_either, is_marked):
        places += places + flags.view(np.uint8)
    return Readings(_NUMBER_TRAITS[mark], places.astype(np.int16), usual, other)


def _number_trait(mark: str, bits: int) -> Trait:
    signs = {sign for bit, sign in enumerate(_SIGNS) if bits >> bit & 1}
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


_NUMBER_TRAITS = {
    mark: [_number_trait(mark, bits) for bits in range(2 ** len(_SIGNS))] for mark in ".,"
}
_FORMS: list[tuple[str, Callable[[pa.Array], Readings]]] = [
    *((_NUMBER.format(mark), partial(_read_numbers, mark)) for mark in ".,"),
    (rf"^\d{{4}}-\d\d-\d\d$|{_MOMENT}$", partial(_read_moments, "")),
    (rf"{_MOMENT}(Z|[-+]\d\d(:?\d\d)?)$", partial(_read_moments, ZONED)),
]
