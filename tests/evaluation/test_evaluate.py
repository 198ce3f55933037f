import dataclasses
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold

import roughbayes as rb
from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.evaluation.cases import survey
from roughbayes.measures.class_judge import MOST_POINTS, ClassJudge
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.judging import score
from roughbayes.scoring.decisions import Policy
from roughbayes.spec import load_settings

NAIVE = {"bayes": "naive", "rules": "none", "time": False}
JUDGE = ClassJudge(("no", "yes"), Policy(1))


class Chunks:
    def __init__(self, frame, size):
        self.chunks = [frame[start : start + size] for start in range(0, len(frame), size)]

    def fold(self, summarize, merge):
        return reduce(merge, map(summarize, self.chunks))


def test_kfold_equals_a_plain_loop_over_scikit_learns_folds(penguins):
    found, y = rb.evaluate(penguins, "species", time=False), penguins["species"]
    splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(y, y))
    models = [rb.fit(penguins.iloc[train], "species") for train, _ in splits]
    tests = [penguins.iloc[test] for _, test in splits]
    for scores, methods in [(found.predictor, models), (found.rules, [m.rules for m in models])]:
        chosen = [method.predict(rows) for method, rows in zip(methods, tests, strict=True)]
        shares = [method.predict_proba(rows) for method, rows in zip(methods, tests, strict=True)]
        accuracies = [metrics.accuracy_score(y[own.index], own) for own in chosen]
        assert scores.fold_accuracies == pytest.approx(accuracies)
        assert scores.log_loss == pytest.approx(
            np.mean([metrics.log_loss(y[own.index], own) for own in shares])
        )
        chosen, shares = pd.concat(chosen).sort_index(), pd.concat(shares).sort_index()
        assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y, chosen))
        np.testing.assert_array_equal(scores.confusion_frame(), metrics.confusion_matrix(y, chosen))
        precision, recall, _, rows = metrics.precision_recall_fscore_support(
            y, chosen, average=None
        )
        auc = [metrics.roc_auc_score(y == label, shares[label]) for label in found.classes]
        np.testing.assert_allclose(scores.class_frame().T, [rows, recall, precision, auc])
    assert found.baseline.accuracy == pytest.approx(152 / 344, abs=0.001)


def forecast_of(truth, positive):
    shares = np.c_[1 - np.array(positive), positive]
    return Forecast(np.array(truth), shares.argmax(axis=1), shares, {}, 0.0)


def test_curves_on_a_worked_example():
    scores = score("", [forecast_of([1, 0, 1, 0], [0.95, 0.75, 0.75, 0.0])], JUDGE)
    yes = scores.by_class[1]
    assert yes.roc == ((0, 0), (0, 0.5), (0.5, 1), (1, 1))
    assert yes.gain == ((0, 0), (0.25, 0.5), (0.75, 1), (1, 1))
    assert yes.lift == ((0.25, 2), (0.75, 4 / 3), (1, 1))
    bins = [dataclasses.astuple(one) for one in scores.calibration]
    assert bins == [(0.75, 0.5, 2), (0.975, 1, 2)]


def test_long_curves_are_thinned_and_keep_their_shape():
    random = np.random.default_rng(0)
    positive = random.random(20_000) ** 20
    yes = score("", [forecast_of(random.binomial(1, positive), positive)], JUDGE).by_class[1]
    for curve in (yes.roc, yes.gain):
        assert len(curve) <= MOST_POINTS
        assert (curve[0], curve[-1]) == ((0, 0), (1, 1))
    assert metrics.auc(*np.transpose(yes.roc)) == pytest.approx(yes.auc, abs=0.001)


def test_cuts_are_chosen_inside_the_fold():
    random = np.random.default_rng(0)
    noise = pd.DataFrame(random.normal(size=(40, 300))).assign(y=["a", "b"] * 20)
    assert rb.evaluate(noise, "y", grouping="mdl", **NAIVE).predictor.accuracy < 0.7


@pytest.mark.parametrize(
    ("options", "protocol", "n_splits", "n_tested"),
    [
        ({"method": "holdout", "test_share": 0.25}, "a holdout of 25%", 1, 86),
        ({"method": "repeated", "test_share": 0.5}, "10 random holdouts of 50%", 10, 1720),
        ({"folds": 3, "repeats": 2}, "3-fold cross-validation, repeated 2 times", 6, 688),
    ],
)
def test_the_ways_to_split(penguins, options, protocol, n_splits, n_tested):
    found = rb.evaluate(penguins, "species", **options, **NAIVE)
    assert (found.protocol, found.rules) == (protocol, None)
    assert len(found.predictor.fold_accuracies) == n_splits
    assert np.sum(found.predictor.confusion) == n_tested
    assert protocol in str(found)


