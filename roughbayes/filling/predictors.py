"""The predictor of one column from some others: curves and grids, with how sure they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.bayes.intervals import error_ends
from roughbayes.bayes.knots import Ruled
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.losses import Loss, Squared, class_loss
from roughbayes.bayes.weighted import fit_lesson
from roughbayes.columns.column import Column
from roughbayes.filling.coordinates import Guess
from roughbayes.filling.rounder import Rounder
from roughbayes.scoring.adding import Adder
from roughbayes.scoring.decisions import softmax
from roughbayes.scoring.omissions import Omissions
from roughbayes.scoring.placing import Placer
from roughbayes.scoring.tables import Fitted
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

MOST_OPTIONS = 200
_MOST_SCORES = 300_000  # rows × levels
# Grids that are chosen among many on few rows gain nothing, and flatter the left-out figures.
_ROWS_FOR_GRIDS, _ROWS_FOR_EACH_COLUMN = 2000, 60
_FEWEST_FOR_INTERVAL = 19  # the range of so many values holds the next nine times in ten
_EVEN_ROWS = 10  # how strongly the two predictions of a number are held to equal shares
_LEAST_GAIN = 0.05
_A_NUMBER = Attribute(Column("", "numeric"), ("",))


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows in which the column to predict is known."""

    attributes: Sequence[Attribute]
    columns: Sequence[Array]
    truth: Array
    weights: Floats
    subjects: Ints | None = None

    def first(self, n_rows: int) -> Examples:
        subjects = None if self.subjects is None else self.subjects[:n_rows]
        columns = [values[:n_rows] for values in self.columns]
        return Examples(
            self.attributes, columns, self.truth[:n_rows], self.weights[:n_rows], subjects
        )


class Answers(NamedTuple):
    """Values, as the column reads them. A level has its probability, and a number its interval."""

    values: Array
    probability: Floats | None = None
    low: Floats | None = None
    high: Floats | None = None


class LeftOutError(NamedTuple):
    """On rows that were left out: the share wrong, or a number's root mean square error."""

    error: float
    baseline_error: float
    """That of the mode, or of the mean."""
    n_rows: int

    @property
    def is_weak(self) -> bool:
        """Whether it gains little on that, or no more than so few rows might by chance."""
        return self.error > (1 - max(_LEAST_GAIN, self.n_rows**-0.5)) * self.baseline_error


@dataclass(frozen=True, eq=False)
class _Tables:
    """One fit of curves and grids. Scores have the shape (classes, rows), or (1, rows)."""

    fitted: Fitted

    @classmethod
    def fit(cls, examples: Examples, loss: Loss, interactions: bool) -> tuple[_Tables, Floats]:
        """With the examples' left-out scores."""
        ruled = [
            Ruled.by_values(attribute, values)
            if attribute.column.is_measured
            else Ruled.by_classes(attribute, attribute.encode(values))
            for attribute, values in zip(examples.attributes, examples.columns, strict=True)
        ]
        ruled = ruled or [Ruled.by_values(_A_NUMBER, np.full(len(examples.truth), np.nan))]
        interactions &= len(examples.truth) >= min(
            _ROWS_FOR_EACH_COLUMN * len(ruled), _ROWS_FOR_GRIDS
        )
        fitted, left_out = fit_lesson(Lesson(ruled, loss, examples.subjects), interactions)
        return cls(fitted), left_out.astype(float)

    def scores(self, columns: Sequence[Array], n_rows: int) -> Floats:
        placer, adder = self._readers
        totals = adder.totals(placer.values(columns or [None], {}, n_rows)).T
        is_number = len(self.fitted.bands[0].start) == 1
        return totals if is_number else np.vstack([np.zeros(n_rows), totals])

    @cached_property
    def _readers(self) -> tuple[Placer, Adder]:
        attributes = tuple(ruler.attribute for ruler in self.fitted.rulers)
        no_omissions = Omissions(Scheme(attributes, _A_NUMBER), (), {})
        return Placer(self.fitted, no_omissions), Adder(self.fitted, self.fitted.bands[0])


