"""Every attribute's own effect, fitted together under a smooth Gaussian prior."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.bases import BIAS, LEVELS, LOG_LINE, from_knots, make_bases
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.losses import REAL
from roughbayes.bayes.ridge import fit_ridged

_MOST_WORK = 1e9  # rows × shapes², past which further rows are left to the grids
_FEWEST_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class FittedCurve:
    """Scores at each of an attribute's places, as (scores, places), in the units of the loss."""

    heights: Floats
    rises: Floats | None
    errors: Floats
    """The standard error of the heights at each place."""


@dataclass(frozen=True, eq=False)
class Curves:
    """The scores are the loss's start + `bias` + Σ curve."""

    each: list[FittedCurve]
    bias: Floats
    left_out: Floats
    """Each row's bias + Σ curve, as if it had not been among the training rows."""


def fit_curves(lesson: Lesson) -> Curves:
    """A curve that must be monotone is made so, and the others are then fitted around it."""
    start = lesson.loss.start
    free = _fit_freely(lesson, list(range(len(lesson.attributes))), start)
    held = {at: _monotone(lesson, at, free.each[at]) for at in lesson.signs}
    if not held:
        return free
    offset = sum(lesson.attributes[at].at_rows(own.heights, own.rises) for at, own in held.items())
    others = [at for at in range(len(lesson.attributes)) if at not in held]
    rest = _fit_freely(lesson, others, start + offset)
    each = held | dict(zip(others, rest.each, strict=True))
    return Curves([each[at] for at in sorted(each)], rest.bias, rest.left_out + offset)


def _fit_freely(lesson: Lesson, positions: Sequence[int], offset: Floats) -> Curves:
    attributes = [lesson.attributes[at] for at in positions]
    bases = make_bases(attributes, [lesson.resolutions[at] for at in positions], lesson.n_rows)
    ends = np.cumsum([1, *(len(basis.kinds) for basis in bases)])
    spans = [slice(*pair) for pair in pairwise(ends)]
    kinds = np.concatenate([[BIAS], *(basis.kinds for basis in bases)]).astype(int)
    # The lines of all attributes share a ridge; any other shapes have their attribute's own.
    owners = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0)) * (kinds > LOG_LINE)
    blocks = np.unique(owners * (LEVELS + 1) + kinds, return_inverse=True)[1]

    rows = slice(max(int(_MOST_WORK / ends[-1] ** 2), _FEWEST_ROWS))
    loss = lesson.loss.take(rows)
    design = np.ones((ends[-1], len(loss.weights)), REAL)
    for own, basis, span in zip(attributes, bases, spans, strict=True):
        design[span] = own.take(rows).at_rows(basis.heights, basis.rises)
    fit = fit_ridged(design, loss, offset[:, rows], kinds, blocks)
    lesson.loss.noise = loss.noise

    each = [
        FittedCurve(
            fit.weights[:, span] @ basis.heights,
            None if basis.rises is None else fit.weights[:, span] @ basis.rises,
            _errors(fit.root[:, span], basis.heights),
        )
        for basis, span in zip(bases, spans, strict=True)
    ]
    bias, folds = fit.weights[:, :1].astype(REAL), lesson.folds
    left_out = np.empty_like(lesson.loss.truth)
    left_out[:, rows] = fit.left_out(folds if folds is None else folds[rows]) - offset[:, rows]
    if rows.stop < lesson.n_rows:
        rest = slice(rows.stop, None)
        pairs = zip(attributes, each, strict=True)
        left_out[:, rest] = bias + sum(
            own.take(rest).at_rows(c.heights, c.rises) for own, c in pairs
        )
    return Curves(each, bias, left_out)


def _errors(root: Floats, heights: Floats) -> Floats:
    return np.sqrt((root.T @ root @ heights * heights).sum(axis=0).clip(0))


def _monotone(lesson: Lesson, at: int, curve: FittedCurve) -> FittedCurve:
    own = lesson.attributes[at]
    heights = lesson.monotone(curve.heights, [(at, own.n_ranked)])
    if curve.rises is None:
        return FittedCurve(heights, None, curve.errors)
    ranked, rises = from_knots(own, heights[:, 1 : own.n_steps])
    heights[:, : own.names.stop] = ranked[:, : own.names.stop]
    return FittedCurve(heights, rises, curve.errors)
