"""The discernibility matrix and function, for tables that are short enough to read."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

from roughbayes.arrays import Mask
from roughbayes.choices import ReductDefinition
from roughbayes.errors import LimitError
from roughbayes.rough.characteristic import counted, likeness
from roughbayes.rough.cones import decision_cones
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.reducts import check_definition
from roughbayes.rough.relation import LOST
from roughbayes.rough.separations import Separations
from roughbayes.system.bitset import pack, size
from roughbayes.system.system import OrderedSystem

MOST_ROWS = 200
MOST_ATTRIBUTES = 200


@dataclass(frozen=True)
class DiscernibilityFunction:
    """An AND of clauses, each an OR of attributes. A reduct has an attribute of every clause.

    >>> print(DiscernibilityFunction((("fever",), ("ache", "cough"))))
    fever ∧ (ache ∨ cough)
    """

    clauses: tuple[tuple[str, ...], ...]

    def __str__(self) -> str:
        parts = (" ∨ ".join(one).join("()") if len(one) > 1 else one[0] for one in self.clauses)
        return " ∧ ".join(parts) or "true"


def discernibility_matrix(
    system: OrderedSystem,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> pd.DataFrame:
    """For each two rows that must stay apart, the attributes that tell them apart.

    After Skowron and Rauszer (1992). A cell is a tuple of names, and is empty for any other pair.
    With lost values and under dominance, it says what keeps the column's row out of the set or
    cone of the line's row. The parameters are those of `reduct`. The limit is 200 rows.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("ynyn"), "flu": list("yynn")})
    >>> discernibility_matrix(rb.ordered_system(table, "flu")).loc[0].tolist()
    [(), (), ('fever',), ('fever', 'ache')]
    """
    system = counted(system)
    names, entries = system.scheme.names, _entries(system, definition, incomplete)
    cells = [[tuple(compress(names, entry)) for entry in line] for line in entries.tolist()]
    return pd.DataFrame(cells, system.index, system.index.rename(None))


def discernibility_function(
    system: OrderedSystem,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> DiscernibilityFunction:
    """The cells of `discernibility_matrix` as clauses, less those that a shorter one implies.

    Its prime implicants are `all_reducts` (Skowron and Rauszer, 1992), with the same parameters.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("yynn"), "flu": list("yynn")})
    >>> print(discernibility_function(rb.ordered_system(table, "flu")))
    (fever ∨ ache)
    """
    entries = _entries(counted(system), definition, incomplete)
    cells = entries[entries.any(axis=2)]
    clauses = pack(cells)
    left, kept = np.argsort(size(clauses)), []
    while len(left):
        kept.append(np.flatnonzero(cells[left[0]]).tolist())
        left = left[(clauses[left[0]] & ~clauses[left]).any(axis=1)]
    kept.sort(key=lambda clause: (len(clause), clause))
    names = system.scheme.names
    return DiscernibilityFunction(tuple(tuple(names[at] for at in clause) for clause in kept))


def _entries(system: OrderedSystem, definition: ReductDefinition, incomplete: Incomplete) -> Mask:
    """Shape (rows, rows, attributes)."""
    check_definition(definition)
    n_rows, width = len(system), len(system.attributes)
    if n_rows > MOST_ROWS or width > MOST_ATTRIBUTES:
        raise LimitError(
            f"The discernibility matrix and function take up to {MOST_ROWS} rows and "
            f"{MOST_ATTRIBUTES} attributes, and the table has {n_rows:,} and {width:,}. "
            "Reducts and the core are found without them."
        )
    entries = np.zeros((n_rows, n_rows, width), bool)
    if definition == "dominance":
        table = Separations.of_cones(*decision_cones(system, None, incomplete), system.decisions)
        is_symmetric = False
    else:
        relation = likeness(system, None, incomplete)
        table = Separations.of(relation, system.decisions, definition)
        is_symmetric = not (relation.levels == LOST).any()
    for duty in table.duties:
        rows, others = (side.ravel() for side in np.meshgrid(duty.rows, duty.others))
        entries[rows, others] = duty.relation.separates(rows, others).T
    return entries | entries.transpose(1, 0, 2) if is_symmetric else entries
