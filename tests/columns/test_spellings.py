"""The values that `read_table` and `fit` make of the cells of a file."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import roughbayes as rb
from roughbayes.columns.settling import first_year
from roughbayes.errors import TableError
from roughbayes.reading import raw, text
from roughbayes.system.rows import open_rows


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
        (["$(1,250.00)", " $ -   ", "10.50-", "$3.25"], [-1250, 0, -10.5, 3.25]),
        (["120,-", "1.200,–", "19,90", "7,50-"], [120, 1200, 19.9, -7.5]),
        (["CHF 120.-", "80.-- CHF", "19.90"], [120, 80, 19.9]),
        (["R$ 123,45", "-R$ 1.000,00"], [123.45, -1000]),
        (["12.3 mg/dL", "90 mg/dL"], [12.3, 90]),
        (["<0.5", "0.5", "12.25", ">30"], [0.4, 0.5, 12.25, 31]),
        ([":", "1.5", *[":"] * 30, "2"], [np.nan, 1.5, *[np.nan] * 30, 2]),
        (
            ["1.5", "1.50", *(str(n / 10) for n in range(11, 60))] * 3,
            [1.5, 1.5, *np.arange(11, 60) / 10] * 3,
        ),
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
        ["12E456", "13E001"],
        ["250.1", "250.10"],
        ["250.1", "250.10", "401.9"] * 3,
        [f"{code}.{end}" for code in range(100, 900, 37) for end in ("1", "10", "9")] * 4,
        ["2007-08", "2008-09", "2009-10", "2010-11", "2011-12", "2012-13"],
        ["0", "1", "2", "3+"] * 5,
    ],
)
def test_text_stays_text(read, cells):
    assert read("x,y\n" + "".join(f"{cell},a\n" for cell in cells))["x"].tolist() == cells


def test_a_question_mark_and_an_empty_cell_are_blank_in_text(read):
    assert read("x,y\nu,a\n?,a\n,a\n")["x"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("null", "number", "is_blank"),
    [("\\N", "1", True), ("NULL", "NULL", True), ("NULL", "", False)],
)
def test_a_databases_null_is_blank_in_text(read, null, number, is_blank):
    frame = read(f"city,n\nRome,2\n{null},{number}\nOslo,3\n")
    assert frame["city"].isna().tolist() == [False, is_blank, False]


@pytest.mark.parametrize(
    ("words", "kind"), [(["Refused", "Don't know"], "numeric"), (["small", "large"], "nominal")]
)
def test_non_answers_among_numbers_are_blank_in_any_share(words, kind):
    table = {"x": [*map(str, range(20, 50)), *words * 10] * 4, "y": ["a", "b"] * 100}
    assert rb.ordered_system(table, "y").scheme.columns[0].kind == kind


def test_spellings_that_merge_into_a_constant_get_a_notice():
    table = {"gene": ["AA", "Aa", "aa", "AA"], "x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}
    assert {"constant", "spellings"} <= {own.kind for own in rb.ordered_system(table, "y").notices}


def test_thousands_beside_smaller_whole_numbers(read):
    frame = read('state,n\nAL,"19,582"\nAK,"2,705"\nPH,472\n')
    assert frame["n"].tolist() == [19_582, 2705, 472]
    assert [notice.kind for notice in frame.attrs["notices"]] == ["thousands"]
    assert read('state,n\nAL,"19,582"\nAK,"2,705"\nPH,472\n', decimal=",")["n"][0] == 19.582
    with pytest.raises(TableError, match="--decimal"):
        read('state,n\nAL,"19,582"\nAK,"2,705"\n')


@pytest.mark.parametrize("pattern", ["%m/%d/%Y", "%d/%m/%y"])
def test_the_first_days_of_over_twelve_months(read, pattern):
    days = pd.date_range("1995-01-01", periods=13, freq="MS")
    rows = [f"{day:{pattern}},a\n" for day in days]
    assert read("day,y\n" + "".join(rows))["day"].tolist() == days.tolist()
    with pytest.raises(TableError, match="--day-first"):
        read("day,y\n" + "".join(rows[:12]))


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
        *("%Y-%m-%d 01:30+01:30", "%d%b%Y:00:00:00", "%Y/%m/%d 2:00:00 AM GMT+2"),
        *("%b-%d-%Y", "%d. %m. %Y", "%Y年%m月%d日", "%Y%m%dT000000", "%B %d, %Y at 12:00 a. m."),
        *("%d-%b-%y 12.00.00.000000 AM", "%a %b %d 00:00:00 +0000 %Y", "%Y-%m-%d 01:00 CET"),
    ],
)
def test_dates(read, pattern):
    days = pd.to_datetime(["2024-02-01", "2024-01-31", "1999-12-05"])
    frame = read("day;y\n" + "".join(f"{day:{pattern}};a\n" for day in days))
    assert frame["day"].tolist() == days.tolist()


def test_a_year_of_two_digits_that_may_come_first_is_never_guessed(read):
    days = pd.date_range("2020-01-01", "2022-06-01", freq="4D")
    content = "day,y\n" + "".join(f"{day:%y/%m/%d},a\n" for day in days)
    with pytest.raises(TableError, match="year may come first"):
        read(content)
    assert read(content, day_first=True)["day"][0] == pd.Timestamp("2001-01-20")
    assert read("day,y\n" + "".join(f"{day:%d/%m/%y},a\n" for day in days))["day"][0] == days[0]


@pytest.mark.parametrize(
    ("cells", "low", "high"),
    [(["58:30", "41:02", "1:00:05"], 2462, 3605), (["09:30", "08:15:30"], 29_730, 34_200)],
)
def test_a_time_of_two_parts_is_in_minutes_only_if_it_cannot_be_in_hours(cells, low, high):
    column = rb.fit({"x": cells * 2, "y": ["a", "b"] * len(cells)}, "y").scheme.columns[0]
    assert (column.low, column.high) == (low, high)
    assert column.read_one(column.show(3000)) == 3000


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


def test_a_list_beside_a_number_says_nothing_of_its_decimal_mark(read):
    assert read('sizes,v\n"4,7",1.076\n"3,12",2.125\n')["v"].tolist() == [1.076, 2.125]


def test_years_of_two_digits_break_at_their_widest_gap(read):
    frame = read("born,y\n03/13/50,a\n02/29/68,a\n07/20/94,b\n")
    assert frame["born"].astype(str).tolist() == ["1950-03-13", "1968-02-29", "1994-07-20"]
    assert "1950 to 1994" in " ".join(frame.attrs["notices"])
    for years in ([1950, 1994], [1998, 2003], [2024, 2031], [1931, 1960], [*range(1927, 2027)]):
        first = first_year({year % 100 for year in years}, today=2026)
        assert first <= min(years) < max(years) < first + 100


def test_a_number_among_a_workbooks_dates_is_a_date(tmp_path):
    days = [datetime(2023, 7, 1), 45123, 45124.5, "2023-08-01"]
    pd.DataFrame({"day": days, "n": [1, 2, 3, 4]}).to_excel(tmp_path / "a.xlsx", index=False)
    assert rb.read_table(tmp_path / "a.xlsx")["day"].tolist()[1:3] == [
        pd.Timestamp("2023-07-16"),
        pd.Timestamp("2023-07-17 12:00"),
    ]


def test_one_word_among_many_numbers_is_a_blank_in_any_share(schema_of):
    cells = [str(n // 3 % 50) if n % 3 == 0 else "k.A." for n in range(300)]
    assert schema_of({"x": cells, "y": [*"ab"] * 150}).columns[0].high == 49


@pytest.mark.parametrize(
    "labels", [("5%", "10%"), ("$5", "$20"), ("(1)", "(2)"), ("3.9", "3.10"), ("Jan-24", "Feb-24")]
)
def test_a_decision_keeps_the_users_own_labels(saved, labels):
    path = saved("x,y\n" + f"u,{labels[0]}\nv,{labels[1]}\n" * 10)
    for table in (path, rb.read_table(path), pd.read_csv(path, dtype=str)):
        model = rb.fit(table, "y")
        assert model.predict({"x": ["u", "v"]}).tolist() == list(labels)
        assert model.n_rows == 20


def test_a_decision_is_blank_where_it_is_written_as_the_files_blanks_are(saved):
    rows = "1.5,male\n0.5,female\n" * 9
    path = saved(f"mass,sex\n{rows}NA,NA\n0.7,NA\n")
    for table in (path, rb.read_table(path)):
        model = rb.fit(table, "sex")
        assert (model.scheme.decision.labels, model.n_rows) == (("female", "male"), 18)
    assert "NA" in rb.fit(saved(f"mass,sex\n{rows},NA\n0.7,NA\n")).scheme.decision.labels


@pytest.fixture
def in_small_pieces(monkeypatch):
    def begin():
        monkeypatch.setattr(text, "BLOCK_BYTES", 600)
        monkeypatch.setattr(raw, "HELD_BYTES", 0)

    return begin


def test_streaming_gives_what_loading_gives(saved, schema_of, in_small_pieces):
    rows = [
        f"{n % 40};{n % 9 + 1}.250;{n % 7};0{n % 9 + 1}/02/2024;{'uv'[n % 2]}" for n in range(90)
    ]
    path = saved("\n".join(["n;kg;code;day;y", *rows, "NA;0,5;007;31/01/2024;u"]))
    whole = rb.read_table(path)  # the last row settles each column
    assert whole.iloc[0].tolist() == [0, 1250, "0", pd.Timestamp("2024-02-01"), "u"]
    in_small_pieces()
    chunks = list(rb.open_table(path).chunks())
    assert len(chunks) > 2
    assert_frame_equal(pd.concat(chunks), whole)
    assert schema_of(path) == schema_of(rb.open_table(path, on_cluster=True)) == schema_of(whole)


NUMBERS = [
    repr,
    lambda x: f"{x:,.2f}",
    lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")),
    lambda x: f"${x:,.2f}" if x >= 0 else f"$({-x:,.2f})",
    lambda x: f" {x:.2f} kg".replace(".", ","),
]
DAYS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y-%m-%dT%H:%M:%S"]


@pytest.mark.parametrize("seed", range(6))
def test_any_spelling_format_order_and_chunks_give_the_same_model(tmp_path, in_small_pieces, seed):
    random = np.random.default_rng(seed)
    x = (random.normal(size=150) * 2000).round(2)
    day = pd.Timestamp("1995-01-01") + pd.to_timedelta(random.integers(0, 4000, 150), "D")
    town = random.choice(["Zürich", "Plzeň", "Bath"], 150)
    y = np.where(x / 2000 + (town == "Bath") + random.normal(size=150) > 0.3, "yes", "no")
    clean = pd.DataFrame(
        {"x": np.where(random.random(150) < 0.1, np.nan, x), "day": day, "town": town, "y": y}
    )
    blank = random.choice(["", "?", "NA", ":"])
    written = clean.assign(
        x=[blank if own != own else NUMBERS[seed % 5](own) for own in clean["x"]],
        day=day.strftime(DAYS[(seed + 2) % 5]),
    )
    shuffled = written.sample(frac=1, random_state=seed).sample(frac=1, random_state=seed, axis=1)
    path = tmp_path / f"table.{['csv', 'csv', 'csv.gz', 'parquet', 'jsonl', 'xlsx'][seed]}"
    if seed < 3:
        shuffled.to_csv(path, sep=",;\t"[seed], index=False)
    elif seed == 4:
        shuffled.to_json(path, orient="records", lines=True)
    else:
        (shuffled.to_parquet if seed == 3 else shuffled.to_excel)(path, index=False)
    expected = rb.fit(clean, "y")
    in_small_pieces()
    model = rb.fit(path, "y")
    assert str(model.rules) == str(expected.rules)
    for rows in (clean, written):
        np.testing.assert_allclose(
            model.predict_proba(rows), expected.predict_proba(clean), atol=1e-6
        )


def test_the_outside_tables_read_as_pandas_reads_them(shared_data):
    for path in sorted((shared_data / "tables").glob("*.csv"))[::4]:
        ours = rb.read_table(path)
        theirs = pd.read_csv(path, na_values=["?", ""], keep_default_na=False)
        for name in ours.select_dtypes("number"):
            np.testing.assert_allclose(ours[name], theirs[name], err_msg=f"{path.name} {name}")


@pytest.mark.parametrize("first", ["2.5", "2"])
def test_a_streamed_file_is_settled_as_a_whole(saved, in_small_pieces, first):
    model = rb.fit(saved("x,t,y\n" + "1.5,u,low\n8.5,v,high\n" * 20, "train.csv"), "y")
    path = saved(f"x;t\n{first};\n" + "3;\n" * 600 + "8,5;v\n9,5;v\n")
    in_small_pieces()
    if first == "2.5":
        with pytest.raises(TableError, match=r"row 602 of .*'8,5' has a decimal comma"):
            model.predict(path)
    else:
        rows = open_rows(model.scheme, path)
        assert (rows.load()["x"].iloc[-1], rows.absent) == (9.5, [])
