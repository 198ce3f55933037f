import hashlib
import json
import random

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import LimitError, ModelFileError
from roughbayes.storage import envelope


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def saved(penguins, path):
    rb.fit(penguins, "species").save(path)
    return path


def reloaded(model, path):
    model.save(path)
    return rb.load(path)


def rewrite(path, document):
    """Write an edited file with a checksum to match, as only a determined user would."""
    body = json.dumps(document["model"], ensure_ascii=False, separators=(",", ":"))
    checksum = hashlib.sha256(body.encode()).hexdigest()
    path.write_text(json.dumps(document | {"checksum": checksum}))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"decision": "body_mass_g"},
        {"target": "Chinstrap", "miss_cost": {"Chinstrap": 4}},
        {"bayes": "naive", "rules": "lem2", "m": 0.1, "prior": "uniform"},
        {"bayes": "augmented", "rules": "none", "alpha": 0.99},
        {"rules": "dominance", "decision": "body_mass_g", "task": "classify"},
        {"rules": "tree", "virtual_rows": 10, "columns": {"year": {"cuts": [2008]}}},
    ],
    ids=str,
)
def test_save_and_load_change_nothing(penguins, path, settings):
    model = rb.fit(penguins, **{"decision": "species"} | settings)
    loaded = reloaded(model, path)
    assert loaded.scheme == model.scheme
    assert (loaded.settings, loaded.notices) == (model.settings, model.notices)
    assert loaded.rules.rules == model.rules.rules
    assert loaded.predict_table(penguins).equals(model.predict_table(penguins))
    assert loaded.rules.predict_table(penguins).equals(model.rules.predict_table(penguins))
    first = path.read_bytes()
    loaded.save(path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    "labels", [[False, True], [0, 1], [1.0, 2.0], ["01", "1"], [2**60, 2**60 + 1]], ids=str
)
def test_labels_keep_their_types(path, labels):
    table = pd.DataFrame({"x": ["a", "b"] * 20, "y": labels * 20})
    model = rb.fit(table, "y")
    before, after = model.predict(table), reloaded(model, path).predict(table)
    assert after.tolist() == labels * 20
    assert list(map(repr, after)) == list(map(repr, before))


def test_floats_come_back_exactly(path):
    cuts = [-1e300, 5e-324, 0.1 + 0.2, 1 / 3, 1.7976931348623157e308]
    table = pd.DataFrame({"x": [-np.inf, 1e-7, 0.31, np.inf] * 10, "y": list("aabb") * 10})
    model = rb.fit(table, "y", columns={"x": {"cuts": cuts}})
    assert reloaded(model, path).scheme.attributes[0].cuts == tuple(cuts)


def test_a_proximity_function_is_left_out_and_its_classes_kept(path):
    table = pd.DataFrame({"x": ["ant", "ape", "bee", "bat"] * 10, "y": list("aabb") * 10})
    model = rb.fit(table, "y", columns={"x": {"proximity": lambda a, b: float(a[0] == b[0])}})
    loaded = reloaded(model, path)
    assert loaded.settings.columns["x"].proximity is None
    assert loaded.scheme.attributes[0].labels == ("ant / ape", "bat / bee")


def test_the_file_names_no_row(study, study_spec, path):
    rb.fit(study, spec=study_spec).save(path)
    assert "x10" not in path.read_text("utf-8")


def test_spacing_line_ends_and_a_byte_order_mark_do_no_harm(saved):
    rules = str(rb.load(saved).rules)
    spaced = json.dumps(json.loads(saved.read_bytes()), indent=2)
    saved.write_text(spaced, "utf-8-sig", newline="\r\n")
    assert str(rb.load(saved).rules) == rules


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "[" * 100_000, "not a model file"),
        (lambda text: "[1]", "not a model file"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "version 3.*Upgrade"),
        (lambda text: text.replace("Gentoo", "Emperor"), "edited"),
    ],
)
def test_a_bad_file_gets_a_line_that_names_the_cause(saved, damage, cause):
    saved.write_text(damage(saved.read_text("utf-8")), "utf-8")
    with pytest.raises(ModelFileError, match=cause):
        rb.load(saved)


