from functools import reduce

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roughbayes as rb
from roughbayes.columns import profile
from roughbayes.columns.opening import as_frame
from roughbayes.errors import LimitError, RoughBayesError, SpecError, TableError
from roughbayes.reading.source import WEIGHT


def table(cells, name="x"):
    """The cells beside a sound attribute and a decision."""
    rows = np.arange(len(cells))
    return pd.DataFrame({name: cells, "z": rows % 3 / 2, "y": np.where(rows % 2, "a", "b")})


def notices(schema):
    return " ".join(schema.notices)


class InChunks:
    def __init__(self, frame, size):
        self.chunks = [frame.iloc[i : i + size] for i in range(0, len(frame), size)]

    def fold(self, summarize, merge):
        return reduce(merge, map(summarize, self.chunks))


PLAIN = pd.DataFrame(
    {
        "n": [1, 2, np.nan, 9],
        "ok": [True, False, True, True],
        "t": ["u", None, "v", "u"],
        "day": pd.to_datetime(["2024-01-31", None, "2024-03-01", "2024-03-02"]),
        "y": ["a", "b", "a", "b"],
    }
)
TWINS = {
    "nullable": PLAIN.convert_dtypes(),
    "arrow types": PLAIN.convert_dtypes(dtype_backend="pyarrow"),
    "objects": PLAIN.astype(object),
    "text": PLAIN.assign(
        n=["1", "2", "?", "9"], day=["31 Jan 2024", "NA", "2024-03-01", "2024/3/2"]
    ),
    "categorical": PLAIN.astype({"t": "category", "y": "category"}),
    "arrow": pa.table(PLAIN),
    "polars": pl.from_pandas(PLAIN),
    "columns": PLAIN.to_dict("list"),
    "rows": PLAIN.to_dict("records"),
}


@pytest.mark.parametrize("twin", TWINS.values(), ids=TWINS)
def test_any_container_and_dtype_gives_the_same_schema_and_values(schema_of, twin):
    schema = schema_of(twin)
    assert schema == schema_of(PLAIN)
    assert [c.kind for c in schema.columns] == ["numeric", "nominal", "nominal", "date"]
    for column in schema.columns:
        np.testing.assert_array_equal(
            column.read(as_frame(twin)[column.name]), column.read(PLAIN[column.name])
        )


def test_arrays_and_names():
    array = np.ones((3, 2))
    assert list(as_frame(array)) == ["x0", "x1"]
    assert np.shares_memory(as_frame(array)["x0"].to_numpy(), array)
    numbered = pd.DataFrame(array)
    assert (list(as_frame(numbered)), list(numbered)) == (["0", "1"], [0, 1])
    assert as_frame(PLAIN) is PLAIN


@pytest.mark.parametrize(
    "bad", [pd.DataFrame([[1, 2]], columns=["m", "m"]), np.ones(3), 5, {"a": [1], "b": [1, 2]}]
)
def test_what_is_not_a_table(bad):
    with pytest.raises(TableError):
        as_frame(bad)


def test_long_text_columns_keep_their_kinds_and_the_frame_is_not_changed(schema_of):
    frame = table(["1", "2.5", "NA"] * 1000)
    before = frame.copy()
    assert schema_of(frame).columns[0].kind == "numeric"
    pd.testing.assert_frame_equal(frame, before)


def test_spellings_are_one_level(schema_of):
    frame = table(["Yes", "yes ", "YES", "Yes", "no"])
    schema = schema_of(frame)
    assert (schema.columns[0].levels, schema.level_counts["x"]) == (("no", "Yes"), (1, 4))
    assert "one level" in notices(schema)
    assert len(schema_of(frame, columns={"x": {"exact": True}}).columns[0].levels) == 4


@pytest.mark.parametrize(
    "levels",
    [
        ("<0", "0-4", "5-9", "10-14", ">=15", "none"),
        ("1", "2", "10", "more"),
        ("007", "7"),
        ("EU", "NA"),
        ("x2", "x10"),
    ],
)
def test_text_is_nominal_in_natural_order(schema_of, levels):
    column = schema_of(table(levels[::-1] * 3)).columns[0]
    assert (column.kind, column.levels) == ("nominal", levels)


def test_a_stray_among_numbers_is_blank_with_its_row(read, schema_of):
    cells = [f"{i},5" for i in range(200)]
    cells[56], cells[57] = "12..5", "1.000"
    frame = read("x;y\n" + "".join(f"{cell};{'ab'[i % 2]}\n" for i, cell in enumerate(cells)))
    schema = schema_of(frame)
    assert "'x' (row 57)" in notices(schema)
    np.testing.assert_array_equal(schema.columns[0].read(frame["x"])[55:58], [55.5, np.nan, 1000])


