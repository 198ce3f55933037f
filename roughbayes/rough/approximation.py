"""Lower and upper approximations (Pawlak), with variable precision (Ziarko) and with blanks."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.choices import ApproximationKind
from roughbayes.columns.column import Label
from roughbayes.errors import SpecError, TableError, suggest
from roughbayes.rough.characteristic import CharacteristicSets, counted, likeness
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.partition import Names
from roughbayes.system.system import OrderedSystem


def weight_of(rows: Mask, weights: Floats | None) -> float:
    """How many rows these are, or stand for; an int where that is whole."""
    total = float(np.count_nonzero(rows) if weights is None else weights[rows].sum())
    return int(total) if total.is_integer() else total


@dataclass(frozen=True, eq=False, repr=False)
class RoughSet:
    """A set of rows and its two approximations. Regions are row labels, in the table's order.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", "high", "low", "low"], "flu": list("ynnn")})
    >>> approximate(rb.ordered_system(table, "flu")).sets["n"]
    <RoughSet of 3 rows: lower 2, upper 4>
    """

    index: pd.Index
    in_set: Mask
    in_lower: Mask
    in_upper: Mask
    weights: Floats | None = None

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
        """Rows that are possibly in the set, but not certainly."""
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
        """The rows of the set and of its regions, each at its weight, and the accuracy."""
        rows, lower, upper = (
            weight_of(mask, self.weights) for mask in (self.in_set, self.in_lower, self.in_upper)
        )
        counts = {"rows": rows, "lower": lower, "upper": upper, "boundary": upper - lower}
        return {**counts, "accuracy": lower / upper if upper else 1.0}

    def __repr__(self) -> str:
        text = "<RoughSet of {rows:,.10g} rows: lower {lower:,.10g}, upper {upper:,.10g}>"
        return text.format(**self.sizes())


def size_table(sets: Mapping[Label, RoughSet], name: str) -> pd.DataFrame:
    return pd.DataFrame([one.sizes() for one in sets.values()], pd.Index(list(sets), name=name))


def member_table(sets: Mapping[Label, RoughSet], name: str) -> pd.DataFrame:
    members = [(tuple(one.lower), tuple(one.upper)) for one in sets.values()]
    return pd.DataFrame(members, pd.Index(list(sets), name=name), ["lower", "upper"])


class _Mix:
    """How much of each row's characteristic set has each label."""

    def __init__(
        self, system: OrderedSystem, sets: CharacteristicSets, labels: Ints, n_labels: int
    ) -> None:
        self.system, self.sets, self.labels = system, sets, labels
        self.block, self.label, self.weight = sets.tally(labels, n_labels, system.weights)
        self.totals = np.bincount(self.block, self.weight)

    def inside(self, label: int) -> Array:
        own = self.label == label
        return np.bincount(self.block[own], self.weight[own], len(self.totals))

    def shares(self, label: int) -> Floats:
        return (self.inside(label) / self.totals)[self.sets.blocks.keys]

    def decided(self, beta: float) -> Mask:
        """The rows of whose set a share `beta` has one label."""
        is_decided = np.zeros(len(self.totals), bool)
        is_decided[self.block[self.weight / self.totals[self.block] >= beta]] = True
        return is_decided[self.sets.blocks.keys]

    def rough_set(self, label: int, beta: float, kind: ApproximationKind) -> RoughSet:
        inside, totals, keys = self.inside(label), self.totals, self.sets.blocks.keys
        # Not `share > 1 - beta`: that subtraction rounds, and would move a set on the threshold.
        lower, upper = (inside / totals >= beta)[keys], ((totals - inside) / totals < beta)[keys]
        in_set = self.labels == label
        if kind == "concept":
            lower, upper = lower & in_set, upper & in_set
        if kind != "singleton":
            lower, upper = self.sets.union(lower), self.sets.union(upper)
        return RoughSet(self.system.index, in_set, lower, upper, self.system.weights)


@dataclass(frozen=True, eq=False, repr=False)
class Approximation:
    """Every decision class, as `approximate` gives it. Each part is worked out when first used.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", "high", "low", "low"], "flu": list("ynnn")})
    >>> approximate(rb.ordered_system(table, "flu"))
    <Approximation: 2 blocks, dependency 0.500>
    """

    system: OrderedSystem
    characteristic: CharacteristicSets
    beta: float
    kind: ApproximationKind = "singleton"

    @cached_property
    def sets(self) -> dict[Label, RoughSet]:
        return {
            outcome: self._mix.rough_set(code, self.beta, self.kind)
            for code, outcome in enumerate(self.system.scheme.decision.outcomes)
        }

    @cached_property
    def lower(self) -> dict[Label, pd.Index]:
        return {outcome: rough_set.lower for outcome, rough_set in self.sets.items()}

    @cached_property
    def upper(self) -> dict[Label, pd.Index]:
        return {outcome: rough_set.upper for outcome, rough_set in self.sets.items()}

    @cached_property
    def is_positive(self) -> Mask:
        """For each row, whether it is in the lower approximation of some class."""
        if self.kind == "singleton":
            return self._mix.decided(self.beta)
        return np.any([one.in_lower for one in self.sets.values()], axis=0)

    @property
    def positive(self) -> pd.Index:
        """Rows in the lower approximation of some class."""
        return self.system.index[self.is_positive]

    @property
    def boundary(self) -> pd.Index:
        """Rows in the lower approximation of none."""
        return self.system.index[~self.is_positive]

    @property
    def dependency(self) -> float:
        """The share of rows in the positive region."""
        return float(np.average(self.is_positive, weights=self.system.weights))

    @property
    def accuracy(self) -> float:
        """Σ |lower| / Σ |upper|."""
        lower, upper = self.to_frame()[["lower", "upper"]].sum()
        return float(lower / upper) if upper else 0.0

    @property
    def n_blocks(self) -> int:
        """How many rows differ in their known values."""
        return self.characteristic.blocks.size

    @property
    def alone(self) -> float:
        """The share of rows that are like no other. They are positive whatever their decision."""
        weights = self.system.weights
        own = 1 if weights is None else np.minimum(weights, 1)
        is_alone = self._mix.totals[self.characteristic.blocks.keys] <= own
        return float(np.average(is_alone, weights=weights))

    @cached_property
    def membership(self) -> pd.DataFrame:
        """Rough membership: for each row and class, the share of the row's set in that class."""
        shares = np.array([self._mix.shares(code) for code in range(self.system.n_decisions)])
        return pd.DataFrame(shares.T, self.system.index, self.system.scheme.outcomes, copy=False)

    def to_frame(self) -> pd.DataFrame:
        """For each class: its rows, the sizes of its regions, and its accuracy."""
        return size_table(self.sets, "class")

    def members(self) -> pd.DataFrame:
        """For each class: the row labels of its lower and upper approximation, as tuples."""
        return member_table(self.sets, "class")

    @cached_property
    def _mix(self) -> _Mix:
        system = self.system
        return _Mix(system, self.characteristic, system.decisions, system.n_decisions)

    def __repr__(self) -> str:
        return f"<Approximation: {self.n_blocks:,} blocks, dependency {self.dependency:.3f}>"


