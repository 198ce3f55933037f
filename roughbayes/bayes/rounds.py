"""The fit for whole rows: curves, then ever larger grids on what is still unexplained."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.axes import Axes
from roughbayes.bayes.curves import Curves, fit_curves
from roughbayes.bayes.grids import Grid, Tally, evidence_tally, newton_tally
from roughbayes.bayes.lesson import Lesson
from roughbayes.bayes.screening import Screen
from roughbayes.bayes.stacking import Stack

SIZES = (2, 3, 4, 5, 6)
MOST_GRIDS, PARENTS = 24, 12
RIDGE, TOLL = 15.0, 0.7
EV_RIDGE, EV_STRENGTH, EV_FINE, EV_WIDTH, EV_MEASURED = 40.0, 1.0, 12, 1.0, 1
WIDTH, WAYS = 0.1, ((0.4, 1), (1, 1), (2.5, 1))
LEVEL_WAYS = (1, 6)
CELLS, CELL_SCORES = 8000, 30000
LONG = 10
SINGLE_PASSES, STOP, PRUNE_POW = 1, 3, 0.5
CELLS_ROW, CELLS_ROOT, TOLL_LOG, PRUNE, GRIDS_P = 3, 40, 0.0, 0.05, 2
_MOST_SCORES = 150_000_000  # of all terms on all rows, held at once
_TOO_FEW_TO_TEST = 30


@dataclass(frozen=True, eq=False)
class Learned:
    """The scores are the loss's start + Σ weight × term. The curves are one term, and come first."""

    lesson: Lesson
    curves: Curves
    grids: list[Grid]
    weights: Floats
    left_out: Floats
    """The training rows' scores."""
    evidence: list[Grid]
    """What each attribute says alone; nothing, if no term stood out from chance."""


def learn(lesson: Lesson, interactions: bool, virtual: Sequence[Floats] = ()) -> Learned:
    return _Rounds(lesson).run(interactions)


