"""How much more alike the rows that share a key are than other rows."""

import math
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Array, Ints

_MOST_PAIRS = 2000
FIXED = 0.9


@dataclass(frozen=True)
class Likeness:
    """In one column: how often a row is nearer to its mate than to a stranger, and farther."""

    nearer: int
    farther: int
    equal: float
    """The share of the rows that have just their mate's value."""

    @property
    def strength(self) -> float:
        """0 if the key says nothing of the column, and 1 if it fixes it."""
        return (self.nearer - self.farther) / max(self.nearer + self.farther, 1)

    @property
    def z(self) -> float:
        """How many standard errors that lies above 0, by the sign test."""
        return (self.nearer - self.farther) / math.sqrt(max(self.nearer + self.farther, 1))

    @property
    def is_fixed(self) -> bool:
        """Whether nearly all the rows of a key have one value, and not by chance."""
        return self.z >= 4 and min(self.strength, self.equal) >= FIXED


@dataclass(frozen=True, eq=False)
class Mates:
    """Some rows, each with a mate that has its key and with rows that do not."""

    rows: Ints
    mates: Ints
    strangers: Ints
    neighbours: Ints
    """Rows with the next higher key."""
    sizes: Ints
    """How many rows each key has."""

    @classmethod
    def of(cls, keys: Array, rows: Ints) -> Mates:
        """Among `rows`, which come in an order that looks random."""
        ordered = rows[np.argsort(keys[rows], kind="stable")]
        is_new = np.r_[True, keys[ordered[1:]] != keys[ordered[:-1]]]
        starts, level = np.flatnonzero(is_new), is_new.cumsum() - 1
        sizes = np.diff(starts, append=len(ordered))
        places = np.flatnonzero(~is_new[1:])
        places = places[np.argsort(ordered[places])[:_MOST_PAIRS]]
        level, next_level = level[places], (level[places] + 1) % len(starts)
        beside = starts[next_level] + (places - starts[level]) % sizes[next_level]
        strangers = rows[rows.searchsorted(ordered[places]) - len(rows) // 2]
        return cls(ordered[places], ordered[places + 1], strangers, ordered[beside], sizes)

    @property
    def is_even(self) -> bool:
        """Whether the keys have about as many rows each, as with visits and unlike sales."""
        return bool(self.sizes.var() < self.sizes.mean() / 2)

    def likeness(self, values: Array) -> Likeness:
        return _compare(values, self.rows, self.mates, self.strangers)

    def is_abrupt(self, values: Array) -> bool:
        """Whether the likeness ends at the next key, as with a code, and does not just fade."""
        fading = _compare(values, self.rows, self.neighbours, self.strangers)
        ending = _compare(values, self.rows, self.mates, self.neighbours)
        return ending.z >= 4 and fading.strength < self.likeness(values).strength / 2


def _compare(values: Array, rows: Ints, near: Ints, far: Ints) -> Likeness:
    """Floats are measures, in which a blank is never compared. Integers are levels."""
    own = values[rows]
    if values.dtype.kind == "f":
        with np.errstate(invalid="ignore", over="ignore"):
            to_near, to_far = np.abs(own - values[near]), np.abs(own - values[far])
    else:
        to_near, to_far = own != values[near], own != values[far]
    nearer, farther = np.count_nonzero(to_near < to_far), np.count_nonzero(to_near > to_far)
    return Likeness(int(nearer), int(farther), np.count_nonzero(to_near == 0) / max(len(rows), 1))
