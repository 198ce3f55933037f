"""The weighted predictor's final weights: for whole rows, and for partly known ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.features import Features
from roughbayes.bayes.newton import Problem, solve
from roughbayes.bayes.scorer import Band, Scorer
from roughbayes.bayes.selection import Choice, strength
from roughbayes.bayes.terms import Term

_FLOORS = (0.88, 0.6, 0.3)  # of what is usually known of a training row
_MOST_DRAWS = 8000
_SINGLE_RIDGE = 60.0
_GRID_RIDGE = 20.0
_BIAS_RIDGE = 100.0
_HIDING_SCORES = 80_000
_IMPORTANCE_STEPS = 1000


def weigh(naive: Scorer, choice: Choice, features: Features) -> Scorer:
    """`naive` has every attribute's term, then the choice's other terms, counted on the table."""
    numbers = {term: number for number, term in enumerate(naive.terms)}
    chosen = np.array([numbers[term] for term in choice.terms], np.intp)
    counts = [naive.evidence_counts[number] for number in chosen]
    evidence = features.room(len(counts))
    features.write(choice.terms, counts, naive.totals, evidence)
    whole = solve(choice.problem(features, evidence), choice.weights, choice.bias)
    weights, bias = whole.weights, whole.bias

    importance = _importance(choice.terms, strength(weights, evidence), len(naive.scheme.names))
    known = features.rows.codes != naive.scheme.unknown_codes
    usual = float(importance @ known.mean(axis=1))
    floors = sorted({max(int(usual * share), 1) for share in _FLOORS} | {1}, reverse=True)
    fits = [(floors[0], weights, bias)]
    rows, kept = _hide_cells(features)
    remaining = importance @ (kept & known[:, rows])
    for ceiling, floor in pairwise(floors):
        drawn = np.flatnonzero((floor <= remaining) & (remaining < ceiling))
        share = (floor + ceiling) / 2 / max(usual, ceiling)
        problem = _partial_problem(
            choice.terms, evidence, features, rows[drawn], kept[:, drawn], weights, share
        )
        _, own, shift = fits[-1]
        if choice.terms and len(drawn):
            partial = solve(problem, own * ~problem.signed, shift)
            own, shift = partial.weights, partial.bias
        fits.append((floor, own, shift))
    fits.append((0, weights * 0, bias * 0))

    all_weights: Floats = np.zeros((len(fits), len(naive.terms)))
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


def _hide_cells(features: Features) -> tuple[Ints, Mask]:
    """Rows, drawn again and again if there are few, and the cells that each draw keeps."""
    n_attributes, n_rows = features.rows.codes.shape
    n_draws = int(np.clip(_HIDING_SCORES // features.rows.n_decisions, 1500, _MOST_DRAWS))
    n_draws = min(n_draws, 20 * n_rows)
    random = np.random.default_rng(0)
    kept = random.random((n_attributes, n_draws), np.float32) < random.uniform(0, 0.9, n_draws)
    return np.arange(n_draws) % n_rows, kept


def _partial_problem(
    terms: Sequence[Term],
    evidence: Floats,
    features: Features,
    rows: Ints,
    kept: Mask,
    whole_weights: Floats,
    share: float,
) -> Problem:
    """The fit for rows of which about `share` is known: the less, the nearer to naive Bayes.

    Dropping the unknown terms would be wrong: a redundant attribute has no weight beside its
    twin, yet may be all that is known. Trends correct for other attributes, so they are left out.
    """
    is_trend = np.array([term.kind == "trend" for term in terms], bool)
    is_single = np.array([len(term.positions) == 1 for term in terms], bool)
    hidden = evidence.take(rows, axis=2)
    for term, own in zip(terms, hidden, strict=True):
        own *= kept[list(term.positions)].all(axis=0) & (term.kind != "trend")
    smoothed = {term.positions for term in terms if term.kind == "smooth"}
    naive = is_single / (1 + np.array([term.positions in smoothed for term in terms]))
    return Problem(
        hidden,
        features.decisions[rows],
        features.weights[rows] * min(len(features.rows) / max(len(rows), 1), 1),
        features.log_prior,
        ridge=np.where(is_single, _SINGLE_RIDGE, _GRID_RIDGE),
        toll=np.zeros(len(terms)),
        signed=is_trend,
        centre=(share * whole_weights + (1 - share) * naive) * ~is_trend,
        bias_ridge=_BIAS_RIDGE,
    )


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
