"""Finding the header among the first rows of a sheet or a text file, or that there is none.

A row is judged by its columns. A word over numbers, or a word that comes once over a few levels,
speaks for a header. A number over numbers, or one of the levels, speaks for data.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple

from roughbayes.errors import TableError
from roughbayes.notices import Notice
from roughbayes.reading.cellrows import PLAIN, Row, is_value
from roughbayes.reading.names import (
    bare_name,
    changed_headings,
    check_width,
    column_names,
    is_unnamed,
)
from roughbayes.reading.pieces import Flags, Trained
from roughbayes.spelling import NO_ANSWER, NO_VALUE, UNIT

FIRST_ROWS = 100
"""How far down the header is looked for."""

_JUDGED_COLUMNS = 100
_MOST_SUBHEADERS = 3
_PERIOD = re.compile(r"(1[89]|20)\d\d(\.\d+|(\W?[QM]?\d\d?){0,2}( 00:00:00)?)")
_RESPONSE = re.compile(r"(Open-Ended )?Response")
_NO_NAME = re.compile(
    rf"\(\D*\)|\[\D*\]|{UNIT}|[Uu]nits?|-+|{_RESPONSE.pattern}|\{{\s*[\"']\w+[\"']\s*:.*\}}"
    r"|continuous|discrete|string|time|class|meta|ignore|weight|[cdstmiw]"  # Orange's
)


@dataclass(frozen=True)
class Header:
    names: list[str]
    start: int
    """How many rows come before the data."""
    cells: Row = ()
    """As written. There are none if the table has no header."""
    notices: list[Notice] = field(default_factory=list)

    @property
    def headings(self) -> dict[str, str]:
        return changed_headings(self.names, self.cells)


def n_rows_needed(flags: Flags) -> int:
    return FIRST_ROWS + (flags.header_row or 0) + (flags.skip_rows or 0)


def find_header(file: str, written: Sequence[Row], flags: Flags) -> Header:
    """The header of `file`, from its first rows.

    >>> rows = [["Weights"], [], ["who", "kg"], ["Al", "70"], ["Bo", "81"]]
    >>> header = find_header("a.csv", rows, Flags())
    >>> header.names, header.start
    (['who', 'kg'], 3)
    """
    check_width(max(map(len, written), default=0))
    rows = {at: row for at, cells in enumerate(written) if any(row := list(map(str.strip, cells)))}
    if not rows:
        raise TableError(f"{file} is empty.")
    if flags.header_row == 0:
        first = min((at for at in rows if at >= (flags.skip_rows or 0)), default=min(rows))
        return Header(_names_by_place(len(rows[first]), flags.like), flags.skip_rows or 0)
    if flags.header_row is not None and flags.header_row - 1 not in rows:
        raise TableError(f"{file} has no header in row {flags.header_row}: that row is empty.")

    judge, notices = _Judge(rows), []
    known = _row_of_names(rows, flags.like)
    if flags.header_row is not None:
        place = flags.header_row - 1
    else:
        place = judge.first_after_titles() if known is None else known
        if known is None and judge.is_headerless(place, flags.like):
            return _without_header(len(rows[place]), place, place > min(rows), flags)
        if place > min(rows):
            text = f"The header is row {place + 1}; the text above it is skipped."
            notices.append(Notice(text, "header_row", row=place + 1))

    under = [] if flags.skip_rows is not None else judge.subheaders(place, flags.like is not None)
    for at in under:
        text = f"Row {at + 1} holds units or more of the header, and is skipped."
        notices.append(Notice(f"{text} To keep it, give --skip-rows 0.", "subheader", row=at + 1))
    start = max([place, *under]) + 1 + (flags.skip_rows or 0)
    if flags.skip_rows is None and start in rows and judge.heads(start, 2) and known is None:
        text = f"Row {start + 1} looks like a header too, but is read as data. If it is none, give"
        advice = f"--skip-rows {start - place}, or --header-row {start + 1}."
        notices.append(Notice(f"{text} {advice}", "second_header", row=start + 1))

    above = rows.get(place - 1, []) if flags.header_row is None else []
    cells = _completed(rows[place], above, [rows[at] for at in under])
    body = [row for at, row in rows.items() if at >= start]
    if cells[0] == "#" and body and all(len(row) == len(cells) - 1 for row in body):
        return Header(column_names(cells[1:]), start, written[place][1:], notices)  # a comment
    if len(body) > 1 and _have_row_names(body, len(cells)):
        return Header(column_names(["", *cells]), start, ["", *written[place]], notices)
    return Header(column_names(cells), start, written[place], notices)


def _row_of_names(rows: dict[int, list[str]], like: Trained | None) -> int | None:
    """The first row with the most of the model's column names, if they fill half of it."""
    if like is None:
        return None
    names, n_known = set(map(bare_name, like.names)), {}
    for at, row in rows.items():
        n_known[at] = len(names.intersection(map(bare_name, row)))
        if n_known[at] >= len(names) - 1 > 1:  # but for the decision, no later row can have more
            break
    best = max(n_known, key=n_known.__getitem__)
    is_wide = 2 * _n_filled(rows[best]) > max(map(_n_filled, rows.values()))
    return best if is_wide and 2 * n_known[best] >= _n_filled(rows[best]) else None


