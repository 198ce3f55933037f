"""Fayyad and Irani's entropy splits with their minimum description length stop (IJCAI 1993)."""

import math

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.inference import x_log_x


def mdl_splits(below: Ints) -> list[int]:
    """Split `Distribution.below`, and then each side, for as long as that saves bits."""
    splits, spans = [], [(0, below.shape[1] - 1)]
    for start, stop in spans:
        if stop - start > 1:
            halves = Halves(below[:, start : stop + 1])
            if halves.saving(best := int(halves.entropies.argmin())) > 0:
                splits.append(start + best + 1)
                spans += [(start, splits[-1]), (splits[-1], stop)]
    return sorted(splits)


class Halves:
    """The two sides of each split of a span. The last "split" has the whole span on its left."""

    def __init__(self, below: Ints) -> None:
        """`below` has the columns of `Distribution.below` at the start, the splits and the stop."""
        self.counts = np.empty((len(below), 2, below.shape[1] - 1))
        np.subtract(below[:, 1:], below[:, :1], out=self.counts[:, 0])
        np.subtract(below[:, -1:], below[:, 1:], out=self.counts[:, 1])
        self.rows = self.counts.sum(axis=0)
        self._bits = x_log_x(self.rows) - x_log_x(self.counts).sum(axis=0)
        self.entropies = (self._bits[0, :-1] + self._bits[1, :-1]).round(9)
        """The bits that name every row's decision, given its side."""
        self.whole_entropy = float(self._bits[0, -1])

    def saving(self, split: int) -> float:
        """The bits that a split saves, net of its cost."""

        def spread(side: int, at: int) -> float:
            """The number of classes present, times their entropy."""
            n_present = np.count_nonzero(self.counts[:, side, at])
            return float(n_present * self._bits[side, at] / self.rows[side, at])

        n_classes = int(np.count_nonzero(self.counts[:, 0, -1]))
        cost = math.log2(self.rows[0, -1] - 1) + math.log2(3**n_classes - 2)
        cost += spread(0, split) + spread(1, split) - spread(0, -1)
        return self.whole_entropy - float(self.entropies[split]) - cost
