"""CSV, TSV and columns aligned by spaces, in blocks of whole rows that are parsed apart."""

import re
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from roughbayes.errors import TableError
from roughbayes.reading.header import Header, find_header, n_rows_needed
from roughbayes.reading.margins import LAST_ROWS, footer_start, tidy
from roughbayes.reading.names import is_unnamed
from roughbayes.reading.pieces import Flags, Hints, Piece, TableFile
from roughbayes.reading.splitting import DRAWN_LINE, SAMPLE_BYTES, Splitter, is_sound
from roughbayes.reading.text import Text, count_line_ends

_CACHED_BYTES = 2**20  # Arrow parses twice as fast in steps that fit the processor's cache
_SEPARATOR_LINE = re.compile(
    r'"?sep=([^\w"\r\n\0\x80-\U0010ffff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE | re.ASCII
)
_UNDERLINE = re.compile(rf"({DRAWN_LINE.pattern})\r?\n")
_REMARKS = re.compile(r"(#([# \t][^\r\n]*)?[\r\n]+(?=#[#\s]))+")
"""The lines of comment that open a file, but for the last, which may be its header."""


def open_delimited(text: Text, flags: Flags) -> TableFile:
    head = text.head()
    if "\0" in head[:100].partition("\n")[0]:
        raise TableError(
            f"{text.stored.name} is not a table, or else needs --encoding (such as utf-16-le)."
        )
    declared = _SEPARATOR_LINE.match(head)
    above = declared or (flags.header_row is None and _REMARKS.match(head))
    skipped, separator = above[0] if above else "", declared[1] if declared else None
    lines = Splitter.of(text, head[len(skipped) :], flags.separator or separator)
    mended = lines.mended(head[len(skipped) :].encode()).decode()
    first: list[tuple[list[str], int]] = [([], 0)] * len(skipped.splitlines())
    first += islice(
        lines.rows(mended, len(skipped.encode()), is_strict=False), n_rows_needed(flags)
    )
    header = find_header(text.stored.name, [row for row, _ in first], flags)
    if header.start > len(first):
        raise TableError(f"{text.stored.name} has too few rows for --skip-rows, or too wide ones.")
    end = first[header.start - 1][1] if header.start else 0
    if underline := _UNDERLINE.match(mended, end):
        end = underline.end()
    n_lines = len((skipped + mended[:end]).encode().splitlines())
    start = sum(
        map(len, head[: len(skipped) + end + SAMPLE_BYTES].encode().splitlines(True)[:n_lines])
    )
    parts = lines.text.parts(_Body(lines, header, start, flags.like is not None).parse, start)
    hints = Hints(
        "delimited", lines.separator, text.encoding, bool(header.cells), headings=header.headings
    )
    return TableFile(parts, hints, text.size, tuple(header.notices))


@dataclass(frozen=True)
class _Body:
    """The rows under the header."""

    lines: Splitter
    header: Header
    start: int
    to_predict: bool

    def parse(self, block: bytes, offset: int, is_last: bool) -> Piece:
        block = self.lines.mended(block)
        block, notes = self._cut_footer(block, offset) if is_last else (block, [])
        table = self._regular(block)
        if table is None or self._may_have_lost_rows(block, len(table)):
            table = self._irregular(block, offset)
        arrays = (cells.combine_chunks() for cells in table.columns)
        columns = dict(zip(self.header.names, arrays, strict=True))
        is_first = offset == self.start
        return tidy(columns, self.header, notes, self.to_predict, is_first, is_last)

    def _may_have_lost_rows(self, block: bytes, n_rows: int) -> bool:
        """Arrow lets a quote that is not closed swallow the rows after it, unseen."""
        if b'"' not in block:
            return False
        if n_rows == count_line_ends(block) + (not block.endswith((b"\n", b"\r"))):
            return self.lines.text.open_quote(block, len(block)) is not None
        return not is_sound(block, self.lines.separator)

    @property
    def _skips_empty_lines(self) -> bool:
        """Else they come as empty rows, which a file to predict keeps."""
        return self.to_predict and len(self.header.names) > 1

    def _cut_footer(self, block: bytes, offset: int) -> tuple[bytes, list[list[str]]]:
        """The block without the notes below the table, and those notes."""
        start = self.lines.text.last_row_end(block[:-SAMPLE_BYTES])
        tail = self.lines.text.decode(block[start:], offset + start)
        last = [([], 0), *self.lines.rows(tail, offset + start, is_strict=False)][-LAST_ROWS:]
        rows = [row for row, _ in last[1:]]
        first_note = footer_start(rows, len(self.header.names), self.to_predict)
        # A quote that is still open has swallowed rows, which is an error and no note.
        if first_note == len(rows) or self.lines.text.open_quote(block, len(block)) is not None:
            return block, []
        n_kept = max((at for at in range(first_note + 1) if any(last[at][0])), default=0)
        return block[: start + len(tail[: last[n_kept][1]].encode())], rows[first_note:]

    def _regular(self, block: bytes) -> pa.Table | None:
        """None unless each row has a cell for each column."""
        if self.lines.has_spaced_quotes or self.lines.starts:
            return None
        names = self.header.names
        try:
            return pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    use_threads=False,
                    block_size=max(_CACHED_BYTES, 2**13 * len(names)),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.lines.separator,
                    ignore_empty_lines=self._skips_empty_lines,
                    newlines_in_values=b'"' in block,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=not block.isascii(),
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None

    def _irregular(self, block: bytes, offset: int) -> pa.Table:
        """Row by row. A row that does not fit is an error."""
        text, names = self.lines.text.decode(block, offset), self.header.names
        width = len(names)
        needed = max((n for n, name in enumerate(names, 1) if not is_unnamed(name)), default=width)
        rows, start = [], 0
        for row, end in self.lines.rows(text, offset):
            if len(row) == width:
                rows.append(row)
            elif not "".join(row).strip():
                is_drawn = not row and bool(text[start:end].strip())
                rows += [[""] * width] * (not is_drawn and not self._skips_empty_lines)
            elif len(row) < needed or "".join(row[width:]).strip():
                raise TableError(
                    f"{self.lines.where(text, offset, start)}: the row has {len(row)} "
                    f"cell{'s' * (len(row) > 1)}, but the header has {width}. "
                    "If it is sound, check --separator, --header-row and --skip-rows."
                )
            else:
                rows.append((row + [""] * width)[:width])
            start = end
        columns = zip(*rows, strict=True) if rows else [()] * width
        arrays = [pa.array([cell or None for cell in cells], pa.string()) for cells in columns]
        return pa.table(arrays, names)
