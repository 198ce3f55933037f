"""A whole column of bare numbers, the commonest sort, read with no look at its cells one by one.

Only the whole column will do: beside a date or a percentage, each number's own traits count.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Array, Floats
from roughbayes.columns.cells import read_each
from roughbayes.columns.plain import bytes_of, end_in_digits, number_trait, trimmed
from roughbayes.columns.tally import BLANK_CELL, MOST_LABELS, MOST_SPELLINGS, Tally, are_plain

_FIRST_LOOK = 100
_SURE_MARK = r"[.,](\d\d?|\d{4,})(e|$)|(^-?0|\d{4})[.,]"
"""It cannot be one between thousands."""
_ZERO = ord("0")


class Numbers(NamedTuple):
    values: Floats
    tally: Tally
    """It counts every number under the trait of the one that tells most of the column."""


def read_numbers(cells: pa.ChunkedArray) -> Numbers | None:
    """None unless all are numbers or blanks, with one reading and no spelling worth keeping.

    >>> read_numbers(pa.chunked_array([["1.250", "NA"], ["2.5"]])) is None  # a label, perhaps
    True
    >>> read_numbers(pa.chunked_array([["1.25", "NA"], ["2.125"]])).values.tolist()
    [1.25, nan, 2.125]
    """
    values, start = np.full(len(cells), np.nan), 0
    parts, marks, markers = [], set[str](), set[str]()
    for text in map(trimmed, cells.chunks):
        own, is_number = values[start : (start := start + len(text))], end_in_digits(text)
        if not is_number.all():
            others = text.filter(~is_number) if is_number.any() else text
            if not _are_blanks(others[:1], markers) or not _are_blanks(others.unique(), markers):
                return None
            text = text.filter(is_number)
        if len(text):
            data, starts, ends = bytes_of(text)
            written = data[starts[0] : ends[-1]].tobytes()
            marks.update(mark for mark in ".," if mark.encode() in written)
            try:
                pointed = pc.replace_substring(text, ",", ".") if "," in marks else text
                numbers = pointed.cast(pa.float64()).to_numpy()
            except pa.ArrowInvalid:
                return None
            own[slice(None) if len(text) == len(own) else is_number] = numbers
            parts.append((text, numbers))
    if not parts or len(marks) > 1:
        return None
    if not (_are_measures(parts) if marks else all(_are_counts(*part) for part in parts)):
        return None
    n_numbers = sum(len(text) for text, _ in parts)
    trait = number_trait("".join(marks), len(marks))
    traits = Counter({trait: n_numbers, BLANK_CELL: len(cells) - n_numbers})
    return Numbers(values, Tally(+traits, None, markers=frozenset(markers)))


def _are_blanks(text: pa.Array, markers: set[str]) -> bool:
    """Their spellings are added to `markers`."""
    if len(text) > MOST_LABELS:
        return False
    read = read_each(text.to_pylist())
    markers |= read.markers
    return read.traits == [BLANK_CELL]


def _are_counts(text: pa.Array, numbers: Floats) -> bool:
    """Whether they are whole numbers as Python writes them, and so no codes such as 007."""
    data, starts, ends = bytes_of(text)
    written = data[starts[0] : ends[-1]]
    if written.max() > ord("9") or written.min() < ord("-") or np.abs(numbers).max() >= 1e15:
        return False
    is_zero = data.take(starts + np.signbit(numbers)) == _ZERO
    return not (is_zero & (ends - starts > 1)).any()


def _are_measures(parts: list[tuple[pa.Array, Floats]]) -> bool:
    """Whether their mark is surely a decimal one, and they are neither labels nor codes."""
    first = parts[0][0]
    is_sure = any(re.search(_SURE_MARK, cell.as_py()) for cell in first[:_FIRST_LOOK]) or any(
        pc.any(pc.match_substring_regex(text, _SURE_MARK)).as_py() for text, _ in parts
    )
    if not is_sure or _differ(parts[0][1], MOST_SPELLINGS):
        return is_sure
    if _differ(parts[0][1], MOST_LABELS) and not any(_are_padded(*part).any() for part in parts):
        return True
    distinct = pa.chunked_array([text for text, _ in parts]).unique()
    return len(distinct) > MOST_SPELLINGS or are_plain(distinct.to_pylist())


def _differ(numbers: Floats, most: int) -> bool:
    """Whether the first few already hold over `most` distinct ones."""
    first = np.sort(numbers[: 3 * most])
    return bool(np.count_nonzero(first[1:] != first[:-1]) >= most)


def _are_padded(text: pa.Array, numbers: Floats) -> Array:
    """As 250.10, which may be another code than 250.1."""
    data, _, ends = bytes_of(text)
    return (data.take(ends - 1) == _ZERO) & (np.floor(numbers) != numbers)
