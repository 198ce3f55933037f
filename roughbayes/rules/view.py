"""A rule list as plain data, for a notebook or the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

from roughbayes.system.attribute import Attribute
from roughbayes.system.view import decision_colours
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
    bounds: str

    @classmethod
    def of(cls, attribute: Attribute, text: str) -> "Phrase":
        words, bracket, bounds = text.removeprefix(attribute.name).strip().rpartition(" (")
        if attribute.column.is_measured and bracket and bounds.endswith(")"):
            return cls(attribute.name, words, f"({bounds}")
        return cls(attribute.name, words + bracket + bounds, "")


@dataclass(frozen=True)
class RuleLine:
    number: int
    conditions: list[Phrase]
    kind: str
    conclusion: Phrase
    outcome: tuple[int, ...]
    choice: int
    """The class that it predicts, which for a flag is not the one that it speaks of."""
    remark: str
    rows: float
    correct: float
    confidence: float
    lower_bound: float
    lift: float


@dataclass(frozen=True)
class RuleListing:
    decision: str
    classes: tuple[str, ...]
    lines: list[RuleLine]
    n_rules: int
    n_rows: float
    default: int
    rows_left: float
    right_left: float
    """Of the rows that no rule decides, those that have the default."""


def rule_listing(rules: "RuleSet", most: int) -> RuleListing:
    """The first rules, in their own order: `most` of them, or fewer if they are very long."""
    decision, first = rules.scheme.decision, rules.rules[:most]
    lengths = accumulate(len(str(rule)) + 20 * len(rule.conditions) for rule in first)
    lines = []
    for at, (rule, length) in enumerate(zip(first, lengths, strict=True)):
        if length > _MOST_CHARACTERS:
            break
        then = decision.describe(rule.outcome) if rule.kind == "flag" else rule.conclusion
        lines.append(
            RuleLine(
                at + 1,
                [Phrase.of(own.attribute, str(own)) for own in rule.conditions],
                rule.kind,
                Phrase.of(decision, then.replace(f"{decision.name} is", decision.name, 1)),
                rule.outcome,
                int(rules.choices[at]),
                rules.turns[at],
                rule.covered,
                rule.correct,
                rule.confidence,
                rule.lower_bound,
                rules.lift(rule),
            )
        )
    left, n_rows = rules.decided[-1], rules.totals.sum()
    return RuleListing(
        decision.name,
        decision.labels,
        lines,
        len(rules),
        n_rows,
        rules.default,
        left.sum(),
        left[rules.default],
    )


def rules_html(rules: "RuleSet") -> str:
    colours = decision_colours(rules.scheme.decision)
    return notebook_html("rules", colours, rules=rule_listing(rules, _VIEWED_RULES))


def model_html(rules: "RuleSet", importance: Mapping[str, float], notices: Sequence[str]) -> str:
    """A model shows as its first rules, under the attributes that it leans on."""
    colours, listing = (
        decision_colours(rules.scheme.decision),
        rule_listing(rules, _VIEWED_RULES // 2),
    )
    return notebook_html("model", colours, rules=listing, importance=importance, notices=notices)
