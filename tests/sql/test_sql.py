from itertools import product

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import LimitError, SpecError
from roughbayes.export.sql import dialect, scores, summing

BAYES = ["naive", "augmented", "weighted"]


def check(database, model, rows, types=None):
    """The query keeps the table, and adds what the library predicts."""
    database.load(rows, types=types)
    result = database.select(model.to_sql("data", database.dialect))
    expected = model.predict_table(rows)
    assert list(result.columns[: rows.shape[1]]) == list(rows.columns)
    np.testing.assert_allclose(result.iloc[:, -1], expected["probability"], rtol=0, atol=1e-9)
    assert result.iloc[:, -2].tolist() == expected["prediction"].tolist()
    return result


def hidden(table, share):
    return table.mask(np.random.default_rng(0).random(table.shape) < share)


def telling(values, blank=False, **keywords):
    """A model in which each of these values of `x` gives a probability of its own."""
    values = [*values, *[None] * blank]
    cells = [value for value in values for _ in range(40)]
    decisions = [row < 40 * n / len(values) for n in range(len(values)) for row in range(40)]
    table = pd.DataFrame({"x": cells, "y": np.where(decisions, "yes", "no")})
    return rb.fit(table, "y", bayes="naive", rules="none", columns={"x": keywords})


def column(cells, dtype=None):
    return pd.DataFrame({"x": pd.Series(cells, dtype=dtype)})


@pytest.mark.parametrize("bayes", BAYES)
def test_whole_and_partly_known_rows(database, penguins, bayes):
    model = rb.fit(penguins, "species", bayes=bayes)
    rows = pd.concat([hidden(penguins[::3], share) for share in (0, 0.3, 0.8)])
    result = check(database, model, rows)
    assert list(result.columns[-2:]) == ["prediction", "probability"]


def test_class_names_and_the_studys_ties(database, study, study_spec):
    model = rb.fit(study, spec=study_spec)
    names = product(*(attribute.labels for attribute in model.scheme.attributes))
    rows = pd.DataFrame(names, columns=model.scheme.names)[::7]
    assert (model.predict_table(rows)["note"] == "tie").sum() > 20
    check(database, model, rows)


def test_values_on_a_cut_and_beside_it(database):
    cuts = [-1e300, -2.5, 0, 0.1, 0.3, 0.30000000000000004, 39.1, 1e22]
    model = telling([-2e300, *cuts], cuts=cuts, blank=True)
    values = [*cuts, *np.nextafter(cuts, -np.inf), *np.nextafter(cuts, np.inf)]
    check(database, model, column([*values, np.inf, -np.inf, np.nan]))
    check(database, model, column([-3, 0, 39, 40]))
    check(database, model, column([0.1, 0.09, 39.1, -2.5]), {"x": "DECIMAL(6, 2)"})
    check(database, model, column([True, False]))


def test_values_on_cuts_of_many_decimals(database):
    cuts = np.arange(1, 20_000) / 1e6
    if database.dialect == "sqlite":
        read = database.select("VALUES " + ", ".join(f"({cut})" for cut in cuts)).iloc[:, 0]
        cuts = np.union1d(cuts[read != cuts], cuts[:1])
    check(database, telling([0, *cuts[:20]], cuts=cuts[:20].tolist()), column(cuts[:20]))


def test_numbers_and_blanks_as_text(database):
    model = telling([1, 5, 20.5], cuts=[2, 10], labels=["Low", "Average", "High"], blank=True)
    assert model.scheme.attributes[0].blank_is_level
    cells = ["1", " 2 ", "+9.99", "1e1", "-inf", "Infinity", "High", "low", "blank", None]
    check(database, model, column([*cells, "", " ", "?", "NA", "n/a", "NaN", "#DIV/0!", "-"]))


def test_nan_is_blank(database):
    for model in (telling([1.5, 5.5], cuts=[2], blank=True), telling(["a", "b"], blank=True)):
        database.load(column([0.0]))
        nan = "NULL" if database.dialect == "sqlite" else "CAST('NaN' AS FLOAT8)"
        database.execute(f"UPDATE data SET x = {nan}")
        result = database.select(model.to_sql("data", database.dialect))
        expected = model.predict_table(column([np.nan]))
        assert result["probability"][0] == pytest.approx(expected["probability"][0])


