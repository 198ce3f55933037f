"""Reducts: sets of attributes that decide as much as all of them do, with none to spare."""

from typing import get_args

import pandas as pd

from roughbayes.choices import ReductDefinition
from roughbayes.errors import SpecError, suggest
from roughbayes.rough.approximation import approximate
from roughbayes.rough.characteristic import counted, likeness
from roughbayes.rough.cones import decision_cones
from roughbayes.rough.distinct import DistinctRows
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.partition import Names
from roughbayes.rough.relation import FIRST, check_size
from roughbayes.rough.separations import Separations, distinct_rows
from roughbayes.rough.unions import approximate_unions
from roughbayes.system.system import OrderedSystem

MOST_COMPARISONS_WITH_BLANKS = 300_000**2 * 20
MOST_COMPARISONS_OF_CONES = 100_000**2 * 20
"""Distinct rows² × attributes."""


def reduct(
    system: OrderedSystem,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> list[str]:
    """One reduct, in the table's column order. It is minimal, though not always the shortest.

    Attributes are added greedily until they keep what all of them do. Then each one that the
    others can do without is dropped.

    Args:
        system: The table. A row of weight 0 is left out.
        definition: What is kept. `positive`: the positive region (Pawlak, 1991).
            `discernibility`: every discerned pair with different decisions (Skowron and Rauszer,
            1992). `generalized`: each row's possible decisions (Kryszkiewicz, 1998). `dominance`:
            the rows that are consistent with the order (Greco, Matarazzo and Słowiński, 2001).
        incomplete: What a blank means, as in `approximate` or, for dominance, `approximate_unions`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("ynyn"), "flu": list("yynn")})
    >>> reduct(rb.ordered_system(table, "flu"))
    ['fever']
    """
    table = what_to_keep(system, definition, incomplete)
    return names_at(system, table.needed(table.sufficient(), drop=True))


def core(
    system: OrderedSystem,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> list[str]:
    """The attributes that are in every reduct (Pawlak, 1991). Exact, without listing the reducts.

    The parameters are those of `reduct`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("yynn"), "flu": list("yynn")})
    >>> core(rb.ordered_system(table, "flu"))  # either attribute would do
    []
    """
    table = what_to_keep(system, definition, incomplete)
    return names_at(system, table.needed(system.scheme.positions(), drop=False))


def is_reduct(
    system: OrderedSystem,
    attributes: Names,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> bool:
    """Whether `attributes` keep what all attributes do, and none of them can go.

    The other parameters, and the sources, are those of `reduct`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("yynn"), "flu": list("yynn")})
    >>> is_reduct(rb.ordered_system(table, "flu"), ["fever", "ache"])
    False
    """
    positions = system.scheme.positions(attributes)
    table = what_to_keep(system, definition, incomplete)
    return table.suffice(positions) and table.needed(positions, drop=False) == positions


def significance(
    system: OrderedSystem,
    attributes: Names = None,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> pd.Series:
    """How far the dependency on `attributes` falls when each one alone is left out (Pawlak, 1991).

    With the `dominance` definition it is the quality that falls. The rest is as in `reduct`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("ynyn"), "flu": list("ynnn")})
    >>> significance(rb.ordered_system(table, "flu")).to_dict()
    {'fever': 0.5, 'ache': 0.5}
    """
    check_definition(definition)
    names = [system.scheme.names[at] for at in system.scheme.positions(attributes)]
    # Only the core can matter, and finding it is cheaper than leaving out each of many.
    kept: ReductDefinition = "dominance" if definition == "dominance" else "positive"
    vital = core(system, kept, incomplete=incomplete) if attributes is None else names
    falls = pd.Series(0.0, pd.Index(names, name="attribute"), name="significance")
    with_all = settled_share(system, names, definition, incomplete)
    for name in vital:
        others = [other for other in names if other != name]
        falls[name] = with_all - settled_share(system, others, definition, incomplete)
    return falls


def settled_share(
    system: OrderedSystem,
    attributes: Names,
    definition: ReductDefinition,
    incomplete: Incomplete = None,
) -> float:
    """The dependency on some attributes; for dominance, the quality."""
    if definition == "dominance":
        return approximate_unions(system, attributes, incomplete=incomplete).quality
    return approximate(system, attributes, incomplete=incomplete).dependency


def what_to_keep(
    system: OrderedSystem, definition: ReductDefinition, incomplete: Incomplete
) -> DistinctRows | Separations:
    check_definition(definition)
    system, width = counted(system), len(system.attributes)
    if definition == "dominance":
        up, down = decision_cones(system, None, incomplete)
        rows = distinct_rows(up.levels, system.decisions)
        check_size("A dominance reduct", len(rows), width, MOST_COMPARISONS_OF_CONES)
        return Separations.of_cones(up.take(rows), down.take(rows), system.decisions[rows])
    relation = likeness(system, None, incomplete)
    if not relation.has_blanks:
        return DistinctRows.of(relation.levels - FIRST, system.decisions, definition)
    rows = distinct_rows(relation.levels, system.decisions)
    job = 'A reduct of a table with blanks, unless incomplete = "value",'
    check_size(job, len(rows), width, MOST_COMPARISONS_WITH_BLANKS)
    return Separations.of(relation.take(rows), system.decisions[rows], definition)


def check_definition(definition: str) -> None:
    if definition not in get_args(ReductDefinition):
        hint = suggest(definition, get_args(ReductDefinition))
        raise SpecError(f"There is no definition {definition!r}. {hint}")


def names_at(system: OrderedSystem, positions: list[int]) -> list[str]:
    return [system.scheme.names[at] for at in sorted(positions)]
