"""Finding an attribute that alone all but settles the decision, and so may be made from it."""

from collections.abc import Iterable

import numpy as np

from roughbayes.arrays import Array, Floats
from roughbayes.notices import Notice
from roughbayes.reading.names import listed
from roughbayes.system.relevance import mid_ranks
from roughbayes.system.system import OrderedSystem

_LEFT = 0.05  # of the disagreement between two rows that are drawn at random
_LEFT_OF_A_NUMBER = 0.025  # of its variance
_WORTH_A_LOOK = 0.8
_FEWEST_ROWS = 30
_FEWEST_ROWS_PER_LEVEL = 10
_MOST_ROWS = 10_000
_MOST_MISSES = 2


def giveaways_in(notices: Iterable[str]) -> tuple[str, ...]:
    """What a fit found, from its notices."""
    found = (n.columns for n in notices if isinstance(n, Notice) and n.kind == "giveaway")
    return next(found, ())


def giveaway_notices(names: tuple[str, ...], decision: str) -> tuple[Notice, ...]:
    """One for all the names, if there are any."""
    who = f"{'Column' if len(names) == 1 else 'Each of the columns'} {listed(names)}"
    text = (
        f"{who} alone nearly gives the answer. Check that it is known before {decision!r} is. "
        "If not, the scores are too high: leave it out with ignore."
    )
    return (Notice(text, "giveaway", names),) if names else ()


def find_giveaways(sample: OrderedSystem) -> tuple[str, ...]:
    """The classes say which attributes to look at, and their values say whether they do it."""
    rows = np.arange(len(sample))
    if sample.subjects is not None:  # a subject's traits would seem to settle its decision
        rows = np.sort(np.unique(sample.subjects, return_index=True)[1])
    rows = rows[:_MOST_ROWS]
    if sample.values is None or len(rows) < _FEWEST_ROWS:
        return ()
    decisions, n_classes = sample.decisions[rows].astype(np.intp), sample.n_decisions
    left = [
        impurity_left(np.bincount(keys, minlength=(a.unknown + 1) * n_classes), n_classes)
        for a, codes in zip(sample.attributes, sample.codes, strict=True)
        for keys in [codes[rows] * np.intp(n_classes) + decisions]
    ]
    found, misses = [], 0
    for share, name, at in sorted(zip(left, sample.scheme.names, range(len(left)), strict=True)):
        if misses == _MOST_MISSES or (share > _WORTH_A_LOOK and n_classes == 2):
            break
        column, values = sample.scheme.columns[at], sample.values[at][rows]
        if sample.scheme.is_number and sample.numbers is not None:
            is_found = column.kind != "date" and _settles_number(values, sample.numbers[rows])
        else:
            is_found = _settles_class(values, decisions)
        found += [name] if is_found else []
        misses += not is_found
    return tuple(found)


def impurity_left(counts: Array, n_classes: int) -> float:
    """Gini's impurity within the levels, as a share of that over all rows."""
    by_level = counts.reshape(-1, n_classes).astype(float)
    totals, sizes = by_level.sum(axis=0), by_level.sum(axis=1)
    within = totals.sum() - (by_level**2).sum(axis=1) @ (1 / np.where(sizes, sizes, 1))
    overall = totals.sum() - totals @ totals / (totals.sum() or 1)
    return float(within / overall) if overall > 0 else 1.0


def is_settled_by(counts: Floats) -> bool:
    """The same question where only the rows by level and decision class are known."""
    is_full = counts.sum() >= max(_FEWEST_ROWS_PER_LEVEL * len(counts), _FEWEST_ROWS)
    return bool(is_full) and impurity_left(counts, counts.shape[1]) <= _LEFT


def _settles_class(values: Array, decisions: Array) -> bool:
    """Whether rows that are neighbours in the attribute nearly always have one decision."""
    order = np.argsort(values, kind="stable")
    differs = np.diff(decisions[order]) != 0
    if values.dtype.kind != "f":
        differs = differs[np.diff(values[order]) == 0]
    elif (n_classes := len(np.unique(decisions))) - 1 == differs.sum():  # it sorts them perfectly
        return len(values) >= _FEWEST_ROWS_PER_LEVEL * n_classes and _by_chance(decisions) > 0
    return 2 * len(differs) > len(values) and bool(differs.mean() < _LEFT * _by_chance(decisions))


def _settles_number(values: Array, numbers: Floats) -> bool:
    """Whether either of the two is all but a function of the other, by the ranks of each."""
    if values.dtype.kind == "f":
        is_known = ~np.isnan(values)
        if 2 * is_known.sum() < len(values):
            return False
        values, numbers = values[is_known], numbers[is_known]
    own, theirs = mid_ranks(values), mid_ranks(numbers)
    if own.max() == own.min():
        return False
    if values.dtype.kind == "f" and np.corrcoef(own, theirs)[0, 1] ** 2 >= 1 - _LEFT_OF_A_NUMBER:
        return True
    # Bands of the number, such as a price class: in its order, each level is one run.
    n_levels, in_order = len(np.unique(own)), own[np.argsort(theirs, kind="stable")]
    n_changes = np.count_nonzero(np.diff(in_order))
    is_mixed = np.unique(own, return_counts=True)[1].max() <= 0.9 * len(own)
    has_rows = len(own) >= _FEWEST_ROWS_PER_LEVEL * n_levels
    return bool(is_mixed and has_rows and n_changes - n_levels < _LEFT / 5 * len(own) - 1)


def _by_chance(decisions: Array) -> float:
    """How often two rows differ in their decision; 0 if hardly any row is of a rarer class."""
    counts = np.bincount(decisions)
    is_mixed = counts.sum() - counts.max() >= 5
    return float(1 - counts @ counts / len(decisions) ** 2) * is_mixed
