"""The default predictor: curves and grids, for classes and for numbers."""

import zlib
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.bayes.bands import stakes_of, weigh_bands, whole_weighing
from roughbayes.bayes.knots import Ruled, rule_attributes
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.losses import Squared, class_loss
from roughbayes.bayes.rounds import learn
from roughbayes.bayes.screening import telling_attributes
from roughbayes.bayes.tabling import make_fitted
from roughbayes.errors import SpecError
from roughbayes.scoring.tables import Fitted
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem
from roughbayes.system.worth import as_cases, effective_rows, is_tally

_MOST_SCORES = 1_000_000  # rows × classes
_FEWEST_ROWS = 5000


@dataclass(frozen=True, eq=False)
class WeightedFit:
    fitted: Fitted
    rows: Ints
    """Which of the system's rows it learned from: all, unless there were very many scores."""
    left_out: Floats
    """Their scores, as (classes, rows) or (1, rows), each found without that row or its subject."""
    curves_left_out: Floats
    """The same for the curves alone. No choice of grids flatters these."""


def fit_weighted(
    system: OrderedSystem, settings: Settings, prior: Floats | None = None, *, bands: bool = True
) -> WeightedFit:
    """Fit the tables of scores. A system that keeps no values is fitted on its classes alone.

    `prior` takes the place of the classes' counted shares. Without `bands`, a partly known row
    gets the weights of a whole one.
    """
    rows, weights = rows_and_weights(system)
    scheme = system.scheme
    fitted, left_out = _fit(_lesson(system, settings, rows, weights), settings.interactions, bands)
    left_out = left_out[:, :, : len(rows)]
    if scheme.is_number:
        least = _least(scheme.decision.column.low)
        return WeightedFit(
            replace(fitted, least=least), rows, *left_out.clip(-np.inf if least is None else least)
        )
    # A rare class may have been sampled more densely, which only shifts its scores.
    start = fitted.bands[-1].start
    if prior is None:
        prior = np.exp(start) * (1 if system.class_scale is None else system.class_scale)
    shift = np.log(prior / prior.sum()) - start
    shifted = tuple(replace(band, start=band.start + shift) for band in fitted.bands)
    return WeightedFit(replace(fitted, bands=shifted), rows, *(left_out + shift[:, None]))


def _least(low: float) -> float | None:
    """Effects that multiply add up to too little for the lowest rows, down to a price of 0.

    >>> _least(7150.0), _least(0.0), _least(-3.0)
    (7000.0, 0.0, None)
    """
    return float(Context(1, ROUND_DOWN).create_decimal(repr(low))) if low >= 0 else None


def fit_lesson(
    lesson: Lesson, interactions: bool = True, bands: bool = False
) -> tuple[Fitted, Floats]:
    """The fitted tables, and the rows' left-out scores, both in the decision's own units."""
    fitted, left_out = _fit(lesson, interactions, bands)
    return fitted, left_out[0]


def _fit(lesson: Lesson, interactions: bool, bands: bool) -> tuple[Fitted, Floats]:
    ruled, loss = lesson.attributes, lesson.loss
    # Ties go by position, so the attributes are put in an order that depends on their content.
    order = sorted(range(len(ruled)), key=lambda at: zlib.crc32(ruled[at].places[:5000].tobytes()))
    positions = [order[at] for at in telling_attributes(lesson.of(order))]
    learned = learn(lesson.of(positions), interactions)
    stakes = stakes_of(learned)
    weighings = weigh_bands(learned, stakes) if bands else [whole_weighing(learned)]
    fitted = make_fitted(ruled, positions, learned, stakes, weighings)
    both = [loss.by_class(own) for own in (learned.left_out, loss.start + learned.curves.left_out)]
    return fitted, np.array(both) + loss.centre


def rows_and_weights(system: OrderedSystem) -> tuple[Ints, Floats]:
    """The rows to learn from, with weights that add up to the evidence that they hold."""
    rows: Ints = np.arange(len(system))
    weights = system.row_weights
    if is_tally(system):  # so that one case is left out at a time, and not all its like
        rows, weights = as_cases(weights)
        order = np.random.default_rng(0).permutation(len(rows))
        rows, weights = rows[order], weights[order]
    weights = weights * (min(effective_rows(system), len(rows)) / weights.sum())
    n_scores = 1 if system.scheme.is_number else system.n_decisions
    kept = np.flatnonzero(weights)[: max(_MOST_SCORES // n_scores, _FEWEST_ROWS)]
    return rows[kept], weights[kept]


def _lesson(system: OrderedSystem, settings: Settings, rows: Ints, weights: Floats) -> Lesson:
    some = system if np.array_equal(rows, np.arange(len(system))) else system.take(rows)
    scheme, ruled, subjects = system.scheme, rule_attributes(some), some.subjects
    truth: Array | None = some.numbers if scheme.is_number else some.decisions
    if (virtual := system.virtual) is not None:  # they hold no news, so they share the weight
        ruled = list(map(Ruled.followed_by, ruled, virtual.codes, strict=True))
        truth = np.r_[truth, virtual.numbers if scheme.is_number else virtual.decisions]
        shares = virtual.row_weights
        weights = np.r_[weights, shares * (weights.sum() / shares.sum())] / 2
        if subjects is not None:
            subjects = np.r_[subjects, subjects.max() + 1 + np.arange(len(virtual))]
    assert truth is not None
    loss = (
        Squared(truth, weights)
        if scheme.is_number
        else class_loss(truth, system.n_decisions, weights)
    )
    return Lesson(ruled, loss, subjects, _signs(system, settings), scheme.target or 0, settings.m)


def _signs(system: OrderedSystem, settings: Settings) -> dict[int, int]:
    scheme = system.scheme
    asked = {name: own.monotone for name, own in settings.columns.items() if own.monotone}
    if asked and not scheme.is_number and scheme.target is None:
        raise SpecError(
            f"monotone speaks of the target's probability, and the decision "
            f"{scheme.decision.name!r} has {system.n_decisions} classes. Name one with target."
        )
    # Two classes have one score, which is the second's.
    up = -1 if system.n_decisions == 2 and scheme.target == 0 else 1
    return {
        at: up if asked[name] == "up" else -up
        for at, name in enumerate(scheme.names)
        if name in asked
    }
