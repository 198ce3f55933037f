"""A table in one or more files, with its cells as written. Nothing here gives a cell a type."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate
from operator import add
from typing import Any

import pandas as pd
import pyarrow as pa

from roughbayes.errors import TableError
from roughbayes.files import FilePath
from roughbayes.notices import Notice
from roughbayes.reading.census import Batch, Census, Types
from roughbayes.reading.cluster import on_workers
from roughbayes.reading.folders import find_files
from roughbayes.reading.formats import open_file
from roughbayes.reading.names import check_width, listed
from roughbayes.reading.pieces import Flags, Job, Part, Piece, check_cells
from roughbayes.reading.source import WEIGHT, ahead, split_rows

HELD_BYTES = 2**29
"""A table of up to about this size is held in memory. A larger one is parsed in each pass."""

type Progress = Callable[[int, int | None], None]
"""Takes the rows done in this pass, and the rows in all, which the first pass does not know."""

_BLANK_PARTITIONS = ("", "__HIVE_DEFAULT_PARTITION__")


def open_raw(
    path: FilePath, *, on_cluster: bool = False, progress: Progress | None = None, **flags: Any
) -> RawTable:
    """A file, a folder, a glob or `-` (standard input), with its cells as written.

    `flags` are the fields of `Flags`. With `on_cluster`, the workers of the current Dask client
    parse the files, so they must see them at the same paths.

    >>> table = open_raw("examples/penguins.csv")
    >>> table.n_rows, table.load().loc[0, "bill_length_mm"]
    (344, '39.1')
    """
    return RawTable(path, Flags(**flags), on_cluster, progress)


class RawTable:
    """A Source. Opening it takes one pass, which counts the rows and meets any fault in them.

    Its chunks are indexed by the rows' running numbers, and all have the same columns and types.
    """

    def __init__(
        self, path: FilePath, flags: Flags, on_cluster: bool, progress: Progress | None
    ) -> None:
        self.on_cluster, self._progress = on_cluster, progress or (lambda done, total: None)
        first, *others = find_files(path)
        files = [(first, open_file(first, flags))]
        self.hints = files[0][1].hints
        if not self.hints.has_header:  # a short part could not show that by itself
            flags = replace(flags, header_row=0)
        files += [(stored, open_file(stored, flags)) for stored in others]
        self._files = [stored.name for stored, file in files for _ in file.parts]
        self._parts: list[Part] = [
            partial(_with_partition, stored.partition, part)
            for stored, file in files
            for part in file.parts
        ]
        # Predicting takes few passes, so holding the rows gains little.
        most = HELD_BYTES // 4 if flags.like else HELD_BYTES
        self.is_held = not on_cluster and sum(file.size for _, file in files) <= most
        self._held: list[tuple[int, Piece]] = []

        censuses = self._take_census()
        whole = reduce(add, censuses)
        *self._starts, self.n_rows = accumulate((own.n_rows for own in censuses), initial=0)
        self._types = whole.common_types()
        self.columns = [name for name in self._types if name != WEIGHT]
        if self.hints.format == "json":
            check_width(len(self.columns))
            check_cells(self._files[0], self.n_rows * self.is_held, len(self.columns))
        else:
            self._check_same_columns(censuses)
        self.total_rows = whole.total_rows
        notices = [*(notice for _, file in files for notice in file.notices), *whole.notices]
        if n_empty := whole.n_empty_rows:
            text = f"Skipped {n_empty:,} empty row{'s' * (n_empty > 1)}."
            notices.append(Notice(text, "empty_rows", rows=n_empty))
        self.notices = tuple(dict.fromkeys(notices))

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows in order. There is always a chunk, even if it is empty."""
        pieces = (piece for _, piece in self._held or self._pieces() if piece.n_rows)
        for chunk in _chunks(pieces if self.n_rows else [Piece({})], self._types, 0):
            yield chunk
            self._progress(chunk.index.stop, self.n_rows)

    def empty(self) -> pd.DataFrame:
        """The columns, with their types and no rows."""
        return Batch([Piece({})], self._types, 0).to_frame()

    def map_parts[T](
        self, work: Callable[[int, Iterator[pd.DataFrame]], T], merge: Callable[[T, T], T]
    ) -> T:
        """`work` on each part's number and chunks, merged in order; on the cluster, if any."""
        ends = [*self._starts[1:], self.n_rows]
        numbers = [n for n, end in enumerate(ends) if end > self._starts[n]] or [0]
        tasks = [
            partial(_work_on_part, place, self._parts[n], self._types, self._starts[n])
            for place, n in enumerate(numbers)
        ]
        if self.on_cluster:
            return on_workers(tasks, merge, work)
        return reduce(merge, ahead(lambda task: task(work), tasks))

    def fold[T](self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        if self.on_cluster:
            return self.map_parts(lambda _, chunks: reduce(merge, map(summarize, chunks)), merge)
        return reduce(merge, ahead(summarize, self.chunks()))

    def load(self) -> pd.DataFrame:
        """The whole table as one frame."""
        return self.batch().to_frame()

    def batch(self) -> Batch:
        return Batch([piece for _, piece in self._held or self._pieces()], self._types, 0)

    def release(self) -> None:
        """Let go of the rows in memory. A later pass parses the files again."""
        self._held, self.is_held = [], False

    def where(self, row: int) -> str:
        """For a message: the row with this running number, counted from 1 in its own file."""
        file = self._files[bisect_right(self._starts, row) - 1]
        return f"row {row - self._starts[self._files.index(file)] + 1} of {file}"

    def _pieces(self) -> Iterator[tuple[int, Piece]]:
        """Each with the number of its part."""
        jobs = ((number, job) for number, part in enumerate(self._parts) for job in part())
        return ahead(lambda task: (task[0], task[1]()), jobs)

    def _take_census(self) -> list[Census]:
        """That of each part."""
        if self.on_cluster:
            return on_workers([partial(_census_of, part) for part in self._parts], add)
        censuses, n_rows = [Census()] * len(self._parts), 0
        for number, piece in self._pieces():
            censuses[number] += Census.of(piece)
            if self.is_held:
                self._held.append((number, piece))
            self._progress(n_rows := n_rows + piece.n_rows, None)
        return censuses

    def _check_same_columns(self, censuses: Sequence[Census]) -> None:
        columns = set(self.columns)
        found = [(file, s) for file, s in zip(self._files, censuses, strict=True) if s.n_rows]
        for file, census in found[1:]:
            if odd := sorted((census.types.keys() ^ found[0][1].types.keys()) & columns):
                raise TableError(f"Only one of {found[0][0]} and {file} has {listed(odd)}.")


def _census_of(part: Part) -> list[Census]:
    return [reduce(add, (Census.of(job()) for job in part()))]


def _work_on_part[T](
    number: int,
    part: Part,
    types: Types,
    start: int,
    work: Callable[[int, Iterator[pd.DataFrame]], T],
) -> T:
    return work(number, _chunks((job() for job in part()), types, start))


def _chunks(pieces: Iterable[Piece], types: Types, start: int) -> Iterator[pd.DataFrame]:
    for piece in pieces:
        yield from split_rows(Batch([piece], types, start).to_frame())
        start += piece.n_rows


def _with_partition(partition: Iterable[tuple[str, str]], part: Part) -> Iterator[Job]:
    """With a column of text for each `name=value` folder, unless the file has it already."""

    def run(job: Job) -> Piece:
        piece = job()
        cells = {
            name: pa.repeat(
                pa.scalar(None if value in _BLANK_PARTITIONS else value, pa.string()), piece.n_rows
            )
            for name, value in partition
            if name not in piece.columns
        }
        return replace(piece, columns={**piece.columns, **cells})

    return (partial(run, job) for job in part())
