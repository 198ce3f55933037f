"""From a column and its values to an attribute: its classes, with their names."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.column import Column, Schema
from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.grouping.alpha import cell_ends
from roughbayes.grouping.auto import alpha_of
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.groupings import find_classes
from roughbayes.grouping.naming import range_labels
from roughbayes.grouping.proximity import built_in, check_dense, is_users_own
from roughbayes.reading.source import Source
from roughbayes.spec import ColumnSpec, Settings
from roughbayes.system.attribute import BLANK_LABEL, Attribute
from roughbayes.system.pooling import POOLED, class_of_each_level, pool_rare
from roughbayes.system.sample import read_values
from roughbayes.system.sentences import asked_of, cuts_asked, readable_rules

MOST_ALPHA_VALUES = 200_000
MOST_GROUPED_DECISIONS = 1000


class ClassFinder:
    """Gives the columns of one table their classes. With `hides`, it pools every rare level."""

    def __init__(self, source: Source, schema: Schema, settings: Settings, hides: bool) -> None:
        self._schema, self._hides = schema, hides
        columns = (*schema.columns, schema.decision)
        self._specs = {column.name: _column_spec(settings, column) for column in columns}
        names = [column.name for column in schema.columns]
        self._pinned = readable_rules(settings.pinned, names, schema.decision.name)
        self.by_alpha = _values_for_alpha(source, schema, self._specs)

    def __call__(self, column: Column, values: Array, decisions: Ints | None = None) -> Attribute:
        attribute = self._classified(column, values, decisions)
        if self.pins_blank(column.name) and BLANK_LABEL not in attribute.labels:
            return replace(attribute, blank_is_level=True)
        return attribute

    def pins_blank(self, name: str) -> bool:
        """Whether a pinned rule names a column's blanks, which makes them a level."""
        return any(takes_blank for _, takes_blank in asked_of(self._pinned, name))

    def _classified(self, column: Column, values: Array, decisions: Ints | None) -> Attribute:
        schema, spec = self._schema, self._specs[column.name]
        if not column.is_measured:
            return _levelled(column, spec, schema, self._hides)
        fixed = cuts_asked(self._pinned, column, values)
        if column.name in self.by_alpha:
            values, decisions = self.by_alpha[column.name], None
        data = Distribution.of(column, values, decisions)
        if column.part is None:  # a sample may miss the one value that breaks the pattern
            has_all = schema.few_values.get(column.name) == tuple(data.values[:20].tolist())
            data = replace(data, may_be_whole=column.name in schema.whole, has_all=has_all)
        return _measured(data, spec, schema.decision, fixed)


def _column_spec(settings: Settings, column: Column) -> ColumnSpec:
    spec = settings.column(column.name)
    if not column.is_measured:
        # The spec's top speaks of numbers; text is joined only by a relation given for it.
        own = settings.columns.get(column.name)
        spec = spec.model_copy(update={"proximity": own and own.proximity})
    if is_users_own(spec.proximity) and spec.grouping == "auto":
        spec = spec.model_copy(update={"grouping": "alpha"})
    if spec.labels:
        spec = spec.model_copy(update={"classes": len(spec.labels)})
    return spec


def _measured(
    data: Distribution, spec: ColumnSpec, decision: Column, fixed: list[float]
) -> Attribute:
    column = data.column
    names, cuts, spans = find_classes(data, spec, is_decision=column is decision, fixed=fixed)
    if fixed and spec.labels and len(spec.labels) < len(names):
        raise SpecError(
            f"pinned: a rule cuts {column.name!r} inside one of its labelled classes. "
            "Add that cut to its cuts, with one more label."
        )
    if column.part:  # an hour is neither low nor high
        names = range_labels(column, cuts, spans)
    labels = _labels(column, spec, names)
    return Attribute(column, labels, cuts, preference=spec.preference, spans=spans)


def _levelled(column: Column, spec: ColumnSpec, schema: Schema, hides: bool) -> Attribute:
    counts = schema.level_counts[column.name]
    classes = class_of_each_level(column, spec, counts)
    may_pool = column.kind == "nominal" and column is not schema.decision and column.part is None
    if may_pool:
        classes = pool_rare(classes, counts, schema.n_rows, hides and not spec.labels)
    names = sorted(dict.fromkeys(classes), key=POOLED.__eq__)
    numbers = {name: number for number, name in enumerate(names)}
    members = tuple(numbers[name] for name in classes)
    labels = _labels(column, spec, tuple(names))
    is_pooled = may_pool and names[-1] == POOLED
    return Attribute(
        column, labels, members=members, preference=spec.preference, is_pooled=is_pooled
    )


def _labels(column: Column, spec: ColumnSpec, defaults: tuple[str, ...]) -> tuple[str, ...]:
    if spec.labels is not None and len(spec.labels) != len(defaults):
        raise SpecError(
            f"Column {column.name!r} has {len(defaults)} classes but {len(spec.labels)} labels. "
            "Change the labels, or set its cuts."
        )
    return spec.labels or defaults


def check_decision(decision: Attribute) -> None:
    if decision.n_classes < 2:
        raise TableError(
            f"The decision {decision.name!r} falls into one class, so there is nothing to predict. "
            'Give it cuts, a higher α, or grouping = "auto".'
        )
    if decision.column.is_measured and decision.n_classes > MOST_GROUPED_DECISIONS:
        raise LimitError(
            f"The decision {decision.name!r} falls into {decision.n_classes:,} classes; the limit "
            f'is {MOST_GROUPED_DECISIONS:,}. Give it cuts, a lower α, or grouping = "auto".'
        )


def _values_for_alpha(
    source: Source, schema: Schema, specs: dict[str, ColumnSpec]
) -> dict[str, Floats]:
    """For each column grouped by α alone, values from every row that give its exact classes."""
    exact = [
        (column, spec)
        for column in (*schema.columns, schema.decision)
        for spec in [specs[column.name]]
        if column.is_measured and spec.grouping == "alpha" and spec.cuts is None
    ]
    if not exact:
        return {}
    found = source.fold(partial(_thin_chunk, exact, schema.decision), partial(_thin_pair, exact))
    return {column.name: values for (column, _), values in zip(exact, found, strict=True)}


_Exact = list[tuple[Column, ColumnSpec]]


def _thin_chunk(exact: _Exact, decision: Column, chunk: pd.DataFrame) -> list[Floats]:
    values, _ = read_values([column for column, _ in exact], decision, chunk)
    return [_thin(*one, own) for one, own in zip(exact, values.columns, strict=True)]


def _thin_pair(exact: _Exact, a: list[Floats], b: list[Floats]) -> list[Floats]:
    return [_thin(*one, np.append(x, y)) for one, x, y in zip(exact, a, b, strict=True)]


def _thin(column: Column, spec: ColumnSpec, values: Floats) -> Floats:
    if is_users_own(spec.proximity):
        distinct = np.unique(values[~np.isnan(values)])
        check_dense(column, len(distinct))
        return distinct
    ends = cell_ends(values, built_in(column, spec.proximity), alpha_of(spec))
    if len(ends) > MOST_ALPHA_VALUES:
        raise LimitError(
            f"At α = {alpha_of(spec):g}, {column.name!r} has over {MOST_ALPHA_VALUES:,} values to "
            "tell apart. Lower α, or round the column."
        )
    return ends
