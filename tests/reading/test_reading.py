import gzip
import io
import os
import sys
import unicodedata

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from roughbayes.columns.opening import read_table
from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.reading import delimited, names

CLEAN = "city,kg,n,y\nZürich,1.5,1,café crème\nGenève,8.25,20,thé\nZürich,3.5,3,café crème\n"
HEADER, BODY = CLEAN.split("\n", 1)


def notices(frame):
    return " ".join(frame.attrs["notices"])


def test_a_clean_file(read):
    frame = read(CLEAN)
    assert frame.to_dict("list") == {
        "city": ["Zürich", "Genève", "Zürich"],
        "kg": [1.5, 8.25, 3.5],
        "n": [1, 20, 3],
        "y": ["café crème", "thé", "café crème"],
    }
    assert frame["n"].dtype == np.int64
    assert frame.attrs["notices"] == ()


TWINS = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of utf-16": gzip.compress(CLEAN.encode("utf-16")),
    "no last line end": CLEAN.strip(),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "spaced quotes": '"' + CLEAN.strip().replace(",", '", "').replace("\n", '"\n"') + '"',
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("content", TWINS.values(), ids=TWINS)
def test_a_file_reads_as_its_clean_twin(read, content):
    assert_frame_equal(read(content), read(CLEAN))


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        ("Weights, by city\n\n" + CLEAN, "header is row 3"),
        ("Weights,,,\n,,,\n" + CLEAN, "header is row 3"),
        ("Exported,2024-01-31\nBy,me\n\n" + CLEAN, "header is row 4"),
        ("Where,How much,,What\n" + CLEAN, "header is row 2"),
        (f"{HEADER}\n\n{BODY},,,\n   \n", "3 empty rows"),
        (f"{HEADER}\n,(kg),(count),\n{BODY}", "units"),
        (CLEAN + "Total,13.25,24,\n", "totals"),
    ],
)
def test_rows_that_are_no_data_are_skipped_with_a_notice(read, content, notice):
    frame = read(content)
    assert_frame_equal(frame, read(CLEAN))
    assert notice in notices(frame)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (",a\n0,x\n1,z\n", ["column 1", "a"]),
        ("a,,y\nu,v,w\nv,u,w\n", ["a", "column 2", "y"]),
        ("a,,,y\n1,2,3,w\n4,5,6,w\n", ["a", "column 2", "column 3", "y"]),
        ("y,2019,2020\nu,1,2\nv,3,4\n", ["y", "2019", "2020"]),
    ],
)
def test_an_odd_header_is_still_the_header(read, content, columns):
    frame = read(content)
    assert (list(frame), len(frame)) == (columns, 2)


def test_header_row_flag(read):
    assert list(read("a,b\nc,d\n1,2\n", header_row=2)) == ["c", "d"]
    assert read("1.5,a\n2.5,b\n", header_row=0)["column 1"].tolist() == [1.5, 2.5]
    assert "--header-row 0" in notices(read("1.5,a\n2.5,b\n"))


def test_a_level_named_total_is_kept(read):
    assert len(read("loss,n\nTotal,1\npart,2\nTotal,3\n")) == 3


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16"))))
    assert_frame_equal(read_table("-"), read(CLEAN))


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="no /dev/fd")
def test_a_pipe_is_read_once(read):
    out, into = os.pipe()
    os.write(into, CLEAN.encode())
    os.close(into)
    assert_frame_equal(read_table(f"/dev/fd/{out}"), read(CLEAN))
    os.close(out)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12"], [1234.5, 12]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["$40", "-$5", "($1,200)"], [40, -5, -1200]),
        (["3 kg", "4.5kg"], [3, 4.5]),
        (["−3", "１２", "1E-2", "+.5"], [-3, 12, 0.01, 0.5]),
        (["1e300", "inf", "-Infinity"], [1e300, np.inf, -np.inf]),
        (["1", "NA", "?", "", "#DIV/0!", "n/a", "3"], [1, *[np.nan] * 5, 3]),
        (["0,125", "1,234"], [0.125, 1.234]),
    ],
)
def test_numbers(read, cells, values):
    frame = read("x;y\n" + "".join(f"{cell};a\n" for cell in cells))
    np.testing.assert_array_equal(frame["x"].to_numpy(float), values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "007"],
        ["EU", "NA", "EU"],
        ["None", "Full", "None"],
        ["3 kg", "500 g", "1 kg"],
        ["2", "3", "5more", "more"],
        ["12345678901234567", "12345678901234568"],
        ["1.2.3", "1.2.10"],
        ["TRUE", "FALSE"],
    ],
)
def test_text_stays_text(read, cells):
    assert read("x,y\n" + "".join(f"{cell},a\n" for cell in cells))["x"].tolist() == cells