def _without_header(width: int, start: int, has_title: bool, flags: Flags) -> Header:
    names = _names_by_place(width, flags.like)
    how = "numbered" if is_unnamed(names[0]) else "taken to be in the order of the training table"
    text = (
        f"The table has no header, so its columns are {how}."
        + f" The text above row {start + 1} is skipped." * has_title
        + f" If row {start + 1} is the header, give --header-row {start + 1}."
    )
    notice = Notice(text, "no_header", row=start + 1)
    return Header(names, start + (flags.skip_rows or 0), notices=[notice])


def _names_by_place(width: int, like: Trained | None) -> list[str]:
    """A file to predict has the columns of the training table, with the decision or without."""
    if like is not None:
        for names in (like.names, [name for name in like.names if name != like.decision]):
            if len(names) == width:
                return list(names)
    return column_names([""] * width)


def _completed(header: Row, above: Row, under: Sequence[Row]) -> list[str]:
    """A gap takes the name over or under it, and a name that repeats takes that of its group."""
    above = above if _n_filled(above) > 1 else []
    groups = list(accumulate(above, lambda last, cell: cell or last, initial=""))[1:]
    counts, cells = Counter(header), []
    for at, cell in enumerate(header):
        if not cell:
            near = (row[at] for row in (above, *under) if at < len(row))
            cell = next((name for name in near if name and not _NO_NAME.fullmatch(name)), "")
        elif counts[cell] > 1 and at < len(groups):
            cell = f"{groups[at]} {cell}"
        cells.append(cell)
    return cells


def _have_row_names(body: Sequence[Row], width: int) -> bool:
    """R writes each row's name before its cells, and nothing over them."""
    are_longer = all(len(row) == width + 1 for row in body)
    return are_longer and any(row[-1] for row in body) and len({r[0] for r in body}) == len(body)


def _n_filled(row: Row) -> int:
    return len(row) - row.count("")


def _is_indexed(header: Row) -> bool:
    """An index is saved with no name over it."""
    return not header[0] and all(header[1:])


def _is_telling(cell: str) -> bool:
    return cell.lower() not in NO_VALUE


def _asks(row: Row) -> bool:
    return any(cell.endswith("?") for cell in row if _is_telling(cell))


class _Votes(NamedTuple):
    words: int = 0
    """Words over numbers or dates."""
    strangers: int = 0
    """Other cells that their columns would not hold."""
    values: int = 0
    levels: int = 0

    @property
    def for_header(self) -> int:
        return 3 * self.words + self.strangers

    @property
    def for_data(self) -> int:
        return self.values + 2 * self.levels


