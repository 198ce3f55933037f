"""`subgroups`: where the target is common, or the number high or low."""

from typing import TYPE_CHECKING, Any, get_args

import click

from roughbayes.choices import Task
from roughbayes.cli.data import Data
from roughbayes.cli.layout import Spill
from roughbayes.cli.options import classifies_data, format_option, output_option
from roughbayes.cli.printing import check_output, output_table, print_heading, print_table
from roughbayes.cli.terminal import notify, say
from roughbayes.views.figures import percent

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.rules.subgroups import Subgroups
    from roughbayes.spec import Settings

_FORMATS = {"rows": ",", "share": ".1%", "tested_rows": ",", "rate": ".1%", "lift": ".2f"}


@click.command()
@click.option(
    "--target",
    metavar="CLASS",
    help="The class to look for; for a number, high or low. [default: the rarest; high]",
)
@click.option("--top", default=10, metavar="N", help="How many groups. [default: 10]")
@click.option(
    "--task",
    type=click.Choice(get_args(Task)),
    help="Take the decision as classes, or as a number. [default: auto]",
)
@output_option
@format_option
@classifies_data
def subgroups(
    data: Data,
    settings: Settings,
    target: str | None,
    top: int,
    task: str | None,
    output: str | None,
    form: str | None,
) -> None:
    """Find groups of rows in which a class is common, or a number high or low."""
    import roughbayes as rb

    check_output(output, form)
    data.check_outputs(output)
    found = rb.subgroups(data.open(settings), spec=settings, target=target, task=task, top=top)
    notify(found.notices)
    nothing = f"No group of rows in which {found.sought} beats chance."
    if output is not None or form not in (None, "table"):
        ends = {} if found.scheme.is_number else {"low": ".1%", "high": ".1%"}
        output_table(found.to_frame(), output, form, _FORMATS | ends)
        notify([] if found else [nothing])
    elif not found:
        say(nothing)
    else:
        print_heading(f"Where {found.sought}", form)
        print_table(_as_sentences(found), form, {"rows": ",", "lift": ".2f"})
        say()
        figure = "mean" if found.scheme.is_number else "rate"
        n_rows, overall = f"{found.n_rows:,.0f}", _shown(found, found.overall)
        say(f"Rows are counted among all {n_rows}. Each {figure} comes from held-back rows, which")
        say(f"did not choose the groups. Over all held-back rows, the {figure} is {overall}.")


def _shown(found: Subgroups, figure: float) -> str:
    from roughbayes.rules.spread import shown_number

    if not found.scheme.is_number:
        return percent(figure, 1)
    scale = min(abs(group.mean - found.overall) for group in found)
    return shown_number(found.scheme.decision.column, figure, scale)


def _as_sentences(found: Subgroups) -> pd.DataFrame:
    """A line for each condition, with the group's figures on the last."""
    import pandas as pd

    lines: list[dict[str, Any]] = []
    for number, group in enumerate(found, 1):
        texts = [f"{'AND ' * bool(at)}{own.brief}" for at, own in enumerate(group.conditions)]
        own_lines: list[dict[str, Any]] = [{"#": None, "where": Spill(text)} for text in texts]
        own_lines[0]["#"] = number
        own_lines[-1] |= {
            "where": texts[-1],
            "rows": round(group.rows),
            "mean" if found.scheme.is_number else "rate": _shown(found, group.mean),
            "95% interval": f"{_shown(found, group.low)} to {_shown(found, group.high)}",
        } | ({} if found.scheme.is_number else {"lift": group.mean / found.overall})
        lines += own_lines
    return pd.DataFrame(lines).astype({"#": "Int64", "rows": "Int64"})
