"""LEM2 (Grzymała-Busse): certain rules from lower approximations, possible ones from upper."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roughbayes.arrays import Array, Ints, Mask
from roughbayes.rough.approximation import Approximation
from roughbayes.rough.characteristic import CharacteristicSets, counted
from roughbayes.rough.relation import FIRST, Relation, check_size
from roughbayes.rules.minimal import Cover, Search, strongest
from roughbayes.rules.rule import Condition, Rule
from roughbayes.rules.sides import Demand, Finding, Scales, Sides, Way
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.bitset import pack
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 100_000**2 * 20
"""Rows² × attributes."""
_LARGEST_WEIGHT = 2**24


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    """Certain rules, widest first; then possible rules for the other rows, surest first."""
    check_size("LEM2", len(system), len(system.attributes), MOST_COMPARISONS)
    if not system.attributes:
        return []
    scales = Scales(counted(replace(system, settings=settings)), raw=False)
    sides = Sides(scales, ways_of(scales, with_cuts=False))
    cover = Cover(sides)
    rules = _merged(certain_and_possible(sides, cover, ValuePairs(sides, cover).premises))
    return in_order([_without_idle_conditions(rule, scales.system) for rule in rules], settings)


def ways_of(scales: Scales, *, with_cuts: bool) -> list[tuple[int, Way]]:
    ways: list[tuple[int, Way]] = []
    for at, attribute in enumerate(scales.system.attributes):
        is_cut = with_cuts and attribute.is_ordered and scales.size(at) > 1
        ways += [(at, "up to"), (at, "from")] if is_cut else [(at, "equal")]
        if scales.states_blank(at):
            ways.append((at, "blank"))
    return ways


def certain_and_possible(sides: Sides, cover: Cover, search: Search) -> list[Rule]:
    """A row whose characteristic set lies in its class gets a certain rule.

    The class's other rows get possible rules, within its concept upper approximation.
    """
    system, levels = sides.scales.system, sides.scales.levels
    alike = CharacteristicSets.of(Relation(levels, np.zeros(len(levels), bool)))
    approximation = Approximation(system, alike, 1)
    findings = []
    for code, rough_set in enumerate(approximation.sets.values()):
        left = rough_set.in_set.copy()
        for demands, rows in cover.premises(search, rough_set.in_lower, ~rough_set.in_set):
            findings.append(Finding(demands, (code,), "certain", rows))
            left[rows] = False
        if left.any():
            possible = cover.premises(search, left, ~alike.union(rough_set.in_set), must_fit=False)
            findings += (Finding(demands, (code,), "possible", rows) for demands, rows in possible)
    return sides.rules(findings)


def in_order(rules: list[Rule], settings: Settings) -> list[Rule]:
    rules = sorted(rules, key=lambda rule: (rule.kind, -rule.confidence, -rule.correct))
    return strongest(rules, settings.max_rules)


def whole_weights(sides: Sides) -> Array | None:
    """Weights as whole numbers, whose sums are exact in any order."""
    weights = sides.weights
    if weights is None or not (weights % 1).any():
        return weights
    return np.ceil(weights / weights.max() * _LARGEST_WEIGHT)


class ValuePairs:
    """The attribute-value pairs, numbered rarest first, so that `argmax` breaks ties as LEM2 does.

    All blanks share one number past the others.
    """

    def __init__(self, sides: Sides, cover: Cover) -> None:
        self.sides, self.cover, self.weights = sides, cover, whole_weights(sides)
        plain = np.flatnonzero(~sides.relation.is_ordered).tolist()
        demands = [Demand(at, level) for at in plain for level in range(FIRST, sides.widths[at])]
        numbers = np.array([sides.starts[at] + level for at, level in demands], np.intp)
        by_size = sides.block_sizes()[numbers].argsort(kind="stable")
        self.demands = [demands[at] for at in by_size]
        renumbered = np.full(sides.widths.sum(), len(demands))
        renumbered[numbers[by_size]] = np.arange(len(demands))
        self._of_row = renumbered.take(sides.relation.levels[plain].T + sides.starts[plain])

    def count(self, rows: Ints) -> Array:
        """How many of the rows have each pair; and a last 0, so that there is always a count."""
        pairs = self._of_row.take(rows, axis=0)
        weights = None if self.weights is None else self.weights[rows].repeat(pairs.shape[1])
        counts = np.bincount(pairs.ravel(), weights, len(self.demands) + 1)
        counts[-1] = 0
        return counts

    def premises(self, is_open: Mask, is_outside: Mask) -> Iterator[list[Demand]]:
        """Each adds the pair that most open rows have, until no outsider or no pair is left."""
        outside, open_counts = pack(is_outside), self.count(np.flatnonzero(is_open))
        while open_counts[first := int(open_counts.argmax())]:
            chosen, strangers = [first], outside
            rows = np.flatnonzero(is_open & self.sides.meets(self.demands[first]))
            while (strangers := strangers & self.cover.block(self.demands[chosen[-1]])).any():
                counts = self.count(rows)
                counts[chosen] = 0
                if not counts[best := int(counts.argmax())]:
                    break
                chosen.append(best)
                rows = rows[self.sides.meets(self.demands[best], rows)]
            was_open = is_open.copy()
            yield [self.demands[number] for number in chosen]
            open_counts -= self.count(np.flatnonzero(was_open & ~is_open))


def _merged(rules: list[Rule]) -> list[Rule]:
    """Rules that differ in one attribute's levels become one, which covers the same rows."""
    for position in sorted({own.position for rule in rules for own in rule.conditions}):
        alike: dict[Rule, dict[int, Rule]] = defaultdict(dict)
        others = []
        for rule in rules:
            rest = tuple(own for own in rule.conditions if own.position != position)
            if len(rest) == len(rule.conditions):
                others.append(rule)
                continue
            (own,) = (own for own in rule.conditions if own.position == position)
            alike[Rule(rest, rule.outcome, rule.decision, rule.kind)][own.levels[0]] = rule
            attribute = own.attribute
        rules = others
        for stem, by_level in alike.items():
            for run in _runs(sorted(by_level), attribute):
                rules.append(by_level[run[0]])
                if len(run) > 1:
                    conditions = [*stem.conditions, Condition(position, run, attribute)]
                    conditions.sort(key=lambda own: own.position)
                    counts = np.sum([by_level[level].counts for level in run], axis=0).tolist()
                    rules[-1] = replace(stem, conditions=(*conditions,), counts=(*counts,))
    return rules


def _runs(levels: list[int], attribute: Attribute) -> Iterator[tuple[int, ...]]:
    """The levels in groups that one condition can state: any if nominal, else neighbours."""
    start = 0
    for end, level in enumerate(levels[1:], 1):
        is_next = level == levels[end - 1] + 1 and level < attribute.n_classes
        if attribute.is_ordered and not is_next:
            yield tuple(levels[start:end])
            start = end
    yield tuple(levels[start:])


def _without_idle_conditions(rule: Rule, system: OrderedSystem) -> Rule:
    """Merging can join all of an attribute's levels."""
    conditions = tuple(
        own
        for own in rule.conditions
        if len(own.levels) < own.attribute.n_levels or not own.matches(system.codes).all()
    )
    return replace(rule, conditions=conditions)
