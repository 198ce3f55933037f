"""`gaps`: regions that hold no row, beyond chance."""

from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.numbered import say_numbered
from roughbayes.cli.options import format_option, studies_columns
from roughbayes.cli.printing import print_table
from roughbayes.cli.terminal import notify, say

if TYPE_CHECKING:
    from roughbayes.spec import Settings


@click.command()
@click.option("-d", "--decision", metavar="COLUMN", help="A column to predict in each gap.")
@click.option("--top", type=int, default=10, metavar="N", help="The most to list. [default: 10]")
@format_option
@studies_columns
def gaps(data: Data, settings: Settings, decision: str | None, top: int, form: str | None) -> None:
    """List the regions that hold no row, though one would expect many.

    Each has two to four conditions, is as wide as it stays empty, and is emptier than chance would
    make it. They are printed as sentences; --format gives the same as a table.
    """
    from roughbayes.gap_table import find_gaps
    from roughbayes.scoring.gaps import NO_GAPS

    settings = settings.model_copy(update={"decision": decision or settings.decision})
    found = find_gaps(data.open(settings), settings, top)
    if form:
        frame = found.to_frame()
        notify(frame.attrs["notices"])
        shares = ["probability", "low", "high"] * ("probability" in frame)
        frame["attributes"] = frame["attributes"].map(", ".join)
        print_table(frame, form, {"expected_rows": ",.1f"} | dict.fromkeys(shares, ".1%"))
        return
    notify(found.notices)
    if found.gaps:
        say_numbered(found.sentences())
    else:
        say(NO_GAPS)
