"""The default grouping: about five classes, with a fair share of the rows each and round cuts."""

import heapq
import math
from bisect import insort
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.grouping.alpha import alpha_splits
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.mdl import Halves
from roughbayes.grouping.naming import MOST_NAMED, finite_gap
from roughbayes.grouping.proximity import built_in
from roughbayes.grouping.rounding import roundest
from roughbayes.spec import ColumnSpec

DEFAULT_ALPHA = 0.85
USUAL_CLASSES = 5
_MOST_FOR_MANY_DECISIONS = 250  # one attribute may have to tell them all apart
_BITS_A_ROW_PAST_NAMES = 0.25
_FAIR_SHARE = 0.05
_FAIR_SHARE_OF_A_DECISION = 1 / 3
_ROWS_TO_JUDGE = 15
_MOST_CANDIDATES = 1024
# What a rounder cut may cost: bits, and a share of those at stake; or a share of an even class.
_BITS_FOR_ROUNDNESS = 1.0
_SHARE_FOR_ROUNDNESS = 0.01
_UNEVENNESS = 0.3
_WIDE_GAP = 0.02  # of the column's range
_CLEARANCE, _LEAST_CLEARANCE = 0.25, 1e-6  # of the gap


def alpha_of(spec: ColumnSpec) -> float:
    return DEFAULT_ALPHA if spec.alpha is None else spec.alpha


def auto_cuts(data: Distribution, spec: ColumnSpec, fixed: Sequence[float] = ()) -> list[float]:
    """Beside any `fixed` cuts: cut where the decision changes, between α-classes, then evenly."""
    division = _Division(data, fixed)
    if len(data.below) > 1:
        for_each_decision = min(max(len(data.below), MOST_NAMED), _MOST_FOR_MANY_DECISIONS)
        division.follow_decision(spec.classes or for_each_decision, spec.classes or MOST_NAMED)
    usual = min(max(round(1.6 * division.n_rows ** (1 / 3)), 3), USUAL_CLASSES)
    if len(data.values) <= MOST_NAMED:
        usual = len(data.values)
    division.follow_gaps(spec, spec.classes or (USUAL_CLASSES if division.cuts else MOST_NAMED))
    division.even_out(spec.classes or usual, division.fair_rows)
    division.even_out(spec.classes or 2, 1)  # classes that are asked for, however unequal
    return sorted(division.cuts)


class _Finding(NamedTuple):
    """A span's best split. In a heap, the greatest saving comes first."""

    loss: float
    start: int
    stop: int
    first: int
    best: int
    last: int
    """From `first` to `last`, positions do nearly as well as the `best`."""


