"""All that differs between predicting a number, two classes and many.

Scores have the shape (scores, rows). A number and two classes need one score for each row.
"""

from abc import ABC, abstractmethod
from copy import copy
from typing import Self

import numpy as np

from roughbayes.arrays import Array, Floats, Ints

REAL = np.float32


class Loss(ABC):
    """The negative log-likelihood of some weighted rows."""

    centre, unit = 0.0, 1.0
    """What a score of 0 stands for, and a step of 1."""
    noise = 1.0
    """The variance that a residual is measured against."""
    first_ridge = 2.0
    """The ridge on a curve's weights, before the table has had its say."""
    shrink = 1.0
    """What a cell's rows are weighed against, in the units of their curvature times the noise."""
    is_quadratic = False

    def __init__(self, truth: Array, weights: Floats) -> None:
        self.truth, self.weights = truth.astype(REAL), weights.astype(REAL)
        self.mean = (truth @ weights / weights.sum())[:, None].astype(REAL)

    def take(self, rows: Array | slice, scale: float = 1.0) -> Self:
        """Some of the rows, with their weights scaled."""
        some = copy(self)
        some.truth, some.weights = self.truth[:, rows], self.weights[rows] * REAL(scale)
        return some

    def slope(self, scores: Floats) -> tuple[Floats, Floats]:
        """The weighted residual, which is the loss's slope turned round; and the expected truth."""
        expected = self.expected(scores)
        return (self.truth - expected) * (self.weights / REAL(self.noise)), expected

    @property
    def start(self) -> Floats:
        """The scores of a row of which nothing is known."""
        return self.link(self.mean)

    @abstractmethod
    def expected(self, scores: Floats) -> Floats: ...

    @abstractmethod
    def link(self, expected: Floats) -> Floats:
        """Scores that give this expected truth."""

    @abstractmethod
    def value(self, scores: Floats) -> float: ...

    def curvature(self, expected: Floats) -> Floats:
        """The weighted second derivative along each score alone."""
        return expected * (1 - expected) * self.weights

    def whitened(self, changes: Floats, expected: Floats) -> Floats:
        """Changes of the scores, scaled so that their dot products are second derivatives."""
        return changes * np.sqrt(self.curvature(expected))

    def mean_scores(self, sums: Floats, weights: Floats, strength: float) -> Floats:
        """The scores for a mean of the truth, drawn towards the mean of all rows; less `start`."""
        weights = np.maximum(weights, 0)
        if not self.is_quadratic:  # after a row's share is taken off, rounding may be left
            sums = np.minimum(np.maximum(sums, 0), weights)
        means = (sums + REAL(strength) * self.mean) / (weights + REAL(strength))
        return self.link(means) - self.start

    @abstractmethod
    def by_class(self, scores: Floats) -> Floats:
        """Changes of the scores as they are kept: one for each class, or in the number's units."""

    def settle_noise(self, scores: Floats, rows_spent: float = 0.0) -> None:  # noqa: B027
        """Learn the noise from the residuals, if the loss has any to learn."""


class Squared(Loss):
    """For a number, which is first brought to a mean of 0 and a variance of 1."""

    noise, first_ridge, shrink, is_quadratic = 0.3, 30.0, 5.0, True

    def __init__(self, numbers: Floats, weights: Floats) -> None:
        size = float(abs(numbers).max()) or 1.0  # so that no square overflows or vanishes
        mean = np.average(numbers / size, weights=weights)
        deviations = numbers / size - mean
        spread = np.sqrt(np.average(deviations**2, weights=weights)) or 1.0
        self.centre, self.unit = float(mean * size), float(spread * size)
        super().__init__((deviations / spread)[None], weights)

    def expected(self, scores: Floats) -> Floats:
        return scores

    def link(self, expected: Floats) -> Floats:
        return expected

    def value(self, scores: Floats) -> float:
        return float(((self.truth - scores) ** 2 * self.weights).sum(dtype=float)) / 2 / self.noise

    def by_class(self, scores: Floats) -> Floats:
        return scores.astype(float) * self.unit

    def curvature(self, expected: Floats) -> Floats:
        return (self.weights / REAL(self.noise))[None]

    def settle_noise(self, scores: Floats, rows_spent: float = 0.0) -> None:
        n_rows = float(self.weights.sum())
        squares = 2 * self.noise * self.value(scores)
        self.noise = max(squares / max(n_rows - rows_spent, n_rows / 10), 1e-6)


class Logistic(Loss):
    """For two classes. The score is the log-odds of the second."""

    def __init__(self, decisions: Ints, weights: Floats) -> None:
        super().__init__(decisions[None], weights)
        self.mean = ((decisions @ weights + 1) / (weights.sum() + 2)).astype(REAL).reshape(1, 1)

    def expected(self, scores: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.clip(scores, -15, 15)))

    def link(self, expected: Floats) -> Floats:
        expected = expected.clip(1e-7, 1 - 1e-7)
        return np.log(expected / (1 - expected))

    def by_class(self, scores: Floats) -> Floats:
        return np.concatenate([np.zeros(scores.shape), scores])

    def value(self, scores: Floats) -> float:
        losses = np.log1p(np.exp(-abs(scores))) + np.maximum(scores, 0) - self.truth * scores
        return float((losses * self.weights).sum(dtype=float))


class Softmax(Loss):
    """For more classes, with a score for each."""

    def __init__(self, decisions: Ints, n_classes: int, weights: Floats) -> None:
        super().__init__(decisions == np.arange(n_classes)[:, None], weights)
        counts = np.bincount(decisions, weights, n_classes) + 1
        self.mean = (counts / counts.sum()).astype(REAL)[:, None]

    def expected(self, scores: Floats) -> Floats:
        odds = np.exp(np.maximum(scores - scores.max(axis=0), -30))  # denormal numbers are slow
        odds /= odds.sum(axis=0)
        return odds

    def link(self, expected: Floats) -> Floats:
        logs = np.log(expected)
        return logs - logs.mean(axis=0)

    def by_class(self, scores: Floats) -> Floats:
        return scores.astype(float)

    def value(self, scores: Floats) -> float:
        own = (self.expected(scores) * self.truth).sum(axis=0)
        return -float((np.log(own) * self.weights).sum(dtype=float))

    def whitened(self, changes: Floats, expected: Floats) -> Floats:
        centred = changes - np.einsum("...kn,kn->...n", changes, expected)[..., None, :]
        centred *= np.sqrt(expected * self.weights)
        return centred


def class_loss(decisions: Ints, n_classes: int, weights: Floats) -> Loss:
    return (
        Logistic(decisions, weights) if n_classes == 2 else Softmax(decisions, n_classes, weights)
    )
