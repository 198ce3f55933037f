"""A scorecard's scale: how whole points stand for the odds against the target."""

import math
from dataclasses import dataclass

from roughbayes.arrays import Floats

SCORE = "score"


@dataclass(frozen=True)
class PointScale:
    """points = offset + factor × ln(odds against the target). So a higher score is safer."""

    offset: float
    factor: float
    target: int

    @classmethod
    def of(
        cls, base_score: float, base_odds: float, points_to_double: float, target: int
    ) -> PointScale:
        factor = points_to_double / math.log(2)
        return cls(base_score - factor * math.log(base_odds), factor, target)

    def points(self, scores: Floats) -> Floats:
        """What scores of shape (classes, …) add, before rounding and without the offset."""
        return self.factor * (scores[1 - self.target] - scores[self.target])

    def total(self, scores: Floats) -> Floats:
        """The whole points of whole rows."""
        return (self.offset + self.points(scores)).round()
