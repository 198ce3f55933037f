"""A system's rows as bits, so that a rule's cover is an AND and its counts are a popcount."""

from collections.abc import Iterable, Sequence
from math import log2
from typing import Any, NamedTuple

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rules.bins import Binning, bits_of, members
from roughbayes.rules.drawing import draw
from roughbayes.rules.rule import Condition, Rule
from roughbayes.system.bitset import Bits, pack, pack_each
from roughbayes.system.system import OrderedSystem

_MOST_REMEMBERED = 2000  # premises, with their looser forms


class Clause(NamedTuple):
    """A condition in the form that is quick to search: bit i of `bins` accepts bin i."""

    position: int
    bins: int


type Premise = tuple[Clause, ...]


class Draft(NamedTuple):
    """A rule in the making."""

    premise: Premise
    outcome: int


def with_beginnings(drafts: Iterable[Draft]) -> list[Draft]:
    """Each rule, and the broader ones that its first conditions make, without repeats."""
    pool = {
        (frozenset(premise[:length]), outcome): Draft(premise[:length], outcome)
        for premise, outcome in drafts
        for length in range(1, len(premise) + 1)
    }
    return list(pool.values())


def narrowed(premise: Premise, clause: Clause) -> Premise:
    """A premise AND a clause, still with one clause for each attribute."""
    for at, old in enumerate(premise):
        if old.position == clause.position:
            return (*premise[:at], Clause(old.position, old.bins & clause.bins), *premise[at + 1 :])
    return (*premise, clause)


class Looser(NamedTuple):
    """A premise with one clause left out, or one end of a range opened; and last, as it is."""

    premises: list[Premise]
    covers: Bits
    costs: list[float]


class BitTable:
    """The rows drawn from a system, stratum after stratum. The rows of a word share a stratum.

    A stratum is a decision class or, for a number, a narrow range of it.
    """

    def __init__(self, system: OrderedSystem) -> None:
        self.scheme = system.scheme
        strata, weights, self.repeats = draw(system)
        sizes = np.array([len(rows) for rows in strata])
        words = np.maximum(-(-sizes // 64), 1)
        self.first_words = words.cumsum() - words
        self.word_class = np.repeat(np.arange(len(strata)), words)
        self.class_weight = weights / self.repeats
        """What one row of each stratum counts for, in new rows at the true class ratio."""
        self.word_weight = np.repeat(self.class_weight, words)
        self.numbers = None
        """For a number: its mean in each stratum."""
        if system.scheme.is_number and system.numbers is not None:
            self.numbers = np.array(
                [system.numbers[own].sum() / max(len(own), 1) for own in strata]
            )

        rows = np.concatenate(strata)
        starts = 64 * self.first_words - (sizes.cumsum() - sizes)
        source = np.full(64 * words.sum(), -1)
        source[np.arange(len(rows)) + np.repeat(starts, sizes)] = rows
        self.everything = pack(source >= 0)
        decisions = system.decisions[rows]
        self.binnings: list[Binning] = []
        self.in_bins: list[Bits] = []
        """For each attribute, the rows in each of its bins."""
        for attribute, codes in zip(system.attributes, system.codes, strict=True):
            binning = Binning(attribute, codes.take(rows), decisions, system.n_decisions)
            each = pack_each(binning.of(codes.take(source)), binning.shape.n_bins)
            self.binnings.append(binning)
            self.in_bins.append(each & self.everything)
        self.totals = self.by_class(self.everything)
        self.commonest = int(self.totals.argmax())
        self._classes = self.everything * (self.word_class == np.arange(len(strata))[:, None])
        self._position_bits = log2(max(len(self.binnings), 1))
        self._covers: dict[Premise, Bits] = {(): self.everything}
        self._costs: dict[Clause, float] = {}
        self._looser: dict[Premise, Looser] = {}

    def of_class(self, outcome: int | Ints) -> Bits:
        """The rows of a decision class; or, for several classes, of each."""
        return self._classes[outcome]

    def cover(self, premise: Premise) -> Bits:
        if (rows := self._covers.get(premise)) is None:
            if len(premise) > 1:
                rows = self.cover(premise[:-1]) & self.cover(premise[-1:])
            else:
                position, bins = premise[0]
                rows = np.bitwise_or.reduce(self.in_bins[position][[*members(bins)]])
            if len(premise) == 1 or len(self._covers) < 5 * _MOST_REMEMBERED:
                self._covers[premise] = rows
        return rows

    def cost(self, premise: Premise) -> float:
        """The bits that name a premise among all that the table allows."""
        bits = 0.0
        for clause in premise:
            if (own := self._costs.get(clause)) is None:
                own = bits_of(self.binnings[clause.position].shape, clause.bins)
                own = self._costs[clause] = own + self._position_bits
            bits += own
        return bits

    def stack(self, drafts: Sequence[Draft]) -> tuple[Bits, Bits]:
        """For each rule, the rows that it covers, and the rows of its class."""
        covers = np.array([self.cover(draft.premise) for draft in drafts])
        return covers, self.of_class(np.array([draft.outcome for draft in drafts]))

    def weight(self, rows: Bits) -> Any:
        """A float for one set of rows, an array for several."""
        return np.bitwise_count(rows) @ self.word_weight

    def by_class(self, rows: Bits) -> Floats:
        """The weight in each stratum, along the last axis."""
        counts = np.add.reduceat(np.bitwise_count(rows), self.first_words, -1, np.intp)
        return counts * self.class_weight

    def powers(self, values: Floats) -> Floats:
        """For a row of each word: its weight times 1, z and z², with z its stratum's z-score."""
        values = values - np.average(values, weights=self.totals)
        values = values / (abs(values).max() or 1)  # so that no square overflows
        deviation = np.sqrt(np.average(values**2, weights=self.totals))
        scores = values[self.word_class] / (deviation or 1)
        return self.word_weight * scores ** np.arange(3)[:, None]

    def looser(self, premise: Premise) -> Looser:
        if premise not in self._looser:
            if len(self._looser) > _MOST_REMEMBERED:
                self._looser.clear()
            self._looser[premise] = self._loosen(premise)
        return self._looser[premise]

    def _loosen(self, premise: Premise) -> Looser:
        whole, after = self.cost(premise), self.everything
        found = [(premise, self.cover(premise), whole)]
        for at in reversed(range(len(premise))):
            head, alone, tail = premise[:at], premise[at : at + 1], premise[at + 1 :]
            (position, bins), others = premise[at], self.cover(head) & after
            bits = whole - self.cost(alone)
            for wider in self.binnings[position].shape.opened(bins):
                own = (Clause(position, wider),)
                found.append((head + own + tail, others & self.cover(own), bits + self.cost(own)))
            if head or tail:
                found.append((head + tail, others, bits))
            after = after & self.cover(alone)
        premises, covers, costs = zip(*reversed(found), strict=True)
        return Looser(list(premises), np.array(covers), list(costs))

    def conditions(self, premise: Premise) -> tuple[Condition, ...]:
        attributes = self.scheme.attributes
        return tuple(
            Condition(at, self.binnings[at].levels(bins), attributes[at]) for at, bins in premise
        )

    def rule(self, draft: Draft) -> Rule:
        return Rule(self.conditions(draft.premise), (draft.outcome,), self.scheme.decision)
