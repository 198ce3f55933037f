"""An attribute's levels as the bins of a search. A set of bins is an integer: bit i for bin i."""

from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.system.attribute import Attribute

_MOST_ORDERED_BINS = 32


class Shape(NamedTuple):
    """Which sets of an attribute's bins make a condition. Blank, if a level, is the last bin."""

    is_ordered: bool
    n_filled: int
    """The bins other than blank."""
    n_bins: int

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


class Binning:
    """A bin for each level; or, where ordered classes are very many, for runs of equal weight."""

    def __init__(self, attribute: Attribute, codes: Ints, n_decisions: int) -> None:
        self._attribute, n_classes = attribute, attribute.n_classes
        most = max(_MOST_ORDERED_BINS, 2 * n_decisions)
        firsts = list(range(n_classes))
        if attribute.is_ordered and n_classes > most:
            known = np.sort(codes[codes < n_classes])
            step = max(-(-len(known) // most), 1)
            firsts = sorted({0, *known[step::step].tolist()})
        self.shape = Shape(
            attribute.is_ordered, len(firsts), len(firsts) + attribute.blank_is_level
        )
        self._firsts = [*firsts, *range(n_classes, attribute.unknown + 1)]

    def of(self, codes: Ints) -> Ints:
        """Each code's bin. Unknown is the one after the last."""
        if self.shape.n_bins == self._attribute.n_levels:
            return codes
        return (np.searchsorted(self._firsts, codes, "right") - 1).astype(codes.dtype)

    @cached_property
    def _levels(self) -> tuple[int, ...]:
        """Made once, so that the conditions on an attribute with many levels share the integers."""
        return tuple(range(self._attribute.n_levels))

    def levels(self, bins: int) -> tuple[int, ...]:
        runs = (self._levels[self._firsts[at] : self._firsts[at + 1]] for at in members(bins))
        return tuple(chain.from_iterable(runs))

    def bins(self, levels: tuple[int, ...]) -> int:
        """The inverse of `levels`."""
        is_in = (bisect(levels, first) > bisect(levels, first - 1) for first in self._firsts)
        return sum(found << at for at, found in enumerate(is_in))


def members(bins: int) -> Iterator[int]:
    return (at for at in range(bins.bit_length()) if bins >> at & 1)


def _span(start: int, stop: int) -> int:
    return (1 << stop) - (1 << start)
