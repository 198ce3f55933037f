"""The one Rule type that every miner returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.rules.spread import Spread
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

DescribingKind = Literal["possibly at least", "possibly at most", "approximate"]
"""Dominance rules for inconsistent rows. They decide nothing."""
RuleKind = Literal[
    "plain", "flag", "certain", "possible", "at least", "at most", "mean", DescribingKind
]
"""A flag's class is commoner than usual where it fires, but not the commonest that it decides.
A `mean` rule concludes a number."""

_LEVELS_ON_SCREEN = 8


def in_levels(codes: Ints, levels: tuple[int, ...]) -> Mask:
    """Which of one attribute's codes are among some levels, given in rising order."""
    first, last = levels[0], levels[-1]
    if last - first + 1 == len(levels):
        return codes - first <= last - first  # codes are unsigned, so lower ones wrap past it
    if len(levels) > 12:
        return np.isin(codes, levels, kind="table")
    matched = codes == first
    for level in levels[1:]:
        matched |= codes == level
    return matched


@dataclass(frozen=True)
class Condition:
    """An attribute is in one of some levels: a run if it is ordered. Unknown never matches."""

    position: int
    levels: tuple[int, ...]
    attribute: Attribute = field(compare=False, repr=False)

    @classmethod
    def on(cls, scheme: Scheme, position: int, levels: Ints | range | list[int]) -> Condition:
        return cls(int(position), tuple(sorted(map(int, levels))), scheme.attributes[position])

    @cached_property
    def accepts(self) -> Mask:
        """For each of the attribute's codes, whether it matches."""
        return np.isin(np.arange(self.attribute.unknown + 1), self.levels)

    def matches(self, codes: Ints) -> Mask:
        return in_levels(codes[self.position], self.levels)

    @property
    def brief(self) -> str:
        """For a screen: a long list of levels is cut, and ends in how many more there are."""
        return self.attribute.describe(self.levels, _LEVELS_ON_SCREEN)

    def __str__(self) -> str:
        return self.attribute.describe(self.levels)


def premise_text(conditions: tuple[Condition, ...]) -> str:
    return " AND ".join(map(str, conditions)) or "always"


def all_match(conditions: tuple[Condition, ...], codes: Ints) -> Mask:
    matched = np.ones(codes.shape[1], bool)
    for condition in conditions:
        matched &= condition.matches(codes)
    return matched


@dataclass(frozen=True)
class Rule:
    """Conditions joined by AND, at most one for each attribute, and what they conclude."""

    conditions: tuple[Condition, ...]
    outcome: tuple[int, ...]
    """The decision classes that it concludes: one, or a run for `at least` and `at most`.
    For a number, the class in which its mean lies."""
    decision: Attribute = field(compare=False, repr=False)
    kind: RuleKind = "plain"
    counts: tuple[float, ...] = ()
    """Rows of the whole table that it covers, by decision class. `RuleSet.counted` fills it in."""
    spread: Spread | None = None
    """For a number: its mean and range over the same rows."""
    repeats: float = 1.0
    """How many rows tell as much as one new row would, where rows repeat a subject."""
    is_pinned: bool = False
    """Whether the user wrote it. Its conclusion then stands, whatever the table says."""
    claim: float | None = None
    """The number that a pinned rule concludes."""

    def matches(self, codes: Ints) -> Mask:
        return all_match(self.conditions, codes)

    @property
    def decides(self) -> bool:
        return self.kind not in get_args(DescribingKind)

    @property
    def covered(self) -> float:
        return sum(self.counts)

    @property
    def correct(self) -> float:
        return sum(self.counts[decision] for decision in self.outcome)

    @property
    def confidence(self) -> float:
        return self.correct / self.covered if self.covered else 0.0

    @property
    def lower_bound(self) -> float:
        """The confidence that is 95% credible: a Beta quantile, from Jeffreys' prior."""
        from scipy.special import betaincinv

        right, wrong = self.correct / self.repeats, (self.covered - self.correct) / self.repeats
        return float(betaincinv(right + 0.5, wrong + 0.5, 0.05))

    @property
    def premise(self) -> str:
        return premise_text(self.conditions)

    @property
    def brief_premise(self) -> str:
        return " AND ".join(condition.brief for condition in self.conditions) or "always"

    @property
    def conclusion(self) -> str:
        column = self.decision.column
        if self.claim is not None:
            return f"{column.name} is {column.show(self.claim)}"
        if self.spread is not None:
            return self.spread.describe(column)
        if self.kind.endswith(("at least", "at most")):
            end = self.outcome[0 if self.kind.endswith("at least") else -1]
            text = f"{self.decision.name} is {self.kind} {self.decision.labels[end]}"
            if not self.decision.column.is_measured:
                return text
            return f"{text} ({self.decision.bounds(self.outcome[0], self.outcome[-1])})"
        text = self.decision.describe(self.outcome)
        return f"{text} more often than usual" if self.kind == "flag" else text

    def __str__(self) -> str:
        return f"IF {self.premise} THEN {self.conclusion}"
