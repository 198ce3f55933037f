"""Noise gives no rule and no subgroup, however its rows are repeated or weighted."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.columns.opening import as_source
from roughbayes.rules.mining import mine_rules
from roughbayes.spec import load_settings
from roughbayes.system.ordering import learn_classes


def noise(rng, n_rows, n_columns, is_number):
    table = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")
    return table.assign(y=rng.lognormal(size=n_rows) if is_number else rng.random(n_rows) < 0.4)


def plain(rng, is_number):
    return noise(rng, 300, 8, is_number), {}


def doubled(rng, is_number):
    return pd.concat([noise(rng, 200, 8, is_number)] * 2), {}


def visits(rng, is_number):
    table = noise(rng, 100, 5, is_number).rename_axis("patient").reset_index()
    table = table.loc[table.index.repeat(10)]
    table.iloc[:, 1:-1] += rng.normal(0, 0.1, (1000, 5))
    return table, {"group": "patient"}


def weighted(rng, is_number):
    weights = np.ceil(100 * rng.lognormal(size=300))
    return noise(rng, 300, 8, is_number).assign(w=weights), {"weights": "w"}


def rules_of(table, **keywords):
    settings = load_settings(decision="y", **keywords)
    source = as_source(table, settings)
    return mine_rules(source, learn_classes(source, settings), settings)


@pytest.mark.parametrize("is_number", [False, True])
@pytest.mark.parametrize("make", [plain, doubled, visits, weighted])
def test_noise_gives_nothing(make, is_number):
    cases = [make(np.random.default_rng(seed), is_number) for seed in range(3)]
    assert not any(rules_of(table, **keywords) for table, keywords in cases)
    assert not any(rb.subgroups(table, "y", top=2, **keywords) for table, keywords in cases)


def test_many_more_columns_than_rows_give_no_rule():
    assert not rules_of(noise(np.random.default_rng(0), 100, 600, is_number=False))


@pytest.mark.parametrize("make", [doubled, visits, weighted])
def test_a_real_rule_is_still_found(make):
    table, keywords = make(np.random.default_rng(0), is_number=False)
    rules = rules_of(table.assign(y=table["x0"] > 0.3), **keywords)
    assert rules[0].conditions[0].attribute.name == "x0"


def test_copies_make_no_rule_surer(penguins):
    once, twice = (
        rb.fit(table, "species", bayes="naive", max_rules=1).rules[0]
        for table in (penguins, pd.concat([penguins] * 2))
    )
    assert twice.covered == 2 * once.covered
    assert twice.lower_bound == pytest.approx(once.lower_bound, abs=1e-3)
