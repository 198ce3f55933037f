import re
from itertools import combinations as pairs_of
from itertools import product

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.bayes.unseen import RESULTS, Unseen, choosing, combinations, search, unseen_list
from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.reading import source
from roughbayes.system.ordering import code_table


def dependent_table(seed, n_rows=150, sizes=(3, 4, 2, 4, 3, 3), blanks=0.0):
    """Each column follows the decision or the column before it, or is noise."""
    random = np.random.default_rng(seed)
    decisions = random.choice(3, n_rows, p=[0.55, 0.35, 0.1])
    columns, previous = {}, decisions
    for number, size in enumerate(sizes):
        options = [decisions + number, previous, random.integers(size, size=n_rows)]
        previous = np.choose(random.integers(3, size=n_rows), options) % size
        cells = pd.Series(np.array(list("abcde"))[previous])
        columns[f"x{number}"] = cells.mask(random.random(n_rows) < blanks)
    return pd.DataFrame({**columns, "y": np.array(["p", "q", "r"])[decisions]})


def fitted(table, bayes="naive"):
    return rb.fit(table, "y", bayes=bayes, rules="none")


def everything(listing):
    return pd.concat(listing.chunks())


@pytest.fixture
def unmerged(monkeypatch):
    """So that `top` lists single combinations."""
    monkeypatch.setattr(unseen_list, "MOST_MERGED", 0)


def members(entry):
    return set(product(*(condition.levels for condition in entry.conditions)))


@pytest.fixture
def study_listing(study, study_spec):
    return Unseen(rb.fit(study, spec=study_spec).scorer, study)


def test_the_study_has_3910_unseen_with_289_ties(study_listing):
    listed = everything(study_listing)
    assert study_listing.attributes == ("Mkt", "Advt", "Dist", "Misc", "R&D")
    assert study_listing.notices == []
    assert study_listing.count == len(listed) == 3910
    assert listed["tie"].sum() == 289
    assert listed.loc[~listed["tie"], "prediction"].value_counts().to_dict() == {
        "Average": 1607, "Low": 765, "Very high": 570, "High": 402, "Very low": 277,
    }  # fmt: skip


def test_the_studys_eleven_associations_reproduce(study_listing, root):
    printed = pd.read_csv(root / "tests/data/study/unseen.csv")
    found = printed.merge(everything(study_listing), on=list(study_listing.attributes))
    assert len(found) == 11
    assert found["prediction"].tolist() == printed["Sales"].tolist()


@pytest.mark.parametrize("bayes", ["naive", "augmented", "weighted"])
def test_predictions_are_those_of_the_partial_row(penguins, bayes, unmerged):
    model = rb.fit(penguins, "species", bayes=bayes)
    top = model.unseen(penguins, 200)
    expected = model.predict_table(top.drop(columns=list(RESULTS)))
    assert top["prediction"].tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(top["probability"], expected["probability"], atol=1e-12)


@pytest.mark.parametrize("decision", ["species", "sex"])
def test_no_impossible_penguin_is_near_the_top(penguins, decision, unmerged):
    others = ["species", "island", "sex", "bill_length_mm", "bill_depth_mm", "flipper_length_mm"]
    others.remove(decision)
    top = rb.fit(penguins, decision).unseen(penguins, 50, attributes=others)
    top = top.rename(columns={"prediction": decision})
    homes = set(zip(penguins["species"], penguins["island"], strict=True))
    assert set(zip(top["species"], top["island"], strict=True)) <= homes
    assert top["expected_rows"].is_monotonic_decreasing


def test_a_removed_combination_comes_back_first(unmerged):
    table = dependent_table(0, 3000)
    names = list(table.columns[:-1])
    commonest = list(table.value_counts(names).index[0])
    removed = (table[names] == commonest).all(axis=1)
    rest = table[~removed]
    first = fitted(rest).unseen(rest, 1, attributes=names).iloc[0]
    assert first[names].tolist() == commonest
    assert first["prediction"] == table.loc[removed, "y"].mode()[0]
    assert 0.3 < first["expected_rows"] / removed.sum() < 1.5


