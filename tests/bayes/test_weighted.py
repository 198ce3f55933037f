"""The default predictor, as a user meets it."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb

PLAIN = {"group": False, "time": False, "rules": "none"}


def simulated(n_rows, seed, decision="two"):
    """A bend, a level, a product of two numbers, a column of noise, and some blanks."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(n_rows, 4)), columns=["bend", "a", "b", "noise"])
    table["kind"] = random.choice(list("pqrs"), n_rows)
    score = np.sin(2 * table.bend) + table.bend + table.a * table.b + (table.kind == "q")
    score += random.normal(0, 0.4, n_rows)
    table["y"] = {
        "number": score,
        "two": np.where(score > 1, "rare", "usual"),
        "three": pd.cut(score, [-99, -0.5, 1, 99], labels=["low", "mid", "top"]).astype(str),
    }[decision]
    return table.assign(a=table.a.mask(random.random(n_rows) < 0.05))


def scores(model, rows):
    answer = model.predict(rows) if model.scheme.is_number else model.predict_proba(rows)
    return answer.to_numpy()


def test_grids_find_what_no_attribute_says_alone():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1600, 5))).add_prefix("x")
    table["y"] = (table.x0 > 0) ^ (table.x1 > 0)
    train, test = table[:800], table[800:]
    with_grids, without = (rb.fit(train, "y", interactions=on, **PLAIN) for on in (True, False))
    assert (with_grids.predict(test) == test.y).mean() > 0.93
    assert (without.predict(test) == test.y).mean() < 0.6
    assert all(len(table.positions) == 1 for table in without.scorer.fitted.tables)


@pytest.mark.parametrize("shape", [(100, 2000), (300, 10), (2000, 30)])
def test_noise_stays_near_the_prior(shape):
    random = np.random.default_rng(shape)
    rows = pd.DataFrame(random.normal(size=(shape[0] + 50, shape[1]))).add_prefix("x")
    model = rb.fit(rows[50:].assign(y=random.choice(["a", "b"], shape[0])), "y", **PLAIN)
    assert abs(model.predict_proba(rows[:50]) - model.scorer.prior).mean(axis=None) < 0.03


def test_a_wide_table_keeps_the_few_columns_that_tell():
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(600, 400))).add_prefix("x")
    table["y"] = table.x7 - table.x300 > 0
    model = rb.fit(table[:300], "y", **PLAIN)
    assert set(model.importance.nlargest(2).index) == {"x7", "x300"}
    assert (model.predict(table[300:]) == table.y[300:]).mean() > 0.9


@pytest.mark.parametrize(
    ("decision", "bayes"),
    [("two", "weighted"), ("three", "weighted"), ("number", "weighted"), ("three", "augmented")],
)
def test_the_order_and_names_of_columns_and_rows_do_not_matter(decision, bayes):
    table, new = simulated(500, 2, decision), simulated(200, 3, decision)
    names = {"bend": "z", "a": "y1", "b": "x", "noise": "a", "kind": "b"}
    other = table.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns=names)
    found = scores(rb.fit(other, "y", bayes=bayes), new.rename(columns=names))
    assert found == pytest.approx(scores(rb.fit(table, "y", bayes=bayes), new), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("decision", "target"), [("two", "rare"), ("two", "usual"), ("three", "mid"), ("number", None)]
)
def test_a_monotone_column_is_monotone_for_every_row(decision, target, seed):
    random = np.random.default_rng(seed)
    signs = dict(zip(["bend", "a"], random.choice([1, -1], 2), strict=True))
    columns = {name: {"monotone": "up" if sign > 0 else "down"} for name, sign in signs.items()}
    model = rb.fit(simulated(600, seed, decision), "y", target=target, columns=columns, **PLAIN)
    rows = simulated(40, seed + 10).drop(columns="y")
    rows = rows.mask(random.random(rows.shape) < random.uniform(0, 0.8, (40, 1)))
    values = np.sort(random.normal(0, 2, 60))
    for name, sign in signs.items():
        swept = rows.loc[rows.index.repeat(60)].assign(**{name: np.tile(values, 40)})
        found = model.predict_proba(swept)[target] if target else model.predict(swept)
        assert (sign * np.diff(found.to_numpy().reshape(40, 60)) >= -1e-9).all()


def test_monotone_among_many_classes_needs_a_target():
    with pytest.raises(rb.RoughBayesError, match="Name one with target"):
        rb.fit(simulated(200, 0, "three"), "y", columns={"a": {"monotone": "up"}})


def test_intervals_cover_nine_in_ten_and_widen_with_the_number_and_the_unknown():
    random = np.random.default_rng(4)
    table = pd.DataFrame({"size": random.uniform(1, 10, 6000), "age": random.uniform(0, 1, 6000)})
    table["price"] = table["size"] * (2 - table.age) * random.lognormal(0, 0.2, 6000)
    model, test = rb.fit(table[:2000], "price", **PLAIN), table[2000:]
    widths = []
    for rows in (test, test[["age"]]):
        found = model.predict_table(rows)
        assert test.price.between(found.low, found.high).mean() == pytest.approx(0.9, abs=0.03)
        assert found.low.min() >= 0
        widths.append(found.high - found.low)
    assert widths[0][test["size"] > 8].mean() > 2 * widths[0][test["size"] < 3].mean()
    assert widths[1].mean() > 1.5 * widths[0].mean()


