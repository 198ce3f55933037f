"""The fit for whole rows: curves, then ever larger grids on what is still unexplained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.axes import Axes
from roughbayes.bayes.curves import Curves, fit_curves
from roughbayes.bayes.grids import Grid, evidence_summands, newton_summands
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.screening import Screen
from roughbayes.bayes.stacking import Stack

_MOST_SIZE, _MOST_GRIDS = 6, 120
_MOST_CANDIDATES, _MOST_PARENTS = 15, 8
_CURVES_RIDGE, _EVIDENCE_RIDGE, _DETAIL_RIDGE = 5.0, 40.0, 15.0
_TOLL = 0.7  # in standard errors: what a grid's match must pass before it gets any weight
_LEAST_GAIN = 3.0  # twice the log-likelihood that a round must add, for larger grids to be tried
_GAIN_FOR_ANOTHER_PASS = 30.0
_WIDTHS, _SHRINKS = (0.4, 1, 2.5), (1, 6)
_MOST_SCORES = 150_000_000  # of all terms on all rows, held at once
_MARGIN = 1.75  # so that about one table of noise in thirty passes any of the tests
_TOO_FEW_TO_TEST = 30

Positions = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Learned:
    """The scores are the loss's start + `curves_weight` × the curves + Σ weight × grid."""

    lesson: Lesson
    curves: Curves
    curves_weight: float
    weights: dict[Grid, float]
    left_out: Floats
    """The training rows' scores."""
    evidence: list[Grid]
    """What each attribute says alone; nothing, if no term stood out from chance."""


def learn(lesson: Lesson, interactions: bool) -> Learned:
    rounds, curves = _Rounds(lesson), fit_curves(lesson)
    rounds.add_curves(curves)
    evidence = rounds.add_evidence()
    rounds.add_details()
    if interactions and len(lesson.attributes) > 1:
        rounds.add_interactions()
    stack = rounds.stack
    stack.solve()
    weights = dict(zip(rounds.grids, stack.weights[1:].tolist(), strict=True))
    evidence = evidence if rounds.has_signal else []
    return Learned(lesson, curves, stack.weights[0], weights, stack.scores, evidence)


