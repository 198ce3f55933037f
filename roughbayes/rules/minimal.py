"""What LEM2, MLEM2 and VC-DomLEM share: minimal premises, and a minimal set of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.rough.relation import ANY
from roughbayes.rules.rule import Rule
from roughbayes.rules.sides import Demand, Sides
from roughbayes.system.bitset import Bits, pack, size, unpack

type Search = Callable[[Mask, Mask], Iterator[list[Demand]]]
"""From the open rows and the outsiders, one premise after another. Each covers some open rows,
which are closed before the next is asked for."""

_DEMANDS_TO_REMEMBER = 4096


class Cover:
    """A blank that stands for any value can speak against a premise, and never for it."""

    def __init__(self, sides: Sides) -> None:
        self.weights, self.n_rows = sides.weights, len(sides.relation)
        self._could_be_any = pack(sides.relation.levels == ANY)
        self._meeting = lru_cache(_DEMANDS_TO_REMEMBER)(lambda demand: pack(sides.meets(demand)))

    def block(self, demand: Demand) -> Bits:
        """The rows that meet a demand, or might."""
        return np.bitwise_or(self._meeting(demand), self._could_be_any[demand.side])

    def premises(
        self,
        search: Search,
        goal: Mask,
        is_outside: Mask,
        epsilon: float = 0,
        *,
        must_fit: bool = True,
    ) -> list[tuple[list[Demand], Ints]]:
        """Premises, with their rows, that cover `goal` and at most `epsilon` of the outsiders.

        Blanks can leave a row too little to keep the outsiders out. With `must_fit` it is passed
        over; without, its premise covers no more of them than its known values force.
        """
        outside, is_open, found = pack(is_outside), goal.copy(), []
        total = self._weight(outside) or 1

        def are_few(rows: Bits) -> bool:
            return self._weight(rows) / total <= epsilon if epsilon else not rows.any()

        for demands in search(is_open, is_outside):
            blocks = np.array([self.block(demand) for demand in demands])
            strangers = outside & np.bitwise_and.reduce(blocks)
            if are_few(strangers) or not must_fit:
                barred = outside if must_fit else outside & ~strangers
                found.append(demands := [demands[at] for at in _needed(blocks, barred, are_few)])
            is_open &= ~self._covered(demands)
        return self._without_spare(found, goal)

    def _weight(self, rows: Bits) -> float:
        if self.weights is None:
            return float(size(rows))
        return float(self.weights[unpack(rows, self.n_rows)].sum())

    def _covered(self, demands: Sequence[Demand]) -> Mask:
        return unpack(np.bitwise_and.reduce([*map(self._meeting, demands)]), self.n_rows)

    def _without_spare(
        self, premises: list[list[Demand]], goal: Mask
    ) -> list[tuple[list[Demand], Ints]]:
        """Drop each premise that covers nothing of `goal` alone, smallest first."""
        times_covered, sizes = np.zeros(self.n_rows, np.intp), []
        kept: list[tuple[list[Demand], Ints]] = []
        for demands in premises:
            rows = np.flatnonzero(self._covered(demands) & goal)
            times_covered[rows] += 1
            sizes.append(len(rows) if self.weights is None else self.weights[rows].sum().round(6))
        for number in np.argsort(sizes, kind="stable"):
            rows = np.flatnonzero(self._covered(premises[number]))
            wanted = rows[goal[rows]]
            if (times_covered[wanted] > 1).all():
                times_covered[wanted] -= 1
            else:
                kept.append((premises[number], rows))
        return kept


def _needed(blocks: Bits, barred: Bits, are_few: Callable[[Bits], bool]) -> list[int]:
    """Drop each block, earliest first, if the rest let in few barred rows. One always stays."""
    from_here_on = np.bitwise_and.accumulate(blocks[::-1])[::-1]
    kept: list[int] = []
    for at, block in enumerate(blocks):
        is_last = at == len(blocks) - 1
        if (is_last and not kept) or not are_few(
            barred if is_last else barred & from_here_on[at + 1]
        ):
            kept.append(at)
            barred = barred & block
    return kept


def strongest(rules: Sequence[Rule], most: int | None) -> list[Rule]:
    """Those that stay under a cap, in order: each conclusion's best, then the best of the rest."""
    by_support = sorted(range(len(rules)), key=lambda number: -rules[number].correct)
    leaders = set({rules[number].outcome: number for number in reversed(by_support)}.values())
    kept = sorted(by_support, key=lambda number: number not in leaders)[:most]
    return [rules[number] for number in sorted(kept)]
