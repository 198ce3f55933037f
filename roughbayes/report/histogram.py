"""A measured column's distribution, stacked by decision class, with its cuts."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.system.attribute import Attribute

HEIGHT = 100
_FEWEST_BINS = 6  # with fewer, the table of classes says as much
_MOST_BINS = 48
_TAIL = 0.005
_CHARACTER_WIDTH = 0.02  # of the chart's, at its narrowest


@dataclass(frozen=True)
class Histogram:
    n_bins: int
    outlines: list[tuple[int, str]]
    """A decision class and an SVG path. Each is painted over the one before."""
    cuts: list[tuple[float, str]]
    """A place from 0 to 1, and a label if there is room for one."""
    is_logarithmic: bool


def histogram(attribute: Attribute, values: Floats, layers: Ints) -> Histogram | None:
    """`layers` is each row's colour. The farthest values are counted in the end bars."""
    drawable = abs(values) < 1e300
    values, layers = values[drawable], layers[drawable]
    cuts = [cut for cut in attribute.cuts if abs(cut) < 1e300]
    if not len(values):
        return None
    low, lower, upper, high = np.quantile(values, [_TAIL, 0.15, 0.85, 1 - _TAIL], method="nearest")
    if cuts:  # widened to real values beyond the cuts, so that bins stay in step with the data
        low = min(low, values[values < cuts[0]].max(initial=min(values.min(), cuts[0])))
        high = max(high, values[values >= cuts[-1]].min(initial=max(values.max(), cuts[-1])))
    if high - low < 1e-300:
        return None
    scaled, places = np.clip(values, low, high), np.array([low, high, *cuts])
    sizes = abs(scaled[scaled != 0])
    unit = np.quantile(sizes, 0.1, method="nearest") if len(sizes) else math.inf
    is_logarithmic = upper - lower < (high - low) / 4 and 1e-200 * high < unit < high / 50
    if is_logarithmic:
        scaled, places = np.arcsinh(scaled / unit), np.arcsinh(places / unit)

    start, width, n_bins = _bins(scaled - places[0], places[1] - places[0])
    if n_bins < _FEWEST_BINS:
        return None
    start += places[0]
    bins = np.minimum(((scaled - start) / width).round(6).astype(int), n_bins - 1)
    counts = np.zeros((layers.max() + 1, n_bins), int)
    np.add.at(counts, (layers, bins), 1)
    tops = -(-HEIGHT * counts.cumsum(axis=0) // counts.sum(axis=0).max())
    outlines = [(int(k), _outline(tops[k])) for k in np.flatnonzero(counts.any(axis=1))[::-1]]
    shares = ((places[2:] - start) / (width * n_bins)).round(6).tolist()
    labelled = _spaced(shares, [attribute.column.show(cut) for cut in cuts])
    return Histogram(n_bins, outlines, labelled, bool(is_logarithmic))


def _bins(values: Floats, span: float) -> tuple[float, float, int]:
    """Start, width and number. A bin holds whole steps of rounded data, lest bars alternate."""
    wanted = min(max(2 * math.isqrt(len(values)), 24), _MOST_BINS)
    step = max(np.diff(np.unique(values)).min(initial=span), span * 1e-6)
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
