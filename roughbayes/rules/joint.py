"""Dominance rules classify together, and an ordered list of them can say how.

A row's class lies at or above every "at least" that fires, and at or below every "at most". In
that range it is the class nearest the table's median. So each rule predicts the class of its union
that is nearest the median, and the rules that move a row furthest from there come first. The first
that fires then gives the joint answer, and settles a conflict.

A better row fires every "at least" that a worse one does, and no "at most" that it does not. Since
the list gives no "at least" a lower class than a later one or than any "at most", and the reverse,
the better row never gets a lower class.
"""

from collections.abc import Sequence
from heapq import merge

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rules.rule import Rule

SIDES = ("at least", "at most")


def in_joint_order(rules: Sequence[Rule], totals: Floats) -> list[Rule]:
    """Where rules conflict, the better supported comes first if it can."""
    median = _median(totals)
    ranked = sorted(rules, key=lambda rule: (len(rule.outcome), -rule.confidence, -rule.correct))
    up = [rule for rule in ranked if rule.kind == "at least" and rule.outcome[0] >= median]
    down = [rule for rule in ranked if rule.kind == "at most" and rule.outcome[-1] <= median]
    leading = {*map(id, up + down)}
    rest = sorted((rule for rule in ranked if id(rule) not in leading), key=lambda r: not r.decides)
    return [*merge(up, down, key=lambda rule: -rule.correct), *rest]


def joint_choices(rules: Sequence[Rule], totals: Floats) -> Ints:
    """The class that each rule predicts, and last the class of a row on which none fires."""
    median = _median(totals)
    nearest = (
        min(max(median, rule.outcome[0]), rule.outcome[-1]) if rule.decides else median
        for rule in rules
    )
    return np.array([*nearest, median])


def _median(totals: Floats) -> int:
    return int((totals.cumsum() / totals.sum()).round(9).searchsorted(0.5))
