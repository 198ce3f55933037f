"""Adding up the tables of one band, fast: for a block of rows, or for a row or a few.

Both ways add the same numbers in the same order, so a row's scores do not depend on its company.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.scoring.placing import Placed
from roughbayes.scoring.tables import Band, Fitted, Table

_FEW_SCORES = 200  # up to here, NumPy's cost for each table outweighs its cost for each row
_BLOCK_SCORES = 2**16  # as many as stay in the processor's cache


def relative(scores: Floats) -> Floats:
    """Along the last axis, the classes' scores less the first one's, which saves a column.

    A number has one score, which stays as it is.
    """
    return scores if scores.shape[-1] == 1 else scores[..., 1:] - scores[..., :1]


class Adder:
    """One band's weighted tables. All its scores are `relative`."""

    def __init__(self, fitted: Fitted, band: Band) -> None:
        self.start = relative(band.start)
        self.tables = _merged(fitted.tables, band.weights)
        self._axes = [list(map(_key, table.positions, table.axes)) for table in self.tables]

    def totals(self, placed: Placed) -> Floats:
        """Shape (rows, scores)."""
        if placed.n_rows * len(self.start) <= _FEW_SCORES and self.tables:
            found = self._stack.look_up(placed)
            found[0] += self.start
            return found.cumsum(axis=0)[-1]  # unlike `sum`, it always adds in order
        totals = np.tile(self.start, (placed.n_rows, 1))
        for rows in self._blocks(placed):
            block = totals[rows]
            for _, found in self._look_up(placed.take(rows)):
                block += found
        return totals

    def shares(self, placed: Placed) -> Floats:
        """Shape (attributes, rows, scores): each table's scores, split evenly among its attributes.

        With `start`, they add up to `totals`.
        """
        shares = np.zeros((*placed.places.shape, len(self.start)))
        for rows in self._blocks(placed):
            for table, found in self._look_up(placed.take(rows)):
                if len(table.positions) > 1:
                    found *= 1 / len(table.positions)
                for at in table.positions:
                    shares[at, rows] += found
        return shares

    def _blocks(self, placed: Placed) -> Iterator[slice]:
        step = max(_BLOCK_SCORES // len(self.start), 256)
        return (slice(first, first + step) for first in range(0, placed.n_rows, step))

    def _look_up(self, placed: Placed) -> Iterator[tuple[Table, Floats]]:
        """Each table's scores for the rows, in one buffer. Tables that share an axis share work."""
        found, rise = np.empty((2, placed.n_rows, len(self.start)))
        along: dict[tuple[int, bytes], Ints] = {}
        for table, keys in zip(self.tables, self._axes, strict=True):
            first = table.positions[0]
            if len(keys) == 1:
                cells = placed.places[first].astype(np.intp)
            else:
                for key, axis in zip(keys, table.axes, strict=True):
                    if key not in along:
                        along[key] = axis.take(placed.places[key[0]], mode="wrap")
                cells = along[keys[0]].astype(np.promote_types(np.uint16, _index_type(table)))
                for key, size in zip(keys[1:], table.shape[1:], strict=True):
                    cells *= size
                    cells += along[key]
            table.scores.take(cells, axis=0, out=found, mode="wrap")
            if table.slopes is not None:
                table.slopes.take(cells, axis=0, out=rise, mode="wrap")
                rise *= placed.beyond[first, :, None]
                found += rise
            yield table, found

    @cached_property
    def _stack(self) -> "_Stack":
        return _Stack(self.tables)


class _Stack:
    """Tables laid end to end, so that any number of them takes the same few array steps."""

    def __init__(self, tables: Sequence[Table]) -> None:
        offsets = [
            axis.astype(np.intp) * math.prod(table.shape[number + 1 :])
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


def _merged(tables: Sequence[Table], weights: Floats) -> list[Table]:
    """The weighted tables, with one for each grid, and one by place for each attribute's own."""
    merged: dict[object, Table] = {}
    for number in np.flatnonzero(weights):
        table = _weighted(tables[number], weights[number])
        key = tuple(map(_key, table.positions, table.axes))
        if (other := merged.get(key)) is not None:
            slopes = [own for own in (table.slopes, other.slopes) if own is not None]
            summed = np.sum(slopes, axis=0) if slopes else None
            table = replace(table, scores=table.scores + other.scores, slopes=summed)
        merged[key] = table
    return sorted(merged.values(), key=lambda table: table.slopes is None)


def _weighted(table: Table, weight: float) -> Table:
    scores, axes = np.asarray(relative(table.scores), float) * weight, table.axes
    if len(axes) == 1:
        scores, axes = scores[axes[0]], (np.arange(len(axes[0])),)
    axes = tuple(axis.astype(np.uint16 if len(axis) < 2**16 else np.uint32) for axis in axes)
    slopes = None if table.slopes is None else np.asarray(relative(table.slopes), float) * weight
    return Table(table.positions, axes, np.ascontiguousarray(scores), slopes)


def _key(position: int, axis: Ints) -> tuple[int, bytes]:
    return position, axis.tobytes()


def _index_type(table: Table) -> np.dtype[np.integer]:
    return np.min_scalar_type(len(table.scores))


def _starts(lengths: Sequence[int]) -> Ints:
    """Where each of some pieces begins when they are laid end to end."""
    return np.cumsum([0, *lengths], dtype=np.intp)[:-1]
