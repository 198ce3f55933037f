"""The one scorer: log prior + bias + Σ weight × evidence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.evidence import evidence_table
from roughbayes.bayes.network import Network
from roughbayes.bayes.terms import Term
from roughbayes.classes.system import Scheme

TIE = 1e-9
"""Scores this close are tied, so that rounding never picks the winner."""


@dataclass(frozen=True)
class Band:
    """The weights for rows of which about the same share is known."""

    floor: int
    """A row takes the first band whose floor its known attributes' `importance` adds up to."""
    weights: tuple[float, ...]
    bias: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Scorer:
    scheme: Scheme
    terms: tuple[Term, ...]
    """First a term for each attribute, in the scheme's order; then the others."""
    counts: tuple[Floats, ...]
    """For each term, the table's rows as (cells, classes)."""
    totals: Floats
    prior: Floats
    m: float | None
    importance: tuple[int, ...]
    bands: tuple[Band, ...]
    """By falling floor. The last floor is 0."""
    virtual: tuple[Floats, ...] | None = None
    """Virtual rows, shaped like `counts`. They shape the evidence, and are never shown."""

    @cached_property
    def network(self) -> Network | None:
        return Network.of(self.terms, self._all_counts, self.m)

    @cached_property
    def _all_counts(self) -> tuple[Floats, ...]:
        if self.virtual is None:
            return self.counts
        return tuple(map(np.add, self.counts, self.virtual))

    @cached_property
    def evidence(self) -> tuple[Floats, ...]:
        """For each term, (cells + 1, classes). The last row, for a row in no cell, is zero."""
        tables = [
            self.network.arc_evidence(term)
            if self.network and term.kind == "arc"
            else evidence_table(term, counts, self.totals, self.scheme, self.m)
            for term, counts in zip(self.terms, self._all_counts, strict=True)
        ]
        return tuple(np.vstack([table, np.zeros(len(self.totals))]) for table in tables)

    def band_of(self, codes: Ints) -> Ints:
        known = np.array(self.importance, int) @ (codes != self.scheme.unknown_codes)
        return sum((known < band.floor for band in self.bands), np.zeros(len(known), int))

    def scores(self, codes: Ints) -> Floats:
        """Shape (classes, rows). Only the differences between a row's scores have meaning."""
        bands = self.band_of(codes)
        scores = np.log(self.prior) + np.array([band.bias for band in self.bands])[bands]
        weights = np.array([band.weights for band in self.bands])
        for term, evidence, weight in zip(self.terms, self.evidence, weights.T, strict=True):
            scores += weight[bands, None] * evidence[term.cells(codes)]
        if self.network:
            scores += self.network.summed_out(codes)
        return scores.T

    def probabilities(self, codes: Ints) -> Floats:
        """Shape (classes, rows)."""
        return softmax(self.scores(codes))

    def decide(self, codes: Ints) -> Ints:
        return winners(self.scores(codes))


def softmax(scores: Floats) -> Floats:
    """Over the first axis."""
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


def leaders(scores: Floats) -> Mask:
    """The classes that win or tie, along the first axis."""
    return scores >= scores.max(axis=0) - TIE


def winners(scores: Floats) -> Ints:
    """Of tied classes, the first in the decision's order wins."""
    return leaders(scores).argmax(axis=0)
