"""Frames out, a chunk at a time, as aligned text, Markdown, CSV or JSON."""

import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import SPELL_OUT, printable, say

if TYPE_CHECKING:
    import pandas as pd

Formats = Mapping[str, str]
"""Column → a format such as `.1%`, for the forms that people read. CSV and JSON stay exact."""

_GAP = "  "
_NARROWEST_WRAP = 24
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|<(?![ =])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class Lines(tuple[str, ...]):
    """A cell of several lines, in aligned text."""


def print_table(frame: "pd.DataFrame", form: str | None, formats: Formats | None = None) -> None:
    """Write a frame to standard output. Its index is left out, unless it has a name."""
    print_chunks([frame], form, formats)


def print_chunks(
    chunks: Iterable["pd.DataFrame"], form: str | None, formats: Formats | None = None
) -> None:
    """Frames with the same columns, as one table."""
    form = form or "table"
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    pieces = render(chunks, form, formats, width, sys.stdout.encoding)
    print_pieces(pieces, is_data=form in ("csv", "json"))


def print_pieces(pieces: Iterable[bytes | memoryview], *, is_data: bool = True) -> None:
    """Data for another program stays UTF-8, byte for byte. A terminal gets no control code."""
    out = sys.stdout
    for piece in pieces:
        if out.isatty() or not out.seekable():
            bar.hide()  # a pipe may well end on the same terminal
        if is_data and not out.isatty():
            out.buffer.write(piece)
        else:
            out.write(printable(str(piece, "utf-8"), keep="\n"))
        out.flush()


def print_heading(text: str, form: str | None) -> None:
    say(f"### {markdown_text(text)}" if form == "markdown" else text, bold=True)
    say()


def csv_if_piped() -> str:
    """The default form of a result that may run to millions of rows."""
    return "table" if sys.stdout.isatty() else "csv"


def render(
    chunks: Iterable["pd.DataFrame"],
    form: str,
    formats: Formats | None = None,
    width: int | None = None,
    encoding: str = "utf-8",
) -> Iterator[bytes | memoryview]:
    """The table as pieces of UTF-8. Aligned text is wrapped to `width`, and never cut."""
    from roughbayes.cli.records import csv_pieces, json_pieces

    frames = (c.reset_index(allow_duplicates=True) if any(c.index.names) else c for c in chunks)
    if form in ("csv", "tsv"):
        return csv_pieces(frames, "," if form == "csv" else "\t")
    if form in ("json", "jsonl"):
        return json_pieces(frames, as_lines=form == "jsonl")
    if form == "markdown":
        lines = _markdown(frames, formats or {})
    else:
        lines = _aligned(frames, formats or {}, width, encoding)
    return ("".join(f"{line}\n" for line in block).encode() for block in lines)


def _shown(frame: "pd.DataFrame", formats: Formats) -> list[list[Any]]:
    """Each column's name and cells, as text."""
    columns = []
    for name, cells in frame.items():
        pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
        style = formats.get(name, ".6g" if cells.dtype.kind == "f" else "")
        shown = [
            "" if blank else cell if isinstance(cell, Lines) else format(cell, style)
            for cell, blank in pairs
        ]
        columns.append([str(name), *shown])
    return columns


def _are_numbers(frame: "pd.DataFrame") -> list[bool]:
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown(frames: Iterable["pd.DataFrame"], formats: Formats) -> Iterator[list[str]]:
    for number, frame in enumerate(frames):
        rows = zip(*_shown(frame, formats), strict=True)
        head, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in rows)
        rule = "".join("|---:" if right else "|---" for right in _are_numbers(frame)) + "|"
        yield body if number else [head, rule, *body]


def _aligned(
    frames: Iterable["pd.DataFrame"], formats: Formats, width: int | None, encoding: str
) -> Iterator[list[str]]:
    def clean(cell: str | Lines) -> Sequence[str]:
        lines = map(printable, cell if isinstance(cell, Lines) else [cell])
        return [line.encode(encoding, SPELL_OUT).decode(encoding) for line in lines]

    widths: list[int] = []
    for number, frame in enumerate(frames):
        columns = [list(map(clean, column)) for column in _shown(frame, formats)]
        if width is not None:
            _wrap_widest(columns, width)
        widths = list(map(max, zip_longest(map(_width, columns), widths, fillvalue=0)))
        layout = list(zip(widths, _are_numbers(frame), strict=True))
        head, *body = (_row_lines(row, layout) for row in zip(*columns, strict=True))
        top = [] if number else [*head, _GAP.join("─" * own for own in widths)]
        yield [*top, *(line for row in body for line in row)]


def _row_lines(row: Sequence[Sequence[str]], layout: list[tuple[int, bool]]) -> list[str]:
    return [
        _GAP.join(_pad(text, *place) for text, place in zip(line, layout, strict=True)).rstrip()
        for line in zip_longest(*row, fillvalue="")
    ]


def _wrap_widest(columns: list[list[Sequence[str]]], width: int) -> None:
    """Wrap the widest column, if the table then fits."""
    widths = list(map(_width, columns))
    room = width - sum(widths) + max(widths) - len(_GAP) * (len(widths) - 1)
    if _NARROWEST_WRAP <= room < max(widths):
        wrapper = textwrap.TextWrapper(room, subsequent_indent=" " * 5, break_on_hyphens=False)
        widest = columns[widths.index(max(widths))]
        widest[:] = [[part for line in cell for part in wrapper.wrap(line)] for cell in widest]


def _width(column: list[Sequence[str]]) -> int:
    return max((_length(line) for cell in column for line in cell), default=0)


def _length(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _pad(text: str, width: int, to_right: bool) -> str:
    space = " " * (width - _length(text))
    return space + text if to_right else text + space
