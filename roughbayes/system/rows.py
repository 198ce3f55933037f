"""New rows in, whole or partly known, as raw values or class names; labelled answers out."""

import os
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import NEW_LEVEL, StrayCellError
from roughbayes.errors import TableError, near_match, suggest
from roughbayes.grouping.naming import USUAL_NAMES
from roughbayes.reading.frames import as_frame
from roughbayes.reading.names import listed, respelt_names, words_of
from roughbayes.reading.opening import open_table
from roughbayes.reading.source import in_threads, split_rows
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

Rows: TypeAlias = Any
"""Any table that `fit` takes; or a dict or Series of single values, which is one row."""

_ONE_ROW = pd.RangeIndex(1)
_FEW_ROWS = 8  # up to here, pandas' cost for each column outweighs Python's for each cell


def map_rows(scheme: Scheme, rows: Rows, work: Callable[[Ints], Array]) -> tuple[Array, pd.Index]:
    """`work` on the rows' codes, chunk by chunk, joined along its last axis; and their index."""
    if (row := _single_row(scheme, rows)) is not None:
        return work(_code_records(scheme, [row])), _ONE_ROW
    frame = as_rows(scheme, rows)
    if 0 < len(frame) <= _FEW_ROWS:
        names = frame.columns.tolist()
        records = [dict(zip(names, cells, strict=True)) for cells in frame.to_numpy(object)]
        with suppress(TableError):  # a cell read alone cannot name its row, as the way below does
            return work(_code_records(scheme, records)), frame.index
    parts = in_threads(lambda chunk: work(_code_frame(scheme, chunk)), split_rows(frame))
    return np.concatenate(parts, axis=-1), frame.index


def encode_rows(scheme: Scheme, rows: Rows) -> Ints:
    """Shape (attributes, rows)."""
    return map_rows(scheme, rows, lambda codes: codes)[0]


def as_rows(scheme: Scheme, rows: Rows) -> pd.DataFrame:
    """The rows as a frame, checked for mistyped column names."""
    if (row := _single_row(scheme, rows)) is not None:
        return pd.DataFrame([row], _ONE_ROW)
    if isinstance(rows, str | os.PathLike):
        rows = open_table(rows, like=scheme.columns)
    frame = as_frame(rows)
    respelt = _check_names(scheme, frame.columns.tolist(), allow_extras=True)
    return frame.rename(columns=respelt) if respelt else frame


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
        cell = row.get(attribute.name) if attribute.column.strays_are_blank else None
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
    if given.issuperset(scheme.names):
        return {}
    familiar = {*scheme.names, scheme.decision.name, *dict(scheme.set_aside)}
    respelt = respelt_names(names, familiar)
    given.update(respelt.values())
    missing = [name for name in scheme.names if name not in given]
    has_none = len(missing) == len(scheme.names)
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


def _code_records(scheme: Scheme, records: list[dict[str, Any]]) -> Ints:
    codes = [
        [_code_cell(a, row[a.name]) if a.name in row else a.unknown for row in records]
        for a in scheme.attributes
    ]
    return np.array(codes, scheme.code_type).reshape(len(codes), len(records))


def _code_cell(attribute: Attribute, cell: Any) -> int:
    if isinstance(cell, str) and cell in attribute.code_of_name:
        return attribute.code_of_name[cell]
    try:
        value = attribute.column.read_one(cell)
    except StrayCellError as error:
        raise _with_classes(error, attribute) from None
    if not attribute.column.is_measured:
        return int(attribute.code_of_level[int(value)])
    return attribute.n_classes if value != value else bisect_right(attribute.cuts, value)


def _code_frame(scheme: Scheme, frame: pd.DataFrame) -> Ints:
    codes = np.empty((len(scheme.attributes), len(frame)), scheme.code_type)
    for attribute, row in zip(scheme.attributes, codes, strict=True):
        if attribute.name not in frame:
            row[:] = attribute.unknown
            continue
        cells = frame[attribute.name]
        values, named = _read_raw(attribute, cells)
        row[:] = attribute.encode(values)
        if named is not None:
            row[named] = cells[named].astype(object).map(attribute.code_of_name)
    return codes


def _read_raw(attribute: Attribute, cells: pd.Series) -> tuple[Array, Mask | None]:
    """The cells' values, with class names read as blanks; and where the names are, if anywhere."""
    named = None
    if cells.dtype.kind in "OU" and attribute.code_of_name:
        is_name = cells.isin(list(attribute.code_of_name)).to_numpy()
        if is_name.any():
            cells, named = cells.astype(object).mask(is_name), is_name
    try:
        return attribute.column.read(cells), named
    except StrayCellError as error:
        raise _with_classes(error, attribute) from None


def absence_note(scheme: Scheme, frame: pd.DataFrame) -> str:
    """Of the model's columns that the rows lack. With none at all, the note is `nothing known`."""
    absent = [name for name in scheme.names if name not in frame]
    return f"not given: {listed(absent, 3)}" if 0 < len(absent) < len(scheme.names) else ""


def flag_rows(scheme: Scheme, frame: pd.DataFrame) -> Iterator[tuple[str, Mask]]:
    """Each caution that holds for some rows: a new level, or a value past the training range."""
    for attribute in scheme.attributes:
        if attribute.name not in frame:
            continue
        column, (values, _) = attribute.column, _read_raw(attribute, frame[attribute.name])
        if column.is_measured:
            text, rows = (
                "outside the training range" + " (35% is 0.35)" * (column.unit == "%"),
                (values < column.low) | (values > column.high),
            )
        else:
            text = "a rare or new level" if attribute.is_pooled else "a new level"
            rows = values == NEW_LEVEL
        if rows.any():
            yield f"{column.name} is {text}", rows


def label_rows(scheme: Scheme, decisions: Ints, index: pd.Index) -> pd.Series:
    """Decision codes as the user's own labels."""
    labels = scheme.outcomes.array.take(decisions)
    return pd.Series(labels, index, name=scheme.decision.name, copy=False)


def probability_frame(scheme: Scheme, probabilities: Floats, index: pd.Index) -> pd.DataFrame:
    """`probabilities` has shape (rows, classes)."""
    return pd.DataFrame(probabilities, index, scheme.outcomes, copy=False)