def test_many_strays_make_levels_with_a_notice(schema_of):
    frame = table([*map(str, range(20)), *["low", "low", "high"] * 2] * 2)
    assert "Read as levels" in notices(schema_of(frame))
    assert schema_of(frame, columns={"x": {"kind": "numeric"}}).columns[0].high == 19


def test_categoricals(schema_of):
    size = pd.Categorical(["high", "low", "mid"] * 2, ["low", "mid", "high"], ordered=True)
    column = schema_of(table(size)).columns[0]
    assert (column.kind, column.levels) == ("ordinal", ("low", "mid", "high"))
    column = schema_of(table(pd.Categorical([3, 1, 2] * 2))).columns[0]
    assert (column.kind, column.levels) == ("nominal", (1, 2, 3))


def test_order_from_the_spec(schema_of):
    frame = table(["High", "low", "mid"] * 2)
    column = schema_of(frame, columns={"x": {"order": ["low", "mid", "high", "top"]}}).columns[0]
    assert (column.kind, column.levels) == ("ordinal", ("low", "mid", "High"))
    merged = {"order": ["rest", "High"], "merge": {"rest": ["mid", "low"]}}
    assert schema_of(frame, columns={"x": merged}).columns[0].levels == ("mid", "low", "High")
    with pytest.raises(SpecError, match=r"leaves out its level 'mid'.*'midd'"):
        schema_of(frame, columns={"x": {"order": ["low", "midd", "high"]}})


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("id", range(1, 21), "numeric"),
        ("instant", range(1, 21), "numeric"),
        ("CustomerID", range(1000, 1140, 7), "numeric"),
        ("name", [f"Person {i}" for i in range(20)], "nominal"),
    ],
)
def test_identifiers_are_set_aside_unless_kept(schema_of, name, cells, kind):
    schema = schema_of(table(cells, name))
    assert list(schema.set_aside) == [name]
    assert "To keep one" in notices(schema)
    assert not schema_of(table(cells, name), columns={name: {"kind": kind}}).set_aside


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("id", np.arange(20) / 7),
        ("store_id", [1, 2, 3, 4] * 5),
        ("x", [1, None] * 5),
        ("x", ["u", None] * 5),
        ("x", pd.to_timedelta(range(5, 15), "min")),
    ],
)
def test_measurements_and_telling_blanks_are_kept(schema_of, name, cells):
    assert not schema_of(table(cells, name)).set_aside


def test_constant_and_empty_columns_share_a_notice(schema_of):
    schema = schema_of(table([5] * 6).assign(t="u", e=None, f=np.nan), decision="y")
    assert schema.notices == ("Not used, as empty: 'e', 'f'.", "Not used, as constant: 'x', 't'.")


def test_too_many_levels(schema_of, monkeypatch):
    monkeypatch.setattr(profile, "MAX_LEVELS", 10)
    frame = table([f"v{i % 11}" for i in range(44)])
    assert "x" in schema_of(frame).set_aside
    assert schema_of(InChunks(frame, 4)) == schema_of(frame)
    with pytest.raises(LimitError):
        schema_of(frame, columns={"x": {"kind": "nominal"}})


def test_the_range_is_finite(schema_of):
    column = schema_of(table([-np.inf, -2, 1e300, np.inf, np.nan])).columns[0]
    assert (column.low, column.high) == (-2, 1e300)


def decided_by(cells):
    return pd.DataFrame({"x": np.arange(len(cells)) % 3 / 2, "y": cells})


@pytest.mark.parametrize(
    ("cells", "kind", "levels"),
    [
        (["1", "2"] * 3, "nominal", ("1", "2")),
        ([True, False] * 3, "nominal", (False, True)),
        ([3, 1, 2], "ordinal", (1, 2, 3)),
        ([1.0, 2.0] * 3, "ordinal", (1.0, 2.0)),
        ([1, 2, None] * 3, "ordinal", (1, 2)),
        (list(range(100)) * 10, "ordinal", tuple(range(100))),
        (list(range(0, 7000, 70)) * 10, "numeric", ()),
        (list(range(30)), "numeric", ()),
        ([f"{i}.5" for i in range(12)], "numeric", ()),
        ([f"v{i}" for i in range(9)], "nominal", tuple(f"v{i}" for i in range(9))),
    ],
)
def test_the_decision(schema_of, cells, kind, levels):
    decision = schema_of(decided_by(cells)).decision
    assert (decision.kind, repr(decision.levels)) == (kind, repr(levels))


