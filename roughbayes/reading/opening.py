"""The one reader: any table file, as a DataFrame or as a Source."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from roughbayes.columns.column import Column
from roughbayes.files import FilePath
from roughbayes.reading import records
from roughbayes.reading.delimited import open_delimited
from roughbayes.reading.filesource import FileSource, Mode, Progress
from roughbayes.reading.stored import Flags, Stored, TableFile, find_files, with_partition

HELD_BYTES = 2**29
"""`open_table` holds a table of up to about this size in memory, and streams a larger one."""

_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\]\s*$))')
_ARFF = re.compile(r"^\s?@relation\s", re.IGNORECASE | re.MULTILINE)
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    path: FilePath,
    *,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    blanks: Iterable[str] | None = None,
    day_first: bool | None = None,
    text: Collection[str] | Literal[True] = (),
) -> pd.DataFrame:
    """A file, a folder, a glob or `-` (standard input) as a frame, with `attrs["notices"]`.

    The flags settle what a file leaves open; docs/tables.md describes each. The columns named in
    `text` are not read as numbers or dates. With `text=True` every cell stays as it is written.
    """
    flags = _flags(separator, decimal, encoding, header_row, sheet, blanks, day_first)
    files = _open_all(path, flags)
    return FileSource(files, flags, text=_names(text), like=None, mode="hold").load()


def open_table(
    path: FilePath,
    *,
    text: Collection[str] | Literal[True] = (),
    like: Iterable[Column] | None = None,
    on_cluster: bool = False,
    progress: Progress | None = None,
    **flags: Any,
) -> FileSource:
    """What `read_table` reads, with the same flags, in flat memory however large it is.

    `like` takes a model's columns, which then decide the kinds. With `on_cluster`, the workers of
    the current Dask client parse the files, so they must see them at the same paths.
    """
    settled = _flags(**flags)
    files = _open_all(path, settled)
    is_small = sum(file.size for file in files) <= HELD_BYTES
    mode: Mode = "cluster" if on_cluster else "hold" if is_small else "stream"
    return FileSource(files, settled, text=_names(text), like=like, mode=mode, progress=progress)


def _flags(
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    blanks: Iterable[str] | None = None,
    day_first: bool | None = None,
) -> Flags:
    markers = [blanks] if isinstance(blanks, str) else blanks or ()
    return Flags(
        _NAMED_SEPARATORS.get(separator or "", separator),
        decimal,
        encoding,
        header_row,
        sheet,
        tuple(str(marker).strip() for marker in markers),
        day_first,
    )


def _names(text: Collection[str] | Literal[True]) -> Collection[str] | Literal[True]:
    return [text] if isinstance(text, str) else text or ()


def _open_all(path: FilePath, flags: Flags) -> list[TableFile]:
    return [with_partition(_open(stored, flags), stored.partition) for stored in find_files(path)]


def _open(stored: Stored, flags: Flags) -> TableFile:
    """The content tells the format, since a pipe has no name and names can be wrong."""
    start = stored.read(2**16)
    if start.startswith(b"PAR1") and b"\0" in start:
        from roughbayes.reading.parquet import open_parquet

        return open_parquet(stored)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return records.open_workbook(stored, flags)
    encoding = flags.encoding or stored.find_encoding()
    head = start.decode(encoding, "replace").removeprefix("\ufeff")
    if _JSON.match(head):
        file = records.open_json(stored, encoding)
    elif _ARFF.search(head):
        file = records.open_arff(stored, encoding)
    else:
        file = open_delimited(stored, flags, encoding)
    if flags.encoding or encoding.lower().startswith(("utf", "ascii")):
        return file
    guess = (
        f"The text is not UTF-8, and is read as {encoding}. If letters look wrong, give --encoding."
    )
    return replace(file, notices=(guess, *file.notices))
