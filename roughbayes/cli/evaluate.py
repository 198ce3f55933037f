"""`evaluate`: how well the model does on rows that it has not seen."""

from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import format_option, learns_from_data, writes_report
from roughbayes.cli.printing import print_heading, print_table
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import notify, say

if TYPE_CHECKING:
    from roughbayes.evaluation import Evaluation
    from roughbayes.spec import Settings

_SHARES = ["accuracy", "spread", "balanced", "recall", "precision"]
_FORMATS = dict.fromkeys(_SHARES, ".1%") | {"log_loss": ".3f", "auc": ".3f", "seconds": ".2f"}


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
    settings: "Settings",
    report: str | None,
    page: dict[str, Any],
    form: str | None,
    **plan: Any,
) -> None:
    """Measure accuracy on held-out rows.

    It scores the predictor, the rules alone and the majority baseline. CSV and JSON hold a row for
    each method. With --report, the page shows these figures, the comparison included.
    """
    import roughbayes as rb

    data.check_outputs(report)
    table = data.open(settings)
    given = {name: value for name, value in plan.items() if value is not None}
    evaluation = rb.evaluate(table, spec=settings, **given)
    notify(evaluation.notices)
    if report is not None:
        bar.show()
        model = rb.fit(table, spec=settings)
        rb.write_report(model, table, report, evaluation=evaluation, **page)
        notify([f"Wrote the report to {report}."])
    _print_evaluation(evaluation, form or "table")


def _print_evaluation(evaluation: "Evaluation", form: str) -> None:
    methods = evaluation.to_frame(times=bool(evaluation.compared))
    if form in ("csv", "json"):
        print_table(methods, form)
        return
    title = f"{evaluation.decision}: {evaluation.protocol} on {evaluation.n_rows:,} rows"
    confusion = evaluation.predictor.confusion_frame()
    print_heading(title, form)
    print_table(methods.rename(columns={"balanced_accuracy": "balanced"}), form, _FORMATS)
    say()
    print_heading("The predictor, by class", form)
    print_table(evaluation.predictor.class_frame(), form, _FORMATS | {"rows": ","})
    say()
    print_heading("The predictor's confusion matrix: a column for each predicted class", form)
    print_table(confusion, form)
