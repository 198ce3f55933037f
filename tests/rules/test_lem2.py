import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError
from roughbayes.rules import lem2, mlem2
from roughbayes.rules.rule import all_match
from roughbayes.spec import Settings
from tests.rough.systems import cells, for_any_system, rows_of, shuffled, system_of, with_weights


def covered(rule, system):
    return set(np.flatnonzero(rule.matches(system.codes)).tolist())


@pytest.mark.parametrize("miner", [lem2, mlem2])
@for_any_system(70)
def test_certain_rules_cover_just_the_rows_whose_known_values_decide(system, miner):
    rules, table = miner.mine(system, system.settings), cells(system)
    for row, own in enumerate(table):
        known = [
            at
            for at, (cell, one) in enumerate(zip(own, system.attributes, strict=True))
            if isinstance(cell, int) or (cell == "value" and one.blank_is_level)
        ]
        alike = [all(other[at] in (own[at], "any") for at in known) for other in table]
        concluding = [rule for rule in rules if rule.outcome == (system.decisions[row],)]
        kinds = {rule.kind for rule in concluding if row in covered(rule, system)}
        assert bool(kinds) == bool(known)
        assert ("certain" in kinds) == (bool(known) and len(set(system.decisions[alike])) == 1)
    for rule in rules:
        might = {
            row
            for row, own in enumerate(table)
            if all(
                own[c.position] == "any" or c.matches(system.codes)[row] for c in rule.conditions
            )
        }
        assert (might <= rows_of(system, rule.outcome)) == (rule.kind == "certain")
        assert rule.covered == len(covered(rule, system))
    assert rules == sorted(rules, key=lambda rule: rule.kind)
    assert miner.mine(shuffled(system), system.settings) == rules
    weighted, repeated = with_weights(system)
    assert miner.mine(weighted, system.settings) == miner.mine(repeated, system.settings)


@for_any_system(100, blanks=False)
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
        "IF hue is not blue THEN y is a",
        "IF hue is blue THEN y is b",
    ]


def test_a_cap_keeps_a_rule_for_each_class(penguins):
    rules = rb.fit(penguins, "species", rules="lem2", max_rules=3, bayes="naive").rules
    assert sorted(rule.outcome for rule in rules) == [(0,), (1,), (2,)]


def test_the_row_limit():
    system = system_of(np.zeros((20, 100_001), np.uint8), np.arange(100_001) % 2)
    with pytest.raises(LimitError, match="up to 100,000 rows of 20 attributes"):
        lem2.mine(system, Settings())
