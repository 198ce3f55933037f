import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError, TableError
from roughbayes.rules import dominance
from roughbayes.rules.rule import all_match
from roughbayes.spec import Settings
from tests.rough.systems import for_any_system, shuffled, system_of


@pytest.mark.parametrize("epsilon", [0, 0.25, 1])
@for_any_system(100)
def test_rules_are_consistent_minimal_and_cover_the_lower_approximations(system, epsilon):
    rules = dominance.mine(system, Settings(epsilon=epsilon))
    for rule in rules:
        outside = system.codes[:, ~np.isin(system.decisions, rule.outcome)]
        n_outside = max(outside.shape[1], 1)
        assert rule.matches(outside).sum() / n_outside <= epsilon
        for at in range(len(rule.conditions)) if len(rule.conditions) > 1 else ():
            rest = rule.conditions[:at] + rule.conditions[at + 1 :]
            assert all_match(rest, outside).sum() / n_outside > epsilon
        for condition in rule.conditions:
            one, levels = condition.attribute, condition.levels
            agrees = one.preference == system.scheme.decision.preference
            end = one.n_classes - 1 if agrees == (rule.kind == "at least") else 0
            assert max(levels) < one.n_classes
            assert end in levels if one.is_ordered else len(levels) == 1
    unions = rough.approximate_unions(system, epsilon=epsilon)
    has_values = np.zeros(len(system), bool)
    for one, codes in zip(system.attributes, system.codes, strict=True):
        has_values |= codes < one.n_classes
    for kind, sets, sign in [("at least", unions.at_least, 1), ("at most", unions.at_most, -1)]:
        for end, union in sets.items():
            covered = np.zeros(len(system), bool)
            for rule in rules:
                if rule.kind == kind and all(sign * code >= sign * end for code in rule.outcome):
                    covered |= rule.matches(system.codes)
            assert covered[union.in_lower & has_values].all()
    assert dominance.mine(shuffled(system), Settings(epsilon=epsilon)) == rules


def test_rules_read_and_predict_with_a_cost_attribute():
    grades = ["poor", "fair", "good"]
    table = pd.DataFrame({"faults": [0, 1, 2, 3, 4, 5] * 2})
    table["grade"] = pd.Categorical.from_codes(2 - table["faults"] // 2, grades, ordered=True)
    columns = {"faults": {"preference": "cost", "cuts": [2, 4], "labels": ["few", "some", "many"]}}
    rules = rb.fit(table, "grade", rules="dominance", columns=columns).rules
    assert [(rule.premise, rule.kind, rule.outcome) for rule in rules] == [
        ("faults is few (< 2)", "at least", (2,)),
        ("faults is many (≥ 4)", "at most", (0,)),
        ("faults is few or some (< 4)", "at least", (1, 2)),
        ("faults is some or many (≥ 2)", "at most", (0, 1)),
    ]
    assert rules.predict(table).tolist() == table["grade"].tolist()
    assert len(rb.fit(table, "grade", rules="dominance", columns=columns, max_rules=2).rules) == 2


def test_a_decision_with_no_order(penguins):
    with pytest.raises(TableError, match="'species' has no order"):
        rb.fit(penguins, "species", rules="dominance")


def test_the_row_limit():
    system = system_of(np.zeros((10, 50_001), np.uint8), np.arange(50_001) % 2)
    with pytest.raises(LimitError, match="up to 50,000 rows of 10 attributes"):
        dominance.mine(system, Settings())