@pytest.mark.parametrize("bayes", BAYES)
def test_a_cell_that_cannot_be_read_gives_null_and_never_a_guess(database, penguins, bayes):
    model = rb.fit(penguins, "species", bayes=bayes)
    rows = penguins[:5].assign(bill_length_mm=["12..5", "$40", "39,1", "long", "39.1"])
    database.load(rows)
    result = database.select(model.to_sql("data", database.dialect))
    for name in ("prediction", "probability"):
        assert result[name].isna().tolist() == [True, True, True, True, False]


def test_what_training_settled_about_text_holds(database):
    table = pd.DataFrame({"x": ["1,5", "2,25", "1.234,5", "2.000,5"] * 20 + ["lots"]})
    model = rb.fit(
        table.assign(y=table["x"].str.len() > 4), "y", columns={"x": {"kind": "numeric"}}
    )
    check(database, model, column(["many", "1,5", "1.500"]))
    check(database, model, column([1.234]))
    database.load(column(["1.5"]))
    assert database.select(model.to_sql("data", database.dialect))["prediction"].isna().all()


def test_spellings_of_levels(database):
    levels = ["Yes", "New York", "Été", "Москва", "Straße", "NA"]
    cells = ["yes ", "YES", " new \t york", "NEW\xa0YORK", "ÉTÉ", "été", "E\u0301te\u0301"]
    cells += ["МОСКВА", "москва", "STRASSE", "straße", "na", "Paris", "", " ? ", None, "nan"]
    for blank in (False, True):
        check(database, telling(levels, blank), column([*levels, *cells, "blank"]))


def test_levels_that_spell_numbers(database):
    as_text = column(["7", "007", "07", "7.0", "12", "012", "12.0", "0042", "42", "1", "true", "x"])
    as_numbers = column([7, 12, 42, 1, 0, 99])
    for levels in (["007", "7", "12", "0042"], [1, 7, 12], [0.5, 7.0], [False, True]):
        model = telling(levels, kind="nominal")
        for rows in (as_text, as_numbers, as_numbers / 2, column([True, False])):
            check(database, model, rows)


def test_pooled_and_merged_levels(database):
    random = np.random.default_rng(0)
    cities = [f"city {number}" for number in random.zipf(1.3, 3000) % 900]
    table = pd.DataFrame({"city": cities, "hue": random.choice(["red", "pink", "blue"], 3000)})
    table["y"] = (table["city"].str.len() + (table["hue"] == "blue")) % 2
    columns = {"hue": {"merge": {"warm": ["red", "pink"]}}, "city": {"kind": "nominal"}}
    model = rb.fit(table, "y", bayes="naive", rules="none", columns=columns)
    assert model.scheme.attributes[0].labels[-1] == "(rare levels)"
    new = pd.DataFrame({"city": ["city 901", "(rare levels)"], "hue": ["warm", "green"], "y": 0})
    check(
        database, model, pd.concat([table[:300], table[:300].map(str).map(str.upper), new]).map(str)
    )


def test_dates_in_any_time_zone(database):
    if database.dialect != "sqlite":
        database.execute("SET TimeZone = 'Asia/Tokyo'")
    if database.dialect == "postgres":
        database.execute("SET DateStyle = 'German'")
    days = pd.to_datetime(["1960-01-01", "2024-02-29", "2024-03-01"])
    model = telling(days, cuts=[day.date() for day in days[1:]], blank=True)
    moments = days.append(days - pd.Timedelta(1, "us")).append(pd.DatetimeIndex([None]))
    check(database, model, column(moments))
    check(database, model, column(moments.tz_localize("America/Lima")))
    check(database, model, column(days), {"x": "DATE"})
    texts = ["2024-02-29", "2024-02-29T23:59", "2024-03-01T01:00:00+02:00", "2024-03-01T00:00:00Z"]
    check(database, model, column([*texts, "2024-02-29 22:00:00.5-02:00", "", "NaT"]))


@pytest.mark.parametrize("labels", [[-1, 3], [False, True], [0.5, 1.5], ["007", "it's"]])
def test_predictions_keep_the_labels_type(database, labels):
    table = pd.DataFrame({"x": ["a", "b"] * 10, "y": labels * 10})
    model = rb.fit(table, "y", columns={"y": {"kind": "nominal"}})
    result = check(database, model, table[["x"]])
    is_number = database.dialect == "sqlite" and labels == [False, True]
    assert type(result["prediction"].tolist()[0]) is (int if is_number else type(labels[0]))


