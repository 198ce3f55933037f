"""Picking some of many values, with nothing left to chance."""

import numpy as np

from roughbayes.arrays import Floats, Ints


def greatest(values: Floats, n: int) -> tuple[Ints, float]:
    """Where the `n` greatest values are, the first of equals winning; and the next value.

    >>> greatest(np.array([2.0, 9.0, 2.0, 1.0]), 2)
    (array([0, 1]), 2.0)
    """
    if len(values) <= n:
        return np.arange(len(values)), -np.inf
    edge = np.partition(values, -n - 1)[-n - 1]
    chosen = values > edge
    chosen[np.flatnonzero(values == edge)[: n - chosen.sum()]] = True
    return np.flatnonzero(chosen), float(edge)


def even_draws(weights: Floats, n: int) -> Ints:
    """`n` positions at even steps of the summed weight, so that a heavy one comes more than once.

    >>> even_draws(np.array([1.0, 0.0, 3.0]), 4)
    array([0, 2, 2, 2])
    """
    ends = weights.cumsum()
    return ends.searchsorted((np.arange(n) + 0.5) / max(n, 1) * ends[-1:])
