"""From a pool of rules to a short list in which the first rule that fires decides."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.rules.bittable import BitTable, Clause, Draft, Premise
from roughbayes.rules.chance import hedged_confidence
from roughbayes.system.bitset import Bits

_ROWS_PER_BIT = 0.7
_AMPLE_ROWS_OF_A_CLASS = 1500
_TIE_ROWS_PER_BIT = 0.03
# The noise is measured on the list itself, so the price rises as the list sheds its worst rules.
_STRICTNESS = (0, 0.5, 1, 1)


def length_price(table: BitTable, errors: float) -> float:
    """The rows that each bit of a rule's cost must put right.

    The more of the baseline's errors the rules leave, the noisier the table, and the likelier a
    small gain is luck. In a long table it may be real, but it is not worth a reader's time.
    """
    baseline_errors = float(table.totals.sum() - table.totals.max())
    least = float(table.class_weight[table.totals > 0].min())
    noise = min((errors + least) / baseline_errors, 1)
    rows_of_a_class = baseline_errors / (len(table.totals) - 1)  # the commonest aside
    return _ROWS_PER_BIT * noise * max(rows_of_a_class / _AMPLE_ROWS_OF_A_CLASS, 1)


def ranked(table: BitTable, drafts: Sequence[Draft]) -> list[Draft]:
    """The rules that hold on their own, surest first."""
    drafts = list(dict.fromkeys(drafts))
    counts = table.by_class(table.stack(drafts)[0])
    outcomes = np.array([draft.outcome for draft in drafts])
    hits, shares = counts[np.arange(len(drafts)), outcomes], table.totals / table.totals.sum()
    bits = np.array([table.cost(draft.premise) for draft in drafts])
    confidence = hedged_confidence(hits, counts.sum(axis=1), shares[outcomes], bits)
    holds = _holds_alone(table, counts, hits, outcomes)
    return [drafts[at] for at in np.argsort(-confidence, kind="stable") if holds[at]]


def _holds_alone(table: BitTable, counts: Floats, hits: Floats, outcome: int | Ints) -> Any:
    """Whether a rule's class is the commonest among all that it covers, and commoner than usual."""
    has_lift = hits * table.totals.sum() > table.totals[outcome] * counts.sum(axis=-1)
    return has_lift & (hits == counts.max(axis=-1))


def prune(table: BitTable, drafts: Sequence[Draft]) -> list[Draft]:
    """Drop each rule and condition that puts too few rows right for its length; merge the rest.

    Rules are judged against a default class: the commonest, so that rules describe the rarer.
    Among three classes or more, the one that the rules leave most of is tried too.
    """
    drafts, left = _useful(table, drafts)
    defaults = [table.commonest]
    if len(table.totals) > 2 and left.any():
        defaults.append(int(table.by_class(left).argmax()))
    outcomes = [_prune_against(table, drafts, default) for default in dict.fromkeys(defaults)]
    return max(outcomes, key=lambda outcome: outcome[1])[0]


def _prune_against(table: BitTable, drafts: list[Draft], default: int) -> tuple[list[Draft], float]:
    """The pruned list, and its worth in rows."""
    for strictness in _STRICTNESS:
        errors = table.weight(table.everything & ~rows_right(table, drafts, default))
        if strictness:
            drafts = _merge(table, drafts, default)
        drafts = _sweep(table, drafts, default, strictness * length_price(table, errors))
    bits = sum(table.cost(draft.premise) for draft in drafts)
    return drafts, table.weight(rows_right(table, drafts, default)) - _TIE_ROWS_PER_BIT * bits


def best_few(table: BitTable, drafts: Sequence[Draft], most: int) -> list[Draft]:
    """Some of a ranked pool, in its order: each in turn is the one that puts most rows right."""
    covers, own = table.stack(drafts)
    prices = _TIE_ROWS_PER_BIT * np.array([table.cost(draft.premise) for draft in drafts])
    chosen: list[int] = []
    right = table.of_class(table.commonest)
    while len(chosen) < most:
        gains = table.weight(covers & own) - table.weight(covers & right) - prices
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        chosen.append(best)
        right = right & ~covers[best] | covers[best] & own[best]
        covers[best:] &= ~covers[best]
    return [drafts[at] for at in sorted(chosen)]


