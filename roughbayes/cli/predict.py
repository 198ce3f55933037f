"""`predict`: a saved model's answers for a file of rows, or for one row given as flags."""

from typing import Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import (
    format_option,
    output_option,
    parse_numbers,
    parse_pairs,
    reads_data,
)
from roughbayes.cli.printing import check_output, csv_if_piped, output_table
from roughbayes.cli.terminal import notify


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("data", nargs=-1, metavar="[DATA]")
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="NAME=VALUE",
    callback=parse_pairs,
    help="A raw value or a class name. With DATA, it holds for every row. Repeatable.",
)
@click.option("--explain", is_flag=True, help="Show the evidence that adds up to each prediction.")
@click.option("--probabilities", is_flag=True, help="Add each decision class's probability.")
@click.option("--defer-below", type=float, metavar="P", help="Give no prediction less sure than P.")
@click.option(
    "--costs",
    metavar="WRONG,DEFER",
    callback=parse_numbers,
    help="Defer where that costs less than the risk of a wrong prediction.",
)
@output_option
@format_option
@reads_data
def predict(
    model_path: str,
    data: Data | None,
    values: dict[str, str],
    explain: bool,
    probabilities: bool,
    output: str | None,
    form: str | None,
    **deferring: Any,
) -> None:
    """Predict the decision for new rows.

    The rows of DATA come out in order, with their cells as written, and as CSV if piped. Each gains
    `prediction`, `probability` and a `note` of a tie, a new level or a value outside the training
    range. Without DATA, --set gives one row. Whatever is left out is unknown.
    """
    from roughbayes.cli.answers import Answers, print_explanations
    from roughbayes.files import check_outputs
    from roughbayes.model import load

    if explain and (probabilities or any(value is not None for value in deferring.values())):
        raise click.UsageError(
            "--explain does not go with --probabilities, --defer-below or --costs."
        )
    if data is None:
        check_outputs([output], [model_path])
    else:
        data.check_outputs(output, model=model_path)
    check_output(output, form)
    if form is None and output is None:
        form = csv_if_piped() if data is not None and not explain else "table"

    answers = Answers(load(model_path), data, values)
    notify(answers.notices)
    if explain and output is None and form == "table":
        print_explanations(answers)
        return
    chunks = answers.reasons() if explain else answers.predictions(probabilities, **deferring)
    output_table(chunks, output, form, answers.formats)
    notify(answers.summary())
