"""Each attribute: how much the model leans on it, what the table says of it, and its effect."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.model import Model
from roughbayes.report.class_counts import MOST_LEVELS, Level, count_levels
from roughbayes.report.curve_charts import Histogram, histogram
from roughbayes.report.table_counts import TableCounts
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem
from roughbayes.views.colours import MOST_COLOURS
from roughbayes.views.figures import steady

MOST_DETAILED_LEVELS = 400
MOST_CONTRASTED_ATTRIBUTES = 8


@dataclass(frozen=True, eq=False)
class AttributeProfile:
    position: int
    attribute: Attribute
    share: float
    """Its importance: its share of what moves the model's answers."""
    unknown_rows: float
    levels: list[Level]
    """In their own order, and last the rest as one. Empty where the page has no room left."""
    histogram: Histogram | None

    def solid(self, decision: int) -> list[Level]:
        """The classes in which a decision class, or the number, is surely high or low; rising."""
        found = (own for own in self.levels if own.code is not None and own.is_solid[decision])
        middle = (self.attribute.n_classes - 1) / 2

        def key(level: Level) -> tuple[float, float]:
            """Of classes that tie, an outer one goes to the end: it reads better than a slice."""
            outwards = math.copysign((level.code or 0) - middle, level.shifts[decision])
            return steady(level.means[decision]), outwards

        return sorted(found, key=key)

    def ends(self, decision: int) -> tuple[Level | None, Level | None]:
        """Of those, the one where it is lowest and the one where it is highest."""
        solid = self.solid(decision)
        below, above = (
            [own for own in solid if sign * own.shifts[decision] > 0] for sign in (-1, 1)
        )
        return below[0] if below else None, above[-1] if above else None

    @property
    def tells_of(self) -> int:
        """The decision class that it sets apart most surely."""
        return max(self.levels, key=lambda own: steady(own.deviances[own.favours])).favours


@dataclass(frozen=True, eq=False)
class Contrast:
    """A chart of how common a decision class is, or how high the number, in each solid class."""

    decision: int
    usual: float
    profiles: list[AttributeProfile]
    low: float
    high: float


def profiles(
    model: Model, counted: TableCounts, sample: OrderedSystem, repeats: float
) -> list[AttributeProfile]:
    """Those that the model leans on most come first."""
    scheme, shares, room = model.scheme, model.scorer.influence, MOST_DETAILED_LEVELS
    is_stacked = not scheme.is_number and scheme.decision.n_classes <= MOST_COLOURS
    layers, ranked = sample.decisions * is_stacked, []
    for at in np.argsort(-shares, kind="stable").tolist():
        attribute, by_code = scheme.attributes[at], counted.by_code[at]
        room -= min(attribute.n_levels, MOST_LEVELS) + 4
        levels = count_levels(scheme, attribute, by_code, repeats) if room >= 0 else []
        chart = None
        if levels and attribute.column.is_measured and sample.values:
            chart = histogram(attribute, sample.values[at], layers)
        unknown = by_code[-1, 0] if scheme.is_number else by_code[-1].sum()
        ranked.append(AttributeProfile(at, attribute, shares[at], unknown, levels, chart))
    return ranked


def contrasts(
    ranked: list[AttributeProfile], decisions: list[int], usual: Floats
) -> list[Contrast]:
    """One for each of some decision classes, unless no attribute sets it apart."""
    charts = []
    for code in decisions:
        shown = [own for own in ranked if own.solid(code)][:MOST_CONTRASTED_ATTRIBUTES]
        if means := [level.means[code] for own in shown for level in own.solid(code)]:
            ends = min(*means, usual[code]), max(*means, usual[code])
            charts.append(Contrast(code, usual[code], shown, *ends))
    return charts
