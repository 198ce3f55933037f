"""`predict --explain`: the terms that add up to each row's prediction."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from roughbayes.cli.answers import Pair, Question
from roughbayes.cli.terminal import notify, say
from roughbayes.scoring.explanation import Explanation

_LEGEND = (
    "The changes add up to the probability. In brackets: of the training rows that a line "
    "describes, how many had the predicted decision."
)


def print_explanations(question: Question, pairs: Iterable[Pair], is_one_row: bool) -> None:
    for number, label, explanation in _explanations(question, pairs):
        first, *others = str(explanation).split("\n")
        row = f"Row {number:,}" + "".join(f" ({name} {cell})" for name, cell in label.items())
        say(first if is_one_row else f"{row}: {first}", bold=True)
        for line in others if is_one_row else [*others, ""]:
            say(line)
    is_number = question.model.scheme.is_number
    notify(["The changes add up to the prediction." if is_number else _LEGEND])


def explanation_frames(question: Question, pairs: Iterable[Pair]) -> Iterator[pd.DataFrame]:
    """A row for each term of each row's explanation."""
    for number, label, explanation in _explanations(question, pairs):
        terms = explanation.to_frame()
        terms.insert(0, "prediction", explanation.prediction)
        for cell in label.values():
            terms.insert(0, "id", pd.Series(cell, terms.index, object))
        terms.insert(0, "row", number)
        yield terms


def _explanations(
    question: Question, pairs: Iterable[Pair]
) -> Iterator[tuple[int, dict[str, Any], Explanation]]:
    """Each with its row's number, from 1, and its id if the table has the model's id column."""
    name = question.model.scheme.id
    for written, values in pairs:
        rows = question.with_given(values)
        for at in range(len(rows)):
            label = {name: written[name].iloc[at]} if name and name in written else {}
            yield rows.index[at] + 1, label, question.model.explain(rows.iloc[at : at + 1])
