"""`classes`: how each column is grouped."""

from typing import TYPE_CHECKING

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import classifies_data, latex_format_option
from roughbayes.cli.printing import print_chunks, print_table
from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    from roughbayes.spec import Settings


@click.command()
@click.option("--rows", is_flag=True, help="Print the whole table in class names.")
@click.option("--proximity", "column", metavar="COLUMN", help="Print a column's proximity matrix.")
@click.option("--write-spec", metavar="FILE", help="Write what was found as a spec to edit.")
@latex_format_option
@classifies_data
def classes(
    data: Data,
    settings: Settings,
    rows: bool,
    column: str | None,
    write_spec: str | None,
    form: str | None,
) -> None:
    """Print each column's classes, with their ranges."""
    from roughbayes.files import write_text
    from roughbayes.reading.source import split_rows
    from roughbayes.system.listing import class_frame, proximity_frame
    from roughbayes.system.ordering import ordered_system
    from roughbayes.system.spec_text import spec_text

    if rows and column is not None:
        raise click.UsageError("Give --rows or --proximity, not both.")
    data.check_outputs(write_spec)
    table = data.open(settings)
    system = ordered_system(table, spec=settings)
    notify(system.notices)
    if write_spec is not None:
        write_text(write_spec, spec_text(system.scheme, settings))
        notify([f"Wrote the spec to {write_spec}. Edit it, then pass it with --spec."])
    if rows:
        print_chunks(split_rows(system.to_frame()), form)
    elif column is not None:
        matrix = proximity_frame(system, table, column, settings)
        print_table(matrix, form, dict.fromkeys(matrix.columns, ".3f"))
    else:
        frame = class_frame(system)
        if form in (None, "table"):
            frame.loc[frame["column"].duplicated(), ["column", "kind"]] = ""
        print_table(frame, form, {"rows": ","})
