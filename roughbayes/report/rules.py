"""Which rules the page lists, and which it puts first."""

from itertools import accumulate

from roughbayes.report.rendering import steady
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet

MOST_RULES = 200
_MOST_RULE_CHARACTERS = 45_000


def shown_rules(rules: RuleSet, most: int = MOST_RULES) -> list[Rule]:
    """The first rules, in their own order: as many as a page has room for."""
    first = rules.rules[:most]
    lengths = accumulate(len(str(rule)) + 20 * len(rule.conditions) for rule in first)
    return [r for r, length in zip(first, lengths, strict=True) if length <= _MOST_RULE_CHARACTERS]


def leading_rules(rules: RuleSet, most: int) -> list[tuple[int, Rule]]:
    """Numbered rules, each the best for its conclusion: it is right most often beyond chance."""

    def surplus(numbered: tuple[int, Rule]) -> float:
        rule = numbered[1]
        chance = rules.totals[list(rule.outcome)].sum() / rules.totals.sum()
        return steady(rule.correct * (rule.confidence - chance))

    best: dict[tuple[int, ...], tuple[int, Rule]] = {}
    for numbered in sorted(enumerate(shown_rules(rules), 1), key=surplus, reverse=True):
        if surplus(numbered) > 0:
            best.setdefault(numbered[1].outcome, numbered)
    return list(best.values())[:most]
