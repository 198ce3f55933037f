import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import roughbayes as rb
from roughbayes.columns.column import Column
from roughbayes.columns.opening import as_source
from roughbayes.errors import SpecError, TableError
from roughbayes.grouping.naming import short_cut
from roughbayes.spec import load_settings
from roughbayes.system.ordering import learn_classes
from roughbayes.system.pooling import POOLED


@pytest.mark.parametrize("name", ["iris", "diabetes"])
def test_mdl_splits_rows_as_weka_does(shared_data, name):
    table = pd.read_csv(shared_data / "reference" / f"{name}.csv")
    weka = json.loads((shared_data / "reference" / f"{name}.json").read_text())["cuts"]
    system = rb.ordered_system(table, grouping="mdl")
    assert system.scheme.names == tuple(weka)
    for codes, (column, cuts) in zip(system.codes, weka.items(), strict=True):
        np.testing.assert_array_equal(codes, np.searchsorted(cuts, table[column]))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.floats(allow_nan=False), st.floats(allow_nan=False))
def test_the_printed_cut_parts_its_neighbours(low, high):
    assume(low < high)
    column = Column("x", "numeric")
    cut = float(column.show(short_cut(column, low, high)))
    assert low < cut <= high
    assert np.isfinite(cut) or low == np.finfo(float).max


def test_cuts_are_short():
    column = Column("x", "numeric")
    assert short_cut(column, 7.033, 18.276) == 10
    assert short_cut(column, 0.00012, 0.00031) == 0.0002


def test_zero_is_a_class_apart():
    table = pd.DataFrame({"claims": [0] * 12 + [5, 9], "y": ["no"] * 12 + ["yes"] * 2})
    codes = rb.ordered_system(table).codes[0]
    assert set(codes[:12]) == {0}
    assert 0 not in codes[12:]


@pytest.mark.parametrize(
    "values",
    [
        [0.00011, 0.00012, 0.00031, 0.00032],
        [-9, -8, -1, 1],
        [1, 2, 1e300, np.inf],
        [-np.inf, 0, 1, 2],
    ],
)
def test_extreme_values_get_distinct_classes(values):
    system = rb.ordered_system(pd.DataFrame({"x": values * 3, "y": list("aabb") * 3}))
    (attribute,), (codes,) = system.attributes, system.codes
    assert codes[1] < codes[2]
    assert len({attribute.describe([code]) for code in codes}) == attribute.n_classes


def test_a_fine_threshold_is_found_inside_one_alpha_class():
    x = np.random.default_rng(0).uniform(100, 110, 5000)
    (attribute,) = rb.ordered_system(pd.DataFrame({"x": x, "y": x > 109.9})).attributes
    assert min(abs(cut - 109.9) for cut in attribute.cuts) < 0.01


def test_dates_are_cut_and_shown_as_dates():
    days = pd.date_range("2024-01-01", periods=60).repeat(2)
    (attribute,) = rb.ordered_system(pd.DataFrame({"day": days, "y": days.month})).attributes
    assert pd.Timestamp("2024-02-01").timestamp() in attribute.cuts
    assert attribute.labels[0].startswith("< 2024-01-")


def test_thousands_of_levels_are_pooled():
    random = np.random.default_rng(0)
    towns = [f"t{number}" for number in random.zipf(1.3, 40_000) % 4000]
    system = rb.ordered_system(pd.DataFrame({"town": towns, "y": random.random(40_000) < 0.5}))
    assert system.attributes[0].n_classes == (pd.Series(towns).value_counts() >= 5).sum() + 1
    assert system.attributes[0].labels[-1] == POOLED
    assert any("pooled" in notice for notice in system.notices)


def test_a_blank_is_a_level_only_where_it_informs():
    random = np.random.default_rng(0)
    y = random.random(400) < 0.5
    telling = np.where(y & (random.random(400) < 0.6), np.nan, random.random(400))
    idle = np.where(random.random(400) < 0.3, np.nan, random.random(400))
    system = rb.ordered_system(pd.DataFrame({"telling": telling, "idle": idle, "y": y}))
    assert [attribute.blank_is_level for attribute in system.attributes] == [True, False]


def test_a_continuous_decision_is_grouped():
    x = np.random.default_rng(0).lognormal(size=300)
    system = rb.ordered_system(pd.DataFrame({"x": x, "price": x * 3}))
    assert 3 <= system.n_decisions <= 7
    assert any("continuous" in notice for notice in system.notices)


def test_a_decision_that_alpha_collapses_is_refused():
    x = np.linspace(100, 110, 300)
    with pytest.raises(TableError, match="one class"):
        rb.ordered_system(pd.DataFrame({"x": x, "price": x}), alpha=0.85)


def test_labels_must_match_the_classes(study):
    with pytest.raises(SpecError, match="4 classes but 2 labels"):
        rb.ordered_system(study, alpha=0.85, columns={"Mkt": {"labels": ["a", "b"]}})


def sample_of(table):
    return learn_classes(as_source(table), load_settings(), most_rows=5000)


def test_the_sample_keeps_a_rare_class():
    x = np.random.default_rng(0).random(40_000)
    sample = sample_of(pd.DataFrame({"x": x, "y": np.arange(40_000) < 40}))
    assert len(sample) < 5500
    assert sample.count()[0, 1] == 40
    assert sample.count()[0] * sample.class_scale == pytest.approx([39_960, 40], rel=0.04)


@pytest.mark.parametrize("n_distinct", [6, 300, 6000])
def test_the_sample_is_fair_to_repeated_rows(n_distinct):
    random = np.random.default_rng(0)
    x = random.integers(1, n_distinct, 30_000) * (random.random(30_000) < 0.6)
    sample = sample_of(pd.DataFrame({"x": x + 0.5 * (x > 0), "y": x % 2 == 0}))
    assert len(sample) == pytest.approx(5000, rel=0.05)
    assert (sample.codes[0] == 0).mean() == pytest.approx(0.4, abs=0.025)
