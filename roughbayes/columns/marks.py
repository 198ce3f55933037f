"""Carrying, in a frame's `attrs`, how its file spelled the values that the reader converted."""

import json
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from roughbayes.columns.column import as_floats, measure_of

Spellings: TypeAlias = dict[str, dict[str, Any]]
"""For each converted column, the fields of `Column` that its values no longer show."""


def mark_spellings(frame: pd.DataFrame, spellings: Spellings) -> None:
    """As JSON, since pandas saves `attrs`, and copies them deeply with each column taken."""
    ranges = {name: _range(frame[name]) for name, own in spellings.items() if "unit" in own}
    frame.attrs["spellings"] = json.dumps([spellings, ranges])


def spellings_of(frame: pd.DataFrame) -> Spellings:
    """A column that has left the range that was read has been rescaled, and so loses its unit."""
    spellings, ranges = json.loads(frame.attrs.get("spellings", "[{}, {}]"))
    for name, read in ranges.items():
        now = _range(frame[name]) if name in frame else None
        if read and now and not read[0] <= now[0] <= now[1] <= read[1]:
            del spellings[name]["unit"]
    return spellings


def _range(cells: pd.Series) -> tuple[float, float] | None:
    values = as_floats(cells) if measure_of(cells.dtype) else np.zeros(0)
    values = values[np.isfinite(values)]
    return (values.min(), values.max()) if len(values) else None
