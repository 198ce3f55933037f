"""Each attribute as the model sees it: its share of the evidence, its classes, the nomogram."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.attribute import Attribute

MOST_LEVELS = 16
MOST_DETAILED_LEVELS = 400
MOST_NOMOGRAM_ATTRIBUTES = 8
MOST_NOMOGRAM_CLASSES = 8
_FAINTEST_EVIDENCE = math.log(1.1)


@dataclass(frozen=True, eq=False)
class Level:
    name: str
    bounds: str
    counts: Floats
    evidence: Floats
    """For each decision class, what knowing this alone adds to its log-odds."""

    @property
    def rows(self) -> float:
        return float(self.counts.sum())

    @property
    def favours(self) -> int | None:
        """The decision class whose odds it raises most, of those that it has rows of."""
        evidence = np.where(self.counts > 0, self.evidence, 0)
        return int(evidence.argmax()) if evidence.max() >= _FAINTEST_EVIDENCE else None


@dataclass(frozen=True, eq=False)
class Profile:
    position: int
    attribute: Attribute
    share: float
    levels: list[Level]
    """The commonest, in their own order. Empty where the page has no room left."""
    unknown_rows: float


@dataclass(frozen=True, eq=False)
class Nomogram:
    classes: list[int]
    profiles: list[Profile]
    ticks: list[float]
    reach: float
    """The log-odds at each end of the axis."""


def profiles(scorer: Scorer) -> list[Profile]:
    """Those that the model leans on most come first."""
    attributes, shares = scorer.scheme.attributes, scorer.influence
    kept: dict[int, list[int]] = {}
    order, room = np.argsort(-shares, kind="stable").tolist(), MOST_DETAILED_LEVELS
    for at in order:
        commonest = np.argsort(-scorer.counts[at].sum(axis=1), kind="stable")[:MOST_LEVELS]
        room -= len(commonest) + 2
        kept[at] = sorted(commonest.tolist()) if room >= 0 else []
    evidence = iter(_evidence_alone(scorer, [(at, level) for at in order for level in kept[at]]))

    def profile(at: int) -> Profile:
        own, counts = attributes[at], scorer.counts[at]
        levels = [
            Level(own.level_names[level], level_range(own, level), counts[level], next(evidence))
            for level in kept[at]
        ]
        return Profile(at, own, shares[at], levels, scorer.totals.sum() - counts.sum())

    return list(map(profile, order))


def level_range(attribute: Attribute, level: int) -> str:
    """A class's real range, unless its name already is that."""
    if not attribute.column.is_measured or level >= attribute.n_classes:
        return ""
    bounds = attribute.bounds(level, level)
    return "" if bounds == attribute.labels[level] else bounds


def nomogram(scorer: Scorer, ranked: list[Profile]) -> Nomogram:
    commonest = np.argsort(-scorer.totals, kind="stable")[:MOST_NOMOGRAM_CLASSES].tolist()
    # Of two classes, one chart mirrors the other, and the rarer is what people look for.
    classes = commonest[1:] if len(commonest) == 2 else sorted(commonest)
    shown = [profile for profile in ranked[:MOST_NOMOGRAM_ATTRIBUTES] if profile.levels]
    sizes = [abs(level.evidence[classes]).max() for own in shown for level in own.levels]
    reach = max([math.log(2), *sizes]) * 1.04
    base = next(b for b in (2, 5, 10, 100) if 3 * math.log(b) > reach or b == 100)
    ticks = [tick for n in range(-2, 3) if abs(tick := n * math.log(base)) < reach]
    return Nomogram(classes, shown, ticks, reach)


def _evidence_alone(scorer: Scorer, levels: list[tuple[int, int]]) -> Floats:
    """Shape (levels, classes). It asks the scorer, so it is what the panel gives for each."""
    codes = np.repeat(scorer.scheme.unknown_codes, len(levels) + 1, axis=1)
    for row, (position, level) in enumerate(levels):
        codes[position, row] = level
    shares = np.clip(scorer.probabilities(codes).T, 1e-9, 1 - 1e-9)
    log_odds = np.log(shares / (1 - shares))
    return (log_odds[:-1] - log_odds[-1]).round(6)
