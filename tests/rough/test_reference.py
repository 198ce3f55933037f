"""Results from R RoughSets and from ruleLearn's tests. Each JSON file gives its origin."""

import json

import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough


def load(shared_data, name, **reading):
    path = shared_data / "reference" / name
    expected = json.loads(path.with_suffix(".json").read_text())
    return pd.read_csv(path.with_suffix(".csv"), **reading), expected


@pytest.mark.parametrize("name", ["hiring", "contact_lenses", "monks1", "breast_cancer"])
def test_approximations_reducts_and_cores(shared_data, name):
    table, expected = load(shared_data, name, dtype=str, keep_default_na=False)
    system = rb.ordered_system(table, expected["decision"], alpha=1, incomplete="value")
    for subset in expected["subsets"]:
        found = rough.approximate(system, subset["attributes"])
        assert {str(key): list(rows) for key, rows in found.lower.items()} == subset["lower"]
        assert {str(key): list(rows) for key, rows in found.upper.items()} == subset["upper"]
        assert found.n_blocks == subset["n_classes"]
        assert len(found.positive) == subset["positive_region_size"]
        assert found.dependency == pytest.approx(subset["dependency"], abs=1e-12)
    for definition, key in [("positive", "positive_region"), ("discernibility", "discernibility")]:
        listed = expected[f"reducts_{key}"]
        assert sorted(rough.all_reducts(system, definition)) == sorted(listed["reducts"])
        assert rough.reduct(system, definition) in listed["reducts"]
        assert rough.core(system, definition) == listed["core"]


@pytest.mark.parametrize("name", ["symptoms", "windsor"])
def test_dominance(shared_data, name):
    table, expected = load(shared_data, name)
    system = rb.ordered_system(table, expected["decision"], alpha=1)
    strict, loose = (rough.approximate_unions(system, epsilon=epsilon) for epsilon in (0, 0.1))
    assert len(strict.consistent) == expected["consistent_rows"]
    assert strict.quality == pytest.approx(expected["quality_of_approximation"], abs=1e-12)
    assert len(strict.sets) == len(expected["unions"])
    rules = rb.fit(table, expected["decision"], alpha=1, rules="dominance", bayes="naive").rules
    for key, union in expected["unions"].items():
        side, end = {">=": "at least", "<=": "at most"}[key[:2]], int(key[2:])
        found, tolerant = strict.sets[f"{side} {end}"], loose.sets[f"{side} {end}"]
        assert (list(found.lower), list(found.upper)) == (union["lower"], union["upper"])
        assert list(tolerant.lower) == union["vc_lower_epsilon_0.1"]
        assert found.in_set.sum() == union["size"]
        classes = set(system.decisions[found.in_set].tolist())
        implying = (rule for rule in rules if rule.kind == side and set(rule.outcome) <= classes)
        covered = {row for rule in implying for row in system.index[rule.matches(system.codes)]}
        assert covered == set(union["lower"])
        if sizes := expected.get("rulelearn_asserted_sizes"):
            counts = found.in_set.sum(), len(found.lower), len(tolerant.lower)
            assert counts == tuple(sizes[key].values())
