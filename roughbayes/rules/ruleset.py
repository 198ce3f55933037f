"""Rules in order, as a table and as a predictor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.rules.rule import Rule
from roughbayes.system.rows import Rows, label_rows, map_rows, probability_frame
from roughbayes.system.system import OrderedSystem, Scheme

_WORTH_SAYING = 0.05


def count_rules(rules: Sequence[Rule], system: OrderedSystem) -> Floats:
    """Shape (2, rules + 1, classes): the rows that each rule covers, and those that it decides.

    The extra last rule is "otherwise": it covers every row. These counts add across chunks.
    """
    counts = np.zeros((2, len(rules) + 1, system.n_decisions))
    first = np.full(len(system), len(rules))
    for number in reversed(range(len(rules))):
        rows = np.flatnonzero(rules[number].matches(system.codes))
        weights = None if system.weights is None else system.weights[rows]
        counts[0, number] = np.bincount(system.decisions[rows], weights, system.n_decisions)
        first[rows] = number
    counts[1] = system.count(first, len(rules) + 1)
    counts[0, -1] = counts[1].sum(axis=0)
    return counts


def _probabilities(covered: Floats, decided: Floats) -> Floats:
    """For each rule and then "otherwise": the rows that it decides, shrunk to all it covers."""
    prior = (covered[-1] + 1) / (covered[-1] + 1).sum()
    shrunk = (covered + prior) / (covered.sum(axis=1, keepdims=True) + 1)
    return (decided + shrunk) / (decided.sum(axis=1, keepdims=True) + 1)


def _settled(rule: Rule, likeliest: int, shares: Floats) -> Rule:
    """A plain rule must name the likeliest class of the rows that it decides, or else be a flag."""
    if rule.kind not in ("plain", "flag"):
        return rule
    if likeliest not in rule.outcome and rule.confidence > shares[list(rule.outcome)].sum():
        return replace(rule, kind="flag")
    return replace(rule, kind="plain", outcome=(likeliest,))


@dataclass(frozen=True, eq=False)
class RuleSet:
    """The first rule that fires decides. If none does, the commonest class of such rows wins."""

    scheme: Scheme
    rules: tuple[Rule, ...]
    decided: Floats
    """Shape (rules + 1, classes): training rows by the first rule that fired; last, by none."""

    @classmethod
    def counted(cls, scheme: Scheme, rules: Sequence[Rule], counts: Floats) -> "RuleSet":
        """From what `count_rules` gave for the whole table."""
        likeliest = _probabilities(counts[0], counts[1]).argmax(axis=1).tolist()
        shares = counts[0, -1] / counts[0, -1].sum()
        counted = (
            _settled(replace(rule, counts=tuple(covered)), choice, shares)
            for rule, covered, choice in zip(rules, counts[0].tolist(), likeliest, strict=False)
        )
        return cls(scheme, tuple(counted), counts[1])

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, number: int) -> Rule:
        return self.rules[number]

    def __str__(self) -> str:
        lines = [
            f"IF {rule.premise} THEN {then}"
            for rule, then in zip(self, self.conclusions, strict=True)
        ]
        otherwise = self.scheme.decision.describe([self.default])
        return "\n".join([*lines, f"OTHERWISE {otherwise}"])

    @cached_property
    def conclusions(self) -> tuple[str, ...]:
        """Each rule's conclusion; a flag's also names the class that its rows are given."""
        labels = self.scheme.decision.labels
        return tuple(
            rule.conclusion + f", but predict {labels[choice]}" * (rule.kind == "flag")
            for rule, choice in zip(self.rules, self.choices, strict=False)
        )

    @cached_property
    def turns(self) -> tuple[str, ...]:
        """For a rule that does clearly better or worse in its turn than alone, how it does."""

        def turn(rule: Rule, left: Floats) -> str:
            own, rows = left[rule.outcome[0]], left.sum()
            differs = abs(own - rule.confidence * rows) > _WORTH_SAYING * rows
            if not differs or rule.kind not in ("plain", "flag"):
                return ""
            label = self.scheme.decision.labels[rule.outcome[0]]
            return f"{label} in {own:,.0f} of the {rows:,.0f} rows that earlier rules leave"

        return tuple(map(turn, self.rules, self.decided))

    @property
    def n_conditions(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules)

    @cached_property
    def totals(self) -> Floats:
        return self.decided.sum(axis=0)

    @property
    def default(self) -> int:
        """The class predicted when no rule fires."""
        return int(self.choices[-1])

    def lift(self, rule: Rule) -> float:
        """How many times as common the rule's conclusion is where it fires as in the table."""
        share = self.totals[list(rule.outcome)].sum() / self.totals.sum()
        return float(rule.confidence / share) if share else 0.0

    def to_frame(self) -> pd.DataFrame:
        """`rows` to `lift` are for each rule alone; `decides` and `right` are for its turn."""
        columns = ["if", "then", "kind", "rows", "confidence", "lower_bound"]
        records = [
            (r.premise, then, r.kind, round(r.covered), r.confidence, r.lower_bound)
            for r, then in zip(self.rules, self.conclusions, strict=True)
        ]
        frame = pd.DataFrame(records, pd.RangeIndex(1, len(self) + 1, name="rule"), columns)
        decided = self.decided[:-1].round().astype(int)
        return frame.assign(
            lift=[self.lift(rule) for rule in self.rules],
            decides=decided.sum(axis=1),
            right=decided[np.arange(len(self)), self.choices[:-1]],
        )

    def first_firing(self, codes: Ints) -> Ints:
        """For each row, the position of the rule that decides it; `len(self)` if none fires."""
        first = np.full(codes.shape[1], len(self))
        for number in reversed(range(len(self))):
            first[self.rules[number].matches(codes)] = number
        return first

    @cached_property
    def _shares(self) -> Floats:
        covered = np.array([*(rule.counts for rule in self.rules), self.totals])
        return _probabilities(covered, self.decided)

    @cached_property
    def choices(self) -> Ints:
        """The class that each rule predicts, and last the default."""
        anything = range(len(self.totals))
        outcomes = [*(anything if r.kind == "flag" else r.outcome for r in self.rules), anything]
        pairs = zip(outcomes, self._shares, strict=True)
        return np.array([max(outcome, key=shares.__getitem__) for outcome, shares in pairs])

    def predict(self, rows: Rows) -> pd.Series:
        first, index = map_rows(self.scheme, rows, self.first_firing)
        return label_rows(self.scheme, self.choices[first], index)

    def predict_proba(self, rows: Rows) -> pd.DataFrame:
        first, index = map_rows(self.scheme, rows, self.first_firing)
        return probability_frame(self.scheme, self._shares[first], index)

    def _repr_html_(self) -> str:
        from roughbayes.report import notebook_view

        return notebook_view(self)
