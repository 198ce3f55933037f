"""`check`: whether a model in use still fits its rows."""

from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.held_out import print_sentences
from roughbayes.cli.options import format_option, reads_data
from roughbayes.cli.printing import print_heading, print_table
from roughbayes.cli.terminal import notify, say

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.checking import Checked

ALARM = 3
"""The exit status. An error is 1, and a usage error 2."""


@click.command()
@click.argument("model_file", metavar="MODEL")
@click.argument("data")
@click.option(
    "--ignore", multiple=True, metavar="COLUMN", help="Raise no alarm for it. Repeatable."
)
@click.option("--report", metavar="FILE", help="Write the result, as one HTML page.")
@click.option("--title", help="The page's title.")
@format_option
@reads_data
def check(
    model_file: str,
    data: Data,
    ignore: tuple[str, ...],
    report: str | None,
    title: str | None,
    form: str | None,
) -> None:
    """Check a model against new rows.

    It tests each column for drift from the training table and, if DATA has the decision, sets the
    true score beside the promised one. CSV and JSON hold a row for each column. The exit status is
    0 with no alarm and 3 with one.
    """
    import roughbayes as rb

    if title is not None and report is None:
        raise click.UsageError("--title needs --report FILE.")
    data.check_outputs(report, model=model_file)
    model = rb.load(model_file)
    checked = rb.check(model, data.open_for(model.scheme, decided=True), ignore=ignore)
    notify(checked.notices)
    if report is not None:
        from roughbayes.report import write_check_page

        write_check_page(checked, report, title=title)
        notify([f"Wrote the page to {report}."])
    if form in ("csv", "json"):
        notify([*checked.summary, *checked.alarms])
        print_table(checked.to_frame(), form)
    else:
        _print_checked(checked, form or "table")
    if checked.has_alarm:
        click.get_current_context().exit(ALARM)


def _print_checked(checked: Checked, form: str) -> None:
    sizes = f"{checked.n_rows:,} new rows against {checked.n_training_rows:,} of training"
    print_heading(f"{checked.decision}: {sizes}", form)
    print_sentences(checked.summary, form)
    if checked.comparisons:
        say()
        print_table(_figures(checked), form)
    say()
    print_table(_shifts(checked), form, {"psi": ".3f", "importance": ".0%"})
    strays = [
        f"New levels of {one.name}: {', '.join(one.new_levels)}."
        for one in checked.columns
        if one.new_levels and one.status != "later"
    ]
    if strays:
        say()
        print_sentences(strays, form)


def _figures(checked: Checked) -> pd.DataFrame:
    import pandas as pd

    from roughbayes.measures.promise import NAMES, shown

    records = [
        (
            NAMES.get(one.figure, one.figure),
            *(
                None if v is None else shown(one.figure, v)
                for v in (one.promised, one.found, one.baseline)
            ),
            "ALARM" if one.is_alarm else None,
        )
        for one in checked.comparisons
    ]
    columns = ["figure", "promised", "found", "fixed guess", ""]
    return pd.DataFrame(records, columns=columns).dropna(axis=1, how="all")


def _shifts(checked: Checked) -> pd.DataFrame:
    import pandas as pd

    records = [
        (
            one.name,
            one.status.upper() if one.is_alarm else one.status,
            one.psi,
            one.importance,
            one.change,
        )
        for one in checked.shifts
    ]
    frame = pd.DataFrame(records, columns=["column", "status", "psi", "importance", "change"])
    frame.loc[len(checked.columns) :, "importance"] = None
    return frame.astype({"psi": float})
