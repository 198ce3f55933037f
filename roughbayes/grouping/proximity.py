"""Fuzzy proximity relations: how near two values are, from 0 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roughbayes.arrays import Floats, Mask
from roughbayes.columns.column import Column
from roughbayes.errors import LimitError, SpecError
from roughbayes.spec import Proximity

MOST_DENSE_VALUES = 3000
_ROUNDING = 1 + 1e-9  # so that the boundary counts for 0.7 and 1.3 as it does for 7 and 13
_FINEST_GRID = 1e-9


def is_similar(distance: Floats, alpha: float) -> Mask:
    """Whether the proximity, 1 − distance, is α or more."""
    return distance <= (1 - alpha) * _ROUNDING


class Relative:
    """R(x, y) = 1 − |x − y| / (2 (|x| + |y|)), and R(0, 0) = 1."""

    def distance(self, x: Floats, y: Floats) -> Floats:
        with np.errstate(all="ignore"):
            small, large = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
            apart = (large - small) / large / (2 + 2 * (small / large))  # cannot overflow
        far = (np.sign(x) != np.sign(y)) | np.isinf(x) | np.isinf(y)
        return np.where(x == y, 0.0, np.where(far, 0.5, apart))

    def grid(self, values: Floats, alpha: float) -> Floats:
        """Each value's cell. Values of one sign in one cell are all α-similar."""
        reach = min(2 * (1 - alpha), 0.5)
        width = 0.99 * np.log((1 + reach) / (1 - reach))
        if width < _FINEST_GRID:
            return values
        with np.errstate(divide="ignore"):
            return np.floor(np.log(abs(values)) / width)


@dataclass(frozen=True)
class Range:
    """R(x, y) = 1 − |x − y| / (high − low), for scales with no true zero."""

    low: float
    high: float

    def distance(self, x: Floats, y: Floats) -> Floats:
        with np.errstate(all="ignore"):
            apart = abs(x / 2 - y / 2) / (self.high / 2 - self.low / 2)
        return np.where(x == y, 0.0, np.minimum(apart, 1))

    def grid(self, values: Floats, alpha: float) -> Floats:
        """Each value's cell. Values in one cell are all α-similar."""
        if 1 - alpha < _FINEST_GRID or self.low == self.high:
            return values
        share = (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        return np.floor(share / (0.99 * (1 - alpha)))


BuiltIn = Relative | Range


def is_users_own(proximity: Proximity | None) -> bool:
    return not (proximity is None or isinstance(proximity, str))


def built_in(column: Column, proximity: Proximity | None) -> BuiltIn:
    """The named relation. Dates have no true zero, so their default is `range`."""
    if proximity == "range" or (proximity != "relative" and column.kind == "date"):
        return Range(column.low, column.high)
    return Relative()


def distance_matrix(column: Column, proximity: Proximity | None, values: Sequence[Any]) -> Floats:
    """1 − proximity, for every two values. A user's relation must be symmetric and reflexive."""
    check_dense(column, len(values))
    if proximity is None or isinstance(proximity, str):
        numbers = np.asarray(values, float)
        return built_in(column, proximity).distance(numbers[:, None], numbers)
    if callable(proximity):
        matrix = np.array([[proximity(x, y) for y in values] for x in values], float)
    else:
        names = [column.show(value) if column.is_measured else str(value) for value in values]
        matrix = _filled_in(proximity, names)
    in_range = ((matrix >= 0) & (matrix <= 1)).all()
    if not (in_range and np.allclose(matrix, matrix.T) and np.allclose(matrix.diagonal(), 1)):
        raise SpecError(
            f"The proximity of {column.name!r} must lie between 0 and 1, be symmetric, "
            "and be 1 between a value and itself."
        )
    return 1 - matrix


def check_dense(column: Column, n_values: int) -> None:
    if n_values > MOST_DENSE_VALUES:
        raise LimitError(
            f"A full proximity matrix takes at most {MOST_DENSE_VALUES:,} values, "
            f"and {column.name!r} has more. Round the column first."
        )


def _filled_in(pairs: dict[str, dict[str, float]], names: list[str]) -> Floats:
    """A pair given one way round holds both ways; a pair not given is 0."""
    position = {name: number for number, name in enumerate(names)}
    matrix = np.full((len(names), len(names)), np.nan)
    for x, row in pairs.items():
        for y, proximity in row.items():
            if x in position and y in position:
                matrix[position[x], position[y]] = proximity
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    return np.where(np.isnan(matrix), np.eye(len(names)), matrix)
