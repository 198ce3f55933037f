"""Held-out figures as text, for the commands that show them."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from roughbayes.cli.printing import Formats, markdown_text, print_heading, print_table
from roughbayes.cli.terminal import say

if TYPE_CHECKING:
    import pandas as pd

    from roughbayes.evaluation import Evaluation, Ranking

_SHARES = ["accuracy", "balanced", "recall", "precision", "coverage", "rate", "caught", "share"]
_COUNTS = ["rows", "hits", "flagged", "false_alarms", "missed"]
_FORMATS = (
    dict.fromkeys([*_SHARES, "spread", "probability", "threshold"], ".1%")
    | dict.fromkeys(_COUNTS, ",.0f")
    | dict.fromkeys(["log_loss", "auc", "r2", "cost"], "z.3f")
    | {"seconds": ".2f", "lift": ".1f"}
)


def print_sentences(lines: Iterable[str], form: str) -> None:
    for line in lines:
        say(f"- {markdown_text(line)}" if form == "markdown" else line)


def print_evaluation(evaluation: Evaluation, form: str) -> None:
    """The summary and the methods, and then the predictor in detail."""
    methods = evaluation.to_frame(times=bool(evaluation.compared))
    if form in ("csv", "json"):
        print_table(methods, form)
        return
    print_heading(
        f"{evaluation.decision}: {evaluation.protocol} on {evaluation.n_rows:,} rows", form
    )
    print_sentences(evaluation.summary, form)
    if evaluation.is_number:
        _print_number(evaluation, methods, form)
        return
    ranking, scores = evaluation.ranking, evaluation.predictor
    if ranking and evaluation.ranking_leads:
        _print_ranking(ranking, form)
    say()
    print_table(methods.rename(columns={"balanced_accuracy": "balanced"}), form, _FORMATS)
    _print_part("The predictor, by class", scores.class_frame(), form)
    confusion = scores.confusion_frame()
    title = "The predictor's confusion matrix: a column for each predicted class"
    _print_part(title, confusion, form, dict.fromkeys(confusion, ".0f"))
    if ranking and not evaluation.ranking_leads:
        _print_ranking(ranking, form)


def _print_number(evaluation: Evaluation, methods: pd.DataFrame, form: str) -> None:
    digits = 2 - math.floor(math.log10(evaluation.predictor.mae or 1))  # three of the usual error
    style = f",.{max(digits, 0)}f" if digits < 8 else ".3g"
    amounts = dict.fromkeys(["mae", "rmse", "predicted", "actual", "deviation"], style)
    formats = _FORMATS | amounts | {"spread": ".3f"}
    say()
    print_table(methods, form, formats)
    title = "The rows in tenths by their prediction, lowest first"
    _print_part(title, evaluation.predictor.tenths_frame(), form, formats)


def _print_ranking(ranking: Ranking, form: str) -> None:
    title = f"The rows in tenths by their probability of {ranking.target}, highest first"
    _print_part(title, ranking.tenths_frame(), form)
    cutoffs = ranking.cutoffs_frame().dropna(axis=1, how="all")
    cutoffs[""] = cutoffs.pop("is_used").map({True: "in use", False: ""})
    _print_part(
        f"What comes of predicting {ranking.target} from each probability up", cutoffs, form
    )


def _print_part(title: str, frame: pd.DataFrame, form: str, formats: Formats = _FORMATS) -> None:
    say()
    print_heading(title, form)
    print_table(frame, form, formats)
