"""A progress bar on standard error: only on a terminal, and only once the work proves long."""

import sys
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 1.0


class _Bar:
    """There is one terminal, so there is one bar. Whatever prints hides it first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._drawn: Progress | None = None
        self._state: tuple[int, int | None] = (0, None)

    def show(self, rows: int = 0, total: int | None = None) -> None:
        """The rows done in a pass over the table. Between passes, the bar only pulses."""
        with self._lock:
            self._state = (0, None) if rows == total else (rows, total)
            if self._drawn is not None:
                self._update(self._drawn)
            elif self._timer is None and sys.stderr.isatty():
                self._timer = threading.Timer(_PATIENCE_SECONDS, self._draw)
                self._timer.daemon = True
                self._timer.start()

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
            self._drawn = Progress(
                BarColumn(),
                TimeElapsedColumn(),
                "{task.description}",
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._drawn.add_task("")
            self._update(self._drawn)
            self._drawn.start()

    def _update(self, drawn: Progress) -> None:
        (rows, total), (task,) = self._state, drawn.tasks
        task.total = total  # `update` cannot set it back to None
        drawn.update(task.id, completed=rows, description=f"{rows:,} rows" if rows else "Working")


bar = _Bar()
