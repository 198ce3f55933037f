"""Choosing every column's classes, and coding a table with them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints, Mask
from roughbayes.columns.column import BLANK, NO_DECISION, Column, Schema
from roughbayes.columns.opening import as_source
from roughbayes.columns.schema import infer_schema
from roughbayes.errors import LimitError, SpecError, TableError
from roughbayes.grouping.alpha import cell_ends
from roughbayes.grouping.auto import alpha_of
from roughbayes.grouping.distribution import Distribution
from roughbayes.grouping.groupings import find_classes
from roughbayes.grouping.pooling import (
    POOLED,
    among_kept_levels,
    class_of_each_level,
    pool_rare,
    without_pooled_levels,
)
from roughbayes.grouping.proximity import built_in, check_dense, is_users_own
from roughbayes.notices import Notice
from roughbayes.reading.names import listed
from roughbayes.reading.source import Source, in_threads
from roughbayes.spec import ColumnSpec, Settings, Spec, load_settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.blanks import blanks_inform
from roughbayes.system.diffusion import diffuse
from roughbayes.system.roles import check_monotone, find_target, is_number
from roughbayes.system.sample import SAMPLE_ROWS, Values, draw_sample, read_values
from roughbayes.system.subjects import Repetition, find_repetition
from roughbayes.system.system import OrderedSystem, Scheme

MOST_ALPHA_VALUES = 200_000
MOST_GROUPED_DECISIONS = 1000
_COLLAPSED_SHARE = 0.95


def ordered_system(
    table: Any, decision: str | Literal[False] | None = None, *, spec: Spec = None, **keywords: Any
) -> OrderedSystem:
    """The whole table in named classes, in its own row order. Keywords are keys of the spec.

    With `decision=False` every column is an attribute, as for ranking.
    """
    named = None if decision is False else decision
    settings = load_settings(spec, decision=named, **keywords)
    if settings.task == "auto":  # nothing is predicted here, so a number is only grouped
        settings = settings.model_copy(update={"task": "classify"})
    source = as_source(table, settings)
    sample = learn_classes(source, settings, has_decision=decision is not False)
    system = whole_system(sample.scheme, source, settings)
    return replace(system, notices=sample.notices, has_guessed_decision=settings.decision is None)


def whole_system(scheme: Scheme, source: Source, settings: Settings) -> OrderedSystem:
    """Every row that has a decision, with all that the rough sets read of it."""
    return replace(code_table(scheme, source, keep_values=True), settings=settings)


def code_table(scheme: Scheme, table: Any, *, keep_values: bool = False) -> OrderedSystem:
    """Every row that has a decision, coded by classes that are already chosen."""
    parts = as_source(table).fold(
        lambda chunk: [code_chunk(scheme, chunk, keep_values=keep_values)], list.__add__
    )
    weights = [part.weights for part in parts if part.weights is not None]
    numbers = [part.numbers for part in parts if part.numbers is not None]
    values = zip(*(part.values or () for part in parts), strict=True)
    return OrderedSystem(
        scheme,
        np.concatenate([part.codes for part in parts], axis=1),
        np.concatenate([part.decisions for part in parts]),
        parts[0].index.append([part.index for part in parts[1:]]),
        np.concatenate(weights) if weights else None,
        values=tuple(map(np.concatenate, values)) if keep_values else None,
        numbers=np.concatenate(numbers) if numbers else None,
    )


def code_chunk(scheme: Scheme, chunk: pd.DataFrame, *, keep_values: bool = False) -> OrderedSystem:
    for column in (*scheme.columns, scheme.decision.column):
        if column.source not in chunk and column != NO_DECISION:
            raise TableError(f"The table lacks the model's column {column.source!r}.")
    values, rows = read_values(scheme.columns, scheme.decision.column, chunk, scheme.weights)
    index = rows.index
    if scheme.id is not None and scheme.id in rows:
        index = pd.Index(rows[scheme.id].to_numpy(), name=scheme.id)
    system = code_values(scheme, values, index)
    return replace(system, values=tuple(values.columns)) if keep_values else system


def code_values(scheme: Scheme, values: Values, index: pd.Index | None = None) -> OrderedSystem:
    codes = np.empty((len(scheme.attributes), len(values.decision)), scheme.code_type)
    for attribute, column, row in zip(scheme.attributes, values.columns, codes, strict=True):
        row[:] = attribute.encode(column)
    index = pd.RangeIndex(len(values.decision)) if index is None else index
    decisions = scheme.decision.encode(values.decision)
    numbers = values.decision if scheme.decision.column.is_measured else None
    return OrderedSystem(scheme, codes, decisions, index, values.weights, numbers=numbers)


def learn_classes(
    source: Source,
    settings: Settings,
    *,
    has_decision: bool = True,
    most_rows: int = SAMPLE_ROWS,
    holds_back: Callable[[Ints], Mask] | None = None,
) -> OrderedSystem:
    """Choose the classes. Returns the sample that they were chosen on, coded.

    Without `has_decision`, every usable column is an attribute, and all rows are of one class.
    `holds_back` picks, by subject or else by row number, rows whose decisions shape no class.
    """
    source = as_source(source, settings)
    schema = infer_schema(source, settings, has_decision=has_decision)
    check_monotone(schema, settings)
    sample, rates = draw_sample(source, schema, most_rows)
    repetition = find_repetition(schema, sample, settings) if has_decision else Repetition()
    subjects = repetition.subjects(schema, sample)
    schema, sample = repetition.set_aside(schema, sample)
    columns = (*schema.columns, schema.decision)
    specs = {column.name: _column_spec(settings, column) for column in columns}
    alpha_values = _values_for_alpha(source, schema, specs)

    def classify(column: Column, values: Array, decisions: Ints | None) -> Attribute:
        spec = specs[column.name]
        if not column.is_measured:
            return _levelled(
                column, spec, schema.level_counts[column.name], column is not schema.decision
            )
        if column.name in alpha_values:
            values, decisions = alpha_values[column.name], None
        return _measured(Distribution.of(column, values, decisions), spec, schema.decision)

    decision = classify(schema.decision, sample.decision, None)
    if has_decision:
        _check_decision(decision)
    decisions = decision.encode(sample.decision)
    told, n_told = decisions, decision.n_classes
    if holds_back is not None:  # such rows make one more class, which no attribute tells apart
        is_held = holds_back(np.arange(len(decisions)) if subjects is None else subjects)
        told, n_told = np.where(is_held, np.intp(n_told), decisions), n_told + 1
    virtual = None
    if settings.virtual_rows:
        virtual = diffuse(sample, schema.columns, decisions, settings.virtual_rows, settings.seed)
    widened = sample if virtual is None else sample + virtual
    widened_told = told if virtual is None else decision.encode(widened.decision)

    def learn(position: int) -> Attribute:
        column, values = schema.columns[position], sample.columns[position]
        blank = np.isnan(values) if column.is_measured else values == BLANK
        informs = blanks_inform(blank, told, n_told)
        attribute = classify(
            column, widened.columns[position], widened_told if has_decision else None
        )
        is_complete = sum(schema.level_counts.get(column.name, ())) == schema.n_rows
        return replace(attribute, blank_is_level=informs, is_complete=is_complete)

    positions = range(len(schema.columns))
    is_long = len(decisions) > 10_000  # threads only slow the short steps of a small table
    attributes = in_threads(learn, positions) if is_long else map(learn, positions)
    as_number = is_number(decision, settings)
    scheme = Scheme(
        tuple(attributes),
        decision,
        schema.id,
        tuple(schema.set_aside.items()),
        as_number,
        find_target(decision, schema, decisions, as_number, settings),
        schema.weights,
        schema.trained,
    )
    system = code_values(scheme, sample)
    # Merged decision levels may have been sampled at different rates.
    members = np.array(decision.members or range(decision.n_classes))
    scale = np.bincount(members, np.broadcast_to(1 / rates, members.shape)) / np.bincount(members)
    notices = (*schema.notices, *_notices(system, schema, list(alpha_values)))
    notices += (repetition.notice(bool(settings.group), subjects),) if repetition else ()
    kept = replace(scheme, attributes=tuple(map(without_pooled_levels, scheme.attributes)))
    coded = None if virtual is None else replace(code_values(scheme, virtual), scheme=kept)
    values = tuple(map(among_kept_levels, scheme.attributes, sample.columns))
    system = replace(system, scheme=kept, values=values, subjects=subjects)
    return replace(system, class_scale=scale, virtual=coded, notices=notices)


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


def _measured(data: Distribution, spec: ColumnSpec, decision: Column) -> Attribute:
    column = data.column
    names, cuts, spans = find_classes(data, spec, is_decision=column is decision)
    labels = _labels(column, spec, names)
    return Attribute(column, labels, cuts, preference=spec.preference, spans=spans)


def _levelled(column: Column, spec: ColumnSpec, counts: Sequence[int], may_pool: bool) -> Attribute:
    classes = class_of_each_level(column, spec, counts)
    may_pool = may_pool and column.kind == "nominal"
    if may_pool:
        classes = pool_rare(classes, counts)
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


def _check_decision(decision: Attribute) -> None:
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


def _notices(system: OrderedSystem, schema: Schema, by_alpha: list[str]) -> Iterator[str]:
    decision = system.scheme.decision
    if system.scheme.is_number:
        yield Notice(
            f"The decision {decision.name!r} is predicted as a number. "
            'For ordered classes, set task = "classify".',
            "number",
            [decision.name],
        )
    elif decision.column.is_measured:
        cuts = ", ".join(map(decision.column.show, decision.cuts[:8]))
        cuts += ", …" * (len(decision.cuts) > 8)
        yield (
            f"The decision {decision.name!r} is continuous, so it is grouped into "
            f"{decision.n_classes} ordered classes (cuts: {cuts})."
        )
    collapsed = [
        attribute.name
        for attribute, codes in zip(system.attributes, system.codes, strict=True)
        if attribute.name in by_alpha and attribute.column.low < attribute.column.high
        for counts in [np.bincount(codes)[: attribute.n_classes]]
        if counts.max(initial=0) > _COLLAPSED_SHARE * counts.sum()
    ]
    if collapsed:
        yield (
            f"At this α, over 95% of the rows fall into one class in: {', '.join(collapsed)}. "
            "Leave α out to have them split."
        )
    pooled = {
        a.name: f"{share:.0%} of the rows" if share >= 0.01 else "under 1% of the rows"
        for a in system.attributes
        if a.is_pooled
        for share in [np.bincount(a.members, schema.level_counts[a.name])[-1] / schema.n_rows]
    }
    if pooled:
        yield f"Rare levels are pooled in {listed(pooled)}."
    if telling := [a.name for a in system.attributes if a.blank_is_level]:
        yield f"A blank says something about the decision, so it is a level, in {listed(telling)}."