def test_a_question_mark_and_an_empty_cell_are_blank_in_text(read):
    assert read("x,y\nu,a\n?,a\n,a\n")["x"].isna().tolist() == [False, True, True]


def test_blank_markers(read):
    frame = read("x,t\n1.5,NA\n-999.0,u\n -999,u\n", blanks=["NA", "-999"])
    assert frame.isna().to_numpy().tolist() == [[False, True], [True, False], [True, False]]


@pytest.mark.parametrize("cell", ["1.234", "1,234"])
def test_an_ambiguous_number_is_never_guessed(read, cell):
    content = f"x;y\n7;a\n{cell};b\n"
    with pytest.raises(TableError, match=rf"'x', row 2 of .*table.csv: '{cell}'.*--decimal"):
        read(content)
    assert read(content, decimal=cell[1])["x"][1] == 1.234
    assert read(content, decimal=".,"[cell[1] == "."])["x"][1] == 1234


def test_other_columns_and_the_separator_settle_the_decimal_mark(read):
    assert read("x;z\n1.234;0,5\n")["x"][0] == 1234
    assert read("x,y\n1.234,a\n")["x"][0] == 1.234
    with pytest.raises(TableError, match="--decimal"):
        read('x,y\n"1,234",a\n')


@pytest.mark.parametrize(
    "pattern",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%d %b %Y"),
        *("%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00 AM"),
        "%Y-%m-%d 01:30+01:30",
    ],
)
def test_dates(read, pattern):
    days = pd.to_datetime(["2024-02-01", "2024-01-31", "1999-12-05"])
    frame = read("day;y\n" + "".join(f"{day:{pattern}};a\n" for day in days))
    assert frame["day"].tolist() == days.tolist()


def test_day_and_month_are_never_guessed(read):
    content = "day,y\n01/01/2024,a\n01/02/2024,b\n"
    with pytest.raises(TableError, match=r"row 2 .*'01/02/2024'.*--day-first"):
        read(content)
    assert read(content, day_first=True)["day"][1].month == 2
    assert read(content, day_first=False)["day"][1].month == 1
    assert read(content, text=["day"])["day"][1] == "01/02/2024"


def test_text_true_keeps_every_cell_as_written(read):
    frame = read("x,t\n1.50, u \nNA,?\n,v\n", text=True)
    assert frame.to_dict("list") == {"x": ["1.50", "NA", ""], "t": [" u ", "?", "v"]}


def test_quoted_cells_keep_separators_and_line_breaks(read):
    assert read('t,y\n"a,\nb ""c""",1\n5" disk,2\n')["t"].tolist() == ['a,\nb "c"', '5" disk']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,y\n1,u\n\n2,u,9\n3,v\n", "line 4: the row has 3 cells, but the header has 2"),
        ('Title\na,b,y\n1,"x\nz",u\n2,u\n3,4,v\n', "line 5: the row has 2 cells"),
        ('a,y\n1,"u\n2,v\n3,v\n', "line 2: a quote is not closed"),
        ('a,y\n1,u\n2,"v', "line 3: a quote is not closed"),
        ("m,m,m_1,y\n1,2,3,a\n", "More than one column is named 'm'"),
        ("", "is empty"),
        (b"\x7fELF\0\0\1", "not a table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "Cannot read"),
    ],
)
def test_errors_name_the_file_and_the_cause(read, content, message):
    with pytest.raises(TableError, match=message) as raised:
        read(content)
    assert "table.csv" in str(raised.value)


