"""α-classes: the connected components of the graph that joins α-similar values."""

from collections.abc import Iterable

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.grouping.proximity import BuiltIn, is_similar


def cell_ends(values: Floats, relation: BuiltIn, alpha: float) -> Floats:
    """The least and greatest value of each grid cell, sorted: all that the α-classes depend on.

    The ends of two chunks, joined and passed through again, are the ends of the whole.
    """
    values = np.unique(values[~np.isnan(values)])
    starts = cell_starts(values, relation, alpha)
    return values[np.union1d(starts, np.append(starts, len(values))[1:] - 1)]


def alpha_splits(values: Floats, relation: BuiltIn, alpha: float) -> Ints:
    """The positions in sorted, distinct values at which a new α-class begins.

    No n × n matrix is built: values further apart than two neighbours are less similar still, so
    the connected components are the runs of α-similar neighbours.
    """
    return np.flatnonzero(~is_similar(relation.distance(values[:-1], values[1:]), alpha)) + 1


def alpha_classes(distances: Floats, alpha: float) -> Ints:
    """Each value's α-class under any relation, numbered in order of first appearance."""
    similar = np.triu(is_similar(distances, alpha), 1)
    edges = ((x, y) for x, row in enumerate(similar) for y in np.flatnonzero(row).tolist())
    return _components(len(distances), edges)


def cell_starts(values: Floats, relation: BuiltIn, alpha: float) -> Ints:
    cells, signs = relation.grid(values, alpha), np.sign(values)
    starts = np.ones(len(values), bool)
    starts[1:] = (cells[1:] != cells[:-1]) | (signs[1:] != signs[:-1])
    return np.flatnonzero(starts)


def _components(n_nodes: int, edges: Iterable[tuple[int, int]]) -> Ints:
    import networkx

    graph = networkx.Graph()
    graph.add_edges_from(edges)
    first_member = np.arange(n_nodes)
    for component in networkx.connected_components(graph):
        first_member[list(component)] = min(component)
    return np.unique(first_member, return_inverse=True)[1]
