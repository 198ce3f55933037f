import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import SpecError
from tests.rules.by_hand import mixed_table, rows_by_hand


def campaign(n, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 6)).round(2)).add_prefix("x")
    table["town"] = rng.choice(list("abcde"), n)
    chance = 0.05 + 0.5 * ((table["x0"] >= 0.5) & (table["town"] == "c")) + 0.1 * (table["x1"] > 1)
    return table.assign(bought=np.where(rng.random(n) < chance, "Yes", "No"))


def test_the_planted_group_comes_first_and_its_rate_holds_on_new_rows():
    found, new = rb.subgroups(campaign(6000), "bought"), campaign(50_000, seed=1)
    assert {condition.attribute.name for condition in found[0].conditions} == {"x0", "town"}
    assert found[0].low < (new["bought"][found.covers(new)[1]] == "Yes").mean() < found[0].high
    assert found[0].tested_rows < found[0].rows / 2


@pytest.mark.parametrize("seed", range(3))
def test_ten_different_groups_each_count_the_rows_of_their_text(seed):
    table = mixed_table(seed, 3000)
    found = rb.subgroups(table, "y", target="c")
    covers = found.covers(table)
    assert len(found) == 10
    for number, group in found.to_frame().iterrows():
        assert rows_by_hand(table, group["where"]).tolist() == covers[number].tolist()
        assert covers[number].sum() == group["rows"]
        assert group["lift"] > 1
    both = covers.T.astype(int) @ covers.astype(int)
    overlaps = both / (np.add.outer(np.diag(both), np.diag(both)) - both)
    assert overlaps.to_numpy()[np.triu_indices(10, 1)].mean() < 0.35


def test_a_long_table_is_counted_whole():
    table = campaign(40_000)
    found = rb.subgroups(table, "bought", top=2)
    assert [group.rows for group in found] == found.covers(table).sum().tolist()


def test_a_number_high_or_low(penguins):
    high, low = (rb.subgroups(penguins, "body_mass_g", target=side) for side in ("high", "low"))
    assert min(group.mean for group in high) > high.overall > max(group.mean for group in low)
    assert high.to_frame()["difference"].iloc[0] > 700


def test_a_table_of_counts_is_searched_by_its_cases():
    cells = [(a, b, y) for a in "pq" for b in "rst" for y in ("no", "yes")]
    table = pd.DataFrame(cells, columns=["a", "b", "y"])
    table["n"] = np.where(table["y"] == "no", 300, np.where(table["a"] == "p", 200, 20))
    group = rb.subgroups(table, "y", weights="n")[0]
    assert (group.premise, group.rows) == ("a is p", 1500)
    assert group.low < 0.4 < group.high


def test_the_order_and_names_of_columns_change_nothing():
    table = campaign(3000)
    other = table.iloc[::-1, ::-1].rename(columns={"x0": "z"})
    expected = rb.subgroups(table, "bought").to_frame().drop(columns="where")
    pd.testing.assert_frame_equal(
        rb.subgroups(other, "bought").to_frame().drop(columns="where"), expected
    )


@pytest.mark.parametrize(
    ("keywords", "advice"),
    [
        ({"decision": "species", "target": "Gento"}, "Did you mean 'Gentoo'"),
        ({"decision": "body_mass_g", "target": "big"}, '"high" or "low"'),
        ({"decision": "species", "top": 0}, "from 1 to 100"),
    ],
)
def test_what_cannot_be_sought_is_refused(penguins, keywords, advice):
    with pytest.raises(SpecError, match=advice):
        rb.subgroups(penguins, **keywords)


def test_a_few_rows_give_no_group_and_an_empty_answer(study):
    found = rb.subgroups(study)
    assert found.to_frame().empty
    assert found.covers(study).shape == (10, 0)


def test_no_group_is_a_long_list_of_levels_that_fit_noise():
    table = campaign(4000)
    table.insert(0, "shop", np.random.default_rng(5).integers(0, 80, 4000).astype(str))
    found = rb.subgroups(table.assign(shop="S" + table["shop"]), "bought")
    assert max(len(own.levels) for group in found for own in group.conditions) <= 8


def test_a_season_is_a_group():
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 1095, 3000), "D")
    bought = rng.random(3000) < np.where(days.month == 12, 0.6, 0.1)
    table = pd.DataFrame({"day": days, "bought": bought})
    found = rb.subgroups(table, "bought")
    assert found[0].premise == "day (month) is December"
    assert (found.covers(table)[1] == (days.month == 12)).all()
