from functools import reduce

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.columns.column import Column
from roughbayes.errors import SpecError, TableError
from roughbayes.reading.source import FrameSource
from roughbayes.spec import load_settings
from roughbayes.system.moments import find_time
from roughbayes.system.ordering import learn_classes

NAMINGS = {
    "text": lambda n, random: np.array([f"K{at:03}" for at in range(n)]),
    "a run": lambda n, random: np.arange(1, n + 1),
    "scattered": lambda n, random: random.choice(900_000, n, replace=False) + 100_000,
}


def learn(table, most_rows=100_000, **keys):
    source = FrameSource(table) if isinstance(table, pd.DataFrame) else table
    return learn_classes(source, load_settings(decision="y", **keys), most_rows=most_rows)


def n_subjects(system):
    return None if system.subjects is None else system.subjects.max() + 1


def noise(random, n_rows, n_columns=5):
    table = pd.DataFrame(random.normal(size=(n_rows, n_columns)).round(3)).add_prefix("x")
    return table.assign(y=random.choice(["a", "b"], n_rows))


def visits(random, naming="text", n=100, each=10, has_traits=False):
    who = np.arange(n).repeat(each)
    table = noise(random, len(who)).assign(kto=NAMINGS[naming](n, random)[who])
    if not has_traits:
        return table.assign(y=random.choice(["a", "b"], n)[who])
    table[["x0", "x1"]] += 3 * random.normal(size=(n, 2))[who]
    table["age"] = random.integers(20, 90, n)[who]
    risk = 2 * random.normal(size=n)[who] + random.logistic(size=len(who))
    return table.assign(y=np.where(risk > 0, "a", "b"))


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize("has_traits", [False, True])
@pytest.mark.parametrize(("n", "each"), [(100, 10), (300, 3), (40, 18)])
def test_a_subject_column_is_found_by_its_content(naming, has_traits, n, each):
    system = learn(visits(np.random.default_rng(0), naming, n, each, has_traits))
    assert n_subjects(system) == n
    assert "kto" in dict(system.scheme.set_aside)
    assert len(system.scheme.names) == 5 + has_traits


@pytest.mark.parametrize("naming", NAMINGS)
@pytest.mark.parametrize(("n_shops", "n_rows"), [(60, 1500), (80, 1500), (300, 9000)])
def test_a_shop_is_still_an_attribute(naming, n_shops, n_rows):
    random = np.random.default_rng(1)
    shop = random.integers(n_shops, size=n_rows)
    risk = 2 * random.normal(size=n_shops)[shop] + random.logistic(size=n_rows)
    table = noise(random, n_rows).assign(
        sklep=NAMINGS[naming](n_shops, random)[shop], region=shop % 4, y=risk > 0
    )
    system = learn(table)
    assert "sklep" in system.scheme.names
    assert system.subjects is None


def test_subjects_that_grow_are_found_by_what_their_age_leaves():
    random, who, day = np.random.default_rng(0), np.arange(50).repeat(12), np.tile(range(12), 50)
    weight = 40 + day * (20 + random.normal(size=50)[who]) + random.normal(size=600)
    assert n_subjects(learn(pd.DataFrame({"day": day, "kto": who + 1, "y": weight}))) == 50


@pytest.mark.parametrize("naming", NAMINGS)
def test_subjects_with_very_uneven_visits_are_found_by_their_measures(naming):
    random = np.random.default_rng(0)
    who = np.arange(300).repeat(random.geometric(1 / 15, 300))
    table = noise(random, len(who), 10).assign(kto=NAMINGS[naming](300, random)[who])
    table[["x0", "x1", "x2"]] += 5 * random.normal(size=(300, 3))[who]
    table["y"] = 2 * random.normal(size=300)[who] + random.normal(size=len(who)) > 0
    assert n_subjects(learn(table)) == 300


@pytest.mark.parametrize("seed", range(4))
def test_of_nested_subjects_the_wider_keep_their_rows_together(seed):
    table = visits(np.random.default_rng(seed), each=12, has_traits=True)
    system = learn(table.assign(visit_id=[f"V{row // 3}" for row in range(1200)]))
    assert n_subjects(system) == 100
    assert "age" in system.scheme.names


def test_subjects_may_be_numbered_from_any_small_number():
    table = visits(np.random.default_rng(0), "a run", 60, 8)
    assert n_subjects(learn(table.assign(kto=table["kto"] + 2))) == 60


