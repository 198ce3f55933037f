"""Sequential covering: each decision class against the rest, a rule at a time."""

from collections.abc import Iterator
from math import log2

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.rules.bittable import BitTable, Draft, Premise, narrowed
from roughbayes.rules.chance import hedged_confidence
from roughbayes.rules.splits import Splits, can_split
from roughbayes.system.bitset import size

_MOST_BITS_OF_A_CLASS = 1400  # some 30 long rules, or 70 short ones
_MOST_BITS = 100_000
_SHARE_OF_COST_TO_SAVE = 0.4
_MOST_BLIND_STARTS = 16


def cover_classes(table: BitTable) -> Iterator[Draft]:
    if not can_split(table):
        return
    splits = Splits(table)
    prices = splits.generous_prices()
    budget = min(_MOST_BITS_OF_A_CLASS, _MOST_BITS / len(table.totals))
    for outcome in np.flatnonzero(table.totals).tolist():
        for premise in _Covering(table, splits, prices, outcome).premises(budget):
            yield Draft(premise, outcome)


class _Covering:
    """Rows of the class leave as rules cover them. The others stay, so each rule stands alone."""

    def __init__(self, table: BitTable, splits: Splits, prices: Floats, outcome: int) -> None:
        self.table, self.splits, self.prices, self.outcome = table, splits, prices, outcome
        self.own = table.of_class(outcome)
        self.live = table.everything
        """The uncovered rows of the class, and all the others."""
        self.overall, self.n_own, self.n_others = splits.against_the_rest(self.live, outcome)
        self.n_uncovered = self.n_own
        self.share = self.n_own / (self.n_own + self.n_others)
        is_own = table.word_class == outcome
        self.sides = np.array([is_own, ~is_own], float).T / table.repeats

    def premises(self, budget: float) -> Iterator[Premise]:
        """Until a rule saves too little, or the rules have cost `budget` bits."""
        while budget > 0 and (grown := self._grow(()) or self._start_blind()):
            premise, hits, misses = self._simplify(grown)
            if self._saving(hits, misses) < _SHARE_OF_COST_TO_SAVE * self.table.cost(premise):
                # A rare class's rule may grow too narrow to pay, while a beginning of it does.
                premise = max((grown[: at + 1] for at in range(len(grown))), key=self._net_saving)
                if not self._is_mostly_uncovered or self._net_saving(premise) <= 0:
                    return
            budget -= self.table.cost(premise)
            yield premise
            self.live = self.live & ~(self.table.cover(premise) & self.own)
            self.n_uncovered = size(self.live & self.own)

    @property
    def _is_mostly_uncovered(self) -> bool:
        return 2 * self.n_uncovered >= self.n_own

    def _grow(self, premise: Premise) -> Premise:
        """Add the condition with the most information gain, while one is worth its price."""
        splits = self.splits
        while True:
            rows = self.table.cover(premise) & self.live
            histograms, n_own, n_others = splits.against_the_rest(rows, self.outcome)
            if not n_own or not n_others:
                return premise
            order = splits.order(histograms, n_own / (n_own + n_others))
            inside = splits.inside(histograms, order)
            gains = splits.gains(inside, n_own, n_others) - self.prices
            best = int(gains.argmax())
            if gains[best] <= 0:
                return premise
            premise = narrowed(premise, splits.clause(best, order))
            if not inside[1, best]:
                return premise

    def _start_blind(self) -> Premise:
        """Attributes may decide together though none tells alone: halve by each, and grow."""
        if not self._is_mostly_uncovered:
            return ()
        splits = self.splits
        order = splits.order(self.overall, self.share)
        unevenness = abs(
            2 * splits.inside(self.overall, order).sum(axis=0) - self.n_own - self.n_others
        )
        by_evenness = np.argsort(unevenness, kind="stable")
        _, firsts = np.unique(splits.positions[by_evenness], return_index=True)
        halvings = by_evenness[np.sort(firsts)[:_MOST_BLIND_STARTS]]
        grown = [self._grow((splits.clause(split, order),)) for split in halvings]
        return max([(), *grown], key=self._net_saving)

    def _simplify(self, premise: Premise) -> tuple[Premise, float, float]:
        """Later conditions can make earlier ones needless. Also gives the hits and the misses."""
        while True:
            options, covers, costs = self.table.looser(premise)
            counts = (np.bitwise_count(covers & self.live) @ self.sides).tolist()
            confidences = [
                hedged_confidence(hits, hits + misses, self.share, bits)
                for (hits, misses), bits in zip(counts, costs, strict=True)
            ]
            best = options[confidences.index(max(confidences))]
            if best == premise:
                return premise, counts[-1][0], counts[-1][1]
            premise = best

    def _net_saving(self, premise: Premise) -> float:
        hits, misses = np.bitwise_count(self.table.cover(premise) & self.live) @ self.sides
        return self._saving(hits, misses) - self.table.cost(premise)

    def _saving(self, hits: float, misses: float) -> float:
        """The bits that a rule saves on the uncovered rows of its class."""
        if not hits:
            return 0
        before = self.n_uncovered / (self.n_uncovered + self.n_others)
        return hits * log2((hits + before) / (hits + misses + 1) / before)