@pytest.mark.parametrize("lookups", [0, 10**9])
@pytest.mark.parametrize("seed", range(3))
def test_the_list_and_its_support_equal_the_plain_definition(seed, lookups, monkeypatch):
    monkeypatch.setattr(combinations, "_COMPARISONS_PER_LOOKUP", lookups)
    table = dependent_table(seed, 40, (3, 4, 2, 4), blanks=0.08)
    model = fitted(table)
    rows = code_table(model.scheme, table).to_frame().drop(columns="y").to_numpy(object)
    expected = {}
    for classes in product(*(attribute.level_names for attribute in model.scheme.attributes)):
        differs = rows != np.array(classes, object)
        nearest = differs[differs.sum(axis=1) == differs.sum(axis=1).min()]
        if nearest.any():
            where = ", ".join(table.columns[:-1][nearest.any(axis=0)])
            expected[classes] = (len(nearest), nearest[0].sum(), where)
    listing = Unseen(model.scorer, table)
    listed = everything(listing).itertuples(index=False)
    assert {row[:4]: row[-3:] for row in listed} == expected
    assert listing.count == len(expected)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "asked", [{}, {"decision": "r"}, {"given": {"x1": "b", "x4": "a"}, "decision": "q"}]
)
def test_search_equals_brute_force(seed, asked, monkeypatch, unmerged):
    monkeypatch.setattr(search, "MOST_TO_TRY_ALL", 0)
    table = dependent_table(seed, 400, (3, 4, 2, 4, 3, 3, 5, 4), blanks=0.02)
    listing = Unseen(fitted(table).scorer, table, table.columns[:-1], **asked)
    listed = everything(listing)
    for n in (1, 30):
        top = listing.top(n)
        np.testing.assert_allclose(top["expected_rows"], listed["expected_rows"][:n], rtol=1e-8)
        assert len(top.merge(listed, on=list(listing.attributes))) == n
    assert listing.notices == []
    assert set(listed["prediction"]) == set(asked.get("decision", "pqr"))


@pytest.mark.parametrize("seed", range(3))
def test_an_entry_is_the_sum_of_unseen_combinations_with_one_prediction(seed):
    table = dependent_table(seed, 200)
    table["x1"] = pd.Categorical(table["x1"], ordered=True)
    listing = Unseen(fitted(table).scorer, table)
    singles = everything(listing)
    singles.index = list(zip(*(singles[name].cat.codes for name in listing.headers), strict=True))
    entries = listing.entries(20)
    for entry, row in zip(entries, listing.top(20).itertuples(), strict=True):
        own = singles[singles.index.isin(members(entry))]
        assert len(own) == entry.combinations == len(members(entry))
        assert set(own["prediction"]) == {row.prediction}
        assert own["expected_rows"].sum() == pytest.approx(row.expected_rows)
        assert own["distance"].min() == row.distance
        runs = [c.levels for c in entry.conditions if c.attribute.is_ordered]
        assert all(run[-1] - run[0] == len(run) - 1 for run in runs)
    assert max(entry.combinations for entry in entries) > 1
    for a, b in pairs_of(entries, 2):
        conditions = zip(a.conditions, b.conditions, strict=True)
        n_apart = sum(set(x.levels).isdisjoint(y.levels) for x, y in conditions)
        assert n_apart >= (2 if a.outcome == b.outcome else 1)


def test_a_number_has_a_prediction_and_an_interval(penguins):
    model = rb.fit(penguins, "body_mass_g")
    listing = Unseen(model.scorer, penguins, given={"species": "Gentoo"})
    singles = everything(listing)[:30]
    expected = model.predict_table(singles[list(listing.headers)])
    columns = ["prediction", "low", "high"]
    np.testing.assert_allclose(singles[columns], expected[columns])
    assert "body_mass_g would be about" in str(listing.entries(1)[0])
    heavy = model.unseen(penguins, 5, decision=5500)
    assert (heavy["prediction"] >= model.scheme.decision.cuts[-1]).all()


