"""Which terms are worth weighing: each attribute alone, and the grids that match a residual."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.cells import RowCells, starts
from roughbayes.bayes.coarsening import Coarsener
from roughbayes.bayes.terms import Term, TermKind
from roughbayes.system.system import OrderedSystem

_FINEST = 16
_SCREEN_GROUPS = 3
_SCREEN_ROWS = 4000
_MOST_SCREEN_CELLS = 250
_COUNTS_IN_A_TERM = 9500
_FEWEST_CELLS = 640
_MOST_SMOOTHED = 64


class Grids:
    """Terms over a system's attributes, with classes joined as far as a grid's size demands."""

    def __init__(self, system: OrderedSystem) -> None:
        self.system = system
        self._most_cells = max(_COUNTS_IN_A_TERM // system.n_decisions, _FEWEST_CELLS)
        self._groups = Coarsener(system).groups

    def term(self, kind: TermKind, positions: Sequence[int], n_groups: int) -> Term:
        return Term(kind, tuple(positions), tuple(self._groups(at, n_groups) for at in positions))

    def has_order(self, position: int) -> bool:
        attribute = self.system.attributes[position]
        return attribute.is_ordered and attribute.n_classes > 2

    def smooth(self, position: int) -> Term:
        return self.term("smooth", [position], _MOST_SMOOTHED)

    def trends(self, position: int) -> list[Term]:
        """One for each decision class that can rise or fall on its own."""
        smooth, n_classes = self.smooth(position), self.system.n_decisions
        directions = (np.eye(n_classes) - 1 / n_classes)[: 1 if n_classes == 2 else None]
        return [Term("trend", smooth.positions, smooth.groups, tuple(d)) for d in directions]

    def finest(self, positions: Sequence[int]) -> Term | None:
        """The finest grid over some attributes that is small enough to store, if there is one."""
        for n_groups in (_FINEST, 12, 8, 7, 6, 5, 4, 3, 2):
            sizes = (max(self._groups(at, n_groups)) + 1 for at in positions)
            if math.prod(sizes) <= self._most_cells:
                return self.term("pair" if len(positions) == 2 else "joint", positions, n_groups)
        return None

    def extensions(
        self, parents: Sequence[Sequence[int]], extra: Sequence[int], codes: Ints, residual: Floats
    ) -> Iterator[Term]:
        """Each parent with one more attribute, those whose cells best match the residual first."""
        coarse = [self.term("joint", parent, _SCREEN_GROUPS) for parent in parents]
        coarse = [term for term in coarse if term.n_cells <= _MOST_SCREEN_CELLS]
        added = [self.term("joint", [position], _SCREEN_GROUPS) for position in extra]
        if not coarse or not added:
            return
        match = _match(coarse, added, RowCells(codes[:, :_SCREEN_ROWS]), residual[:, :_SCREEN_ROWS])
        tried = {term.positions for term in coarse}
        for best in np.argsort(-match.round(6), axis=None, kind="stable"):
            parent, one = divmod(int(best), len(added))
            positions = tuple(sorted({*coarse[parent].positions, extra[one]}))
            if positions not in tried and (term := self.finest(positions)):
                yield term
            tried.add(positions)


def _match(first: list[Term], second: list[Term], cells: RowCells, residual: Floats) -> Floats:
    """For each two terms crossed, how far the residual's sums by cell exceed chance."""
    a, b = _one_hot(first, cells, residual), _one_hot(second, cells, residual)
    excess = np.zeros((len(a), len(b)))
    for own in residual[: 1 if len(residual) == 2 else None]:
        # A row that is already well predicted adds nothing; with many classes, most are.
        rows = np.flatnonzero(abs(own) > 0.01)
        left, right = a.take(rows, axis=1), b.take(rows, axis=1) * own[rows]
        total, variance = left @ right.T, left @ (right * own[rows]).T
        excess += (total**2 - variance) / (variance + 1)
    by_first = np.add.reduceat(excess, starts([term.n_cells for term in first]), axis=0)
    return np.add.reduceat(by_first, starts([term.n_cells for term in second]), axis=1)


def _one_hot(terms: list[Term], cells: RowCells, like: Floats) -> Floats:
    """Shape (all the terms' cells, rows)."""
    inside = [term.inside[:, None] == cells.padded(term) for term in terms]
    return np.concatenate(inside, dtype=like.dtype)
