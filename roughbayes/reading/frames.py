"""Whatever a caller holds, as a pandas DataFrame or as a Source."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.errors import TableError
from roughbayes.reading.names import check_names
from roughbayes.reading.opening import open_table, read_table
from roughbayes.reading.source import FrameSource, Source, with_text_factorized


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame with distinct text names. The caller's data is neither copied nor changed."""
    frame = table if isinstance(table, pd.DataFrame) else _convert(table)
    names = frame.columns.tolist()
    if set(map(type, names)) - {str}:
        names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in names]
        frame = frame.copy(deep=False)
        frame.columns = names
    check_names(names)
    return frame


def as_source(table: Any, text: Collection[str] = ()) -> Source:
    """A table of any sort, ready for the several passes of a fit. `text` is for a path."""
    if is_dask_frame(table):
        from roughbayes.reading.cluster import DaskSource

        return DaskSource(table)
    if isinstance(table, str | os.PathLike):
        return open_table(table, text=text)
    # Ask the class: a DataFrame would offer a column named `fold`.
    if callable(getattr(type(table), "fold", None)) and _library(table) != "polars":
        return table
    return FrameSource(with_text_factorized(as_frame(table)))


def is_dask_frame(table: Any) -> bool:
    return _library(table) in ("dask", "dask_expr") and hasattr(table, "columns")


def _library(table: Any) -> str:
    return type(table).__module__.partition(".")[0]


def _convert(table: Any) -> pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        return read_table(table)
    if isinstance(table, FrameSource):
        return table.frame
    if hasattr(type(table), "chunks") and hasattr(type(table), "fold"):
        return table.load()
    if is_dask_frame(table):
        return table.compute()
    if _library(table) == "polars" and hasattr(table, "collect"):
        table = table.collect()
    try:
        if _library(table) == "polars" and hasattr(table, "columns"):
            return table.to_pandas()
        if isinstance(table, pa.Table | pa.RecordBatch):
            return table.to_pandas(date_as_object=False)
        if isinstance(table, Mapping):
            return pd.DataFrame(dict(table), copy=False)
        if isinstance(table, list | tuple):
            is_named = not table or isinstance(table[0], Mapping)
            return pd.DataFrame(list(table)) if is_named else _numbered(pd.DataFrame(list(table)))
        if hasattr(table, "__array__"):
            array = table if isinstance(table, np.ndarray) else np.asarray(table)
            if array.dtype.names:
                return pd.DataFrame(array)
            if array.ndim == 2:
                return _numbered(pd.DataFrame(array, copy=False))
            raise ValueError(f"it has {array.ndim} dimensions, not 2")
    except (ValueError, TypeError) as error:
        raise TableError(f"This {type(table).__name__} is not a table: {error}.") from None
    raise TableError(
        f"A table is a DataFrame, a 2-D array, a dict of columns, a list of rows or a path; "
        f"not {type(table).__name__}."
    )


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    frame.columns = [f"x{place}" for place in range(frame.shape[1])]
    return frame
