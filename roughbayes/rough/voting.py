"""Fuzzy-rough nearest neighbours: the training rows, and what they say of new ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.opening import to_learn_from
from roughbayes.columns.schema import infer_schema
from roughbayes.errors import LimitError, TableError
from roughbayes.rough.gauges import KNOWN, Cloud, Gauge, Points, relevance
from roughbayes.rough.neighbours import Neighbours, as_neighbours, check_nearness
from roughbayes.spec import Settings
from roughbayes.system.sample import Values, read_values

MOST_CELLS = 50_000_000
USUAL_NEIGHBOURS = 20
_LANDMARKS = 64
_SHARPNESS = 7


@dataclass(frozen=True, eq=False)
class Voters:
    """Their classes are the levels of `decision`."""

    decision: Column
    neighbours: Neighbours
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Any, settings: Settings, k: int) -> Voters:
        source = to_learn_from(table, settings)
        _check_size(source.n_rows * (len(source.columns) - 1))
        schema = infer_schema(source, settings)
        if schema.decision.is_measured:
            raise TableError(
                f"Fuzzy-rough neighbours need classes, and {schema.decision.name!r} is a number. "
                'Set kind = "ordinal" for it in the spec, or group it first.'
            )
        read, _ = read_values(schema.columns, schema.decision, source.load(), schema.weights)
        voters = cls.of_values(schema.columns, schema.decision, read, settings, k)
        return replace(voters, notices=schema.notices)

    @classmethod
    def of_values(
        cls, columns: Sequence[Column], decision: Column, read: Values, settings: Settings, k: int
    ) -> Voters:
        check_nearness("mean", k)
        _check_size(len(columns) * len(read.decision))
        read = read.take(as_neighbours(read.weights, len(read.decision), k))
        plain = [Gauge.of(*own, settings) for own in zip(columns, read.columns, strict=True)]
        n_rows, n_classes = len(read.decision), len(decision.levels)
        gauges = _weighted(Cloud.of(plain, read.columns, n_rows), read.decision)
        cloud = Cloud.of(gauges, read.columns, n_rows)
        return cls(decision, Neighbours.of(cloud, read.decision, n_classes, k, "mean"))

    @property
    def columns(self) -> list[Column]:
        return [gauge.column for gauge in self.neighbours.pool.gauges]

    def memberships(self, rows: pd.DataFrame | Array) -> tuple[Floats, Floats]:
        """Lower and upper, as (rows, classes). A column that the rows lack is blank.

        An array has the numbers of `columns`, and no other.
        """
        if isinstance(rows, pd.DataFrame):
            blank = pd.Series(np.nan, rows.index)
            values = [column.read(rows.get(column.source, blank)) for column in self.columns]
        else:
            values = list(rows.T.astype(float))
        return self.neighbours.memberships(Cloud.of(self.neighbours.pool.gauges, values, len(rows)))

    def shares(self, lower: Floats, upper: Floats) -> Floats:
        """The mean memberships, sharpened by how near the nearest rows are. They add up to 1."""
        scores = (lower + upper) / 2
        reach = np.maximum(lower.max(axis=1, keepdims=True), 1e-9)
        odds = np.exp(_SHARPNESS * (scores - scores.max(axis=1, keepdims=True)) / reach)
        # With nothing known, every row is as near as any other, and the commonest class wins.
        odds[(upper == 1).all(axis=1)] = self.neighbours.sizes
        return np.divide(odds, odds.sum(axis=1, keepdims=True))


def _check_size(n_cells: int) -> None:
    if n_cells > MOST_CELLS:
        raise LimitError(
            f"Fuzzy-rough neighbours keep up to {MOST_CELLS:,} cells, and the table has "
            f"{n_cells:,}. Use a sample, or the attributes of a fuzzy reduct."
        )


def _weighted(cloud: Cloud, classes: Ints) -> list[Gauge]:
    """By relevance, and against the usual distance, which also stands in for a blank."""
    pairs = list(zip(cloud.gauges, cloud.points, strict=True))
    merits = np.array([relevance(*pair, classes) for pair in pairs])
    merits += merits.max(initial=0) / 4 or 1  # what tells nothing alone may tell with others
    usual = [_usual_distance(*pair) for pair in pairs]
    return [
        replace(gauge, weight=(merit / own) ** 0.5 if own else 0.0, to_lost=own)
        for gauge, merit, own in zip(cloud.gauges, merits.tolist(), usual, strict=True)
    ]


def _usual_distance(gauge: Gauge, points: Points) -> float:
    """The root mean square distance between two known values."""
    known = points.places if points.states is None else points.places[points.states == KNOWN]
    if not len(known):
        return 0.0
    if gauge.is_line:
        return round(2**0.5 * float(known.std(dtype=float)), 9)
    spaced = Points(
        np.sort(known)[(np.arange(_LANDMARKS) * 2 + 1) * len(known) // (2 * _LANDMARKS)]
    )
    distances = gauge.distances(spaced, spaced, np.empty((_LANDMARKS, _LANDMARKS)))
    return max(float(np.sqrt(np.square(distances).mean())), 1 / _LANDMARKS)
