"""The roundest number, time or date in an interval."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime

from roughbayes.columns.column import Column
from roughbayes.spelling import DAY

_MONTH = 365.2425 * DAY / 12
_MONTHS = (120, 60, 12, 3, 1)
_SECONDS = (DAY, 6 * 3600, 3600, 900, 60)
_CALENDAR = (-6e10, 2.5e11)  # within the years 1 to 9999
_MOST_DIGITS = 18


def roundest(column: Column, low: float, high: float, near: float) -> float:
    """Of the roundest values from `low` to `high`, the one nearest `near`. All must be finite.

    Numbers go by 100, 50, 10, 5, 1 and so on; dates by years, quarters, months, days and hours.

    >>> roundest(Column("x", "numeric"), 31.2, 38.9, near=33.0)
    35.0
    """
    if column.is_time:
        for moments in _times_around(column, near):
            if inside := [moment for moment in moments if low <= moment <= high]:
                return float(min(inside, key=lambda moment: abs(moment - near)))
    if low <= 0 <= high:
        return 0.0
    # A step wider than the interval has at most one multiple in it, so no wider one is needed.
    top = math.floor(math.log10(high - low or abs(high))) + 1
    for power in range(top, top - _MOST_DIGITS, -1):
        for step in (10, 5):
            if not 0 < (width := float(f"{step}e{power - 1}")) < math.inf:
                continue
            below = math.floor(near / width)
            both = (float(f"{step * multiple}e{power - 1}") for multiple in (below, below + 1))
            if found := [number for number in both if low <= number <= high]:
                return min(found, key=lambda number: abs(number - near))
    return high


def _times_around(column: Column, near: float) -> Iterator[tuple[float, ...]]:
    """The round moments just before and after one, the roundest first."""
    if column.kind == "date" and _CALENDAR[0] < near < _CALENDAR[1]:
        month = 1970 * 12 + math.floor(near / _MONTH)
        for step in _MONTHS:
            months = (month // step * step + more for more in (-step, 0, step))
            yield tuple(datetime(m // 12, m % 12 + 1, 1, tzinfo=UTC).timestamp() for m in months)
    for step in _SECONDS:
        yield near // step * step, near // step * step + step
