"""Characteristic sets: for each row, the rows that its known values cannot tell from it.

On a complete table they are Pawlak's blocks, and come from one partition, with no comparing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.errors import LimitError
from roughbayes.rough.incomplete import Incomplete, levels_of
from roughbayes.rough.partition import Names, Partition
from roughbayes.rough.relation import ANY, Relation, check_size
from roughbayes.system.bitset import size, unpack
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 1_000_000**2 * 20
"""Rows² × attributes, where there are blanks."""
MOST_MEMBERS = 10_000_000


def likeness(system: OrderedSystem, attributes: Names, incomplete: Incomplete) -> Relation:
    """The relation whose sets are the characteristic sets."""
    positions = system.scheme.positions(attributes)
    levels = levels_of(system, positions, [system.codes[at] for at in positions], incomplete)
    return Relation(levels, np.zeros(len(positions), bool))


def counted(system: OrderedSystem) -> OrderedSystem:
    """Without the rows of weight 0, which stand for no row."""
    if system.weights is None or system.weights.all():
        return system
    return system.take(np.flatnonzero(system.weights))


@dataclass(frozen=True, eq=False)
class CharacteristicSets:
    relation: Relation
    blocks: Partition
    """Rows with the same known values, which therefore share a set."""

    @classmethod
    def of(cls, relation: Relation) -> CharacteristicSets:
        known = np.maximum(relation.levels, ANY) if relation.has_blanks else relation.levels
        blocks = Partition.whole(len(relation)).split(known).numbered()
        if relation.has_blanks:
            job = 'Comparing rows with blanks, unless incomplete = "value",'
            check_size(job, blocks.size, len(known), MOST_COMPARISONS)
        return cls(relation, blocks)

    @cached_property
    def leaders(self) -> Ints:
        return self.blocks.representatives()

    def tally(
        self, labels: Ints, n_labels: int, weights: Floats | None = None
    ) -> tuple[Ints, Ints, Floats]:
        """(block, label, weight) for each label that occurs in each block's set."""
        if not self.relation.has_blanks:
            return self.blocks.tally(labels, n_labels, weights)
        parts = []
        for label in range(n_labels):
            totals = self.relation.count(self.leaders, np.flatnonzero(labels == label), weights)
            blocks = np.flatnonzero(totals)
            parts.append((blocks, np.full(len(blocks), label), totals[blocks]))
        blocks, labels, totals = map(np.concatenate, zip(*parts, strict=True))
        return blocks, labels, totals

    def union(self, rows: Mask) -> Mask:
        """The rows that are in the set of any of `rows`."""
        is_chosen = np.zeros(self.blocks.size, bool)
        is_chosen[self.blocks.keys[rows]] = True
        if not self.relation.has_blanks:
            return is_chosen[self.blocks.keys]
        return self.relation.union(self.leaders[is_chosen])

    def members(self) -> list[Ints]:
        """The rows of each block's set."""
        if not self.relation.has_blanks:
            return self.blocks.members()
        found, n_members = [], 0
        for rows, others, sets in self.relation.parts(self.leaders, np.arange(len(self.relation))):
            if (n_members := n_members + int(size(sets).sum())) > MOST_MEMBERS:
                raise LimitError(
                    f"The characteristic sets hold over {MOST_MEMBERS:,} rows in all, too many to "
                    "list. Use more attributes, or a sample."
                )
            row, other = np.nonzero(unpack(sets, len(others)))
            found.append(self.blocks.keys[rows[row]] * len(self.relation) + others[other])
        blocks, members = np.divmod(np.sort(np.concatenate(found)), len(self.relation))
        return np.split(members, np.bincount(blocks).cumsum()[:-1])


def characteristic_sets(
    system: OrderedSystem, attributes: Names = None, *, incomplete: Incomplete = None
) -> pd.Series:
    """For each row x, the labels of the rows in its characteristic set K(x).

    K(x) holds each row that has x's value, or a blank that stands for any value, wherever x is
    known (Grzymała-Busse, 2004). `attributes` and `incomplete` are as in `approximate`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", None, "low", "low"], "flu": list("yynn")})
    >>> system = rb.ordered_system(table, "flu")
    >>> characteristic_sets(system).tolist()
    [(0, 1), (0, 1, 2, 3), (1, 2, 3), (1, 2, 3)]
    >>> characteristic_sets(system, incomplete="lost").tolist()
    [(0,), (0, 1, 2, 3), (2, 3), (2, 3)]
    """
    system = counted(system)
    sets = CharacteristicSets.of(likeness(system, attributes, incomplete))
    labels = system.index.to_numpy(object)
    named = [tuple(labels[rows]) for rows in sets.members()]
    return pd.Series([named[key] for key in sets.blocks.keys], system.index, object, "set")


def indiscernibility_classes(
    system: OrderedSystem, attributes: Names = None, *, incomplete: Incomplete = None
) -> list[pd.Index]:
    """The row labels of each block: rows with the same class in each of `attributes` (Pawlak).

    The lowest classes come first. Where there are blanks these are the distinct characteristic
    sets, which may overlap.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", "high", "low", "low"], "flu": list("ynnn")})
    >>> [list(rows) for rows in indiscernibility_classes(rb.ordered_system(table, "flu"))]
    [[0, 1], [2, 3]]
    """
    system = counted(system)
    sets = CharacteristicSets.of(likeness(system, attributes, incomplete))
    return [
        system.index[rows] for rows in {rows.tobytes(): rows for rows in sets.members()}.values()
    ]
