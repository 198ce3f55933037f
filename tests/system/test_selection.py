"""What a model takes of a date, and what it keeps of text that may be private."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.columns.opening import as_source
from roughbayes.spec import load_settings
from roughbayes.system.ordering import learn_classes
from roughbayes.system.relevance import Relevance, between, surprise
from roughbayes.system.seasons import _rising


def attributes_of(table, **keywords):
    sample = learn_classes(as_source(table), load_settings(**keywords), for_model=True)
    return sample.scheme.names


def noisy(random, odds):
    return np.where(odds + random.logistic(size=len(odds)) > 0, "yes", "no")


def dated(random, n_days, start="2022-01-01", n_rows=1500):
    return pd.Timestamp(start) + pd.to_timedelta(random.integers(0, 24 * n_days, n_rows), "h")


@pytest.mark.parametrize(
    ("n_days", "odds", "parts"),
    [
        (365, lambda d: 2.0 * d.month.isin([6, 7, 8]), ["month"]),
        (730, lambda d: 2.0 * (d.month == 12), ["month"]),
        (90, lambda d: 1.0 * (d.day_of_week > 4) - (d.hour < 6), ["weekday", "hour"]),
        (365, lambda d: 3.0 * (d.month > 7) - 1, []),
        (1000, lambda d: (d - d.min()).days / 200 - 2, []),
        (730, lambda d: 0.0 * d.month, []),
    ],
)
def test_a_date_gives_the_parts_that_help(n_days, odds, parts):
    random = np.random.default_rng(0)
    days = dated(random, n_days)
    table = {"sold": days, "y": noisy(random, np.array(odds(days)))}
    assert attributes_of(table) == ("sold", *(f"sold ({part})" for part in parts))
    assert attributes_of(table, ignore=[f"sold ({part})" for part in parts]) == ("sold",)


def test_a_season_carries_over_to_next_year(tmp_path):
    random = np.random.default_rng(0)
    days, later = dated(random, 730), dated(random, 365, "2024-01-01", 300)
    odds = 6 * days.month.isin([11, 12, 1, 2]) - 3
    rb.fit({"sold": days.strftime("%d/%m/%Y"), "y": noisy(random, odds)}).save(tmp_path / "m.json")
    model, is_winter = rb.load(tmp_path / "m.json"), later.month.isin([11, 12, 1, 2])
    assert ((model.predict({"sold": later}) == "yes") == is_winter).mean() > 0.97
    assert "sold (month) is" in str(model.rules)
    for row in ({"sold": "02/12/2024"}, {"sold (month)": "December"}):
        assert model.predict(row).item() == "yes"


def given_away(table, tmp_path):
    model = rb.fit(table, "y")
    model.save(tmp_path / "m.json")
    rb.write_report(model, table, tmp_path / "page.html")
    return "".join([model.to_sql(), *(path.read_text() for path in tmp_path.iterdir())])


def test_private_text_is_in_no_model_query_or_page(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=1500)
    private = {
        "notes": ["none"] * 1459 + [f"Rang about secret {n}" for n in range(41)],
        "diagnóstico": ["flu", "cold"] * 748 + ["Secret illness"] * 4,
        "住所": [f"{n} secret street" for n in range(60)] * 25,
        "kortnummer": list(4_539_000_000_000_000 + random.integers(10**11, 10**12, 60)) * 25,
    }
    columns = {name: random.permutation(cells) for name, cells in private.items()}
    text = given_away(pd.DataFrame({"x": x, **columns, "y": noisy(random, 2 * x)}), tmp_path)
    assert "secret" not in text.lower()
    assert not any(str(number)[:12] in text for number in private["kortnummer"][:60])


@pytest.mark.parametrize("effect", ["alone", "beside a stronger one", "with another"])
def test_a_column_of_many_levels_that_matters_is_used(effect):
    random = np.random.default_rng(0)
    shop, x = random.integers(0, 60, 6000), random.normal(size=6000)
    own = random.normal(size=60)[shop]
    y = {
        "alone": own,
        "beside a stronger one": 0.6 * own + 12 * x,
        "with another": own * np.sign(x),
    }
    table = pd.DataFrame(
        {"shop": [f"S{n}" for n in shop], "x": x, "y": y[effect] + random.normal(size=6000)}
    )
    assert attributes_of(table, group=False) == ("shop", "x")


def test_an_unrelated_column_stays_if_its_kind_is_given():
    table = pd.DataFrame({"k": [f"k{n % 61}" for n in range(1500)], "x": 1.5, "y": [*"ab"] * 750})
    with pytest.raises(rb.RoughBayesError, match=r"No column is left.*say nothing"):
        attributes_of(table.assign(x=[0.5, 1.5, 2.5] * 500), ignore=["x"])
    assert attributes_of(table, columns={"k": {"kind": "nominal"}}) == ("k",)


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.99, 0.01], [0.6, 0.3, 0.1]])
def test_surprise_is_a_normal_deviate_under_shuffling(shares):
    random = np.random.default_rng(0)
    outcomes = Relevance(random.choice(len(shares), 1000, p=shares), []).outcomes
    cells = random.zipf(1.5, 1000) % 50
    scores = np.array([surprise(random.permutation(cells), outcomes) for _ in range(400)])
    assert abs(scores.mean()) < 0.2
    assert np.mean(scores > 2.33) < 0.03
    assert between(np.zeros(1000, int), outcomes) == pytest.approx(0)


def test_the_rising_curve_is_the_isotonic_regression():
    from scipy.optimize import isotonic_regression

    random = np.random.default_rng(0)
    means, sizes = random.normal(size=30) + np.arange(30) / 10, random.integers(1, 9, 30)
    np.testing.assert_allclose(
        _rising(means * sizes, sizes), isotonic_regression(means, weights=sizes).x
    )


@pytest.mark.parametrize("most_rows", [200, 10_000])
def test_the_sample_is_the_same_whatever_the_order_and_the_names(most_rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=900).round(1), "b": random.choice([*"uvw"], 900)})
    if most_rows > len(table):  # a balanced design, whose columns hold the same values
        table = table.assign(c=np.arange(900) % 3, d=np.arange(900) // 3 % 3)
    table["y"] = noisy(random, table["a"] + table.get("c", 0))
    names = dict(zip("abcd", "srqp", strict=True))
    other = table.sample(frac=1, random_state=0).rename(columns=names).iloc[:, ::-1]
    first, second = (
        learn_classes(as_source(own), load_settings(decision="y"), most_rows=most_rows)
        for own in (table, other)
    )
    np.testing.assert_array_equal(first.values, second.values[::-1])
