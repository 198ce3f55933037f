"""The DATA argument: where the table is, and how to read it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.progress import bar
from roughbayes.files import FilePath

if TYPE_CHECKING:
    from roughbayes.columns.table import ParsedTable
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
        from roughbayes.reading.folders import check_outputs_beside

        check_outputs_beside(self.path, outputs, [self.spec, model])

    def open(self, settings: Settings) -> ParsedTable:
        """The table to learn from."""
        from roughbayes.columns.opening import open_table, to_learn_from

        return to_learn_from(open_table(self.path, **self._keywords()), settings)

    def open_for(self, scheme: Scheme, *, decided: bool = False) -> ParsedTable:
        """The table to predict, or with `decided` to score the model on, read by its formats."""
        from roughbayes.system.rows import open_rows

        return open_rows(scheme, self.path, decided=decided, **self._keywords())

    def _keywords(self) -> dict[str, Any]:
        """A cluster, if there is one, serves the table until the command ends."""
        bar.show()
        if self.scheduler is not None:
            from roughbayes.reading.cluster import connect

            click.get_current_context().with_resource(connect(self.scheduler))
        return {"on_cluster": self.scheduler is not None, "progress": bar.show, **self.flags}
