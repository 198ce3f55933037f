"""Predicted numbers as values that their column could hold: whole, in cents, or one of a few."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.columns.column import Column
from roughbayes.spelling import CLOCK

type Rounding = Literal["nearest", "up", "down"]

_SECONDS = (86_400, 3600, 60)
_MOST_DECIMALS = 9
_MOST_NEW = 0.01  # the share of values that come once is the chance that the next is new
_ROUNDINGS = {"nearest": np.rint, "up": np.ceil, "down": np.floor}


@dataclass(frozen=True, eq=False)
class Rounder:
    low: float
    high: float
    unit: int
    decimals: int | None
    """Values are multiples of `unit`, to so many decimals. None keeps every digit."""
    seen: Floats | None
    """The column's values, if hardly any is new."""

    @classmethod
    def of(cls, column: Column, values: Floats) -> Rounder:
        """From some finite values of the column.

        >>> price = Column("price", "numeric", low=1, high=9)
        >>> Rounder.of(price, np.array([1, 2.25, 9])).round(np.array([3.14159, 12]))
        array([3.14, 9.  ])
        """
        distinct, counts = np.unique(values, return_counts=True)
        units = _SECONDS if column.kind == "date" or column.unit == CLOCK else ()
        unit = next((unit for unit in units if not (distinct % unit).any()), 1)
        fitting = (n for n in range(_MOST_DECIMALS) if _has_decimals(distinct, n))
        is_closed = np.count_nonzero(counts == 1) <= _MOST_NEW * len(values)
        return cls(
            column.low, column.high, unit, next(fitting, None), distinct if is_closed else None
        )

    @property
    def width(self) -> float:
        return self.high - self.low or 1.0

    def relative(self, numbers: Floats) -> Floats:
        """From 0 to 1, over the column's range."""
        return (numbers - self.low) / self.width

    def absolute(self, shares: Floats) -> Floats:
        return self.low + shares.clip(0, 1) * self.width

    def round(self, numbers: Floats, way: Rounding = "nearest") -> Floats:
        if (seen := self.seen) is not None:
            marks = {"nearest": seen[:-1] / 2 + seen[1:] / 2, "up": seen[:-1], "down": seen[1:]}
            return seen[marks[way].searchsorted(numbers, "right" if way == "down" else "left")]
        if self.decimals is not None:
            scale = 10.0**self.decimals
            numbers = _ROUNDINGS[way](numbers * scale / self.unit) * self.unit / scale
        return numbers.clip(self.low, self.high) + 0.0  # so that none is −0


def _has_decimals(values: Floats, decimals: int) -> bool:
    """Also if they had before they were stored in single precision."""
    rounded = values.round(decimals)
    if decimals == 0 or abs(values).max() > 1e15:
        return bool((rounded == values).all())
    return bool(((rounded == values) | (rounded.astype(np.float32) == values)).all())
