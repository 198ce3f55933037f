from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


def mined(table, decision="y", **keywords):
    return rb.fit(table, decision, rules="tree", bayes="naive", **keywords).rules


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_leaves_split_the_complete_rows_between_them(penguins, criterion):
    table = penguins.dropna()
    rules = mined(table, "species", criterion=criterion)
    assert rules.decided[:-1].sum() == sum(rule.covered for rule in rules) == len(table)
    assert (rules.predict(table) == table["species"]).mean() > 0.95


@pytest.mark.parametrize(
    ("criterion", "impurity"),
    [("gini", lambda p: 1 - (p**2).sum()), ("entropy", lambda p: -(p * np.log(p)).sum())],
)
def test_a_nominal_split_is_the_best_of_all_subsets(criterion, impurity):
    shares = {"a": 0.0, "b": 0.95, "c": 0.1, "d": 0.8, "e": 0.3, "f": 0.85}
    rows = [(x, at < 200 * share) for x, share in shares.items() for at in range(200)]
    table = pd.DataFrame(rows, columns=["x", "y"])

    def left_over(levels):
        sides = table["y"].groupby(table["x"].isin(levels))
        return sum(len(y) * impurity(y.value_counts(normalize=True)) for _, y in sides)

    best = min((set(c) for k in range(1, 6) for c in combinations(shares, k)), key=left_over)
    found = [set(r.premise[5:].split(" or ")) for r in mined(table, criterion=criterion)]
    assert found in ([best, set(shares) - best], [set(shares) - best, best])


def test_the_criteria_can_disagree():
    # Gini likes the even split by `even`; entropy likes the pure side of `pure`.
    pure = np.r_[np.arange(400) < 180, np.zeros(400, bool)]
    even = np.r_[np.arange(400) % 100 < 78, np.arange(400) % 100 < 22]
    table = pd.DataFrame({"pure": pure, "even": even, "y": ["a"] * 400 + ["b"] * 400})
    assert "IF even is True THEN y is a" in map(str, mined(table, criterion="gini"))
    assert "IF pure is True THEN y is a" in map(str, mined(table, criterion="entropy"))


def test_a_row_that_is_unknown_in_a_split_gets_the_class_of_its_branch():
    rows = [("dry", hue, "a") for hue in ("red", "blue")] * 90
    rows += [("wet", "red", "b")] * 90 + [("wet", "blue", "c")] * 30
    rows += [("wet", None, "b")] * 3 + [("dry", None, "a")] * 6 + [("wet", None, "c")]
    rules = mined(pd.DataFrame(rows, columns=["soil", "hue", "y"]))
    assert rules.predict({"soil": "wet", "hue": "blue"}).item() == "c"
    assert rules.predict({"soil": "wet"}).item() == "b"
    assert "IF soil is wet THEN y is b" in str(rules).splitlines()
