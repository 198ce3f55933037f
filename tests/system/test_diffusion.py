import numpy as np
import pandas as pd
import pytest
from scipy import stats

import roughbayes as rb
from roughbayes.columns.column import BLANK, Column
from roughbayes.errors import LimitError
from roughbayes.grouping.groupings import GROUPERS
from roughbayes.system.diffusion import diffuse, triangle
from roughbayes.system.sample import Values

SIZE = Column("size", "numeric")
HUE = Column("hue", "nominal", ("blue", "green", "red"))


def diffused(sizes, decisions, n_per_class=1000, seed=0):
    decisions = np.array(decisions)
    sample = Values([np.array(sizes, float)], decisions, None)
    return diffuse(sample, [SIZE], decisions, n_per_class, seed)


def test_the_worked_example():
    found = triangle(np.array([1.0, 2, 3, 4, 10]))
    assert found == pytest.approx((-8.0722808488, 5.5, 12.2861404244), abs=1e-10)


def test_the_feet_never_lie_inside_the_sample():
    assert triangle(np.array([0.0] * 999 + [1]))[2] == 1


def test_each_class_follows_its_own_triangle():
    sizes = np.array([1.0, 2, 3, 4, 10, 100, 103, 104])
    decisions = np.array([0] * 5 + [2] * 3)
    virtual = diffused(sizes, decisions, 5000)
    assert np.bincount(virtual.decision).tolist() == [5000, 0, 5000]
    for code in (0, 2):
        left, peak, right = triangle(sizes[decisions == code])
        expected = stats.triang((peak - left) / (right - left), left, right - left)
        assert (
            stats.kstest(virtual.columns[0][virtual.decision == code], expected.cdf).pvalue > 0.01
        )


def test_no_spread_means_no_diffusion():
    assert diffused([7, 7, 3], [0, 0, 1], 2).columns[0].tolist() == [7, 7, 3, 3]


def test_levels_blanks_and_infinities_keep_their_shares_in_each_class():
    sizes = np.array([1, 2, np.nan, np.inf, np.nan])
    hues = np.array([0, 0, 1, BLANK, 2], np.int32)
    decisions = np.array([0, 0, 0, 0, 1])
    sample = Values([sizes.copy(), hues], decisions, np.full(5, 3.0))
    virtual = diffuse(sample, [SIZE, HUE], decisions, 100, 0)
    (first, second), drawn_hues = np.split(virtual.columns[0], 2), virtual.columns[1]
    assert (np.isnan(first).sum(), np.isinf(first).sum(), np.isnan(second).sum()) == (25, 25, 100)
    assert sorted(drawn_hues[:100]) == [BLANK] * 25 + [0] * 50 + [1] * 25
    assert set(drawn_hues[100:]) == {2}
    assert np.bincount(virtual.decision, virtual.weights).tolist() == pytest.approx([12, 3])
    np.testing.assert_array_equal(sample.columns[0], sizes)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_the_scale_does_not_matter(scale):
    plain = diffused([1, 2, 5], [0, 0, 0]).columns[0]
    scaled = diffused(np.array([1, 2, 5]) * scale, [0, 0, 0]).columns[0]
    np.testing.assert_allclose(scaled / scale, plain, atol=1e-9)


def test_the_seed_decides_the_rows():
    first, again, other = (diffused([1, 2], [0, 0], seed=seed).columns[0] for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()


def test_too_many_cells_are_refused():
    with pytest.raises(LimitError, match="virtual_rows"):
        diffused(range(600), range(600), 100_000)


def signal_among_noise(n_rows, seed):
    """Only `signal` tells the classes apart, and at best 98% of the time."""
    random, y = np.random.default_rng(seed), np.arange(n_rows) % 2
    table = pd.DataFrame(np.exp(random.normal(size=(n_rows, 4))), columns=["signal", *"abc"])
    return table.assign(signal=table["signal"] ** 0.25 * np.exp(y), y=y)


@pytest.mark.parametrize("grouping", GROUPERS)
def test_every_grouping_learns_with_virtual_rows_and_counts_only_real_ones(grouping):
    train, test = signal_among_noise(20, 0), signal_among_noise(400, 1)
    settings = {"grouping": grouping, "alpha": 0.97, "bayes": "naive", "virtual_rows": 100}
    model = rb.fit(train, "y", **settings)
    assert (model.predict(test) == test["y"]).mean() > 0.8
    assert {counts.sum() for counts in model.scorer.counts} == {model.n_rows} == {20}
    assert max(rule.covered for rule in model.rules) <= 20
    shuffled = rb.fit(train[::-1], "y", **settings)
    pd.testing.assert_frame_equal(shuffled.predict_proba(test), model.predict_proba(test))


@pytest.mark.parametrize("bayes", ["naive", "augmented", "weighted"])
@pytest.mark.parametrize("virtual_rows", [20, 5000])
def test_with_mdl_more_virtual_rows_do_not_make_it_overconfident(bayes, virtual_rows):
    test, losses = signal_among_noise(400, 99), []
    for seed in range(4):
        settings = {"grouping": "mdl", "bayes": bayes, "virtual_rows": virtual_rows}
        shares = rb.fit(signal_among_noise(20, seed), "y", **settings).predict_proba(test)
        losses.append(-np.log(shares.to_numpy()[test.index, test["y"]]).mean())
    assert np.mean(losses) < 0.45


def test_virtual_rows_fill_the_gaps_between_real_ones():
    table = pd.DataFrame({"x": [1.5, 9.5, 21.5, 22.5], "y": list("aabb")})
    settings = {"bayes": "naive", "columns": {"x": {"cuts": [4, 7, 20]}}}
    assert rb.fit(table, **settings).predict_proba({"x": 5}).loc[0, "a"] == pytest.approx(0.5)
    assert rb.fit(table, virtual_rows=500, **settings).predict_proba({"x": 5}).loc[0, "a"] > 0.53
