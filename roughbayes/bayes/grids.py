"""Grids: a score for each cell of one attribute or a few, smoothed over neighbouring cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.axes import Axis, cells_of
from roughbayes.bayes.lesson import N_FOLDS, Lesson
from roughbayes.bayes.losses import REAL

_ROWS_FOR_WIDTH = 5000


@dataclass(frozen=True, eq=False)
class Tally:
    """What each row adds to the sums of its cell, and how such sums become scores."""

    lesson: Lesson
    addends: Floats
    """Shape (sums, rows)."""
    scores: Callable[[Floats, float], Floats]
    """From sums, which it may overwrite, and how hard they are shrunk."""

    @cached_property
    def _by_row(self) -> Floats:
        return np.ascontiguousarray(self.addends.T)

    @cached_property
    def _marks(self) -> sparse.csc_array:
        n_rows = self.lesson.n_rows
        return np.ones(n_rows, REAL), np.arange(n_rows + 1, dtype=np.int32)

    def sums(self, cells: Ints, n_cells: int) -> Floats:
        """Shape (cells, sums). With folds, the sums of each fold stand side by side."""
        if (folds := self.lesson.folds) is not None:
            cells, n_cells = cells * N_FOLDS + folds, n_cells * N_FOLDS
        ones, starts = self._marks
        members = sparse.csc_array((ones, cells.astype(np.int32), starts), (n_cells, len(cells)))
        return members @ self._by_row


def newton_tally(lesson: Lesson, scores: Floats) -> Tally:
    """Σ residual / (Σ curvature + λ): one Newton step in each cell, from the scores so far."""
    loss, n = lesson.loss, len(scores)
    residual, expected = loss.slope(scores)
    usual = loss.shrink / loss.noise

    def step(sums: Floats, shrink: float) -> Floats:
        curvature = np.maximum(sums[n:], 0, out=sums[n:])
        curvature += REAL(shrink * usual)
        return sums[:n] / curvature

    return Tally(lesson, np.vstack([residual, loss.curvature(expected)]), step)


def evidence_tally(lesson: Lesson, strength: float) -> Tally:
    """What the rows of each cell say on their own, whatever any other term has said."""
    loss = lesson.loss

    def evidence(sums: Floats, shrink: float) -> Floats:
        return loss.mean_scores(sums[:-1], sums[-1], strength * shrink)

    return Tally(lesson, np.vstack([loss.truth * loss.weights, loss.weights]), evidence)


class Grid:
    """The sums in the cells of some attributes. Of several ways to smooth and shrink them, it
    keeps that which best matches the tally's residual on rows that are left out."""

    def __init__(
        self,
        positions: tuple[int, ...],
        axes: Sequence[Axis],
        tally: Tally,
        ways: Sequence[tuple[float, float]],
        extra: Floats | None = None,
    ) -> None:
        self.positions, self.axes, self._tally = positions, axes, tally
        self._shape = tuple(axis.size for axis in axes)
        self._n_cells, self._is_held = math.prod(self._shape), False
        self._cells: Ints | None = cells_of(axes, [axis.rows for axis in axes])
        raw = tally.sums(self._cells, self._n_cells)
        self._is_held = any(at in tally.lesson.signs for at in positions)
        best = -math.inf, raw, 0.0
        for width, shrink in ways:
            self._sums, self._shrink = self._smoothed(raw, width, extra), shrink
            if len(ways) > 1 and (gain := self._gain(self._cells[:_ROWS_FOR_WIDTH])) > best[0]:
                best = gain, self._sums, shrink
        if best[0] > -math.inf:
            _, self._sums, self._shrink = best

    @cached_property
    def scores(self) -> Floats:
        """Shape (scores, cells)."""
        along = [(at, axis.n_ranked) for at, axis in zip(self.positions, self.axes, strict=True)]
        free = self._free_scores().reshape(-1, *self._shape)
        return self._tally.lesson.monotone(free, along).reshape(-1, self._n_cells)

    def left_out(self, cells: Ints | None = None, rows: Ints | slice = slice(None)) -> Floats:
        """Some rows' scores without their own share, in their own cells or in the given ones."""
        if cells is None:
            cells, self._cells = self._cells, None
        found = self._free_left_out(cells, rows)
        if self._is_held:
            found += (self.scores - self._free_scores()).take(cells, axis=1)
        return found

    def _free_scores(self) -> Floats:
        return self._tally.scores(self._sums[:, -self._n_cells :].copy(), self._shrink)

    def _free_left_out(self, cells: Ints, rows: Ints | slice) -> Floats:
        if (folds := self._tally.lesson.folds) is not None:
            others = self._sums.take(folds[rows] * self._n_cells + cells, axis=1)
        else:
            others = self._sums.take(cells, axis=1)
            others -= self._tally.addends[:, rows]
        return self._tally.scores(others, self._shrink)

    def _gain(self, cells: Ints) -> float:
        found = self._free_left_out(cells, slice(len(cells)))
        residual, curvature = np.split(self._tally.addends[:, : len(cells)], 2)
        return float(np.vdot(found, residual) / np.sqrt(np.vdot(found * curvature, found) + 1e-9))

    def _smoothed(self, raw: Floats, width: float, extra: Floats | None) -> Floats:
        """Shape (sums, cells). With folds, the sums outside each fold come before the whole."""
        n_sums, sums = raw.shape[1], raw
        for axis in self.axes:  # each product moves the leading axis to the end
            sums = sums.reshape(axis.size, -1)
            if axis.n_ranked > 2 or axis.size <= 64:
                sums = sums.T @ axis.kernel(width)
            else:
                sums = np.vstack([sums[:-1], sums.sum(axis=0)]).T
        sums = sums.reshape(-1, n_sums, self._n_cells)
        if len(sums) > 1:
            whole = sums.sum(axis=0, keepdims=True)
            sums = np.concatenate([whole - sums, whole])
        if extra is not None:
            sums = sums + extra
        return sums.swapaxes(0, 1).reshape(n_sums, -1)
