"""Grids: a score for each cell of one attribute or a few, smoothed over neighbouring cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.axes import Axis, cells_of
from roughbayes.bayes.lesson import N_FOLDS, Lesson
from roughbayes.bayes.losses import REAL

_SCORES_FOR_CHOICE = 10_000


@dataclass(frozen=True, eq=False)
class Summands:
    """What each row adds to the sums of its cell, and how such sums become scores."""

    lesson: Lesson
    addends: Floats
    """Shape (sums, rows)."""
    scores: Callable[[Floats, float], Floats]
    """From sums, which it may overwrite, and how hard they are shrunk."""

    @cached_property
    def _doubles(self) -> Floats:
        return self.addends.astype(float)

    def sums(self, cells: Ints, n_cells: int) -> Floats:
        """Shape (sums, cells). With folds, the cells of one fold come after those of another."""
        if (folds := self.lesson.folds) is not None:
            cells, n_cells = folds * n_cells + cells, N_FOLDS * n_cells
        sums = np.empty((len(self.addends), n_cells), REAL)
        for addends, row in zip(self._doubles, sums, strict=True):
            row[:] = np.bincount(cells, addends, n_cells)
        return sums


def newton_summands(lesson: Lesson, scores: Floats) -> Summands:
    """Σ residual / (Σ curvature + λ): one Newton step in each cell, from the scores so far."""
    loss, n = lesson.loss, len(scores)
    residual, expected = loss.slope(scores)
    usual = loss.shrink / loss.noise

    def step(sums: Floats, shrink: float) -> Floats:
        curvature = np.maximum(sums[n:], 0, out=sums[n:])
        curvature += REAL(shrink * usual)
        return sums[:n] / curvature

    return Summands(lesson, np.vstack([residual, loss.curvature(expected)]), step)


def evidence_summands(lesson: Lesson) -> Summands:
    """What the rows of each cell say on their own, whatever any other term has said."""
    loss = lesson.loss
    strength = lesson.m or max(len(loss.truth), 2) ** 0.5

    def evidence(sums: Floats, shrink: float) -> Floats:
        return loss.mean_scores(sums[:-1], sums[-1], strength * shrink)

    return Summands(lesson, np.vstack([loss.truth * loss.weights, loss.weights]), evidence)


class Grid:
    """The sums in the cells of some attributes.

    Each of `ways` is a width to smooth by and a factor to shrink by. Of several, it keeps the one
    whose left-out scores best match the residual of Newton summands.
    """

    def __init__(
        self,
        positions: tuple[int, ...],
        axes: Sequence[Axis],
        summands: Summands,
        ways: Sequence[tuple[float, float]],
    ) -> None:
        self.positions, self.axes, self._summands = positions, axes, summands
        self._n_cells = math.prod(axis.size for axis in axes)
        cells = self._own_cells()
        raw = summands.sums(cells, self._n_cells)
        smoothed = {width: self._smoothed(raw, width) for width in dict(ways)}
        some = cells[: max(2 * _SCORES_FOR_CHOICE // len(raw), 2000)]
        width, self._shrink = ways[0]
        if len(ways) > 1:
            width, self._shrink = max(ways, key=lambda w: self._gain(smoothed[w[0]], w[1], some))
        self._sums = smoothed[width]

    @cached_property
    def scores(self) -> Floats:
        """Shape (scores, cells)."""
        along = [(at, axis.n_ranked) for at, axis in zip(self.positions, self.axes, strict=True)]
        free = self._free_scores().reshape(-1, *(axis.size for axis in self.axes))
        return self._summands.lesson.monotone(free, along).reshape(-1, self._n_cells)

    def left_out(self, cells: Ints | None = None, rows: Ints | slice = slice(None)) -> Floats:
        """Some rows' scores without their own share, in their own cells or in the given ones."""
        cells = self._own_cells() if cells is None else cells
        found = self._summands.scores(self._others(self._sums, cells, rows), self._shrink)
        if any(at in self._summands.lesson.signs for at in self.positions):
            found += (self.scores - self._free_scores()).take(cells, axis=1)
        return found

    def _own_cells(self) -> Ints:
        return cells_of(self.axes, [axis.rows for axis in self.axes])

    def _free_scores(self) -> Floats:
        return self._summands.scores(self._sums[:, -self._n_cells :].copy(), self._shrink)

    def _others(self, sums: Floats, cells: Ints, rows: Ints | slice) -> Floats:
        """For each of some rows, the sums of its cell without that row, or without its fold."""
        if (folds := self._summands.lesson.folds) is not None:
            return sums.take(folds[rows] * self._n_cells + cells, axis=1, mode="wrap")
        others = sums.take(cells, axis=1, mode="wrap")
        others -= self._summands.addends[:, rows]
        return others

    def _gain(self, sums: Floats, shrink: float, cells: Ints) -> float:
        found = self._summands.scores(self._others(sums, cells, slice(len(cells))), shrink)
        addends = self._summands.addends[:, : len(cells)]
        match = np.einsum("kn,kn", found, addends[: len(found)])
        return float(match / np.sqrt(np.vdot(found * addends[len(found) :], found) + 1e-9))

    def _smoothed(self, raw: Floats, width: float) -> Floats:
        """Shape (sums, cells). With folds, the sums outside each fold come before the whole."""
        sums: Floats = raw.reshape(-1, self._n_cells).T
        for axis in self.axes:
            sums = axis.smooth(sums.reshape(axis.size, -1), width)
        sums = sums.reshape(len(raw), -1, self._n_cells)
        if sums.shape[1] > 1:
            whole = sums.sum(axis=1, keepdims=True)
            sums = np.concatenate([whole - sums, whole], axis=1)
        return np.ascontiguousarray(sums).reshape(len(raw), -1)
