"""Rules for a number."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from tests.rules.by_hand import mixed_table, rows_by_hand


def priced(seed):
    table = mixed_table(seed, 800)
    steps = table.pop("y").map({"a": 0, "b": 1, "c": 3}).astype(float)
    return table.assign(y=100 * np.exp(steps / 2 + np.random.default_rng(seed).normal(0, 0.1, 800)))


@pytest.mark.parametrize("seed", range(3))
def test_each_rule_gives_the_mean_and_range_of_the_rows_of_its_text(seed):
    table = priced(seed)
    rules = rb.fit(table, "y", interactions=False).rules
    assert 3 < len(rules) < 20
    for _, rule in rules.to_frame().iterrows():
        own = table["y"][rows_by_hand(table, rule["if"])]
        assert (rule["rows"], rule["low"], rule["high"]) == (len(own), own.min(), own.max())
        assert rule["mean"] == pytest.approx(own.mean())
    errors = rules.predict(table) - table["y"]
    assert 0.3 < rules.explained == pytest.approx(1 - errors.var() / table["y"].var(), abs=1e-3)


def test_the_steps_of_a_number_are_found_and_nothing_else():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"rooms": rng.integers(1, 5, 900), "view": rng.choice(["sea", "no"], 900)})
    table["noise"] = rng.normal(size=900)
    is_large = table["rooms"] >= 3
    table["y"] = 100 + 50 * is_large + 40 * (is_large & (table["view"] == "sea")) + rng.random(900)
    assert [rule.premise for rule in rb.fit(table, "y").rules] == [
        "rooms ≥ 3 AND view is sea",
        "rooms ≥ 3 AND view is no",
        "rooms < 3",
    ]


@pytest.mark.parametrize("most", [1, 3])
def test_max_rules(most):
    assert len(rb.fit(priced(0), "y", max_rules=most, interactions=False).rules) == most


def test_means_and_ranges_show_no_digits_of_noise():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(200) * 7 % 90, "D")
    dated = rb.fit({"x": np.arange(200) * 7 % 90, "due": days}, "due")
    assert ":" not in str(dated.rules)
    summed = rb.fit({"x": np.arange(200) % 50, "y": np.arange(200) % 50 * 0.1 + 0.2}, "y")
    assert "000000" not in str(summed.rules)
