"""The one scorer: log prior + bias + Σ weight × evidence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.bayes.cells import RowCells, TermCells, pad, starts
from roughbayes.bayes.evidence import Evidence
from roughbayes.bayes.gaps import Gaps
from roughbayes.bayes.network import Network
from roughbayes.bayes.terms import Term
from roughbayes.system.rows import Rows, map_rows
from roughbayes.system.system import Scheme

TIE = 1e-9
"""Scores this close are tied, so that rounding never picks the winner."""
_STEPS = 64  # weighted evidence is kept in steps of 1/64 of a nat, so that it exports compactly
_FEW_ROWS = 100
_BLOCK_SCORES = 2**17  # as many as stay in the processor's cache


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
        return Network.of(self.terms, self.evidence_counts, self.m)

    @cached_property
    def evidence_counts(self) -> tuple[Floats, ...]:
        if self.virtual is None:
            return self.counts
        return tuple(map(np.add, self.counts, self.virtual))

    @cached_property
    def evidence(self) -> tuple[Floats, ...]:
        """For each term, (cells + 1, classes). The last row, for a row in no cell, is zero."""
        tables = [
            self.network.arc_evidence(term)
            if self.network and term.kind == "arc"
            else Evidence(term, counts, self.totals, self.scheme, self.m).table
            for term, counts in zip(self.terms, self.evidence_counts, strict=True)
        ]
        if len(self.bands) > 1:
            tables = [np.round(table.clip(-31, 31) * _STEPS) / _STEPS for table in tables]
        return tuple(np.vstack([table, np.zeros(len(self.totals))]) for table in tables)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps.of(self.scheme, self.counts, self.totals.sum())

    @cached_property
    def cells(self) -> TermCells:
        return TermCells(self.terms)

    @cached_property
    def weights(self) -> Floats:
        """Shape (bands, terms)."""
        return np.array([band.weights for band in self.bands])

    @cached_property
    def starting_scores(self) -> Floats:
        """Shape (bands, classes): log prior + bias."""
        return np.log(self.prior) + [band.bias for band in self.bands]

    @cached_property
    def influence(self) -> Floats:
        """Each attribute's share of how far the terms push rows towards their true class."""
        pushes, shares = np.zeros(len(self.importance)), self.totals / self.totals.sum()
        parts = zip(self.terms, self.counts, self.evidence, self.weights[0], strict=True)
        for term, counts, evidence, weight in parts:
            beyond_chance = counts - np.outer(counts.sum(axis=1), shares)
            # The small addition ranks the attributes that have no weight.
            push = (weight + 1e-6) * (beyond_chance * evidence[:-1]).sum()
            pushes[list(term.positions)] += push / len(term.positions)
        pushes = np.maximum(pushes, 0)
        return (pushes / max(pushes.sum(), 1e-3)).round(12)

    def map_rows(self, rows: Rows, work: Callable[[Ints], Array]) -> tuple[Array, pd.Index]:
        """`work` on the codes by which some rows are scored; and their index."""
        return map_rows(self.gaps.scheme, rows, lambda codes: work(self.gaps.settled(codes)))

    def band_of(self, codes: Ints) -> Ints:
        unknown = codes == self.scheme.unknown_codes
        lacking = np.flatnonzero(unknown.any(axis=1))
        known = sum(self.importance) - np.array(self.importance, float)[lacking] @ unknown[lacking]
        return np.searchsorted([-band.floor for band in self.bands], -known)

    def scores(self, codes: Ints) -> Floats:
        """Shape (classes, rows). Only the differences between a row's scores have meaning."""
        if codes.shape[1] <= _FEW_ROWS:
            bands = self.band_of(codes)
            first_rows, evidence = self._stacked_evidence
            found = evidence[self.cells(codes) + first_rows]
            scores = np.einsum("rt,trc->cr", self.weights[bands], found)
            scores += self.starting_scores[bands].T
        else:
            scores = np.zeros((len(self.totals), codes.shape[1]))
            step = max(_BLOCK_SCORES // len(self.totals), 1000)
            for start in range(0, codes.shape[1], step):
                self._score_block(codes[:, start : start + step], scores[1:, start : start + step])
        return scores + self.network.summed_out(codes).T if self.network else scores

    @cached_property
    def _stacked_evidence(self) -> tuple[Ints, Floats]:
        first_rows = starts([len(table) for table in self.evidence])[:, None]
        return first_rows, np.vstack([*self.evidence, np.zeros(len(self.totals))])

    def _score_block(self, codes: Ints, out: Floats) -> None:
        """Scores relative to the first class, which saves a column."""
        bands = self.band_of(codes) if len(self.bands) > 1 else np.zeros(1, np.intp)
        present = np.flatnonzero(np.bincount(bands))
        for band in present:
            rows = slice(None) if len(present) == 1 else np.flatnonzero(bands == band)
            cells = RowCells(codes if isinstance(rows, slice) else codes.take(rows, axis=1))
            start = self.starting_scores[band]
            total = np.tile(start[1:] - start[0], (cells.codes.shape[1], 1))
            found = np.empty_like(total)
            for term, table in self._lookups[band]:
                total += table.take(cells.padded(term), axis=0, out=found, mode="wrap")
            out[:, rows] = total.T

    @cached_property
    def _lookups(self) -> list[list[tuple[Term, Floats]]]:
        """For each band, its weighted tables. Terms on one grid are added up beforehand."""
        lookups = []
        for weights in self.weights:
            grids: dict[object, tuple[Term, Floats]] = {}
            for number in np.flatnonzero(weights):
                term, evidence = self.terms[number], self.evidence[number][:-1]
                table = pad(term, weights[number] * (evidence[:, 1:] - evidence[:, :1]))
                grid = (term.positions, term.groups)
                grids[grid] = (term, table + grids[grid][1] if grid in grids else table)
            lookups.append(list(grids.values()))
        return lookups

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
