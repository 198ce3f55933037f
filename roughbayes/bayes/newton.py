"""Penalised multinomial logistic regression on evidence, by projected Newton steps."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask

_MOST_STEPS = 12
_STALE = 0.85
_CURVATURE_SCORES = 20_000


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise log-loss + ½ ridge · (weights − centre)² + toll · weights."""

    evidence: Floats
    """Shape (terms, classes, rows)."""
    decisions: Ints
    row_weights: Floats
    log_prior: Floats
    ridge: Floats
    toll: Floats
    signed: Mask
    """The weights that may be negative."""
    bias_ridge: float
    centre: Floats | float = 0.0


@dataclass(frozen=True, eq=False)
class Solution:
    weights: Floats
    bias: Floats
    loss: float
    objective: float
    probabilities: Floats
    residual: Floats
    """Shape (classes, rows): what happened less what was predicted, times the row's weight."""


def assess(problem: Problem, weights: Floats, bias: Floats) -> Solution:
    n_terms, n_classes, n_rows = problem.evidence.shape
    dtype, own = problem.evidence.dtype, (problem.decisions, np.arange(n_rows))
    flat = problem.evidence.reshape(n_terms, n_classes * n_rows)
    scores = (weights.astype(dtype) @ flat).reshape(n_classes, n_rows)
    scores += (problem.log_prior + bias)[:, None].astype(dtype)
    scores -= scores.max(axis=0)
    probabilities = np.exp(scores)
    total = probabilities.sum(axis=0)
    probabilities /= total
    loss = float(problem.row_weights @ (np.log(total) - scores[own]))
    penalty = problem.ridge @ (weights - problem.centre) ** 2 + problem.bias_ridge * bias @ bias
    residual = -probabilities
    residual[own] += 1
    residual *= problem.row_weights.astype(dtype)
    objective = float(loss + penalty / 2 + problem.toll @ weights)
    return Solution(weights, bias, loss, objective, probabilities, residual)


def solve(problem: Problem, weights: Floats, bias: Floats) -> Solution:
    """From a starting point. Few weights and many rows suit Newton: it takes about four steps."""
    n_terms = len(weights)
    flat = problem.evidence.reshape(n_terms, len(bias) * len(problem.decisions))
    best = assess(problem, weights, bias)
    curved, curved_at = np.zeros(n_terms, bool), np.inf
    for _ in range(_MOST_STEPS):
        slope = problem.ridge * (best.weights - problem.centre) + problem.toll
        slope -= flat @ best.residual.ravel()
        can_move = problem.signed | (best.weights > 0) | (slope < 0)
        # The Hessian is most of the cost, and it serves until the fit has changed much.
        if best.objective < _STALE * curved_at or (can_move & ~curved).any():
            curved, curved_at = curved | can_move, best.objective
            hessian = _curvature(problem, best, np.flatnonzero(curved))
        movable = np.flatnonzero(curved)
        bias_slope = problem.bias_ridge * best.bias - best.residual.sum(axis=1)
        gradient = np.append(slope[movable], bias_slope)
        least = np.where(problem.signed, -np.inf, -best.weights)[movable]
        step = _bounded_step(hessian, gradient, np.append(least, [-np.inf] * len(bias)))
        if -gradient @ step < max(0.05, 7e-4 * best.objective):
            break
        change = np.zeros(n_terms)
        change[movable] = step[: len(movable)]
        tries = (
            assess(problem, best.weights + size * change, best.bias + size * step[len(movable) :])
            for size in (1, 1 / 3, 1 / 9, 1 / 27, 1 / 81)
        )
        better = next((tried for tried in tries if tried.objective < best.objective), None)
        if better is None:
            break
        best = better
    return best


def determination(problem: Problem, at: Solution) -> Floats:
    """For each weight, from 0 to 1, how far the rows and not the ridge have settled it."""
    free = np.flatnonzero(problem.signed | (at.weights > 0))
    variances = np.linalg.inv(_curvature(problem, at, free)).diagonal()[: len(free)]
    settled = np.zeros(len(at.weights))
    settled[free] = 1 - problem.ridge[free] * variances
    return settled


def _curvature(problem: Problem, at: Solution, terms: Ints) -> Floats:
    """The Hessian for some weights and then the bias. The rows most in doubt carry most of it."""
    n_classes = len(at.probabilities)
    doubt = problem.row_weights * (1 - (at.probabilities**2).sum(axis=0)) + 1e-9
    chance = np.minimum(doubt * max(_CURVATURE_SCORES / n_classes, 1500) / doubt.sum(), 1)
    rows = np.flatnonzero(np.diff(np.ceil(chance.cumsum() - 1e-6), prepend=0) > 0)
    shares = at.probabilities.take(rows, axis=1)  # indexing would give the slow memory order
    counted = shares * (problem.row_weights[rows] / chance[rows]).astype(shares.dtype)

    evidence = np.empty((len(terms), n_classes, len(rows)), shares.dtype)
    for term, into in zip(terms, evidence, strict=True):
        problem.evidence[term].take(rows, axis=1, out=into, mode="wrap")
    evidence -= np.einsum("tcr,cr->tr", evidence, shares)[:, None]
    with_bias = np.vecdot(evidence, counted)
    evidence *= np.sqrt(counted)
    flat = evidence.reshape(len(terms), n_classes * len(rows))
    of_bias = np.diag(counted.sum(axis=1)) - counted @ shares.T
    hessian = np.block([[flat @ flat.T, with_bias], [with_bias.T, of_bias]]).astype(float)
    ridge = np.append(problem.ridge[terms], [problem.bias_ridge] * n_classes)
    return hessian + np.diag(ridge + 1e-4 * hessian.diagonal())


def _bounded_step(hessian: Floats, gradient: Floats, least: Floats) -> Floats:
    """The step ≥ `least` that minimises the quadratic, by guessing which bounds hold it back."""
    held = np.zeros(len(gradient), bool)
    for _ in range(20):
        step, free = np.where(held, least, 0), np.flatnonzero(~held)
        pull = gradient[free] + hessian[free] @ step
        step[free] = np.linalg.solve(hessian[free][:, free], -pull)
        now_held = np.where(held, hessian @ step + gradient > 0, step < least)
        if (now_held == held).all():
            break
        held = now_held
    return np.maximum(step, least)
