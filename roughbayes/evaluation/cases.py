"""The rows to evaluate on: read once, with what every fold must share already settled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.column import Column, Schema
from roughbayes.columns.opening import as_source
from roughbayes.columns.parts import is_part_of
from roughbayes.columns.schema import infer_schema
from roughbayes.evaluation.timing import Timeline, find_timeline, with_unused_clocks
from roughbayes.measures.judging import Judge, judge_of
from roughbayes.reading.source import WEIGHT, Source
from roughbayes.scoring.decisions import Policy
from roughbayes.spec import ColumnSpec, Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.giveaways import find_giveaways, giveaway_notices
from roughbayes.system.keys import keys_of_cells
from roughbayes.system.ordering import learn_classes
from roughbayes.system.sample import Values, draw_sample, read_values
from roughbayes.system.subjects import Repetition
from roughbayes.system.system import Scheme, named_codes
from roughbayes.system.worth import as_cases, effective_rows, is_tally

_SUBJECT = "\0subject"


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows that have a decision. Attributes are raw values: each fold groups them for itself."""

    columns: tuple[Column, ...]
    values: list[Array]
    decisions: Ints
    """Each row's class. A number has classes too, by which the folds are balanced."""
    numbers: Floats | None
    """The decision's values, if it is predicted as a number."""
    weights: Floats | None
    subjects: Ints | None
    scheme: Scheme
    """That of the whole table."""
    policy: Policy
    settings: Settings
    """With each column's kind fixed, so that it cannot differ between folds."""

    def __len__(self) -> int:
        return len(self.decisions)

    @property
    def decision(self) -> Attribute:
        return self.scheme.decision

    @property
    def truth(self) -> Array:
        return self.decisions if self.numbers is None else self.numbers

    @property
    def judge(self) -> Judge:
        return judge_of(self.scheme, self.policy)

    def take(self, rows: Ints) -> Cases:
        return replace(
            self,
            values=[own[rows] for own in self.values],
            decisions=self.decisions[rows],
            numbers=None if self.numbers is None else self.numbers[rows],
            weights=None if self.weights is None else self.weights[rows],
            subjects=None if self.subjects is None else self.subjects[rows],
        )

    def to_frame(self) -> pd.DataFrame:
        """The attributes, with only the levels of these rows."""
        cells: dict[str, Any] = {}
        for column, values in zip(self.columns, self.values, strict=True):
            if column.part is None:
                cells[column.name] = _cells(column, values)
            else:  # the special numbers go back among the others
                special = np.r_[column.format.special, np.nan][values]
                cells[column.source] = np.where(np.isnan(special), cells[column.source], special)
        return pd.DataFrame(cells, copy=False)

    def to_table(self) -> pd.DataFrame:
        """What a fold is fitted on: the attributes, the decision, and any weights and subjects."""
        decision: Any = self.numbers
        if decision is None:
            decision = named_codes(self.decision, self.decisions).remove_unused_categories()
        frame = self.to_frame()
        more = {self.decision.name: decision, WEIGHT: self.weights, _SUBJECT: self.subjects}
        added = pd.DataFrame({name: own for name, own in more.items() if own is not None})
        return pd.concat([frame, added], axis=1)


@dataclass(frozen=True, eq=False)
class Groundwork:
    """The cases, and what was found about them on the whole table."""

    cases: Cases
    repetition: Repetition
    timeline: Timeline | None
    worth: float
    """How many independent rows one of them amounts to: at most 1."""
    notices: tuple[str, ...]


def survey(
    table: Any, settings: Settings, max_rows: int | Callable[[int], int] | None = None
) -> Groundwork:
    """The rows in the table's order or, past `max_rows`, a sample that does not depend on it.

    `max_rows` may be a function of the number of attributes.
    """
    source = as_source(table, settings)
    schema = infer_schema(source, settings)
    system = learn_classes(source, settings, for_model=True)
    scheme, notices = system.scheme, list(system.notices)
    notices += giveaway_notices(find_giveaways(system), scheme.decision.name)
    policy, repetition = Policy.of(scheme, settings), Repetition.told_by(system.notices)
    if callable(max_rows):
        max_rows = max_rows(len(schema.columns))
    source, wide = with_unused_clocks(source, schema, settings)
    if max_rows is None or schema.n_rows <= max_rows:
        keyed = [name for name in repetition.columns[:1] if name in schema.set_aside]
        values = _joined(source.fold(partial(_read_chunk, wide, keyed), list.__add__))
    else:
        values = _even_sample(source, wide, max_rows)
        notices.append(
            f"These figures are from a sample of {len(values.decision):,} of the "
            f"{schema.n_rows:,} rows. A model of all the rows may do better."
        )
    worth = min(effective_rows(system) / len(system), 1)
    if values.weights is not None and is_tally(system):  # hold out cases, not whole kinds of case
        rows, weights = as_cases(values.weights)
        values = replace(values.take(rows), weights=None if (weights == 1).all() else weights)
    timeline = find_timeline(wide.columns, values.columns, settings.time)
    values = replace(values, columns=values.columns[: len(schema.columns)])
    subjects = repetition.subjects(schema, values)
    used = [at for at, column in enumerate(schema.columns) if column.name in scheme.names]
    columns = tuple(schema.columns[at] for at in used)
    cases = Cases(
        columns,
        [values.columns[at] for at in used],
        scheme.decision.encode(values.decision).astype(np.intp),
        values.decision if scheme.is_number else None,
        values.weights,
        subjects,
        scheme,
        policy,
        _settings_for_folds(settings, columns, scheme, subjects is not None),
    )
    return Groundwork(cases, repetition, timeline, worth, tuple(notices))


