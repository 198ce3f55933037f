"""What a reduct of a complete table must keep: one label for each block of equal rows."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.choices import ReductDefinition
from roughbayes.rough.partition import Partition

ROWS_TO_SCORE = 8000


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """One row of each block, in an order that does not depend on the table's.

    Under each definition, attributes suffice exactly when they determine `labels`.
    """

    codes: Ints
    labels: Ints

    @classmethod
    def of(cls, codes: Ints, decisions: Ints, definition: ReductDefinition) -> DistinctRows:
        blocks = Partition.whole(len(decisions)).split(codes).numbered()
        rows = blocks.representatives()
        if definition == "generalized":
            has_class = (
                np.bincount(blocks.keys[decisions == code], minlength=blocks.size) > 0
                for code in np.unique(decisions)
            )
            labels = Partition.whole(blocks.size).split(has_class).numbered().keys
        else:
            labels, is_mixed = decisions[rows].astype(np.int64), blocks.mixed(decisions)[rows]
            # Mixed blocks may merge and leave the positive region as it was; but any two of them
            # hold a pair of rows with different decisions.
            own_numbers = np.arange(is_mixed.sum()) if definition == "discernibility" else 0
            labels[is_mixed] = int(decisions.max()) + 1 + own_numbers
        return cls(codes.take(rows, axis=1), labels)

    @property
    def cost(self) -> int:
        """What one check of some attributes takes, in rows sorted."""
        return len(self.labels)

    def suffice(self, positions: list[int]) -> bool:
        return self._partition(positions).determines(self.labels)

    def clauses(self, positions: list[int], most: int) -> Mask:
        """Shape (attributes, pairs): what separates some pairs that `positions` wrongly join."""
        rows, partners = self._clashes(positions, most)
        return np.not_equal(self.codes[:, rows], self.codes[:, partners])

    def sufficient(self) -> list[int]:
        """Attributes by least conditional entropy: on a sample, then on the rows that clash."""
        chosen: list[int] = []
        rows = spread(np.arange(len(self.labels)), ROWS_TO_SCORE)
        while len(rows):
            chosen = _extend(self.codes.take(rows, axis=1), self.labels[rows], chosen)
            rows = np.unique(self._clashes(chosen, ROWS_TO_SCORE // 2))
        return chosen

    def needed(
        self, positions: list[int], *, drop: bool, rest: Partition | None = None
    ) -> list[int]:
        """Those of some sufficient `positions` that the others cannot do without.

        With `drop`, one that is not needed is gone before earlier ones are judged, which leaves
        a reduct. Halving shares the work: m log m splits, not m².
        """
        rest = rest or self._partition([])
        if rest.determines(self.labels):
            return []
        if len(positions) == 1:
            return positions
        early, late = positions[: len(positions) // 2], positions[len(positions) // 2 :]
        kept = self.needed(late, drop=drop, rest=self._partition(early, rest))
        others = self._partition(kept if drop else late, rest)
        return self.needed(early, drop=drop, rest=others) + kept

    def _partition(self, positions: list[int], within: Partition | None = None) -> Partition:
        start = within or Partition.whole(len(self.labels))
        return start.split(self.codes[at] for at in positions)

    def _clashes(self, positions: list[int], most: int) -> Ints:
        """Shape (2, pairs): an even spread of pairs that differ in label but not on `positions`."""
        blocks = self._partition(positions)
        if blocks.determines(self.labels):
            return np.empty((2, 0), np.intp)
        blocks = blocks.numbered()
        partners = blocks.representatives()[blocks.keys]
        rows = spread(np.flatnonzero(self.labels != self.labels[partners]), most)
        return np.array([rows, partners[rows]])


def spread(rows: Ints, most: int) -> Ints:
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
