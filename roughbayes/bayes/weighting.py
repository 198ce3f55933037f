"""The weighted predictor's final weights: for whole rows, and for partly known ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.features import Features
from roughbayes.bayes.newton import Problem, solve
from roughbayes.bayes.scorer import Band, Scorer
from roughbayes.bayes.selection import Choice, strength
from roughbayes.bayes.terms import Term

Q = dict(floors=(0.88, 0.6, 0.3), ridge=5, ridge2=20, rows=3000, nb=1)
_HIDING_SCORES = 40_000
_IMPORTANCE_STEPS = 1000


def weigh(naive: Scorer, choice: Choice, features: Features) -> Scorer:
    """`naive` has every attribute's term, then the choice's other terms, counted on the table."""
    numbers = {term: number for number, term in enumerate(naive.terms)}
    chosen = np.array([numbers[term] for term in choice.terms], np.intp)
    counts = [naive.evidence_counts[number] for number in chosen]
    evidence = features.of(choice.terms, counts, naive.totals)
    weights, bias = choice.weights, choice.bias
    if choice.weights.any():
        whole = solve(choice.problem(features, evidence), weights, bias)
        weights, bias = whole.weights, whole.bias

    importance = _importance(choice.terms, strength(weights, evidence), len(naive.scheme.names))
    known = features.rows.codes != naive.scheme.unknown_codes
    usual = float(importance @ known.mean(axis=1))
    floors = [max(int(usual * share), 1) for share in Q["floors"]] + [1]
    fits = [(floors[0], weights, bias)]
    for (ceiling, share), floor in zip(pairwise((*Q["floors"], 0.0)), floors[1:], strict=True):
        if floor < fits[-1][0]:
            if choice.weights.any():
                hidden = _with_cells_hidden(
                    choice.terms, evidence, features, share, ceiling, weights
                )
                partial = solve(hidden, fits[-1][1] * ~hidden.signed, fits[-1][2])
                fits.append((floor, partial.weights, partial.bias))
            else:
                fits.append((floor, weights, bias))
    fits.append((0, weights * 0, bias * 0))

    all_weights = np.zeros((len(fits), len(naive.terms)))
    all_weights[:, chosen] = [own for _, own, _ in fits]
    terms, sources, all_weights = _tidy(naive, all_weights.round(4))
    bands = [
        Band(floor, tuple(own), tuple((shift.round(4) + 0.0).tolist()))
        for (floor, _, shift), own in zip(fits, all_weights.tolist(), strict=True)
    ]
    return replace(
        naive,
        terms=tuple(terms),
        counts=tuple(naive.counts[number] for number in sources),
        virtual=naive.virtual and tuple(naive.virtual[number] for number in sources),
        importance=tuple(importance.tolist()),
        bands=tuple(bands),
    )


def _importance(terms: Sequence[Term], strengths: Floats, n_attributes: int) -> Ints:
    """Each attribute's share of the evidence, in thousandths; at least 1."""
    shares = np.zeros(n_attributes)
    for term, own in zip(terms, strengths, strict=True):
        shares[list(term.positions)] += own / len(term.positions)
    return np.maximum(np.round(shares / (shares.sum() or 1) * _IMPORTANCE_STEPS), 1).astype(int)


def _with_cells_hidden(
    terms: Sequence[Term],
    evidence: Floats,
    features: Features,
    least: float,
    most: float,
    top: Floats,
) -> Problem:
    """The fit for rows that keep between two shares of their cells, drawn towards naive Bayes.

    Dropping the unknown terms would be wrong: a redundant attribute has no weight beside its
    twin, yet may be all that is known.
    """
    _, n_classes, n_rows = evidence.shape
    n_drawn = int(np.clip(_HIDING_SCORES // n_classes, 500, Q["rows"]))
    rows = np.arange(n_drawn) % n_rows
    random = np.random.default_rng(0)
    kept = random.random((len(features.rows.codes), n_drawn)) < random.uniform(least, most, n_drawn)
    is_trend = np.array([term.kind == "trend" for term in terms], bool)
    hidden = evidence.take(rows, axis=2)
    for term, own in zip(terms, hidden, strict=True):
        own *= kept[list(term.positions)].all(axis=0) & (term.kind != "trend")
    smoothed = {term.positions for term in terms if term.kind == "smooth"}
    single = np.array([len(term.positions) == 1 for term in terms])
    plain = [(len(t.positions) == 1) * (0.5 if t.positions in smoothed else 1.0) for t in terms]
    known = (least + most) / 2
    centre = (known * top + (1 - known) * np.array(plain) * Q["nb"]) * ~is_trend
    row_weights = features.weights[rows] * min(n_rows / n_drawn, 1)
    ridge = np.where(single, Q["ridge"], Q["ridge2"]) * 1.0
    rows_of = (features.decisions[rows], row_weights, features.log_prior)
    return Problem(hidden, *rows_of, ridge, np.zeros(len(terms)), is_trend, centre)


def _tidy(naive: Scorer, weights: Floats) -> tuple[list[Term], list[int], Floats]:
    """Drop the terms with no weight, and make one trend of each attribute's.

    Returns the terms, where each one's counts are, and the weights.
    """
    terms: list[Term] = []
    sources: list[int] = []
    for number, term in enumerate(naive.terms):
        if term.kind == "trend" and weights[0, number]:
            slopes = weights[0, number] * np.array(term.slopes)
            if terms[-1].kind == "trend" and terms[-1].positions == term.positions:
                slopes += terms.pop().slopes
                sources.pop()
            term = replace(term, slopes=tuple(slopes.round(4).tolist()))
            weights[:, number] = np.arange(len(weights)) == 0
        if term.kind == "attribute" or weights[:, number].any():
            terms.append(term)
            sources.append(number)
    return terms, sources, weights[:, sources]
