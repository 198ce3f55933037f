"""One pass of a finished model over a table: how its rows lie, and how the model does on them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats
from roughbayes.columns.column import NEW_LEVEL
from roughbayes.errors import TableError
from roughbayes.evaluation.own_score import Outcomes, Truth
from roughbayes.evaluation.results import Evaluation
from roughbayes.model import Model
from roughbayes.reading.source import FrameSource, Source
from roughbayes.system.attribute import Attribute
from roughbayes.system.giveaways import is_settled_by
from roughbayes.system.rows import as_rows, open_rows, read_frame

_MOST_SCORES = 2**22  # rows × classes at a time
_MOST_NEW_LEVELS = 1000
_TOO_ALIKE = 0.15  # of the difference that chance makes between two tables that share no row
_FEWEST_CELLS = 20


@dataclass(frozen=True, eq=False)
class ColumnCounts:
    """One attribute in the table. Every count of rows is a sum of their weights."""

    counts: Floats
    """Shape (codes, `Truth.codes`)."""
    strays: Floats
    """The rows below the training range, above it, and with a level that the model lacks."""
    highest: float = -np.inf
    new_levels: Counter[str] = field(default_factory=Counter)
    """The rows of each such level, for the first of them in the alphabet."""

    @classmethod
    def of(
        cls, attribute: Attribute, values: Array, codes: Array, truth: Truth, n: int
    ) -> ColumnCounts:
        keys = codes * np.intp(n) + truth.codes
        counts = np.bincount(keys, truth.weights, (attribute.unknown + 1) * n).reshape(-1, n)
        column, strays, highest = attribute.column, np.zeros(3), -np.inf
        masks = {2: values == NEW_LEVEL}
        if column.is_measured:
            masks = {0: values < column.low, 1: values > column.high}
            highest = float(np.fmax.reduce(values, initial=highest))
        for at, mask in masks.items():
            strays[at] = np.count_nonzero(mask) if truth.weights is None else truth.weights @ mask
        return cls(counts.astype(float), strays, highest)

    def __add__(self, other: ColumnCounts) -> ColumnCounts:
        names = _first(self.new_levels + other.new_levels)
        highest = max(self.highest, other.highest)
        return ColumnCounts(self.counts + other.counts, self.strays + other.strays, highest, names)


@dataclass(frozen=True, eq=False)
class Visit:
    n_rows: int
    squared_weight: float
    totals: Floats
    """The rows by `Truth.codes`."""
    is_weighted: bool
    attributes: list[ColumnCounts | None]
    """None for one that the table lacks."""
    outcomes: Outcomes
    notices: tuple[str, ...] = ()
    """What reading the table had to say."""

    def __add__(self, other: Visit) -> Visit:
        pairs = zip(self.attributes, other.attributes, strict=True)
        return Visit(
            self.n_rows + other.n_rows,
            self.squared_weight + other.squared_weight,
            self.totals + other.totals,
            self.is_weighted,
            [None if a is None or b is None else a + b for a, b in pairs],
            self.outcomes + other.outcomes,
        )

    @property
    def weight_per_row(self) -> float:
        """The weight that tells as much as one independent row."""
        return self.squared_weight / float(self.totals.sum())

    def is_of_training_rows(self, model: Model) -> bool:
        """Whether the counts match the model's far more closely than other rows' could by chance.

        The model holds no rows, but its counts by level and class tell its table from any other.
        """
        old_totals, totals = model.scorer.totals, self.totals[:-2]
        if self.totals[-2] or not totals.all(where=old_totals > 0):  # the classes differ
            return False
        distance, n_cells = 0.0, 0
        for old, own in zip(model.scorer.counts, self.attributes, strict=True):
            if own is None:
                return False
            new = own.counts[:-1, :-2]
            both = np.divide(
                old + new, old_totals + totals, where=old + new > 0, out=np.zeros(old.shape)
            )
            gaps = (old * totals - new * old_totals) ** 2
            scales = both * old_totals * totals * (old_totals + totals) * self.weight_per_row
            distance += float(gaps[scales > 0] @ (1 / scales[scales > 0]))
            n_cells += int(np.count_nonzero(scales) - np.count_nonzero(old_totals))
        if distance < 1e-9 and np.allclose(old_totals, totals):
            return True
        return n_cells >= _FEWEST_CELLS and distance < _TOO_ALIKE * n_cells

    def evaluation(self, model: Model, notices: tuple[str, ...] = ()) -> Evaluation | None:
        """The model's score, if any row has a decision."""
        pairs = zip(model.scheme.names, self.attributes, strict=True)
        giveaways = (name for name, own in pairs if own and is_settled_by(own.counts[:, :-2]))
        return self.outcomes.evaluation(model, tuple(giveaways), (*self.notices, *notices))


def visit(model: Model, table: Any, *, with_rules: bool = False) -> Visit:
    """It streams, and runs wherever the table's chunks are."""
    rows: Source
    notices: tuple[str, ...]
    if isinstance(table, pd.DataFrame):  # as `predict` reads it, with no pass to survey its cells
        rows, notices = FrameSource(as_rows(model.scheme, table)), ()
    else:
        rows = open_rows(model.scheme, table, decided=True)
        notices = rows.notices
    found = rows.fold(partial(_visit_chunk, model, with_rules), add)
    if not found.totals.any():
        raise TableError(
            "Every row has a weight of 0." if found.n_rows else "The table has no rows."
        )
    return replace(found, notices=notices)


def _visit_chunk(model: Model, with_rules: bool, chunk: pd.DataFrame) -> Visit:
    frame, step = as_rows(model.scheme, chunk), _MOST_SCORES // model.scheme.decision.n_classes
    parts = (frame.iloc[first : first + step] for first in range(0, len(frame) or 1, step))
    return reduce(add, (_visit_rows(model, with_rules, part) for part in parts))


def _visit_rows(model: Model, with_rules: bool, frame: pd.DataFrame) -> Visit:
    scheme = model.scheme
    read, truth = read_frame(scheme, frame), Truth.read(scheme, frame)
    weights, n_codes = truth.weights, scheme.decision.n_classes + 2
    attributes: list[ColumnCounts | None] = []
    for attribute, values, codes in zip(scheme.attributes, read.values, read.codes(), strict=True):
        own = None if values is None else ColumnCounts.of(attribute, values, codes, truth, n_codes)
        if own is not None and own.strays[2]:
            names = frame[attribute.column.source][values == NEW_LEVEL].astype(str).value_counts()
            own.new_levels.update(names.sort_index()[:_MOST_NEW_LEVELS].to_dict())
        attributes.append(own)
    return Visit(
        len(frame),
        len(frame) if weights is None else float(weights @ weights),
        np.bincount(truth.codes, weights, n_codes).astype(float),
        weights is not None,
        attributes,
        Outcomes.of(model, read, truth, frame if with_rules else None),
    )


def _first(rows: Counter[str]) -> Counter[str]:
    """A bound that does not depend on the chunks, as keeping the commonest would."""
    return Counter({name: rows[name] for name in sorted(rows)[:_MOST_NEW_LEVELS]})
