"""What every predictor ends as: a ruler for each attribute, and tables of scores over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.scoring.summing import Network
from roughbayes.system.attribute import Attribute

_MOST_EDGES_TO_COMPARE = 64  # past this, a binary search beats a comparison with each edge


@dataclass(frozen=True, eq=False)
class Ruler:
    """From an attribute's value to its place: the small integer by which tables are looked up.

    An attribute with levels has its codes as places. A measured one has first a place for each
    step between `edges`, and then its codes, for a class name, a telling blank or an unknown value.
    """

    attribute: Attribute
    edges: Floats
    """Rising, with the attribute's cuts among them. A value's step is the edges that it reaches."""

    @classmethod
    def of_classes(cls, attribute: Attribute) -> Ruler:
        """One that tells no two values of a class apart."""
        return cls(attribute, np.array(attribute.cuts, float))

    @property
    def n_steps(self) -> int:
        return len(self.edges) + 1 if self.attribute.column.is_measured else 0

    @property
    def unknown(self) -> int:
        """The last place."""
        return self.n_steps + self.attribute.unknown

    @cached_property
    def codes(self) -> Ints:
        """The attribute's code at each place."""
        floors = np.r_[-np.inf, self.edges][: self.n_steps]
        steps = np.searchsorted(self.attribute.cuts, floors, "right")
        return np.r_[steps, np.arange(self.attribute.unknown + 1)]

    @cached_property
    def span(self) -> tuple[float, float]:
        """The first and last finite edge. Outside them, nothing has a slope."""
        finite = self.edges[np.isfinite(self.edges)]
        return (float(finite[0]), float(finite[-1])) if len(finite) else (0.0, 0.0)

    @cached_property
    def floors(self) -> Floats:
        """For each place, the value from which its slope is measured."""
        floors = np.full(self.unknown + 1, self.span[0])
        floors[1 : self.n_steps] = self.edges.clip(*self.span)
        return floors

    def beyond(self, values: Floats, places: Ints, out: Floats | None = None) -> Floats:
        """How far each value lies past the lower edge of its step; 0 where there is no slope."""
        within = values.clip(*self.span, out=out)
        within -= self.floors.take(places, mode="wrap")
        within[np.isnan(within)] = 0
        return within

    def places(self, values: Array) -> Ints:
        """For values as the attribute's column reads them."""
        if not self.n_steps:
            return self.attribute.encode(values)
        dtype = np.min_scalar_type(self.unknown)
        if len(self.edges) > _MOST_EDGES_TO_COMPARE or len(values) < 1000:
            places = self.edges.searchsorted(values, "right").astype(dtype)
        else:
            places, reaches = np.zeros(len(values), dtype), np.empty(len(values), bool)
            counted = reaches.view(np.uint8)
            for edge in self.edges:
                np.greater_equal(values, edge, reaches)
                places += counted
        if (blank := np.isnan(values)).any():
            places[blank] = self.n_steps + self.attribute.n_classes
        return places


@dataclass(frozen=True, eq=False)
class Table:
    """Scores over one attribute or a few. Every row lies in one cell, whatever it leaves unknown.

    A row adds `scores[cell]`. Where there are `slopes`, it also adds `slopes[cell]` times the
    distance of its value past the lower edge of its step. The end steps have no slope.
    """

    positions: tuple[int, ...]
    axes: tuple[Ints, ...]
    """For each of its attributes, the index along that axis of each place of the ruler."""
    scores: Floats
    """Shape (cells, classes), with the cells in C order. A number has one column."""
    slopes: Floats | None = None
    """Shaped like `scores`. Only a table of one attribute, with a cell for each place, has them."""
    counts: Floats | None = None
    """For explanations only: the training rows in each cell, by decision class."""

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(int(axis.max()) + 1 for axis in self.axes)

    def cells(self, places: Ints | Sequence[int]) -> Any:
        """The rows' cells, from all attributes' places as (attributes, rows); or one row's."""
        cells: Any = np.intp(0)
        for at, axis, size in zip(self.positions, self.axes, self.shape, strict=True):
            cells = cells * size + axis[places[at]]
        return cells

    def scores_in(self, cells: Ints | int, beyond: Floats | float) -> Floats:
        """For one row or several, in these cells and with values so far past their steps' edges."""
        scores = self.scores[cells].astype(float)
        return scores if self.slopes is None else scores + (self.slopes[cells].T * beyond).T


@dataclass(frozen=True, eq=False)
class Band:
    """How the tables add up for rows of which about the same share is known."""

    floor: int
    """A row takes the first band whose floor the stakes of its known attributes add up to."""
    start: Floats
    """The scores before any table, one for each class."""
    weights: Floats
    """One for each table."""
    interval: Floats | None = None
    """A number's 90% interval, as three rows: some rising predictions, and how far below and above
    each the interval reaches. It is interpolated between them, and constant beyond."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """score = band's start + Σ band's weight × table's scores."""

    rulers: tuple[Ruler, ...]
    tables: tuple[Table, ...]
    stakes: tuple[int, ...]
    """For each attribute, how much it counts towards a row being known."""
    bands: tuple[Band, ...]
    """By falling floor. The last floor is 0."""
    least: float | None = None
    """No number is predicted below this, and no interval reaches below it."""
    errors: tuple[Floats, ...] | None = None
    """For each attribute, the standard error of its own effect, as (places, classes)."""
    network: Network | None = None
    """What it sums out for a row's unknown attributes is one more addend."""

    @cached_property
    def used_tables(self) -> list[int]:
        """Those that have a weight in some band."""
        return np.flatnonzero(np.any([band.weights for band in self.bands], axis=0)).tolist()

    @cached_property
    def used_attributes(self) -> set[int]:
        return {at for number in self.used_tables for at in self.tables[number].positions}


def whole_steps(numbers: Floats) -> tuple[Ints, float] | None:
    """Numbers as small whole multiples of one power of two, if they are: they then pack well.

    >>> whole_steps(np.array([0.75, -1.5]))
    (array([ 3, -6]), 0.25)
    """
    largest = float(abs(numbers).max(initial=0))
    if not 1e-290 < largest < np.inf:
        return None if largest else (np.zeros(numbers.shape, np.int64), 1.0)
    finest = 2.0 ** (np.frexp(largest)[1].item() - 30)
    whole = (numbers / finest).astype(np.int64)
    if (whole * finest != numbers).any():
        return None
    bits = int(np.bitwise_or.reduce(whole, axis=None))
    return whole // (bits & -bits), finest * (bits & -bits)
