import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import TableError


def test_the_answers_are_those_of_the_matching_rows(people):
    table = people(0, 3000)
    answer, own = rb.ask(table, {"shirt": "L"}), table[table["shirt"] == "L"]
    assert answer.index.tolist() == ["height", "weight", "born", "luck"]
    assert set(answer["matching_rows"]) == {len(own)}
    assert answer.at["height", "value"] == pytest.approx(own["height"].mean(), abs=0.5)
    for name, row in answer.iterrows():
        assert own[name].between(row["low"], row["high"]).mean() == pytest.approx(0.9, abs=0.04)


def test_a_number_is_used_as_it_is_and_matched_by_its_class(people):
    table = people(0, 3000)
    low, high = (rb.ask(table, {"height": own}, ["shirt", "weight"]) for own in (186, 199))
    assert low["matching_rows"].equals(high["matching_rows"])
    assert low.at["weight", "value"] < 0.8 * high.at["weight", "value"]
    assert 0.7 < low.at["shirt", "probability"] < high.at["shirt", "probability"]
    assert low.at["shirt", "others"].startswith("M ")
    named = rb.ask(table, {"height": "Very high"}, "weight").iloc[0]
    tallest = table.nlargest(named["matching_rows"], "height")["weight"]
    assert named["value"] == pytest.approx(tallest.mean(), rel=0.03)


def test_a_table_of_counts_gives_its_shares():
    counts = pd.DataFrame(
        {"deck": list("aabb"), "saved": ["yes", "no"] * 2, "n": [90, 10, 100, 300]}
    )
    answer = rb.ask(counts, {"deck": "b"}, weights="n").loc["saved"]
    assert answer[["value", "matching_rows"]].tolist() == ["no", 400]
    assert answer["probability"] == pytest.approx(0.75, abs=0.02)


def test_nothing_given_gives_the_whole_table(penguins):
    answer = rb.ask(penguins, about="species").loc["species"]
    assert answer[["value", "matching_rows"]].tolist() == ["Adelie", 344]
    assert answer["probability"] == pytest.approx(152 / 344, abs=0.01)


def test_it_warns_where_no_row_matches(penguins):
    answer = rb.ask(penguins, {"species": "Gentoo", "island": "Dream", "year": 2020}, "sex")
    assert answer["matching_rows"].item() == 0
    assert [notice.kind for notice in answer.attrs["notices"][-2:]] == ["no match", "outside"]


@pytest.mark.parametrize(
    ("given", "about", "message"),
    [
        ({"speceis": "Gentoo"}, None, "Did you mean 'species'"),
        ({"species": "Gento"}, None, "Did you mean 'Gentoo'"),
        ({"body_mass_g": "Hihg"}, None, "Did you mean 'High'"),
        ({"body_mass_g": "12 stone"}, None, "body_mass_g"),
        ({"body_mass_g": np.nan}, None, "has no value"),
        ({"species": ["Gentoo"]}, None, "has no value"),
        ({"species": "Gentoo"}, ["iland"], "Did you mean 'island'"),
        ({"species": "Gentoo"}, ["species"], "is given"),
    ],
)
def test_a_wrong_column_or_level_gets_the_near_match(penguins, given, about, message):
    with pytest.raises(TableError, match=message):
        rb.ask(penguins, given, about)


def test_a_date_gives_its_weekday_to_ask_and_to_fill():
    random, days = np.random.default_rng(0), pd.date_range("2022-01-01", periods=700)
    sales = pd.Series(100 + 80 * (days.day_of_week > 4) + random.normal(0, 5, 700))
    table = pd.DataFrame({"day": days, "sales": sales.mask(random.random(700) < 0.1)})
    assert abs(rb.fill(table).table["sales"] - sales).max() < 25
    asked = [
        rb.ask(table, {"day": day}).at["sales", "value"] for day in ("2023-03-04", "2023-03-07")
    ]
    assert asked == pytest.approx([180, 100], abs=5)


def test_a_special_number_may_be_given():
    table = {"score": [-9, 400, 500, 600] * 30, "risk": ["high", "low", "low", "low"] * 30}
    answer = rb.ask(table, {"score": -9}, columns={"score": {"special": [-9]}})
    assert answer.loc["risk", ["value", "matching_rows"]].tolist() == ["high", 30]
