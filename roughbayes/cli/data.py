"""The DATA argument: where the table is, and how to read it."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.progress import bar
from roughbayes.errors import OutputError

if TYPE_CHECKING:
    from roughbayes.classes.system import Scheme
    from roughbayes.tables.filesource import FileSource
    from roughbayes.tables.spec import Settings


@dataclass(frozen=True)
class Data:
    path: str
    flags: dict[str, Any]
    """Keywords of `read_table`."""
    scheduler: str | None = None
    spec: str | None = None

    def check_outputs(self, *outputs: str | None, model: str | None = None) -> None:
        from roughbayes.files import check_outputs
        from roughbayes.tables.stored import find_files, would_find

        inputs = [self.path]
        # Only a folder or a pattern is looked into: a pipe can be read just once.
        if self.path != "-" and (os.path.isdir(self.path) or not os.path.exists(self.path)):
            inputs = [file.name for file in find_files(self.path)]
            for output in filter(None, outputs):
                if would_find(self.path, output) and not os.path.exists(output):
                    raise OutputError(
                        f"Cannot write {output}: it would become part of the input {self.path}. "
                        "Choose another folder."
                    )
        check_outputs(outputs, [*inputs, self.spec, model])

    def open(self, settings: "Settings") -> "FileSource":
        """The table to learn from."""
        return self._open(text=settings.codes)

    def open_for(self, scheme: "Scheme") -> "FileSource":
        """The table to predict. The model's kinds decide how it is read."""
        return self._open(like=[attribute.column for attribute in scheme.attributes])

    def _open(self, **kinds: Any) -> "FileSource":
        """A cluster, if there is one, serves the table until the command ends."""
        from roughbayes.tables.reading import open_table

        bar.show()
        if self.scheduler is not None:
            from roughbayes.tables.cluster import connect

            click.get_current_context().with_resource(connect(self.scheduler))
        on_cluster = self.scheduler is not None
        return open_table(
            self.path, on_cluster=on_cluster, progress=bar.show, **kinds, **self.flags
        )
