"""Parquet, in runs of row groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from roughbayes.reading.layout import column_names
from roughbayes.reading.source import CHUNK_ROWS
from roughbayes.reading.stored import Job, Piece, Stored, TableFile, cannot_read

_PIECE_CELLS = 2**22


def open_parquet(stored: Stored) -> TableFile:
    with _opened(stored) as file:
        fields = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        names = column_names(stored.name, fields)
        step = max(1024, min(CHUNK_ROWS, _PIECE_CELLS // max(1, len(names))))
        runs: list[list[int]] = [[]]
        n_rows = 0
        for group in range(file.num_row_groups):
            if n_rows >= step:
                runs.append([])
                n_rows = 0
            runs[-1].append(group)
            n_rows += file.metadata.row_group(group).num_rows
        size = 16 * file.metadata.num_rows * len(names)
    columns = dict(zip(fields, names, strict=True))
    parts = [partial(_jobs, stored, columns, run, step) for run in runs]
    return TableFile(stored.name, names, list(parts), size, text=frozenset(names))


def _jobs(stored: Stored, columns: dict[str, str], groups: list[int], step: int) -> Iterator[Job]:
    with _opened(stored) as file:
        is_empty = True
        for batch in file.iter_batches(step, groups, use_threads=False) if groups else ():
            batch.validate(full=True)
            is_empty = False
            yield partial(_piece, pa.Table.from_batches([batch]), columns)
        if is_empty:
            yield partial(_piece, file.schema_arrow.empty_table(), columns)


def _piece(table: pa.Table, columns: dict[str, str]) -> Piece:
    return Piece(pa.table([_plain(table[field]) for field in columns], list(columns.values())))


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_decimal(cells.type):
        return cells.cast(pa.string()).cast(pa.float64())  # a direct cast can be a bit out
    if pa.types.is_large_string(cells.type) or pa.types.is_string_view(cells.type):
        return cells.cast(pa.string())
    return cells


@contextmanager
def _opened(stored: Stored) -> Iterator[pq.ParquetFile]:
    is_plain_file = not stored.is_gzip and not isinstance(stored.place, bytes)
    place = stored.place if is_plain_file else pa.BufferReader(stored.read())
    try:
        with pq.ParquetFile(place, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise cannot_read(f"{stored.name} as Parquet", error) from None
