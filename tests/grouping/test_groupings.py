from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage

import roughbayes as rb
from roughbayes.columns.column import Column
from roughbayes.errors import LimitError, SpecError
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.groupings import GROUPERS
from roughbayes.spec import ColumnSpec

LINKAGES = ["complete", "average"]
BINNINGS = ["frequency", "width", "kmeans"]
quick = settings(derandomize=True, deadline=None, max_examples=60)
small_columns = st.lists(st.integers(-20, 60), min_size=2, max_size=40).filter(
    lambda values: len(set(values)) > 1
)


def cuts_of(values, grouping, **spec):
    values = np.array(values, float)
    finite = values[np.isfinite(values)]
    column = Column("x", "numeric", (), float(finite.min()), float(finite.max()))
    data = Distribution.of(column, values)
    return GROUPERS[grouping](data, ColumnSpec(grouping=grouping, **spec))


def classes_of(values, grouping, **spec):
    return np.searchsorted(cuts_of(values, grouping, **spec), values, "right")


def relative(x, y):
    return 1 - abs(x - y) / (2 * (abs(x) + abs(y))) if x != y else 1


def scipy_classes(values, method, alpha, proximity):
    distances = [1 - proximity(x, y) for x, y in combinations(values, 2)]
    return pd.factorize(fcluster(linkage(distances, method), 1 - alpha, "distance"))[0]


def squared_error(values, classes):
    return sum(values[classes == c].var() * (classes == c).sum() for c in set(classes))


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("proximity", ["relative", "range", "own"])
@pytest.mark.parametrize("seed", range(12))
def test_linkage_equals_scipys(method, proximity, seed):
    random = np.random.default_rng(seed)
    values = np.sort(random.choice(np.r_[0, random.normal(3, 3, 30)], 60))
    alpha = random.uniform(0.55, 0.99)
    plain = {
        "relative": relative,
        "range": lambda x, y: 1 - abs(x - y) / np.ptp(values),
        "own": lambda x, y: 1 / (1 + abs(x - y)),
    }[proximity]
    found = classes_of(
        values, method, alpha=alpha, proximity=plain if proximity == "own" else proximity
    )
    assert found.tolist() == scipy_classes(values, method, alpha, plain).tolist()


@pytest.mark.parametrize("method", LINKAGES)
def test_the_boundary_counts_and_linkage_does_not_chain(method):
    assert cuts_of([0.7, 1.3], method, alpha=0.85) == []
    assert cuts_of(range(1, 101), "alpha", alpha=0.85) == [2]
    assert len(cuts_of(range(1, 101), method, alpha=0.85)) > 3


@pytest.mark.parametrize("alpha", [0.7, 0.85, 0.99])
def test_a_long_column_keeps_every_complete_class_within_alpha(alpha):
    values = np.r_[np.random.default_rng(0).normal(size=50_000), 0, 1e9]
    ends = (
        pd.Series(values).groupby(classes_of(values, "complete", alpha=alpha)).agg(["min", "max"])
    )
    assert min(map(relative, ends["min"], ends["max"], strict=True)) >= alpha - 1e-9


@pytest.mark.parametrize("method", LINKAGES)
def test_a_long_column_finds_its_clumps_however_small(method):
    centres = np.repeat([10, 100, 1000], [30_000, 20_000, 2])
    values = centres * np.random.default_rng(0).uniform(0.9, 1.1, len(centres))
    assert np.bincount(classes_of(values, method)).tolist() == [30_000, 20_000, 2]


def test_linkage_refuses_too_many_values_and_classes_that_interleave():
    with pytest.raises(LimitError, match="Lower α"):
        cuts_of(range(5000), "complete", alpha=1)
    with pytest.raises(SpecError, match="interleave"):
        cuts_of(range(6), "average", proximity=lambda x, y: float(x % 2 == y % 2))


def test_frequency_gives_the_quantiles():
    values = np.random.default_rng(0).lognormal(size=1000)
    assert classes_of(values, "frequency").tolist() == pd.qcut(values, 5, labels=False).tolist()


@pytest.mark.parametrize(
    ("tied", "sizes"), [(0, [900, 25, 25, 25, 25]), (50.5, [25, 25, 900, 25, 25])]
)
def test_frequency_shares_out_what_a_heavy_tie_leaves(tied, sizes):
    assert np.bincount(classes_of([tied] * 900 + [*range(1, 101)], "frequency")).tolist() == sizes


