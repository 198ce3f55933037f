"""What a rule costs to state, in bits, and whether it saves more than chance would."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from math import comb, log2

import numpy as np

from roughbayes.arrays import Array, Floats
from roughbayes.rules.bins import Shape
from roughbayes.rules.bitsets import Bits, BitTable, Draft, Premise, size

_FITTED_CUT_BITS = 1.5
_MARGIN_BITS = 5  # odds of 32 to 1 against chance
_PRIOR_ROWS = 2
_DOUBT_PER_BIT = 0.02


def x_log_x(x: Array | float) -> Floats:
    return x * np.log2(np.maximum(x, 1e-300))


def split_bits(
    hits: Array, misses: Array, all_hits: Array | int, all_misses: Array | int
) -> Floats:
    """The information gained by setting some rows apart; 0 unless hits are commoner among them."""
    apart = _entropy_bits(hits, misses) + _entropy_bits(all_hits - hits, all_misses - misses)
    is_richer = hits * all_misses > misses * all_hits
    return (_entropy_bits(all_hits, all_misses) - apart) * is_richer


def _entropy_bits(hits: Array | int, misses: Array | int) -> Floats:
    return x_log_x(hits + misses) - x_log_x(hits) - x_log_x(misses)


def cut_bits(n_bins: int) -> float:
    """The cost of choosing one cut of an ordered attribute, and one side of it."""
    return log2(2 * max(n_bins - 1, 1))


def subset_bits(n_bins: int, n_chosen: int) -> float:
    """The cost of choosing how many nominal levels, and which."""
    return log2(comb(n_bins, n_chosen) * max(min(n_chosen, n_bins - n_chosen), 1))


def cost(table: BitTable, premise: Premise) -> float:
    """The bits that name a premise among all that the table allows."""
    own_bits = sum(_clause_bits(table.binnings[position].shape, bins) for position, bins in premise)
    return own_bits + len(premise) * log2(len(table.binnings))


@lru_cache(maxsize=4096)
def _clause_bits(shape: Shape, bins: int) -> float:
    if shape.is_ordered:
        return cut_bits(shape.n_bins) * (1 + shape.has_two_cuts(bins))
    return subset_bits(shape.n_bins, bins.bit_count())


def _strict_cost(table: BitTable, premise: Premise) -> float:
    """Also names the class and the length, and pays for cuts that were fitted to these rows."""
    fitted_cuts = sum(
        1 + table.binnings[position].shape.has_two_cuts(bins)
        for position, bins in premise
        if table.scheme.attributes[position].column.is_measured
    )
    naming = log2(len(table.totals) - 1) + len(premise)
    return cost(table, premise) + naming + _FITTED_CUT_BITS * fitted_cuts


def hedged_confidence(hits: float, covered: float, usual_share: float, bits: float) -> float:
    """A rule's confidence, shrunk to its class's usual share, and a little lower if it is long."""
    return (hits + _PRIOR_ROWS * usual_share - _DOUBT_PER_BIT * bits) / (covered + _PRIOR_ROWS)


def surprises(table: BitTable, drafts: Sequence[Draft], rows: Bits) -> Iterator[Draft]:
    """The rules that each beat chance on some rows, the most surprising first."""
    saving = takewhile(lambda found: found[1] > _MARGIN_BITS, _savings(table, drafts, rows))
    return (draft for draft, _ in saving)


def beats_chance(table: BitTable, drafts: Sequence[Draft]) -> bool:
    """Whether some of the rules, together, save clearly more bits than they cost."""
    totals = accumulate(saved for _, saved in _savings(table, drafts, table.everything))
    return any(total > _MARGIN_BITS for total in totals)


def _savings(table: BitTable, drafts: Sequence[Draft], rows: Bits) -> Iterator[tuple[Draft, float]]:
    """The rules that save more than they cost, and by how much, best first.

    Each is judged on the rows that those before it leave, so the savings add up.
    """
    if not drafts:
        return
    covers, own = table.stack(drafts)
    costs = [_strict_cost(table, draft.premise) for draft in drafts]
    while True:
        hits, covered, all_hits = (
            np.bitwise_count(bits & rows).sum(axis=1, dtype=float)
            for bits in (covers & own, covers, own)
        )
        saved = split_bits(hits, covered - hits, all_hits, size(rows) - all_hits) - costs
        best = int(saved.argmax())
        if saved[best] <= 0:
            return
        yield drafts[best], float(saved[best])
        rows = rows & ~covers[best]
