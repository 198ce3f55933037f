"""A bounded sample that depends on what the rows hold, not on their order or chunking."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.column import NO_DECISION, Column, Schema
from roughbayes.columns.format import quoted, row_name
from roughbayes.errors import TableError
from roughbayes.reading.source import WEIGHT, Source
from roughbayes.system.keys import NO_KEY, hash_rows, keys_of_cells

SAMPLE_ROWS = 100_000
_MOST_CELLS = 4_000_000
_FEWEST_ROWS = 4000
_BUCKETS = 2**16
_MOST_KEYS = 64  # of the equal rows of a table that is sampled


@dataclass(frozen=True, eq=False)
class Values:
    """Rows that have a decision, as `Column.read` gives them."""

    columns: list[Array]
    decision: Array
    weights: Floats | None
    keys: dict[str, Ints] = field(default_factory=dict)
    """For the columns that are set aside, since one of them may name the rows' subjects."""

    def take(self, rows: Array) -> Values:
        weights = None if self.weights is None else self.weights[rows]
        keys = {name: own[rows] for name, own in self.keys.items()}
        return Values([own[rows] for own in self.columns], self.decision[rows], weights, keys)

    def __add__(self, other: Values) -> Values:
        columns = [np.concatenate(pair) for pair in zip(self.columns, other.columns, strict=True)]
        weights = None
        if self.weights is not None and other.weights is not None:
            weights = np.concatenate([self.weights, other.weights])
        return Values(columns, np.append(self.decision, other.decision), weights)


def read_values(
    columns: Sequence[Column], decision: Column, chunk: pd.DataFrame, weights: Column | None = None
) -> tuple[Values, pd.DataFrame]:
    """The values of the rows that have a decision, and those rows."""
    if decision == NO_DECISION:
        decisions = np.zeros(len(chunk), np.int32)
    else:
        decisions = decision.read(chunk[decision.name])
    decided = np.isfinite(decisions) if decision.is_measured else decisions >= 0
    if not decided.all():
        chunk, decisions = chunk[decided], decisions[decided]
    values = [column.read(chunk[column.source]) for column in columns]
    return Values(values, decisions, read_weights(weights, chunk)), chunk


def read_weights(column: Column | None, chunk: pd.DataFrame) -> Floats | None:
    """A later table need not have the column, and its rows then count once each."""
    if column is None or column.name not in chunk:
        return chunk[WEIGHT].to_numpy(float) if WEIGHT in chunk else None
    weights = column.read(chunk[column.name])
    if (is_bad := ~np.isfinite(weights) | (weights < 0)).any():
        row = int(is_bad.argmax())
        found = "a blank" if np.isnan(weights[row]) else quoted(chunk[column.name].iloc[row])
        raise TableError(
            f"Column {column.name!r}, {row_name(chunk.index[row])}: a weight is a number from 0 "
            f"up, not {found}."
        )
    return weights / column.one_row


def draw_sample(
    source: Source, schema: Schema, most_rows: int = SAMPLE_ROWS
) -> tuple[Values, Floats]:
    """Rows in an order that looks random, and the share taken of each decision class.

    A row is taken if its hash falls below its class's share. A small table is taken whole.
    """
    rates = _rates(schema, most_rows)
    reach = np.ones(_BUCKETS)
    merge = partial(_merge, bool(rates.min() < 1))
    found = source.fold(partial(_find, schema, rates, None), merge)

    # Equal rows hash alike, so they came in or stayed out together. Where that shows, look
    # again with a reach that covers a row's copies, and then take a fair share of them.
    expected = schema.n_rows / _BUCKETS
    excess = found.buckets - expected + 6 * np.sqrt(expected) + 6
    crowded = excess > 12 * np.sqrt(expected) + 12
    if rates.min() < 1 and crowded.any():
        usual_copies = np.median(found.copies) if len(found.copies) else 1
        reach = np.maximum(np.where(crowded, excess, 1), 2 * usual_copies)
        found = source.fold(partial(_find, schema, rates, reach), merge)

    rate = _rate_of(found.values, rates)
    chance = np.minimum(rate * np.minimum(found.copies, reach[_bucket(found.hashes)]), 1)
    draw = _uniform(found.hashes) / chance
    taken = np.where(draw < 1, np.ceil(found.copies * rate / chance - draw), 0).astype(np.intp)
    rows = np.repeat(np.arange(len(taken)), taken)
    hashes, prints = found.hashes, _fingerprints(schema)
    if len(set(prints)) < len(prints):  # as in a balanced design: let the decision tell them apart
        own = found.values
        joint = [
            int(hash_rows([own.decision, cells]) @ found.copies.astype(np.uint64))
            for cells in own.columns
        ]
        hashes = _row_keys(own, _by_content(schema, joint))
    order = np.argsort(hash_rows([hashes[rows], np.arange(len(rows)) - rows.searchsorted(rows)]))
    keys = _keys_of_rows(found, rows)[:, order]
    named = dict(zip(sorted(schema.set_aside), keys, strict=True))
    return replace(found.values.take(rows[order]), keys=named), rates