class _Division:
    """A column's classes in the making. Positions are in `data.values`."""

    def __init__(self, data: Distribution, fixed: Sequence[float]) -> None:
        self.data, self.rows_below = data, data.rows_below
        self.n_rows = int(self.rows_below[-1])
        self.fair_rows = math.ceil(_FAIR_SHARE * self.n_rows)
        self.cuts = list(fixed)
        self.edges = sorted({0, len(data.values), *data.values.searchsorted(fixed).tolist()})

    def cut(self, first: int, best: int, last: int) -> int:
        """Add the roundest cut that falls at a position from `first` to `last`, and return that."""
        column, values = self.data.column, self.data.values
        # In a wide gap a cut keeps clear of its neighbours, since new values stray a little. But
        # whole numbers do not, and a day begins at midnight.
        gaps = [values[at - 1 : at + 1].tolist() for at in (first, best, last)]
        is_stepped = self.data.is_whole or column.is_time
        is_wide = gaps[1][1] - gaps[1][0] > _WIDE_GAP * (column.high - column.low)
        clearance = _CLEARANCE if is_wide else _LEAST_CLEARANCE
        shares = (clearance, 0.5, 1 - clearance if is_wide and not is_stepped else 1)
        low, near, high = map(_within, gaps, shares, strict=True)
        cut = roundest(column, low, high, near)
        if not first <= (position := int(values.searchsorted(cut))) <= last:
            cut, position = float(values[best]), best  # the values are a rounding error apart
        elif not is_stepped and len(repr(cut)) > len(repr(above := float(values[position]))):
            cut = above if math.isfinite(above) else cut  # no finer than the values are written
        self.cuts.append(cut)
        insort(self.edges, position)
        return position

    def follow_decision(self, most: int, most_if_weak: int) -> None:
        """Entropy splits that pass the MDL test, the greatest saving first."""
        candidates = self._candidates()
        findings: list[_Finding] = []
        pending = list(pairwise(self.edges))
        while len(self.cuts) + 1 < most:
            for start, stop in pending:
                if finding := self._best_split(candidates, start, stop):
                    heapq.heappush(findings, finding)
            if not findings:
                return
            loss, start, stop, *window = heapq.heappop(findings)
            is_strong = -loss > _BITS_A_ROW_PAST_NAMES * self._rows(start, stop)
            pending = []
            if is_strong or len(self.cuts) + 1 < most_if_weak:
                middle = self.cut(*window)
                pending = [(start, middle), (middle, stop)]

    def _rows(self, start: int, stop: int) -> int:
        return int(self.rows_below[stop] - self.rows_below[start])

    def _candidates(self) -> Ints:
        """Finer steps change little, but for a rare class, so each class brings its quantiles."""
        below = self.data.below
        if below.shape[1] <= _MOST_CANDIDATES:
            return np.arange(below.shape[1])
        steps = np.linspace(0, 1, _MOST_CANDIDATES // len(below) + 2)
        marks = [row.searchsorted((steps * row[-1]).astype(row.dtype)) for row in below]
        firsts = [row.searchsorted(0, "right") - 1 for row in below]
        is_marked = np.zeros(below.shape[1], bool)
        is_marked[np.concatenate([firsts, *marks])] = True
        return np.flatnonzero(is_marked)

    def _best_split(self, candidates: Ints, start: int, stop: int) -> _Finding | None:
        inner = candidates[candidates.searchsorted(start + 1) : candidates.searchsorted(stop)]
        if not len(inner) or self._rows(start, stop) < _ROWS_TO_JUDGE:
            return None
        saving, first, best, last = self._judge(start, inner, stop)
        if saving <= 0:
            return None
        is_sharper_than_steps = last - first < 3 and len(inner) < stop - start - 1
        if is_sharper_than_steps:
            around = np.r_[start, inner, stop]
            inner = np.arange(around[first] + 1, around[last + 2])
            saving, first, best, last = self._judge(start, inner, stop)
        return _Finding(-saving, start, stop, *inner[[first, best, last]].tolist())

    def _judge(self, start: int, inner: Ints, stop: int) -> tuple[float, int, int, int]:
        """The saving of the best fair split; and in `inner`, the run that does nearly as well."""
        below = self.data.below
        halves = Halves(below.take(np.concatenate(([start], inner, [stop])), axis=1))
        entropies = np.where(self._are_fair(halves), halves.entropies, np.inf)
        best = int(entropies.argmin())
        if (least := entropies[best]) == np.inf:
            return 0, best, best, best
        at_stake = min(least, halves.whole_entropy - least)
        worse = entropies > least + _BITS_FOR_ROUNDNESS + _SHARE_FOR_ROUNDNESS * at_stake
        first, last = best + 1 - _run(worse[best::-1]), best - 1 + _run(worse[best:])
        return halves.saving(best), first, best, last

    def _are_fair(self, halves: Halves) -> Mask:
        """Whether both sides hold a fair share of all rows, or else of one decision's rows."""
        enough = _FAIR_SHARE_OF_A_DECISION * np.maximum(self.data.below[:, -1:, None], 1)
        is_fair = (halves.rows >= self.fair_rows) | (halves.counts >= enough).any(axis=0)
        return (is_fair[0] & is_fair[1])[:-1]

    def follow_gaps(self, spec: ColumnSpec, most: int) -> None:
        """Part α-classes, the widest gap first, where both sides keep a fair share."""
        values = self.data.values
        relation = built_in(self.data.column, spec.proximity)
        first, stop = self._fair_positions(0, len(values), self.fair_rows)
        splits = first - 1 + alpha_splits(values[first - 1 : stop], relation, alpha_of(spec))
        if self.data.is_whole:  # nothing could lie between 1 and 2, so that is no gap
            splits = splits[values[splits] - values[splits - 1] > 1]
        gaps = relation.distance(values[splits - 1], values[splits])
        for at in splits[np.argsort(-gaps, kind="stable")].tolist():
            if len(self.cuts) + 1 >= most:
                return
            if min(abs(self._rows(edge, at)) for edge in self.edges) >= self.fair_rows:
                self.cut(at, at, at)

    def _fair_positions(self, start: int, stop: int, least: int) -> tuple[int, int]:
        """The range of positions that leave `least` rows on each side in a span; maybe empty."""
        below = self.rows_below
        first = int(below.searchsorted(below[start] + least))
        return first, max(int(below.searchsorted(below[stop] - least, "right")), first)

    def even_out(self, wanted: int, least: int) -> None:
        """Share the classes still wanted among those that there are, by their rows."""
        below = self.rows_below
        while (more := wanted - 1 - len(self.cuts)) > 0:
            room = {span: self._fair_positions(*span, least) for span in pairwise(self.edges)}
            rows = {span: self._rows(*span) for span, (a, b) in room.items() if a < b}
            if not rows:
                return
            parts = dict.fromkeys(rows, 1)
            for _ in range(more):
                parts[max(rows, key=lambda span: rows[span] / parts[span])] += 1
            span = max(rows, key=lambda span: (parts[span], rows[span]))
            (first, stop), size = room[span], rows[span] / parts[span]
            aim = below[span[0]] + size * (parts[span] // 2)
            marks = np.array([aim - _UNEVENNESS * size, aim, aim + _UNEVENNESS * size], below.dtype)
            low, best, high = below.searchsorted(marks).tolist()
            best -= int(below[best] - aim > aim - below[best - 1])
            best = min(max(best, first), stop - 1)
            self.cut(min(max(low, first), best), best, max(min(high, stop) - 1, best))


def _within(gap: list[float], share: float) -> float:
    """A finite point some share of the way from one value to the next."""
    low, high = finite_gap(*gap)
    return low * (1 - share) + high * share if low < high else high


def _run(is_worse: Mask) -> int:
    """How many come before the first that is worse. The very first is not."""
    return int(is_worse.argmax()) or len(is_worse)
