import io
import json
import os
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


def frame_of(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_version(run):
    assert run("--version").stdout == f"roughbayes {version('roughbayes')}\n"


def test_mine_prints_every_rule_and_writes_no_file(run, penguins, penguins_csv):
    rules = rb.fit(penguins, "species").rules
    result = run("mine", penguins_csv, "-d", "species")
    for rule in rules:
        assert all(str(condition) in result.stdout for condition in rule.conditions)
        assert f"THEN {rule.conclusion}" in result.stdout
        assert f"{rule.lower_bound:.1%}" in result.stdout
    assert "OTHERWISE species is " in result.stdout
    assert "Baseline: species is Adelie in 44.2% of all 344 rows." in result.stdout
    assert "Note" not in result.stdout
    assert "-o model.json" in result.stderr
    assert not os.listdir()


def test_mine_gives_exact_figures_as_json(run, study, study_spec, the_study):
    expected = rb.fit(study, spec=study_spec).rules.to_frame().reset_index()
    found = json.loads(run("mine", *the_study, "--format", "json").stdout)
    assert found == expected.to_dict("records")


def test_mine_says_when_no_rule_beats_chance(run):
    noise = np.random.default_rng(0).choice(["a", "b"], (200, 4))
    pd.DataFrame(noise, columns=list("wxyz")).to_csv("noise.csv", index=False)
    result = run("mine", "noise.csv")
    assert result.stdout.startswith("No rules.\nBaseline: z is")
    assert "chance" in result.stderr


def test_mine_reads_standard_input(run, penguins_csv):
    piped = run("mine", "-", "-d", "species", input=penguins_csv.read_bytes())
    assert piped.stdout == run("mine", penguins_csv, "-d", "species").stdout


def test_a_flag_overrides_the_spec(run, the_study):
    run("mine", *the_study, "--rules", "none", "--m", "2", "-o", "model.json")
    settings = rb.load("model.json").settings
    assert (settings.rules, settings.m, settings.alpha) == ("none", 2, 0.85)


@pytest.mark.parametrize(
    ("flags", "cause", "status"),
    [
        (["-d", "speceis"], "Did you mean 'species'", 1),
        (["--alpha", "1.5"], "alpha", 1),
        (["--alpha", "nan"], "alpha", 1),
        (["--alpha", "high"], "--alpha", 2),
        (["--alhpa", "1"], "--alpha", 2),
        (["--spec", "absent.toml"], "absent.toml", 1),
        (["--spec", "broken.toml"], "broken.toml", 1),
        (["--spec", "mistyped.toml"], "alhpa", 1),
        (["-o", "-"], "Name a file", 1),
        (["--show-rows"], "--report", 2),
        (["-o", "same", "--report", "./same"], "another result", 1),
        (["--spec", "good.toml", "-o", "good.toml"], "is the input", 1),
        (["-o", "absent/model.json"], "does not exist", 1),
    ],
    ids=str,
)
def test_bad_flags_get_one_line(refusal, penguins_csv, flags, cause, status):
    for name, text in {"broken": "alpha = ", "mistyped": "alhpa = 1", "good": ""}.items():
        Path(f"{name}.toml").write_text(text)
    assert cause in refusal("mine", penguins_csv, *flags, status=status)


@pytest.mark.parametrize("command", ["mine", "classes", "unseen", "evaluate", "export"])
def test_a_missing_file_gets_one_line(refusal, command):
    assert "absent.csv" in refusal(command, "absent.csv")


@pytest.mark.parametrize(
    "arguments",
    [
        ["mine", "in/t.csv", "-o", "in/t.csv"],
        ["mine", "in/t.csv", "--report", "in/../in/t.csv"],
        ["mine", "in", "-o", "in/t.csv"],
        ["mine", "in/*.csv", "-o", "in/t.csv"],
        ["classes", "in/t.csv", "--write-spec", "in/t.csv"],
        ["evaluate", "in/t.csv", "--report", "in/t.csv"],
        ["predict", "model.json", "in/t.csv", "-o", "in/t.csv"],
        ["predict", "model.json", "in/t.csv", "-o", "model.json"],
        ["export", "model.json", "-o", "model.json"],
    ],
    ids=" ".join,
)
def test_an_output_that_is_an_input_is_refused(refusal, penguins_csv, penguin_model, arguments):
    os.mkdir("in")
    shutil.copy(penguins_csv, "in/t.csv")
    shutil.copy(penguin_model, "model.json")
    assert "is the input" in refusal(*arguments)
    assert Path("in/t.csv").read_bytes() == penguins_csv.read_bytes()
    assert Path("model.json").read_bytes() == penguin_model.read_bytes()


def test_classes_counts_every_row_in_every_column(run, penguins_csv):
    found = frame_of(run("classes", penguins_csv, "-d", "species", "--format", "csv"))
    assert found.groupby("column")["rows"].sum().tolist() == [344] * 8


def test_classes_rows_prints_the_ordered_table_of_the_study(run, root, the_study):
    printed = run("classes", *the_study, "--rows", "--format", "csv").stdout
    assert printed == (root / "tests/data/study/ordered.csv").read_text()


def test_classes_prints_a_proximity_matrix(run, study, the_study):
    found = frame_of(run("classes", *the_study, "--proximity", "Sales", "--format", "csv"))
    x = study["Sales"].to_numpy()[:, None]
    assert found.pop("Company").tolist() == found.columns.tolist() == study["Company"].tolist()
    np.testing.assert_allclose(found, 1 - abs(x - x.T) / (2 * (x + x.T)))


def test_text_has_no_proximity_of_its_own(refusal, penguins_csv):
    assert "nominal" in refusal("classes", penguins_csv, "-d", "species", "--proximity", "island")


def test_a_written_spec_gives_the_same_rules(run, penguins_csv):
    flags = ["-d", "species", "--grouping", "mdl"]
    run("classes", penguins_csv, *flags, "--write-spec", "spec.toml")
    from_spec = run("mine", penguins_csv, "--spec", "spec.toml")
    assert from_spec.stdout == run("mine", penguins_csv, *flags).stdout


def test_unseen_lists_all_of_the_study(run, the_study):
    found = frame_of(run("unseen", *the_study, "--all"))
    assert (len(found), found["tie"].sum()) == (3910, 289)


def test_unseen_takes_attributes_givens_and_an_outcome(run, the_study):
    flags = ["--attributes", "Advt, R&D", "--given", "Mkt=High", "--outcome", "Average"]
    found = frame_of(run("unseen", *the_study, *flags, "--top", 3, "--format", "csv"))
    assert found.columns[:3].tolist() == ["Advt", "R&D", "Mkt"]
    assert found[["Mkt", "prediction"]].to_numpy().tolist() == [["High", "Average"]] * 3


@pytest.mark.parametrize(
    "plan", [{"folds": 3}, {"method": "holdout"}, {"method": "repeated", "repeats": 2}], ids=str
)
def test_evaluate_gives_the_figures_of_the_library(run, penguins, penguins_csv, plan):
    flags = [f"--{name}={value}" for name, value in plan.items()]
    found = frame_of(run("evaluate", penguins_csv, "-d", "species", *flags, "--format", "csv"))
    expected = rb.evaluate(penguins, "species", **plan).to_frame()
    assert found["accuracy"].tolist() == pytest.approx(expected["accuracy"].tolist())


def test_evaluate_puts_the_comparison_in_the_report(run, penguins_csv):
    flags = ["--compare", "--method", "holdout", "--report", "page.html"]
    assert "random forest" in run("evaluate", penguins_csv, "-d", "species", *flags).stdout
    assert "random forest" in Path("page.html").read_text("utf-8").lower()


def test_the_exported_query_runs(run, penguins, penguin_model):
    query = run("export", penguin_model, "--to", "sql", "--table", "birds").stdout
    with closing(sqlite3.connect(":memory:")) as database:
        penguins.to_sql("birds", database, index=False)
        found = pd.read_sql(query, database)
    assert found["prediction"].tolist() == rb.load(penguin_model).predict(penguins).tolist()


def test_mine_then_predict_on_every_outside_table(run, shared_data):
    tables = sorted((shared_data / "tables").glob("*.csv"))
    assert len(tables) == 30
    for table in tables:
        run("mine", table, "-o", "model.json")
        found = frame_of(run("predict", "model.json", table))
        assert len(found) == len(pd.read_csv(table)), table.name
        assert found["probability"].between(0, 1).all(), table.name


def test_flags_settle_how_a_file_is_read(run):
    rows = "".join(f"0{n % 9 + 1}/02/2024|{n},500|-999|{'aé'[n % 2]}\n" for n in range(1, 41))
    Path("t.csv").write_text(f"a|b|c|d\nday|kg|gap|y\n{rows}", "cp1252")
    flags = ["--separator=|", "--decimal=,", "--encoding=cp1252", "--header-row=2", "--blank=-999"]
    run("mine", "t.csv", *flags, "--day-first", "-o", "model.json")
    scheme = rb.load("model.json").scheme
    day, kg = (attribute.column for attribute in scheme.attributes)
    assert (day.show(day.high), kg.high, scheme.decision.labels) == ("2024-02-09", 40.5, ("a", "é"))


@pytest.mark.parametrize("sheet", ["birds", "2"])
def test_a_sheet_is_picked_by_name_or_number(run, penguins, penguins_csv, sheet):
    with pd.ExcelWriter("book.xlsx") as book:
        penguins[:5].to_excel(book, sheet_name="draft", index=False)
        penguins.to_excel(book, sheet_name="birds", index=False)
    picked = run("classes", "book.xlsx", "--sheet", sheet, "-d", "species")
    assert picked.stdout == run("classes", penguins_csv, "-d", "species").stdout


def test_a_cluster_gives_the_same_rules_and_predictions(run, penguins_csv, penguin_model):
    distributed = pytest.importorskip("distributed")
    commands = [["mine", penguins_csv, "-d", "species"], ["predict", penguin_model, penguins_csv]]
    with distributed.LocalCluster(
        n_workers=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as cluster:
        for command in commands:
            on_cluster = run(*command, "--scheduler", cluster.scheduler_address)
            assert on_cluster.stdout == run(*command).stdout
        assert cluster.scheduler.n_tasks


def test_codes_that_the_spec_calls_nominal_stay_as_written(run):
    Path("t.csv").write_text("release,y\n" + "1.1,a\n1.10,b\n" * 20)
    Path("spec.toml").write_text('columns.release.kind = "nominal"')
    found = json.loads(run("classes", "t.csv", "--spec", "spec.toml", "--format", "json").stdout)
    assert [row["class"] for row in found] == ["1.1", "1.10", "a", "b"]