def _read_chunk(schema: Schema, keyed: list[str], chunk: pd.DataFrame) -> list[Values]:
    values, rows = read_values(schema.columns, schema.decision, chunk, schema.weights)
    return [replace(values, keys={name: keys_of_cells(rows[name]) for name in keyed})]


def _joined(parts: list[Values]) -> Values:
    columns = zip(*([*part.columns, part.decision] for part in parts), strict=True)
    *attributes, decision = map(np.concatenate, columns)
    weights = [part.weights for part in parts if part.weights is not None]
    keys = {name: np.concatenate([part.keys[name] for part in parts]) for name in parts[0].keys}
    return Values(attributes, decision, np.concatenate(weights) if weights else None, keys)


def _even_sample(source: Source, schema: Schema, max_rows: int) -> Values:
    """The fitting sample favours rare classes, which would skew accuracy; this undoes that."""
    sample, rates = draw_sample(source, schema)
    strata = sample.decision if len(rates) > 1 else np.zeros(len(sample.decision), int)
    place_in_class = pd.Series(strata).groupby(strata).cumcount().to_numpy()
    sizes = np.array(schema.level_counts.get(schema.decision.name, [schema.n_rows]))
    # The share of the table that an even sample must take before it reaches each row.
    share = (place_in_class + 0.5) / sizes[strata]
    rows = np.argsort(share, kind="stable")[:max_rows]
    return sample.take(rows[share[rows] <= rates.min()])


def _settings_for_folds(
    settings: Settings, attributes: tuple[Column, ...], scheme: Scheme, has_subjects: bool
) -> Settings:
    columns = {}
    for column in (column for column in attributes if column.part is None):
        own = settings.columns.get(column.name) or ColumnSpec()
        fixed: dict[str, Any] = {
            "kind": column.kind,
            "order": None,
            "blanks": (),
        }  # cells show these
        if own.labels and own.cuts is None:  # a fold may have fewer classes than there are labels
            fixed |= {"labels": None, "classes": len(own.labels)}
        columns[column.name] = own.model_copy(update=fixed)
    decision = scheme.decision
    columns[decision.name] = ColumnSpec(
        kind="numeric" if scheme.is_number else "ordinal" if decision.is_ordered else "nominal",
        exact=True,
        preference=decision.preference,
        proximity="relative",  # a user's own would join these classes a second time
    )
    settled = {
        "decision": decision.name,
        "task": "regress" if scheme.is_number else "classify",
        "target": None if scheme.target is None else decision.labels[scheme.target],
        "group": has_subjects and _SUBJECT,
        "time": False,
        "ignore": tuple(name for name in settings.ignore if is_part_of(name, columns)),
        "columns": columns,
        "pinned": tuple(_without_range(rule, scheme) for rule in settings.pinned),
    }
    return settings.model_copy(update=settled | dict.fromkeys(["id", "weights"]))


def _without_range(rule: str, scheme: Scheme) -> str:
    """A fold's decision comes as classes, so a pinned rule must name its class without a range."""
    decision = scheme.decision
    for code, label in enumerate(() if scheme.is_number else decision.labels):
        if rule.endswith(described := decision.describe([code])):
            return f"{rule.removesuffix(described)}{decision.name} is {label}"
    return rule


def _cells(column: Column, values: Array) -> Any:
    if column.kind == "numeric":
        return values
    if column.kind == "date":
        return np.round(values * 1e6).astype("datetime64[us]")
    levels = pd.Categorical.from_codes(values, column.levels, ordered=column.kind == "ordinal")
    return levels.remove_unused_categories()
