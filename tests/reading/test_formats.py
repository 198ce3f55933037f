import gzip
from datetime import date
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from roughbayes.columns.opening import read_table
from roughbayes.errors import LimitError, TableError
from roughbayes.reading import records, stored

CSV = "kg,n,ok,day,y\n1.234,1,True,2024-01-31,a b\n,2,False,2024-02-01,NA\n"
ROWS = [
    ["kg", "n", "ok", "day", "y"],
    [1.234, 1, True, date(2024, 1, 31), "a b"],
    [None, 2, False, date(2024, 2, 1), "NA"],
]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_workbook(read, workbook):
    assert_frame_equal(read_table(workbook(data=ROWS)), read(CSV))


def test_a_table_under_a_title_and_off_the_margin(read, workbook):
    rows = [["Weights"], [], *([None, *row] for row in ROWS)]
    assert_frame_equal(read_table(workbook(data=rows)), read(CSV))


def test_picking_a_sheet(read, workbook):
    path = workbook(notes=[["a", "b"], [1, 2]], data=ROWS)
    assert "'data'" in read_table(path).attrs["notices"][0]
    assert list(read_table(path, sheet="notes")) == list(read_table(path, sheet=1)) == ["a", "b"]
    with pytest.raises(TableError, match="Did you mean 'data'"):
        read_table(path, sheet="dta")


def test_a_real_number_among_text_is_not_ambiguous(workbook):
    path = workbook(data=[["x", "y"], [1.234, "a"], ["2,5", "b"], ["n/a", "b"]])
    assert read_table(path)["x"].tolist()[:2] == [1.234, 2.5]


def test_workbook_limits(workbook, monkeypatch):
    path = workbook(data=ROWS)
    book = openpyxl.load_workbook(path)
    book.active["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(LimitError, match="16,384 columns"):
        read_table(path)
    monkeypatch.setattr(records, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacks"):
        read_table(path)


def test_a_gzip_bomb_is_refused(read, monkeypatch):
    monkeypatch.setattr(stored, "FREE_GZIP_BYTES", 2**20)
    with pytest.raises(LimitError, match="unpacks"):
        read(gzip.compress(b"a,b\n" + b"0,0\n" * 2**20))


def test_parquet(read, tmp_path):
    read(CSV).set_axis([7, 3]).to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), read(CSV))


def test_parquet_keeps_its_own_types(tmp_path):
    size = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    given = pd.DataFrame({"code": ["1", "2"], "size": size, "sum": [Decimal("1.15"), None]})
    given.to_parquet(tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet")
    assert frame.iloc[0].tolist() == ["1", "high", 1.15]
    assert frame["size"].min() == "low"


def test_json_lines_and_arrays(read):
    lines = [
        '{"kg": 1.234, "n": 1, "ok": true, "day": "2024-01-31", "y": "a b"}',
        '{"n": 2, "y": "NA", "ok": false, "day": "2024-02-01"}',
    ]
    assert_frame_equal(read("\n\n".join(lines)), read(CSV))
    assert_frame_equal(read(f"[{','.join(lines)}]"), read(CSV))
    with pytest.raises(TableError, match="line 2, is not JSON"):
        read(lines[0] + "\n{oops")


def test_arff(read, schema_of):
    header = (
        "% A comment\n@RELATION t\n@attribute 'net kg' real\n@attribute code {1, 2}\n"
        "@attribute y {'a, b', c}\n@data\n"
    )
    frame = read(header + "1.5, 2, 'a, b'\n?,1,c\n{0 4, 2 c}\n")
    assert frame.iloc[[0, 2]].to_numpy().tolist() == [[1.5, "2", "a, b"], [4, "1", "c"]]
    assert [column.kind for column in schema_of(frame).columns] == ["numeric", "nominal"]
    with pytest.raises(TableError, match="line 7: the row has 2 cells"):
        read(header + "1,2\n")


def test_a_folder_and_a_glob(saved, tmp_path):
    saved("x,y\n1,a\n", "part2.csv")
    saved(gzip.compress(b"y;x\nb;2,5\n"), "part10.csv.gz")
    saved("", "_SUCCESS")
    for path in (tmp_path, tmp_path / "part*"):
        assert read_table(path).to_dict("list") == {"x": [1, 2.5], "y": ["a", "b"]}
    saved("x,z\n1,a\n", "part11.csv")
    with pytest.raises(TableError, match=r"part11.csv has 'y', 'z'"):
        read_table(tmp_path)


def test_a_cell_merged_down_holds_for_its_rows(workbook):
    path = workbook(data=[["zone", "n"], ["EU", 1], [None, 2], [None, 3]])
    book = openpyxl.load_workbook(path)
    book.active.merge_cells("A2:A3")
    book.save(path)
    assert read_table(path)["zone"].fillna("").tolist() == ["EU", "EU", ""]
