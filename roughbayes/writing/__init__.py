"""The one table writer: CSV, TSV, JSON, Parquet and xlsx, a chunk at a time and atomically."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from roughbayes.errors import OutputError
from roughbayes.files import FilePath, replacing
from roughbayes.writing.lines import text_pieces
from roughbayes.writing.sheet import write_workbook
from roughbayes.writing.values import as_arrow

type Frames = pd.DataFrame | Iterable[pd.DataFrame]
"""A frame, or frames with the same columns. An index is written only if it has a name."""

FORM_OF_SUFFIX = {f".{form}": form for form in ("csv", "tsv", "parquet", "xlsx", "json", "jsonl")}
FORM_OF_SUFFIX |= {"": "csv"}


def write_table(
    table: Frames,
    path: FilePath,
    form: str | None = None,
    *,
    numbers: Collection[str] = (),
    metadata: Mapping[bytes, bytes] | None = None,
    separator: str = ",",
) -> None:
    """Write a table. If anything fails, or on Ctrl-C, what was at `path` stays as it was.

    `form` is one of csv, tsv, json, jsonl, parquet and xlsx, and by default follows the suffix.
    `numbers` names columns of text, as a CSV file gives them, whose plain numbers go in a workbook
    as numbers. All other text stays text. `metadata` goes in the schema of a Parquet file.
    `separator` is that of a CSV file.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rows.csv")
    ...     write_table(pd.DataFrame({"id": ["007", "=1+1"], "kg": [1.5, None]}), path)
    ...     print(path.read_text(), end="")
    id,kg
    007,1.5
    '=1+1,
    """
    form = form or form_of_file(path)
    with replacing(path) as draft, draft.open("wb") as file:
        if form == "parquet":
            write_parquet(each_frame(table), file, metadata)
        elif form == "xlsx":
            write_workbook(each_frame(table), file, numbers)
        else:
            file.writelines(text_pieces(each_frame(table), form, separator))


def form_of_file(path: FilePath, forms: Mapping[str, str] = FORM_OF_SUFFIX) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in forms:
        known = ", ".join(filter(None, forms))
        raise OutputError(f"Cannot write {path}: its name must end in one of {known}.")
    return forms[suffix]


def each_frame(table: Frames) -> Iterator[pd.DataFrame]:
    for frame in [table] if isinstance(table, pd.DataFrame) else table:
        yield frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame


def write_parquet(
    frames: Iterable[pd.DataFrame], file: BinaryIO, metadata: Mapping[bytes, bytes] | None
) -> None:
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for frame in frames:
            columns = [as_arrow(cells) for _, cells in frame.items()]
            table = pa.table(columns, list(map(str, frame.columns)), metadata=metadata or None)
            writer = writer or stack.enter_context(ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))
