"""The page agrees with itself, and claims no more than the evaluation shows."""

import re

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb

QUICK = {"bayes": "naive", "rules": "none"}


@pytest.fixture(scope="module")
def loans_page(loans, report):
    model = rb.fit(loans)
    return model, report(model, loans, quick=False)


def test_the_first_screen_answers_three_questions(loans_page, text_of):
    model, path = loans_page
    text = text_of(path, "findings")
    assert re.search("What drives status.*How far to trust it.*What to do with it", text)
    assert re.search(".*".join(model.importance.index[:3]), text)
    assert re.search(r"rates likeliest to be bad hold \d+% of them.*AUC is 0\.\d\d", text)
    assert re.search("Tenth Rows Hits.*50% in use", text_of(path, "ranking"))


def test_with_costs_the_cost_leads(loans, report, text_of):
    model = rb.fit(loans, miss_cost={"bad": 10}, **QUICK)
    evaluation = rb.evaluate(loans, spec=model.settings)
    path = report(model, loans, evaluation=evaluation)
    saving = 1 - evaluation.predictor.cost / evaluation.baseline.cost
    assert f"mistakes cost {saving:.0%} less" in text_of(path, "findings")
    assert re.search("Cost a row.* 9.09% in use", text_of(path, "ranking"))


def test_there_is_one_count_of_the_rules(loans_page, text_of):
    model, path = loans_page
    assert set(re.findall(r"(\d+) rules?\b", text_of(path))) == {str(len(model.rules))}


def test_the_same_rows_have_the_same_odds_under_each_attribute(report, text_of):
    random = np.random.default_rng(0)
    is_offline = np.arange(1200) < 400
    table = pd.DataFrame(
        {name: np.where(is_offline, "offline", random.choice(["y", "n"], 1200)) for name in "abc"}
    )
    table["left"] = np.where(np.arange(1200) % np.where(is_offline, 20, 2) == 0, "yes", "no")
    text = text_of(report(rb.fit(table, group=False), table), "attributes")
    assert text.count("offline 400 5.0% no ×10 ") == 3  # 380 to 20, over 780 to 420
    assert "In the table In the model" in text


def test_a_table_of_counts_is_as_solid_as_its_rows(report, text_of):
    table = pd.DataFrame({"sex": list("ffmm"), "n": [300, 100, 200, 800], "y": list("abab")})
    text = text_of(report(rb.fit(table, weights="n", **QUICK), table, quick=False), "findings")
    assert "y is a in 75% where this is f, and 20% where this is m" in text


def test_small_risky_classes_are_listed_and_flukes_do_not_lead(loans_page, loans, report, text_of):
    assert re.search("Town 32 .*Town 33 ", text_of(loans_page[1], "attributes"))
    flukes = loans.assign(home=loans.home.where(loans.index > 1, "boat"))
    flukes.loc[:1, "status"] = ["bad", "good"]
    path = report(rb.fit(flukes, **QUICK), flukes)
    assert "boat" not in text_of(path, "findings") + text_of(path, "drivers")


def test_a_driver_that_the_reduct_lacks_is_explained(penguins, report, text_of):
    table = penguins.dropna().assign(twin=penguins.bill_length_mm * 2)
    text = text_of(report(rb.fit(table, "species"), table), "certainty")
    assert re.search("The model leans on .*(twin|bill_length_mm).* A reduct keeps just one", text)


def test_on_noise_the_verdict_holds_all_the_way_down(noise, report, text_of):
    text = text_of(report(rb.fit(noise), noise, quick=False))
    assert re.search("No better than guessing.*No rule beats chance.*not shown to beat", text)
    assert not re.search(r"importance|is certain for|In the model|cut-off|Watch for", text)


def test_few_rows_are_not_judged(noise, report, text_of):
    text = text_of(report(rb.fit(noise.head(20), **QUICK), noise.head(20), quick=False))
    assert re.search("Too few rows to judge 20 rows cannot show.*Gather more rows", text)


def test_bands_are_named_with_the_true_commonest(report, text_of):
    values = np.repeat(np.arange(5), [60, 60, 60, 62, 60]) + np.linspace(0.1, 0.9, 302)
    table = pd.DataFrame({"x": values.round(1), "y": values})
    model = rb.fit(table, columns={"y": {"cuts": [1, 2, 3, 4]}}, **QUICK)
    text = text_of(report(model, table, quick=False), "findings")
    assert f"the commonest class, {model.scheme.decision.labels[3]}," in text
    assert "cut into 5 bands" in text


