"""Thresholds, costs, reasons and flips."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import SpecError, TableError


def with_settings(model, **settings):
    return replace(model, settings=model.settings.model_copy(update=settings))


def test_a_threshold_holds_everywhere(fit_on, rows, tmp_path):
    fit_on("status", threshold=0.1).save(tmp_path / "model.json")
    model = rb.load(tmp_path / "model.json")
    found = model.predict_table(rows)
    assert list(found) == ["prediction", "probability", "p_bad", "note"]
    assert found.p_bad.equals(model.predict_proba(rows)["bad"].rename("p_bad"))
    assert ((found.prediction == "bad") == (found.p_bad >= 0.1)).all()
    assert model.predict(rows).tolist() == found.prediction.tolist()
    unlikely = found.index[found.p_bad.between(0.1, 0.5)][:1]
    assert model.explain(rows.loc[unlikely]).prediction == "bad"


@pytest.mark.parametrize(("decision", "costs"), [("status", {"bad": 5}), ("grade", {"B": 3})])
def test_costs_give_the_least_expected_cost(fit_on, rows, decision, costs):
    model = with_settings(fit_on(decision), miss_cost=costs)
    shares = model.predict_proba(rows)
    at_stake = shares * [costs.get(name, 1) for name in shares]
    assert model.predict(rows).tolist() == at_stake.idxmax(axis=1).tolist()
    assert model.predict(rows).tolist() != shares.idxmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("decision", "settings", "cause"),
    [
        ("status", {"threshold": 1.5}, "threshold must be less than"),
        ("status", {"threshold": 0}, "threshold must be greater than 0"),
        ("status", {"miss_cost": {"bad": -1}}, "miss_cost must be greater than 0"),
        ("status", {"miss_cost": {"badd": 2}}, "Did you mean 'bad'"),
        ("status", {"miss_cost": {"bad": 2}, "threshold": 0.3}, "not both"),
        ("grade", {"threshold": 0.3}, "Name that class as the target"),
        ("loss", {"threshold": 0.3}, "predicted as a number"),
    ],
)
def test_a_cut_off_that_cannot_hold_is_refused(loans, decision, settings, cause):
    with pytest.raises(SpecError, match=cause):
        rb.fit(loans[["debts", decision]], **settings)


@pytest.mark.parametrize("bayes", ["weighted", "augmented"])
def test_all_effects_add_up_to_the_log_odds(fit_on, rows, bayes):
    model = fit_on("status", bayes=bayes)
    effects, shares = model.reasons(rows, 99).filter(like="effect"), model.predict_proba(rows)
    assert effects.shape[1] == 5
    assert np.ptp(np.log(shares.bad / shares.good) - effects.sum(axis=1)) < 1e-8
    assert (np.diff(effects) <= 1e-12).all()
    against = model.reasons(rows, 5, towards="good").filter(like="effect")
    np.testing.assert_allclose(against, -effects.to_numpy()[:, ::-1], atol=1e-12)


def test_effects_of_many_classes_are_against_the_runner_up(fit_on, rows):
    model = fit_on("grade")
    scores, start = np.log(model.predict_proba(rows).to_numpy()), model.scorer.fitted.bands[0].start
    best, second = np.argsort(-scores)[:, :2].T
    lead = (scores - start)[np.arange(600), best] - (scores - start)[np.arange(600), second]
    np.testing.assert_allclose(model.reasons(rows, 5).filter(like="effect").sum(axis=1), lead)


def test_a_numbers_reasons_are_the_largest_either_way(fit_on, rows):
    model = fit_on("loss")
    effects, numbers = model.reasons(rows, 5).filter(like="effect"), model.predict(rows)
    assert np.ptp((numbers - effects.sum(axis=1))[numbers > 0]) < 1e-8
    assert (np.diff(abs(effects)) <= 1e-9).all()


def test_reasons_use_the_rows_own_values(fit_on, rows):
    model, row = fit_on("status"), {"income": 9000, "debts": 6, "ratio": 2.25, "home": "rent"}
    texts = set(model.reasons(row, 4).filter(like="reason").iloc[0])
    assert {"income is 9000 (Very low)", "ratio is 2.25 (Very high)", "home is rent"} < texts
    singly = pd.concat([model.reasons(rows[at : at + 1], 2) for at in range(0, 600, 50)])
    pd.testing.assert_frame_equal(singly, model.reasons(rows, 2)[::50], check_index_type=False)
    assert list(model.reasons(rows[:0], 1)) == ["reason_1", "effect_1"]
    with pytest.raises(SpecError, match="1 or more"):
        model.reasons(rows, 0)


def test_dates_and_large_numbers_are_written_out():
    days = pd.date_range("2024-01-01", periods=200)
    sums = np.arange(200) // 10 * 1e11
    table = pd.DataFrame({"day": days, "sum": sums, "y": np.arange(200) > 120})
    model = rb.fit(table, "y", bayes="naive", time=False, group=False)
    texts = " ".join(model.reasons(table[-1:], 9).filter(like="reason").iloc[0].dropna())
    assert "day is 2024-07-18" in texts
    assert "sum is 1900000000000 " in texts
    last = table.iloc[-1, :2].to_dict()
    assert not model.predict(last | model.flip(last)[0]).item()


@pytest.mark.parametrize(
    ("decision", "settings", "to"),
    [
        ("status", {}, None),
        ("status", {"threshold": 0.1}, "good"),
        ("grade", {}, "A"),
        ("grade", {"bayes": "naive"}, None),
        ("loss", {}, 200),
    ],
)
def test_every_flip_turns_the_prediction(fit_on, loans, decision, settings, to):
    model, sizes = fit_on(decision, **settings), set()
    for row in loans.iloc[:25, :5].to_dict("records"):
        before, flips = model.predict(row).item(), model.flip(row, to, fixed=["home"])
        assert list(map(len, flips)) == sorted(map(len, flips))
        for flip in flips:
            after = model.predict(row | flip).item()
            if decision == "loss":
                assert (after - to) * (before - to) <= 0
            else:
                assert after != before if to is None else after == to
            assert "home" not in flip
            assert all(value != row[name] for name, value in flip.items())
            assert all(value in set(loans[name]) for name, value in flip.items() if name != "noise")
            sizes.add(len(flip))
    assert 1 in sizes


@pytest.mark.parametrize("needed", [2, 3])
def test_a_flip_changes_as_few_columns_and_as_little_as_it_can(needed):
    table = pd.DataFrame(np.random.default_rng(0).integers(0, 4, (3000, 5)), columns=list("abcde"))
    model = rb.fit(table.assign(y=(table.iloc[:, :needed] >= 2).all(axis=1)), "y", rules="none")
    assert model.flip(dict.fromkeys(table, 0), True) == [dict.fromkeys("abc"[:needed], 2)]


def test_a_single_change_is_the_nearest_that_works(fit_on, loans):
    model = fit_on("status")
    others = ["income", "ratio", "home", "noise"]
    for row in loans.iloc[:40, :5].to_dict("records"):
        turned = model.predict(pd.DataFrame(row | {"debts": range(7)})) != model.predict(row).item()
        found = [flip["debts"] for flip in model.flip(row, fixed=others)]
        assert bool(found) == turned.any()
        for debts in found:
            assert turned[min(debts, row["debts"]) : max(debts, row["debts"]) + 1].sum() == 1


def test_none_within_reach_and_none_needed(fit_on):
    model, row = fit_on("status"), {"income": 5000, "debts": 6, "ratio": 3, "home": "rent"}
    assert model.flip(row, "good", fixed=list(row)) == []
    assert model.flip(row, "bad") == [{}]
    found = model.flip_table(pd.DataFrame([row, {"income": 1e5}]), "good", fixed=list(row))
    assert found.flip.tolist() == ["none within reach", "none needed"]
    with pytest.raises(TableError, match="Did you mean 'home'"):
        model.flip(row, fixed="hom")
    with pytest.raises(SpecError, match="no class 'fine'"):
        model.flip(row, "fine")
    with pytest.raises(SpecError, match="needs the value to reach"):
        fit_on("loss").flip(row)


def test_a_class_need_not_be_text():
    table = pd.DataFrame({"x": range(100), "y": np.arange(100) // 60})
    model = rb.fit(table.assign(x=table.x // 10), "y", miss_cost={1: 2})
    assert model.flip({"x": 1}, to=1) == [{"x": 6}]
    assert model.reasons({"x": 1}, towards=0).effect_1.item() > 0


def test_the_mined_rules_obey_the_cut_off_and_say_so(fit_on, rows, tmp_path):
    plain, wary = fit_on("status").rules, fit_on("status", threshold=0.02)
    wary.save(tmp_path / "model.json")
    found = rb.load(tmp_path / "model.json").rules.predict_table(rows)
    assert ((found.prediction == "bad") == (found.p_bad >= 0.02)).all()
    assert (found.prediction == "bad").sum() > (plain.predict(rows) == "bad").sum()
    assert found.rule_text.str.split().str[-1].tolist() == found.prediction.tolist()


def test_a_flip_never_moves_a_later_date_into_the_past():
    days = pd.date_range("2020-01-01", periods=200)
    model = rb.fit({"day": days, "open": ["no"] * 100 + ["yes"] * 100}, "open")
    assert model.flip({"day": "2020-06-01"})
    assert model.flip({"day": "2024-06-01"}) == []


def test_a_counting_predictor_cannot_be_monotone(loans):
    with pytest.raises(SpecError, match="cannot keep 'income' monotone"):
        rb.fit(loans, "status", bayes="naive", columns={"income": {"monotone": "down"}})
