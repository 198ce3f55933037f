"""New rows in, whole or partly known, as raw values or class names; labelled answers out."""

import os
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.cells import Cells
from roughbayes.columns.column import NEW_LEVEL, Column
from roughbayes.columns.format import StrayCellError
from roughbayes.columns.levels import as_categorical, factorize
from roughbayes.columns.opening import as_frame, as_source, take_given
from roughbayes.columns.settling import Given
from roughbayes.columns.table import ParsedTable
from roughbayes.errors import TableError, near_match, suggest
from roughbayes.grouping.naming import USUAL_NAMES
from roughbayes.reading.names import listed, respelt_names, words_of
from roughbayes.reading.raw import open_raw
from roughbayes.reading.source import FrameSource, Source, in_threads, split_rows
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

type Rows = Any
"""Any table that `fit` takes; or a dict or Series of single values, which is one row."""


_ABSENT = object()
_ONE_ROW = pd.RangeIndex(1)
_FEW_ROWS = 8  # up to here, pandas' cost for each column outweighs Python's for each cell


class Row(NamedTuple):
    """One row, read without NumPy or pandas."""

    values: list[float | int | None]
    """For each attribute, what `Column.read_one` gives; None if the row lacks it."""
    named: dict[int, int]
    """Position → code, where a class name was given. The value is then a blank."""
    strays: Collection[int] = ()
    """The positions of the cells that cannot be read, and pass for blanks."""

    def codes(self, scheme: Scheme) -> list[int]:
        return [
            self.named[at] if at in self.named else _code_of(attribute, value)
            for at, (attribute, value) in enumerate(
                zip(scheme.attributes, self.values, strict=True)
            )
        ]


@dataclass(frozen=True, eq=False)
class RowValues:
    """A chunk of new rows, with each cell read once."""

    scheme: Scheme
    n_rows: int
    values: list[Array | None]
    """For each attribute, what `Column.read` gives; None if the rows lack it."""
    named: dict[int, Ints]
    """Position → each row's code where a class name was given, and else −1. Its value is blank."""
    strays: dict[int, Mask]
    """Position → the rows whose cell cannot be read, and passes for a blank."""

    def codes(self) -> Ints:
        """Shape (attributes, rows)."""
        codes = np.empty((len(self.values), self.n_rows), self.scheme.code_type)
        for attribute, values, row in zip(self.scheme.attributes, self.values, codes, strict=True):
            row[:] = attribute.unknown if values is None else attribute.encode(values)
        for at, named in self.named.items():
            codes[at] = np.where(named < 0, codes[at], named)
        return codes

    def flags(self) -> Iterator[tuple[str, Mask]]:
        """Each caution that holds for some rows: a stray, a new level or a value out of range."""
        for at, rows in sorted(self.strays.items()):
            if rows.any():
                yield f"{self.scheme.names[at]} cannot be read, and is taken as blank", rows
        for attribute, values in zip(self.scheme.attributes, self.values, strict=True):
            column = attribute.column
            if values is None:
                continue
            if column.is_measured:
                text = "outside the training range" + " (35% is 0.35)" * (column.unit == "%")
                rows = (values < column.low) | (values > column.high)
            else:
                text = "a rare or new level" if attribute.is_pooled else "a new level"
                rows = values == NEW_LEVEL
            if rows.any():
                yield f"{column.name} is {text}", rows


def read_row(scheme: Scheme, rows: Rows) -> Row | None:
    """A dict or Series of single values as one row; None for any other table."""
    record = _single_row(scheme, rows)
    return None if record is None else _read_record(scheme, record)


def map_values[T](
    scheme: Scheme, rows: Rows, work: Callable[[RowValues], T]
) -> tuple[list[T], pd.Index]:
    """`work` on each chunk of the rows, in order and in threads; and the rows' index."""
    if (row := read_row(scheme, rows)) is not None:
        return [work(_stacked(scheme, [row]))], _ONE_ROW
    frame = as_rows(scheme, rows)
    if 0 < len(frame) <= _FEW_ROWS:
        names = frame.columns.tolist()
        records = [dict(zip(names, cells, strict=True)) for cells in frame.to_numpy(object)]
        with suppress(TableError):  # a cell read alone cannot name its row, as the way below does
            return [work(_stacked(scheme, [_read_record(scheme, r) for r in records]))], frame.index
    parts = in_threads(lambda chunk: work(read_frame(scheme, chunk)), split_rows(frame))
    return parts, frame.index


