"""What a grouping looks at: a column's distinct values, and the decisions at each."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.column import Column


@dataclass(frozen=True, eq=False)
class Distribution:
    """A grouping returns splits: positions in `values` at which a new class begins."""

    column: Column
    values: Floats
    """Sorted and distinct, without blanks."""
    below: Ints
    """Shape (classes, values + 1): the rows of each decision class before each position."""

    @classmethod
    def of(cls, column: Column, values: Floats, decisions: Ints | None = None) -> "Distribution":
        """Without decisions, all rows are of one class."""
        order = np.argsort(values)[: len(values) - np.count_nonzero(np.isnan(values))]
        ordered = values[order]
        is_last = np.ones(len(ordered), bool)
        is_last[:-1] = ordered[1:] != ordered[:-1]
        ends = np.flatnonzero(is_last)
        classes = np.zeros(len(order), np.uint8) if decisions is None else decisions[order]
        below = np.zeros((int(classes.max(initial=0)) + 1, len(ends) + 1), np.int32)
        for decision, row in enumerate(below):
            row[1:] = np.cumsum(classes == decision, dtype=np.int32)[ends]
        return cls(column, ordered[ends], below)

    @property
    def rows_below(self) -> Ints:
        """Rows before each position, and last all of them."""
        return self.below.sum(axis=0)
