import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roughbayes as rb
from roughbayes.errors import SpecError, TableError


@pytest.fixture
def model(penguins):
    return rb.fit(penguins, "species")


@pytest.mark.parametrize("labels", [["no", "yes"], [3, 10], [False, True]])
def test_predictions_are_in_the_users_labels(labels):
    table = pd.DataFrame({"x": [1.5, 9.5] * 20, "y": labels * 20}, index=range(100, 140))
    model = rb.fit(table)
    pd.testing.assert_series_equal(model.predict(table), table.y)
    assert model.predict_proba(table).columns.tolist() == labels


def test_columns_are_matched_by_name(model, penguins):
    shuffled = penguins[penguins.columns[::-1]].assign(extra=1)
    pd.testing.assert_frame_equal(model.predict_proba(shuffled), model.predict_proba(penguins))


def test_one_row_at_a_time_is_the_same(model, penguins):
    together = model.predict_proba(penguins)
    for number in (0, 3, 8, 200):
        for row in (penguins.iloc[number], penguins.iloc[number].to_dict(), penguins[number:][:1]):
            np.testing.assert_allclose(model.predict_proba(row).iloc[0], together.iloc[number])


def test_class_names_stand_for_values(penguins):
    model = rb.fit(penguins, "species", bayes="naive")
    names = rb.ordered_system(penguins, "species").to_frame()
    np.testing.assert_array_equal(model.predict_proba(names), model.predict_proba(penguins))


def test_nothing_known_gives_the_prior(model):
    assert model.predict_proba({}).iloc[0].tolist() == pytest.approx(np.array([153, 69, 125]) / 347)


@pytest.mark.parametrize(
    "rows", [{"body_mas_g": 3}, pd.DataFrame({"body_mas_g": [3], "year": 2008})]
)
def test_a_mistyped_name_is_never_silently_unknown(model, rows):
    with pytest.raises(TableError, match="Did you mean 'body_mass_g'"):
        model.predict(rows)


def test_a_table_with_none_of_the_columns(model):
    with pytest.raises(TableError, match="none of the model's columns"):
        model.predict(pd.DataFrame({"q": [1]}))


def test_new_levels_and_extrapolation_are_flagged_on_their_rows(model):
    rows = pd.DataFrame({"island": ["Dream", "Mars", "Dream"], "body_mass_g": [4000, 4000, 9e4]})
    absent, *others = model.predict_table(rows).note
    assert absent == "not given: 'bill_length_mm', 'bill_depth_mm', 'flipper_length_mm' and 2 more"
    flags = ["island is a new level", "body_mass_g is outside the training range"]
    assert [note.split("; ")[:2] for note in others] == [[absent, flag] for flag in flags]
    np.testing.assert_allclose(
        model.predict_proba(rows[1:2]), model.predict_proba({"body_mass_g": 4000})
    )


def test_an_empty_row_is_flagged(model, penguins):
    assert model.predict_table({"island": None}).note.item().endswith("; nothing known")


def test_names_match_whatever_their_case(model, penguins):
    shouted = penguins.rename(columns=str.upper)
    np.testing.assert_array_equal(model.predict_proba(shouted), model.predict_proba(penguins))
    assert model.predict({"Body mass g": 6000}).item() == "Gentoo"


def test_a_tie_is_reported_and_goes_to_the_first_class():
    model = rb.fit(pd.DataFrame({"x": list("ppqq"), "y": list("baab")}), bayes="naive")
    assert model.predict_table({"x": "p"}).iloc[0].tolist() == ["a", 0.5, 0.5, "tie"]
    assert model.explain({"x": "p"}).tied_with == ("b",)


def test_no_rows_to_predict(model, penguins):
    assert model.predict_table(penguins[:0]).empty
    assert model.predict_proba(penguins[:0]).shape == (0, 3)


def test_explanation_adds_up(model, penguins):
    for row in (penguins.iloc[0], penguins.iloc[3], {"bill_length_mm": 44.0}):
        explanation, expected = model.explain(row), model.predict_proba(row).iloc[0]
        np.testing.assert_allclose(explanation.probabilities, expected, atol=1e-12)
        assert explanation.to_frame(top=2).change.sum() == pytest.approx(expected.max())
    assert "island" in explanation.unknown


def test_explanation_counts_are_the_tables(model, penguins):
    terms = model.explain({"island": "Dream"}).to_frame().set_index("term")
    assert terms.rows["island is Dream"] == (penguins.island == "Dream").sum()