def map_rows(scheme: Scheme, rows: Rows, work: Callable[[Ints], Array]) -> tuple[Array, pd.Index]:
    """`work` on the rows' codes, chunk by chunk, joined along its last axis; and their index."""
    if (row := read_row(scheme, rows)) is not None:
        return work(np.array(row.codes(scheme), scheme.code_type).reshape(-1, 1)), _ONE_ROW
    parts, index = map_values(scheme, rows, lambda read: work(read.codes()))
    return np.concatenate(parts, axis=-1), index


def encode_rows(scheme: Scheme, rows: Rows) -> Ints:
    """Shape (attributes, rows)."""
    return map_rows(scheme, rows, lambda codes: codes)[0]


def as_rows(scheme: Scheme, rows: Rows) -> pd.DataFrame:
    """The rows as a frame, checked for mistyped names, with their spelling settled as a whole."""
    if (row := _single_row(scheme, rows)) is not None:
        return pd.DataFrame([row], _ONE_ROW)
    frame = as_frame(
        open_rows(scheme, rows) if isinstance(rows, str | os.PathLike | ParsedTable) else rows
    )
    respelt = _check_names(scheme, frame.columns.tolist(), allow_extras=True)
    frame = frame.rename(columns=respelt) if respelt else frame
    texts = {name for name, dtype in frame.dtypes.items() if dtype.kind in "OU"}
    unparsed = [
        own for own in scheme.columns if own.source in texts and own.format.kind != "levels"
    ]
    if unparsed and len(frame) > 1:
        return ParsedTable(FrameSource(frame), Given(), like=unparsed).load()
    return frame


def open_rows(scheme: Scheme, table: Any, *, decided: bool = False, **keywords: Any) -> ParsedTable:
    """A path or table of any size, read by the model's formats. `keywords` are `open_table`'s.

    If the whole table is spelt in another way, that is settled here, once. With `decided`, it is
    one to score the model on: its decision and weights are read too, and totals are left out.
    """
    columns = scheme.columns
    if decided:
        columns += (scheme.decision.column, *filter(None, [scheme.weights]))
    given = take_given(keywords)
    if isinstance(table, str | os.PathLike):
        raw: Source = open_raw(table, like=None if decided else scheme.trained, **keywords)
    elif isinstance(table, ParsedTable):
        if table.like is not None and all(own.source in table.like for own in columns):
            return table
        raw, given = table.raw, table.given
    else:
        raw = as_source(table)
    return ParsedTable(raw, given, like=columns)


def _single_row(scheme: Scheme, rows: Rows) -> dict[str, Any] | None:
    if not isinstance(rows, (Mapping, pd.Series)):
        return None
    row = {str(name): cell for name, cell in rows.items()}
    if row and all(map(pd.api.types.is_list_like, row.values())):
        return None
    respelt = _check_names(scheme, row, allow_extras=False)
    if respelt:
        row = {respelt.get(name, name): cell for name, cell in row.items()}
    for attribute in scheme.attributes:
        # Other text may pass for a blank here, but not what was plainly meant as a class.
        cell = row.get(attribute.name) if attribute.column.format.strays_are_blank else None
        is_meant = isinstance(cell, str) and cell.capitalize() in USUAL_NAMES
        if is_meant and cell not in attribute.code_of_name:
            raise _with_classes(f"Column {attribute.name!r} has no class {cell!r}.", attribute)
    return row


def _with_classes(fault: object, attribute: Attribute) -> TableError:
    return TableError(f"{fault} Its classes are {listed(attribute.level_names, 8)}.")


def _check_names(scheme: Scheme, names: Collection[str], allow_extras: bool) -> dict[str, str]:
    """A name that may have been meant for a missing attribute is never passed over in silence.

    Returns the names that differ from an attribute's only in case, spaces or underscores.
    """
    given = set(names)
    if given.issuperset(scheme.sources):
        return {}
    familiar = {*scheme.names, *scheme.sources, scheme.decision.name, *dict(scheme.set_aside)}
    respelt = respelt_names(names, familiar)
    given.update(respelt.values())
    missing = [name for name in scheme.sources if name not in given]
    has_none = given.isdisjoint(scheme.names)
    for name in names:
        if not missing or name in familiar or name in respelt:
            continue
        held = [own for own in missing if f" {words_of(own)} " in f" {words_of(name)} "]
        if held or not allow_extras or near_match(name, missing, 0.6 if has_none else 0.82):
            advice = f"Did you mean {max(held, key=len)!r}?" if held else suggest(name, missing)
            raise TableError(f"The model has no column {name!r}. {advice}")
    if allow_extras and has_none and given:
        raise TableError(f"The rows have none of the model's columns. {suggest('', missing)}")
    return respelt


