"""Cells as 64-bit keys, which tell equal cells from unequal ones. No model holds them."""

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.levels import factorize

NO_KEY = 0
"""The key of a blank."""
FIRST_NUMBER_KEY = np.uint64(2**63)

_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?"
_LONGEST_NUMBER = 1e15
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def keys_of_cells(cells: pd.Series) -> Ints:
    """For a column that is set aside, and so has no `Column` to read it.

    The keys of numbers are in their order, so that a measure can be told from a code.
    """
    codes, distinct = factorize(cells)
    if distinct.dtype.kind in "iuf":
        # One chunk may hold as floats what another holds as integers.
        exact, numbers = distinct.to_numpy(), distinct.to_numpy(float)
        hashes = hash_rows([np.where(abs(numbers) < 2**63, exact, 0).astype(np.int64)])
    else:
        if distinct.dtype == object or distinct.dtype.kind == "S":
            distinct = distinct.map(str)  # `astype` would decode bytes, which need not be text
        texts = distinct.astype(str).str.strip()
        numbers = texts.where(texts.str.fullmatch(_NUMBER)).astype(float).to_numpy()
        hashes = pd.util.hash_array(texts.to_numpy(object), categorize=False)
        hashes[texts == ""] = NO_KEY
    ordered = (numbers + 0.0).view(np.uint64) >> 1 | FIRST_NUMBER_KEY
    keys = np.where(abs(numbers) < _LONGEST_NUMBER, ordered, hashes >> 1)
    return np.append(keys, np.uint64(NO_KEY)).take(codes)


def keys_of_values(column: Column, values: Array) -> Ints:
    """For what `Column.read` returned."""
    is_blank = np.isnan(values) if column.is_measured else values < 0
    return np.where(is_blank, NO_KEY, hash_rows([values]))


def hash_rows(columns: list[Array]) -> Ints:
    """One key for each row of some columns of numbers."""
    hashes = np.full(len(columns[0]), _MULTIPLIER)
    shifted = np.empty_like(hashes)
    for values in (*columns, None, None):
        if values is not None:
            hashes ^= values.view(np.uint64) if values.itemsize == 8 else values.astype(np.uint64)
        hashes *= _MULTIPLIER
        hashes ^= np.right_shift(hashes, 32, out=shifted)  # products carry only upwards
    return hashes
