"""Tables whose plain figures mislead, and honest ones that must be left alone."""

import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import RepeatedStratifiedKFold

import roughbayes as rb
from roughbayes.errors import SpecError
from roughbayes.evaluation import assess, is_training_table
from roughbayes.evaluation.cases import survey
from roughbayes.evaluation.holdouts import Plan, later_splits
from roughbayes.spec import load_settings

QUICK = {"rules": "none", "folds": 3}
NAIVE = QUICK | {"bayes": "naive"}


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noise(random, n_rows, n_columns=5):
    table = pd.DataFrame(random.normal(size=(n_rows, n_columns)).round(3)).add_prefix("x")
    return table.assign(y=random.choice(["a", "b"], n_rows))


def signal(random, n_rows, sign=1):
    table = noise(random, n_rows, 3)
    is_a = sign * 3 * table["x0"] + random.logistic(size=n_rows) > 0
    return table.assign(y=np.where(is_a, "a", "b"))


def turning(random, n_rows=900):
    """The decision follows x0, and in the last fifth of the days its opposite."""
    table = signal(random, n_rows, np.where(np.arange(n_rows) < 0.8 * n_rows, 1, -1))
    return table.assign(den=pd.Timestamp("2024-01-01") + pd.to_timedelta(table.index // 6, "D"))


def found_in(table, **keys):
    return survey(table, load_settings(decision="y", **keys))


def test_noise_that_is_given_twice_scores_as_noise(random):
    table = pd.concat([noise(random, 200, 8)] * 2)
    found = rb.evaluate(table, "y", **QUICK)
    assert found.predictor.accuracy < 0.58
    assert "copies" in found.held_out
    assert len(rb.fit(table, "y").rules) == 0
    assert rb.evaluate(table, "y", group=False, **QUICK).predictor.accuracy > 0.6


def test_patients_with_a_random_label_score_as_noise(random):
    who = np.arange(100).repeat(10)
    table = noise(random, 100).iloc[who].assign(kto=[f"K{one}" for one in who])
    table[["x0", "x1"]] += 0.2 * random.normal(size=(1000, 2))
    found, model = rb.evaluate(table, "y", **QUICK), rb.fit(table, "y")
    assert found.predictor.accuracy < 0.62
    assert "'kto'" in found.held_out
    assert found.predictor.n_cases == pytest.approx(100, rel=0.05)
    assert (len(model.rules), found.giveaways) == (0, ())
    assert model.predict_proba(table).max(axis=None) < 0.8
    assert model.promise.figures["accuracy"] < 0.62


@pytest.mark.parametrize(("name", "step"), [("X", 10), ("obs", None), ("...1", 1)])
def test_a_counter_of_sorted_rows_gives_nothing_away(random, name, step):
    table = noise(random, 300).sort_values("y")
    table[name] = np.cumsum(random.integers(1, 4, 300) if step is None else [step] * 300)
    assert rb.evaluate(table, "y", **NAIVE).predictor.accuracy < 0.6


def test_wide_noise_gives_probabilities_near_the_prior(random):
    table = noise(random, 200, 2000)
    model = rb.fit(table[:100], "y")
    assert model.predict_proba(table[100:]).max(axis=None) < 0.7
    assert model.promise.figures["accuracy"] < 0.65


def test_later_rows_lead_where_the_decision_drifts(random):
    table = turning(random).sample(frac=1, random_state=0)
    found, plain = (rb.evaluate(table, "y", time=time, **QUICK) for time in (None, False))
    assert (found.time, found.later_leads, plain.time) == ("den", True, None)
    assert found.predictor.accuracy < 0.3 < 0.75 < plain.predictor.accuracy
    assert found.shuffled == plain.predictor
    assert found.predictor.n_rows == found.baseline.n_rows == 180
    assert "latest by 'den', from 2024-04-30 on" in found.held_out
    assert found.promise.figures["accuracy"] == pytest.approx(found.later.accuracy, abs=1e-5)


@pytest.mark.parametrize(
    ("written", "keys"),
    [
        (lambda days: days, {"ignore": ["den"]}),
        (lambda days: days.dt.strftime("%Y%m%d").astype(int), {}),
        (lambda days: days.dt.strftime("%G-W%V"), {}),
        (lambda days: (days - pd.Timestamp(0)).dt.total_seconds() + days.index, {}),
        (lambda days: days.index + 1, {"time": "den"}),
    ],
)
def test_the_time_is_found_however_it_is_written(random, written, keys):
    table = turning(random)
    found = rb.evaluate(table.assign(den=written(table["den"])), "y", **keys, **NAIVE)
    assert (found.time, found.later_leads) == ("den", True)
    assert found.predictor.accuracy < 0.4


def test_a_time_needs_an_order(random):
    table = signal(random, 100).assign(shop=random.choice(["north", "south"], 100))
    with pytest.raises(SpecError, match="'shop' cannot be the time"):
        rb.evaluate(table, "y", time="shop")


def test_the_year_of_a_cars_model_is_no_time(random):
    table = signal(random, 2000).assign(year=random.integers(2004, 2024, 2000))
    assert found_in(table).timeline is None
    assert found_in(table.assign(year=np.arange(2004, 2024).repeat(100))).timeline is not None


def test_later_rows_that_do_as_well_leave_the_plain_figures(random):
    table = signal(random, 600).assign(den=pd.date_range("2024-01-01", periods=600, freq="h"))
    table.loc[480:, "y"] = np.where(table.loc[480:, "x0"] > 0, "a", "b")
    found = rb.evaluate(table, "y", **NAIVE)
    assert found.later.accuracy > found.predictor.accuracy
    assert found.predictor == rb.evaluate(table, "y", time=False, **NAIVE).predictor


@pytest.mark.parametrize("seed", range(5))
def test_plain_folds_are_scikit_learns(seed):
    decisions = np.random.default_rng(seed).choice(4, 103, p=[0.1, 0.3, 0.2, 0.4])
    theirs = RepeatedStratifiedKFold(n_splits=4, n_repeats=2, random_state=seed)
    ours = Plan(folds=4, repeats=2, seed=seed).split(decisions)
    for own, other in zip(ours, theirs.split(decisions, decisions), strict=True):
        np.testing.assert_array_equal(own[1], other[1])


@pytest.mark.parametrize("method", ["kfold", "holdout", "repeated"])
@pytest.mark.parametrize("is_panel", [False, True])
def test_no_subject_is_on_both_sides_and_no_later_row_trains(random, method, is_panel):
    subjects = pd.factorize(random.integers(80, size=600))[0]
    decisions = subjects % 3
    moments = random.random(600) + (0 if is_panel else subjects)
    shuffled = Plan(method).split(decisions, subjects)
    later = later_splits(moments, subjects, shuffled)
    for train, test in shuffled + later:
        assert not np.isin(subjects[test], subjects[train]).any()
    assert all(moments[train].max() < moments[test].min() for train, test in later)
    assert len(later) == (len(shuffled) if is_panel else 1)
    shares = [len(test) / 600 for _, test in shuffled]
    assert shares == pytest.approx([0.2 if method == "kfold" else 0.3] * len(shares), abs=0.05)
    if method == "kfold":
        assert sorted(np.concatenate([test for _, test in shuffled])) == list(range(600))


def test_the_titanic_has_no_copies_and_scores_alike_as_a_tally(shared_data):
    tally = pd.read_csv(shared_data / "titanic.csv")[["Class", "Sex", "Age", "Survived", "Freq"]]
    people = tally.loc[tally.index.repeat(tally["Freq"])].drop(columns="Freq")
    found = rb.evaluate(people, "Survived", **NAIVE)
    assert found.held_out == "The test rows were drawn at random."
    assert rb.evaluate(tally, "Survived", weights="Freq", **NAIVE).predictor == found.predictor


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, random: y.map({"a": "closed", "b": "open"}),
        lambda y, random: (y == "a") * random.uniform(0.01, 900, len(y)),
        lambda y, random: pd.Series(random.normal(size=len(y))).where(y == "a"),
        lambda y, random: (y == "a") ^ (y.index % 150 == 0),
    ],
)
def test_a_column_that_is_made_from_the_class_is_named(random, leak):
    table = signal(random, 600)
    assert rb.evaluate(table, "y", **NAIVE).giveaways == ()
    found = rb.evaluate(table.assign(stav=leak(table["y"], random)), "y", **NAIVE)
    assert found.giveaways == ("stav",)
    assert "'stav' alone nearly gives the answer" in str(found)


