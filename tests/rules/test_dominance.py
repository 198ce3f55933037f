from itertools import product

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError, TableError
from roughbayes.rules import dominance
from roughbayes.rules.counting import count_rules
from roughbayes.rules.rule import all_match
from roughbayes.rules.ruleset import RuleSet
from roughbayes.spec import Settings
from tests.rough.systems import cells, for_any_system, shuffled, system_of, with_weights


@pytest.mark.parametrize("epsilon", [0, 0.25, 1])
@for_any_system(60, incomplete="lost")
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


@for_any_system(60)
def test_a_certain_rule_holds_whatever_a_blank_of_any_value_is(system):
    rules, table = dominance.mine(system, system.settings), cells(system, default="lost")
    for rule, (row, own) in product(rules, enumerate(table)):
        if all(own[c.position] == "any" or c.matches(system.codes)[row] for c in rule.conditions):
            assert system.decisions[row] in rule.outcome
    weighted, repeated = with_weights(system)
    loose = system.settings.model_copy(update={"epsilon": 0.2, "boundary": "both"})
    assert dominance.mine(weighted, loose) == dominance.mine(repeated, loose)


@for_any_system(60, blanks=False)
def test_possible_and_approximate_rules_cover_the_boundaries(system):
    rules, unions = (
        dominance.mine(system, Settings(boundary="both")),
        rough.approximate_unions(system),
    )
    for kind, sets, sign in [("at least", unions.at_least, 1), ("at most", unions.at_most, -1)]:
        for end, union in sets.items() if system.attributes else ():
            implying = [
                rule.matches(system.codes)
                for rule in rules
                if rule.kind.endswith(kind) and all(sign * c >= sign * end for c in rule.outcome)
            ]
            assert (np.any([*implying, union.in_lower], axis=0) == union.in_upper).all()
    approximate = [rule for rule in rules if rule.kind == "approximate"]
    assert all(rule.confidence == 1 and len(rule.outcome) > 1 for rule in approximate)
    if system.attributes:
        times = sum((rule.matches(system.codes) for rule in approximate), np.zeros(len(system)))
        assert ((times == 0) == unions.is_consistent).all()


@pytest.mark.parametrize("epsilon", [0, 0.3])
@for_any_system(60, most_attributes=3)
def test_rules_classify_together_and_never_rank_a_better_row_lower(system, epsilon):
    settings = system.settings.model_copy(update={"epsilon": epsilon, "boundary": "both"})
    found = dominance.mine(system, settings)
    rules = RuleSet.counted(system.scheme, found, count_rules(found, system))
    shape = [one.n_classes for one in system.attributes] or [1]
    every_row = np.indices(shape, np.uint8).reshape(len(shape), -1)
    classes = rules.choices[rules.first_firing(every_row)]
    for row, predicted in zip(every_row.T, classes, strict=True):
        firing = [{*r.outcome} for r in found if r.decides and r.matches(row[:, None])[0]]
        if allowed := set(range(system.n_decisions)).intersection(*firing):
            assert predicted == min(allowed, key=lambda code: abs(code - rules.default))
    for at, one in enumerate(system.attributes):
        sign = 1 if one.preference == system.scheme.decision.preference else -1
        assert not one.is_ordered or (sign * np.diff(classes.reshape(shape), axis=at) >= 0).all()


def test_rules_on_raw_values_are_monotone_on_new_rows_and_survive_saving(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((300, 3)), columns=list("abc"))
    total = table.sum(axis=1)
    assert rb.fit(table.assign(y=total), "y", rules="dominance").rules.decided.sum() == 300
    table["y"] = np.digitize(total + random.normal(0, 0.2, 300), [1, 1.4, 1.9])
    model = rb.fit(table, "y", rules="dominance", epsilon=0.02, boundary="both", bayes="naive")
    model.save(tmp_path / "model.json")
    rules = rb.load(tmp_path / "model.json").rules
    worse = pd.DataFrame(random.normal(0.5, 0.4, (3000, 3)), columns=list("abc"))
    better = worse + random.exponential(0.1, worse.shape) * random.integers(2, size=worse.shape)
    assert (rules.predict(better) >= rules.predict(worse)).all()
    assert rules.predict(worse).equals(model.rules.predict(worse))
    assert str(rules) == str(model.rules)
    assert (rules.predict(table) == table["y"]).mean() > 0.7
    assert max(one.n_classes for one in model.scheme.attributes) <= 7


def test_rules_read_and_predict_with_a_cost_attribute():
    grades = ["poor", "fair", "good"]
    table = pd.DataFrame({"faults": [0, 1, 2, 3, 4, 5] * 2})
    table["grade"] = pd.Categorical.from_codes(2 - table["faults"] // 2, grades, ordered=True)
    columns = {"faults": {"preference": "cost", "cuts": [2, 4], "labels": ["few", "some", "many"]}}
    rules = rb.fit(table, "grade", rules="dominance", columns=columns).rules
    assert {(rule.premise, rule.kind, rule.outcome) for rule in rules} == {
        ("faults is few (< 2)", "at least", (2,)),
        ("faults is many (≥ 4)", "at most", (0,)),
        ("faults is few or some (< 4)", "at least", (1, 2)),
        ("faults is some or many (≥ 2)", "at most", (0, 1)),
    }
    assert rules.predict(table).tolist() == table["grade"].tolist()
    assert len(rb.fit(table, "grade", rules="dominance", columns=columns, max_rules=2).rules) == 2


def test_a_decision_with_no_order(penguins):
    with pytest.raises(TableError, match="'species' has no order"):
        rb.fit(penguins, "species", rules="dominance")


def test_the_row_limit():
    system = system_of(np.zeros((10, 50_001), np.uint8), np.arange(50_001) % 2)
    with pytest.raises(LimitError, match="up to 50,000 rows of 10 attributes"):
        dominance.mine(system, Settings())
