"""A whole column of bare numbers is read at once, and must come out as it does cell by cell."""

import random

import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

import roughbayes as rb
from roughbayes.columns import cells
from roughbayes.columns.numbers import read_numbers
from roughbayes.errors import TableError

SHAPES = ["%", "%#", "-%#", "%#.%", "%.#0", "%.###", "0.#%", "%###.###", "%#,%", "%,###", " %.%"]
ODD = ["", "NA", "-", "?", "007", "-0", "+5", "1e3", "1.5e-3", ".5", "5.", "inf", "nan", "x1", "5%"]
ODD += ["1" * 17, "1.2.3", "1,5", "2.50", "0", "12E456", "2024-01-02", "<5", "1 2"]


def column(chance, n_rows):
    shapes = chance.sample(SHAPES, chance.choice([1, 1, 2]))
    digits = {"%": "123456789", "#": "0123456789"}
    cells = [
        "".join(chance.choice(digits.get(sign, sign)) for sign in chance.choice(shapes))
        for _ in range(n_rows)
    ]
    for _ in range(chance.choice([0, 1, 2])):
        cells[chance.randrange(n_rows)] = chance.choice(ODD)
    return cells


def outcome(path):
    try:
        return rb.read_table(path, header_row=1, skip_rows=0)
    except TableError as error:
        return str(error)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_column_read_at_once_is_as_one_read_by_its_cells(separator, tmp_path, monkeypatch):
    chance, path, n_at_once = random.Random(0), tmp_path / "t.csv", 0
    for _ in range(80):
        n_rows = chance.choice([3, 30, 400])
        columns = [column(chance, n_rows) for _ in range(3)]
        n_at_once += sum(read_numbers(pa.chunked_array([own])) is not None for own in columns)
        rows = ["abc", *zip(*columns, strict=True)]
        path.write_text("".join(separator.join(f'"{c}"' for c in row) + "\n" for row in rows))
        found = outcome(path)
        with monkeypatch.context() as patch:
            patch.setattr(cells, "read_numbers", lambda cells: None)
            wanted = outcome(path)
        if isinstance(wanted, str):
            assert found == wanted
        else:
            assert_frame_equal(found, wanted, check_exact=True)
            assert found.attrs == wanted.attrs
    assert 50 < n_at_once < 200
