"""Many cells at once. Cells that differ only in their digits have one shape, and are read alike.

`read_cell` says what a shape means, from one cell of it. Arrow then supplies each cell's digits.
"""

import math
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.tally import WORD, Trait, size_of
from roughbayes.spelling import read_cell

ZERO = np.uint8(ord("0"))
EXACT_DIGITS, DIGITS_OF_INT64 = 15, 18

_YEAR_1 = -62_135_596_800
_MOST_SHAPES = 200
_DECIMAL = re.compile(r" *-?1*[.,]1+([eE][-+]?11?1?)? *")
_EXPONENT = re.compile(r"[eE][-+]?1")
_ISO_DATE = re.compile(r" *1111-11-11([ T]11:11(:11(\.1{1,6})?)?(Z|[-+]11(:?11)?)?)? *")


class Readings(NamedTuple):
    """For each of some cells, its trait and its value."""

    traits: list[Trait]
    places: Ints
    """Among `traits`."""
    values: Floats
    """The only one, or the usual of two; NaN if there is none."""
    others: Floats
    """The other of two. For a cell that has not two, it may be anything."""
    words: frozenset[str] = frozenset()
    markers: frozenset[str] = frozenset()


class _Shape(NamedTuple):
    trait: Trait = WORD
    divisor: float = math.nan
    of_other: float = math.nan
    """What a cell's digits, as one whole number, are divided by to give its values."""
    cast: pa.DataType | None = None
    """Or else the type as which Arrow reads the cell."""


def read_shapes(text: pa.Array) -> Readings:
    """Numbers in any spelling, and ISO dates. All other cells are passed over as words.

    >>> read_shapes(pa.array(["$1,250.00", "($7.10)", "<5"])).values.tolist()
    [1250.0, -7.1, nan]
    """
    data, starts, ends = bytes_of(text)
    is_digit = data - ZERO < 10
    ones = _from_bytes(data - (data - ZERO - np.uint8(1)) * is_digit, ends - starts)
    coded = ones.dictionary_encode()
    codes, written = coded.indices.to_numpy(), [*coded.dictionary[:_MOST_SHAPES].to_pylist(), ""]
    shapes = [shape_of(own, has_zero) for own in written for has_zero in (False, True)]
    traits, divisors, of_others, casts = map(list, zip(*shapes, strict=True))
    groups, wholes = 2 * np.minimum(codes, len(written) - 1, dtype=np.intp), np.zeros(len(text))
    if not np.isnan(divisors).all():
        n_digits = np.array(pc.count_substring(coded.dictionary, "1"), np.int64)
        is_short = (n_digits > 0) & (n_digits <= DIGITS_OF_INT64)
        digits = _from_bytes(np.compress(is_digit, data), n_digits[codes], is_short[codes])
        wholes = digits.cast(pa.int64()).fill_null(0).to_numpy()
        groups += wholes < (is_short * 10 ** (is_short * (n_digits - 1)))[codes]
    values = wholes / np.take(divisors, groups)
    for kind in {own for own in casts if own is not None}:
        rows = np.take([own is not None and own == kind for own in casts], groups)
        with suppress(pa.ArrowInvalid):  # as for the 30th of February
            values[rows] = cast_text(
                text if rows.all() else text.filter(rows), kind, "".join(written)
            )
    found = {WORD: 0}
    table = [found.setdefault(own, len(found)) for trait in traits for own in trait.in_each_size()]
    places = np.array(table, np.int16).take(3 * groups + size_of(values)) * ~np.isnan(values)
    return Readings(list(found), places, values, wholes / np.take(of_others, groups))


@lru_cache(2**12)
def shape_of(ones: str, has_zero: bool) -> _Shape:
    """From a cell whose digits are all 1. A leading zero may change what it means."""
    cell = ones.replace("1", "0", has_zero)
    if "1" not in ones or (reading := read_cell(cell)) is None:
        return _Shape()
    if _ISO_DATE.fullmatch(ones):
        return _Shape(Trait.of(reading), cast=pa.timestamp("us", reading.unit or None))
    is_exact = ones.count("1") <= (DIGITS_OF_INT64 if ones.isdigit() else EXACT_DIGITS)
    if reading.kind != "numeric" or not is_exact or _EXPONENT.search(ones):
        is_bare = _DECIMAL.fullmatch(ones)
        return _Shape(Trait.of(reading), cast=pa.float64()) if is_bare else _Shape()
    whole = int("0" + "1" * cell.count("1"))
    divisors = [_divisor(whole, own) for own in (reading.usual, reading.other) if own is not None]
    return _Shape(Trait.of(reading), divisors[0], divisors[-1]) if all(divisors) else _Shape()


def _divisor(whole: int, value: float) -> float:
    """The signed power of ten that makes the value of the digits; 0 if none does, as in <5."""
    powers = (math.copysign(10**n, value) for n in range(DIGITS_OF_INT64))
    return next((power for power in powers if whole / power == value), 0)


def cast_text(text: pa.Array, kind: pa.DataType, signs: str) -> Floats:
    """As numbers or seconds. `signs` has a space or a comma if any cell has one."""
    text = pc.ascii_trim(text, " ") if " " in signs else text
    cast = (pc.replace_substring(text, ",", ".") if "," in signs else text).cast(kind)
    if kind == pa.float64():
        return cast.to_numpy()
    seconds = cast.cast(pa.int64()).to_numpy() / 1e6
    return np.where(seconds < _YEAR_1, np.nan, seconds)  # Arrow has a year 0


def bytes_of(text: pa.Array) -> tuple[Array, Array, Array]:
    """The cells' bytes, and where in them each cell starts and ends."""
    _, offsets, data = (text.fill_null("") if text.null_count else text).buffers()
    first = 0 if text.null_count else text.offset
    width = np.int64 if pa.types.is_large_string(text.type) else np.int32
    ends = np.frombuffer(offsets, width, first + len(text) + 1)[first:]
    own = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    ends = ends - ends[0] if ends[0] else ends
    return own, ends[:-1], ends[1:]


def _from_bytes(data: Array, lengths: Ints, is_valid: Mask | None = None) -> pa.Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    valid = None if is_valid is None else pa.py_buffer(np.packbits(is_valid, bitorder="little"))
    buffers = [valid, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(lengths), buffers)
