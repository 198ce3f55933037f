"""CSV, TSV and columns aligned by spaces, in blocks of whole rows that are parsed apart."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from roughbayes.errors import TableError
from roughbayes.reading.header import FIRST_ROWS, Header, find_header, is_value, n_rows_needed
from roughbayes.reading.margins import LAST_ROWS, footer_notices, footer_start, tidy
from roughbayes.reading.names import is_unnamed
from roughbayes.reading.pieces import Flags, Hints, Piece, TableFile
from roughbayes.reading.text import Text, count_line_ends

_CACHED_BYTES = 2**20  # Arrow parses twice as fast in steps that fit the processor's cache
_SAMPLE_BYTES = 2**15
_SEPARATORS = ",;\t|\x01"
_SEPARATOR_LINE = re.compile(
    r'"?sep=([^\w"\r\n\0\x80-\U0010ffff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE | re.ASCII
)
_DRAWN_LINE = re.compile(r"```\w*|[+|: ]*[-=]{3}[-=+|: ]*|\x1a")
"""A code fence, a line that Markdown or a database's console draws, or the DOS end of a file."""
_UNDERLINE = re.compile(rf"({_DRAWN_LINE.pattern})\r?\n")
_REMARKS = re.compile(r"(#([# \t][^\r\n]*)?[\r\n]+(?=#[#\s]))+")
"""The lines of comment that open a file, but for the last, which may be its header."""
_UNDERLINES = re.compile(r"^-+( +-+)+ *\r?$", re.MULTILINE)
_WORD = re.compile(r'(?:"[^"]*"|\S)+')


def open_delimited(text: Text, flags: Flags) -> TableFile:
    head = text.head()
    if "\0" in head[:100].partition("\n")[0]:
        raise TableError(
            f"{text.stored.name} is not a table, or else needs --encoding (such as utf-16-le)."
        )
    declared = _SEPARATOR_LINE.match(head)
    above = declared or (flags.header_row is None and _REMARKS.match(head))
    skipped, separator = above[0] if above else "", declared[1] if declared else None
    lines = _Lines.of(text, head[len(skipped) :], flags.separator or separator)
    first: list[tuple[list[str], int]] = [([], 0)] * len(skipped.splitlines())
    rows = lines.rows(head[len(skipped) :], len(skipped.encode()), is_strict=False)
    first += islice(rows, n_rows_needed(flags))
    header = find_header(text.stored.name, [row for row, _ in first], flags)
    if header.start > len(first):
        raise TableError(f"{text.stored.name} has too few rows for --skip-rows, or too wide ones.")
    end = len(skipped) + (first[header.start - 1][1] if header.start else 0)
    if underline := _UNDERLINE.match(head, end):
        end = underline.end()
    start = len(head[:end].encode())
    parts = lines.text.parts(_Body(lines, header, flags.like is not None).parse, start)
    hints = Hints(
        "delimited", lines.separator, text.encoding, bool(header.cells), headings=header.headings
    )
    return TableFile(parts, hints, text.size, tuple(header.notices))


def _find_separator(sample: str) -> str:
    """One of the marks in the sample. Space is among them if the lines have equally many words."""
    candidates = [mark for mark in _SEPARATORS if mark in sample]
    lines = [_WORD.findall(line) for line in sample.splitlines() if line.strip()]
    [(n_words, n_lines)] = Counter(map(len, lines)).most_common(1) or [(0, 0)]
    is_even = n_lines >= 0.9 * (len(lines) - 1) and n_words > 1 and len(lines[0]) > 1
    if " " in sample and is_even and (n_words > 2 or any(map(is_value, lines[-1]))):
        candidates.append(" ")
        sample = "\n".join(map(" ".join, lines)) if "   " in sample else sample
    if len(candidates) < 2:
        return "".join(candidates) or ","
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[0]


