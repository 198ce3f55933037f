"""Dominance-based approximations of "at least" and "at most" unions of decision classes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.columns.column import Label
from roughbayes.errors import LimitError, SpecError
from roughbayes.rough.approximation import RoughSet, member_table, size_table
from roughbayes.rough.characteristic import counted
from roughbayes.rough.cones import decision_cones
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.partition import Names
from roughbayes.rough.relation import Relation
from roughbayes.system.bitset import size, unpack
from roughbayes.system.system import OrderedSystem

MOST_VIOLATIONS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class UnionApproximation:
    """Unions by their end class. They follow the decision's values, whether gain or cost.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"mark": [1.5, 2.5, 3.5, 4.5], "grade": [0, 1, 0, 1]})
    >>> list(approximate_unions(rb.ordered_system(table, "grade")).sets)
    ['at least 1', 'at most 0']
    """

    index: pd.Index
    at_least: dict[Label, RoughSet]
    at_most: dict[Label, RoughSet]
    weights: Floats | None = None

    @cached_property
    def is_consistent(self) -> Mask:
        """For each row, whether it is in the lower approximation of every union that holds it."""
        is_consistent = np.ones(len(self.index), bool)
        for union in (*self.at_least.values(), *self.at_most.values()):
            is_consistent &= union.in_lower | ~union.in_set
        return is_consistent

    @property
    def consistent(self) -> pd.Index:
        """Rows in the lower approximation of every union that they belong to."""
        return self.index[self.is_consistent]

    @property
    def quality(self) -> float:
        """The share of consistent rows."""
        return float(np.average(self.is_consistent, weights=self.weights))

    @property
    def sets(self) -> dict[Label, RoughSet]:
        """Every union, under a name such as `at least High`."""
        sides = {"at least": self.at_least, "at most": self.at_most}
        return {f"{side} {end}": one for side, ends in sides.items() for end, one in ends.items()}

    def to_frame(self) -> pd.DataFrame:
        """For each union: its rows, the sizes of its regions, and its accuracy."""
        return size_table(self.sets, "union")

    def members(self) -> pd.DataFrame:
        """For each union: the row labels of its lower and upper approximation, as tuples."""
        return member_table(self.sets, "union")

    def __repr__(self) -> str:
        return f"<UnionApproximation: {len(self.sets)} unions, quality {self.quality:.3f}>"


def approximate_unions(
    system: OrderedSystem,
    attributes: Names = None,
    epsilon: float = 0,
    *,
    incomplete: Incomplete = None,
) -> UnionApproximation:
    """Approximate each union of classes by dominance cones.

    A member is in the lower approximation of "at least t" when no row that is as good has a lower
    class. The upper one is all but the lower approximation of the rows outside the union. After
    Greco, Matarazzo and Słowiński (2001), with the ε of Błaszczyński and others (2009).

    Args:
        system: The table, with an ordered decision. Each row counts at its weight.
        attributes: The names of those to use. The default is all.
        epsilon: The share of the rows outside a union that a member's cone may hold.
        incomplete: With `any`, a blank is as good and as bad as any value. Otherwise it meets no
            demand, as in a rule. The default is the system's setting, else `lost`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"mark": [1.5, 2.5, 3.5, 4.5], "grade": [0, 1, 0, 1]})
    >>> unions = approximate_unions(rb.ordered_system(table, "grade"))
    >>> list(unions.at_least[1].lower), list(unions.at_least[1].upper), unions.quality
    ([3], [1, 2, 3], 0.5)
    """
    if not 0 <= epsilon <= 1:
        raise SpecError(f"epsilon is a share from 0 to 1, and was given as {epsilon}.")
    system = counted(system)
    up, down = decision_cones(system, attributes, incomplete)
    outcomes, codes, top = system.scheme.decision.outcomes, system.decisions, system.n_decisions - 1
    index, weights = system.index, system.weights
    rising = _lower_at_least(up, codes, top, epsilon, weights)
    falling = _lower_at_least(down, top - codes, top, epsilon, weights)[::-1]
    at_least, at_most = {}, {}
    for cut, (above, below) in enumerate(zip(rising, falling, strict=True)):
        at_least[outcomes[cut + 1]] = RoughSet(index, codes > cut, above, ~below, weights)
        at_most[outcomes[cut]] = RoughSet(index, codes <= cut, below, ~above, weights)
    return UnionApproximation(index, at_least, at_most, weights)


def violations(
    system: OrderedSystem, attributes: Names = None, *, incomplete: Incomplete = None
) -> pd.DataFrame:
    """Pairs that break the dominance principle: `row` is as good as `other`, yet decided worse.

    The parameters and the source are those of `approximate_unions`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"mark": [1.5, 2.5, 3.5, 4.5], "grade": [0, 1, 0, 1]})
    >>> violations(rb.ordered_system(table, "grade"))
       row  other
    0    2      1
    """
    system = counted(system)
    up, down = decision_cones(system, attributes, incomplete)
    codes, n_rows = system.decisions, len(system)
    found = np.empty(0, np.intp)
    for level in np.unique(codes)[:-1]:
        low, high = np.flatnonzero(codes == level), np.flatnonzero(codes > level)
        found = np.append(found, _pairs(up, high, low)[::-1].T @ [n_rows, 1])
        if up.has_blanks:  # then a row may be in another's downward cone, and not the reverse
            found = np.union1d(found, _pairs(down, low, high).T @ [n_rows, 1])
        _check_violations(len(found))
    row, other = np.divmod(found, n_rows)
    if system.scheme.decision.preference == "cost":
        row, other = other, row
    order = np.lexsort((other, row))
    return pd.DataFrame({"row": system.index[row[order]], "other": system.index[other[order]]})


def class_ranges(up: Relation, down: Relation, classes: Ints, top: int) -> tuple[Ints, Ints]:
    """The lowest class in each row's upward cone, and the highest in its downward one."""
    rising, falling = _lower_at_least(up, classes, top), _lower_at_least(down, top - classes, top)
    none = np.zeros(len(classes), np.intp)
    return np.array([none, *rising]).sum(axis=0), top - np.array([none, *falling]).sum(axis=0)


