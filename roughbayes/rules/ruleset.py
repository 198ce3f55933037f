"""Rules in order, as a table and as a predictor."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.errors import TableError
from roughbayes.rules.counting import RuleCounts
from roughbayes.rules.joint import SIDES, joint_choices
from roughbayes.rules.rule import Rule
from roughbayes.rules.spread import Spread
from roughbayes.rules.view import rules_html
from roughbayes.system.rows import Rows, label_rows, map_rows, probability_frame, typed_numbers
from roughbayes.system.system import Scheme

_WORTH_SAYING = 0.05


def _probabilities(covered: Floats, decided: Floats) -> Floats:
    """For each rule and then "otherwise": the rows that it decides, shrunk to all it covers."""
    prior = (covered[-1] + 1) / (covered[-1] + 1).sum()
    shrunk = (covered + prior) / (covered.sum(axis=1, keepdims=True) + 1)
    return (decided + shrunk) / (decided.sum(axis=1, keepdims=True) + 1)


def _settled(rule: Rule, likeliest: int, shares: Floats) -> Rule:
    """A plain rule must name the likeliest class of the rows that it decides, or else be a flag."""
    if rule.kind not in ("plain", "flag") or rule.is_pinned:
        return rule
    if likeliest not in rule.outcome and rule.confidence > shares[list(rule.outcome)].sum():
        return replace(rule, kind="flag")
    return replace(rule, kind="plain", outcome=(likeliest,))


@dataclass(frozen=True, eq=False)
class RuleSet:
    """Rules in order. The first that fires decides, and "otherwise" takes the rows that are left.

    It is a sequence of `Rule`. `print` gives a sentence for each, and `to_frame` their figures.

    >>> import roughbayes as rb
    >>> table = pd.DataFrame({"sky": ["grey", "blue"] * 20, "rain": ["yes", "no"] * 20})
    >>> rules = rb.fit(table, "rain").rules
    >>> print(rules)
    IF sky is grey THEN rain is yes
    OTHERWISE rain is no
    >>> rules.predict({"sky": "grey"}).item()
    'yes'
    """

    scheme: Scheme
    rules: tuple[Rule, ...]
    decided: Floats
    """Shape (rules + 1, classes): training rows by the first rule that fired; last, by none."""
    spreads: tuple[Spread, ...] = ()
    """For a number: its mean and range over the same rows, or over all if there were none."""
    is_in_turn: bool = False
    """Whether even dominance rules each decide alone, as those in a file of format 1 do."""
    by_cut_off: tuple[int, ...] = ()
    """With `threshold` or `miss_cost`: the class that it gives each rule, and last the default."""

    @classmethod
    def counted(cls, scheme: Scheme, rules: Sequence[Rule], counts: RuleCounts) -> RuleSet:
        """From what `count_rules` gave for the whole table."""
        covered = counts.covered
        rules = [replace(rule, counts=tuple(covered[at].tolist())) for at, rule in enumerate(rules)]
        if scheme.is_number:
            return cls._with_means(scheme, rules, counts)
        likeliest = _probabilities(covered, counts.decided).argmax(axis=1).tolist()
        shares = covered[-1] / covered[-1].sum()
        settled = (_settled(rule, likeliest[at], shares) for at, rule in enumerate(rules))
        return cls(scheme, tuple(settled), counts.decided)

    @classmethod
    def _with_means(cls, scheme: Scheme, rules: Sequence[Rule], counts: RuleCounts) -> RuleSet:
        decision = scheme.decision
        *alone, overall = (sums.spread(decision.column) for sums in counts.covered_sums)
        assert overall is not None
        in_turn = (
            sums.spread(decision.column) or own or overall
            for sums, own in zip(counts.decided_sums, (*alone, overall), strict=True)
        )
        described = (
            replace(rule, spread=own, outcome=(bisect_right(decision.cuts, (own or overall).mean),))
            for rule, own in zip(rules, alone, strict=True)
        )
        return cls(scheme, tuple(described), counts.decided, tuple(in_turn))

    def following(self, choose: Callable[[Floats], Ints] | None) -> RuleSet:
        """The same rules under a cut-off, which picks classes from probabilities; or under none."""
        chosen = () if choose is None else tuple(choose(self._shares).tolist())
        return self if chosen == self.by_cut_off else replace(self, by_cut_off=chosen)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, number: int) -> Rule:
        return self.rules[number]

    def __str__(self) -> str:
        return "\n".join(self._sentences)

    @cached_property
    def _sentences(self) -> tuple[str, ...]:
        pairs = zip(self, self.conclusions, strict=True)
        lines = (f"IF {rule.premise} THEN {then}" for rule, then in pairs)
        return *lines, f"OTHERWISE {self.otherwise}"

    @property
    def otherwise(self) -> str:
        """The conclusion for the rows on which no rule fires."""
        if self.scheme.is_number:
            return self.spreads[-1].describe(self.scheme.decision.column)
        return self.scheme.decision.describe([self.default])

    @cached_property
    def conclusions(self) -> tuple[str, ...]:
        """Each rule's conclusion, and what it predicts in its turn if that is something else."""
        return tuple(rule.conclusion + self._sequel(at, rule) for at, rule in enumerate(self.rules))

    def _sequel(self, number: int, rule: Rule) -> str:
        decision = self.scheme.decision
        if rule.spread is not None and rule.claim is None:
            shown = self.spreads[number].shown_mean(decision.column)
            return f", but predict {shown}" * (shown != rule.spread.shown_mean(decision.column))
        choice = self.choices[number]
        if rule.kind == "flag" and choice in rule.outcome and self.by_cut_off:
            return f", so predict {decision.labels[choice]}"
        differs = rule.kind == "flag" or (rule.kind == "plain" and choice not in rule.outcome)
        return f", but predict {decision.labels[choice]}" * differs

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

        return tuple(map(turn, self.rules, self.decided[:-1], strict=True))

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

    def is_contradicted(self, rule: Rule) -> bool:
        """Whether a rule is pinned, and the rows that it covers speak against its conclusion."""
        if not rule.is_pinned or not rule.covered:
            return False
        if rule.spread is not None and rule.claim is not None:
            return abs(rule.claim - rule.spread.mean) > rule.spread.deviation
        if rule.kind == "flag":
            return self.lift(rule) <= 1
        if self.by_cut_off:
            return self.by_cut_off[self.rules.index(rule)] not in rule.outcome
        return rule.correct < max(rule.counts)

    @cached_property
    def kinds(self) -> tuple[str, ...]:
        """Each rule's kind; for the user's own, `pinned` or `pinned, contradicted`."""
        return tuple(
            "pinned" + ", contradicted" * self.is_contradicted(rule)
            if rule.is_pinned
            else rule.kind
            for rule in self.rules
        )

    @cached_property
    def overall(self) -> Spread:
        """For a number: its mean and range over the table."""
        rows = self.decided.sum(axis=1) / self.decided.sum()
        means, deviations, lows, highs = np.array(list(map(astuple, self.spreads))).T
        deviation = np.sqrt(rows @ (deviations**2 + (means - rows @ means) ** 2))
        return Spread(*map(float, (rows @ means, deviation, lows.min(), highs.max())))

    @property
    def explained(self) -> float:
        """For a number: the share of its variance in the training rows that the rules explain."""
        means, deviations, _, _ = np.array(list(map(astuple, self.spreads))).T
        errors = deviations**2 + (means - self._numbers) ** 2
        return float(
            1 - np.average(errors, weights=self.decided.sum(axis=1)) / self.overall.deviation**2
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule. Its figures are for the rule alone, up to `decides`."""
        decided = self.decided[:-1].round().astype(int)
        columns: dict[str, Any] = {
            "if": [rule.premise for rule in self],
            "then": self.conclusions,
            "kind": self.kinds,
            "rows": [round(rule.covered) for rule in self],
        }
        if self.scheme.is_number:
            for name in ("mean", "low", "high"):
                columns[name] = [getattr(rule.spread, name, np.nan) for rule in self]
            columns |= {"decides": decided.sum(axis=1), "predicts": self._numbers[:-1]}
        else:
            columns |= {
                "confidence": [rule.confidence for rule in self],
                "lower_bound": [rule.lower_bound for rule in self],
                "lift": [self.lift(rule) for rule in self],
                "decides": decided.sum(axis=1),
                "right": decided[np.arange(len(self)), self.choices[:-1]],
            }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(self) + 1, name="rule"))

    def first_firing(self, codes: Ints) -> Ints:
        """For each row, the position of the rule that decides it; `len(self)` if none fires."""
        first = np.full(codes.shape[1], len(self))
        for number in reversed(range(len(self))):
            if self.rules[number].decides:
                first[self.rules[number].matches(codes)] = number
        return first

    @cached_property
    def _shares(self) -> Floats:
        covered = np.array([*(rule.counts for rule in self.rules), self.totals])
        return _probabilities(covered, self.decided)

    @cached_property
    def _numbers(self) -> Floats:
        """The number that each rule predicts, and last the default."""
        pairs = zip([*(rule.claim for rule in self.rules), None], self.spreads, strict=True)
        return np.array([spread.mean if claim is None else claim for claim, spread in pairs])

    @cached_property
    def choices(self) -> Ints:
        """The class that each rule predicts, and last the default."""
        anything = range(len(self.totals))
        outcomes = [*(anything if r.kind == "flag" else r.outcome for r in self.rules), anything]
        pairs = zip(outcomes, self._shares, strict=True)
        choices = np.array([max(outcome, key=shares.__getitem__) for outcome, shares in pairs])
        if not self.is_joint:
            follows = [*(r.kind in ("plain", "flag") and not r.is_pinned for r in self.rules), True]
            return np.where(follows, self.by_cut_off, choices) if self.by_cut_off else choices
        is_pinned = [*(rule.is_pinned for rule in self.rules), False]
        return np.where(is_pinned, choices, joint_choices(self.rules, self.totals))

    @cached_property
    def is_joint(self) -> bool:
        """Whether these are dominance rules, of which the first that fires speaks for them all."""
        return not self.is_in_turn and any(rule.kind in SIDES for rule in self.rules)

    def predict(self, rows: Rows) -> pd.Series:
        """What the rules alone conclude for each row: a class, or a number."""
        return self._predictions(*map_rows(self.scheme, rows, self.first_firing))

    def _predictions(self, first: Ints, index: pd.Index) -> pd.Series:
        if self.scheme.is_number:
            column = self.scheme.decision.column
            return pd.Series(typed_numbers(column, self._numbers)[first], index, name=column.name)
        return label_rows(self.scheme, self.choices[first], index)

    def predict_proba(self, rows: Rows) -> pd.DataFrame:
        """The class shares of the training rows that the same rule decided."""
        if self.scheme.is_number:
            name = self.scheme.decision.name
            raise TableError(f"{name!r} is a number, so it has no probabilities. Use predict.")
        first, index = map_rows(self.scheme, rows, self.first_firing)
        return probability_frame(self.scheme, self._shares[first], index)

    def predict_table(self, rows: Rows) -> pd.DataFrame:
        """Each row's `prediction`, and the rule that gave it, as `rule` and `rule_text`.

        `rule` counts from 1, and is blank where none fires. A class comes with its `probability`
        and the target's. A number comes with the `low` and `high` of the rule's training rows.
        """
        first, index = map_rows(self.scheme, rows, self.first_firing)
        columns: dict[str, Any] = {"prediction": self._predictions(first, index).array}
        if self.scheme.is_number:
            ends = np.array([(spread.low, spread.high) for spread in self.spreads])
            low, high = typed_numbers(self.scheme.decision.column, ends)[first].T
            columns |= {"low": low, "high": high}
        else:
            columns["probability"] = self._shares[first, self.choices[first]]
            if (target := self.scheme.target) is not None:
                columns[f"p_{self.scheme.decision.labels[target]}"] = self._shares[first, target]
        columns["rule"] = pd.arrays.IntegerArray(first + 1, first == len(self))
        columns["rule_text"] = pd.array(self._sentences, "str").take(first)
        return pd.DataFrame(columns, index)

    def _repr_html_(self) -> str:
        return rules_html(self)
