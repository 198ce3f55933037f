"""`mine`: the main job."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from roughbayes.cli.data import Data
from roughbayes.cli.held_out import print_sentences
from roughbayes.cli.layout import Spill
from roughbayes.cli.options import latex_format_option, learns_from_data, writes_report
from roughbayes.cli.printing import print_pieces, print_table
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import notify, say
from roughbayes.errors import RoughBayesError
from roughbayes.views.figures import percent

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.evaluation import Evaluation
    from roughbayes.model import Model
    from roughbayes.rules.ruleset import RuleSet
    from roughbayes.spec import Settings

_FORMATS = {"rows": ",", "confidence": ".1%", "lower_bound": ".1%", "bound": ".1%", "lift": ".2f"}
_JOINTLY = (
    'The class is at or above every "at least" that fires, and at or below every "at most"; in '
    "that range, it is the nearest to the OTHERWISE class. In a conflict the earlier rule wins."
)


@click.command()
@click.option("-o", "--output", metavar="FILE", help="Save the model, as JSON.")
@writes_report
@latex_format_option
@learns_from_data
def mine(
    data: Data,
    settings: Settings,
    output: str | None,
    report: str | None,
    page: dict[str, Any],
    form: str | None,
) -> None:
    """Learn from a table, and print its rules and the score to expect.

    DATA is a CSV, TSV, xlsx, Parquet, ARFF or JSON Lines file, a folder or a glob of them, or -
    for standard input.
    """
    import roughbayes as rb

    data.check_outputs(output, report)
    table = data.open(settings)
    model = rb.fit(table, spec=settings)
    notify(model.notices)
    model, evaluation = with_promise(model, table, for_report=report is not None)
    # Files first: a reader that closes the pipe early must not cost them.
    if output is not None:
        model.save(output)
    if report is not None:
        bar.show()
        rb.write_report(model, table, report, evaluation=evaluation, **page)
    _print_rules(model.rules, form or "table")
    print_promise(model, evaluation, form or "table")
    if report is not None:
        notify([f"Wrote the report to {report}."])
    unsaved = "The model is not saved. To predict with it, add: -o model.json"
    notify([unsaved if output is None else f"Saved the model to {output}."])


def with_promise(
    model: Model, table: Any, for_report: bool = False
) -> tuple[Model, Evaluation | None]:
    """A held-out test, and the model with its promise; unless the fit's own estimate will do."""
    from roughbayes.evaluation.assessing import evaluate_afresh, needs_a_test

    if not (for_report or needs_a_test(model)):
        return model, None
    bar.show()
    try:
        evaluation = evaluate_afresh(model, table, rules=None if for_report else "none")
    except RoughBayesError as error:  # the model is worth having all the same
        notify([f"The model could not be tested. {error}"])
        return model, None
    return replace(model, promise=evaluation.promise), evaluation


def print_promise(model: Model, evaluation: Evaluation | None, form: str) -> None:
    lines = [str(model.promise), model.promise.held_out] if model.promise else []
    if evaluation is not None:
        lines = list(evaluation.summary)
    if form in ("csv", "json"):
        notify(lines)
    elif lines:
        say()
        print_sentences(lines, form)


def _print_rules(rules: RuleSet, form: str) -> None:
    if form == "latex":
        from roughbayes.export.latex import to_latex

        print_pieces([to_latex(rules).encode()])
        return
    frame = rules.to_frame()
    if form in ("csv", "json"):
        print_table(frame, form)
        return
    if len(rules):
        print_table(_as_sentences(rules, frame) if form == "table" else frame, form, _FORMATS)
        say()
    print_sentences(_closing_lines(rules), form)


def _as_sentences(rules: RuleSet, frame: pd.DataFrame) -> pd.DataFrame:
    """A line for each condition, and last the conclusion with the rule's figures."""
    import pandas as pd

    shown = ["rows"] if rules.scheme.is_number else ["rows", "confidence", "lower_bound", "lift"]
    figures = frame[shown].rename(columns={"lower_bound": "bound"})
    lines: list[dict[str, Any]] = []
    for at, (rule, own) in enumerate(zip(rules, figures.to_dict("records"), strict=True)):
        first, *others = [condition.brief for condition in rule.conditions] or [rule.premise]
        kind = f" [{rules.kinds[at]}]" * (
            rule.is_pinned or rule.kind in ("possible", "approximate")
        )
        lines.append({"#": at + 1, "rule": Spill(f"IF   {first}")})
        lines += ({"rule": Spill(f"AND  {condition}")} for condition in others)
        lines.append({"rule": f"THEN {rules.conclusions[at]}{kind}", **own})
        if turn := rules.turns[at]:
            lines.append({"rule": Spill(f"     ({turn})")})
    numbers = {"#": "Int64", "rows": "Int64"} | dict.fromkeys(figures.columns.drop("rows"), float)
    return pd.DataFrame(lines, dtype=object).astype(numbers)


def _closing_lines(rules: RuleSet) -> list[str]:
    decision, totals, left = rules.scheme.decision, rules.totals, rules.decided[-1]
    if rules.scheme.is_number:
        usual = f"{decision.name} averages {rules.overall.shown_mean(decision.column)} over"
        rest = f"{left.sum():,.0f} rows"
        legend = f"In these rows, the rules explain {rules.explained:.0%} of the variance."
    else:
        share = percent(float(totals.max() / totals.sum()), 1)
        usual = f"{decision.describe([int(totals.argmax())])} in {share} of"
        rest = f"{left[rules.default]:,.0f} of the {left.sum():,.0f} rows"
        legend = "Bound: the confidence that is 95% credible."
    baseline = f"Baseline: {usual} all {totals.sum():,.0f} rows."
    if not len(rules):
        return ["No rules.", baseline]
    lines = [
        f"OTHERWISE {rules.otherwise} ({rest if left.any() else 'no row is'} left).",
        baseline,
        f"{_JOINTLY if rules.is_joint else 'The first rule that fires decides.'} {legend}",
    ]
    is_cut = any(rule.brief_premise != rule.premise for rule in rules)
    return lines + ["A long list of levels is whole in --format csv or json."] * is_cut
