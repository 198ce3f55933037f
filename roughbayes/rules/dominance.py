"""VC-DomLEM (Błaszczyński, Słowiński and Szeląg, 2011): "at least" and "at most" rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from roughbayes.arrays import Array, Ints, Mask
from roughbayes.rough.approximation import RoughSet
from roughbayes.rough.characteristic import counted
from roughbayes.rough.relation import ANY, FIRST, check_size
from roughbayes.rough.unions import UnionApproximation, approximate_unions
from roughbayes.rules.joint import in_joint_order
from roughbayes.rules.minimal import Cover, strongest
from roughbayes.rules.rule import Rule, RuleKind
from roughbayes.rules.sides import Demand, Finding, Scales, Sides, Way
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 50_000**2 * 10
"""Rows² × attributes."""
_CANDIDATES_A_SIDE = 32


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    """Rules that cover each union's lower approximation, and if asked for, its boundary.

    A rule covers at most a share `settings.epsilon` of the rows outside its union. A row that a
    stronger rule covers needs no weaker one.
    """
    check_size("VC-DomLEM", len(system), len(system.attributes), MOST_COMPARISONS)
    system = counted(replace(system, settings=settings))
    # A later date is no worse for falling in another month, so its parts are no criteria.
    criteria = [own.name for own in system.attributes if own.column.part in (None, "special")]
    unions = approximate_unions(system, criteria, settings.epsilon)
    if not criteria:
        return []
    miner = _Miner(system, criteria)
    findings = miner.of_unions(unions, settings.epsilon)
    if settings.boundary in ("possible", "both"):
        findings += miner.of_unions(unions, 0, possible=True)
    if settings.boundary in ("approximate", "both"):
        findings += miner.of_boundaries(unions)
    rules = in_joint_order(miner.sides.rules(findings), system.count()[0])
    deciding = strongest([rule for rule in rules if rule.decides], settings.max_rules)
    room = None if settings.max_rules is None else settings.max_rules - len(deciding)
    return deciding + strongest([rule for rule in rules if not rule.decides], room)


class _Miner:
    def __init__(self, system: OrderedSystem, criteria: list[str]) -> None:
        ways: list[tuple[int, Way]] = []
        rises, falls = [], []  # the sides whose demands speak for a high class, and for a low one
        for at in system.scheme.positions(criteria):
            attribute = system.attributes[at]
            agrees = attribute.preference == system.scheme.decision.preference
            both: list[Way] = ["from", "up to"] if agrees else ["up to", "from"]
            rises.append(len(ways))
            ways += [(at, way) for way in both] if attribute.is_ordered else [(at, "equal")]
            falls.append(len(ways) - 1)
        self.sides = Sides(Scales(system, raw=True, in_cones=True), ways)
        self.cover, self.rises, self.falls = Cover(self.sides), rises, falls
        self.classes = tuple(range(system.n_decisions))

    def of_unions(
        self, unions: UnionApproximation, epsilon: float, *, possible: bool = False
    ) -> list[Finding]:
        """Certain rules; or possible ones, which cover the other members within the upper set."""
        classes = self.classes
        above = [(classes[at:], one) for at, one in enumerate(unions.at_least.values(), 1)]
        below = [(classes[:at], one) for at, one in enumerate(unions.at_most.values(), 1)]
        chains: list[tuple[RuleKind, list[int], list[tuple[tuple[int, ...], RoughSet]]]] = [
            ("possibly at least" if possible else "at least", self.rises, above[::-1]),
            ("possibly at most" if possible else "at most", self.falls, below),
        ]
        findings = []
        for kind, sides, narrowest_first in chains:
            search = _GainSearch(self.sides, np.array(sides), epsilon).premises
            is_left = np.ones(len(unions.index), bool)
            for outcome, union in narrowest_first:
                goal = union.in_set & ~union.in_lower if possible else union.in_lower
                allowed = union.in_upper if possible else union.in_set
                for demands, rows in self.cover.premises(search, goal & is_left, ~allowed, epsilon):
                    findings.append(Finding(demands, outcome, kind, rows))
                    is_left[rows] = False
        return findings

    def of_boundaries(self, unions: UnionApproximation) -> list[Finding]:
        """Approximate rules: for the rows that are surely from class s to class t, and no more."""
        lowest = np.sum([one.in_lower for one in unions.at_least.values()], axis=0)
        highest = np.sum([~one.in_lower for one in unions.at_most.values()], axis=0)
        search = _GainSearch(self.sides, np.arange(len(self.sides.ways)), 0).premises
        findings = []
        for low, high in np.unique([lowest, highest], axis=1).T:
            if low < high:
                goal, outcome = (lowest == low) & (highest == high), self.classes[low : high + 1]
                for demands, rows in self.cover.premises(search, goal, ~goal):
                    findings.append(Finding(demands, outcome, "approximate", rows))
        return findings


@dataclass(frozen=True, eq=False)
class _Demands:
    """Some rows' demands by number, in rising order, with the rows' weight before each."""

    rows: Ints
    numbers: Ints
    before: Array | None
    weight: float

    def between(self, first: Ints, last: Ints) -> Array:
        """The weight of the demands whose numbers lie in each of these closed ranges."""
        start, stop = self.numbers.searchsorted(first), self.numbers.searchsorted(last, "right")
        return stop - start if self.before is None else self.before[stop] - self.before[start]


class _GainSearch:
    """Adds the demand of greatest information gain until few enough outsiders pass.

    Demands are values of the rows still covered, so at worst this ends at one row's cone. A side's
    later demand is stricter, and replaces its earlier one.
    """

    def __init__(self, sides: Sides, used: Ints, epsilon: float) -> None:
        self.sides, self.used, self.epsilon = sides, used, epsilon
        self.starts = sides.starts[used].astype(np.int32)
        self.ends = (self.starts + sides.widths[used] - 1).astype(np.int32)
        self.is_ordered = sides.relation.is_ordered[used]
        self.numbers = sides.relation.levels[used].astype(np.int32) + self.starts[:, None]

    def premises(self, is_open: Mask, is_outside: Mask) -> Iterator[list[Demand]]:
        outside = self._tally(np.flatnonzero(is_outside))
        while demands := self._grown(np.flatnonzero(is_open), outside):
            yield demands

    def _tally(self, rows: Ints) -> _Demands:
        numbers = self.numbers.take(rows, axis=1)
        if self.sides.weights is None:
            return _Demands(rows, np.sort(numbers).ravel(), None, len(rows))
        weights, order = self.sides.weights[rows], numbers.argsort()
        before = np.append(0, weights[order].cumsum())
        return _Demands(
            rows, np.take_along_axis(numbers, order, 1).ravel(), before, float(weights.sum())
        )

    def _grown(self, rows: Ints, outside: _Demands) -> list[Demand]:
        chosen: dict[int, int] = {}
        strangers = outside
        while len(rows) and not (
            chosen and strangers.weight / (outside.weight or 1) <= self.epsilon
        ):
            if (demand := self._best(self._tally(rows), strangers, is_first=not chosen)) is None:
                break
            chosen[demand.side] = demand.level
            rows = rows.compress(self.sides.meets(demand, rows))
            might = self.sides.relation.levels[demand.side][strangers.rows] == ANY
            stays = self.sides.meets(demand, strangers.rows) | might
            strangers = self._tally(strangers.rows.compress(stays))
        return [Demand(*pair) for pair in chosen.items()]

    def _best(self, wanted: _Demands, strangers: _Demands, *, is_first: bool) -> Demand | None:
        numbers, at = self._candidates(wanted)
        last = np.where(self.is_ordered[at], self.ends[at], numbers)
        good, bad = wanted.between(numbers, last), strangers.between(numbers, last)
        bad = bad + strangers.between(self.starts + ANY, self.starts + ANY)[at]
        before = wanted.weight / (wanted.weight + strangers.weight)
        gains = (good * np.log(good / (good + bad) / before)).round(9)
        # A demand that lets every outsider through is no step forward.
        gains[bad >= strangers.weight * (1 - 1e-9)] = -np.inf
        if not len(gains) or (gains[best := gains.argmax()] == -np.inf and not is_first):
            return None
        return Demand(int(self.used[at[best]]), int(numbers[best] - self.starts[at[best]]))

    def _candidates(self, wanted: _Demands) -> tuple[Ints, Ints]:
        """The known values of these rows, and their sides. Of many, some and each side's last."""
        is_last = np.append(wanted.numbers[:-1] != wanted.numbers[1:], True)
        places = np.flatnonzero(is_last)
        if (stride := len(places) // (_CANDIDATES_A_SIDE * len(self.used))) > 1:
            is_last.reshape(len(self.used), -1)[self.is_ordered, :-1] = False
            is_last[places[::stride]] = True
            places = np.flatnonzero(is_last)
        numbers, at = wanted.numbers[places], places // len(wanted.rows)
        is_known = numbers - self.starts[at] >= FIRST
        return numbers[is_known], at[is_known]
