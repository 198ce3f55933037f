"""What the model predicts inside a gap, where no row can tell it."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Array
from roughbayes.bayes.unseen.entries import show_share
from roughbayes.scoring.decisions import Policy
from roughbayes.scoring.gaps import Gap
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.wording import describe_number
from roughbayes.system.attribute import Attribute
from roughbayes.system.keys import hash_rows
from roughbayes.system.system import OrderedSystem

_PROBES = 200  # for each condition
_ENDS = (0.05, 0.95)


@dataclass(frozen=True)
class GapForecast:
    """The mean prediction in a gap, and the range in which nine of ten points' predictions lie."""

    decision: Attribute
    outcome: int | None
    """The predicted class, or None for a number."""
    mean: float
    """That class's probability, or the number."""
    low: float
    high: float

    def __str__(self) -> str:
        name, figures = self.decision.name, (self.mean, self.low, self.high)
        if self.outcome is None:
            column, spread = self.decision.column, self.high - self.low
            mean, low, high = (describe_number(column, x, spread or x) for x in figures)
            text = f"{name} would be about {mean}"
        else:
            mean, low, high = map(show_share, figures)
            text = f"{name} would be {self.decision.labels[self.outcome]} ({mean} likely)"
        return text + (", throughout" if low == high else f", varying from {low} to {high}")


def forecast_gap(gap: Gap, scorer: Scorer, policy: Policy, rows: OrderedSystem) -> GapForecast:
    """From rows that have their `values`. Those that miss the gap by a condition are moved in."""
    probes = _probes(gap, rows)
    placed, decision = scorer.placer.values(probes, {}, len(probes[0])), scorer.scheme.decision
    if scorer.scheme.is_number:
        outcome, figures = None, scorer.scores_at(placed)[0]
    else:
        probabilities = scorer.probabilities_at(placed)
        outcome = int(policy.choose(probabilities.mean(axis=1)[None])[0])
        figures = probabilities[outcome]
    low, high = np.quantile(figures, _ENDS).tolist()
    mean = float(figures.mean())
    return GapForecast(decision, outcome, mean, min(low, mean), max(high, mean))


def gap_sentence(gap: Gap, forecast: GapForecast | None = None) -> str:
    expected = f"one would expect about {gap.expected_rows:,.0f}"
    text = f"There is no row where {gap.brief}, though {expected}."
    return text if forecast is None else f"{text} In such a row, {forecast}."


def _probes(gap: Gap, system: OrderedSystem) -> list[Array]:
    assert system.values is not None
    # In an order of their own, so that the command and the page probe with the same rows.
    order = np.sum([hash_rows([values]) for values in system.values], axis=0).argsort()
    columns = [values[order] for values in system.values]
    covers = np.array([span.holds(columns[span.position]) for span in gap.spans])
    n_met = covers.sum(axis=0)
    nearest = n_met >= min(n_met.max(), len(covers) - 1)
    sides = [np.flatnonzero(nearest & ~cover)[:_PROBES] for cover in covers]
    rows = np.concatenate(
        [np.resize(side, _PROBES) for side in sides if len(side)] or [np.arange(1)]
    )
    probes = [values[rows] for values in columns]
    for span, cover in zip(gap.spans, covers, strict=True):
        if cover.any():
            outside, inside = ~cover[rows], columns[span.position][cover]
            probes[span.position][outside] = np.resize(inside, outside.sum())
    return probes