@pytest.mark.parametrize(("first", "spread"), [(1, 0.5), (1970, 2)])
def test_the_weeks_or_years_of_a_panel_are_no_subjects(first, spread):
    random, when, shop = np.random.default_rng(0), np.tile(range(52), 10), np.arange(10).repeat(52)
    sales = 3 * shop + random.normal(0, spread, 52)[when] + random.normal(size=520)
    assert learn(pd.DataFrame({"when": first + when, "shop": shop, "y": sales})).subjects is None


def test_a_whole_number_that_settles_the_decision_is_a_measure():
    random = np.random.default_rng(0)
    score = random.integers(0, 100, 1000)
    system = learn(noise(random, 1000).assign(score=score, twice=2 * score, y=score > 40))
    assert {"score", "twice"} <= set(system.scheme.names)
    assert system.subjects is None


def test_copies_count_once_whatever_their_row_numbers():
    random = np.random.default_rng(0)
    table = noise(random, 200).assign(kind=random.integers(30, size=200).astype(str) + "x")
    system = learn(pd.concat([table, table]).assign(id=range(400)))
    assert n_subjects(system) == 200
    assert "kind" in system.scheme.names
    levels = pd.DataFrame(random.integers(3, size=(200, 9))).assign(y=table["y"])
    assert 195 <= n_subjects(learn(pd.concat([levels, levels]).rename(columns=str))) <= 200


def test_a_rare_class_that_was_copied_up_to_size():
    random = np.random.default_rng(0)
    table = noise(random, 1000).assign(y=np.arange(1000) < 40)
    assert n_subjects(learn(pd.concat([table, *[table[:40]] * 20]))) == 1000


@pytest.mark.parametrize("as_indicators", [False, True])
def test_natural_repeats_are_no_copies(as_indicators):
    random = np.random.default_rng(0)
    deck = random.choice(list("abcd"), 2201, p=[0.15, 0.13, 0.32, 0.4])
    is_man = random.random(2201) < np.where(deck == "d", 0.97, 0.65)
    table = pd.DataFrame({"deck": deck, "sex": np.where(is_man, "m", "f")})
    table["age"] = np.where(random.random(2201) < 0.1, "child", "adult")
    table = pd.get_dummies(table) if as_indicators else table
    assert learn(table.assign(y=random.random(2201) < 0.7 - 0.5 * is_man)).subjects is None


def test_many_rows_of_zeros_are_no_copies():
    table = noise(np.random.default_rng(0), 500)
    table.iloc[:200, :5] = 0
    assert learn(table).subjects is None


def test_the_settings_overrule_what_is_found():
    table = visits(np.random.default_rng(0)).assign(ward=np.arange(1000) % 7)
    plain = learn(pd.concat([table, table]), group=False)
    assert plain.subjects is None
    stated = learn(table, group="ward")
    assert (n_subjects(stated), "ward" in stated.scheme.names) == (7, False)
    assert "kto" in learn(table, columns={"kto": {"kind": "nominal"}}).scheme.names
    assert n_subjects(learn(table, id="kto")) == n_subjects(learn(table, ignore=["kto"])) == 100
    with pytest.raises(TableError, match="Did you mean 'ward'"):
        learn(table, group="wards")
    with pytest.raises(SpecError, match="cannot be the time"):
        learn(table, time="y")


@pytest.mark.parametrize("keys", [{"ignore": ["bill_depth_mm"]}, {"weights": "flipper_length_mm"}])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_measure_that_is_left_out_is_no_subject(penguins, keys, as_text):
    table = penguins.dropna().rename(columns={"species": "y"})
    assert learn(table.astype(str) if as_text else table, **keys).subjects is None


@pytest.mark.parametrize("naming", NAMINGS)
def test_a_subject_column_that_is_left_out_still_groups(naming):
    table = visits(np.random.default_rng(0), naming, has_traits=True)
    assert n_subjects(learn(table, ignore=["kto"])) == 100


def test_a_row_with_a_blank_subject_stands_alone():
    table = visits(np.random.default_rng(0))
    table.loc[:29, "kto"] = None
    assert n_subjects(learn(table)) == n_subjects(learn(table, id="kto")) == 97 + 30


