"""The published figures of the cosmetics study."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.bayes.naive import level_likelihood
from roughbayes.columns.column import Column
from roughbayes.grouping.proximity import distance_matrix

CASE = {"Mkt": "High", "Advt": "Average", "Dist": "Low", "Misc": "Average", "R&D": "High"}
SCORES = [Fraction(1, n) for n in (36000, 18375, 1936, 36000, 72000)]
MISPRINTS = {("x2", "x3"): 0.6649, ("x2", "x4"): 0.9354}


@pytest.fixture
def printed(root):
    return lambda name, **options: pd.read_csv(root / "tests/data/study" / name, **options)


@pytest.mark.parametrize("name", ["Mkt", "Advt", "Dist", "Misc", "R&D", "Sales"])
def test_proximity_matrices(study, printed, name):
    expected = printed("proximity.csv", index_col=[0, 1]).loc[name].copy()
    if name == "Sales":
        for (x, y), right in MISPRINTS.items():
            expected.loc[x, y] = expected.loc[y, x] = right
    found = 1 - distance_matrix(Column(name, "numeric"), None, study[name].tolist())
    np.testing.assert_allclose(found, expected, atol=0.0011)


def test_ordered_information_system(study, study_spec, printed):
    found = rb.ordered_system(study, spec=study_spec).to_frame().reset_index()
    assert found.to_numpy().tolist() == printed("ordered.csv").to_numpy().tolist()


def test_default_grouping_gives_the_same_classes(study, study_spec):
    default, published = rb.ordered_system(study), rb.ordered_system(study, spec=study_spec)
    assert [attribute.n_classes for attribute in default.attributes] == [4, 7, 4, 5, 7]
    np.testing.assert_array_equal(default.codes, published.codes)
    np.testing.assert_array_equal(default.decisions, published.decisions)


def test_five_exact_scores(study, study_spec):
    scorer = rb.fit(study, spec=study_spec).scorer
    scores = scorer.prior.copy()
    for attribute, counts in zip(scorer.scheme.attributes, scorer.counts, strict=True):
        scores *= level_likelihood(counts, None)[attribute.labels.index(CASE[attribute.name])]
    assert scores == pytest.approx(list(map(float, SCORES)), rel=1e-12)


def test_average_wins(study, study_spec):
    model = rb.fit(study, spec=study_spec)
    expected = [float(score / sum(SCORES)) for score in SCORES]
    assert model.predict_proba(CASE).iloc[0].tolist() == pytest.approx(expected, rel=1e-12)
    assert model.predict(CASE).item() == "Average"
    assert model.explain(CASE).probability == pytest.approx(0.806578, abs=1e-6)
