"""Whether rules save more bits than they cost to state, and so more than chance would."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from math import e, log2
from typing import Any

import numpy as np

from roughbayes.arrays import Array, Floats
from roughbayes.inference import x_log_x
from roughbayes.rules.bittable import BitTable, Draft, Premise
from roughbayes.system.bitset import Bits, size

_FITTED_CUT_BITS = 1.5
MARGIN_BITS = 5  # odds of 32 to 1 against chance
BITS_PER_SQUARED_ERROR = log2(e) / 2  # a Gaussian's z² as a log-likelihood ratio
_PRIOR_ROWS = 2
_DOUBT_PER_BIT = 0.04


def split_bits(
    hits: Array, misses: Array, all_hits: Array | int, all_misses: Array | int
) -> Floats:
    """The information gained by setting some rows apart; 0 unless hits are commoner among them."""
    apart = _entropy_bits(hits, misses) + _entropy_bits(all_hits - hits, all_misses - misses)
    is_richer = hits * all_misses > misses * all_hits
    return (_entropy_bits(all_hits, all_misses) - apart) * is_richer


def _entropy_bits(hits: Array | int, misses: Array | int) -> Floats:
    return x_log_x(hits + misses) - x_log_x(hits) - x_log_x(misses)


def contrast(inside: Floats, outside: Floats) -> Floats:
    """By how many standard errors the mean of some rows lies above that of the others.

    Each side gives its rows, its sum and its sum of squares. A side is taken to vary at least as
    much as the whole, so that neither a few equal values nor a few wild ones pass for a finding.
    """
    least = _variance(inside + outside)
    sides = [(np.maximum(own[0], 1e-9), own[1], _variance(own)) for own in (inside, outside)]
    mean_in, mean_out = (total / rows for rows, total, _ in sides)
    doubt = sum(np.maximum(variance, least) / rows for rows, _, variance in sides)
    return (mean_in - mean_out) / np.sqrt(doubt)


def _variance(sums: Floats) -> Floats:
    rows = np.maximum(sums[0], 1e-9)
    return np.maximum(sums[2] / rows - (sums[1] / rows) ** 2, 1e-9)


def _strict_cost(table: BitTable, premise: Premise) -> float:
    """Also names the class and the length, and pays for cuts that were fitted to these rows."""
    fitted_cuts = sum(
        1 + table.binnings[position].shape.has_two_cuts(bins)
        for position, bins in premise
        if table.scheme.attributes[position].column.is_measured
    )
    naming = log2(len(table.totals) - 1) + len(premise)
    return table.cost(premise) + naming + _FITTED_CUT_BITS * fitted_cuts


def hedged_confidence(hits: Any, covered: Any, usual_share: Any, bits: Any) -> Any:
    """A rule's confidence, shrunk to its class's usual share, and a little lower if it is long."""
    return (hits + _PRIOR_ROWS * usual_share - _DOUBT_PER_BIT * bits) / (covered + _PRIOR_ROWS)


def surprises(table: BitTable, drafts: Sequence[Draft], rows: Bits) -> Iterator[Draft]:
    """The rules that each beat chance on some rows, the most surprising first."""
    saving = takewhile(lambda found: found[1] > MARGIN_BITS, _savings(table, drafts, rows))
    return (draft for draft, _ in saving)


def beats_chance(table: BitTable, drafts: Sequence[Draft]) -> bool:
    """Whether some of the rules, together, save clearly more bits than they cost."""
    totals = accumulate(saved for _, saved in _savings(table, drafts, table.everything))
    return any(total > MARGIN_BITS for total in totals)


def _savings(table: BitTable, drafts: Sequence[Draft], rows: Bits) -> Iterator[tuple[Draft, float]]:
    """The rules that save more than they cost, and by how much, best first.

    Each is judged on the rows that those before it leave, so the savings add up.
    """
    if not drafts:
        return
    covers, own = table.stack(drafts)
    costs = [_strict_cost(table, draft.premise) for draft in drafts]
    while True:
        hits, covered, all_hits = (size(bits & rows) for bits in (covers & own, covers, own))
        gained = split_bits(hits, covered - hits, all_hits, size(rows) - all_hits)
        saved = gained / table.repeats - costs
        best = int(saved.argmax())
        if saved[best] <= 0:
            return
        yield drafts[best], float(saved[best])
        rows = rows & ~covers[best]
