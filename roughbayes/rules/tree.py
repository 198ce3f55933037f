"""A pruned binary decision tree, given as rules: one for each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.inference import x_log_x
from roughbayes.rules.bittable import BitTable, Clause, Draft, Premise, narrowed
from roughbayes.rules.chance import beats_chance
from roughbayes.rules.pruning import length_price
from roughbayes.rules.rule import Rule
from roughbayes.rules.splits import Splits, can_split
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

_CLASSES_TO_SORT_BY = 3
_LEAF_SURCHARGE = 1.25  # each leaf restates the conditions above it
_PRICE_STEP = 1.1


@dataclass(eq=False)
class _Node:
    premise: Premise
    counts: Floats
    children: tuple[_Node, ...] = ()
    split_cost: float = 0
    errors: float = 0
    """Of the subtree, as last pruned."""
    n_bits: float = 0

    @property
    def draft(self) -> Draft:
        return Draft(self.premise, int(self.counts.argmax()))

    @property
    def stopped(self) -> Floats:
        """The rows that go to no child: all of a leaf's, else those unknown in the split."""
        return self.counts - sum(child.counts for child in self.children)


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    table = BitTable(system)
    if not can_split(table):
        return []
    nodes = _grow(table, settings.criterion)
    if not beats_chance(table, [node.draft for node in nodes[1:]]):
        return []
    price = 0.0
    for _ in range(3):  # the price depends on the errors, and they on the price
        _prune(nodes, price)
        price = _LEAF_SURCHARGE * length_price(table, nodes[0].errors)
    drafts = list(_drafts(nodes[0]))
    while settings.max_rules is not None and len(drafts) > settings.max_rules:
        # "Otherwise" can stand for the leaves of the commonest class.
        _prune(nodes, price)
        leaves = _drafts(nodes[0], leaves_only=True)
        drafts = [draft for draft in leaves if draft.outcome != table.commonest]
        price *= _PRICE_STEP
    return [table.rule(draft) for draft in drafts]


def _grow(table: BitTable, criterion: str) -> list[_Node]:
    """Every node, each before its children."""
    splits = Splits(table)
    prices, nodes = splits.generous_prices(), [_Node((), table.totals)]
    for node in nodes:
        is_mixed = np.count_nonzero(node.counts) > 1
        if is_mixed and (sides := _best_split(table, splits, prices, node, criterion)):
            premises = [narrowed(node.premise, side) for side in sides]
            node.children = tuple(_Node(p, table.by_class(table.cover(p))) for p in premises)
            node.split_cost = table.cost(sides[:1])
            nodes += node.children
    return nodes


def _best_split(
    table: BitTable, splits: Splits, prices: Floats, node: _Node, criterion: str
) -> tuple[Clause, Clause] | None:
    """The best by the criterion, of the splits that save their price in bits."""
    words, counts = splits.by_word(table.cover(node.premise))
    classes, firsts = np.unique(table.word_class[words], return_index=True)
    weighted = counts * table.word_weight[words, None]
    histograms = np.add.reduceat(weighted, firsts)
    shares = node.counts[classes] / node.counts.sum()
    orders = {}
    for at in np.argsort(-shares, kind="stable")[:_CLASSES_TO_SORT_BY]:
        hits = histograms[at]
        order = splits.order(np.array([hits, histograms.sum(axis=0) - hits]), shares[at])
        orders[order.tobytes()] = order

    best_gain, best = 0.0, None
    for order in orders.values():
        inside, outside = splits.inside(histograms, order), splits.outside(histograms, order)
        gains = _entropy(inside + outside) - _entropy(inside) - _entropy(outside) - prices
        if criterion == "gini":
            gains = (gains > 0) * (_gini(inside + outside) - _gini(inside) - _gini(outside))
        if gains.max() > best_gain:
            best_gain, best = float(gains.max()), splits.sides(int(gains.argmax()), order)
    return best


def _entropy(counts: Floats) -> Floats:
    """Impurity times rows, for counts of shape (classes, splits). So is `_gini`."""
    return x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0)


def _gini(counts: Floats) -> Floats:
    rows = counts.sum(axis=0)
    return rows - (counts**2).sum(axis=0) / np.maximum(rows, 1e-9)


def _prune(nodes: list[_Node], price: float) -> None:
    """Cost-complexity pruning: a subtree stays if the rows that it puts right pay for its bits."""
    for node in reversed(nodes):
        as_leaf = node.counts.sum() - node.counts.max()
        stopped = node.stopped
        node.errors = stopped.sum() - stopped[node.draft.outcome]
        node.errors += sum(child.errors for child in node.children)
        node.n_bits = node.split_cost + sum(child.n_bits for child in node.children)
        if node.errors + price * node.n_bits > as_leaf - 1e-9:
            node.children, node.errors, node.n_bits = (), float(as_leaf), 0


def _drafts(root: _Node, leaves_only: bool = False) -> Iterator[Draft]:
    """The leaves in order; after a branch's, its own rule if rows that stop there need one."""
    stack: list[Draft | tuple[_Node, int]] = [(root, root.draft.outcome)]
    while stack:
        if isinstance(top := stack.pop(), Draft):
            yield top
            continue
        node, fallback = top
        stopped, outcome = node.stopped, node.draft.outcome
        is_needed = stopped[outcome] == stopped.max() > stopped[fallback] + 1e-9
        if node.premise and (not node.children or (is_needed and not leaves_only)):
            stack.append(node.draft)
            fallback = outcome
        stack += [(child, fallback) for child in reversed(node.children)]
