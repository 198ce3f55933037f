"""Which rules the page puts first."""

import math

from roughbayes.rules.view import RuleLine, RuleListing
from roughbayes.views.figures import steady

MOST_RULES = 150
_LEADING_RULES = 2


def leading_rules(rules: RuleListing, target: int | None) -> list[RuleLine]:
    """Rules that are short, wide and far from the usual: each conclusion's best, target first."""

    def excess(rule: RuleLine) -> float:
        if rules.overall is None:
            return rule.confidence * (1 - 1 / max(rule.lift, 1))
        mean, usual = (rule.spread or rules.overall).mean, rules.overall
        return (mean - usual.mean) / (usual.deviation or 1)

    def strength(rule: RuleLine) -> float:
        return steady(math.sqrt(rule.rows) * excess(rule) ** 2 / (len(rule.conditions) + 2))

    best: dict[object, RuleLine] = {}
    for rule in sorted(rules.lines, key=strength, reverse=True):
        if strength(rule) > 0 and not rule.is_contradicted:
            best.setdefault(excess(rule) > 0 if rules.overall else rule.outcome, rule)
    return sorted(best.values(), key=lambda rule: rule.outcome != (target,))[:_LEADING_RULES]
