"""Where the training rows lie along a measured attribute, for drawing effects and for flips."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.columns.column import Column
from roughbayes.scoring.tables import Ruler

_MOST_VALUES = 40
_ROWS_FOR_VALUES = 2000
_UNITS_OF_TIME = np.array([1, 60, 900, 3600, 86_400])


@dataclass(frozen=True, eq=False)
class Landmarks:
    ends: Floats
    """Where the ruler's steps begin and end, within the training range."""
    rows: Floats
    """The training rows in each step. Those of a class are shared out as the sample's are."""
    values: Floats
    """Some round values, rising. Where real rows have round values, they are those."""

    def ranks(self, values: Any) -> Floats:
        """About what share of the rows lies below each value."""
        return np.interp(values, self.ends, self._shares_below)

    @cached_property
    def _shares_below(self) -> Floats:
        return np.r_[0, self.rows.cumsum()] / (self.rows.sum() or 1)


def find_landmarks(
    ruler: Ruler, counts: Floats, values: Floats | None = None, weights: Floats | None = None
) -> Landmarks | None:
    """From the table's rows as (levels, classes), and a sample's values. None if it has levels.

    Without `values`, the middle of each step stands in for its rows.
    """
    if not ruler.n_steps:
        return None
    column, codes = ruler.attribute.column, ruler.codes[: ruler.n_steps]
    ends = np.concatenate([[column.low], ruler.edges, [column.high]]).clip(column.low, column.high)
    if values is None:
        values, weights = np.r_[ends[0], ends[1:] / 2 + ends[:-1] / 2, ends[-1]], None
    rows = counts.sum(axis=1)[codes]
    if ruler.n_steps > ruler.attribute.n_classes:
        seen = np.bincount(ruler.places(values), weights, ruler.n_steps)[: ruler.n_steps] + 1e-9
        rows = (rows * seen / np.bincount(codes, seen)[codes]).round()
    return Landmarks(
        ends, rows, _round_values(ruler, values[:: len(values) // _ROWS_FOR_VALUES + 1])
    )


def _round_values(ruler: Ruler, values: Floats) -> Floats:
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if len(distinct) < 2:
        return distinct
    evenly = np.arange(_MOST_VALUES + 1) * (len(distinct) - 1) // _MOST_VALUES
    taken = np.union1d(evenly, distinct.searchsorted(ruler.attribute.cuts).clip(0, evenly[-1]))
    real, column = distinct[taken], ruler.attribute.column
    with np.errstate(all="ignore"):  # a value that overflows is left as it is
        gaps = np.diff(real)
        room = np.minimum(np.append(gaps, gaps[-1]), np.append(gaps[0], gaps))
        coarse, fine = _rounded(column, real, room), _rounded(column, real, room / 10)
    is_real = distinct.take(distinct.searchsorted(coarse), mode="clip") == coarse
    is_inside = (distinct[0] <= coarse) & (coarse <= distinct[-1])
    stays = ~is_real & ((real == fine) | (counts[taken] > 1) | ~np.isfinite(coarse))
    return np.unique(np.where(stays, real, coarse)[stays | is_inside] + 0.0)


def _rounded(column: Column, values: Floats, room: Floats) -> Floats:
    """Each to the largest round unit that fits in its `room`."""
    if column.is_time:
        unit = _UNITS_OF_TIME[_UNITS_OF_TIME[1:].searchsorted(room, "right")]
        return np.round(values / unit) * unit
    power = np.floor(np.log10(room) + 1e-9)
    factor = np.where(room >= 5 * 10**power, 5, 1)
    whole = np.round(values / 10**power / factor) * factor
    return np.where(power < 0, whole / 10**-power, whole * 10**power)  # the nearest double
