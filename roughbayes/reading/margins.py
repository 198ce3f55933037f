"""The rows among and below the data that are no data: empty rows, totals and footnotes."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Mask
from roughbayes.notices import Notice
from roughbayes.reading.cellrows import Row, is_value, kind_of
from roughbayes.reading.header import Header
from roughbayes.reading.pieces import Piece, is_mixed
from roughbayes.reading.totals import TOTAL, find_totals

LAST_ROWS = 200
"""How far up footnotes are looked for."""

_MOST_FOREIGN_ROWS = 30
_ROW_COUNT = re.compile(r"\(\d+ rows?(\(s\))?( affected)?\)|\d+ rows? (selected|in set)\b.*")
_NOTE = re.compile(
    r"((data )?sources?|(foot)?notes?|legend|special values?|last updated)\b\s*(:.*)?"
    r"|([*†‡#©]+|\(\w\)|\[\w\]|\d\))\s.+",
    re.IGNORECASE | re.DOTALL,
)


def footer_start(rows: Sequence[Row], width: int, to_predict: bool = False) -> int:
    """Where the notes start among the last rows of a table that is `width` columns wide.

    Notes fill few cells. They read as prose, and come after an empty row or say what they are.
    Any rows after an empty one are notes too, if their cells do not fit the columns.

    >>> footer_start([["1", "a"], ["2", "b"], [], ["(2 rows affected)"]], 2)
    3
    """
    start = _foreign_start(rows, to_predict)
    has_prose = start < len(rows)
    for at in reversed(range(start)):
        cells = [cell.strip() for cell in rows[at] if cell.strip()]
        if not cells:
            continue
        is_count = len(cells) == 1 and bool(_ROW_COUNT.fullmatch(cells[0]))
        is_note, is_short = bool(_NOTE.fullmatch(cells[0])), len(rows[at]) < width
        is_apart, is_alone = at > 0 and _is_empty(rows[at - 1]), len(cells) == 1 < width
        if len(cells) > max(1, width // 2) and not (is_short or (is_note and is_apart)):
            break
        if not (is_short or is_note) and any(map(is_value, cells[1:])):
            break
        n_more = len(cells[0].split()) - _usual_words(rows[:at])
        is_phrase = len(cells[0].split()) >= 3 and (is_short or (is_alone and not to_predict))
        has_prose |= is_note or is_phrase or (is_alone and n_more > 1)
        is_labelled = is_note and (is_alone or is_short)
        is_aside = has_prose and (is_apart or (is_alone and is_short))
        if is_count or is_labelled or is_aside or (is_alone and n_more > 4 and not to_predict):
            start = at if not is_value(cells[0]) else start
    return start


def _is_empty(row: Row) -> bool:
    return not "".join(row).strip()


def _usual_words(rows: Sequence[Row]) -> int:
    """The most words in a cell of the rows that are surely data."""
    data = [row for row in rows if sum(map(bool, row)) > 1]
    return max((len(cell.split()) for row in data for cell in row[:3]), default=1000)


def _foreign_start(rows: Sequence[Row], to_predict: bool) -> int:
    """Where a summary starts, or a line such as `Closing balance`, after an empty row."""
    filled = [at for at, row in enumerate(rows) if not _is_empty(row)]
    for place in range(max(len(filled) - _MOST_FOREIGN_ROWS, len(filled) // 2 + 1), len(filled)):
        row = rows[filled[place]]
        if filled[place] == filled[place - 1] + 1 or TOTAL.fullmatch(next(filter(str.strip, row))):
            continue
        above = (map(kind_of, rows[at]) for at in filled[:place][-20:])
        kinds = [set(column) - {None} for column in zip_longest(*above)]
        first, *others = (_fits(rows[at], kinds) for at in filled[place:])
        n_blanks = len(kinds) - first.count(True) - first.count(False)
        # One odd cell in a row is a stray, and so are two that many rows have.
        is_note = False in first and 2 * n_blanks >= len(kinds) and not any(map(is_value, row))
        is_summary = (
            first.count(False) > 1 and others.count(first) < 2 and (n_blanks or not to_predict)
        )
        if (is_note or is_summary) and not any(own.count(True) == len(kinds) for own in others):
            return filled[place]
    return len(rows)


def _fits(row: Row, kinds: Sequence[set[str | None]]) -> list[bool | None]:
    """Whether each cell is of a kind that its column has; None for a blank in a filled column."""
    pairs = zip(map(kind_of, row), kinds, strict=False)
    return [None if known and not kind else not known or kind in known for kind, known in pairs]


def tidy(
    columns: dict[str, Any],
    header: Header,
    notes: Sequence[Row],
    to_predict: bool,
    is_first: bool = True,
    is_last: bool = True,
) -> Piece:
    """Without empty rows, copies of the header and totals. `notes` were cut from below the rows.

    A file to predict keeps its totals, and rows of empty cells, but for a run that pads its end.
    """
    is_skipped, notices = _rows_of(columns, [""] * len(columns)), []
    if to_predict:
        is_trailing = np.logical_and.accumulate(is_skipped[::-1])[::-1]
        is_skipped = is_trailing & (is_last and len(columns) > 1 and is_trailing.sum() > 1)
    n_empty = int(is_skipped.sum())
    if len(header.cells) > 1 and (is_copy := _copies_of(header.cells, columns)).any():
        is_skipped |= is_copy
        notices.append(Notice("Rows that repeat the header are skipped.", "repeated_header"))
    columns = _without(is_skipped, columns)
    totals = find_totals(list(columns.values()), is_first, is_last)
    if totals and not to_predict:
        columns = _without(np.isin(np.arange((~is_skipped).sum()), totals), columns)
        text = f"Skipped {len(totals):,} row{'s' * (len(totals) > 1)} of totals."
        notices.append(Notice(text, "totals", rows=len(totals)))
    if n_notes := len(notes) - sum(map(_is_empty, notes)):
        text = f"The text below the table is skipped: {n_notes} row{'s' * (n_notes > 1)}."
        notices.append(Notice(text, "footer", rows=n_notes))
    return Piece(columns, n_empty, tuple(notices), tuple(totals) * to_predict)


def _without(rows: Mask, columns: dict[str, Any]) -> dict[str, Any]:
    kept = np.flatnonzero(~rows) if rows.any() else None
    return columns if kept is None else {name: cells.take(kept) for name, cells in columns.items()}


def _copies_of(header: Row, columns: dict[str, Any]) -> Mask:
    """A ticked box repeats its column's name, so a copy needs a name that no other row has."""
    found = _rows_of(columns, header)
    pairs = zip(columns.items(), header, strict=False) if found.any() else ()
    return found & any(_rows_of(dict([own]), [cell]).sum() == found.sum() for own, cell in pairs)


def _rows_of(columns: dict[str, Any], wanted: Row) -> Mask:
    """Which rows hold just these cells. For an empty cell, spaces will do."""
    found = np.ones(Piece(columns).n_rows, bool)
    for cells, cell in zip(columns.values(), wanted, strict=False):
        if is_mixed(cells):
            found &= [("" if own is None else own) == cell for own in cells]
        elif pa.types.is_string(cells.type):
            is_same = pc.equal(cells, cell) if cell else pc.ascii_is_space(cells)
            found &= np.asarray(is_same.fill_null(not cell))
        else:
            found &= np.asarray(cells.is_null()) & (not cell)
        if not found.any():
            break
    return found
