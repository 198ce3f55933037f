"""What the rough-set commands share: their flags, the system that they read, and their output."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal, get_args

import click

from roughbayes.choices import Combination
from roughbayes.cli.data import Data
from roughbayes.cli.options import parse_names
from roughbayes.cli.printing import check_output, output_table
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import notify, say

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.spec import Settings
    from roughbayes.system.system import OrderedSystem

_COUNTS = ["rows", "lower", "upper", "boundary", "accept", "defer", "reject"]
_SHARES = ["accuracy", "dependency", "quality", "significance"]
_FORMATS = dict.fromkeys(_COUNTS, ",.10g") | dict.fromkeys(_SHARES, ".3f")

attributes_option = click.option(
    "--attributes", metavar="A,B", callback=parse_names, help="Those to use. [default: all]"
)
combine_option = click.option(
    "--combine",
    type=click.Choice(get_args(Combination)),
    help="How --fuzzy joins the attributes' proximities. [default: least]",
)


@dataclass(frozen=True)
class Output:
    """Where a command's table goes, and in what form."""

    path: str | None
    form: str | None

    @classmethod
    def checked(cls, data: Data, path: str | None, form: str | None) -> Output:
        data.check_outputs(path)
        return cls(path, check_output(path, form))

    def table(self, frame: pd.DataFrame, formats: Mapping[str, str] = _FORMATS) -> None:
        from roughbayes.reading.source import split_rows

        check_output(self.path, self.form, *frame.shape)
        output_table(split_rows(frame), self.path, self.form, formats)

    def conclude(self, text: str) -> None:
        """Under a table that a person reads; out of the way of one that a program does."""
        if self.path is None and self.form in (None, "table"):
            say()
            say(text)
        else:
            notify([text])


def read_system(
    data: Data, settings: Settings, decision: Literal[False] | None = None
) -> OrderedSystem:
    """Its rows are named by the id column, or else numbered from 1."""
    from roughbayes.rough.characteristic import counted
    from roughbayes.system.ordering import ordered_system

    system = counted(ordered_system(data.open(settings), decision, spec=settings))
    # What a blank means to the predictor says nothing of what it means here.
    notify(own for own in system.notices if getattr(own, "kind", "") != "telling_blanks")
    if system.scheme.id is None:
        return replace(system, index=(system.index + 1).rename("row"))
    return system


def caution(*notices: Iterable[str]) -> None:
    """Before the work. A notice hides the progress bar, so it is shown again."""
    notify(chain(*notices))
    bar.show()


def one_of(flags: Mapping[str, Any]) -> str | None:
    """The one that was given, if any."""
    given = [name for name, value in flags.items() if value is not None and value is not False]
    if len(given) > 1:
        raise click.UsageError(f"Give --{given[0]} or --{given[1]}, not both.")
    return given[0] if given else None


def needs(is_met: bool, what: str, **flags: Any) -> None:
    for name, value in flags.items():
        if value is not None and value is not False and not is_met:
            raise click.UsageError(f"--{name} needs {what}.")


def joined(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))
