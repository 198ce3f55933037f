"""Each attribute as the fit sees it: where its knots lie, and each training row's place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.bayes.losses import REAL
from roughbayes.scoring.tables import Ruler
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem

_MOST_KNOTS = 32
_ROWS_FOR_KNOTS = 20_000


@dataclass(frozen=True, eq=False)
class Ruled:
    """One attribute's training rows on its ruler. It does not depend on the decision."""

    ruler: Ruler
    places: Ints
    """The ruler's places if the rows have values, and otherwise the attribute's codes."""
    past: Floats | None = None
    """If the rows have values: how far each is through its step, from 0 to 1."""

    @classmethod
    def by_classes(cls, attribute: Attribute, codes: Ints) -> Ruled:
        return cls(Ruler(attribute, np.array(attribute.cuts, float)), codes.astype(np.intp))

    @classmethod
    def by_values(cls, attribute: Attribute, values: Floats) -> Ruled:
        return cls.on(Ruler(attribute, _knots(attribute, values)), values)

    @classmethod
    def on(cls, ruler: Ruler, values: Floats) -> Ruled:
        places = ruler.places(values).astype(np.intp)
        floors, per_unit = np.zeros((2, ruler.unknown + 1))
        inner = slice(1, len(ruler.edges))
        with np.errstate(invalid="ignore", over="ignore"):
            floors[inner], per_unit[inner] = ruler.edges[:-1], 1 / np.diff(ruler.edges)
            past = (values - floors.take(places)) * per_unit.take(places)
        return cls(ruler, places, np.fmin(np.fmax(past, 0), 1).astype(REAL))

    def take(self, rows: Array | slice) -> Ruled:
        return Ruled(self.ruler, self.places[rows], None if self.past is None else self.past[rows])

    def followed_by(self, codes: Ints) -> Ruled:
        """With more rows, of which only the classes are known."""
        past = None if self.past is None else np.r_[self.past, np.zeros(len(codes), REAL)]
        return Ruled(self.ruler, np.r_[self.places, self.n_steps + codes.astype(np.intp)], past)

    @property
    def attribute(self) -> Attribute:
        return self.ruler.attribute

    @property
    def n_steps(self) -> int:
        return 0 if self.past is None else self.ruler.n_steps

    @property
    def n_ranked(self) -> int:
        """The first places, which values or levels fall in. Names, blank and unknown follow."""
        return self.n_steps or self.attribute.n_classes

    @property
    def names(self) -> slice:
        """The places of the classes' names."""
        return slice(self.n_steps, self.n_steps + self.attribute.n_classes)

    @cached_property
    def rows(self) -> Floats:
        """The training rows at each place."""
        n_places = self.n_steps + self.attribute.unknown + 1
        return np.bincount(self.places, minlength=n_places).astype(float)

    @cached_property
    def mean_past(self) -> Floats:
        """At each place, how far its rows lie through the step, on average."""
        return np.bincount(self.places, self.past, len(self.rows)) / np.maximum(self.rows, 1)

    @cached_property
    def name_shares(self) -> Floats:
        """Shape (classes, steps): how each named class's rows are spread over the steps."""
        steps, classes = self.n_steps, np.arange(self.attribute.n_classes)
        rows = (self.ruler.codes[:steps] == classes[:, None]) * (self.rows[:steps] + 1e-9)
        return rows / rows.sum(axis=1, keepdims=True)

    def at_rows(self, heights: Floats, rises: Floats | None) -> Floats:
        """Some functions of the attribute, given as (functions, places), at each row."""
        found = heights.astype(REAL).take(self.places, axis=1)
        if rises is not None and self.past is not None:
            found += rises.astype(REAL).take(self.places, axis=1) * self.past
        return found


def rule_attributes(system: OrderedSystem) -> list[Ruled]:
    """Measured attributes by their values, if the system keeps them; others by their classes."""
    return [
        Ruled.by_values(attribute, system.values[at])
        if system.values is not None and attribute.column.is_measured
        else Ruled.by_classes(attribute, system.codes[at])
        for at, attribute in enumerate(system.attributes)
    ]


def _knots(attribute: Attribute, values: Floats) -> Floats:
    """Quantiles, in which no one value takes more than a knot's share; and the classes' cuts."""
    some = values[:: -(-len(values) // _ROWS_FOR_KNOTS)]
    distinct, counts = np.unique(some[np.isfinite(some)], return_counts=True)
    cuts = np.array(attribute.cuts, float)
    n_knots = int(np.clip(2.5 * len(values) ** (1 / 3), 6, _MOST_KNOTS))
    if len(distinct) <= n_knots:
        return np.union1d(distinct, cuts) if len(distinct) + len(cuts) else np.zeros(1)
    for _ in range(3):
        counts = np.minimum(counts, max(int(counts.sum()) // n_knots, 1))
    shares = np.r_[0.003, np.arange(1, n_knots) / n_knots, 0.997]
    knots = _rounded(np.unique(distinct[np.cumsum(counts).searchsorted(shares * counts.sum())]))
    if len(knots) > 2:  # a cut takes the place of its nearest knot, so rows need few comparisons
        knots = np.delete(knots, abs(knots[1:-1, None] - cuts).argmin(axis=0) + 1)
    return np.union1d(knots, cuts)


def _rounded(knots: Floats) -> Floats:
    """To a tenth of the distance between neighbours, since a quantile is some row's own value."""
    if len(knots) < 2:
        return knots
    gaps = np.diff(knots / 2)  # halves, which cannot overflow
    nearest = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]]).clip(1e-300)
    digits = 1 - np.floor(np.log10(nearest) + np.log10(2))
    return np.array([round(knot, int(n)) for knot, n in zip(knots.tolist(), digits, strict=True)])
