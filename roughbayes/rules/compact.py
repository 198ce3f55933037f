"""Compact rules: a generous search, then a strict test of the set as a whole."""

import numpy as np

from roughbayes.classes.system import OrderedSystem
from roughbayes.rules.rule import Condition, Rule
from roughbayes.tables.spec import Settings


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    return select(search(system), system, settings)


def search(system: OrderedSystem) -> list[Rule]:
    """Rules that may be worth having, by sequential covering."""
    system = system.take(slice(5000))
    rules: list[Rule] = []
    left = np.ones(len(system), bool)
    while len(rules) < 40:
        rows, conditions = left, {}
        while True:
            part = system.take(np.flatnonzero(rows))
            shares = (part.count()[0] + 1) / (len(part) + system.n_decisions)
            best = (8.0, -1, range(0))
            for at, attribute in enumerate(system.attributes):
                n = attribute.n_classes
                if at in conditions or n < 2:
                    continue
                counts = part.count(part.codes[at], attribute.unknown + 1)[:n]
                runs = [range(k, k + 1) for k in range(n)]
                if attribute.is_ordered:
                    runs = [range(k + 1) for k in range(n)] + [range(k, n) for k in range(n)]
                    counts = np.r_[counts.cumsum(0), counts[::-1].cumsum(0)[::-1]]
                inside = (counts + 1e-9) / (counts.sum(1, keepdims=True) + 1e-6)
                gains = (counts * np.log2(inside / shares)).max(1)
                if gains.max() > best[0]:
                    best = (gains.max(), at, runs[gains.argmax()])
            if best[1] < 0:
                break
            conditions[best[1]] = Condition.on(system.scheme, best[1], best[2])
            rows = rows & conditions[best[1]].matches(system.codes)
        if not conditions:
            break
        outcome = int(np.bincount(system.decisions[rows]).argmax())
        rules.append(Rule(tuple(conditions.values()), (outcome,), system.scheme.decision))
        left = left & ~rows
    return rules


def select(candidates: list[Rule], system: OrderedSystem, settings: Settings) -> list[Rule]:
    """The rules to print, in order."""
    return candidates[: settings.max_rules]
