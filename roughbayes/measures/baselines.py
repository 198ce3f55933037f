"""The baseline: one answer for every row."""

from typing import SupportsFloat

import numpy as np

from roughbayes.arrays import Array, Floats
from roughbayes.measures.forecast import Forecast
from roughbayes.scoring.decisions import Policy


def guess_class(counts: Array, policy: Policy, truth: Array, weights: Floats | None) -> Forecast:
    """The commonest class of the training rows or, with costs, the cheapest."""
    shares = (counts + 1) / (counts + 1).sum()
    guess = (shares if policy.costs is None else shares * policy.costs).argmax()
    probabilities = np.broadcast_to(shares, (len(truth), len(shares)))
    return Forecast(truth, np.full(len(truth), guess), probabilities, weights=weights)


def guess_number(mean: SupportsFloat, truth: Array, weights: Floats | None) -> Forecast:
    return Forecast(truth, np.full(len(truth), float(mean)), weights=weights)


def guess_name(is_number: bool, policy: Policy) -> str:
    if is_number:
        return "mean baseline"
    return "majority baseline" if policy.costs is None else "cheapest baseline"
