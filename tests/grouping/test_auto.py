"""The default classes are for people: few, named, fair and round."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roughbayes as rb
from roughbayes.columns.column import Column
from roughbayes.grouping.rounding import roundest


def classes_of(x, y):
    system = rb.ordered_system(pd.DataFrame({"x": x, "y": y}), "y", group=False)
    return system.attributes[0], np.bincount(system.codes[0])


def texts(attribute):
    return [attribute.describe([code]) for code in range(attribute.n_classes)]


def coins(chances):
    return np.where(np.random.default_rng(1).random(len(chances)) < chances, "yes", "no")


@pytest.mark.parametrize("n_rows", [150, 2000, 30_000])
@pytest.mark.parametrize("slope", [0, 3])
def test_a_skewed_amount_gets_a_few_named_classes_with_round_cuts(n_rows, slope):
    logs = np.random.default_rng(0).normal(size=n_rows)
    attribute, sizes = classes_of(np.exp(logs + 7), coins(1 / (1 + np.exp(-slope * logs))))
    assert 4 <= attribute.n_classes <= 7
    assert {"Low", "High"} <= set(attribute.labels)
    assert sizes.min() >= 0.05 * n_rows
    assert all(len(f"{cut:g}".rstrip("0")) <= 3 for cut in attribute.cuts)


def test_a_sharp_border_is_cut_where_it_lies():
    x = np.random.default_rng(0).uniform(0, 100, 20_000).round(2)
    assert 61.3 in classes_of(x, x >= 61.3)[0].cuts


def test_a_rare_class_may_have_a_small_class_of_its_own():
    x = np.random.default_rng(0).uniform(0, 100, 5000).round(1)
    assert 99 in classes_of(x, x >= 99)[0].cuts


def test_one_attribute_can_tell_many_decisions_apart():
    x = np.random.default_rng(0).uniform(0, 12, 3000)
    assert classes_of(x, [f"c{value:.0f}" for value in x // 1])[0].cuts == tuple(range(1, 12))


def test_whole_numbers_read_as_whole_numbers():
    years = np.random.default_rng(0).geometric(0.15, 4000) - 1
    found = texts(classes_of(years, coins(np.where(years == 0, 0.8, 0.2)))[0])
    assert found[0] == "x is 0"
    assert not any("." in text or "to <" in text for text in found)


def test_few_values_are_shown_as_values():
    flags = np.arange(200) % 2
    assert texts(classes_of(flags, coins(flags * 0.5))[0]) == ["x is 0", "x is 1"]
    doses = np.resize([0.5, 1, 2.5], 300)
    assert texts(classes_of(doses, coins(doses / 3))[0]) == ["x is 0.5", "x is 1", "x is 2.5"]


def test_dates_are_cut_at_the_start_of_a_month():
    days = np.random.default_rng(0).integers(0, 3650, 3000)
    attribute, _ = classes_of(pd.Timestamp("2010-01-01") + pd.to_timedelta(days, "D"), days % 2)
    assert all(attribute.column.show(cut).endswith("-01") for cut in attribute.cuts)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(-3000, 3000), st.integers(0, 400))
def test_the_roundest_number_is_a_multiple_of_the_greatest_step_that_has_one(low, width):
    inside = range(low, low + width + 1)
    step = next(s for s in (10**4, 1000, 500, 100, 50, 10, 5, 1) if any(n % s == 0 for n in inside))
    found = roundest(Column("x", "numeric"), low, low + width, low + width / 2)
    assert found in inside
    assert found % step == 0


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=30))
def test_any_numbers_get_classes_with_rows_in_them(values):
    values = [*values, 1.5, 2.5]
    attribute, sizes = classes_of(values, np.arange(len(values)) % 2)
    assert np.isfinite(attribute.cuts).all()
    assert len(sizes) == attribute.n_classes
    assert sizes.all()
