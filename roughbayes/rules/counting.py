"""What rules cover and decide in a table, as counts that add across chunks."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rules.rule import Rule
from roughbayes.rules.spread import Sums
from roughbayes.system.system import OrderedSystem


@dataclass(frozen=True, eq=False)
class RuleCounts:
    """Each field has an entry for each rule, and one for "otherwise", which covers every row."""

    covered: Floats
    """The rows that meet the conditions, by decision class."""
    decided: Floats
    """Of those, the rows on which no earlier rule fires."""
    covered_sums: tuple[Sums, ...] = ()
    decided_sums: tuple[Sums, ...] = ()
    """For a number: its sums over the same rows."""

    def __add__(self, other: RuleCounts) -> RuleCounts:
        return RuleCounts(
            self.covered + other.covered,
            self.decided + other.decided,
            tuple(map(add, self.covered_sums, other.covered_sums, strict=True)),
            tuple(map(add, self.decided_sums, other.decided_sums, strict=True)),
        )


def count_rules(rules: Sequence[Rule], system: OrderedSystem) -> RuleCounts:
    """The counts of a table, or of one chunk of it."""
    numbers = system.numbers if system.scheme.is_number else None
    counts = np.zeros((2, len(rules) + 1, system.n_decisions))
    sums: tuple[list[Sums], list[Sums]] = [], []
    is_left = np.ones(len(system), bool)

    def tally(rows: Ints, side: int, number: int) -> None:
        weights = None if system.weights is None else system.weights[rows]
        counts[side, number] = np.bincount(system.decisions[rows], weights, system.n_decisions)
        if numbers is not None:
            sums[side].append(Sums.of(system.scheme.decision.column, numbers[rows], weights))

    for number, rule in enumerate([*rules, Rule((), (0,), system.scheme.decision)]):
        rows = np.flatnonzero(rule.matches(system.codes))
        tally(rows, 0, number)
        rows = rows.compress(is_left[rows] & rule.decides)
        tally(rows, 1, number)
        is_left[rows] = False
    return RuleCounts(counts[0], counts[1], tuple(sums[0]), tuple(sums[1]))
