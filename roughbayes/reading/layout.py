"""Finding the table in a sheet or a CSV file: its header, and the rows that are no data."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.columns.column import quoted
from roughbayes.columns.spelling import NO_VALUE, UNIT, read_cell
from roughbayes.errors import RoughBayesError, TableError
from roughbayes.reading.names import check_names
from roughbayes.reading.stored import Piece

FIRST_ROWS = 100
"""How far down the header is looked for."""

_UNIT_CELL = re.compile(rf"\(\D*\)|\[\D*\]|{UNIT}|units?|-+")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|summe|gesamt", re.IGNORECASE)
_UNNAMED = re.compile(r"column \d+")

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    start: int
    """How many rows come before the data."""
    notices: tuple[str, ...]


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def find_layout(name: str, rows: Rows, header_row: int | None) -> Layout:
    """The layout of the file `name`, from its first rows. `header_row` counts from 1."""
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = [place for place, row in enumerate(rows) if any(row)]
    if not filled:
        raise TableError(f"{name} is empty.")
    if header_row == 0:
        return Layout(column_names(name, [""] * len(rows[filled[0]])), 0, ())
    if header_row is not None and header_row - 1 not in filled:
        raise TableError(f"{name} has no header in row {header_row}: that row is empty.")
    place = (
        filled[_find_header([rows[i] for i in filled])] if header_row is None else header_row - 1
    )
    header, start, notices = rows[place], place + 1, []
    if header_row is None and place > filled[0]:
        notices.append(f"The header is row {start}; the text above it is skipped.")
    elif header_row is None and any("." in cell and _is_value(cell) for cell in header):
        notices.append("The header looks like data. If the table has none, give --header-row 0.")
    if len(rows) > start + 1 and _is_units(rows[start], rows[start + 1 : start + 6]):
        start += 1
        notices.append(f"Row {start} holds units, and is skipped.")
    elif header_row is None and rows[start:] and _heads_columns(rows[start], rows[start + 1 :]):
        notices.append(
            f"Row {start + 1} looks like a header too, but is read as data. "
            f"If it is the header, give --header-row {start + 1}."
        )
    return Layout(column_names(name, header), start, tuple(notices))


def column_names(file: str, header: Sequence[str]) -> list[str]:
    names = [
        " ".join(unicodedata.normalize("NFC", cell).split()) or f"column {number}"
        for number, cell in enumerate(header, 1)
    ]
    try:
        check_names(names)
    except RoughBayesError as error:
        raise type(error)(f"{file}: {error}") from None
    return names


def _find_header(rows: Rows) -> int:
    """The first row that is no title: one that has a name over most of the columns in use."""
    widths = [sum(map(bool, row)) for row in rows]
    usual = sorted(widths)[len(widths) * 3 // 4]
    for place, row in enumerate(rows[:-1]):
        width = widths[place]
        may_be_header = width >= usual and not any(map(_is_value, row)) and _are_distinct(row)
        if not may_be_header and _heads_columns(rows[place + 1], rows[place + 2 :]):
            continue  # a title, however wide
        if width >= usual or (width == usual - 1 and not row[0] and all(row[1:usual])):
            return place  # an index is saved with no name over it
        is_over_data = width > 1 and 2 * sum(map(_is_value, rows[place + 1])) > usual
        if (2 * width > usual or is_over_data) and not _names_follow(rows, widths, place):
            return place
    return 0


def _heads_columns(row: Sequence[str], below: Rows) -> bool:
    """Whether a row is no data: all its cells are new words, and two stand out in their columns."""
    if len(below) < 3 or not _are_distinct(row) or not all(map(_may_be_name, row)):
        return False
    if 2 * sum(bool(_UNIT_CELL.fullmatch(cell)) for cell in row) >= len(row):
        return False
    n_odd = 0
    for name, column in zip(row, zip_longest(*below, fillvalue=""), strict=False):
        cells = [cell.casefold() for cell in column if cell.lower() not in NO_VALUE]
        if name.casefold() in cells:
            return False
        if n_odd < 2 and cells:
            are_levels = 5 * len(set(cells)) <= len(cells)
            n_odd += are_levels or sum(map(_is_value, filter(None, column))) > 0.8 * len(cells)
    return n_odd >= 2


def _are_distinct(row: Sequence[str]) -> bool:
    return len(set(row)) == len(row)


def _may_be_name(cell: str) -> bool:
    return cell.lower() not in NO_VALUE and cell[0] not in "<>≤≥" and not _is_value(cell)


def _names_follow(rows: Rows, widths: list[int], place: int) -> bool:
    """Whether the next fuller row is all words, with numbers or dates above or below it."""
    for later in range(place + 1, min(place + 12, len(rows) - 1)):
        if widths[later] > widths[place]:
            around = [*rows[place], *rows[later + 1]]
            return not any(map(_is_value, rows[later])) and any(map(_is_value, around))
    return False


def _is_value(cell: str) -> bool:
    return read_cell(cell) is not None


def _is_units(row: Sequence[str], below: Rows) -> bool:
    """A bare `m` or `s` is a unit only over numbers: over words, it is one of them."""
    units = {place: cell for place, cell in enumerate(row) if cell}
    measured = {p for cells in below for p in units if p < len(cells) and _is_value(cells[p])}
    return bool(measured) and all(
        _UNIT_CELL.fullmatch(cell) and (place in measured or not re.fullmatch(UNIT, cell))
        for place, cell in units.items()
    )


def tidy(table: pa.Table, *, is_last: bool) -> Piece:
    """Without its empty rows and, at the end of a file, a row of totals."""
    n_given, is_empty = len(table), None
    for cells in table.columns:
        is_blank = cells.is_null()
        if pa.types.is_string(cells.type):
            is_blank = pc.or_kleene(is_blank, pc.ascii_is_space(cells))
        is_empty = is_blank if is_empty is None else pc.and_(is_empty, is_blank)
        if not pc.any(is_empty).as_py():
            break
    else:
        table = table.filter(pc.invert(is_empty))
    n_empty = n_given - len(table)
    if is_last and len(table) > 2 and (label := _total_label(table)):
        return Piece(
            table[:-1], n_empty, (f"The last row, {quoted(label)}, is skipped as totals.",)
        )
    return Piece(table, n_empty)


def _total_label(table: pa.Table) -> str | None:
    last = ((cells, cells[-1].as_py()) for cells in table.columns)
    filled = ((cells, cell) for cells, cell in last if cell is not None and str(cell).strip())
    cells, label = next(filled)
    if not isinstance(label, str) or not _TOTAL.fullmatch(label.strip()):
        return None
    is_alone = cells.index(label).as_py() == len(cells) - 1
    return label if is_alone and all(_is_value(str(cell)) for _, cell in filled) else None
