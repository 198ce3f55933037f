"""LEM2 (Grzymała-Busse): certain rules from lower approximations, possible ones from upper."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from operator import and_
from typing import TypeAlias

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.classes.attribute import Attribute
from roughbayes.classes.system import OrderedSystem
from roughbayes.errors import LimitError
from roughbayes.rough.approximation import approximate
from roughbayes.rough.covering import needed_rules, needed_tests, strongest, to_bits, to_mask
from roughbayes.rules.rule import Condition, Rule, RuleKind
from roughbayes.tables.spec import Settings

MOST_ROWS = 100_000

_Premise: TypeAlias = tuple[tuple[int, tuple[int, ...]], ...]
"""(position, levels) for each attribute that is tested, in column order."""


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    """Certain rules, widest first; then possible rules for the other rows, surest first."""
    if len(system) > MOST_ROWS:
        raise LimitError(
            f"LEM2 takes up to {MOST_ROWS:,} rows, and the table has {len(system):,}. "
            'Use rules = "compact", or a sample.'
        )
    if not system.attributes:
        return []
    pairs, scheme = _Pairs(system), system.scheme
    found: list[tuple[Rule, int, int]] = []
    for code, rough_set in enumerate(approximate(system).sets.values()):
        members = rough_set.in_set
        certain, covered = pairs.cover(rough_set.in_lower, members, must_fit=True)
        possible, _ = pairs.cover(members & ~covered, rough_set.in_upper, must_fit=False)
        kinds: dict[RuleKind, dict[_Premise, int]] = {"certain": certain, "possible": possible}
        member_bits = to_bits(members)
        for kind, covers in kinds.items():
            for premise, rows in _merged(covers, system.attributes).items():
                conditions = tuple(
                    Condition(at, levels, scheme.attributes[at]) for at, levels in premise
                )
                rule = Rule(conditions, (code,), scheme.decision, kind)
                found.append((rule, (rows & member_bits).bit_count(), rows.bit_count()))
    found.sort(key=lambda one: (-one[1] / one[2], -one[1]))
    rules, supports = [one[0] for one in found], [one[1] for one in found]
    kept = strongest([rule.outcome for rule in rules], supports, settings.max_rules)
    return [rules[number] for number in kept]


class _Pairs:
    """The table's attribute-value pairs, numbered. A rule cannot state an unknown value."""

    def __init__(self, system: OrderedSystem) -> None:
        widths = [attribute.unknown + 1 for attribute in system.attributes]
        self.codes, self.n_rows = system.codes, len(system)
        self.starts = np.cumsum([0, *widths[:-1]])
        self.positions = np.repeat(np.arange(len(widths)), widths)
        self.of_row = np.ascontiguousarray(system.codes.T + self.starts)
        self.is_known = np.ones(sum(widths), bool)
        self.is_known[self.starts + widths - 1] = False
        self.sizes = self._count(self.of_row)
        self.rows_with = cache(self._rows_with)

    def _count(self, records: Ints) -> Ints:
        return np.bincount(records.ravel(), minlength=len(self.is_known)) * self.is_known

    def _locate(self, pair: int) -> tuple[int, int]:
        position = int(self.positions[pair])
        return position, int(pair - self.starts[position])

    def _rows_with(self, pair: int) -> int:
        position, level = self._locate(pair)
        return to_bits(self.codes[position] == level)

    def cover(
        self, goal: Mask, allowed: Mask, *, must_fit: bool
    ) -> tuple[dict[_Premise, int], Mask]:
        """Minimal premises that cover `goal` within `allowed`, with their rows; and all those rows.

        Blanks can leave a row too little to stay within `allowed`. With `must_fit` it is passed
        over; without, its premise covers no more strangers than its known values force.
        """
        outside, is_open = to_bits(~allowed), goal.copy()
        counts = self._count(self.of_row[goal])
        found: list[tuple[list[int], int]] = []
        while counts.any():
            tests, reached = self._grow(is_open, counts, outside)
            strangers = reduce(and_, map(self.rows_with, tests), outside)
            if not (strangers and must_fit):
                found.append(needed_tests(tests, self.rows_with, outside & ~strangers))
                reached = np.flatnonzero(is_open & to_mask(found[-1][1], self.n_rows))
            is_open[reached] = False
            counts -= self._count(self.of_row[reached])
        covers = [np.flatnonzero(goal & to_mask(rows, self.n_rows)) for _, rows in found]
        premises, covered = {}, np.zeros(self.n_rows, bool)
        for number in needed_rules(covers, self.n_rows):
            tests, rows = found[number]
            premises[tuple((at, (level,)) for at, level in map(self._locate, sorted(tests)))] = rows
            covered[covers[number]] = True
        return premises, covered

    def _grow(self, is_open: Mask, counts: Ints, outside: int) -> tuple[list[int], Ints]:
        """Add the pair that most open rows have, the rarer on a tie, until no outsider is left."""
        tests: list[int] = []
        rows = None
        while (most := counts.max()) and (outside or not tests):
            tied = np.flatnonzero(counts == most)
            tests.append(pair := int(tied[self.sizes[tied].argmin()]))
            outside &= self.rows_with(pair)
            position, level = self._locate(pair)
            if rows is None:
                rows = np.flatnonzero(is_open & (self.codes[position] == level))
            else:
                rows = rows[self.codes[position][rows] == level]
            counts = self._count(self.of_row.take(rows, axis=0))
            counts[tests] = 0
        assert rows is not None
        return tests, rows


def _merged(covers: dict[_Premise, int], attributes: tuple[Attribute, ...]) -> dict[_Premise, int]:
    """Premises that differ in one attribute's levels become one, which covers the same rows."""
    covers = dict(covers)
    for position in sorted({at for premise in covers for at, _ in premise}):
        alike: dict[_Premise, dict[int, _Premise]] = defaultdict(dict)
        for premise in covers:
            if levels := dict(premise).get(position):
                alike[tuple(test for test in premise if test[0] != position)][levels[0]] = premise
        for rest, by_level in alike.items():
            for run in _runs(sorted(by_level), attributes[position]):
                rows = sum(covers.pop(by_level[level]) for level in run)  # they are disjoint
                covers[tuple(sorted([*rest, (position, run)]))] = rows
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
