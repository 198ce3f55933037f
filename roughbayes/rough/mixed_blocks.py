"""Whether more attributes tell anything about the decision, beyond some that are given."""

from math import log

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rough.partition import Partition

FEWEST_ROWS_TO_TEST = 30
_ODDS = 50  # needed against "no effect", after allowing for the number of sets tried
_CONCENTRATIONS = np.array([[0.5], [4], [32], [256]])


class MixedBlocks:
    """The blocks of the given attributes that hold several classes: all that is left to explain."""

    def __init__(self, codes: Ints, labels: Ints, given: list[int]) -> None:
        blocks = Partition.whole(len(labels)).split(codes[given]).numbered()
        self.codes, self.n_labels = codes, int(labels.max()) + 1
        self.rows = np.flatnonzero(blocks.mixed(labels))
        self.labels = labels[self.rows]
        self.blocks = Partition(blocks.keys[self.rows], blocks.size).numbered()
        counts = self.blocks.count(self.labels, self.n_labels)
        self.sizes = counts.sum(axis=1)
        self.shares = counts / self.sizes[:, None]

    def evidence(self, group: list[int]) -> float:
        """Log odds against chance, less the bar to clear; rounded, so that machines agree."""
        if not len(self.rows):
            return -np.inf
        columns = [self.codes[at][self.rows] for at in group]
        odds = self._local_effects(columns)
        if len(group) == 1:
            (levels,) = columns
            halves = (levels > levels.mean()).view(np.uint8)  # a trend shows best in two halves
            odds = max(odds, self._shared_effect(levels), self._shared_effect(halves))
        return round(odds - len(group) * log(len(self.codes)) - log(_ODDS), 6)

    def _local_effects(self, columns: list[Ints]) -> float:
        """The log Bayes factor for an effect that may differ from block to block.

        Either each part of a block has the block's own class shares, or it draws its shares from
        a Dirichlet centred on them. A part of one row favours neither.
        """
        parts = self.blocks.split(columns).numbered()
        part, label, counts = parts.tally(self.labels, self.n_labels)
        block, several = self.blocks.keys[parts.representatives()], counts > 1
        priors = _CONCENTRATIONS * self.shares[block[part[several]], label[several]]
        sizes, repeats = np.unique(np.bincount(parts.keys), return_counts=True)
        within = _log_rising_excess(priors, counts[several]).sum(axis=1)
        return float((within - _log_rising_excess(_CONCENTRATIONS, sizes) @ repeats).max())

    def _shared_effect(self, levels: Ints) -> float:
        """−log p for one level that has too many or too few of one class, over all the blocks.

        This is Mantel and Haenszel's statistic, which works with tiny blocks. Bennett's bound
        stands in for the normal tail, which would not.
        """
        from scipy.sparse import coo_array

        n_levels = int(levels.max()) + 1
        block, level, counts = self.blocks.tally(levels, n_levels)
        sizes, shape = self.sizes[block], (n_levels, len(self.sizes))
        expected = coo_array((counts, (level, block)), shape) @ self.shares
        spread = coo_array((counts * (sizes - counts) / (sizes - 1), (level, block)), shape)
        variance = spread @ (self.shares * (1 - self.shares))
        found = Partition(levels.astype(np.int64), n_levels).count(self.labels, self.n_labels)
        can_vary = variance > 0
        if not can_vary.any():
            return -np.inf
        gap, variance = np.abs(found - expected)[can_vary], variance[can_vary]
        return float(((variance + gap) * np.log1p(gap / variance) - gap).max()) - log(len(gap))


def _log_rising_excess(prior: Floats, n: Ints) -> Floats:
    """log [prior (prior + 1) … (prior + n − 1) / priorⁿ], which is 0 for n = 1."""
    from scipy.special import gammaln

    return gammaln(prior + n) - gammaln(prior) - n * np.log(prior)