@pytest.mark.parametrize(
    "leak", [lambda y: (1.2 * y).round(), np.log, lambda y: pd.qcut(y, 3, list("LMH")).astype(str)]
)
def test_a_column_that_is_made_from_the_number_is_named(random, leak):
    table = noise(random, 400)
    table["y"] = 100 * np.exp(table["x0"] + 0.3 * random.normal(size=400))
    notices = found_in(table.assign(stav=leak(table["y"]))).notices
    assert [n.columns for n in notices if getattr(n, "kind", "") == "giveaway"] == [("stav",)]


@pytest.mark.parametrize("name", ["card_number", "patient", "address", "číslo"])
@pytest.mark.parametrize("keys", [{}, {"time": "den", "ignore": ["den"]}])
def test_a_tested_model_holds_no_private_text(random, tmp_path, name, keys):
    table = turning(random, 1500).assign(notes="none")
    table[name] = random.permutation([f"Quux {4000 + 7 * at} Lane" for at in range(60)] * 25)
    table.loc[:40, "notes"] = [f"Quux wrote letter {at} about the bill" for at in range(41)]
    model = rb.fit(table, "y", bayes="naive", **keys)
    promise = rb.evaluate(table, spec=model.settings, **QUICK).promise
    model.save(tmp_path / "model.json")
    kept = (tmp_path / "model.json").read_text() + model.to_sql() + repr(promise)
    assert "Quux" not in kept
    assert ("2024-" in promise.held_out) == (not keys)


