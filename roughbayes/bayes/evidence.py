"""From a term's counts to its log-evidence for each decision class.

A model file holds counts, so these formulas are part of its format.
"""

from collections.abc import Callable
from functools import lru_cache, reduce
from statistics import NormalDist

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.terms import Term
from roughbayes.system.system import Scheme

_PAIR_SHRINKAGE = 0.5
_BANDWIDTH = 0.1  # of the attribute's classes, at 300 rows; it narrows as rows^(-1/5)
_SMOOTH_WIDER = 1.3

_Pick = Callable[[Floats], Floats]


def level_likelihood(counts: Floats, m: float | None) -> Floats:
    """P(level | class) by the m-estimate; m is the number of levels by default."""
    return _m_estimate(counts, counts.sum(axis=0), len(counts), m)


def _m_estimate(count: Floats, total: Floats, n_levels: int, m: float | None) -> Floats:
    return (count + (m or n_levels) / n_levels) / (total + (m or n_levels))


def arc_likelihood(counts: Floats, child: Floats, m: float | None) -> Floats:
    """P(child | parent, class) as (parent, child, class), shrunk to P(child | class)."""
    m = m or len(child)
    return (counts + m * child) / (counts.sum(axis=1, keepdims=True) + m)


class Evidence:
    """A term's evidence, as a table and with one row's own count left out."""

    def __init__(
        self, term: Term, counts: Floats, totals: Floats, scheme: Scheme, m: float | None
    ) -> None:
        self._term, self._m = term, m
        self._in_class = totals if term.kind == "rule" else counts.sum(axis=0)
        self._counts = counts.reshape(*term.shape, -1)
        self._kept: list[Floats] = []  # for each axis, the share of a row left in its own place
        if term.kind in ("smooth", "pair", "joint"):
            self._smooth(scheme)
        if term.kind == "trend":
            self.table = np.outer(_normal_scores(term, counts, scheme), term.slopes)
            return
        log_likelihood = self._log_likelihood(lambda part: part, 0.0).reshape(counts.shape)
        # What is the same for all classes says nothing; taking it off keeps the numbers small.
        self._common = log_likelihood @ ((totals + 1) / (totals + 1).sum())
        self.table = log_likelihood - self._common[:, None]

    def left_out(self, cells: Ints, decisions: Ints, weights: Floats | float) -> Floats:
        """Each row's evidence for its own class, had it not been counted. No other class moves."""
        if self._term.kind == "trend":
            return self.table[cells, decisions]
        where = cells * self._counts.shape[-1] + decisions

        def pick(part: Floats) -> Floats:
            return np.broadcast_to(part, self._counts.shape).ravel().take(where)

        if isinstance(weights, float) and len(cells) > self._counts.size:
            own = pick(self._log_likelihood(lambda part: part, weights))  # fewer logarithms
        else:
            own = self._log_likelihood(pick, weights)
        return own - self._common.take(cells)

    def _smooth(self, scheme: Scheme) -> None:
        """Spread each row over the neighbouring classes of its ordered attributes."""
        term = self._term
        width = _BANDWIDTH * (max(self._in_class.sum(), 1) / 300) ** -0.2
        width *= _SMOOTH_WIDER if term.kind == "smooth" else 1
        for axis, (position, groups) in enumerate(zip(term.positions, term.groups, strict=True)):
            attribute, size = scheme.attributes[position], term.shape[axis]
            n_ordered = max(groups[: attribute.n_classes]) + 1 if attribute.is_ordered else 0
            kernel = _kernel(n_ordered, size, width)
            if n_ordered > 2:
                stacked = self._counts.reshape(int(np.prod(term.shape[:axis])), size, -1)
                self._counts = (kernel @ stacked).reshape(self._counts.shape)
            self._kept.append(kernel.diagonal().reshape(size, *[1] * (len(term.shape) - axis)))

    def _log_likelihood(self, pick: _Pick, out: Floats | float) -> Floats:
        """With `out` rows taken from each cell that `pick` selects."""
        kept = pick(reduce(np.multiply, self._kept, np.ones(1)))
        count = np.maximum(pick(self._counts) - out * kept, 0)
        in_class = np.maximum(pick(self._in_class) - out, 0)
        if self._term.kind == "attribute":
            return np.log(_m_estimate(count, in_class, self._term.n_cells, self._m))
        if self._term.kind == "pair":
            first, second = (
                np.maximum(pick(self._counts.sum(1 - axis, keepdims=True)) - out * pick(own), 0)
                for axis, own in enumerate(self._kept)
            )
            expected, extra = first * second / np.maximum(in_class, 1), _PAIR_SHRINKAGE * kept
            return np.log((count + extra) / (expected + extra))
        prior = pick((self._in_class + 1) / (self._in_class + 1).sum())
        return np.log((count + np.sqrt(len(self._in_class)) * kept * prior) / (in_class + 1))


@lru_cache(maxsize=256)
def _kernel(n_ordered: int, size: int, width: float) -> Floats:
    """Column j is where a row in place j is spread. Blanks and two-way splits are not spread."""
    kernel = np.eye(size)
    if n_ordered > 2:
        steps = np.subtract.outer(*[np.arange(n_ordered)] * 2)
        bell = np.exp(-0.5 * (steps / (width * n_ordered)) ** 2)
        kernel[:n_ordered, :n_ordered] = bell / bell.sum(axis=0)
    return kernel


def _normal_scores(term: Term, counts: Floats, scheme: Scheme) -> Floats:
    """Each class's middle rank, as standard deviations of a normal curve; 0 for blank."""
    rows = counts.sum(axis=1)[
        : max(term.groups[0][: scheme.attributes[term.positions[0]].n_classes]) + 1
    ]
    ranks = (rows.cumsum() - rows / 2 + 0.5) / (rows.sum() + 1)
    return np.array([*map(NormalDist().inv_cdf, ranks), *[0.0] * (term.n_cells - len(rows))])
