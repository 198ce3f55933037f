"""A predictor for each column that has blanks, and the first guesses that they share."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import BLANK
from roughbayes.filling.coordinates import Guess, is_blank, scale_of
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
_ROWS_FOR_SHARES = 5000
_LEAST_SURPRISE = 5  # so many more blanks have a chance under exp(−5)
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
    def learn(cls, sample: ColumnSample, positions: Sequence[int], for_any_blank: bool) -> Filler:
        """For those of some attributes that have a value in the sample.

        They learn for the sample's own patterns of blanks, unless they are `for_any_blank`.
        """
        positions = [at for at in positions if len(sample.known_rows(at))]
        if not positions:
            return cls(sample.scheme, (), {}, {})
        each = in_threads if len(sample.weights) > _ROWS_FOR_THREADS else map
        with one_thread():
            training = _Training(sample, for_any_blank)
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
    def __init__(self, sample: ColumnSample, for_any_blank: bool) -> None:
        self._sample, columns = sample, sample.columns
        self._for_any_blank, self._blank = for_any_blank, np.array(list(map(is_blank, columns)))
        scales = list(map(scale_of, sample.scheme.columns, columns, strict=True))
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
        kin = self._sample.kin(at)
        return [other for other in order if other not in kin][:_MOST_READ]

    def fit(self, at: int, read: Sequence[int]) -> Predictor:
        sample, rows = self._sample, self._sample.known_rows(at)
        hidden = {} if self._for_any_blank else blanks_to_imitate(self._blank, at, rows)
        hidden |= dict.fromkeys(sample.kin(at), np.ones(len(rows), bool))
        guesses: dict[int, Guess] = {}
        for circle in (own for own in self.circles if not hidden.keys().isdisjoint(own.scales)):
            some = {other: sample.columns[other][rows] for other in circle.scales}
            for other in hidden.keys() & some.keys():
                some[other][hidden[other]] = np.nan if some[other].dtype.kind == "f" else BLANK
            guesses |= circle.guess(some, self._folds[rows])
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


def blanks_to_imitate(blank: Mask, at: int, rows: Ints) -> dict[int, Mask]:
    """Cells to hide in the rows that have one column, to make them like the rows that lack it.

    Cells often go missing together. Without this, the errors and intervals would be those of rows
    with far more to go on. `blank` has the shape (columns, rows).
    """
    from scipy.special import rel_entr

    lacking = blank[:, np.flatnonzero(blank[at])[:_ROWS_FOR_SHARES]]
    if not (n_lacking := lacking.shape[1]):
        return {}
    some = rows[:_ROWS_FOR_SHARES]
    wanted, usual = lacking.mean(axis=1), (blank[:, some].sum(axis=1) + 0.5) / (len(some) + 1)
    surprise = n_lacking * (rel_entr(wanted, usual) + rel_entr(1 - wanted, 1 - usual))
    random = np.random.default_rng(0)
    models, draws = random.integers(n_lacking, size=len(rows)), random.random(len(rows))
    return {
        other: lacking[other, models] & (draws * wanted[other] * (1 - usual[other]) < excess)
        for other, excess in enumerate((wanted - usual).tolist())
        if other != at and excess > 0 and surprise[other] > _LEAST_SURPRISE
    }
