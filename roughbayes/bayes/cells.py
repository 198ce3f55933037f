"""Finding the cell of a term that a row lies in: for many rows at once, or for many terms."""

import math
from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.terms import OUTSIDE, Term
from roughbayes.rules.rule import in_levels
from roughbayes.system.system import OrderedSystem


class RowCells:
    """Many rows, a term at a time. Terms that group an attribute alike share that work."""

    def __init__(self, codes: Ints) -> None:
        self.codes = codes
        self._places: dict[tuple[int, tuple[int, ...]], Ints] = {}

    def padded(self, term: Term) -> Ints:
        """Each row's place in the term's padded grid, which needs no test for unknown."""
        if term.kind == "rule":
            fires = np.ones(self.codes.shape[1], bool)
            for position, levels in zip(term.positions, term.first_cell, strict=True):
                fires &= in_levels(self.codes[position], levels)
            return (~fires).view(np.uint8)
        axes = [self._along(*axis) for axis in zip(term.positions, term.groups, strict=True)]
        if len(axes) == 1:
            return axes[0]
        cells = axes[0].astype(np.min_scalar_type(math.prod(term.padded_shape)))
        for places, size in zip(axes[1:], term.padded_shape[1:], strict=True):
            cells *= size
            cells += places
        return cells

    def _along(self, position: int, groups: tuple[int, ...]) -> Ints:
        if (position, groups) not in self._places:
            places = self.codes[position]
            if groups != tuple(range(len(groups))):
                outside = max(groups) + 1
                table = [outside if group == OUTSIDE else group for group in (*groups, OUTSIDE)]
                places = np.array(table, places.dtype).take(places)
            self._places[position, groups] = places
        return self._places[position, groups]


def pad(term: Term, table: Floats) -> Floats:
    """A table with a row for each cell, spread over the padded grid among zeros."""
    padded = np.zeros((math.prod(term.padded_shape), *table.shape[1:]), table.dtype)
    padded[term.inside] = table
    return padded


def count_terms(terms: Sequence[Term], system: OrderedSystem) -> list[Floats]:
    """For each term, the rows as (cells, classes). These counts add across chunks."""
    cells = RowCells(system.codes)
    grids = {(term.positions, term.groups): term for term in terms}
    counts = {
        grid: system.count(cells.padded(term), math.prod(term.padded_shape))[term.inside]
        for grid, term in grids.items()
    }
    return [counts[term.positions, term.groups] for term in terms]


class TermCells:
    """Many terms, in a few array steps whatever their number: for a row or a few."""

    def __init__(self, terms: Sequence[Term]) -> None:
        axes = [offsets for term in terms for offsets in term.offsets]
        self._offsets = np.concatenate([*axes, []]).astype(np.intp)
        self._positions = np.array([at for term in terms for at in term.positions], np.intp)
        self._axis_starts = starts([len(offsets) for offsets in axes])[:, None]
        self._term_starts = starts([len(term.positions) for term in terms])
        self._n_cells = np.array([term.n_cells for term in terms], np.intp)[:, None]

    def __call__(self, codes: Ints) -> Ints:
        """Shape (terms, rows): the cell, numbered in C order; `n_cells` for a row in none."""
        offsets = self._offsets[self._axis_starts + codes[self._positions]]
        return np.minimum(np.add.reduceat(offsets, self._term_starts), self._n_cells)


def starts(lengths: Sequence[int]) -> Ints:
    """Where each of some pieces begins when they are laid end to end."""
    return np.cumsum([0, *lengths], dtype=np.intp)[:-1]
