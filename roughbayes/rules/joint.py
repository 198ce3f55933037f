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
    """The class that each rule predicts, and last the class of a row on which none fires.

    A list that is merely narrowest first, as older models have it, suits the middle class.
    """
    anything = (0, len(totals) - 1)
    outcomes = (rule.outcome if rule.decides else anything for rule in rules)
    lows, highs = np.array([(outcome[0], outcome[-1]) for outcome in outcomes]).T
    is_side = np.array([rule.kind in SIDES and not rule.is_pinned for rule in rules])
    resting = _median(totals)
    if not _keeps_every_range(lows[is_side], highs[is_side], resting):
        resting = (len(totals) - 1) // 2
    return np.append(np.clip(resting, lows, highs), resting)


def _median(totals: Floats) -> int:
    return int((totals.cumsum() / totals.sum()).round(9).searchsorted(0.5))


def _keeps_every_range(lows: Ints, highs: Ints, resting: int) -> bool:
    """Whether no rule predicts a class that a later one rules out, short of a conflict."""
    predicted: set[tuple[int, int]] = set()
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        for earlier_low, earlier_high in predicted:
            choice = min(max(resting, earlier_low), earlier_high)
            if max(low, earlier_low) <= min(high, earlier_high) and not low <= choice <= high:
                return False
        predicted.add((low, high))
    return True
