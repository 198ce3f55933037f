"""The rows among and below the data that are no data: empty rows, totals and footnotes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Mask
from roughbayes.notices import Notice
from roughbayes.reading.header import Header, Row, is_value
from roughbayes.reading.pieces import Piece, is_mixed

LAST_ROWS = 200
"""How far up footnotes are looked for."""

_FEWEST_ADDENDS = 5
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
        if not (is_short or is_note) and any(map(is_value, cells[1:])):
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


def tidy(columns: dict[str, Any], header: Header, *, is_last: bool, to_predict: bool) -> Piece:
    """Without empty rows, copies of the header and a last row of totals.

    A file to predict keeps its totals, and rows of empty cells, but for a run that pads its end.
    """
    is_skipped, notices = _rows_of(columns, [""] * len(columns)), []
    if to_predict:
        is_trailing = np.logical_and.accumulate(is_skipped[::-1])[::-1]
        is_skipped = is_trailing & (is_last and len(columns) > 1 and is_trailing.sum() > 1)
    n_empty = int(is_skipped.sum())
    if len(header.cells) > 1 and (is_copy := _rows_of(columns, header.cells)).any():
        is_skipped |= is_copy
        notices.append(Notice("Rows that repeat the header are skipped.", "repeated_header"))
    kept = np.flatnonzero(~is_skipped)
    has_totals = is_last and len(kept) > 1 and _are_totals(columns, int(kept[-1]))
    if has_totals and not to_predict:
        kept = kept[:-1]
        notices.append(Notice("The last row holds totals, and is skipped.", "totals"))
    if len(kept) < len(is_skipped):
        columns = {name: cells.take(kept) for name, cells in columns.items()}
    return Piece(columns, n_empty, tuple(notices), has_totals and to_predict)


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


def _are_totals(columns: dict[str, Any], at: int) -> bool:
    """Whether a row is numbers after a `Total` that no other row has; or the sums of the rest."""
    row = ((n, own[at] if is_mixed(own) else own[at].as_py()) for n, own in columns.items())
    filled = [(name, str(cell)) for name, cell in row if cell is not None and str(cell).strip()]
    (first, label), *others = filled or [("", "")]
    if not all(is_value(cell) for _, cell in others):
        return False
    if _TOTAL.fullmatch(label.strip()):
        return bool(_rows_of({first: columns[first]}, [label]).sum() == 1)
    numbers = filled if is_value(label) else others
    return bool(numbers) and all(_is_sum(columns[name][: at + 1]) for name, _ in numbers)


def _is_sum(cells: Any) -> bool:
    """Whether the last cell is the sum of the others, and far above each of them."""
    if is_mixed(cells):
        return False
    try:
        pointed = pc.replace_substring(cells, ",", ".") if cells.type == pa.string() else cells
        numbers = pointed.drop_null().cast(pa.float64()).to_numpy()
    except pa.ArrowException:
        return False
    addends, total = numbers[:-1], numbers[-1]
    if len(addends) < _FEWEST_ADDENDS or not np.isfinite(numbers).all():
        return False
    return bool(total > 2 * addends.max() > 0 and abs(addends.sum() / total - 1) < 1e-4)
