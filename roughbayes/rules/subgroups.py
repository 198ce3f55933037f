"""Where a class is common, or a number high or low: groups chosen on some rows, told on others."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.columns.opening import as_source
from roughbayes.errors import SpecError, check_count
from roughbayes.inference import ERRORS_IN_95, normal_tail, wilson_interval
from roughbayes.notices import Notice
from roughbayes.rules.beam import different_groups, one_condition_beats_chance
from roughbayes.rules.bittable import BitTable
from roughbayes.rules.chance import contrast
from roughbayes.rules.precedence import by_content, put_back
from roughbayes.rules.rule import Condition, all_match, premise_text
from roughbayes.spec import Settings, Spec, load_settings
from roughbayes.system.giveaways import find_giveaways, giveaway_notices
from roughbayes.system.ordering import code_chunk, learn_classes
from roughbayes.system.roles import class_named
from roughbayes.system.rows import Rows, map_rows
from roughbayes.system.system import OrderedSystem, Scheme
from roughbayes.system.worth import as_cases, effective_rows, is_tally

MOST_GROUPS = 100
_SAMPLE_ROWS = 30_000
_FIRST_CHANCE = 0.005  # halved for each next group, so that noise passes once in a hundred
_EACH_CHANCE = 0.15  # once there is something to find, a group need only lean the same way
_FEWEST_TESTED_ROWS = 5


@dataclass(frozen=True)
class Subgroup:
    conditions: tuple[Condition, ...]
    tested_rows: float
    """The held-back rows that it covers. The next three figures come from those alone."""
    mean: float
    """The rate of the class, or the mean of the number."""
    low: float
    high: float
    """The ends of a 95% interval for the mean."""
    rows: float = 0.0
    """The rows of the whole table that it covers."""

    @property
    def premise(self) -> str:
        return premise_text(self.conditions)


@dataclass(frozen=True, eq=False)
class Subgroups:
    """What `subgroups` returns: a sequence of `Subgroup`, in the order in which they were found."""

    scheme: Scheme
    sought: str
    """Such as `churn is Yes`, or `price is high`."""
    groups: tuple[Subgroup, ...]
    overall: float
    """The rate or the mean over all the held-back rows."""
    n_rows: float
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.groups)

    def __iter__(self) -> Iterator[Subgroup]:
        return iter(self.groups)

    def __getitem__(self, number: int) -> Subgroup:
        return self.groups[number]

    def __repr__(self) -> str:
        listing = self.to_frame().to_string() if self.groups else "No group beats chance."
        return f"Where {self.sought} (overall {self.overall:.4g}):\n{listing}"

    def to_frame(self) -> pd.DataFrame:
        """A row for each group: `where`, its `rows` and `share`, and the held-back figures.

        Those are `tested_rows`, the `rate` (for a number, the `mean`) with its 95% interval from
        `low` to `high`, and the `lift` over all rows (for a number, the `difference`).
        """
        rows, tested, means, lows, highs = (
            np.array([getattr(group, name) for group in self], float)
            for name in ("rows", "tested_rows", "mean", "low", "high")
        )
        is_number = self.scheme.is_number
        columns = {
            "where": pd.array([group.premise for group in self], "str"),
            "rows": rows.round().astype(int),
            "share": rows / self.n_rows,
            "tested_rows": tested.round().astype(int),
            "mean" if is_number else "rate": means,
            "low": lows,
            "high": highs,
        }
        more = {"difference": means - self.overall} if is_number else {"lift": means / self.overall}
        return pd.DataFrame(columns | more, self._numbers)

    def covers(self, rows: Rows) -> pd.DataFrame:
        """For any rows, a column for each group, under its number: whether the row is in it."""
        inside, index = map_rows(self.scheme, rows, partial(_matches, self.groups))
        return pd.DataFrame(inside.T, index, self._numbers)

    @property
    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, len(self) + 1, name="group")


def subgroups(
    table: Any, decision: str | None = None, *, top: int = 10, spec: Spec = None, **keywords: Any
) -> Subgroups:
    """Find up to `top` different groups of rows in which the target is common.

    `table`, `decision`, `spec` and the keywords are as for `fit`. The keyword `target` names the
    class, by default the rarest; for a number it is `"high"`, the default, or `"low"`.
    Three fifths of the rows choose the groups. The others must confirm each, and give its figures.

    >>> found = subgroups("examples/penguins.csv", "species", target="Gentoo", top=1)
    >>> found.sought, len(found), found[0].mean > 0.9
    ('species is Gentoo', 1, True)
    """
    check_count("top", top, most=MOST_GROUPS)
    settings = load_settings(spec, decision=decision, **keywords)
    source = as_source(table, settings)
    plain = settings.model_copy(update={"target": None, "virtual_rows": 0})
    sample = learn_classes(
        source, plain, with_parts=True, most_rows=_SAMPLE_ROWS, holds_back=_is_held_back
    )
    scheme, notices = sample.scheme, list(sample.notices)
    notices += giveaway_notices(find_giveaways(sample), scheme.decision.name)
    aim = _Aim.of(sample, settings)
    if settings.target is None and not scheme.is_number and sample.n_decisions > 2:
        text = f"No target is named, so the groups are for the rarest class: {aim.text}."
        notices.append(Notice(text, "target", [scheme.decision.name]))
    groups, overall = _confirmed(_case_by_case(sample), aim, top)
    if sample.is_sample:
        *rows, n_rows = source.fold(partial(_count_chunk, scheme, groups), operator.add)
    else:
        *rows, n_rows = _count(groups, sample)
    counted = (replace(group, rows=float(n)) for group, n in zip(groups, rows, strict=True))
    return Subgroups(scheme, aim.text, tuple(counted), overall, float(n_rows), tuple(notices))


@dataclass(frozen=True)
class _Aim:
    text: str
    outcome: int | None = None
    """The class sought; None for a number."""
    sign: int = 1

    @classmethod
    def of(cls, sample: OrderedSystem, settings: Settings) -> _Aim:
        decision, target = sample.scheme.decision, settings.target
        if sample.scheme.is_number:
            if (side := (target or "high").lower()) not in ("high", "low"):
                raise SpecError(
                    f'The decision {decision.name!r} is a number, so target is "high" or '
                    f'"low", not {target!r}.'
                )
            return cls(f"{decision.name} is {side}", None, 1 if side == "high" else -1)
        outcome = sample.scheme.target if target is None else class_named(decision, target)
        if outcome is None:
            outcome = int((sample.count()[0] * sample.class_scale).argmin())
        return cls(decision.describe([outcome]), outcome)

    def values(self, table: BitTable) -> Floats:
        """For each stratum, the figure that should be high."""
        if table.numbers is not None:
            return self.sign * table.numbers
        return (np.arange(len(table.totals)) == self.outcome).astype(float)


def _is_held_back(subjects: Ints) -> Mask:
    return subjects % 5 >= 3


def _case_by_case(sample: OrderedSystem) -> OrderedSystem:
    """A table of counts gets a row for each case, so that a cell's cases fall on both sides."""
    sample = replace(sample, values=None)
    if sample.weights is None or not is_tally(sample):
        return sample
    rows, weights = as_cases(sample.weights)
    order = np.random.default_rng(0).permutation(len(rows))
    return replace(sample.take(rows[order]), weights=weights[order], subjects=None)


