"""What a grouping looks at: a column's distinct values, and the decisions at each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.profile import FEW_VALUES
from roughbayes.spelling import CLOCK

_SHORT_DIGITS = 7
_ROWS_OF_A_VALUE = 3  # or a class's name would be one row's own figure


@dataclass(frozen=True, eq=False)
class Distribution:
    """A grouping returns splits: positions in `values` at which a new class begins."""

    column: Column
    values: Floats
    """Sorted and distinct, without blanks."""
    below: Ints
    """Shape (classes, values + 1): the rows of each decision class before each position."""
    may_be_whole: bool = True
    has_all: bool = True
    """Whether the rest of the table holds no fraction, and no other value, that these lack."""

    @classmethod
    def of(cls, column: Column, values: Floats, decisions: Ints | None = None) -> Distribution:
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

    @cached_property
    def rows_below(self) -> Ints:
        """Rows before each position, and last all of them."""
        return self.below.sum(axis=0)

    @cached_property
    def is_whole(self) -> bool:
        """Whether the column holds nothing but whole numbers."""
        return (
            self._is_plain
            and self.may_be_whole
            and bool((self.values == np.floor(self.values)).all())
        )

    @cached_property
    def has_few(self) -> bool:
        """Whether the column holds only these few short numbers, each of them again and again."""
        is_few = self._is_plain and self.has_all and len(self.values) <= FEW_VALUES
        is_few = is_few and self.rows_below[-1] >= _ROWS_OF_A_VALUE * len(self.values)
        return is_few and all(float(f"{v:.{_SHORT_DIGITS}g}") == v for v in self.values.tolist())

    @property
    def _is_plain(self) -> bool:
        is_number = self.column.kind == "numeric" and self.column.unit != CLOCK
        return is_number and len(self.values) > 0 and float(abs(self.values[[0, -1]]).max()) < 2**52
