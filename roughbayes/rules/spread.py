"""A number over some rows: its mean and range, from sums that add across chunks."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.columns.column import Column

_DIGITS_KEPT = 10  # the last digits of a sum depend on the order of its rows
_DIGITS_SHOWN = 3
_DAY = 86_400
_DIGITS_OF_A_FLOAT = 15  # any more are the noise of how it was computed


@dataclass(frozen=True)
class Spread:
    """The mean, the standard deviation, and the least and greatest value."""

    mean: float
    deviation: float
    low: float
    high: float

    def shown_mean(self, column: Column) -> str:
        """The mean, with only the digits that tell something beside the deviation."""
        scale = min(self.deviation, abs(self.mean)) or abs(self.mean)
        return shown_number(column, self.mean, scale if self.deviation else 0)

    def shown_range(self, column: Column) -> str:
        low, high = (float(f"{end:.{_DIGITS_OF_A_FLOAT}g}") for end in (self.low, self.high))
        return f"{column.show(low)} to {column.show(high)}"

    def describe(self, column: Column) -> str:
        if self.low == self.high:
            return f"{column.name} is {column.show(self.low)}"
        return f"{column.name} averages {self.shown_mean(column)} ({self.shown_range(column)})"


@dataclass(frozen=True)
class Sums:
    """What a `Spread` is made from. Values are summed as shares of the column's range."""

    weight: float = 0.0
    total: float = 0.0
    squares: float = 0.0
    low: float = math.inf
    high: float = -math.inf

    @classmethod
    def of(cls, column: Column, numbers: Floats, weights: Floats | None) -> Sums:
        if weights is not None:
            numbers, weights = numbers[weights > 0], weights[weights > 0]
        if not len(numbers):
            return cls()
        shares = (numbers - column.low) / _width(column)
        weighted = shares if weights is None else shares * weights
        weight = len(numbers) if weights is None else weights.sum()
        sums = weight, weighted.sum(), np.sum(weighted * shares), numbers.min(), numbers.max()
        return cls(*map(float, sums))

    def __add__(self, other: Sums) -> Sums:
        return Sums(
            self.weight + other.weight,
            self.total + other.total,
            self.squares + other.squares,
            min(self.low, other.low),
            max(self.high, other.high),
        )

    def spread(self, column: Column) -> Spread | None:
        """None if there was no row."""
        if not self.weight:
            return None
        share, width = self.total / self.weight, _width(column)
        mean = _rounded(column.low + share * width, self.high - self.low, _DIGITS_KEPT)
        variance = max(self.squares / self.weight - share**2, 0) * (self.low < self.high)
        deviation = math.sqrt(variance) * width
        deviation = _rounded(deviation, deviation, _DIGITS_KEPT // 2)
        return Spread(min(max(mean, self.low), self.high), deviation, self.low, self.high)


def shown_number(column: Column, value: float, scale: float) -> str:
    """A mean in its column's terms, with the digits that tell something on some scale."""
    if column.kind != "date":
        return column.show(_rounded(value, scale, _DIGITS_SHOWN))
    step = _DAY if scale > _DAY else 1
    return column.show(round(value / step) * step)


def _width(column: Column) -> float:
    return column.high - column.low or 1.0


def _rounded(value: float, scale: float, digits: int) -> float:
    """To the place of a given significant digit of `scale`."""
    return round(value, digits - 1 - math.floor(math.log10(scale))) if scale else value
