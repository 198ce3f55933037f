"""A predictor for each column that has blanks, and the first guesses that they share."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import BLANK
from roughbayes.filling.coordinates import scale_of
from roughbayes.filling.guessing import (
    ROWS_FOR_TIES,
    Circle,
    assign_folds,
    column_ties,
    related_groups,
)
from roughbayes.filling.predictors import Answers, Predictor, fit_predictor
from roughbayes.filling.sampling import ColumnSample
from roughbayes.fitting import one_thread
from roughbayes.reading.source import in_threads
from roughbayes.system.system import Scheme

_MOST_READ = 40  # columns, by the predictor of one
_ROWS_FOR_THREADS = 10_000  # threads only slow the short steps of a small table


@dataclass(frozen=True, eq=False)
class Filler:
    """It holds no rows, and a row's answers depend on that row alone."""

    scheme: Scheme
    circles: tuple[Circle, ...]
    predictors: dict[int, Predictor]
    """By the position of the attribute that each predicts."""
    read: dict[int, list[int]]
    """The positions that each of them reads."""

    @classmethod
    def learn(cls, sample: ColumnSample, positions: Sequence[int]) -> "Filler":
        """For those of some attributes that have a value in the sample."""
        positions = [at for at in positions if len(sample.known_rows(at))]
        if not positions:
            return cls(sample.scheme, (), {}, {})
        each = in_threads if len(sample.weights) > _ROWS_FOR_THREADS else map
        with one_thread():
            training = _Training(sample)
            read = {at: training.closest(at) for at in positions}
            fits = each(lambda at: training.fit(at, read[at]), positions)
            predictors = dict(zip(positions, fits, strict=True))
        return cls(sample.scheme, training.circles, predictors, read)

    def answers(
        self, columns: Sequence[Array], wanted: Mapping[int, Mask]
    ) -> Iterator[tuple[int, Ints, Answers]]:
        """Each position with wanted blanks, their rows, and what belongs in them."""
        if not (wanted := {at: mask for at, mask in wanted.items() if mask.any()}):
            return
        rows = np.flatnonzero(np.logical_or.reduce(list(wanted.values())))
        some = {at: values[rows] for at, values in enumerate(columns)}
        guesses = {at: own for circle in self.circles for at, own in circle.guess(some).items()}
        for at, mask in wanted.items():
            own = np.flatnonzero(mask[rows])
            others = [guesses[other].values[own] for other in self.read[at]]
            yield at, rows[own], self.predictors[at].answer(others, len(own), guesses[at].take(own))


class _Training:
    def __init__(self, sample: ColumnSample) -> None:
        self._sample, columns = sample, sample.columns
        scales = list(map(scale_of, sample.scheme.columns, columns))
        self._ties: Floats = column_ties(scales, columns)
        self._overall = (self._ties**2).sum(axis=1)
        subjects = np.arange(len(sample.weights)) if sample.subjects is None else sample.subjects
        self._folds = assign_folds(subjects)
        groups = related_groups(scales, self._ties)
        self.circles = tuple(Circle.fit(group, columns, self._folds) for group in groups)

    def closest(self, at: int) -> list[int]:
        """Choosing among ties that chance explains would flatter the left-out errors."""
        ties, n_rows = self._ties[at], min(len(self._folds), ROWS_FOR_TIES)
        is_clear = ties > (math.sqrt(2 * math.log(len(ties))) + 1) / math.sqrt(n_rows)
        order = np.lexsort((ties**2 - self._overall, -ties * is_clear)).tolist()
        return [other for other in order if other != at][:_MOST_READ]

    def fit(self, at: int, read: Sequence[int]) -> Predictor:
        sample, rows = self._sample, self._sample.known_rows(at)
        circle = next(circle for circle in self.circles if at in circle.scales)
        hidden = {other: sample.columns[other][rows] for other in circle.scales}
        hidden[at][:] = np.nan if hidden[at].dtype.kind == "f" else BLANK
        guesses = circle.guess(hidden, self._folds[rows])
        columns = [
            guesses[other].values if other in guesses else self._guessed[other][rows]
            for other in read
        ]
        attributes = [sample.scheme.attributes[other] for other in read]
        examples = sample.examples(at, rows, attributes, columns)
        return fit_predictor(sample.scheme.columns[at], examples, guesses[at])

    @cached_property
    def _guessed(self) -> dict[int, Array]:
        """A circle's guesses make no use of another's columns, so these serve all of those."""
        columns = dict(enumerate(self._sample.columns))
        guesses = (circle.guess(columns, self._folds) for circle in self.circles)
        return {at: guess.values for own in guesses for at, guess in own.items()}
