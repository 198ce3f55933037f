"""The distinct combinations of classes that a table has, and the rows nearest to any other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import NO_DECISION, Column
from roughbayes.columns.opening import as_source
from roughbayes.errors import TableError
from roughbayes.system.attribute import Attribute
from roughbayes.system.sample import read_values
from roughbayes.system.system import OrderedSystem, Scheme

_COMPARED_AT_ONCE = 500_000
_COMPARISONS_PER_LOOKUP = 300  # sorting a key costs about as much as comparing this many codes


def keys_of(codes: Ints | Mask, sizes: Sequence[int]) -> Array:
    """A key for each column of `codes`, in the same order as the columns sort."""
    if math.prod(sizes) >= 2**63:
        rows = np.ascontiguousarray(codes.T, np.min_scalar_type(max(sizes)).newbyteorder(">"))
        return rows.view(f"S{rows.shape[1] * rows.itemsize}")[:, 0]
    keys = np.zeros(codes.shape[1], np.int64)
    for own, size in zip(codes, sizes, strict=True):
        keys *= size
        keys += own
    return keys


@dataclass(frozen=True, eq=False)
class Combinations:
    """Distinct combinations in sorted order, and how many rows have each."""

    codes: Ints
    """Shape (attributes, combinations)."""
    rows: Floats
    sizes: tuple[int, ...]
    """How many codes each attribute has. The last one means unknown."""

    @classmethod
    def of(cls, codes: Ints, rows: Floats | None, sizes: Sequence[int]) -> Combinations:
        keys = keys_of(codes, sizes)
        order = keys.argsort()
        keys = keys[order]
        starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
        rows = np.ones(len(keys)) if rows is None else rows[order]
        return cls(codes.take(order[starts], axis=1), np.add.reduceat(rows, starts), tuple(sizes))

    def __len__(self) -> int:
        return len(self.rows)

    def over(self, axes: Sequence[int]) -> Combinations:
        return Combinations.of(
            self.codes[list(axes)], self.rows, [self.sizes[axis] for axis in axes]
        )

    @cached_property
    def _keys(self) -> Array:
        return keys_of(self.codes, self.sizes)

    def rows_with(self, codes: Ints) -> Floats:
        keys = keys_of(codes, self.sizes)
        places = np.minimum(self._keys.searchsorted(keys), len(self) - 1)
        return np.where(self._keys[places] == keys, self.rows[places], 0)


def tally_table(scheme: Scheme, table: Any, positions: Sequence[int]) -> Combinations:
    """Over some attributes and, last, the decision, which may be unknown."""
    columns = [*(scheme.attributes[at] for at in positions), scheme.decision]
    if isinstance(table, OrderedSystem):
        if table.scheme != scheme:
            raise TableError("The ordered system has other classes than the model. Pass the table.")
        decisions = table.decisions.astype(np.min_scalar_type(scheme.decision.unknown))
        codes = np.vstack([table.codes[list(positions)], decisions])
        tally = _counted(codes, table.weights, [column.unknown + 1 for column in columns])
    else:
        tally = _joined(
            as_source(table).fold(partial(_tally_chunk, columns, scheme.weights), _merge)
        )
    if not len(tally):
        raise TableError("The table has no rows.")
    return tally


def _tally_chunk(
    columns: list[Attribute], weights: Column | None, chunk: pd.DataFrame
) -> list[Combinations]:
    sizes = [column.unknown + 1 for column in columns]
    codes = np.full((len(columns), len(chunk)), sizes[-1] - 1, np.min_scalar_type(max(sizes)))
    for column, own in zip(columns, codes, strict=True):
        if (name := column.column.source) in chunk:
            own[:] = column.encode(column.column.read(chunk[name]))
        elif column is not columns[-1]:
            raise TableError(f"The table lacks the model's column {name!r}.")
    return [_counted(codes, read_values([], NO_DECISION, chunk, weights)[0].weights, sizes)]


def _counted(codes: Ints, weights: Floats | None, sizes: Sequence[int]) -> Combinations:
    """A row that counts for nothing is not seen."""
    if weights is None:
        return Combinations.of(codes, None, sizes)
    return Combinations.of(codes[:, weights > 0], weights[weights > 0], sizes)


def _merge(a: list[Combinations], b: list[Combinations]) -> list[Combinations]:
    """Parts are joined only once they have doubled, which keeps the whole fold n log n."""
    parts = a + b
    return [_joined(parts)] if sum(map(len, parts)) > 2 * len(parts[0]) else parts


def _joined(parts: list[Combinations]) -> Combinations:
    if len(parts) == 1:
        return parts[0]
    codes = np.concatenate([part.codes for part in parts], axis=1)
    return Combinations.of(codes, np.concatenate([part.rows for part in parts]), parts[0].sizes)


@dataclass(frozen=True, eq=False)
class Support:
    """For each of some combinations, the table's rows that differ in the fewest attributes."""

    rows: Floats
    distance: Ints
    differs: Mask
    """Shape (attributes, combinations): whether any of those rows differs there."""


