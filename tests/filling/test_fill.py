import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import roughbayes as rb
from roughbayes.errors import TableError
from roughbayes.filling import filler, guessing
from roughbayes.reading import source


@pytest.fixture(scope="module")
def case(people, hide):
    truth = people(0, 3000)
    holed = hide(truth)
    filled = rb.fill(holed)
    cells = filled.cells
    pairs = zip(cells["row"], cells["column"], strict=True)
    return holed, filled, cells.assign(truth=[truth.at[pair] for pair in pairs])


def kinds_of(filled):
    return {getattr(own, "kind", ""): getattr(own, "columns", ()) for own in filled.notices}


def test_only_blanks_change_and_each_is_listed(case):
    holed, filled, cells = case
    assert filled.table.notna().all(axis=None)
    pd.testing.assert_frame_equal(filled.table.mask(holed.isna()), holed)
    assert filled.quality["filled"].to_dict() == holed.isna().sum().to_dict()
    assert len(cells) == holed.isna().sum().sum()
    assert cells["row"].is_monotonic_increasing
    assert all(filled.table.at[c.row, c.column] == c.value for c in cells.itertuples())
    assert not (filled.table["weight"] % 1).any()
    assert filled.table["born"].equals(filled.table["born"].dt.normalize())


def test_intervals_and_probabilities_are_calibrated(case):
    cells = case[2]
    for name in ("height", "weight", "born", "luck"):
        own = cells[cells["column"] == name]
        assert own["truth"].between(own["low"], own["high"]).mean() == pytest.approx(0.9, abs=0.05)
    weights = cells[cells["column"] == "weight"].astype({"value": float})
    widths = (weights["high"] - weights["low"]).groupby(weights["value"] > 60).mean()
    assert widths[True] > 1.4 * widths[False]
    shirts = cells[cells["column"] == "shirt"]
    for _, own in shirts.groupby(shirts["probability"] > 0.7):
        right = (own["value"] == own["truth"]).mean()
        assert right == pytest.approx(own["probability"].mean(), abs=0.08)


def test_the_stated_quality_is_that_of_the_hidden_cells(case):
    _, filled, cells = case
    heights = cells[cells["column"] == "height"]
    error = np.sqrt(((heights["value"] - heights["truth"]) ** 2).mean())
    assert filled.quality.at["height", "error"] == pytest.approx(error, rel=0.1)
    assert filled.quality["ratio"].drop("luck").max() < 0.7
    assert kinds_of(filled)["weakly filled"] == ("luck",)


def test_cells_that_go_missing_together_are_calibrated_too(people):
    truth = people(0, 1500)
    holed = truth.copy()
    holed.loc[:299, ["height", "weight", "shirt", "born"]] = None
    filled = rb.fill(holed, only=["height", "shirt"])
    heights, shirts = (
        own.set_index("row") for _, own in filled.cells.groupby("column", observed=True)
    )
    assert truth["height"][:300].between(heights["low"], heights["high"]).mean() > 0.85
    assert shirts["probability"].mean() < 0.45
    assert filled.quality["ratio"].min() > 0.95


def test_noise_and_copies_of_it_are_not_said_to_be_fillable(hide):
    noise = hide(pd.DataFrame(np.random.default_rng(1).normal(size=(120, 6))))
    for table in (noise, pd.concat([noise] * 3, ignore_index=True)):
        assert rb.fill(table).quality["ratio"].mean() > 0.95


def test_nor_is_the_best_of_many_columns_of_noise(hide):
    noise = hide(pd.DataFrame(np.random.default_rng(1).normal(size=(60, 150))))
    assert rb.fill(noise, only=list(map(str, range(10)))).quality["ratio"].mean() > 0.92


def test_a_box_that_is_ticked_or_not_is_left_but_a_constant_is_filled(people):
    table = people(0, 60).assign(member=["x", None] * 30, country=[None] + ["UK"] * 59)
    filled = rb.fill(table)
    assert filled.cells[["column", "value"]].to_numpy().tolist() == [["country", "UK"]]
    assert kinds_of(filled)["left blank"] == ("member",)


def test_order_and_chunks_change_nothing(people, hide, monkeypatch):
    holed = hide(people(1, 150))
    expected = rb.fill(holed)
    monkeypatch.setattr(source, "CHUNK_ROWS", 64)
    found = rb.fill(holed.sample(frac=1, random_state=0).iloc[:, ::-1])
    pd.testing.assert_frame_equal(found.table.loc[holed.index, holed.columns], expected.table)


