"""Which attributes, and which combinations of them, are worth a closer look."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.axes import Axes, cells_of
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.losses import REAL
from roughbayes.inference import chi_squared_deviate, normal_tail

_MOST_ROWS = 5000
_MOST_DIRECTIONS = 6
_MOST_ATTRIBUTES = 200
_FALSE_SHARE = 0.1


def telling_attributes(lesson: Lesson) -> list[int]:
    """All the attributes; or in a wide table, the best of those that say more alone than chance.

    Merely taking the best would pick out lucky ones, which no leaving out of rows can then unmask.
    The test is Benjamini and Hochberg's, on Pearson's statistic.
    """
    n_attributes = len(lesson.attributes)
    if n_attributes <= _MOST_ATTRIBUTES:
        return list(range(n_attributes))
    loss, axes = lesson.loss, Axes(lesson)
    deviations = (loss.truth - loss.mean) * loss.weights
    variances = (deviations * (loss.truth - loss.mean)).sum(axis=1) / loss.weights.sum() + 1e-12
    n_free = max(len(deviations) - 1, 1)
    surprise = np.empty(n_attributes)
    for at in range(n_attributes):
        groups = axes.get(at, 3).rows
        rows = np.bincount(groups, loss.weights)
        sums = np.array([np.bincount(groups, own)[rows > 0] for own in deviations])
        statistic = (sums**2 / rows[rows > 0] / variances[:, None]).sum() * n_free / len(sums)
        freedom = max(sums.shape[1] - 1, 1) * n_free
        surprise[at] = chi_squared_deviate(statistic / freedom, freedom)
    order = np.argsort(-surprise, kind="stable")
    chances = np.array([normal_tail(z) for z in surprise[order]])
    passed = np.flatnonzero(chances <= _FALSE_SHARE * np.arange(1, n_attributes + 1) / n_attributes)
    return sorted(order[: min(passed.max(initial=-1) + 1, _MOST_ATTRIBUTES)].tolist())


class Screen:
    """Matches combinations of attributes against a residual, on coarse cells and a few rows."""

    def __init__(self, axes: Axes, residual: Floats, random: np.random.Generator) -> None:
        rows, residual = _telling_rows(residual, random)
        if len(residual) > 1:  # the classes' residuals add up to 0, so one direction is empty
            directions = np.linalg.eigh(residual @ residual.T)[1][:, 1:]
            residual = directions[:, -_MOST_DIRECTIONS:].T @ residual
        attributes = axes.lesson.attributes
        self._axes = [axes.get(at, 2 + a.attribute.is_ordered) for at, a in enumerate(attributes)]
        self._groups = [axis.rows[rows] for axis in self._axes]
        self._floor = 0.1 / axes.lesson.loss.noise
        # The last group of each axis, for unknown, takes no part.
        sizes = [axis.size - 1 for axis in self._axes]
        self._starts = np.cumsum([0, *sizes[:-1]])
        marks = np.repeat(np.array(self._groups).T, sizes, axis=1)
        marks = marks == np.concatenate([np.arange(size, dtype=marks.dtype) for size in sizes])
        addends = np.vstack([residual, (residual**2).sum(axis=0)]).T
        self._spread = addends[:, :, None] * marks.astype(REAL)[:, None]

    def best(self, parents: Sequence[tuple[int, ...]]) -> Iterator[tuple[int, ...]]:
        """Each parent with one more attribute, those whose cells best match the residual first."""
        n_rows, n_sums, _ = self._spread.shape
        found, starts = np.empty((len(parents), n_rows), np.int32), [0]
        for parent, row in zip(parents, found, strict=True):
            cells = cells_of([self._axes[at] for at in parent], [self._groups[at] for at in parent])
            numbers = np.cumsum(np.bincount(cells) > 0)  # most cells are empty
            row[:] = numbers.take(cells) + (starts[-1] - 1)
            starts.append(starts[-1] + int(numbers[-1]))
        members = sparse.csc_array(
            (np.ones(found.size, REAL), found.T.ravel(), np.arange(n_rows + 1) * len(parents)),
            (starts[-1], n_rows),
        )
        sums = (members @ self._spread.reshape(n_rows, -1)).reshape(starts[-1], n_sums, -1)
        squares, variance = np.einsum("ckg,ckg->cg", sums[:, :-1], sums[:, :-1]), sums[:, -1]
        excess = (squares - variance) / (variance + self._floor)
        excess = np.add.reduceat(np.add.reduceat(excess, starts[:-1]), self._starts, axis=1)
        for best in np.argsort(-excess, axis=None, kind="stable").tolist():
            number, added = divmod(best, len(self._axes))
            if added not in parents[number]:
                yield tuple(sorted((*parents[number], added)))


def _telling_rows(residual: Floats, random: np.random.Generator) -> tuple[Ints | slice, Floats]:
    """Rows drawn in proportion to their residuals, so that a rare class is not lost among them."""
    if residual.shape[1] <= _MOST_ROWS:
        return slice(None), residual
    sizes = np.sqrt(np.einsum("kn,kn->n", residual, residual)) + 1e-12
    chance = sizes * (_MOST_ROWS / sizes.sum())
    rows = np.flatnonzero(random.random(len(sizes), REAL) < chance)
    return rows, residual[:, rows] / np.minimum(chance[rows], 1)
