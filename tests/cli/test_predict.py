import csv
import io
import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


@pytest.fixture
def predict(run, penguin_model):
    """Predict for some CSV text, or from flags alone. Returns the rows, as text."""

    def predict(*flags, text=None):
        if text is not None:
            Path("rows.csv").write_text(text, "utf-8")
            flags = ("rows.csv", *flags)
        result = run("predict", penguin_model, *flags, "--format", "csv")
        return list(csv.DictReader(io.StringIO(result.stdout)))

    return predict


def test_rows_keep_their_order_and_their_cells(run, penguin_model, penguins, penguins_csv):
    lines = run("predict", penguin_model, penguins_csv).stdout.splitlines()
    assert [line.rsplit(",", 3)[0] for line in lines] == penguins_csv.read_text().splitlines()
    expected = rb.load(penguin_model).predict(penguins).tolist()
    assert [line.split(",")[-3] for line in lines] == ["prediction", *expected]


def test_columns_match_by_name_and_extras_pass_through(predict, penguin_model):
    text = 'ref,flipper_length_mm,memo,island\n007,220.50,"a,""b""",Biscoe\n1e3,?,NA, Dream\n'
    rows = predict(text=text)
    assert [list(row.values())[:4] for row in rows] == [
        ["007", "220.50", 'a,"b"', "Biscoe"],
        ["1e3", "?", "NA", " Dream"],
    ]
    expected = rb.load(penguin_model).predict_proba({"island": "Dream"}).to_numpy().max()
    assert float(rows[1]["probability"]) == pytest.approx(expected)


def test_an_input_with_its_own_prediction_loses_nothing(predict):
    (row,) = predict(text="prediction,prediction_2,note,island\nmine,too,keep,Torgersen\n")
    assert (row["prediction"], row["prediction_2"], row["note"]) == ("mine", "too", "keep")
    assert (row["prediction_3"], row["note_2"]) == ("Adelie", "")


def test_a_formula_stays_text_and_a_negative_number_a_number(predict):
    (row,) = predict(text="island,=x,balance\nDream,=1+1,-5.50\n")
    assert (row["'=x"], row["balance"]) == ("'=1+1", "-5.50")


def test_new_levels_and_extrapolation_are_flagged_on_their_rows(predict):
    rows = predict(text="island,body_mass_g\nDream,4000\nMars,4000\nBiscoe,99000\n")
    notes = ["", "island is a new level", "body_mass_g is outside the training range"]
    assert [row["note"] for row in rows] == notes
    assert all(row["prediction"] for row in rows)


def test_the_models_kinds_decide_how_a_file_is_read(run):
    Path("train.csv").write_text("code,kg,y\n" + "007,1.5,a\n7,2.5,b\nx1,2.5,c\n" * 20)
    Path("new.csv").write_text("code,kg,y\n007,,\n7,,\n")
    run("mine", "train.csv", "-o", "model.json")
    rows = json.loads(run("predict", "model.json", "new.csv", "--format", "json").stdout)
    assert [(row["prediction"], row["note"]) for row in rows] == [("a", ""), ("b", "")]


def test_set_takes_raw_values_and_class_names(run, the_study):
    run("mine", *the_study, "-o", "model.json")
    values = ["Mkt=30", "Advt=Average", "Dist=Low", "Misc=Average", "R&D=High"]
    flags = ["predict", "model.json", *(f"--set={value}" for value in values)]
    (row,) = json.loads(run(*flags, "--format", "json").stdout)
    assert (row["prediction"], round(row["probability"], 6)) == ("Average", 0.806578)
    assert "80.7%" in run(*flags).stdout
    assert run(*flags, "--explain").stdout.startswith("Sales is Average (80.7%)\n")


def test_set_holds_for_every_row_of_a_file(predict):
    rows = predict("--set", "island=Torgersen", text="island,sex\nBiscoe,male\nDream,female\n")
    assert [(row["island"], row["prediction"]) for row in rows] == [("Torgersen", "Adelie")] * 2


def test_nothing_known_gives_the_prior(predict):
    (row,) = predict("--probabilities")
    shares = [float(row[f"probability_{name}"]) for name in ("Adelie", "Chinstrap", "Gentoo")]
    assert shares == pytest.approx(np.array([152, 68, 124]) / 344, abs=0.005)


