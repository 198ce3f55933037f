"""The noise-aware reduct: attributes that each say more about the decision than chance would."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rough.chance import MixedBlocks
from roughbayes.rough.partition import Partition
from roughbayes.rough.reducts import names_at
from roughbayes.system.system import OrderedSystem

MOST_ATTRIBUTES_FOR_GROUPS = {2: 2000, 3: 120, 4: 40}
"""Group size → the widest table in which groups that decide only jointly are looked for."""
_SAMPLE_CELLS = 2_000_000
_FEWEST_SAMPLE_ROWS = 20_000
_ROWS_TO_SCREEN = 5000


def noise_aware_reduct(system: OrderedSystem) -> list[str]:
    """Attributes that each tell more than chance beyond the others; the rest add nothing to them.

    An exact reduct must also separate rows whose labels are noise. This one adds the attribute
    with the strongest evidence, or failing that a group that matters only jointly, and drops any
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


def _best_addition(codes: Ints, labels: Ints, chosen: list[int]) -> list[int]:
    mixed = MixedBlocks(codes, labels, chosen)
    singles = {at: mixed.evidence([at]) for at in range(len(codes)) if at not in chosen}
    if not singles or not len(mixed.rows):
        return []
    best = max(singles, key=singles.__getitem__)
    if singles[best] > 0:
        return [best]
    for group in _promising_groups(mixed):
        newcomers = [at for at in group if at not in chosen]
        if len(newcomers) > 1 and mixed.evidence(newcomers) > 0:
            return newcomers
    return []


def _without_redundant(codes: Ints, labels: Ints, chosen: list[int]) -> list[int]:
    while chosen:
        others = {at: [other for other in chosen if other != at] for at in chosen}
        evidence = {at: MixedBlocks(codes, labels, others[at]).evidence([at]) for at in chosen}
        weakest = min(evidence, key=evidence.__getitem__)
        if evidence[weakest] > 0:
            break
        chosen = others[weakest]
    return chosen


def _promising_groups(mixed: MixedBlocks) -> Iterator[list[int]]:
    """For each size, the group on which rows that agree have the most alike residuals."""
    rows = mixed.rows[:_ROWS_TO_SCREEN]
    residuals = -mixed.shares[mixed.blocks.keys[: len(rows)]].astype(np.float32)
    residuals[np.arange(len(rows)), mixed.labels[: len(rows)]] += 1
    records = np.ascontiguousarray(mixed.codes[:, rows].T)
    n_attributes = len(mixed.codes)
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
