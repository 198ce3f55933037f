"""Values put into a column as cells of its own type and spelling."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.format import SECONDS_IN, SERIAL_OF_1970
from roughbayes.filling.respelling import spell_like
from roughbayes.spelling import CLOCK


def as_results(column: Column, values: Array) -> pd.Index:
    """What a column has read, as numbers, dates, durations or its levels."""
    if not column.is_measured:
        return pd.Index(column.levels).take(values)
    if column.kind == "date":
        return pd.Index(_ticks(values, "datetime64[us]"))
    if column.unit == CLOCK:
        return pd.Index(_ticks(values, "timedelta64[us]"))
    is_whole = not (values % 1).any() and (abs(values) < 2**53).all()
    return pd.Index(values.astype(np.int64) if is_whole else values)


def put(cells: pd.Series, rows: Ints, column: Column, values: Array, like: Sequence[Any]) -> Any:
    """The cells' array with values in some rows. `like` is what `Holes.cells_of` gives."""
    distinct, which = np.unique(values, return_inverse=True)
    new = _like(column, distinct, like) if column.is_measured else [like[at] for at in distinct]
    array = cells.array
    if isinstance(array, pd.Categorical):
        array = array.add_categories(pd.Index(new).difference(array.categories))
    try:
        array, new = array.copy(), pd.array(new, array.dtype)
    except (
        TypeError,
        ValueError,
        pa.ArrowException,
    ):  # a column of nothing but blanks has any type
        array, new = pd.array(array, object), pd.array(new, object)
    array[rows] = new.take(which)
    return array


def _like(column: Column, values: Floats, examples: Sequence[Any]) -> Any:
    """Values as cells of the type that most of the examples have."""
    usual = Counter(map(type, examples)).most_common(1)[0][0]
    examples = [cell for cell in examples if type(cell) is usual]
    example = examples[0]
    if isinstance(example, str):
        return spell_like(column, values, examples)
    if isinstance(example, timedelta):
        return pd.Index(_ticks(values, "timedelta64[us]"))
    if isinstance(example, date | time | pd.Period):
        return _moments(pd.DatetimeIndex(_ticks(values, "datetime64[us]")), example)
    if column.kind == "date":
        values = values / SECONDS_IN["days"] + SERIAL_OF_1970
    if isinstance(example, Decimal):
        places = max(-int(cell.as_tuple().exponent) for cell in examples)
        return [Decimal(f"{value:.{max(places, 0)}f}") for value in values.tolist()]
    if isinstance(example, Integral) and not (values % 1).any():
        return list(map(int, values.tolist()))
    return values


def _moments(moments: pd.DatetimeIndex, example: Any) -> Any:
    if isinstance(example, pd.Period):
        return moments.to_period(example.freq)
    if not isinstance(example, datetime):
        return moments.date if isinstance(example, date) else moments.time
    zone = example.tzinfo
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def _ticks(seconds: Floats, dtype: str) -> Array:
    return np.rint(seconds * 1e6).astype(np.int64).astype(dtype)
