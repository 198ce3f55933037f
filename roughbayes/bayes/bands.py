"""The terms' weights for rows that are only partly known.

Dropping the unknown attributes' terms would be wrong: an attribute that repeats another has little
weight, yet may be all that is known. So the weights are fitted again on rows with cells hidden.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.axes import Axis, cells_of
from roughbayes.bayes.grids import Grid
from roughbayes.bayes.losses import REAL, Loss
from roughbayes.bayes.rounds import Learned
from roughbayes.bayes.stacking import Stack

_FLOORS = (0.95, 0.7, 0.35)  # of what is usually known of a training row
_FEWEST_DRAWS, _MOST_DRAWS, _DRAWN_SCORES = 1500, 6000, 12_000
_RIDGE, _EVIDENCE_RIDGE = 10.0, 60.0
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
    pairs = zip(learned.lesson.attributes, learned.curves.each, strict=True)
    squares = [(curve.heights**2).sum(axis=0) @ own.rows for own, curve in pairs]
    spreads = learned.curves_weight * np.sqrt(np.array(squares) / learned.lesson.n_rows)
    for grid, weight in learned.weights.items():
        cells = cells_of(grid.axes, [axis.rows[:200] for axis in grid.axes])
        spread = np.linalg.norm(grid.scores.take(cells, axis=1)) / np.sqrt(len(cells))
        spreads[list(grid.positions)] += weight * spread / len(grid.positions)
    return np.maximum(np.round(spreads / (spreads.sum() or 1) * _STAKE_STEPS), 1).astype(int)


def whole_weighing(learned: Learned, floor: int = 1) -> Weighing:
    weight = learned.curves_weight
    return Weighing(floor, weight, weight, learned.weights, learned.lesson.loss, learned.left_out)


def weigh_bands(learned: Learned, stakes: Ints) -> list[Weighing]:
    """By falling floor. The less is known, the nearer the weights are drawn to naive Bayes."""
    lesson, loss = learned.lesson, learned.lesson.loss
    if not learned.evidence:
        return [whole_weighing(learned)]
    usual = stakes @ [1 - own.rows[-1] / lesson.n_rows for own in lesson.attributes]
    floors = sorted({max(int(usual * share), 1) for share in _FLOORS} | {1}, reverse=True)
    n_draws = int(np.clip(_DRAWN_SCORES // len(loss.truth), _FEWEST_DRAWS, _MOST_DRAWS))
    rows = np.arange(min(n_draws, 20 * lesson.n_rows)) % lesson.n_rows
    random = np.random.default_rng(0)
    known = random.random((len(stakes), len(rows)), REAL) < random.uniform(0, 0.9, len(rows))
    known &= np.array([own.places[rows] != len(own.rows) - 1 for own in lesson.attributes])
    remaining = stakes @ known
    sizes = _by_size(learned)
    terms = _terms_when_hidden(learned, sizes, rows, known, remaining / stakes.sum())

    bands = [whole_weighing(learned, floors[0])]
    whole_evidence = np.array([learned.weights.get(grid, 0) for grid in learned.evidence])
    for ceiling, floor in pairwise(floors):
        if not len(drawn := np.flatnonzero((floor <= remaining) & (remaining < ceiling))):
            continue
        share = (floor + ceiling) / 2 / max(usual, ceiling)
        stack = Stack(loss.take(rows[drawn], min(lesson.n_rows / len(drawn), 1)), len(terms))
        stack.spare[:] = terms.take(drawn, axis=2)
        stack.admit(np.full(2 + len(sizes), share), _RIDGE)
        stack.weights *= 0  # Newton's steps go astray from scores that are far too sure
        naive = 0 if loss.is_quadratic else 1 - share
        stack.admit(naive + share * whole_evidence, _EVIDENCE_RIDGE)
        stack.weights /= 2
        stack.solve(most_steps=5)
        bias, curves = stack.weights[:2] * learned.curves_weight
        grids = dict(zip(learned.evidence, stack.weights[2 + len(sizes) :].tolist(), strict=True))
        for size, weight in zip(sizes, stack.weights[2:], strict=False):
            grids |= {grid: learned.weights[grid] * weight for grid in size}
        bands.append(Weighing(floor, bias, curves, grids, stack.loss, stack.scores))
    return bands


def _by_size(learned: Learned) -> list[list[Grid]]:
    """The grids of each number of attributes. In a band, they keep their proportions."""
    sizes: dict[int, list[Grid]] = {}
    for grid in learned.weights:
        if grid not in learned.evidence:
            sizes.setdefault(len(grid.positions), []).append(grid)
    return list(sizes.values())


def _terms_when_hidden(
    learned: Learned, sizes: list[list[Grid]], rows: Ints, known: Mask, shares: Floats
) -> Floats:
    """The bias, the curves, the grids of each size, and each attribute's evidence."""

    @cache
    def groups(at: int, axis: Axis) -> Ints:
        return np.where(known[at], axis.rows[rows], axis.size - 1)

    def left_out(grid: Grid) -> Floats:
        found = grid.left_out(
            cells_of(grid.axes, list(map(groups, grid.positions, grid.axes, strict=True))), rows
        )
        return found * known[grid.positions[0]] if len(grid.axes) == 1 else found

    curves = learned.curves
    whole, part = np.zeros((2, len(curves.bias), len(rows)), REAL)
    for own, curve, is_known in zip(learned.lesson.attributes, curves.each, known, strict=True):
        found = own.take(rows).at_rows(curve.heights, curve.rises)
        whole += found
        part += found * is_known
    own_pull = whole + curves.bias - curves.left_out[:, rows]
    terms = [
        learned.curves_weight * np.broadcast_to(curves.bias, whole.shape),
        learned.curves_weight * (part - own_pull * shares),
        *(sum(learned.weights[grid] * left_out(grid) for grid in size) for size in sizes),
        *map(left_out, learned.evidence),
    ]
    return np.array(terms, REAL)
