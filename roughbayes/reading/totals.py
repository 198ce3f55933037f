"""The rows that sum up the others. Learned from as a case, one of them can swamp all the rest."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import isclose
from typing import Any

from roughbayes.reading.cellrows import kind_of, spelt
from roughbayes.reading.pieces import is_mixed
from roughbayes.spelling import read_cell

_FEWEST_ADDENDS = 5
_JUDGED_COLUMNS = 30
_WORD = r"(sub-?|grand |overall )?totals?|sum|summe|gesamt|totaal|totale"
TOTAL = re.compile(rf"({_WORD})( ?\(.*\))?:?", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(average|avg|mean|median|min(imum)?|max(imum)?|count|std\.? ?(dev)?|sd)\.?:?", re.IGNORECASE
)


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
    totals = [column for column, text in labels if TOTAL.fullmatch(text)]
    if not totals and not any(_is_statistic(columns, at, end) for at in range(end, n_rows)):
        end = n_rows
    found = [*range(end, n_rows), *(_subtotals(totals[0], end) if totals else ())]
    for at, others in ((end - 1, range(end - 1)), (0, range(1, end))) if is_first else ():
        found += [at] * _has_sum(columns, at, others)
    return sorted(set(found))


def _cells(column: Any, rows: range) -> Iterator[str]:
    """In short steps, since most searches end within a few rows."""
    for start in range(rows.start, rows.stop, 16):
        some = column[start : min(start + 16, rows.stop)]
        yield from map(str.strip, spelt([some if is_mixed(some) else some.to_pylist()])[0])


def _row(columns: Sequence[Any], at: int) -> list[tuple[Any, str]]:
    """Its first cells that are not blank, each with its column."""
    cells = ((own, next(_cells(own, range(at, at + 1)))) for own in columns[:_JUDGED_COLUMNS])
    return [(own, cell) for own, cell in cells if kind_of(cell)]


def _label(columns: Sequence[Any], at: int) -> tuple[Any, str] | None:
    """A word such as `Total` that no other row has, with nothing but values after it."""
    (column, text), *others = _row(columns, at) or [(None, "")]
    if not (TOTAL.fullmatch(text) or _STATISTIC.fullmatch(text)):
        return None
    is_level = text in _cells(column, range(at))
    return None if is_level or any(kind_of(c) == "word" for _, c in others) else (column, text)


def _subtotals(column: Any, end: int) -> Iterator[int]:
    """As a spreadsheet labels them: `North Total` under the rows of `North`."""
    for at, (above, cell) in enumerate(pairwise(_cells(column, range(end))), 1):
        if TOTAL.fullmatch(cell.removeprefix(f"{above} ").removesuffix(f" {above}")):
            yield at


def _numbers(column: Any, rows: range) -> Iterator[float]:
    readings = map(read_cell, _cells(column, rows))
    return (own.value for own in readings if own and own.kind == "numeric")


def _is_statistic(columns: Sequence[Any], at: int, end: int) -> bool:
    """`Average` may be a rating, unless its row has gaps or holds a mean of those before `end`."""
    row = _row(columns, at)
    for column, _ in row:
        for mean in _numbers(column, range(at, at + 1)):
            numbers = list(_numbers(column, range(end)))
            if len(numbers) >= _FEWEST_ADDENDS and isclose(
                sum(numbers), mean * len(numbers), rel_tol=0.005
            ):
                return True
    return len(row) < min(len(_row(columns, above)) for above in range(end)[-_FEWEST_ADDENDS:])


def _has_sum(columns: Sequence[Any], at: int, others: range) -> bool:
    """Whether its numbers are their columns' sums. One may be so by chance, in a sorted table."""
    row = _row(columns, at)
    if not row or any(kind_of(cell) == "word" for _, cell in row[1:]):
        return False
    sums = [_is_sum(column, at, others) for column, cell in row if kind_of(cell) == "numeric"]
    is_told = bool(re.match(_WORD, row[0][1], re.IGNORECASE)) or (at > 0 and all(sums))
    return sum(sums) >= (1 if is_told else 2)


def _is_sum(column: Any, at: int, others: range) -> bool:
    """It must be far above each of the others too."""
    [total], addends = _numbers(column, range(at, at + 1)), []
    for number in _numbers(column, others):
        if not 2 * number < total:
            return False
        addends.append(number)
    return len(addends) >= _FEWEST_ADDENDS and isclose(sum(addends), total, rel_tol=1e-4)
