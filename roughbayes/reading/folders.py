"""Which files make up a table: those in a folder, the matches of a pattern, or one in a zip."""

import glob
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from urllib.parse import unquote

import pyarrow as pa

from roughbayes.errors import OutputError, TableError, near_match
from roughbayes.files import FilePath, Files, check_outputs
from roughbayes.notices import Notice
from roughbayes.reading.names import pick_name
from roughbayes.reading.unpacking import Stored, cannot_read

_TABLE_NAME = re.compile(
    r"[^._~].*\.(csv|tsv|tab|data|parquet|pq|xls[xmb]?|ods|arff|jsonl|ndjson|dta|z?sav)"
    r"(\.(gz|bz2|xz|zst|zip))?"
    r"|(part-|\d+_\d)[-\w]*(\.(gz|bz2|snappy|zst))?",  # as Hive and Spark name their parts
    re.IGNORECASE,
)


def find_files(path: FilePath) -> list[Stored]:
    """A file, `-`, the tables in a folder, or the matches of a pattern, in natural order."""
    if isinstance(path, Files):
        return [file for own in dict.fromkeys(path.paths) for file in find_files(own)]
    name = os.fspath(path)
    try:
        if name == "-":
            data = sys.stdin.buffer.read()
            return [Stored("standard input", data, len(data))]
        if os.path.isdir(name):
            names = _tables_in(name)
            if not names:
                raise TableError(f"The folder {name} holds no table files.")
        elif os.path.exists(name):
            names = [name]
        else:
            found = glob.glob(os.path.expanduser(name), recursive=True)
            names = [own for own in found if not os.path.isdir(own)]
        if not names:
            raise TableError(f"There is no file {name}.{_near_file(name)}")
        files = [_stored(own, name) for own in sorted(names, key=_with_numbers_padded)]
    except OSError as error:
        raise cannot_read(error.filename or name, error) from None
    return [file for file in files if file.size] or files  # a job with no rows leaves such a part


def _tables_in(folder: str) -> list[str]:
    """Those of the folder and its `name=value` folders. If there are none, those further down."""
    import pyarrow.dataset

    listed = pyarrow.dataset.dataset(Path(folder), pa.schema([]), "csv").files
    inner = [Path(os.path.relpath(file, folder)) for file in listed]
    tables = [path for path in inner if _TABLE_NAME.fullmatch(path.name)]
    return [os.path.join(folder, path) for path in list(filter(_is_part, tables)) or tables]


def _is_part(inner: PurePath) -> bool:
    is_partition = all("=" in folder for folder in inner.parent.parts)
    return is_partition and bool(_TABLE_NAME.fullmatch(inner.name))


def _with_numbers_padded(name: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name


def _stored(name: str, source: str) -> Stored:
    path, named = Path(name).absolute(), Path(source).expanduser().parts
    if not path.is_file():
        data = path.read_bytes()
        return Stored(name, data, len(data))
    # A folder that the user named holds for all the rows, and so tells nothing.
    pairs = (part.partition("=") for part in Path(name).parent.parts if part not in named)
    partition = tuple((unquote(key), unquote(value)) for key, sign, value in pairs if key and sign)
    return Stored(name, path, path.stat().st_size, partition)


def _near_file(name: str) -> str:
    folder, base = os.path.split(name)
    beside = os.listdir(folder or ".") if os.path.isdir(folder or ".") else []
    near = near_match(base, beside, 0.75)
    return "" if near is None else f" Did you mean {os.path.join(folder, near)}?"


def table_in_archive(
    archive: Stored, sizes: dict[str, int], wanted: str | int | None
) -> tuple[Stored, tuple[Notice, ...]]:
    """The file that `wanted` names, or else the largest table. `sizes` are those of the members."""
    files = [n for n in sizes if sizes[n] and not PurePath(n).name.startswith((".", "~"))]
    names = [name for name in files if _TABLE_NAME.fullmatch(PurePath(name).name)] or files
    if not names:
        raise TableError(f"The archive {archive.name} holds no table.")
    member, notices = max(names, key=sizes.__getitem__), []
    if len(names) > 1 and wanted is not None:
        member = pick_name(f"{archive.name} has no file", wanted, names)
    elif len(names) > 1:
        text = f"Read the largest of {len(names)} tables, {member!r}. Pick another with --sheet."
        notices.append(Notice(text, "member", member=member))
    return replace(archive, name=f"{member} in {archive.name}", member=member), tuple(notices)


def check_outputs_beside(
    table: FilePath, outputs: Sequence[FilePath | None], others: Sequence[FilePath | None] = ()
) -> None:
    """Refuse an output that would replace or join the table's files, or replace other inputs."""
    if isinstance(table, Files):
        for own in table.paths:
            check_outputs_beside(own, outputs, others)
        return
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
    return file.is_relative_to(top) and _is_part(file.relative_to(top))
