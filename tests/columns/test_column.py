from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roughbayes.columns.cells import Cells, Notation
from roughbayes.columns.column import BLANK, NEW_LEVEL, Column
from roughbayes.errors import TableError

KG = Column("kg", "numeric")
DAY = Column("day", "date")


def levels(*labels):
    return Column("x", "nominal", labels)


@pytest.mark.parametrize(
    ("column", "cells", "expected"),
    [
        (levels(7, 8), [7, 8.0, "7", " 8.0", np.int8(7), 9], [0, 1, 0, 1, 0, NEW_LEVEL]),
        (levels("no", "yes"), [" YES", "?", "", None, pd.NA, "NA"], [1, *[BLANK] * 4, NEW_LEVEL]),
        (levels(False, True), [True, "true", "FALSE", "0"], [1, 1, 0, 0]),
        (levels(1, 2), ["NA", "2"], [BLANK, 1]),
        (levels("FALSE", "TRUE"), [True, False], [1, 0]),
        (levels("007", "7", "012"), ["007", "7", 7, 12.0, "12"], [0, 1, 1, 2, NEW_LEVEL]),
        (levels("caf\u00e9"), ["cafe\u0301"], [0]),
        (levels("2024-01-31"), [pd.Timestamp("2024-01-31"), "31 Jan 2024"], [0, 0]),
        (
            KG,
            [1.234, "2,5", "$3", "NA", None, Decimal("1.5")],
            [1.234, 2.5, 3, np.nan, np.nan, 1.5],
        ),
        (KG, [np.float32(0.5), 10**30, "1.234"], [0.5, 1e30, 1.234]),
        (KG, [timedelta(minutes=1), np.timedelta64(2, "s")], [60, 2]),
        (KG, [True, False], [1, 0]),
        (
            DAY,
            [date(1970, 1, 2), "2 Jan 1970 00:01", np.datetime64("NaT", "s")],
            [86400, 86460, np.nan],
        ),
        (Column("kg", "numeric", decimal=","), ["1.234", 1.234], [1234, 1.234]),
        (Column("day", "date", day_first=True), ["02/01/1970"], [86400]),
        (Column("kg", "numeric", strays_are_blank=True), ["abc", "1"], [np.nan, 1]),
    ],
)
def test_read_and_read_one(column, cells, expected):
    np.testing.assert_array_equal(column.read(pd.Series(cells, dtype=object)), expected)
    np.testing.assert_array_equal([column.read_one(cell) for cell in cells], expected)


def test_floats_are_not_copied():
    cells = pd.Series([1.5, 2.5])
    assert np.shares_memory(KG.read(cells), cells.to_numpy())


def test_an_empty_column_of_any_type_is_blank():
    for dtype in (float, object, "string", "category", "datetime64[s]"):
        cells = pd.Series([None, None], dtype=dtype)
        assert np.isnan([*KG.read(cells), *DAY.read(cells)]).all()
        assert levels("a").read(cells).tolist() == [BLANK, BLANK]


@pytest.mark.parametrize(
    ("column", "cells", "message"),
    [
        (KG, ["1", "heavy"], "'kg', row 2: 'heavy' is not a number"),
        (KG, ["1", "1,234"], "row 2: '1,234' is ambiguous"),
        (KG, ["1 kg", "5 g"], "mixes units"),
        (DAY, [45000], "row 1: '45000' is not a date"),
        (DAY, ["01/02/2024"], "ambiguous"),
    ],
)
def test_unreadable_cells(column, cells, message):
    with pytest.raises(TableError, match=message):
        column.read(pd.Series(cells))


@pytest.mark.parametrize(("column", "value"), [(KG, 0.00011), (KG, -1e300), (DAY, 1706659200.5)])
def test_what_is_shown_reads_back(column, value):
    assert column.read_one(column.show(value)) == value


class OneByOne(Cells):
    def _try_casts(self):
        return None


SPELLINGS = st.one_of(
    st.text("0123456789", min_size=1, max_size=4),
    st.text("0012.,-+e ", max_size=6),
    st.sampled_from([None, "NA", "nan", "inf", "1.234", "1,234", "2024-01-31", "2024-01-31 10:30"]),
)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(SPELLINGS, max_size=3), st.sampled_from(".,"), st.sampled_from(["numeric", "date"]))
def test_arrows_casts_agree_with_reading_each_cell(cells, decimal, kind):
    fast, plain = (way(pa.array(cells, pa.string())) for way in (Cells, OneByOne))
    assert fast.tally() == plain.tally()
    notation = Notation(decimal, True)
    np.testing.assert_array_equal(fast.values(kind, notation)[0], plain.values(kind, notation)[0])
