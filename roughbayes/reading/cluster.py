"""The same folds on Dask: each worker summarizes its rows, and the summaries merge in a tree."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from importlib import import_module
from typing import Any

import pandas as pd

from roughbayes.errors import RoughBayesError
from roughbayes.reading.names import with_text_names
from roughbayes.reading.source import split_rows

CONNECT_SECONDS = 5.0
WORKER_SECONDS = 30.0
_FAN_IN = 8


class ClusterError(RoughBayesError):
    """Dask is not installed, or its scheduler or workers cannot do the work."""


class DaskSource:
    """A Dask DataFrame. It runs on the current client, or else on Dask's default scheduler."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def fold[T](self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        work = _need("dask").delayed(partial(_fold_partition, summarize, merge), name="summarize")
        return _merged([work(partition) for partition in self.frame.to_delayed()], merge)


def on_workers[T](tasks: Sequence[Callable[..., T]], merge: Callable[[T, T], T], *shared: Any) -> T:
    """Run each task on what is `shared`, which is sent once, and merge the results in order."""
    delayed = _need("dask").delayed
    given = [delayed(own, traverse=False) for own in shared]
    return _merged([delayed(task)(*given) for task in tasks], merge)


def _fold_partition[T](
    summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T], partition: pd.DataFrame
) -> T:
    return reduce(merge, map(summarize, split_rows(with_text_names(partition))))


def _merged[T](results: list[Any], merge: Callable[[T, T], T]) -> T:
    merge_all = _need("dask").delayed(partial(reduce, merge), name="merge")
    while len(results) > 1:
        results = [merge_all(results[i : i + _FAN_IN]) for i in range(0, len(results), _FAN_IN)]
    return results[0].compute()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`. Until the block ends, folds run on its workers."""
    distributed = _need("distributed")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError, RuntimeError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise ClusterError(f"Cannot reach a Dask scheduler at {address}: {reason}.") from None
    with client:
        try:
            client.wait_for_workers(1, WORKER_SECONDS)
        except TimeoutError:
            raise ClusterError(f"The Dask scheduler at {address} has no workers.") from None
        try:
            yield client
        except (
            distributed.KilledWorker,
            distributed.CancelledError,
            distributed.comm.CommClosedError,
        ) as error:
            reason = " ".join(str(error).split())[:200]
            raise ClusterError(f"The Dask cluster at {address} lost the work: {reason}") from None


def _need(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        advice = 'pip install "dask[dataframe,distributed]"'
        raise ClusterError(f"A cluster needs Dask: {advice}.") from None
