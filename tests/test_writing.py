import os
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from roughbayes.cli.printing import check_output
from roughbayes.errors import LimitError, OutputError
from roughbayes.writing import sheet, write_table

TYPED = pa.table(
    {
        "big": pa.array([None, Decimal(10**37 + 1)], pa.decimal128(38, 0)),
        "unsigned": pa.array([None, 2**64 - 1], pa.uint64()),
        "day": [None, date(2024, 1, 31)],
        "map": pa.array([None, [("a", 1)]], pa.map_(pa.string(), pa.int64())),
        "bytes": [None, b"\xff\0"],
        "level": pa.array([None, "u"]).dictionary_encode(),
        "nothing": pa.nulls(2),
        "ok": [None, True],
    }
)


def cells_of(path):
    return [[cell.value for cell in row] for row in openpyxl.load_workbook(path).active.rows]


def test_every_type_is_kept_in_parquet_and_exact_in_text(tmp_path):
    frame = TYPED.to_pandas(types_mapper=pd.ArrowDtype)
    for suffix in ("parquet", "csv", "xlsx", "jsonl"):
        write_table([frame[:0], frame[:1], frame[1:]], tmp_path / f"t.{suffix}")
    assert pq.read_table(tmp_path / "t.parquet").to_pylist() == TYPED.to_pylist()
    assert pq.read_schema(tmp_path / "t.parquet").types == TYPED.schema.types
    texts = [str(10**37 + 1), str(2**64 - 1), "2024-01-31", '[["a",1]]', "ff00", "u", "", "True"]
    assert pd.read_csv(tmp_path / "t.csv", dtype=str).fillna("").iloc[1].tolist() == texts
    in_sheet = [*texts[:2], datetime(2024, 1, 31), *texts[3:6], None, True]
    assert cells_of(tmp_path / "t.xlsx")[-1] == in_sheet
    assert f'"unsigned":{2**64 - 1}' in (tmp_path / "t.jsonl").read_text()


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=1+1", "{=A1}", "007", "12", "http://a.example", "<r>&</r>", " é "]
    write_table(pd.DataFrame({"=A1": texts}), tmp_path / "t.xlsx")
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows]
    assert [cell.value for cell in cells] == ["=A1", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_the_plain_numbers_of_a_text_file_are_numbers_in_a_workbook(tmp_path):
    cells = {"kg": ["1.50", "NA"], "zip": ["10115", "01067"], "sum": ["1.250", "900"]}
    write_table(pd.DataFrame(cells, dtype="string"), tmp_path / "t.xlsx", numbers=cells)
    assert cells_of(tmp_path / "t.xlsx")[1:] == [[1.5, "10115", "1.250"], ["NA", "01067", "900"]]


def test_what_a_sheet_cannot_hold_is_refused(tmp_path):
    check_output("t.csv", None, 2**20)
    with pytest.raises(LimitError, match="1,048,575 rows"):
        check_output("t.xlsx", None, 2**20)
    with pytest.raises(OutputError, match=r"\.xlsx"):
        check_output("t.docx", None)
    with pytest.raises(LimitError, match="characters"):
        write_table(pd.DataFrame({"a": ["x" * (sheet.SHEET_LETTERS + 1)]}), tmp_path / "t.xlsx")


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.xlsx", "t.json"])
def test_ctrl_c_leaves_the_old_file(tmp_path, name):
    def interrupted():
        yield pd.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(interrupted(), tmp_path / name)
    assert (os.listdir(tmp_path), (tmp_path / name).read_text()) == ([name], "old")