def approximate(
    system: OrderedSystem,
    attributes: Names = None,
    beta: float = 1,
    *,
    incomplete: Incomplete = None,
    kind: ApproximationKind = "singleton",
) -> Approximation:
    """Approximate each decision class X by the sets K(x) of rows that cannot be told from x.

    After Pawlak (1982), Ziarko (1993) for `beta`, and Grzymała-Busse (2004) for blanks.

    Args:
        system: The table. Each row counts at its weight.
        attributes: The names of those to use. The default is all.
        beta: K(x) is inside X when this share of it or more is in X, and meets X when more than
            1 − `beta` is.
        incomplete: Whether a blank is `any` value, a `lost` one or a `value` of its own; or a dict
            with one of these for each marker. The default is the system's setting, else `any`.
        kind: `singleton` takes the rows x whose K(x) is inside X (lower) or meets it (upper).
            `subset` takes the union of those K(x), and `concept` that union over x in X alone.
            They differ only where there are blanks.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", None, "low", "low"], "flu": list("yynn")})
    >>> system = rb.ordered_system(table, "flu")
    >>> list(approximate(system).positive)
    [0]
    >>> list(approximate(system, kind="concept").positive)
    [0, 1]
    >>> list(approximate(system, incomplete="lost").positive)
    [0, 2, 3]
    """
    _check(beta, kind)
    system = counted(system)
    sets = CharacteristicSets.of(likeness(system, attributes, incomplete))
    return Approximation(system, sets, beta, kind)


def approximate_set(
    system: OrderedSystem,
    rows: Iterable[Hashable],
    attributes: Names = None,
    beta: float = 1,
    *,
    incomplete: Incomplete = None,
    kind: ApproximationKind = "singleton",
) -> RoughSet:
    """As `approximate`, for any set of `rows`: their labels, or one boolean for each row.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", "high", "low", "low"], "flu": list("ynnn")})
    >>> approximate_set(rb.ordered_system(table, "flu"), [0, 1, 2])
    <RoughSet of 3 rows: lower 2, upper 4>
    """
    _check(beta, kind)
    return _mix_of(system, rows, attributes, incomplete).rough_set(1, beta, kind)


def membership(
    system: OrderedSystem,
    rows: Iterable[Hashable],
    attributes: Names = None,
    *,
    incomplete: Incomplete = None,
) -> pd.Series:
    """For each row x, the share of K(x) that is among `rows` (Pawlak and Skowron, 1994).

    The parameters are those of `approximate_set`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", "high", "low", "low"], "flu": list("ynnn")})
    >>> membership(rb.ordered_system(table, "flu"), [0, 1, 2]).tolist()
    [1.0, 1.0, 0.5, 0.5]
    """
    mix = _mix_of(system, rows, attributes, incomplete)
    return pd.Series(mix.shares(1), mix.system.index, name="membership")


def row_mask(system: OrderedSystem, rows: Iterable[Hashable]) -> Mask:
    labels = pd.Index([rows] if isinstance(rows, str) else list(rows))
    if labels.dtype == bool:
        if len(labels) != len(system):
            raise TableError(f"There are {len(labels):,} booleans for {len(system):,} rows.")
        return labels.to_numpy()
    if len(strangers := labels[~labels.isin(system.index)]):
        raise TableError(f"There is no row {strangers.tolist()[0]!r}.")
    return system.index.isin(labels)


def _mix_of(
    system: OrderedSystem, rows: Iterable[Hashable], attributes: Names, incomplete: Incomplete
) -> _Mix:
    labels = row_mask(system, rows).view(np.uint8)
    if system.weights is not None:
        labels, system = labels[system.weights > 0], counted(system)
    return _Mix(system, CharacteristicSets.of(likeness(system, attributes, incomplete)), labels, 2)


def _check(beta: float, kind: str) -> None:
    if not 0.5 < beta <= 1:
        raise SpecError(f"beta is a precision above 0.5 and at most 1, and was given as {beta}.")
    if kind not in get_args(ApproximationKind):
        raise SpecError(f"There is no kind {kind!r}. {suggest(kind, get_args(ApproximationKind))}")
