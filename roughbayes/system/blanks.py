"""Whether a column's blanks say something about the decision."""

import math

import numpy as np

from roughbayes.arrays import Ints, Mask

_ODDS_NEEDED = 10


def blanks_inform(blank: Mask, decisions: Ints, n_decisions: int) -> bool:
    """Whether the Bayes factor favours that blank rows have a mix of decisions of their own."""
    if not blank.any():
        return False
    overall = np.bincount(decisions, minlength=n_decisions)
    when_blank = np.bincount(decisions[blank], minlength=n_decisions)
    prior = (overall + 1) / (overall + 1).sum() * max(2, n_decisions / 2)

    def log_likelihood(counts: Ints) -> float:
        pairs = zip(counts, prior, strict=True)
        by_class = sum(math.lgamma(n + a) - math.lgamma(a) for n, a in pairs)
        return by_class - math.lgamma(counts.sum() + prior.sum()) + math.lgamma(prior.sum())

    apart = log_likelihood(when_blank) + log_likelihood(overall - when_blank)
    return apart - log_likelihood(overall) > math.log(_ODDS_NEEDED)
