"""A fitted model: classes, rules and evidence, and what can be asked of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.explanation import Explanation, explain_row
from roughbayes.bayes.scorer import Scorer, leaders, softmax, winners
from roughbayes.errors import TableError
from roughbayes.files import FilePath
from roughbayes.reading.frames import is_dask_frame
from roughbayes.rules.ruleset import RuleSet
from roughbayes.rules.view import model_html
from roughbayes.spec import Settings
from roughbayes.system.rows import (
    Rows,
    absence_note,
    as_rows,
    encode_rows,
    flag_rows,
    label_rows,
    probability_frame,
)
from roughbayes.system.system import Scheme


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `fit` and `load` return. It holds cuts, counts and weights, and no rows."""

    settings: Settings
    """As given, with `decision` and `rules` filled in."""
    rules: RuleSet
    scorer: Scorer
    notices: tuple[str, ...] = ()

    @property
    def scheme(self) -> Scheme:
        return self.scorer.scheme

    @property
    def n_rows(self) -> int:
        return round(self.scorer.totals.sum())

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """The (parent, child) arcs of an `augmented` model; none for the others."""
        names, network = self.scheme.names, self.scorer.network
        return [(names[parent], names[child]) for parent, child in network.arcs] if network else []

    def predict(self, rows: Rows) -> pd.Series:
        """The likeliest decision for each row, in the user's own labels. A dict is one row."""
        if is_dask_frame(rows):
            return _on_partitions(self.predict, rows)
        return label_rows(self.scheme, *self.scorer.map_rows(rows, self.scorer.decide))

    def predict_proba(self, rows: Rows) -> pd.DataFrame:
        """A column of probabilities for each decision class."""
        if is_dask_frame(rows):
            return _on_partitions(self.predict_proba, rows)
        probabilities, index = self.scorer.map_rows(rows, self.scorer.probabilities)
        return probability_frame(self.scheme, probabilities.T, index)

    def predict_table(
        self,
        rows: Rows,
        *,
        defer_below: float | None = None,
        costs: tuple[float, float] | None = None,
    ) -> pd.DataFrame:
        """`prediction`, its `probability`, and a `note` of what calls for caution.

        A row is deferred if its probability is under `defer_below`, or if deferring is cheaper by
        `costs` (of a wrong answer, of deferring). Its prediction is blank and its note `deferred`.
        """
        from roughbayes.rough import deferred

        if is_dask_frame(rows):
            predict = partial(self.predict_table, defer_below=defer_below, costs=costs)
            return _on_partitions(predict, rows)
        frame = as_rows(self.scheme, rows)
        answers, index = self.scorer.map_rows(frame, self._scores_and_emptiness)
        scores, is_empty = answers[:-1], answers[-1].astype(bool)
        chosen = winners(scores)
        notes = np.full(len(frame), absence_note(self.scheme, frame), object)
        tied = leaders(scores).sum(axis=0) > 1
        probabilities = softmax(scores)
        unsure = deferred(probabilities.T, defer_below, costs)
        predictions = label_rows(self.scheme, chosen, index).array
        if defer_below is not None or costs is not None:
            predictions = pd.array(predictions.to_numpy())  # nullable, so integers stay integers
            predictions[unsure] = None
        cautions = [("deferred", unsure), ("tie", tied), ("nothing known", is_empty)]
        for text, flagged in [*cautions, *flag_rows(self.scheme, frame)]:
            notes[flagged] = [f"{note}; {text}" if note else text for note in notes[flagged]]
        columns = {
            "prediction": predictions,
            "probability": probabilities[chosen, np.arange(len(frame))],
            "note": pd.array(notes, "str") if notes.size else notes,
        }
        return pd.DataFrame(columns, index)

    def _scores_and_emptiness(self, codes: Ints) -> Floats:
        is_empty = (codes == self.scheme.unknown_codes).all(axis=0)
        return np.vstack([self.scorer.scores(codes), is_empty])

    def explain(self, row: Rows) -> Explanation:
        """The terms that add up to one row's probability, the rules that fire, what is unknown."""
        frame = as_rows(self.scheme, row)
        if len(frame) != 1:
            raise TableError(f"explain takes one row, and was given {len(frame):,}.")
        flags = tuple(text for text, _ in flag_rows(self.scheme, frame))
        codes = encode_rows(self.scorer.gaps.scheme, frame)
        return explain_row(self.scorer, self.rules, codes, flags)

    def unseen(
        self,
        table: Any,
        top: int = 20,
        *,
        attributes: Sequence[str] | None = None,
        given: Mapping[str, Any] | None = None,
        decision: Any = None,
    ) -> pd.DataFrame:
        """The most plausible combinations of classes that no row of `table` has."""
        from roughbayes.bayes.unseen import Unseen

        return Unseen(self.scorer, table, attributes, given, decision).top(top)

    def save(self, path: FilePath) -> None:
        """Write the model file, atomically."""
        from roughbayes.storage import save

        save(self, path)

    def to_sql(self, table: str = "data", dialect: str = "sqlite") -> str:
        """One SELECT over `table` that adds `prediction` and `probability`."""
        from roughbayes.export.sql import to_sql

        return to_sql(self, table, dialect)

    def __repr__(self) -> str:
        return (
            f"<Model of {self.scheme.decision.name!r}: {self.n_rows:,} rows, "
            f"{len(self.scheme.attributes)} attributes, {len(self.rules)} rules>"
        )

    def _repr_html_(self) -> str:
        shares = dict(zip(self.scheme.names, self.scorer.influence, strict=True))
        return model_html(self.rules, shares, self.notices)


def _on_partitions(predict: Callable[[pd.DataFrame], Any], rows: Any) -> Any:
    """A lazy Dask result. Predicting no rows at once checks the columns, and gives its types."""
    return rows.map_partitions(predict, meta=predict(rows._meta))
