"""What a model remembers of a column in order to read it the same way in any later table."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.choices import Kind
from roughbayes.columns.cells import AmbiguousCellError, Cells, Decimal, Measure, Notation
from roughbayes.columns.levels import Label as Label
from roughbayes.columns.levels import LevelFinder, as_label, factorize, labels_of
from roughbayes.columns.spelling import CLOCK, NO_VALUE, clock_text
from roughbayes.errors import TableError

BLANK = -1
NEW_LEVEL = -2

_EPOCH = datetime(1970, 1, 1)
_SECONDS_IN = {"": 1, "s": 1, "min": 60, "h": 3600, "days": 86_400}
_LARGEST_SHARE = 2  # a column that goes past 200% more likely holds 35 for 35% than 0.35
_PLAIN_NUMBERS = frozenset({float, np.float64, np.float32, np.int64, np.int32})


class StrayCellError(TableError):
    """A cell of a measured column holds other text."""


@dataclass(frozen=True)
class Column:
    """A typed column. Its fields are plain data, since they go in the model file."""

    name: str
    kind: Kind
    levels: tuple[Label, ...] = ()
    """Ordinal and nominal: the user's own labels, in rank order or else sorted."""
    low: float = 0.0
    high: float = 0.0
    """Numeric and date: the least and greatest finite training values."""
    decimal: Decimal = "plain"
    day_first: bool | None = None
    """If training read the values from text: what settled 1,234 and 01/02/2024."""
    unit: str = ""
    """What training found beside the numbers, such as `kg` or `%`; or `CLOCK`, or `ZONED`."""
    strays_are_blank: bool = False
    """Whether training took text that is no number or date as blank. If not, it is an error."""

    @property
    def source(self) -> str:
        """The name of the table's column whose cells it reads."""
        return self.name

    @property
    def is_measured(self) -> bool:
        """Whether its values are numbers on a scale, and not levels."""
        return self.kind in ("numeric", "date")

    def read(self, cells: pd.Series) -> Array:
        """The cells' values, whatever their dtype.

        Measured columns give float64 (dates as seconds since 1970), with NaN for a blank.
        Others give int32 positions in `levels`, or `BLANK`, or `NEW_LEVEL`.
        """
        if not self.is_measured:
            codes, values = factorize(cells)
            places = [self._place(label) for label in labels_of(values)]
            return np.array([*places, BLANK], np.int32).take(codes)
        if measure_of(cells.dtype) == self.kind or (self.kind == "numeric" and _are_truths(cells)):
            return as_floats(cells)
        return self._parse(cells)

    def read_one(self, value: Any) -> float | int:
        """What `read` gives for one cell."""
        if self.kind == "numeric":
            if type(value) in _PLAIN_NUMBERS or (type(value) is int and abs(value) < 2**63):
                return float(value)
        elif self.kind != "date":
            return self._place(as_label(value))
        if value is None:
            return np.nan
        return self.read(pd.Series([value], dtype=object))[0].item()

    def show(self, value: float) -> str:
        """A number or date as the shortest text that reads back to the same value."""
        if self.kind == "date" and -62e9 < value < 253e9:  # the years 1 to 9999
            return (_EPOCH + timedelta(seconds=value)).isoformat(" ").removesuffix(" 00:00:00")
        if self.unit == CLOCK and abs(value) < 1e12:
            return clock_text(value)
        return repr(float(value)).removesuffix(".0")

    def check_units(self, units: Collection[str]) -> None:
        """Refuse numbers that are written in another unit than training's."""
        if self.kind != "numeric" or not units:
            return
        if len(units) > 1:
            raise TableError(
                f"Column {self.name!r} mixes units: {' and '.join(sorted(units)[:2])}."
            )
        (unit,) = units
        if self.unit not in ("", unit) and not (self.unit == CLOCK and unit in _SECONDS_IN):
            raise TableError(
                f"Column {self.name!r} is in {unit} here, but the model learned it in {self.unit}."
            )
        if unit == "%" and not self.unit and max(-self.low, self.high) > _LARGEST_SHARE:
            raise TableError(
                f"Column {self.name!r} is in % here, and 35% is read as 0.35, but the model "
                f"learned plain numbers from {self.low:g} to {self.high:g}. Write it that way."
            )

    @cached_property
    def _finder(self) -> LevelFinder:
        return LevelFinder(self.levels)

    def _place(self, label: Label | None) -> int:
        if label is None:
            return BLANK
        place = self._finder.find(label)
        if place is not None:
            return place
        # NA may be a level among text, but not among numbers or booleans.
        is_no_value = str(label).strip().lower() in NO_VALUE
        return BLANK if is_no_value and not self._finder.has_text else NEW_LEVEL

    def _parse(self, cells: pd.Series) -> Floats:
        codes, distinct = factorize(cells)
        used = np.flatnonzero(count_codes(codes, len(distinct)))
        text = Cells(as_text(distinct.take(used)))
        tally = text.tally()
        self.check_units(tally.units)
        kind: Measure = "date" if self.kind == "date" else "numeric"
        if self.unit == CLOCK and tally.clocks:
            kind = "clock"
        notation = Notation(self.decimal, self.day_first)
        if self.decimal != "unknown":  # else training saw both marks, though this chunk may not
            notation = notation.given(tally.signs)
        try:
            found, strays = text.values(kind, notation)
        except AmbiguousCellError as doubt:
            row = int((codes == used[doubt.position]).argmax())
            raise doubt.explain(self.name, cells.iloc[row], row_name(cells.index[row])) from None
        if strays is not None and not self.strays_are_blank:
            row = int(np.isin(codes, used[strays]).argmax())
            wanted = "time" if self.unit == CLOCK else "date" if kind == "date" else "number"
            raise StrayCellError(
                f"Column {self.name!r}, {row_name(cells.index[row])}: {quoted(cells.iloc[row])} "
                f"is not a {wanted}."
            )
        values = np.full(len(distinct) + 1, np.nan)
        values[used] = found * (_SECONDS_IN.get(tally.unit(kind), 1) if self.unit == CLOCK else 1)
        return values.take(codes)