def test_nominal_forces_classes(schema_of):
    schema = schema_of(decided_by(np.arange(30) / 7), columns={"y": {"kind": "nominal"}})
    assert len(schema.decision.levels) == 30


@pytest.mark.parametrize("cells", [["a", "b"] * 10, [f"{i}.5" for i in range(19)] + ["NA"]])
def test_rows_with_a_blank_decision_count_for_nothing(schema_of, cells):
    frame = decided_by([*cells, "?", None])
    frame.loc[20:, "x"] = 99
    schema = schema_of(frame)
    n_skipped = 2 + cells.count("NA")
    assert (schema.n_rows, schema.columns[0].high) == (22 - n_skipped, 1)
    assert f"Skipped {n_skipped} rows" in notices(schema)


def test_with_no_column_left_the_error_gives_each_reason(schema_of):
    frame = pd.DataFrame({"id": range(30), "site": "x", "note": None, "y": [*"ab"] * 15})
    with pytest.raises(TableError, match=r"No column is left.*'id' .*identifier.*constant.*empty"):
        schema_of(frame)


def test_a_class_with_one_row_gets_a_notice(schema_of):
    assert "only one row" in notices(schema_of(decided_by([*"ab" * 20, "(40 rows)"])))


def test_a_notice_is_a_record(schema_of):
    [notice] = schema_of(table([5] * 6), decision="y").notices
    assert (notice.kind, notice.columns) == ("constant", ("x",))


def test_the_default_decision_is_the_last_real_column(schema_of):
    schema = schema_of(table([1, 5, 2]).assign(**{WEIGHT: 2.0}))
    assert [column.name for column in schema.columns] == ["x", "z"]
    assert schema.notices == ("The decision is the last column, 'y'.",)


@pytest.mark.parametrize(
    ("frame", "keys", "message"),
    [
        (decided_by(["a", "A"]), {}, "one class only"),
        (decided_by([]), {}, "no rows"),
        (decided_by([None, None]), {}, "blank in every row"),
        (decided_by([f"v{i}" for i in range(501)]), {}, "over 500 classes"),
        (pd.DataFrame({"a;b": ["1;2"]}), {}, "one column only"),
        (PLAIN, {"decision": "dya"}, "Did you mean 'day'"),
        (PLAIN, {"decision": "Y", "id": "y"}, "'y' cannot be the id"),
        (PLAIN, {"id": "dya"}, "Did you mean 'day'"),
        (PLAIN, {"columns": {"dya": {}}}, "Did you mean 'day'"),
        (PLAIN, {"columns": {"t": {"cuts": [1]}}}, "holds no numbers"),
        (PLAIN, {"columns": {"n": {"kind": "date"}}}, "holds no dates"),
    ],
)
def test_clear_errors(schema_of, frame, keys, message):
    with pytest.raises(RoughBayesError, match=message):
        schema_of(frame, **keys)


POOLS = [
    ["a", "A", "b ", "?", "NA", None],
    ["1", "2.5", "1.234", "007", "NA", "-", "x", " 3", "inf", "$4", None],
    [*map(str, range(30)), "1,5", "1.000,5", "oops"],
    ["2024-01-31", "31/01/2024", "NA", "5", None],
    [1, 2.5, "u", None, [1]],
    [0.0, -0.0, 1.0, np.nan, np.inf],
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(POOLS), st.randoms(use_true_random=True), st.integers(1, 12))
def test_order_and_chunking_change_nothing(schema_of, pool, random, size):
    cells = random.choices(random.sample(pool, random.randint(1, len(pool))), k=30)
    frame = table(cells, random.choice(["x", "id"]))
    whole = schema_of(frame)
    shuffled = schema_of(InChunks(frame.sample(frac=1, random_state=size), size))
    assert (shuffled.columns, shuffled.level_counts) == (whole.columns, whole.level_counts)
    assert (shuffled.set_aside, len(shuffled.notices)) == (whole.set_aside, len(whole.notices))


def test_a_decision_that_keeps_its_labels_is_not_said_to_be_parsed(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\n" + "1%,5%\n2%,10%\n3%,5%\n" * 9)
    notices = rb.fit(path, "y", bayes="naive").notices
    assert [own.columns for own in notices if own.kind == "shares"] == [("x",)]


def test_text_with_no_order_cannot_be_the_time():
    table = {"shop": ["a", "b", "c"] * 9, "x": range(27), "y": ["u", "v", "v"] * 9}
    with pytest.raises(SpecError, match="'shop' cannot be the time"):
        rb.fit(table, "y", time="shop")
