"""Summing a tree-augmented network over the attributes that a row leaves unknown."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints

_MESSAGE_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Network:
    """What the tables of a network leave out: they hold only the attributes and arcs that a row
    knows, while an unknown attribute still links its parent to its children."""

    likelihoods: tuple[Floats, ...]
    """For each attribute, P(level | class) as (level, class)."""
    arcs: tuple[tuple[int, int], ...]
    """(parent, child), with parents before their children."""
    conditionals: tuple[Floats, ...]
    """For each arc, P(child | parent, class) as (parent, child, class)."""

    def summed_out(self, codes: Ints) -> Floats:
        """Shape (rows, classes): what summing over unknown attributes adds to the other terms."""
        unknown = np.array([[len(likelihood)] for likelihood in self.likelihoods])
        partial = np.flatnonzero((codes == unknown).any(axis=0))
        extra = np.zeros((codes.shape[1], self.likelihoods[0].shape[1]))
        step = max(_MESSAGE_CELLS // sum(likelihood.size for likelihood in self.likelihoods), 1)
        for start in range(0, len(partial), step):
            rows = partial[start : start + step]
            extra[rows] = self._log_expected_ratio(codes[:, rows])
        return extra

    def _log_expected_ratio(self, codes: Ints) -> Floats:
        """log P(known | class), less what the attribute terms and the known arcs already say."""
        # Each belief is (class, row, level): the evidence below an attribute, at each level.
        informed = []
        beliefs, total = [], np.zeros((codes.shape[1], self.likelihoods[0].shape[1]))
        for own, likelihood in zip(codes, self.likelihoods, strict=True):
            known = own < len(likelihood)
            informed.append(known.any())
            own = own if informed[-1] else own[:1]
            possible = (own[:, None] == np.arange(len(likelihood))) | (own == len(likelihood))[
                :, None
            ]
            beliefs.append(possible[None].astype(float))
            total[known] -= np.log(likelihood[own[known[: len(own)]]])
        for (parent, child), table in zip(self.arcs[::-1], self.conditionals[::-1], strict=True):
            if not informed[child]:
                continue  # nothing at or below it is known in any row, so it sums to 1
            informed[parent] = True
            belief = beliefs[parent] * (beliefs[child] @ table.transpose(2, 1, 0))
            peak = belief.max(axis=2, keepdims=True)
            beliefs[parent] = belief / peak
            both = (codes[parent] < table.shape[0]) & (codes[child] < table.shape[1])
            ratio = table / self.likelihoods[child]
            total += np.log(peak[..., 0].T)
            total[both] -= np.log(ratio[codes[parent, both], codes[child, both]])
        for root in set(range(len(beliefs))).difference(child for _, child in self.arcs):
            total += np.log((beliefs[root] * self.likelihoods[root].T[:, None]).sum(axis=2)).T
        return total