def test_every_type_comes_back_as_it_came(hide):
    n = np.random.default_rng(0).integers(0, 40, 80)
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta(n, "D")
    columns = {
        "nullable": pd.array(n, "Int32"),
        "single": (n / 10).astype(np.float32),
        "arrow": pd.array(n, pd.ArrowDtype(pa.int16())),
        "money": pd.array([Decimal(f"{x}.25") for x in n], pd.ArrowDtype(pa.decimal128(9, 2))),
        "flag": pd.array(n > 20, "boolean"),
        "size": pd.Categorical(np.where(n > 10, "L", "S"), ["S", "L"], ordered=True),
        "zoned": days.tz_localize("Europe/Oslo"),
        "day": pd.array(days.date, pd.ArrowDtype(pa.date32())),
        "date": days.date,
        "month": days.to_period("D"),
        "took": pd.to_timedelta(n, "min"),
        "text": [f"{x},5 kg" for x in n],
        7: np.where(n > 25, "TRUE", "FALSE"),
    }
    truth = pd.DataFrame(columns, ["same"] * 80)
    holed = hide(truth, 0.1)
    before = holed.copy()
    table = rb.fill(holed).table
    pd.testing.assert_frame_equal(holed, before)
    pd.testing.assert_frame_equal(table.mask(holed.isna()), holed)
    assert table.notna().all(axis=None)
    assert set(map(type, table["date"])) == {datetime.date}
    assert table["text"].str.fullmatch(r"\d+,5 kg").all()
    assert set(table[7]) == {"TRUE", "FALSE"}


def test_identifiers_free_text_and_remarks_are_left(people):
    table = people(0, 100)[["height", "weight"]].astype(object)
    table["customer_id"] = [f"C{n * 7919 % 10007}" for n in range(100)]
    table["remark"] = [f"called on day {n} about the order" for n in range(100)]
    table.loc[:2, ["customer_id", "remark", "height"]] = None
    table.loc[5, "height"] = "see note"
    filled = rb.fill(table)
    assert filled.table.isna().sum().tolist() == [0, 0, 3, 3]
    assert filled.table.at[5, "height"] == "see note"
    assert kinds_of(filled)["left blank"] == ("customer_id", "remark")
    assert kinds_of(filled)["unread"] == ("height",)


def test_a_marker_is_filled_and_a_special_number_is_not(people):
    table = people(0, 100)[["height", "weight"]]
    table.loc[:4, "weight"] = [999, 999, -1, -1, -1]
    filled = rb.fill(table, columns={"weight": {"blanks": ["999"], "special": [-1]}})
    assert filled.cells["row"].tolist() == [0, 1]
    assert filled.table["weight"][:2].between(10, 200).all()


def test_only_some_columns_or_none(people, hide):
    whole = people(0, 60)
    filled = rb.fill(hide(whole), only="shirt")
    assert filled.table.notna().all().tolist() == [False, False, True, False, False]
    with pytest.raises(TableError, match="Did you mean 'shirt'"):
        rb.fill(whole, only=["shrit"])
    filled = rb.fill(whole)
    pd.testing.assert_frame_equal(filled.table, whole)
    assert filled.cells.empty
    assert filled.quality.empty
    assert "no blank cells" in filled.notices[-1]


def test_a_wide_table_is_filled_from_each_columns_relatives(hide, monkeypatch):
    monkeypatch.setattr(guessing, "MOST_AXES", 4)
    monkeypatch.setattr(filler, "_MOST_READ", 3)
    random = np.random.default_rng(0)
    table = pd.DataFrame(np.tile(random.normal(size=(200, 3)), 3) + random.normal(0, 0.2, (200, 9)))
    assert rb.fill(hide(table, 0.1)).quality["ratio"].max() < 0.4


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1.5, None, 2.5, 4.0]},
        {"x": [1, None, 3], "y": ["a", "b", None]},
        {"x": [1e300, -1e300, np.inf, None, 5.0], "y": [1e-300, 2e-300, None, 4e-300, 0.0]},
    ],
)
def test_tiny_and_extreme_tables_are_filled(table):
    assert rb.fill(table).table.notna().all(axis=None)


def test_dask_gives_the_same_lazily(people, hide):
    dask = pytest.importorskip("dask.dataframe")
    holed = hide(people(1, 150)).astype({"shirt": "string[pyarrow]"})
    expected, found = rb.fill(holed), rb.fill(dask.from_pandas(holed, npartitions=3))
    pd.testing.assert_frame_equal(found.table.compute(), expected.table)
    cells = found.cells.compute().reset_index(drop=True)
    pd.testing.assert_frame_equal(cells, expected.cells)