def _row_keys(values: Values, order: list[int]) -> Ints:
    weights = [] if values.weights is None else [values.weights]
    return hash_rows([values.decision, *(values.columns[at] for at in order), *weights])


def _by_content(schema: Schema, further: Sequence[int] = ()) -> list[int]:
    """The columns' positions, in an order in which their names only break a tie."""
    names = [column.name for column in schema.columns]
    keys = list(zip(_fingerprints(schema), further or [0] * len(names), names, strict=True))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _fingerprints(schema: Schema) -> list[tuple[object, ...]]:
    return [
        (
            (own.low, own.high, schema.checksums.get(own.source, 0)),
            (schema.level_counts.get(own.name, ()), str(own.levels[:3])),
        )
        for own in schema.columns
    ]


def _rates(schema: Schema, most_rows: int) -> Floats:
    size = min(max(_MOST_CELLS // max(len(schema.columns), 1), _FEWEST_ROWS), most_rows)
    counts = np.array(schema.level_counts.get(schema.decision.name, [schema.n_rows]))
    rare_quota = size / (10 * len(counts))
    return np.minimum(np.maximum(size / schema.n_rows, rare_quota / np.maximum(counts, 1)), 1)


def _rate_of(values: Values, rates: Floats) -> Floats:
    return rates if len(rates) == 1 else rates[values.decision]


@dataclass(frozen=True, eq=False)
class _Found:
    """Distinct rows as they came, and how many of all rows fell in each hash bucket."""

    values: Values
    hashes: Ints
    copies: Floats
    buckets: Ints
    keys: Ints
    """Of every row found, in order: its hash, and then its key in each column that is set aside."""


def _find(schema: Schema, rates: Floats, reach: Floats | None, chunk: pd.DataFrame) -> _Found:
    values, chunk = read_values(schema.columns, schema.decision, chunk, schema.weights)
    hashes = _row_keys(values, _by_content(schema))
    buckets = _bucket(hashes)
    limit = _rate_of(values, rates) * (1 if reach is None else reach[buckets])
    rows = np.flatnonzero(_uniform(hashes) < limit)
    distinct, first, copies = _distinct(hashes[rows], np.ones(len(rows)))
    in_buckets = np.bincount(buckets, minlength=_BUCKETS)
    keys = [keys_of_cells(chunk[name].iloc[rows]) for name in sorted(schema.set_aside)]
    kept = _in_order(np.array([hashes[rows], *keys]), bool(rates.min() < 1))
    return _Found(values.take(rows[first]), distinct, copies, in_buckets, kept)


def _merge(is_sampled: bool, a: _Found, b: _Found) -> _Found:
    hashes, first, copies = _distinct(np.append(a.hashes, b.hashes), np.append(a.copies, b.copies))
    values = a.values + b.values.take(first[len(a.hashes) :] - len(a.hashes))
    keys = _in_order(np.hstack([a.keys, b.keys]), is_sampled)
    return _Found(values, hashes, copies, a.buckets + b.buckets, keys)


def _distinct(hashes: Ints, copies: Floats) -> tuple[Ints, Ints, Floats]:
    """Each hash once, where it first comes, and its copies in all."""
    same, distinct = pd.factorize(hashes)
    first = np.flatnonzero(np.diff(np.maximum.accumulate(same), prepend=-1))
    return distinct, first, np.bincount(same, copies).astype(float)


def _in_order(keys: Ints, is_sampled: bool) -> Ints:
    """By the row's hash, and equal rows by their keys, of which a long table keeps the first."""
    if len(keys) == 1:
        return keys[:, :0]
    keys = keys[:, np.argsort(keys[0])]
    if (keys[0, 1:] != keys[0, :-1]).all():
        return keys
    keys = keys[:, np.lexsort(keys[::-1])]
    place = np.arange(keys.shape[1]) - keys[0].searchsorted(keys[0])
    return keys[:, place < _MOST_KEYS] if is_sampled else keys


def _keys_of_rows(found: _Found, rows: Ints) -> Ints:
    """Each time that a distinct row is taken, it has the keys of another of its equals."""
    if len(found.keys) == 1:
        return np.empty((0, len(rows)), np.uint64)
    hashes = found.hashes[rows]
    places = found.keys[0].searchsorted(hashes) + np.arange(len(rows)) - rows.searchsorted(rows)
    is_kept = places < found.keys[0].searchsorted(hashes, "right")
    return np.where(is_kept, found.keys[1:].take(places, axis=1, mode="clip"), NO_KEY)


def _uniform(hashes: Ints) -> Floats:
    return (hashes >> 11).view(np.int64) / 2.0**53


def _bucket(hashes: Ints) -> Ints:
    return hashes.view(np.int64) & (_BUCKETS - 1)
