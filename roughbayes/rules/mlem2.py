"""MLEM2 (Grzymała-Busse, 2002): LEM2 whose conditions on a number are the sides of its cuts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.rough.characteristic import counted
from roughbayes.rough.relation import ANY, FIRST, LOST, check_size
from roughbayes.rules.lem2 import ValuePairs, certain_and_possible, in_order, ways_of, whole_weights
from roughbayes.rules.minimal import Cover
from roughbayes.rules.rule import Rule
from roughbayes.rules.sides import Demand, Scales, Sides
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 50_000**2 * 20
"""Rows² × attributes."""
MOST_ROWS_FOR_SINGLE_STEPS = 1000


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    """As LEM2, on the raw values of each number whose classes the spec does not give."""
    check_size("MLEM2", len(system), len(system.attributes), MOST_COMPARISONS)
    if not system.attributes:
        return []
    scales = Scales(counted(replace(system, settings=settings)), raw=True)
    sides = Sides(scales, ways_of(scales, with_cuts=True))
    cover = Cover(sides)
    return in_order(certain_and_possible(sides, cover, _BoxSearch(sides, cover).premises), settings)


class _Box(NamedTuple):
    """A premise in the making, and what is still inside it."""

    demands: dict[int, int]
    """Side → level, in the order in which they were last tightened."""
    rows: Ints
    levels: Ints
    """Those of `rows`, by side."""
    strangers: Ints
    """The levels of the outsiders, by side."""

    @property
    def is_pure(self) -> bool:
        return bool(self.demands) and not self.strangers.shape[1]


class _BoxSearch:
    """LEM2 takes the demand that the most open rows meet, and of those the one with fewest rows.

    With cuts, that is first each demand that loses no open row, which closes the box round them,
    and then a cut that sheds as few as can be, mostly one. On a long table a step sheds half the
    rows instead, by the cut whose block has the highest share of open rows. When that shuts out
    every outsider, the step is taken back and tried at half the size.
    """

    def __init__(self, sides: Sides, cover: Cover) -> None:
        self.sides, self.pairs, self.sizes = sides, ValuePairs(sides, cover), sides.block_sizes()
        self.levels, self.is_ordered = sides.relation.levels, sides.relation.is_ordered
        self.cut_sides = np.flatnonzero(self.is_ordered)
        self.has_plain, self.has_any = not self.is_ordered.all(), (self.levels == ANY).any()
        weights = whole_weights(sides)
        self.weights = np.ones(len(sides.relation)) if weights is None else weights
        self.is_long = len(sides.relation) > MOST_ROWS_FOR_SINGLE_STEPS

    def premises(self, is_open: Mask, is_outside: Mask) -> Iterator[list[Demand]]:
        strangers = self.levels.compress(is_outside, axis=1)
        while len(rows := np.flatnonzero(is_open)):
            box = self._grown(_Box({}, rows, self.levels.take(rows, axis=1), strangers))
            if not box.demands:
                return
            yield [Demand(*pair) for pair in box.demands.items()]

    def _grown(self, box: _Box) -> _Box:
        box, stride = self._closed(box), len(box.rows) if self.is_long else 1
        while not box.is_pure:
            stride = max(min(stride, len(box.rows) // 2), 1)
            demand = self._best(box, stride)
            smaller = None if demand is None else self._closed(self._narrowed(box, demand))
            if stride > 1 and (smaller is None or smaller.is_pure):
                stride //= 2
            elif smaller is None:
                break
            else:
                box = smaller
        return box

    def _best(self, box: _Box, stride: int) -> Demand | None:
        """Of each side's loosest cut that sheds `stride` rows, and the best pair: the best."""
        weights, sides = self.weights[box.rows], self.cut_sides
        own = box.levels[sides] if self.has_plain else box.levels
        shed = own.min(axis=1) if stride == 1 else np.partition(own, stride - 1)[:, stride - 1]
        is_kept = own > np.maximum(shed, FIRST)[:, None]
        kept = is_kept @ weights
        levels = own.min(axis=1, where=is_kept, initial=np.iinfo(own.dtype).max)
        if self.has_plain:
            counts = self.pairs.count(box.rows)
            counts[counts == weights.sum()] = 0
            if counts[best := int(counts.argmax())]:
                side, level = self.pairs.demands[best]
                sides, levels = np.append(sides, side), np.append(levels, np.intp(level))
                kept = np.append(kept, counts[best])
        if not kept.any():
            return None
        sizes = self.sizes.take(self.sides.starts[sides] + levels, mode="clip")
        merit = kept if stride == 1 else kept / np.maximum(sizes, 1e-9)
        best = int(np.lexsort((sides, sizes, -merit))[0])
        return Demand(int(sides[best]), int(levels[best]))

    def _narrowed(self, box: _Box, demand: Demand) -> _Box:
        stays = self.sides.meets(demand, box.rows)
        box = box._replace(rows=box.rows[stays], levels=box.levels.compress(stays, axis=1))
        return self._with(box, np.array([demand.side]), np.array([demand.level], box.levels.dtype))

    def _closed(self, box: _Box) -> _Box:
        """With the demands that lose no open row, rarest first."""
        if box.is_pure:
            return box
        levels, met = box.levels.min(axis=1), np.where(self.is_ordered, FIRST, ANY)
        met[[*box.demands]] = [*box.demands.values()]
        if self.has_plain:
            levels[~self.is_ordered & (levels < box.levels.max(axis=1))] = LOST
        sides = np.flatnonzero(levels > met)
        sides = sides[self.sizes[self.sides.starts[sides] + levels[sides]].argsort(kind="stable")]
        return self._with(box, sides, levels[sides]) if len(sides) else box

    def _with(self, box: _Box, sides: Ints, levels: Ints) -> _Box:
        """With these demands in turn, until no outsider is left."""
        offered = box.strangers[sides]
        passes = offered >= levels[:, None]
        if self.has_plain:
            passes &= self.is_ordered[sides, None] | (offered == levels[:, None])
        if self.has_any:
            passes |= offered == ANY
        stays, n_taken = passes.all(axis=0), len(sides)
        if not stays.any():
            n_taken = int(passes.argmin(axis=0).max(initial=0)) + 1
        taken = dict(zip(sides[:n_taken].tolist(), levels[:n_taken].tolist(), strict=True))
        demands = {side: level for side, level in box.demands.items() if side not in taken} | taken
        return box._replace(demands=demands, strangers=box.strangers.compress(stays, axis=1))
