"""JSON Lines, in blocks; and a JSON document that holds one table."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.json
from pydantic_core import from_json

from roughbayes.errors import TableError
from roughbayes.reading.cellrows import spelt
from roughbayes.reading.header import find_header, n_rows_needed
from roughbayes.reading.names import check_width, column_names
from roughbayes.reading.pieces import (
    Flags,
    Hints,
    Piece,
    TableFile,
    check_cells,
    column_of,
    in_memory,
)
from roughbayes.reading.text import Text

_ASIDE = r"(?:```|//|#)[^\r\n]*+"
"""A code fence or a comment. No line of JSON starts as they do."""
_ABOVE = rf"\s*+(?:{_ASIDE}\s*+)*+"

JSON_START = re.compile(_ABOVE + r'(\{\s*["}]|\[\s*(\{|\[\s*(["\d\[\]-]|null|true|false)|\]\s*$))')

_LINES_START = re.compile(_ABOVE + r"\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
_WRAPPERS = ("data", "d", "records", "response", "result", "results", "rows", "values")
_SAMPLE_BYTES = 2**16
_STEP_ROWS = 500  # turned into columns while they are still in the processor's cache


def open_json(text: Text, flags: Flags) -> TableFile:
    hints = Hints("json", encoding=text.encoding)
    if _LINES_START.match(text.head()):
        return TableFile(text.parts(partial(_parse_lines, text)), hints, text.size // 2)
    names, rows = _table_in(text, _parsed(text, _without_asides(text.whole()), 0, 0))
    notices = []
    if set(map(type, rows)) == {list}:
        if names is None:
            header = find_header(text.stored.name, spelt(rows[: n_rows_needed(flags)]), flags)
            names, rows, notices = header.names, rows[header.start :], header.notices
        if any(len(row) != len(names) for row in rows):
            raise TableError(f"In {text.stored.name}, each row must have {len(names)} cells.")
        rows = [dict(zip(names, row, strict=True)) for row in rows]
    return TableFile(in_memory(_piece(_columns(text, rows))), hints, notices=tuple(notices))


def _parse_lines(text: Text, block: bytes, offset: int, _is_last: bool) -> Piece:
    """Arrow reads a block whose rows have the keys and types of its first rows."""
    first = _columns(text, _lines(text, block[: block.rfind(b"\n", 0, _SAMPLE_BYTES) + 1], offset))
    if first and all(isinstance(cells, pa.Array) for cells in first.values()):
        check_cells(text.stored.name, block.count(b"\n"), len(first))
        types = {
            key: pa.string() if pa.types.is_null(cells.type) else cells.type
            for key, cells in first.items()
        }
        try:
            table = pyarrow.json.read_json(
                pa.py_buffer(block),
                pyarrow.json.ReadOptions(use_threads=False),
                pyarrow.json.ParseOptions(pa.schema(types), unexpected_field_behavior="error"),
            )
            table.validate(full=not block.isascii())
        except pa.ArrowException:
            pass
        else:
            return _piece({key: table[key].combine_chunks() for key in types})
    return _piece(_columns(text, _lines(text, block, offset)))


def _lines(text: Text, block: bytes, offset: int) -> Iterator[Any]:
    for number, line in enumerate(
        re.split(r"\r\n?|\n", _without_asides(text.decode(block, offset)))
    ):
        if line.strip():
            yield _parsed(text, line, offset, number)


def _without_asides(json: str) -> str:
    return re.sub(rf"\n{_ASIDE}", "\n", f"\n{json}")[1:]


def _parsed(text: Text, json: str, offset: int, lines_on: int) -> Any:
    try:
        return from_json(json)
    except ValueError as error:
        reason, _, place = str(error).partition(" at line ")
        where = text.where(offset, lines_on + int(place.partition(" ")[0] or 1) - 1)
        raise TableError(f"{where}, is not JSON: {reason}.") from None


def _table_in(text: Text, document: Any) -> tuple[list[str] | None, list[Any]]:
    """The largest array of rows, and any names for arrays among them; else columns, or one row."""
    if isinstance(document, list):
        if set(map(type, document)) != {dict, list}:
            return None, document
        # The paging comes first, and then the rows.
        document = {str(at): own for at, own in enumerate(document)}
    if found := _largest_array(document):
        return found
    if not document or not all(isinstance(own, list | dict) for own in document.values()):
        return None, [document]
    parts, first = document.values(), next(iter(document.values()))
    if all(isinstance(own, list) and len(own) == len(first) for own in parts):
        return column_names(list(document)), list(map(list, zip(*parts, strict=True)))
    numbers = set(filter(str.isdecimal, first)) if isinstance(first, dict) else None
    if all(isinstance(own, dict) and own.keys() == numbers for own in parts):  # as pandas writes
        return None, [{name: own[key] for name, own in document.items()} for key in first]
    if all(map(str.isdecimal, document)):
        return None, list(parts)
    raise TableError(f"{text.stored.name} does not show which of its objects are the rows.")


def _largest_array(node: dict[str, Any]) -> tuple[list[str] | None, list[Any]] | None:
    """Web services wrap a table in objects, and may list its fields beside it."""
    arrays = {key: own for key, own in node.items() if isinstance(own, list) and own}
    tables = [own for key, own in arrays.items() if _holds_rows(key, own)]
    if not tables:
        inner = (node[key] for key in _WRAPPERS if isinstance(node.get(key), dict))
        return next(filter(None, map(_largest_array, inner)), None)
    rows = max(tables, key=len)
    fields = (list(map(_name_of, own)) for own in arrays.values() if len(own) == len(rows[0]))
    return next((column_names(own) for own in fields if all(own)), None), rows


def _holds_rows(key: str, array: list[Any]) -> bool:
    """Under any other key, an array of arrays is as likely one row's cell, such as a polygon."""
    if isinstance(array[0], dict):
        return key not in ("fields", "columns")
    return key in _WRAPPERS and set(map(type, array)) == {list}


def _name_of(field: Any) -> str:
    name = field.get("name") or field.get("id") if isinstance(field, dict) else field
    return name if isinstance(name, str) else ""


def _columns(text: Text, rows: Iterable[Any]) -> dict[str, Any]:
    cells: dict[str, list[Any]] = {}
    rows, n_rows = iter(rows), 0
    while step := list(islice(rows, _STEP_ROWS)):
        if set(map(type, step)) != {dict}:
            raise TableError(f"In {text.stored.name}, each row must be a JSON object.")
        keys = dict.fromkeys(chain(cells, *step))
        check_width(len(keys))
        check_cells(text.stored.name, n_rows + len(step), len(keys))
        for key in keys:
            if key not in cells:
                cells[key] = [None] * n_rows
            cells[key] += [row.get(key) for row in step]
        n_rows += len(step)
    return {key: column_of(own) for key, own in cells.items()}


def _piece(columns: dict[str, Any]) -> Piece:
    return Piece(dict(zip(column_names(list(columns)), columns.values(), strict=True)))
