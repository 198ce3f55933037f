import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import roughbayes as rb
from roughbayes.errors import SpecError, TableError

QUICK = {"decision": "y", "rules": "none", "interactions": False}


def customers(n_rows, seed, n_shops=40):
    random = np.random.default_rng(seed)
    shop = (n_shops * random.random(n_rows) ** 2).astype(int)
    table = pd.DataFrame(
        {
            "age": random.normal(45, 12, n_rows).round(),
            "spend": random.lognormal(3, 1, n_rows).round(2),
            "calls": random.poisson(0.4, n_rows),
            "plan": random.choice(["basic", "plus", "top"], n_rows, p=[0.7, 0.27, 0.03]),
            "shop": [f"S{one}" for one in shop],
        }
    )
    risk = (table["age"] - 45) / 6 + 2 * (shop % 2) - 1 + random.logistic(size=n_rows)
    table.loc[random.random(n_rows) < 0.05, "spend"] = None
    return table.assign(y=np.where(risk > 1, "left", "stayed"))


@pytest.fixture(scope="module")
def model():
    return rb.fit(customers(4000, 0), **QUICK)


@pytest.fixture
def new():
    return customers(1000, 1)


@pytest.mark.parametrize(("n_old", "n_new"), [(50, 50), (100, 5000), (2000, 30), (2000, 2000)])
def test_rows_of_the_same_population_raise_no_alarm(n_old, n_new):
    alarms = 0
    for seed in range(5):
        table = customers(n_old + n_new, seed, n_shops=300)
        model = rb.fit(table[:n_old], "y", bayes="naive", rules="none", group=False)
        alarms += rb.check(model, table[n_old:]).has_alarm
    assert alarms == 0


def test_new_subjects_are_not_taken_for_drift():
    def patients(seed):
        table = customers(60, seed).drop(columns="shop")
        return table.assign(kto=[f"P{seed}-{at}" for at in table.index]).loc[table.index.repeat(15)]

    model = rb.fit(patients(0), group="kto", **QUICK)
    assert not any(rb.check(model, patients(seed)).has_alarm for seed in range(1, 6))


@pytest.mark.parametrize(
    ("name", "change", "status"),
    [
        ("age", lambda cells: cells + 5, "shifted"),
        ("age", lambda cells: cells * 12, "out of range"),
        ("spend", lambda cells: cells.where(cells.index % 2 == 0), "large shift"),
        ("plan", lambda cells: cells.replace("basic", "plus"), "large shift"),
        ("plan", lambda cells: cells.mask(cells.index % 12 == 0, "family"), "new levels"),
    ],
)
def test_a_column_that_was_changed_comes_first(model, new, name, change, status):
    checked = rb.check(model, new.assign(**{name: change(new[name])}).drop(columns="y"))
    assert checked.drift.index[0] == checked.drift.idxmax() == name
    assert [(one.name, one.status) for one in checked.columns if one.is_alarm] == [(name, status)]
    assert checked.columns[0].new_levels == ("family",) * (status == "new levels")
    assert (checked.predictor, checked.outcome) == (None, None)


def test_the_index_is_the_population_stability_index(model, new):
    later = new.assign(age=new["age"] + 5)
    cuts = model.scheme.attributes[model.scheme.names.index("age")].cuts
    old, now = (
        np.bincount(np.searchsorted(cuts, table["age"], "right")) / len(table)
        for table in (customers(4000, 0), later)
    )
    assert rb.check(model, later).drift["age"] == pytest.approx(
        (now - old) @ np.log(now / old), 0.02
    )


def test_an_absent_column_raises_an_alarm_unless_it_is_ignored(model, new):
    rows = new.drop(columns="calls")
    assert rb.check(model, rows).alarms == ("Column 'calls', absent: the table lacks it.",)
    assert not rb.check(model, rows, ignore="calls").has_alarm
    with pytest.raises(SpecError, match="Did you mean 'calls'"):
        rb.check(model, rows, ignore=["call"])


