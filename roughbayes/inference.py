"""The formulas of statistics that several parts share. None needs SciPy, which loads slowly."""

import math

import numpy as np

from roughbayes.arrays import Array, Floats

ERRORS_IN_95 = 1.96
"""The standard errors on either side of a 95% interval."""


def normal_tail(z: float) -> float:
    """The chance that a standard normal value is above `z`.

    >>> round(normal_tail(ERRORS_IN_95), 3)
    0.025
    """
    return math.erfc(z / math.sqrt(2)) / 2


def chi_squared_deviate(ratio: float, freedom: float) -> float:
    """Wilson and Hilferty's normal form of a χ² that is `ratio` times its mean."""
    variance = 2 / (9 * freedom)
    return float((ratio ** (1 / 3) - 1 + variance) / math.sqrt(variance))


def wilson_interval(share: float, n: float) -> tuple[float, float]:
    """The 95% interval of a share of `n` cases.

    >>> [round(end, 3) for end in wilson_interval(1, 10)]
    [0.722, 1.0]
    """
    pull = ERRORS_IN_95**2 / n
    middle, reach = share + pull / 2, math.sqrt(pull * (share * (1 - share) + pull / 4))
    return max((middle - reach) / (1 + pull), 0.0), min((middle + reach) / (1 + pull), 1.0)


def x_log_x(x: Array | float) -> Floats:
    """In bits, and 0 at 0. An entropy times its rows is a difference of these."""
    return x * np.log2(np.maximum(x, 1e-300))
