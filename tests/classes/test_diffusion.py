import numpy as np
import pytest
from scipy import stats

from roughbayes.classes.diffusion import diffuse, triangle
from roughbayes.classes.sample import Values
from roughbayes.errors import LimitError
from roughbayes.tables.column import BLANK, Column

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
    assert set(virtual.weights) == {1}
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
