"""Which rows match which: the one engine behind characteristic sets and dominance cones.

A row's *set* holds the rows that meet its demand on every attribute. The sets are worked out as
bits, a part of the table at a time, so that memory stays linear in the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.errors import LimitError
from roughbayes.system.bitset import Bits, pack, size, unpack

LOST, ANY, FIRST = 0, 1, 2
"""Levels: a blank that meets no demand, a blank that meets every demand, and the lowest value."""

SLICE_ROWS = 1024
PART_PAIRS = 2**23
_FEW_LEVELS = 10
_BUCKETS = 6
_ATTRIBUTES_BETWEEN_LOOKS = 8


@dataclass(frozen=True, eq=False)
class Relation:
    """A value demands the same level, or on an ordered attribute that level or a higher one.

    A blank demands nothing.
    """

    levels: Ints
    """Shape (attributes, rows)."""
    is_ordered: Mask

    def __len__(self) -> int:
        return self.levels.shape[1]

    def take(self, rows: Ints) -> Relation:
        return Relation(self.levels.take(rows, axis=1), self.is_ordered)

    def reversed(self) -> Relation:
        """With each order turned round."""
        flipped = self.levels.max(axis=1, initial=FIRST, keepdims=True) - self.levels + FIRST
        turns = self.is_ordered[:, None] & (self.levels >= FIRST)
        return Relation(np.where(turns, flipped, self.levels), self.is_ordered)

    @cached_property
    def has_blanks(self) -> bool:
        return bool(self.levels.min(initial=FIRST) < FIRST)

    def separates(self, rows: Ints, others: Ints) -> Mask:
        """Shape (attributes, pairs): what keeps each of `others` out of its partner's set."""
        wanted, offered = self.levels.take(rows, axis=1), self.levels.take(others, axis=1)
        fails = np.where(self.is_ordered[:, None], offered < wanted, offered != wanted)
        return fails & (wanted >= FIRST) & (offered != ANY)

    def bits(self, rows: Ints, others: Ints, positions: Sequence[int] | None = None) -> Bits:
        """Shape (rows, words): which of `others` are in each row's set."""
        sets = np.tile(pack(np.ones(len(others), bool)), (len(rows), 1))
        for number, at in enumerate(range(len(self.levels)) if positions is None else positions):
            if (
                number % _ATTRIBUTES_BETWEEN_LOOKS == _ATTRIBUTES_BETWEEN_LOOKS - 1
                and not sets.any()
            ):
                break
            wanted, offered = self.levels[at].take(rows), self.levels[at].take(others)
            find = _meeting_few if self._tops[at] < _FEW_LEVELS else _meeting_many
            meeting, wanted = find(wanted, offered, self._tops[at], self.is_ordered[at])
            meeting[:FIRST] = ~np.uint64(0)
            sets &= meeting.take(wanted, axis=0)
        return sets

    def parts(
        self, rows: Ints, others: Ints, positions: Sequence[int] | None = None
    ) -> Iterator[tuple[Ints, Ints, Bits]]:
        """Some rows, some others and their `bits`, until every pair that matches has come once."""
        positions = range(len(self.levels)) if positions is None else positions
        is_long = len(rows) * len(others) > PART_PAIRS
        dividers = [at for at in self._dividers if at in positions] if is_long else []
        for own, candidates, unsettled in self._divided(rows, others, dividers, positions):
            width = max(SLICE_ROWS, PART_PAIRS // len(own))
            for start in range(0, len(candidates), width):
                some = candidates[start : start + width]
                yield own, some, self.bits(own, some, unsettled)

    def count(self, rows: Ints, others: Ints, weights: Floats | None = None) -> Floats:
        """For each of `rows`, how many of `others` are in its set, or how much they weigh."""
        totals = np.zeros(len(self))
        for own, some, sets in self.parts(rows, others):
            totals[own] += size(sets) if weights is None else _weighed(sets, weights[some])
        return totals[rows]

    def union(self, rows: Ints) -> Mask:
        """The rows that are in the set of any of `rows`."""
        is_in = np.zeros(len(self), bool)
        for _, some, sets in self.parts(rows, np.arange(len(self))):
            is_in[some] |= unpack(np.bitwise_or.reduce(sets), len(some))
        return is_in

    @cached_property
    def _tops(self) -> list[int]:
        return self.levels.max(axis=1, initial=FIRST).tolist()

    @cached_property
    def _dividers(self) -> list[int]:
        """The attributes with no order, first those on which the fewest pairs match."""

        def matching(at: int) -> float:
            shares = np.bincount(self._buckets(at, self.levels[at]), None, FIRST) / len(self)
            return shares[:FIRST].sum() + shares[FIRST:] @ (shares[FIRST:] + shares[ANY])

        shares = {at: matching(at) for at in np.flatnonzero(~self.is_ordered).tolist()}
        return sorted((at for at in shares if shares[at] < 0.9), key=shares.__getitem__)

    def _buckets(self, at: int, levels: Ints) -> Ints:
        if self._tops[at] < _FEW_LEVELS:
            return levels
        return np.where(levels < FIRST, levels, FIRST + levels % _BUCKETS)

    def _divided(
        self, rows: Ints, others: Ints, dividers: list[int], unsettled: Sequence[int]
    ) -> Iterator[tuple[Ints, Ints, Sequence[int]]]:
        """Rows with one value need meet only the others that have it, or that have any value."""
        if len(rows) * len(others) <= PART_PAIRS or not dividers:
            if len(rows) and len(others):
                yield rows, others, unsettled
            return
        at, *later = dividers
        wanted, offered = (self._buckets(at, self.levels[at].take(own)) for own in (rows, others))
        rest = [other for other in unsettled if other != at]
        yield from self._divided(rows[wanted < FIRST], others, later, rest)
        rest = rest if self._tops[at] < _FEW_LEVELS else list(unsettled)
        for bucket in range(FIRST, int(wanted.max()) + 1):
            candidates = others.compress((offered == bucket) | (offered == ANY))
            yield from self._divided(rows.compress(wanted == bucket), candidates, later, rest)


def check_size(job: str, n_rows: int, n_attributes: int, most: int) -> None:
    """Refuse a job whose time grows with rows² × attributes, if that is over `most`."""
    if n_rows**2 * n_attributes > most:
        raise LimitError(
            f"{job} takes up to {isqrt(most // n_attributes):,} rows of {n_attributes:,} "
            f"attributes, and there are {n_rows:,}. Use fewer attributes, or a sample."
        )


def lowest_bits(words: Bits) -> Ints:
    """The position of each word's lowest bit."""
    return np.bitwise_count(~words & (words - 1)).astype(np.intp)


def _meeting_few(wanted: Ints, offered: Ints, top: int, is_ordered: bool) -> tuple[Bits, Ints]:
    """A table of the rows that meet each demand, and each demand's line in it."""
    demands = np.arange(top + 1, dtype=offered.dtype)[:, None]
    meeting = pack(offered >= demands if is_ordered else offered == demands)
    return meeting | pack(offered == ANY), wanted


def _meeting_many(wanted: Ints, offered: Ints, top: int, is_ordered: bool) -> tuple[Bits, Ints]:
    """As `_meeting_few`, with a line only for each level that the shorter side has."""
    has_line = np.zeros(top + 1, bool)
    has_line[min(wanted, offered, key=len)] = has_line[: FIRST + 1] = True
    line = has_line.cumsum() - 1
    empty = int(line[-1]) + 1
    lines = line.take(offered) if is_ordered else np.where(has_line, line, LOST).take(offered)
    numbers = np.arange(len(offered), dtype=np.uint64)
    meeting = np.zeros((empty + 1, -(-len(offered) // 64)), np.uint64)
    words = lines * meeting.shape[1] + (numbers >> 6).view(np.int64)
    np.add.at(meeting.ravel(), words, np.uint64(1) << (numbers & 63))
    if is_ordered:
        downward = meeting[: FIRST - 1 : -1]
        np.bitwise_or.accumulate(downward, out=downward)
    meeting |= meeting[ANY]
    demands = line + ~has_line if is_ordered else np.where(has_line, line, empty)
    return meeting, demands.take(wanted)


def _weighed(sets: Bits, weights: Floats) -> Floats:
    """Each set's weight, added up byte by byte from a table of what each byte would weigh."""
    n_bytes = 8 * sets.shape[1]
    padded = np.pad(weights, (0, 8 * n_bytes - len(weights))).reshape(n_bytes, 8)
    of_byte = padded @ unpack(np.arange(256, dtype=np.uint64)[:, None], 8).T
    return of_byte.take(sets.view(np.uint8) + 256 * np.arange(n_bytes)).sum(axis=1)
