"""The axes of grids: an attribute's places, joined into a few groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.knots import Ruled
from roughbayes.bayes.lesson import N_FOLDS, Lesson
from roughbayes.bayes.losses import REAL

_FINENESS = (24, 16, 12, 8, 6, 5, 4, 3, 2)
_MORE_FOR_LEVELS = 3  # levels have no neighbours to borrow from, so joining them loses more
_LEVEL_SHRINK = 5.0
_SMALL_AXIS = 80


@dataclass(frozen=True, eq=False)
class Axis:
    """The last group is for an unknown value."""

    groups: Ints
    """For each place."""
    rows: Ints
    """For each training row."""
    n_ranked: int
    """How many of the first groups are in order."""
    size: int

    def smooth(self, sums: Floats, width: float) -> Floats:
        """From sums as (groups, anything) to smoothed ones as (anything, groups)."""
        n_ranked = self.n_ranked if width else 0
        if n_ranked or self.size <= _SMALL_AXIS:
            return sums.T @ _kernel(n_ranked, self.size, width)
        return np.vstack([sums[:-1], sums.sum(axis=0)]).T


@lru_cache(maxsize=1024)
def _kernel(n_ranked: int, size: int, width: float) -> Floats:
    """Column i weighs each group's sums for group i. An unknown value draws on them all."""
    kernel = np.eye(size, dtype=REAL)
    if n_ranked > 2:
        along = np.arange(n_ranked) / n_ranked / width
        kernel[:n_ranked, :n_ranked] = np.exp(-0.5 * np.minimum((along[:, None] - along) ** 2, 30))
    kernel[:, -1] = 1
    return kernel


def cells_of(axes: Sequence[Axis], groups: Sequence[Ints]) -> Ints:
    """Each row's cell, from its group along each axis."""
    cells: Ints = groups[0].astype(
        np.uint16 if math.prod(a.size for a in axes) < 2**16 else np.intp
    )
    for axis, own in zip(axes[1:], groups[1:], strict=True):
        cells *= axis.size
        cells += own
    return cells.astype(np.intp, copy=False)


class Axes:
    """Each attribute's axes, at any fineness."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._made: dict[tuple[int, int], Axis] = {}
        self._more = [1 if a.attribute.is_ordered else _MORE_FOR_LEVELS for a in lesson.attributes]

    def __len__(self) -> int:
        return len(self._more)

    def get(self, at: int, fineness: int) -> Axis:
        key = at, self._n_groups(at, fineness)
        if key not in self._made:
            self._made[key] = self._axis(*key)
        return self._made[key]

    def finest(self, positions: Sequence[int], most_cells: int) -> list[Axis] | None:
        for fineness in _FINENESS:
            if math.prod(self._n_groups(at, fineness) + 1 for at in positions) <= most_cells:
                return [self.get(at, fineness) for at in positions]
        return None

    def _n_groups(self, at: int, fineness: int) -> int:
        return min(fineness * self._more[at], self.lesson.resolutions[at])

    def _axis(self, at: int, n_groups: int) -> Axis:
        own = self.lesson.attributes[at]
        groups, rows = np.empty(len(own.rows), np.intp), None
        if own.attribute.is_ordered:
            ranked = _even_groups(own.rows[: own.n_ranked], n_groups)
        elif n_groups == self.lesson.resolutions[at]:
            ranked = np.arange(own.n_ranked)
        else:
            ranked, rows = self._like_levels(own, n_groups)
        groups[: own.n_ranked], n_ranked = ranked, int(ranked.max()) + 1
        if own.n_steps:
            groups[own.names] = ranked[(own.name_shares.cumsum(axis=1) < 0.5).sum(axis=1)]
        groups[own.names.stop :] = n_ranked + np.arange(len(groups) - own.names.stop)
        found = groups.astype(np.min_scalar_type(groups[-1])).take(own.places)
        if rows is not None:
            np.copyto(found, rows.clip(0, n_ranked - 1), "unsafe", own.places < own.n_ranked)
        return Axis(groups, found, n_ranked * own.attribute.is_ordered, int(groups[-1]) + 1)

    def _like_levels(self, own: Ruled, n_groups: int) -> tuple[Ints, Ints]:
        """The group of each level, by its mean decision; and of each row, by its level's mean
        outside the row's fold. A rare level would otherwise give its own rows' decisions away."""
        loss, n_places = self.lesson.loss, len(own.rows)
        folds = self.lesson.folds
        folds = np.arange(len(own.places)) % N_FOLDS if folds is None else folds
        cells = folds * n_places + own.places
        tallies = np.vstack([(loss.truth - loss.mean) * loss.weights, loss.weights])
        by_fold = np.array([np.bincount(cells, row, N_FOLDS * n_places) for row in tallies])
        by_fold = by_fold.reshape(len(tallies), N_FOLDS, n_places)
        whole = by_fold.sum(axis=1, keepdims=True)
        sums = np.concatenate([whole - by_fold, whole], axis=1)
        spread = whole[:-1, 0] / np.sqrt(whole[-1] + _LEVEL_SHRINK)
        main = np.linalg.eigh(spread @ spread.T)[1][:, -1]
        means = np.tensordot(main, sums[:-1], 1) / (sums[-1] + _LEVEL_SHRINK)
        order = np.argsort(means[-1, : own.n_ranked], kind="stable")
        steps = np.flatnonzero(np.diff(_even_groups(own.rows[order], n_groups)))
        borders = np.unique((means[-1, order[steps]] + means[-1, order[steps + 1]]) / 2)
        groups = borders.searchsorted(means)
        return groups[-1, : own.n_ranked], groups.ravel().take(cells)


def _even_groups(rows: Floats, n_groups: int) -> Ints:
    """Runs of places with about as many rows each. No one place takes more than a group's share."""
    if np.count_nonzero(rows) <= n_groups:
        return np.maximum(np.cumsum(rows > 0) - 1, 0)
    for _ in range(2):
        rows = np.minimum(rows, rows.sum() / n_groups)
    middles = (np.cumsum(rows) - rows / 2) / rows.sum()
    groups = np.minimum(middles * n_groups, n_groups - 1).astype(np.intp)
    return np.cumsum(np.diff(groups, prepend=groups[0]) > 0)
