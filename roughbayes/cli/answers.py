"""What `predict` adds to the user's rows: the model's answers, a chunk at a time."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.errors import SpecError
from roughbayes.model import Model
from roughbayes.reading.source import WEIGHT
from roughbayes.scoring.predictions import target_column

Pair = tuple[pd.DataFrame, pd.DataFrame]
"""Some rows as they are written, and as values."""

_STEP_CELLS = 2**22
_FLIP_ROWS = 256
_TOTALS = "looks like a row of totals"


@dataclass(frozen=True)
class Question:
    """What is asked about each row."""

    model: Model
    given: Mapping[str, str] = field(default_factory=dict)
    """Values that hold for every row."""
    by_rules: bool = False
    probabilities: bool = False
    deferring: Mapping[str, Any] = field(default_factory=dict)
    n_reasons: int | None = None
    flip: Mapping[str, Any] | None = None
    """The keywords of `flip_table`."""

    def answers(self, values: pd.DataFrame) -> pd.DataFrame:
        model, rows = self.model, self.with_given(values)
        found = [model.predict_table(rows, note_absent=False, **self.deferring)]
        if self.by_rules:  # a new level or an odd value calls for the same caution
            found = [model.rules.predict_table(rows), found[0]["note"]]
        if self.probabilities:
            shares = (model.rules if self.by_rules else model).predict_proba(rows)
            found.append(shares.set_axis(self._share_names, axis=1))
        if self.n_reasons:
            found.append(model.reasons(rows, self.n_reasons))
        if self.flip is not None:
            found.append(model.flip_table(rows, **self.flip))
        return pd.concat(found, axis=1)

    def ranking(self, values: pd.DataFrame) -> pd.Series:
        """What `--top` sorts by: the target's probability, or the predicted number."""
        scheme = self.model.scheme
        if scheme.target is None and not scheme.is_number:
            raise SpecError(
                "--top ranks rows by one class, and this model has no target. "
                "Mine it with --target CLASS."
            )
        plain = Question(self.model, self.given, self.by_rules)
        return plain.answers(values)[target_column(scheme) or "prediction"]

    def with_given(self, rows: pd.DataFrame) -> pd.DataFrame:
        if self.given:
            rows = rows.copy(deep=False)
            for name, value in self.given.items():
                rows[name] = value
        return rows

    @property
    def _share_names(self) -> list[str]:
        return [f"probability_{label}" for label in self.model.scheme.decision.labels]

    @property
    def probability_names(self) -> list[str | None]:
        return ["probability", target_column(self.model.scheme), *self._share_names]


@dataclass(frozen=True)
class Answering:
    """Puts the answers beside a table's rows. Workers can be sent it."""

    question: Question
    empty: Pair
    """The table with no rows. Answering it meets any mistake in the question at once."""
    total_rows: Collection[int] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    """For the columns that are written under another name than they are read."""

    @cached_property
    def names(self) -> dict[str, str]:
        """The user's columns keep their names, so a result that would clash is numbered."""
        names, used = {}, {*self.empty[0], *self.question.given}
        for name in self.question.answers(self.empty[1]):
            free, number = name, 1
            while free in used:
                number += 1
                free = f"{name}_{number}"
            names[name] = free
            used.add(free)
        return names

    @property
    def formats(self) -> dict[str, str]:
        shares = set(self.question.probability_names)
        return {own: ".1%" for name, own in self.names.items() if name in shares}

    def steps(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        """In so few rows that their answers take little memory, and progress can be seen."""
        step = _STEP_CELLS // len(self.names) if self.question.flip is None else _FLIP_ROWS
        for written, values in pairs:
            for start in range(0, max(len(written), 1), step):
                yield written.iloc[start : start + step], values.iloc[start : start + step]

    def __call__(self, pair: Pair) -> pd.DataFrame:
        written, found = self.question.with_given(pair[0]), self.question.answers(pair[1])
        for row in found.index.intersection(self.total_rows):
            found.loc[row, "note"] = "; ".join(filter(None, [_TOTALS, found.loc[row, "note"]]))
        written = written.drop(columns=WEIGHT, errors="ignore").rename(columns=self.headings)
        return pd.concat([written, found.rename(columns=self.names)], axis=1)

    def n_noted(self, answered: pd.DataFrame) -> int:
        return int(np.sum(answered[self.names["note"]] != ""))

    def summary(self, n_noted: int = 0) -> Iterator[str]:
        for name, own in self.names.items():
            if own != name:
                yield f"The table has its own {name!r}, so the model's is {own!r}."
        if n_noted:
            yield f"Rows with a remark under {self.names['note']!r}: {n_noted:,}."
