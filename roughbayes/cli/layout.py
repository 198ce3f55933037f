"""Text in aligned columns. To fit a terminal it is wrapped or split into panels, and never cut."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from roughbayes.cli.terminal import SPELL_OUT, printable

_GAP = 2
_NARROWEST_WRAP = 16


class Spill(str):
    """A cell with nothing to its right, which may run on past its column."""


@dataclass(frozen=True)
class _Column:
    cells: Sequence[Sequence[str]]
    """The heading first. Each cell is its lines."""
    to_right: bool
    width: int

    @classmethod
    def of(cls, cells: Sequence[Sequence[str]], to_right: bool, least: int = 0) -> _Column:
        lengths = (_length(line) for cell in cells for line in cell if type(line) is not Spill)
        return cls(cells, to_right, max([least, *lengths]))

    def wrapped(self, width: int, kind: type[str] = str) -> _Column:
        """With its lines of one kind, plain or `Spill`, wrapped."""
        wrapper = textwrap.TextWrapper(width, subsequent_indent=" " * 5, break_on_hyphens=False)

        def wrap(line: str) -> Iterable[str]:
            is_long = type(line) is kind and len(line) > width
            return map(kind, wrapper.wrap(line)) if is_long else [line]

        cells = [[part for line in cell for part in wrap(line)] for cell in self.cells]
        return self.of(cells, self.to_right, min(self.width, width))

    def padded(self, text: str) -> str:
        space = " " * (self.width - _length(text))
        return space + text if self.to_right else text + space


def aligned(
    chunks: Iterable[tuple[list[list[str]], list[bool]]], width: int | None, encoding: str
) -> Iterator[list[str]]:
    """The lines of each chunk: its columns, heading first, and which of them are numbers."""

    def clean(cell: str) -> list[str]:
        return [type(cell)(printable(cell).encode(encoding, SPELL_OUT).decode(encoding))]

    widths: list[int] = []
    n_rows = 0
    for texts, are_numbers in chunks:
        parts = zip(texts, are_numbers, widths or [0] * len(texts), strict=True)
        columns = [
            _Column.of(list(map(clean, cells)), right, least) for cells, right, least in parts
        ]
        widths = [column.width for column in columns]
        panels = [columns] if width is None else _fitted(columns, width, n_rows)
        lines = []
        for number, panel in enumerate(panels):
            head, *body = (_row(panel, at) for at in range(len(texts[0])))
            if n_rows == 0 or len(panels) > 1:
                lines += [""] * bool(number or n_rows) + head
                lines.append((" " * _GAP).join("─" * column.width for column in panel))
            lines += (line for row in body for line in row)
        n_rows += len(texts[0]) - 1
        yield lines


def _row(columns: list[_Column], at: int) -> list[str]:
    return [
        (" " * _GAP).join(map(_Column.padded, columns, line, strict=True)).rstrip()
        for line in zip_longest(*(column.cells[at] for column in columns), fillvalue="")
    ]


def _fitted(columns: list[_Column], width: int, rows_before: int) -> list[list[_Column]]:
    """One panel, if wrapping the widest column is enough. Else several, with the rows numbered."""
    starts = accumulate((column.width + _GAP for column in columns), initial=0)
    columns = [
        column.wrapped(max(width - start, _NARROWEST_WRAP), Spill)
        for column, start in zip(columns, starts, strict=False)
    ]
    excess = _span(columns) - width
    if excess <= 0:
        return [columns]
    widest = max(columns, key=lambda column: column.width)
    if (room := widest.width - excess) >= _NARROWEST_WRAP:
        return [[column.wrapped(room) if column is widest else column for column in columns]]

    numbers = range(rows_before + 1, rows_before + len(widest.cells))
    key = _Column.of([["#"], *([str(number)] for number in numbers)], True)
    room = max(width - key.width - _GAP, _NARROWEST_WRAP)
    panels = [[key]]
    for column in columns:
        if len(panels[-1]) > 1 and _span([*panels[-1], column]) > width:
            panels.append([key])
        panels[-1].append(column.wrapped(room) if column.width > room else column)
    return panels


def _span(columns: list[_Column]) -> int:
    return sum(column.width + _GAP for column in columns) - _GAP


def _length(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
