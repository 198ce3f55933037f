"""A finished model against the decisions of a table, chunk by chunk."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Mask
from roughbayes.columns.column import BLANK
from roughbayes.columns.format import as_floats
from roughbayes.evaluation.results import PREDICTOR, RULES, Evaluation
from roughbayes.evaluation.trials import size_of
from roughbayes.measures.baselines import guess_class, guess_name, guess_number
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.judging import judge_of
from roughbayes.measures.score_sums import ScoreSums
from roughbayes.model import Model
from roughbayes.notices import Notice
from roughbayes.system.giveaways import giveaway_notices, giveaways_in
from roughbayes.system.rows import RowValues
from roughbayes.system.sample import read_weights
from roughbayes.system.subjects import Repetition
from roughbayes.system.system import Scheme


@dataclass(frozen=True, eq=False)
class Truth:
    """The decisions of a chunk, and its rows' weights."""

    codes: Array
    """Each row's class. After the model's own come one that it lacks, and then a blank."""
    numbers: Floats | None
    weights: Floats | None
    is_known: Mask

    @classmethod
    def read(cls, scheme: Scheme, frame: pd.DataFrame) -> Truth:
        decision, weights = scheme.decision, read_weights(scheme.weights, frame)
        codes, numbers = np.full(len(frame), decision.n_classes + 1), None
        if decision.name in frame:
            values = decision.column.read(frame[decision.name])
            is_blank = ~np.isfinite(values) if decision.column.is_measured else values == BLANK
            codes = np.where(is_blank, codes, decision.encode(values))
            numbers = values if scheme.is_number else None
        is_known = codes <= decision.n_classes
        return cls(
            codes, numbers, weights, is_known if weights is None else is_known & (weights > 0)
        )

    def forecast(self, chosen: Array, probabilities: Floats | None = None) -> Forecast:
        """Some answers for all the rows, beside the truth of those that have one."""
        truth = self.codes if self.numbers is None else self.numbers
        shares = None if probabilities is None else self.known(probabilities.T).T
        weights = None if self.weights is None else self.known(self.weights)
        return Forecast(self.known(truth), self.known(chosen), shares, weights=weights)

    def known(self, by_row: Array) -> Array:
        return by_row if self.is_known.all() else by_row[..., self.is_known]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A tally for each method. There is none if no row has a decision."""

    tallies: dict[str, ScoreSums]

    @classmethod
    def of(
        cls, model: Model, read: RowValues, truth: Truth, frame: pd.DataFrame | None = None
    ) -> Outcomes:
        """With the `frame` that was read, the rules alone are scored too."""
        if not truth.is_known.any():
            return cls({})
        scheme, scorer, policy = model.scheme, model.scorer, model.policy
        judge, answers = judge_of(scheme, policy), {}
        if scheme.is_number:
            numbers = scorer.map_blocks(read, scorer.intervals_at)
            own = replace(truth.forecast(numbers[0]), interval=truth.known(numbers[1:]))
            guess = guess_number(model.rules.overall.mean, own.truth, own.weights)
        else:
            shares = scorer.map_blocks(read, scorer.probabilities_at).T
            own = truth.forecast(policy.choose(shares), shares)
            rows = np.bincount(own.truth, own.weights)  # a guess answers all of a class alike
            guess = guess_class(scorer.totals, policy, np.arange(len(rows)), rows.astype(float))
        if frame is not None and model.settings.rules != "none":
            answers[RULES] = judge.tally(_by_rules(model, frame, truth))
        tally = judge.tally(own)
        guessed = replace(
            judge.tally(guess), n_rows=tally.n_rows, squared_weight=tally.squared_weight
        )
        return cls({PREDICTOR: tally, guess_name(scheme.is_number, policy): guessed} | answers)

    def __add__(self, other: Outcomes) -> Outcomes:
        if not (self.tallies and other.tallies):
            return self if self.tallies else other
        return Outcomes({name: own + other.tallies[name] for name, own in self.tallies.items()})

    def evaluation(
        self, model: Model, giveaways: tuple[str, ...], notices: tuple[str, ...]
    ) -> Evaluation | None:
        """`giveaways` are named beside those that the model's own fit found."""
        if not self.tallies:
            return None
        scheme, policy, whole = model.scheme, model.policy, self.tallies[PREDICTOR]
        n_cases = whole.n_cases / Repetition.told_by(model.notices).size
        sizes = {PREDICTOR: [size_of(model)], RULES: [size_of(model.rules)]}
        scores = {
            name: judge_of(scheme, policy).scores(name, [own], sizes.get(name, ()), n_cases)
            for name, own in self.tallies.items()
        }
        names = tuple(dict.fromkeys((*giveaways_in(model.notices), *giveaways)))
        notices += giveaway_notices(names, scheme.decision.name)
        if not scheme.is_number and (share := whole.sums[0][-1].sum() / whole.weight):
            text = (
                f"The model lacks the class of {100 * share:.3g}% of the rows, so they count as "
                "wrong."
            )
            notices += (Notice(text, "new classes", [scheme.decision.name]),)
        return Evaluation(
            decision=scheme.decision.name,
            classes=() if scheme.is_number else scheme.decision.labels,
            n_rows=whole.n_rows,
            protocol="a test of the finished model",
            held_out=f"The test rows are all {whole.n_rows:,} of this table that have a decision.",
            predictor=scores.pop(PREDICTOR),
            rules=scores.pop(RULES, None),
            baseline=scores.popitem()[1],
            notices=notices,
            target=None if scheme.target is None else scheme.decision.labels[scheme.target],
            cutoff=policy.describe(scheme),
            is_own_score=True,
        )


def _by_rules(model: Model, frame: pd.DataFrame, truth: Truth) -> Forecast:
    chosen = model.rules.predict(frame)
    if model.scheme.is_number:
        return truth.forecast(as_floats(chosen))
    shares = model.rules.predict_proba(frame).to_numpy()
    return truth.forecast(model.scheme.outcomes.get_indexer(chosen), shares)