def test_later_dates_are_no_drift():
    table = customers(3000, 0).assign(den=pd.date_range("2022-01-01", periods=3000, freq="8h"))
    checked = rb.check(rb.fit(table[:2800], **QUICK), table[2800:])
    assert not checked.has_alarm
    assert (checked.columns[-1].name, checked.columns[-1].status) == ("den", "later")


def test_the_true_score_stands_beside_the_promised_one(model, new):
    checked = rb.check(model, new)
    assert checked.predictor.accuracy == pytest.approx((model.predict(new) == new["y"]).mean())
    area = metrics.roc_auc_score(new["y"] == "left", model.predict_proba(new)["left"])
    assert checked.predictor.auc == pytest.approx(area)
    assert checked.promise.figures["auc"] == pytest.approx(area, abs=0.03)
    assert not checked.has_alarm
    worse = rb.check(model, new.assign(y=new["y"].to_numpy()[::-1]))
    assert [one.figure for one in worse.comparisons if one.is_alarm] == ["accuracy", "auc"]
    assert not any(one.is_alarm for one in worse.columns)


def test_blank_decisions_are_skipped_and_new_classes_count_as_wrong(model, new):
    is_right = model.predict(new) == new["y"]
    new.loc[:99, "y"], new.loc[100:199, "y"] = None, "paused"
    checked = rb.check(model, new)
    assert (checked.n_rows, checked.predictor.n_rows) == (1000, 900)
    assert checked.predictor.accuracy == pytest.approx(is_right[200:].sum() / 900)
    assert checked.outcome.status == "new levels"


def test_a_number_is_held_to_its_promised_error(new):
    model = rb.fit(customers(1500, 0), **QUICK | {"decision": "age", "task": "regress"})
    checked = rb.check(model, new)
    assert checked.predictor.r2 == pytest.approx(metrics.r2_score(new["age"], model.predict(new)))
    assert not checked.has_alarm
    worse = rb.check(model, new.assign(age=new["age"].to_numpy()[::-1]))
    assert [one.figure for one in worse.comparisons if one.is_alarm] == ["mae"]


def test_the_training_rows_are_recognised(model, new):
    assert "trained the model" in rb.check(model, customers(4000, 0)).notices[-1]
    assert not rb.check(model, new).notices


def test_a_saved_model_a_file_and_dask_give_the_same(model, new, tmp_path):
    dask_frame = pytest.importorskip("dask.dataframe")
    new.loc[::9, "plan"] = "family"
    model.save(tmp_path / "model.json")
    new.to_csv(tmp_path / "new.csv", index=False)
    expected = rb.check(model, new)
    for table in (tmp_path / "new.csv", dask_frame.from_pandas(new, npartitions=3)):
        checked = rb.check(tmp_path / "model.json", table)
        assert checked.columns == expected.columns
        assert checked.predictor.figures == pytest.approx(expected.predictor.figures)
        assert checked.promise == model.promise


def test_a_format_1_model_gets_what_its_counts_allow(root, penguins):
    model = rb.load(root / "tests" / "data" / "model-v1.json")
    checked = rb.check(model, penguins.sample(150, random_state=0))
    assert (checked.promise, checked.has_alarm) == (None, False)
    assert checked.predictor.accuracy > 0.9
    shifted = rb.check(model, penguins.assign(flipper_length_mm=penguins["flipper_length_mm"] + 15))
    assert (shifted.has_alarm, shifted.drift.index[0]) == (True, "flipper_length_mm")


def test_a_table_with_nothing_to_check_is_refused(model, new):
    with pytest.raises(TableError, match="no rows"):
        rb.check(model, new[:0])
    with pytest.raises(TableError, match="none of the model's columns"):
        rb.check(model, pd.DataFrame({"q": [1], "z": [2]}))
