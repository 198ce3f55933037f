import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import roughbayes as rb
from roughbayes.errors import SpecError, TableError
from roughbayes.estimators import (
    ProximityDiscretizer,
    ReductSelector,
    RoughBayesClassifier,
    RoughBayesRegressor,
    RuleClassifier,
)

CLASSIFIERS = [RoughBayesClassifier, RuleClassifier]


@pytest.fixture
def X(penguins):
    return penguins.drop(columns="species")


@pytest.fixture
def y(penguins):
    return penguins["species"]


def test_the_classifiers_answer_as_the_library_does(penguins, X, y):
    model = rb.fit(penguins, "species")
    for estimator, own in [(RoughBayesClassifier(), model), (RuleClassifier(), model.rules)]:
        estimator = pickle.loads(pickle.dumps(clone(estimator).fit(X, y)))
        assert estimator.predict(X).tolist() == own.predict(X).tolist()
        assert estimator.predict(X[3:4]).tolist() == own.predict(X)[3:4].tolist()
        expected = own.predict_proba(X)[estimator.classes_]
        np.testing.assert_allclose(estimator.predict_proba(X), expected)
        assert estimator.feature_names_in_.tolist() == list(X)


def test_the_regressor_answers_as_the_library_does(penguins):
    X, y = penguins.drop(columns="body_mass_g"), penguins["body_mass_g"]
    regressor = pickle.loads(pickle.dumps(RoughBayesRegressor().fit(X, y)))
    expected = rb.fit(penguins, "body_mass_g").predict_table(X)
    np.testing.assert_allclose(regressor.predict(X), expected["prediction"])
    np.testing.assert_allclose(regressor.predict_interval(X), expected[["low", "high"]])
    with pytest.raises(TableError, match="must hold numbers"):
        regressor.fit(X, penguins["species"])


def test_the_regressor_follows_its_weights():
    X, y = pd.DataFrame({"x": ["a", "b"] * 200}), np.repeat([0, 10], 200) + np.arange(400) % 2
    regressor = RoughBayesRegressor(group=False).fit(X, y, np.repeat([1, 9], 200))
    assert regressor.predict(X).mean() == pytest.approx(9.5, abs=0.1)


def test_a_cut_off_is_a_parameter(X, y):
    y = (y == "Chinstrap").to_numpy().astype(int)
    X = X[["bill_depth_mm", "body_mass_g"]]
    for settings in ({"target": y.max(), "threshold": 0.2}, {"miss_cost": {y.max(): 4}}):
        classifier = RoughBayesClassifier(**settings).fit(X, y)
        assert (classifier.predict(X) == (classifier.predict_proba(X)[:, 1] >= 0.2)).all()


