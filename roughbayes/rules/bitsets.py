"""A system's rows as bits, so that a rule's cover is an AND and its counts are a popcount."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.rules.bins import Binning, members
from roughbayes.rules.rule import Condition, Rule
from roughbayes.system.system import OrderedSystem

Bits: TypeAlias = NDArray[np.uint64]
"""A set of rows, 64 to a word; or several such sets, along the first axis."""

_USUAL_ROWS = 12_000
_ROWS_KEPT_OF_A_CLASS = 1000
_WEIGHT_STEPS = 12


class Clause(NamedTuple):
    """A condition in the form that is quick to search: bit i of `bins` accepts bin i."""

    position: int
    bins: int


Premise: TypeAlias = tuple[Clause, ...]


class Draft(NamedTuple):
    """A rule in the making."""

    premise: Premise
    outcome: int


def size(rows: Bits) -> int:
    return int(np.bitwise_count(rows).sum())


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


class BitTable:
    """The first rows of a system. The rows of one word share their decision and their weight."""

    def __init__(self, system: OrderedSystem) -> None:
        self.scheme = system.scheme
        rows, weights = _first_rows(system)
        decisions = system.decisions[rows].astype(np.intp)
        # Half-octave steps of weight are fine enough to choose by; the last counts are exact.
        steps = np.minimum(np.rint(2 * np.log2(weights.max() / weights)), _WEIGHT_STEPS - 1)
        keys = decisions * _WEIGHT_STEPS + steps.astype(np.intp)
        order = np.argsort(keys, kind="stable")
        groups, firsts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        words = -(-sizes // 64)
        slots = np.arange(len(rows)) + np.repeat(64 * (words.cumsum() - words) - firsts, sizes)

        self.word_class = np.repeat(groups // _WEIGHT_STEPS, words)
        self.word_weight = np.repeat(np.add.reduceat(weights[order], firsts) / sizes, words)
        """What each row of a word counts for at the true class ratio; 1 on average."""
        self._binned = np.repeat(self.scheme.unknown_codes, 64 * words.sum(), axis=1)
        self._binned[:, slots] = system.codes[:, rows[order]]
        self.binnings = [
            Binning(attribute, codes, system.n_decisions)
            for attribute, codes in zip(self.scheme.attributes, self._binned, strict=True)
        ]
        for binning, codes in zip(self.binnings, self._binned, strict=True):
            codes[:] = binning.of(codes)
        self.everything = _packed(np.bincount(slots, minlength=64 * words.sum()) > 0)
        self.totals = self.by_class(self.everything)
        self.commonest = int(self.totals.argmax())
        self._covers: dict[Clause, Bits] = {}
        self._conditions: dict[Clause, Condition] = {}

    def of_class(self, outcome: int | Ints) -> Bits:
        """The rows of a decision class; or, for a column of classes, of each."""
        return self.everything * (self.word_class == outcome)

    def in_bins(self, position: int, bins: Ints) -> Bits:
        """The rows in each of some bins of an attribute."""
        return _packed(self._binned[position] == bins.astype(self._binned.dtype)[:, None])

    def cover(self, premise: Premise) -> Bits:
        rows = self.everything
        for clause in premise:
            if clause not in self._covers:
                each = self.in_bins(clause.position, np.array([*members(clause.bins)]))
                self._covers[clause] = np.bitwise_or.reduce(each)
            rows = rows & self._covers[clause]
        return rows

    def stack(self, drafts: Sequence[Draft]) -> tuple[Bits, Bits]:
        """For each rule, the rows that it covers, and the rows of its class."""
        covers = np.array([self.cover(draft.premise) for draft in drafts])
        return covers, self.of_class(np.array([[draft.outcome] for draft in drafts]))

    def weight(self, rows: Bits) -> Any:
        """A float for one set of rows, an array for several."""
        return np.bitwise_count(rows) @ self.word_weight

    def by_class(self, rows: Bits) -> Floats:
        weights = np.bitwise_count(rows) * self.word_weight
        return np.bincount(self.word_class, weights, self.scheme.decision.n_classes).astype(float)

    def looser(self, premise: Premise) -> Iterator[Premise]:
        """The premise with one clause left out, or with one end of a range opened."""
        for at, (position, bins) in enumerate(premise):
            before, after = premise[:at], premise[at + 1 :]
            if len(premise) > 1:
                yield (*before, *after)
            for wider in self.binnings[position].shape.opened(bins):
                yield (*before, Clause(position, wider), *after)

    def rule(self, draft: Draft) -> Rule:
        for clause in set(draft.premise) - self._conditions.keys():
            at, bins = clause
            levels = self.binnings[at].levels(bins)
            self._conditions[clause] = Condition(at, levels, self.scheme.attributes[at])
        conditions = tuple(self._conditions[clause] for clause in draft.premise)
        return Rule(conditions, (draft.outcome,), self.scheme.decision)

    def draft(self, rule: Rule) -> Draft:
        clauses = (
            Clause(c.position, self.binnings[c.position].bins(c.levels)) for c in rule.conditions
        )
        return Draft(tuple(clauses), rule.outcome[0])


def _packed(mask: Mask) -> Bits:
    return np.packbits(mask, axis=-1).view(np.uint64)


def _first_rows(system: OrderedSystem) -> tuple[Ints, Floats]:
    """Enough rows to find readable rules, with more of the rare classes, and what each weighs."""
    weights = np.ones(len(system)) if system.weights is None else system.weights
    scale = np.ones(system.n_decisions) if system.class_scale is None else system.class_scale
    parts = []
    for outcome in range(system.n_decisions):
        rows = np.flatnonzero((system.decisions == outcome) & (weights > 0))
        first = rows[: max(len(rows) * _USUAL_ROWS // len(system), _ROWS_KEPT_OF_A_CLASS)]
        if len(rows):
            stands_for = scale[outcome] * weights[rows].sum() / weights[first].sum()
            parts.append((first, weights[first] * stands_for))
    rows, weights = map(np.concatenate, zip(*parts, strict=True))
    return rows, weights / weights.mean()
