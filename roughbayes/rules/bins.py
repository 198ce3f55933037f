"""An attribute's levels as the bins of a search. A set of bins is an integer: bit i for bin i."""

from collections.abc import Iterator
from functools import lru_cache
from math import comb, log2
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.system.attribute import Attribute

_MOST_ORDERED_BINS = 32
_MOST_NOMINAL_BINS = 128


class Shape(NamedTuple):
    """Which sets of an attribute's bins make a condition. Blank, if a level, is the last bin."""

    is_ordered: bool
    n_filled: int
    """The bins other than blank."""
    n_bins: int
    n_levels: int

    def run(self, bins: int) -> tuple[int, int]:
        """The first bin and the one past the last, blank aside; (0, 0) for blank alone."""
        filled = bins & ~(1 << self.n_filled)
        return max((filled & -filled).bit_length() - 1, 0), filled.bit_length()

    def can_state(self, bins: int) -> bool:
        start, stop = self.run(bins)
        return not self.is_ordered or bins & ~(1 << self.n_filled) == _span(start, stop)

    def has_two_cuts(self, bins: int) -> bool:
        start, stop = self.run(bins)
        return self.is_ordered and start > 0 and stop < self.n_filled

    def opened(self, bins: int) -> tuple[int, ...]:
        """A run between two cuts, without the one and without the other."""
        if not self.has_two_cuts(bins):
            return ()
        start, stop = self.run(bins)
        return bins | _span(0, start), bins | _span(stop, self.n_filled)

    @property
    def cut_bits(self) -> float:
        """The cost of choosing one cut of an ordered attribute, and one side of it."""
        return log2(2 * max(self.n_bins - 1, 1))

    def subset_bits(self, n_chosen: int) -> float:
        """The cost of choosing how many nominal levels, and which."""
        fewer = min(n_chosen, self.n_bins - n_chosen)
        return log2(comb(self.n_levels, fewer) * max(fewer, 1))


@lru_cache(maxsize=4096)
def bits_of(shape: Shape, bins: int) -> float:
    """The cost of naming a set of bins among all that its attribute allows."""
    if shape.is_ordered:
        return shape.cut_bits * (1 + shape.has_two_cuts(bins))
    return shape.subset_bits(bins.bit_count())


class Binning:
    """A bin for each level, unless they are very many.

    Ordered classes then go in runs of equal weight. Of nominal levels, those that differ most
    from the table keep their bins, and the rest share one.
    """

    def __init__(self, attribute: Attribute, codes: Ints, decisions: Ints, n_decisions: int):
        n_classes = attribute.n_classes
        most = max(_MOST_ORDERED_BINS, 2 * n_decisions)
        if attribute.is_ordered and n_classes > most:
            known = np.sort(codes[codes < n_classes])
            step = max(-(-len(known) // most), 1)
            bins = np.union1d(0, known[step::step]).searchsorted(np.arange(n_classes), "right") - 1
        elif not attribute.is_ordered and n_classes > _MOST_NOMINAL_BINS:
            telling = _most_telling(codes, n_classes, decisions, n_decisions)
            bins = np.full(n_classes, len(telling))
            bins[telling] = np.arange(len(telling))
        else:
            bins = np.arange(n_classes)
        n_filled = int(bins.max()) + 1
        n_bins = n_filled + attribute.blank_is_level
        self.shape = Shape(attribute.is_ordered, n_filled, n_bins, attribute.n_levels)
        self._bin_of_code = np.append(bins, range(n_filled, n_bins + 1)).astype(codes.dtype)

    def of(self, codes: Ints) -> Ints:
        """Each code's bin. Unknown is the one after the last."""
        is_same = self.shape.n_bins == self.shape.n_levels
        return codes if is_same else self._bin_of_code.take(codes)

    def levels(self, bins: int) -> tuple[int, ...]:
        return tuple(at for at, own in enumerate(self._bin_of_code.tolist()) if bins >> own & 1)


def _most_telling(codes: Ints, n_classes: int, decisions: Ints, n_decisions: int) -> Ints:
    """The levels with the greatest χ² against the whole table, in their own order."""
    keys = codes.astype(np.intp) * n_decisions + decisions
    counts = np.bincount(keys, minlength=(n_classes + 2) * n_decisions).reshape(-1, n_decisions)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / len(codes))
    distances = ((counts - expected) ** 2 / (expected + 1)).sum(axis=1)[:n_classes]
    return np.sort(np.argsort(-distances, kind="stable")[: _MOST_NOMINAL_BINS - 1])


def members(bins: int) -> Iterator[int]:
    return (at for at in range(bins.bit_length()) if bins >> at & 1)


def _span(start: int, stop: int) -> int:
    return (1 << stop) - (1 << start)
