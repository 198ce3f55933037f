"""The likeliest combinations of a mixture, found without going through them all."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.unseen.combinations import Combinations, keys_of
from roughbayes.bayes.unseen.plausibility import Mixture
from roughbayes.picking import greatest

MOST_TO_TRY_ALL = 1_200_000
_BEAM_CELLS = 20_000_000  # the widest beam works out this many bounds
_BLOCK = 2**15
_DIGITS = 9  # log-probabilities that agree this far are tied, and go in the order of their codes
_PENALTIES = (0.125, 0.25, 0.5, 1, 2, 4, 16, 1000)  # on each unit of shortfall, in turn
_CLIMBERS = 100
_NEIGHBOURS_PER_STEP = 10_000
_STEPS_PER_PENALTY = 8


@dataclass(frozen=True, eq=False)
class Search:
    mixture: Mixture
    choices: Sequence[Ints]
    """For each attribute, the levels that it may take."""
    seen: Combinations
    shortfall: Callable[[Ints], Floats] | None
    """How far each combination is from having the wanted decision: 0 if it has it."""

    @cached_property
    def count(self) -> int:
        """How many combinations are unseen, whatever their decision."""
        return count_unseen(self.seen, self.choices)

    def everything(self) -> Iterator[Ints]:
        """Every wanted combination, the likeliest first, in blocks."""
        shape = [len(levels) for levels in self.choices]
        size, found, values = math.prod(shape), [], []
        for start in range(0, size, _BLOCK):
            numbers = np.arange(start, min(start + _BLOCK, size))
            codes = np.empty((len(shape), len(numbers)), self.seen.codes.dtype)
            for axis in reversed(range(len(shape))):
                numbers, places = np.divmod(numbers, shape[axis])
                codes[axis] = self.choices[axis][places]
            found.append(self._unseen(codes))
            values.append(self._value(found[-1]))
        order = np.argsort(-np.concatenate(values), kind="stable")
        return self._wanted(np.concatenate(found, axis=1)[:, order])

    def best(self, n: int) -> tuple[Ints, bool]:
        """The `n` likeliest wanted combinations, and whether it is proven that none is likelier."""
        # Every combination is either unseen or in the tally, so this bounds the work of trying all.
        can_try_all = self.count <= MOST_TO_TRY_ALL
        cost = sum(len(levels) + len(self.mixture.shares) for levels in self.choices)
        widest = max(_BEAM_CELLS // cost, n)
        width = min(max(4 * n, 256), widest)
        while True:
            reached, ceiling = self._beam(width)
            found = self._first(n, self._wanted(reached))
            # Ties with what was dropped do not matter.
            proven = self._value(found) >= ceiling - 10.0**-_DIGITS
            if ceiling == -np.inf or proven.sum() >= min(n, self.count):
                return found, True
            if width == widest or (can_try_all and width * cost > self.count):
                break
            width = min(8 * width, widest)
        if can_try_all:
            return self._first(n, self.everything()), True
        return self._climb(np.hstack([found, reached[:, :_CLIMBERS]]), n), False

    def _value(self, codes: Ints) -> Floats:
        return self.mixture.log_probability(codes).round(_DIGITS)

    def _unseen(self, codes: Ints) -> Ints:
        return codes[:, self.seen.rows_with(codes) == 0]

    def _ranked(self, codes: Ints) -> Ints:
        codes = Combinations.of(codes, None, self.seen.sizes).codes
        return codes[:, np.argsort(-self._value(codes), kind="stable")]

    def _wanted(self, codes: Ints) -> Iterator[Ints]:
        start, size = 0, 512
        while start < codes.shape[1]:
            block = codes[:, start : start + size]
            yield block[:, self._lacks(block) == 0]
            start, size = start + size, min(4 * size, _BLOCK)

    def _first(self, n: int, blocks: Iterator[Ints]) -> Ints:
        found = self.seen.codes[:, :0]
        for block in blocks:
            found = np.hstack([found, block])
            if found.shape[1] >= n:
                break
        return found[:, :n]

    @cached_property
    def _bounds(self) -> tuple[Floats, list[Floats]]:
        """Each class's greatest log-probability; and, shaped like each factor's table, the
        share of the greatest still within reach that is left once a level is chosen."""
        peaks = np.log(self.mixture.shares)
        below = [np.zeros((size - 1, len(peaks))) for size in self.seen.sizes]
        kept = []
        for factor in reversed(self.mixture.factors):
            reach = (np.log(factor.table) + below[factor.axis])[:, self.choices[factor.axis]]
            best = reach.max(axis=1)
            kept.append(np.exp(reach - best[:, None]))
            if factor.parent is None:
                peaks = peaks + best[0]
            else:
                below[factor.parent] += best
        return peaks, kept[::-1]

    def _beam(self, width: int) -> tuple[Ints, float]:
        """Choose levels attribute by attribute, keeping the starts with the best bounds.

        Returns unseen combinations, ranked, and a log-probability that no other one exceeds.
        """
        peaks, kept = self._bounds
        reach = np.exp(peaks - peaks.max())[None]
        codes = np.zeros((len(self.choices), 1), self.seen.codes.dtype)
        dropped = 0.0
        for factor, shares in zip(self.mixture.factors, kept, strict=True):
            above, levels = factor.parent_codes(codes), self.choices[factor.axis]
            bounds = np.empty((len(above), len(levels)))
            for level in np.flatnonzero(np.bincount(above)):
                rows = np.flatnonzero(above == level)
                bounds[rows] = reach[rows] @ shares[level].T
            chosen, best_dropped = greatest(bounds.ravel(), width)
            dropped = max(dropped, best_dropped)
            starts, places = np.divmod(chosen, len(levels))
            reach = reach[starts] * shares[above[starts], places]
            codes = codes.take(starts, axis=1)
            codes[factor.axis] = levels[places]
        ceiling = math.log(dropped) + peaks.max() if dropped else -np.inf
        return self._ranked(self._unseen(codes)), float(ceiling)

    def _climb(self, start: Ints, n: int) -> Ints:
        """Improve a list by changing one attribute at a time, while the wrong decision costs
        more and more. This reaches decisions that no likely combination has."""
        n_neighbours = sum(map(len, self.choices))
        n_climbers = max(min(_NEIGHBOURS_PER_STEP // n_neighbours, _CLIMBERS), 1)
        codes = Combinations.of(start, None, self.seen.sizes).codes
        values, lacks = self._value(codes), self._lacks(codes)
        is_spent = np.zeros(len(values), bool)
        known = set(keys_of(codes, self.seen.sizes).tolist())
        for penalty in _PENALTIES:
            for _ in range(_STEPS_PER_PENALTY):
                best, _ = greatest(values - penalty * lacks, n_climbers)
                if is_spent[best].all():
                    break
                near = self._unseen(self._neighbours(codes[:, best[~is_spent[best]]]))
                is_spent[best] = True
                keys = keys_of(near, self.seen.sizes).tolist()
                near = near[:, [key not in known for key in keys]]
                known.update(keys)
                codes = np.hstack([codes, near])
                values = np.append(values, self._value(near))
                lacks = np.append(lacks, self._lacks(near))
                is_spent = np.append(is_spent, np.zeros(near.shape[1], bool))
        return self._ranked(codes[:, lacks == 0])[:, :n]

    def _lacks(self, codes: Ints) -> Floats:
        return self.shortfall(codes) if self.shortfall else np.zeros(codes.shape[1])

    def _neighbours(self, codes: Ints) -> Ints:
        parts = []
        for axis, levels in enumerate(self.choices):
            parts.append(codes.repeat(len(levels), axis=1))
            parts[-1][axis] = np.tile(levels, codes.shape[1])
        return Combinations.of(np.hstack(parts), None, self.seen.sizes).codes


def count_unseen(seen: Combinations, choices: Sequence[Ints]) -> int:
    inside = np.ones(len(seen), bool)
    for own, levels, size in zip(seen.codes, choices, seen.sizes, strict=True):
        inside &= np.isin(np.arange(size), levels)[own]
    return math.prod(map(len, choices)) - int(inside.sum())