def _confirmed(sample: OrderedSystem, aim: _Aim, top: int) -> tuple[list[Subgroup], float]:
    """The groups that hold on the held-back rows, and the mean of all those rows."""
    is_held = _is_held_back(np.arange(len(sample)) if sample.subjects is None else sample.subjects)
    choosing, held = sample.take(~is_held), sample.take(is_held)
    if not choosing.count().any() or not held.count().any():
        return [], _HeldBack(sample, aim).overall
    judge, (reordered, order) = _HeldBack(held, aim), by_content(choosing)
    table = BitTable(reordered)
    groups, is_real = [], False
    found = islice(different_groups(table, aim.values(table)), 2 * top + 4)
    for number, premise in enumerate(found):
        group, chance = judge.judged(put_back(table.conditions(premise), order))
        is_real |= chance < _FIRST_CHANCE / 2**number
        groups += [group] * (chance < _EACH_CHANCE)
        if len(groups) >= top:
            break
    if groups and not is_real:  # the held-back rows alone may be too few to be sure
        whole = BitTable(sample)
        is_real = one_condition_beats_chance(whole, aim.values(whole))
    return groups[:top] * is_real, judge.overall


class _HeldBack:
    """The rows that had no say in the groups or in their cuts."""

    def __init__(self, system: OrderedSystem, aim: _Aim) -> None:
        self.system, self.aim = system, aim
        self.rows = system.row_weights
        scale = 1 if system.class_scale is None else system.class_scale[system.decisions]
        weights = self.rows * scale
        weights = weights * (effective_rows(system) / weights.sum())
        values = (system.decisions == aim.outcome).astype(float)
        if aim.outcome is None and system.numbers is not None:
            values = system.numbers
        self.overall = float(np.average(values, weights=weights))
        self.unit = float(abs(values - self.overall).max()) or 1.0
        self.powers = weights * ((values - self.overall) / self.unit) ** np.arange(3)[:, None]

    def judged(self, conditions: tuple[Condition, ...]) -> tuple[Subgroup, float]:
        """A group with its figures, and the chance of figures as good if it were no different."""
        is_inside = all_match(conditions, self.system.codes)
        inside = self.powers @ is_inside
        if (rows := float(inside[0])) < _FEWEST_TESTED_ROWS - 1e-6:
            return Subgroup(conditions, 0, self.overall, -np.inf, np.inf), 1.0
        errors = self.aim.sign * float(contrast(inside, self.powers.sum(axis=1) - inside))
        mean = self.overall + self.unit * float(inside[1]) / rows
        if self.aim.outcome is None:
            variance = max(inside[2] - inside[1] ** 2 / rows, 0) / (rows - 1)
            reach = ERRORS_IN_95 * self.unit * sqrt(variance / (rows - 2))  # near Student's t
            ends = mean - reach, mean + reach
        else:
            mean = min(max(round(mean, 12), 0), 1)
            ends = wilson_interval(mean, rows)
        group = Subgroup(conditions, float(self.rows @ is_inside), mean, *ends)
        return group, normal_tail(errors)


def _matches(groups: Sequence[Subgroup], codes: Ints) -> Mask:
    inside = [all_match(group.conditions, codes) for group in groups]
    return np.array(inside, bool).reshape(len(groups), codes.shape[1])


def _count(groups: list[Subgroup], system: OrderedSystem) -> Floats:
    """The rows in each group, and last all of them."""
    weights = system.row_weights
    return np.append(_matches(groups, system.codes) @ weights, weights.sum())


def _count_chunk(scheme: Scheme, groups: list[Subgroup], chunk: pd.DataFrame) -> Floats:
    return _count(groups, code_chunk(scheme, chunk))
