"""The fast parts of the default fit, each beside its plain definition."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize

from roughbayes.bayes.axes import Axis
from roughbayes.bayes.bases import BIAS, LINE
from roughbayes.bayes.grids import Grid, newton_summands
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.losses import Squared, class_loss
from roughbayes.bayes.ridge import fit_ridged
from roughbayes.bayes.stacking import Stack

N_ROWS = 80


def some_loss(random, n_classes):
    weights = random.uniform(0.5, 1.5, N_ROWS)
    if n_classes == 1:
        return Squared(random.normal(size=N_ROWS), weights)
    return class_loss(random.integers(0, n_classes, N_ROWS), n_classes, weights)


@pytest.mark.parametrize("n_classes", [1, 2, 4])
def test_a_loss_has_the_slope_and_curvature_of_its_value(n_classes):
    random = np.random.default_rng(n_classes)
    loss = some_loss(random, n_classes)
    scores, change = random.normal(size=(2, *loss.truth.shape))
    before, at, after = (loss.value(scores + step * change) for step in (-0.01, 0, 0.01))
    residual, expected = loss.slope(scores)
    assert (before - after) / 0.02 == pytest.approx(np.vdot(residual, change), rel=0.01)
    second = (loss.whitened(change, expected) ** 2).sum()
    assert (before - 2 * at + after) / 1e-4 == pytest.approx(second, rel=0.01)


@pytest.mark.parametrize(("n_classes", "has_subjects"), list(itertools.product([1, 3], [0, 1])))
def test_a_grid_is_a_smoothed_newton_step_without_the_row(n_classes, has_subjects):
    random = np.random.default_rng(n_classes)
    loss, width = some_loss(random, n_classes), 0.3
    subjects = random.integers(0, 20, N_ROWS) if has_subjects else None
    lesson = Lesson([], loss, subjects)
    # An ordered axis and one of levels, each with a last group for what is unknown.
    axes = [
        Axis(np.arange(size), random.integers(0, size, N_ROWS, np.uint16), n_ranked, size)
        for size, n_ranked in [(5, 4), (4, 0)]
    ]
    summands = newton_summands(lesson, random.normal(size=loss.truth.shape).astype(np.float32))
    found = Grid((0, 1), axes, summands, [(width, 2)]).left_out()

    def nearness(axis, own):
        if own == axis.size - 1:
            return np.ones(N_ROWS)
        if not axis.n_ranked:
            return axis.rows == own
        distance = (axis.rows - float(own)) / axis.n_ranked / width
        return np.exp(-0.5 * distance**2) * (axis.rows < axis.n_ranked)

    residual, curvature = np.split(summands.addends, 2)
    for row in range(N_ROWS):
        others = lesson.folds != lesson.folds[row] if has_subjects else np.arange(N_ROWS) != row
        near = others * np.prod([nearness(axis, axis.rows[row]) for axis in axes], axis=0)
        step = residual @ near / (curvature @ near + 2 * loss.shrink / loss.noise)
        assert found[:, row] == pytest.approx(step, abs=1e-4)


@pytest.mark.parametrize("folds", [None, np.arange(N_ROWS) % 5])
def test_left_out_scores_of_a_number_are_those_of_fits_without_the_rows(folds):
    random = np.random.default_rng(0)
    design = np.vstack([np.ones(N_ROWS), random.normal(size=(6, N_ROWS))]).astype(np.float32)
    loss = Squared(design[1] + random.normal(size=N_ROWS), np.ones(N_ROWS))
    kinds = np.array([BIAS, *[LINE] * 6])
    fit = fit_ridged(design, loss, loss.start, kinds, kinds)
    found, groups = fit.left_out(folds), np.arange(N_ROWS) if folds is None else folds
    ridge = fit.hessian - design @ design.T / loss.noise
    for group in np.unique(groups):
        others, truth = design[:, groups != group], loss.truth[0, groups != group]
        weights = np.linalg.solve(others @ others.T + ridge * loss.noise, others @ truth)
        assert found[0, groups == group] == pytest.approx(
            weights @ design[:, groups == group], abs=0.01
        )


@pytest.mark.parametrize("n_classes", [1, 2, 3])
def test_stacking_finds_the_least_penalised_loss(n_classes):
    random = np.random.default_rng(n_classes)
    loss = some_loss(random, n_classes)
    terms = random.normal(size=(6, *loss.truth.shape)) + loss.truth * random.normal(size=(6, 1, 1))
    stack = Stack(loss, 6)
    stack.spare[:] = terms
    stack.admit(np.full(6, 0.1), 3.0, 0.5)
    stack.solve(most_steps=20)

    def penalised(weights):
        scores = loss.start + np.tensordot(weights, terms, 1)
        return loss.value(scores) + 1.5 * ((weights - 0.1) ** 2).sum() + 0.5 * weights.sum()

    least = minimize(penalised, np.zeros(6), bounds=[(0, None)] * 6)
    assert stack.weights.min() >= 0
    assert penalised(stack.weights) < least.fun + 0.2
