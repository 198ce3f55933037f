"""Scorecards."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import ModelFileError, SpecError
from tests.rules.by_hand import rows_by_hand


def applicants(n, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "income": rng.lognormal(7, 0.5, n).round(),
            "age": rng.integers(18, 80, n).astype(float),
            "home": rng.choice(["own", "rent", "other"], n),
            "noise": rng.random(n).round(3),
        }
    )
    logits = -2 - 2 * np.log(table["income"] / 1100) + abs(table["age"] - 45) / 15 - 1
    logits += table["home"] == "rent"
    is_hidden = rng.random(n) < 0.1
    table["income"] = table["income"].mask(is_hidden)
    is_bad = rng.random(n) < 1 / (1 + np.exp(-logits - 1.5 * is_hidden))
    return table.assign(status=np.where(is_bad, "bad", "good"))


@pytest.fixture(scope="module")
def table():
    return applicants(4000)


@pytest.fixture(scope="module")
def card(table):
    return rb.scorecard(table, "status")


@pytest.fixture(scope="module")
def new():
    """With blanks where training had none, a new level, and a value far out of range."""
    rows = applicants(300, seed=1).drop(columns="status")
    rows.loc[:40, ["age", "income", "noise"]] = np.nan
    rows.loc[30:60, "home"], rows.loc[70, "age"] = "boat", 500
    return rows


def lines(card):
    return card.to_frame()[1:].to_dict("records")


def test_the_printed_points_add_up_to_the_score(card, new):
    by_hand = pd.Series(card.to_frame()["points"][0], new.index)
    for line in lines(card):
        by_hand += line["points"] * rows_by_hand(new, f"{line['attribute']} is {line['values']}")
    assert card.score(new).tolist() == by_hand.tolist()
    assert card.model.predict_table(new)["score"].tolist() == by_hand.tolist()
    assert card.score({}).item() == card.base_points


def test_rows_rates_and_evidence_are_the_tables_own(card, table):
    is_bad, information = table["status"] == "bad", dict.fromkeys(table.columns[:-1], 0)
    for line in lines(card):
        rows = rows_by_hand(table, f"{line['attribute']} is {line['values']}")
        good, bad = rows[~is_bad].mean(), rows[is_bad].mean()
        expected = rows.sum(), is_bad[rows].mean(), np.log(good / bad)
        assert (line["rows"], line["rate"], line["woe"]) == pytest.approx(expected)
        information[line["attribute"]] += (good - bad) * np.log(good / bad)
    assert card.information_value.to_dict() == pytest.approx(information)


@pytest.mark.parametrize("target", ["bad", "good"])
def test_the_scale_gives_the_odds(table, target):
    scale = {"base_score": 500, "base_odds": 10, "points_to_double": 40}
    card = rb.scorecard(table, "status", target=target, **scale)
    risks = card.model.predict_proba(table)[target]
    np.testing.assert_allclose((1 - risks) / risks, 10 * 2 ** ((card.score(table) - 500) / 40))
    assert risks.mean() == pytest.approx((table["status"] == target).mean(), abs=0.01)


def points_of(card, name):
    frame = card.to_frame()
    return frame["points"][(frame["attribute"] == name) & (frame["class"] != "blank")]


def test_points_are_monotone_on_request(card, table):
    free = points_of(card, "age")
    assert free.max() > max(free.iloc[0], free.iloc[-1])
    monotone = rb.scorecard(table, "status", monotone=True)
    assert points_of(monotone, "income").is_monotonic_increasing
    assert points_of(monotone, "age").is_monotonic_decreasing
    stated = rb.scorecard(table, "status", monotone=True, columns={"age": {"monotone": "down"}})
    assert points_of(stated, "age").is_monotonic_increasing


def test_it_saves_loads_and_exports(card, new, tmp_path):
    card.save(tmp_path / "card.json")
    loaded = rb.load_scorecard(tmp_path / "card.json")
    pd.testing.assert_frame_equal(loaded.to_frame(), card.to_frame())
    pd.testing.assert_series_equal(loaded.score(new), card.score(new))
    for name in ("card.csv", "card.xlsx"):
        card.export(tmp_path / name)
        assert rb.read_table(tmp_path / name)["points"].tolist() == [*card.to_frame()["points"]]
    card.export(tmp_path / "card.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("data", database, index=False)
        scored = pd.read_sql((tmp_path / "card.sql").read_text(), database)
    assert scored["score"].tolist() == card.score(new).tolist()
    assert scored.columns[-2:].tolist() == ["prediction", "probability"]


def test_its_held_out_auc_is_that_on_new_rows(card, table):
    stated = card.evaluate(table, method="holdout").predictor.auc
    assert stated == pytest.approx(
        rb.check(card.model, applicants(9000, 2)).predictor.auc, abs=0.04
    )


def test_what_is_no_scorecard_is_refused(penguins, table, tmp_path):
    with pytest.raises(SpecError, match=r"has 3\. Merge"):
        rb.scorecard(penguins, "species")
    with pytest.raises(SpecError, match=r"is a number\. Give it one cut"):
        rb.scorecard(penguins, "body_mass_g")
    with pytest.raises(SpecError, match=r"scorecard\.points_to_double must"):
        rb.scorecard(table, "status", points_to_double=0)
    rb.fit(penguins, "species", bayes="naive").save(tmp_path / "model.json")
    with pytest.raises(ModelFileError, match="not a scorecard"):
        rb.load_scorecard(tmp_path / "model.json")