def test_a_row_of_no_weight_is_not_seen():
    table = pd.DataFrame(product("ab", "cd", "pq"), columns=["u", "v", "y"])
    table["n"] = [30, 5, 8, 20, 12, 12, 0, 0]
    top = rb.fit(table, "y", weights="n").unseen(table)
    assert top[["u", "v"]].to_numpy().tolist() == [["b", "d"]]


def test_plausibility_is_a_distribution():
    table = dependent_table(0, blanks=0.1)
    mixture = Unseen(fitted(table).scorer, table, table.columns[:-1])._search.mixture
    sizes = [f.table.shape[1] for f in sorted(mixture.factors, key=lambda f: f.axis)]
    codes = np.indices(sizes).reshape(len(sizes), -1)
    assert np.exp(mixture.log_probability(codes)).sum() == pytest.approx(1)


def test_a_search_that_is_cut_short_says_so_and_still_does_well(monkeypatch, unmerged):
    table = dependent_table(1, 1000, (4,) * 8)
    listing = Unseen(fitted(table).scorer, table, table.columns[:-1], decision="r")
    exact = listing.top(20)
    monkeypatch.setattr(search, "MOST_TO_TRY_ALL", 0)
    monkeypatch.setattr(search, "_BEAM_CELLS", 1)
    found = listing.top(20)
    assert "bounded search" in listing.notices[0]
    assert set(found["prediction"]) == {"r"}
    assert found["expected_rows"].sum() > 0.9 * exact["expected_rows"].sum()


def test_more_combinations_than_64_bits_can_number():
    table = dependent_table(0, 300, (5,) * 30)
    listing = Unseen(fitted(table).scorer, table, table.columns[:-1])
    top = listing.top(10)
    assert listing.count == 5**30 - len(table.drop(columns="y").drop_duplicates())
    assert len(top.drop_duplicates(list(listing.attributes))) == 10
    assert top["distance"].min() > 0
    with pytest.raises(LimitError, match="limit for listing all"):
        listing.chunks()


def test_row_order_chunks_and_the_form_of_the_table_change_nothing(monkeypatch):
    table = dependent_table(2, 500, blanks=0.05)
    model = fitted(table)
    expected = model.unseen(table, 50)
    pd.testing.assert_frame_equal(model.unseen(code_table(model.scheme, table), 50), expected)
    monkeypatch.setattr(source, "CHUNK_ROWS", 37)
    pd.testing.assert_frame_equal(model.unseen(table.sample(frac=1, random_state=0), 50), expected)


def test_a_row_without_a_decision_is_still_seen(unmerged):
    table = dependent_table(0)
    model = fitted(table)
    before = Unseen(model.scorer, table)
    row = before.top(1)[list(before.attributes)].astype(str)
    longer = pd.concat([table, row], ignore_index=True)
    for rows in (longer, longer.drop(columns="y")):
        after = Unseen(model.scorer, rows)
        assert after.count == before.count - 1
        assert everything(after).merge(row).empty


def test_given_takes_raw_values_and_class_names(study, study_spec):
    model = rb.fit(study, spec=study_spec)
    by_value = model.unseen(study, attributes=["Advt", "Dist"], given={"Mkt": 18.276})
    by_name = model.unseen(study, attributes=["Advt", "Dist"], given={"Mkt": "High"})
    pd.testing.assert_frame_equal(by_value, by_name)
    assert set(by_name["Mkt"]) == {"High"}
    assert set(model.unseen(study, decision="Very high")["prediction"]) == {"Very high"}


def test_a_wide_table_uses_the_attributes_that_matter_and_says_which():
    table = dependent_table(0, 600, (4,) * 5)
    noise = np.random.default_rng(0).choice(list("abcd"), (600, 40))
    table = pd.DataFrame(noise).add_prefix("noise").join(table)
    listing = Unseen(fitted(table).scorer, table)
    assert listing.attributes == ("x0", "x1", "x2", "x3", "x4")
    assert "5 of the 45" in listing.notices[0]