@dataclass(frozen=True, eq=False)
class LevelPredictor:
    """For levels, and for a number that has two values."""

    tables: _Tables
    options: Array
    """The values that it chooses from. One more class, if there is one, is for all others."""
    quality: LeftOutError

    @classmethod
    def fit(cls, examples: Examples) -> LevelPredictor:
        values, which = np.unique(examples.truth, return_inverse=True)
        counts = np.bincount(which, examples.weights)
        if values.dtype.kind != "f":
            counts[values < 0] = 0  # levels that the column does not list cannot be written
        common = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_OPTIONS)]
        classes = np.full(len(values), len(common))
        classes[common] = np.arange(len(common))
        n_classes = max(classes.max() + 1, 2)
        some = replace(examples, truth=classes[which]).first(max(_MOST_SCORES // n_classes, 3000))
        tables, left_out = _Tables.fit(some, class_loss(some.truth, n_classes, some.weights), True)
        error, baseline = (
            float(np.average(some.truth != chosen, weights=some.weights))
            for chosen in (left_out[: len(common)].argmax(axis=0), 0)
        )
        return cls(tables, values[common], LeftOutError(error, baseline, len(some.truth)))

    def probabilities(self, columns: Sequence[Array], n_rows: int) -> Floats:
        """Shape (options, rows)."""
        return softmax(self.tables.scores(columns, n_rows))[: len(self.options)]

    def answer(self, columns: Sequence[Array], n_rows: int, guess: Guess | None = None) -> Answers:
        step, chosen, surest = _MOST_SCORES * 10 // len(self.options), [], []
        for start in range(0, n_rows, step):
            block = [values[start : start + step] for values in columns]
            probabilities = self.probabilities(block, min(step, n_rows - start))
            chosen.append(probabilities.argmax(axis=0))
            surest.append(probabilities.max(axis=0))
        return Answers(self.options[np.concatenate(chosen)], np.concatenate(surest))


@dataclass(frozen=True, eq=False)
class NumberPredictor:
    """For numbers and dates. A first guess, where there is one, has a share in the answer.

    The interval is conformal: a second fit says how large a row's error tends to be, and the
    left-out errors, measured in those sizes, say how far the interval must reach. Both
    fits see the column as running from 0 to 1.
    """

    tables: _Tables
    guess_share: float
    sizes: _Tables
    least_size: float
    reach: tuple[float, float]
    rounder: Rounder
    quality: LeftOutError

    @classmethod
    def fit(cls, column: Column, examples: Examples, guess: Guess | None) -> NumberPredictor:
        rounder, weights = Rounder.of(column, examples.truth), examples.weights
        truth, guess = rounder.relative(examples.truth), _relative(guess, rounder)
        loss = Squared(truth, weights)
        tables, (left_out,) = _Tables.fit(examples, loss, True)
        share = 0.0
        if guess is not None:
            share = _best_share(truth - left_out.clip(0, 1), truth - guess.values)
        left_out = _blend(left_out, guess, share)
        errors = truth - left_out

        # A left-out prediction moves against its row's own value, and so would give its error away.
        fitted = _blend(tables.scores(examples.columns, len(truth))[0], guess, share)
        clues = _size_clues(fitted, examples.columns, guess)
        attributes = [_A_NUMBER, *(examples.attributes if guess is None else [_A_NUMBER])]
        roots = np.sqrt(abs(errors))  # so that a few large errors do not rule the fit
        of_sizes = replace(examples, attributes=attributes, columns=clues)
        sizes, (usual,) = _Tables.fit(of_sizes, Squared(roots, weights), False)
        least = float(roots.mean()) / 5 or 1.0
        reach = _reach(errors / np.maximum(usual, least) ** 2, weights)

        errors = truth - rounder.relative(rounder.round(rounder.absolute(left_out)))
        error = float(np.sqrt(np.average(errors**2, weights=weights)))
        quality = LeftOutError(error * rounder.width, loss.unit * rounder.width, len(truth))
        return cls(tables, share, sizes, least, reach, rounder, quality)

    def answer(self, columns: Sequence[Array], n_rows: int, guess: Guess | None = None) -> Answers:
        rounder, guess = self.rounder, _relative(guess, self.rounder)
        middle = _blend(self.tables.scores(columns, n_rows)[0], guess, self.guess_share)
        roots = self.sizes.scores(_size_clues(middle, columns, guess), n_rows)[0]
        below, above = (
            middle + end * np.maximum(roots, self.least_size) ** 2 for end in self.reach
        )
        values = rounder.round(rounder.absolute(middle))
        low = rounder.round(rounder.absolute(below), "up")
        high = rounder.round(rounder.absolute(above), "down")
        return Answers(values, None, np.minimum(low, values), np.maximum(high, values))


type Predictor = LevelPredictor | NumberPredictor


def fit_predictor(column: Column, examples: Examples, guess: Guess | None = None) -> Predictor:
    """`guess` has a first guess at the column in each of the examples, made without its value."""
    if column.is_measured and len(np.unique(examples.truth)) > 2:
        return NumberPredictor.fit(column, examples, guess)
    return LevelPredictor.fit(examples)


def _best_share(errors: Floats, other_errors: Floats) -> float:
    """The share of the other of two predictions that makes the least squared error."""
    apart = errors - other_errors
    pull = _EVEN_ROWS * min(errors @ errors, other_errors @ other_errors) / len(errors) + 1e-30
    return float(np.clip((errors @ apart + pull) / (apart @ apart + 2 * pull), 0, 1))


def _relative(guess: Guess | None, rounder: Rounder) -> Guess | None:
    if guess is None or guess.spreads is None:
        return None
    return Guess(rounder.relative(guess.values), guess.spreads / rounder.width)


def _blend(scores: Floats, guess: Guess | None, share: float) -> Floats:
    numbers = scores.clip(0, 1)
    return numbers if guess is None else numbers + share * (guess.values - numbers)


def _size_clues(numbers: Floats, columns: Sequence[Array], guess: Guess | None) -> list[Array]:
    """A guess's spread sums up all the columns, and which of them are blank."""
    return [numbers, *(columns if guess is None or guess.spreads is None else [guess.spreads])]


def _reach(errors: Floats, weights: Floats) -> tuple[float, float]:
    return error_ends(errors, weights) if len(errors) >= _FEWEST_FOR_INTERVAL else (-np.inf, np.inf)
