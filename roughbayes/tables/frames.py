"""Whatever a caller holds, as a pandas DataFrame or as a Source."""

import os
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.tables.reading import read_table
from roughbayes.tables.source import FrameSource, Source


def as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, str | os.PathLike):
        return read_table(table)
    if isinstance(table, np.ndarray):
        return pd.DataFrame(table, columns=[f"x{i}" for i in range(table.shape[1])], copy=False)
    if isinstance(table, pd.DataFrame):
        return table if table.columns.inferred_type == "string" else table.rename(columns=str)
    return table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)


def as_source(table: Any) -> Source:
    if not isinstance(table, pd.DataFrame) and isinstance(table, Source):
        return table
    return FrameSource(as_frame(table))
