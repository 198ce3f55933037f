"""A table as a run of chunks. Fitting sees nothing else, so it is the same at any scale."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import reduce
from typing import Any, Protocol, TypeVar, runtime_checkable

import pandas as pd

from roughbayes.columns.levels import FACTORIZED, factorize

T = TypeVar("T")
U = TypeVar("U")

CHUNK_ROWS = 2**17
WEIGHT = "\0weight"
"""Row weights, when there are any, travel in a column of this name. It is never an attribute."""


@runtime_checkable
class Source(Protocol):
    def fold(self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        """Summarize each chunk, and merge the summaries in any grouping, earlier chunks first."""


class FrameSource:
    """A table in memory."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame

    def fold(self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        return reduce(merge, in_threads(summarize, split_rows(self.frame)))


def with_text_factorized(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its text as categoricals, so that each pass over it need not hash it anew."""
    if len(frame) < 2000:
        return frame
    text = [frame[name] for name, dtype in frame.dtypes.items() if _is_text(dtype)]
    coded = {
        cells.name: codes for cells, codes in zip(text, in_threads(_as_codes, text), strict=True)
    }
    if not coded:
        return frame
    result = pd.DataFrame(
        {name: coded.get(name, cells.array) for name, cells in frame.items()},
        frame.index,
        copy=False,
    )
    result.attrs = frame.attrs
    return result


def _is_text(dtype: Any) -> bool:
    return dtype.kind in "OU" and not isinstance(dtype, pd.CategoricalDtype | pd.PeriodDtype)


def _as_codes(cells: pd.Series) -> Any:
    sample = cells.iloc[:: len(cells) // 2000]
    if len(factorize(sample)[1]) > 0.9 * len(sample):
        return cells.array  # nearly all differ, so codes would save nothing
    codes, values = factorize(cells)
    dtype = pd.CategoricalDtype(values.rename(FACTORIZED))
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def split_rows(frame: pd.DataFrame) -> list[pd.DataFrame]:
    if len(frame) <= CHUNK_ROWS:
        return [frame]
    return [frame.iloc[start : start + CHUNK_ROWS] for start in range(0, len(frame), CHUNK_ROWS)]


def in_threads(work: Callable[[U], T], parts: Iterable[U]) -> list[T]:
    """`work` on each part, on the cores that this process may use. NumPy releases the GIL."""
    parts = list(parts)
    if len(parts) < 2:
        return [work(part) for part in parts]
    with ThreadPoolExecutor(min(len(parts), usable_cores())) as pool:
        return list(pool.map(work, parts))


def ahead(work: Callable[[U], T], parts: Iterable[U]) -> Iterator[T]:
    """Like `in_threads`, but it holds only a few parts and results at a time."""
    cores = min(usable_cores(), 4)
    with ThreadPoolExecutor(cores) as pool:
        running: deque[Future[T]] = deque()
        for part in parts:
            running.append(pool.submit(work, part))
            if len(running) > cores:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)
