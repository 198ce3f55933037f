"""How each column of a new table differs from training, and whether that calls for an alarm."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.checking.stability import chance_of_as_many, difference
from roughbayes.evaluation.visits import ColumnCounts, Visit
from roughbayes.model import Model
from roughbayes.system.attribute import BLANK_LABEL, Attribute
from roughbayes.system.moments import tells_time
from roughbayes.system.subjects import Repetition
from roughbayes.views.figures import rate

Status = Literal[
    "steady", "slight", "shifted", "large shift", "new levels", "out of range", "absent", "later"
]

NEW_LABEL = "(new levels)"
_SHIFT, _LARGE_SHIFT = 0.1, 0.25
_STRAY_SHARE = 0.05
_FALSE_ALARMS = 0.015  # a bound for the whole table; the tests are cautious, and raise far fewer
_NOTABLE = 0.01
_MOST_NAMED = 5


@dataclass(frozen=True)
class Shift:
    """One column in the new table, against the training table."""

    name: str
    status: Status
    is_alarm: bool = False
    psi: float | None = None
    """The population stability index. None if the column is absent, or has moved on in time."""
    p_value: float | None = None
    """The chance of such a difference between two samples of one population."""
    change: str = ""
    """A few words on what has moved."""
    labels: tuple[str, ...] = field(default=(), repr=False)
    old: tuple[float, ...] = field(default=(), repr=False)
    new: tuple[float, ...] = field(default=(), repr=False)
    """The share of the rows in each of `labels`: the classes, and blank and new levels if any."""
    new_share: float = 0.0
    new_levels: tuple[str, ...] = ()
    """The commonest few of the levels that the model lacks, as the new table writes them."""
    below: float = 0.0
    above: float = 0.0
    """The shares of the rows outside the training range."""
    importance: float = 0.0


@dataclass(frozen=True)
class _Sizes:
    """How many independent rows the two tables amount to, and the chance that raises an alarm."""

    old: float
    new: float
    level: float


def find_shifts(
    model: Model, seen: Visit, ignore: Collection[str]
) -> tuple[list[Shift], Shift | None]:
    """Each attribute's shift, the worst first; and the decision's, if some rows have one."""
    scheme, scorer = model.scheme, model.scorer
    unit = seen.weight_per_row * Repetition.told_by(model.notices).size
    n_old = float(scorer.totals.sum()) / unit
    if scheme.weights is not None and not seen.is_weighted and model.promise:
        n_old = min(n_old, model.promise.n_cases)
    sizes = _Sizes(
        n_old, float(seen.totals.sum()) / unit, _FALSE_ALARMS / (len(scheme.attributes) + 1)
    )
    shifts = []
    for at, (attribute, counts) in enumerate(zip(scheme.attributes, seen.attributes, strict=True)):
        shift = Shift(attribute.name, "absent", True, change="the table lacks it")
        if counts is not None:
            known = scorer.counts[at].sum(axis=1)
            old = np.append(known, max(float(scorer.totals.sum() - known.sum()), 0))
            shift = _shift(attribute, old, counts, sizes)
            if shift.status != "steady" and _has_moved_on(attribute, counts, model.settings.time):
                shift = replace(shift, status="later", is_alarm=False, psi=None)
        is_alarm = shift.is_alarm and not {attribute.name, attribute.column.source} & {*ignore}
        shifts.append(replace(shift, is_alarm=is_alarm, importance=float(scorer.influence[at])))
    shifts.sort(key=_worst_first)
    if not (decided := seen.totals[:-1]).any():
        return shifts, None
    counts = ColumnCounts(decided[:, None], np.array([0, 0, decided[-1]]))
    sizes = replace(sizes, new=float(decided.sum()) / unit)
    outcome = _shift(scheme.decision, np.append(scorer.totals, 0), counts, sizes)
    return shifts, replace(outcome, is_alarm=outcome.is_alarm and outcome.name not in ignore)


def _worst_first(shift: Shift) -> tuple[bool, bool, bool, float, str]:
    """On few rows, a large index that chance explains must not hide a smaller, real one."""
    is_usual = shift.p_value is None or shift.p_value > _NOTABLE
    return not shift.is_alarm, shift.psi is None, is_usual, -(shift.psi or 0), shift.name


def _shift(attribute: Attribute, old: Floats, counts: ColumnCounts, sizes: _Sizes) -> Shift:
    """`old` are the training rows by code."""
    new, n_classes = counts.counts.sum(axis=1), attribute.n_classes
    below, above, new_share = (counts.strays / new.sum()).tolist()
    # A level that the model lacks is in the pool, if there is one, and otherwise unknown.
    n_new = 0 if attribute.is_pooled else counts.strays[2]
    labels = (*attribute.labels, BLANK_LABEL, NEW_LABEL)
    before = np.r_[old[:n_classes], old[n_classes:].sum(), 0] / old.sum()
    after = np.r_[new[:n_classes], max(new[n_classes:].sum() - n_new, 0), n_new] / new.sum()
    usual, unlisted = _usual_strays(attribute, before, sizes.old)
    n_ordered = n_classes * attribute.is_ordered
    found = difference(before * sizes.old, after * sizes.new, n_ordered, unlisted)

    strays, excess = below + above + new_share, found.psi - found.by_chance
    chance = chance_of_as_many(strays * sizes.new, sizes.new, usual * sizes.old, sizes.old)
    status: Status = "steady" if found.p_value >= sizes.level else "slight"
    moved = int(((after - before) * np.log((after + 0.01) / (before + 0.01))).argmax())
    change = f"{_named(attribute, labels, moved)}: {rate(before[moved])} → {rate(after[moved])}"
    if status == "slight" and excess >= _SHIFT:
        status = "large shift" if excess >= _LARGE_SHIFT else "shifted"
    if chance < sizes.level and strays - usual >= _STRAY_SHARE:
        is_main = status in ("steady", "slight") or strays - usual >= abs(after - before).sum() / 4
        if is_main and new_share:
            status, change = "new levels", f"{rate(new_share)} have a level that the model lacks"
        elif is_main:
            side = "below" if below > above else "above"
            status, change = "out of range", f"{rate(max(below, above))} {side} the training range"
    is_shown = (np.arange(len(labels)) < n_classes) | (before + after > 1e-12)
    names = sorted(counts.new_levels, key=lambda name: (-counts.new_levels[name], name))
    return Shift(
        attribute.name,
        status,
        status not in ("steady", "slight"),
        found.psi,
        found.p_value,
        "" if status == "steady" else change,
        tuple(label for label, shown in zip(labels, is_shown, strict=True) if shown),
        tuple(before[is_shown].tolist()),
        tuple(after[is_shown].tolist()),
        new_share,
        tuple(names[:_MOST_NAMED]),
        below,
        above,
    )


def _usual_strays(attribute: Attribute, shares: Floats, n_rows: float) -> tuple[float, int | None]:
    """The share of new rows that will be out of range or unlisted with no drift, and their cell.

    For levels this is Good and Turing's estimate: the rarest listed ones would have been left out
    of the list had they come once less.
    """
    if attribute.column.is_measured:
        return 2 / (n_rows + 1), None
    listed = shares[: attribute.n_classes - attribute.is_pooled]
    least = float(listed[listed > 0].min(initial=1))
    if not attribute.is_pooled and least * n_rows > 1.5:
        return 1 / (n_rows + 1), None
    cell = attribute.n_classes - 1 if attribute.is_pooled else len(shares) - 1
    is_near_limit = (listed <= max(least * 1.01, 1 / n_rows)) & (listed * n_rows < 30)
    return float(shares[cell] + listed[is_near_limit].sum()) + 1 / (n_rows + 1), cell


def _named(attribute: Attribute, labels: tuple[str, ...], cell: int) -> str:
    is_range = attribute.column.is_measured and cell < attribute.n_classes
    return attribute.bounds(cell, cell) if is_range else labels[cell]


def _has_moved_on(attribute: Attribute, counts: ColumnCounts, time: str | bool | None) -> bool:
    """New rows are bound to have later dates, and so other months."""
    column = attribute.column
    if not (tells_time(column) or column.name == time):
        return column.part in ("month", "weekday")
    return counts.highest >= column.high if column.is_measured else True
