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
from roughbayes.bayes.newton import Problem, Solution, assess, solve
from roughbayes.bayes.terms import Term
from roughbayes.classes.system import OrderedSystem
from roughbayes.rules.rule import Rule

TT = [1]
FEWEST_ROWS_TO_TEST = 30
_MOST_ATTRIBUTES = 100
_MOST_TRENDS = 120
_MOST_PARENTS = 12
_MOST_COUNTS = 520_000  # in all grids together, so that a report stays under 1 MB
_FEWEST_IN_A_ROUND = 10
_MOST_IN_A_ROUND = 40
_ATTRIBUTE_RIDGE = 1.0
_PAIR_RIDGE = 10.0
_GRID_TOLL = 0.3
_RULE_TOLL = 1.5
_WORTH_GROWING = 0.015  # of the loss, saved by the last round
_LARGEST_GRID = 6
_USUAL_LOSS = 0.35
_ALL_EXPLAINED = 5.0  # nats left over the whole table
_BEYOND_DOUBT = 5.0  # standard errors; the best of many grids on pure noise reaches about 4.5
_DOUBTFUL_RIDGE = 300.0


@dataclass(frozen=True, eq=False)
class Choice:
    """Terms, with their penalties and their weights so far."""

    terms: list[Term]
    ridge: Floats
    toll: Floats
    weights: Floats
    bias: Floats
    loss: float

    def only(self, kept: Ints) -> "Choice":
        terms = [self.terms[number] for number in kept]
        arrays = (self.ridge[kept], self.toll[kept], self.weights[kept])
        return Choice(terms, *arrays, self.bias, self.loss)

    def problem(self, features: Features, evidence: Floats) -> Problem:
        signed = np.array([term.kind == "trend" for term in self.terms], bool)
        # Where little is left unexplained there is little noise to fit, so the ridge eases.
        # Each weight has flattered the loss by about a nat.
        left = (self.loss + np.count_nonzero(self.weights)) / features.weights.sum()
        ease = np.clip(left / _USUAL_LOSS, 0.05, 1) ** 0.5
        ridge = self.ridge * np.where(signed, 1, ease)
        rows = (features.decisions, features.weights, features.log_prior)
        return Problem(evidence, *rows, ridge, self.toll, signed, bias_ridge=10 * ease)


