"""A model reads later tables as it read the one that it learned from."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.columns.column import Column
from roughbayes.errors import SpecError, TableError
from roughbayes.system.rows import open_rows


def csv(cells, separator=","):
    """The later half of the cells are `high`."""
    rows = [(cell, "low" if 2 * at < len(cells) else "high") for at, cell in enumerate(cells)]
    return "".join(f"{x}{separator}{y}\n" for x, y in [("x", "y"), *rows])


@pytest.fixture
def trained(saved, tmp_path):
    def train(cells, separator=",", **keywords):
        rb.fit(saved(csv(cells, separator), "train.csv"), "y", **keywords).save(tmp_path / "m.json")
        return rb.load(tmp_path / "m.json")

    return train


def said(model, rows):
    return model.predict(rows).tolist()


def test_truths_stand_for_the_zeros_and_ones_of_training(trained, saved):
    model = trained([0] * 20 + [1] * 20)
    assert said(model, saved("x,z\nf,u\nTrue,u\nno,u\n")) == ["low", "high", "low"]
    assert said(model, {"x": "t"}) == ["high"]
    with pytest.raises(TableError, match="'t' is not a number"):
        trained(range(40)).predict({"x": "t"})


def test_a_databases_null_is_a_blank_and_no_new_level(trained, saved):
    model = trained([*"ab" * 10, *[""] * 20])
    assert said(model, saved("x,z\n\\N,u\nNULL,u\na,u\n")) == ["high", "high", "low"]


def test_a_point_that_may_be_between_thousands_is_not_guessed_later(trained, saved):
    model = trained(range(0, 9000, 100), ";")
    with pytest.raises(TableError, match=r"'8\.500' is ambiguous.*--decimal"):
        model.predict(saved("x;z\n8.500;u\n950;u\n"))
    assert said(model, saved("x;z\n8.500;u\n950,5;u\n10,5;u\n")) == ["high", "low", "low"]
    assert said(model, saved("x,z\n8.500,u\n")) == ["low"]


@pytest.mark.parametrize("n_copies", [1, 10])
@pytest.mark.parametrize("as_file", [False, True])
def test_a_cell_that_passes_for_blank_is_noted_on_its_row(trained, saved, n_copies, as_file):
    model, cells = trained(["tbd", *range(40)]), ["12 CR", "NA", "3", "2024-01-01"] * n_copies
    notes = model.predict_table(saved(csv(cells)) if as_file else {"x": cells})["note"]
    is_noted = notes.str.contains("x cannot be read").tolist()
    assert is_noted == [True, False, False, True] * n_copies


@pytest.mark.parametrize("stray", [[], ["TBD"]])
def test_the_decimal_mark_is_remembered(trained, saved, stray):
    model = trained(["1,125", *stray, *(f"{n * 100},5" for n in range(1, 40))], ";")
    assert model.scheme.attributes[0].column.low == 1.125
    assert said(model, {"x": "3.500"}) == said(model, saved("x;z\n3.500;u\n")) == ["high"]
    assert said(model, saved("x;z\n3.500;u\n2.5;u\n0.75;u\n")) == ["low"] * 3
    with pytest.raises(TableError, match=r"row 2 of .*table.csv: '2\.5' has a decimal point"):
        model.predict(saved("x;z\n3.500;u\n2.5;u\n"))
    with pytest.raises(TableError, match="ambiguous"):
        model.predict(saved("x,z\n3.500,u\n"))


def test_the_order_of_dates_is_remembered(trained, saved):
    model = trained(pd.date_range("2024-01-01", periods=60, freq="6D").strftime("%d/%m/%Y"))
    assert said(model, {"x": "01/11/2024"}) == said(model, saved("x\n01/11/2024\n")) == ["high"]
    assert (
        said(model, saved("x,us\n01/11/2024,01/31/2024\n01/11/2024,02/28/2024\n")) == ["high"] * 2
    )
    for odd in (["01/31/2024"], ["01/31/2024", "01/30/2024", "31/01/2024"]):
        with pytest.raises(TableError, match="row 2: '01/31/2024' has the month first"):
            model.predict({"x": ["01/11/2024", *odd]})
    later = open_rows(model.scheme, saved("x\n01/11/2024\n01/31/2024\n01/30/2024\n"))
    assert said(model, later) == ["low"] * 3
    assert [notice.kind for notice in later.notices] == ["month_first"]


def test_another_unit_is_refused(trained, saved):
    model = trained([f"{n * 2} kg" for n in range(40)])
    assert said(model, {"x": "70kg"}) == said(model, {"x": 70}) == ["high"]
    for rows in ({"x": "30 g"}, saved("x\n30 g\n")):
        with pytest.raises(TableError, match=r"in g here, but .* in kg"):
            model.predict(rows)


def test_a_percentage_is_the_share_that_a_workbook_holds(trained, saved, tmp_path):
    shares = np.arange(40) / 50
    pd.DataFrame({"x": shares}).to_excel(tmp_path / "rows.xlsx", index=False)
    written, expected = [f"{share:.0%}" for share in shares], ["low"] * 20 + ["high"] * 20
    assert said(trained(written), tmp_path / "rows.xlsx") == expected
    assert said(trained(shares), saved(csv(written))) == expected
    with pytest.raises(TableError, match=r"35% is read as 0\.35"):
        trained(range(0, 80, 2)).predict({"x": "35%"})
    answers = [trained(written).predict_table(saved(text)) for text in ("x\n20\n", "x\n20\n10%\n")]
    assert answers[0].iloc[0].equals(answers[1].iloc[0])
    assert "35% is 0.35" in answers[0]["note"][0]


def test_a_path_is_read_by_the_models_kinds(trained, saved):
    model = trained(["1.1"] * 20 + ["1.10"] * 20, columns={"x": {"kind": "nominal"}})
    assert said(model, saved("x\n1.1\n1.10\n")) == ["low", "high"]


def test_a_tenth_of_the_cells_may_be_strays(trained):
    cells = [("TBD", "<5")[n % 20 > 0] if n % 10 == 0 else n / 2 for n in range(200)]
    model = trained(cells, classes=3, grouping="width")
    assert model.scheme.attributes[0].column.kind == "numeric"
    with pytest.raises(TableError, match=r"no class 'Highest'.*'Low'"):
        model.predict({"x": "Highest"})


def test_more_strays_are_named_as_the_reason(schema_of):
    cells = [f"TBD {n % 3}x" if n % 4 == 0 else str(n) for n in range(600)]
    schema = schema_of({"x": cells, "z": [1, 2, 3] * 200, "y": ["a", "b"] * 300})
    assert "only some cells are numbers" in " ".join(schema.notices)


def test_a_wrong_class_name_lists_the_classes(trained):
    with pytest.raises(TableError, match=r"'Huge' is not a number. Its classes are .*'Low'"):
        trained(range(0, 80, 2)).predict({"x": "Huge"})


def test_zoned_times_are_printed_as_utc(trained):
    moments = pd.date_range("2024-01-01", periods=40, freq="h", tz="Asia/Tokyo")
    typed = rb.fit({"x": moments, "y": ["low"] * 20 + ["high"] * 20}, "y")
    written = trained(moments)
    assert typed.scheme == written.scheme
    assert all(label.endswith(" UTC") for label in written.scheme.attributes[0].labels)
    assert "printed in UTC: 'x'" in " ".join(written.notices)


@pytest.mark.parametrize("form", ["%H:%M", "%H:%M:%S", "%I:%M %p"])
def test_clock_times_are_ordered(trained, form):
    model = trained(pd.date_range("2024-01-01 07:00", periods=40, freq="15min").strftime(form))
    assert "12:00" in model.scheme.attributes[0].bounds(0, 0) + str(model.rules.to_frame().values)
    assert said(model, {"x": ["9:31", "1:07 pm"]}) == ["low", "high"]


def test_a_time_among_numbers_is_a_stray(trained):
    assert trained([*range(0, 80, 2), "09:30"]).scheme.attributes[0].column.high == 78


def test_months_are_ordered(trained):
    model = trained(pd.date_range("2022-01-01", periods=48, freq="MS").strftime("%b-%y"))
    assert said(model, {"x": ["Dec-22", "Apr-25"]}) == ["low", "high"]


@pytest.mark.parametrize("unit", ["h", "D"])
def test_durations_read_back_from_their_csv(saved, unit):
    frame = pd.DataFrame({"x": pd.to_timedelta(range(-10, 30), unit), "y": np.arange(40) > 20})
    path = saved(frame.to_csv(index=False))
    assert said(rb.fit(frame, "y"), path) == frame["y"].tolist()


def test_float32_levels_are_short():
    frame = pd.DataFrame({"x": [1, 5] * 20, "y": np.float32([0.1, 0.3] * 20)})
    assert rb.fit(frame, "y").scheme.decision.labels == ("0.1", "0.3")


def test_huge_integers_are_not_called_constant(schema_of):
    schema = schema_of(
        {"x": [2**60 + n % 3 for n in range(9)], "z": [1, 2, 3] * 3, "y": [*"abb"] * 3}
    )
    assert "too many digits" in schema.set_aside["x"]


def test_m_is_bounded(trained):
    with pytest.raises(SpecError, match="m must be less"):
        trained(range(40), m=1e20)


def test_absent_columns_are_noted_and_longer_names_are_near():
    frame = pd.DataFrame({"income": [1, 9] * 20, "age": [3, 3, 4, 4] * 10, "y": [*"ab"] * 20})
    model = rb.fit(frame, "y")
    assert set(model.predict_table(frame.rename(columns={"age": "mileage"}))["note"]) == {
        "not given: 'age'"
    }
    with pytest.raises(TableError, match="Did you mean 'income'"):
        model.predict(frame.rename(columns={"income": "income_usd"}))


def test_a_rescaled_column_loses_its_unit(saved):
    table = rb.read_table(saved(csv([f"{kg} kg" for kg in range(1, 41)])))
    assert rb.fit(table[5:]).scheme.attributes[0].column.unit == "kg"
    table["x"] *= 1000
    assert rb.fit(table).scheme.attributes[0].column.unit == ""


def test_a_number_without_its_percent_sign_is_a_stray(trained):
    model = trained([*(f"{n}%" for n in range(39)), "40"])
    assert model.scheme.attributes[0].column.high == 0.38
    assert "row 40" in " ".join(model.notices)


def test_a_month_that_could_be_a_day_gets_a_notice(trained):
    assert "April 2024" in " ".join(trained(["Jan-24"] * 20 + ["Mar-24"] * 20).notices)


def test_a_blank_marker_is_remembered(saved, tmp_path):
    path = saved("x,t,y\n" + "1,a,low\n2,999,low\n8,b,high\n9,b,high\n999,a,low\n" * 9)
    for table in (rb.read_table(path, blanks=["999"]), rb.open_table(path, blanks=[999])):
        rb.fit(table, "y").save(tmp_path / "m.json")
        model = rb.load(tmp_path / "m.json")
        blank = model.predict_proba({"x": None, "t": None}).to_numpy()
        for rows in (
            {"x": 999, "t": 999},
            {"x": [999.0] * 9, "t": ["999"] * 9},
            saved("x,t\n999,999\n", "b.csv"),
        ):
            np.testing.assert_allclose(model.predict_proba(rows)[:1], blank)


def test_a_column_has_its_own_blanks_and_special_values():
    score = np.tile([-9, -8, 99, *range(10, 90, 4)], 20)
    frame = pd.DataFrame(
        {"score": score, "n": np.arange(460) % 100, "y": (score == -9) | (score == 86)}
    )
    model = rb.fit(frame, "y", columns={"score": {"blanks": 99, "special": [-9, -8]}})
    ranges = {column.name: (column.low, column.high) for column in model.scheme.columns}
    assert (ranges["score"], ranges["n"]) == ((10, 86), (0, 99))
    assert said(model, {"score": [-9, -8, 10, 86]}) == [True, False, False, True]
    assert "score (special) is -9" in str(model.rules)
    assert model.predict_table({"score": -9, "n": 5})["note"][0] == ""


@pytest.mark.parametrize("join", ["merge", "concat", "merged into"])
def test_a_unit_outlasts_a_merge(saved, join):
    path = saved(csv([f"{kg // 2} kg" for kg in range(120, 160)]))
    table = rb.read_table(path).assign(key=[0, 1] * 20)
    other = pd.DataFrame({"key": [0, 1], "z": ["u", "v"]})
    joined = {
        "merge": table.merge(other),
        "concat": pd.concat([table, other[["z"]]], axis=1),
        "merged into": other.merge(table),
    }
    model = rb.fit(joined[join], "y")
    assert said(model, {"x": "75 kg"}) == ["high"]
    with pytest.raises(TableError, match="'500 g' is in g here"):
        model.predict({"x": "500 g"})


def test_a_wholly_blank_column_counts_as_absent(penguins, saved):
    scheme = rb.fit(penguins, "species").scheme
    rows = penguins[:3].assign(island=None, bill_depth_mm="NA").drop(columns="sex")
    for table in (rows, saved(rows.to_csv(index=False))):
        assert open_rows(scheme, table).absent == ["island", "bill_depth_mm", "sex"]


def test_a_file_keeps_its_cells_beside_their_values(saved):
    like = [Column("code", "nominal", ("007", "7")), Column("net_kg", "numeric")]
    path = saved("code;Net KG;day\n7;1,250;01/02/2024\n7;High;?\n7;0,5;\n007;2,5;\n")
    [(cells, values)] = rb.open_table(path, like=like).pairs()
    assert cells.iloc[2].tolist() == ["7", "0,5", ""]
    assert values["net_kg"].tolist() == [1.25, "High", 0.5, 2.5]
    assert like[0].read(values["code"]).tolist() == [1, 1, 1, 0]


@pytest.mark.parametrize("rows", ["", ",,,\n999,999,999,999\n"])
def test_a_later_table_may_have_no_rows_or_only_blanks(saved, rows):
    text = "x,t,day,time,y\n" + "1.5,a,31/01/2024,9:30,u\n8.5,b,01/03/2024,11:00,v\n" * 9
    model = rb.fit(rb.read_table(saved(text, "train.csv"), blanks="999"), "y")
    later = open_rows(model.scheme, saved(f"x,t,day,time\n{rows}"))
    assert model.predict(later.values(later.raw.empty())).empty
    assert later.load().isna().all(axis=None)
    assert len(later.absent) == (4 if rows else 0)
