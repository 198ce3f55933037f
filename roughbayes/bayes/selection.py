"""Choosing the weighted predictor's terms: attributes, then ever larger grids, then rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.candidates import Grids
from roughbayes.bayes.cells import count_terms
from roughbayes.bayes.features import Features
from roughbayes.bayes.newton import Problem, Solution, assess, determination, solve
from roughbayes.bayes.terms import Term
from roughbayes.rules.rule import Rule
from roughbayes.system.system import OrderedSystem

FEWEST_ROWS_TO_TEST = 30
_MOST_ATTRIBUTES = 100
_MOST_TRENDS = 120
_MOST_PARENTS = 12
_MOST_COUNTS = 520_000  # in all grids together, so that a report stays under 1 MB
_FEWEST_IN_A_ROUND = 10
_MOST_IN_A_ROUND = 40
_ATTRIBUTE_RIDGE = 3.5
_USUAL_WEIGHT = 0.3  # of an attribute's term: where the ridge draws it, rather than to zero
_USUAL_TOTAL_WEIGHT = 8.0  # of all of them, since many attributes must overlap
_TREND_PRIOR_SLOPES = 2.0
_PAIR_RIDGE = 10.0
_GRID_TOLL = 0.3
_PULL_PAID_BACK = 0.75
_RULE_TOLL = 1.5
_WORTH_GROWING = 0.015  # of the loss, saved by the last round
_LARGEST_GRID = 6
_USUAL_LOSS = 0.35
_ALL_EXPLAINED = 5.0  # nats left over the whole table
_SMALL_RESIDUAL = 0.25
_BEYOND_DOUBT = 5.0  # standard errors; the best of many grids on pure noise reaches about 4.5
_DOUBTFUL_RIDGE = 300.0


@dataclass(frozen=True, eq=False)
class Choice:
    """Terms, with their penalties and their weights so far."""

    terms: list[Term]
    ridge: Floats
    toll: Floats
    centre: Floats
    weights: Floats
    bias: Floats
    loss: float

    def only(self, kept: Ints) -> "Choice":
        terms = [self.terms[number] for number in kept]
        arrays = (self.ridge[kept], self.toll[kept], self.centre[kept], self.weights[kept])
        return Choice(terms, *arrays, self.bias, self.loss)

    def problem(self, features: Features, evidence: Floats) -> Problem:
        signed = np.array([term.kind == "trend" for term in self.terms], bool)
        # Where little is left unexplained there is little noise to fit, so the ridge eases.
        # Each weight has flattered the loss by about a nat.
        left = (self.loss + np.count_nonzero(self.weights)) / features.weights.sum()
        ease = np.clip(left / _USUAL_LOSS, 0.1, 1.5) ** 0.75
        ridge = self.ridge * np.where(signed, 1, ease)
        rows = (features.decisions, features.weights, features.log_prior)
        return Problem(evidence, *rows, ridge, self.toll, signed, 10 * ease, self.centre)


def choose_terms(sample: OrderedSystem, features: Features, rules: Sequence[Rule]) -> Choice:
    """Each round weighs the terms that best match what the earlier ones leave unexplained."""
    grids = Grids(sample)
    positions = _most_informative(sample)
    ordered = [position for position in positions if grids.has_order(position)]
    singles = [Term.on_levels("attribute", sample.scheme, position) for position in positions]
    singles += [grids.smooth(position) for position in ordered]
    trends = [term for position in ordered for term in grids.trends(position)]
    trends = trends if len(trends) <= _MOST_TRENDS else []
    # Slopes are fitted and not counted, so leaving one out does not guard them: the ridge must.
    trend_ridge = 2 + 100 * len(trends) / len(features.rows)
    is_trend = np.arange(len(singles) + len(trends)) >= len(singles)
    usual_weight = min(_USUAL_WEIGHT, _USUAL_TOTAL_WEIGHT / max(len(singles), 1))
    ridge = np.where(is_trend, trend_ridge, _ATTRIBUTE_RIDGE)
    search = _Search(sample, features, len(ridge) + _LARGEST_GRID * _MOST_IN_A_ROUND)
    search.add(singles + trends, ridge, 0, usual_weight * ~is_trend)
    for _ in range(2 if trends else 0):
        search.ease_trends(trend_ridge)
    alone, alone_match = search.choice, search.best_match

    budget = int(np.clip(2 * len(positions), _FEWEST_IN_A_ROUND, _MOST_IN_A_ROUND))
    parents: list[tuple[int, ...]] = [(position,) for position in positions]
    for size in range(2, _LARGEST_GRID + 1):
        before = search.choice.loss
        if before < _ALL_EXPLAINED or (abs(search.fit.residual) < _SMALL_RESIDUAL).all():
            break
        found = grids.extensions(parents, positions, features.rows.codes, search.fit.residual)
        new = list(islice(found, budget))
        search.add(new, _PAIR_RIDGE * 2 ** (size - 2), _GRID_TOLL)
        if size > 2 and before - search.choice.loss < _WORTH_GROWING * before + 2 * _ALL_EXPLAINED:
            break
        parents = [term.positions for term in search.strongest() if len(term.positions) == size]
        parents = parents[:_MOST_PARENTS]

    if search.best_match < _BEYOND_DOUBT:
        return _unless_chance(alone, alone_match, len(features.rows))

    # A rule was searched for on these rows, which leaving one out cannot undo, so it pays more.
    joint = (Term.on_conditions(rule.conditions) for rule in rules if len(rule.conditions) > 1)
    new = list(dict.fromkeys(joint))[:_MOST_IN_A_ROUND]
    search.add(new, _PAIR_RIDGE, _RULE_TOLL)
    return search.trimmed()


def _unless_chance(alone: Choice, best_match: float, n_rows: int) -> Choice:
    """The table may be pure noise, where many weak terms would together look like a finding.

    The more rows, the plainer a true finding is, so the longer the odds that it must beat.
    """
    odds = max(n_rows / 3, 20) * len(alone.terms)
    if n_rows < FEWEST_ROWS_TO_TEST or best_match**2 > 2 * math.log(odds + 1):
        return alone
    none = np.zeros(len(alone.terms))
    return replace(alone, ridge=alone.ridge + _DOUBTFUL_RIDGE, centre=none, weights=none)


def _most_informative(sample: OrderedSystem) -> list[int]:
    """The attributes that vary; of very many, those that say most about the decision."""
    positions = [at for at, attribute in enumerate(sample.attributes) if attribute.n_levels > 1]
    if len(positions) <= _MOST_ATTRIBUTES:
        return positions

    def excess_chi_square(position: int) -> float:
        counts = sample.count(sample.codes[position], sample.attributes[position].unknown + 1)[:-1]
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        freedom = (len(counts) - 1) * (sample.n_decisions - 1)
        chi_square = ((counts - expected) ** 2 / np.maximum(expected, 1e-9)).sum()
        return float(chi_square - freedom) / math.sqrt(freedom)

    return sorted(sorted(positions, key=excess_chi_square, reverse=True)[:_MOST_ATTRIBUTES])


class _Search:
    def __init__(self, sample: OrderedSystem, features: Features, most_terms: int) -> None:
        self._sample, self._features, self._totals = sample, features, sample.count()[0]
        self._room = features.room(most_terms)
        self.best_match = 0.0  # in standard errors, of any term with the residual before it
        none: Floats = np.zeros(0)
        bias = np.zeros(sample.n_decisions)
        self.choice, self._ridge = Choice([], none, none, none, none, bias, math.inf), none
        self.fit: Solution = assess(self._problem(self.choice), none, bias)
        self.choice = replace(self.choice, loss=self.fit.loss)

    def add(
        self, terms: list[Term], ridge: Floats | float, toll: float, centre: Floats | float = 0.0
    ) -> None:
        """Weigh these terms with the others; a new grid or rule that gets no weight is dropped.

        `toll` is in standard errors of a term's match with the residual.
        """
        if not terms:
            return
        old = self.choice
        new = self._room[len(old.terms) : len(old.terms) + len(terms)]
        self._features.write(terms, count_terms(terms, self._sample), self._totals, new)
        matches = np.einsum("tcr,cr->tr", new, self.fit.residual)
        error = np.linalg.norm(matches, axis=1)
        self.best_match = max(self.best_match, (matches.sum(axis=1) / (error + 1e-9)).max())
        zeros = np.zeros(len(terms))
        self._solve(
            replace(
                old,
                terms=old.terms + terms,
                ridge=np.append(old.ridge, zeros + ridge),
                toll=np.append(old.toll, toll * error + _PULL_PAID_BACK * self._ridge_saved(terms)),
                centre=np.append(old.centre, zeros + centre),
                weights=np.append(old.weights, zeros),
            )
        )
        is_single = np.array([len(term.positions) == 1 for term in self.choice.terms])
        is_old = np.arange(len(is_single)) < len(old.terms)
        kept = np.flatnonzero(is_old | is_single | (self.fit.weights > 0))
        for place in range(len(old.terms), len(kept)):
            self._room[place] = self._room[kept[place]]
        self.choice, self._ridge = self.choice.only(kept), self._ridge[kept]

    def _problem(self, choice: Choice) -> Problem:
        return choice.problem(self._features, self._room[: len(choice.terms)])

    def _strengths(self) -> Floats:
        return strength(self.choice.weights, self._room[: len(self.choice.terms)])

    def _solve(self, choice: Choice) -> None:
        problem = self._problem(choice)
        self.fit, self._ridge = solve(problem, choice.weights, choice.bias), problem.ridge
        self.choice = replace(
            choice, weights=self.fit.weights, bias=self.fit.bias, loss=self.fit.loss
        )

    def ease_trends(self, usual_ridge: float) -> None:
        """Lower the trends' ridge where the table shows steep slopes: MacKay's evidence update."""
        choice = self.choice
        problem = self._problem(choice)
        slopes = choice.weights[problem.signed]
        settled = determination(problem, self.fit)[problem.signed].sum()
        if settled > 0.95 * len(slopes):
            return  # the rows fix the slopes, whatever the ridge
        spread = slopes @ slopes + _TREND_PRIOR_SLOPES / usual_ridge
        ridge = (settled + _TREND_PRIOR_SLOPES) / spread
        if ridge < usual_ridge:
            self._solve(replace(choice, ridge=np.where(problem.signed, ridge, choice.ridge)))

    def _ridge_saved(self, terms: list[Term]) -> Floats:
        """A ridge favours two half-weight copies over one term, and so would let in a grid that
        adds a useless attribute to a good one. The larger grid pays most of that back."""
        pulls = zip(self.choice.terms, self._ridge * self.choice.weights, strict=True)
        grids = [(set(term.positions), pull) for term, pull in pulls if len(term.positions) > 1]
        saved = ([pull for part, pull in grids if part <= set(new.positions)] for new in terms)
        return np.array([max(own, default=0) for own in saved])

    def trimmed(self) -> Choice:
        """Without trends that chance would give, or the weakest grids if there are too many."""
        terms, strengths = self.choice.terms, self._strengths()
        sizes = np.array([term.n_cells * (len(term.positions) > 1) for term in terms])
        order = np.argsort(-strengths / np.sqrt(sizes + 1), kind="stable")
        kept = np.ones(len(terms), bool)
        kept[order] = sizes[order].cumsum() * len(self._totals) <= _MOST_COUNTS
        kept |= sizes == 0

        # A slope is never exactly zero, so one that alone keeps an attribute in must pass a test.
        is_trend = np.array([term.kind == "trend" for term in terms], bool)
        in_use = [
            at for n in np.flatnonzero(~is_trend & (strengths > 0)) for at in terms[n].positions
        ]
        owners = np.array([term.positions[0] for term in terms], np.intp)
        chi_squares = 2 * (self.fit.residual**2).sum() * strengths**2 * is_trend
        passes = np.bincount(owners, chi_squares)[owners] > 2 * (len(self._totals) - 1)
        kept &= ~is_trend | passes | np.isin(owners, in_use)
        return self.choice.only(np.flatnonzero(kept))

    def strongest(self) -> list[Term]:
        order = np.argsort(-self._strengths(), kind="stable")
        return [self.choice.terms[number] for number in order]


def strength(weights: Floats, evidence: Floats) -> Floats:
    """How far each weighted term usually moves one class against another."""
    return abs(weights) * np.sqrt(evidence[:, :, :1000].var(axis=1).mean(axis=1))
