import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from roughbayes.columns import cells as cell_reading
from roughbayes.columns.cells import Cells
from roughbayes.columns.column import BLANK, NEW_LEVEL, Column
from roughbayes.columns.format import Format
from roughbayes.errors import TableError
from roughbayes.spelling import read_cell

KG = Column("kg", "numeric")
DAY = Column("day", "date")


def measured(kind, **fields):
    return Column("x", "date" if kind == "date" else "numeric", format=Format(kind, **fields))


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
            [1.234, "2.5", "$3", "NA", None, Decimal("1.5")],
            [1.234, 2.5, 3, np.nan, np.nan, 1.5],
        ),
        (KG, [np.float32(0.5), 10**30, "1.234"], [0.5, 1e30, 1.234]),
        (measured("clock"), [timedelta(minutes=1), np.timedelta64(2, "s")], [60, 2]),
        (KG, [True, False], [1, 0]),
        (
            DAY,
            [date(1970, 1, 2), "2 Jan 1970 00:01", np.datetime64("NaT", "s")],
            [86400, 86460, np.nan],
        ),
        (measured("numeric", decimal=","), ["1.234", 1.234], [1234, 1.234]),
        (measured("date", day_first=True), ["02/01/1970"], [86400]),
        (measured("numeric", strays_are_blank=True), ["abc", "1"], [np.nan, 1]),
        (measured("numeric", blanks=("-9", "x")), [-9, "-9.0", " x", 9], [*[np.nan] * 3, 9]),
        (measured("numeric", special=(-9.0,)), [-9, "-9", 9], [np.nan, np.nan, 9]),
        (measured("date", blanks=("9999-12-31",)), [date(9999, 12, 31)], [np.nan]),
        (measured("date", reads_serials=True), [25570, "25570.5"], [86400, 129_600]),
        (measured("date", first_year=1950), ["31 Dec 69", "1 Jan 70"], [-86400, 0]),
        (measured("date", first_year=1971), ["1 Jan 70"], [36_525 * 86400]),
        (measured("clock", unit="h:mm"), [time(0, 1), "2 min", "0:03", 5], [60, 120, 180, 5]),
        (levels("no", "yes"), [True, 0, "t", "false"], [1, 0, 1, 0]),
        (levels("F", "M"), [False, "no"], [NEW_LEVEL, NEW_LEVEL]),
        (levels("5%", "10%"), [0.05, "0.1", "$0.1"], [0, 1, NEW_LEVEL]),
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
        (measured("numeric", unit="kg"), ["1 kg", "5 g"], "row 2: '5 g' is in g here"),
        (KG, ["1.5", "2,5"], "row 2: '2,5' has a decimal comma"),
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


def scrambled(chance, shapes):
    """Text of a known shape with any digits, and now and then a slip of the hand."""
    text = [chance.choice("0112359") if c == "#" else c for c in chance.choice(shapes)]
    while chance.random() < 0.15:
        at = chance.randrange(len(text) + 1)
        text[at : at + chance.randrange(2)] = chance.choice([*"0-+.,e E()$%<:/TZ\0٣²", "", "999"])
    return "".join(text)


SHAPES = {
    "point": ["#", "###", "#####", "#.#", "#.###", "-##.###", "####.###", ".###", "#.#e#", "#e-#"],
    "decimals": ["#.##", "-#####.#", "#." + "#" * 16, " #.####e-0#", "#.###", "NA", "Yes"],
    "comma": ["#", "0##", "#,##", "#,###", "-###,###", "#,#e#", "#" * 17, "NA", "?"],
    "commas": ["#,#", "-#####,##", "#," + "#" * 16, "#,###"],
    "styled": [
        "$#,###",
        "(#.###,##)",
        "#.##%",
        "#%",
        "# ### kg",
        "≥#",
        "<#",
        "###,-",
        "-#",
        "# m2",
        "EUR #.##",
        "## years",
        "#e#%",
    ],
    "moments": ["20##-0#-1#", "20##-0#-1# 1#:1#", "19##-0#-1#T0#:1#:1#.###", "n/a"],
    "zoned": ["20##-01-1#T1#:1#:1#Z", "20##-01-1# 1#:1#:1#+0#:30", "20##-01-1# 1#:1#-0#"],
    "others": [
        *("$(#,###.##)", "#.###,# €", "<#.#", "##%", "## Kg", "#/#/##", "##.##.20##", "Sept ##"),
        *("Tue, # March 20## #:## pm", "# days ##:##:##", "#th Jan ##", "inf", "# km/h", "# µm"),
    ],
}


@pytest.mark.parametrize("shapes", SHAPES.values(), ids=SHAPES)
def test_arrow_reads_what_python_reads(shapes, monkeypatch):
    monkeypatch.setattr(cell_reading, "_FEW_WORDS", 0)
    monkeypatch.setattr(cell_reading, "_FEW", 0)
    chance = random.Random(0)
    for _ in range(100):
        texts = [scrambled(chance, shapes) for _ in range(chance.choice([2, 12]))]
        texts += [None] * chance.randrange(2)
        fast = cell_reading._read_text(pa.array(["x", *texts])[1:], ("5",))
        plain = cell_reading.read_each(texts, ("5",))
        np.testing.assert_allclose(fast.values, plain.values, rtol=1e-15, err_msg=str(texts))
        for at, text in enumerate(texts):
            trait = plain.traits[plain.places[at]]
            assert fast.traits[fast.places[at]] == trait, text
            assert trait.fits != "either" or fast.others[at] == plain.others[at], text


@pytest.mark.parametrize("kind", ["numeric", "date", "clock"])
def test_any_text_gives_a_value_or_an_error_that_names_it(kind):
    chance, shapes = random.Random(1), [shape for own in SHAPES.values() for shape in own]
    n_values = 0
    for _ in range(500):
        own = Format(
            kind, chance.choice([".", ",", "unknown"]), day_first=chance.choice([None, True])
        )
        text, outcomes = scrambled(chance, shapes), []
        for read in (lambda c: own.parse_one(c, "x"), lambda c: own.parse(pd.Series([c] * 2))[0]):  # noqa: B023
            try:
                outcomes.append(str(float(read(text))))
            except TableError as error:
                outcomes.append("refused" if repr(text) in str(error) else str(error))
        assert outcomes[0] == outcomes[1], text
        n_values += outcomes[0] != "refused"
    assert 50 < n_values < 490


def test_what_python_writes_reads_back():
    chance = random.Random(2)
    for _ in range(300):
        number = round(chance.uniform(-1, 1) * 10 ** chance.randrange(9), chance.randrange(5))
        grouped = f"{number:,}"
        assert read_cell(grouped).usual == number
        assert read_cell(grouped.translate(str.maketrans(",.", ".,"))).other == number
        moment = datetime(1970, 1, 1) + timedelta(minutes=chance.randrange(-5 * 10**8, 4 * 10**9))
        seconds = (moment - datetime(1970, 1, 1)).total_seconds()
        assert read_cell(f"{moment:%m/%d/%Y %I:%M %p}").usual == seconds
        assert read_cell(f"{moment:%d.%m.%Y %H:%M}").other == seconds


def test_cells_that_all_differ_are_tallied_as_those_that_repeat():
    texts = [f"{n}.5" for n in range(5000)] + ["NA", "soon", None]
    whole = Cells(pd.Series(texts))
    assert whole.coded is None
    parts = [Cells(pd.Series(texts)[start : start + 900]).tally() for start in range(0, 5003, 900)]
    added = sum(parts[1:], parts[0])
    assert (whole.tally().traits, whole.tally().markers) == (added.traits, added.markers)
