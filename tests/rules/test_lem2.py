import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError
from roughbayes.rules import lem2
from roughbayes.rules.rule import all_match
from roughbayes.spec import Settings
from tests.rough.systems import for_any_system, rows_of, shuffled, system_of


def covered(rule, system):
    return set(np.flatnonzero(rule.matches(system.codes)).tolist())


@for_any_system(200)
def test_certain_rules_cover_just_the_rows_whose_known_values_decide(system):
    rules, codes = lem2.mine(system, Settings()), system.codes
    is_known = codes != system.scheme.unknown_codes
    for row, decision in enumerate(system.decisions):
        known = is_known[:, row]
        alike = (codes[known] == codes[known][:, [row]]).all(axis=0)
        kinds = {r.kind for r in rules if r.outcome == (decision,) and row in covered(r, system)}
        assert bool(kinds) == known.any()
        assert ("certain" in kinds) == (known.any() and len(set(system.decisions[alike])) == 1)
    for rule in rules:
        right = covered(rule, system) <= rows_of(system, rule.outcome)
        assert right == (rule.kind == "certain") == (rule.confidence == 1)
        assert rule.covered == len(covered(rule, system))
    assert rules == sorted(rules, key=lambda rule: rule.kind)
    assert lem2.mine(shuffled(system), Settings()) == rules


@for_any_system(200, blanks=False)
def test_no_condition_and_no_rule_is_spare(system):
    rules, upper = lem2.mine(system, Settings()), rough.approximate(system).upper
    for rule in rules:
        members = rows_of(system, rule.outcome)
        allowed = members if rule.kind == "certain" else set(upper[rule.outcome[0]])
        assert covered(rule, system) <= allowed
        for at in range(len(rule.conditions)) if len(rule.conditions) > 1 else ():
            rest = rule.conditions[:at] + rule.conditions[at + 1 :]
            assert not set(np.flatnonzero(all_match(rest, system.codes))) <= allowed
        others = (covered(r, system) for r in rules if r != rule and r.outcome == rule.outcome)
        alone = (covered(rule, system) & members).difference(*others)
        assert alone or any(r.kind != rule.kind for r in rules if r.outcome == rule.outcome)
        for condition in rule.conditions:
            is_run = condition.levels[-1] - condition.levels[0] == len(condition.levels) - 1
            assert is_run or not condition.attribute.is_ordered


def test_levels_with_one_decision_share_a_rule():
    table = pd.DataFrame({"hue": ["red", "green", "blue"] * 2, "y": list("aab") * 2})
    assert list(map(str, rb.fit(table, "y", rules="lem2").rules)) == [
        "IF hue is green or red THEN y is a",
        "IF hue is blue THEN y is b",
    ]


def test_a_cap_keeps_a_rule_for_each_class(penguins):
    rules = rb.fit(penguins, "species", rules="lem2", max_rules=3, bayes="naive").rules
    assert sorted(rule.outcome for rule in rules) == [(0,), (1,), (2,)]


def test_the_row_limit():
    system = system_of(np.zeros((20, 100_001), np.uint8), np.arange(100_001) % 2)
    with pytest.raises(LimitError, match="up to 100,000 rows of 20 attributes"):
        lem2.mine(system, Settings())