def test_a_grid_search_over_a_pipeline(X, y):
    pipeline = make_pipeline(ReductSelector(), RoughBayesClassifier(bayes="naive"))
    grid = {"roughbayesclassifier__grouping": ["alpha", "auto"]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_params_ == {"roughbayesclassifier__grouping": "auto"}
    assert search.best_score_ > 0.85
    selector, classifier = search.best_estimator_
    assert classifier.feature_names_in_.tolist() == selector.get_feature_names_out().tolist()


def test_named_classes_feed_another_model(X, y):
    steps = ProximityDiscretizer(names=True), OneHotEncoder(), LogisticRegression()
    pipeline = pickle.loads(pickle.dumps(make_pipeline(*steps).fit(X, y)))
    assert pipeline.score(X, y) > 0.95
    assert "island_Dream" in pipeline[:-1].get_feature_names_out()


def test_the_discretizer_gives_the_ordered_system(penguins, X, y):
    X = X.assign(same=1.5).set_axis(X.index + 1000)
    found = ProximityDiscretizer().set_output(transform="pandas").fit_transform(X, y)
    system = rb.ordered_system(penguins, "species")
    assert found.index.equals(X.index)
    assert list(found) == list(X)
    np.testing.assert_array_equal(found[list(system.scheme.names)].T, system.codes)
    assert not found["same"].any()


def test_the_discretizer_needs_y_only_for_mdl(X):
    blind = ProximityDiscretizer().fit(X).scheme_
    again = ProximityDiscretizer().fit(X.sort_values("body_mass_g")).scheme_
    assert [a.cuts for a in blind.attributes] == [a.cuts for a in again.attributes]
    assert ProximityDiscretizer(grouping="width", classes=2).fit_transform(
        [[0.5], [1.5], [9.5]]
    ).tolist() == [[0], [0], [1]]
    with pytest.raises(SpecError, match="needs y"):
        ProximityDiscretizer(grouping="mdl").fit(X)


@pytest.mark.parametrize("exact", [False, True])
def test_the_selector_keeps_a_reduct_as_it_came(penguins, X, y, exact):
    find = rb.rough.reduct if exact else rb.rough.noise_aware_reduct
    kept = find(rb.ordered_system(penguins, "species"))
    selector = pickle.loads(pickle.dumps(ReductSelector(exact=exact).fit(X, y)))
    expected = X[[name for name in X if name in kept]]
    pd.testing.assert_frame_equal(selector.transform(X), expected)
    pd.testing.assert_frame_equal(selector.set_output(transform="pandas").transform(X), expected)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize(
    "labels",
    [
        np.array([10, 2, -1]),
        np.array([3.0, 1.0, 2.0]),
        np.array([True, False, False]),
        np.array(["10", "2", "007"]),
        pd.Categorical(["low", "mid", "high"], ["low", "mid", "unused", "high"], ordered=True),
        pd.to_datetime(["2024-03-01", "2024-01-01", "2024-02-01"]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_as_they_went_in(classifier, labels, X, y):
    y = pd.Series(labels[pd.factorize(y)[0]])
    fitted = classifier().fit(X, y)
    assert fitted.classes_.tolist() == np.unique(y).tolist()
    assert fitted.score(X, y) > 0.9
    assert (fitted.classes_[fitted.predict_proba(X).argmax(axis=1)] == y).mean() > 0.9


def test_many_integer_labels_are_not_grouped():
    y = np.arange(120).repeat(5) * 7
    fitted = RoughBayesClassifier(bayes="naive", rules="none").fit((y % 3)[:, None], y)
    assert fitted.model_.scheme.decision.n_classes == 120


@pytest.mark.parametrize("convert", ["array", "lists", "polars", "numbered"])
def test_other_containers_give_the_same_answers(X, y, convert):
    other = {
        "array": X.to_numpy,
        "lists": lambda: X.to_numpy().tolist(),
        "polars": lambda: pytest.importorskip("polars").from_pandas(X),
        "numbered": lambda: X.set_axis(range(X.shape[1]), axis=1),
    }[convert]()
    plain = RoughBayesClassifier(bayes="naive", rules="none")
    expected = clone(plain).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(plain.fit(other, y.tolist()).predict_proba(other), expected)


def test_a_column_may_share_the_decisions_name(X, y):
    X = X.rename(columns={"island": "species"})
    before = X.copy()
    assert "species" in RuleClassifier().fit(X, y).rules_.scheme.names
    pd.testing.assert_frame_equal(X, before)


def test_weights_count_as_rows(X, y):
    X, weights = X[["island"]], np.arange(len(y)) % 4
    plain = RoughBayesClassifier(bayes="naive", rules="none")
    repeated = clone(plain).fit(X.iloc[X.index.repeat(weights)], y.repeat(weights))
    np.testing.assert_allclose(plain.fit(X, y, weights).predict_proba(X), repeated.predict_proba(X))


def test_weights_that_add_up_to_one_are_scaled_up(X, y):
    weighted = RoughBayesClassifier().fit(X, y, np.full(len(y), 1 / len(y)))
    assert weighted.model_.n_rows == len(y)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_class_with_no_weight_keeps_its_column(classifier, X, y):
    fitted = classifier().fit(X, y, y != "Chinstrap")
    assert fitted.predict_proba(X).any(axis=0).tolist() == [True, False, True]
    assert set(fitted.predict(X)) == {"Adelie", "Gentoo"}


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_bad_weights_are_refused(X, y, weight):
    with pytest.raises(TableError, match="weights"):
        RuleClassifier().fit(X, y, [weight] + [1] * (len(y) - 1))


def test_a_spec_serves_an_estimator(study, study_spec):
    X, y = study.drop(columns="Sales"), study["Sales"]
    expected = rb.ordered_system(study, spec=study_spec).to_frame().drop(columns="Sales")
    for table in (X, X.drop(columns="Company")):
        names = ProximityDiscretizer(spec=study_spec, names=True).set_output(transform="pandas")
        for decision in (y, None):
            found = names.fit_transform(table, decision)[list(expected)]
            assert found.to_numpy().tolist() == expected.to_numpy().tolist()


def test_a_default_fit_does_not_import_scikit_learn(root):
    code = "import sys, roughbayes as rb; rb.fit(sys.argv[1], 'species'); print(*sys.modules)"
    command = [sys.executable, "-c", code, root / "examples" / "penguins.csv"]
    modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "roughbayes.fitting" in modules
    assert "sklearn" not in modules
