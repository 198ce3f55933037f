"""A beam search for regions that are empty beyond chance, on a coarse grid of each attribute."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.picking import greatest
from roughbayes.scoring.gaps import GapSpan
from roughbayes.system.attribute import Attribute
from roughbayes.system.bitset import Bits, pack, size

FALSE_ALARM = 0.05
"""The most often that a table of independent columns gives any gap."""
MOST_SEARCHED = 50
FEWEST_LEVEL_ROWS = 10
"""A rarer level is in no gap: it is absent from most places, and may name someone."""
_BEAMS = {2: 300, 3: 60, 4: 0}
"""For each number of conditions, how many of the thinnest regions take one more."""
_NEARLY_EMPTY = 2  # so many rows are expected for each one there is
_MOST_NEARLY_EMPTY = 50
_CORNER_SHARE = 0.27
_BINS = 8
_MOST_LEVELS = 30
_MOST_LEVELS_TO_PAIR = 6
_ROWS_FOR_BINS = 4096
_WORDS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class _Axis:
    """An attribute in a few bins, and the sets of bins that are tried as conditions."""

    position: int
    attribute: Attribute
    marks: Array
    """Where each bin but the first begins; or, for nominal levels, the class of each bin."""
    bins: Bits
    tried: Mask
    """Shape (conditions, bins)."""

    def span(self, condition: int) -> GapSpan:
        bins = np.flatnonzero(self.tried[condition])
        if not self.attribute.is_ordered:
            return GapSpan(self.position, self.attribute, classes=tuple(self.marks[bins].tolist()))
        edges = [-math.inf, *self.marks.tolist(), math.inf]
        low, high = edges[bins[0]], edges[bins[-1] + 1]
        if self.attribute.column.is_measured:
            return GapSpan(self.position, self.attribute).between(low, high)
        classes = (code for code in range(self.attribute.n_classes) if low <= code < high)
        return GapSpan(self.position, self.attribute, classes=tuple(classes))


def _axis(position: int, attribute: Attribute, values: Array) -> _Axis:
    if not attribute.column.is_measured:
        values = attribute.encode(values)
    if not attribute.is_ordered:
        # The pooled class is left out: it stands for levels that were never seen, too.
        counts = np.bincount(values, minlength=attribute.n_classes)
        counts = counts[: attribute.n_classes - attribute.is_pooled]
        n_common = min(np.count_nonzero(counts >= FEWEST_LEVEL_ROWS), _MOST_LEVELS)
        marks = np.sort(np.argsort(-counts, kind="stable")[:n_common]).astype(values.dtype)
        return _Axis(position, attribute, marks, pack(values == marks[:, None]), _sets(len(marks)))
    if not attribute.column.is_measured:
        values = np.where(values < attribute.n_classes, values, np.nan)
    marks = _even_cuts(values[:: -(-len(values) // _ROWS_FOR_BINS)])
    bins = pack(values >= np.append(-np.inf, marks)[:, None])
    bins[:-1] ^= bins[1:]
    return _Axis(position, attribute, marks, bins, _runs(len(bins)))


def _even_cuts(values: Floats) -> Floats:
    """Values that begin bins of about equal size, as far as ties allow."""
    ordered = np.sort(values[~np.isnan(values)])
    starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    if len(starts) >= _BINS:
        wanted = np.arange(1, _BINS) * (len(ordered) / _BINS)
        starts = np.unique(starts[((starts[1:] + starts[:-1]) / 2).searchsorted(wanted)])
    return ordered[starts]


@cache
def _runs(n_bins: int) -> Mask:
    """Those from either end, and the short ones between."""
    ends = [
        (first, stop)
        for first, stop in combinations(range(n_bins + 1), 2)
        if stop - first < n_bins and (first == 0 or stop == n_bins or stop - first == 2)
    ]
    ends += [(1, 2)] * (n_bins == 3)
    first, stop = np.array(ends, int).reshape(-1, 2).T[:, :, None]
    return (first <= np.arange(n_bins)) & (np.arange(n_bins) < stop)


@cache
def _sets(n_bins: int) -> Mask:
    """Each level; and of a few levels also each two, and all but one."""
    sizes = {1, min(2, n_bins - 1), n_bins - 1} if n_bins <= _MOST_LEVELS_TO_PAIR else {1}
    sets = [own for n in sorted(sizes) if n > 0 for own in combinations(range(n_bins), n)]
    return np.array([[at in own for at in range(n_bins)] for own in sets]).reshape(
        len(sets), n_bins
    )


class Region(NamedTuple):
    spans: tuple[GapSpan, ...]
    is_empty: bool
    least_share: float
    """How much of it must be left, once it is trimmed of its rows, to beat chance still."""


def find_regions(
    attributes: Sequence[Attribute], columns: Sequence[Array], n_corners: int
) -> Iterator[Region]:
    """Those that chance does not explain: the empty ones, then the nearly empty. Many overlap.

    A gap where rows are dense leaves no pair of its conditions thin. So `n_corners` other pairs
    take a third condition too; fewer, if there are many rows.
    """
    by_name = sorted(range(len(attributes)), key=lambda at: attributes[at].name)
    axes = [_axis(at, attributes[at], columns[at]) for at in by_name]
    axes = _most_dependent([axis for axis in axes if len(axis.tried)])
    if len(axes) < 2:
        return
    grid = _Grid(axes)
    found: list[tuple[bool, float, float, list[int]]] = []
    parents: Ints = np.arange(len(grid.owner))[:, None]
    for n_conditions, beam in _BEAMS.items():
        if n_conditions > len(axes) or not len(parents):
            break
        least = grid.least_surprise(n_conditions)
        regions, parents = grid.extend(parents, least, beam)
        if n_conditions == 2:
            share = min(_ROWS_FOR_BINS / len(columns[0]), 1)
            parents = np.vstack([parents, grid.corners(round(n_corners * share), least)])
        rows, expected = grid.count(regions)
        surprise = _surprise(rows, expected)
        beats = np.flatnonzero(surprise >= least)
        facts = (rows[beats] > 0, -surprise[beats], least / expected[beats], regions[beats])
        found += zip(*(own.tolist() for own in facts), strict=True)
    spans = cache(grid.span)
    for has_rows, _, least_share, conditions in sorted(found):
        yield Region(tuple(map(spans, conditions)), not has_rows, least_share)


def _surprise(rows: Array, expected: Floats) -> Floats:
    """So few rows have a chance under exp(−surprise), by Chernoff's bound. Of none, it is e."""
    rows = np.minimum(rows, expected)
    return expected - rows - rows * np.log((expected + 1e-9) / (rows + 1e-9))


