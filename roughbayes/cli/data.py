"""The DATA argument: where the table is, and how to read it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    from roughbayes.tables.source import Source
    from roughbayes.tables.spec import Settings


@dataclass
class Data:
    path: str
    flags: dict[str, Any]
    spec: str | None = None

    def check_outputs(self, *outputs: str | None, model: str | None = None) -> None:
        from roughbayes.files import check_outputs

        check_outputs(outputs, [self.path, self.spec, model])

    def open(self, settings: "Settings") -> "Source":
        """The table, for `fit`, `ordered_system` and their like."""
        from roughbayes.tables.frames import as_source
        from roughbayes.tables.reading import read_table

        return as_source(read_table(self.path, **self.flags))
