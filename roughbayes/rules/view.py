"""A rule list as plain data, for a notebook or the report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from roughbayes.rules.rule import Condition, Rule
from roughbayes.rules.spread import Spread
from roughbayes.system.attribute import Attribute
from roughbayes.system.view import decision_colours, units_of
from roughbayes.views.figures import Units
from roughbayes.views.rendering import notebook_html

if TYPE_CHECKING:
    from roughbayes.rules.ruleset import RuleSet

_VIEWED_RULES = 20
_MOST_CHARACTERS = 40_000


@dataclass(frozen=True)
class Phrase:
    """`income` `is Low` `(< 900)`: a page sets each part in its own type."""

    name: str
    words: str
    bounds: str = ""

    @classmethod
    def of(cls, attribute: Attribute, text: str) -> Phrase:
        words, bracket, bounds = text.removeprefix(attribute.name).strip().rpartition(" (")
        if attribute.column.is_measured and bracket and bounds.endswith(")"):
            return cls(attribute.name, words, f"({bounds}")
        return cls(attribute.name, words + bracket + bounds)


def phrases(conditions: Iterable[Condition]) -> list[Phrase]:
    return [Phrase.of(condition.attribute, condition.brief) for condition in conditions]


@dataclass(frozen=True)
class RuleLine:
    number: int
    conditions: list[Phrase]
    kind: str
    label: str
    """Its kind, where a reader needs it: `certain`, `pinned` and the like."""
    is_contradicted: bool
    conclusion: Phrase
    outcome: tuple[int, ...]
    choice: int
    """The class that it predicts, which for a flag is not the one that it speaks of."""
    remark: str
    rows: float
    correct: float = 0
    confidence: float = 0
    lower_bound: float = 0
    lift: float = 0
    spread: Spread | None = None
    """A number has this in place of the four figures before it."""


@dataclass(frozen=True)
class RuleListing:
    decision: str
    classes: tuple[str, ...]
    units: Units
    overall: Spread | None
    """For a number: its mean and range over the table."""
    lines: list[RuleLine]
    otherwise: RuleLine | None
    """None if no row is left to it, or if some rules before it are not listed."""
    n_rules: int
    n_rows: float
    is_joint: bool
    """Whether the rules classify together, and are only ordered so that the first gives that."""


def rule_listing(rules: RuleSet, most: int) -> RuleListing:
    """The first rules, in their own order: `most` of them, or fewer if they are very long."""
    decision = rules.scheme.decision
    lengths = accumulate(len(r.brief_premise) + 20 * len(r.conditions) for r in rules.rules[:most])
    lines = [_line(rules, at) for at, length in enumerate(lengths) if length <= _MOST_CHARACTERS]
    return RuleListing(
        decision.name,
        decision.labels,
        units_of(decision.column),
        rules.overall if rules.scheme.is_number else None,
        lines,
        _otherwise(rules) if len(lines) == len(rules) and rules.decided[-1].any() else None,
        len(rules),
        float(rules.totals.sum()),
        rules.is_joint,
    )


def _line(rules: RuleSet, at: int) -> RuleLine:
    rule, decision = rules[at], rules.scheme.decision
    then = decision.describe(rule.outcome) if rule.kind == "flag" else rule.conclusion
    line = RuleLine(
        at + 1,
        phrases(rule.conditions),
        rule.kind,
        _label(rule),
        rules.is_contradicted(rule),
        Phrase.of(decision, then.replace(f"{decision.name} is ", f"{decision.name} ", 1)),
        rule.outcome,
        int(rules.choices[at]),
        rules.turns[at],
        rule.covered,
    )
    if not rules.scheme.is_number:
        return replace(
            line,
            correct=rule.correct,
            confidence=rule.confidence,
            lower_bound=rule.lower_bound,
            lift=rules.lift(rule),
        )
    show, in_turn = units_of(decision.column).show, rules.spreads[at].mean
    said = show(
        rule.claim if rule.claim is not None else rule.spread.mean if rule.spread else in_turn
    )
    remark = ""
    if rule.claim is None and show(in_turn) != said:
        remark = (
            f"{show(in_turn)} in the {rules.decided[at].sum():,.0f} rows that earlier rules leave"
        )
    return replace(line, conclusion=Phrase(decision.name, said), remark=remark, spread=rule.spread)


def _label(rule: Rule) -> str:
    if rule.is_pinned:
        return "pinned"
    if not rule.decides:
        return "describes, and never decides"
    return rule.kind if rule.kind in ("certain", "possible") else ""


def _otherwise(rules: RuleSet) -> RuleLine:
    decision, left, default = rules.scheme.decision, rules.decided[-1], rules.default
    spread = rules.spreads[-1] if rules.scheme.is_number else None
    said = units_of(decision.column).show(spread.mean) if spread else decision.labels[default]
    then = Phrase(decision.name, said)
    line = RuleLine(0, [], "plain", "", False, then, (default,), default, "", left.sum())
    return replace(line, confidence=left[default] / left.sum(), spread=spread)


def rules_html(rules: RuleSet) -> str:
    colours = decision_colours(rules.scheme.decision)
    return notebook_html("rules", colours, rules=rule_listing(rules, _VIEWED_RULES))


def model_html(rules: RuleSet, importance: Mapping[str, float], notices: Sequence[str]) -> str:
    """A model shows as its first rules, under the attributes that it leans on."""
    colours = decision_colours(rules.scheme.decision)
    listing = rule_listing(rules, _VIEWED_RULES // 2)
    return notebook_html("model", colours, rules=listing, importance=importance, notices=notices)
