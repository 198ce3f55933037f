"""LEM2 (Grzymała-Busse): certain rules from lower approximations, possible ones from upper."""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import TypeAlias

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.rough.approximation import approximate
from roughbayes.rough.cones import check_size
from roughbayes.rough.covering import Coverage, strongest, to_bits
from roughbayes.rules.rule import Condition, Rule, RuleKind
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 100_000**2 * 20
"""Rows² × attributes."""

_Premise: TypeAlias = tuple[tuple[int, tuple[int, ...]], ...]
"""(position, levels) for each attribute that is tested, in column order."""
_Covers: TypeAlias = dict[_Premise, Ints]
"""Premise → the rows that it covers, counted by decision class."""


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    """Certain rules, widest first; then possible rules for the other rows, surest first."""
    check_size("LEM2", len(system), len(system.attributes), MOST_COMPARISONS)
    if not system.attributes:
        return []
    pairs = _Pairs(system)
    rules: list[Rule] = []
    for code, rough_set in enumerate(approximate(system).sets.values()):
        members = rough_set.in_set
        certain, covered = pairs.cover(rough_set.in_lower, members, must_fit=True)
        possible, _ = pairs.cover(members & ~covered, rough_set.in_upper, must_fit=False)
        rules += _rules(system, certain, code, "certain")
        rules += _rules(system, possible, code, "possible")
    rules.sort(key=lambda rule: (-rule.confidence, -rule.correct))
    kept = strongest([(rule.outcome, rule.correct) for rule in rules], settings.max_rules)
    return [rules[number] for number in kept]


def _rules(system: OrderedSystem, covers: _Covers, code: int, kind: RuleKind) -> Iterator[Rule]:
    for premise, counts in _merged(covers, system.attributes).items():
        tests = (Condition(at, levels, system.attributes[at]) for at, levels in premise)
        conditions = tuple(test for test in tests if not _excludes_nothing(test, system))
        yield Rule(conditions, (code,), system.scheme.decision, kind, tuple(counts.tolist()))


def _excludes_nothing(test: Condition, system: OrderedSystem) -> bool:
    """Merging can join all of an attribute's levels."""
    return len(test.levels) == test.attribute.n_levels and bool(test.matches(system.codes).all())


class _Pairs:
    """The attribute-value pairs, numbered rarest first, so that `argmax` breaks ties as LEM2 does.

    A rule cannot state an unknown value, so all of those share one number past the others.
    """

    def __init__(self, system: OrderedSystem) -> None:
        self.system = system
        widths = [attribute.n_levels for attribute in system.attributes]
        starts, n_pairs = np.cumsum([0, *widths[:-1]]), sum(widths)
        is_known = system.codes != system.scheme.unknown_codes
        in_column_order = np.where(is_known, system.codes + starts[:, None], n_pairs)
        sizes = np.bincount(in_column_order.ravel(), minlength=n_pairs)[:n_pairs]
        by_size = sizes.argsort(kind="stable")
        self.positions = np.repeat(np.arange(len(widths)), widths)[by_size]
        self.levels = by_size - starts[self.positions]
        self.of_row = np.append(by_size.argsort(), n_pairs).take(in_column_order.T)
        self.coverage = Coverage(self._has, len(system))

    def _has(self, pair: int, rows: Ints | slice = slice(None)) -> Mask:
        return self.system.codes[self.positions[pair]][rows] == int(self.levels[pair])

    def _count(self, rows: Ints) -> Ints:
        return np.bincount(self.of_row.take(rows, axis=0).ravel(), None, len(self.levels) + 1)

    def cover(self, goal: Mask, allowed: Mask, *, must_fit: bool) -> tuple[_Covers, Mask]:
        """Minimal premises that cover `goal` within `allowed`; and all the rows that they cover.

        Blanks can leave a row too little to stay within `allowed`. With `must_fit` it is passed
        over; without, its premise covers no more strangers than its known values force.
        """
        outside, is_open = to_bits(~allowed), goal.copy()
        counts = self._count(np.flatnonzero(goal))
        found = []
        while counts[first := int(counts[:-1].argmax())]:
            tests, strangers = self._grow(first, is_open, outside)
            if not (strangers and must_fit):
                found.append(tests := self.coverage.needed_tests(tests, outside & ~strangers))
            reached = np.flatnonzero(is_open & self.coverage.mask(tests))
            is_open[reached] = False
            np.subtract.at(counts, self.of_row[reached].ravel(), 1)
        covers: _Covers = {}
        covered = np.zeros(len(goal), bool)
        for tests, rows in self.coverage.needed_rules(found, goal):
            premise = sorted((int(self.positions[at]), (int(self.levels[at]),)) for at in tests)
            decisions = self.system.decisions[rows]
            covers[tuple(premise)] = np.bincount(decisions, minlength=self.system.n_decisions)
            covered[rows] = True
        return covers, covered

    def _grow(self, first: int, is_open: Mask, outside: int) -> tuple[list[int], int]:
        """Add the pair that most open rows have until no outsider, or no pair, is left."""
        tests, rows = [first], np.flatnonzero(is_open & self._has(first))
        while outside := outside & self.coverage.bits(tests[-1]):
            counts = self._count(rows)
            counts[tests] = 0
            if not counts[best := int(counts[:-1].argmax())]:
                break
            tests.append(best)
            rows = rows[self._has(best, rows)]
        return tests, outside


def _merged(covers: _Covers, attributes: tuple[Attribute, ...]) -> _Covers:
    """Premises that differ in one attribute's levels become one, which covers the same rows."""
    covers = dict(covers)
    for position in sorted({at for premise in covers for at, _ in premise}):
        alike: dict[_Premise, dict[int, _Premise]] = defaultdict(dict)
        for premise in covers:
            if levels := dict(premise).get(position):
                alike[tuple(test for test in premise if test[0] != position)][levels[0]] = premise
        for rest, by_level in alike.items():
            for run in _runs(sorted(by_level), attributes[position]):
                counts = reduce(np.add, [covers.pop(by_level[level]) for level in run])
                covers[tuple(sorted([*rest, (position, run)]))] = counts
    return covers


def _runs(levels: list[int], attribute: Attribute) -> Iterator[tuple[int, ...]]:
    """The levels in groups that one condition can state: any if nominal, else neighbours."""
    start = 0
    for end, level in enumerate(levels[1:], 1):
        is_next = level == levels[end - 1] + 1 and level < attribute.n_classes
        if attribute.is_ordered and not is_next:
            yield tuple(levels[start:end])
            start = end
    yield tuple(levels[start:])
