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
        low, high = error_ends(truth[run] - predictions[run], weights[run])
        found.append((predictions[run[len(run) // 2]], max(-low, 0), max(high, 0)))
    first = np.unique([middle for middle, _, _ in found], return_index=True)[1]
    return np.array(found)[first].T


def error_ends(errors: Floats, weights: Floats) -> tuple[float, float]:
    """The two values between which nine of ten new errors lie."""
    tail = max(_TAIL - 0.5 / len(errors), 0)  # a new row may lie outside all of a short run
    low, high = np.quantile(
        errors, [tail, 1 - tail], weights=weights + 1e-12, method="inverted_cdf"
    )
    return float(low), float(high)