def test_m_and_prior():
    table = pd.DataFrame({"x": list("pppq"), "y": list("aabb")})
    model = rb.fit(table, bayes="naive", m=4, prior={"a": 1, "b": 3})
    a, b = 0.25 * (2 + 2) / 6, 0.75 * (1 + 2) / 6
    assert model.predict_proba({"x": "p"}).a.item() == pytest.approx(a / (a + b))
    with pytest.raises(SpecError, match="'b' has none"):
        rb.fit(table, prior={"a": 1})


@pytest.mark.parametrize("bayes", ["weighted", "naive"])
def test_twenty_rows_by_two_thousand_columns(bayes):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2000))).assign(y=list("ab") * 10)
    probabilities = rb.fit(table, bayes=bayes).predict_proba(table)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_row_order_changes_nothing(penguins, tmp_path):
    rb.fit(penguins, "species").save(tmp_path / "a.json")
    rb.fit(penguins.sample(frac=1, random_state=0), "species").save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()


@pytest.mark.parametrize("rules", ["lem2", "compact", "tree"])
def test_column_order_changes_no_rule(penguins, rules):
    def mined(table):
        found = rb.fit(table, "species", rules=rules, bayes="naive").rules
        return [(set(map(str, rule.conditions)), rule.counts) for rule in found]

    assert mined(penguins) == mined(penguins[penguins.columns[::-1]])


CELLS = [
    st.floats(),
    st.integers(-3, 3),
    st.booleans(),
    st.sampled_from(["a", "b", "A ", "", "?", "blank", "Low", "007", "<x>"]),
    st.sampled_from([0.0, 1e-300, 1e300, 2.5]),
    st.dates().map(str),
    st.sampled_from([1, "one", 2.5, True]),
]


@st.composite
def tables(draw):
    n_rows = draw(st.sampled_from([0, 1, 2, 5, 12, 35]))
    kinds = draw(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4))
    columns = [
        st.lists(st.none() | kind | kind, min_size=n_rows, max_size=n_rows) for kind in kinds
    ]
    return pd.DataFrame({f"c{number}": draw(cells) for number, cells in enumerate(columns)})


@settings(derandomize=True, deadline=None, max_examples=80)
@given(tables(), st.sampled_from(["weighted", "naive", "augmented"]), st.sampled_from([None, 0.9]))
def test_any_small_table_fits_or_gets_a_clear_error(tmp_path_factory, table, bayes, alpha):
    try:
        model = rb.fit(table, bayes=bayes, alpha=alpha)
    except rb.RoughBayesError as error:
        message = str(error)
    else:
        learnt = table[table.iloc[:, -1].notna()]
        found = model.predict_table(learnt)
        assert np.isfinite(found.iloc[:, 1]).all()
        path = tmp_path_factory.getbasetemp() / "any.json"
        model.save(path)
        loaded = rb.load(path)
        pd.testing.assert_frame_equal(loaded.predict_table(learnt), found, check_exact=True)
        assert str(loaded.rules) == str(model.rules)
        message = ""
    assert "\n" not in message


def test_one_attribute_can_tell_many_decision_classes_apart():
    table = pd.DataFrame({"postcode": np.random.default_rng(0).uniform(0, 40, 4000)})
    table["district"] = [f"d{int(code)}" for code in table.postcode]
    model = rb.fit(table)
    assert (model.predict(table) == table.district).mean() > 0.99
    assert (model.rules.predict(table) == table.district).mean() > 0.99


def test_a_column_of_zeros_and_ones_keeps_those_names():
    table = pd.DataFrame({"member": [0, 1] * 20, "buys": ["no", "yes"] * 20})
    assert rb.fit(table).rules[0].premise == "member is 1"


def test_an_explanation_starts_at_the_prior_and_says_what_a_flag_predicts():
    table = pd.DataFrame({"hot": [True] * 15 + [False] * 85, "status": ["fail"] * 5 + ["ok"] * 95})
    explanation = rb.fit(table).explain({"hot": True})
    start = explanation.to_frame().iloc[0]
    assert start.probability == pytest.approx((start.agree + 1) / (start.rows + 2))
    assert "THEN status is fail more often than usual, but predict ok" in str(explanation)


@pytest.mark.parametrize("bayes", ["weighted", "naive"])
def test_weights_that_add_up_to_one_count_as_rows(penguins, bayes):
    ones, shares = (
        rb.fit(penguins.assign(w=weight), "species", weights="w", bayes=bayes)
        for weight in (1.0, 1 / len(penguins))
    )
    assert shares.rules.to_frame()["rows"].tolist() == ones.rules.to_frame()["rows"].tolist()
    found, expected = shares.predict_proba(penguins), ones.predict_proba(penguins)
    np.testing.assert_allclose(found, expected, atol=0.02)