class _Rounds:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.axes = lesson, Axes(lesson)
        most = 1 + 2 * len(self.axes) + MOST_GRIDS * (len(SIZES) + 1)
        self.stack = Stack(lesson.loss, min(max(_MOST_SCORES // lesson.loss.truth.size, 8), most))
        self.grids: list[Grid] = []
        self.errors = np.ones(1)
        self.has_signal = lesson.n_rows < _TOO_FEW_TO_TEST
        self.width = round(WIDTH * (lesson.n_rows / 300) ** -0.2, 3)

    def run(self, interactions: bool) -> Learned:
        stack, n_attributes = self.stack, len(self.axes)
        curves = fit_curves(self.lesson)
        stack.spare[0] = curves.left_out
        self._test(stack.spare[:1], 1)
        stack.admit(np.array([float(self.has_signal)]), 5.0)
        self._solve()
        evidence = self._evidence()
        self._add(
            [
                g
                for g in evidence
                if EV_MEASURED or not self.lesson.attributes[g.positions[0]].n_steps
            ],
            n_attributes,
            EV_RIDGE,
            0,
        )
        for _ in range(SINGLE_PASSES):
            self._add(self._long_singles(), n_attributes, RIDGE, TOLL)
        parents = [(at,) for at in range(n_attributes)]
        random = np.random.default_rng(0)
        best = {1: parents}
        last = 1e9
        for size in SIZES if interactions else ():
            parents = best.get(size - 1)
            if not parents or size > n_attributes or (size > 3 and not self.has_signal):
                continue
            if size > 3 and last < STOP:
                last = 1e9 if False else last
                break
            tally = newton_tally(self.lesson, stack.scores)
            screen = Screen(self.axes, tally.addends[: len(stack.scores)], random)
            grids = self._candidates(screen, parents, tally)
            strengths = self._add(grids, len(parents) * n_attributes, RIDGE, TOLL)
            last = float(strengths @ self.matches) if len(grids) else 0
            order = np.argsort(-strengths, kind="stable")[:PARENTS]
            best[size] = [grids[at].positions for at in order]
        if PRUNE:
            self._solve()
        evidence = evidence if self.has_signal else []
        return Learned(self.lesson, curves, self.grids, stack.weights, stack.scores, evidence)

    def _evidence(self) -> list[Grid]:
        tally = evidence_tally(self.lesson, EV_STRENGTH * max(len(self.stack.scores), 2) ** 0.5)
        return [
            Grid(
                (at,),
                [self.axes.get(at, EV_FINE if own.attribute.is_ordered else len(own.rows))],
                tally,
                [(self.width * EV_WIDTH, 1)],
            )
            for at, own in enumerate(self.lesson.attributes)
        ]

    def _long_singles(self) -> list[Grid]:
        """The curves know only the common levels of an attribute that has many."""
        long = [at for at, own in enumerate(self.lesson.attributes) if own.n_ranked > LONG]
        if not long:
            return []
        tally = newton_tally(self.lesson, self.stack.scores)
        ways = [(0.003, shrink) for shrink in (0.3, 1, 4, 16)]
        return [Grid((at,), [self.axes.get(at, 2**31)], tally, ways) for at in long]

    def _candidates(
        self, screen: Screen, parents: Sequence[tuple[int, ...]], tally: Tally
    ) -> list[Grid]:
        most_cells = min(CELLS, max(min(CELL_SCORES // len(self.stack.scores), CELLS_ROW * self.lesson.n_rows, CELLS_ROOT * self.lesson.n_rows**0.5), 100))
        most = min(int(np.clip(GRIDS_P * len(self.axes), 10, MOST_GRIDS)), len(self.stack.spare))
        grids: dict[tuple[int, ...], Grid] = {}
        for positions in islice(screen.best(parents), 10 * most):
            if positions not in grids and (axes := self.axes.finest(positions, most_cells)):
                if any(axis.n_ranked > 2 for axis in axes):
                    ways = [(self.width * wider, shrink) for wider, shrink in WAYS]
                else:
                    ways = [(self.width, shrink) for shrink in LEVEL_WAYS]
                grids[positions] = Grid(positions, axes, tally, ways)
                if len(grids) == most:
                    break
        return list(grids.values())

    def _add(self, grids: Sequence[Grid], n_tried: int, ridge: float, toll: float) -> Floats:
        """Weigh some more terms, unless all is chance so far. Gives how much each of them does."""
        grids = grids[: len(self.stack.spare)]
        if not grids:
            return np.empty(0)
        terms = self.stack.spare[: len(grids)]
        for grid, term in zip(grids, terms, strict=True):
            term[:] = grid.left_out()
        matches, errors = self._test(terms, n_tried)
        self.matches = matches
        if not self.has_signal:
            return matches
        if toll:
            toll += TOLL_LOG * math.sqrt(2 * math.log(max(n_tried / len(grids), 1)))
        self.stack.admit(np.zeros(len(grids)), ridge, toll * errors)
        self.grids += grids
        self._solve()
        strengths = self.stack.weights[-len(grids) :] * errors
        self.errors = np.r_[self.errors, errors]
        if toll and PRUNE:
            self.stack.weights[1:] *= (self.stack.weights * self.errors)[1:] > PRUNE * np.array([len(g.positions) > 1 for g in self.grids]) * max(1, self.lesson.n_rows / 1000) ** PRUNE_POW
        numbers = self.stack.keep(np.r_[True, self.stack.weights[1:] > 0])
        self.errors = self.errors[numbers]
        self.grids = [self.grids[number - 1] for number in numbers[1:]]
        return strengths

    def _test(self, terms: Floats, n_tried: int) -> tuple[Floats, Floats]:
        """Each term's match with the residual in standard errors, and that error.

        The table has a signal once some match is more than the best of so many would be by chance.
        """
        gains = np.einsum("tkn,kn->tn", terms, self.lesson.loss.slope(self.stack.scores)[0])
        errors = self.lesson.error(gains)
        matches = gains.sum(axis=1) / (errors + 1e-9)
        self.has_signal |= bool(matches.max() > math.sqrt(2 * math.log(n_tried + 1)) + 1)
        return matches, errors

    def _solve(self) -> None:
        self.stack.solve()
        self.lesson.loss.settle_noise(self.stack.scores)