def nearest_rows(seen: Combinations, codes: Ints) -> Support:
    """`codes` holds unseen combinations. An unknown value differs from every class."""
    n_attributes, size = codes.shape
    support = Support(np.zeros(size), np.zeros(size, int), np.zeros(codes.shape, bool))
    left = np.arange(size)
    for distance in range(1, n_attributes + 1):
        lookups = math.comb(n_attributes, distance) * (len(seen) + len(left))
        if len(left) * len(seen) * n_attributes < lookups * _COMPARISONS_PER_LOOKUP:
            break
        _look_up(seen, codes, left, distance, support)
        left = left[support.rows[left] == 0]
    step = max(_COMPARED_AT_ONCE // len(seen), 1)
    for start in range(0, len(left), step):
        _compare(seen, codes, left[start : start + step], support)
    return support


def nearest_to_box(seen: Combinations, box: Sequence[Sequence[int]]) -> tuple[int, int, Mask]:
    """The rows nearest to any combination of some levels: how many, how far, and where apart."""
    outside = np.array(
        [
            ~np.isin(np.arange(size), levels).take(codes)
            for codes, levels, size in zip(seen.codes, box, seen.sizes, strict=True)
        ]
    )
    distances = outside.sum(axis=0)
    nearest = distances == distances.min()
    differs = np.logical_or.reduce(outside[:, nearest], axis=1)
    return round(seen.rows[nearest].sum()), int(distances.min()), differs


def _look_up(seen: Combinations, codes: Ints, which: Ints, distance: int, support: Support) -> None:
    """With no row nearer, those that agree in all but some attributes differ in each of them."""
    axes, codes = range(len(codes)), codes[:, which]
    support.distance[which] = distance
    for apart in combinations(axes, distance):
        agreed = [axis for axis in axes if axis not in apart]
        rows = seen.over(agreed).rows_with(codes[agreed])
        support.rows[which] += rows
        support.differs[np.ix_(np.array(apart), which[rows > 0])] = True


def _compare(seen: Combinations, codes: Ints, which: Ints, support: Support) -> None:
    codes = codes[:, which].astype(seen.codes.dtype)
    distances = np.zeros((len(which), len(seen)), np.uint8)
    for own, theirs in zip(codes, seen.codes, strict=True):
        distances += (own[:, None] != theirs).view(np.uint8)
    support.distance[which] = least = distances.min(axis=1)
    asked, nearest = np.divmod(np.flatnonzero(distances == least[:, None]), len(seen))
    starts = asked.searchsorted(np.arange(len(which)))
    support.rows[which] = np.add.reduceat(seen.rows[nearest], starts)
    differs = codes[:, asked] != seen.codes[:, nearest]
    support.differs[:, which] = np.logical_or.reduceat(differs, starts, axis=1)
