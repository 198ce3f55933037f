import numpy as np
import pandas as pd
import pytest

from roughbayes.columns.column import Column
from roughbayes.columns.format import Format
from roughbayes.filling.respelling import spell_like
from roughbayes.filling.rounder import Rounder


@pytest.mark.parametrize(
    ("own", "examples", "wanted"),
    [
        (Format("numeric"), ["1", "20.5", "<0.5"], ["3", "-1200.25"]),
        (Format("numeric"), ["1.0", "20.0"], ["3.0"]),
        (Format("numeric"), ["1e-05", "2.5e-07"], ["0.00002"]),
        (Format("numeric", ".", "$"), ["$1,250.00", "$(3.10)"], ["$12,000.50", "$(7.00)"]),
        (Format("numeric", ",", "kg"), ["1 250,5 kg", "3 kg"], ["2 000 kg", "-0,25 kg"]),
        (Format("numeric", unit="%"), ["35%", "7%"], ["29%", "57%"]),
        (Format("date"), ["2024-01-01", "2023-12-01"], ["2020-02-29"]),
        (Format("date", day_first=False), ["3/14/21", "12/5/99"], ["7/4/05", "11/30/98"]),
        (Format("date", day_first=True), ["14.03.2021 09:30", "05.12.2020 17:05"],
         ["04.07.2005 23:59"]),
        (Format("date"), ["14-MAR-2021", "05-DEC-2020"], ["01-JUL-2005"]),
        (Format("date"), ["March 14, 2021", "May 5, 2020"], ["July 1, 2005"]),
        (Format("date", unit="UTC"), ["2021-03-14T09:30:00Z", "2020-12-05T17:05:09Z"],
         ["2005-07-04T23:59:01Z"]),
        (Format("clock", unit="h:mm"), ["9:30", "17:05"], ["7:04", "23:59"]),
    ],
)  # fmt: skip
def test_a_value_is_spelt_like_its_column(own, examples, wanted):
    column = Column("x", "date" if own.kind == "date" else "numeric", format=own)
    assert spell_like(column, own.parse(pd.Series(wanted)), examples) == wanted


@pytest.mark.parametrize(
    ("own", "examples", "value"),
    [
        (Format("date", unit="UTC"), ["2021-03-14T09:30+02:00", "2020-12-05T17:05+02:00"], 1e9),
        (Format("date"), ["2021-03-14", "2020-12-05"], 1e9),
        (Format("clock", unit="h:mm"), ["9:30", "17:05"], 30 * 3600.0),
    ],
)  # fmt: skip
def test_what_that_spelling_cannot_hold_still_reads_back(own, examples, value):
    column = Column("x", "date" if own.kind == "date" else "numeric", format=own)
    assert own.parse(pd.Series(spell_like(column, np.array([value]), examples))) == [value]


def test_a_number_of_few_values_gets_one_of_them():
    rounder = Rounder.of(Column("x", "numeric", low=4, high=8), np.array([4.0, 6, 8] * 9))
    numbers = np.array([3, 4, 5.1, 6, 9])
    assert rounder.round(numbers).tolist() == [4, 4, 6, 6, 8]
    assert rounder.round(numbers, "up").tolist() == [4, 4, 6, 6, 8]
    assert rounder.round(numbers, "down").tolist() == [4, 4, 4, 6, 8]
