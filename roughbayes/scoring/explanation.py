"""Why one row gets its prediction: the addends of its scores, in words and with their counts."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Mask
from roughbayes.columns.column import Label
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.scoring.decisions import Policy, require_classes, rivals, softmax
from roughbayes.scoring.placing import Placed, read_one_row
from roughbayes.scoring.predictions import Flags
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.tables import Band, Table
from roughbayes.scoring.view import VIEWED_REASONS, explanation_html
from roughbayes.scoring.wording import describe_along, describe_number, describe_place
from roughbayes.system.rows import Rows, RowValues
from roughbayes.system.system import Scheme
from roughbayes.views.figures import likelihood


@dataclass(frozen=True, eq=False)
class Reason:
    """One addend of the score."""

    kind: str
    """`prior` or `bias`; `attribute`, `pair` or `joint`, for one attribute, two or more;
    `unknown`, for what a network sums out; or `least`, for raising a number to its least."""
    text: str
    scores: Floats
    """What it adds for each decision class, or to the number."""
    counts: Floats | None = None
    """The training rows that it speaks of, by decision class."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """The reasons' `scores` add up to the predicted number, or their softmax is the probabilities.

    `str` gives the weightiest of them, and `to_frame` gives all.
    """

    scheme: Scheme
    reasons: tuple[Reason, ...]
    """The starting point, then the terms, those that bear most on the prediction first."""
    rules: dict[int, Rule]
    """The rules that fire, by their number in the rule table."""
    conclusions: tuple[str, ...]
    """What each rule of the table concludes."""
    unknown: tuple[str, ...]
    flags: tuple[str, ...]
    policy: Policy
    interval: tuple[float, float] | None = None
    """For a number, the ends of its 90% interval."""

    @property
    def scores(self) -> Floats:
        return np.sum([reason.scores for reason in self.reasons], axis=0)

    @property
    def probabilities(self) -> pd.Series:
        require_classes(self.scheme, "probabilities")
        return pd.Series(softmax(self.scores), self.scheme.outcomes, name="probability")

    @property
    def prediction(self) -> Label:
        if self.scheme.is_number:
            return float(self.scores[0])
        return self.scheme.decision.outcomes[_chosen_and_rival(self.policy, self.scores)[0]]

    @property
    def probability(self) -> float:
        return float(self.probabilities.iloc[_chosen_and_rival(self.policy, self.scores)[0]])

    @property
    def tied_with(self) -> tuple[Label, ...]:
        if self.scheme.is_number:
            return ()
        return tuple(
            self.scheme.outcomes[self.policy.tied(self.scores[:, None])[:, 0]].tolist()[1:]
        )

    @property
    def headline(self) -> str:
        """The prediction, with its probability or its interval."""
        name = self.scheme.decision.name
        if self.interval is None:
            return f"{name} is {self.prediction} ({likelihood(self.probability)})"
        low, high = (self._rounded(end) for end in self.interval)
        return f"{name} is {self._rounded(self.scores[0])} (90% interval {low} to {high})"

    def to_frame(self, top: int | None = None) -> pd.DataFrame:
        """A row for each reason; past `top` terms, one for all the rest.

        `change` adds up to the probability. `log_odds` is the evidence for the prediction
        against the runner-up. Of the `rows` that a term speaks of, `agree` had that decision.
        For a number, `change` adds up to the prediction, and `prediction` is the total so far.
        """
        reasons = list(self.reasons)
        if top is not None and len(rest := reasons[top + 1 :]) > 1:
            together = np.sum([reason.scores for reason in rest], axis=0)
            reasons[top + 1 :] = [Reason("rest", f"{len(rest)} smaller terms", together)]
        scores = np.array([reason.scores for reason in reasons])
        uncounted = np.full(self.scheme.decision.n_classes, np.nan)
        counts = np.array([uncounted if r.counts is None else r.counts for r in reasons])
        columns = {
            "term": [reason.text for reason in reasons],
            "kind": [reason.kind for reason in reasons],
            "rows": pd.array(counts.sum(axis=1).round(), "Int64"),
        }
        if self.scheme.is_number:
            return pd.DataFrame(columns | {"change": scores[:, 0], "prediction": scores.cumsum()})
        best, second = _chosen_and_rival(self.policy, self.scores)
        running = softmax(scores.cumsum(axis=0).T)[best]
        columns |= {
            "agree": pd.array(counts[:, best].round(), "Int64"),
            "log_odds": scores[:, best] - scores[:, second],
            "change": np.diff(running, prepend=0),
            "probability": running,
        }
        return pd.DataFrame(columns)

    def __str__(self) -> str:
        terms = self.to_frame(top=6)
        if self.scheme.is_number:
            changes = [self._rounded(change, "+") for change in terms["change"]]
            support = [f" ({rows:,} rows)" for rows in terms["rows"]]
        else:
            changes = [f"{change:+7.1%}" for change in terms["change"]]
            support = [f" ({row.agree:,} of {row.rows:,} rows)" for row in terms.itertuples()]
        lines, width = [self.headline], max(map(len, changes))
        for row, change, counted in zip(terms.itertuples(), changes, support, strict=True):
            beyond = ", beyond each alone" * (row.kind in ("pair", "joint"))
            lines.append(
                f"  {change:>{width}}  {row.term}{beyond}{counted * (row.rows is not pd.NA)}"
            )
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

    def _rounded(self, number: float, sign: str = "") -> str:
        assert self.interval
        width = self.interval[1] - self.interval[0] or number
        return describe_number(self.scheme.decision.column, float(number), width, sign)

    def _repr_html_(self) -> str:
        terms = self.to_frame(VIEWED_REASONS)
        remarks = str(self).splitlines()[len(terms) + 1 :]
        return explanation_html(self.scheme.decision.name, self.prediction, terms, remarks)


@dataclass(frozen=True, eq=False)
class Explainer:
    """Makes explanations. It keeps the words for the grids' axes, which many rows share."""

    scorer: Scorer
    rules: RuleSet
    policy: Policy
    _phrases: dict[tuple[int, bytes, int], str] = field(default_factory=dict)

    def explain(self, rows: Rows, flags: Flags) -> Explanation:
        """What `Model.explain` returns."""
        scorer, scheme, fitted = self.scorer, self.scorer.scheme, self.scorer.fitted
        read = read_one_row(scheme, rows, "explain")
        placed = scorer.placer.block(read)
        band, prior = fitted.bands[scorer.bands_at(placed)[0]], fitted.bands[-1].start
        terms = list(self._terms(band, placed, read))
        is_unknown = (placed.places == scorer.placer.unknown)[:, 0]
        if fitted.network and is_unknown.any():
            summed = scorer.summed_out(placed)[0]
            terms.append(Reason("unknown", "summed over the unknown attributes", summed))
        if (bias := band.start - prior).any():
            terms.append(Reason("bias", "the model's overall correction", bias))

        total, interval = sum((term.scores for term in terms), prior), None
        if scheme.is_number:
            _, low, high = scorer.intervals_at(placed)[:, 0].tolist()
            interval = low, high
            if fitted.least is not None and total[0] < fitted.least:
                text = f"no prediction is below {fitted.least:g}"
                terms.append(Reason("least", text, fitted.least - total))
            terms.sort(key=lambda term: -abs(term.scores[0]))
        else:
            best, second = _chosen_and_rival(self.policy, total)
            terms.sort(key=lambda term: -abs(term.scores[best] - term.scores[second]))

        # Rules may have finer cuts, and take each blank as it stands.
        codes = replace(read, scheme=self.rules.scheme).codes()
        remarks = (*(text for text, _ in flags(read)), self.policy.describe(scheme))
        return Explanation(
            scheme,
            (Reason("prior", "starting point", prior, scorer.totals), *terms),
            {number: rule for number, rule in enumerate(self.rules, 1) if rule.matches(codes)[0]},
            self.rules.conclusions,
            _unknown_names(scheme, is_unknown),
            tuple(filter(None, remarks)),
            self.policy,
            interval,
        )

    def _terms(self, band: Band, placed: Placed, read: RowValues) -> Iterator[Reason]:
        """A reason for each table that adds anything. An attribute's own tables read as one."""
        fitted, places = self.scorer.fitted, placed.places[:, 0].tolist()
        own: dict[int, Floats] = {}
        values: dict[int, float] = {}
        for table, weight in zip(fitted.tables, band.weights.tolist(), strict=True):
            if not weight:
                continue
            first, cell = table.positions[0], table.cells(places)
            scores = weight * table.scores_in(cell, placed.beyond[first, 0])
            if table.slopes is not None and (given := read.values[first]) is not None:
                values[first] = given.item(0)
            if len(table.positions) == 1:
                own[first] = own.get(first, 0) + scores
            elif scores.any():
                yield self._grid_term(table, places, scores)
        for at, scores in own.items():
            ruler, place = fitted.rulers[at], places[at]
            text = describe_place(ruler, place, values.get(at))
            if place != ruler.unknown:
                yield Reason("attribute", text, scores, self.scorer.counts[at][ruler.codes[place]])
            elif scores.any():
                yield Reason("attribute", text, scores)

    def _grid_term(self, table: Table, places: list[int], scores: Floats) -> Reason:
        rulers, phrases = self.scorer.fitted.rulers, []
        for at, axis in zip(table.positions, table.axes, strict=True):
            if (key := (at, axis.tobytes(), places[at])) not in self._phrases:
                self._phrases[key] = describe_along(rulers[at], axis, places[at])
            phrases.append(self._phrases[key])
        is_whole = all(places[at] != rulers[at].unknown for at in table.positions)
        counts = (
            table.counts[table.cells(places)] if table.counts is not None and is_whole else None
        )
        return Reason(
            "pair" if len(phrases) == 2 else "joint", " AND ".join(phrases), scores, counts
        )


def _unknown_names(scheme: Scheme, is_unknown: Mask) -> tuple[str, ...]:
    """A special number is blank to its column's curve, but its own attribute knows it."""
    known = compress(scheme.columns, ~is_unknown)
    special = {column.source for column in known if column.part == "special"}
    return tuple(name for name in compress(scheme.names, is_unknown) if name not in special)


def _chosen_and_rival(policy: Policy, scores: Floats) -> tuple[int, int]:
    chosen = policy.decide(scores[:, None])
    return int(chosen[0]), int(rivals(scores[:, None], chosen)[0])
