"""A table as a run of chunks. Fitting sees nothing else, so it is the same at any scale."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
    parts = list(parts)
    if len(parts) < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(min(len(parts), usable_cores())) as pool:
        return list(pool.map(work, parts))


def ahead[U, T](work: Callable[[U], T], parts: Iterable[U]) -> Iterator[T]:
    """Like `in_threads`, but it holds only a few parts and results at a time."""
    cores, parts = min(usable_cores(), 4), iter(parts)
    if len(first := list(islice(parts, 2))) < 2:
        yield from map(work, first)
        return
    with ThreadPoolExecutor(cores) as pool:
        running: deque[Future[T]] = deque()
        for part in chain(first, parts):
            running.append(pool.submit(work, part))
            if len(running) > cores:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)