def test_the_size_limit_holds_both_ways(saved, monkeypatch):
    model = rb.load(saved)
    monkeypatch.setattr(envelope, "MOST_MODEL_BYTES", 100)
    with pytest.raises(LimitError):
        rb.load(saved)
    with pytest.raises(LimitError):
        model.save(saved)


def test_any_changed_byte_is_refused_or_harmless(saved, penguins):
    whole, rng = saved.read_bytes(), random.Random(0)
    expected = rb.load(saved).predict_proba(penguins)
    refused = 0
    for _ in range(200):
        at = rng.randrange(len(whole))
        saved.write_bytes(whole[:at] + rng.randbytes(rng.randrange(2)) + whole[at + 1 :])
        try:
            assert rb.load(saved).predict_proba(penguins).equals(expected)
        except ModelFileError:
            refused += 1
    assert refused > 180


STRAYS = [None, True, -1, 0, 1, 2, 99, 2**70, -0.5, 1e308, np.nan, "", "date", "arc", [], [[]], {}]


def damage_one_value(node, rng):
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.9:
        damage_one_value(node[key], rng)
    elif rng.random() < 0.2:
        del node[key]
    elif isinstance(node, list) and rng.random() < 0.2:
        node.append(node[key])
    else:
        node[key] = rng.choice(STRAYS)


@pytest.mark.parametrize("bayes", ["weighted", "augmented"])
def test_an_edit_under_a_fresh_checksum_is_refused_or_gives_a_working_model(penguins, path, bayes):
    rb.fit(penguins, "species", bayes=bayes).save(path)
    text, rng = path.read_bytes(), random.Random(0)
    rows, messages = penguins.iloc[::20], []
    for _ in range(120):
        document = json.loads(text)
        part = document["model"]
        damage_one_value(part["scorer"] if rng.random() < 0.7 else part, rng)
        rewrite(path, document)
        try:
            model = rb.load(path)
            assert np.allclose(model.predict_proba(rows).sum(axis=1), 1)
            assert np.allclose(model.rules.predict_proba(rows).sum(axis=1), 1)
            assert str(model.explain(rows[:1]))
        except rb.RoughBayesError as error:
            messages.append(str(error))
    assert len(messages) > 50
    assert not any("\n" in message or "checksum" in message for message in messages)


def test_a_saved_file_of_version_2_still_gives_its_answers(root):
    """Whatever becomes of the fit, these files must go on loading."""
    folder = root / "tests/data/format2"
    rows = pd.read_csv(folder / "rows.csv")
    for name in ("classes", "number", "network"):
        model = rb.load(folder / f"{name}.json")
        found = model.predict_table(rows).drop(columns="note").join(model.reasons(rows, 1))
        found["rule"] = model.rules.predict_table(rows)["rule_text"]
        pd.testing.assert_frame_equal(found, pd.read_csv(folder / f"{name}.csv"), rtol=1e-9)


def test_a_saved_file_of_version_1_still_gives_its_predictions(root, penguins):
    model = rb.load(root / "tests/data/model-v1.json")
    expected = pd.read_csv(root / "tests/data/model-v1.csv")
    found = model.predict_table(penguins)
    assert found["prediction"].tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(found["probability"], expected["probability"], rtol=1e-9)


@pytest.mark.parametrize("name", ["weighted", "naive", "augmented", "virtual", "grouped"])
def test_format_1_gives_the_same_probabilities_and_rules(root, path, name):
    """Version 0.1 wrote both the models and what it made of some rows."""
    folder = root / "tests/data/format1"
    expected = json.loads((folder / f"{name}.expected.json").read_text("utf-8"))
    migrated = rb.load(folder / f"{name}.json")
    for model in (migrated, reloaded(migrated, path)):
        assert str(model.rules).splitlines() == expected["rules"]
        assert [list(rule.counts) for rule in model.rules] == expected["rule_counts"]
        for method, key in ((model, "probabilities"), (model.rules, "by_rules")):
            found = [method.predict_proba(row).to_numpy()[0] for row in expected["rows"]]
            np.testing.assert_allclose(found, expected[key], atol=1e-10)
