"""The rows that weights are fitted on, and each term's leave-one-out evidence for them."""

from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.cells import RowCells
from roughbayes.bayes.evidence import Evidence
from roughbayes.bayes.terms import Term
from roughbayes.system.system import OrderedSystem

_MOST_ROWS = 16_000
_MOST_SCORES = 200_000
_FEWEST_ROWS = 1000
_DOUBLE_PRECISION_SCORES = 4000


class Features:
    """No validation split is needed: a row's own count is taken out of the evidence for it."""

    def __init__(self, sample: OrderedSystem, m: float | None) -> None:
        self.rows = _bounded(sample)
        self._m, self._cells = m, RowCells(self.rows.codes)
        self.decisions = self.rows.decisions.astype(np.intp)
        self.weights = np.ones(len(self.rows)) if self.rows.weights is None else self.rows.weights
        totals = self.rows.count()[0] + 1
        # Evidence is a ratio of likelihoods, so it holds also where classes were sampled unequally.
        self.log_prior = np.log(totals / totals.sum())
        is_small = len(self.rows) * sample.n_decisions <= _DOUBLE_PRECISION_SCORES
        self._dtype = np.float64 if is_small else np.float32

    def room(self, n_terms: int) -> Floats:
        """Shape (terms, classes, rows). It takes no memory until it is written to."""
        return np.empty((n_terms, self.rows.n_decisions, len(self.rows)), self._dtype)

    def write(
        self, terms: Sequence[Term], counts: Sequence[Floats], totals: Floats, features: Floats
    ) -> None:
        """Fill `features`, which `room` made. `counts` must include these rows."""
        n_rows = len(self.rows)
        own_places = self.decisions * n_rows + np.arange(n_rows)
        for term, own_counts, into in zip(terms, counts, features, strict=True):
            evidence = Evidence(term, own_counts, totals, self.rows.scheme, self._m)
            cells = term.unpadded.take(self._cells.padded(term))
            table = np.zeros((len(totals), term.n_cells + 1), self._dtype)
            table[:, :-1] = evidence.table.T
            table.take(cells, axis=1, out=into, mode="wrap")
            outside = cells == term.n_cells
            rows = np.flatnonzero(~outside) if outside.any() else slice(None)
            weights = 1.0 if self.rows.weights is None else self.weights[rows]
            own = evidence.left_out(cells[rows], self.decisions[rows], weights)
            into.ravel()[own_places[rows]] = own


def _bounded(sample: OrderedSystem) -> OrderedSystem:
    """The first rows of each class: in proportion, but keeping more of a rare one."""
    size = np.clip(_MOST_SCORES // sample.n_decisions, _FEWEST_ROWS, _MOST_ROWS)
    if len(sample) <= size:
        return sample
    members = [np.flatnonzero(sample.decisions == code) for code in range(sample.n_decisions)]
    least = size // (10 * len(members)) + 1
    kept = [rows[: max(len(rows) * size // len(sample), least)] for rows in members]
    # Spread each class evenly, so that any first part of the result is a fair part.
    order = np.argsort(np.concatenate([np.linspace(0, 1, len(rows)) for rows in kept]), stable=True)
    return sample.take(np.concatenate(kept)[order])