def choose_terms(sample: OrderedSystem, features: Features, rules: Sequence[Rule]) -> Choice:
    """Each round weighs the terms that best match what the earlier ones leave unexplained."""
    grids, search = Grids(sample), _Search(sample, features)
    positions = _most_informative(sample)
    ordered = [position for position in positions if grids.has_order(position)]
    singles = [Term.on_levels("attribute", sample.scheme, position) for position in positions]
    singles += [grids.smooth(position) for position in ordered]
    trends = [term for position in ordered for term in grids.trends(position)]
    trends = trends if len(trends) <= _MOST_TRENDS else []
    # Slopes are fitted and not counted, so leaving one out does not guard them: the ridge must.
    trend_ridge = 2 + 100 * len(trends) / len(features.rows)
    search.add(singles + trends, [_ATTRIBUTE_RIDGE] * len(singles) + [trend_ridge] * len(trends), 0)
    alone, alone_match = search.choice, search.best_match

    budget = int(np.clip(2 * len(positions), _FEWEST_IN_A_ROUND, _MOST_IN_A_ROUND))
    parents: list[tuple[int, ...]] = [(position,) for position in positions]
    for size in range(2, _LARGEST_GRID + 1):
        before = search.choice.loss
        if before < _ALL_EXPLAINED:
            break
        found = grids.extensions(parents, positions, features.rows.codes, search.fit.residual)
        new = list(islice(found, budget))
        search.add(new, [_PAIR_RIDGE * 2 ** (size - 2)] * len(new), _GRID_TOLL)
        if size > 2 and before - search.choice.loss < _WORTH_GROWING * before + 2 * _ALL_EXPLAINED:
            break
        parents = [term.positions for term in search.strongest() if len(term.positions) == size]
        parents = parents[:_MOST_PARENTS]

    if search.best_match < _BEYOND_DOUBT:
        # The table may be pure noise, where many weak terms would together look like a finding.
        is_chance = alone_match**2 < 2 * math.log(20 * len(alone.terms) + 1)
        if is_chance and len(sample) >= FEWEST_ROWS_TO_TEST:
            return replace(alone, ridge=alone.ridge + _DOUBTFUL_RIDGE, weights=alone.weights * 0)
        return alone

    # A rule was searched for on these rows, which leaving one out cannot undo, so it pays more.
    joint = (Term.on_conditions(rule.conditions) for rule in rules if len(rule.conditions) > 1)
    new = list(dict.fromkeys(joint))[:_MOST_IN_A_ROUND]
    search.add(new, [_PAIR_RIDGE] * len(new), _RULE_TOLL)
    return search.trimmed()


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
    def __init__(self, sample: OrderedSystem, features: Features) -> None:
        self._sample, self._features, self._totals = sample, features, sample.count()[0]
        self._evidence = features.of([], [], self._totals)
        self.best_match = 0.0  # in standard errors, of any term with the residual before it
        none, bias = np.zeros(0), np.zeros(sample.n_decisions)
        self.choice, self._ridge = Choice([], none, none, none, bias, math.inf), none
        self.fit: Solution = assess(self.choice.problem(features, self._evidence), none, bias)
        self.choice = replace(self.choice, loss=self.fit.loss)

    def add(self, terms: list[Term], ridge: Sequence[float], toll: float) -> None:
        """Weigh these terms with the others; a new grid or rule that gets no weight is dropped.

        `toll` is in standard errors of a term's match with the residual.
        """
        if not terms:
            return
        new = self._features.of(terms, count_terms(terms, self._sample), self._totals)
        matches = np.einsum("tcr,cr->tr", new, self.fit.residual)
        error = np.linalg.norm(matches, axis=1)
        self.best_match = max(self.best_match, (matches.sum(axis=1) / (error + 1e-9)).max())
        old, self._evidence = self.choice, np.concatenate([self._evidence, new])
        grown = replace(
            old,
            terms=old.terms + terms,
            ridge=np.append(old.ridge, ridge),
            toll=np.append(old.toll, toll * error + TT[0] * self._ridge_saved(terms)),
            weights=np.append(old.weights, np.zeros(len(terms))),
        )
        problem = grown.problem(self._features, self._evidence)
        self.fit = solve(problem, grown.weights, old.bias)
        is_single = np.array([len(term.positions) == 1 for term in grown.terms])
        is_old = np.arange(len(grown.terms)) < len(old.terms)
        kept = np.flatnonzero(is_old | is_single | (self.fit.weights > 0))
        self._evidence = self._evidence[kept]
        fitted = replace(grown, weights=self.fit.weights, bias=self.fit.bias, loss=self.fit.loss)
        self.choice, self._ridge = fitted.only(kept), problem.ridge[kept]

    def _ridge_saved(self, terms: list[Term]) -> Floats:
        """A ridge favours two half-weight copies over one term, and so would let in a grid that
        adds a useless attribute to a good one. The larger grid pays back what it would save."""
        pulls = zip(self.choice.terms, self._ridge * self.choice.weights, strict=True)
        grids = [(set(term.positions), pull) for term, pull in pulls if len(term.positions) > 1]
        saved = ([pull for part, pull in grids if part <= set(new.positions)] for new in terms)
        return np.array([max(own, default=0) for own in saved])

    def trimmed(self) -> Choice:
        """Without trends that chance would give, or the weakest grids if there are too many."""
        terms, strengths = self.choice.terms, strength(self.choice.weights, self._evidence)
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
        order = np.argsort(-strength(self.choice.weights, self._evidence), kind="stable")
        return [self.choice.terms[number] for number in order]


def strength(weights: Floats, evidence: Floats) -> Floats:
    """How far each weighted term usually moves one class against another."""
    return abs(weights) * np.sqrt(evidence[:, :, :1000].var(axis=1).mean(axis=1))
