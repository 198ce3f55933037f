"""How the lines of a text file divide into cells: at a separator, or where its columns align."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.errors import TableError
from roughbayes.reading.cellrows import is_value
from roughbayes.reading.header import FIRST_ROWS
from roughbayes.reading.text import Text, count_line_ends

SAMPLE_BYTES = 2**15
DRAWN_LINE = re.compile(r"```\w*|[+|: ]*[-=]{3}[-=+|: ]*|\x1a")
"""A code fence, a line that Markdown or a database's console draws, or the DOS end of a file."""

_SEPARATORS = ",;\t|\x01"
_UNDERLINES = re.compile(r"^-+( +-+)+ *\r?$", re.MULTILINE)
_WORD = re.compile(r'(?:"[^"]*"|\S)+')
_QUOTED_CELL = re.compile(rb'"([^"]|"")*+"')
_ESCAPED_CELL = re.compile(rb'"(?:[^"\\]|\\.)*+"', re.DOTALL)


@dataclass(frozen=True)
class Splitter:
    text: Text
    separator: str
    starts: tuple[int, ...] = ()
    """Where the columns start, if they are aligned and their cells may hold spaces."""
    has_spaced_quotes: bool = False
    """Whether quotes come after a space, which Arrow would take as text."""
    n_separators: int = 0
    """In a whole row, if they are tabs or the like and the first rows have none in quotes."""

    @classmethod
    def of(cls, text: Text, head: str, separator: str | None) -> Splitter:
        lines = head[:SAMPLE_BYTES].replace("\0", "").splitlines(True)[:FIRST_ROWS]
        if starts := (separator in (None, " ") and _underlined(lines)) or (
            separator is None and _between_gaps(head, lines)
        ):
            return cls(text, " ", starts)
        separator = separator or _find_separator("".join(lines))
        mark, spaced = re.escape(separator), f'{separator} "'
        in_quotes = re.compile(f'(^|{mark})"[^"]*(?:""[^"]*)*"', re.MULTILINE)
        is_spaced = spaced in head and spaced in in_quotes.sub(r"\1", head)
        has_escapes = (
            '\\"' in head
            and bool(re.search(rf'(?m)(^|{mark})"[^"\n]*\\"(?! *({mark}|\r|$))', head))
            and not is_sound(head.encode(), separator)
        )
        n_separators = 0
        if separator in "\t|\x01" and lines:
            n_separators = max(line.count(separator) for line in lines)
            outside = Counter(in_quotes.sub(r"\1", line).count(separator) for line in lines)
            n_separators *= outside.most_common(1)[0][0] == n_separators
        text = replace(text, separator=separator, has_escapes=has_escapes)
        return cls(text, separator, (), is_spaced, n_separators)

    def mended(self, block: bytes) -> bytes:
        """The same lines, with their quotes as in CSV, and no byte-order mark of a joined file."""
        if not block.isascii():
            block = block.replace(b"\n" + codecs.BOM_UTF8, b"\n").removeprefix(codecs.BOM_UTF8)
        if self.text.has_escapes:
            return _ESCAPED_CELL.sub(_unescaped, block)
        if not self.n_separators or b'"' not in block:
            return block
        ends = _cell_ends(self.separator)
        unclosed = f'(^|[{ends}])"([^"{ends}]|"")*("[^"{ends}]|[{ends}]|$)'
        if not pc.match_substring_regex(pa.scalar(block), unclosed).as_py():
            return block
        lines, mark = block.splitlines(True), self.separator.encode()
        filled = [at for at, line in enumerate(lines) if line.strip(b"\r\n")]
        is_whole = [True, *(lines[at].count(mark) == self.n_separators for at in filled), True]
        for place, at in enumerate(filled):
            if b'"' in lines[at] and all(is_whole[place : place + 3]):
                row = lines[at].rstrip(b"\r\n")
                lines[at] = mark.join(map(_quoted, row.split(mark))) + lines[at][len(row) :]
        return b"".join(lines)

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
                may_be_drawn = block[start] in "`+|:-= \x1a"
                is_drawn = may_be_drawn and DRAWN_LINE.fullmatch(block[start:end].rstrip())
                yield [] if is_drawn else row, end
        except csv.Error as error:
            raise TableError(
                f"{self.where(block, offset, end)}: a quote is not closed, or a cell is too long "
                f"({error})."
            ) from None

    def where(self, block: str, offset: int, at: int) -> str:
        return self.text.where(offset, count_line_ends(block[:at].encode()))


