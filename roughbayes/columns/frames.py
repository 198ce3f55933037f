"""Whatever a caller holds in memory, as a pandas DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.errors import TableError
from roughbayes.reading.names import with_text_names
from roughbayes.reading.source import FrameSource


def frame_in_memory(table: Any) -> pd.DataFrame:
    """A DataFrame with distinct text names. The caller's data is neither copied nor changed."""
    return with_text_names(table if isinstance(table, pd.DataFrame) else _convert(table))


def is_dask_frame(table: Any) -> bool:
    return library_of(table) in ("dask", "dask_expr") and hasattr(table, "columns")


def library_of(table: Any) -> str:
    return type(table).__module__.partition(".")[0]


def _convert(table: Any) -> pd.DataFrame:
    if isinstance(table, FrameSource):
        return table.frame
    if hasattr(type(table), "chunks") and hasattr(type(table), "fold"):
        return table.load()
    if is_dask_frame(table):
        return table.compute()
    if library_of(table) == "polars" and hasattr(table, "collect"):
        table = table.collect()
    try:
        if library_of(table) == "polars" and hasattr(table, "columns"):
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
