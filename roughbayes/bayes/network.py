"""The tree-augmented network (Friedman, Geiger and Goldszmidt, 1997): arcs between attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.naive import fit_naive, level_likelihood
from roughbayes.rules.precedence import by_content
from roughbayes.scoring.summing import Network
from roughbayes.scoring.tables import Fitted, Table
from roughbayes.system.system import OrderedSystem, Scheme

type Arc = tuple[int, int]
"""The positions of a parent and its child."""

_MOST_ARC_COUNTS = 2_000_000
_PAIR_ROWS = 1_000_000_000


def choose_arcs(system: OrderedSystem) -> list[Arc]:
    """The maximum spanning tree of conditional mutual information. Parents come first."""
    import networkx

    n_attributes = len(system.attributes)
    system, order = by_content(
        system.take(slice(max(_PAIR_ROWS // max(n_attributes, 1) ** 2, 500)))
    )
    graph = networkx.empty_graph(n_attributes)
    for pair in combinations(range(n_attributes), 2):
        shape = [system.attributes[at].n_levels for at in pair]
        if 1 not in shape and shape[0] * shape[1] * system.n_decisions <= _MOST_ARC_COUNTS:
            information = _conditional_information(count_arc(system, pair))
            graph.add_edge(*pair, weight=round(information / len(system), 12))
    tree = networkx.maximum_spanning_tree(graph)
    roots = sorted(map(min, networkx.connected_components(tree)))
    return [(order[a], order[b]) for root in roots for a, b in networkx.bfs_edges(tree, root)]


def count_arc(system: OrderedSystem, arc: Arc) -> Floats:
    """The rows that know both ends, as (parent's levels, child's levels, classes)."""
    n_above, n_below = (system.attributes[at].unknown + 1 for at in arc)
    cells = system.codes[arc[0]].astype(np.intp) * n_below + system.codes[arc[1]]
    return system.count(cells, n_above * n_below).reshape(n_above, n_below, -1)[:-1, :-1]


def fit_network(
    scheme: Scheme,
    counts: Sequence[Floats],
    arcs: Mapping[Arc, Floats],
    prior: Floats,
    m: float | None,
) -> Fitted:
    """Naive Bayes, and for each arc a table of log P(child | parent, class) / P(child | class).

    `counts` are as for `fit_naive`, and `arcs` has what `count_arc` gives.
    """
    naive = fit_naive(scheme, counts, prior, m)
    if not arcs:
        return naive
    likelihoods = tuple(level_likelihood(own, m) for own in counts)
    tables, conditionals = list(naive.tables), []
    for (parent, child), own in arcs.items():
        alone = likelihoods[child]
        strength = m or len(alone)  # with which it is shrunk to P(child | class)
        conditionals.append((own + strength * alone) / (own.sum(axis=1, keepdims=True) + strength))
        axes = naive.rulers[parent].codes, naive.rulers[child].codes
        tables.append(Table((parent, child), axes, with_unknown(np.log(conditionals[-1] / alone))))
    return replace(
        naive,
        tables=tuple(tables),
        bands=(replace(naive.bands[0], weights=np.ones(len(tables))),),
        network=Network(likelihoods, tuple(arcs), tuple(conditionals)),
    )


def with_unknown(grid: Floats) -> Floats:
    """A grid whose last axis is the classes, as (cells, classes), with zeros for unknown values."""
    return np.pad(grid, [(0, 1)] * (grid.ndim - 1) + [(0, 0)]).reshape(-1, grid.shape[-1])


def _conditional_information(counts: Floats) -> float:
    """Rows × I(first; second | class)."""
    independent = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0)
    seen = counts > 0
    return float(
        counts[seen] @ np.log((counts * counts.sum(axis=(0, 1)))[seen] / independent[seen])
    )
