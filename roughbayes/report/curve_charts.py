"""A measured attribute's chart: the model's curve and its band, over the spread of its values."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.system.attribute import Attribute
from roughbayes.views.figures import coordinate

HEIGHT = 100
_FEWEST_BINS = 6  # with fewer, the table of classes says as much
_MOST_BINS = 48
_TAIL = 0.005
_CHARACTER_WIDTH = 0.022  # of the chart's, at its narrowest
_CURVE_POINTS = 33


@dataclass(frozen=True)
class ChartScale:
    """The horizontal axis of a chart, in bins. The farthest values lie in the end bins."""

    low: float
    high: float
    unit: float | None
    """On a log scale, the size under which it is linear."""
    start: float = 0.0
    width: float = 1.0
    n_bins: int = 1

    def bend(self, values: Floats) -> Floats:
        values = np.clip(values, self.low, self.high)
        return values if self.unit is None else np.arcsinh(values / self.unit)

    def places(self, values: Floats) -> Floats:
        """From 0 at the left end to `n_bins` at the right."""
        return ((self.bend(values) - self.start) / self.width).round(6)

    @property
    def steps(self) -> Floats:
        """Values that lie evenly along it."""
        first, last = self.bend(np.array([self.low, self.high])).tolist()
        bent = np.linspace(first, last, _CURVE_POINTS)
        return bent if self.unit is None else np.sinh(bent) * self.unit


@dataclass(frozen=True)
class Histogram:
    scale: ChartScale
    outlines: list[tuple[int, str]]
    """A decision class and an SVG path. Each is painted over the one before."""
    cuts: list[tuple[float, str]]
    """A place from 0 to 1, and a label if there is room for one."""


@dataclass(frozen=True)
class CurvePaths:
    """SVG paths, whose middle height is no effect."""

    decision: int
    line: str
    band: str


def histogram(attribute: Attribute, values: Floats, layers: Ints) -> Histogram | None:
    """`layers` is each row's colour. None if the values are too few to draw."""
    drawable = abs(values) < 1e300
    values, layers = values[drawable], layers[drawable]
    cuts = np.array([cut for cut in attribute.cuts if abs(cut) < 1e300])
    scale = _scale(values, cuts) if len(values) else None
    if scale is None or scale.n_bins < _FEWEST_BINS:
        return None
    counts = np.zeros((layers.max() + 1, scale.n_bins), int)
    np.add.at(counts, (layers, np.minimum(scale.places(values).astype(int), scale.n_bins - 1)), 1)
    tops = -(-HEIGHT * counts.cumsum(axis=0) // counts.sum(axis=0).max())
    outlines = [(int(k), _outline(tops[k])) for k in np.flatnonzero(counts.any(axis=1))[::-1]]
    shares = (scale.places(cuts) / scale.n_bins).tolist()
    labels = list(map(attribute.column.show, cuts.tolist()))
    return Histogram(scale, outlines, _spaced(shares, labels))


def curve(scale: ChartScale, decision: int, effects: Floats, reach: float) -> CurvePaths:
    """`effects` has three rows, at `scale.steps`: the effect, and the ends of its band."""
    places = scale.places(scale.steps)
    line, low, high = (HEIGHT / 2 * (1 - effects / reach)).clip(-HEIGHT, 2 * HEIGHT)
    band = _path(np.r_[places, places[::-1]], np.r_[low, high[::-1]]) if any(low > high) else ""
    return CurvePaths(decision, _path(places, line), band)


def _path(places: Floats, heights: Floats) -> str:
    return "M" + " ".join(map(coordinate, np.c_[places, heights].ravel().tolist()))


def _scale(values: Floats, cuts: Floats) -> ChartScale | None:
    low, lower, upper, high = np.quantile(values, [_TAIL, 0.15, 0.85, 1 - _TAIL], method="nearest")
    if len(cuts):  # widened to real values beyond the cuts, so that bins stay in step with the data
        low = min(low, values[values < cuts[0]].max(initial=min(values.min(), cuts[0])))
        high = max(high, values[values >= cuts[-1]].min(initial=max(values.max(), cuts[-1])))
    if high - low < 1e-300:
        return None
    sizes = abs(np.clip(values, low, high))
    unit = np.quantile(sizes[sizes > 0], 0.1, method="nearest") if sizes.any() else math.inf
    are_cuts_crowded = len(cuts) > 2 and np.median(cuts) - low < (high - low) / 10
    is_skewed = upper - lower < (high - low) / 4 or are_cuts_crowded
    is_logarithmic = is_skewed and 1e-200 * high < unit < high / 50
    bare = ChartScale(low, high, float(unit) if is_logarithmic else None)
    first, last = bare.bend(np.array([low, high]))
    start, width, n_bins = _bins(bare.bend(values) - first, last - first)
    return ChartScale(low, high, bare.unit, first + start, width, n_bins)


def _bins(values: Floats, span: float) -> tuple[float, float, int]:
    """Start, width and number. A bin holds whole steps of rounded data, lest bars alternate."""
    wanted = min(max(2 * math.isqrt(len(values)), 24), _MOST_BINS)
    step = max(float(np.diff(np.unique(values)).min(initial=span)), span * 1e-6)
    width = step * math.ceil(round(span / wanted / step, 6))
    return -step / 2, width, int(round((span + step / 2) / width, 6)) + 1


def _outline(tops: Ints) -> str:
    ends = np.flatnonzero(np.diff(tops, append=-1))
    return f"M0 {HEIGHT}{''.join(f'V{HEIGHT - tops[end]}H{end + 1}' for end in ends)}V{HEIGHT}z"


def _spaced(places: list[float], labels: list[str]) -> list[tuple[float, str]]:
    spaced, taken = [], -0.04
    for place, label in zip(places, labels, strict=True):
        half = _CHARACTER_WIDTH * (len(label) + 1) / 2
        fits = taken <= place - half and place + half <= 1.04
        spaced.append((place, label if fits else ""))
        taken = place + half if fits else taken
    return spaced