def is_sound(block: bytes, separator: str) -> bool:
    """Whether each quote that opens a cell is closed where that cell ends."""
    ends = _cell_ends(separator)
    cell = f'("([^"]|"")*"|[^"{ends}][^{ends}]*)?'
    return pc.match_substring_regex(pa.scalar(block), f"^({cell}[{ends}])*{cell}$").as_py()


def _cell_ends(separator: str) -> str:
    """For a class of characters in Arrow's patterns."""
    return rf"\x{ord(separator):02x}\r\n"


def _quoted(cell: bytes) -> bytes:
    """Among rows that are whole, a quote that opens a cell and does not close it is text."""
    is_stray = cell.startswith(b'"') and not _QUOTED_CELL.fullmatch(cell)
    return b'"%b"' % cell.replace(b'"', b'""') if is_stray else cell


def _unescaped(cell: re.Match[bytes]) -> bytes:
    return re.sub(rb'\\(["\\])', lambda own: own[1] * (1 + (own[1] == b'"')), cell[0])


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


def _underlined(first: list[str]) -> tuple[int, ...]:
    """Where the columns start, if a database's console has drawn dashes under their names."""
    underlines = _UNDERLINES.search("".join(first), 1, 4000)
    return tuple(own.start() for own in re.finditer("-+", underlines[0] if underlines else ""))


def _between_gaps(head: str, first: list[str]) -> tuple[int, ...]:
    """Where the columns start, if gaps run down lines that have unequally many words."""
    n_wide, *n_marked = (
        sum(own in line.rstrip() for line in first) for own in ("  ", *_SEPARATORS)
    )
    if 2 * n_wide <= len(first) or max(n_marked) >= 0.75 * n_wide or '"' in "".join(first):
        return ()
    lines = max(re.split(r"\n\s*\n", head), key=len).splitlines()
    # A title or a note would run across the gaps.
    wide = [at for at, line in enumerate(lines) if "  " in line.strip() and line[0] != "#"] or [0]
    lines = lines[wide[0] : wide[-1] + 1]
    if len({len(line.split()) for line in lines}) < 2:
        return ()
    is_filled = np.zeros(max(map(len, lines)) + 2, bool)
    for line in lines:
        is_filled[1 : len(line) + 1] |= np.frombuffer(line.encode("utf-32-le"), np.uint32) > 32
    spans = np.flatnonzero(np.diff(is_filled)).reshape(-1, 2).tolist()
    names = [lines[0][low:high] for low, high in spans]
    gaps = [*(low - end for (_, end), (low, _) in pairwise(spans)), len(is_filled)]
    starts = {at: end + 1 for at, (_, end) in enumerate(spans[:-1])}
    for at, (before, name) in enumerate(pairwise(names)):
        if not name.strip():  # it is part of the nearer column, or else of the one aligned to it
            is_right_aligned = before.startswith(" ") and not before.isspace()
            starts.pop(at + (gaps[at + 1] < gaps[at] + is_right_aligned), None)
    return (0, *starts.values()) if len(starts) > (wide[0] > 0) else ()


def _sliced(line: str, spans: list[tuple[int | None, int | None]]) -> list[str]:
    """A line that runs across the gaps between the columns is a note, and stays in one piece."""
    if any(start and line[start - 1 : start].strip() for start, _ in spans):
        return [line]
    return [line[start:end].strip() for start, end in spans] if line else []
