"""A column's cells as Arrow, as text and as Python objects, with nothing lost on the way."""

from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic_core import to_json


def as_arrow(cells: pd.Series) -> pa.Array:
    """Objects may be of any type in the next chunk, so they are written as text."""
    if cells.dtype == object:
        cells = cells.map(spelt, na_action="ignore").astype(object)
    column = pa.array(cells, pa.string() if cells.dtype == object else None, from_pandas=True)
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def as_text(cells: pd.Series) -> pa.Array:
    column = as_arrow(cells)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type):  # pandas leaves out the time if all are midnight
        column = as_arrow(column.to_pandas().astype("string"))
    if column.type not in (pa.string(), pa.large_string()):
        coded = None if pa.types.is_nested(column.type) else column.dictionary_encode()
        distinct = (column if coded is None else coded.dictionary).to_pylist()
        texts = pa.array([None if c is None else spelt(c) for c in distinct], pa.string())
        column = texts if coded is None else texts.take(coded.indices)
    return column.cast(pa.large_string())


def spelt(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict | tuple):
        return as_json(cell).decode()
    return cell.hex() if isinstance(cell, bytes) else str(cell)


def as_json(value: Any) -> bytes:
    return to_json(value, inf_nan_mode="strings", bytes_mode="hex", fallback=str)


def as_objects(cells: pd.Series) -> list[Any]:
    if isinstance(cells.dtype, pd.ArrowDtype):
        return as_arrow(cells).to_pylist()
    return cells.astype(object).where(cells.notna(), None).tolist()
