"""What LEM2 and VC-DomLEM share: making a covering minimal. Sets of rows are the bits of an int."""

from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from operator import and_
from typing import TypeVar

import numpy as np

from roughbayes.arrays import Ints, Mask

Test = TypeVar("Test")


def to_bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_mask(bits: int, n_rows: int) -> Mask:
    packed = np.frombuffer(bits.to_bytes((n_rows + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=n_rows, bitorder="little").view(bool)


def needed_tests(
    tests: Sequence[Test], rows_of: Callable[[Test], int], outside: int, allowed: int = 0
) -> tuple[list[Test], int]:
    """Drop each test, earliest first, if the rest still let in at most `allowed` rows of `outside`.

    One test always stays. Returns those that are left, and the rows that pass them all.
    """
    passing = list(map(rows_of, tests))
    after = list(accumulate(reversed(passing), and_, initial=-1))[-2::-1]
    kept, covered = [], -1  # -1 has every bit set
    for test, rows, later in zip(tests, passing, after, strict=True):
        others = covered & later
        if others == -1 or (others & outside).bit_count() > allowed:
            kept.append(test)
            covered &= rows
    return kept, covered


def needed_rules(covers: Sequence[Ints], n_rows: int) -> list[int]:
    """Which rules stay when each that the others make redundant is dropped, smallest first."""
    times_covered = np.zeros(n_rows, np.intp)
    for rows in covers:
        times_covered[rows] += 1
    kept = []
    for number in sorted(range(len(covers)), key=lambda number: len(covers[number])):
        if (times_covered[covers[number]] > 1).all():
            times_covered[covers[number]] -= 1
        else:
            kept.append(number)
    return sorted(kept)


def strongest(
    conclusions: Sequence[Hashable], supports: Sequence[int], most: int | None
) -> list[int]:
    """Which rules stay under a cap: each conclusion's best supported, then the best of the rest."""
    by_support = sorted(range(len(supports)), key=lambda number: -supports[number])
    leaders = set({conclusions[number]: number for number in reversed(by_support)}.values())
    return sorted(sorted(by_support, key=lambda number: number not in leaders)[:most])
