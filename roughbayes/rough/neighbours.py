"""Fuzzy-rough memberships of rows in each class, from their nearest rows of each class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.choices import Combination
from roughbayes.errors import SpecError, check_count, suggest
from roughbayes.rough.gauges import KNOWN, Cloud

MOST_NEIGHBOURS = 1000
_DISTANCES_AT_ONCE = 2**22
_ROWS_A_CLASS_FOR_A_TREE = 250
"""Times 2 for each attribute: from there on, a k-d tree beats comparing with every row."""


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Rows in order of class, and how to be near them."""

    pool: Cloud
    sizes: Ints
    k: int
    combine: Combination

    @classmethod
    def of(
        cls, cloud: Cloud, classes: Ints, n_classes: int, k: int, combine: Combination
    ) -> Neighbours:
        pool = cloud.take(classes.argsort(kind="stable"))
        return cls(pool, np.bincount(classes, minlength=n_classes), k, combine)

    def memberships(self, rows: Cloud) -> tuple[Floats, Floats]:
        """Lower and upper, each as (rows, classes)."""
        lower, upper = np.empty((2, rows.n_rows, len(self.sizes)))
        step = max(_DISTANCES_AT_ONCE // (len(self.sizes) * self.k), 1)
        for start in range(0, rows.n_rows, step):
            some = np.arange(start, min(start + step, rows.n_rows))
            lower[some], upper[some] = self._averaged(self._nearest(rows.take(some)))
        return lower, upper

    def _nearest(self, rows: Cloud) -> Floats:
        """Shape (rows, classes, k): the least distances, rising; infinite past a class's size."""
        nearest = np.full((rows.n_rows, len(self.sizes), self.k), np.inf, np.float32)
        by_tree = np.full(rows.n_rows, bool(self._trees))
        for states in (own.states for own in rows.points if own.states is not None):
            by_tree &= states == KNOWN
        if by_tree.any():
            places = np.column_stack([own.places[by_tree] for own in rows.points])
            power = np.inf if self.combine == "least" else 1
            for code, tree in enumerate(self._trees):
                nearest[by_tree, code] = tree.query(places, range(1, self.k + 1), p=power)[0]
        left = np.flatnonzero(~by_tree)
        for some, distances, _ in rows.take(left).blocks(self.pool, self.combine):
            for code, members in enumerate(self._members):
                own = distances[:, members]
                if own.shape[1] > self.k == 1:
                    own = own.min(axis=1, keepdims=True)
                elif own.shape[1] > self.k:
                    own.partition(self.k - 1)
                nearest[left[some], code, : own.shape[1]] = own[:, : self.k]
        nearest.sort()
        total = sum(gauge.weight for gauge in rows.gauges) if self.combine == "mean" else 1
        return nearest / np.float32(total or 1)

    def _averaged(self, nearest: Floats) -> tuple[Floats, Floats]:
        """A class has at most k of the 2k nearest rows, so its k nearest others are among them."""
        flat = nearest.reshape(len(nearest), -1)
        order = flat.argsort()[:, : 2 * self.k]
        leading, owners = np.take_along_axis(flat, order, axis=1), order // self.k
        lower, upper = np.ones(nearest.shape[:2]), np.zeros(nearest.shape[:2])
        for code, size in enumerate(self.sizes.tolist()):
            if size:
                upper[:, code] = 1 - _ordered_mean(nearest[:, code, :size])
            if n_others := min(self.pool.n_rows - size, self.k):
                others = np.sort(np.where(owners == code, np.inf, leading))
                lower[:, code] = _ordered_mean(others[:, :n_others])
        return lower, upper

    @cached_property
    def _members(self) -> list[slice]:
        ends = self.sizes.cumsum().tolist()
        return [slice(*pair) for pair in zip([0, *ends[:-1]], ends, strict=True)]

    @cached_property
    def _trees(self) -> list[Any]:
        gauges, points = self.pool.gauges, self.pool.points
        is_plain = all(one.is_line for one in gauges) and all(own.states is None for own in points)
        enough = len(self.sizes) * _ROWS_A_CLASS_FOR_A_TREE * 2 ** len(gauges)
        if not (gauges and is_plain and self.pool.n_rows > enough):
            return []
        from scipy.spatial import KDTree

        places = np.column_stack([own.places for own in points])
        return [KDTree(places[members]) for members in self._members]


def _ordered_mean(distances: Floats) -> Floats:
    """The i-th nearest has a weight of 1/i."""
    weights = 1 / np.arange(1, distances.shape[1] + 1)
    return np.divide((distances * weights).sum(axis=1), weights.sum())


def as_neighbours(weights: Floats | None, n_rows: int, k: int) -> Ints:
    """Each row as often as its rounded weight says, from once up to all k of the nearest."""
    if weights is None:
        return np.arange(n_rows)
    return np.repeat(np.arange(n_rows), np.rint(weights).clip(1, k).astype(np.intp))


def check_nearness(combine: str, neighbours: int) -> None:
    if combine not in get_args(Combination):
        raise SpecError(f"combine cannot be {combine!r}. {suggest(combine, get_args(Combination))}")
    check_count("neighbours", neighbours, most=MOST_NEIGHBOURS)