def test_a_wrong_encoding_is_named(read):
    with pytest.raises(TableError, match=r"line 2, is not utf-8 text.*--encoding"):
        read(CLEAN.encode("cp1252"), encoding="utf-8")


def test_a_missing_file_suggests_its_neighbour(saved):
    with pytest.raises(TableError, match=r"no file .*tabel.csv.*Did you mean .*table.csv"):
        read_table(saved(CLEAN).with_name("tabel.csv"))


@pytest.mark.parametrize(
    "flags",
    [{"separator": ";;"}, {"decimal": "x"}, {"encoding": "hex"}, {"header_row": -1}],
)
def test_bad_flags(read, flags):
    with pytest.raises(SpecError):
        read(CLEAN, **flags)


def test_limits(read, monkeypatch):
    with pytest.raises(LimitError, match="columns"):
        read(",".join(f"c{i}" for i in range(names.MAX_COLUMNS + 1)))
    monkeypatch.setattr(delimited, "MAX_LINE_BYTES", 2**20)
    with pytest.raises(LimitError, match="line"):
        read("a" * 2**22)


def test_the_outside_tables_read_as_pandas_reads_them(shared_data):
    paths = sorted((shared_data / "tables").glob("*.csv"))
    assert paths
    for path in paths:
        ours = read_table(path).dropna(axis=1, how="all")
        theirs = pd.read_csv(path, keep_default_na=False, na_values=["", "?"])
        theirs = theirs.dropna(axis=1, how="all")
        assert ours.isna().equals(theirs.isna())
        for name in ours:
            mine, other = (frame[name].dropna().to_numpy() for frame in (ours, theirs))
            assert np.allclose(mine, other) if mine.dtype == float else (mine == other).all()


@pytest.mark.parametrize("price", ["£{}", "{} €", "€{}"])
def test_short_windows_files_keep_their_currency(read, price):
    rows = "".join(f"{price.format(n)},north,yes\r\n" for n in (12, 340, 56))
    frame = read(f"price,zone,y\r\n{rows}".encode("cp1252"))
    assert frame["price"].tolist() == [12, 340, 56]
    assert "read as Windows-1252" in notices(frame)


def test_a_title_as_wide_as_the_table(read):
    frame = read("Sales report,Q1,2024,Confidential\n" + CLEAN)
    assert_frame_equal(frame, read(CLEAN))
    assert "The header is row 2" in notices(frame)


@pytest.mark.parametrize("first", ["Ed,TBD,absent,a", "Ed,<5,<1,c", "Ed,NA,null,c"])
def test_a_first_row_of_strays_is_no_header(read, first):
    assert list(read(f"who,kg,n,y\n{first}\nAl,1,2,a\nBo,3,4,b\nCy,5,6,a\n")) == [
        *("who", "kg", "n", "y")
    ]


@pytest.mark.parametrize("pattern", ["", "*/*/*.parquet"])
def test_partition_folders_are_columns(tmp_path, pattern):
    frame = pd.DataFrame({"kg": [1.5, 2.5, 3.5], "year": [2023, 2024, 2024], "at": [*"ab", "c/d"]})
    frame.to_parquet(tmp_path / "run=1", partition_cols=["year", "at"])
    assert read_table(tmp_path / "run=1" / pattern).to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("units", ["-,kg,-,-", ",-,-,"])
def test_a_dash_stands_for_no_unit(read, units):
    assert_frame_equal(read(f"{HEADER}\n{units}\n{BODY}"), read(CLEAN))


def test_a_first_row_of_rare_levels_stays_data(read):
    frame = read("name,dept,role\nAnn,Board,CEO\n" + "Bo,Sales,Rep\nCy,IT,Dev\n" * 10)
    assert list(frame) == ["name", "dept", "role"]
    assert "--header-row 2" in notices(frame)


def test_a_level_that_spells_a_unit_is_data(read):
    assert len(read("sex,age\nm,-\nf,30\nm,55\n")) == 3
