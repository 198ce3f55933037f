"""How likely a combination of classes is: a Chow-Liu tree for each decision class, mixed."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.network import choose_arcs
from roughbayes.bayes.unseen.combinations import Combinations
from roughbayes.picking import even_draws
from roughbayes.system.system import OrderedSystem, Scheme

_ROWS_FOR_ARCS = 50_000
_STRENGTHS = (*4.0 ** np.arange(10), 1e15)  # the last one ignores the counts


@dataclass(frozen=True, eq=False)
class Factor:
    axis: int
    parent: int | None
    table: Floats
    """P(level | parent's level, class) as (parent, level, class). A root has one parent level."""

    def parent_codes(self, codes: Ints) -> Ints:
        return np.zeros(codes.shape[1], np.uint8) if self.parent is None else codes[self.parent]


@dataclass(frozen=True, eq=False)
class Mixture:
    """P(combination) = Σ over classes of share × Π factors."""

    shares: Floats
    factors: tuple[Factor, ...]
    """One for each attribute. Parents come first."""

    def log_probability(self, codes: Ints) -> Floats:
        joint = np.tile(np.log(self.shares), (codes.shape[1], 1))
        for factor in self.factors:
            _, n_levels, n_classes = factor.table.shape
            cells = factor.parent_codes(codes).astype(np.intp) * n_levels + codes[factor.axis]
            joint += np.log(factor.table).reshape(-1, n_classes).take(cells, axis=0)
        peak = joint.max(axis=1)
        return peak + np.log(np.exp(joint - peak[:, None]).sum(axis=1))


def fit_mixture(scheme: Scheme, tally: Combinations) -> Mixture:
    """`tally` is over the scheme's attributes and then its decision, which is always known."""
    system = OrderedSystem(
        scheme, tally.codes[:-1], tally.codes[-1], pd.RangeIndex(len(tally)), tally.rows
    )
    sample = replace(system.take(_even_steps(tally.rows)), weights=None)
    parents = {child: parent for parent, child in choose_arcs(sample)}
    roots = [axis for axis in range(len(scheme.attributes)) if axis not in parents]
    factors = tuple(_factor(system, axis, parents.get(axis)) for axis in (*roots, *parents))
    totals = system.count()[0] + 1 / system.n_decisions
    return Mixture(totals / totals.sum(), factors)


def _even_steps(rows: Floats) -> Ints:
    """A sample of the rows that their order cannot change: even steps through the tally."""
    return even_draws(rows, min(max(round(rows.sum()), len(rows)), _ROWS_FOR_ARCS))


def _factor(system: OrderedSystem, axis: int, parent: int | None) -> Factor:
    n_levels = system.attributes[axis].n_levels
    n_above = 1 if parent is None else system.attributes[parent].n_levels
    above = 0 if parent is None else system.codes[parent].astype(np.intp)
    counts = system.count(
        above * (n_levels + 1) + system.codes[axis], (n_above + 1) * (n_levels + 1)
    )
    counts = counts.reshape(n_above + 1, n_levels + 1, -1)[:, :-1]
    return Factor(axis, parent, _smoothed(counts)[:-1])


def _smoothed(counts: Floats) -> Floats:
    """P(level | parent, class), shrunk to P(level | one of them) and that to P(level).

    Which of the two, and how strongly, is whatever best predicts each row from the others.
    So a dependence that the rows do not bear out is dropped, and one that they do stays sharp.
    """
    overall = counts.sum(axis=(0, 2), keepdims=True)
    uniform = np.full(overall.shape, 1 / overall.size)
    start = _shrink(overall, uniform, uniform)
    routes = [
        _shrink(counts, *_shrink(counts.sum(axis=summed, keepdims=True), *start))
        for summed in (0, 2)
    ]
    return max(routes, key=lambda route: _log_likelihood(counts, route[1]))[0]


def _shrink(counts: Floats, base: Floats, base_without: Floats) -> tuple[Floats, Floats]:
    """The m-estimate along axis 1; and the same for each cell with one of its rows left out."""
    totals = counts.sum(axis=1, keepdims=True)
    fewer, fewer_totals = np.maximum(counts - 1, 0), np.maximum(totals - 1, 0)

    def without(m: float) -> Floats:
        return (fewer + m * base_without) / (fewer_totals + m)

    m = max(reversed(_STRENGTHS), key=lambda m: _log_likelihood(counts, without(m)))
    return (counts + m * base) / (totals + m), without(m)


def _log_likelihood(counts: Floats, probabilities: Floats) -> float:
    """Rounded, so that every machine makes the same choice between equals."""
    return round(float((counts * np.log(probabilities)).sum()), 6)
