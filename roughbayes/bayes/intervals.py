"""A number's 90% interval, from the residuals of rows that were left out (conformal)."""

import numpy as np

from roughbayes.arrays import Floats

_TAIL = 0.05
_ROWS_IN_A_RUN = 150
_MOST_RUNS = 8


def interval_of(predictions: Floats, truth: Floats, weights: Floats) -> Floats:
    """Three rows: some rising predictions, and how far below and above each the interval reaches.

    Each run of like predictions has its own quantiles, since errors often grow with the number.
    """
    order = np.argsort(predictions, kind="stable")
    found = []
    for run in np.array_split(order, np.clip(len(order) // _ROWS_IN_A_RUN, 1, _MOST_RUNS)):
        tail = max(_TAIL - 0.5 / len(run), 0)  # a new row may lie outside all of a short run
        residuals, shares = truth[run] - predictions[run], weights[run] + 1e-12
        low, high = np.quantile(residuals, [tail, 1 - tail], weights=shares, method="inverted_cdf")
        found.append((predictions[run[len(run) // 2]], max(-low, 0), max(high, 0)))
    first = np.unique([middle for middle, _, _ in found], return_index=True)[1]
    return np.array(found)[first].T
