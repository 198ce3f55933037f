from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.rules import compact
from roughbayes.rules.bittable import BitTable, Clause, Draft
from roughbayes.rules.covering import cover_classes
from roughbayes.spec import Settings


def mined(table, decision="y"):
    return rb.fit(table, decision, bayes="naive").rules


def test_a_rare_class_is_flagged_and_accuracy_does_not_suffer():
    table = pd.DataFrame({"hot": np.arange(100) < 15, "y": ["fail"] * 5 + ["ok"] * 95})
    rules = mined(table)
    (row,) = rules.to_frame().to_dict("records")
    assert row["if"] == "hot is True"
    assert row["then"] == "y is fail more often than usual, but predict ok"
    assert (row["kind"], row["rows"]) == ("flag", 15)
    assert (row["confidence"], row["lift"]) == pytest.approx((1 / 3, 20 / 3))
    assert set(rules.predict(table)) == {"ok"}


def test_each_rule_holds_on_its_own(penguins):
    rules = mined(penguins, "species")
    assert (rules.predict(penguins) == penguins["species"]).mean() > 0.97
    for rule in rules:
        assert rule.correct == max(rule.counts)
        assert rules.lift(rule) > 1


def test_attributes_that_tell_only_together_are_found():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((400, 8)) < 0.5).add_prefix("x")
    table["y"] = table["x2"] ^ table["x5"]
    rules = mined(table)
    assert rules.n_conditions == 4
    assert rules.predict(table).tolist() == table["y"].tolist()


def test_select_merges_levels_and_drops_needless_rules_and_conditions():
    hues = ["red", "green", "blue", "grey", "pink"]
    table = pd.DataFrame([(hue, wet) for hue in hues for wet in (False, True)] * 20)
    table = table.set_axis(["hue", "wet"], axis=1).assign(y=table[0].isin(["red", "green"]))
    system = rb.ordered_system(table, "y")
    red, green = (Clause(0, 1 << system.attributes[0].labels.index(hue)) for hue in hues[:2])
    wet = Clause(1, 0b10)
    candidates = [Draft(premise, 1) for premise in [(red,), (wet, red), (wet, green)]]
    (draft,) = compact.select(BitTable(system), candidates, None)
    assert draft.premise == (Clause(0, red.bins | green.bins),)


def test_the_true_class_ratio_decides_what_a_rule_concludes():
    hot = np.r_[np.arange(500) < 400, np.arange(500) < 100]
    system = rb.ordered_system(pd.DataFrame({"hot": hot, "y": ["fail"] * 500 + ["ok"] * 500}), "y")

    def first_rule(**changes):
        return str(compact.mine(replace(system, **changes), Settings())[0])

    assert first_rule(class_scale=np.array([1.0, 2.0])) == "IF hot is True THEN y is fail"
    assert first_rule(class_scale=np.array([2.0, 1.0])) == "IF hot is False THEN y is ok"
    assert first_rule(weights=np.repeat([2.0, 1.0], 500)) == "IF hot is False THEN y is ok"


def test_a_class_of_one_row_in_a_thousand_gets_its_rule():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100_000, 4))).add_prefix("x")
    table["y"] = (table["x0"] > 1.8) & (table["x1"] > 1.8)
    (rule,) = mined(table)
    assert rule.confidence > 0.9
    assert rule.correct > 0.9 * table["y"].sum()


@pytest.mark.parametrize("seed", [11, 18])
def test_the_search_for_a_rare_class_goes_on_past_a_rule_that_grew_too_narrow(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(8000, 8)).round(2)).add_prefix("x")
    risk = 0.3 * table.iloc[:, :5].sum(axis=1) + rng.logistic(size=len(table))
    system = rb.ordered_system(table.assign(y=np.where(risk > 3, "bad", "good")), "y")
    bits, bad = BitTable(system), system.scheme.target
    covers = [bits.cover(own.premise) for own in cover_classes(bits) if own.outcome == bad]
    assert bits.by_class(np.bitwise_or.reduce(covers))[bad] > 0.5 * bits.totals[bad]
