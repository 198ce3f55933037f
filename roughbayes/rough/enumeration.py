"""All reducts, without the n × n discernibility matrix.

Reducts are the minimal sets that meet every clause: the attributes on which two rows with
different labels differ. Keep the minimal sets that meet the clauses seen so far (Berge's
algorithm), and check each against the table: it is a reduct, or its clashes give new clauses.
Sets of attributes are the bits of a uint64.
"""

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.choices import ReductDefinition
from roughbayes.errors import LimitError
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.reducts import names_at, what_to_keep
from roughbayes.system.system import OrderedSystem

MOST_ATTRIBUTES = 64
MOST_CANDIDATES = 20_000
MOST_ROWS_CHECKED = 200_000_000
"""Distinct rows × candidates."""
_PAIRS_TO_LEARN_FROM = 2000
_CLAUSES_A_ROUND = 16
_INSTEAD = "One reduct and the core have no such limit; or set some columns aside."


def all_reducts(
    system: OrderedSystem,
    definition: ReductDefinition = "positive",
    *,
    incomplete: Incomplete = None,
) -> list[list[str]]:
    """Every reduct, shortest first. The parameters are those of `reduct`.

    They are the prime implicants of the discernibility function (Skowron and Rauszer, 1992).
    Their number can be exponential, so past 64 attributes or 20,000 candidates this refuses.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hhll"), "ache": list("yynn"), "flu": list("yynn")})
    >>> all_reducts(rb.ordered_system(table, "flu"))
    [['fever'], ['ache']]
    """
    if len(system.attributes) > MOST_ATTRIBUTES:
        raise LimitError(
            f"All reducts are listed for up to {MOST_ATTRIBUTES} attributes, "
            f"and there are {len(system.attributes):,}. {_INSTEAD}"
        )
    table = what_to_keep(system, definition, incomplete)
    most = min(MOST_CANDIDATES, MOST_ROWS_CHECKED // table.cost)
    found: list[list[int]] = []
    clauses = np.zeros(0, np.uint64)
    unchecked: Ints = np.zeros(1, np.uint64)
    while len(unchecked):
        positions = _positions(int(unchecked[-1]))
        unmet = table.clauses(positions, _PAIRS_TO_LEARN_FROM)
        if not unmet.size:
            found.append(positions)
            unchecked = unchecked[:-1]
            continue
        for clause in _shortest_clauses(unmet):
            unchecked = _meet(unchecked, np.append(clauses, clause))
            clauses = np.append(clauses[clauses & clause != clause], clause)
            if len(found) + len(unchecked) > most:
                raise LimitError(
                    f"There are too many reducts to list: over {most:,} candidates. {_INSTEAD}"
                )
    return [names_at(system, one) for one in sorted(found, key=lambda one: (len(one), one))]


def _positions(bits: int) -> list[int]:
    return [at for at in range(bits.bit_length()) if bits >> at & 1]


def _shortest_clauses(differs: Mask) -> list[np.uint64]:
    """Short clauses rule out the most. None of these contains another."""
    bits = np.uint64(1) << np.arange(len(differs), dtype=np.uint64)
    clauses = (differs * bits[:, None]).sum(axis=0)
    shortest: list[np.uint64] = []
    while len(clauses) and len(shortest) < _CLAUSES_A_ROUND:
        shortest.append(clause := clauses[np.bitwise_count(clauses).argmin()])
        clauses = clauses[clauses & clause != clause]
    return shortest


def _meet(candidates: Ints, clauses: Ints) -> Ints:
    """Grow each candidate that misses the last clause by one attribute of it, if still minimal."""
    misses = candidates & clauses[-1] == 0
    missing, parts = candidates[misses], [candidates[~misses]]
    bits = np.array([1 << at for at in _positions(int(clauses[-1]))], np.uint64)
    for candidate in missing:
        # A set is minimal when each member is alone in meeting some clause. So a newcomer must
        # not be in all the clauses that one member meets alone.
        met = clauses & candidate
        is_sole = np.bitwise_count(met) == 1
        order = met[is_sole].argsort()
        members, own = met[is_sole][order], clauses[is_sole][order]
        starts = np.flatnonzero(np.diff(members, prepend=np.uint64(0)))
        barred = np.bitwise_or.reduce(np.bitwise_and.reduceat(own, starts))
        parts.append(candidate | bits[bits & barred == 0])
    return np.concatenate(parts)
