"""Short cuts and default names for a measured column's classes."""

import math
from collections.abc import Sequence
from itertools import chain

from roughbayes.columns.column import Column
from roughbayes.spelling import CLOCK, DAY, ZONED

Span = tuple[float, float]
"""The least and the greatest value of a class."""

_NAMES = {
    2: ("Low", "High"),
    3: ("Low", "Average", "High"),
    4: ("Very low", "Low", "High", "Very high"),
    5: ("Very low", "Low", "Average", "High", "Very high"),
    6: ("Lowest", "Very low", "Low", "High", "Very high", "Highest"),
    7: ("Lowest", "Very low", "Low", "Average", "High", "Very high", "Highest"),
}
MOST_NAMED = max(_NAMES)
USUAL_NAMES = frozenset(_NAMES[MOST_NAMED])


def default_labels(column: Column, cuts: Sequence[float]) -> tuple[str, ...]:
    """Names by count up to seven; plain ranges beyond that, and for dates."""
    n_classes = len(cuts) + 1
    if column.kind == "numeric" and n_classes in _NAMES:
        return _NAMES[n_classes]
    return range_labels(column, cuts)


def range_labels(
    column: Column, cuts: Sequence[float], spans: Sequence[Span] = ()
) -> tuple[str, ...]:
    return tuple(range_text(column, cuts, at, at, spans) for at in range(len(cuts) + 1))


def range_text(
    column: Column, cuts: Sequence[float], first: int, last: int, spans: Sequence[Span] = ()
) -> str:
    """A run of classes in the column's units. With `spans`, `2 to < 3` is `2`, and so on."""
    low = column.show(cuts[first - 1]) if first > 0 else None
    high = column.show(cuts[last]) if last < len(cuts) else None
    zone = f" {ZONED}" * (column.unit == ZONED)
    if spans and spans[first][0] == spans[last][1]:
        return column.show(spans[first][0])
    if low is None:
        return "any value" if high is None else f"< {high}{zone}"
    if high is None:
        return f"≥ {low}{zone}"
    return f"{low} to {column.show(spans[last][1])}" if spans else f"{low} to < {high}{zone}"


def finite_gap(low: float, high: float) -> tuple[float, float]:
    """The part of a gap between two values in which to cut, though either may be infinite."""
    if math.isinf(low):
        return (high, high) if math.isfinite(high) else (0.0, 0.0)
    if math.isinf(high):
        return low, min(low + max(abs(low), 1), math.nextafter(math.inf, 0))
    return low, high


def short_cut(column: Column, low: float, high: float) -> float:
    """A cut with low < cut ≤ high: the shortest decimal, or roundest time, near the middle."""
    low, high = finite_gap(low, high)
    middle, leeway = low / 2 + high / 2, high / 4 - low / 4
    if column.kind == "date" or (column.unit == CLOCK and high - low >= 1):
        times = (round(middle / unit + 1e-6) * unit for unit in (DAY, 3600, 60, 1))
        return next((float(time) for time in times if low < time <= high), high)
    decimals = chain([0.0], (float(f"{middle:.{digits}e}") for digits in range(17)))
    fitting = (cut for cut in decimals if abs(cut - middle) <= leeway and low < cut <= high)
    return next(fitting, high)
