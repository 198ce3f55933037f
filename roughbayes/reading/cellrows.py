"""A few rows as plain text, by which the header, the footer and the totals are found."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from roughbayes.spelling import NO_VALUE, read_cell

type Row = Sequence[str]

PLAIN = re.compile(r"\d{1,15}(\.\d+)?", re.ASCII)


def spelt(rows: Iterable[Iterable[Any]]) -> list[list[str]]:
    """Cells of any type as text."""
    return [["" if cell is None else str(as_whole(cell)) for cell in row] for row in rows]


def as_whole(cell: Any) -> Any:
    """A workbook holds 12 as 12.0."""
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**53 else cell


@lru_cache(2**12)
def is_value(cell: str) -> bool:
    return bool(PLAIN.fullmatch(cell) or read_cell(cell.lstrip("<>≤≥=")))


def kind_of(cell: str) -> str | None:
    """`word`, or the kind of its value; None for a blank."""
    if (cell := cell.strip()).lower() in NO_VALUE:
        return None
    return reading.kind if (reading := read_cell(cell)) else "word"
