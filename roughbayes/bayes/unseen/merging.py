"""Neighbouring unseen combinations with one prediction, merged into boxes that differ."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.bayes.unseen.search import Search

type Box = list[list[int]]
"""For each attribute, some levels in rising order. It holds every combination of them."""

_LEAST_GAIN = 0.05  # of a box's plausibility, or it would grow into what cannot occur
_MOST_COMBINATIONS = 2000
_MOST_LEVELS = 16  # of an attribute, to try in one box: a longer list is no case that one can read


def combinations_in(box: Box, dtype: np.dtype[np.integer]) -> Ints:
    """Shape (attributes, combinations)."""
    firsts = np.array([levels[0] for levels in box], dtype)
    codes, run = firsts[:, None].repeat(math.prod(map(len, box)), axis=1), 1
    for axis, levels in enumerate(box):
        if len(levels) > 1:
            codes[axis].reshape(-1, len(levels), run)[:] = np.array(levels)[:, None]
            run *= len(levels)
    return codes


class Merger:
    """Grows a box around each of the most plausible combinations that no earlier box is like.

    Two boxes are alike if they have one prediction, and only one attribute keeps them apart.
    """

    def __init__(
        self, search: Search, decide: Callable[[Ints], Ints], n_ranked: Sequence[int]
    ) -> None:
        """`n_ranked` is how many of each attribute's levels have an order, and so come in runs."""
        self._search, self._decide, self._n_ranked = search, decide, n_ranked
        self._firsts = np.cumsum([0, *search.seen.sizes])
        self._taken = np.zeros((0, self._firsts[-1]), bool)
        self._decisions: list[int] = []

    def merge(self, ranked: Ints, n: int) -> tuple[list[Box], Ints]:
        """Up to `n` boxes, and the ranked combinations that are in none of them.

        Boxes that are alike come only once the combinations have no others to give.
        """
        boxes: list[Box] = []
        decisions = self._decide(ranked)
        is_left, is_unlike = np.ones((2, len(decisions)), bool)
        while len(boxes) < n and is_left.any():
            keep_unlike = bool(is_unlike.any())
            seed = int((is_unlike if keep_unlike else is_left).argmax())
            boxes.append(self._grown(ranked[:, [seed]], int(decisions[seed]), keep_unlike))
            self._taken = np.vstack([self._taken, self._marks(boxes[-1])])
            self._decisions.append(int(decisions[seed]))
            apart = (~self._taken[-1].take(ranked + self._firsts[:-1, None])).sum(axis=0)
            is_left &= apart > 0
            is_unlike &= apart > (decisions == decisions[seed])
        return boxes, ranked[:, is_left]

    def _grown(self, seed: Ints, decision: int, keep_unlike: bool) -> Box:
        """Add the most plausible slab that is unseen and has the prediction, again and again."""
        box: Box = seed.tolist()
        mixture, seen = self._search.mixture, self._search.seen
        unit, total = mixture.log_probability(seed)[0], 1.0
        margin = (np.array(self._decisions) == decision) & keep_unlike
        choices = [self._likeliest(seed, axis) for axis in range(len(box))]
        refused: set[tuple[int, int]] = set()  # a slab that fails does so in any larger box
        while math.prod(map(len, box)) < _MOST_COMBINATIONS:
            moves = [move for move in self._moves(box, choices) if move not in refused]
            if not moves:
                break
            slabs = [[*box[:axis], [level], *box[axis + 1 :]] for axis, level in moves]
            parts = [combinations_in(slab, seed.dtype) for slab in slabs]
            starts = np.cumsum([0, *(part.shape[1] for part in parts[:-1])])
            codes = np.hstack(parts)
            is_bad = (seen.rows_with(codes) > 0) | (self._decide(codes) != decision)
            fails = np.logical_or.reduceat(is_bad, starts)
            fails |= [(self._apart(slab) <= margin).any() for slab in slabs]
            gains = np.add.reduceat(np.exp(mixture.log_probability(codes) - unit), starts) * ~fails
            if gains.max() < _LEAST_GAIN * total:
                break
            refused.update(move for move, failed in zip(moves, fails, strict=True) if failed)
            axis, level = moves[int(gains.round(9).argmax())]
            box[axis], total = sorted([*box[axis], level]), total + gains.max()
        return box

    def _likeliest(self, seed: Ints, axis: int) -> list[int]:
        """The levels that one attribute may take; of many, those most plausible beside the seed."""
        levels = self._search.choices[axis]
        if len(levels) <= _MOST_LEVELS or self._n_ranked[axis]:
            return levels.tolist()
        codes = seed.repeat(len(levels), axis=1)
        codes[axis] = levels
        order = np.argsort(-self._search.mixture.log_probability(codes).round(9), kind="stable")
        return levels[np.sort(order[:_MOST_LEVELS])].tolist()

    def _moves(self, box: Box, choices: Sequence[list[int]]) -> Iterator[tuple[int, int]]:
        """Each attribute with a level that it may take next."""
        for axis, (levels, n_ranked) in enumerate(zip(box, self._n_ranked, strict=True)):
            run = [level for level in levels if level < n_ranked]
            for level in choices[axis]:
                is_next = level >= n_ranked or not run or level in (run[0] - 1, run[-1] + 1)
                if is_next and level not in levels:
                    yield axis, level

    def _marks(self, box: Box) -> Mask:
        marks = np.zeros(self._firsts[-1], bool)
        marks[[first + at for first, own in zip(self._firsts, box, strict=False) for at in own]] = 1
        return marks

    def _apart(self, box: Box) -> Ints:
        """For each earlier box, the attributes in which it shares no level with this one."""
        shared = np.logical_or.reduceat(self._taken & self._marks(box), self._firsts[:-1], axis=1)
        return (~shared).sum(axis=1)
