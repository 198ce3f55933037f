"""Every condition that a search may add next, all counted at once from one histogram."""

from functools import cache
from math import log2
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.rules.bins import Shape
from roughbayes.rules.bitsets import Bits, BitTable, Clause, size
from roughbayes.rules.chance import cut_bits, split_bits, subset_bits

_GENEROUS_SHARE = 0.25
_TELLING_SHARE = 0.75
_MOST_DISCOUNTED_BITS = 8
_FEW_LEVELS = 6


class Splits:
    """The bins of all attributes lie in a line of slots, and a split is a span of slots.

    An ordered attribute offers each side of each cut. A nominal one is first sorted by the share
    of the class sought, and offers each leading span: for two classes, the best set is among them.
    """

    def __init__(self, table: BitTable) -> None:
        """The table must have an attribute with two bins or more: see `can_split`."""
        self._table = table
        layouts = [_layout(binning.shape) for binning in table.binnings]
        bins, spans, bits, discounted, is_sorted = zip(*layouts, strict=True)
        n_slots, n_splits = [*map(len, bins)], [*map(len, bits)]
        self._spans = np.concatenate(spans, axis=1) + np.repeat(
            np.cumsum(n_slots) - n_slots, n_splits
        )
        self._bins = np.concatenate(bins)
        self._slot_positions = np.repeat(np.arange(len(bins)), n_slots)
        self._sorted_slots = np.flatnonzero(np.repeat(is_sorted, n_slots))
        rows_in_slots = np.concatenate([table.in_bins(*own) for own in enumerate(bins)])
        self._words = np.ascontiguousarray(rows_in_slots.T)
        self._overall = self.histogram(table.everything)
        self.positions = self._slot_positions[self._spans[0]]
        """Each split's attribute."""
        full_prices = np.concatenate(bits) + log2(len(bins))
        discounts = (1 - _GENEROUS_SHARE) * (np.concatenate(discounted) + log2(len(bins)))
        self.prices = full_prices - discounts * self._is_telling(full_prices)[self.positions]
        """The bits that each split must save. Attributes that tell something alone are cheap."""

    def _is_telling(self, full_prices: Floats) -> Mask:
        """For each attribute, whether some split of it picks out some class in the whole table."""
        is_telling = np.zeros(len(self._table.binnings), bool)
        for outcome in np.flatnonzero(self._table.totals).tolist():
            histograms, n_own, n_others = self.against_the_rest(outcome)
            inside = self.inside(histograms, self.order(histograms, n_own / (n_own + n_others)))
            gains = split_bits(inside[0], inside[1], n_own, n_others)
            is_telling[self.positions[gains > _TELLING_SHARE * full_prices]] = True
        return is_telling

    def against_the_rest(self, outcome: int) -> tuple[Ints, int, int]:
        """The histograms of a class and of all other rows, and how many rows each has."""
        own = self._table.of_class(outcome)
        hits, n_own = self.histogram(own), size(own)
        return np.array([hits, self._overall - hits]), n_own, size(self._table.everything) - n_own

    def by_word(self, rows: Bits) -> tuple[Ints, Ints]:
        """The words that hold any of the rows, and how many each has in each slot."""
        words = rows.nonzero()[0]
        found = self._words.take(words, axis=0)
        found &= rows.take(words)[:, None]
        return words, np.bitwise_count(found)

    def histogram(self, rows: Bits) -> Ints:
        words, counts = self.by_word(rows)
        return counts.sum(axis=0, dtype=np.uint16 if len(words) < 1024 else np.uint32)

    def order(self, histograms: Array, usual_share: float) -> Ints:
        """The slots, each nominal attribute's by falling share of the first histogram of two."""
        hits, misses = histograms
        order, slots = np.arange(len(hits)), self._sorted_slots
        if len(slots):
            shares = (hits + usual_share) / (hits + misses + 1)
            order[slots] = slots[np.lexsort((-shares[slots], self._slot_positions[slots]))]
        return order

    def inside(self, histograms: Array, order: Ints) -> Floats:
        """For each histogram, the rows that each split takes in."""
        return _span_sums(histograms, order, self._spans[:2])

    def outside(self, histograms: Array, order: Ints) -> Floats:
        """The rows that each split leaves out, other than those where its attribute is unknown."""
        return _span_sums(histograms, order, self._spans[2:])

    def clause(self, split: int, order: Ints) -> Clause:
        start, stop = self._spans[:2, split]
        bins = self._bins[order[start:stop]].tolist()
        return Clause(int(self.positions[split]), sum(1 << at for at in bins))


def can_split(table: BitTable) -> bool:
    return any(binning.shape.n_bins > 1 for binning in table.binnings)


def _span_sums(histograms: Array, order: Ints, spans: Ints) -> Floats:
    below = np.zeros((len(histograms), len(order) + 1))
    histograms.take(order, axis=1).cumsum(axis=1, out=below[:, 1:])
    return below.take(spans[1], axis=1) - below.take(spans[0], axis=1)


class _Layout(NamedTuple):
    """One attribute's slots and splits."""

    bins: Ints
    """The bin in each slot."""
    spans: Ints
    """Shape (4, splits): where each split's slots start and stop; then its other side's."""
    bits: Floats
    discounted: Floats
    """The part of `bits` on which a search may be generous."""
    is_sorted: bool


@cache
def _layout(shape: Shape) -> _Layout:
    n_bins = shape.n_bins
    bins, cuts = np.arange(n_bins), np.arange(1, n_bins)
    low = np.array([0 * cuts, cuts, cuts, 0 * cuts + n_bins])
    if not shape.is_ordered and n_bins > 2:
        # Some set among many levels fits any noise, and a long list is hard to read.
        bits = np.array([subset_bits(n_bins, n_chosen) for n_chosen in range(1, n_bins)])
        listing = np.maximum(cuts - _FEW_LEVELS, 0) / 2
        return _Layout(bins, low, bits + listing, np.minimum(bits, _MOST_DISCOUNTED_BITS), True)
    if n_bins > shape.n_filled:  # blank gets a slot at each end, so that it can join either side
        bins, low = np.r_[shape.n_filled, bins], np.c_[low + 1, low[:, 1:]]
    spans = np.c_[low, np.roll(low, 2, axis=0)]
    bits = np.full(spans.shape[1], cut_bits(n_bins))
    return _Layout(bins, spans, bits, bits, False)
