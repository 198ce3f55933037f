"""A number's 90% interval, from the residuals of rows that were left out (conformal)."""

import numpy as np

from roughbayes.arrays import Floats

COVERAGE = 0.9
ROWS_IN_A_RUN = 150
MOST_RUNS = 8
WIDER = 1.0


def interval_of(predictions: Floats, truth: Floats, weights: Floats) -> Floats:
    """Three rows: some rising predictions, and how far below and above each the interval reaches."""
    order = np.argsort(predictions, kind="stable")
    n_runs = int(np.clip(len(order) // ROWS_IN_A_RUN, 1, MOST_RUNS))
    found = []
    for run in np.array_split(order, n_runs):
        tail = max((1 - COVERAGE) / 2 - 0.5 / len(run), 0)
        residuals = truth[run] - predictions[run]
        low, high = np.quantile(
            residuals, [tail, 1 - tail], weights=weights[run] + 1e-12, method="inverted_cdf"
        )
        found.append((np.median(predictions[run]), max(-low, 0) * WIDER, max(high, 0) * WIDER))
    middles, first = np.unique([middle for middle, _, _ in found], return_index=True)
    return np.array(found)[first].T
