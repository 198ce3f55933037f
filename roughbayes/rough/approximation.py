"""Lower and upper approximations (Pawlak), with variable precision (Ziarko).

A blank is one more value here: it is indiscernible from another blank, and from nothing else.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Mask
from roughbayes.columns.column import Label
from roughbayes.errors import SpecError, TableError
from roughbayes.rough.partition import Names, Partition
from roughbayes.system.system import OrderedSystem


@dataclass(frozen=True, eq=False, repr=False)
class RoughSet:
    """A set of rows and its two approximations. Regions are row labels, in the table's order."""

    index: pd.Index
    in_set: Mask
    in_lower: Mask
    in_upper: Mask

    @property
    def lower(self) -> pd.Index:
        """The positive region: rows that are certainly in the set."""
        return self.index[self.in_lower]

    @property
    def upper(self) -> pd.Index:
        """Rows that are possibly in the set."""
        return self.index[self.in_upper]

    @property
    def boundary(self) -> pd.Index:
        return self.index[self.in_upper & ~self.in_lower]

    @property
    def negative(self) -> pd.Index:
        """Rows that are certainly outside the set."""
        return self.index[~self.in_upper]

    @property
    def regions(self) -> pd.Series:
        """For each row: `positive`, `boundary` or `negative`."""
        codes = self.in_lower.astype(np.int8) + self.in_upper
        names = pd.Categorical.from_codes(codes, ["negative", "boundary", "positive"])
        return pd.Series(names, self.index, name="region")

    @property
    def accuracy(self) -> float:
        """|lower| / |upper|; 1 where both are empty."""
        return self.sizes()["accuracy"]

    def sizes(self) -> dict[str, float]:
        rows, lower, upper = (
            int(np.count_nonzero(mask)) for mask in (self.in_set, self.in_lower, self.in_upper)
        )
        counts = {"rows": rows, "lower": lower, "upper": upper, "boundary": upper - lower}
        return {**counts, "accuracy": lower / upper if upper else 1.0}

    def __repr__(self) -> str:
        return "<RoughSet of {rows:,} rows: lower {lower:,}, upper {upper:,}>".format(
            **self.sizes()
        )


def size_table(sets: Mapping[Label, RoughSet], name: str) -> pd.DataFrame:
    return pd.DataFrame([one.sizes() for one in sets.values()], pd.Index(list(sets), name=name))


@dataclass(frozen=True, eq=False, repr=False)
class Approximation:
    """Every decision class, approximated. Each part is worked out when it is first asked for."""

    system: OrderedSystem
    blocks: Partition
    beta: float

    @cached_property
    def sets(self) -> dict[Label, RoughSet]:
        return {
            outcome: _rough_set(self.system, self.blocks, self.system.decisions == code, self.beta)
            for code, outcome in enumerate(self.system.scheme.decision.outcomes)
        }

    @cached_property
    def lower(self) -> dict[Label, pd.Index]:
        return {outcome: rough_set.lower for outcome, rough_set in self.sets.items()}

    @cached_property
    def upper(self) -> dict[Label, pd.Index]:
        return {outcome: rough_set.upper for outcome, rough_set in self.sets.items()}

    @property
    def positive(self) -> pd.Index:
        """Rows in the lower approximation of some class."""
        return self.system.index[self._is_positive]

    @property
    def boundary(self) -> pd.Index:
        """Rows in the lower approximation of none."""
        return self.system.index[~self._is_positive]

    @property
    def dependency(self) -> float:
        """The share of rows in the positive region."""
        return float(self._is_positive.mean())

    @property
    def accuracy(self) -> float:
        """Σ |lower| / Σ |upper|."""
        sizes = self.to_frame()
        return float(sizes["lower"].sum() / max(sizes["upper"].sum(), 1))

    @property
    def n_blocks(self) -> int:
        return self.blocks.size

    @property
    def alone(self) -> float:
        """The share of rows that are like no other. They are positive whatever their decision."""
        return float(np.count_nonzero(np.bincount(self.blocks.keys) == 1) / len(self.system))

    @cached_property
    def membership(self) -> pd.DataFrame:
        """Rough membership: for each row and class, the share of the row's block in that class."""
        counts = self.blocks.count(self.system.decisions, self.system.n_decisions)
        shares = (counts / counts.sum(axis=1, keepdims=True))[self.blocks.keys]
        return pd.DataFrame(shares, self.system.index, self.system.scheme.outcomes, copy=False)

    def to_frame(self) -> pd.DataFrame:
        """For each class: its rows, the sizes of its regions, and its accuracy."""
        return size_table(self.sets, "class")

    @cached_property
    def _is_positive(self) -> Mask:
        blocks, _, counts = self.blocks.tally(self.system.decisions, self.system.n_decisions)
        is_decided = np.zeros(self.n_blocks, bool)
        is_decided[blocks[counts / np.bincount(self.blocks.keys)[blocks] >= self.beta]] = True
        return is_decided[self.blocks.keys]

    def __repr__(self) -> str:
        return f"<Approximation: {self.n_blocks:,} blocks, dependency {self.dependency:.3f}>"


def approximate(system: OrderedSystem, attributes: Names = None, beta: float = 1) -> Approximation:
    """Approximate the decision classes by the blocks of rows that `attributes` cannot tell apart.

    A block is in a class's lower approximation when a share `beta` or more of it is in the class,
    and in the upper one when more than 1 − `beta` is.
    """
    return Approximation(system, Partition.of(system, attributes), _checked(beta))


def approximate_set(
    system: OrderedSystem, rows: Iterable[Hashable], attributes: Names = None, beta: float = 1
) -> RoughSet:
    """Approximate any set of rows, given by their labels or as one boolean for each row."""
    blocks = Partition.of(system, attributes)
    return _rough_set(system, blocks, row_mask(system, rows), _checked(beta))


def membership(
    system: OrderedSystem, rows: Iterable[Hashable], attributes: Names = None
) -> pd.Series:
    """For each row, the share of its block that is among `rows`."""
    keys = Partition.of(system, attributes).keys
    shares = np.bincount(keys, row_mask(system, rows)) / np.bincount(keys)
    return pd.Series(shares[keys], system.index, name="membership")


def indiscernibility_classes(system: OrderedSystem, attributes: Names = None) -> list[pd.Index]:
    """The row labels of each block, lowest classes first."""
    return [system.index[rows] for rows in Partition.of(system, attributes).members()]


def row_mask(system: OrderedSystem, rows: Iterable[Hashable]) -> Mask:
    labels = pd.Index([rows] if isinstance(rows, str) else list(rows))
    if labels.dtype == bool:
        if len(labels) != len(system):
            raise TableError(f"There are {len(labels):,} booleans for {len(system):,} rows.")
        return labels.to_numpy()
    if len(strangers := labels[~labels.isin(system.index)]):
        raise TableError(f"There is no row {strangers.tolist()[0]!r}.")
    return system.index.isin(labels)


def _rough_set(system: OrderedSystem, blocks: Partition, in_set: Mask, beta: float) -> RoughSet:
    keys = blocks.keys
    sizes, inside = np.bincount(keys), np.bincount(keys[in_set], minlength=blocks.size)
    # Not `share > 1 - beta`: that subtraction rounds, and would move a block on the threshold.
    lower, upper = inside / sizes >= beta, (sizes - inside) / sizes < beta
    return RoughSet(system.index, in_set, lower[keys], upper[keys])


def _checked(beta: float) -> float:
    if not 0.5 < beta <= 1:
        raise SpecError(f"beta is a precision above 0.5 and at most 1, and was given as {beta}.")
    return beta
