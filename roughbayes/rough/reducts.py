"""Reducts: sets of attributes that decide as much as all of them do, with none to spare."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.errors import SpecError, suggest
from roughbayes.rough.partition import Names, Partition
from roughbayes.system.system import OrderedSystem

Definition: TypeAlias = Literal["positive", "discernibility"]
"""What a reduct keeps: the positive region, or every discerned pair with different decisions."""

_ROWS_TO_SCORE = 8000


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """One row of each block, in an order that does not depend on the table's.

    Under either definition, attributes suffice exactly when they determine `labels`.
    """

    codes: Ints
    labels: Ints

    @classmethod
    def of(cls, system: OrderedSystem, definition: Definition) -> "DistinctRows":
        if definition not in get_args(Definition):
            hint = suggest(definition, get_args(Definition))
            raise SpecError(f"There is no definition {definition!r}. {hint}")
        blocks = Partition.of(system)
        rows = blocks.representatives()
        labels = system.decisions[rows].astype(np.int64)
        is_mixed = blocks.mixed(system.decisions)[rows]
        # Mixed blocks may merge and leave the positive region as it was; but any two of them
        # hold a pair of rows with different decisions.
        own_numbers = np.arange(is_mixed.sum()) if definition == "discernibility" else 0
        labels[is_mixed] = system.n_decisions + own_numbers
        return cls(system.codes.take(rows, axis=1), labels)

    def partition(self, positions: list[int], within: Partition | None = None) -> Partition:
        start = within or Partition.whole(len(self.labels))
        return start.split(self.codes[at] for at in positions)

    def clashes(self, positions: list[int], most: int) -> Ints:
        """Shape (2, pairs): an even spread of pairs that differ in label but not on `positions`."""
        blocks = self.partition(positions)
        if blocks.determines(self.labels):
            return np.empty((2, 0), np.intp)
        blocks = blocks.numbered()
        partners = blocks.representatives()[blocks.keys]
        rows = _spread(np.flatnonzero(self.labels != self.labels[partners]), most)
        return np.array([rows, partners[rows]])

    def needed(
        self, positions: list[int], *, drop: bool, rest: Partition | None = None
    ) -> list[int]:
        """Those of some sufficient `positions` that the others cannot do without.

        With `drop`, one that is not needed is gone before earlier ones are judged, which leaves
        a reduct. Halving shares the work: m log m splits, not m².
        """
        rest = rest or self.partition([])
        if rest.determines(self.labels):
            return []
        if len(positions) == 1:
            return positions
        early, late = positions[: len(positions) // 2], positions[len(positions) // 2 :]
        kept = self.needed(late, drop=drop, rest=self.partition(early, rest))
        others = self.partition(kept if drop else late, rest)
        return self.needed(early, drop=drop, rest=others) + kept


def reduct(system: OrderedSystem, definition: Definition = "positive") -> list[str]:
    """One reduct, in the table's column order. It is minimal, though not always the shortest.

    Attributes are added by least conditional entropy on a bounded sample, then on the rows that
    still clash, until none does. Last, each one that the whole table can do without is dropped.
    """
    table = DistinctRows.of(system, definition)
    chosen: list[int] = []
    rows = _spread(np.arange(len(table.labels)), _ROWS_TO_SCORE)
    while len(rows):
        chosen = _extend(table.codes.take(rows, axis=1), table.labels[rows], chosen)
        rows = np.unique(table.clashes(chosen, _ROWS_TO_SCORE // 2))
    return names_at(system, table.needed(chosen, drop=True))


def core(system: OrderedSystem, definition: Definition = "positive") -> list[str]:
    """The attributes that are in every reduct. Exact, without listing the reducts."""
    table = DistinctRows.of(system, definition)
    return names_at(system, table.needed(system.scheme.positions(), drop=False))


def is_reduct(
    system: OrderedSystem, attributes: Names, definition: Definition = "positive"
) -> bool:
    """Whether `attributes` decide as much as all attributes do, and none of them can go."""
    positions, table = system.scheme.positions(attributes), DistinctRows.of(system, definition)
    suffices = table.partition(positions).determines(table.labels)
    return suffices and table.needed(positions, drop=False) == positions


def significance(system: OrderedSystem, attributes: Names = None) -> pd.Series:
    """How far the dependency on `attributes` falls when each one alone is left out."""
    names = [system.scheme.names[at] for at in system.scheme.positions(attributes)]

    def boundary(kept: list[str]) -> int:
        return int(Partition.of(system, kept).mixed(system.decisions).sum())

    # Only the core can matter, and finding it is cheaper than leaving out each of many.
    vital = core(system) if attributes is None else names
    with_all = boundary(names)
    lost = {name: boundary([n for n in names if n != name]) - with_all for name in vital}
    shares = [lost.get(name, 0) / len(system) for name in names]
    return pd.Series(shares, pd.Index(names, name="attribute"), float, "significance")


def names_at(system: OrderedSystem, positions: list[int]) -> list[str]:
    return [system.scheme.names[at] for at in sorted(positions)]


def _spread(rows: Ints, most: int) -> Ints:
    """At most so many. Not a stride, which would fall in step with a table of all combinations."""
    if len(rows) <= most:
        return rows
    return np.random.default_rng(0).choice(rows, most, replace=False)


def _extend(codes: Ints, labels: Ints, chosen: list[int]) -> list[int]:
    """`chosen`, and then the best attribute again and again, until these rows have no clash."""
    chosen = list(chosen)
    blocks = Partition.whole(len(labels)).split(codes[chosen]).numbered()
    while (is_open := blocks.mixed(labels)).any():
        codes, labels = codes.compress(is_open, axis=1), labels[is_open]
        blocks = Partition(blocks.keys[is_open], blocks.size).numbered()
        unused = (at for at in range(len(codes)) if at not in chosen)
        entropies = {at: _entropy(blocks.split([codes[at]]), labels) for at in unused}
        chosen.append(min(entropies, key=entropies.__getitem__))
        blocks = blocks.split([codes[chosen[-1]]]).numbered()
    return chosen


def _entropy(blocks: Partition, labels: Ints) -> float:
    """Rounded, so that a tie goes to the earlier column on every machine."""
    keys, _, counts = blocks.tally(labels, int(labels.max()) + 1)
    totals = np.add.reduceat(counts, np.flatnonzero(np.diff(keys, prepend=-1)))
    return round(float((totals * np.log(totals)).sum() - (counts * np.log(counts)).sum()), 6)
