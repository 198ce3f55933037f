"""Every condition that a search may add next, all counted at once from one histogram."""

from functools import cache
from math import log2
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.inference import x_log_x
from roughbayes.rules.bins import Shape
from roughbayes.rules.bittable import BitTable, Clause, Premise
from roughbayes.system.bitset import Bits, size

_GENEROUS_SHARE = 0.25
_TELLING_SHARE = 0.75
_MOST_DISCOUNTED_BITS = 8
_FEW_LEVELS = 6
_SIGNS = np.array([1.0, 1, 1, 1, -1, -1])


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
        self._sorted_positions = self._slot_positions[self._sorted_slots]
        self._as_they_lie = np.arange(len(self._bins))
        in_slots = np.concatenate([own[at] for own, at in zip(table.in_bins, bins, strict=True)])
        self._words = np.ascontiguousarray(in_slots.T)
        self._x_log_x = x_log_x(np.arange(size(table.everything) + 1)) / table.repeats
        self.positions = self._slot_positions[self._spans[0]]
        """Each split's attribute."""
        self.full_prices = np.concatenate(bits) + log2(len(bins))
        """The bits that name each split."""
        discounts = (1 - _GENEROUS_SHARE) * (np.concatenate(discounted) + log2(len(bins)))
        self.cheap_prices = self.full_prices - discounts
        """A share of those bits. A set among many levels, which fits any noise, stays dear."""

    def generous_prices(self) -> Floats:
        """The bits that each split must save. Attributes that pick out a class alone are cheap."""
        table, is_telling = self._table, np.zeros(len(self._table.binnings), bool)
        for outcome in np.flatnonzero(table.totals).tolist():
            histograms, n_own, n_others = self.against_the_rest(table.everything, outcome)
            inside = self.inside(histograms, self.order(histograms, n_own / (n_own + n_others)))
            gains = self.gains(inside, n_own, n_others)
            is_telling[self.positions[gains > _TELLING_SHARE * self.full_prices]] = True
        return np.where(is_telling[self.positions], self.cheap_prices, self.full_prices)

    def by_word(self, rows: Bits) -> tuple[Ints, Ints]:
        """The words that hold any of the rows, and how many each has in each slot."""
        words = rows.nonzero()[0]
        found = self._words.take(words, axis=0)
        found &= rows.take(words)[:, None]
        return words, np.bitwise_count(found)

    def sums(self, rows: Bits, by_word: Floats) -> Floats:
        """For some figures that each word's rows share, their sums in each slot, as histograms."""
        words, counts = self.by_word(rows)
        return by_word.take(words, axis=1) @ counts.astype(by_word.dtype)

    def against_the_rest(self, rows: Bits, outcome: int) -> tuple[Ints, int, int]:
        """Of some rows, the histograms of a class and of the others, and how many each has."""
        words, counts = self.by_word(rows)
        is_own = self._table.word_class.take(words) == outcome
        sides = np.array([is_own, ~is_own], np.float32)  # exact up to 16 million rows
        n_own, n_others = (sides @ np.bitwise_count(rows.take(words))).tolist()
        return (sides @ counts.astype(np.float32)).astype(np.intp), int(n_own), int(n_others)

    def order(self, histograms: Array, usual_share: float) -> Ints:
        """The slots, each nominal attribute's by falling share of the first histogram of two."""
        if not len(self._sorted_slots):
            return self._as_they_lie
        hits, misses = histograms
        return self.order_by((hits + usual_share) / (hits + misses + 1))

    def order_by(self, merits: Floats) -> Ints:
        """The slots, each nominal attribute's by falling merit."""
        order, slots = self._as_they_lie.copy(), self._sorted_slots
        order[slots] = slots[np.lexsort((-merits.take(slots), self._sorted_positions))]
        return order

    def inside(self, histograms: Array, order: Ints) -> Array:
        """For each histogram, the rows that each split takes in."""
        return _span_sums(histograms, order, self._spans[0], self._spans[1])

    def outside(self, histograms: Array, order: Ints) -> Array:
        """The rows that each split leaves out, other than those where its attribute is unknown."""
        return _span_sums(histograms, order, self._spans[2], self._spans[3])

    def gains(self, inside: Ints, n_own: int, n_others: int) -> Floats:
        """`split_bits` of each split, by look-up, and for what the rows tell."""
        counts = np.empty((6, inside.shape[1]), np.intp)
        counts[0:3:2] = inside
        np.subtract(n_own, inside[0], out=counts[1])
        np.subtract(n_others, inside[1], out=counts[3])
        np.add(counts[:2], counts[2:4], out=counts[4:])
        terms = self._x_log_x
        before = terms[n_own + n_others] - terms[n_own] - terms[n_others]
        is_richer = inside[0] * n_others > inside[1] * n_own
        return (before + _SIGNS @ terms.take(counts)) * is_richer

    def leaves_at_most(self, premise: Premise, n_conditions: int) -> Mask:
        """Which splits a premise can take, and still have no more than so many conditions."""
        is_free = np.full(len(self._table.binnings), len(premise) < n_conditions)
        is_free[[clause.position for clause in premise]] = True
        return is_free.take(self.positions)

    def clause(self, split: int, order: Ints) -> Clause:
        start, stop = self._spans[:2, split].tolist()
        slots = order[start:stop]
        bins = self._bins[slots].tolist()
        return Clause(int(self.positions[split]), sum(1 << at for at in bins))

    def sides(self, split: int, order: Ints) -> tuple[Clause, Clause]:
        """A split's clause, and that of its attribute's other bins."""
        position, bins = inside = self.clause(split, order)
        every_bin = (1 << self._table.binnings[position].shape.n_bins) - 1
        return inside, Clause(position, every_bin & ~bins)


def can_split(table: BitTable) -> bool:
    return any(binning.shape.n_bins > 1 for binning in table.binnings)


def _span_sums(histograms: Array, order: Ints, starts: Ints, stops: Ints) -> Array:
    below = np.zeros((len(histograms), len(order) + 1), histograms.dtype)
    np.add.accumulate(histograms.take(order, axis=1), axis=1, out=below[:, 1:])
    return below.take(stops, axis=1) - below.take(starts, axis=1)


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
        bits = np.array([shape.subset_bits(n_chosen) for n_chosen in range(1, n_bins)])
        listing = np.maximum(cuts - _FEW_LEVELS, 0) / 2
        return _Layout(bins, low, bits + listing, np.minimum(bits, _MOST_DISCOUNTED_BITS), True)
    if n_bins > shape.n_filled:  # blank gets a slot at each end, so that it can join either side
        bins, low = np.r_[shape.n_filled, bins], np.c_[low + 1, low[:, 1:]]
    spans = np.c_[low, np.roll(low, 2, axis=0)]
    bits = np.full(spans.shape[1], shape.cut_bits)
    return _Layout(bins, spans, bits, bits, False)