def test_an_attribute_that_repeats_another_still_tells_when_it_is_alone():
    random = np.random.default_rng(5)
    table = pd.DataFrame({"exact": random.normal(size=2000)})
    table["rough"] = table.exact + random.normal(0, 0.4, 2000)
    table["y"] = table.exact + random.normal(0, 0.2, 2000) > 0
    model, test = rb.fit(table[:1000], "y", **PLAIN), table[1000:]
    found = model.predict_proba(test[["rough"]])
    assert (model.predict(test[["rough"]]) == test.y).mean() > 0.83
    assert found.max(axis=1).mean() == pytest.approx(0.86, abs=0.04)


def test_each_of_many_levels_has_its_own_effect():
    random = np.random.default_rng(6)
    shops, effects = random.integers(0, 300, 12_000), random.normal(size=300)
    table = pd.DataFrame({"shop": [f"s{shop}" for shop in shops], "x": random.normal(size=12_000)})
    table["y"] = effects[shops] + table.x + random.normal(0, 0.5, 12_000)
    model, test = rb.fit(table[:9000], "y", **PLAIN), table[9000:]
    assert np.sqrt(((model.predict(test) - test.y) ** 2).mean()) < 0.56


def test_repeats_of_a_subject_make_no_probability_sure():
    random = np.random.default_rng(7)
    people = pd.DataFrame(random.normal(size=(100, 6))).add_prefix("x")
    visits = people.loc[people.index.repeat(10)] + random.normal(0, 0.02, (1000, 6))
    visits["patient"] = [f"p{number}" for number in visits.index]
    visits["y"] = np.repeat(random.choice(["ill", "well"], 100), 10)
    model = rb.fit(visits.reset_index(drop=True), "y", group="patient")
    assert model.predict_proba(people).max(axis=None) < 0.75


def test_weights_count_and_their_scale_does_not():
    table = simulated(600, 8)
    table["w"] = np.where(table.y == "rare", 3.5, 1.0)
    weighted, scaled = (
        rb.fit(own, "y", weights="w", **PLAIN) for own in (table, table.assign(w=table.w * 1000))
    )
    share = table.w[table.y == "rare"].sum() / table.w.sum()
    assert weighted.predict_proba({})["rare"].item() == pytest.approx(share, abs=0.01)
    assert abs(scores(scaled, table) - scores(weighted, table)).mean() < 0.02


def test_a_table_of_counts_predicts_as_its_cases_do():
    counts = pd.DataFrame(
        {"a": list("ppppqqqq"), "b": list("rrssrrss"), "y": list("xzxzxzxz")}
    ).assign(n=[400, 100, 30, 270, 50, 50, 900, 100])
    found = rb.fit(counts, "y", weights="n").predict_proba(counts[::2])["x"]
    assert found.tolist() == pytest.approx([0.8, 0.1, 0.5, 0.9], abs=0.05)


def test_the_prior_shifts_the_odds_of_every_row_alike():
    table = simulated(400, 9)
    counted, uniform = (rb.fit(table, "y", prior=own, **PLAIN) for own in ("counted", "uniform"))
    assert uniform.predict_proba({}).iloc[0].tolist() == pytest.approx([0.5, 0.5])
    shifts = np.diff(np.log(scores(uniform, table) / scores(counted, table)))
    assert np.ptp(shifts) < 1e-6


def test_virtual_rows_shape_the_fit():
    table = simulated(25, 10)
    plain, widened = (rb.fit(table, "y", virtual_rows=n, **PLAIN) for n in (0, 50))
    assert 0.001 < abs(scores(plain, table) - scores(widened, table)).mean() < 0.2


@pytest.mark.parametrize("extreme", [1e300, 1e-300, np.inf])
def test_extreme_values_give_finite_probabilities(extreme):
    table = simulated(200, 11)
    table["b"] = table.b * extreme if np.isfinite(extreme) else table.b.mask(table.b > 1, extreme)
    assert np.isfinite(scores(rb.fit(table, "y", **PLAIN), table)).all()


def test_a_season_carries_over_to_the_next_year():
    random = np.random.default_rng(12)
    days = pd.date_range("2020-01-01", periods=1200)
    table = pd.DataFrame({"day": days, "x": random.normal(size=1200)})
    table["y"] = 10 * np.sin(days.day_of_year / 58.1) + table.x + random.normal(0, 1, 1200)
    model, later = rb.fit(table[:830], "y"), table[830:]
    assert ((model.predict(later) - later.y) ** 2).mean() < 0.1 * later.y.var()


def test_a_price_whose_effects_multiply_is_never_predicted_as_nothing():
    effects = np.random.default_rng(0).normal(0, 0.5, (3000, 5))
    table = pd.DataFrame(effects).add_prefix("x").assign(y=1000 * np.exp(effects.sum(axis=1)))
    found = rb.fit(table[:300], "y", rules="none").predict_table(table[300:])
    assert found[["prediction", "low"]].min().min() > table["y"][:300].min() / 2
