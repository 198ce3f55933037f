"""Where a table's bytes are: files, standard input and gzip. And what each format hands on."""

import glob
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, TypeAlias
from urllib.parse import unquote

import chardet
import pyarrow as pa

from roughbayes.columns.cells import Cells, Decimal
from roughbayes.columns.levels import natural_order
from roughbayes.errors import LimitError, OutputError, SpecError, TableError, near_match
from roughbayes.files import FilePath, check_outputs

MAX_GZIP_RATIO = 500
FREE_GZIP_BYTES = 2**28
"""A gzip file may unpack to so many times its size, or else to so many bytes."""

HEAD_BYTES = 2**20
_ENCODING_BLOCKS = 64
# What spreadsheets save. With DOS code pages or cp1250 among them, € and £ pass for letters.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "cp949", "big5"),
)
_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_SUFFIXES = (".csv", ".tsv", ".parquet", ".pq", ".xlsx", ".xls", ".arff", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class Flags:
    """What the user has settled. None leaves it to the file."""

    separator: str | None = None
    decimal: Decimal | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    blanks: tuple[str, ...] = ()
    day_first: bool | None = None

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise SpecError(
                f"The separator must be one character, such as ';' or 'tab', not {mark!r}."
            )
        if self.decimal not in (None, ".", ","):
            raise SpecError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise SpecError("The header row counts from 1, and 0 means that there is none.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise SpecError(f"There is no encoding {self.encoding!r}.") from None


@dataclass(frozen=True, eq=False)
class Piece:
    """Some rows of a file. Text is as written, and null where the cell is empty."""

    table: pa.Table
    n_empty_rows: int = 0
    notices: tuple[str, ...] = ()
    cells: dict[str, Cells] = field(default_factory=dict)
    """Text columns as they have been parsed, so that a piece in memory is parsed once."""
    as_floats: frozenset[str] = frozenset()
    """The columns whose text has already given way to its numbers."""


Job: TypeAlias = Callable[[], Piece]
"""Parses one piece. Jobs can run at the same time."""
Part: TypeAlias = Callable[[], Iterable[Job]]
"""A stretch of a file that any machine can read by itself."""


@dataclass(frozen=True)
class TableFile:
    name: str
    columns: list[str]
    parts: list[Part]
    size: int
    """About how many bytes it takes in memory."""
    decimal: Decimal = "plain"
    notices: tuple[str, ...] = ()
    text: frozenset[str] = frozenset()
    """The columns that the file itself declares as text."""
    nominal: frozenset[str] = frozenset()
    """Those that it declares as levels, even if they look like numbers."""


def with_partition(file: TableFile, partition: Iterable[tuple[str, str]]) -> TableFile:
    """With a column of text for each `name=value` folder, unless the file has it already."""
    added = {name: value for name, value in partition if name not in file.columns}
    if not added:
        return file
    parts: list[Part] = [partial(_jobs_with, added, part) for part in file.parts]
    return replace(file, columns=[*file.columns, *added], parts=parts)


def _jobs_with(added: dict[str, str], part: Part) -> Iterator[Job]:
    return (partial(_piece_with, added, job) for job in part())


def _piece_with(added: dict[str, str], job: Job) -> Piece:
    piece = job()
    table = piece.table
    for name, value in added.items():
        cell = pa.scalar(None if value in ("", _BLANK_PARTITION) else value, pa.string())
        table = table.append_column(name, pa.repeat(cell, len(table)))
    return replace(piece, table=table)


def in_memory(name: str, piece: Piece) -> TableFile:
    return TableFile(name, piece.table.column_names, [lambda: [lambda: piece]], 0)


@dataclass(frozen=True)
class Stored:
    """A file, or the bytes from a pipe, which can be read only once."""

    name: str
    place: Path | bytes
    size: int
    partition: tuple[tuple[str, str], ...] = ()
    """The columns and values that its folders give it, as in `year=2024/part-0.parquet`."""

    @cached_property
    def is_gzip(self) -> bool:
        with self._raw() as raw:
            return raw.read(2) == b"\x1f\x8b"

    def _raw(self) -> IO[bytes]:
        return io.BytesIO(self.place) if isinstance(self.place, bytes) else self.place.open("rb")

    @contextmanager
    def open(self) -> Iterator[Any]:
        try:
            with self._raw() as raw:
                yield _Unpacker(raw, self) if self.is_gzip else raw
        except (OSError, EOFError, zlib.error) as error:
            raise cannot_read(self.name, error) from None

    def read(self, size: int = -1, start: int = 0) -> bytes:
        with self.open() as file:
            file.seek(start)
            return file.read(size) if size >= 0 else b"".join(iter(lambda: file.read(2**24), b""))

    def find_encoding(self) -> str:
        """Chardet is shown what tells encodings apart: the header, and lines that are not ASCII."""
        with self.open() as file:
            blocks = (
                file.read(HEAD_BYTES) + file.readline(HEAD_BYTES) for _ in range(_ENCODING_BLOCKS)
            )
            block = next((block for block in blocks if not block.isascii()), b"")
        lines = enumerate(block.splitlines(True))
        telling = b"".join(line for number, line in lines if not number or not line.isascii())
        return chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"] or "utf-8"

    def undecodable(self, encoding: str, line: int | None = None) -> TableError:
        where = self.name if line is None else f"{self.name}, line {line},"
        return TableError(f"{where} is not {encoding} text. Name its encoding with --encoding.")


class _Unpacker(gzip.GzipFile):
    def __init__(self, raw: IO[bytes], stored: Stored) -> None:
        super().__init__(fileobj=raw, mode="rb")
        self._stored = stored

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > max(FREE_GZIP_BYTES, MAX_GZIP_RATIO * self._stored.size):
            raise LimitError(
                f"{self._stored.name} unpacks to over {MAX_GZIP_RATIO} times its size, "
                "which is the limit. If it is a real table, unpack it first."
            )
        return super().read(size)


def cannot_read(name: str, error: BaseException) -> TableError:
    reason = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
    return TableError(f"Cannot read {name}: {reason.rstrip('.')}.")


def find_files(path: FilePath) -> list[Stored]:
    """A file, `-`, the tables in a folder, or the matches of a pattern, in natural order."""
    name = os.fspath(path)
    try:
        if name == "-":
            data = sys.stdin.buffer.read()
            return [Stored("standard input", data, len(data))]
        if os.path.isdir(name):
            names = list(_tables_in(name))
            if not names:
                raise TableError(f"The folder {name} holds no table files.")
        else:
            names = (
                [name]
                if os.path.exists(name)
                else glob.glob(os.path.expanduser(name), recursive=True)
            )
        if not names:
            raise TableError(f"There is no file {name}.{_near_file(name)}")
        return [_stored(own, name) for own in sorted(names, key=natural_order)]
    except OSError as error:
        raise cannot_read(error.filename or name, error) from None


def _tables_in(folder: str) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if _is_table_name(entry.name):
            yield entry.path
        elif "=" in entry.name and entry.is_dir(follow_symlinks=False):
            yield from _tables_in(entry.path)


def _is_table_name(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(_SUFFIXES) and name[0] not in "._~"


def check_outputs_beside(
    table: FilePath, outputs: Sequence[FilePath | None], others: Sequence[FilePath | None] = ()
) -> None:
    """Refuse an output that would replace or join the table's files, or replace other inputs."""
    path = os.fspath(table)
    inputs = [path]
    # Only a folder or a pattern is looked into: a pipe can be read just once.
    if path != "-" and (os.path.isdir(path) or not os.path.exists(path)):
        inputs = [file.name for file in find_files(path)]
        for output in filter(None, outputs):
            if _would_find(path, os.fspath(output)) and not os.path.exists(output):
                raise OutputError(
                    f"Cannot write {output}: it would become part of the input {path}. "
                    "Choose another folder."
                )
    check_outputs(outputs, [*inputs, *others])


def _would_find(source: str, path: str) -> bool:
    """Whether a file written to `path` would join the table of a folder or a pattern."""
    file, top = Path(path).resolve(), Path(source).expanduser().resolve()
    if not top.is_dir():
        return file.match(str(top))
    is_inside = file.is_relative_to(top) and _is_table_name(file.name)
    return is_inside and all("=" in folder for folder in file.relative_to(top).parent.parts)


def _stored(name: str, source: str) -> Stored:
    path, named = Path(name).absolute(), Path(source).expanduser().parts
    if path.is_file():
        # A folder that the user named holds for all the rows, and so tells nothing.
        pairs = (part.partition("=") for part in Path(name).parent.parts if part not in named)
        partition = tuple(
            (unquote(key), unquote(value)) for key, is_set, value in pairs if key and is_set
        )
        return Stored(name, path, path.stat().st_size, partition)
    data = path.read_bytes()
    return Stored(name, data, len(data))


def _near_file(name: str) -> str:
    folder, base = os.path.split(name)
    near = (
        near_match(base, os.listdir(folder or "."), 0.75) if os.path.isdir(folder or ".") else None
    )
    return "" if near is None else f" Did you mean {os.path.join(folder, near)}?"
