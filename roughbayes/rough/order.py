"""Rows in order: who is ahead of whom, the layers, and the Hasse diagram.

One row dominates another when it is at least as good on every attribute, and better on one.
A blank is below every value, and nominal levels compare only with themselves.
"""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.errors import LimitError, TableError
from roughbayes.rough.approximation import row_mask
from roughbayes.rough.cones import check_size, cone_bits, merits, slices, unpack
from roughbayes.rough.partition import Names, Partition
from roughbayes.system.system import OrderedSystem

if TYPE_CHECKING:
    import networkx as nx

MOST_DIAGRAM_NODES = 2000


def ranked_ahead(system: OrderedSystem, row: Hashable, attributes: Names = None) -> pd.Index:
    """The rows that are strictly ahead of `row` on each of `attributes` (default: the ordered)."""
    if attributes is None:
        attributes = [attribute.name for attribute in system.attributes if attribute.is_ordered]
    chosen = [system.attributes[at] for at in system.scheme.positions(attributes)]
    if nominal := [attribute.name for attribute in chosen if not attribute.is_ordered]:
        raise TableError(f"{nominal[0]!r} has no order. {how_to_order(nominal[0])}")
    table = merits(system, [attribute.name for attribute in chosen])
    return system.index[(table > _merits_of(system, table, row)).all(axis=0)]


def dominating(system: OrderedSystem, row: Hashable, attributes: Names = None) -> pd.Index:
    """The rows that dominate `row`."""
    table = merits(system, attributes)
    own = _merits_of(system, table, row)
    return system.index[(table >= own).all(axis=0) & (table > own).any(axis=0)]


def rank(system: OrderedSystem, attributes: Names = None) -> pd.Series:
    """Each row's layer: 1 where no row dominates it, 2 where only layer 1 does, and so on."""
    profiles, profile_of = _profiles(system, attributes)
    check_size("Ranking", profiles.shape[1], len(system.scheme.positions(attributes)))
    return pd.Series(_layers(profiles)[profile_of], system.index, name="layer")


def hasse_diagram(system: OrderedSystem, attributes: Names = None) -> "nx.DiGraph":
    """An edge from each row to those that it dominates with no row in between.

    Rows that tie on every attribute share a node: the first one's label, or its position if the
    table's labels repeat. A node's data are its `rows` (labels) and its `layer`.
    """
    import networkx as nx

    profiles, profile_of = _profiles(system, attributes)
    if (n_nodes := profiles.shape[1]) > MOST_DIAGRAM_NODES:
        raise LimitError(
            f"A Hasse diagram has up to {MOST_DIAGRAM_NODES:,} distinct rows, and there are "
            f"{n_nodes:,}. Use fewer attributes or coarser classes; `rank` gives the layers."
        )
    members = Partition(profile_of, n_nodes).members()
    names = system.index if system.index.is_unique else pd.RangeIndex(len(system))
    nodes = names[[rows[0] for rows in members]].tolist()
    graph = nx.DiGraph()
    for node, rows, layer in zip(nodes, members, _layers(profiles).tolist(), strict=True):
        graph.add_node(node, rows=tuple(system.index[rows].tolist()), layer=layer)
    below = np.tril(unpack(cone_bits(profiles, profiles), n_nodes), -1).astype(np.float32)
    # The relation is transitive, so an edge is implied exactly when a two-step path exists.
    worse, better = np.nonzero((below > 0) & (below @ below == 0))
    graph.add_edges_from((nodes[a], nodes[b]) for a, b in zip(better, worse, strict=True))
    return graph


def how_to_order(name: str) -> str:
    return (
        f'List its levels from lowest to highest in the spec, as order = ["…", "…"] under '
        f'[columns."{name}"], or make it an ordered categorical.'
    )


def _merits_of(system: OrderedSystem, table: Ints, row: Hashable) -> Ints:
    is_row = row_mask(system, [row])
    if is_row.sum() > 1:
        raise TableError(f"{is_row.sum():,} rows have the label {row!r}.")
    return table[:, is_row]


def _profiles(system: OrderedSystem, attributes: Names) -> tuple[Ints, Ints]:
    """The distinct rows' merits, each after all that dominate it; and which one each row has."""
    table = merits(system, attributes)
    blocks = Partition.whole(len(system)).split(table).numbered()
    return table.take(blocks.representatives()[::-1], axis=1), blocks.size - 1 - blocks.keys


def _layers(profiles: Ints) -> Ints:
    layers = np.ones(profiles.shape[1], np.intp)
    for rows in slices(np.arange(len(layers))):
        own, later = layers[rows[0] : rows[-1] + 1], layers[rows[-1] + 1 :]
        above = unpack(cone_bits(profiles[:, rows], profiles[:, rows]), len(rows))
        for at in range(len(rows)):
            own[at] = max(own[at], own[:at][above[at, :at]].max(initial=0) + 1)
        if len(later):
            # With the deepest rows first, a cone's first bit is the deepest row in it.
            deepest = rows[np.argsort(-own)]
            cones = cone_bits(profiles[:, rows[-1] + 1 :], profiles[:, deepest])
            reached = np.flatnonzero(cones.any(axis=1))
            depths = layers[deepest[_first_bits(cones[reached])]]
            later[reached] = np.maximum(later[reached], depths + 1)
    return layers


def _first_bits(cones: Ints) -> Ints:
    words = (cones != 0).argmax(axis=1)
    word = cones[np.arange(len(cones)), words]
    return 64 * words + np.bitwise_count(~word & (word - 1))
