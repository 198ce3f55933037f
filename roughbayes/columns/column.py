"""What a model remembers of a column in order to read it the same way in any later table."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.choices import Kind
from roughbayes.columns.format import ANY_RANGE, Format
from roughbayes.columns.levels import Label as Label
from roughbayes.columns.levels import LevelFinder, as_label, factorize, labels_of
from roughbayes.columns.parts import Part, part_levels, part_numbers
from roughbayes.reading.pieces import Trained
from roughbayes.spelling import CLOCK, NO_VALUE, NULLS, clock_text

BLANK = -1
NEW_LEVEL = -2

_EPOCH = datetime(1970, 1, 1)
_PLAIN_NUMBERS = frozenset({float, np.float64, np.float32, np.int64, np.int32})


@dataclass(frozen=True)
class Column:
    """A typed column. Its fields are plain data, since they go in the model file.

    >>> Column("size", "ordinal", ("S", "M")).read(pd.Series(["m ", "XL", None])).tolist()
    [1, -2, -1]
    """

    name: str
    kind: Kind
    levels: tuple[Label, ...] = ()
    """Ordinal and nominal: the user's own labels, in rank order or else sorted."""
    low: float = 0.0
    high: float = 0.0
    """Numeric and date: the least and greatest finite training values."""
    format: Format = field(default_factory=Format)
    """That of the cells that it reads."""
    part: Part | None = None
    """What it takes of those cells' values, if it is not the values themselves."""
    heading: str = field(default="", compare=False)
    """The header cell as it was written, if that is not the name."""
    one_row: float = 1.0
    """Of a column of weights: the weight that counts as one row."""

    def __post_init__(self) -> None:
        if self.format.kind == "levels" and self.kind in ("numeric", "date"):
            object.__setattr__(self, "format", replace(self.format, kind=self.kind))
        if self.part and (self.format.kind == "levels" or self.source == self.name):
            raise ValueError(f"{self.name!r} is not the {self.part} of a measured column")

    @cached_property
    def source(self) -> str:
        """The name of the table's column whose cells it reads."""
        return self.name.removesuffix(f" ({self.part})") if self.part else self.name

    @cached_property
    def is_measured(self) -> bool:
        """Whether its values are numbers on a scale, and not levels."""
        return self.kind in ("numeric", "date")

    @property
    def unit(self) -> str:
        return "" if self.part else self.format.unit

    @cached_property
    def by_itself(self) -> Column:
        """A part as a column of its own, for rows that give the part and not the whole."""
        return replace(self, format=Format(), part=None) if self.part else self

    def with_part(self, part: Part) -> Column:
        """The column that reads one part of this one's values."""
        name, levels = f"{self.name} ({part})", part_levels(part, self.format)
        kind: Kind = "nominal" if levels else "numeric"
        return Column(
            name, kind, levels, 0.0, 0.0 if levels else 23.0, self.format, part, self.heading
        )

    @property
    def hides_special(self) -> bool:
        """Whether it reads special numbers as blanks, and leaves them to its part."""
        return bool(self.format.special) and not self.part

    @property
    def is_time(self) -> bool:
        """Whether its values are seconds, which are shown as dates or as times."""
        return self.kind == "date" or self.unit == CLOCK

    def read(self, cells: pd.Series) -> Array:
        """The cells' values, whatever their dtype.

        Measured columns give float64 (dates as seconds since 1970), with NaN for a blank.
        Others give int32 positions in `levels`, or `BLANK`, or `NEW_LEVEL`.
        """
        if self.format.kind != "levels":
            if cells.name is None:  # an error names it
                cells = pd.Series(cells, name=self.source, copy=False)
            return self.from_values(self.format.parse(cells, self.known))
        codes, values = factorize(cells)
        places = [self._place(label) for label in labels_of(values)]
        return np.array([*places, BLANK], np.int32).take(codes)

    def read_one(self, cell: Any) -> float | int:
        """What `read` gives for one cell."""
        if self._takes_numbers:
            if type(cell) in _PLAIN_NUMBERS or (type(cell) is int and abs(cell) < 2**63):
                return float(cell)
        elif self.format.kind == "levels":
            return self._place(as_label(cell))
        value = self.format.parse_one(cell, self.source, self.known)
        is_whole = not (self.part or self.format.special)
        return value if is_whole else self.from_values(np.array([value]))[0].item()

    def from_values(self, values: Floats) -> Array:
        """What `read` gives for the values that the format has parsed."""
        if self.part is None:
            special = self.format.special
            return np.where(np.isin(values, special), np.nan, values) if special else values
        numbers = part_numbers(self.part, values, self.format)
        if self.is_measured:
            return np.where(numbers < 0, np.nan, numbers)
        return self._places_of_part.take(numbers)

    def show(self, value: float) -> str:
        """A number or date as the shortest text that reads back to the same value."""
        if self.kind == "date" and -62e9 < value < 253e9:  # the years 1 to 9999
            return (_EPOCH + timedelta(seconds=value)).isoformat(" ").removesuffix(" 00:00:00")
        if self.unit == CLOCK and abs(value) < 1e12:
            return clock_text(value, self.format.reads_minutes)
        return repr(float(value)).removesuffix(".0")

    @property
    def known(self) -> tuple[float, float]:
        """The range of the source's values in training, if this column knows it."""
        return ANY_RANGE if self.part else (self.low, self.high)

    @cached_property
    def _takes_numbers(self) -> bool:
        """Whether a number is its own value."""
        own = self.format
        return own.kind in ("numeric", "clock") and not (own.blanks or own.special)

    @cached_property
    def _places_of_part(self) -> Ints:
        assert self.part is not None
        places = map(self._place, part_levels(self.part, self.format))
        return np.array([*places, BLANK], np.int32)

    @cached_property
    def _finder(self) -> LevelFinder:
        return LevelFinder(self.levels, self.format.decimal == "," or bool(self.format.day_first))

    def _place(self, label: Label | None) -> int:
        if label is None or (self.part is None and self.format.is_marker(label)):
            return BLANK
        place = self._finder.find(label)
        if place is not None:
            return place
        # NA may be a level among text, but not among numbers or booleans.
        is_no_value = str(label).strip().lower() in NO_VALUE
        is_null = str(label).strip().upper() in NULLS
        return BLANK if is_null or (is_no_value and not self._finder.has_text) else NEW_LEVEL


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
    whole: frozenset[str] = frozenset()
    """The measured columns whose values are all whole numbers."""
    few_values: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """For the measured columns that have up to a dozen values: those, in order."""
    checksums: dict[str, int] = field(default_factory=dict)
    """For the measured columns: a number that depends on their values alone."""
    trained: Trained = field(default_factory=Trained, compare=False)
