"""Frames out, a chunk at a time, as aligned text, Markdown, CSV or JSON."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from roughbayes.cli.layout import aligned
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import notify, printable, say
from roughbayes.errors import OutputError

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.writing import Frames

Style = str | Callable[[Any], str]
"""A format such as `.1%`, or a function that writes a figure."""
Formats = Mapping[str, Style]
"""Each column's style, for the forms that people read. CSV and JSON stay exact."""

_FOR_PEOPLE = {".md": "markdown", ".txt": "table", ".tex": "latex"}
_MARKDOWN = re.compile(r"[\\`*\[\]|~$]|<(?![ =])|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


def print_table(frame: pd.DataFrame, form: str | None, formats: Formats | None = None) -> None:
    """Write a frame to standard output. Its index is left out, unless it has a name."""
    print_chunks([frame], form, formats)


def print_chunks(chunks: Frames, form: str | None, formats: Formats | None = None) -> None:
    """Frames with the same columns, as one table."""
    form = form or "table"
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    pieces = render(chunks, form, formats, width, sys.stdout.encoding or "utf-8")
    print_pieces(pieces, is_data=form in ("csv", "json", "latex"))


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


def check_output(
    output: str | None, form: str | None, n_rows: int = 0, n_columns: int = 0
) -> str | None:
    """The form of the result. Call it before the work, to refuse a file that could not hold it."""
    from roughbayes.writing import FORM_OF_SUFFIX, form_of_file
    from roughbayes.writing.sheet import check_sheet

    if output is None:
        return form
    named = FORM_OF_SUFFIX.get(os.path.splitext(output)[1].lower())
    if named in ("xlsx", "parquet") and form not in (None, named):
        raise OutputError(f"Cannot write {output} as {form}. Leave out --format.")
    form = form or form_of_file(output, FORM_OF_SUFFIX | _FOR_PEOPLE)
    if form == "xlsx":
        check_sheet(n_rows, n_columns)
    return form


def output_table(
    table: Frames,
    output: str | None,
    form: str | None,
    formats: Formats | None = None,
    **details: Any,
) -> None:
    """Print a table, or write it to the file of `-o`. `details` go to `write_table`."""
    from roughbayes.files import replacing
    from roughbayes.writing import write_table

    form = check_output(output, form)
    if output is None:
        print_chunks(table, form, formats)
        return
    if form and form in _FOR_PEOPLE.values():
        with replacing(output) as draft, draft.open("wb") as file:
            file.writelines(render(table, form, formats))
    else:
        write_table(table, output, form, **details)
    notify([f"Wrote {output}."])


def print_heading(text: str, form: str | None) -> None:
    say(f"### {markdown_text(text)}" if form == "markdown" else text, bold=True)
    say()


def csv_if_piped() -> str:
    """The default form of a result that may run to millions of rows."""
    return "table" if sys.stdout.isatty() else "csv"


def render(
    chunks: Frames,
    form: str,
    formats: Formats | None = None,
    width: int | None = None,
    encoding: str = "utf-8",
) -> Iterator[bytes | memoryview]:
    """The table as pieces of UTF-8. Aligned text is wrapped to `width`, and never cut."""
    from roughbayes.writing import each_frame
    from roughbayes.writing.lines import text_pieces

    frames = each_frame(chunks)
    if form not in _FOR_PEOPLE.values():
        return text_pieces(frames, form)
    if form == "latex":
        return iter([_latex(frames, formats or {}).encode()])
    if form == "markdown":
        lines = _markdown(frames, formats or {})
    else:
        tables = ((_shown(frame, formats or {}), _are_numbers(frame)) for frame in frames)
        lines = aligned(tables, width, encoding)
    return ("".join(f"{line}\n" for line in block).encode() for block in lines)


def _shown(frame: pd.DataFrame, formats: Formats) -> list[list[str]]:
    """Each column's name and cells, as text."""
    columns = []
    for name, cells in frame.items():
        pairs = zip(cells.tolist(), cells.isna().tolist(), strict=True)
        style = formats.get(name, ".6g" if cells.dtype.kind == "f" else "")
        columns.append([str(name), *("" if blank else _text(cell, style) for cell, blank in pairs)])
    return columns


def _text(cell: object, style: Style) -> str:
    if callable(style):
        return style(cell)
    text = cell if isinstance(cell, str) else format(cell, style)
    return ">99.9%" if style == ".1%" and text == "100.0%" and cell != 1 else text


def _are_numbers(frame: pd.DataFrame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in frame.dtypes]


def markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown(frames: Iterable[pd.DataFrame], formats: Formats) -> Iterator[list[str]]:
    for number, frame in enumerate(frames):
        rows = zip(*_shown(frame, formats), strict=True)
        head, *body = (f"| {' | '.join(map(markdown_text, row))} |" for row in rows)
        rule = "".join("|---:" if right else "|---" for right in _are_numbers(frame)) + "|"
        yield body if number else [head, rule, *body]


def _latex(frames: Iterable[pd.DataFrame], formats: Formats) -> str:
    import pandas as pd

    from roughbayes.views.tabular import check_cells, latex_table

    parts = []
    for frame in frames:
        parts.append(frame)
        check_cells(sum(part.size for part in parts))
    whole = pd.concat(parts)
    return latex_table(_shown(whole, formats), _are_numbers(whole))
