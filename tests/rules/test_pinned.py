"""The user's own rules."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import SpecError
from tests.rules.by_hand import mixed_table, rows_by_hand


def pinning(table, *rules, decision="y", **keywords):
    return rb.fit(table, decision, pinned=rules, **{"bayes": "naive"} | keywords)


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, 600),
            "debt to income": rng.uniform(0, 1, 600).round(2),
            "job": rng.choice(["R AND D", "sales or service", "sales", "not known"], 600),
            "opened": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(300, size=600), "D"),
            "bonus": np.where(rng.random(600) < 0.1, np.nan, rng.random(600)),
        }
    )
    is_bad = rng.random(600) < np.where(table["debt to income"] > 0.7, 0.8, 0.1)
    return table.assign(y=np.where(is_bad, "bad", "good"))


@pytest.mark.parametrize("seed", range(4))
def test_every_printed_rule_can_be_pinned_as_it_stands(seed):
    table = mixed_table(seed)
    mined = pinning(table).rules
    pinned = pinning(table, *str(mined).splitlines()[:-1]).rules
    assert str(pinned) == str(mined)
    assert all(rule.is_pinned for rule in pinned)
    assert [rule.counts for rule in pinned] == [rule.counts for rule in mined]


@pytest.mark.parametrize(
    ("premise", "query"),
    [
        ("age >= 33", "age >= 33"),
        ("age > 33 and age <= 41", "33 < age <= 41"),
        ("age is 33", "age == 33"),
        ("age = 18", "age == 18"),
        ("age is Low (33 to 41)", "33 <= age <= 41"),
        ("age ≥ 200", "age >= 200"),
        ("debt to income > 0.43", "`debt to income` > 0.43"),
        ("debt to income is 0.2 to < 0.435", "0.2 <= `debt to income` < 0.435"),
        ("job is R AND D AND age < 50", "job == 'R AND D' and age < 50"),
        ("job is sales or service", "job == 'sales or service'"),
        ("job is sales or not known", "job in ('sales', 'not known')"),
        ("job is not known", "job == 'not known'"),
        ("job is not sales", "job != 'sales'"),
        ("job != sales", "job != 'sales'"),
        ("opened > 2020-03-17", "opened > '2020-03-17'"),
        ("bonus is blank", "bonus != bonus"),
        ("bonus < 0.25 or blank", "not bonus >= 0.25"),
    ],
)
def test_a_rule_comes_first_and_counts_the_rows_that_it_says(loans, premise, query):
    rules = pinning(loans, f"IF {premise} THEN y is bad").rules
    expected = loans.query(query)
    assert rules[0].is_pinned
    assert (rules[0].covered, rules[0].correct) == (len(expected), (expected["y"] == "bad").sum())
    answers = rules.predict_table(loans)
    assert answers.index[answers["rule"].fillna(0) == 1].equals(expected.index)
    assert (answers["prediction"][expected.index] == "bad").all()
    assert all(attribute.n_classes <= 7 for attribute in rules.scheme.attributes)


def test_a_contradicted_rule_is_flagged_and_kept_in_the_model(loans, tmp_path):
    sound, wrong = (f"IF debt to income {side} THEN y is bad" for side in ("≥ 0.8", "< 0.3"))
    pinning(loans, sound, wrong).save(tmp_path / "model.json")
    model = rb.load(tmp_path / "model.json")
    assert model.rules.to_frame()["kind"][:2].tolist() == ["pinned", "pinned, contradicted"]
    assert [n.facts["rule"] for n in model.notices if getattr(n, "kind", "") == "pinned"] == [2]
    assert model.rules.predict({"debt to income": 0.1}).item() == "bad"


def test_a_rule_for_a_number_predicts_what_it_says(penguins):
    rules = ["IF species is Gentoo THEN body_mass_g is 5000", "IF sex is male THEN body_mass_g = 9"]
    found = pinning(penguins, *rules, decision="body_mass_g", bayes="weighted").rules
    assert found.kinds[:2] == ("pinned", "pinned, contradicted")
    assert found.predict({"species": "Gentoo"}).item() == 5000
    assert found[0].spread.mean == pytest.approx(
        penguins.query("species == 'Gentoo'")["body_mass_g"].mean()
    )


def test_pinned_rules_join_rules_that_have_cuts_of_their_own():
    table = mixed_table(0, 60)[["kg", "hue", "y"]].dropna()
    rules = pinning(table, "IF kg ≥ 0 THEN y is a", rules="mlem2").rules
    assert len(rules) > 2
    assert all(rows_by_hand(table, rule.premise).sum() == rule.covered for rule in rules)


def test_a_fold_may_lack_a_pinned_level(loans):
    table = loans.assign(job=["judge", *loans["job"][1:]])
    rule = "IF job is judge THEN y is bad"
    assert rb.evaluate(table, "y", pinned=[rule], bayes="naive", time=False).n_rows == len(table)


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        ("IF agee < 30 THEN y is bad", "Did you mean 'age'"),
        ("IF job is sales AND agee < 30 THEN y is bad", "Did you mean 'age'"),
        ("IF job is salse THEN y is bad", "Did you mean 'sales'"),
        ("IF age is old THEN y is bad", "no class or range 'old'"),
        ("IF age < 30 AND age > 40 THEN y is bad", "no value of 'age'"),
        ("IF age < 30 THEN y is baad", "Did you mean 'bad'"),
        ("IF age < 30 THEN job is sales", "THEN y is"),
        ("age under thirty", "the form is not"),
    ],
)
def test_a_rule_that_cannot_be_read_says_why(loans, rule, advice):
    with pytest.raises(SpecError, match=advice):
        pinning(loans, rule)


def test_under_a_cut_off_a_rule_is_contradicted_if_the_cut_off_opposes_it():
    table = {"late": ["yes"] * 100 + ["no"] * 100, "y": ["bad"] * 25 + ["good"] * 175}
    for outcome, kind in (("bad", "pinned"), ("good", "pinned, contradicted")):
        pinned = [f"IF late is yes THEN y is {outcome}"]
        model = rb.fit(table, "y", pinned=pinned, miss_cost={"bad": 8})
        assert model.rules.kinds[0] == kind
        assert any("contradicts" in notice for notice in model.notices) == (outcome == "good")
