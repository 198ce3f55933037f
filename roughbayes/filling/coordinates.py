"""A column's values as coordinates that a Gaussian describes fairly well, and the way back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import BLANK, Column

_MOST_LEVELS = 9
_SURE = 0.6  # below this, a guessed level misleads more than an unknown one
_SKEWED = 1.0
_ROWS_FOR_SCALES = 10_000


class Guess(NamedTuple):
    """A column's values, with a first guess in each blank."""

    values: Array
    spreads: Floats | None = None
    """For a number: about how far each guess may be out."""

    def take(self, rows: Ints) -> Guess:
        return Guess(self.values[rows], None if self.spreads is None else self.spreads[rows])


def is_blank(values: Array) -> Mask:
    """For what `Column.read` gives."""
    return np.isnan(values) if values.dtype.kind == "f" else values == BLANK


@dataclass(frozen=True)
class NumberScale:
    """One axis, with a mean of 0 and a spread of 1. A skewed column is on it by its logarithm."""

    low: float
    high: float
    offset: float | None = None
    """What is added before taking the logarithm; None takes none."""
    mean: float = 0.0
    spread: float = 1.0

    n_axes = 1

    @classmethod
    def of(cls, column: Column, values: Floats) -> NumberScale:
        known = values[np.isfinite(values)][:_ROWS_FOR_SCALES]
        scale = cls(column.low, column.high)
        if not len(known) or known.min() == known.max():
            return scale
        if scale.low >= 0 and (skew := _skew(scale._warped(known))) > _SKEWED:
            offset = 0.0 if scale.low > 0 else float(np.quantile(known[known > 0], 0.25))
            logged = cls(scale.low, scale.high, offset)
            scale = logged if abs(_skew(logged._warped(known))) < skew - 1e-6 else scale
        warped = scale._warped(known)
        return cls(scale.low, scale.high, scale.offset, float(warped.mean()), float(warped.std()))

    def points(self, values: Floats) -> Floats:
        return ((self._warped(values) - self.mean) / self.spread)[:, None]

    def guess(self, values: Floats, means: Floats, variances: Floats) -> Guess:
        rows = np.flatnonzero(np.isnan(values))
        mean, deviation = means[rows, 0], np.sqrt(variances[rows, 0])
        below, above = self._value(mean - deviation), self._value(mean + deviation)
        guessed, spreads = values.copy(), np.zeros(len(values))
        guessed[rows] = (below / 2 + above / 2).clip(self.low, self.high)
        spreads[rows] = above / 2 - below / 2
        return Guess(guessed, spreads)

    def _warped(self, values: Floats) -> Floats:
        values = values.clip(self.low, self.high)
        if self.offset is None:
            return (values - self.low) / (self.high - self.low or 1)
        return np.log(values + self.offset)

    def _value(self, coordinates: Floats) -> Floats:
        warped = coordinates * self.spread + self.mean
        if self.offset is None:
            return self.low + warped * (self.high - self.low)
        return np.exp(np.minimum(warped, np.log(self.high + self.offset) + 1)) - self.offset


@dataclass(frozen=True, eq=False)
class LevelScale:
    """An axis for each of the commonest levels. Of few levels, the rarest needs none."""

    levels: Ints
    """Last comes the level that has no axis, or `BLANK` if several have none."""
    shares: Floats

    @classmethod
    def of(cls, column: Column, values: Ints) -> LevelScale:
        counts = np.bincount(values[values >= 0], minlength=max(len(column.levels), 2))
        levels = np.argsort(-counts, kind="stable")
        if len(levels) > _MOST_LEVELS:
            levels = np.append(levels[: _MOST_LEVELS - 1], BLANK)
        return cls(levels, counts[levels[:-1]] / max(int(counts.sum()), 1))

    @property
    def n_axes(self) -> int:
        return len(self.shares)

    def points(self, values: Ints) -> Floats:
        points = 2 * ((values[:, None] == self.levels[:-1]) - self.shares)
        points[values == BLANK] = np.nan
        return points

    def guess(self, values: Ints, means: Floats, variances: Floats) -> Guess:
        rows = np.flatnonzero(values == BLANK)
        shares = means[rows] / 2 + self.shares
        shares = np.column_stack([shares, 1 - shares.sum(axis=1)])
        guessed = values.copy()
        guessed[rows] = np.where(
            shares.max(axis=1) > _SURE, self.levels[shares.argmax(axis=1)], BLANK
        )
        return Guess(guessed)


type Scale = NumberScale | LevelScale


def scale_of(column: Column, values: Array) -> Scale:
    return NumberScale.of(column, values) if column.is_measured else LevelScale.of(column, values)


def _skew(values: Floats) -> float:
    return float((((values - values.mean()) / (values.std() or 1)) ** 3).mean())
