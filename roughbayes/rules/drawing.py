"""The rows that a search looks at: enough to find readable rules, drawn by their weights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.picking import even_draws
from roughbayes.system.system import OrderedSystem
from roughbayes.system.worth import effective_rows, is_tally

_USUAL_ROWS = 12_000
_ROWS_KEPT_OF_A_CLASS = 1000
_DRAWS_OF_A_WEIGHTED_ROW = 4
_STRATA_OF_A_NUMBER = 32


class Drawn(NamedTuple):
    """Rows in strata: the decision classes, or for a number, narrow ranges of it."""

    strata: list[Ints]
    weights: Floats
    """What one drawn row of each stratum counts for, at the true ratio. It is 1 on average."""
    repeats: float
    """How many drawn rows tell as much as one new row."""


def draw(system: OrderedSystem) -> Drawn:
    """A heavy row is drawn several times, and a rare class at a higher rate."""
    weights = system.row_weights
    is_number, are_counts = system.scheme.is_number, is_tally(system)
    members = [np.flatnonzero(own & (weights > 0)) for own in _strata(system)]
    totals = np.array([weights[rows].sum() for rows in members])
    sizes = totals if are_counts else np.array([len(rows) for rows in members])
    if not are_counts and any(np.ptp(weights[rows]) for rows in members if len(rows)):
        sizes = sizes * _DRAWS_OF_A_WEIGHTED_ROW
    least = 1 if is_number else _ROWS_KEPT_OF_A_CLASS
    shares = sizes * _USUAL_ROWS // sizes.sum()
    sizes = np.minimum(sizes, shares.clip(least)).astype(int)
    strata: list[Ints] = [
        rows[even_draws(weights[rows], int(n))] for rows, n in zip(members, sizes, strict=True)
    ]
    if system.class_scale is not None and not is_number:
        totals = totals * system.class_scale
    each = totals / np.maximum(sizes, 1) * (sizes.sum() / totals.sum())
    if are_counts or (system.subjects is None and system.weights is None):
        return Drawn(strata, each, 1.0)
    rows = np.concatenate(strata)
    subjects = rows if system.subjects is None else system.subjects[rows]
    as_drawn = replace(replace(system, values=None).take(rows), weights=None, subjects=subjects)
    return Drawn(strata, each, len(rows) / effective_rows(as_drawn))


def _strata(system: OrderedSystem) -> list[Mask]:
    if not system.scheme.is_number or system.numbers is None:
        return [system.decisions == outcome for outcome in range(system.n_decisions)]
    # Beside even quantiles, the ends get strata of their own, since they weigh most in a mean.
    shares = np.r_[0.005, np.arange(1, _STRATA_OF_A_NUMBER) / _STRATA_OF_A_NUMBER, 0.995]
    edges = np.unique(np.quantile(system.numbers, shares, method="lower"))
    strata = edges.searchsorted(system.numbers, "left")
    return [strata == stratum for stratum in np.flatnonzero(np.bincount(strata))]
