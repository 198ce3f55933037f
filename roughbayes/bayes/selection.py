"""Choosing the weighted predictor's terms: attributes, then ever larger grids, then rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.candidates import Grids
from roughbayes.bayes.cells import count_terms
from roughbayes.bayes.features import Features
from roughbayes.bayes.newton import Problem, Solution, assess, solve
from roughbayes.bayes.terms import Term
from roughbayes.classes.system import OrderedSystem
from roughbayes.rules.rule import Rule

P = dict(
    lam=1,
    lamp=10,
    grow=2,
    toll=0.3,
    rtoll=0.3,
    lamr=10,
    rmin=3,
    t0=2,
    t1=100,
    ad=1,
    gain=0.03,
    ab=10,
    per=2,
    minb=10,
    maxb=40,
    gate=0.5,
    gate1=1,
    smooth=1,
    rules=1,
    lo=0.05,
)
_MOST_ATTRIBUTES = 100
_MOST_TRENDS = 120
_MOST_PARENTS = 20
_MOST_RULES = 40
_LARGEST_GRID = 6
_USUAL_LOSS = 0.35


@dataclass(frozen=True, eq=False)
class Choice:
    """Terms, with their penalties and their weights so far."""

    terms: list[Term]
    ridge: Floats
    toll: Floats
    weights: Floats
    bias: Floats
    loss: float

    def problem(self, features: Features, evidence: Floats) -> Problem:
        signed = np.array([term.kind == "trend" for term in self.terms], bool)
        # Where little is left unexplained there is little noise to fit, so the ridge eases.
        ease = np.clip(self.loss / features.weights.sum() / _USUAL_LOSS, P["lo"], 1) ** P["ad"]
        ridge = self.ridge * np.where(signed, 1, ease)
        rows = (features.decisions, features.weights, features.log_prior)
        return Problem(evidence, *rows, ridge, self.toll, signed, bias_ridge=10 * ease)


def choose_terms(sample: OrderedSystem, features: Features, rules: Sequence[Rule]) -> Choice:
    """Each round weighs the terms that best match what the earlier ones leave unexplained."""
    grids, search = Grids(sample), _Search(sample, features)
    nothing = search.choice
    positions = _most_informative(sample)
    ordered = [position for position in positions if grids.has_order(position)]
    singles = [Term.on_levels("attribute", sample.scheme, position) for position in positions]
    singles += [grids.smooth(position) for position in ordered if P["smooth"]]
    trends = [term for position in ordered for term in grids.trends(position)]
    trends = trends if len(trends) <= _MOST_TRENDS else []
    # Slopes are fitted and not counted, so leaving one out does not guard them: the ridge must.
    trend_ridge = P["t0"] + P["t1"] * len(trends) / len(features.rows)
    search.add(singles + trends, [P["lam"]] * len(singles) + [trend_ridge] * len(trends), 0)
    alone = search.choice

    budget = int(np.clip(P["per"] * len(positions), P["minb"], P["maxb"]))
    parents = [(position,) for position in positions]
    for size in range(2, _LARGEST_GRID + 1):
        before = search.choice.loss
        found = grids.extensions(parents, positions, features.rows.codes, search.fit.residual)
        new = list(islice(found, budget))
        search.add(new, [P["lamp"] * P["grow"] ** (size - 2)] * len(new), P["toll"])
        if size > 2 and before - search.choice.loss < P["gain"] * before + P["ab"]:
            break
        parents = [term.positions for term in search.strongest() if len(term.positions) == size]
        parents = parents[:_MOST_PARENTS]

    long_rules = (Term.on_conditions(r.conditions) for r in rules if len(r.conditions) >= P["rmin"])
    new = list(dict.fromkeys(long_rules))[:_MOST_RULES] if P["rules"] else []
    search.add(new, [P["lamr"]] * len(new), P["rtoll"])
    return _first_that_beats_chance([search.choice, alone], nothing, len(positions))


def _first_that_beats_chance(choices: list[Choice], nothing: Choice, n_attributes: int) -> Choice:
    """The best of many terms fits noise a little, so each term must save what choosing it cost."""
    for choice in choices:
        sizes = [len(t.positions) for t, w in zip(choice.terms, choice.weights, strict=True) if w]
        picking = P["gate"] * math.log(max(n_attributes, 2)) * sum(size > 1 for size in sizes)
        if nothing.loss - choice.loss > P["gate1"] * 0.5 * len(sizes) + picking:
            return choice
    terms = choices[-1]
    return replace(terms, toll=terms.toll + np.inf, weights=terms.weights * 0, bias=nothing.bias)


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
        none, bias = np.zeros(0), np.zeros(sample.n_decisions)
        self.choice = Choice([], none, none, none, bias, math.inf)
        self.fit: Solution = assess(self.choice.problem(features, self._evidence), none, bias)
        self.choice = replace(self.choice, loss=self.fit.loss)

    def add(self, terms: list[Term], ridge: Sequence[float], toll: float) -> None:
        """Weigh these terms with the others; a grid or rule that gets no weight is dropped.

        `toll` is in standard errors of a term's match with the residual.
        """
        if not terms:
            return
        new = self._features.of(terms, count_terms(terms, self._sample), self._totals)
        error = np.linalg.norm(np.einsum("tcr,cr->tr", new, self.fit.residual), axis=1)
        old, self._evidence = self.choice, np.concatenate([self._evidence, new])
        grown = replace(
            old,
            terms=old.terms + terms,
            ridge=np.append(old.ridge, ridge),
            toll=np.append(old.toll, toll * error),
            weights=np.append(old.weights, np.zeros(len(terms))),
        )
        self.fit = solve(grown.problem(self._features, self._evidence), grown.weights, old.bias)
        is_single = np.array([len(term.positions) == 1 for term in grown.terms])
        kept = np.flatnonzero(is_single | (self.fit.weights > 0))
        self._evidence = self._evidence[kept]
        self.choice = Choice(
            [grown.terms[number] for number in kept],
            grown.ridge[kept],
            grown.toll[kept],
            self.fit.weights[kept],
            self.fit.bias,
            self.fit.loss,
        )

    def strongest(self) -> list[Term]:
        order = np.argsort(-strength(self.choice.weights, self._evidence), kind="stable")
        return [self.choice.terms[number] for number in order]


def strength(weights: Floats, evidence: Floats) -> Floats:
    """How far each weighted term usually moves one class against another."""
    return abs(weights) * np.sqrt(evidence[:, :, :1000].var(axis=1).mean(axis=1))
