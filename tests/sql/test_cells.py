"""A query reads cells by the formats that training settled, as the library does."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


def telling(cells, **keywords):
    """A model in which each of these cells of `x` gives a probability of its own."""
    rows = [(cell, row < 30 * n / len(cells)) for n, cell in enumerate(cells) for row in range(30)]
    table = pd.DataFrame(rows, columns=["x", "y"])
    return rb.fit(table, "y", bayes="naive", rules="none", columns={"x": keywords})


def chances(database, model, rows, types=None):
    database.load(
        rows if isinstance(rows, pd.DataFrame) else pd.DataFrame({"x": rows}), types=types
    )
    return database.select(model.to_sql("data", database.dialect))["probability"].astype(float)


def agree(database, model, rows, types=None, meant=None):
    meant = rows if meant is None else meant
    expected = model.predict_table(meant if isinstance(meant, pd.DataFrame) else {"x": meant})
    np.testing.assert_allclose(chances(database, model, rows, types), expected["probability"])
    assert expected["probability"].nunique() > 1


STYLES = {
    "comma": (["1.234,5", "-2,25", "7", "1.000", "0,5"], ["2.5", "1,2,3", "12.34,5"]),
    "point": (["1,234.5", "1,000", "12,34,567", "1.234", "1'500"], ["2,5", "1,2345"]),
    "accounts": (["$(1,250.00)", "$ -", "10.50-", "-$5", "USD 40", "$3.25"], ["€5"]),
    "shares": (["7%", "35.5 %", "0.9", "-2%"], ["3 kg"]),
    "weights": (["40 kg", "4.5kg", "70", "−3 Kg"], ["500 g"]),
    "bounds": (["<0.5", "0.5", "30", ">30", "≥ 40", "50+"], ["<", "1,234"]),
    "day first": (["01/12/2024", "31.1.2024", "13-02-24 9:30", "2024-06-01"], ["05/13/2024"]),
    "month first": (["03/13/50", "7/20/94", "1/2/2001 12:30 AM", "1/2/2001 1:30 pm"], ["2/30/94"]),
    "named": (["31 Jan 2024", "June 5, 2024", "02-Mar-23", "Sep 2022", "2021/3/4"], ["1/2/2024"]),
    "packed": (["27jul2021", "01JAN2021:10:11:12", "2021 FEB", "9/22/20, 1:25\u202fAM"], ["1jan"]),
    "whole prices": (["120,-", "1.200,–", "19,90", "-5,--", "7,50-"], ["1,-5"]),
    "exponents": (["6,37E+04", "1,5E-02", "2,5"], ["1,2,3E4"]),
    "reais": (["R$ 123,45", "R$ 1.000,00", "-R$ 5,00"], ["€5"]),
    "race": (["58:30", "41:02", "1:00:05", "1:12:00"], ["soon"]),
    "serials": (["2023-01-01", "45123", "2024-02-02", "45500"], ["12"]),
    "times": (["9:30 pm", "12:10 am", "12:10 PM", "07:15"], ["noon"]),
}


@pytest.mark.parametrize(("cells", "odd"), STYLES.values(), ids=STYLES)
def test_styled_text_is_read_and_an_odd_cell_is_null(database, cells, odd):
    kind = "date" if any("202" in cell or "2001" in cell for cell in cells) else "numeric"
    model = telling(cells, kind=kind, alpha=1)
    assert model.scheme.attributes[0].n_classes == len(cells)
    found = chances(database, model, [*cells, "NA", *odd])
    expected = model.predict_table({"x": [*cells, "NA"]})["probability"]
    np.testing.assert_allclose(found, [*expected, *[np.nan] * len(odd)])


def test_truths_for_zeros_and_ones_and_nulls_as_text(database):
    agree(database, telling([0, 1]), ["t", "f", "Yes", "0"])
    agree(database, telling(["a", "b", None]), ["a", "\\N", "NULL", "NA", "b"])


def test_blank_markers_and_special_values(database):
    model = telling([1, 5, 999, -9, -8], blanks=[999, "unk"], special=[-9, -8], cuts=[3])
    agree(database, model, [1, 5, 999, -9, -8, 1000, np.nan])
    agree(database, model, ["1", "999.0", " unk", "-9", "5"])
    agree(
        database, telling(["a", "b", "c", "999"], blanks=["c", 999]), ["a", "b", "c", " c", "999"]
    )


def test_the_parts_of_a_date(database):
    if database.dialect != "sqlite":
        database.execute("SET TimeZone = 'Asia/Tokyo'")
    random = np.random.default_rng(0)
    days = pd.Timestamp("1969-01-01") + pd.to_timedelta(random.integers(0, 17_000, 900), "h")
    odds = 1 * (days.month > 9) + (days.day_of_week > 4) + (days.hour < 6)
    model = rb.fit({"x": days, "y": random.random(900) * 2 < odds}, "y", bayes="naive")
    assert len(model.scheme.names) == 4
    agree(database, model, [*days[:100], pd.NaT])
    agree(database, model, ["2024-12-31 23:30", "", model.scheme.attributes[0].labels[0]])


@pytest.mark.parametrize("levels", [("no", "yes"), ("f", "t"), ("N", "Y")])
def test_words_that_the_database_holds_as_booleans(database, levels):
    agree(database, telling(levels), [False, True], meant=list(levels))


def test_float32(database):
    values = np.float32([0.1, 0.7, 2.3])
    agree(database, telling(values, kind="nominal"), values, {"x": "REAL"})
    agree(database, telling(values, cuts=[0.7, 2.3]), values, {"x": "REAL"})


def test_a_cell_that_cannot_be_cast_spoils_its_own_row_alone(database):
    model = telling(pd.to_datetime(["2020-01-01", "2021-01-01"]))
    bad = ["0000-00-00", "2021-02-30", "2100-02-29", "2021-13-01", "2021-01-01 29:00"]
    assert chances(database, model, ["2020-02-29", *bad]).isna().tolist() == [False] + [True] * 5
    agree(database, telling(["12E456", "A1", "7"]), ["12E456", "A1", "1e-999", "9" * 400])
    agree(database, telling([1, 5], cuts=[3]), ["1e999", "1e-999", "2"])


def test_offsets(database):
    model = telling(pd.date_range("2024-01-01", periods=4, freq="2h"), alpha=1)
    zones = ["+00", "+0200", "-02", "-0130", " +02:00", " UTC", "Z", ".5+02"]
    agree(database, model, [f"2024-01-01 02:30:00{zone}" for zone in zones])


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_money(database):
    agree(database, telling([-5, 1000, 2000], cuts=[0, 1500]), [-5, 1234.5, 2000], {"x": "MONEY"})


@pytest.mark.parametrize("database", ["duckdb", "postgres"], indirect=True)
def test_intervals_with_months(database):
    model, meant = telling(pd.to_timedelta([1, 33, 400], "D"), alpha=1), [33, 425]
    texts = ["1 month 3 days", "1 year 2 months"]
    agree(database, model, texts, {"x": "INTERVAL"}, pd.to_timedelta(meant, "D"))


def test_a_heading_with_more_spaces_is_found_under_either_name(database, saved):
    path = saved('net  kg ,"a ""b"" ",y\n' + "1.5,u,low\n8.5,v,high\n1.5,v,low\n" * 9)
    model = rb.fit(rb.read_table(path), "y")
    for rows in (pd.read_csv(path), rb.read_table(path)):
        agree(database, model, rows, meant=rb.read_table(path))
        assert database.select(model.to_sql("data", database.dialect)).shape[1] == 6
