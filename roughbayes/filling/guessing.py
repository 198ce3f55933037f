"""A first guess at all the blanks of a row at once, from Gaussians over related columns.

The predictor of one column reads the others with these guesses in their blanks. In training, they
are made without that column and without the row itself, just as they are for a real blank.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.filling.coordinates import Guess, Scale
from roughbayes.filling.gaussians import MOST_AXES, Gaussians

_N_FOLDS = 4
_ROWS_FOR_GAUSSIANS = 4000
ROWS_FOR_TIES = 3000


@dataclass(frozen=True, eq=False)
class Circle:
    """Related columns, and for each fold of the rows a mixture that was fitted without it."""

    scales: dict[int, Scale]
    """By the position of each column."""
    mixtures: tuple[Gaussians, ...]

    @classmethod
    def fit(cls, scales: dict[int, Scale], columns: Sequence[Array], folds: Ints) -> Circle:
        some = slice(2 * _ROWS_FOR_GAUSSIANS)
        points = _points(scales, {at: columns[at][some] for at in scales})
        # Each starts from other rows, so that their mean is better than any one of them.
        trainings = (
            np.roll(points[folds[some] != fold], -fold * MOST_AXES, axis=0)[:_ROWS_FOR_GAUSSIANS]
            for fold in range(_count_folds(len(folds)))
        )
        return cls(scales, tuple(map(Gaussians.fit, trainings)))

    def guess(self, columns: Mapping[int, Array], folds: Ints | None = None) -> dict[int, Guess]:
        """For new rows, by all the mixtures. Training rows, with their `folds`, each get one."""
        points = _points(self.scales, columns)
        means, variances = np.zeros((2, *points.shape))
        for fold, mixture in enumerate(self.mixtures):
            rows = slice(None) if folds is None else np.flatnonzero(folds == fold)
            for total, own in zip((means, variances), mixture.complete(points[rows]), strict=True):
                total[rows] += own / len(self.mixtures) if folds is None else own
        ends = np.cumsum([scale.n_axes for scale in self.scales.values()])
        return {
            at: scale.guess(columns[at], means[:, axes], variances[:, axes])
            for (at, scale), end in zip(self.scales.items(), ends, strict=True)
            for axes in [slice(end - scale.n_axes, end)]
        }


def assign_folds(subjects: Ints) -> Ints:
    return subjects % _count_folds(len(subjects))


def column_ties(scales: Sequence[Scale], columns: Sequence[Array]) -> Floats:
    """For each two columns, the greatest correlation between an axis of each."""
    some = {at: values[:ROWS_FOR_TIES] for at, values in enumerate(columns)}
    points = np.nan_to_num(_points(dict(enumerate(scales)), some)).astype(np.float32)
    points /= np.linalg.norm(points, axis=0) + 1e-9
    starts = np.cumsum([0, *(scale.n_axes for scale in scales[:-1])])
    by_column = (abs(own.T @ points).max(axis=0) for own in np.split(points, starts[1:], axis=1))
    return np.array([np.maximum.reduceat(own, starts) for own in by_column])


def related_groups(scales: Sequence[Scale], ties: Floats) -> Iterator[dict[int, Scale]]:
    """All the columns, in groups that one mixture can hold. Most tables make a single group."""
    is_left = np.ones(len(scales), bool)
    overall = (ties**2).sum(axis=1)
    while is_left.any():
        group, room, pull = {}, MOST_AXES, overall * 1e-6
        while is_left.any():
            at = int(np.where(is_left, pull, -1).argmax())
            if (room := room - scales[at].n_axes) < 0:
                break
            group[at], is_left[at], pull = scales[at], False, pull + ties[at] ** 4
        yield group


def _count_folds(n_rows: int) -> int:
    """Each mixture adds to the time for every blank, and a long table needs only two."""
    return _N_FOLDS if n_rows < 2 * _ROWS_FOR_GAUSSIANS else 2


def _points(scales: Mapping[int, Scale], columns: Mapping[int, Array]) -> Floats:
    return np.hstack([scale.points(columns[at]) for at, scale in scales.items()])
