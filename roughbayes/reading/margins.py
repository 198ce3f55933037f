"""The rows among and below the data that are no data: empty rows, totals and footnotes."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Mask
from roughbayes.notices import Notice
from roughbayes.reading.header import Header, Row, is_value
from roughbayes.reading.pieces import Piece

LAST_ROWS = 200
"""How far up footnotes are looked for."""

_TOTAL = re.compile(r"((grand |overall )?totals?|sum|summe|gesamt|totaal|totale):?", re.IGNORECASE)
_ROW_COUNT = re.compile(r"\(\d+ rows?(\(s\))?( affected)?\)|\d+ rows? (selected|in set)\b.*")
_NOTE = re.compile(
    r"((data )?sources?|(foot)?notes?|legend|special values?|last updated)\b\s*(:.*)?"
    r"|([*†‡#©]+|\(\w\)|\[\w\]|\d\))\s.+",
    re.IGNORECASE | re.DOTALL,
)


def footer_start(rows: Sequence[Row], width: int, to_predict: bool = False) -> int:
    """Where the notes start among the last rows of a table that is `width` columns wide.

    Notes fill few cells. They read as prose, and come after an empty row or say what they are.

    >>> footer_start([["1", "a"], ["2", "b"], [], ["(2 rows affected)"]], 2)
    3
    """
    start, has_prose = len(rows), False
    for at in reversed(range(len(rows))):
        cells = [cell.strip() for cell in rows[at] if cell.strip()]
        if not cells:
            continue
        is_count = len(cells) == 1 and bool(_ROW_COUNT.fullmatch(cells[0]))
        is_note, is_short = bool(_NOTE.fullmatch(cells[0])), len(rows[at]) < width
        is_apart = at > 0 and not "".join(rows[at - 1]).strip()
        if len(cells) > max(1, width // 2) and not (is_short or (is_note and is_apart)):
            break
        has_prose |= is_note or (width > 1 and len(cells[0].split()) >= 3)
        is_alone = len(cells) == 1 < width
        is_sentence = is_alone and len(cells[0].split()) > 4 + _usual_words(rows[:at])
        is_labelled = is_note and (is_alone or is_short)
        is_aside = has_prose and (is_apart or (is_alone and is_short))
        if is_count or is_labelled or is_aside or (is_sentence and not to_predict):
            start = at if not is_value(cells[0]) else start
    return start


def _usual_words(rows: Sequence[Row]) -> int:
    """The most words in a cell of the rows that are surely data."""
    data = [row for row in rows if sum(map(bool, row)) > 1]
    return max((len(cell.split()) for row in data for cell in row[:3]), default=1000)


def footer_notices(rows: Sequence[Row]) -> tuple[Notice, ...]:
    notes = [" ".join(row).strip() for row in rows if "".join(row).strip()]
    text = f"The text below the table is skipped: {len(notes)} row{'s' * (len(notes) > 1)}."
    return (Notice(text, "footer", rows=len(notes)),) if notes else ()


def tidy(rows: pd.DataFrame, header: Header, *, is_last: bool, to_predict: bool) -> Piece:
    """Without empty rows, copies of the header and a last row of totals.

    A file to predict keeps its totals, and rows of empty cells, but for a run that pads its end.
    """
    n_given, notices = len(rows), []
    is_empty = _rows_of(rows, [""] * rows.shape[1])
    if to_predict:
        is_trailing = np.logical_and.accumulate(is_empty[::-1])[::-1]
        is_empty = is_trailing & (is_last and rows.shape[1] > 1 and is_trailing.sum() > 1)
    rows = rows[~is_empty] if is_empty.any() else rows
    n_empty = n_given - len(rows)
    if len(header.cells) > 1 and (is_copy := _rows_of(rows, header.cells)).any():
        rows = rows[~is_copy]
        notices.append(Notice("Rows that repeat the header are skipped.", "repeated_header"))
    label = _total_label(rows) if is_last else None
    if label and not to_predict:
        rows = rows.iloc[:-1]
        notices.append(Notice(f"The last row, {label!r}, is skipped as totals.", "totals"))
    return Piece(rows, n_empty, tuple(notices), bool(label) and to_predict)


def _rows_of(rows: pd.DataFrame, wanted: Row) -> Mask:
    """Which rows hold just these cells. For an empty cell, spaces will do."""
    found = np.ones(len(rows), bool)
    for (_, cells), cell in zip(rows.items(), wanted, strict=False):
        if cells.dtype == object:
            found &= [("" if own is None else own) == cell for own in cells]
        elif not pa.types.is_string((own := pa.array(cells)).type):
            found &= cells.isna().to_numpy() & (not cell)
        else:
            is_same = pc.equal(own, cell) if cell else pc.ascii_is_space(own)
            found &= np.asarray(is_same.fill_null(not cell))
        if not found.any():
            break
    return found


def _total_label(rows: pd.DataFrame) -> str | None:
    """The first cell of the last row, if it alone says `Total` and numbers follow it."""
    if len(rows) < 2:
        return None
    last = ((cells, cells.iloc[-1]) for _, cells in rows.items())
    filled = ((cells, c) for cells, c in last if not pd.isna(c) and str(c).strip())
    cells, label = next(filled, (None, None))
    if cells is None or not isinstance(label, str) or not _TOTAL.fullmatch(label.strip()):
        return None
    is_alone = (cells == label).sum() == 1
    return label.strip() if is_alone and all(is_value(str(cell)) for _, cell in filled) else None
