"""Dominance cones as bitsets, a slice of the table at a time, so that memory stays linear."""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.errors import LimitError
from roughbayes.rough.partition import Names
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 10**12
"""Rows² × attributes: about 300,000 rows of 10 attributes."""
SLICE_ROWS = 1024


def merit(attribute: Attribute, codes: Ints, *, upward: bool = True) -> Ints:
    """1 for the worst class up to `n_classes` for the best, or the reverse; 0 for a blank."""
    ranks = np.arange(1, attribute.n_classes + 1)
    of_code = np.zeros(attribute.unknown + 1, np.min_scalar_type(attribute.n_classes))
    of_code[: len(ranks)] = ranks if (attribute.preference == "gain") == upward else ranks[::-1]
    return of_code[codes]


def merits(system: OrderedSystem, attributes: Names = None, *, upward: bool = True) -> Ints:
    """Shape (criteria, rows). A row's cone is the rows that reach it on every criterion.

    A nominal attribute gives two opposed criteria, so that only an equal level reaches both.
    """
    criteria = [
        merit(attribute, system.codes[at], upward=way)
        for at in system.scheme.positions(attributes)
        for attribute in [system.attributes[at]]
        for way in ([upward] if attribute.is_ordered else [True, False])
    ]
    return np.array(criteria) if criteria else np.zeros((1, len(system)), np.uint8)


def check_size(job: str, n_rows: int, n_attributes: int, most: int = MOST_COMPARISONS) -> None:
    """Refuse a job whose time grows with rows² × attributes, if that is over `most`."""
    if n_rows**2 * n_attributes > most:
        raise LimitError(
            f"{job} takes up to {isqrt(most // n_attributes):,} rows of {n_attributes:,} "
            f"attributes, and there are {n_rows:,}. Use fewer attributes, or a sample."
        )


def slices(rows: Ints) -> Iterator[Ints]:
    return (rows[start : start + SLICE_ROWS] for start in range(0, len(rows), SLICE_ROWS))


def cone_bits(apexes: Ints, others: Ints) -> Ints:
    """Shape (apexes, words): bit j is set where row j of `others` is in the apex's cone."""
    numbers = np.arange(others.shape[1])
    words, bits = numbers // 64, np.uint64(1) << (numbers % 64).astype(np.uint64)
    cones = np.full((apexes.shape[1], words[-1] + 1), ~np.uint64(0))
    for wanted, offered in zip(apexes, others, strict=True):
        levels, level_of = np.unique(offered, return_inverse=True)
        reaching = np.zeros((len(levels) + 1, cones.shape[1]), np.uint64)
        np.bitwise_or.at(reaching, (level_of, words), bits)
        np.bitwise_or.accumulate(reaching[::-1], out=reaching[::-1])
        least_enough = levels.searchsorted(np.arange(int(wanted.max()) + 1))
        cones &= reaching.take(least_enough.take(wanted), axis=0)
    return cones


def unpack(cones: Ints, n_others: int) -> Mask:
    as_bytes = cones.astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=n_others, bitorder="little").view(bool)
