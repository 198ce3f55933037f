"""Why one row gets its prediction: the scorer's terms, in words and with their counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.scorer import Scorer, leaders, softmax, winners
from roughbayes.columns.column import Label
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.scoring.view import VIEWED_REASONS, explanation_html
from roughbayes.system.system import Scheme


@dataclass(frozen=True, eq=False)
class Reason:
    """One addend of the score."""

    kind: str
    """`prior`, `bias`, a term's kind, or `unknown` for what a network sums out."""
    text: str
    scores: Floats
    """Its weighted log-evidence for each decision class."""
    counts: Floats | None = None
    """The training rows that it speaks of, by decision class."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """The softmax of the reasons' summed `scores` is the row's probabilities, exactly."""

    scheme: Scheme
    reasons: tuple[Reason, ...]
    """The starting point, then the terms, those that bear most on the prediction first."""
    rules: dict[int, Rule]
    """The rules that fire, by their number in the rule table."""
    conclusions: tuple[str, ...]
    """What each rule of the table concludes."""
    unknown: tuple[str, ...]
    flags: tuple[str, ...]

    @property
    def scores(self) -> Floats:
        return np.sum([reason.scores for reason in self.reasons], axis=0)

    @property
    def probabilities(self) -> pd.Series:
        return pd.Series(softmax(self.scores), self.scheme.outcomes, name="probability")

    @property
    def prediction(self) -> Label:
        return self.scheme.decision.outcomes[int(winners(self.scores))]

    @property
    def probability(self) -> float:
        return float(softmax(self.scores)[winners(self.scores)])

    @property
    def tied_with(self) -> tuple[Label, ...]:
        return tuple(self.scheme.outcomes[leaders(self.scores)].tolist()[1:])

    def to_frame(self, top: int | None = None) -> pd.DataFrame:
        """A row for each reason; past `top` terms, one for all the rest.

        `change` adds up to the probability. `log_odds` is the evidence for the prediction
        against the runner-up. Of the `rows` that a term speaks of, `agree` had that decision.
        """
        reasons = list(self.reasons)
        if top is not None and len(rest := reasons[top + 1 :]) > 1:
            together = np.sum([reason.scores for reason in rest], axis=0)
            reasons[top + 1 :] = [Reason("rest", f"{len(rest)} smaller terms", together)]
        best, second = _best_two(self.scores)
        scores = np.array([reason.scores for reason in reasons])
        running = softmax(scores.cumsum(axis=0).T)[best]
        counts = np.array([r.scores * np.nan if r.counts is None else r.counts for r in reasons])
        return pd.DataFrame(
            {
                "term": [reason.text for reason in reasons],
                "kind": [reason.kind for reason in reasons],
                "rows": pd.array(counts.sum(axis=1).round(), "Int64"),
                "agree": pd.array(counts[:, best].round(), "Int64"),
                "log_odds": scores[:, best] - scores[:, second],
                "change": np.diff(running, prepend=0),
                "probability": running,
            }
        )

    def __str__(self) -> str:
        lines = [f"{self.scheme.decision.name} is {self.prediction} ({self.probability:.1%})"]
        for row in self.to_frame(top=6).itertuples():
            support = "" if row.rows is pd.NA else f" ({row.agree:,} of {row.rows:,} rows)"
            beyond = ", beyond each alone" * (row.kind in ("pair", "joint", "rule", "arc"))
            lines.append(f"  {row.change:+7.1%}  {row.term}{beyond}{support}")
        lines += [
            f"Rule {number} fires: IF {rule.premise} THEN {self.conclusions[number - 1]}"
            for number, rule in self.rules.items()
        ]
        if self.tied_with:
            lines.append(f"Tied with: {', '.join(map(str, self.tied_with))}")
        if self.unknown:
            lines.append(f"Unknown: {', '.join(self.unknown)}")
        return "\n".join([*lines, *(f"Note: {flag}" for flag in self.flags)])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        terms = self.to_frame(VIEWED_REASONS)
        remarks = str(self).splitlines()[len(terms) + 1 :]
        return explanation_html(self.scheme.decision.name, self.prediction, terms, remarks)


def explain_row(scorer: Scorer, rules: RuleSet, codes: Ints, flags: tuple[str, ...]) -> Explanation:
    """`codes` has shape (attributes, 1), and is in the scheme of `scorer.gaps`."""
    literal, codes = scorer.gaps.literal(codes), scorer.gaps.settled(codes)
    scheme, band = scorer.scheme, scorer.band_of(codes)[0]
    cells = scorer.cells(codes)[:, 0].tolist()
    found: dict[int, Reason] = {}
    for number in np.flatnonzero(scorer.weights[band]).tolist():
        term, cell = scorer.terms[number], cells[number]
        if cell < term.n_cells:
            # An attribute's own terms read as one, under the term that comes first.
            first = term.positions[0] if len(term.positions) == 1 else number
            if first not in found:
                named, own = scorer.terms[first], cells[first]
                text, counts = named.describe(scheme, own), scorer.counts[first][own]
                found[first] = Reason(named.kind, text, np.zeros(len(counts)), counts)
            found[first].scores[:] += scorer.weights[band, number] * scorer.evidence[number][cell]
    terms = list(found.values())
    is_unknown = (codes == scheme.unknown_codes)[:, 0]
    if scorer.network and is_unknown.any():
        summed = scorer.network.summed_out(codes)[0]
        terms.append(Reason("unknown", "summed over the unknown attributes", summed))

    if any(bias := scorer.bands[band].bias):
        terms.append(Reason("bias", "the model's overall correction", np.array(bias)))

    start = Reason("prior", "starting point", np.log(scorer.prior), scorer.totals)
    best, second = _best_two(sum((reason.scores for reason in terms), start.scores))
    terms.sort(key=lambda reason: -abs(reason.scores[best] - reason.scores[second]))
    firing = {number: rule for number, rule in enumerate(rules, 1) if rule.matches(literal)[0]}
    unknown = tuple(name for name, lacks in zip(scheme.names, is_unknown, strict=True) if lacks)
    return Explanation(scheme, (start, *terms), firing, rules.conclusions, unknown, flags)


def _best_two(scores: Floats) -> tuple[int, int]:
    best = int(winners(scores))
    return best, int(winners(np.where(np.arange(len(scores)) == best, -np.inf, scores)))
