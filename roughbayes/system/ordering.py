"""Choosing every column's classes, and coding a table with them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints, Mask
from roughbayes.columns.column import BLANK, NO_DECISION, Schema
from roughbayes.columns.opening import as_source, to_learn_from
from roughbayes.columns.remarks import notice
from roughbayes.columns.schema import infer_schema
from roughbayes.errors import TableError
from roughbayes.notices import Notice
from roughbayes.reading.source import Source, in_threads
from roughbayes.spec import Settings, Spec, load_settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.blanks import blanks_inform
from roughbayes.system.classifying import ClassFinder, check_decision
from roughbayes.system.diffusion import diffuse
from roughbayes.system.marks import find_marks, on_missing_markers
from roughbayes.system.pooling import (
    among_kept_levels,
    without_pooled_levels,
)
from roughbayes.system.roles import check_monotone, find_target, is_number
from roughbayes.system.sample import SAMPLE_ROWS, Values, draw_sample, read_values
from roughbayes.system.selection import choose_attributes, with_parts_counted
from roughbayes.system.subjects import find_repetition
from roughbayes.system.system import OrderedSystem, Scheme

_COLLAPSED_SHARE = 0.95


def ordered_system(
    table: Any, decision: str | Literal[False] | None = None, *, spec: Spec = None, **keywords: Any
) -> OrderedSystem:
    """The whole table in named classes, in its own row order. Keywords are keys of the spec.

    Args:
        table: A DataFrame or the like, or the path of a file.
        decision: By default the last column. With False every column is an attribute, for ranking.
        spec: Settings, as the path of a TOML file or as a dict.

    >>> table = {"price": [10, 11, 50, 52], "sold": ["yes", "yes", "no", "no"]}
    >>> ordered_system(table, "sold", alpha=0.9).to_frame()["price"].tolist()
    ['Low', 'Low', 'High', 'High']
    """
    named = None if decision is False else decision
    settings = load_settings(spec, decision=named, **keywords)
    if settings.task == "auto":  # nothing is predicted here, so a number is only grouped
        settings = settings.model_copy(update={"task": "classify"})
    source = as_source(table, settings)
    sample = learn_classes(source, settings, has_decision=decision is not False)
    system = whole_system(sample.scheme, source, settings)
    notices = (*sample.notices, *on_missing_markers(system))
    return replace(system, notices=notices, has_guessed_decision=settings.decision is None)


def whole_system(scheme: Scheme, source: Source, settings: Settings) -> OrderedSystem:
    """Every row that has a decision, with all that the rough sets read of it."""
    marks = None
    if settings.markers:
        marks = find_marks(scheme, to_learn_from(source, settings), settings.markers)
    return replace(code_table(scheme, source, keep_values=True), settings=settings, marks=marks)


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
    for_model: bool = False,
    with_parts: bool = False,
    most_rows: int = SAMPLE_ROWS,
    holds_back: Callable[[Ints], Mask] | None = None,
) -> OrderedSystem:
    """Choose the classes. Returns the sample that they were chosen on, coded.

    Without `has_decision`, every usable column is an attribute, and all rows are of one class.
    With `for_model`, dates give their parts, and text that may name someone is left out.
    `with_parts` asks for the parts alone.
    `holds_back` picks, by subject or else by row number, rows whose decisions shape no class.
    """
    source = as_source(source, settings)
    schema = infer_schema(source, settings, has_decision=has_decision)
    check_monotone(schema, settings)
    sample, rates = draw_sample(source, schema, most_rows)
    repetition = find_repetition(schema, sample, settings)
    subjects = repetition.subjects(schema, sample)
    schema, sample = repetition.set_aside(schema, sample)
    if for_model or with_parts:
        schema, sample = choose_attributes(schema, sample, settings, hides=for_model)
    schema, sample = with_parts_counted(schema, sample)
    classify = ClassFinder(source, schema, settings, hides=for_model)

    decision = classify(schema.decision, sample.decision)
    if has_decision:
        check_decision(decision)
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
        informs = not column.hides_special and blanks_inform(blank, told, n_told)
        attribute = classify(
            column, widened.columns[position], widened_told if has_decision else None
        )
        is_complete = sum(schema.level_counts.get(column.name, ())) == schema.n_rows
        is_level = informs or attribute.blank_is_level  # a pinned rule may name the blanks
        return replace(attribute, blank_is_level=is_level, is_complete=is_complete)

    positions = range(len(schema.columns))
    is_long = len(decisions) > 10_000  # threads only slow the short steps of a small table
    attributes = in_threads(learn, positions) if is_long else map(learn, positions)
    as_number = is_number(decision, settings)
    # Merged decision levels may have been sampled at different rates.
    members = np.array(decision.members or range(decision.n_classes))
    scale = np.bincount(members, np.broadcast_to(1 / rates, members.shape)) / np.bincount(members)
    weights = None if sample.weights is None else sample.weights * scale[decisions]
    scheme = Scheme(
        tuple(attributes),
        decision,
        schema.id,
        tuple(schema.set_aside.items()),
        as_number,
        find_target(decision, schema, decisions, weights, as_number, settings),
        schema.weights,
        schema.trained,
    )
    system = code_values(scheme, sample)
    notices = (*schema.notices, *_notices(system, schema, classify))
    notices += (repetition.notice(bool(settings.group), subjects),) if repetition else ()
    kept = replace(scheme, attributes=tuple(map(without_pooled_levels, scheme.attributes)))
    coded = None if virtual is None else replace(code_values(scheme, virtual), scheme=kept)
    values = tuple(map(among_kept_levels, scheme.attributes, sample.columns, strict=True))
    system = replace(system, scheme=kept, values=values, subjects=subjects)
    return replace(system, class_scale=scale, virtual=coded, notices=notices)


def _notices(system: OrderedSystem, schema: Schema, classify: ClassFinder) -> Iterator[Notice]:
    decision = system.scheme.decision
    if system.scheme.is_number:
        yield Notice(
            f"The decision {decision.name!r} is predicted as a number. "
            + "Its scores are in seconds. " * decision.column.is_time
            + 'For ordered classes, set task = "classify".',
            "number",
            [decision.name],
        )
    elif decision.column.is_measured:
        cuts = ", ".join(map(decision.column.show, decision.cuts[:8]))
        cuts += ", …" * (len(decision.cuts) > 8)
        yield Notice(
            f"The decision {decision.name!r} is continuous, so it is grouped into "
            f"{decision.n_classes} ordered classes (cuts: {cuts}).",
            "grouped_decision",
            [decision.name],
        )
    collapsed = [
        attribute.name
        for attribute, codes in zip(system.attributes, system.codes, strict=True)
        if attribute.name in classify.by_alpha and attribute.column.low < attribute.column.high
        for counts in [np.bincount(codes)[: attribute.n_classes]]
        if counts.max(initial=0) > _COLLAPSED_SHARE * counts.sum()
    ]
    if collapsed:
        yield Notice(
            f"At this α, over 95% of the rows fall into one class in: {', '.join(collapsed)}. "
            "Leave α out to have them split.",
            "collapsed",
            collapsed,
        )
    pooled = {
        a.name: f"{share:.0%} of the rows" if share >= 0.01 else "under 1% of the rows"
        for a in system.attributes
        if a.is_pooled
        for share in [np.bincount(a.members, schema.level_counts[a.name])[-1] / schema.n_rows]
    }
    if pooled:
        yield notice("pooled", pooled)
    levelled = (a.name for a in system.attributes if a.blank_is_level)
    if telling := [name for name in levelled if not classify.pins_blank(name)]:
        yield notice("telling_blanks", dict.fromkeys(telling, ""))
