"""Beam search for √(share of rows) × (mean in the group − mean overall), group after group."""

from collections.abc import Iterator

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.rules.bittable import BitTable, Premise, narrowed
from roughbayes.rules.chance import BITS_PER_SQUARED_ERROR, MARGIN_BITS, contrast
from roughbayes.rules.splits import Splits, can_split
from roughbayes.system.bitset import Bits

_MOST_CONDITIONS = 3
_MOST_OVERLAP = 0.45
_WIDTH = 4
_WEIGHT_IF_COVERED = (1.0, 0.6, 0.4)  # by no earlier group, by one, and by more
_LEAST_WEIGHT = 0.2
_SHARE_OF_COST = 0.25
_KEPT_PER_CONDITION = 0.985  # a condition must improve a group visibly, however long the table
_FEWEST_ROWS = 5


def different_groups(table: BitTable, values: Floats, n_searches: int) -> Iterator[Premise]:
    """Groups in which a figure of the strata is high. Rows count for less once they are covered."""
    if not can_split(table):
        return
    search = _Beam(table, values)
    for _ in range(n_searches):
        found = search.ranked()
        if not found:
            return
        if fresh := next(filter(search.is_new, found), None):
            search.choose(fresh)
            yield fresh
        else:
            search.turn_away(found[0])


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


class _Beam:
    def __init__(self, table: BitTable, values: Floats) -> None:
        self.table, self.splits = table, Splits(table)
        self.by_word = table.powers(values)[:2].astype(np.float32)
        self.weights = np.array(_WEIGHT_IF_COVERED, np.float32)
        self.layers = [table.everything, table.everything * 0, table.everything * 0]
        self.chosen: list[Bits] = []
        self.is_open = np.ones(len(self.splits.positions), bool)

    def choose(self, premise: Premise) -> None:
        rows, (never, once, more) = self.table.cover(premise), self.layers
        self.chosen.append(rows)
        self.layers = [never & ~rows, once & ~rows | never & rows, more | once & rows]

    def turn_away(self, premise: Premise) -> None:
        """When a search meets only old rows, those count for less; at last, its lead is barred."""
        if self.weights[1] > _LEAST_WEIGHT:
            self.weights = self.weights**2
        else:
            self.weights = np.array(_WEIGHT_IF_COVERED, np.float32)
            self.is_open &= self.splits.positions != premise[0].position

    def is_new(self, premise: Premise) -> bool:
        """Whether its Jaccard overlap with each group before it is small."""
        if not self.chosen:
            return True
        rows, chosen, weight = self.table.cover(premise), np.array(self.chosen), self.table.weight
        return bool((weight(chosen & rows) < _MOST_OVERLAP * weight(chosen | rows)).all())

    def ranked(self) -> list[Premise]:
        """Every group that one search meets, the best first."""
        merits: dict[Premise, float] = {}
        met: set[frozenset[object]] = set()
        beam: list[Premise] = [()]
        for _ in range(_MOST_CONDITIONS):
            found = [child for parent in beam for child in self._children(parent, merits)]
            beam = []
            for merit, premise in sorted(found, key=lambda child: -child[0]):
                if frozenset(premise) not in met:
                    met.add(frozenset(premise))
                    merits[premise] = merit
                    beam.append(premise)
            del beam[_WIDTH:]
        return sorted(merits, key=lambda own: -merits[own])

    def _children(
        self, parent: Premise, merits: dict[Premise, float]
    ) -> Iterator[tuple[float, Premise]]:
        """The best narrower groups, one for each attribute, that improve on their parent."""
        splits, rows = self.splits, self.table.cover(parent)
        layers = zip(self.layers, self.weights, strict=True)
        histograms = sum(
            weight * splits.sums(rows & layer, self.by_word) for layer, weight in layers
        )
        order = splits.order_by(histograms[1] / (histograms[0] + 1))
        sizes, totals = splits.inside(histograms.astype(float), order)
        bits = BITS_PER_SQUARED_ERROR * totals * abs(totals) / np.maximum(sizes, _FEWEST_ROWS)
        costs = self.table.cost(parent) + splits.full_prices
        found = bits * _KEPT_PER_CONDITION ** len(parent) - _SHARE_OF_COST * costs
        is_better = (found > merits.get(parent, -np.inf)) & (totals > 0) & self.is_open
        options = np.flatnonzero(is_better)
        options = options[np.argsort(-found[options], kind="stable")]
        _, firsts = np.unique(splits.positions[options], return_index=True)
        for split in options[np.sort(firsts)[:_WIDTH]].tolist():
            yield float(found[split]), narrowed(parent, splits.clause(split, order))
