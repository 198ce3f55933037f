"""Non-negative weights for terms whose scores on each row were found without that row."""

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.losses import REAL, Loss

_JUDGED_SCORES, _FEWEST_ROWS = 60_000, 5000
_HESSIAN_SCORES = 12_000


class Stack:
    """Minimises loss + Σ ridge (weight − centre)² / 2 + Σ toll × weight, as terms are added."""

    def __init__(self, loss: Loss, room: int) -> None:
        self.loss = loss
        self.scores = loss.start + np.zeros_like(loss.truth)
        self.judging = slice(max(_JUDGED_SCORES // len(loss.truth), _FEWEST_ROWS))
        """The rows that the weights are fitted to. So few weights gain nothing from more."""
        self.weights = np.empty(0)
        self._terms = np.empty((room, *loss.truth.shape), REAL)
        self._centres, self._ridges, self._tolls = np.empty((3, 0))

    @property
    def terms(self) -> Floats:
        """Shape (terms, scores, rows)."""
        return self._terms[: len(self.weights)]

    @property
    def spare(self) -> Floats:
        """Where the next terms are to be written."""
        return self._terms[len(self.weights) :]

    def admit(self, centres: Floats, ridges: Floats | float, tolls: Floats | float = 0.0) -> None:
        """Take in as many spare terms as there are centres. Each starts with that weight."""
        ones = np.ones(len(centres))
        self.weights, self._centres = np.r_[self.weights, centres], np.r_[self._centres, centres]
        self._ridges = np.r_[self._ridges, ridges * ones]
        self._tolls = np.r_[self._tolls, tolls * ones]

    def keep(self, kept: Mask) -> Ints:
        """Drop the other terms. Gives the former numbers of those kept, in their new order."""
        numbers = np.arange(np.count_nonzero(kept))
        holes = np.flatnonzero(~kept[: len(numbers)])
        numbers[holes] = np.flatnonzero(kept)[len(numbers) - len(holes) :]
        for hole in holes:
            self._terms[hole] = self._terms[numbers[hole]]
        self.weights, self._centres, self._ridges, self._tolls = (
            own[numbers] for own in (self.weights, self._centres, self._ridges, self._tolls)
        )
        return numbers

    def solve(self, most_steps: int = 2) -> None:
        """Projected Newton steps from the present weights, on the `judging` rows."""
        loss, terms = self.loss.take(self.judging), self.terms[:, :, self.judging].swapaxes(0, 1)
        scores = loss.start + self.weights.astype(REAL) @ terms
        value = loss.value(scores) + self._penalty(self.weights)
        for step in range(most_steps):
            residual, expected = loss.slope(scores)
            if step % 2 == 0:
                hessian = self._hessian(expected)
            pull = self._ridges * (self.weights - self._centres) + self._tolls
            downhill = (terms @ residual[:, :, None]).sum(axis=0)[:, 0] - pull
            free = (self.weights > 0) | (downhill > 0)
            move = _non_negative(hessian, hessian @ self.weights + downhill, free) - self.weights
            change = move.astype(REAL) @ terms
            for length in (1, 0.4, 0.1, 0.02):
                tried, weights = scores + REAL(length) * change, self.weights + length * move
                if (gain := value - loss.value(tried) - self._penalty(weights)) > 0:
                    self.weights, scores, value = weights, tried, value - gain
                    break
            if gain < 0.3 + 1e-4 * value:
                break
        rest = self.weights.astype(REAL) @ self.terms[:, :, self.judging.stop :].swapaxes(0, 1)
        self.scores = np.hstack([scores, loss.start + rest])

    def _penalty(self, weights: Floats) -> float:
        return float(self._ridges @ (weights - self._centres) ** 2 / 2 + self._tolls @ weights)

    def _hessian(self, expected: Floats) -> Floats:
        n_terms, (n_scores, n_rows) = len(self.weights), expected.shape
        rows = slice(max(_HESSIAN_SCORES // n_scores, 1500))
        some = self.loss.take(rows)
        white = some.whitened(self.terms[:, :, rows], expected[:, rows]).reshape(n_terms, -1)
        hessian = (white @ white.T).astype(float) * (n_rows / len(some.weights))
        return hessian + np.diag(self._ridges + 1e-4 * hessian.diagonal())


def _non_negative(hessian: Floats, target: Floats, free: Mask) -> Floats:
    """The least of w·Hw / 2 − target·w over w ≥ 0, by exchanging the free and the bound."""
    for _ in range(8):
        weights = np.zeros(len(target))
        weights[free] = np.linalg.solve(hessian[free][:, free], target[free])
        wrong = np.where(free, weights < 0, target - hessian @ weights > 1e-9)
        if not wrong.any():
            break
        free = free ^ wrong
    return np.maximum(weights, 0)