class _Rounds:
    """The stack's first term is the curves, and the others are `grids`."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson, self._axes = lesson, Axes(lesson)
        most = 1 + 2 * len(self._axes) + _MOST_GRIDS
        self.stack = Stack(lesson.loss, min(max(_MOST_SCORES // lesson.loss.truth.size, 8), most))
        self.grids: list[Grid] = []
        self.has_signal = lesson.n_rows < _TOO_FEW_TO_TEST
        """Whether some term has matched more than the best of so many would by chance."""
        self._errors = np.ones(1)
        self._n_candidates = int(np.clip(2 * len(self._axes), 10, _MOST_CANDIDATES))
        self._width = round(0.1 * (lesson.n_rows / 300) ** -0.2, 3)
        self._random = np.random.default_rng(0)

    def add_curves(self, curves: Curves) -> None:
        self.stack.spare[0] = curves.left_out
        self._match(self.stack.spare[:1], 1)
        self.stack.admit(np.array([float(self.has_signal)]), _CURVES_RIDGE)
        self._solve()

    def add_evidence(self) -> list[Grid]:
        """Naive Bayes' terms, which are steadier than the curves where classes have few rows."""
        summands, grids = evidence_summands(self._lesson), []
        for at, own in enumerate(self._lesson.attributes):
            axis = self._axes.get(at, 40 if own.attribute.is_ordered else own.n_ranked)
            grids.append(Grid((at,), [axis], summands, [(0.4 * self._width, 1)]))
        self._add(grids, len(grids), _EVIDENCE_RIDGE, 0)
        return grids

    def add_details(self) -> None:
        """What the smooth curves leave: sharp steps, and the levels that were too rare for them."""
        long = {at: own.n_ranked for at, own in enumerate(self._lesson.attributes)}
        summands = newton_summands(self._lesson, self.stack.scores)
        ways = [(0, shrink) for shrink in (0.3, 1, 4, 16)]
        grids = [
            Grid((at,), [self._axes.get(at, n)], summands, ways) for at, n in long.items() if n > 10
        ]
        self._add(grids, len(grids), _DETAIL_RIDGE, _TOLL)

    def add_interactions(self) -> None:
        """Grids grow while they gain. Then pairs start anew, since one Newton step falls short."""
        singles: Sequence[Positions] = [(at,) for at in range(len(self._axes))]
        parents, gained = singles, 0.0
        for _ in range(_MOST_GRIDS // self._n_candidates):
            size = len(parents[0]) + 1
            parents, gain = self._add_grids(parents)
            gained += gain
            is_largest = not parents or size == min(len(singles), _MOST_SIZE)
            if is_largest or (size > 2 and gain < _LEAST_GAIN):
                if gained < _GAIN_FOR_ANOTHER_PASS:
                    return
                parents, gained = singles, 0.0

    def _add_grids(self, parents: Sequence[Positions]) -> tuple[list[Positions], float]:
        """Grids of one more attribute than the parents. Gives the strongest, and the gain."""
        summands = newton_summands(self._lesson, self.stack.scores)
        n_scores, n_rows = self.stack.scores.shape
        screen = Screen(self._axes, summands.addends[:n_scores], self._random)
        # Finer grids than this only make a larger model.
        most_cells = int(max(min(3 * n_rows, 40 * n_rows**0.5, 8000, 30_000 / n_scores), 100))
        grids: dict[Positions, Grid] = {}
        for positions in islice(screen.best(parents), 10 * self._n_candidates):
            if positions not in grids and (axes := self._axes.finest(positions, most_cells)):
                is_smooth = any(axis.n_ranked > 2 for axis in axes)
                widths, shrinks = (_WIDTHS, (1,)) if is_smooth else ((0,), _SHRINKS)
                ways = [(self._width * width, shrink) for width in widths for shrink in shrinks]
                grids[positions] = Grid(positions, axes, summands, ways)
                if len(grids) == self._n_candidates:
                    break
        n_tried = len(parents) * len(self._axes)
        ridge = 1 + 0.6 * len(grids)  # they overlap, so together they should weigh about 1
        matches, strengths = self._add(list(grids.values()), n_tried, ridge, _TOLL)
        strongest = np.lexsort([-matches, -strengths])[:_MOST_PARENTS]
        return [list(grids)[at] for at in strongest], float(strengths @ matches)

    def _add(
        self, grids: Sequence[Grid], n_tried: int, ridge: float, toll: float
    ) -> tuple[Floats, Floats]:
        """Weigh some more terms, unless all is chance so far.

        Gives each one's match with the residual, and how far it moves the scores.
        """
        stack = self.stack
        grids = grids[: len(stack.spare)]
        terms = stack.spare[: len(grids)]
        for grid, term in zip(grids, terms, strict=True):
            term[:] = grid.left_out()
        matches, errors = self._match(terms, n_tried)
        if not (self.has_signal and grids):
            return matches, np.zeros(len(grids))
        stack.admit(np.zeros(len(grids)), ridge, toll * errors)
        self.grids += grids
        self._errors = np.r_[self._errors, errors]
        self._solve()
        strengths = stack.weights * self._errors
        # A grid that does next to nothing would still take room and time in every prediction.
        least = 0.05 * max(min(self._lesson.n_rows, stack.judging.stop) / 1000, 1) ** 0.5
        floors = [-1, *(least * (len(grid.positions) > 1) for grid in self.grids)]
        numbers = stack.keep(strengths > floors)
        self.grids = [self.grids[number - 1] for number in numbers[1:]]
        self._errors = self._errors[numbers]
        return matches, strengths[-len(grids) :]

    def _match(self, terms: Floats, n_tried: int) -> tuple[Floats, Floats]:
        """Each term's match with the residual, in standard errors; and those errors."""
        rows = self.stack.judging
        residual = self._lesson.loss.take(rows).slope(self.stack.scores[:, rows])[0]
        gains = np.einsum("tkn,kn->tn", terms[:, :, rows], residual)
        errors = self._lesson.error(gains)
        matches = gains.sum(axis=1) / (errors + 1e-9)
        by_chance = math.sqrt(2 * math.log(n_tried + 1)) + _MARGIN
        self.has_signal |= bool(matches.max(initial=0) > by_chance)
        return matches, errors

    def _solve(self) -> None:
        self.stack.solve()
        self._lesson.loss.settle_noise(self.stack.scores)
