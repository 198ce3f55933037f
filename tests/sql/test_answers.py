"""Thresholds, costs, numbers and reasons, in which the query must agree with the library."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb

CASES = {
    "threshold": {"decision": "late", "threshold": 0.2},
    "first class as target": {"decision": "late", "target": "no", "miss_cost": {"no": 3}},
    "costs": {"decision": "grade", "miss_cost": {"c": 4}},
    "threshold of three": {"decision": "grade", "target": "b", "threshold": 0.25},
    "network": {"decision": "late", "bayes": "augmented"},
    "number": {"decision": "fee"},
    "a blank marker": {"decision": "late", "columns": {"items": {"blanks": [8]}}},
}


@cache
def orders():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 700)).round(2)
    hue, items = random.choice(["red", "it's green", "blue"], 700), random.integers(0, 9, 700)
    push = 2 * a * b + (hue == "red") + items / 4 - 2 + random.normal(0, 0.5, 700)
    outcomes = {
        "late": np.where(push > 0, "yes", "no"),
        "grade": np.array(["a", "b", "c"])[np.digitize(push, [-1, 0.5])],
        "fee": np.maximum(push, 0) * 1e-6,
    }
    return pd.DataFrame({"a": a, "b": b, "hue": hue, "items": items}), outcomes


@cache
def fitted(case):
    rows, outcomes = orders()
    name = CASES[case]["decision"]
    return rb.fit(rows.assign(**{name: outcomes[name]}), rules="none", **CASES[case])


def new_rows():
    rows = orders()[0][:80].assign(a=lambda table: 1.5 * table.a)
    return rows.round(3).mask(np.random.default_rng(1).random(rows.shape) < 0.2)


def assert_same(found, expected):
    for name, cells in expected.items():
        if cells.dtype.kind == "f":
            scale = abs(cells).max()
            np.testing.assert_allclose(found[name].astype(float), cells, rtol=0, atol=1e-9 * scale)
        else:
            assert found[name].fillna("").tolist() == cells.fillna("").tolist()


@pytest.mark.parametrize("case", CASES)
def test_answers_and_reasons_are_the_librarys(database, case):
    model, rows = fitted(case), new_rows()
    database.load(rows)
    found = database.select(model.to_sql("data", database.dialect, reasons=3))
    answers, reasons = model.predict_table(rows).drop(columns="note"), model.reasons(rows, 3)
    assert set(found.columns) == {*rows, *answers, *reasons}
    assert_same(found, answers)
    # Attributes that are all unknown, or that only act together, may tie in any order.
    effects = model.reasons(rows, 4).filter(like="effect").to_numpy()
    is_clear = (abs(np.diff(effects)) > 1e-7 * abs(effects).max()).all(axis=1)
    assert is_clear.mean() > 0.5
    assert_same(found[is_clear], reasons[is_clear])
    assert_same(found, reasons.filter(like="effect"))


def test_the_two_results_stay_last(database):
    database.load(new_rows())
    found = database.select(fitted("threshold").to_sql("data", database.dialect))
    assert list(found.columns[-3:]) == ["p_yes", "prediction", "probability"]


def test_a_number_stops_at_its_least(database):
    model, rows = fitted("number"), new_rows()
    scorer = replace(model.scorer, fitted=replace(model.scorer.fitted, least=3e-7))
    database.load(rows)
    found = database.select(replace(model, scorer=scorer).to_sql("data", database.dialect))
    assert found[["prediction", "low"]].min().tolist() == pytest.approx([3e-7, 3e-7], rel=1e-9)


def test_a_cell_that_cannot_be_read_gives_no_answer(database):
    database.load(pd.DataFrame({"a": ["n.d. 7"], "b": [1.0], "hue": ["red"], "items": [1]}))
    for case in ("threshold", "costs", "number"):
        found = database.select(fitted(case).to_sql("data", database.dialect, reasons=1))
        assert found.iloc[0, 4:].isna().all()
