"""Beam search for √(share of rows) × (mean in the group − mean overall), group after group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.rules.bittable import BitTable, Premise, narrowed
from roughbayes.rules.chance import BITS_PER_SQUARED_ERROR, MARGIN_BITS, contrast
from roughbayes.rules.splits import Splits, can_split
from roughbayes.system.bitset import Bits

_MOST_CONDITIONS = 3
_MOST_OVERLAP = 0.45
_WIDTH = 3
_WEIGHT_IF_COVERED = (1.0, 0.6, 0.4)  # by no earlier group, by one, and by more
_PRICE_FACTOR = 2
_KEPT_PER_CONDITION = 0.985  # a condition must improve a group visibly, however long the table
_FEWEST_ROWS = 5


def different_groups(table: BitTable, values: Floats) -> Iterator[Premise]:
    """Groups in which a figure of the strata is high. Rows count for less once they are covered."""
    if can_split(table):
        beam = _Beam(table, values)
        for is_strict in (True, False):
            beam.is_strict = is_strict
            while premise := beam.best():
                yield premise
                beam.choose(premise)


def one_condition_beats_chance(table: BitTable, values: Floats) -> bool:
    """Whether the figure is higher under some one condition than the best of so many would be."""
    if not can_split(table):
        return False
    splits, by_word = Splits(table), table.powers(values)
    histograms = splits.sums(table.everything, by_word)
    order = splits.order_by(histograms[1] / (histograms[0] + 1))
    inside, outside = splits.inside(histograms, order), splits.outside(histograms, order)
    bits = BITS_PER_SQUARED_ERROR * contrast(inside, outside) ** 2 - splits.full_prices
    return bool((bits > MARGIN_BITS)[np.minimum(inside[0], outside[0]) >= _FEWEST_ROWS].any())


class _Group(NamedTuple):
    merit: float
    premise: Premise
    is_new: bool
    """Whether its Jaccard overlap with each group that was chosen before is small."""
    price: float = 0.0


class _Beam:
    def __init__(self, table: BitTable, values: Floats) -> None:
        self.table, self.splits = table, Splits(table)
        self.powers = table.powers(values)
        self.by_word = self.powers[:2].astype(np.float32)
        nothing = np.zeros_like(table.everything)
        self.layers = (table.everything, nothing, nothing)
        self.chosen: list[tuple[Bits, float]] = []
        self.is_strict = True
        """Whether an old group may narrow only by a condition that tells. Any makes it new."""

    def choose(self, premise: Premise) -> None:
        rows, (never, once, more) = self.table.cover(premise), self.layers
        self.chosen.append((rows, self.table.weight(rows)))
        self.layers = (never & ~rows, once & ~rows | never & rows, more | once & rows)

    def best(self) -> Premise:
        """The best new group, if any. An old one may narrow to a new one, so the beam has both."""
        best = _Group(-np.inf, (), True)
        beam = [best]
        for _ in range(_MOST_CONDITIONS):
            found = {frozenset(own.premise): own for one in beam for own in self._children(one)}
            ranked = sorted(found.values(), key=lambda group: -group.merit)
            new = [group for group in ranked if group.is_new]
            best = max([best, *new[:1]], key=lambda group: group.merit)
            beam = [*dict.fromkeys(ranked[:_WIDTH] + new[:_WIDTH])]
        return best.premise

    def _children(self, parent: _Group) -> Iterator[_Group]:
        """The best narrower groups, and the best that are new, each on another attribute."""
        splits, rows = self.splits, self.table.cover(parent.premise)
        by_layer = np.array([splits.sums(rows & layer, self.by_word) for layer in self.layers])
        histograms = np.tensordot(_WEIGHT_IF_COVERED, by_layer, 1)
        order = splits.order_by(histograms[1] / (histograms[0] + 1))
        sizes, totals = splits.inside(histograms, order)
        bits = BITS_PER_SQUARED_ERROR * totals**2 / np.maximum(sizes, _FEWEST_ROWS)
        n_rows, total, squares = self.powers @ np.bitwise_count(rows)
        variance = squares / n_rows - (total / n_rows) ** 2
        # Among rows that vary more than the table's, as a rare class's do, chance gains more.
        prices = parent.price + _PRICE_FACTOR * max(variance, 1) * splits.cheap_prices
        merits = bits * _KEPT_PER_CONDITION ** len(parent.premise) - prices
        is_new = self._are_new(rows, by_layer[:, :1].sum(axis=0), order)
        is_better = merits > parent.merit
        if not parent.is_new:
            inside, sums = splits.inside(by_layer.sum(axis=0), order)
            excess = np.maximum(sums - inside * total / n_rows, 0)
            doubt = np.maximum(variance * inside * (1 - inside / n_rows), 1e-3)
            tells = BITS_PER_SQUARED_ERROR * excess**2 > doubt * splits.cheap_prices
            is_better |= is_new & (tells | (not self.is_strict))
        options = np.flatnonzero(is_better & (totals > 0))
        options = options[np.argsort(-merits[options], kind="stable")]
        for some in (options, options[is_new[options]]):
            _, firsts = np.unique(splits.positions[some], return_index=True)
            for split in some[np.sort(firsts)[:_WIDTH]].tolist():
                premise = narrowed(parent.premise, splits.clause(split, order))
                yield _Group(float(merits[split]), premise, bool(is_new[split]), prices[split])

    def _are_new(self, rows: Bits, histogram: Floats, order: Ints) -> Mask:
        """For each split of some rows, whether it overlaps little with every chosen group."""
        splits = self.splits
        sizes = splits.inside(histogram, order)[0]
        is_new = np.ones(len(sizes), bool)
        for old, old_size in self.chosen:
            if self.table.weight(rows & old) >= _MOST_OVERLAP * old_size:
                shared = splits.inside(splits.sums(rows & old, self.by_word[:1]), order)[0]
                is_new &= shared < _MOST_OVERLAP * (sizes + old_size - shared)
        return is_new
