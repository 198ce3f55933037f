import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.bayes.unseen.empty_regions import least_product
from roughbayes.errors import SpecError, TableError
from roughbayes.reading import source
from roughbayes.system import sample
from roughbayes.system.bitset import pack


def independent(seed, n_rows=3000):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": random.integers(18, 80, n_rows),
            "income": random.lognormal(8, 0.8, n_rows).round(),
            "plan": random.choice(list("abc"), n_rows),
            "score": random.normal(50, 10, n_rows).round(1),
            "owner": random.choice(["yes", "no"], n_rows),
            "town": random.choice(list("uvwxyz"), n_rows),
        }
    )


def holed(seed, n_rows=3000):
    table = independent(seed, n_rows)
    table["y"] = np.where(table["score"] + table["age"] / 2 > 70, "p", "q")
    return table.query("not (age < 40 and income >= 4000 and plan == 'b')")


def meets(table, condition):
    """A printed condition, applied by hand."""
    name, text = condition.split(" ", 1)
    cells = table[name]
    if cells.dtype.kind not in "if":
        listed = cells.isin(text.removeprefix("is ").removeprefix("not ").split(" or "))
        return ~listed if text.startswith("is not") else listed
    low, high = re.search(r"(?:≥|is) ([\d.]+)", text), re.search(r"< ([\d.]+)", text)
    return (cells >= float(low[1] if low else "-inf")) & (cells < float(high[1] if high else "inf"))


def rows_in(table, conditions):
    return np.logical_and.reduce([meets(table, condition) for condition in conditions]).sum()


@pytest.mark.parametrize("seed", range(4))
def test_a_gap_that_was_cut_out_is_found_empty_wide_and_with_no_spare_condition(seed):
    table = holed(seed)
    (gap,) = rb.gaps(table.drop(columns="y")).itertuples()
    conditions = gap.where.split(" AND ")
    assert gap.attributes == ("age", "income", "plan")
    assert rows_in(table, conditions) == 0
    assert all(rows_in(table, two) for two in combinations(conditions, 2))
    assert rows_in(independent(seed), conditions) > 0.85 * (3000 - len(table))


def test_a_gap_is_found_where_correlated_columns_are_dense():
    random = np.random.default_rng(0)
    values = random.normal(size=(4000, 10)) + 0.6 * random.normal(size=(4000, 1))
    table = pd.DataFrame(values).add_prefix("x").query("not (x1 > 0.5 and x4 > 0.5 and x7 > 0.7)")
    assert rb.gaps(table)["attributes"][0] == ("x1", "x4", "x7")


def test_independent_columns_have_none_and_say_so():
    for seed in range(5):
        found = rb.gaps(independent(seed))
        assert found.empty
        assert "no gaps" in found.attrs["notices"][-1]


def test_copies_and_visits_of_one_subject_are_no_more_evidence():
    people = independent(0, 150)
    visits = people.loc[people.index.repeat(20)]
    assert rb.gaps(visits).empty
    visits = visits.assign(person=visits.index, pulse=independent(1)["score"].to_numpy())
    assert rb.gaps(visits, group="person").empty


def test_a_question_put_to_few_leaves_no_gap_among_the_others():
    table = independent(0)
    table.loc[table["owner"] == "no", "income"] = np.nan
    assert rb.gaps(table).empty


def test_expected_rows_are_the_least_that_any_two_parts_give():
    random = np.random.default_rng(0)
    known = random.random((4, 500)) < 0.9
    covers = (random.random((4, 500)) < 0.6) & known
    counted = covers[:, known.all(axis=0)]
    products = [
        counted[list(part)].all(axis=0).sum() * np.delete(counted, part, axis=0).all(axis=0).mean()
        for size in (1, 2)
        for part in combinations(range(4), size)
    ]
    assert least_product(pack(covers), pack(known)) == pytest.approx(min(products))


@pytest.mark.parametrize("ignore", [[], ["sex"]])
def test_a_table_of_counts_gives_the_gap_of_its_cases(ignore):
    counts = pd.MultiIndex.from_product([["crew", "guest"], ["adult", "child"], ["f", "m"]])
    counts = counts.to_frame(index=False, name=["role", "age", "sex"])
    counts["n"] = [100, 300, 0, 0, 250, 250, 50, 50]
    found = rb.gaps(counts, weights="n", ignore=ignore)
    assert found[["where", "expected_rows"]].to_numpy().tolist() == [
        ["role is crew AND age is child", 40]
    ]


def test_rows_outside_the_sample_are_outside_the_gap_too(monkeypatch):
    monkeypatch.setattr(sample, "_MOST_CELLS", 1)
    monkeypatch.setattr(source, "CHUNK_ROWS", 5000)
    table = holed(0, 16_000)
    (gap,) = rb.fit(table, "y", bayes="naive").gaps
    assert rows_in(table, str(gap).split(" AND ")) == 0
    assert str(gap) == "age < 40 AND income ≥ 4000 AND plan is b"


def test_the_order_of_rows_and_columns_changes_nothing():
    table = holed(1).drop(columns="y")
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    one, other = (rb.gaps(own).iloc[0] for own in (table, shuffled))
    assert one["where"].split(" AND ") == other["where"].split(" AND ")[::-1]
    assert one["expected_rows"] == other["expected_rows"]


def test_a_gap_has_the_prediction_there_and_how_far_it_varies():
    table = holed(0)
    (gap,) = rb.gaps(table, "y").itertuples()
    assert gap.prediction == "q"
    assert gap.low < 0.5 < gap.probability <= gap.high
    table["y"] = table["age"] + np.random.default_rng(0).normal(size=len(table))
    (gap,) = rb.gaps(table, "y").itertuples()
    assert 17 < gap.low < gap.prediction < gap.high < 41


def test_predict_notes_a_row_in_a_gap_and_a_saved_model_still_does(tmp_path):
    model = rb.fit(holed(0), "y", bayes="naive")
    model.save(tmp_path / "model.json")
    rows = independent(9, 3).assign(age=[25, 60, None], income=6000, plan="b")
    for own in (model, rb.load(tmp_path / "model.json")):
        notes = own.predict_table(rows)["note"].tolist()
        assert notes == [f"in a gap: no training row has {model.gaps[0]}", "", ""]


def test_a_gap_names_no_rare_level():
    table = independent(0).query("not (plan == 'b' and owner == 'no')").reset_index(drop=True)
    table.loc[table.index[table["owner"] == "yes"][:3], "plan"] = "Ms Example's own"
    assert rb.gaps(table)["where"].tolist() == ["plan is b AND owner is no"]


def test_bad_requests_get_a_clear_error():
    with pytest.raises(TableError, match="Did you mean 'plan'"):
        rb.gaps(independent(0, 50), "plna")
    with pytest.raises(SpecError, match="1 or more"):
        rb.gaps(independent(0, 50), top=0)


def test_a_gap_has_its_prediction_beside_a_column_that_the_model_drops_or_parts():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"town": [f"town {n}" for n in random.integers(100, size=3000)]})
    table["day"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(
        random.integers(700, size=3000), "D"
    )
    table[["a", "b"]] = random.random((3000, 2)).round(2)
    table["y"] = (
        100 * table["a"] + 14 * (table["day"].dt.day_of_week > 4) + random.normal(size=3000)
    )
    first = rb.gaps(table.query("a < 0.6 or b >= 0.4"), "y").iloc[0]
    assert first["attributes"] == ("a", "b")
    assert first["prediction"] == pytest.approx(84, abs=4)
