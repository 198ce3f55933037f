import numpy as np
import pytest
from scipy.stats import multivariate_normal

from roughbayes.filling.gaussians import Gaussians


def plain_completion(mixture, row):
    blank, known = np.isnan(row), ~np.isnan(row)
    shares, means, variances = [], [], []
    for size, mean, cov in zip(mixture.sizes, mixture.means, mixture.covariances, strict=True):
        among_known = cov[np.ix_(known, known)]
        slopes = cov[np.ix_(blank, known)] @ np.linalg.inv(among_known)
        density = (
            multivariate_normal(mean[known], among_known).pdf(row[known]) if known.any() else 1
        )
        shares.append(size * density)
        means.append(mean[blank] + slopes @ (row - mean)[known])
        variances.append(
            (cov[np.ix_(blank, blank)] - slopes @ cov[np.ix_(known, blank)]).diagonal()
        )
    mean = np.average(means, 0, shares)
    return mean, np.average(variances + (means - mean) ** 2, 0, shares)


@pytest.mark.parametrize("seed", range(3))
def test_completion_equals_the_plain_definition(seed):
    random = np.random.default_rng(seed)
    roots = random.normal(size=(3, 5, 7))
    mixture = Gaussians(random.random(3) + 1, random.normal(size=(3, 5)), roots @ roots.mT)
    points = np.where(random.random((60, 5)) < 0.45, np.nan, random.normal(size=(60, 5)))
    points[0] = np.nan
    for row, mean, variance in zip(points, *mixture.complete(points), strict=True):
        blank = np.isnan(row)
        np.testing.assert_array_equal(mean[~blank], row[~blank])
        np.testing.assert_allclose([mean[blank], variance[blank]], plain_completion(mixture, row))


def test_a_fit_learns_a_bend_from_rows_with_blanks():
    random = np.random.default_rng(0)
    x = random.uniform(-1.7, 1.7, 2000)
    points = np.column_stack([x, 2 * abs(x) - 1.7 + random.normal(0, 0.1, 2000)])
    mixture = Gaussians.fit(np.where(random.random(points.shape) < 0.2, np.nan, points))
    means, _ = mixture.complete(np.array([[-1.2, np.nan], [1.2, np.nan], [0.4, np.nan]]))
    np.testing.assert_allclose(means[:, 1], [0.7, 0.7, -0.9], atol=0.15)
