"""The noise-aware reduct: attributes that each say more about the decision than chance would."""

from collections.abc import Iterator
from itertools import combinations
from math import log

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.classes.system import OrderedSystem
from roughbayes.rough.partition import Partition
from roughbayes.rough.reducts import names_at

MOST_ATTRIBUTES_FOR_GROUPS = {2: 2000, 3: 120, 4: 40}
"""Group size → the widest table in which groups that decide only jointly are looked for."""
_ODDS = 50  # needed against "no effect", after allowing for the number of sets tried
_CONCENTRATIONS = np.array([[0.5], [4], [32], [256]])
_SAMPLE_CELLS = 2_000_000
_FEWEST_SAMPLE_ROWS = 20_000
_ROWS_TO_SCREEN = 5000


def noise_aware_reduct(system: OrderedSystem) -> list[str]:
    """Attributes that each tell more than chance beyond the others; the rest add nothing to them.

    An exact reduct must also separate rows whose labels are noise. This one adds the attribute
    with the best Bayes factor, or failing that a group that matters only jointly, and drops any
    that the others have made redundant. It is empty when nothing beats chance.
    """
    if not system.attributes:
        return []
    rows = _sample(system)
    codes, labels = system.codes.take(rows, axis=1), system.decisions[rows].astype(np.intp)
    chosen: list[int] = []
    tried: list[set[int]] = []
    while set(chosen) not in tried:
        tried.append(set(chosen))
        while group := _best_addition(codes, labels, chosen):
            chosen += group
        before = len(chosen)
        chosen = _without_redundant(codes, labels, chosen)
        if len(chosen) == before:
            break
    return names_at(system, chosen)


def _sample(system: OrderedSystem) -> Ints:
    """Rows in a seeded order that depends on their content alone. Only big classes are thinned."""
    by_content = (
        Partition.whole(len(system)).split([system.decisions, *system.codes]).keys.argsort()
    )
    sizes = np.bincount(system.decisions)
    room = max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // len(system.attributes))
    rising = np.sort(sizes)
    cap = ((room - rising.cumsum() + rising) // np.arange(len(sizes), 0, -1)).max()
    random = np.random.default_rng(0)
    classes = np.split(by_content, sizes.cumsum()[:-1])
    kept = [random.choice(rows, min(cap, len(rows)), replace=False) for rows in classes]
    return random.permutation(np.concatenate(kept))


class _Blocks:
    """The blocks of some attributes, and the evidence for splitting them further."""

    def __init__(self, codes: Ints, labels: Ints, given: list[int]) -> None:
        blocks = Partition.whole(len(labels)).split(codes[given]).numbered()
        self.codes, self.n_labels = codes, int(labels.max()) + 1
        self.keys, self.rows = blocks.keys, np.flatnonzero(blocks.mixed(labels))
        self.labels = labels[self.rows]
        self.open = Partition(blocks.keys[self.rows], blocks.size).numbered()
        cells = self.open.split([self.labels]).numbered().keys
        self.shares = np.bincount(cells)[cells] / np.bincount(self.open.keys)[self.open.keys]

    def evidence(self, group: list[int]) -> float:
        """The log Bayes factor for the group, less the bar that it has to clear.

        Either each part of a block has the block's own class shares, or it draws its shares from
        a Dirichlet centred on them. Pure blocks and parts of one row favour neither.
        """
        from scipy.special import gammaln

        parts = self.open.split(self.codes[at][self.rows] for at in group).numbered()
        cells = Partition(parts.keys * self.n_labels + self.labels, parts.size * self.n_labels)
        cells = cells.numbered()
        counts, sizes = np.bincount(cells.keys), np.bincount(parts.keys)
        shares = np.empty(cells.size)
        shares[cells.keys] = self.shares

        def log_excess(prior: Floats, n: Ints) -> Floats:
            """log [prior (prior + 1) … (prior + n − 1) / priorⁿ], which is 0 for n = 1."""
            return gammaln(prior + n) - gammaln(prior) - n * np.log(prior)

        agreement = log_excess(_CONCENTRATIONS * shares[counts > 1], counts[counts > 1]).sum(axis=1)
        distinct, repeats = np.unique(sizes, return_counts=True)
        factors = agreement - (log_excess(_CONCENTRATIONS, distinct) * repeats).sum(axis=1)
        return round(float(factors.max()) - len(group) * log(len(self.codes)) - log(_ODDS), 6)


def _best_addition(codes: Ints, labels: Ints, chosen: list[int]) -> list[int]:
    blocks = _Blocks(codes, labels, chosen)
    singles = {at: blocks.evidence([at]) for at in range(len(codes)) if at not in chosen}
    if not singles or not len(blocks.rows):
        return []
    best = max(singles, key=singles.__getitem__)
    if singles[best] > 0:
        return [best]
    for group in _promising_groups(blocks):
        newcomers = [at for at in group if at not in chosen]
        if len(newcomers) > 1 and blocks.evidence(newcomers) > 0:
            return newcomers
    return []


def _without_redundant(codes: Ints, labels: Ints, chosen: list[int]) -> list[int]:
    while chosen:
        others = {at: [other for other in chosen if other != at] for at in chosen}
        evidence = {at: _Blocks(codes, labels, others[at]).evidence([at]) for at in chosen}
        weakest = min(evidence, key=evidence.__getitem__)
        if evidence[weakest] > 0:
            break
        chosen = others[weakest]
    return chosen


def _promising_groups(blocks: _Blocks) -> Iterator[list[int]]:
    """For each size, the group on which rows that agree have the most alike residuals."""
    rows = blocks.rows[:_ROWS_TO_SCREEN]
    keys, n_labels = blocks.open.keys, blocks.n_labels
    screened, block_of = np.unique(keys[: len(rows)], return_inverse=True)
    is_screened = np.isin(keys, screened)
    shares = np.zeros((len(screened), n_labels), np.float32)
    cells = screened.searchsorted(keys[is_screened]), blocks.labels[is_screened]
    shares[cells] = blocks.shares[is_screened]
    residuals = -shares[block_of]
    residuals[np.arange(len(rows)), blocks.labels[: len(rows)]] += 1
    records = np.ascontiguousarray(blocks.codes[:, rows].T)
    n_attributes = len(blocks.codes)
    for size, widest in MOST_ATTRIBUTES_FOR_GROUPS.items():
        if size <= n_attributes <= widest:
            heads = combinations(range(n_attributes - 2), size - 2)
            yield max(_best_completion(records, residuals, list(head)) for head in heads)[1]


def _best_completion(records: Ints, residuals: Floats, head: list[int]) -> tuple[float, list[int]]:
    """The two later attributes that best complete `head`, with their z-score.

    Sorting by `head` pairs each row with a neighbour that agrees on it. One matrix product then
    adds up the pairs' likeness for every two further attributes on which they agree.
    """
    first = head[-1] + 1 if head else 0
    order = np.lexsort(records[:, head].T) if head else np.arange(len(records))
    records, residuals = records.take(order, axis=0), residuals.take(order, axis=0)
    agree = records[1:] == records[:-1]
    likeness = np.einsum("ij,ij->i", residuals[1:], residuals[:-1]) * agree[:, head].all(axis=1)
    later = agree[:, first:].astype(np.float32)
    weighted = later * likeness[:, None]
    scores = (weighted.T @ later) / np.sqrt(weighted.T @ weighted + 1e-9)
    np.fill_diagonal(scores, -np.inf)
    one, other = divmod(int(scores.argmax()), len(scores))
    return float(scores[one, other]), [*head, first + one, first + other]
