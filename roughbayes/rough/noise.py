"""The noise-aware reduct: attributes that each say more about the decision than chance would."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rough.characteristic import counted, likeness
from roughbayes.rough.incomplete import Incomplete
from roughbayes.rough.mixed_blocks import MixedBlocks
from roughbayes.rough.partition import Partition
from roughbayes.rough.reducts import names_at
from roughbayes.rough.relation import FIRST
from roughbayes.system.system import OrderedSystem

MOST_ATTRIBUTES_FOR_GROUPS = {2: 2000, 3: 120, 4: 40}
"""Group size → the widest table in which groups that decide only jointly are looked for."""
_SAMPLE_CELLS = 2_000_000
_FEWEST_SAMPLE_ROWS = 20_000
_ROWS_TO_SCREEN = 5000


def noise_aware_reduct(system: OrderedSystem, *, incomplete: Incomplete = None) -> list[str]:
    """Attributes that each tell more than chance beyond the others; the rest add nothing to them.

    An exact reduct must also separate rows whose labels are noise. This one adds the attribute
    with the strongest evidence, or failing that a group that matters only jointly, and drops any
    that the others have made redundant. It is empty when nothing beats chance. The tests are a
    Dirichlet Bayes factor and the statistic of Mantel and Haenszel (1959).

    Args:
        system: The table. A row of weight w is evidence as w rows would be.
        incomplete: As in `approximate`. Unless it is a `value`, a blank is no evidence.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": list("hl") * 30, "hair": list("abc") * 20})
    >>> noise_aware_reduct(rb.ordered_system(table.assign(flu=list("yn") * 30), "flu"))
    ['fever']
    """
    if not system.attributes:
        return []
    system = counted(system)
    levels = likeness(system, None, incomplete).levels
    rows = _sample(levels, system.decisions, system.weights)
    codes, labels = _filled(levels.take(rows, axis=1)), system.decisions[rows].astype(np.intp)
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


def _sample(levels: Ints, decisions: Ints, weights: Floats | None) -> Ints:
    """Rows in a seeded order that depends on their content alone. Only big classes are thinned.

    A row may come as often as its weight says.
    """
    keys = Partition.whole(len(decisions)).split([decisions, *levels]).keys
    by_content = keys.argsort()
    weights = np.ones(len(keys)) if weights is None else weights / min(float(weights.mean()), 1)
    ends = weights[by_content].cumsum().round()
    class_ends = np.append(0, ends)[np.bincount(decisions).cumsum()].astype(np.int64)
    sizes = np.diff(class_ends, prepend=0)
    room = max(_FEWEST_SAMPLE_ROWS, _SAMPLE_CELLS // len(levels))
    rising = np.sort(sizes)
    cap = ((room - rising.cumsum() + rising) // np.arange(len(sizes), 0, -1)).max()
    random = np.random.default_rng(0)
    kept = [
        end - size + random.choice(size, min(cap, size), replace=False)
        for end, size in zip(class_ends, sizes, strict=True)
    ]
    return random.permutation(by_content[ends.searchsorted(np.concatenate(kept), "right")])


def _filled(levels: Ints) -> Ints:
    """Codes in which each blank has another row's value, by lot, and so tells nothing."""
    random = np.random.default_rng(0)
    for own in levels:
        if (is_blank := own < FIRST).any():
            known = own[~is_blank]
            own[is_blank] = random.choice(known, is_blank.sum()) if len(known) else FIRST
    return levels - FIRST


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
