"""Sequential covering: each decision class against the rest, a rule at a time."""

from collections.abc import Iterator
from math import log2

import numpy as np

from roughbayes.rules.bitsets import BitTable, Draft, Premise, narrowed, size
from roughbayes.rules.chance import cost, hedged_confidence, split_bits
from roughbayes.rules.splits import Splits, can_split

_MOST_BITS_OF_A_CLASS = 2000  # some 40 long rules, or 100 short ones
_MOST_BITS = 100_000
_SHARE_OF_COST_TO_SAVE = 0.3
_CLOSE_BITS = 1.0
_MOST_BLIND_STARTS = 16


def cover_classes(table: BitTable) -> Iterator[Draft]:
    if not can_split(table):
        return
    splits = Splits(table)
    budget = min(_MOST_BITS_OF_A_CLASS, _MOST_BITS / len(table.totals))
    for outcome in np.flatnonzero(table.totals).tolist():
        for premise in _Covering(table, splits, outcome).premises(budget):
            yield Draft(premise, outcome)


class _Covering:
    """Rows of the class leave as rules cover them. The others stay, so each rule stands alone."""

    def __init__(self, table: BitTable, splits: Splits, outcome: int) -> None:
        self.table, self.splits = table, splits
        self.uncovered = table.of_class(outcome)
        self.others = table.everything & ~self.uncovered
        self.overall, self.n_own, self.n_others = splits.against_the_rest(outcome)
        self.share = self.n_own / (self.n_own + self.n_others)

    def premises(self, budget: float) -> Iterator[Premise]:
        """Until a rule saves too little, or the rules have cost `budget` bits."""
        while budget > 0 and (premise := self._simplify(self._grow(()) or self._start_blind())):
            bits = cost(self.table, premise)
            if self._saving(premise) < _SHARE_OF_COST_TO_SAVE * bits:
                return
            budget -= bits
            yield premise
            self.uncovered = self.uncovered & ~self.table.cover(premise)

    def _grow(self, premise: Premise) -> Premise:
        """Add the condition with the most information gain, while one is worth its price."""
        splits = self.splits
        while True:
            rows = self.table.cover(premise)
            own, others = rows & self.uncovered, rows & self.others
            if not (n_own := size(own)) or not (n_others := size(others)):
                return premise
            hits = splits.histogram(own)
            misses = splits.histogram(others) if premise else self.overall[1]
            histograms = np.array([hits, misses])
            order = splits.order(histograms, n_own / (n_own + n_others))
            inside = splits.inside(histograms, order)
            gains = split_bits(inside[0], inside[1], n_own, n_others) - splits.prices
            close = np.flatnonzero(gains > max(gains.max() - _CLOSE_BITS, 0))
            if not len(close):
                return premise
            gains = gains[close]
            if len(close) > 1:
                # On few rows, many conditions do about as well. The whole table tells them apart.
                inside = splits.inside(self.overall, order)[:, close]
                overall = split_bits(inside[0], inside[1], self.n_own, self.n_others)
                gains += _CLOSE_BITS * overall / max(overall.max(), 1)
            premise = narrowed(premise, splits.clause(close[gains.argmax()], order))

    def _start_blind(self) -> Premise:
        """Attributes may decide together though none tells alone: halve by each, and grow."""
        if 2 * size(self.uncovered) < self.n_own:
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
        return max([(), *grown], key=lambda p: self._saving(p) - cost(self.table, p))

    def _simplify(self, premise: Premise) -> Premise:
        """Later conditions can make earlier ones needless."""
        while (
            best := max([*self.table.looser(premise), premise], key=self._confidence)
        ) != premise:
            premise = best
        return premise

    def _counts(self, premise: Premise) -> tuple[int, int]:
        rows = self.table.cover(premise)
        return size(rows & self.uncovered), size(rows & self.others)

    def _confidence(self, premise: Premise) -> float:
        hits, misses = self._counts(premise)
        return hedged_confidence(hits, hits + misses, self.share, cost(self.table, premise))

    def _saving(self, premise: Premise) -> float:
        """The bits that a rule saves on the uncovered rows of its class."""
        hits, misses = self._counts(premise)
        if not hits:
            return 0
        n_uncovered = size(self.uncovered)
        before = n_uncovered / (n_uncovered + self.n_others)
        return hits * log2((hits + before) / (hits + misses + 1) / before)
