"""`export`: a saved model as SQL."""

import click

from roughbayes.cli.printing import print_pieces


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.option(
    "--to", type=click.Choice(["sql"]), default="sql", expose_value=False, help="The form."
)
@click.option(
    "--dialect",
    default="sqlite",
    metavar="NAME",
    show_default=True,
    help="sqlite, duckdb or postgres.",
)
@click.option(
    "--table", default="data", metavar="NAME", show_default=True, help="The table to read."
)
@click.option("--reasons", type=int, default=0, metavar="N", help="Add each row's N main reasons.")
@click.option("-o", "--output", metavar="FILE", help="Write to this file.")
def export(model_path: str, dialect: str, table: str, reasons: int, output: str | None) -> None:
    """Write a model as one SQL query.

    The query selects every column of the table, and adds the target's probability, `prediction`
    and `probability`; or for a number, `prediction`, `low` and `high`.
    """
    from roughbayes.files import check_outputs, write_text
    from roughbayes.model import load

    check_outputs([output], [model_path])
    query = load(model_path).to_sql(table, dialect, reasons=reasons).rstrip("\n") + "\n"
    if output is None:
        print_pieces([query.encode()])
    else:
        write_text(output, query)
