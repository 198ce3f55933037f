import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import roughbayes as rb


def as_written(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_fill_changes_only_blanks_and_agrees_with_the_library(run, penguins_csv):
    result = run("fill", penguins_csv, "-o", "filled.csv", "--cells", "cells.csv")
    before, after = as_written(penguins_csv), as_written("filled.csv")
    assert ((before != after) == (before == "")).all(axis=None)
    expected = rb.fill(penguins_csv)
    pd.testing.assert_frame_equal(
        pd.read_csv("filled.csv"), expected.table, check_dtype=False, check_frame_type=False
    )
    assert pd.read_csv("cells.csv")["row"].tolist() == (expected.cells["row"] + 1).tolist()
    assert "baseline_error" in result.stdout


def test_fill_keeps_a_files_own_spellings_and_pipes_only_the_table(run):
    lines = [f"{n:03};{n % 9 + 1},50 €;{n % 9 + 13}.01.2024;{'ny'[n % 9 > 4]}" for n in range(90)]
    lines[:3] = ["000;NA;13.01.2024;n", "001;2,50 €;;n", "002;-999;15.01.2024;"]
    Path("t.csv").write_text("\n".join(["id;price;day;late", *lines]), "utf-8")
    result = run("fill", "t.csv", "--blank", "-999")
    assert as_written(io.StringIO(result.stdout)).to_numpy()[:3].tolist() == [
        ["000", "1,50 €", "13.01.2024", "n"],
        ["001", "2,50 €", "14.01.2024", "n"],
        ["002", "3,50 €", "15.01.2024", "n"],
    ]
    assert "baseline_error" in result.stderr


def test_a_filled_file_keeps_its_semicolons(run):
    lines = ["kg;size", *(f"{n % 3 + 1},250;{'sml'[n % 3]}" for n in range(60))]
    Path("t.csv").write_text("\n".join([*lines, ";m"]), "utf-8")
    run("fill", "t.csv", "--decimal", ",", "-o", "filled.csv")
    assert Path("filled.csv").read_text("utf-8").splitlines() == [*lines, "2,250;m"]


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_fill_keeps_the_types_of_a_typed_file(run, penguins, suffix):
    from roughbayes.writing import write_table

    table = penguins[["species", "body_mass_g"]].astype({"body_mass_g": "Int64"})
    table["seen"] = pd.Timestamp("2008-11-01") + pd.to_timedelta(table["body_mass_g"] // 100, "D")
    write_table(table, f"t.{suffix}")
    run("fill", f"t.{suffix}", "-o", f"filled.{suffix}", "--cells", f"cells.{suffix}")
    filled = rb.read_table(f"filled.{suffix}")
    assert filled.notna().all(axis=None)
    assert [dtype.kind for dtype in filled.dtypes[1:]] == ["i", "M"]


@pytest.mark.parametrize(
    "flags", [["-o", "t.csv"], ["--cells", "t.csv"], ["-o", "a.csv", "--cells", "a.csv"]]
)
def test_fill_writes_over_nothing(refusal, flags):
    Path("t.csv").write_text("a,b\n1,\n2,3\n")
    assert ".csv" in refusal("fill", "t.csv", *flags)
    assert Path("t.csv").read_text() == "a,b\n1,\n2,3\n"


def test_ask_agrees_with_the_library(run, refusal, penguins_csv):
    flags = ["--given", "species=Gentoo", "--about", "island,body_mass_g"]
    found = json.loads(run("ask", penguins_csv, *flags, "--format", "json").stdout)
    expected = rb.ask(penguins_csv, {"species": "Gentoo"}, ["island", "body_mass_g"])
    assert [row["value"] for row in found] == expected["value"].tolist()
    assert "Biscoe" in run("ask", penguins_csv, *flags).stdout
    assert "Did you mean 'Gentoo'" in refusal("ask", penguins_csv, "--given", "species=gento")


def test_gaps_come_as_sentences_or_as_the_librarys_table(run, penguins_csv, the_study):
    found = pd.read_csv(io.StringIO(run("gaps", penguins_csv, "--format", "csv").stdout))
    assert found["where"].tolist() == rb.gaps(penguins_csv)["where"].tolist()
    sentence = " ".join(run("gaps", penguins_csv, "-d", "sex", "--top", 1).stdout.split())
    assert sentence.startswith("1. There is no row where species is Gentoo AND")
    assert "sex would be" in sentence
    assert "no gaps" in run("gaps", *the_study).stdout


def test_the_titanics_first_gap_is_children_in_the_crew(shared_data):
    people = pd.read_csv(shared_data / "titanic.csv")
    people = people.loc[people.index.repeat(people["Freq"]), ["Class", "Sex", "Age"]]
    first = rb.gaps(people).iloc[0]
    assert (first["where"], round(first["expected_rows"])) == ("Class is Crew AND Age is Child", 44)


def test_unseen_gives_sentences_and_claims_nothing_of_chance(run, penguins_csv):
    result = run("unseen", penguins_csv, "-d", "species", "--top", 3)
    assert result.stdout.count("There is no row where") == 3
    assert "may be absent by chance" in result.stderr


def test_fill_writes_large_errors_in_full(run, penguins_csv):
    table = pd.read_csv(penguins_csv)
    table.assign(body_mass_g=1000 * table["body_mass_g"]).to_csv("t.csv", index=False)
    assert re.search(r"body_mass_g.* \d{3},\d{3} ", run("fill", "t.csv", "-o", "filled.csv").stdout)


def test_unseen_warns_of_chance_only_when_it_lists_something(run):
    Path("t.csv").write_text("size,sold\n" + "small,no\nlarge,yes\n" * 3, "utf-8")
    result = run("unseen", "t.csv")
    assert "Nothing is unseen" in result.stdout
    assert "absent by chance" not in result.stderr
