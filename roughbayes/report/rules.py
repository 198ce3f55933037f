"""Which rules the page puts first."""

import math

from roughbayes.rules.view import RuleLine, RuleListing
from roughbayes.views.figures import steady

MOST_RULES = 150


def leading_rules(rules: RuleListing, most: int) -> list[RuleLine]:
    """Rules that are short, wide and far above chance; first each conclusion's best."""

    def strength(rule: RuleLine) -> float:
        excess = rule.confidence * (1 - 1 / max(rule.lift, 1))
        return steady(math.sqrt(rule.correct) * excess**2 / (len(rule.conditions) + 2))

    strong = sorted(
        (rule for rule in rules.lines if strength(rule) > 0), key=strength, reverse=True
    )
    best = {rule.outcome: rule.number for rule in reversed(strong)}
    return sorted(strong, key=lambda rule: rule.number not in best.values())[:most]
