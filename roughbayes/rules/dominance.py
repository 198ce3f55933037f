"""VC-DomLEM (Błaszczyński, Słowiński and Szeląg): "at least" and "at most" rules."""

from collections.abc import Iterator

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.rough.cones import check_size, merit
from roughbayes.rough.covering import Coverage, strongest, to_bits
from roughbayes.rough.unions import approximate_unions
from roughbayes.rules.rule import Condition, Rule, RuleKind
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 50_000**2 * 10
"""Rows² × attributes."""


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    """Rules that cover each union's lower approximation; the narrowest conclusions come first.

    A rule covers at most a share `settings.epsilon` of the rows outside its union. A row that a
    stronger rule covers needs no weaker one.
    """
    check_size("VC-DomLEM", len(system), len(system.attributes), MOST_COMPARISONS)
    unions, decision = approximate_unions(system, epsilon=settings.epsilon), system.scheme.decision
    if not system.attributes:
        return []
    classes = tuple(range(decision.n_classes))
    sides: dict[RuleKind, list[tuple[int, ...]]] = {
        "at least": [classes[first:] for first in reversed(classes[1:])],
        "at most": [classes[: last + 1] for last in classes[:-1]],
    }
    rules = []
    for kind, outcomes in sides.items():
        tests = _Tests(system, upward=(kind == "at least") == (decision.preference == "gain"))
        is_covered = np.zeros(len(system), bool)
        ends = reversed(unions.at_least.values()) if kind == "at least" else unions.at_most.values()
        for outcome, union in zip(outcomes, ends, strict=True):
            goal = union.in_lower & ~is_covered
            for conditions, rows in tests.cover(goal, ~union.in_set, settings.epsilon):
                counts = np.bincount(system.decisions[rows], minlength=decision.n_classes)
                rules.append(Rule(conditions, outcome, decision, kind, tuple(counts.tolist())))
                is_covered[rows] = True
    rules.sort(key=lambda rule: (len(rule.outcome), -rule.confidence, -rule.correct))
    kept = strongest([(rule.outcome, rule.correct) for rule in rules], settings.max_rules)
    return [rules[number] for number in kept]


class _Tests:
    """Every test in one direction, numbered: "this good or better", or one nominal level."""

    def __init__(self, system: OrderedSystem, *, upward: bool) -> None:
        self.attributes, self.upward = system.attributes, upward
        columns = zip(system.attributes, system.codes, strict=True)
        self.merits = np.array([merit(a, codes, upward=upward) for a, codes in columns])
        widths = [attribute.n_classes + 1 for attribute in system.attributes]
        self.starts = np.cumsum([0, *widths[:-1]])
        self.positions = np.repeat(np.arange(len(widths)), widths)
        self.of_row = np.ascontiguousarray(self.merits.T + self.starts)
        # A row passes a test if the row's own number lies from the test's to the test's `last`.
        is_ordered = np.repeat([attribute.is_ordered for attribute in system.attributes], widths)
        ends = np.repeat(self.starts + widths - 1, widths)
        self.last = np.where(is_ordered, ends, np.arange(len(ends)))
        self.coverage = Coverage(self._passes, len(system))

    def _accepts(self, test: int, merits: Ints) -> Mask:
        position = self.positions[test]
        wanted = int(test - self.starts[position])
        return merits >= wanted if self.attributes[position].is_ordered else merits == wanted

    def _passes(self, test: int, rows: Ints | slice = slice(None)) -> Mask:
        return self._accepts(test, self.merits[self.positions[test]][rows])

    def _count(self, rows: Ints) -> Ints:
        """How many of the rows have exactly each test's value."""
        return np.bincount(self.of_row.take(rows, axis=0).ravel(), minlength=len(self.last))

    def _passing(self, counts: Ints, tests: Ints) -> Ints:
        running = counts.cumsum()
        return running[self.last[tests]] - running[tests] + counts[tests]

    def _condition(self, test: int) -> Condition:
        attribute = self.attributes[position := int(self.positions[test])]
        merits = merit(attribute, np.arange(attribute.n_classes), upward=self.upward)
        levels = np.flatnonzero(self._accepts(test, merits))
        return Condition(position, tuple(levels.tolist()), attribute)

    def cover(
        self, goal: Mask, is_outside: Mask, epsilon: float
    ) -> Iterator[tuple[tuple[Condition, ...], Ints]]:
        """Minimal premises that cover `goal`, each with all the rows that it covers."""
        open_rows, outsiders = np.flatnonzero(goal), np.flatnonzero(is_outside)
        shares = np.arange(1, len(outsiders) + 1) / max(len(outsiders), 1)
        allowed = int(np.count_nonzero(shares <= epsilon))  # rounded as in the approximation
        outside, outside_counts = to_bits(is_outside), self._count(outsiders)
        found = []
        while tests := self._grow(open_rows, outsiders, outside_counts, allowed):
            found.append(self.coverage.needed_tests(tests, outside, allowed))
            open_rows = open_rows[~self.coverage.mask(found[-1])[open_rows]]
        for tests, rows in self.coverage.needed_rules(found, goal):
            yield tuple(map(self._condition, sorted(tests))), rows

    def _grow(self, rows: Ints, outsiders: Ints, outside_counts: Ints, allowed: int) -> list[int]:
        """Add the test of greatest information gain until few enough outsiders pass.

        Tests are values of the rows still covered, so at worst this ends at one row's cone,
        which is consistent. An attribute's later test is stricter, and replaces its earlier one.
        """
        chosen: dict[int, int] = {}
        while len(rows) and (len(outsiders) > allowed or not chosen):
            counts = self._count(rows)
            counts[self.starts] = 0  # blanks
            tests = np.flatnonzero(counts)
            if not len(tests):
                break
            good, bad = self._passing(counts, tests), self._passing(outside_counts, tests)
            before = len(rows) / (len(rows) + len(outsiders))
            gains = (good * np.log(good / (good + bad) / before)).round(9)
            # A test that lets every outsider through is no step forward.
            test = int(tests[np.where(bad < len(outsiders), gains, -np.inf).argmax()])
            chosen[int(self.positions[test])] = test
            rows = rows.compress(self._passes(test, rows))
            outsiders = outsiders.compress(self._passes(test, outsiders))
            outside_counts = self._count(outsiders)
        return list(chosen.values())
