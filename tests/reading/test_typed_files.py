"""The formats that give their cells types: workbooks, Parquet, JSON, ARFF, Stata and SPSS."""

import sys
import zipfile
from datetime import date, datetime, timedelta

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from roughbayes.errors import LimitError, TableError
from roughbayes.reading import text
from roughbayes.reading import workbook as workbooks
from roughbayes.reading.pieces import Trained
from roughbayes.reading.raw import open_raw
from roughbayes.reading.source import WEIGHT

ROWS = [
    ["kg", "n", "ok", "day", "y"],
    [1.234, 1, True, date(2024, 1, 31), "a b"],
    [None, 2, False, date(2024, 2, 1), "NA"],
]


@pytest.fixture
def workbook(tmp_path):
    def save(edit=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["Weights"], [], *([None, *row] for row in ROWS)],
        [*ROWS, [], ["Source: the office"], ["1) Provisional", "see the annex"]],
        [*ROWS, ["* Provisional"]],
        [*ROWS, ["Total", 3]],
        [ROWS[0], ["(kg)"], *ROWS[1:]],
    ],
)
def test_the_table_in_a_sheet(workbook, rows_of, rows):
    assert rows_of(workbook(data=rows)) == ROWS


def test_an_empty_row_of_a_sheet_is_not_predicted(workbook, rows_of):
    path = workbook(data=[*ROWS[:2], [], *ROWS[2:]])
    assert rows_of(open_raw(path, like=Trained(ROWS[0]))) == ROWS


def test_a_column_of_mixed_cells_keeps_each_as_it_is(workbook, rows_of):
    rows = [["x", "y"], [1.234, "a"], ["2,5", "b"], [45123, "b"], [date(2024, 1, 31), "a"]]
    assert rows_of(workbook(data=rows)) == rows


def test_picking_a_sheet(workbook):
    path = workbook(notes=[["a", "b"], [1, 2]], data=ROWS)
    assert open_raw(path).notices[0].facts == {"sheet": "data"}
    assert open_raw(path, sheet="notes").columns == open_raw(path, sheet=1).columns == ["a", "b"]
    with pytest.raises(TableError, match="Did you mean 'data'"):
        open_raw(path, sheet="dta")


def test_a_cell_merged_down_holds_for_its_rows(workbook, rows_of):
    rows = [["zone", "n"], ["EU", 1], [None, 2], [None, 3]]
    path = workbook(lambda book: book["data"].merge_cells("A2:A3"), data=rows)
    assert [row[0] for row in rows_of(path)[1:]] == ["EU", "EU", None]


def test_only_the_filled_cells_of_the_sheet_that_is_read_count(workbook, rows_of, monkeypatch):
    def edit(book):
        book["data"].row_dimensions[2**20].height = 30
        book["data"]["XFD9"].number_format = "0.0"
        book["far"]["XFD1000000"] = 1
        book["far"].sheet_state = "hidden"

    path = workbook(edit, data=ROWS, far=ROWS)
    assert rows_of(path) == ROWS
    with pytest.raises(LimitError, match="16,384 columns"):
        open_raw(path, sheet="far")
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacks"):
        open_raw(path)


def test_parquet_from_dask_and_spark(rows_of, tmp_path):
    end = datetime(9999, 12, 31)
    table = pa.table({"until": [end], "__null_dask_index__": [0], "__index_level_0__": ["u"]})
    pq.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True, store_schema=False)
    assert rows_of(tmp_path / "t") == [["until"], [end]]


LINES = ['{"kg": 1.5, "n": 1, "day": "2024-01-31", "to": {"a": [1]}}', '{"n": "two", "ok": true}']
RECORDS = [
    ["kg", "n", "day", "to", "ok"],
    [1.5, 1, "2024-01-31", '{"a": [1]}', None],
    [None, "two", None, None, True],
]


@pytest.mark.parametrize(
    "form",
    [
        "{}\n\n{}",
        "{}\r{}",
        "// 2024\n{}\n{}",
        "```json\n[{}, {}]\n```",
        "[{},\n{}]",
        '{{"count": 2, "data": [{}, {}]}}',
        '{{"data": [{}, {}], "sort": [["a", "up"]], "fields": ["a", "b"]}}',
        '{{"result": {{"records": [{}, {}]}}, "success": true}}',
        '[{{"page": 1}}, [{}, {}]]',
    ],
)
def test_json(raw, rows_of, form):
    assert rows_of(raw(form.format(*LINES))) == RECORDS


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
def test_json_as_pandas_writes_it(raw, rows_of, orient):
    table = pd.DataFrame({"n": [1], "y": ["a"]})
    content = table.to_json(orient=orient, **({"index": False} if orient == "table" else {}))
    assert rows_of(raw(content)) == [["n", "y"], [1, "a"]]


@pytest.mark.parametrize(
    "content",
    [
        '[["n", "y"], [1, "a"], [2, "b"]]',
        '{"n": [1, 2], "y": ["a", "b"]}',
        '{"fields": [{"id": "n", "type": "int"}, {"id": "y"}], "records": [[1, "a"], [2, "b"]]}',
    ],
)
def test_json_of_arrays(raw, rows_of, content):
    assert rows_of(raw(content)) == [["n", "y"], [1, "a"], [2, "b"]]


