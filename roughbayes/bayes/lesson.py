"""What one fit learns from: the rows, their loss, and what the scores must respect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.knots import Ruled
from roughbayes.bayes.losses import Loss

N_FOLDS = 5
_YEAR = 365 * 86_400


@dataclass(frozen=True, eq=False)
class Lesson:
    attributes: Sequence[Ruled]
    loss: Loss
    subjects: Ints | None = None
    """If rows repeat subjects, a row is left out together with its subject's whole fold."""
    signs: Mapping[int, int] = field(default_factory=dict)
    """By position: 1 or −1 if the target's score may only rise or only fall with it."""
    target: int = 0
    """Which of several scores is the target's."""
    m: float | None = None
    """The rows' worth of prior that each attribute's own evidence is drawn towards."""

    @property
    def n_rows(self) -> int:
        return len(self.loss.weights)

    @cached_property
    def folds(self) -> Ints | None:
        return None if self.subjects is None else self.subjects.astype(np.intp) % N_FOLDS

    @cached_property
    def resolutions(self) -> list[int]:
        """For each attribute, into how many runs of values the fit may tell it apart.

        A date whose month is an attribute gives only a trend over the years. It would otherwise
        take the season for itself, and later dates would all get its last height.
        """
        columns = [own.attribute.column for own in self.attributes]
        seasonal = {column.source for column in columns if column.part == "month"}
        return [
            max(int(np.ptp(own.ruler.span) / _YEAR), 1)
            if own.n_steps and column.name in seasonal
            else int(np.count_nonzero(own.rows[: own.n_ranked]))
            for own, column in zip(self.attributes, columns, strict=True)
        ]

    def of(self, positions: Sequence[int]) -> Lesson:
        """The same rows, with only some attributes."""
        attributes = [self.attributes[at] for at in positions]
        signs = {new: self.signs[at] for new, at in enumerate(positions) if at in self.signs}
        return replace(self, attributes=attributes, signs=signs)

    def error(self, gains: Floats) -> Floats:
        """The standard error, under chance, of each sum of rows' gains. They are the first rows."""
        if self.subjects is not None:
            n_subjects = int(self.subjects.max()) + 1
            sums = [np.bincount(self.subjects[: len(own)], own, n_subjects) for own in gains]
            gains = np.reshape(sums, (len(gains), n_subjects))
        return np.sqrt(np.einsum("tn,tn->t", gains, gains).astype(float))

    def monotone(self, scores: Floats, along: Sequence[tuple[int, int]]) -> Floats:
        """Scores near these, in which the target gains on every other class as the signs ask.

        `scores` have an axis for the scores and then one for each attribute. `along` gives each
        attribute's position, and how many leading indexes of its axis are in order.
        """
        if not any(at in self.signs for at, _ in along):
            return scores
        leads = scores[self.target] - scores if len(scores) > 1 else scores.copy()
        for axis, (at, n_ranked) in enumerate(along, 1):
            if at in self.signs:
                rising = np.moveaxis(leads, axis, 0)[:n_ranked][:: self.signs[at]]
                from_below = np.maximum.accumulate(rising)
                rising[:] = (from_below + np.minimum.accumulate(rising[::-1])[::-1]) / 2
        return leads.mean(axis=0) - leads if len(scores) > 1 else leads
