"""A linear fit whose ridges come from the table, by MacKay's evidence update.

Source: D. J. C. MacKay, "Bayesian interpolation", Neural Computation 4 (1992).
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.bases import BIAS
from roughbayes.bayes.losses import REAL, Loss

_UPDATES = 4
_STEPS, _LAST_STEPS = 6, 20


@dataclass(frozen=True, eq=False)
class Ridged:
    """A fit to a design of shape (columns, rows). All scores share one Hessian."""

    design: Floats
    loss: Loss
    weights: Floats
    """Shape (scores, columns)."""
    scores: Floats
    hessian: Floats
    root: Floats
    """The weights' covariance is `root.T @ root`."""

    def left_out(self, folds: Ints | None) -> Floats:
        """The scores, one Newton step back from the pull of each row, or of its fold."""
        residual, curvature = self.loss.slope(self.scores)[0], _curvature(self.loss, self.scores)
        if folds is None:
            turned = self.root.astype(REAL) @ self.design
            variance = np.einsum("pn,pn->n", turned, turned)
            return self.scores - residual * (variance / (1 - (variance * curvature).clip(0, 0.95)))
        scores = self.scores.copy()
        for rows in (folds == fold for fold in np.unique(folds)):
            own = self.design[:, rows]
            others = self.hessian - _gram(own, curvature[rows])
            scores[:, rows] -= np.linalg.solve(others, own @ residual[:, rows].T).T @ own
        return scores


def fit_ridged(design: Floats, loss: Loss, offset: Floats, kinds: Ints, blocks: Ints) -> Ridged:
    """The columns of a block share a ridge, which is drawn towards those of its kind."""
    kind_of_block = kinds[np.unique(blocks, return_index=True)[1]]
    ridges = np.where(kind_of_block == BIAS, 0.01, loss.first_ridge)
    n_scores = len(loss.truth)
    weights, scores = np.zeros((n_scores, len(design))), offset + np.zeros_like(loss.truth)
    # One Hessian for all classes understates how well each is determined.
    worth = (n_scores - 1) * (2 / n_scores) ** 0.5 or 1
    gram: Floats = np.empty(0)
    for update in range(_UPDATES + 1):
        if not update or (update % 2 and not loss.is_quadratic):  # it changes slowly
            gram = _gram(design, _curvature(loss, scores)) * loss.noise
        ridge = ridges[blocks]
        # The Gram matrix was summed in single precision, so the jitter must outweigh its rounding.
        hessian = gram / loss.noise + np.diag(ridge + 1e-5 * gram.diagonal() / loss.noise)
        root = lapack.dtrtri(np.linalg.cholesky(hessian), lower=True)[0]
        fit = Ridged(design, loss, weights, scores, hessian, root)
        _descend(fit, ridge, _LAST_STEPS if update == _UPDATES else _STEPS)
        if update < _UPDATES:
            spent = np.bincount(blocks, 1 - ridge * (root**2).sum(axis=0)).clip(0)
            loss.settle_noise(scores, spent.sum())
            sizes = np.bincount(blocks, (weights**2).sum(axis=0)).astype(float)
            ridges = _updated(ridges, kind_of_block, spent * worth, sizes)
    return fit


def _updated(ridges: Floats, kinds: Ints, determined: Floats, sizes: Floats) -> Floats:
    """Well-determined weights over their squared size, with one more weight like the kind's."""
    ridges = ridges.copy()
    for kind in set(kinds) - {BIAS}:
        at = kinds == kind
        usual = np.exp(np.log(ridges[at]).mean())
        pooled = (determined[at].sum() + 0.5) / (sizes[at].sum() + 0.5 / usual)
        ridges[at] = ((determined[at] + 1) / (sizes[at] + 1 / pooled)).clip(1e-3, 1e7)
    return ridges


def _curvature(loss: Loss, scores: Floats) -> Floats:
    """One for each row, whatever the number of scores."""
    curvature = loss.curvature(loss.expected(scores)).sum(axis=0) / max(len(scores) - 1, 1)
    return curvature + REAL(1e-4) * loss.weights


def _gram(design: Floats, weights: Floats) -> Floats:
    scaled = design * np.sqrt(weights)
    return (scaled @ scaled.T).astype(float)


def _descend(fit: Ridged, ridge: Floats, most_steps: int) -> None:
    """Conjugate gradients, preconditioned by the Hessian. It moves the weights and the scores."""
    design, loss, weights, scores = fit.design, fit.loss, fit.weights, fit.scores
    direction, before, size_before = np.zeros_like(weights), np.zeros_like(weights), 1.0
    residual, expected = loss.slope(scores)
    for _ in range(most_steps):
        downhill = (design @ residual.T).T - ridge * weights
        turned = downhill @ fit.root.T @ fit.root
        size = float(np.vdot(downhill, turned))
        if size < 1e-3 * weights.size:
            return
        direction = turned + max(size - np.vdot(before, turned), 0) / size_before * direction
        before, size_before = downhill, size
        change, stiffness = direction.astype(REAL) @ design, np.vdot(direction, ridge * direction)
        white, fall = loss.whitened(change, expected), np.vdot(downhill, direction)
        length = fall / (np.vdot(white, white) + stiffness)
        for _ in range(20):  # a secant search, until the step no longer overshoots by much
            residual, expected = loss.slope(scores + REAL(length) * change)
            held = np.vdot(direction, ridge * weights) + length * stiffness
            left = np.vdot(residual, change) - held
            if left * fall >= -0.5 * fall * fall:
                break
            length *= fall / (fall - left)
        weights += length * direction
        scores += REAL(length) * change