def test_a_number_gets_its_error_and_its_interval(houses, report, text_of):
    evaluation = rb.evaluate(houses, method="holdout")
    scores, path = evaluation.predictor, report(rb.fit(houses), houses, evaluation=evaluation)
    text = text_of(path, "findings")
    assert f"off by {scores.mae:.3g} on average" in text
    assert f"explains {scores.r2:.0%}" in text
    assert f"interval held {scores.coverage:.0%}" in text
    assert "Then price averages" in text_of(path, "rules")
    assert re.search("There is no row where.*place is country", text_of(path, "unseen"))
    assert path.read_text("utf-8").count('<path class="band"') == 2


def test_another_table_gets_the_models_true_score(penguins, report, text_of):
    model = rb.fit(penguins, "species", **QUICK)
    swapped = penguins.replace({"species": {"Adelie": "Gentoo", "Gentoo": "Adelie"}})
    right = (model.predict(swapped) == swapped.species).mean()
    text = text_of(report(model, swapped, quick=False), "findings")
    assert f"The model is right for {right:.0%} of this table’s rows" in text
    assert re.search("not fitted on this table.*does not hold on this table", text)


def test_a_column_that_gives_the_answer_away_is_named(penguins, report, text_of):
    leaky = penguins.assign(tag=penguins.species.astype(str).str[0])
    text = text_of(report(rb.fit(leaky, "species", **QUICK), leaky), "findings")
    assert "tag alone nearly gives the answer" in text


def test_later_rows_lead_where_they_score_worse(report, text_of):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(600), "D")
    table = pd.DataFrame({"day": days, "x": random.normal(size=600)})
    table["y"] = np.where((table.x > 0) ^ (np.arange(600) > 480), "up", "down")
    text = text_of(report(rb.fit(table, time="day", **QUICK), table, quick=False), "findings")
    assert re.search("of later rows.*latest by 'day'.*drawn at random would flatter", text)


def test_pinned_rules_say_when_the_table_contradicts_them(penguins, report, text_of):
    pinned = ["IF island is Torgersen THEN species is Gentoo"]
    path = report(rb.fit(penguins, "species", bayes="naive", pinned=pinned), penguins)
    assert "pinned, but the table contradicts it" in text_of(path, "rules")
    assert "The table contradicts rule 1" in text_of(path, "findings")


def test_a_flag_shows_the_class_that_it_predicts(report, text_of):
    rows = [("hot", "fail")] * 30 + [("hot", "ok")] * 90 + [("cool", "ok")] * 480
    table = pd.DataFrame(rows, columns=["heat", "y"])
    text = text_of(report(rb.fit(table, bayes="naive"), table), "rules")
    assert "heat is hot ok though fail is commoner here than usual" in text


def test_the_page_of_check_leads_with_what_moved(loans_page, loans, tmp_path, text_of):
    model, path = loans_page[0], tmp_path / "check.html"
    later = loans.assign(income=loans.income * 3, home=loans.home.replace("rent", "ask Pat"))
    checked = rb.check(model, later)
    rb.report.write_check_page(checked, path)
    assert checked.alarms[0] in text_of(path, "findings")
    assert f"{checked.predictor.accuracy:.1%}" in text_of(path, "findings")
    assert all(f"{psi:.3f}" in text_of(path, "columns") for psi in checked.drift)
    assert not re.search("ask Pat|<script", path.read_text("utf-8"))

    rb.report.write_check_page(rb.check(model, loans.drop(columns="status")), path)
    assert re.search("No alarm.*true score is not known", text_of(path))


def test_the_unseen_cases_are_the_first_that_the_command_lists(report, text_of):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(600, 4)).cumsum(axis=1), columns=list("abcd"))
    table["sign"] = np.where(table.sum(axis=1) + random.normal(size=600) > 0, "up", "down")
    model = rb.fit(table, "sign", **QUICK)
    shown = re.findall(r"would have about (\d+\.\d)", text_of(report(model, table), "unseen"))
    listed = model.unseen(table)["expected_rows"]
    assert shown == [f"{rows:.1f}" for rows in listed[:6]]
