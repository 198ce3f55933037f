"""The conditions that LEM2, MLEM2 and dominance rules choose from, on classes or on raw values."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.grouping.naming import range_labels, short_cut
from roughbayes.rough.cones import compared_values, ranks
from roughbayes.rough.incomplete import levels_of
from roughbayes.rough.relation import ANY, FIRST, LOST, Relation
from roughbayes.rules.rule import Condition, Rule, RuleKind
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem

type Way = Literal["from", "up to", "equal", "blank"]


class Demand(NamedTuple):
    """One condition: a level of a side, which on an ordered side also means any higher level."""

    side: int
    level: int


class Finding(NamedTuple):
    """A rule whose conditions are still demands."""

    demands: Sequence[Demand]
    outcome: tuple[int, ...]
    kind: RuleKind
    rows: Ints


class Scales:
    """Each row's place on each attribute: among the raw values, or among the classes."""

    def __init__(self, system: OrderedSystem, *, raw: bool, in_cones: bool = False) -> None:
        self.system, positions = system, system.scheme.positions()
        columns = {at: compared_values(system, at) if raw else None for at in positions}
        self.values = {
            at: np.unique(own[~np.isnan(own)]) for at, own in columns.items() if own is not None
        }
        places = [ranks(system, at) if raw else system.codes[at] for at in positions]
        self.levels = levels_of(system, positions, places, None, in_cones=in_cones)

    def size(self, at: int) -> int:
        """How many places an attribute has. A blank that is a level comes after them."""
        return len(self.values[at]) if at in self.values else self.system.attributes[at].n_classes

    def states_blank(self, at: int) -> bool:
        attribute = self.system.attributes[at]
        blanks = self.levels[at][self.system.codes[at] >= attribute.n_classes]
        return attribute.blank_is_level and bool(len(blanks)) and bool(blanks.min() >= FIRST)

    def side(self, at: int, way: Way) -> Ints:
        """The levels of a `Relation` in which a demand is a condition of this kind."""
        levels = self.levels[at]
        is_blank = self.system.codes[at] >= self.system.attributes[at].n_classes
        if way == "blank":
            return np.where(is_blank, FIRST, LOST)
        known = 2 * FIRST + self.size(at) - 1 - levels.astype(int) if way == "up to" else levels
        return np.where(is_blank, np.where(levels == ANY, ANY, LOST), known)

    def places(self, at: int, way: Way, level: int) -> range:
        """Those that meet a demand."""
        place, size = level - FIRST, self.size(at)
        if way == "blank":
            return range(size, size + 1)
        if way == "up to":
            return range(size - place)
        return range(place, size if way == "from" else place + 1)

    def conditions(self, at: int, runs: Iterable[range]) -> Callable[[range], Condition]:
        """For raw values, their attribute has a cut at each end of the runs, and no other."""
        attribute, size = self.system.attributes[at], self.size(at)
        edges = list(range(size + 2))
        if at in self.values:
            inner = sorted({end for run in runs for end in (run.start, run.stop) if 0 < end < size})
            attribute, edges = _cut(attribute, self.values[at], inner), [0, *inner, size, size + 1]
        code_of = {edge: code for code, edge in enumerate(edges)}
        if not size:
            code_of = {0: 1, 1: 2}  # nothing is known, so the one condition is the blank
        codes = tuple(range(len(edges)))
        return lambda run: Condition(at, codes[code_of[run.start] : code_of[run.stop]], attribute)


def _cut(attribute: Attribute, values: Floats, places: list[int]) -> Attribute:
    column = attribute.column
    cuts = [short_cut(column, *values[at - 1 : at + 1].tolist()) for at in places]
    spans: tuple[tuple[float, float], ...] = ()
    is_whole = len(values) and (values.round().clip(-1e15, 1e15) == values).all()
    if column.kind == "numeric" and is_whole:
        cuts = [float(math.ceil(cut)) for cut in cuts]
        # The outer classes reach past the table, so that "≥ 5" never reads as "is 5".
        ends = [*(cut - 1 for cut in cuts), float(values[-1]) + 1]
        spans = tuple(zip([float(values[0]) - 1, *cuts], ends, strict=True))
    labels = range_labels(column, cuts, spans)
    return replace(attribute, labels=labels, cuts=tuple(cuts), spans=spans)


class Sides:
    """Attributes, each seen in one way. A row meets a demand on a side or it does not."""

    def __init__(self, scales: Scales, ways: Sequence[tuple[int, Way]]) -> None:
        self.scales, self.ways = scales, list(ways)
        levels = np.empty((len(ways), len(scales.system)), scales.levels.dtype)
        for own, (at, way) in zip(levels, ways, strict=True):
            own[:] = scales.side(at, way)
        is_ordered = np.array([way in ("from", "up to") for _, way in ways], bool)
        self.relation = Relation(levels, is_ordered)
        self.weights = scales.system.weights
        self.widths = levels.max(axis=1, initial=FIRST).astype(np.intp) + 1
        self.starts = self.widths.cumsum() - self.widths
        """With its level added, each side's start gives a demand a number of its own."""

    def meets(self, demand: Demand, rows: Ints | slice = slice(None)) -> Mask:
        """As when a rule is applied: no blank meets it."""
        levels = self.relation.levels[demand.side][rows]
        is_ordered = self.relation.is_ordered[demand.side]
        return levels >= demand.level if is_ordered else levels == demand.level

    def block_sizes(self) -> Floats:
        """By its number, the rows in each demand's block: those that meet it, or might."""
        sizes = []
        for levels, is_ordered, width in zip(
            self.relation.levels, self.relation.is_ordered, self.widths, strict=True
        ):
            counts = np.bincount(levels, self.weights, width)
            sizes.append((counts[::-1].cumsum()[::-1] if is_ordered else counts) + counts[ANY])
        return np.concatenate(sizes).round(6)

    def rules(self, findings: Sequence[Finding]) -> list[Rule]:
        """The demands on one attribute become one condition, such as an interval."""
        system = self.scales.system
        premises = [self._runs(finding.demands) for finding in findings]
        runs = defaultdict(list)
        for premise in premises:
            for at, run in premise.items():
                runs[at].append(run)
        condition_on = {at: self.scales.conditions(at, own) for at, own in runs.items()}
        rules = []
        for premise, (_, outcome, kind, rows) in zip(premises, findings, strict=True):
            conditions = tuple(condition_on[at](premise[at]) for at in sorted(premise))
            weights = None if self.weights is None else self.weights[rows]
            counts = np.bincount(system.decisions[rows], weights, system.n_decisions).round(6)
            rules.append(
                Rule(conditions, outcome, system.scheme.decision, kind, (*counts.tolist(),))
            )
        return rules

    def _runs(self, demands: Sequence[Demand]) -> dict[int, range]:
        runs: dict[int, range] = {}
        for side, level in demands:
            at, way = self.ways[side]
            run = self.scales.places(at, way, level)
            other = runs.get(at, run)
            runs[at] = range(max(run.start, other.start), min(run.stop, other.stop))
        return runs
