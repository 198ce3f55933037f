"""What the model says of combinations of classes, when nothing else of a row is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.scoring.decisions import TIE, Policy, softmax
from roughbayes.scoring.scorer import Scorer

_SCORED_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Outlook:
    """Its methods take codes in the shape (attributes at `positions`, combinations)."""

    scorer: Scorer
    policy: Policy
    positions: Sequence[int]

    def decide(self, codes: Ints) -> Ints:
        """The predicted class; or the class in which the predicted number lies."""
        return self._classes(self._scores(codes))

    def figures(self, codes: Ints) -> tuple[Ints, dict[str, Array]]:
        """That class; and `probability` and `tie`, or a number's `prediction`, `low` and `high`."""
        scores = self._scores(codes)
        chosen = self._classes(scores)
        if self.scorer.scheme.is_number:
            return chosen, dict(zip(("prediction", "low", "high"), scores, strict=True))
        probability = softmax(scores)[chosen, np.arange(len(chosen))]
        return chosen, {"probability": probability, "tie": self.policy.tied(scores).sum(axis=0) > 1}

    def shortfall(self, wanted: int, codes: Ints) -> Floats:
        """How far each is from having a decision class: 0 if it has it."""
        scores = self._scores(codes)
        chosen = self._classes(scores)
        if self.scorer.scheme.is_number:
            return abs(chosen.astype(float) - wanted)
        return np.where(chosen == wanted, 0, scores.max(axis=0) - scores[wanted] + TIE)

    def _classes(self, scores: Floats) -> Ints:
        scheme = self.scorer.scheme
        return scheme.decision.encode(scores[0]) if scheme.is_number else self.policy.decide(scores)

    def _scores(self, codes: Ints) -> Floats:
        scorer, scheme = self.scorer, self.scorer.scheme
        score = scorer.intervals_at if scheme.is_number else scorer.scores_at
        step, parts = _SCORED_CELLS // len(scheme.attributes), []
        for start in range(0, codes.shape[1] or 1, step):
            block = codes[:, start : start + step]
            rows = scheme.unknown_codes.repeat(block.shape[1], axis=1)
            rows[list(self.positions)] = block
            parts.append(score(scorer.placer.codes(rows)))
        return np.hstack(parts)
