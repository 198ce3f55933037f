"""Rare classes, costs, numbers and weights."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import roughbayes as rb
from roughbayes.evaluation.cases import survey
from roughbayes.evaluation.holdouts import Plan
from roughbayes.evaluation.verdict import findings
from roughbayes.spec import load_settings

QUICK = {"rules": "none", "interactions": False, "folds": 3}


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(3000, 2)), columns=["debt", "age"])
    is_bad = table["debt"] + random.logistic(size=3000) > 3.4
    return table.assign(status=np.where(is_bad, "bad", "good"))


def test_a_rare_class_leads_with_the_ranking(loans):
    found = rb.evaluate(loans, "status", **QUICK)
    assert found.ranking_leads
    assert findings(found).verdict == "ranks"
    assert found.summary[0].startswith("The riskiest tenth")
    assert f"AUC {found.predictor.auc:.3f}; a fixed guess gets" in str(found)
    assert found.predictor.auc > 0.7 > found.baseline.auc == 0.5
    assert found.ranking.tenths[0].lift > 2.5


def test_costs_and_a_threshold_are_obeyed(loans):
    costly = rb.evaluate(loans, "status", miss_cost={"bad": 19}, **QUICK)
    (_, missed), (alarms, _) = costly.predictor.confusion
    assert costly.predictor.cost == pytest.approx((19 * missed + alarms) / 3000)
    assert costly.predictor.cost < 0.8 * costly.baseline.cost
    assert findings(costly).verdict == "better"
    same = rb.evaluate(loans, "status", threshold=0.05, **QUICK)
    assert same.predictor.confusion == costly.predictor.confusion
    assert not same.ranking_leads
    assert "from a probability of 5% up" in same.cutoff


def test_a_weighted_number_equals_a_plain_loop(penguins):
    table = penguins.dropna(subset="body_mass_g").drop(columns="year")
    table["w"] = np.random.default_rng(0).uniform(1, 4, len(table))
    keys = {"decision": "body_mass_g", "weights": "w", "interactions": False}
    found, parts = rb.evaluate(table, folds=3, **keys), []
    for train, test in Plan(folds=3).split(survey(table, load_settings(**keys)).cases.decisions):
        parts.append(rb.fit(table.iloc[train], **keys).predict_table(table.iloc[test]))
    said, truth = pd.concat(parts).sort_index(), table["body_mass_g"]
    arguments = {"y_true": truth, "y_pred": said["prediction"], "sample_weight": table["w"]}
    assert found.predictor.r2 == pytest.approx(metrics.r2_score(**arguments), abs=0.005)
    assert found.predictor.mae == pytest.approx(metrics.mean_absolute_error(**arguments), rel=0.02)
    is_inside = truth.between(said["low"], said["high"])
    assert found.predictor.coverage == pytest.approx(
        np.average(is_inside, weights=table["w"]), abs=0.02
    )
    assert found.predictor.r2 > found.rules.r2 > 0.7 > found.baseline.r2
    assert list(found.to_frame()) == ["r2", "spread", "mae", "rmse", "coverage", "size"]
    assert findings(found).verdict == "better"


def test_a_number_is_compared_with_regressors(penguins):
    found = rb.evaluate(penguins[::2], "body_mass_g", method="holdout", compare=True, time=False)
    assert [one.r2 > 0.6 for one in found.compared] == [True] * 4


def test_a_pinned_rule_for_a_grouped_number_reaches_the_folds(penguins):
    keys = {"decision": "body_mass_g", "task": "classify", "bayes": "naive"}
    printed = str(rb.fit(penguins, **keys).rules[0])
    assert rb.evaluate(penguins, pinned=[printed], folds=2, **keys).rules.accuracy > 0.4


def test_special_numbers_reach_the_folds():
    random = np.random.default_rng(0)
    score = random.choice([*range(50), 999], 400, p=[0.014] * 50 + [0.3])
    table = pd.DataFrame({"score": score, "y": (score == 999) | (score < 10)})
    found = rb.evaluate(table, "y", columns={"score": {"special": [999]}}, **QUICK)
    assert found.predictor.accuracy > 0.95


def test_the_rules_alone_are_scored_under_the_cut_off(loans):
    found = rb.evaluate(loans, "status", miss_cost={"bad": 15}, folds=2, interactions=False)
    assert found.rules.cost < 0.9 * found.baseline.cost


def test_a_ranking_no_better_than_chance_is_not_advised(loans):
    found = rb.evaluate(loans.drop(columns="debt"), "status", **QUICK)
    assert "no better than chance" in found.summary[0]
    assert "go by" not in str(found)


def test_later_rows_are_not_summed_up_by_accuracy_alone(loans):
    dated = loans.assign(day=pd.date_range("2015-01-01", periods=len(loans)))
    found = rb.evaluate(dated, "status", time="day", **QUICK)
    assert f"AUC {found.later.auc:.3f}" in found.held_out
