"""How a column is written, and the one parser that follows it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.arrays import Floats, Mask
from roughbayes.columns.cells import Cells, marker_values
from roughbayes.columns.levels import Label
from roughbayes.columns.numbers import Numbers
from roughbayes.columns.tally import TRUTH, Trait
from roughbayes.errors import TableError
from roughbayes.spelling import CLOCK, CURRENCIES, USUAL_FIRST_YEAR, Measure, read_cell

type FormatKind = Literal[Measure, "levels"]
type DecimalMark = Literal[".", ",", "plain", "unknown"]
"""`plain` reads 1.234 as programs write it, and refuses 1,234. `unknown` refuses both, and reads
any number that has one meaning."""

SECONDS_IN = {"": 1, "s": 1, "min": 60, "h": 3600, "days": 86_400}
CENTURY = 36_525 * 86_400  # for any two years from 1901 to 2099
SERIAL_OF_1970 = 25_569

ANY_RANGE = (-math.inf, math.inf)
_LARGEST_SHARE = 2  # a column that goes past 200% more likely holds 35 for 35% than 0.35
_NOUNS = {"numeric": "number", "date": "date", "clock": "time"}
_SETTLE = {
    "numeric": "--decimal . or --decimal , (decimal= in read_table)",
    "date": "--day-first or --month-first (day_first= in read_table)",
}


class CellError(TableError):
    """One cell cannot be read. Its arguments are its column, row, text and fault, and a place."""

    def __str__(self) -> str:
        name, row, cell, fault, *place = self.args
        where = place[0] if place else None if row is None else row_name(row)
        return f"Column {name!r}{f', {where}' if where else ''}: {quoted(cell)} {fault}."


class StrayCellError(CellError):
    """A cell of a measured column holds other text."""


class _Step(NamedTuple):
    """What becomes of the cells of one trait: a reading of theirs, scaled and shifted."""

    takes_other: bool = False
    scale: float = 1
    shift: float = 0
    fault: str = ""
    is_stray: bool = False


@dataclass(frozen=True)
class Format:
    """What training settled of a column's cells. Its fields go in the model file.

    >>> price = Format("numeric", decimal=",", unit="€", blanks=("999",))
    >>> price.parse(pd.Series(["1.250 €", "2,5", "999"])).tolist()
    [1250.0, 2.5, nan]
    >>> price.parse_one("2.5", "price")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    roughbayes.columns.format.CellError: Column 'price': '2.5' has a decimal point, but ...
    """

    kind: FormatKind = "levels"
    decimal: DecimalMark = "plain"
    unit: str = ""
    """What stands beside the numbers, such as `kg` or `%`; or `CLOCK`, `ZONED` or `MONTHS`."""
    day_first: bool | None = None
    """None refuses 01/02/2024, and reads any date that has one meaning."""
    first_year: int = USUAL_FIRST_YEAR
    """A year of two digits lies in the hundred years from this one."""
    blanks: tuple[str, ...] = ()
    """The user's own markers."""
    special: tuple[float, ...] = ()
    """Numbers that are levels of their own. `parse` leaves them for `Column` to sort out."""
    strays_are_blank: bool = False
    """Whether text that is no number or date is a blank. If not, it is an error."""
    reads_serials: bool = False
    """Whether a number among dates counts the days, as a workbook does."""
    reads_minutes: bool = False
    """Whether 58:30 is minutes and seconds, as it is beside 1:00:05 in the results of a race."""
    reads_bounds: bool = True
    """Whether <5 is a number just under 5. A model of version 0.1 took it for a stray."""
    is_styled: bool = field(default=False, compare=False)
    """Whether training had cells such as (5) or 1 May 2024, which a query must then read too."""

    def parse(self, cells: pd.Series, known: tuple[float, float] = ANY_RANGE) -> Floats:
        """Each cell's value, with NaN for a blank. Dates and times are seconds.

        `known` is the training range.
        """
        if self._holds(cells):
            values, marks = as_floats(cells), marker_values(self.blanks, self.kind)
            return np.where(np.isin(values, marks), np.nan, values) if marks else values
        read = Cells(cells, self.blanks)
        if len(cells) == 1 and self.decimal == "plain" and read.tally().found("numeric", "other"):
            return replace(self, decimal=",").apply(read, known)  # as someone types 2,5
        return self.apply(read, known)

    def apply(self, cells: Cells, known: tuple[float, float], passes_words: bool = False) -> Floats:
        """`parse` for cells that are read. With `passes_words`, a word is blank, and no error."""
        if numbers := self._as_they_stand(cells):
            return numbers.values
        traits, places, values, others, *_ = cells.readings
        steps = (self.step(own, known) for own in traits)
        takes_other, scale, shift, faults, _ = zip(*steps, strict=True)
        if any(takes_other):
            values = np.where(np.take(takes_other, places), others, values)
        if set(scale) != {1}:
            values = values * np.take(scale, places)
        if any(shift):
            values = np.round(values + np.take(shift, places), 6)
        is_faulty = [
            bool(fault) and not (passes_words and trait.kind == "word")
            for trait, fault in zip(traits, faults, strict=True)
        ]
        is_doubted = list(map(self._doubts, traits))
        if any(is_faulty) or any(is_doubted):
            is_outside = (values < known[0]) | (values > known[1])
            is_refused = np.take(is_faulty, places) | (np.take(is_doubted, places) & is_outside)
            if (rows := cells.spread(is_refused)).any():
                at, series = int(rows.argmax()), cells.series
                trait = traits[cells.spread(places)[at]]
                raise self._error(trait, known, series.name, series.index[at], series.array[at])
        return cells.spread(values)

    def parse_one(self, cell: Any, name: str, known: tuple[float, float] = ANY_RANGE) -> float:
        """What `parse` gives for one cell of the column `name`."""
        if cell is None:
            return math.nan
        if isinstance(cell, str) and not self.blanks and (reading := read_cell(cell)):
            step = self.step(trait := Trait.of(reading), known)
            if not (step.fault or step.shift or self._doubts(trait)):
                return (reading.other or 0.0 if step.takes_other else reading.value) * step.scale
        try:
            return self.parse(pd.Series([cell], dtype=object, name=name), known)[0].item()
        except CellError as error:
            raise type(error)(name, None, *error.args[2:]) from None

    def are_strays(self, cells: Cells) -> Mask:
        """Which cells hold something that is neither a blank nor a value of this kind."""
        if self._as_they_stand(cells):
            return np.zeros(len(cells.series.index), bool)
        traits, places, *_ = cells.readings
        return cells.spread(np.array([self.step(own).is_stray for own in traits]).take(places))

    def is_marker(self, label: Label) -> bool:
        """Whether a level is one of the user's blank markers."""
        if not self.blanks or isinstance(label, bool):
            return False
        if not isinstance(label, str):
            return label in marker_values(self.blanks, "numeric")
        return label.strip() in self.blanks

    def step(self, trait: Trait, known: tuple[float, float] = ANY_RANGE) -> _Step:
        """How cells of this trait are read."""
        if trait.kind == "blank" or (trait == TRUTH and known == (0, 1)):
            return _Step()
        if self._is_stray(trait):
            fault = "" if self.strays_are_blank else f"is not a {_NOUNS[self.kind]}"
            return _Step(scale=math.nan, fault=fault, is_stray=True)
        takes_other, fault = self._reading_of(trait)
        if trait.kind == "date":
            usual_year = USUAL_FIRST_YEAR + ((trait.year or 0) - USUAL_FIRST_YEAR) % 100
            centuries = 0 if trait.year is None else (self.first_year + 99 - usual_year) // 100
            return _Step(takes_other, shift=centuries * CENTURY, fault=fault)
        if self.kind == "date":
            return _Step(takes_other, 86_400, -SERIAL_OF_1970 * 86_400)
        if self.reads_minutes and "short" in trait.signs:
            return _Step(scale=1 / 60)
        scale = SECONDS_IN.get(trait.unit, 1) if self.kind == "clock" else 1
        return _Step(takes_other, scale, fault=fault or self._unit_fault(trait.unit, known))

    def _as_they_stand(self, cells: Cells) -> Numbers | None:
        """The cells' bare numbers, if those are their values."""
        numbers = cells.numbers if self.decimal != "unknown" else None
        return numbers if numbers and {*map(self.step, numbers.traits)} == {_Step()} else None

    def _holds(self, cells: pd.Series) -> bool:
        """Whether the cells are values already."""
        measure = measure_of(cells.dtype)
        if self.kind == "date" or measure is not None:
            return measure is not None and (measure == "date") == (self.kind == "date")
        return cells.dtype.kind in "bO" and pd.api.types.infer_dtype(cells) == "boolean"

    def _is_stray(self, trait: Trait) -> bool:
        if trait.kind == "word" or ("bound" in trait.signs and not self.reads_bounds):
            return True
        if self.kind == "date":
            return trait.kind != "date" and not (self.reads_serials and "serial" in trait.signs)
        if trait.kind == "date" or (trait.kind, self.kind) == ("clock", "numeric"):
            return True
        # Beside 35%, which is 0.35, a bare 40 is on another scale.
        return self.strays_are_blank and self.unit == "%" and "large" in trait.signs

    def _reading_of(self, trait: Trait) -> tuple[bool, str]:
        """Whether the other of two readings holds, and what is wrong if none does."""
        is_date = trait.kind == "date"
        is_other = (
            self.day_first if is_date else {",": True, "unknown": None}.get(self.decimal, False)
        )
        if trait.fits == "same":
            return False, ""
        if trait.fits == "either":
            if is_other is None or (self.decimal == "plain" and "comma" in trait.signs):
                doubt = "the day or the month first" if is_date else "a decimal or a thousands mark"
                return (
                    False,
                    f"is ambiguous, as it may have {doubt}. Settle it with {_SETTLE[trait.kind]}",
                )
            return is_other, ""
        if is_other in (None, trait.fits == "other"):
            return False, ""
        ways = (
            ("the month first", "the day first")
            if is_date
            else ("a decimal point", "a decimal comma")
        )
        flags = ("--month-first", "--day-first") if is_date else ("--decimal .", "--decimal ,")
        flag = f"{flags[trait.fits == 'other']} (see read_table)"
        found, wanted = ways[::-1] if trait.fits == "other" else ways
        return (
            False,
            f"has {found}, but the column is read with {wanted}. If all are so, give {flag}",
        )

    def _unit_fault(self, unit: str, known: tuple[float, float]) -> str:
        if unit in ("", self.unit) or (self.unit == CLOCK and unit in SECONDS_IN):
            return ""
        if self.unit:
            return f"is in {unit} here, but the model learned it in {self.unit}"
        if unit == "%" and _LARGEST_SHARE < max(-known[0], known[1]) < math.inf:
            return (
                "is in % here, and 35% is read as 0.35, but the model learned plain numbers "
                f"from {known[0]:g} to {known[1]:g}. Write it that way"
            )
        return ""

    def _doubts(self, trait: Trait) -> bool:
        """A unit that training did not state may be on another scale."""
        is_scaled = trait.unit not in ("", "%", *CURRENCIES)
        return is_scaled and trait.kind == self.kind == "numeric" and not self.unit

    def _error(self, trait: Trait, known: tuple[float, float], *cell: Any) -> CellError:
        step = self.step(trait, known)
        fault = step.fault or (
            f"is in {trait.unit} here, but the model learned plain numbers from {known[0]:g} to "
            f"{known[1]:g}, perhaps in another unit. Write it that way"
        )
        return (StrayCellError if step.is_stray else CellError)(*cell, fault)


