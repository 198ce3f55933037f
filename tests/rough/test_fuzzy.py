from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError, SpecError
from roughbayes.estimators import FuzzyRoughClassifier
from roughbayes.rough import fuzzy, gauges, neighbours
from tests.rough.systems import for_any_system, is_blank_cell

GRADES = ["poor", "fair", "good"]
NEAR = {"red": {"pink": 0.8}}


def mixed_table(seed, n_rows=28):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.lognormal(size=(n_rows, 3)), columns=list("abc"))
    table["hue"] = np.resize(["red", "pink", "blue"], n_rows)
    table["grade"] = pd.Categorical(random.choice(GRADES, n_rows), GRADES, ordered=True)
    labels = np.digitize(table["a"] + random.normal(0, 0.3, n_rows), [0.7, 1.5])
    return table.mask(random.random(table.shape) < 0.1 * (seed % 2)).assign(y=labels)


def distances(table, name, blank, is_relative):
    """1 − proximity of every two rows on one attribute."""
    cells = table[name].cat.codes.where(table[name].notna()) if name == "grade" else table[name]

    def distance(x, y):
        if pd.isna(x) or pd.isna(y):
            is_value = float(pd.isna(x) != pd.isna(y))
            return {"any": 0, "lost": float(pd.notna(x)), "value": is_value}[blank]
        if name == "hue":
            return 0.2 if {x, y} == {"red", "pink"} else float(x != y)
        if is_relative and name != "grade":
            return abs(x - y) / (2 * (abs(x) + abs(y)))
        return abs(x - y) / span

    span = None if name == "hue" else cells.max() - cells.min()
    cells = cells.tolist()
    return np.array([[distance(x, y) for y in cells] for x in cells])


def ordered_mean(values, k):
    least = sorted(values)[:k]
    return np.average(least, weights=1 / np.arange(1, len(least) + 1))


