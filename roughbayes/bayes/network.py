"""The tree-augmented network (Friedman, Geiger and Goldszmidt, 1997): arcs between attributes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.bayes.evidence import arc_likelihood, level_likelihood
from roughbayes.bayes.terms import Term
from roughbayes.system.system import OrderedSystem

_MOST_ARC_COUNTS = 2_000_000
_MESSAGE_CELLS = 2_000_000
_PAIR_ROWS = 1_000_000_000


def choose_arcs(system: OrderedSystem) -> list[Term]:
    """The maximum spanning tree of conditional mutual information, as (parent, child) terms.

    Parents come before their children.
    """
    import networkx

    n_attributes = len(system.attributes)
    system = system.take(slice(max(_PAIR_ROWS // max(n_attributes, 1) ** 2, 500)))
    graph = networkx.empty_graph(n_attributes)
    for pair in combinations(range(n_attributes), 2):
        shape = [system.attributes[at].n_levels for at in pair]
        if 1 not in shape and shape[0] * shape[1] * system.n_decisions <= _MOST_ARC_COUNTS:
            cells = system.codes[pair[0]].astype(np.intp) * (shape[1] + 1) + system.codes[pair[1]]
            counts = system.count(cells, (shape[0] + 1) * (shape[1] + 1))
            known = counts.reshape(shape[0] + 1, shape[1] + 1, -1)[:-1, :-1]
            graph.add_edge(*pair, weight=round(_conditional_information(known) / len(system), 12))
    tree = networkx.maximum_spanning_tree(graph)
    roots = sorted(map(min, networkx.connected_components(tree)))
    arcs = (arc for root in roots for arc in networkx.bfs_edges(tree, root))
    return [Term.on_levels("arc", system.scheme, *arc) for arc in arcs]


def _conditional_information(counts: Floats) -> float:
    """Rows × I(first; second | class)."""
    independent = counts.sum(axis=1, keepdims=True) * counts.sum(axis=0)
    seen = counts > 0
    return float(
        counts[seen] @ np.log((counts * counts.sum(axis=(0, 1)))[seen] / independent[seen])
    )


@dataclass(frozen=True, eq=False)
class Network:
    likelihoods: tuple[Floats, ...]
    """For each attribute, P(level | class) as (level, class)."""
    arcs: dict[tuple[int, int], Floats]
    """(parent, child) → P(child | parent, class) as (parent, child, class). Parents come first."""

    @classmethod
    def of(
        cls, terms: Sequence[Term], counts: Sequence[Floats], m: float | None
    ) -> "Network | None":
        if not any(term.kind == "arc" for term in terms):
            return None
        counted = list(zip(terms, counts, strict=True))
        alone = tuple(level_likelihood(own, m) for term, own in counted if term.kind == "attribute")
        arcs = {
            (parent, child): arc_likelihood(own.reshape(*term.shape, -1), alone[child], m)
            for term, own in counted
            if term.kind == "arc"
            for parent, child in [term.positions]
        }
        return cls(alone, arcs)

    def arc_evidence(self, term: Term) -> Floats:
        """log P(child | parent, class) / P(child | class), as (cells, classes)."""
        parent, child = term.positions
        return np.log(self.arcs[parent, child] / self.likelihoods[child]).reshape(term.n_cells, -1)

    def summed_out(self, codes: Ints) -> Floats:
        """Shape (rows, classes): what summing over unknown attributes adds to the other terms."""
        unknown = np.array([[len(likelihood)] for likelihood in self.likelihoods])
        partial = np.flatnonzero((codes == unknown).any(axis=0))
        extra = np.zeros((codes.shape[1], self.likelihoods[0].shape[1]))
        step = max(_MESSAGE_CELLS // sum(likelihood.size for likelihood in self.likelihoods), 1)
        for start in range(0, len(partial), step):
            rows = partial[start : start + step]
            extra[rows] = self._log_expected_ratio(codes[:, rows])
        return extra

    def _log_expected_ratio(self, codes: Ints) -> Floats:
        """log P(known | class), less what the attribute terms and the known arcs already say."""
        # Each belief is (class, row, level): the evidence below an attribute, at each level.
        informed = []
        beliefs, total = [], np.zeros((codes.shape[1], self.likelihoods[0].shape[1]))
        for own, likelihood in zip(codes, self.likelihoods, strict=True):
            known = own < len(likelihood)
            informed.append(known.any())
            own = own if informed[-1] else own[:1]
            possible = (own[:, None] == np.arange(len(likelihood))) | (own == len(likelihood))[
                :, None
            ]
            beliefs.append(possible[None].astype(float))
            total[known] -= np.log(likelihood[own[known[: len(own)]]])
        for (parent, child), table in reversed(self.arcs.items()):
            if not informed[child]:
                continue  # nothing at or below it is known in any row, so it sums to 1
            informed[parent] = True
            belief = beliefs[parent] * (beliefs[child] @ table.transpose(2, 1, 0))
            peak = belief.max(axis=2, keepdims=True)
            beliefs[parent] = belief / peak
            both = (codes[parent] < table.shape[0]) & (codes[child] < table.shape[1])
            ratio = table / self.likelihoods[child]
            total += np.log(peak[..., 0].T)
            total[both] -= np.log(ratio[codes[parent, both], codes[child, both]])
        for root in set(range(len(beliefs))).difference(child for _, child in self.arcs):
            total += np.log((beliefs[root] * self.likelihoods[root].T[:, None]).sum(axis=2)).T
        return total