@pytest.mark.parametrize("grouping", ["frequency", "kmeans"])
@quick
@given(small_columns, st.integers(1, 8))
def test_as_many_classes_as_asked_and_none_empty(grouping, values, classes):
    sizes = np.bincount(classes_of(values, grouping, classes=classes))
    assert len(sizes) == min(classes, len(set(values)))
    assert sizes.all()


@quick
@given(small_columns, st.integers(1, 8))
def test_width_equals_exact_arithmetic(values, classes):
    low, span = min(values), max(values) - min(values)
    expected = [min((value - low) * classes // span, classes - 1) for value in values]
    assert classes_of(np.array(values) / 10, "width", classes=classes).tolist() == expected


def test_width_cuts_are_short():
    assert cuts_of([0, 0.3, 0.5], "width") == [0.1, 0.2, 0.3, 0.4]
    assert cuts_of([0, 1000], "width", classes=3) == [330, 670]


@quick
@given(small_columns.map(lambda values: np.array(values[:12] + values[-1:], float)))
def test_kmeans_has_the_least_squared_error(values):
    gaps = np.unique(values)[1:]
    if len(gaps):
        choices = combinations(gaps, min(2, len(gaps)))
        least = min(squared_error(values, np.searchsorted(c, values, "right")) for c in choices)
        assert squared_error(values, classes_of(values, "kmeans", classes=3)) == pytest.approx(
            least
        )


def test_kmeans_on_a_long_column_with_a_far_outlier():
    centres = np.repeat([-1e12, 0, 10, 20], [1, 3000, 3000, 3000])
    values = centres + np.random.default_rng(0).normal(size=len(centres))
    sizes = np.bincount(classes_of(values, "kmeans", classes=4))
    assert sizes.tolist() == pytest.approx([1, 3000, 3000, 3000], abs=40)


@pytest.mark.parametrize("grouping", LINKAGES + BINNINGS)
@pytest.mark.parametrize("proximity", ["relative", "range"])
@quick
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=12))
def test_any_numbers_get_finite_rising_cuts(grouping, proximity, values):
    if set(values) != {1.0}:
        cuts = cuts_of([*values, 1.0], grouping, proximity=proximity)
        assert np.isfinite(cuts).all()
        assert cuts == sorted(set(cuts))


@pytest.mark.parametrize("grouping", LINKAGES + BINNINGS)
def test_a_table_of_awkward_columns_in_any_order(grouping):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 997, 90), "D"),
            "flat": 3.5,
            "wild": np.r_[-np.inf, np.inf, np.nan, random.normal(size=87)],
            "y": random.choice(["a", "b"], 90),
        }
    )
    scheme = rb.ordered_system(table, "y", grouping=grouping).scheme
    day = scheme.attributes[0]
    assert day.n_classes > 1
    assert all(len(day.column.show(cut)) == len("2024-01-01") for cut in day.cuts)
    assert rb.ordered_system(table[::-1], "y", grouping=grouping).scheme == scheme


@pytest.mark.parametrize("grouping", GROUPERS)
def test_the_users_cuts_override_any_grouping(penguins, grouping):
    columns = {"body_mass_g": {"cuts": [3500, 5000], "labels": ["light", "middling", "heavy"]}}
    found = rb.ordered_system(penguins, "species", grouping=grouping, columns=columns).to_frame()
    edges, labels = [0, 3500, 5000, np.inf], columns["body_mass_g"]["labels"]
    expected = pd.cut(penguins["body_mass_g"], edges, right=False, labels=labels)
    pd.testing.assert_series_equal(found["body_mass_g"], expected)


def test_merged_levels_count_as_one(penguins):
    columns = {"island": {"merge": {"Others": ["Dream", "Torgersen"]}}}
    merged = rb.fit(penguins, "species", columns=columns, bayes="naive", rules="none")
    renamed = penguins.assign(island=np.where(penguins["island"] == "Biscoe", "Biscoe", "Others"))
    expected = rb.fit(renamed, "species", bayes="naive", rules="none").predict_proba(renamed)
    pd.testing.assert_frame_equal(merged.predict_proba(penguins), expected)


def test_a_level_merged_twice_is_refused(penguins):
    with pytest.raises(SpecError, match="Dream"):
        rb.fit(penguins, "species", columns={"island": {"merge": {"A": ["Dream"], "B": ["Dream"]}}})
