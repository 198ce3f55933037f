"""A progress bar on standard error: only on a terminal, and only once the work proves long."""

import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

    from roughbayes.tables.source import Source

T = TypeVar("T")

_PATIENCE_SECONDS = 1.0


class _Bar:
    """There is one terminal, so there is one bar. Whatever prints hides it first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._drawn: Progress | None = None
        self._task = ""
        self._total: int | None = None
        self.rows = 0

    def show(self, task: str, total: int | None = None) -> None:
        with self._lock:
            self._task, self._total, self.rows = task, total, 0
            if self._drawn is not None:
                self._drawn.remove_task(self._drawn.task_ids[0])
                self._drawn.add_task(task, total=total, rows="")
            elif self._timer is None and sys.stderr.isatty():
                self._timer = threading.Timer(_PATIENCE_SECONDS, self._draw)
                self._timer.daemon = True
                self._timer.start()

    def advance(self, rows: int) -> None:
        with self._lock:
            self.rows += rows
            if self._drawn is not None:
                task = self._drawn.task_ids[0]
                self._drawn.update(task, completed=self.rows, rows=f"{self.rows:,} rows")

    def hide(self) -> None:
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
            if self._drawn is not None:
                self._drawn.stop()
            self._timer = self._drawn = None

    def _draw(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        with self._lock:
            if self._timer is not threading.current_thread():
                return
            columns = (
                "{task.description}",
                BarColumn(),
                "{task.fields[rows]}",
                TimeElapsedColumn(),
            )
            self._drawn = Progress(
                *columns,
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._drawn.add_task(self._task, total=self._total, completed=self.rows, rows="")
            self._drawn.start()


bar = _Bar()


class Watched:
    """A source whose passes move the bar. The first pass finds how long the others are."""

    def __init__(self, source: "Source") -> None:
        self._source = source
        self._passes = 0
        self._n_rows: int | None = None

    def fold(self, summarize: Callable[["pd.DataFrame"], T], merge: Callable[[T, T], T]) -> T:
        def counted(chunk: "pd.DataFrame") -> T:
            summary = summarize(chunk)
            bar.advance(len(chunk))
            return summary

        self._passes += 1
        bar.show(f"Pass {self._passes} over the rows", self._n_rows)
        result = self._source.fold(counted, merge)
        self._n_rows = bar.rows
        bar.show("Working")
        return result

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)
