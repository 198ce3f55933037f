"""Workbooks: xlsx, xlsm, xlsb, xls and ods."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.errors import LimitError, TableError
from roughbayes.notices import Notice
from roughbayes.reading import pieces
from roughbayes.reading.cellrows import as_whole, spelt
from roughbayes.reading.header import find_header, n_rows_needed
from roughbayes.reading.margins import LAST_ROWS, footer_start, tidy
from roughbayes.reading.names import pick_name
from roughbayes.reading.pieces import Flags, Hints, TableFile, column_of, in_memory
from roughbayes.reading.unpacking import Stored, blaming

MAX_WORKBOOK_BYTES = 2**30

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DURATION = re.compile(r"PT(\d{1,8})H(\d\d?)M(\d\d?(?:\.\d+)?)S")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,12})"[^>]*(?<!/)>(?!</)')


def is_workbook(members: Collection[str]) -> bool:
    """Whether a zip archive with these files is one."""
    return any(member.lower() in ("[content_types].xml", "mimetype") for member in members)


def open_workbook(stored: Stored, flags: Flags) -> TableFile:
    with blaming(f"{stored.name} as a workbook"):
        rows, merged, notices = _read_sheet(stored, flags.sheet)
    n_empty = next((at for at, row in enumerate(rows) if row.count(None) < len(row)), 0)
    header = find_header(stored.name, spelt(rows[: n_empty + n_rows_needed(flags)]), flags)
    for (top, column), (bottom, _) in merged:
        if top >= header.start and column < len(header.names):
            for row in rows[top + 1 : bottom + 1]:  # a cell merged down holds for each of its rows
                row[column] = rows[top][column]

    rows = rows[header.start :]
    last = spelt(rows[-LAST_ROWS:])
    width = sum(map(any, zip(*([header.cells] if header.cells else []), *last, strict=True)))
    n_kept = footer_start(last, width, flags.like is not None)
    rows = rows[: len(rows) - len(last) + n_kept]
    if flags.like is not None and width > 1:  # as an empty line in a text file, it is no row
        rows = [row for row in rows if row.count(None) < len(row)]
    columns = zip(*rows, strict=True) if rows else [()] * len(header.names)
    cells = dict(zip(header.names, map(_column, columns), strict=True))
    piece = tidy(cells, header, last[n_kept:], flags.like is not None)
    hints = Hints("workbook", has_header=bool(header.cells), headings=header.headings)
    return TableFile(in_memory(piece), hints, notices=(*notices, *header.notices))


def _read_sheet(
    stored: Stored, wanted: str | int | None
) -> tuple[list[list[Any]], list[Any], list[Notice]]:
    """The rows and merged ranges of the sheet that is wanted, or of the largest visible one."""
    import python_calamine as calamine

    data = stored.read()
    is_zip = data.startswith(b"PK")
    if is_zip:
        _check_unpacked_size(stored.name, data, lambda member: "/worksheets/" not in member)
    with calamine.load_workbook(io.BytesIO(data)) as book:
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        if wanted is not None:
            names = [pick_name(f"{stored.name} has no sheet", wanted, [s.name for s in sheets])]
        if not names:
            raise TableError(f"{stored.name} has no sheet with cells.")
        if is_zip:
            _check_sheets(stored.name, data, names)
        is_ods = b"opendocument" in data[:100]
        loaded = (book.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in names)
        sheet = max(loaded, key=lambda s: s.height * s.width)
        rows = sheet.to_python(skip_empty_area=False, empty_as_none=True)
        if is_ods:
            rows = [list(map(_with_duration, row)) for row in rows]
    text = f"Read the largest of {len(names)} sheets, {sheet.name!r}. Pick another with --sheet."
    notices = [Notice(text, "sheet", sheet=sheet.name)] * (len(names) > 1)
    return (
        rows,
        _ods_merges(data, sheet.name) if is_ods else sheet.merged_cell_ranges or [],
        notices,
    )


def _with_duration(cell: Any) -> Any:
    """Calamine leaves an ods duration of over a day as text."""
    found = _DURATION.fullmatch(cell) if isinstance(cell, str) and cell[:2] == "PT" else None
    return timedelta(0, float(found[3]), 0, 0, int(found[2]), int(found[1])) if found else cell


def _ods_merges(data: bytes, sheet: str) -> list[Any]:
    """The ranges that are merged down, which calamine gives only for other formats."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        xml = archive.read("content.xml")
    if not re.search(rb'number-rows-spanned="(?!1")', xml):
        return []
    tables = ElementTree.fromstring(xml).iter(f"{_ODS}table")
    merges, top = [], 0
    for row in next(own for own in tables if own.get(f"{_ODS}name") == sheet).iter(
        f"{_ODS}table-row"
    ):
        column = 0
        for cell in row:
            if (n_rows := int(cell.get(f"{_ODS}number-rows-spanned", 1))) > 1:
                merges.append(((top, column), (top + n_rows - 1, column)))
            column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
        top += int(row.get(f"{_ODS}number-rows-repeated", 1))
    return merges


def _check_unpacked_size(file: str, data: bytes, is_read: Callable[[str], bool]) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist() if is_read(member.filename))
    if size > MAX_WORKBOOK_BYTES:
        raise LimitError(
            f"{file} unpacks to over the limit, {MAX_WORKBOOK_BYTES >> 30} GiB. Save it as CSV."
        )


def _check_sheets(file: str, data: bytes, names: Collection[str]) -> None:
    """A sheet is held as a full grid, so one cell in a far corner could fill the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = _members_of(archive, names)
        _check_unpacked_size(file, data, members.__contains__)
        for xml in map(archive.read, members):
            height = max(map(int, re.findall(rb'row r="(\d{1,12})', xml)), default=0)
            width = _width(re.findall(rb' r="([A-Z]{2,3})\d', xml) or [b"Z"])
            if height * width > pieces.MAX_CELLS:  # but rows and cells may only have a style
                cells = _FILLED_CELL.findall(xml) or [(b"A", b"1")]
                height = max(int(row) for _, row in cells)
                pieces.check_cells(file, height, _width([letters for letters, _ in cells]))


def _members_of(archive: zipfile.ZipFile, names: Collection[str]) -> list[str]:
    """The files that hold these sheets. Only xlsx says which they are in XML."""
    if "xl/workbook.xml" not in archive.namelist():
        return [member for member in archive.namelist() if "/worksheets/" in member]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    ids = (v for s in sheets if s.get("name") in names for k, v in s.items() if k.endswith("}id"))
    paths = {posixpath.join("xl", targets[own]).lstrip("/").lower() for own in ids}
    return [member for member in archive.namelist() if member.lower() in paths]


def _width(letters: Collection[bytes]) -> int:
    last = max(set(letters), key=lambda own: (len(own), own))
    return sum(26**power * (letter - 64) for power, letter in enumerate(last[::-1]))


def _column(cells: tuple[Any, ...]) -> Any:
    cells = tuple(None if cell == "" else cell for cell in cells) if "" in cells else cells
    column = column_of(cells)
    if not isinstance(column, pa.Array):
        return column_of(list(map(as_whole, cells)))
    if pa.types.is_floating(column.type):
        is_whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        return column.cast(pa.int64()) if pc.all(is_whole).as_py() else column
    return column
