"""`evaluate`: how well the model does on rows that it has not seen."""

from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.held_out import print_evaluation
from roughbayes.cli.options import format_option, learns_from_data, writes_report
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    from roughbayes.spec import Settings


@click.command()
@click.option(
    "--method",
    type=click.Choice(["kfold", "holdout", "repeated"]),
    help="How rows are held out. [default: kfold]",
)
@click.option("--folds", type=int, metavar="N", help="For kfold. [default: 5]")
@click.option("--repeats", type=int, metavar="N", help="[default: 10 for repeated, else 1]")
@click.option("--test-share", type=float, help="For holdout and repeated. [default: 0.3]")
@click.option("--max-rows", type=int, metavar="N", help="Sample a table that is longer.")
@click.option("--compare", is_flag=True, help="Add other methods, on the same folds.")
@writes_report
@format_option
@learns_from_data
def evaluate(
    data: Data,
    settings: Settings,
    report: str | None,
    page: dict[str, Any],
    form: str | None,
    **plan: Any,
) -> None:
    """Measure how well the model does on held-out rows.

    It scores the predictor, the rules alone and a fixed guess. The rows of one subject stay
    together, and later rows are tested too: see --group and --time. CSV and JSON hold a row for
    each method. With --report, the page shows these figures, the comparison included.
    """
    import roughbayes as rb

    data.check_outputs(report)
    table = data.open(settings)
    given = {name: value for name, value in plan.items() if value is not None}
    evaluation = rb.evaluate(table, spec=settings, **given)
    notify(evaluation.notices)
    notify([evaluation.held_out] * (form in ("csv", "json")))
    if report is not None:
        bar.show()
        model = rb.fit(table, spec=settings)
        rb.write_report(model, table, report, evaluation=evaluation, **page)
        notify([f"Wrote the report to {report}."])
    print_evaluation(evaluation, form or "table")