def test_a_model_gets_its_true_score_on_another_table(random, tmp_path):
    january, february = signal(random, 600), signal(random, 500, -1)
    model = rb.fit(january, "y")
    found, right = assess(model, february), (model.predict(february) == february["y"]).mean()
    assert found.is_own_score
    assert found.predictor.accuracy == pytest.approx(right)
    assert found.rules.accuracy == pytest.approx(
        (model.rules.predict(february) == february["y"]).mean()
    )
    assert right < 0.25
    rb.write_report(model, february, tmp_path / "page.html")
    assert f"{right:.1%}" in (tmp_path / "page.html").read_text()


def test_the_training_table_is_known_by_its_counts(random):
    table = signal(random, 1200)
    model = rb.fit(table[:600], "y", bayes="naive")
    assert is_training_table(model, table[:600].iloc[::-1, ::-1])
    assert is_training_table(model, table[:590])
    assert not is_training_table(model, table[600:])
    assert not is_training_table(model, pd.concat([table[:600], table[600:].assign(y="c")]))
    assert not is_training_table(model, table[:600].assign(y=table["y"].map({"a": "b", "b": "a"})))


@pytest.mark.parametrize("name", ["subjects", "every row twice", "slow drift"])
def test_the_stated_score_is_that_of_new_rows(root, name):
    benchmark = runpy.run_path(str(root / "benchmarks" / "honesty.py"))
    table, new = benchmark["SIMULATED"][name](np.random.default_rng(0))
    keys = {"decision": "y", "rules": "none", "interactions": False}
    true = (rb.fit(table, **keys).predict(new) == new["y"]).mean()
    assert rb.evaluate(table, **keys).predictor.accuracy == pytest.approx(true, abs=0.05)
