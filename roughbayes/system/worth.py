"""How much evidence some rows hold, when they are weighted or repeat a subject."""

import math

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.system.system import OrderedSystem

_FULL_ENOUGH = 0.25  # of all the combinations of classes, for a table to be one of counts
_MOST_ALIKE = 4
_MOST_CASES = 100_000


def is_tally(system: OrderedSystem) -> bool:
    """Whether the weights count cases: they are whole, and each row is a combination of its own.

    A column that is left out makes a few rows share one.
    """
    weights = system.weights
    if weights is None or (weights % 1).any():
        return False
    combinations = math.prod(a.n_levels for a in system.attributes) * system.n_decisions
    most = _MOST_ALIKE if system.scheme.set_aside else 1
    if not len(system) / most <= combinations <= len(system) / _FULL_ENOUGH:
        return False
    rows = np.vstack([system.codes, system.decisions])
    return bool(np.unique(rows, axis=1, return_counts=True)[1].max() <= most)


def as_cases(counts: Floats) -> tuple[Ints, Floats]:
    """A tally's rows, each as often as it counts, and their weights: 1, unless there are many."""
    copies = np.ceil(counts * min(_MOST_CASES / float(counts.sum()), 1)).astype(np.intp)
    rows = np.repeat(np.arange(len(counts)), copies)
    return rows, counts[rows] / copies[rows]


def effective_rows(system: OrderedSystem) -> float:
    """How many independent rows of equal weight would say as much about the decision.

    This is Kish's effective sample size, in which rows of one subject count together as far as
    their decisions are alike.
    """
    weights = system.row_weights
    if is_tally(system):
        return float(weights.sum())
    squares = float(weights @ weights)
    if system.subjects is not None:
        together = np.bincount(system.subjects, weights)
        squares += _likeness(system) * (float(together @ together) - squares)
    return float(weights.sum() ** 2 / squares) if squares else 0.0


def _likeness(system: OrderedSystem) -> float:
    """The correlation between the decisions of two rows of one subject (Cohen's kappa)."""
    assert system.subjects is not None
    sizes = np.bincount(system.subjects)
    pairs = float(sizes @ (sizes - 1))
    if not pairs:
        return 0.0
    if system.scheme.is_number and system.numbers is not None:
        z = (system.numbers - system.numbers.mean()) / (system.numbers.std() or 1)
        sums = np.bincount(system.subjects, z)
        return float(np.clip((sums @ sums - z @ z) / pairs, 0, 1))
    keys = system.subjects.astype(np.int64) * system.n_decisions + system.decisions
    alike = np.unique(keys, return_counts=True)[1]
    shares = np.bincount(system.decisions) / len(system)
    by_chance = min(float(shares @ shares), 1 - 1e-9)
    return float(np.clip((alike @ (alike - 1) / pairs - by_chance) / (1 - by_chance), 0, 1))