@pytest.mark.parametrize("seed", range(12))
def test_memberships_and_the_exact_reduct_equal_the_definition(monkeypatch, seed):
    monkeypatch.setattr(gauges, "_PAIRS_IN_CACHE", 100)
    table, k = mixed_table(seed), [1, 3, 20][seed // 4]
    blank, proximity = ["any", "lost", "value"][seed % 3], ["range", "relative"][seed % 5 % 2]
    combine, join = [("least", np.max), ("mean", np.mean)][seed // 2 % 2]
    columns = {"hue": {"proximity": NEAR}}
    system = rb.ordered_system(table, "y", incomplete=blank, proximity=proximity, columns=columns)
    each = {
        name: distances(table, name, blank, proximity == "relative") for name in table.columns[:-1]
    }
    apart, y = join(list(each.values()), axis=0), table["y"].to_numpy()
    found = rough.fuzzy_approximate(system, combine=combine, neighbours=k)
    for code in set(y):
        lower = [ordered_mean(row[y != code], k) for row in apart]
        upper = [1 - ordered_mean(row[y == code], k) for row in apart]
        assert found.lower[code].tolist() == pytest.approx(lower, abs=1e-6)
        assert found.upper[code].tolist() == pytest.approx(upper, abs=1e-6)

    def dependency(names):
        apart = join([each[name] for name in names], axis=0)
        return np.where(y[:, None] != y, apart, np.inf).min(axis=1).mean()

    chosen = rough.fuzzy_reduct(system, combine=combine)
    for at in range(len(chosen)):
        best = max(dependency([*chosen[:at], name]) for name in each if name not in chosen[:at])
        assert dependency(chosen[: at + 1]) == pytest.approx(best, abs=1e-6)
        assert (best > dependency(each) - 1e-6) == (at == len(chosen) - 1)


@for_any_system(40)
def test_on_levels_with_no_order_they_are_the_crisp_approximations(system):
    nominal = [
        replace(one, column=replace(one.column, kind="nominal")) for one in system.attributes
    ]
    values = np.where(is_blank_cell(system), -1, system.codes.astype(int))
    system = replace(
        system, scheme=replace(system.scheme, attributes=(*nominal,)), values=(*values,)
    )
    found = rough.fuzzy_approximate(system)
    for code, crisp in rough.approximate(system).sets.items():
        assert found.lower[code].tolist() == crisp.in_lower.tolist()
        assert found.upper[code].tolist() == crisp.in_upper.tolist()


@pytest.mark.parametrize("combine", ["least", "mean"])
def test_trees_and_weights_give_the_plain_answer(monkeypatch, combine):
    table = mixed_table(0, 60)[["a", "b", "y"]].assign(w=np.arange(60) % 3 + 1)
    ways = {"combine": combine, "neighbours": 5}
    repeated = rough.fuzzy_approximate(
        table.loc[table.index.repeat(table["w"])], "y", ["a", "b"], **ways
    )
    monkeypatch.setattr(neighbours, "_ROWS_A_CLASS_FOR_A_TREE", 1)
    weighted = rough.fuzzy_approximate(table, "y", weights="w", **ways)
    assert weighted.dependency == pytest.approx(repeated.dependency)
    assert weighted.to_frame().to_numpy() == pytest.approx(repeated.to_frame().to_numpy())


def test_the_reduct_leaves_noise_out_in_any_order_of_rows_and_columns():
    table = pd.DataFrame(np.random.default_rng(0).random((500, 8)), columns=list("abcdefgh"))
    table["y"] = table["c"] + table["f"] > 1
    found = rough.fuzzy_reduct(table, "y")
    assert sorted(found) == ["c", "f"]
    assert rough.fuzzy_reduct(table.iloc[::-1, ::-1], "y") == found
    assert len(rough.fuzzy_reduct(table, "y", exact=True)) == 8


def test_the_reduct_drops_what_only_moved_rows_apart(penguins):
    assert "year" in rough.fuzzy_reduct(penguins, "species", exact=True)[:4]
    assert "year" not in rough.fuzzy_reduct(penguins, "species")


def test_the_classifier_on_numbers_text_and_blanks(penguins):
    assert cross_val_score(FuzzyRoughClassifier(), *load_wine(return_X_y=True)).mean() > 0.95
    X, y = penguins.drop(columns="species"), penguins["species"]
    holed = X.mask(np.random.default_rng(0).random(X.shape) < 0.2)
    model = FuzzyRoughClassifier().fit(holed[::2], y[::2])
    assert model.score(holed[1::2], y[1::2]) > 0.92
    lower, upper = model.memberships(holed)
    assert (model.classes_[(lower + upper).argmax(axis=1)] == model.predict(holed)).all()
    assert model.predict_proba(holed[5:6])[0].tolist() == model.predict_proba(holed)[5].tolist()
    assert model.weights_["bill_length_mm"] > model.weights_["sex"]
    unknown, new = (model.predict_proba(X[:3].assign(island=name)) for name in (None, "Atlantis"))
    assert new.tolist() == unknown.tolist()


def test_an_array_and_a_frame_give_the_same_answer():
    X, y = load_wine(return_X_y=True)
    frame = pd.DataFrame(X).add_prefix("a")
    expected = FuzzyRoughClassifier().fit(frame[::2], y[::2]).predict_proba(frame)
    assert FuzzyRoughClassifier().fit(X[::2], y[::2]).predict_proba(X) == pytest.approx(expected)
    with_counter = np.column_stack([np.arange(len(y)), X])
    assert "x0" not in FuzzyRoughClassifier().fit(with_counter, y).weights_


def test_limits_and_bad_arguments(monkeypatch):
    table = mixed_table(0, 40)
    with pytest.raises(SpecError, match="from 1 to 1,000, not 0"):
        rough.fuzzy_approximate(table, neighbours=0)
    with pytest.raises(SpecError, match="Did you mean 'least'"):
        rough.fuzzy_reduct(table, combine="lest")
    with pytest.raises(SpecError, match="its own decision and settings"):
        rough.fuzzy_reduct(rb.ordered_system(table), incomplete="lost")
    monkeypatch.setattr(fuzzy, "MOST_COMPARISONS", 30**2 * 5)
    with pytest.raises(LimitError, match="up to 30 rows of 5"):
        rough.fuzzy_approximate(table)
    with pytest.raises(LimitError, match="An exact fuzzy reduct takes up to"):
        rough.fuzzy_reduct(table, exact=True)
