"""Finding the column that says when each row happened."""

import re
from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Array, Floats
from roughbayes.columns.column import Column
from roughbayes.errors import SpecError

_YEAR = 365.25 * 86_400
_LONGEST_RECORD = 20  # years; dates of birth and of building spread wider
_MOST_BARE_YEARS = 10
_FEWEST_MOMENTS = 3
_FIRST_SECOND = 9e8
# Numbers that are a calendar: their range, and how much of it is a year.
_CALENDARS = (
    (1900, 2100, 1),
    (195001, 210012, 100),
    (19500101, 21001231, 10_000),
    (19500101e6, 21001232e6, 10**10),
    (_FIRST_SECOND, 2.2e9, _YEAR),
    (9e11, 2.2e12, 1000 * _YEAR),
)
_PERIOD = re.compile(
    r"\D{0,8}(?P<year>(19|20)\d\d)(\D{1,9}(?P<part>\d\d?|20\d\d))?\D?"
    r"|\D{0,8}(?P<first>\d\d?)\D{1,4}(?P<then>(19|20)\d\d)"
)


def moments_of(column: Column, values: Array) -> Floats | None:
    """Numbers that rise with time, and NaN for a blank; None if the column has no order.

    Levels such as 2023-Q4 or 2007-08 are in the order of the calendar.
    """
    if column.is_measured:
        return values
    ranks = _periods(column) or (range(len(column.levels)) if column.kind == "ordinal" else None)
    return None if ranks is None else np.r_[ranks, np.nan, np.nan][values]


def not_a_time(name: object) -> SpecError:
    return SpecError(
        f"Column {name!r} cannot be the time, since its values are not dates, numbers or "
        "ordered levels that vary."
    )


def tells_time(column: Column) -> bool:
    """Whether its values could be on the calendar."""
    return length_of_year(column) is not None or bool(_periods(column))


def _periods(column: Column) -> list[float]:
    """If all levels are written alike, as a year with a quarter, week or the like: their years."""
    years, shapes = [], set()
    for level in map(str, column.levels):
        shapes.add(re.sub(r"\d+", "0", level))
        if not (found := _PERIOD.fullmatch(level)) or len(shapes) > 1:
            return []
        part = int(found["part"] or found["first"] or 0) % 100
        years.append(int(found["year"] or found["then"]) + part / 100)
    return years


def length_of_year(column: Column) -> float | None:
    """A year in the column's units, if it holds dates, or numbers such as 2024 or 20240131."""
    if column.kind == "date":
        return _YEAR
    is_whole = not (column.low % 1 or column.high % 1)
    if column.kind != "numeric" or column.unit or not (is_whole or column.low >= _FIRST_SECOND):
        return None
    return next(
        (year for low, high, year in _CALENDARS if low <= column.low < column.high <= high), None
    )


def find_time(columns: Sequence[Column], values: Sequence[Array]) -> int | None:
    """The position of the column that dates the rows, if one does.

    Of several, a date goes before a number; then comes the one that most rows have, and the latest.

    >>> years = Column("año", "numeric", low=2020, high=2024)
    >>> find_time([years], [np.arange(2020.0, 2025).repeat(10)])
    0
    """
    found = []
    for at, (column, own) in enumerate(zip(columns, values, strict=True)):
        if not tells_time(column) or (moments := moments_of(column, own)) is None:
            continue
        known, year = moments[np.isfinite(moments)], length_of_year(column) or 1
        if 2 * len(known) > len(own) and _is_a_record(known, year, column.kind != "numeric"):
            rank = (column.kind == "date", round(len(known) / len(own), 1), -year, known.mean())
            found.append((rank, at))
    return max(found)[1] if found else None


def _is_a_record(known: Floats, year: float, is_date: bool) -> bool:
    if not is_date and not _are_on_the_calendar(known, year):
        return False
    moments, sizes = np.unique(known, return_counts=True)
    if len(moments) < _FEWEST_MOMENTS - is_date:
        return False
    early, late = moments[sizes.cumsum().searchsorted(np.array([0.01, 0.99]) * len(known))]
    if not is_date and year == 1:
        # A year is as often that of a birth or of a car's model. Those are many, and thin out.
        is_short = late - early <= _MOST_BARE_YEARS and sizes[1:-1].min() >= sizes.max() / 4
    else:
        is_short = late - early <= _LONGEST_RECORD * year
    # A longer record is a series or a panel: at even steps, and as many rows each time.
    steps, usual = np.diff(moments), np.median(sizes)
    is_regular = np.mean(abs(steps - np.median(steps)) <= 0.1 * np.median(steps)) >= 0.75
    is_planned = np.mean(abs(sizes - usual) <= np.sqrt(usual) / 3) >= 0.6  # closer than by chance
    return bool(is_short or (is_regular and is_planned))


def _are_on_the_calendar(known: Floats, year: float) -> bool:
    if year % _YEAR == 0:  # a count of seconds may have a fraction
        return True
    months = known // (year / 100) % 100 if year > 1 else np.ones(1)
    return not (known % 1).any() and bool(months.min() >= 1 and months.max() <= 12)