def test_hostile_names_and_levels_stay_text(database):
    texts = ["O'Neil", 'say "hi"', "a\\", "\\'; DROP TABLE data; --", "{1,2}", "%s ? $1 :x", "a\nb"]
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.choice(texts, (80, len(texts))), columns=texts)
    table["/* y"] = table[texts[0]]
    check(database, rb.fit(table, "/* y", bayes="augmented"), table)


def test_columns_named_like_the_results_or_the_working_values(database):
    names = ["Prediction", "c0", "x1", "k", "kept", "winner", "scored", "key", "value", dialect.ROW]
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.choice(["a", "b", "c"], (40, len(names))), columns=names)
    model = rb.fit(table, "value", bayes="augmented")
    result = check(database, model, hidden(table, 0.2).assign(probability=2.0, chance=1))
    assert list(result.columns[-2:]) == ["prediction_2", "probability"]
    assert set(result.iloc[:, -4]) == {2}


def test_qualified_and_quoted_table_names(database):
    create = "ATTACH ':memory:' AS" if database.dialect == "sqlite" else "CREATE SCHEMA"
    database.execute(f'{create} "my data"')
    database.load(column(["a", "b"]), '"my data"."v1.""2"""')
    query = telling(["a", "b"]).to_sql('my data."v1.""2"""', database.dialect)
    assert database.select(f"SELECT x FROM ({query}) AS inner_query")["x"].tolist() == ["a", "b"]


@pytest.mark.parametrize("bayes", ["naive", "augmented"])
def test_overwhelming_evidence_does_not_underflow(database, bayes):
    table = pd.DataFrame({f"x{number}": ["a", "b"] * 50 for number in range(45)})
    model = rb.fit(table.assign(y=table["x0"]), "y", bayes=bayes, rules="none", m=1e-9)
    rows = hidden(table[:6], 0.3)
    check(database, model, pd.concat([rows, rows.assign(x0=None, x1="a")]))


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_more_terms_than_sqlites_expression_depth_in_a_utf16_database(database):
    database.execute("PRAGMA encoding = 'UTF-16'")
    cells = np.random.default_rng(0).choice(["a", "b"], (20, 1010))
    table = pd.DataFrame(cells).add_prefix("x")
    check(database, rb.fit(table, "x0", bayes="naive", rules="none"), table)


def test_bad_requests_and_limits_get_a_clear_error(penguins, monkeypatch):
    model = rb.fit(penguins, "species", bayes="augmented")
    with pytest.raises(SpecError, match="Did you mean 'duckdb'"):
        model.to_sql(dialect="duckbd")
    for name in ("", "a..b", '"a', "a."):
        with pytest.raises(SpecError, match="not a table name"):
            model.to_sql(name)
    limits = {
        dialect: "MOST_WORKING_COLUMNS",
        summing: "MOST_NETWORK_DEPTH",
        scores: "MOST_NUMBERS",
    }
    for module, limit in limits.items():
        monkeypatch.setattr(module, limit, 1)
        with pytest.raises(LimitError, match=r"limit (in SQL )?is 1\."):
            model.to_sql()
        monkeypatch.undo()


def test_blanks_are_not_pooled(database):
    codes = [n % 5 for n in range(200)] + list(range(100, 160))
    table = pd.DataFrame({"x": codes, "y": [code in (1, 2) or code > 110 for code in codes]})
    model = rb.fit(table, "y", bayes="naive", rules="none", columns={"x": {"kind": "nominal"}})
    check(database, model, column(["1", "120", "999", "NA", "", "?", None]))
    check(database, model, column([1, 120, 999, np.nan]))


def test_times_and_durations(database):
    spans = pd.to_timedelta([-90, -10, 0, 570, 571.5, 1440, 1500, 4320], "min")
    model = telling(spans, alpha=1)
    texts = [*map(str, spans), "09:30", "9:31:30", "-01:30", "1 day, 1:00:00", ""]
    for cells in (texts, ["3 days", "0 days"], ["90", "34200"]):
        check(database, model, column(cells))
    if database.dialect == "duckdb":
        check(database, model, column(spans), {"x": "INTERVAL"})


def test_strays_are_blank_where_training_had_them(database):
    model = telling([*map(str, range(0, 40, 2)), "<5", "soon"])
    check(database, model, column(["<5", "> 90", "TBD", "6"]))
