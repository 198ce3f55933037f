from itertools import product

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.bayes.cells import count_terms
from roughbayes.bayes.evidence import Evidence
from roughbayes.bayes.features import Features
from roughbayes.bayes.scorer import softmax
from roughbayes.bayes.terms import OUTSIDE, Term
from roughbayes.reading.source import WEIGHT
from roughbayes.rules.rule import Condition
from roughbayes.system.rows import encode_rows


def dependent_table(n_rows, seed=0):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, n_rows))
    hue = random.choice(["red", "green", "blue"], n_rows)
    y = (a * b > 0).astype(int) + ((c > 0.3) & (hue == "red") & (a > 0))
    table = pd.DataFrame(
        {"a": a, "b": b, "c": c, "near": c + random.normal(size=n_rows), "hue": hue}
    )
    return table.mask(random.random(table.shape) < 0.03).assign(y=y)


def plain_cell(term, row):
    places = [
        (*groups, OUTSIDE)[row[at]] for at, groups in zip(term.positions, term.groups, strict=True)
    ]
    return term.n_cells if OUTSIDE in places else np.ravel_multi_index(places, term.shape)


def plain_scores(scorer, row):
    known = zip(scorer.importance, row, scorer.scheme.attributes, strict=True)
    share = sum(importance for importance, code, attribute in known if code != attribute.unknown)
    band = next(band for band in scorer.bands if share >= band.floor)
    parts = zip(band.weights, scorer.evidence, scorer.terms, strict=True)
    return np.log(scorer.prior) + band.bias + sum(w * e[plain_cell(t, row)] for w, e, t in parts)


@pytest.mark.parametrize("n_rows", [5, 400])
def test_scores_and_counts_equal_the_definition(n_rows):
    table = dependent_table(1500)
    scorer = rb.fit(table).scorer
    assert {"pair", "joint"} <= {term.kind for term in scorer.terms}
    hidden = table.mask(np.random.default_rng(1).random(table.shape) < 0.3).head(n_rows)
    codes = encode_rows(scorer.scheme, hidden)
    expected = np.array([plain_scores(scorer, row) for row in codes.T]).T
    np.testing.assert_allclose(scorer.probabilities(codes), softmax(expected), atol=1e-12)

    rows = encode_rows(scorer.scheme, table).T
    for term, counts in list(zip(scorer.terms, scorer.counts, strict=True))[-3:]:
        plain = np.zeros((term.n_cells + 1, 3))
        np.add.at(plain, ([plain_cell(term, row) for row in rows], table["y"]), 1)
        np.testing.assert_array_equal(counts, plain[:-1])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("kind", ["attribute", "smooth", "pair", "joint", "rule"])
def test_leave_one_out_is_counting_without_the_row(kind, weighted):
    table = dependent_table(600)
    if weighted:
        table[WEIGHT] = np.random.default_rng(0).uniform(0.5, 2, 600)
    system = rb.ordered_system(table, "y")
    scheme, totals = system.scheme, system.count()[0]
    if kind == "rule":
        term = Term.on_conditions([Condition.on(scheme, at, range(3)) for at in (0, 1)])
    else:
        term = Term.on_levels(kind, scheme, *{"pair": (0, 4), "joint": (0, 1, 4)}.get(kind, (0,)))
    maker = Features(system, None)
    maker.write([term], count_terms([term], system), totals, written := maker.room(1))
    features = written[0]
    inside = [n for n in range(60) if plain_cell(term, system.codes[:, n]) < term.n_cells]
    for number in inside[:5]:
        others = system.take(np.arange(600) != number)
        table = Evidence(
            term, count_terms([term], others)[0], others.count()[0], scheme, None
        ).table
        expected = table[plain_cell(term, system.codes[:, number])]
        # The smoothing's width and the shrinkage follow the totals, which one row barely moves.
        np.testing.assert_allclose(softmax(features[:, number]), softmax(expected), atol=3e-3)
    assert inside


@pytest.mark.parametrize("seed", range(3))
def test_augmented_equals_the_brute_force_joint_table(seed):
    model = rb.fit(dependent_table(300, seed), bayes="augmented", classes=3, rules="none")
    scorer, sizes = model.scorer, [attribute.n_levels for attribute in model.scheme.attributes]
    parent_of = {child: parent for parent, child in scorer.network.arcs}
    assert len(model.arcs) == len(sizes) - 1

    joint = np.zeros((*sizes, 3))
    for row in product(*map(range, sizes)):
        factors = [
            scorer.network.arcs[parent_of[at], at][row[parent_of[at]], level]
            if at in parent_of
            else scorer.network.likelihoods[at][level]
            for at, level in enumerate(row)
        ]
        joint[row] = scorer.prior * np.prod(factors, axis=0)
    assert joint.sum() == pytest.approx(1)

    rows = list(product(*(range(size + 1) for size in sizes)))
    found = scorer.probabilities(np.array(rows, np.uint8).T).T
    for row, probabilities in zip(rows, found, strict=True):
        known = tuple(
            slice(None) if code == size else code for code, size in zip(row, sizes, strict=True)
        )
        summed = joint[known].reshape(-1, 3).sum(axis=0)
        np.testing.assert_allclose(probabilities, summed / summed.sum(), atol=1e-12)


def test_arcs_join_the_dependent_attributes():
    arcs = rb.fit(dependent_table(2000), bayes="augmented", rules="none").arcs
    assert {frozenset("ab"), frozenset(["c", "near"])} <= set(map(frozenset, arcs))
