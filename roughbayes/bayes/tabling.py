"""From what a fit has learned to the fitted tables, which are all that a model keeps of it."""

from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.bands import Weighing
from roughbayes.bayes.curves import FittedCurve
from roughbayes.bayes.grids import Grid
from roughbayes.bayes.intervals import interval_of
from roughbayes.bayes.knots import Ruled
from roughbayes.bayes.rounds import Learned
from roughbayes.scoring.tables import Band, Fitted, Table

_CURVE_STEPS, _GRID_STEPS = 2**16, 2**6  # to a standard error of one row; few steps pack well


def make_fitted(
    ruled: Sequence[Ruled],
    positions: Sequence[int],
    learned: Learned,
    stakes: Ints,
    weighings: Sequence[Weighing],
) -> Fitted:
    """`positions` say where among `ruled` the attributes are that the fit learned from."""
    loss, largest = learned.lesson.loss, dict[Grid, float]()
    for weighing in weighings:
        for grid, weight in weighing.grids.items():
            if round(weight, 4):
                largest[grid] = max(weight, largest.get(grid, 0))
    nothing_known = Weighing(0, 0, 0, {}, loss, loss.start + np.zeros_like(loss.truth))
    bands = [_band(learned, weighing, list(largest)) for weighing in (*weighings, nothing_known)]
    tables, all_stakes = [], [0] * len(ruled)
    errors: list[Floats] = [np.zeros((own.ruler.unknown + 1, len(bands[0].start))) for own in ruled]
    for at, curve, stake in zip(positions, learned.curves.each, stakes.tolist(), strict=True):
        tables.append(_curve_table(learned, at, ruled[at], curve))
        errors[at], all_stakes[at] = _curve_errors(learned, ruled[at], curve), stake
    tables += [_grid_table(learned, grid, positions, weight) for grid, weight in largest.items()]
    rulers = tuple(own.ruler for own in ruled)
    return Fitted(rulers, tuple(tables), tuple(all_stakes), tuple(bands), errors=tuple(errors))


def _band(learned: Learned, weighing: Weighing, grids: Sequence[Grid]) -> Band:
    loss, n_curves = weighing.loss, len(learned.curves.each)
    start = loss.by_class(loss.start + weighing.bias * learned.curves.bias)[:, 0] + loss.centre
    weights = [*[weighing.curves] * n_curves, *(weighing.grids.get(grid, 0.0) for grid in grids)]
    interval = None
    if loss.is_quadratic:
        predictions, truth = loss.by_class(np.vstack([weighing.left_out, loss.truth])) + loss.centre
        interval = interval_of(predictions, truth, loss.weights)
    return Band(weighing.floor, start, np.round(weights, 4), interval)


def _curve_errors(learned: Learned, own: Ruled, curve: FittedCurve) -> Floats:
    """Shape (places, classes)."""
    errors = np.broadcast_to(curve.errors * learned.curves_weight, curve.heights.shape)
    return _rounded(learned, learned.lesson.loss.by_class(errors), _CURVE_STEPS).T[_index(own)]


def _curve_table(learned: Learned, at: int, own: Ruled, curve: FittedCurve) -> Table:
    heights = _scores(learned, curve.heights, _CURVE_STEPS)[_index(own)]
    slopes = None
    if curve.rises is not None:  # from the rounded heights, so that the line has no breaks
        slopes = np.zeros_like(heights)
        with np.errstate(over="ignore"):
            widths = np.diff(own.ruler.edges)[:, None]
            slopes[1 : own.n_steps - 1] = np.diff(heights[1 : own.n_steps], axis=0) / widths
        slopes[~np.isfinite(slopes)] = 0
    return Table((at,), (np.arange(len(heights)),), heights, slopes)


def _grid_table(learned: Learned, grid: Grid, positions: Sequence[int], weight: float) -> Table:
    attributes = [learned.lesson.attributes[at] for at in grid.positions]
    placed = tuple(positions[at] for at in grid.positions)
    axes = tuple(a.groups[_index(own)] for a, own in zip(grid.axes, attributes, strict=True))
    if len(axes) > 1:
        return Table(placed, axes, _scores(learned, grid.scores, _GRID_STEPS * weight))
    own, scores = attributes[0], grid.scores[:, grid.axes[0].groups]
    if own.n_steps:
        scores[:, own.names] = scores[:, : own.n_steps] @ own.name_shares.T
    scores[:, -1] = 0
    heights = _scores(learned, scores, _CURVE_STEPS)[_index(own)]
    return Table(placed, (np.arange(len(heights)),), heights)


def _index(own: Ruled) -> Ints | slice:
    """For each place of the ruler, the place that the fit gave it."""
    return slice(None) if own.n_steps else own.ruler.codes


def _scores(learned: Learned, scores: Floats, steps: float) -> Floats:
    """Shape (cells, classes)."""
    lesson = learned.lesson
    if len(scores) > 1 and lesson.signs:  # rounding keeps each lead over the target monotone
        scores = scores - scores[lesson.target]
    return np.ascontiguousarray(_rounded(learned, lesson.loss.by_class(scores), steps).T)


def _rounded(learned: Learned, scores: Floats, steps: float) -> Floats:
    loss = learned.lesson.loss
    step = 2.0 ** np.floor(np.log2(loss.unit * np.sqrt(loss.noise) / max(steps, 4)))
    return np.round(scores / step) * step + 0.0
