"""What each format is given, and what it hands on: pieces of rows, with their cells as written."""

import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from roughbayes.errors import LimitError, SpecError
from roughbayes.notices import Notice

MAX_CELLS = 100_000_000
"""For what is unfolded in memory: a sheet from A1 to its last cell, JSON and sparse ARFF."""

type FileFormat = Literal["delimited", "workbook", "parquet", "json", "arff", "stata", "spss"]

_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Trained:
    """What a model knows of the file that it learned from. It helps to read a file to predict."""

    names: Sequence[str] = ()
    """Every column, in the file's order."""
    encoding: str | None = None
    decision: str | None = None


@dataclass(frozen=True)
class Flags:
    """What the user has settled. None leaves it to the file."""

    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    like: Trained | None = None

    def __post_init__(self) -> None:
        mark = _NAMED_SEPARATORS.get(self.separator or "", self.separator)
        object.__setattr__(self, "separator", mark)
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise SpecError(
                f"The separator must be one character, such as ';' or 'tab', not {mark!r}."
            )
        if (self.header_row or 0) < 0:
            raise SpecError("The header row counts from 1, and 0 means that there is none.")
        if (self.skip_rows or 0) < 0:
            raise SpecError(f"The rows to skip must be 0 or more, not {self.skip_rows}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError, ValueError:
            raise SpecError(f"There is no encoding {self.encoding!r}.") from None


@dataclass(frozen=True)
class Hints:
    """What only the reader can know, and may help to tell what the cells mean."""

    format: FileFormat
    separator: str | None = None
    encoding: str | None = None
    has_header: bool = True
    nominal: frozenset[str] = frozenset()
    """The columns that the file declares as levels, even if they look like numbers."""
    text: frozenset[str] = frozenset()
    """Those that it declares as text."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """A column's name → its header cell, where the two differ."""
    metadata: Mapping[bytes, bytes] | None = None
    """That of a Parquet file's schema, where pandas notes its index and its types."""


@dataclass(frozen=True, eq=False)
class Piece:
    """Some rows of a file."""

    columns: Mapping[str, Any]
    """Each is an Arrow array, or a NumPy array of objects if its cells are of mixed types."""
    n_empty_rows: int = 0
    notices: tuple[Notice, ...] = ()
    total_rows: tuple[int, ...] = ()
    """The places of those that look like totals, in a file to predict."""

    @property
    def n_rows(self) -> int:
        return len(next(iter(self.columns.values()), ()))


type Job = Callable[[], Piece]
"""Parses one piece. Jobs can run at the same time."""
type Part = Callable[[], Iterable[Job]]
"""A stretch of a file that any machine can read by itself. It has at least one job."""


@dataclass(frozen=True)
class TableFile:
    parts: Sequence[Part]
    hints: Hints
    size: int = 0
    """About how many bytes of memory its rows would take, if they are not there yet."""
    notices: tuple[Notice, ...] = ()


def in_memory(piece: Piece) -> list[Part]:
    return [lambda: [lambda: piece]]


def check_cells(file: str, n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_CELLS:
        raise LimitError(
            f"{file} spans {n_rows:,} rows and {n_columns:,} columns; "
            f"the limit is {MAX_CELLS:,} cells."
        )


def is_mixed(cells: Any) -> bool:
    return isinstance(cells, np.ndarray)


def column_of(cells: Sequence[Any]) -> Any:
    """Python values as an Arrow array if they are of one sort, and else as an array of objects."""
    types = set(map(type, cells)) - {type(None)}
    if types & {dict, list}:
        return column_of(
            [json.dumps(c, ensure_ascii=False) if type(c) in (dict, list) else c for c in cells]
        )
    if types == {date, datetime}:
        cells = [datetime.combine(c, time()) if type(c) is date else c for c in cells]
    elif len(types) > 1 and types != {int, float}:
        return np.array(cells, object)
    try:
        return pa.array(cells)
    except pa.ArrowInvalid, OverflowError:  # whole numbers that no Arrow type holds exactly
        return np.array(cells, object)