@pytest.mark.parametrize("most_rows", [100_000, 4000])
def test_subjects_do_not_depend_on_order_or_chunks(most_rows):
    class Chunks:
        def fold(self, summarize, merge):
            parts = (shuffled[at : at + 2500] for at in range(0, len(shuffled), 2500))
            return reduce(merge, map(summarize, parts))

    table = visits(np.random.default_rng(0), n=1500, each=6)
    table.iloc[:, :5] = table.iloc[:, :5].round()  # so that equal rows have different subjects
    shuffled = table.sample(frac=1, random_state=0)
    whole, streamed = learn(table, most_rows), learn(Chunks(), most_rows)
    np.testing.assert_array_equal(whole.subjects, streamed.subjects)
    assert pd.Series(whole.decisions).groupby(whole.subjects).nunique().max() == 1


def test_the_subject_column_is_not_in_the_model(tmp_path):
    rb.fit(visits(np.random.default_rng(0)), "y").save(tmp_path / "model.json")
    assert "K0" not in (tmp_path / "model.json").read_text()


def test_a_few_remarks_in_a_column_of_blanks_are_not_in_the_model(tmp_path):
    table = noise(np.random.default_rng(0), 1500).assign(remark=None)
    table.loc[:2, "remark"] = ["Ann is unwell", "call Bo at home", "Cy suspects fraud"]
    rb.fit(table, "y").save(tmp_path / "m.json")
    assert "unwell" not in (tmp_path / "m.json").read_text()


@pytest.mark.parametrize(
    "spell", [lambda t: t.strftime("%Y%m%d%H%M%S").astype(float), lambda t: t.asi8 / 1e6 + 0.25]
)
def test_a_time_may_be_a_stamp_or_seconds_with_a_fraction(spell):
    values = np.asarray(spell(pd.date_range("2021-01-01", periods=300, freq="31h", unit="us")))
    assert find_time([Column("t", "numeric", low=values.min(), high=values.max())], [values]) == 0


def test_the_time_is_the_latest_record_and_never_a_date_of_birth():
    random, year = np.random.default_rng(0), 365 * 86_400
    values = {
        "born": random.uniform(-20, 35, 500) * year,
        "joined": random.uniform(45, 50, 500) * year,
        "sold": random.uniform(52, 54, 500) * year,
        "price": random.integers(195_001, 200_000, 500).astype(float),
        "month": 202_301.0 + random.integers(12, size=500),
    }

    def found(*names):
        kinds = {name: "numeric" if name in ("price", "month") else "date" for name in names}
        columns = [Column(n, kinds[n], (), values[n].min(), values[n].max()) for n in names]
        at = find_time(columns, [values[name] for name in names])
        return None if at is None else names[at]

    assert found(*values) == "sold"
    assert found("born", "price") is None
    assert found("born", "price", "month") == "month"


@pytest.mark.parametrize(("n", "each", "decimals"), [(100, 10, 2), (100, 10, 1), (300, 3, 2)])
def test_subjects_that_no_column_names_are_found_by_their_traits(n, each, decimals):
    random = np.random.default_rng(0)
    table = visits(random, n=n, each=each).drop(columns="kto")
    table[["x0", "x1", "x2"]] = random.normal(size=(n, 3)).round(decimals).repeat(each, axis=0)
    system = learn(table)
    assert 0.97 * n <= n_subjects(system) <= n
    assert system.scheme.names == ("x0", "x1", "x2", "x3", "x4")
    assert any("same 'x0', 'x1', 'x2' have" in notice for notice in system.notices)
    assert n_subjects(learn(table, group=False)) is None


def test_unnamed_subjects_give_no_rule_and_an_honest_score(tmp_path):
    random = np.random.default_rng(1)
    table = visits(random).drop(columns="kto")
    table[["x0", "x1", "x2"]] = random.normal(size=(100, 3)).round(2).repeat(10, axis=0)
    rb.fit(table, "y").save(tmp_path / "model.json")
    assert not len(rb.load(tmp_path / "model.json").rules)
    found = rb.evaluate(table, "y", folds=3, rules="none")
    assert found.predictor.accuracy < 0.65
    assert "the same 'x0', 'x1', 'x2' kept together" in found.held_out


def test_one_measure_in_two_units_is_no_pair_of_traits():
    random = np.random.default_rng(0)
    table = noise(random, 1000).assign(cm=random.integers(300, 380, 1000) / 2)
    table = table.assign(inches=table["cm"] / 2.54, y=table["cm"] % 1 > 0)
    assert n_subjects(learn(table)) is None


def test_a_column_of_bytes_that_are_no_text_is_set_aside():
    table = noise(np.random.default_rng(0), 50).assign(photo=[b"\xff\xd8"] * 50)
    assert "photo" in dict(learn(table).scheme.set_aside)
