"""A gap: a region that holds no row, though its few conditions lead one to expect many."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from roughbayes.arrays import Array, Mask
from roughbayes.grouping.naming import range_text
from roughbayes.system.attribute import Attribute

NO_GAPS = "The table has no gaps: no region of it is emptier than chance would make it."
_LEVELS_IN_A_NOTE = 8

type Columns = Sequence[Array | None] | Mapping[int, Array]
"""By position, each attribute's values as its column reads them; None if the rows lack it."""


@dataclass(frozen=True)
class GapSpan:
    """A condition on values. A blank never meets it.

    A gap seldom ends where a class does, so a measured attribute has bounds of its own here.
    """

    position: int
    attribute: Attribute = field(compare=False, repr=False)
    low: float | None = None
    high: float | None = None
    """A measured attribute meets it from `low` up to, but not at, `high`. None is no bound."""
    classes: tuple[int, ...] = ()
    """Any other attribute meets it in these classes."""

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )

    def holds(self, values: Array) -> Mask:
        if self.classes:
            accepted = np.zeros(self.attribute.unknown + 1, bool)
            accepted[list(self.classes)] = True
            return accepted[self.attribute.code_of_level].take(values)
        reaches = values >= self.bounds[0]
        return reaches if self.high is None else reaches & (values < self.high)

    def between(self, low: float, high: float) -> GapSpan:
        return replace(
            self, low=None if low == -math.inf else low, high=None if high == math.inf else high
        )

    def meets(self, other: GapSpan) -> bool:
        """Whether some value of their one attribute could be in both."""
        if self.classes:
            return not set(self.classes).isdisjoint(other.classes)
        return self.bounds[0] < other.bounds[1] and other.bounds[0] < self.bounds[1]

    def describe(self, most: int | None = None) -> str:
        """A list of more than `most` levels is cut short."""
        if self.classes:
            return self.attribute.describe(self.classes, most)
        low, high = self.bounds
        met = [own for own in self.attribute.spans if own[0] < high and low <= own[1]]
        if len(met) == 1 and met[0][0] == met[0][1]:
            return f"{self.attribute.name} is {self.attribute.column.show(met[0][0])}"
        cuts = [cut for cut in (self.low, self.high) if cut is not None]
        at = int(self.low is not None)
        verb = " is" * (len(cuts) != 1)
        return f"{self.attribute.name}{verb} {range_text(self.attribute.column, cuts, at, at)}"

    def __str__(self) -> str:
        return self.describe()


@dataclass(frozen=True)
class Gap:
    """Conditions joined by AND that no row meets, and of which none can be dropped."""

    spans: tuple[GapSpan, ...]
    expected_rows: float
    """The rows that it would hold if two parts of it were independent: the least of all ways."""

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(span.attribute.name for span in self.spans)

    def holds(self, columns: Columns, n_rows: int) -> Mask:
        """Which of some rows lie in it."""
        inside = np.ones(n_rows, bool)
        for span in self.spans:
            values = columns[span.position]
            inside &= False if values is None else span.holds(values)
        return inside

    @property
    def brief(self) -> str:
        """For a screen: a long list of levels is cut, and ends in how many more there are."""
        return " AND ".join(span.describe(_LEVELS_IN_A_NOTE) for span in self.spans)

    def __str__(self) -> str:
        return " AND ".join(map(str, self.spans))


def gap_flags(gaps: Sequence[Gap], columns: Columns, n_rows: int) -> Iterator[tuple[str, Mask]]:
    """A note for the rows that lie in a gap. A row in several is told of the first."""
    untold = np.ones(n_rows, bool)
    for gap in gaps:
        rows = gap.holds(columns, n_rows) & untold
        if rows.any():
            untold &= ~rows
            yield f"in a gap: no training row has {gap.brief}", rows