def _read_record(scheme: Scheme, record: dict[str, Any]) -> Row:
    strays: set[int] = set()
    row, named_wholes = Row([], {}, strays), set()
    for at, attribute in enumerate(scheme.attributes):
        column = attribute.column
        if column.part and column.name in record:
            column = column.by_itself
        cell = record.get(column.source, _ABSENT)
        if column.part and column.source in named_wholes:
            row.named[at], cell = attribute.unknown, None
        elif isinstance(cell, str) and cell in attribute.code_of_name and not column.part:
            row.named[at], cell = attribute.code_of_name[cell], None
            named_wholes.add(column.name)
        try:
            row.values.append(None if cell is _ABSENT else column.read_one(cell))
        except StrayCellError as error:
            raise _with_classes(error, attribute) from None
        is_lost = isinstance(cell, str) and row.values[at] != row.values[at]
        if is_lost and _hides_strays(column) and _are_strays(column, pd.Series([cell]))[0]:
            strays.add(at)
    return row


def _hides_strays(column: Column) -> bool:
    return column.format.strays_are_blank and not column.part


def _are_strays(column: Column, cells: pd.Series) -> Mask:
    return column.format.are_strays(Cells(cells, column.format.blanks))


def _code_of(attribute: Attribute, value: float | int | None) -> int:
    if value is None:
        return attribute.unknown
    if not attribute.column.is_measured:
        return int(attribute.code_of_level[int(value)])
    return attribute.n_classes if value != value else bisect_right(attribute.cuts, value)


def _stacked(scheme: Scheme, rows: list[Row]) -> RowValues:
    columns = zip(*(row.values for row in rows), strict=True)
    values = [None if own[0] is None else np.array(own) for own in columns]
    named: dict[int, Ints] = {
        at: np.array([row.named.get(at, -1) for row in rows]) for r in rows for at in r.named
    }
    strays = {at: np.array([at in row.strays for row in rows]) for r in rows for at in r.strays}
    return RowValues(scheme, len(rows), values, named, strays)


def read_frame(scheme: Scheme, frame: pd.DataFrame) -> RowValues:
    """A frame that `as_rows` gave, or a chunk of one."""
    read = RowValues(scheme, len(frame), [], {}, {})
    named_wholes: dict[str, Mask] = {}
    for at, attribute in enumerate(scheme.attributes):
        column = attribute.column
        if column.part and column.name in frame:
            column = column.by_itself
        if column.source not in frame:
            read.values.append(None)
            continue
        cells = frame[column.source]
        if column.part and (is_name := named_wholes.get(column.source)) is not None:
            read.named[at] = np.where(is_name, attribute.unknown, -1)
            cells = cells.astype(object).mask(is_name)
        elif cells.dtype.kind in "OU" and attribute.code_of_name and not column.part:
            cells, named = _without_names(attribute, cells)
            if named is not None:
                read.named[at], named_wholes[column.name] = named, named >= 0
        try:
            read.values.append(column.read(cells))
        except StrayCellError as error:
            raise _with_classes(error, attribute) from None
        if cells.dtype.kind in "OU" and _hides_strays(column):
            read.strays[at] = _are_strays(column, cells)
    return read


def _without_names(attribute: Attribute, cells: pd.Series) -> tuple[pd.Series, Ints | None]:
    """The cells with blanks for class names; and those classes' codes, or −1."""
    codes, distinct = factorize(cells)
    named = np.array([*map(attribute.code_of_name.get, distinct.tolist()), None], float)
    if not np.isnan(named).all():
        places = np.nan_to_num(named, nan=-1).astype(np.intp).take(codes)
        return cells.astype(object).mask(places >= 0), places
    return pd.Series(as_categorical(codes, distinct), cells.index, name=cells.name), None


def absence_note(scheme: Scheme, frame: pd.DataFrame) -> str:
    """Of the model's columns that the rows lack. With none at all, the note is `nothing known`."""
    absent = [name for name in scheme.sources if name not in frame]
    return f"not given: {listed(absent, 3)}" if 0 < len(absent) < len(scheme.sources) else ""


def label_rows(scheme: Scheme, decisions: Ints, index: pd.Index) -> pd.Series:
    """Decision codes as the user's own labels."""
    labels = scheme.outcomes.array.take(decisions)
    return pd.Series(labels, index, name=scheme.decision.name, copy=False)


def typed_numbers(column: Column, numbers: Floats) -> Array:
    """A measured column's values for the user: dates as dates, to the second."""
    return numbers.round().astype("datetime64[s]") if column.kind == "date" else numbers


def probability_frame(scheme: Scheme, probabilities: Floats, index: pd.Index) -> pd.DataFrame:
    """`probabilities` has shape (rows, classes)."""
    return pd.DataFrame(probabilities, index, scheme.outcomes, copy=False)
