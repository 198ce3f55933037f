"""A table as a run of chunks. Fitting sees nothing else, so it is the same at any scale."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from itertools import chain, islice
from typing import Protocol, runtime_checkable

import pandas as pd

CHUNK_ROWS = 2**17
WEIGHT = "\0weight"
"""Row weights, when there are any, travel in a column of this name. It is never an attribute."""


@runtime_checkable
class Source(Protocol):
    def fold[T](self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        """Summarize each chunk, and merge the summaries in any grouping, earlier chunks first."""


class FrameSource:
    """A table in memory."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame

    def fold[T](self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        return reduce(merge, in_threads(summarize, split_rows(self.frame)))


def split_rows(frame: pd.DataFrame) -> list[pd.DataFrame]:
    if len(frame) <= CHUNK_ROWS:
        return [frame]
    return [frame.iloc[start : start + CHUNK_ROWS] for start in range(0, len(frame), CHUNK_ROWS)]


def in_threads[U, T](work: Callable[[U], T], parts: Iterable[U]) -> list[T]:
    """`work` on each part, on the cores that this process may use. NumPy releases the GIL."""
    return list(ahead(work, parts, 8, holds_all=True))


def ahead[U, T](
    work: Callable[[U], T], parts: Iterable[U], most_cores: int = 4, *, holds_all: bool = False
) -> Iterator[T]:
    """Like `in_threads`, but it holds only a few parts and results at a time."""
    cores, parts = min(os.process_cpu_count() or 1, most_cores), iter(parts)
    if len(first := list(islice(parts, 2))) < 2:
        yield from map(work, first)
        return
    with ThreadPoolExecutor(cores) as pool:
        yield from pool.map(work, chain(first, parts), buffersize=None if holds_all else cores)
