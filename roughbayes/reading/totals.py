"""The rows that sum up the others. Learned from as a case, one of them can swamp all the rest."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from math import isclose
from typing import Any

from roughbayes.reading.cellrows import PLAIN, kind_of, spelt
from roughbayes.reading.pieces import is_mixed
from roughbayes.spelling import read_cell

_FEWEST_ADDENDS = 5
_JUDGED_COLUMNS = 30
TOTAL = re.compile(
    r"(?i) *((sub-?|grand |overall )?totals?|sum|summe|gesamt|totaal|totale)( ?\(.*\))?[: ]*"
)
_MEAN = re.compile(r"(?i)(average|avg|mean|median)\.?:?")
_STATISTIC = re.compile(r"(?i)(min(imum)?|max(imum)?|count|std\.? ?(dev)?|sd)\.?:?")
"""Such a label may be a name, unless it comes under a total or a mean."""


def find_totals(columns: Sequence[Any], is_first: bool, is_last: bool) -> list[int]:
    """Among some rows, which may start the table and may end it.

    >>> import pyarrow as pa
    >>> columns = [pa.array(["Al", "Bo", "Total", "Mean"]), pa.array(["70", "80", "150", "75"])]
    >>> find_totals(columns, True, True)
    [2, 3]
    """
    if not is_last or not columns or (n_rows := len(columns[0])) < 2:
        return []
    end, labels = n_rows, list[tuple[Any, str]]()
    while end > 1 and (label := _label(columns, end - 1)):
        end, labels = end - 1, [label, *labels]
    while labels and _STATISTIC.fullmatch(labels[0][1]):
        end, labels = end + 1, labels[1:]
    totals = [column for column, text in labels if TOTAL.fullmatch(text)]
    if labels and not totals and not _are_means(columns, end):
        end = n_rows
    found = [*range(end, n_rows), *(_subtotals(totals[0], end) if totals else ())]
    for at, others in ((end - 1, range(end - 1)), (0, range(1, end))) if is_first else ():
        found += [at] * _has_sum(columns, at, others)
    return sorted(set(found))


def _cells(column: Any, rows: range) -> Iterator[str]:
    """In growing steps, since most searches end within a few rows."""
    start = rows.start
    while len(some := column[start : min(2 * start - rows.start + 8, rows.stop)]):
        start += len(some)
        yield from map(str.strip, spelt([some if is_mixed(some) else some.to_pylist()])[0])


def _row(columns: Sequence[Any], at: int) -> list[tuple[Any, str]]:
    """Its first cells that are not blank, each with its column."""
    cells = ((own, next(_cells(own, range(at, at + 1)))) for own in columns[:_JUDGED_COLUMNS])
    return [(own, cell) for own, cell in cells if kind_of(cell)]


def _label(columns: Sequence[Any], at: int) -> tuple[Any, str] | None:
    """A word such as `Total` that no other row has, with nothing but values after it."""
    (column, text), *others = _row(columns, at) or [(None, "")]
    if not any(own.fullmatch(text) for own in (TOTAL, _MEAN, _STATISTIC)):
        return None
    is_level = text in _cells(column, range(at))
    return None if is_level or any(kind_of(c) == "word" for _, c in others) else (column, text)


def _subtotals(column: Any, end: int) -> Iterator[int]:
    """As a spreadsheet labels them: `North Total` under the rows of `North`."""
    for at, (above, cell) in enumerate(pairwise(_cells(column, range(end))), 1):
        if TOTAL.fullmatch(cell.removeprefix(f"{above} ")):
            yield at


def _numbers(column: Any, rows: range) -> Iterator[float]:
    for cell in _cells(column, rows):
        if PLAIN.fullmatch(cell):
            yield float(cell)
        elif (reading := read_cell(cell)) and reading.kind == "numeric":
            yield reading.value


def _are_means(columns: Sequence[Any], at: int) -> bool:
    """`Average` may be a rating, unless its row has gaps, or its first numbers are the means."""
    row, n_means = _row(columns, at), 0
    if len(row) < min(len(_row(columns, above)) for above in range(at)[-_FEWEST_ADDENDS:]):
        return True
    for column, _ in row[:4]:
        for mean in _numbers(column, range(at, at + 1)):
            numbers = list(_numbers(column, range(at)))
            if not isclose(sum(numbers), mean * len(numbers), rel_tol=0.02):
                return False
            n_means += len(numbers) >= _FEWEST_ADDENDS
    return n_means > 0


def _has_sum(columns: Sequence[Any], at: int, others: range) -> bool:
    """Whether its numbers are their columns' sums. One may be so by chance, in a sorted table."""
    row = _row(columns, at)
    if not row or any(kind_of(cell) == "word" for _, cell in row[1:]):
        return False
    numbers = [column for column, cell in row if kind_of(cell) == "numeric"]
    is_told = re.search(r"(?i)total|gesamt|\bsum\b", row[0][1]) or (at > 0 and len(numbers) == 1)
    sums = (column for column in numbers if _is_sum(column, at, others))
    return len(list(islice(sums, wanted := 1 if is_told else 2))) == wanted


def _is_sum(column: Any, at: int, others: range) -> bool:
    """It must be far above each of the others too."""
    [total], found, n_addends = _numbers(column, range(at, at + 1)), 0.0, 0
    for number in _numbers(column, others):
        found, n_addends = found + number, n_addends + 1
        if not (2 * number < total and found < 2 * total):
            return False
    return n_addends >= _FEWEST_ADDENDS and isclose(found, total, rel_tol=1e-4)
