"""A table as a workbook, in flat memory. Text is never taken for a formula, a link or a number."""

import math
from collections.abc import Collection, Iterable
from datetime import date, datetime, time
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pandas as pd
import pyarrow.compute as pc

from roughbayes.errors import LimitError
from roughbayes.writing.values import as_objects, as_text, spelt

SHEET_ROWS, SHEET_COLUMNS, SHEET_LETTERS = 2**20 - 1, 2**14, 2**15 - 1
"""What a sheet holds under its header, and a cell in it."""

_PLAIN_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d+)?$"
_DATE_STYLES = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss", "time": "hh:mm:ss"}


def check_sheet(n_rows: int, n_columns: int = 0) -> None:
    for count, most, what in ((n_rows, SHEET_ROWS, "rows"), (n_columns, SHEET_COLUMNS, "columns")):
        if count > most:
            raise LimitError(
                f"A sheet holds {most:,} {what}, and the table has {count:,}. "
                "Write it as .csv or .parquet."
            )


def write_workbook(
    frames: Iterable[pd.DataFrame], file: BinaryIO, numbers: Collection[str]
) -> None:
    import xlsxwriter

    with TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder})
        book.use_zip64()
        sheet, n_rows = _Sheet(book), 0
        try:
            for frame in frames:
                check_sheet(n_rows + len(frame), frame.shape[1])
                if not n_rows:
                    sheet.write_header(list(map(str, frame.columns)))
                columns = [
                    _with_numbers(cells) if name in numbers else as_objects(cells)
                    for name, cells in frame.items()
                ]
                for row in zip(*columns, strict=True):
                    sheet.write_row(n_rows := n_rows + 1, row)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.sheet.row_data_fh.close()


def _with_numbers(cells: pd.Series) -> list[Any]:
    """A column stays text if it holds a code such as 007, or if its 1.234 may mean 1234."""
    values = as_objects(cells)
    if cells.dtype == object or not pd.api.types.is_string_dtype(cells.dtype):
        return values
    texts = as_text(cells)

    def n_like(pattern: str) -> int:
        return pc.sum(pc.match_substring_regex(texts, pattern)).as_py() or 0

    if n_like(r"^(0\d+|\d{16,})$") or 0 < n_like(r"^-?[1-9]\d{0,2}\.\d{3}$") == n_like(r"\d\.\d+$"):
        return values
    are_plain = pc.match_substring_regex(texts, _PLAIN_NUMBER).to_pylist()
    return [
        float(cell) if is_plain else cell for cell, is_plain in zip(values, are_plain, strict=True)
    ]


class _Sheet:
    """Writes each value as what it is. What a workbook cannot hold exactly goes in as text."""

    def __init__(self, book: Any) -> None:
        self.sheet, self._bold = book.add_worksheet(), book.add_format({"bold": True})
        self._styles = {k: book.add_format({"num_format": s}) for k, s in _DATE_STYLES.items()}

    def write_header(self, names: list[str]) -> None:
        self.sheet.freeze_panes(1, 0)
        for column, name in enumerate(names):
            self.sheet.set_column(column, column, min(max(len(name) + 2, 19), 40))
            self._write_text(0, column, name, self._bold)

    def write_row(self, row: int, cells: Iterable[Any]) -> None:
        for column, cell in enumerate(cells):
            if cell is None:
                continue
            if isinstance(cell, str):
                self._write_text(row, column, cell)
            elif isinstance(cell, bool):
                self.sheet.write_boolean(row, column, cell)
            elif _is_exact(cell):
                self.sheet.write_number(row, column, cell)
            elif kind := _kind_of_date(cell):
                self.sheet.write_datetime(row, column, cell, self._styles[kind])
            else:
                self._write_text(row, column, spelt(cell))

    def _write_text(self, row: int, column: int, text: str, *style: Any) -> None:
        if len(text) > SHEET_LETTERS:
            raise LimitError(
                f"Row {row:,} has a cell of {len(text):,} characters, and a sheet's limit is "
                f"{SHEET_LETTERS:,}. Write the table as .csv or .parquet."
            )
        if text:
            self.sheet.write_string(row, column, text, *style)


def _is_exact(cell: Any) -> bool:
    """Whether this is a number that keeps all its digits in a sheet, which shows 15."""
    if isinstance(cell, float):
        return math.isfinite(cell)
    is_number = isinstance(cell, int | Decimal) and -1e15 < cell < 1e15
    return is_number and Decimal(f"{cell:.15g}") == cell


def _kind_of_date(cell: Any) -> str | None:
    if getattr(cell, "tzinfo", None) is not None or getattr(cell, "year", 1900) < 1900:
        return None
    if isinstance(cell, datetime):
        return "date" if cell.time() == time() else "datetime"
    return "date" if isinstance(cell, date) else "time" if isinstance(cell, time) else None
