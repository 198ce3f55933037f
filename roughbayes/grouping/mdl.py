"""Fayyad and Irani's entropy splits with their minimum description length stop (IJCAI 1993)."""

import heapq
import math
from collections.abc import Iterable

import numpy as np

from roughbayes.arrays import Floats, Ints


def mdl_splits(below: Ints, spans: Iterable[tuple[int, int]], most: float = math.inf) -> list[int]:
    """Split each span of positions for as long as that saves bits; the greatest savings first.

    `below` is `Distribution.below`, or some of its columns.
    """
    candidates: list[tuple[float, int, int, int]] = []
    splits: list[int] = []
    pending = list(spans)
    while len(splits) < most:
        for start, stop in pending:
            saving, split = _best_split(below[:, start : stop + 1])
            if saving > 0:
                heapq.heappush(candidates, (-saving, start, start + split, stop))
        if not candidates:
            break
        _, start, split, stop = heapq.heappop(candidates)
        splits.append(split)
        pending = [(start, split), (split, stop)]
    return sorted(splits)


def _best_split(below: Ints) -> tuple[float, int]:
    """The bits saved by the split of least entropy, net of its cost, and its position."""
    if below.shape[1] < 3:
        return 0.0, 0
    left = (below[:, 1:] - below[:, :1]).astype(float)
    sides = np.stack([left, left[:, -1:] - left], axis=1)  # the last "split" is the whole span
    bits = _x_log_x(sides.sum(axis=0)) - _x_log_x(sides).sum(axis=0)
    best = int(np.argmin(bits.sum(axis=0)[:-1].round(9)))

    def spread(side: int, position: int) -> float:
        """The number of classes present, times their entropy."""
        counts = sides[:, side, position]
        return np.count_nonzero(counts) * bits[side, position] / counts.sum()

    n_rows, n_classes = left[:, -1].sum(), int(np.count_nonzero(left[:, -1]))
    cost = math.log2(n_rows - 1) + math.log2(3**n_classes - 2)
    cost += spread(0, best) + spread(1, best) - spread(0, -1)
    return float(bits[0, -1] - bits[:, best].sum() - cost), best + 1


def _x_log_x(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, 1))
