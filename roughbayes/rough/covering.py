"""What LEM2 and VC-DomLEM share: minimal rules from numbered tests, and a minimal set of them.

Sets of rows are the bits of a Python int here, which makes AND and counting one quick step each.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from operator import and_

import numpy as np

from roughbayes.arrays import Ints, Mask

_TESTS_TO_REMEMBER = 4096
_EVERY_ROW = -1


def to_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class Coverage:
    """The rows that pass tests. `passes` gives them for one test."""

    def __init__(self, passes: Callable[[int], Mask], n_rows: int) -> None:
        self.n_rows = n_rows
        self.bits = lru_cache(_TESTS_TO_REMEMBER)(lambda test: to_bits(passes(test)))

    def mask(self, tests: Sequence[int]) -> Mask:
        """The rows that pass all of one or more tests."""
        packed = reduce(and_, map(self.bits, tests)).to_bytes((self.n_rows + 7) // 8, "little")
        return np.unpackbits(np.frombuffer(packed, np.uint8), None, self.n_rows, "little").view(
            bool
        )

    def needed_tests(self, tests: Sequence[int], outside: int, allowed: int = 0) -> list[int]:
        """Drop each test, earliest first, if the rest let in at most `allowed` rows of `outside`.

        One test always stays.
        """
        passing = list(map(self.bits, tests))
        after = list(accumulate(reversed(passing), and_, initial=_EVERY_ROW))[-2::-1]
        kept, covered = [], _EVERY_ROW
        for test, rows, later in zip(tests, passing, after, strict=True):
            others = covered & later
            if others == _EVERY_ROW or (others & outside).bit_count() > allowed:
                kept.append(test)
                covered &= rows
        return kept

    def needed_rules(self, rules: list[list[int]], goal: Mask) -> Iterator[tuple[list[int], Ints]]:
        """Drop each rule that covers nothing of `goal` alone, smallest first.

        Yields the others, each with all the rows that it covers.
        """
        times_covered, sizes = np.zeros(self.n_rows, np.intp), []
        for tests in rules:
            rows = np.flatnonzero(self.mask(tests) & goal)
            times_covered[rows] += 1
            sizes.append(len(rows))
        for number in np.argsort(sizes, kind="stable"):
            rows = np.flatnonzero(self.mask(rules[number]))
            wanted = rows[goal[rows]]
            if (times_covered[wanted] > 1).all():
                times_covered[wanted] -= 1
            else:
                yield rules[number], rows


def strongest(claims: Sequence[tuple[Hashable, float]], most: int | None) -> list[int]:
    """Which (conclusion, support) stay under a cap: each conclusion's best, then the best left."""
    by_support = sorted(range(len(claims)), key=lambda number: -claims[number][1])
    leaders = set({claims[number][0]: number for number in reversed(by_support)}.values())
    return sorted(sorted(by_support, key=lambda number: number not in leaders)[:most])
