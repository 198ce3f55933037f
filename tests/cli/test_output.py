"""Users' text stays text, in every form."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roughbayes.cli.layout import Spill
from roughbayes.cli.printing import render

HOSTILE = ["<script>", "=1+1", "[yes]", "a|b", "O'Neil", "\x1b[31mred", 'say "hi", twice\nover']


def rendered(frame, form, **keywords):
    chunks = frame if isinstance(frame, list) else [frame]
    return b"".join(render(chunks, form, **keywords)).decode()


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize(
    "cell", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "-cmd|' /C calc'!A0", "-e1"]
)
def test_a_formula_is_defused_in_csv_cells_and_headers(cell):
    rows = csv_rows(rendered(pd.DataFrame({cell: [cell, "-5", "x"], "n": 1}), "csv"))
    assert [row[0] for row in rows] == [f"'{cell}", f"'{cell}", "-5", "x"]


@pytest.mark.parametrize("cell", ["-5", "-1.5e-3", "+7", "-1,5", "-12%", "-$40", "-inf", "-"])
def test_a_signed_number_stays_a_number_in_csv(cell):
    rows = csv_rows(rendered(pd.DataFrame({"text": [cell, "=x"], "n": -2.5}), "csv"))
    assert rows[1] == [cell, "-2.5"]


texts = st.text('ab,"\n\r é\x1b1-=', max_size=5).filter(lambda t: not t.startswith(tuple("=-\r")))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(texts, st.floats(allow_nan=False, allow_infinity=False))), st.integers(0, 5)
)
def test_csv_and_json_read_back_exactly_however_chunked(rows, split):
    frame = pd.DataFrame(rows, columns=["t", "x"]).astype({"x": float})
    chunks = [frame[:split], frame[split:]]
    head, *body = csv_rows(rendered(chunks, "csv"))
    assert head == ["t", "x"]
    assert [(t, float(x)) for t, x in body] == rows
    assert [(row["t"], row["x"]) for row in json.loads(rendered(chunks, "json"))] == rows


def test_blanks_of_every_type_are_empty_or_null():
    frame = pd.DataFrame(
        {
            "f": [1.5, np.nan],
            "i": pd.array([1, None], "Int64"),
            "b": pd.array([True, None], "boolean"),
            "c": pd.Categorical(["a", None]),
            "o": [7, None],
            "d": pd.to_datetime(["2024-03-01", None]),
        }
    ).astype({"o": object})
    assert rendered(frame, "csv").splitlines()[2] == ",,,,,"
    assert json.loads(rendered(frame, "json"))[1] == dict.fromkeys(frame.columns)
    assert rendered(frame, "markdown").splitlines()[3] == "|  " * 6 + "|"


def test_aligned_text_shows_markup_as_written_and_controls_as_escapes():
    lines = rendered(pd.DataFrame({"[b]": HOSTILE}), "table").splitlines()
    assert lines[0] == "[b]"
    assert lines[2:] == [*HOSTILE[:5], r"\x1b[31mred", r'say "hi", twice\nover']


def test_markdown_escapes_what_it_would_interpret():
    cells = ["<script>", "[yes](x)", "a|b", "*a*", "_a_", "&amp;", "a_b < 3 R&D", "a\nb"]
    lines = rendered(pd.DataFrame({"`x`": cells}), "markdown").splitlines()
    assert [line[2:-2] for line in lines[:1] + lines[2:]] == [
        *(r"\`x\`", r"\<script>", r"\[yes\](x)", r"a\|b", r"\*a\*", r"\_a\_", r"\&amp;"),
        *("a_b < 3 R&D", r"a\\nb"),
    ]


def test_only_certainty_is_shown_as_100_percent():
    text = rendered(pd.DataFrame({"p": [0.9999, 1.0]}), "table", formats={"p": ".1%"})
    assert text.split()[2:] == [">99.9%", "100.0%"]


def test_wide_letters_line_up():
    lines = rendered(pd.DataFrame({"city": ["東京", "Rome"], "n": [1, 2]}), "table").splitlines()
    assert lines[2:] == ["東京  1", "Rome  2"]


@pytest.mark.parametrize("n_columns", [1, 3, 30])
@pytest.mark.parametrize("kind", [str, Spill])
def test_a_narrow_terminal_loses_no_word(n_columns, kind):
    frame = pd.DataFrame({f"column{n}": [f"word{n}"] for n in range(n_columns)})
    frame["long"] = pd.Series([kind(" ".join(f"part{n}" for n in range(40)))], dtype=object)
    narrow, whole = rendered(frame, "table", width=60), rendered(frame, "table")
    assert max(map(len, narrow.splitlines())) <= 60 < max(map(len, whole.splitlines()))
    assert {word for word in whole.split() if word.isalnum()} <= set(narrow.split())


@pytest.mark.parametrize("form", ["table", "markdown", "csv", "json"])
@pytest.mark.parametrize("command", ["mine", "classes", "unseen", "evaluate"])
def test_no_command_lets_a_terminal_escape_through(run, command, form):
    name, levels = "\x1b[2J[b]", ["\x1b]0;x\x07[yes]", "=1+1"]
    rows = [(levels[n % 2], "ab"[n % 2], levels[n % 2]) for n in range(40)]
    pd.DataFrame(rows, columns=[f"x{name}", "z", name]).to_csv("t.csv", index=False)
    result = run(command, "t.csv", "--format", form, color=True)
    assert "\x1b[2J" not in result.stderr
    if form == "csv":
        assert not any(cell.startswith("=") for row in csv_rows(result.stdout) for cell in row)
    else:
        assert "\x1b[2J" not in result.stdout
        assert "\x07" not in result.stdout


def test_json_prints_nothing_before_an_error_and_an_empty_array_for_no_rows():
    def refused():
        raise ValueError("refused")
        yield

    with pytest.raises(ValueError, match="refused"):
        next(render(refused(), "json"))
    assert json.loads(b"".join(render([pd.DataFrame({"a": []})], "json"))) == []
