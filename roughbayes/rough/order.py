"""Rows in order: who is ahead of whom, the layers, and the Hasse diagram.

One row dominates another when it is at least as good on every attribute, and better on one.
Numbers are compared as they are, unless the spec gives their classes. A blank is below every
value, and nominal levels compare only with themselves.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.columns.column import NO_DECISION
from roughbayes.errors import LimitError, TableError
from roughbayes.rough.approximation import row_mask
from roughbayes.rough.characteristic import counted
from roughbayes.rough.cones import MOST_COMPARISONS, how_to_order, upward_cones
from roughbayes.rough.partition import Names, Partition
from roughbayes.rough.relation import SLICE_ROWS, Relation, check_size, lowest_bits
from roughbayes.system.bitset import unpack
from roughbayes.system.system import OrderedSystem

if TYPE_CHECKING:
    import networkx as nx

MOST_DIAGRAM_NODES = 2000


def ranked_ahead(system: OrderedSystem, row: Hashable, attributes: Names = None) -> pd.Index:
    """The rows that are strictly ahead of `row` on each of `attributes` (default: the ordered).

    This is the order of "Prediction of Missing Associations Using Rough Computing and Bayesian
    Classification" (2012).

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"speed": [1.5, 2.5, 2.5, 3.5], "range": [4.5, 4.5, 6.5, 5.5]})
    >>> list(ranked_ahead(rb.ordered_system(table, decision=False), 0))
    [2, 3]
    """
    system = criteria(system)
    if attributes is None:
        attributes = [attribute.name for attribute in system.attributes if attribute.is_ordered]
    chosen = [system.attributes[at] for at in system.scheme.positions(attributes)]
    if nominal := [attribute.name for attribute in chosen if not attribute.is_ordered]:
        raise TableError(f"{nominal[0]!r} has no order. {how_to_order(nominal[0])}")
    levels = _cones(system, [attribute.name for attribute in chosen]).levels
    return system.index[(levels > levels[:, _one_row(system, row)]).all(axis=0) & bool(chosen)]


def dominating(system: OrderedSystem, row: Hashable, attributes: Names = None) -> pd.Index:
    """The rows that are as good as `row` on all `attributes`, and better on one (Pareto).

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"speed": [1.5, 2.5, 2.5, 3.5], "range": [4.5, 4.5, 6.5, 5.5]})
    >>> list(dominating(rb.ordered_system(table, decision=False), 0))
    [1, 2, 3]
    """
    system = criteria(system)
    cones, own = _cones(system, attributes), _one_row(system, row)
    is_as_good = ~cones.separates(own, np.arange(len(system))).any(axis=0)
    return system.index[is_as_good & (cones.levels != cones.levels[:, own]).any(axis=0)]


def rank(system: OrderedSystem, attributes: Names = None) -> pd.Series:
    """Each row's layer: 1 where no row dominates it, 2 where only layer 1 does, and so on.

    These are the Pareto fronts over `attributes`. The default is every column but a decision
    that was named.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"speed": [1.5, 2.5, 2.5, 3.5], "range": [4.5, 4.5, 6.5, 5.5]})
    >>> rank(rb.ordered_system(table, decision=False)).tolist()
    [3, 2, 1, 1]
    """
    system = criteria(system)
    profiles, profile_of = _profiles(system, attributes)
    check_size("Ranking", len(profiles), len(profiles.levels), MOST_COMPARISONS)
    return pd.Series(_layers(profiles)[profile_of], system.index, name="layer")


def hasse_diagram(system: OrderedSystem, attributes: Names = None) -> nx.DiGraph:
    """An edge from each row to those that it dominates on `attributes` with no row in between.

    Rows that tie on every attribute share a node: the first one's label, or its position if the
    table's labels repeat. A node's data are its `rows` (labels) and its `layer`.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"speed": [1.5, 2.5, 2.5, 3.5], "range": [4.5, 4.5, 6.5, 5.5]})
    >>> sorted(hasse_diagram(rb.ordered_system(table, decision=False)).edges)
    [(1, 0), (2, 1), (3, 1)]
    """
    import networkx as nx

    system = criteria(system)
    profiles, profile_of = _profiles(system, attributes)
    if (n_nodes := len(profiles)) > MOST_DIAGRAM_NODES:
        raise LimitError(
            f"A Hasse diagram has up to {MOST_DIAGRAM_NODES:,} distinct rows, and there are "
            f"{n_nodes:,}. Use fewer attributes, or a grouping; `rank` gives the layers."
        )
    members = Partition(profile_of, n_nodes).members()
    names = system.index if system.index.is_unique else pd.RangeIndex(len(system))
    nodes = names[[rows[0] for rows in members]].tolist()
    graph = nx.DiGraph()
    for node, rows, layer in zip(nodes, members, _layers(profiles).tolist(), strict=True):
        graph.add_node(node, rows=tuple(system.index[rows].tolist()), layer=layer)
    everyone = np.arange(n_nodes)
    below = np.tril(unpack(profiles.bits(everyone, everyone), n_nodes), -1).astype(np.float32)
    # The relation is transitive, so an edge is implied exactly when a two-step path exists.
    worse, better = np.nonzero((below > 0) & (below @ below == 0))
    graph.add_edges_from((nodes[a], nodes[b]) for a, b in zip(better, worse, strict=True))
    return graph


def criteria(system: OrderedSystem) -> OrderedSystem:
    """The system to rank on. A last column that nobody named as the decision is one more."""
    system, decision = counted(system), system.scheme.decision
    if not system.has_guessed_decision or decision.column == NO_DECISION:
        return system
    scheme = replace(system.scheme, attributes=(*system.attributes, decision))
    own = system.decisions if system.numbers is None else system.numbers
    return replace(
        system,
        scheme=scheme,
        codes=np.vstack([system.codes, system.decisions]).astype(scheme.code_type),
        values=None if system.values is None else (*system.values, own),
        has_guessed_decision=False,
    )


def _cones(system: OrderedSystem, attributes: Names) -> Relation:
    """A blank that stood for any value would be above and below a row at once: no order."""
    return upward_cones(system, attributes, "lost")


def _one_row(system: OrderedSystem, row: Hashable) -> Ints:
    rows = np.flatnonzero(row_mask(system, [row]))
    if len(rows) > 1:
        raise TableError(f"{len(rows):,} rows have the label {row!r}.")
    return rows


def _profiles(system: OrderedSystem, attributes: Names) -> tuple[Relation, Ints]:
    """The distinct rows, each after all that dominate it; and which one each row is."""
    cones = _cones(system, attributes)
    blocks = Partition.whole(len(system)).split(cones.levels).numbered()
    return cones.take(blocks.representatives()[::-1]), blocks.size - 1 - blocks.keys


def _layers(profiles: Relation) -> Ints:
    everyone, layers = np.arange(len(profiles)), np.ones(len(profiles), np.intp)
    for start in range(0, len(profiles), SLICE_ROWS):
        rows, later = np.split(everyone[start:], [SLICE_ROWS])
        own = layers[start : start + SLICE_ROWS]
        above = unpack(profiles.bits(rows, rows), len(rows))
        for at in range(len(rows)):
            own[at] = max(own[at], own[:at][above[at, :at]].max(initial=0) + 1)
        # With the deepest rows first, a cone's first bit is the deepest row in it.
        deepest = rows[np.argsort(-own)]
        cones = profiles.bits(later, deepest)
        reached = np.flatnonzero(cones.any(axis=1))
        words = (cones[reached] != 0).argmax(axis=1)
        depths = layers[deepest[64 * words + lowest_bits(cones[reached, words])]]
        rows, deeper = later[reached], depths + 1
        layers[rows] = layers[rows].clip(deeper)
    return layers