AS_WRITTEN = Format()
"""That of levels, and of a column of which nothing is settled."""


def measure_of(dtype: Any) -> Measure | None:
    """The kind of a dtype that needs no parsing."""
    if isinstance(dtype, pd.PeriodDtype) or dtype.kind == "M":
        return "date"
    if dtype.kind in "iuf" or is_decimal(dtype):
        return "numeric"
    return "clock" if dtype.kind == "m" else None


def is_decimal(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and pa.types.is_decimal(dtype.pyarrow_dtype)


def as_floats(cells: pd.Series) -> Floats:
    dtype = cells.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iufb":
        return np.asarray(cells.values, np.float64)
    if is_decimal(dtype):  # a direct cast would make 1.1500000000000001 of 1.15
        return pa.array(cells.array).cast(pa.string()).cast(pa.float64()).to_numpy(False)
    if measure_of(dtype) in (None, "numeric"):
        return cells.to_numpy(np.float64, na_value=np.nan)
    if isinstance(dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    unit = pa.duration("us") if dtype.kind == "m" else pa.timestamp("us")
    ticks = pa.array(cells).cast(unit, safe=False).cast(pa.int64())
    return ticks.to_numpy(zero_copy_only=False) / 1e6


def row_name(label: object) -> str:
    """Rows count from 1, below the header, unless the index gives them names."""
    return (
        f"row {int(label) + 1}" if isinstance(label, int | np.integer) else f"row {quoted(label)}"
    )


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")