def rows_left(table: BitTable, drafts: Sequence[Draft]) -> list[Bits]:
    """The rows that reach each rule; and last, those on which none fires."""
    left = [table.everything]
    for draft in drafts:
        left.append(left[-1] & ~table.cover(draft.premise))
    return left


def rows_right(table: BitTable, drafts: Sequence[Draft], default: int) -> Bits:
    right = table.of_class(default)
    for premise, outcome in reversed(drafts):
        rows = table.cover(premise)
        right = right & ~rows | rows & table.of_class(outcome)
    return right


def _useful(table: BitTable, drafts: Sequence[Draft]) -> tuple[list[Draft], Bits]:
    """The rules that are right for over a third of the rows that reach them; and the rows left."""
    left, kept = table.everything, []
    for draft in drafts:
        rows = left & table.cover(draft.premise)
        if 3 * table.weight(rows & table.of_class(draft.outcome)) > table.weight(rows):
            kept.append(draft)
            left = left & ~rows
    return kept, left


def _sweep(table: BitTable, drafts: Sequence[Draft], default: int, price: float) -> list[Draft]:
    """From the last rule to the first, so that what becomes of a dropped rule's rows is known."""
    kept = []
    right = table.of_class(default)
    for (premise, outcome), reach in [*zip(drafts, rows_left(table, drafts), strict=False)][::-1]:
        own = table.of_class(outcome)
        if price:
            draft = Draft(premise, outcome)
            premise, worth = _loosen(table, draft, reach & own, reach & right, price)
        else:
            rows = reach & table.cover(premise)
            worth = table.weight(rows & own) - table.weight(rows & right)
        if worth > 1e-9:
            kept.append(Draft(premise, outcome))
            rows = table.cover(premise)
            right = right & ~rows | rows & own
    return kept[::-1]


def _loosen(
    table: BitTable, draft: Draft, right_with: Bits, right_without: Bits, price: float
) -> tuple[Premise, float]:
    """The best premise that a rule loosens to, and the rows that it gains, less its price."""
    premise, outcome = draft
    while True:
        options, covers, costs = table.looser(premise)
        worths = (table.weight(covers & right_with) - table.weight(covers & right_without)).tolist()
        worths = [worth - price * bits for worth, bits in zip(worths, costs, strict=True)]
        better = [at for at in range(len(options) - 1) if worths[at] >= worths[-1]]
        for best in sorted(better, key=worths.__getitem__, reverse=True):
            counts = table.by_class(covers[best])
            if _holds_alone(table, counts, counts[outcome], outcome):
                premise = options[best]
                break
        else:
            return premise, worths[-1]


def _merge(table: BitTable, drafts: Sequence[Draft], default: int) -> list[Draft]:
    """Join rules that differ in one attribute's levels, where that puts no more rows wrong."""
    left, right = rows_left(table, drafts), rows_right(table, drafts, default)
    merged: dict[int, Draft] = {}
    last_like: dict[tuple[int, int, frozenset[Clause]], int] = {}
    for number, draft in enumerate(drafts):
        premise, outcome = draft
        keys = [(outcome, clause.position, frozenset(premise) - {clause}) for clause in premise]
        for earlier in (last_like[key] for key in keys if key in last_like):
            moved = left[earlier] & table.cover(premise)
            gain = table.weight(moved & table.of_class(outcome)) - table.weight(moved & right)
            if gain >= 0 and (union := _union(table, merged[earlier].premise, premise)):
                merged[earlier] = Draft(union, outcome)
                break
        else:
            merged[number] = draft
            last_like |= dict.fromkeys(keys, number)
    return list(merged.values())


def _union(table: BitTable, first: Premise, second: Premise) -> Premise | None:
    """One premise for the rows of two on the same attributes, if there is one."""
    more = dict(set(second) - set(first))
    union = tuple(Clause(position, bins | more.get(position, 0)) for position, bins in first)
    can_state = all(table.binnings[position].shape.can_state(bins) for position, bins in union)
    return union if len(more) <= 1 and can_state else None
