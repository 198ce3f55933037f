"""The call list, reasons, flips, rules and numbers: the command agrees with the library."""

import io

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.cli import top as top_rows
from roughbayes.reading import raw, text


@pytest.fixture(scope="module")
def loans(tmp_path_factory):
    """The paths of a table, of its model of `status` and of its model of `loss`."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("loans")
    income, home = rng.integers(10, 40, 300), rng.choice(["own", "rent"], 300)
    risk = (20 - income) / 4 + (home == "rent") + rng.normal(size=300)
    table = pd.DataFrame(
        {"income": income, "home": home, "status": np.where(risk > 0, "bad", "good")}
    )
    rb.fit(table, "status").save(folder / "status.json")
    rb.fit(table.drop(columns="status").assign(loss=risk), "loss").save(folder / "loss.json")
    table.rename_axis("number").to_csv(folder / "loans.csv")
    return folder / "loans.csv", folder / "status.json", folder / "loss.json"


@pytest.fixture
def predict(run, loans):
    def predict(*flags, model=loans[1]):
        printed = run("predict", model, loans[0], *flags).stdout
        return pd.read_csv(io.StringIO(printed))

    return predict


@pytest.mark.parametrize(("top", "n_rows"), [("7", 7), ("10%", 30), ("0.5%", 2), ("999", 300)])
def test_the_top_is_the_head_of_the_sorted_table(predict, monkeypatch, top, n_rows):
    expected = predict().sort_values("p_bad", ascending=False, kind="stable")[:n_rows]
    monkeypatch.setattr(text, "BLOCK_BYTES", 500)
    monkeypatch.setattr(raw, "HELD_BYTES", 0)
    monkeypatch.setattr(top_rows, "CHUNK_ROWS", 11)
    assert predict("--top", top)["number"].tolist() == expected["number"].tolist()


def test_a_number_has_an_interval_and_a_top(predict, loans):
    found, expected = predict(model=loans[2]), rb.load(loans[2]).predict_table(loans[0])
    figures = ["prediction", "low", "high"]
    np.testing.assert_allclose(found[figures], expected[figures])
    top = predict("--top", 5, model=loans[2])["prediction"]
    np.testing.assert_allclose(top, expected["prediction"].nlargest(5))


def test_reasons_and_flips(predict, loans):
    found = predict("--top", 9, "--reasons", 2, "--flip", "--to", "good", "--fixed", "home")
    model, rows = rb.load(loans[1]), found[["income", "home"]]
    reasons = model.reasons(rows, 2)
    pd.testing.assert_frame_equal(found[list(reasons)], reasons, check_dtype=False)
    assert found["flip"].tolist() == model.flip_table(rows, "good", fixed=["home"])["flip"].tolist()


def test_by_rules_says_which_rule_fired(predict, loans):
    found, expected = predict("--by", "rules"), rb.load(loans[1]).rules.predict_table(loans[0])
    for name in ("prediction", "rule_text"):
        assert found[name].tolist() == expected[name].tolist()


@pytest.mark.parametrize(
    ("flags", "cause", "status"),
    [
        (["--top", "0"], "10%", 2),
        (["--top", "120%"], "10%", 2),
        (["--fixed", "home"], "--flip", 2),
        (["--by", "rules", "--reasons", "2"], "--by rules does not go with --reasons", 2),
        (["--explain", "--top", "2"], "--explain does not go with --top", 2),
        (["--flip", "--fixed", "hom"], "'home'", 1),
        (["--flip", "--to", "goood"], "'good'", 1),
        (["--format", "csv", "-o", "out.xlsx"], "--format", 1),
    ],
    ids=str,
)
def test_a_mistake_gets_one_line(refusal, loans, flags, cause, status):
    assert cause in refusal("predict", loans[1], loans[0], *flags, status=status)


def test_a_top_needs_a_target(refusal, penguin_model, penguins_csv):
    assert "--target" in refusal("predict", penguin_model, penguins_csv, "--top", 3)
