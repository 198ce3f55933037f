"""`predict`: a saved model's answers for a file of rows, or for one row given as flags."""

import os
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.options import (
    format_option,
    parse_names,
    parse_numbers,
    parse_pairs,
    reads_data,
)
from roughbayes.cli.printing import check_output, csv_if_piped, output_table
from roughbayes.cli.terminal import notify

if TYPE_CHECKING:
    from roughbayes.cli.answers import Pair, Question

_DO_NOT_MIX = {
    "explain": ("probabilities", "defer_below", "costs", "top", "reasons", "flip", "by"),
    "by": ("defer_below", "costs", "reasons", "flip"),
}


def _parse_top(_: click.Context, flag: click.Parameter, text: str | None) -> int | Fraction | None:
    if text is None:
        return None
    if re.fullmatch(r"\d{1,15}", text) and int(text) > 0:
        return int(text)
    if re.fullmatch(r"\d{0,3}\.?\d{1,9}%", text) and 0 < (share := Fraction(text[:-1]) / 100) <= 1:
        return share
    raise click.BadParameter(f"write a number of rows such as 200, or 10%, not {text!r}.")


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("data", nargs=-1, metavar="[DATA]")
@click.option(
    "--set",
    "given",
    multiple=True,
    metavar="NAME=VALUE",
    callback=parse_pairs,
    help="A raw value or a class name. With DATA, it holds for every row. Repeatable.",
)
@click.option(
    "--top",
    metavar="N|P%",
    callback=_parse_top,
    help="Only the rows likeliest to be the target, or with the highest numbers, in that order.",
)
@click.option(
    "--reasons",
    type=click.IntRange(1),
    metavar="N",
    help="Add the N attributes that push each row most towards the target.",
)
@click.option("--flip", is_flag=True, help="Add the smallest change that turns each prediction.")
@click.option("--to", metavar="CLASS", help="For --flip: the class, or the number, to reach.")
@click.option(
    "--fixed", metavar="A,B", callback=parse_names, help="For --flip: columns that cannot change."
)
@click.option(
    "--by",
    type=click.Choice(["model", "rules"]),
    default="model",
    help="Predict by the rule list alone, and say which rule fired. [default: model]",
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
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write to a .csv, .tsv, .xlsx, .parquet, .json, .jsonl, .md or .txt file, or to FOLDER/.",
)
@format_option
@reads_data
def predict(
    model_path: str, data: Data | None, output: str | None, form: str | None, **asked: Any
) -> None:
    """Predict the decision for new rows.

    The rows of DATA come out in order, with their cells as written, and as CSV if piped. Each gains
    `prediction`, its `probability` and the target's, or for a number `low` and `high`; and a `note`
    of whatever calls for caution. Without DATA, --set gives one row. What is left out is unknown.
    """
    from roughbayes.cli.scored import ScoredTable
    from roughbayes.files import check_new_folder, check_outputs

    _check_flags(asked, data is not None)
    is_folder = output is not None and output.endswith(("/", os.sep))
    if is_folder:
        if data is None or asked["top"] or asked["explain"] or form not in (None, "csv"):
            raise click.UsageError("A folder takes all the rows of DATA, as Parquet or as CSV.")
        check_new_folder(str(output))
    else:
        check_outputs([output], [model_path])
        check_output(output, form)
    if data is not None:
        data.check_outputs(None if is_folder else output, model=model_path)
    if form is None and output is None:
        form = csv_if_piped() if data is not None and not asked["explain"] else "table"

    question = _question(model_path, **asked)
    if data is None:
        _answer_one_row(question, asked["explain"], output, form)
        return
    table = ScoredTable(question, data, asked["top"])
    if asked["explain"]:
        _explain(question, table.pairs(), False, output, form)
    elif is_folder:
        table.output_folder(str(output), form or "parquet")
    else:
        table.output(output, form)


def _check_flags(asked: dict[str, Any], has_data: bool) -> None:
    used = {name for name, own in asked.items() if own not in (None, "model") and own is not False}
    for name, others in _DO_NOT_MIX.items():
        if name in used and (clash := used.intersection(others)):
            flags = (
                f"--{own.replace('_', '-')}{' rules' * (own == 'by')}" for own in (name, min(clash))
            )
            raise click.UsageError("{} does not go with {}.".format(*flags))
    if used & {"to", "fixed"} and "flip" not in used:
        raise click.UsageError("--to and --fixed need --flip.")
    if "top" in used and not has_data:
        raise click.UsageError("--top needs DATA.")


def _question(model_path: str, **asked: Any) -> Question:
    from roughbayes.cli.answers import Question
    from roughbayes.model import load
    from roughbayes.system.rows import as_rows

    model = load(model_path)
    as_rows(model.scheme, asked["given"])
    model.scheme.positions(asked["given"])  # refuses a column that the model would pass over
    return Question(
        model,
        asked["given"],
        by_rules=asked["by"] == "rules",
        probabilities=asked["probabilities"],
        deferring={name: asked[name] for name in ("defer_below", "costs")},
        n_reasons=asked["reasons"],
        flip={"to": asked["to"], "fixed": asked["fixed"] or ()} if asked["flip"] else None,
    )


def _answer_one_row(
    question: Question, explain: bool, output: str | None, form: str | None
) -> None:
    import pandas as pd

    from roughbayes.cli.answers import Answering

    row = pd.DataFrame(index=range(1))
    if not question.given:
        notify(["Nothing is known, so this is the prior. Give DATA, or --set."])
    if explain:
        _explain(question, [(row, row)], True, output, form)
    else:
        answering = Answering(question, (row[:0], row[:0]))
        output_table(answering((row, row)), output, form, answering.formats)
        notify(answering.summary())


def _explain(
    question: Question,
    pairs: Iterable[Pair],
    is_one_row: bool,
    output: str | None,
    form: str | None,
) -> None:
    from roughbayes.cli.explaining import explanation_frames, print_explanations

    if output is None and form == "table":
        print_explanations(question, pairs, is_one_row)
    else:
        output_table(explanation_frames(question, pairs), output, form)
