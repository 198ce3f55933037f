"""The terms' weights for rows that are only partly known.

Dropping the unknown attributes' terms would be wrong: an attribute that repeats another has little
weight, yet may be all that is known. So the weights are fitted again on rows with cells hidden.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.axes import cells_of
from roughbayes.bayes.grids import Grid
from roughbayes.bayes.losses import REAL, Loss
from roughbayes.bayes.rounds import Learned
from roughbayes.bayes.stacking import Stack

FLOORS = (0.88, 0.6, 0.3)  # of what is usually known of a training row
DRAWS, DRAW_SCORES = 6000, 40_000
EV_RIDGE, RIDGE = 60.0, 10.0
NAIVE = 1.0
_STAKE_STEPS = 1000


@dataclass(frozen=True, eq=False)
class Weighing:
    """The weights for the rows whose known attributes' stakes add up to `floor` or more."""

    floor: int
    bias: float
    curves: float
    grids: dict[Grid, float]
    loss: Loss
    left_out: Floats
    """The scores of the loss's rows, of which this much is known."""


def stakes_of(learned: Learned) -> Ints:
    """Each attribute's share of how far the terms move the scores, in thousandths; at least 1."""
    spreads = np.zeros(len(learned.curves.each))
    for at, (own, curve) in enumerate(
        zip(learned.lesson.attributes, learned.curves.each, strict=True)
    ):
        squares = (curve.heights**2).sum(axis=0) @ own.rows / own.rows.sum()
        spreads[at] = learned.weights[0] * np.sqrt(squares)
    for grid, weight in zip(learned.grids, learned.weights[1:], strict=True):
        cells = cells_of(grid.axes, [axis.rows[:200] for axis in grid.axes])
        spread = np.linalg.norm(grid.scores.take(cells, axis=1)) / np.sqrt(len(cells))
        spreads[list(grid.positions)] += weight * spread / len(grid.positions)
    return np.maximum(np.round(spreads / (spreads.sum() or 1) * _STAKE_STEPS), 1).astype(int)


def weigh_bands(learned: Learned, stakes: Ints, partly_known: bool) -> list[Weighing]:
    """By falling floor, down to 1."""
    lesson, weights = learned.lesson, learned.weights
    grids = dict(zip(learned.grids, weights[1:], strict=True))
    if not (partly_known and learned.evidence):
        return [Weighing(1, weights[0], weights[0], grids, lesson.loss, learned.left_out)]
    usual = stakes @ [1 - own.rows[-1] / lesson.n_rows for own in lesson.attributes]
    floors = sorted({max(int(usual * share), 1) for share in FLOORS} | {1}, reverse=True)
    bands = [Weighing(floors[0], weights[0], weights[0], grids, lesson.loss, learned.left_out)]

    n_draws = min(
        int(np.clip(DRAW_SCORES // len(lesson.loss.truth), 1500, DRAWS)), 20 * lesson.n_rows
    )
    random = np.random.default_rng(0)
    rows = np.arange(n_draws) % lesson.n_rows
    kept = random.random((len(stakes), n_draws), REAL) < random.uniform(0, 0.9, n_draws)
    known = kept & [own.places[rows] != len(own.rows) - 1 for own in lesson.attributes]
    remaining = stakes @ known
    terms, groups = _terms_when_hidden(learned, rows, known, remaining / stakes.sum())
    for ceiling, floor in pairwise(floors):
        drawn = np.flatnonzero((floor <= remaining) & (remaining < ceiling))
        if not len(drawn):
            continue
        share = (floor + ceiling) / 2 / max(usual, ceiling)
        stack = Stack(lesson.loss.take(rows[drawn], min(lesson.n_rows / len(drawn), 1)), len(terms))
        stack.spare[:] = terms.take(drawn, axis=2)
        stack.admit(np.full(2 + len(groups), share), RIDGE)
        naive = (1 - share) * (NAIVE if not lesson.loss.is_quadratic else 0)
        stack.admit(
            np.array([naive + share * grids.get(own, 0) for own in learned.evidence]), EV_RIDGE
        )
        stack.solve()
        bias, curves, *found = stack.weights
        own = {
            grid: grids[grid] * w for group, w in zip(groups, found, strict=False) for grid in group
        }
        own |= zip(learned.evidence, found[len(groups) :], strict=True)
        bands.append(
            Weighing(floor, bias * weights[0], curves * weights[0], own, stack.loss, stack.scores)
        )
    return bands


def _terms_when_hidden(
    learned: Learned, rows: Ints, known: Mask, shares: Floats
) -> tuple[Floats, list[list[Grid]]]:
    """The bias, the curves, the grids of each size, and each attribute's evidence; and the sizes."""
    curves, weights = learned.curves, dict(zip(learned.grids, learned.weights[1:], strict=True))
    by_size: dict[int, list[Grid]] = {}
    for grid in learned.grids:
        if grid not in learned.evidence:
            by_size.setdefault(len(grid.positions), []).append(grid)
    hidden: dict[int, Ints] = {}

    def left_out(grid: Grid) -> Floats:
        for at, axis in zip(grid.positions, grid.axes, strict=True):
            if id(axis) not in hidden:
                hidden[id(axis)] = np.where(known[at], axis.rows[rows], axis.size - 1).astype(
                    axis.rows.dtype
                )
        return grid.left_out(cells_of(grid.axes, [hidden[id(axis)] for axis in grid.axes]), rows)

    whole = partial = np.zeros((len(curves.bias), len(rows)), REAL)
    for own, curve, is_known in zip(learned.lesson.attributes, curves.each, known, strict=True):
        found = own.take(rows).at_rows(curve.heights, curve.rises)
        whole, partial = whole + found, partial + found * is_known
    own_pull = whole + curves.bias - curves.left_out[:, rows]
    terms = [
        np.broadcast_to(learned.weights[0] * curves.bias, whole.shape),
        learned.weights[0] * (partial - own_pull * shares),
        *(
            sum(REAL(weights[grid]) * left_out(grid) for grid in group)
            for group in by_size.values()
        ),
        *(left_out(grid) * known[grid.positions[0]] for grid in learned.evidence),
    ]
    return np.array(terms, REAL), list(by_size.values())
