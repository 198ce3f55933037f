"""Each attribute's own effect in the model: for each of its classes, and as a curve."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.report.class_counts import Level
from roughbayes.report.curve_charts import CurvePaths, curve
from roughbayes.report.profiles import AttributeProfile
from roughbayes.scoring.effects import effect_at
from roughbayes.scoring.scorer import Scorer

_FAINTEST_ODDS = math.log(1.05)
_FAINTEST_CHANGE = 0.002  # of the number's range


@dataclass(frozen=True)
class ClassEffect:
    decision: int
    """The decision class whose odds it raises most; of many, the one that the table speaks for."""
    size: float
    """What it adds to that class's log-odds, or to the number."""
    band: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Effect:
    by_code: dict[int, ClassEffect]
    """For the attribute's classes whose effect is worth a word."""
    curves: list[CurvePaths]
    reach: float
    """The effect at the top of the chart. Every chart has the same, so that they compare."""
    ticks: list[float]


def effects(
    scorer: Scorer, ranked: list[AttributeProfile], decisions: list[int]
) -> dict[int, Effect]:
    """By position. Curves are drawn for `decisions`."""
    column, is_number = scorer.scheme.decision.column, scorer.scheme.is_number
    faintest = _FAINTEST_CHANGE * (column.high - column.low) if is_number else _FAINTEST_ODDS
    along = {
        own.position: effect_at(scorer, own.position, own.histogram.scale.steps)[..., decisions]
        for own in ranked
        if own.histogram
    }
    highest = max([10 * faintest, *(abs(own[0]).max(initial=0) for own in along.values())])
    reach, tick = 1.15 * highest, _round_change(highest) if is_number else _round_odds(highest)

    def effect(profile: AttributeProfile) -> Effect:
        at, chart, curves = profile.position, profile.histogram, []
        if chart:
            lines = zip(decisions, np.moveaxis(along[at], -1, 0), strict=True)
            curves = [curve(chart.scale, code, line, reach) for code, line in lines]
        at_classes = effect_at(scorer, at)
        levels = ((level.code, level) for level in profile.levels if level.code is not None)
        found = {code: _class_effect(at_classes[:, code], level) for code, level in levels}
        by_code = {code: own for code, own in found.items() if abs(own.size) >= faintest}
        return Effect(by_code, curves, reach, [tick, 0, -tick])

    return {own.position: effect(own) for own in ranked if own.levels}


def _class_effect(found: Floats, level: Level) -> ClassEffect:
    """`found` has the effect and the ends of its band, for each decision class."""
    is_comparable = found.shape[1] > 2 and level.is_solid[level.favours]
    decision = level.favours if is_comparable else int(found[0].round(9).argmax())
    size, low, high = found[:, decision].tolist()
    return ClassEffect(decision, size, (low, high) if low < high else None)


def _round_change(most: float) -> float:
    """The greatest of 1, 2, 5, 10, 20 and so on that is no more than `most`."""
    power = 10.0 ** math.floor(math.log10(most))
    return max(step * power for step in (1, 2, 5) if step * power <= most or step == 1)


def _round_odds(most: float) -> float:
    odds = math.exp(min(most, math.log(1000)))
    return math.log(_round_change(odds) if odds >= 2 else 1.5)
