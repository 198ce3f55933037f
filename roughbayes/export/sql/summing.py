"""`Network.summed_out` as stages of a query, which pass messages from the leaves up.

Known attributes cut the tree, so only unknown ones cost anything, and an unknown leaf sums to 1.
For an unknown attribute 3, `b3` is the log-evidence from below it by (level, class), `top3` the
greatest of that by class, and `m3` the sum over its levels by (parent's level, class).
"""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.errors import LimitError
from roughbayes.export.sql.dialect import Dialect, Stage, add_up
from roughbayes.scoring.summing import Network

MOST_NETWORK_DEPTH = 100


def sum_out(network: Network, sql: Dialect) -> tuple[list[Stage], list[str]]:
    """From `code0`, `code1`, …: the stages, and what they add to the score of class `k`."""
    heights = [0] * len(network.likelihoods)
    children: dict[int, list[int]] = {}
    for parent, child in reversed(network.arcs):
        heights[parent] = max(heights[parent], heights[child] + 1)
        children.setdefault(parent, []).append(child)
    if max(heights) > MOST_NETWORK_DEPTH:
        raise LimitError(
            f"The network has a chain of {max(heights)} arcs; the limit in SQL is "
            f"{MOST_NETWORK_DEPTH}. Fit the model on fewer columns, or with another `bayes`."
        )
    tree = _Tree(network, {child: parent for parent, child in network.arcs}, children, sql)
    stages: list[Stage] = [{} for _ in range(3 * max(heights))]
    for at in children:
        beliefs, tops, messages = stages[3 * heights[at] - 3 : 3 * heights[at]]
        beliefs[f"b{at}"] = tree.if_unknown(at, tree.belief(at))
        tops[f"top{at}"] = tree.if_unknown(at, tree.top(at))
        messages[f"m{at}"] = tree.if_unknown(at, tree.message(at))
    return stages, [tree.if_unknown(at, tree.addend(at), "0") for at in children]


@dataclass(frozen=True, eq=False)
class _Tree:
    network: Network
    parents: dict[int, int]
    children: dict[int, list[int]]
    sql: Dialect

    @property
    def n_classes(self) -> int:
        return self.network.likelihoods[0].shape[1]

    def n_levels(self, at: int) -> int:
        """Also the code for unknown."""
        return len(self.network.likelihoods[at])

    def conditional(self, child: int) -> Floats:
        return self.network.conditionals[self.network.arcs.index((self.parents[child], child))]

    def if_unknown(self, at: int, value: str, otherwise: str = "NULL") -> str:
        return f"CASE code{at} WHEN {self.n_levels(at)} THEN {value} ELSE {otherwise} END"

    def belief(self, at: int) -> str:
        sql, size, i = self.sql, self.n_levels(at) * self.n_classes, self.sql.variable("i")
        parts = []
        for child in self.children[at]:
            ratio = np.log(self.conditional(child) / self.network.likelihoods[child])
            known = sql.lookup(ratio.transpose(1, 0, 2), f"code{child} * {size} + {i}")
            unknown = sql.element(f"m{child}", i) if child in self.children else "0"
            parts.append(self.if_unknown(child, unknown, known))
        return sql.array_over("i", size, add_up(parts))

    def top(self, at: int) -> str:
        sql, (j, k) = self.sql, map(self.sql.variable, "jk")
        belief = sql.element(f"b{at}", f"{j} * {self.n_classes} + {k}")
        top = sql.total_over("max", "j", self.n_levels(at), belief)
        return sql.array_over("k", self.n_classes, top)

    def message(self, at: int) -> str:
        sql, (i, j), parent = self.sql, map(self.sql.variable, "ij"), self.parents.get(at)
        table = self.network.likelihoods[at][None] if parent is None else self.conditional(at)
        size, own_class = len(table) * self.n_classes, f"{i} % {self.n_classes}"
        top = sql.element(f"top{at}", own_class)
        belief = sql.element(f"b{at}", f"{j} * {self.n_classes} + {own_class}")
        chance = sql.lookup(np.log(table).transpose(1, 0, 2), f"{j} * {size} + {i}")
        total = sql.total_over(
            "sum", "j", self.n_levels(at), sql.exp(f"{chance} + {belief} - {top}")
        )
        message = f"{top} + ln({total})"
        if parent is not None:
            is_needed = f"code{parent} IN ({sql.quotient(i, self.n_classes)}, {len(table)})"
            message = f"CASE WHEN {is_needed} THEN {message} ELSE 0 END"
        return sql.array_over("i", size, message)

    def addend(self, at: int) -> str:
        """A message counts at a root or a known parent. An unknown parent passes it on."""
        k, parent = self.sql.variable("k"), self.parents.get(at)
        if parent is None:
            return self.sql.element(f"m{at}", k)
        message = self.sql.element(f"m{at}", f"code{parent} * {self.n_classes} + {k}")
        return self.if_unknown(parent, "0", message)