@dataclass(frozen=True)
class _Lines:
    """How the lines of a file divide into cells."""

    text: Text
    separator: str
    has_spaced_quotes: bool = False
    """Whether quotes come after a space, which Arrow would take as text."""
    starts: tuple[int, ...] = ()
    """Where the columns start, if a database's console has underlined them."""

    @classmethod
    def of(cls, text: Text, head: str, separator: str | None) -> _Lines:
        sample = "".join(head[:_SAMPLE_BYTES].splitlines(True)[:FIRST_ROWS]).replace("\0", "")
        if separator in (None, " ") and (underlines := _UNDERLINES.search(sample, 1, 4000)):
            return cls(text, " ", starts=tuple(m.start() for m in re.finditer("-+", underlines[0])))
        separator = separator or _find_separator(sample)
        in_quotes = f'(^|{re.escape(separator)})"[^"]*(?:""[^"]*)*"'
        spaced = f'{separator} "'
        is_spaced = spaced in head and spaced in re.sub(in_quotes, r"\1", head, flags=re.MULTILINE)
        return cls(replace(text, separator=separator), separator, is_spaced)

    def rows(
        self, block: str, offset: int, *, is_strict: bool = True
    ) -> Iterator[tuple[list[str], int]]:
        """Each row, with the place in the block where it ends. A drawn line is an empty row."""
        file, end = io.StringIO(block, newline=""), 0
        rows: Iterator[list[str]]
        if self.starts:
            spans = list(pairwise([*self.starts, None]))
            rows = (_sliced(line.rstrip(), spans) for line in file)
        else:
            is_aligned = self.separator == " "
            rows = csv.reader(
                (line.strip(" \t\r\n").replace("\t", " ") for line in file) if is_aligned else file,
                delimiter=self.separator,
                skipinitialspace=self.has_spaced_quotes or is_aligned,
                strict=is_strict,
            )
        try:
            for row in rows:
                start, end = end, file.tell()
                is_drawn = block[start] in "`+|:-= \x1a" and _DRAWN_LINE.fullmatch(
                    block[start:end].rstrip()
                )
                yield [] if is_drawn else row, end
        except csv.Error as error:
            raise TableError(
                f"{self.where(block, offset, end)}: a quote is not closed, or a cell is too long "
                f"({error})."
            ) from None

    def where(self, block: str, offset: int, at: int) -> str:
        return self.text.where(offset, count_line_ends(block[:at].encode()))


def _sliced(line: str, spans: list[tuple[int | None, int | None]]) -> list[str]:
    """A line that runs across the gaps between the columns is a note, and stays in one piece."""
    if any(start and line[start - 1 : start].strip() for start, _ in spans):
        return [line]
    return [line[start:end].strip() for start, end in spans] if line else []


@dataclass(frozen=True)
class _Body:
    """The rows under the header."""

    lines: _Lines
    header: Header
    to_predict: bool

    def parse(self, block: bytes, offset: int, is_last: bool) -> Piece:
        block, notes = self._cut_footer(block, offset) if is_last else (block, [])
        table = self._regular(block)
        if table is None or self._may_have_lost_rows(block, len(table)):
            table = self._irregular(block, offset)
        arrays = (cells.combine_chunks() for cells in table.columns)
        columns = dict(zip(self.header.names, arrays, strict=True))
        piece = tidy(columns, self.header, is_last=is_last, to_predict=self.to_predict)
        return replace(piece, notices=(*piece.notices, *footer_notices(notes)))

    def _may_have_lost_rows(self, block: bytes, n_rows: int) -> bool:
        """Arrow lets a quote that is not closed swallow the rows after it, unseen."""
        if b'"' not in block:
            return False
        if n_rows == count_line_ends(block) + (not block.endswith((b"\n", b"\r"))):
            return self.lines.text.open_quote(block, len(block)) is not None
        ends = rf"\x{ord(self.lines.separator):02x}\r\n"
        cell = f'("([^"]|"")*"|[^"{ends}][^{ends}]*)?'
        return not pc.match_substring_regex(pa.scalar(block), f"^({cell}[{ends}])*{cell}$").as_py()

    @property
    def _skips_empty_lines(self) -> bool:
        """Else they come as empty rows, which a file to predict keeps."""
        return self.to_predict and len(self.header.names) > 1

    def _cut_footer(self, block: bytes, offset: int) -> tuple[bytes, list[list[str]]]:
        """The block without the notes below the table, and those notes."""
        start = self.lines.text.last_row_end(block[:-_SAMPLE_BYTES])
        tail = self.lines.text.decode(block[start:], offset + start)
        last = [([], 0), *self.lines.rows(tail, offset + start, is_strict=False)][-LAST_ROWS:]
        rows = [row for row, _ in last[1:]]
        first_note = footer_start(rows, len(self.header.names), self.to_predict)
        if first_note == len(rows):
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
