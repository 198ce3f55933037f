"""Dominance-based approximations of "at least" and "at most" unions of decision classes.

After Greco, Matarazzo and Słowiński, with the consistency measure ε of Błaszczyński and others.
A row's cone asks nothing where the row is blank, and a blank meets no demand: as in a rule.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints, Mask
from roughbayes.columns.column import Label
from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.rough.approximation import RoughSet, size_table
from roughbayes.rough.cones import check_size, cone_bits, merit, merits, slices, unpack
from roughbayes.rough.order import how_to_order
from roughbayes.rough.partition import Names
from roughbayes.system.system import OrderedSystem

MOST_VIOLATIONS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class UnionApproximation:
    """Unions by their end class. They follow the decision's values, whether gain or cost."""

    index: pd.Index
    at_least: dict[Label, RoughSet]
    at_most: dict[Label, RoughSet]

    @cached_property
    def _is_consistent(self) -> Mask:
        is_consistent = np.ones(len(self.index), bool)
        for union in (*self.at_least.values(), *self.at_most.values()):
            is_consistent &= union.in_lower | ~union.in_set
        return is_consistent

    @property
    def consistent(self) -> pd.Index:
        """Rows in the lower approximation of every union that they belong to."""
        return self.index[self._is_consistent]

    @property
    def quality(self) -> float:
        """The share of consistent rows."""
        return float(self._is_consistent.mean())

    @property
    def sets(self) -> dict[Label, RoughSet]:
        """Every union, under a name such as `at least High`."""
        sides = {"at least": self.at_least, "at most": self.at_most}
        return {f"{side} {end}": one for side, ends in sides.items() for end, one in ends.items()}

    def to_frame(self) -> pd.DataFrame:
        """For each union: its rows, the sizes of its regions, and its accuracy."""
        return size_table(self.sets, "union")

    def __repr__(self) -> str:
        return f"<UnionApproximation: {len(self.sets)} unions, quality {self.quality:.3f}>"


def approximate_unions(
    system: OrderedSystem, attributes: Names = None, epsilon: float = 0
) -> UnionApproximation:
    """Approximate each union by dominance cones.

    A member is in the lower approximation when its cone holds at most a share `epsilon` of the
    rows outside the union. The upper one is all but the lower approximation of those rows.
    """
    if not 0 <= epsilon <= 1:
        raise SpecError(f"epsilon is a share from 0 to 1, and was given as {epsilon}.")
    _check(system, attributes)
    decision, codes = system.scheme.decision, system.decisions
    high_is_good, top = decision.preference == "gain", decision.n_classes - 1
    rising = _lower_at_least(merits(system, attributes, upward=high_is_good), codes, top, epsilon)
    downward = merits(system, attributes, upward=not high_is_good)
    falling = _lower_at_least(downward, top - codes, top, epsilon)[::-1]
    at_least, at_most = {}, {}
    for cut, (above, below) in enumerate(zip(rising, falling, strict=True)):
        at_least[decision.outcomes[cut + 1]] = RoughSet(system.index, codes > cut, above, ~below)
        at_most[decision.outcomes[cut]] = RoughSet(system.index, codes <= cut, below, ~above)
    return UnionApproximation(system.index, at_least, at_most)


def violations(system: OrderedSystem, attributes: Names = None) -> pd.DataFrame:
    """Pairs that break monotonicity: `row` is at least as good as `other`, yet decided worse."""
    _check(system, attributes)
    up, down = merits(system, attributes), merits(system, attributes, upward=False)
    has_blanks, flipped = not up.all(), down.max() - down
    decided = merit(system.scheme.decision, system.decisions)
    pairs, n_pairs = [np.empty((2, 0), np.intp)], 0
    for level in np.unique(decided)[:-1]:
        others = np.flatnonzero(decided > level)
        for rows in slices(np.flatnonzero(decided == level)):
            cones = cone_bits(up.take(others, axis=1), up[:, rows])
            if has_blanks:  # then `other` may be in the downward cone of `row`, and not the reverse
                cones |= cone_bits(flipped.take(others, axis=1), flipped[:, rows])
            n_pairs += int(np.bitwise_count(cones).sum())
            if n_pairs > MOST_VIOLATIONS:
                raise LimitError(
                    f"Over {MOST_VIOLATIONS:,} pairs break monotonicity, too many to list. "
                    'Check which attributes need preference = "cost".'
                )
            reached = np.flatnonzero(cones.any(axis=1))
            other, row = np.nonzero(unpack(cones[reached], len(rows)))
            pairs.append(np.array([rows[row], others[reached[other]]]))
    row, other = np.concatenate(pairs, axis=1)
    order = np.lexsort((other, row))
    return pd.DataFrame({"row": system.index[row[order]], "other": system.index[other[order]]})


def _check(system: OrderedSystem, attributes: Names) -> None:
    decision = system.scheme.decision
    if not decision.is_ordered:
        raise TableError(
            f"Dominance needs an ordered decision, and {decision.name!r} has no order. "
            + how_to_order(decision.name)
        )
    check_size("Dominance", len(system), len(system.scheme.positions(attributes)))


def _lower_at_least(table: Ints, classes: Ints, top: int, epsilon: float) -> list[Mask]:
    """The lower approximations of classes ≥ 1, ≥ 2, … ≥ `top`."""
    outsiders_in_cone = np.zeros(len(classes), np.int64)
    lowers = []
    for below in range(top):
        members = np.flatnonzero(classes > below)
        apexes = table.take(members, axis=1)
        for rows in slices(np.flatnonzero(classes == below)) if len(members) else ():
            cones = cone_bits(apexes, table[:, rows])
            outsiders_in_cone[members] += np.bitwise_count(cones).sum(axis=1, dtype=np.int64)
        n_outside = max(len(classes) - len(members), 1)
        lowers.append((classes > below) & (outsiders_in_cone / n_outside <= epsilon))
    return lowers
