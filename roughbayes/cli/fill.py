"""`fill` and `ask`: any column from the others."""

from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import (
    format_option,
    output_option,
    parse_names,
    parse_pairs,
    studies_columns,
)
from roughbayes.cli.printing import (
    Formats,
    check_output,
    csv_if_piped,
    output_table,
    print_table,
    render,
)
from roughbayes.cli.terminal import notify
from roughbayes.views.figures import amount

if TYPE_CHECKING:
    from roughbayes.spec import Settings

_QUALITY_FORMATS: Formats = {
    "filled": ",",
    "error": amount,
    "baseline_error": amount,
    "ratio": ".2f",
}
_VALUES = ["value", "low", "high"]
_ANSWER_FORMATS = {"probability": ".1%", "matching_rows": ","}


@click.command()
@click.option(
    "--only",
    metavar="A,B",
    callback=parse_names,
    help="The columns to fill. [default: all that have blanks]",
)
@click.option(
    "--cells",
    metavar="FILE",
    help="Also write each filled cell, with its probability or its 90% interval.",
)
@output_option
@format_option
@studies_columns
def fill(
    data: Data,
    settings: Settings,
    only: list[str] | None,
    cells: str | None,
    output: str | None,
    form: str | None,
) -> None:
    """Predict each blank cell from the rest of its row.

    The table comes out as it came, with only its blanks changed, and as CSV if piped. Each column's
    error on known cells is printed beside that of its mean or mode. DATA is never written over.
    """
    from roughbayes.filling.plan import FillPlan
    from roughbayes.filling.streaming import FilledChunks

    data.check_outputs(output, cells)
    check_output(output, form)
    check_output(cells, None)
    table = data.open(settings)
    check_output(output, form, table.n_rows, len(table.columns))
    plan = FillPlan.learn(table, settings, only)
    check_output(cells, None, int(plan.quality["filled"].sum()))
    notify(plan.notices)

    form = form or (None if output else csv_if_piped())
    numbers = [own.name for own in plan.filler.scheme.columns if own.kind == "numeric"]
    # Between commas, a decimal comma would be read as a thousands mark.
    separator = ";" if table.separator == ";" else ","
    with FilledChunks(plan, table, keeps_cells=cells is not None) as filled:
        output_table(filled.chunks(), output, form, numbers=numbers, separator=separator)
        if cells is not None:
            output_table(filled.cells(), cells, None)
    if plan.quality.empty:
        return
    if output:
        print_table(plan.quality, None, _QUALITY_FORMATS)
    else:  # standard output holds the table
        for piece in render([plan.quality], "table", _QUALITY_FORMATS):
            click.echo(str(piece, "utf-8"), err=True, nl=False)


@click.command()
@click.option(
    "--given",
    multiple=True,
    metavar="NAME=VALUE",
    callback=parse_pairs,
    help="What is known: a value, or the name of a class. Repeatable.",
)
@click.option(
    "--about",
    metavar="A,B",
    callback=parse_names,
    help="The columns to predict. [default: all the others]",
)
@format_option
@studies_columns
def ask(
    data: Data,
    settings: Settings,
    given: dict[str, str],
    about: list[str] | None,
    form: str | None,
) -> None:
    """Give some values, and get the likely values of other columns.

    A level comes with its probability and the next likeliest, and a number with its 90% interval.
    The answer also says how many rows match what was given. No column is the decision.
    """
    from roughbayes.filling.asking import answer_question

    answer = answer_question(data.open(settings), settings, given, about)
    notify(answer.attrs["notices"])
    if form in (None, "table", "markdown"):
        answer[_VALUES] = answer[_VALUES].astype(object).map(_shown)
    print_table(answer, form, _ANSWER_FORMATS)


def _shown(value: Any) -> str:
    """The columns of values hold numbers, dates and levels side by side."""
    if value is None or value != value:
        return ""
    return f"{value:.12g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
