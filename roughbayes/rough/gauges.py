"""How far apart rows are: 1 − proximity on each attribute, and over several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.choices import Combination
from roughbayes.columns.column import Column
from roughbayes.grouping.proximity import Relative, distance_matrix, is_users_own
from roughbayes.rough.relation import ANY, FIRST, LOST
from roughbayes.spec import Settings

OWN_VALUE, KNOWN = FIRST, FIRST + 1
"""With `LOST` and `ANY`, what a cell can be. The first is a blank that counts as a value."""

_PAIRS_IN_CACHE = 2**16


class Points(NamedTuple):
    """Some rows on one attribute."""

    places: Array
    states: Ints | None = None
    """What each cell is, unless all are known."""

    def take(self, rows: Ints | slice) -> Points:
        states = None if self.states is None else self.states[rows]
        has_blanks = states is not None and states.min(initial=KNOWN) < KNOWN
        return Points(self.places[rows], states if has_blanks else None)

    def with_blanks_lost(self) -> Points:
        if self.states is None:
            return self
        return Points(self.places, np.where(self.states == ANY, LOST, self.states))


@dataclass(frozen=True, eq=False)
class Gauge:
    """One attribute's distance. By default numbers and ranks differ by a share of their range."""

    column: Column
    is_relative: bool = False
    table: Floats | None = None
    """A user's own distances: between the column's levels, or between `known` numbers."""
    known: Floats | None = None
    weight: float = 1.0
    to_lost: float = 1.0
    """The distance from a value to a lost one."""

    @classmethod
    def of(cls, column: Column, values: Array, settings: Settings) -> Gauge:
        own = settings.columns.get(column.name)
        proximity = None if own is None else own.proximity
        if not column.is_measured:  # the spec's top speaks of numbers
            table = (
                distance_matrix(column, proximity, column.levels)
                if is_users_own(proximity)
                else None
            )
            return cls(column, table=table)
        proximity = proximity or settings.proximity
        if not is_users_own(proximity):
            return cls(column, is_relative=proximity == "relative")
        known = np.unique(values[~np.isnan(values)])
        return cls(column, table=distance_matrix(column, proximity, known.tolist()), known=known)

    @property
    def is_line(self) -> bool:
        """Whether the distance is just the difference of two places."""
        return self.column.kind != "nominal" and not self.is_relative and self.table is None

    def points(self, values: Array, meanings: Ints | None = None) -> Points:
        """From what `Column.read` gave. A blank is lost unless `meanings` has a level for it."""
        column = self.column
        is_blank = np.isnan(values) if column.is_measured else values < 0
        states = None
        if is_blank.any():
            blank = LOST if meanings is None else np.minimum(meanings, OWN_VALUE)
            states = np.where(is_blank, blank, KNOWN).astype(np.uint8)
            values = np.where(is_blank, 0, values)
        if self.known is not None:  # a new number stands at the nearest known one
            values = (self.known[1:] / 2 + self.known[:-1] / 2).searchsorted(values)
        elif self.is_line:
            low, high = (
                (column.low, column.high) if column.is_measured else (0, len(column.levels) - 1)
            )
            share = (values.clip(low, high) / 2 - low / 2) / ((high / 2 - low / 2) or 1)
            values = (share * self.weight).astype(np.float32)
        return Points(values, states)

    def distances(self, rows: Points, others: Points, out: Floats) -> Floats:
        """Shape (rows, others), times the weight. A row's own blank asks nothing."""
        x, y = rows.places[:, None], others.places
        if self.is_line:
            np.abs(np.subtract(x, y, out=out), out=out)
        elif self.table is not None:
            np.multiply(self.table[rows.places].take(y, axis=1), self.weight, out=out)
        else:
            apart = Relative().distance(x, y) if self.is_relative else x != y
            np.multiply(apart, np.float32(self.weight), out=out)
        if others.states is not None:
            blanks = np.flatnonzero(others.states < KNOWN)
            out[:, blanks] = np.where(others.states[blanks] == ANY, 0, self.to_lost * self.weight)
        if rows.states is not None:
            is_like_blank = others.states is not None and np.isin(others.states, [ANY, OWN_VALUE])
            out[rows.states == OWN_VALUE] = np.where(is_like_blank, 0, self.weight)
            out[rows.states < OWN_VALUE] = 0
        return out


@dataclass(frozen=True, eq=False)
class Cloud:
    """Some rows on every attribute."""

    gauges: Sequence[Gauge]
    points: Sequence[Points]
    n_rows: int

    @classmethod
    def of(cls, gauges: Sequence[Gauge], values: Sequence[Array], n_rows: int) -> Cloud:
        return cls(
            gauges, [one.points(own) for one, own in zip(gauges, values, strict=True)], n_rows
        )

    def take(self, rows: Ints) -> Cloud:
        return Cloud(self.gauges, [own.take(rows) for own in self.points], len(rows))

    def on(self, positions: Sequence[int]) -> Cloud:
        gauges = [self.gauges[at] for at in positions]
        return Cloud(gauges, [self.points[at] for at in positions], self.n_rows)

    def blocks(self, others: Cloud, combine: Combination) -> Iterator[tuple[slice, Floats, Floats]]:
        """A few rows at a time: which, their distances to `others`, and spare room of that shape.

        For `mean` these are sums over the attributes. Both arrays are used again for the next.
        """
        height = max(_PAIRS_IN_CACHE // max(others.n_rows, 1), 1)
        room = np.empty((2, min(height, self.n_rows), others.n_rows), np.float32)
        join = np.maximum if combine == "least" else np.add
        for start in range(0, self.n_rows, height):
            some = slice(start, min(start + height, self.n_rows))
            total, spare = room[:, : some.stop - start]
            total[:] = 0
            for gauge, own, theirs in zip(self.gauges, self.points, others.points, strict=True):
                join(total, gauge.distances(own.take(some), theirs, spare), out=total)
            yield some, total, spare


def relevance(gauge: Gauge, points: Points, classes: Ints) -> float:
    """The correlation ratio: the root of the share of its spread that the classes explain."""
    places = points.places
    if points.states is not None:
        places, classes = places[points.states == KNOWN], classes[points.states == KNOWN]
    sizes = np.bincount(classes)
    if gauge.column.kind == "nominal":  # of levels, Goodman and Kruskal's τ
        cells, counts = np.unique(places.astype(np.intp) * len(sizes) + classes, return_counts=True)
        by_chance = np.square(np.bincount(places), dtype=float).sum() / max(len(places), 1)
        between = (counts**2 / sizes[cells % len(sizes)]).sum() - by_chance
        total = len(places) - by_chance
    else:
        if gauge.is_relative:  # its places are the values, which may be too large to square
            low, high = gauge.column.low, gauge.column.high
            places = places.clip(low, high) / (max(-low, high) or 1)
        centred = places - places.sum(dtype=float) / max(len(places), 1)
        between = (np.bincount(classes, centred) ** 2 / np.maximum(sizes, 1)).sum()
        total = centred @ centred
    return round(float(np.sqrt(max(between, 0) / total)), 6) if total > 0 else 0.0
