"""What compact rules and the tree both promise."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from tests.rules.by_hand import mixed_table, rows_by_hand

pytestmark = pytest.mark.parametrize("method", ["compact", "tree"])


def mined(table, method, **keywords):
    return rb.fit(table, "y", rules=method, bayes="naive", **keywords).rules


@pytest.mark.parametrize("alpha", [None, 1])
@pytest.mark.parametrize("seed", range(4))
def test_the_printed_table_applied_by_hand_gives_the_counts_and_predictions(method, seed, alpha):
    table = mixed_table(seed)
    rules = mined(table, method, alpha=alpha)
    *lines, otherwise = str(rules).splitlines()
    assert lines
    by_hand = pd.Series(otherwise.split()[-1], table.index)
    for line, rule in reversed(list(zip(lines, rules, strict=True))):
        premise, conclusion = line.removeprefix("IF ").split(" THEN y is ")
        selected = rows_by_hand(table, premise)
        assert selected.sum() == rule.covered
        assert (table["y"][selected] == conclusion.split()[0]).sum() == rule.correct
        assert len({condition.position for condition in rule.conditions}) == len(rule.conditions)
        by_hand[selected] = conclusion.split()[-1]
    assert rules.predict(table).tolist() == by_hand.tolist()


@pytest.mark.parametrize(
    ("shape", "n_levels", "shares"),
    [
        ((200, 5), None, [0.5, 0.5]),
        ((100, 50), None, [0.9, 0.1]),
        ((200, 20), 4, [0.4, 0.3, 0.3]),
        ((1000, 10), 40, [0.8, 0.2]),
    ],
)
def test_noise_gives_no_rule(method, shape, n_levels, shares):
    with_rules = 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        cells = rng.normal(size=shape)
        if n_levels:
            cells = np.char.add("level ", rng.integers(n_levels, size=shape).astype(str))
        table = pd.DataFrame(cells).assign(y=rng.choice(len(shares), shape[0], p=shares))
        kinds = {str(name): {"kind": "nominal"} for name in range(shape[1]) if n_levels}
        with_rules += len(mined(table, method, columns=kinds)) > 0
    assert not with_rules


def test_noise_columns_stay_out_of_real_rules(method):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 10))).add_prefix("x")
    table["y"] = table["x3"] + rng.normal(0, 0.6, 1000) > 0
    assert {c.attribute.name for rule in mined(table, method) for c in rule.conditions} == {"x3"}


def test_a_set_of_levels_is_found_among_many(method):
    rng = np.random.default_rng(0)
    shops = rng.integers(200, size=10_000)
    y = rng.random(10_000) < np.where(shops < 4, 0.9, 0.1)
    rules = mined(pd.DataFrame({"shop": np.char.add("s", shops.astype(str)), "y": y}), method)
    assert "IF shop is s0 or s1 or s2 or s3 THEN y is True" in map(str, rules)


@pytest.mark.parametrize("most", [1, 2, 5])
def test_max_rules_keeps_a_useful_few(method, most):
    table = mixed_table(0, 2000)
    rules = mined(table, method, max_rules=most)
    assert 1 <= len(rules) <= most < len(mined(table, method))
    baseline = table["y"].value_counts(normalize=True).max()
    assert (rules.predict(table) == table["y"]).mean() > baseline + 0.05


def test_shuffling_changes_nothing(method):
    table = mixed_table(1)
    shuffled = table.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(
        mined(table, method).to_frame(), mined(shuffled, method).to_frame()
    )


def test_a_column_of_one_class_gives_no_rule(method):
    table = pd.DataFrame({"x": np.arange(40) / 7, "y": ["a", "b"] * 20})
    assert not mined(table, method, classes=1)


def test_the_order_and_names_of_columns_change_no_rule(method):
    table = mixed_table(2).assign(twin=lambda own: own["visits"][::-1].to_numpy())
    other = table.iloc[:, ::-1].rename(columns={"kg": "zz", "twin": "aa"})
    assert str(mined(other, method)).replace("zz", "kg").replace("aa", "twin") == str(
        mined(table, method)
    )


def test_a_few_telling_levels_are_found_among_a_thousand(method):
    rng = np.random.default_rng(0)
    shops = rng.integers(1000, size=30_000)
    y = rng.random(30_000) < np.where(shops < 20, 0.95, 0.05)
    table = pd.DataFrame({"shop": np.char.add("s", shops.astype(str)), "y": y})
    rules = mined(table, method, columns={"shop": {"kind": "nominal"}})
    assert (rules.predict(table) == (shops < 20)).mean() > 0.995
