"""What an attribute may take of a value: a date's month, weekday or hour, or a special number."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.format import Format
from roughbayes.spelling import DAY, MONTH_NAMES

type Part = Literal["month", "weekday", "hour", "special"]

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
ORDINARY = "ordinary"
"""The level of the numbers that are not special."""


def is_part_of(name: str, columns: Collection[str]) -> bool:
    """Whether the name is that of a date's part, as in `sold (month)`."""
    whole, _, part = name.rpartition(" (")
    return whole in columns and part in ("month)", "weekday)", "hour)")


def part_levels(part: Part, whole: Format) -> tuple[str, ...]:
    """All that the part can be, in order. The hour is a number, and has no levels."""
    if part == "special":
        return (*(repr(number).removesuffix(".0") for number in whole.special), ORDINARY)
    return {"month": MONTH_NAMES, "weekday": WEEKDAYS, "hour": ()}[part]


def part_numbers(part: Part, values: Floats, whole: Format) -> Ints:
    """Each value's hour, or its place in `part_levels`; −1 for a blank.

    >>> part_numbers("weekday", np.array([0, np.nan]), Format("date")).tolist()  # 1 January 1970
    [3, -1]
    """
    if part == "special":
        numbers = np.where(np.isnan(values), -1, len(whole.special))
        for place, special in enumerate(whole.special):
            numbers[values == special] = place
        return numbers
    is_known = np.abs(values) < 1e13
    seconds = np.floor(np.where(is_known, values, 0)).astype(np.int64)
    if part == "month":
        numbers = (seconds // DAY).astype("datetime64[D]").astype("datetime64[M]").view(
            np.int64
        ) % 12
    else:
        numbers = seconds // 3600 % 24 if part == "hour" else (seconds // DAY + 3) % 7
    return np.where(is_known, numbers, -1)
