"""Moving one condition of a gap up to the rows that bound it, and stopping at a round value."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from roughbayes.arrays import Array, Floats, Mask
from roughbayes.bayes.unseen.empty_regions import FEWEST_LEVEL_ROWS
from roughbayes.columns.column import Column
from roughbayes.scoring.gaps import GapSpan

_GIVEN_UP = 0.05  # the share of a condition's rows that a rounder bound may leave out
_SECONDS = (86_400, 3600, 60, 1)


def widened(span: GapSpan, values: Array, others: Mask) -> GapSpan:
    """The condition as wide as it can be and take in none of the rows that meet the `others`."""
    attribute, blockers = span.attribute, values[others]
    if span.classes:
        free = np.arange(attribute.unknown + 1) < attribute.n_classes - attribute.is_pooled
        free[attribute.encode(blockers)] = False
        if not attribute.is_ordered:
            free &= np.bincount(attribute.encode(values), minlength=len(free)) >= FEWEST_LEVEL_ROWS
            free[list(span.classes)] = True
        if attribute.is_ordered:
            runs = np.cumsum(~free)
            free &= runs == runs[span.classes[0]]
        return replace(span, classes=tuple(np.flatnonzero(free).tolist()))
    low = span.bounds[0]
    below = float(blockers[blockers < low].max(initial=-math.inf))
    above = float(blockers[blockers >= low].min(initial=math.inf))
    inside = values[(values > below) & (values < above)]
    if not len(inside):
        return span
    column = attribute.column
    return span.between(_past(column, below, inside), _short_of(column, above, inside))


def trimmed(span: GapSpan, values: Array, intruders: Array) -> tuple[float, GapSpan | None]:
    """The condition less the end, or the level, that most has intruders rather than other rows.

    First comes the share of the intruders that this shuts out, less the share of the other rows.
    The condition is None if nothing of it is left.
    """
    attribute, inside = span.attribute, values[span.holds(values)]
    if span.classes:
        inside, intruders = attribute.encode(inside), attribute.encode(intruders)
    inside, intruders = np.sort(inside), np.sort(intruders)
    marks = np.unique(intruders)

    def excess(side: Literal["left", "right"]) -> Floats:
        below = intruders.searchsorted(marks, side) / len(intruders)
        return below - inside.searchsorted(marks, side) / max(len(inside), 1)

    gains: Floats
    up_to, from_on = excess("right"), -excess("left")
    if not attribute.is_ordered:
        gains = up_to + from_on
        kept = [code for code in span.classes if code != marks[gains.argmax()]]
        return float(gains.max()), replace(span, classes=tuple(kept)) if kept else None
    is_low = up_to.max() > from_on.max()
    gains = up_to if is_low else from_on
    mark, (low, high) = float(marks[gains.argmax()]), span.bounds
    if not len(rest := inside[inside > mark if is_low else inside < mark]):
        return float(gains.max()), None
    if span.classes:
        kept = [code for code in span.classes if (code > mark if is_low else code < mark)]
        return float(gains.max()), replace(span, classes=tuple(kept))
    if is_low:
        return float(gains.max()), span.between(_past(attribute.column, mark, rest), high)
    return float(gains.max()), span.between(low, _short_of(attribute.column, mark, rest))


def _past(column: Column, blocker: float, inside: Floats) -> float:
    """A lower bound that shuts out the blocker, and keeps nearly all that is inside."""
    at = int(_GIVEN_UP * len(inside))
    kept = float(np.partition(inside, at)[at])
    return blocker if blocker == -math.inf else _roundest(column, blocker, kept, False)


def _short_of(column: Column, blocker: float, inside: Floats) -> float:
    """The same for an upper bound."""
    at = -1 - int(_GIVEN_UP * len(inside))
    kept = float(np.partition(inside, at)[at])
    return blocker if blocker == math.inf else _roundest(column, kept, blocker, True)


def _roundest(column: Column, low: float, high: float, highest: bool) -> float:
    """The roundest cut with low < cut ≤ high; of several, the highest or the lowest."""
    if not math.isfinite(high - low):
        return high
    power = math.ceil(math.log10(high - low))
    units: list[float] = [n * 10.0**p for p in (power, power - 1) for n in (5, 1)]
    if column.is_time:
        units[:0] = _SECONDS
    for unit in units:
        steps = math.floor((high if highest else low) / unit + 1e-9) + (not highest)
        if low < (cut := float(f"{steps * unit:.15g}")) <= high:
            return cut
    return high
