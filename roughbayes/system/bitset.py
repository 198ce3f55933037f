"""Sets of rows as bits, so that an intersection is an AND and a count is a popcount."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from roughbayes.arrays import Ints, Mask

type Bits = NDArray[np.uint64]
"""A set of rows along the last axis: row i is bit i % 64 of word i // 64. Spare bits are 0."""


def pack(mask: Mask) -> Bits:
    """The set of the rows that are true, along the last axis.

    >>> size(pack(np.array([True, False, True])) & pack(np.array([True, True, False]))).item()
    1
    """
    packed = np.packbits(mask, axis=-1, bitorder="little")
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def unpack(rows: Bits, n_rows: int) -> Mask:
    """The inverse of `pack`."""
    as_bytes = np.ascontiguousarray(rows).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=n_rows, bitorder="little").view(bool)


def size(rows: Bits) -> Any:
    """How many rows a set has; or an array of that, for several sets."""
    return np.add.reduce(np.bitwise_count(rows), axis=-1, dtype=np.intp)


def pack_each(codes: Ints, n_codes: int) -> Bits:
    """For each code from 0 to `n_codes` − 1, the set of the rows that have it."""
    return pack(codes == np.arange(n_codes, dtype=codes.dtype)[:, None])
