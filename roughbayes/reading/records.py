"""The formats that are read whole, as Python values: workbooks, JSON Lines and ARFF."""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from roughbayes.errors import LimitError, TableError, suggest
from roughbayes.reading.layout import FIRST_ROWS, column_names, find_layout, tidy
from roughbayes.reading.names import check_width
from roughbayes.reading.stored import Flags, Piece, Stored, TableFile, cannot_read, in_memory

MAX_WORKBOOK_BYTES = 2**30
MAX_CELLS = 100_000_000
"""For a sheet, from A1 to its last row and column; and for JSON and sparse ARFF."""

_JSON_BLOCK_ROWS = 500  # turned into columns while they are still in the processor's cache
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_ARFF_WORD = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|"""
_ARFF_CELL = re.compile(_ARFF_WORD + r"[^,\s][^,]*|(?<=,)(?=\s*,)")
_ARFF_SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({_ARFF_WORD}[^,]+)")
_ARFF_ATTRIBUTE = re.compile(rf"@attribute\s+({_ARFF_WORD}[^\s{{]+)\s*(\S.*)", re.IGNORECASE)


def open_workbook(stored: Stored, flags: Flags) -> TableFile:
    import python_calamine as calamine

    data = stored.read()
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(stored.name, data)
        with calamine.load_workbook(io.BytesIO(data)) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
            names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
            if flags.sheet is not None:
                names = [_sheet_name(stored.name, flags.sheet, [s.name for s in sheets])]
            if not names:
                raise TableError(f"{stored.name} has no sheet with cells.")
            loaded = (book.get_sheet_by_name(name, load_merged_cells=True) for name in names)
            sheet = max(loaded, key=lambda s: s.height * s.width)
            rows, merged = sheet.to_python(skip_empty_area=False), sheet.merged_cell_ranges
    except (TableError, LimitError):
        raise
    except BaseException as error:
        # Damage shows as any error of zipfile, zlib or calamine, and even as a Rust panic.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise cannot_read(f"{stored.name} as a workbook", error) from None
    head = [
        [_spell(cell) or "" for cell in row] for row in rows[: FIRST_ROWS + (flags.header_row or 0)]
    ]
    layout = find_layout(stored.name, head, flags.header_row)
    for (top, column), (bottom, _) in merged or ():
        if top >= layout.start and column < len(layout.names):
            for row in rows[top + 1 : bottom + 1]:  # a cell merged down holds for each of its rows
                row[column] = rows[top][column]
    notices = layout.notices
    if len(names) > 1:
        notices = (
            f"Read the largest of {len(names)} sheets, {sheet.name!r}. Pick another with --sheet.",
            *notices,
        )
    piece = tidy(_as_table(layout.names, rows[layout.start :]), is_last=True)
    return replace(in_memory(stored.name, piece), notices=notices)


def _sheet_name(file: str, wanted: str | int, names: list[str]) -> str:
    if str(wanted) in names and not isinstance(wanted, int):
        return wanted
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise TableError(f"{file} has no sheet {wanted!r}. {suggest(wanted, names)}")


def _check_unpacked_size(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise LimitError(
                f"{name} unpacks to over the limit, {MAX_WORKBOOK_BYTES >> 30} GiB. Save it as CSV."
            )
        for member in archive.namelist():
            if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                # A sheet is held as a full grid, so one cell in a far corner can fill the memory.
                xml = archive.read(member)
                letters = max(
                    {b"Z", *re.findall(rb' r="([A-Z]{2,3})\d', xml)}, key=lambda s: (len(s), s)
                )
                width = sum(26**power * (c - 64) for power, c in enumerate(letters[::-1]))
                height = max(map(int, re.findall(rb'row r="(\d{1,12})', xml)), default=0)
                _check_cells(name, height, width)


def _check_cells(name: str, n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_CELLS:
        raise LimitError(
            f"{name} spans {n_rows:,} rows and {n_columns:,} columns; "
            f"the limit is {MAX_CELLS:,} cells."
        )


def open_json(stored: Stored, encoding: str) -> TableFile:
    """An object on each line, or one array of objects."""
    records = _json_records(stored.name, _text(stored, encoding))
    cells: dict[str, list[Any]] = {}
    n_rows = 0
    while block := list(islice(records, _JSON_BLOCK_ROWS)):
        keys = dict.fromkeys(chain(cells, *block))
        check_width(len(keys))
        _check_cells(stored.name, n_rows + len(block), len(keys))
        for key in keys:
            if key not in cells:
                cells[key] = [None] * n_rows
            cells[key] += [record.get(key) for record in block]
        n_rows += len(block)
    names = column_names(stored.name, list(cells))
    return in_memory(stored.name, Piece(pa.table(list(map(_as_array, cells.values())), names)))


def _json_records(name: str, text: str) -> Iterator[dict[str, Any]]:
    is_array = text.lstrip().startswith("[")
    for number, line in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            found = from_json(line) if is_array else [from_json(line)] if line.strip() else []
        except ValueError as error:
            reason, _, place = str(error).partition(" at line ")
            number += int(place.partition(" ")[0] or 1) - 1
            raise TableError(f"{name}, line {number}, is not JSON: {reason}.") from None
        for record in found:
            if not isinstance(record, dict):
                raise TableError(f"{name}, line {number}: each row must be a JSON object.")
            yield record


def open_arff(stored: Stored, encoding: str) -> TableFile:
    header: list[str] = []
    levels: list[list[str] | None] = []
    rows: list[list[str]] | None = None
    lines = _text(stored, encoding).splitlines()
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("%"):
            continue
        if rows is not None:
            rows.append(_arff_row(line, levels, f"{stored.name}, line {number}"))
        elif attribute := _ARFF_ATTRIBUTE.match(line):
            header.append(_unquote(attribute[1]))
            listed = attribute[2][1:].rpartition("}")[0]
            levels.append(
                list(map(_unquote, _ARFF_CELL.findall(listed))) if attribute[2][0] == "{" else None
            )
        elif line.lower().startswith("@data") and header:
            _check_cells(stored.name, len(lines) - number, len(header))
            rows = []
        elif not line.lower().startswith("@relation"):
            raise TableError(f"{stored.name}, line {number}: expected @attribute or @data.")
    if rows is None:
        raise TableError(f"{stored.name} has no @data section.")
    table = _as_table(column_names(stored.name, header), rows)
    nominal = [name for name, known in zip(table.column_names, levels, strict=True) if known]
    return replace(in_memory(stored.name, Piece(table)), nominal=frozenset(nominal))


def _arff_row(line: str, levels: list[list[str] | None], where: str) -> list[str]:
    if not line.startswith("{"):
        row = list(map(_unquote, _ARFF_CELL.findall(line)))
        if len(row) != len(levels):
            raise TableError(f"{where}: the row has {len(row)} cells, not {len(levels)}.")
        return row
    row = [known[0] if known else "0" for known in levels]
    for place, cell in _ARFF_SPARSE_CELL.findall(line[1:].rpartition("}")[0]):
        if int(place) >= len(row):
            raise TableError(f"{where}: there is no attribute {place}.")
        row[int(place)] = _unquote(cell)
    return row


def _unquote(word: str) -> str:
    word = word.strip()
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if is_quoted else word


def _text(stored: Stored, encoding: str) -> str:
    try:
        return stored.read().decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise stored.undecodable(encoding) from None


def _as_table(names: list[str], rows: Sequence[Sequence[Any]]) -> pa.Table:
    columns = zip_longest(*rows) if rows else [()] * len(names)
    return pa.table([_as_array(cells) for cells in columns], names)


def _as_array(cells: Sequence[Any]) -> pa.Array:
    """Cells of one type keep it. Any others become text, to be read as a CSV file's would be."""
    cells = [None if cell == "" else cell for cell in cells]
    types = set(map(type, cells)) - {type(None)}
    if (
        types
        and types <= {int, float}
        and (int not in types or max(abs(c) for c in cells if type(c) is int) < 2**53)
    ):
        values = np.array(cells, float)
        is_whole = (
            np.isnan(values) | ((np.floor(values) == values) & (np.abs(values) < 2**53))
        ).all()
        return pa.array(values, from_pandas=True).cast(pa.int64() if is_whole else pa.float64())
    if types and types <= {date, datetime}:
        moments = [datetime.combine(c, time()) if type(c) is date else c for c in cells]
        return pa.array(moments, pa.timestamp("us"))
    if types in ({bool}, {timedelta}):
        return pa.array(cells)
    return pa.array([_spell(cell) for cell in cells], pa.string())


def _spell(cell: Any) -> str | None:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _THOUSANDS.fullmatch(text) else text  # a real number is not ambiguous
    if isinstance(cell, dict | list):
        return json.dumps(cell)
    return None if cell is None else str(cell).encode(errors="replace").decode()
