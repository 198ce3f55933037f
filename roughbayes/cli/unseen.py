"""`unseen`: combinations of classes that no row has."""

from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import format_option, learns_from_data, parse_names, parse_pairs
from roughbayes.cli.printing import csv_if_piped, print_chunks, print_table
from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    from roughbayes.spec import Settings

_USUAL_TOP = 20
_FORMATS = {"probability": ".1%", "expected_rows": ".3g", "nearest_rows": ","}


@click.command()
@click.option("--top", type=int, metavar="N", help=f"How many to list. [default: {_USUAL_TOP}]")
@click.option("--all", "list_all", is_flag=True, help="List them all; as CSV, if piped.")
@click.option(
    "--attributes",
    metavar="A,B",
    callback=parse_names,
    help="The attributes to combine. [default: those that matter most]",
)
@click.option(
    "--given",
    multiple=True,
    metavar="NAME=VALUE",
    callback=parse_pairs,
    help="Only combinations with this value or class. Repeatable.",
)
@click.option("--outcome", metavar="CLASS", help="Only those predicted to have this decision.")
@format_option
@learns_from_data
def unseen(
    data: Data,
    settings: "Settings",
    top: int | None,
    list_all: bool,
    attributes: list[str] | None,
    given: dict[str, str],
    outcome: str | None,
    form: str | None,
) -> None:
    """List plausible combinations that no row has.

    Each has its predicted decision, the rows that one would expect of it, and how many rows are
    nearest to it, with the attributes in which they differ.
    """
    from roughbayes.bayes.unseen import Unseen
    from roughbayes.fitting import fit

    if list_all and top is not None:
        raise click.UsageError("Give --top or --all, not both.")
    table = data.open(settings)
    model = fit(table, spec=settings)
    notify(model.notices)
    found = Unseen(model.scorer, table, attributes, given, outcome)
    if list_all:
        print_chunks(found.chunks(), form or csv_if_piped(), _FORMATS)
    else:
        print_table(found.top(_USUAL_TOP if top is None else top), form, _FORMATS)
    notify([*found.notices, f"Unseen combinations, of any decision: {found.count:,}."])
