"""Adding up the tables of one band, fast: for a block of rows, or for a row or a few.

Both ways add the same numbers in the same order, so a row's scores do not depend on its company.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.scoring.placing import Placed
from roughbayes.scoring.tables import Band, Fitted, Table

_FEW_SCORES = 400  # up to here, NumPy's cost for each table outweighs its cost for each row
_BLOCK_SCORES = 2**16  # as many as stay in the processor's cache
_MOST_BY_COLUMN = 4  # NumPy is slow along so short an axis


def relative(scores: Floats) -> Floats:
    """Along the last axis, the classes' scores less the first one's, which saves a column.

    A number has one score, which stays as it is.
    """
    return scores if scores.shape[-1] == 1 else scores[..., 1:] - scores[..., :1]


class Adder:
    """One band's weighted tables. All its scores are `relative`."""

    def __init__(self, fitted: Fitted, band: Band) -> None:
        self.start = relative(band.start)
        # NumPy gathers rows of 1, 2 or 4 numbers several times faster than rows of 3.
        self._width = len(self.start) + (len(self.start) == 3)
        self.tables = _merged(fitted.tables, band.weights, self._width)

    def totals(self, placed: Placed) -> Floats:
        """Shape (rows, scores)."""
        n_scores = len(self.start)
        if placed.n_rows * n_scores <= _FEW_SCORES and self.tables:
            found = self._stack.look_up(placed)[..., :n_scores]
            found[0] += self.start
            return found.cumsum(axis=0)[-1]  # unlike `sum`, it always adds in order
        totals = np.tile(_widened(self.start, self._width), (placed.n_rows, 1))
        for rows in self._blocks(placed):
            block = totals[rows]
            for _, found in self._look_up(placed.take(rows)):
                block += found
        return totals[:, :n_scores]

    def shares(self, placed: Placed) -> Floats:
        """Shape (attributes, rows, scores): each table's scores, split evenly among its attributes.

        With `start`, they add up to `totals`.
        """
        shares = np.zeros((*placed.places.shape, self._width))
        for rows in self._blocks(placed):
            by_attribute = list(shares[:, rows])
            for table, found in self._look_up(placed.take(rows)):
                if len(table.positions) > 1:
                    found *= 1 / len(table.positions)
                for at in table.positions:
                    by_attribute[at] += found
        return shares[..., : len(self.start)]

    def _blocks(self, placed: Placed) -> Iterator[slice]:
        n_blocks = -(-placed.n_rows // max(_BLOCK_SCORES // self._width, 1024))
        step = -(-placed.n_rows // (n_blocks or 1)) or 1
        return (slice(first, first + step) for first in range(0, placed.n_rows, step))

    def _look_up(self, placed: Placed) -> Iterator[tuple[Table, Floats]]:
        """Each table's scores for the rows, in one buffer. Tables that share an axis share work."""
        found, rise = np.empty((2, placed.n_rows, self._width))
        axes, plans, cell_type = self._plan
        along: dict[int, Ints] = {}
        for at, numbered in axes.items():
            places = placed.places[at].astype(np.intp)
            along |= {number: axis.take(places, mode="wrap") for number, axis in numbered}
        small, cells = np.empty(placed.n_rows, cell_type), np.empty(placed.n_rows, np.intp)
        for table, steps in zip(self.tables, plans, strict=True):
            if steps:
                so_far = along[steps[0][0]]
                for number, size in steps[1:]:
                    so_far = np.multiply(so_far, size, small)
                    so_far += along[number]
            cells[:] = small if steps else placed.places[table.positions[0]]
            table.scores.take(cells, 0, found, "wrap")
            if table.slopes is not None:
                table.slopes.take(cells, 0, rise, "wrap")
                beyond = placed.beyond[table.positions[0]]
                for part in rise.T if self._width <= _MOST_BY_COLUMN else [rise.T]:
                    part *= beyond
                found += rise
            yield table, found

    @cached_property
    def _plan(self) -> _Plan:
        cell_type = np.min_scalar_type(max([256, *(len(table.scores) for table in self.tables)]))
        plan, numbers = _Plan({}, [], cell_type), dict[tuple[int, bytes], int]()
        for table in self.tables:
            plan.steps.append([])
            for at, axis, size in zip(table.positions, table.axes, table.shape, strict=True):
                if len(table.axes) > 1:
                    if (key := _key(at, axis)) not in numbers:
                        numbers[key] = len(numbers)
                        plan.axes.setdefault(at, []).append((numbers[key], axis.astype(cell_type)))
                    plan.steps[-1].append((numbers[key], cell_type.type(size)))
        return plan

    @cached_property
    def _stack(self) -> _Stack:
        return _Stack(self.tables)


class _Plan(NamedTuple):
    """How to find the grids' cells, in the narrowest integers that hold them."""

    axes: dict[int, list[tuple[int, Ints]]]
    """For each attribute, its distinct axes, each with a number."""
    steps: list[list[tuple[int, np.integer]]]
    """For each table, its axes' numbers and sizes; none for a table of one attribute."""
    cell_type: np.dtype[np.integer]


class _Stack:
    """Tables laid end to end, so that any number of them takes the same few array steps."""

    def __init__(self, tables: Sequence[Table]) -> None:
        offsets = [
            axis * math.prod(table.shape[number + 1 :])
            for table in tables
            for number, axis in enumerate(table.axes)
        ]
        self._offsets = np.concatenate(offsets)
        self._positions = np.array([at for table in tables for at in table.positions])
        self._first_offsets = _starts([len(own) for own in offsets])[:, None]
        self._first_axes = _starts([len(table.axes) for table in tables])
        self._first_cells = _starts([len(table.scores) for table in tables])[:, None]
        self._scores = np.concatenate([table.scores for table in tables])
        # The tables with slopes come first, so their cells have the same numbers in both arrays.
        slopes = [table.slopes for table in tables if table.slopes is not None]
        self._slopes = np.concatenate([*slopes, self._scores[:0]])
        self._sloped = self._positions[: len(slopes)]

    def look_up(self, placed: Placed) -> Floats:
        """Shape (tables, rows, scores)."""
        offsets = self._offsets[self._first_offsets + placed.places[self._positions]]
        cells = np.add.reduceat(offsets, self._first_axes) + self._first_cells
        found = self._scores[cells]
        if n_sloped := len(self._sloped):
            rise = self._slopes[cells[:n_sloped]] * placed.beyond[self._sloped, :, None]
            found[:n_sloped] += rise
        return found


def _merged(tables: Sequence[Table], weights: Floats, width: int) -> list[Table]:
    """The weighted tables, with one for each grid, and one by place for each attribute's own."""
    merged: dict[object, Table] = {}
    for number in np.flatnonzero(weights).tolist():
        table = _weighted(tables[number], weights[number], width)
        key = tuple(map(_key, table.positions, table.axes, strict=True))
        if (other := merged.get(key)) is not None:
            slopes = [own for own in (table.slopes, other.slopes) if own is not None]
            summed = np.sum(slopes, axis=0) if slopes else None
            table = replace(table, scores=table.scores + other.scores, slopes=summed)
        merged[key] = table
    return sorted(merged.values(), key=lambda table: table.slopes is None)


def _weighted(table: Table, weight: float, width: int) -> Table:
    def weighed(scores: Floats) -> Floats:
        return _widened(np.asarray(relative(scores), float) * weight, width)

    scores, axes = weighed(table.scores), tuple(np.asarray(axis, np.intp) for axis in table.axes)
    if len(axes) == 1:
        scores, axes = scores[axes[0]], (np.arange(len(axes[0])),)
    return Table(
        table.positions, axes, scores, None if table.slopes is None else weighed(table.slopes)
    )


def _widened(scores: Floats, width: int) -> Floats:
    """With zeros added along the last axis."""
    wide = np.zeros((*scores.shape[:-1], width))
    wide[..., : scores.shape[-1]] = scores
    return wide


def _key(position: int, axis: Ints) -> tuple[int, bytes]:
    return position, axis.tobytes()


def _starts(lengths: Sequence[int]) -> Ints:
    """Where each of some pieces begins when they are laid end to end."""
    return np.cumsum([0, *lengths], dtype=np.intp)[:-1]
