import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import roughbayes as rb

FILLED = {"a": 0.1, "b": -0.2, "c": 0.3, "town": "north"}


@pytest.fixture(scope="module")
def table():
    """Those who default mostly leave their income blank."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(2000, 4)), columns=["income", "a", "b", "c"])
    frame["town"] = random.choice(["north", "south"], 2000)
    frame["defaults"] = random.random(2000) < 0.1 + 0.1 * (frame.a > 0)
    frame["income"] = frame.income.mask(frame.defaults & (random.random(2000) < 0.9))
    return frame


@pytest.fixture(scope="module", params=["weighted", "naive", "augmented"])
def model(request, table):
    return rb.fit(table, bayes=request.param)


@pytest.mark.parametrize("others", [FILLED, {}, FILLED | {"town": "a new one"}])
def test_a_blank_tells_if_the_row_has_no_gap(model, others):
    assert model.predict_proba({"income": None} | others)[True].item() > 0.8


def test_a_blank_among_gaps_is_unknown(model):
    row = dict.fromkeys(["income", "b", "c", "town"]) | {"a": 0.1}
    assert model.predict_proba(row).equals(model.predict_proba({"a": 0.1}))
    explanation = model.explain(row)
    assert "income" in explanation.unknown
    assert explanation.probability == pytest.approx(model.predict_proba(row).max().max())


def test_a_row_of_blanks_gets_the_prior(model):
    found = model.predict_proba(dict.fromkeys(model.scheme.names))
    assert found.to_numpy()[0] == pytest.approx(model.scorer.prior)


def test_one_row_many_rows_and_sql_agree(model, table):
    rows = table.drop(columns="defaults")[:300].replace({"town": {"south": "a new one"}})
    rows = rows.mask(np.random.default_rng(1).random(rows.shape) < 0.3)
    expected = model.predict_proba(rows).max(axis=1).to_numpy()
    singly = [model.predict_proba(row).max().max() for row in rows.to_dict("records")]
    assert singly == pytest.approx(expected, abs=1e-9)

    lite = sqlite3.connect(":memory:")
    rows.to_sql("rows", lite, index=False)
    found = pd.read_sql(model.to_sql("rows", "sqlite"), lite).probability.to_numpy()
    lite.close()
    assert found == pytest.approx(expected, abs=1e-9)
    with duckdb.connect() as duck:
        duck.register("rows", rows)
        found = duck.sql(model.to_sql("rows", "duckdb")).df().probability.to_numpy()
    assert np.sort(found) == pytest.approx(np.sort(expected), abs=1e-9)
