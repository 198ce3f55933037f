"""`unseen`: combinations of classes that no row has."""

from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.numbered import say_numbered
from roughbayes.cli.options import format_option, learns_from_data, parse_names, parse_pairs
from roughbayes.cli.printing import Formats, csv_if_piped, print_chunks, print_table
from roughbayes.cli.terminal import notify, say
from roughbayes.views.figures import amount

if TYPE_CHECKING:
    from roughbayes.spec import Settings

_USUAL_TOP = 20
_MAY_BE_CHANCE = "Any of these may be absent by chance. `roughbayes gaps` tests for that."
_FORMATS: Formats = {"probability": ".1%", "expected_rows": amount, "nearest_rows": ","}


@click.command()
@click.option("--top", type=int, metavar="N", help=f"How many to list. [default: {_USUAL_TOP}]")
@click.option(
    "--all", "list_all", is_flag=True, help="List every single combination; as CSV, if piped."
)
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
    settings: Settings,
    top: int | None,
    list_all: bool,
    attributes: list[str] | None,
    given: dict[str, str],
    outcome: str | None,
    form: str | None,
) -> None:
    """List plausible cases that no row has.

    Each is a sentence with its predicted decision, the rows that one would expect of it, and the
    rows that are nearest to it. --format gives the same as a table.
    """
    from roughbayes.bayes.unseen.unseen_list import MOST_MERGED, Unseen
    from roughbayes.fitting import fit

    if list_all and top is not None:
        raise click.UsageError("Give --top or --all, not both.")
    table = data.open(settings)
    model = fit(table, spec=settings)
    notify(model.notices)
    found = Unseen(model.scorer, table, attributes, given, outcome, model.policy)
    top = _USUAL_TOP if top is None else top
    if list_all:
        print_chunks(found.chunks(), form or csv_if_piped(), _FORMATS)
    elif form or top > MOST_MERGED:
        print_table(found.top(top), form, _FORMATS)
    elif entries := found.entries(top):
        say_numbered(map(str, entries))
    elif found.count:
        say(f"No unseen combination that was found is predicted to be {outcome}.")
    else:
        say(f"Nothing is unseen: the table has every combination of {', '.join(found.attributes)}.")
    total = f"Unseen combinations, of any decision: {found.count:,}."
    notify([*found.notices, total, *[_MAY_BE_CHANCE] * bool(found.count)])