def test_more_attributes_are_taken_when_five_leave_nothing_unseen():
    table = dependent_table(0, 2000, (2,) * 14)
    listing = Unseen(fitted(table).scorer, table)
    assert 5 < len(listing.attributes) < 14
    assert listing.count >= 100


def test_nothing_unseen_gives_an_empty_frame_with_its_columns():
    table = dependent_table(0, 200, (2, 2))
    listing = Unseen(fitted(table).scorer, table)
    assert listing.count == 0
    for frame in (listing.top(5), *listing.chunks()):
        assert frame.empty
        assert list(frame.columns) == ["x0", "x1", *RESULTS]


def test_attributes_named_like_results_keep_their_own_columns():
    names = {"x0": "prediction", "x1": "prediction (attribute)", "x2": "tie"}
    table = dependent_table(0, 30, (3, 4, 5)).rename(columns=names)
    top = fitted(table).unseen(table)
    assert list(top.columns[:3]) == [
        "prediction (attribute) (attribute)", "prediction (attribute)", "tie (attribute)",
    ]  # fmt: skip
    assert set(top["prediction"]) <= set("pqr")


@pytest.mark.parametrize(
    ("asked", "error", "message"),
    [
        ({"attributes": ["Mtk"]}, TableError, "Did you mean 'Mkt'"),
        ({"attributes": []}, TableError, "at least one"),
        ({"given": {"Company": "x1"}}, TableError, "not an attribute"),
        ({"given": {"Mkt": None}}, TableError, "no class for None"),
        ({"given": {"Mkt": "Hihg"}}, TableError, "Did you mean 'High'"),
        ({"decision": "Avrage"}, TableError, "Did you mean 'Average'"),
        ({"top": 0}, SpecError, "1 or more"),
    ],
)
def test_bad_requests_get_a_clear_error(study, study_spec, asked, error, message):
    with pytest.raises(error, match=message):
        rb.fit(study, spec=study_spec).unseen(study, **asked)


def test_bad_tables_and_limits_get_a_clear_error(study, study_spec, monkeypatch):
    model = rb.fit(study, spec=study_spec)
    with pytest.raises(TableError, match="lacks the model's column 'Dist'"):
        model.unseen(study.drop(columns="Dist"))
    with pytest.raises(TableError, match="no rows"):
        model.unseen(study[:0])
    with pytest.raises(TableError, match="other classes"):
        model.unseen(rb.ordered_system(study, "Sales", alpha=0.99))
    monkeypatch.setattr(unseen_list, "MOST_TOP", 10)
    with pytest.raises(LimitError, match="limit is 10"):
        model.unseen(study, 11)
    monkeypatch.setattr(choosing, "MOST_ATTRIBUTES", 4)
    with pytest.raises(LimitError, match="limit is 4"):
        model.unseen(study, 5)


def test_a_predicted_time_of_day_is_written_as_one():
    random = np.random.default_rng(0)
    shift = random.integers(2, size=200)
    minutes = 480 + 360 * shift + random.integers(60, size=200)
    names = np.array([["early", "late"], ["north", "south"]])[:, shift]
    clocks = [f"{own // 60:02}:{own % 60:02}" for own in minutes]
    table = pd.DataFrame({"shift": names[0], "site": names[1], "start": clocks})
    entry = Unseen(rb.fit(table, "start").scorer, table).entries()[0]
    assert re.search(r"start would be about \d\d:\d\d", entry.forecast)


def test_a_number_is_not_combined_with_its_own_special_values():
    random = np.random.default_rng(0)
    score = np.where(random.random(2000) < 0.2, -9, random.integers(300, 800, 2000))
    table = {"score": score, "x": random.normal(size=2000), "y": score < 450}
    model = rb.fit(table, "y", columns={"score": {"special": [-9]}})
    assert len({"score", "score (special)"} & {*Unseen(model.scorer, table).attributes}) == 1
