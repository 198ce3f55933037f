"""Which parts of a date say something about the decision, beyond the date's own trend."""

from collections.abc import Iterator

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.parts import Part, part_numbers
from roughbayes.spelling import DAY
from roughbayes.system.relevance import Relevance, in_cells, less_means, sums_by, surprise

_SHORTEST: dict[Part, float] = {"month": 300 * DAY, "weekday": 13 * DAY, "hour": 2 * DAY}
_MANY_CYCLES = 4
_LEAST_Z = 2.6
_TREND_BINS = 48


def telling_parts(column: Column, values: Floats, relevance: Relevance) -> Iterator[Part]:
    """A part is tried once the dates have run through its cycle."""
    rows = np.flatnonzero(np.abs(values) < 1e13)
    moments = values[rows]
    for part, shortest in _SHORTEST.items():
        if not len(rows) or np.ptp(moments) < shortest:
            continue
        cells = part_numbers(part, moments, column.format)
        if cells.min() < cells.max() and (
            _tells(part, cells, moments, relevance.outcomes[:, rows])
            or _tells(part, cells, moments, relevance.residuals[:, rows])
        ):
            yield part


def repeated_parts(values: Floats) -> list[Part]:
    """Those whose cycle comes so often that the date's own curve could not follow it."""
    moments = values[np.abs(values) < 1e13]
    span = np.ptp(moments) if len(moments) else 0
    return [part for part, shortest in _SHORTEST.items() if span > _MANY_CYCLES * shortest]


def _tells(part: Part, cells: Ints, moments: Floats, outcomes: Floats) -> bool:
    if part == "month":  # a drift through one year would pass for a season
        return surprise(cells, _less_drift(in_cells(moments, _TREND_BINS), outcomes)) > _LEAST_Z
    n_bins = int(
        np.clip(np.ptp(moments) / _SHORTEST[part] / 2, 1, min(_TREND_BINS, len(cells) / 20 + 1))
    )
    outcomes = less_means(in_cells(moments, n_bins), outcomes)
    if part == "weekday":  # the rows of one day share whatever else happened on it
        _, first, days = np.unique(moments // DAY, return_index=True, return_inverse=True)
        sums, sizes = sums_by(days, outcomes)
        cells, outcomes = cells[first], sums / np.sqrt(sizes)
    return surprise(cells, outcomes) > _LEAST_Z


def _less_drift(bins: Ints, outcomes: Floats) -> Floats:
    """Less the rising or the falling curve over the bins that fits each outcome best."""
    bins = np.unique(bins, return_inverse=True)[1]
    sums, sizes = sums_by(bins, outcomes)
    curves = (
        max(_rising(own, sizes), -_rising(-own, sizes), key=lambda c: sizes @ c**2) for own in sums
    )
    return outcomes - np.array(list(curves)).take(bins, axis=1)


def _rising(sums: Floats, sizes: Ints) -> Floats:
    """Isotonic regression: at each bin, the greatest over starts of the least mean over ends."""
    totals, rows = np.r_[0, sums.cumsum()], np.r_[0, sizes.cumsum()]
    means = (totals[1:] - totals[:-1, None]) / np.maximum(rows[1:] - rows[:-1, None], 1)
    least = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
    return np.where(np.triu(np.ones(least.shape, bool)), least, -np.inf).max(axis=0)