def test_json_that_could_be_taken_for_another_table(raw, rows_of):
    assert raw('{"age": 3, "home": {"phones": [{"n": 1}, {"n": 2}]}}').columns == ["age", "home"]
    assert raw('{"age": 3, "box": [[1, 2], [3, 4]]}').columns == ["age", "box"]
    years = pd.DataFrame({2020: [1, 2, 3], 2021: [4, 5, 6]})
    assert rows_of(raw(years.to_json())) == [["2020", "2021"], [1, 4], [2, 5], [3, 6]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[["n", "y"], [1, "a"], [2]]', "each row must have 2 cells"),
        ('{"n": [1, 2], "y": ["a"]}', "does not show which"),
        ('{"Al": {"n": 1}, "Bo": {"n": 2}}', "does not show which"),
    ],
)
def test_json_that_is_no_table(raw, content, message):
    with pytest.raises(TableError, match=message):
        raw(content)


def test_a_sheet_that_starts_far_down_in_a_workbook_of_lower_case_names(tmp_path, rows_of):
    book = openpyxl.Workbook()
    book.active["A300"], book.active["A301"] = "n", 1
    book.save(tmp_path / "a.xlsx")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        for name in old.namelist():
            new.writestr(name.replace("[Content_Types]", "[content_types]"), old.read(name))
    assert rows_of(tmp_path / "b") == [["n"], [1]]


def test_an_ods_sheet_with_merged_cells_and_long_durations(saved, rows_of):
    def cell(value, kind="string", more=""):
        typed = f'office:value-type="{kind}" office:{kind}-value="{value}"'
        return f"<table:table-cell {typed} {more}><text:p>{value}</text:p></table:table-cell>"

    rows = [
        cell("took") + cell("team"),
        cell("PT57H40M19.5S", "time") + cell("red", more='table:number-rows-spanned="2"'),
        cell("PT30H00M00S", "time") + "<table:covered-table-cell/>",
    ]
    spaces = (
        f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"'
        for own in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path := saved("", "t.ods"), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {' '.join(spaces)}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    took = [timedelta(hours=57, minutes=40, seconds=19.5), timedelta(hours=30)]
    assert rows_of(path) == [["took", "team"], [took[0], "red"], [took[1], "red"]]


def test_json_lines_whose_later_blocks_differ(raw, rows_of, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 200)
    rows = rows_of(raw('{"n": 1, "t": null}\n' * 50 + '{"n": 2.5, "t": "u", "new": 1}\n'))
    assert (rows[0], rows[1], rows[-1]) == (["n", "t", "new"], [1, None, None], [2.5, "u", 1])
    with pytest.raises(TableError, match="line 51, is not JSON"):
        raw('{"n": 1}\n' * 50 + "{oops")


ARFF = "% Made up\n@RELATION t\n@attribute 'net kg' real\n@attribute y {a, 'b, c'} % last\n@data\n"


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("1,a % first", ["1", "a"]),
        ("1.5, 'b, c'", ["1.5", "b, c"]),
        ("?,'?'", [None, "?"]),
        ("1 a", ["1", "a"]),
        ("1\ta", ["1", "a"]),
        ("{0 2}", ["2", "a"]),
        ("{1 'b, c'}", ["0", "b, c"]),
        ("{}", ["0", "a"]),
        ("{0 2}, {0.5}", ["2", "a", 0.5]),
        ("1,a,{5}", ["1", "a", 5]),
    ],
)
def test_arff_rows_as_weka_reads_them(raw, rows_of, line, row):
    table = raw(f"{ARFF}\n% none\n{line}\n")
    assert rows_of(table) == [["net kg", "y", WEIGHT][: len(row)], row]
    assert (table.columns, table.hints.nominal) == (["net kg", "y"], {"y"})


def test_arff_dates_and_keel(raw, rows_of):
    dated = '@relation t\n@attribute d date "yyyyMMdd"\n@data\n20240131\n'
    assert rows_of(raw(dated))[1] == [datetime(2024, 1, 31)]
    keel = "@relation t\n@attribute x real[0.0, 9.0]\n@attribute y{a,b}\n@inputs x\n@outputs y\n"
    assert rows_of(raw(keel + "@data\n<null>, b\n")) == [["x", "y"], [None, "b"]]
    with pytest.raises(TableError, match="line 6: the row has 3 cells"):
        raw(ARFF + "1,a,2\n")


SURVEY = pd.DataFrame({"kg": [1.5, None], "sex": [1, 2], "town": ["Köln", ""]})
LABELS = {"sex": {1: "male", 2: "female"}}
LABELLED = [["kg", "sex", "town"], [1.5, "male", "Köln"], [None, "female", None]]


@pytest.mark.parametrize("version", [114, 118])
def test_stata(rows_of, tmp_path, version):
    SURVEY.to_stata(tmp_path / "t", write_index=False, value_labels=LABELS, version=version)
    assert rows_of(tmp_path / "t") == LABELLED


def test_spss_is_an_extra(rows_of, tmp_path, monkeypatch):
    pytest.importorskip("pyreadstat").write_sav(
        SURVEY, tmp_path / "t", variable_value_labels=LABELS
    )
    assert rows_of(tmp_path / "t") == LABELLED
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(TableError, match="pip install pyreadstat"):
        open_raw(tmp_path / "t")
