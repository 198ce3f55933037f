"""Which rules the page lists, and which it puts first."""

import math
from itertools import accumulate

from roughbayes.report.rendering import steady
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet

MOST_RULES = 150
_MOST_RULE_CHARACTERS = 40_000


def shown_rules(rules: RuleSet, most: int = MOST_RULES) -> list[Rule]:
    """The first rules, in their own order: as many as a page has room for."""
    first = rules.rules[:most]
    lengths = accumulate(len(str(rule)) + 20 * len(rule.conditions) for rule in first)
    return [r for r, length in zip(first, lengths, strict=True) if length <= _MOST_RULE_CHARACTERS]


def leading_rules(rules: RuleSet, most: int) -> list[tuple[int, Rule]]:
    """Numbered rules that are short, wide and far above chance; first each conclusion's best."""

    def strength(numbered: tuple[int, Rule]) -> float:
        rule = numbered[1]
        chance = rules.totals[list(rule.outcome)].sum() / rules.totals.sum()
        excess = max(rule.confidence - chance, 0)
        return steady(math.sqrt(rule.correct) * excess**2 / (len(rule.conditions) + 2))

    numbered = [one for one in enumerate(shown_rules(rules), 1) if strength(one) > 0]
    numbered.sort(key=strength, reverse=True)
    best = {rule.outcome: number for number, rule in reversed(numbered)}
    return sorted(numbered, key=lambda one: one[0] not in best.values())[:most]
