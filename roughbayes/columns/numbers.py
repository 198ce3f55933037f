"""Cells that are all bare numbers, the commonest sort, with no trait found for each of them.

Without it, a table of long decimals or of many short columns is read far more slowly.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Floats
from roughbayes.columns.shapes import EXACT_DIGITS, ZERO, bytes_of, cast_text, shape_of
from roughbayes.columns.tally import BLANK_CELL, SEVERAL, Trait, size_of
from roughbayes.spelling import NO_VALUE


class Numbers(NamedTuple):
    values: Floats
    traits: Counter[Trait]
    """Beside numbers whose mark is surely a decimal one, 5 and 1.234 count as such too."""
    markers: frozenset[str]


def read_numbers(cells: pa.ChunkedArray) -> Numbers | None:
    """None unless all are numbers or blanks, none is a code, and their mark is a decimal one.

    >>> read_numbers(pa.chunked_array([["1.250", "2.500"]])) is None
    True
    >>> read_numbers(pa.chunked_array([["1.25", "NA"], ["2.125", "3.5"]])).values.tolist()
    [1.25, nan, 2.125, 3.5]
    """
    values, start, n_sure = np.full(len(cells), np.nan), 0, 0
    marks, markers, sizes = set[str](), set[str](), [0, 0, 0]
    for text in cells.chunks:
        own, (data, starts, ends) = values[start : (start := start + len(text))], bytes_of(text)
        is_read = ends > starts
        is_read &= len(data) > 0 and data.take(ends - 1) - ZERO < 10
        if not is_read.all():
            first = text.slice(is_read.argmin(), 1)
            if not (
                _are_blanks(first, markers) and _are_blanks(text.filter(~is_read).unique(), markers)
            ):
                return None
            data, starts, ends = bytes_of(text := text.filter(is_read))
        written = data.tobytes()
        signs = "".join(sign for sign in " .," if ord(sign) in written)
        try:
            numbers = cast_text(text, pa.float64(), signs)
        except pa.ArrowInvalid:
            return None
        marks.update(signs.strip())
        if not signs.strip():
            if len(text) and (data.max() > ord("9") or _have_codes(text, signs)):
                return None
        elif n_sure < SEVERAL:
            is_open = data.take(ends - len(".000"), mode="clip") == ord(signs[-1])
            is_open &= (abs(numbers) >= 1) & (abs(numbers) < 1000)
            n_sure += int(np.count_nonzero(data == ord(signs[-1])) - np.count_nonzero(is_open))
        own[np.s_[:] if len(text) == len(own) else is_read] = numbers
        found = size_of(numbers)
        sizes = [n + int(np.count_nonzero(found == size)) for size, n in enumerate(sizes)]
    if not any(sizes) or len(marks) > 1 or (marks and n_sure < SEVERAL):
        return None
    traits = shape_of(f"1{''.join(marks)}1", False).trait.in_each_size()
    counts = [*zip(traits, sizes, strict=True), (BLANK_CELL, len(values) - sum(sizes))]
    return Numbers(values, Counter({own: n for own, n in counts if n}), frozenset(markers))


def _are_blanks(text: pa.Array, markers: set[str]) -> bool:
    """Their spellings are added to `markers`."""
    markers.update(cell.strip() for cell in text[: len(NO_VALUE)].tolist() if cell is not None)
    return len(text) < len(NO_VALUE) and NO_VALUE.issuperset(map(str.lower, markers))


def _have_codes(wholes: pa.Array, signs: str) -> bool:
    data, starts, ends = bytes_of(pc.ascii_trim(wholes, signs) if signs else wholes)
    lengths = ends - starts
    is_padded = (lengths > 1) & (data.take(starts) == ZERO)
    return bool(lengths.max() > EXACT_DIGITS or is_padded.any())