def test_only_the_seed_changes_the_result(penguins):
    first, again, other = (rb.evaluate(penguins, "species", seed=s, **NAIVE) for s in (0, 0, 1))
    assert first == again != other
    assert str(first) == str(again)
    assert "seconds" not in first.to_frame()
    assert first.to_frame(times=True).loc["predictor", "seconds"] > 0


@pytest.mark.parametrize("method", ["kfold", "holdout", "repeated"])
def test_the_study_with_its_spec(study, study_spec, method):
    found = rb.evaluate(study, spec=study_spec, method=method)
    assert found.classes == ("Very low", "Low", "Average", "High", "Very high")
    assert np.isfinite(found.to_frame()["log_loss"]).all()
    assert any("figures are rough" in notice for notice in found.notices)


@pytest.mark.parametrize("method", ["kfold", "holdout"])
@pytest.mark.parametrize("y", ["ab", "aab", "aaaaab"])
def test_tables_too_small_to_learn_from(y, method):
    table = pd.DataFrame({"x": [0.5] * (len(y) - 1) + [2.5], "y": list(y)})
    found = rb.evaluate(table, "y", method=method)
    assert found.predictor.confusion == found.baseline.confusion


def test_a_class_that_a_training_fold_lacks_counts_as_wrong(penguins):
    penguins.loc[0, "species"] = "Emperor"
    prior = dict.fromkeys(penguins["species"], 1)
    found = rb.evaluate(penguins, "species", prior=prior, **NAIVE)
    assert found.predictor.class_frame().loc["Emperor", "recall"] == 0
    assert found.predictor.class_frame().loc["Gentoo", "recall"] > 0.95
    assert any("'Emperor'" in notice for notice in found.notices)


def test_a_continuous_decision_has_the_models_classes_and_blanks_are_skipped(penguins):
    found = rb.evaluate(penguins, "bill_length_mm", **NAIVE)
    model = rb.fit(penguins, "bill_length_mm", **NAIVE)
    assert (found.classes, found.n_rows) == (model.scheme.decision.labels, 342)
    assert found.predictor.class_frame()["rows"].tolist() == model.scorer.totals.tolist()


def test_any_part_of_the_table_keeps_the_kinds_of_the_whole():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "id": range(1, 61),
            "code": ["007", "x"] + ["1", "2"] * 29,
            "size": pd.Categorical(random.choice(["S", "M", "L"], 60), ["S", "M", "L"], True),
            "day": pd.date_range("2024-01-01", periods=30, freq="7h").repeat(2),
            "flag": random.random(60) < 0.5,
            "y": ["a"] * 30 + ["b"] * 30,
        }
    )
    table.loc[5, "day"] = None
    whole = rb.ordered_system(table, "y").scheme
    cases = survey(table, load_settings(decision="y")).cases
    part = rb.ordered_system(cases.take(np.arange(2, 60)).to_table(), spec=cases.settings).scheme
    columns = {attribute.name: attribute.column for attribute in part.attributes}
    assert list(columns) == list(whole.names) == ["code", "size", "day", "flag"]
    assert [c.kind for c in columns.values()] == [a.column.kind for a in whole.attributes]
    assert columns["size"].levels == ("S", "M", "L")
    assert columns["day"].high == whole.attributes[2].column.high


def test_a_stream_gives_what_the_frame_gives(penguins):
    streamed = rb.evaluate(Chunks(penguins, 50), "species", **NAIVE)
    assert streamed == rb.evaluate(penguins, "species", **NAIVE)


def test_a_sample_keeps_the_class_shares_and_ignores_order():
    random = np.random.default_rng(0)
    y = np.where(np.arange(120_000) < 1200, "rare", "usual")
    table = pd.DataFrame({"x": random.normal(y == "rare"), "y": y})
    found = rb.evaluate(table, "y", max_rows=2000, **NAIVE)
    assert found.predictor.class_frame()["rows"].tolist() == [20, 1980]
    assert any("2,000 of the 120,000 rows" in notice for notice in found.notices)
    assert rb.evaluate(Chunks(table[::-1], 50_000), "y", max_rows=2000, **NAIVE) == found


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"method": "k-fold"}, SpecError, "Did you mean 'kfold'"),
        ({"folds": 1}, SpecError, "folds"),
        ({"folds": 2.5}, SpecError, "folds"),
        ({"folds": None}, SpecError, "folds"),
        ({"repeats": 0}, SpecError, "repeats"),
        ({"test_share": 30}, SpecError, "test_share"),
        ({"max_rows": 1}, SpecError, "max_rows"),
        ({"repeats": 1000}, LimitError, "1,000 splits"),
        ({"prior": {"Adeli": 1}}, SpecError, "Adelie"),
        ({"decision": "specie"}, (SpecError, TableError), "species"),
    ],
)
def test_bad_options_are_named(penguins, options, error, words):
    with pytest.raises(error, match=words):
        rb.evaluate(penguins, **{"decision": "species", **options})
