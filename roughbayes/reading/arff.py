"""ARFF as Weka reads it, dense or sparse and with weights; and KEEL's form of it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from roughbayes.errors import TableError
from roughbayes.reading.names import column_names
from roughbayes.reading.pieces import Hints, Piece, TableFile, check_cells, in_memory
from roughbayes.reading.source import WEIGHT
from roughbayes.reading.text import Text

ARFF_START = re.compile(r"^[ \t]*@relation\s", re.IGNORECASE | re.MULTILINE)

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,%{{}}]+")
_IS_PLAIN = re.compile(r"""[^'"%{]*""").fullmatch
_BLANKS = ("?", "<null>", "")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_DATE_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_DATE_FIELDS |= {"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M"}
_DATE_FIELDS |= {"ss": "%S", "SSS": "%f", "a": "%p", "EEE": "%a", "Z": "%z", "XXX": "%z"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    """In lower case, or `{` for levels."""
    details: list[str]
    """The levels, or the pattern of a date."""


def open_arff(text: Text) -> TableFile:
    file, lines = text.stored.name, re.split(r"\r\n?|\n", text.whole())
    attributes, start = _read_header(file, lines)
    check_cells(file, len(lines) - start, len(attributes))
    omitted = [own.details[0] if own.type == "{" and own.details else "0" for own in attributes]
    rows, weights = [], []
    for number, line in enumerate(lines[start:], start + 1):
        try:
            row, weight = _read_row(line, omitted)
        except ValueError as error:
            raise TableError(f"{file}, line {number}: {error}.") from None
        if row:
            rows.append(row)
            weights.append(weight)

    names = column_names([attribute.name for attribute in attributes])
    cells = zip(*rows, strict=True) if rows else [()] * len(names)
    named = dict(zip(names, attributes, strict=True))
    columns = {n: _column(named[n], own) for n, own in zip(names, cells, strict=True)}
    if set(weights) - {1.0}:
        columns[WEIGHT] = pa.array(weights)
    nominal, strings = (frozenset(n for n in names if named[n].type == t) for t in ("{", "string"))
    hints = Hints("arff", encoding=text.encoding, nominal=nominal, text=strings)
    return TableFile(in_memory(Piece(columns)), hints)


def _read_header(file: str, lines: Sequence[str]) -> tuple[list[_Attribute], int]:
    """The attributes, and how many lines come before the data."""
    attributes: list[_Attribute] = []
    for number, line in enumerate(lines, 1):
        keyword, *words = _tokens(line) or ["@relation"]
        if keyword.lower() == "@attribute" and len(words) > 1 and words[1].lower() != "relational":
            details = [_unquoted(word) for word in words[2:] if word != "}"]
            attributes.append(_Attribute(_unquoted(words[0]), words[1].lower(), details))
        elif keyword.lower() == "@data" and attributes:
            return attributes, number
        elif not keyword.lower().startswith(("@relation", "@input", "@output")):
            raise TableError(f"{file}, line {number}: expected a plain @attribute, or @data.")
    raise TableError(f"{file} has no @data section.")


def _read_row(line: str, omitted: list[str]) -> tuple[list[str], float]:
    """A row's cells, still in their quotes, and its weight. A comment has no cells."""
    if _IS_PLAIN(line) and line.strip() and len(row := line.split(",")) == len(omitted):
        return row, 1.0
    tokens, weight = _tokens(line), 1.0
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        if not re.fullmatch(r"(\d{1,99}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", tokens[-2], re.ASCII):
            raise ValueError(f"the weight {tokens[-2][:40]!r} is not a number from 0 up")
        tokens, weight = tokens[:-3], float(tokens[-2])
    if tokens[:1] != ["{"]:
        if tokens and len(tokens) != len(omitted):
            raise ValueError(f"the row has {len(tokens)} cells, not {len(omitted)}")
        return tokens, weight
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ValueError("a sparse row must be pairs of a place and a value, in braces")
    row = list(omitted)
    for place, cell in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not place.isdecimal() or len(place) > 9 or int(place) >= len(row):
            raise ValueError(f"there is no attribute {place[:40]}")
        row[int(place)] = cell
    return row, weight


def _tokens(line: str) -> list[str]:
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1][0] == "%" else tokens


def _unquoted(word: str) -> str:
    if len(word) < 2 or word[0] != word[-1] or word[0] not in "'\"":
        return word
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), word[1:-1])


def _column(attribute: _Attribute, cells: Sequence[str]) -> Any:
    coded = pa.array(cells, pa.string()).dictionary_encode()
    words = (word.strip() for word in coded.dictionary.to_pylist())
    distinct = [None if word in _BLANKS else _unquoted(word) for word in words]
    if attribute.type == "date" and attribute.details:
        pattern = re.sub(
            r"'([^']*)'|([a-zA-Z])\2*",
            lambda field: field[1] or _DATE_FIELDS.get(field[0], field[0]),
            attribute.details[0],
        )
        with suppress(ValueError, re.error):  # cells that belie their pattern stay as written
            if "%y" in pattern.lower():
                dates = pd.to_datetime(distinct, format=pattern, utc="%z" in pattern)
                return pa.array(dates).take(coded.indices)
    return pa.array(distinct, pa.string()).take(coded.indices)
