"""What `predict` writes: the user's rows, a chunk at a time, with the model's answers."""

from collections.abc import Iterator
from functools import partial
from operator import add
from typing import Any

import pandas as pd

from roughbayes.cli.data import Data
from roughbayes.cli.terminal import notify, say
from roughbayes.model import Model
from roughbayes.reading.cluster import on_workers
from roughbayes.reading.names import listed
from roughbayes.reading.source import ahead
from roughbayes.scoring.explanation import Explanation
from roughbayes.system.rows import absence_note, as_rows

_LEGEND = (
    "The changes add up to the probability. In brackets: of the training rows that a line "
    "describes, how many had the predicted decision."
)

Pair = tuple[pd.DataFrame, pd.DataFrame]
"""Some rows as they are written, and as values."""


class Answers:
    """For the rows of DATA or, without it, for one row. `values` are set in every row."""

    def __init__(self, model: Model, data: Data | None, values: dict[str, str]) -> None:
        self.model, self.is_one_row = model, data is None
        self._on_cluster = data is not None and data.scheduler is not None
        self._n_noted = 0
        scheme, row = model.scheme, as_rows(model.scheme, values)
        scheme.positions(values)  # refuses a column that the model would pass over
        self._pairs: Iterator[Pair] = iter([(row, row)])
        self.notices: list[str] = []
        columns = list(values)
        if data is not None:
            table = data.open_for(scheme)
            self._pairs = ((_set(a, values), _set(b, values)) for a, b in table.pairs())
            columns += table.columns
            self.notices += table.notices
            as_rows(scheme, pd.DataFrame(columns=list(dict.fromkeys(columns))))
            if absent := [name for name in scheme.names if name not in columns]:
                self.notices.append(f"Not in the table, so unknown: {listed(absent)}.")
        elif not values:
            self.notices.append("Nothing is known, so this is the prior. Give DATA, or --set.")

        self._shares = [f"probability_{label}" for label in scheme.decision.labels]
        results = ["prediction", "probability", "note", *self._shares]
        self._names = _free_names(results, columns)
        self.formats = {self._names[name]: ".1%" for name in ("probability", *self._shares)}

    def predictions(self, probabilities: bool, **deferring: Any) -> Iterator[pd.DataFrame]:
        work = partial(_answer, self.model, self._shares if probabilities else None, deferring)

        def answer(pair: Pair) -> Pair:
            task = partial(work, pair[1])
            return pair[0], on_workers([task], add) if self._on_cluster else task()

        for written, found in ahead(answer, self._pairs):
            self._n_noted += int((found["note"] != "").sum())
            yield pd.concat([written, found.rename(columns=self._names)], axis=1)

    def summary(self) -> Iterator[str]:
        for name in ("prediction", "probability", "note"):
            if self._names[name] != name:
                yield f"The table has its own {name!r}, so the model's is {self._names[name]!r}."
        if self._n_noted and not self.is_one_row:
            yield f"Rows with a remark under {self._names['note']!r}: {self._n_noted:,}."

    def explanations(self) -> Iterator[tuple[int, dict[str, Any], Explanation]]:
        """Each with its row's number, from 1, and its id if the table has the model's id column."""
        name = self.model.scheme.id
        for written, rows in self._pairs:
            for at in range(len(rows)):
                label = {name: written[name].iloc[at]} if name and name in written else {}
                yield rows.index[at] + 1, label, self.model.explain(rows.iloc[at : at + 1])

    def reasons(self) -> Iterator[pd.DataFrame]:
        """A row for each term of each row's explanation."""
        for number, label, explanation in self.explanations():
            terms = explanation.to_frame()
            terms.insert(0, "prediction", explanation.prediction)
            for cell in label.values():
                terms.insert(0, "id", cell)
            terms.insert(0, "row", number)
            yield terms


def print_explanations(answers: Answers) -> None:
    for number, label, explanation in answers.explanations():
        first, *others = str(explanation).split("\n")
        row = f"Row {number:,}" + "".join(f" ({name} {cell})" for name, cell in label.items())
        say(first if answers.is_one_row else f"{row}: {first}", bold=True)
        for line in others if answers.is_one_row else [*others, ""]:
            say(line)
    notify([_LEGEND])


def _answer(
    model: Model, shares: list[str] | None, deferring: dict[str, Any], rows: pd.DataFrame
) -> pd.DataFrame:
    found = model.predict_table(rows, **deferring)
    if absent := absence_note(model.scheme, rows):  # a notice says so once, for all the rows
        found["note"] = found["note"].str.removeprefix(absent).str.removeprefix("; ")
    if shares is None:
        return found
    return pd.concat([found, model.predict_proba(rows).set_axis(shares, axis=1)], axis=1)


def _set(rows: pd.DataFrame, values: dict[str, str]) -> pd.DataFrame:
    if values:
        rows = rows.copy(deep=False)
        for name, value in values.items():
            rows[name] = value
    return rows


def _free_names(wanted: list[str], taken: list[str]) -> dict[str, str]:
    """The user's columns keep their names, so a result that would clash is numbered."""
    names, used = {}, set(taken)
    for name in wanted:
        free, number = name, 1
        while free in used:
            number += 1
            free = f"{name}_{number}"
        names[name] = free
        used.add(free)
    return names
