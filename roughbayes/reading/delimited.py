"""CSV and TSV, cut into blocks of whole rows that Arrow parses apart."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, pairwise

import pyarrow as pa
import pyarrow.csv

from roughbayes.errors import LimitError, TableError
from roughbayes.reading.layout import FIRST_ROWS, find_layout, is_unnamed, tidy
from roughbayes.reading.stored import HEAD_BYTES, Flags, Job, Part, Piece, Stored, TableFile

MAX_LINE_BYTES = 2**26
BLOCK_BYTES = 2**24

_CACHED_BYTES = 2**20  # Arrow parses twice as fast in steps that fit the processor's cache
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(
    r'"?sep=([^\w"\r\n\0\x80-\U0010ffff])"?[,;\t]*(?:\r\n|\r|\n)', re.IGNORECASE | re.ASCII
)
_FENCE = re.compile(r"```\w*")


def open_delimited(stored: Stored, flags: Flags, encoding: str) -> TableFile:
    text = _Text(stored, encoding)
    first = next(text.blocks(HEAD_BYTES), b"")
    head = text.decode(first, 0)
    if "\0" in head[:100].partition("\n")[0]:
        raise TableError(
            f"{stored.name} is not a table, or else needs --encoding (such as utf-16-le)."
        )
    declared = _SEPARATOR_LINE.match(head)
    separator = flags.separator or (declared[1] if declared else _find_separator(head))
    lines = io.StringIO(head, newline="")
    unquoted = re.sub(f'(^|{re.escape(separator)})"[^"]*(?:""[^"]*)*"', r"\1", head, flags=re.M)
    is_spaced = separator != " " and f'{separator} "' in unquoted
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=is_spaced)
    rows: list[list[str]] = []
    ends = [0]
    try:
        for row in islice(reader, FIRST_ROWS + (flags.header_row or 0)):
            rows.append([] if _is_fence(row) or (declared and not rows) else row)
            ends.append(lines.tell())
    except csv.Error as error:
        raise _bad_quotes(stored.name, len(rows) + 1, error) from None
    layout = find_layout(stored.name, rows, flags.header_row)
    start = len(head[: ends[layout.start]].encode())
    rest = _Rows(text, layout.names, separator, is_spaced)
    return TableFile(
        stored.name,
        layout.names,
        rest.parts(start),
        stored.size * (8 if stored.is_gzip else 1),
        "plain" if separator == "," else "unknown",
        layout.notices,
    )


def _find_separator(head: str) -> str:
    sample = "".join(head[: 2**15].splitlines(True)[:FIRST_ROWS]).replace("\0", "")
    candidates = [mark for mark in _SEPARATORS if mark in sample] or [","]
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[0]


def _is_fence(row: list[str]) -> bool:
    return len(row) == 1 and bool(_FENCE.fullmatch(row[0]))


def _bad_quotes(name: str, line: int, error: csv.Error) -> TableError:
    return TableError(
        f"{name}, line {line}: a quote is not closed, or a cell is too long ({error})."
    )


@dataclass(frozen=True)
class _Text:
    """A file's text as UTF-8 with no byte-order mark. Offsets count those bytes."""

    stored: Stored
    encoding: str

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def n_skipped(self) -> int:
        return 3 if self.is_utf8 and self.stored.read(3) == codecs.BOM_UTF8 else 0

    def _reads(self, size: int, start: int) -> Iterator[bytes]:
        with self.stored.open() as file:
            if self.is_utf8:
                file.seek(self.n_skipped + start)
                yield from iter(partial(file.read, size), b"")
                return
            try:
                reads = codecs.iterdecode(iter(partial(file.read, size), b""), self.encoding)
                for text in chain([next(reads, "").removeprefix("\ufeff")], reads):
                    data = text.encode()
                    yield data[start:]
                    start = max(0, start - len(data))
            except UnicodeError:
                raise self.stored.undecodable(self.encoding) from None

    def blocks(self, size: int, start: int = 0) -> Iterator[bytes]:
        """Runs of whole rows, of about `size` bytes."""
        reads, block = self._reads(size, start), b""
        for more in reads:
            if block and (end := _last_row_end(block)):
                yield block[:end]
                block = block[end:]
            if len(block) > MAX_LINE_BYTES:
                raise LimitError(
                    f"{self.stored.name} has a line over the limit, {MAX_LINE_BYTES >> 20} MiB."
                )
            block += more
        yield block

    def decode(self, block: bytes, offset: int) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            raise self.stored.undecodable(
                self.encoding, self.line_at(offset + error.start)
            ) from None

    def line_at(self, offset: int) -> int:
        line = 1
        for block in self.blocks(BLOCK_BYTES):
            line += _count_line_ends(block[:offset])
            if (offset := offset - len(block)) <= 0:
                break
        return line


