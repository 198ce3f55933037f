"""From a term's counts to its log-evidence for each decision class."""

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.terms import Term
from roughbayes.classes.system import Scheme


def level_likelihood(counts: Floats, m: float | None) -> Floats:
    """P(level | class) by the m-estimate; m is the number of levels by default."""
    m = m or len(counts)
    return (counts + m / len(counts)) / (counts.sum(axis=0) + m)


def arc_likelihood(counts: Floats, child: Floats, m: float | None) -> Floats:
    """P(child | parent, class) as (parent, child, class), shrunk to P(child | class)."""
    m = m or len(child)
    return (counts + m * child) / (counts.sum(axis=1, keepdims=True) + m)


def evidence_table(
    term: Term, counts: Floats, totals: Floats, scheme: Scheme, m: float | None
) -> Floats:
    """Shape (cells, classes)."""
    prior = (totals + 1) / (totals + 1).sum()
    likelihood = level_likelihood(counts, m)
    return np.log(likelihood / (likelihood @ prior)[:, None])