def _most_dependent(axes: list[_Axis]) -> list[_Axis]:
    """Of too many attributes, those whose lower half best tells another's."""
    if len(axes) <= MOST_SEARCHED:
        return axes
    words = _ROWS_FOR_BINS // 64
    halves = np.array([axis.bins[: -(-len(axis.bins) // 2), :words].sum(axis=0) for axis in axes])
    known = np.array([axis.bins[:, :words].sum(axis=0) for axis in axes])
    n_rows, each = size(known).max(), size(halves)
    spread = np.sqrt(each * (n_rows - each) + 1)
    ties = abs(_overlaps(halves, halves) * n_rows - np.outer(each, each)) / np.outer(spread, spread)
    np.fill_diagonal(ties, 0)
    return [axes[at] for at in sorted(np.argsort(-ties.max(axis=1), kind="stable")[:MOST_SEARCHED])]


class _Grid:
    """The bins and the conditions of all the axes, each numbered in one run."""

    def __init__(self, axes: list[_Axis]) -> None:
        self._axes = axes
        n_tried, n_bins = np.array([axis.tried.shape for axis in axes]).T
        self.owner = np.repeat(np.arange(len(axes)), n_tried)
        self._first_bins = n_bins.cumsum() - n_bins
        self._firsts = n_tried.cumsum() - n_tried
        self._bins = np.vstack([axis.bins for axis in axes])
        self._members = np.zeros((len(self._bins), len(self.owner)), np.float32)
        for axis, bin_, first in zip(axes, self._first_bins, self._firsts, strict=True):
            self._members[bin_ : bin_ + len(axis.bins), first : first + len(axis.tried)] = (
                axis.tried.T
            )
        # An axis's bins share no row, so their sum is their union.
        self._covers = np.vstack([axis.tried @ axis.bins for axis in axes])
        self._known = np.add.reduceat(self._bins, self._first_bins)
        self._shares = size(self._covers) / np.maximum(size(self._known), 1)[self.owner]
        self._pairs: Floats = np.empty((0, 0))  # the rows of each two conditions, once counted
        self._n_regions = abs(np.poly(n_tried))  # its coefficients count the ways to choose

    def span(self, condition: int) -> GapSpan:
        axis = self.owner[condition]
        return self._axes[axis].span(condition - self._firsts[axis])

    def least_surprise(self, n_conditions: int) -> float:
        """What it takes to beat the best that chance makes of all such regions."""
        return math.log(self._n_regions[n_conditions] * len(_BEAMS) / FALSE_ALARM)

    def corners(self, n: int, least: float) -> Ints:
        """Pairs of conditions that each hold about a quarter of the rows, at an end if possible."""
        is_inner = [
            axis.attribute.is_ordered & ~axis.tried[:, [0, -1]].any(1) for axis in self._axes
        ]
        oddness = abs(self._shares - _CORNER_SHARE) + np.concatenate(is_inner) / 8
        firsts, seconds = np.nonzero((self.owner[:, None] < self.owner) & (self._pairs >= least))
        best = greatest(-oddness[firsts] - oddness[seconds], n)[0]
        return np.column_stack([firsts[best], seconds[best]])

    def extend(self, parents: Ints, least: float, beam: int) -> tuple[Ints, Ints]:
        """Add a condition to each region. Gives those that are all but empty, and the thinnest."""
        in_bins = _overlaps(np.bitwise_and.reduce(self._covers[parents], axis=1), self._bins)
        known = np.add.reduceat(in_bins, self._first_bins, axis=1)
        np.put_along_axis(known, self.owner[parents], 0, axis=1)
        expected = known.take(self.owner, axis=1) * self._shares.astype(np.float32)
        rows = in_bins @ self._members
        if parents.shape[1] == 1:
            self._pairs = rows
        elif parents.shape[1] == 2:  # or any third condition would do beside a thin pair
            for kept, apart in (parents.T, parents.T[::-1]):
                shares = self._shares[apart, None].astype(np.float32)
                np.minimum(expected, self._pairs[kept] * shares, out=expected)
        bare = np.flatnonzero(expected >= least + _NEARLY_EMPTY * rows)
        surprise = _surprise(rows.take(bare), expected.take(bare))
        is_empty = rows.take(bare) == 0
        nearly = bare[~is_empty][greatest(surprise[~is_empty], _MOST_NEARLY_EMPTY)[0]]
        empty = self._joined(parents, np.append(bare[is_empty], nearly))
        if not beam:
            return empty, parents[:0]
        thinness = ((expected - rows) / np.sqrt(expected + 1)).ravel()
        thin = np.flatnonzero((thinness > 0) & (rows >= least).ravel())
        return empty, self._joined(parents, thin[greatest(thinness[thin], beam)[0]])

    def _joined(self, parents: Ints, cells: Ints) -> Ints:
        which, added = np.divmod(cells, len(self.owner))
        regions = np.sort(np.column_stack([parents[which], added]), axis=1)
        keys = np.ravel_multi_index(tuple(regions.T), [len(self.owner)] * regions.shape[1])
        return regions[np.unique(keys, return_index=True)[1]]

    def count(self, regions: Ints) -> tuple[Floats, Floats]:
        """The rows that each holds, and those expected."""
        rows, expected = np.empty((2, len(regions)))
        step = max(_WORDS_AT_ONCE // 8 // self._bins.shape[1], 1)
        for start in range(0, len(regions), step):
            block = slice(start, start + step)
            covers, known = (
                self._covers[regions[block].T],
                self._known[self.owner[regions[block].T]],
            )
            rows[block] = size(np.bitwise_and.reduce(covers))
            expected[block] = least_product(covers, known)
        return rows, expected


def least_product(covers: Bits, known: Bits) -> Floats:
    """The rows expected where some conditions meet: the least that any two parts of them give.

    The conditions lie along the first axis. Only rows that are known in all of them count, or a
    question that was put to few would leave gaps among the others.
    """
    counted = np.bitwise_and.reduce(known)
    parts = [counted]
    for cover in covers:
        parts += [part & cover for part in parts]
    counts = size(np.array(parts))
    return (counts * counts[::-1])[1:-1].min(axis=0) / np.maximum(counts[0], 1)


def _overlaps(some: Bits, others: Bits) -> Floats:
    """How many rows each of some sets shares with each of the others."""
    shared = np.empty((len(some), len(others)), np.float32)
    step = max(_WORDS_AT_ONCE // others.size, 1)
    for start in range(0, len(some), step):
        shared[start : start + step] = size(some[start : start + step, None] & others)
    return shared
