"""Sums by predicted value, in bounded memory. Curves, tenths and cut-offs are read from them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from roughbayes.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Ledger:
    """An entry for each row or, past `most_rows`, for each cell of a fine grid.

    Which of the two it is depends only on the number of rows, and not on how they were chunked.
    """

    values: Floats
    sums: Floats
    """Shape (sums, entries). The first sum is the entry's weight."""
    n_rows: int
    most_rows: int
    grid: Callable[[Floats], Ints]
    """From values to small whole numbers that rise with them."""

    def __add__(self, other: Ledger) -> Ledger:
        values, sums = np.append(self.values, other.values), np.hstack([self.sums, other.sums])
        return replace(self, values=values, sums=sums, n_rows=self.n_rows + other.n_rows).bounded()

    def bounded(self) -> Ledger:
        if self.n_rows <= self.most_rows:
            return self
        cells = self.grid(self.values)
        sums = np.array([np.bincount(cells, own) for own in self.sums], float)
        used = sums[0] > 0
        means = np.bincount(cells, self.values * self.sums[0])[used] / sums[0, used]
        return replace(self, values=means, sums=sums[:, used])

    def rising(self) -> tuple[Floats, Floats]:
        """The distinct values that have weight, lowest first, and the sums at each."""
        values, same = np.unique(self.values, return_inverse=True)
        sums = np.array([np.bincount(same, own) for own in self.sums], float)
        return values[sums[0] > 0], sums[:, sums[0] > 0]


def by_tenths(sums: Floats) -> Floats:
    """Shape (sums, tenths): entries in their order, cut into ten parts of about equal weight.

    An entry that lies across a cut is shared in proportion. Under ten rows, each row is a part.

    >>> by_tenths(np.array([[1.0, 2.0], [1.0, 1.0]]))
    array([[1. , 1. , 1. ],
           [1. , 0.5, 0.5]])
    """
    running = np.c_[np.zeros(len(sums)), sums.cumsum(axis=1)]
    total = running[0, -1]
    cuts = np.unique(np.r_[np.round(np.arange(10) * total / 10), total].clip(max=total))
    return np.diff([np.interp(cuts, running[0], own) for own in running])