class _Judge:
    """Judges the rows that are not empty, which are given by their places."""

    def __init__(self, rows: dict[int, list[str]]) -> None:
        self.rows = rows
        self._judged = {
            at: ["" if cell.lower() in NO_VALUE else cell for cell in row[:_JUDGED_COLUMNS]]
            for at, row in rows.items()
        }
        self._votes: dict[int, _Votes] = {}
        widths = sorted(map(_n_filled, rows.values()))
        self._usual = widths[len(widths) * 3 // 4]

    def _after(self, place: int) -> list[int]:
        return [at for at in self.rows if at > place]

    def votes(self, place: int) -> _Votes:
        if place not in self._votes:
            row, below = self._judged[place], [self._judged[at] for at in self._after(place)]
            if 4 * below.count(row) < len(below):  # the header again, where files were joined
                below = [other for other in below if other != row]
            columns = zip_longest(row, *below, fillvalue="")
            is_series = _is_series(row) and not any(map(_is_series, below[:5]))
            found = Counter(_vote(cell, cells, is_series) for cell, *cells in columns)
            self._votes[place] = _Votes(*(found[kind] for kind in _Votes._fields))
        return self._votes[place]

    def heads(self, place: int, least: int = 1) -> bool:
        """Whether a row has at least so many cells that stand out, and nothing of the data."""
        votes = self.votes(place)
        return votes.words + votes.strangers >= least and not votes.for_data

    def first_after_titles(self) -> int:
        return next(at for at in self.rows if not self._is_title(at))

    def _is_title(self, place: int) -> bool:
        """Whether a better header follows before the data is under way."""
        row, n_data = self.rows[place], 0
        is_narrow = 2 * _n_filled(row) <= self._usual
        for at in self._after(place):
            other, votes = self.rows[at], self.votes(at)
            if votes.for_data > votes.for_header:
                n_data += _n_filled(other) >= self._usual
                if n_data == 3:
                    return _n_filled(row) == 1 and is_narrow and not self._is_full_length(place)
            elif not _is_subheader(other):
                is_apart = any(between not in self.rows for between in range(place, at))
                is_better = (*self._merit(at), is_apart) > (*self._merit(place), False)
                stands_out = votes.for_header > 2 * votes.for_data and votes.for_header > 1
                if is_better and (stands_out or (is_narrow and not n_data)):
                    return True
        return False

    def _merit(self, place: int) -> tuple[int, int]:
        """As a header: its distinct names, and its words. A line of prose may have too many."""
        row = self.rows[place]
        if _n_filled(row) > max(
            (len(self.rows[at]) for at in self._after(place)), default=len(row)
        ):
            return 0, 0
        words = sum(not is_value(name) for name in row[:_JUDGED_COLUMNS] if name)
        return len(set(filter(None, row))) + _is_indexed(row), words

    def _is_full_length(self, place: int) -> bool:
        """Whether a row with one cell filled is a header or data all the same."""
        row = self.rows[place]
        return len(row) >= self._usual and (not row[0] or self.votes(place).for_data > 0)

    def is_headerless(self, place: int, like: Trained | None) -> bool:
        row, votes = self.rows[place], self.votes(place)
        if like is not None and like.names and all(map(is_unnamed, like.names)):
            return votes.for_header <= votes.for_data or not votes.words
        if not self._after(place):
            return like is not None and any(map(is_value, row))
        first = [self.rows[at][0] for at in self._after(place)]
        if _is_indexed(row) and all(first) and len(set(first)) == len(first):
            return False
        return (votes.values > 0 or votes.levels > 1) and votes.for_data > votes.for_header

    def subheaders(self, place: int, keeps_blanks: bool) -> list[int]:
        """The rows under the header that hold units, questions or types."""
        near = [at for at in self._after(place) if at <= place + _MOST_SUBHEADERS + 1]
        n_found = 0
        for number, at in enumerate(near[:_MOST_SUBHEADERS], 1):
            row, votes = self.rows[at], self.votes(at)
            if votes.for_data or any(map(is_value, row)):
                break
            are_roles = n_found > 0 and "class" in row  # Orange's, under its row of types
            is_units = _is_subheader(row) and (are_roles or self._means_no_data(at, keeps_blanks))
            # Under a header of two rows, pandas names the index in the gaps of both.
            fills_gaps = self.rows.get(place - 1, "?")[0] == "" and not any(
                map(min, self.rows[place], row, strict=False)
            )
            if is_units or fills_gaps or self._labels(at) or (n_found and votes.words):
                n_found = number
        return near[:n_found]

    def _labels(self, place: int) -> bool:
        """Whether a row of words stands out too much to be data with a stray or a rare level."""
        row, votes = self.rows[place], self.votes(place)
        if _asks(row) and not any(_asks(self.rows[at]) for at in self._after(place)[3:9]):
            return votes.for_header > 1
        if any(map(NO_ANSWER.fullmatch, row)):
            return False
        if all(row) and not votes.strangers and 1 < votes.words <= max(Counter(row).values()):
            return False  # one word for every number, as in: Peru, no data, no data
        has_phrases = any(" " in cell for cell in row)
        is_shown = len(self._after(place)) > 2
        return is_shown and votes.words > 0 and votes.for_header >= (4 if has_phrases else 6)

    def _means_no_data(self, place: int, keeps_blanks: bool) -> bool:
        """Among words, a bare `m` or `time` may be one of them, and a dash may be a blank."""
        row, votes = self.rows[place], self.votes(place)
        cells = [cell for cell in row if _is_telling(cell)]
        below = [cell for at in self._after(place)[:5] for cell in self.rows[at]]
        if not cells:
            return not keeps_blanks and any(map(is_value, below))
        if any(cell[0] in "{-" or _RESPONSE.fullmatch(cell) for cell in cells):
            return True
        return votes.words > 0 or votes.strangers > 1 or cells == ["class"]


def _vote(cell: str, column: Sequence[str], is_series: bool) -> str | None:
    """Which of the `_Votes` a cell gives, from the cells below it. Blanks are empty text."""
    if not cell:
        return None
    others = list(filter(None, column))
    # The later half is data, even under many rows of titles.
    later = others[len(others) // 2 :][:12]
    n_levels, is_new = len(set(others)), cell not in others
    if later and sum(map(is_value, later)) >= 0.75 * len(later):
        if not is_value(cell):
            return "words"
        is_period = _PERIOD.fullmatch(cell) and not any(map(_PERIOD.fullmatch, later))
        is_odd = is_series or is_period or (is_new and 8 * n_levels <= len(others))
        return "strangers" if is_odd else "values"
    if is_new:
        return "strangers" if 0 < 3 * n_levels <= len(others) else None
    return "levels" if n_levels > 1 else None  # a tick in a survey repeats its column's name


def _is_series(row: Row) -> bool:
    """Whether its numbers rise as names do: evenly as 0, 1, 2, or at length as 1, 2, 5, 10, 20."""
    numbers = [float(cell) for cell in row if PLAIN.fullmatch(cell)]
    steps = {b - a for a, b in pairwise(numbers)}
    return len(numbers) >= (3 if len(steps) == 1 else 5) and min(steps) > 0


def _is_subheader(row: Row) -> bool:
    """Whether a row is made of units or types, or holds the answers under a survey's questions."""
    if any(map(_RESPONSE.fullmatch, row)) and len(set(filter(None, row))) < len(row):
        return True
    return all(_NO_NAME.fullmatch(cell) for cell in row if cell)
