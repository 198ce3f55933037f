"""Rules for a number: the leaves of a small regression tree, the highest mean first."""

from dataclasses import dataclass, replace

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.rules.bittable import BitTable, Premise, narrowed
from roughbayes.rules.chance import BITS_PER_SQUARED_ERROR, MARGIN_BITS, contrast
from roughbayes.rules.rule import Rule
from roughbayes.rules.splits import Splits, can_split
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

_USUAL_RULES = 12
_MOST_CONDITIONS = 4
_LEAST_SHARE_OF_VARIANCE = 0.003
_FEWEST_ROWS = 3


@dataclass(eq=False)
class _Segment:
    premise: Premise
    sums: Floats
    """Its rows, and the sum and the sum of squares of the standardised number."""
    gain: float = 0.0
    """The squared error that its best split saves, if that beats chance."""
    sides: tuple[Premise, ...] = ()

    @property
    def mean(self) -> float:
        return float(self.sums[1] / self.sums[0])


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    table = BitTable(system)
    if table.numbers is None or not can_split(table):
        return []
    splitter, most = _Splitter(table, table.numbers), settings.max_rules
    leaves, branches = [splitter.segment(())], list[_Segment]()
    least_gain = _LEAST_SHARE_OF_VARIANCE * table.totals.sum()
    # Under `max_rules`, "otherwise" stands for the last leaf.
    while len(leaves) < (_USUAL_RULES if most is None else most + 1):
        best = max(leaves, key=lambda leaf: leaf.gain)
        if best.gain <= least_gain * bool(best.premise):
            break
        children = [splitter.segment(side) for side in best.sides]
        leaves = [leaf for leaf in leaves if leaf is not best] + children
        # Rows that are unknown in a split stop there, and get a rule if it is worth one.
        rows, total, _ = best.sums - children[0].sums - children[1].sums
        if best.premise and total**2 > least_gain * max(rows, _FEWEST_ROWS):
            branches.insert(0, best)
    segments = [*sorted(leaves, key=lambda leaf: -leaf.mean), *branches][:most]
    decision = system.scheme.decision
    return [
        Rule(table.conditions(s.premise), (0,), decision, "mean") for s in segments if s.premise
    ]


class _Splitter:
    def __init__(self, table: BitTable, numbers: Floats) -> None:
        self.table, self.splits = table, Splits(table)
        self.by_word = table.powers(numbers)

    def segment(self, premise: Premise) -> _Segment:
        """The rows of a premise, with their best split."""
        splits, rows = self.splits, self.table.cover(premise)
        segment = _Segment(premise, self.by_word @ np.bitwise_count(rows))
        histograms = splits.sums(rows, self.by_word)
        order = splits.order_by((histograms[1] + segment.mean) / (histograms[0] + 1))
        inside, outside = splits.inside(histograms, order), splits.outside(histograms, order)
        # The first split says that there is anything to find at all, so it must beat long odds.
        prices = splits.full_prices + (1 if premise else MARGIN_BITS)
        is_sound = BITS_PER_SQUARED_ERROR * contrast(inside, outside) ** 2 > prices
        is_sound &= np.minimum(inside[0], outside[0]) >= _FEWEST_ROWS
        is_sound &= splits.leaves_at_most(premise, _MOST_CONDITIONS)
        if not is_sound.any():
            return segment
        gains = _explained(inside) + _explained(outside) - _explained(inside + outside)
        variance = segment.sums[2] / segment.sums[0] - segment.mean**2
        merits = BITS_PER_SQUARED_ERROR * gains - variance * prices
        best = int(np.where(is_sound, merits, -np.inf).argmax())
        sides = tuple(narrowed(premise, side) for side in splits.sides(best, order))
        return replace(segment, gain=float(gains[best]), sides=sides)


def _explained(sums: Floats) -> Floats:
    return sums[1] ** 2 / np.maximum(sums[0], 1e-9)
