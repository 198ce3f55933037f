"""Dominance cones: for each row, the rows that are at least as good on every attribute."""

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.errors import TableError
from roughbayes.rough.incomplete import Incomplete, levels_of
from roughbayes.rough.partition import Names
from roughbayes.rough.relation import Relation, check_size
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS = 10**12
"""Rows² × attributes: about 300,000 rows of 10 attributes."""


def compared_values(system: OrderedSystem, at: int) -> Floats | None:
    """An attribute's values, if rows are compared on those; None if on its classes."""
    column = system.attributes[at].column
    if system.values is None or not column.is_measured:
        return None
    return None if system.settings.gives_classes(column.name) else system.values[at]


def ranks(system: OrderedSystem, at: int) -> Ints:
    """Each row's place on an attribute, from 0 for the lowest. That of a blank means nothing."""
    values = compared_values(system, at)
    return system.codes[at] if values is None else np.unique(values, return_inverse=True)[1]


def upward_cones(
    system: OrderedSystem, attributes: Names = None, incomplete: Incomplete = None
) -> Relation:
    """Higher levels are better. An attribute with no order asks for the same level."""
    positions = system.scheme.positions(attributes)
    chosen = [system.attributes[at] for at in positions]
    merits = [
        own.max(initial=0) - own if attribute.preference == "cost" else own
        for attribute, own in zip(chosen, (ranks(system, at) for at in positions), strict=True)
    ]
    levels = levels_of(system, positions, merits, incomplete, in_cones=True)
    return Relation(levels, np.array([attribute.is_ordered for attribute in chosen], bool))


def decision_cones(
    system: OrderedSystem, attributes: Names = None, incomplete: Incomplete = None
) -> tuple[Relation, Relation]:
    """The cones that should hold no lower decision, and those that should hold no higher one."""
    decision = system.scheme.decision
    if not decision.is_ordered:
        raise TableError(
            f"Dominance needs an ordered decision, and {decision.name!r} has no order. "
            + how_to_order(decision.name)
        )
    check_size("Dominance", len(system), len(system.scheme.positions(attributes)), MOST_COMPARISONS)
    better = upward_cones(system, attributes, incomplete)
    worse = better.reversed()
    return (better, worse) if decision.preference == "gain" else (worse, better)


def how_to_order(name: str) -> str:
    return (
        f'List its levels from lowest to highest in the spec, as order = ["…", "…"] under '
        f'[columns."{name}"], or make it an ordered categorical.'
    )