def _count_line_ends(block: bytes) -> int:
    return block.count(b"\n") or block.count(b"\r")


def _last_row_end(block: bytes) -> int:
    """Just past the last line end that is outside quotes, or 0 if there is no line end."""
    mark = b"\n" if b"\n" in block else b"\r"
    end = last = block.rfind(mark, 0, len(block) - (mark == b"\r")) + 1
    n_quotes = block.count(b'"', 0, end) if b'"' in block else 0
    for _ in range(1000):
        if not n_quotes % 2:
            return end or last
        start = block.rfind(mark, 0, end - 1) + 1
        n_quotes, end = n_quotes - block.count(b'"', start, end), start
    return last  # the odd quote opens no cell, as in 5" disk


@dataclass(frozen=True)
class _Rows:
    text: _Text
    names: list[str]
    separator: str
    is_spaced: bool
    """Whether quotes come after a space, which Arrow would take as text."""

    def parts(self, start: int) -> list[Part]:
        stored = self.text.stored
        if stored.is_gzip or not self.text.is_utf8 or stored.size <= BLOCK_BYTES:
            return [partial(self._jobs, start)]
        offsets, size = [start], stored.size - self.text.n_skipped
        while size - offsets[-1] > BLOCK_BYTES:
            end = _last_row_end(stored.read(BLOCK_BYTES, self.text.n_skipped + offsets[-1]))
            if not end:
                return [partial(self._jobs, start)]
            offsets.append(offsets[-1] + end)
        offsets.append(size)
        jobs = [partial(self._parse_range, a, b, b == offsets[-1]) for a, b in pairwise(offsets)]
        return [partial(list, [job]) for job in jobs]

    def _jobs(self, offset: int) -> Iterator[Job]:
        for block, following in pairwise(chain(self.text.blocks(BLOCK_BYTES, offset), [None])):
            assert block is not None
            yield partial(self._parse, block, offset, following is None)
            offset += len(block)

    def _parse_range(self, start: int, end: int, is_last: bool) -> Piece:
        block = self.text.stored.read(end - start, self.text.n_skipped + start)
        return self._parse(block, start, is_last)

    def _parse(self, block: bytes, offset: int, is_last: bool) -> Piece:
        table = None if self.is_spaced else self._parse_regular(block)
        if table is None:
            table = self._parse_row_by_row(block, offset)
        return tidy(table, is_last=is_last)

    def _parse_regular(self, block: bytes) -> pa.Table | None:
        """None unless each line is one full row. An unclosed quote would swallow rows unseen."""
        has_quotes = b'"' in block
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block),
                pyarrow.csv.ReadOptions(
                    column_names=self.names, use_threads=False, block_size=_CACHED_BYTES
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    ignore_empty_lines=False,
                    newlines_in_values=has_quotes,
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=not block.isascii(),
                    column_types=dict.fromkeys(self.names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if has_quotes:
            n_lines = _count_line_ends(block) + (not block.endswith((b"\n", b"\r")))
            if len(table) != n_lines or block[block.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2:
                return None
        return table.combine_chunks()

    def _parse_row_by_row(self, block: bytes, offset: int) -> pa.Table:
        lines = io.StringIO(self.text.decode(block, offset), newline="")
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.is_spaced, strict=True
        )
        name, width = self.text.stored.name, len(self.names)
        needed = max(
            (n for n, column in enumerate(self.names, 1) if not is_unnamed(column)), default=width
        )
        rows, lines_before = [], 0
        try:
            for row in reader:
                if len(row) != width:
                    if _is_fence(row) or not "".join(row).strip():
                        row = []
                    elif len(row) < needed or "".join(row[width:]).strip():
                        raise TableError(
                            f"{name}, line {self.text.line_at(offset) + lines_before}: the row has "
                            f"{len(row)} cell{'s' * (len(row) > 1)}, but the header has {width}. "
                            "If it is sound, check --separator and --header-row."
                        )
                    row = (row + [""] * width)[:width]
                rows.append(row)
                lines_before = reader.line_num
        except csv.Error as error:
            raise _bad_quotes(name, self.text.line_at(offset) + lines_before, error) from None
        columns = zip(*rows, strict=True) if rows else [()] * width
        return pa.table(
            [pa.array([c or None for c in cells], pa.string()) for cells in columns], self.names
        )
