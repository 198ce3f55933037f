"""Parquet, in runs of row groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from roughbayes.reading.names import changed_headings, column_names
from roughbayes.reading.pieces import Flags, Hints, Job, Piece, TableFile
from roughbayes.reading.source import CHUNK_ROWS
from roughbayes.reading.unpacking import Stored, blaming

_PIECE_CELLS = 2**22
_INDEXES = ("__index_level_", "__null_dask_index__")


def open_parquet(stored: Stored, flags: Flags) -> TableFile:
    with _opened(stored) as file:
        fields = {at: f for at, f in enumerate(file.schema_arrow) if _is_wanted(f, flags)}
        step = max(1024, min(CHUNK_ROWS, _PIECE_CELLS // max(1, len(fields))))
        runs: list[list[int]] = [[]]
        n_rows = 0
        for group in range(file.num_row_groups):
            if n_rows >= step:
                runs.append([])
                n_rows = 0
            runs[-1].append(group)
            n_rows += file.metadata.row_group(group).num_rows
        size = 16 * file.metadata.num_rows * len(fields)
        header, metadata = [field.name for field in fields.values()], file.schema_arrow.metadata
    names = column_names(header)
    parts = [partial(_jobs, stored, dict(zip(names, fields, strict=True)), r, step) for r in runs]
    headings = changed_headings(names, header)
    hints = Hints("parquet", text=frozenset(names), headings=headings, metadata=metadata)
    return TableFile(parts, hints, size)


def _is_wanted(field: pa.Field, flags: Flags) -> bool:
    """An index with no name is no attribute. In a file to predict, it may still name the rows."""
    names_rows = flags.like is not None and not pa.types.is_integer(field.type)
    return names_rows or not field.name.startswith(_INDEXES)


def _jobs(stored: Stored, places: dict[str, int], groups: list[int], step: int) -> Iterator[Job]:
    with _opened(stored) as file:
        is_empty = True
        for batch in file.iter_batches(step, groups, use_threads=False) if groups else ():
            batch.validate(full=True)
            is_empty = False
            yield partial(_piece, batch, places)
        if is_empty:
            yield partial(_piece, file.schema_arrow.empty_table(), places)


def _piece(table: pa.Table | pa.RecordBatch, places: dict[str, int]) -> Piece:
    return Piece({name: _plain(table.column(at)) for name, at in places.items()})


def _plain(cells: pa.Array) -> pa.Array:
    """Few of Arrow's functions take text in the form of views."""
    return cells.cast(pa.string()) if pa.types.is_string_view(cells.type) else cells


@contextmanager
def _opened(stored: Stored) -> Iterator[pq.ParquetFile]:
    # Spark's timestamps run to the year 9999, which nanoseconds cannot hold.
    options = {"buffer_size": 2**20, "pre_buffer": False, "coerce_int96_timestamp_unit": "us"}
    with (
        blaming(f"{stored.name} as Parquet"),
        pq.ParquetFile(stored.seekable(), **options) as file,
    ):
        yield file