def _lower_at_least(
    cones: Relation, classes: Ints, top: int, epsilon: float = 0, weights: Floats | None = None
) -> list[Mask]:
    """The lower approximations of classes ≥ 1, ≥ 2, … ≥ `top`."""
    weights = weights if epsilon else None  # with no tolerance, any outsider is one too many
    in_cone, outside = np.zeros(len(classes)), 0.0
    lowers = []
    for below in range(top):
        members, outsiders = np.flatnonzero(classes > below), np.flatnonzero(classes == below)
        in_cone[members] += cones.count(members, outsiders, weights)
        outside += len(outsiders) if weights is None else float(weights[outsiders].sum())
        lowers.append((classes > below) & (in_cone / (outside or 1) <= epsilon))
    return lowers


def _pairs(cones: Relation, rows: Ints, others: Ints) -> Ints:
    """Shape (2, pairs): each of `rows` with each of `others` that is in its cone."""
    pairs, n_pairs = [np.empty((2, 0), np.intp)], 0
    for own, some, sets in cones.parts(rows, others):
        sizes = size(sets)
        _check_violations(n_pairs := n_pairs + int(sizes.sum()))
        reached = np.flatnonzero(sizes)
        row, other = np.nonzero(unpack(sets[reached], len(some)))
        pairs.append(np.array([own[reached[row]], some[other]]))
    return np.concatenate(pairs, axis=1)


def _check_violations(n_pairs: int) -> None:
    if n_pairs > MOST_VIOLATIONS:
        raise LimitError(
            f"Over {MOST_VIOLATIONS:,} pairs break monotonicity, too many to list. "
            'Check which attributes need preference = "cost".'
        )
