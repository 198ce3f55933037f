"""Cells as 64-bit keys, which tell equal cells from unequal ones and keep none of their text."""

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.levels import factorize

NO_KEY = 0
"""The key of a blank."""

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def keys_of_cells(cells: pd.Series) -> Ints:
    """For a column that is set aside, and so has no `Column` to read it."""
    codes, distinct = factorize(cells)
    if distinct.dtype.kind in "iuf":
        # One chunk may hold as floats what another holds as integers.
        numbers = distinct.to_numpy()
        is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers.astype(float)) < 2**63)
        whole = np.where(is_whole, numbers, 0).astype(np.int64)
        keys = hash_rows([np.where(is_whole, whole, numbers.astype(float).view(np.int64))])
    else:
        texts = distinct.astype(str).str.strip()
        hashes = pd.util.hash_array(texts.to_numpy(object), categorize=False)
        keys = np.where(texts == "", NO_KEY, hashes)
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
