"""`predict` gives back as many rows as it read, with every cell and type as it came."""

import io
import os
from datetime import date
from decimal import Decimal
from pathlib import Path

import dask.dataframe as dd
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import roughbayes as rb
from roughbayes.reading import rowgroups
from roughbayes.writing import sheet


def frame(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype=str, keep_default_na=False)


@pytest.mark.parametrize(
    ("text", "n_rows"),
    [
        ("island,body_mass_g\n-,-\nDream,4000\n", 2),
        ("body_mass_g\n4000\n\n5000\n", 3),
        ("island,body_mass_g\nDream,4000\n,\nBiscoe,5000\n", 3),
        ("Torgersen,39.1,18.7,181,3750,male,2007\n", 1),
    ],
)
def test_no_row_is_dropped(run, penguin_model, text, n_rows):
    Path("rows.csv").write_text(text)
    assert frame(run("predict", penguin_model, "rows.csv"))["prediction"].ne("").sum() == n_rows


@pytest.mark.parametrize("first", ["island", "bill_length_mm"])
def test_a_row_of_totals_says_so(run, penguin_model, first):
    Path("rows.csv").write_text(f"{first},body_mass_g\n,4000\n,5000\nSum,9000\n")
    rows = frame(run("predict", penguin_model, "rows.csv"))
    assert rows[first][2] == "Sum"
    assert rows["note"].str.contains("totals").tolist() == [False, False, True]


def test_parquet_keeps_every_cell_and_type(run, penguin_model, monkeypatch):
    blanks = [None] * 1024
    given = pa.table(
        {
            "id": pa.array([*blanks, Decimal(10**37 + 1)], pa.decimal128(38, 0)),
            "unsigned": pa.array([*blanks, 2**64 - 1], pa.uint64()),
            "island": [*blanks, "Dream"],
            "memo  1": pa.array([*blanks, ""], pa.large_string()),
            "day": [*blanks, date(2024, 1, 31)],
            "map": pa.array([*blanks, [("a", 1)]], pa.map_(pa.string(), pa.int64())),
            "bytes": [*blanks, b"\xff"],
            "body_mass_g": pa.array([4000.5] * 1024 + [float("inf")], pa.float32()),
        }
    )
    pq.write_table(given, "rows.parquet")
    monkeypatch.setattr(rowgroups, "CHUNK_ROWS", 1024)
    run("predict", penguin_model, "rows.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet").select(range(8)).equals(pq.read_table("rows.parquet"))
    for name in ("out.csv", "out.jsonl", "out.xlsx", "out.md"):
        run("predict", penguin_model, "rows.parquet", "-o", name)
    assert str(10**37 + 1) in Path("out.csv").read_text()


def test_pandas_gets_its_index_and_types_back(run, penguin_model):
    size = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    cells = {"island": ["Dream", None], "n": pd.array([1, None], "Int64"), "size": size}
    given = pd.DataFrame(cells, ["p1", "p2"])
    given.to_parquet("rows.parquet")
    run("predict", penguin_model, "rows.parquet", "-o", "out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet")[list(given)], given)


@pytest.mark.parametrize(
    ("words", "encoding", "flags"),
    [(["café", "thé"], "cp1252", []), (["Plzeň", "Třebíč"], "cp1250", ["--encoding", "cp1250"])],
)
def test_a_later_file_is_read_in_the_training_code_page(run, words, encoding, flags):
    Path("a.csv").write_text("x,y\n" + "{},a\n{},b\n".format(*words) * 20, encoding)
    Path("b.csv").write_text(f"x\n{words[0]}\n", encoding)
    run("mine", "a.csv", "-o", "m.json", *flags)
    row = frame(run("predict", "m.json", "b.csv")).iloc[0]
    assert (row["x"], row["prediction"], row["note"]) == (words[0], "a", "")


def test_training_and_later_files_with_no_header(run):
    Path("a.csv").write_text("39,clerk,low\n50,chef,high\n38,clerk,low\n52,chef,high\n" * 10)
    Path("b.csv").write_text("51,chef\n")
    run("mine", "a.csv", "-o", "m.json")
    assert frame(run("predict", "m.json", "b.csv"))["prediction"].tolist() == ["high"]


def test_a_workbook_has_numbers_and_keeps_text(run, refusal, penguin_model, monkeypatch):
    Path("rows.csv").write_text("ref,memo,body_mass_g\n007,=1+1,4000.50\n12,,5000\n")
    run("predict", penguin_model, "rows.csv", "-o", "out.xlsx")
    cells = [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[2]]
    assert (cells[:3], type(cells[4])) == (["007", "=1+1", 4000.5], float)
    monkeypatch.setattr(sheet, "SHEET_ROWS", 1)
    assert "table has 2" in refusal("predict", penguin_model, "rows.csv", "-o", "long.xlsx")


def test_the_matches_of_a_pattern_into_a_folder(run, refusal, penguin_model, penguins):
    penguins[:100].to_parquet("a.parquet")
    penguins[100:].to_parquet("b.parquet")
    arguments = "predict", penguin_model, "a.parquet", "b.parquet", "-o", "scored/"
    run(*arguments)
    expected = rb.load(penguin_model).predict(penguins).tolist()
    assert pd.read_parquet("scored")["prediction"].tolist() == expected
    assert "empty folder" in refusal(*arguments)
    assert sorted(os.listdir()) == ["a.parquet", "b.parquet", "scored"]


@pytest.mark.parametrize("options", [{}, {"defer_below": 0.99}], ids=str)
def test_lazy_predictions_can_be_written(penguin_model, penguins, options):
    model = rb.load(penguin_model)
    model.predict_table(dd.from_pandas(penguins, 3), **options).to_parquet("out")
    assert (
        pd.read_parquet("out")["note"].tolist()
        == model.predict_table(penguins, **options)["note"].tolist()
    )
