"""A model's attributes: less those that would only give text away, and with dates' parts."""

from dataclasses import replace

import numpy as np

from roughbayes.arrays import Array, Ints
from roughbayes.columns.column import BLANK, NEW_LEVEL, NO_DECISION, Column, Schema
from roughbayes.columns.remarks import notice
from roughbayes.columns.schema import nothing_left
from roughbayes.spec import Settings
from roughbayes.system.keys import keys_of_values
from roughbayes.system.pooling import FEWEST_ROWS
from roughbayes.system.relevance import Relevance, in_cells
from roughbayes.system.sample import Values
from roughbayes.system.seasons import repeated_parts, telling_parts

UNRELATED = "its many values say nothing of the decision"

_MANY_LEVELS, _MANY_LONG_LEVELS, _LONG_LEVEL = 20, 12, 8
_LEAST_LONG_NUMBER = 10**8
_LEAST_Z = 3.1  # one unrelated column in a thousand gets past


def choose_attributes(
    schema: Schema, sample: Values, settings: Settings, *, hides: bool = True
) -> tuple[Schema, Values]:
    """If it `hides`, a column that may name people stays only if it tells of the decision."""
    if not hides and not any(own.kind == "date" for own in schema.columns):
        return schema, sample
    pairs = list(zip(schema.columns, sample.columns, strict=True))
    doubted = {own.name for own in schema.columns if _may_name(own, schema, settings)}
    others = [values for own, values in pairs if own.name not in doubted and own.kind != "date"]
    relevance = Relevance(sample.decision, others)
    kept, parts, unrelated = [], [], {}
    for column, values in pairs:
        if hides and column.name in doubted and not relevance.tells(_cells(values), _LEAST_Z):
            unrelated[column.name] = keys_of_values(column, values)
            continue
        kept.append((column, values))
        for part in _parts(column, values, relevance, schema, settings):
            kept.append((part, part.from_values(values)))
            parts.append(part.name)
    if not (parts or unrelated):
        return schema, sample
    reasons = schema.set_aside | dict.fromkeys(unrelated, UNRELATED)
    if not kept:
        raise nothing_left(reasons)
    found = {"unrelated": list(unrelated), "parts": parts * (schema.decision != NO_DECISION)}
    notices = (notice(sort, dict.fromkeys(names, "")) for sort, names in found.items() if names)
    columns, arrays = zip(*kept, strict=True)
    schema = replace(
        schema, columns=columns, set_aside=reasons, notices=(*schema.notices, *notices)
    )
    return schema, replace(sample, columns=list(arrays), keys=sample.keys | unrelated)


def with_parts_counted(schema: Schema, sample: Values) -> tuple[Schema, Values]:
    """Each part with just the levels that the sample has, and their rows."""
    if not any(column.part for column in schema.columns):
        return schema, sample
    columns, kept, counts = [], [], dict(schema.level_counts)
    for column, values in zip(schema.columns, sample.columns, strict=True):
        if column.part and not column.is_measured:
            sizes = np.bincount(values[values >= 0], minlength=len(column.levels))
            seen = np.flatnonzero(sizes)
            places = np.r_[(sizes > 0).cumsum() - 1, NEW_LEVEL, BLANK].astype(values.dtype)
            column = replace(column, levels=tuple(column.levels[at] for at in seen))
            values, counts[column.name] = places.take(values), tuple(sizes[seen].tolist())
        columns.append(column)
        kept.append(values)
    return replace(schema, columns=tuple(columns), level_counts=counts), replace(
        sample, columns=kept
    )


def _may_name(column: Column, schema: Schema, settings: Settings) -> bool:
    """Many levels; or long whole numbers of one length, some of which cuts and knots would show."""
    own = settings.columns.get(column.name)
    if column.part or (own is not None and own.model_fields_set - {"blanks", "exact"}):
        return False
    if any(column.name in rule for rule in settings.pinned):
        return False
    if column.kind == "numeric":
        is_long = column.low >= _LEAST_LONG_NUMBER and column.high < 10 * column.low
        is_bare = column.name in schema.whole and not column.unit
        return is_long and is_bare and column.name not in schema.few_values
    if column.kind != "nominal" or len(column.levels) <= _MANY_LONG_LEVELS:
        return False
    counts = zip(column.levels, schema.level_counts[column.name], strict=True)
    lengths = [len(str(level)) for level, n_rows in counts if n_rows >= FEWEST_ROWS]
    is_long = sum(lengths) >= _LONG_LEVEL * len(lengths)
    return len(lengths) > (_MANY_LONG_LEVELS if is_long else _MANY_LEVELS)


def _cells(values: Array) -> Ints:
    if values.dtype.kind == "f":
        distinct, codes = np.unique(values, return_inverse=True)
        if len(distinct) * FEWEST_ROWS <= len(values):
            return codes
    return in_cells(values)


def _parts(
    column: Column, values: Array, relevance: Relevance, schema: Schema, settings: Settings
) -> list[Column]:
    """A season would undo a direction that is asked for, and dominance compares only in order."""
    if (
        column.kind != "date"
        or settings.column(column.name).monotone
        or settings.rules == "dominance"
    ):
        return []
    taken = {*schema.trained.names, *settings.ignore}
    is_decided, pinned = schema.decision != NO_DECISION, " ".join(settings.pinned)
    telling = [*telling_parts(column, values, relevance)] if is_decided else repeated_parts(values)
    parts = (
        column.with_part(part)
        for part in ("month", "weekday", "hour")
        if part in telling or f"{column.name} ({part})" in pinned
    )
    return [part for part in parts if part.name not in taken and _varies(part, values)]


def _varies(part: Column, values: Array) -> bool:
    known = part.from_values(values[np.isfinite(values)])
    return bool(len(known) and known.min() < known.max())