NO_DECISION = Column("", "nominal", ("",))
"""Stands in for the decision of a table that has none. Every row is of its one class."""


@dataclass(frozen=True)
class Schema:
    """What one pass over a table finds. Rows with a blank decision are left out of all of it."""

    columns: tuple[Column, ...]
    decision: Column
    n_rows: int
    level_counts: dict[str, tuple[int, ...]]
    """For each column with levels, the decision too: rows in each level."""
    id: str | None
    set_aside: dict[str, str]
    """Name → why the column is not used, in a few words. It includes `id`."""
    notices: tuple[str, ...]
    weights: Column | None = None


def measure_of(dtype: Any) -> Measure | None:
    """The kind of a dtype that needs no parsing. Durations are numbers of seconds."""
    if isinstance(dtype, pd.PeriodDtype) or dtype.kind == "M":
        return "date"
    return "numeric" if dtype.kind in "iufm" else None


def _are_truths(cells: pd.Series) -> bool:
    return cells.dtype.kind in "bO" and pd.api.types.infer_dtype(cells) == "boolean"


def as_floats(cells: pd.Series) -> Floats:
    dtype = cells.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iufb":
        return np.asarray(cells.values, np.float64)
    if measure_of(dtype) != "date" and dtype.kind != "m":
        return cells.to_numpy(np.float64, na_value=np.nan)
    if isinstance(dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    unit = pa.duration("us") if dtype.kind == "m" else pa.timestamp("us")
    ticks = pa.array(cells).cast(unit, safe=False).cast(pa.int64())
    return ticks.to_numpy(zero_copy_only=False) / 1e6


def as_text(values: pd.Index) -> pa.Array:
    """Distinct values of any type, as the text that `Cells` reads."""
    if isinstance(values.dtype, pd.StringDtype):
        text = pa.array(values.array)
        return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    return pa.array([_spell(value) for value in values.tolist()], pa.large_string())


def _spell(value: Any) -> str | None:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    label = as_label(value)
    if label is not None and isinstance(value, timedelta | np.timedelta64):
        label = pd.Timedelta(value).total_seconds()
    if isinstance(label, float):
        # With no point, it is not ambiguous, and says nothing of the mark in the text beside it.
        digits, _, power = f"{label:.17e}".partition("e")
        return f"{digits.replace('.', '')}e{int(power) - 17}"
    return None if label is None else str(label)


def count_codes(codes: Ints, size: int) -> Ints:
    """How often each code from 0 to `size` − 1 comes, leaving out −1."""
    return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=size + 1)[1:]


def row_name(label: object) -> str:
    """Rows count from 1, below the header, unless the index gives them names."""
    return (
        f"row {int(label) + 1}" if isinstance(label, int | np.integer) else f"row {quoted(label)}"
    )


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")
