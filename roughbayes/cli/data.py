"""The DATA argument: where the table is, and how to read it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.progress import bar
from roughbayes.files import FilePath

if TYPE_CHECKING:
    from roughbayes.reading.filesource import FileSource
    from roughbayes.spec import Settings
    from roughbayes.system.system import Scheme


@dataclass(frozen=True)
class Data:
    path: FilePath
    flags: dict[str, Any]
    """Keywords of `read_table`."""
    scheduler: str | None = None
    spec: str | None = None

    def check_outputs(self, *outputs: str | None, model: str | None = None) -> None:
        from roughbayes.reading.stored import check_outputs_beside

        check_outputs_beside(self.path, outputs, [self.spec, model])

    def open(self, settings: "Settings") -> "FileSource":
        """The table to learn from."""
        return self._open(text=settings.codes)

    def open_for(self, scheme: "Scheme") -> "FileSource":
        """The table to predict. The model's kinds decide how it is read."""
        return self._open(like=scheme.columns)

    def _open(self, **kinds: Any) -> "FileSource":
        """A cluster, if there is one, serves the table until the command ends."""
        from roughbayes.reading.opening import open_table

        bar.show()
        if self.scheduler is not None:
            from roughbayes.reading.cluster import connect

            click.get_current_context().with_resource(connect(self.scheduler))
        on_cluster = self.scheduler is not None
        return open_table(
            self.path, on_cluster=on_cluster, progress=bar.show, **kinds, **self.flags
        )