def test_a_header_alone_gives_a_header(run, penguin_model):
    Path("rows.csv").write_text("island,sex\n")
    printed = run("predict", penguin_model, "rows.csv").stdout
    assert printed == "island,sex,prediction,probability,note\n"


@pytest.mark.parametrize(
    ("arguments", "cause", "status"),
    [
        (["--set", "ilsand=Dream"], "Did you mean 'island'", 1),
        (["--set", "body_mass_g=lots"], "lots", 1),
        (["--set", "island"], "NAME=VALUE", 2),
        (["--set", "sex=male", "--set", "sex=female"], "twice", 2),
        (["other.csv"], "island", 1),
        (["absent.csv"], "absent.csv", 1),
        (["--defer-below", "2"], "2", 1),
        (["-o", "out.docx"], ".csv", 1),
    ],
    ids=str,
)
def test_a_mistake_gets_one_line(refusal, penguin_model, arguments, cause, status):
    Path("other.csv").write_text("colour,size\nred,1\n")
    assert cause in refusal("predict", penguin_model, *arguments, status=status)


def test_a_table_in_place_of_the_model_gets_one_line(refusal, penguins_csv):
    assert "not a model file" in refusal("predict", penguins_csv, penguins_csv)


@pytest.mark.parametrize("flags", [["--defer-below", 0.8], ["--costs", "10,2"]], ids=str)
def test_unsure_rows_are_deferred(predict, flags):
    text = "flipper_length_mm,bill_depth_mm,island\n225,14,Biscoe\n,,Dream\n"
    found = [(row["prediction"], row["note"]) for row in predict(*flags, text=text)]
    assert found == [("Gentoo", ""), ("", "deferred")]


def test_each_rows_terms_add_up_to_its_probability(predict):
    text = "island,bill_length_mm\nDream,50\nBiscoe,37\n"
    terms = pd.DataFrame(predict("--explain", text=text)).astype({"change": float})
    expected = [float(row["probability"]) for row in predict(text=text)]
    assert terms.groupby("row")["change"].sum().tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.csv", pd.read_csv),
        ("out.tsv", pd.read_table),
        ("out.json", pd.read_json),
        ("out.jsonl", lambda path: pd.read_json(path, lines=True)),
        ("out.parquet", pd.read_parquet),
    ],
)
def test_a_folder_streams_to_a_file_of_any_form(run, penguin_model, penguins, name, read):
    os.mkdir("parts")
    for number, start in enumerate(range(0, len(penguins), 120)):
        penguins[start : start + 120].to_csv(f"parts/{number}.csv", index=False)
    assert not run("predict", penguin_model, "parts", "-o", name).stdout
    assert read(name)["prediction"].tolist() == rb.load(penguin_model).predict(penguins).tolist()


def test_a_failure_in_mid_stream_leaves_the_old_output(refusal, penguin_model):
    Path("1.csv").write_text("body_mass_g,sex\n" + "4000,male\n" * 50)
    Path("2.csv").write_text("body_mass_g,sex\n" + "4000,male\n" * 50 + "12..5,male\n")
    Path("out.txt").write_text("old")
    assert "12..5" in refusal("predict", penguin_model, "?.csv", "-o", "out.txt")
    assert Path("out.txt").read_text() == "old"
    assert sorted(os.listdir()) == ["1.csv", "2.csv", "out.txt"]


def test_two_thousand_columns_give_probabilities_that_sum_to_1(run):
    table = pd.DataFrame(np.random.default_rng(0).choice(["u", "v"], (20, 2000))).add_prefix("x")
    table.assign(y=list("ab") * 10).to_csv("wide.csv", index=False)
    run("mine", "wide.csv", "--rules", "none", "-o", "model.json")
    found = pd.read_csv(
        io.StringIO(run("predict", "model.json", "wide.csv", "--probabilities").stdout)
    )
    np.testing.assert_allclose(found["probability_a"] + found["probability_b"], np.ones(20))


@pytest.mark.parametrize("data", ["rows", "rows/*.csv"])
def test_an_output_may_not_join_its_input(run, refusal, penguin_model, tmp_path, data):
    (tmp_path / "rows").mkdir()
    (tmp_path / "rows" / "a.csv").write_text("island,sex\nDream,male\n")
    assert "part of the input" in refusal("predict", penguin_model, data, "-o", "rows/x.csv")
    run("predict", penguin_model, data, "-o", "rows/x.md")
