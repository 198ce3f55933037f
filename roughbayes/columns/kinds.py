"""From a column's profile to its kind and levels, or to the reason for setting it aside."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from roughbayes.choices import Kind, Task
from roughbayes.columns.column import Column
from roughbayes.columns.format import Format, quoted, row_name
from roughbayes.columns.identifiers import (
    is_id_name,
    may_identify,
    numbers_the_rows,
    repeats_identifiers,
)
from roughbayes.columns.levels import MAX_LEVELS, Label, LevelFinder, folded, natural_order
from roughbayes.columns.profile import Extent, Profile
from roughbayes.columns.settling import FEW_NUMBERS, are_codes, commonest, nothing_measured
from roughbayes.columns.tally import Tally
from roughbayes.errors import LimitError, SpecError, TableError, suggest
from roughbayes.spec import ColumnSpec
from roughbayes.spelling import CLOCK, MONTHS, ZONED

MAX_DECISION_CLASSES = 500

EMPTY_COLUMN = "it is empty"
CONSTANT = "it is constant"
IDENTIFIER = "it looks like an identifier"
REPEATED_IDENTIFIER = "it looks like names or identifiers that repeat"
HALF_MEASURED = "only some of its cells are numbers or dates of one sort"
TOO_LARGE = "its numbers have too many digits to tell apart"
FREE_TEXT = "nearly all its values differ, as in names or free text"

_NOTES_ON_UNITS = {CLOCK: "clock", ZONED: "zoned", MONTHS: "months"}


@dataclass(frozen=True)
class ColumnFindings:
    """All that is known of a column."""

    name: str
    profile: Profile
    spec: ColumnSpec
    format: Format
    tally: Tally
    """Empty if its cells came with a type."""
    spellings: Sequence[str] = ()
    """How its few values were written, if they were text."""


@dataclass(frozen=True)
class Verdict:
    column: Column | None = None
    counts: tuple[int, ...] = ()
    aside: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    """What could surprise: the sort of remark → the detail for this column."""


def judge_attribute(found: ColumnFindings, n_rows: int) -> Verdict:
    name, profile, own, tally = found.name, found.profile, found.spec, found.tally
    if not profile.filled:
        return Verdict(aside=EMPTY_COLUMN)
    is_guess = own.kind is None and not (own.wants_levels or own.special) and own.cuts is None
    if span := _span(found):
        verdict = _measured(found, span)
        if profile.filled == n_rows and len(span.few or "..") == 1 and not own.special:
            return Verdict(aside=TOO_LARGE if 2**53 <= abs(span.low) < 2**64 else CONSTANT)
        if is_guess and span.kind == "numeric" and span.is_whole and not found.format.unit:
            if span.low >= 2**53 and span.high - span.low < span.low * 1e-10:
                return Verdict(aside=TOO_LARGE)
            if numbers_the_rows(name, span):
                return replace(verdict, aside=IDENTIFIER)
            # Past the limit they were not counted, and each has few rows.
            counts = profile.counts.values() if profile.counts else [1] * MAX_LEVELS
            if may_identify(name) and repeats_identifiers(name, counts):
                return Verdict(aside=REPEATED_IDENTIFIER)
        return verdict
    if profile.counts is None:
        if not is_guess:
            raise LimitError(f"Column {name!r} has over {MAX_LEVELS:,} levels, which is the limit.")
        return Verdict(aside=f"it has over {MAX_LEVELS:,} different values")
    verdict = _levelled(found, n_rows)
    if verdict.counts == (n_rows,):
        return Verdict(aside=CONSTANT, notes=verdict.notes)
    assert verdict.column is not None
    is_codes = are_codes(tally) and not tally.found("word")
    is_mixed = not is_codes and tally.found(commonest(tally)) > tally.filled / 2
    if is_guess and not profile.order:
        aside = ""
        if verdict.counts.count(1) >= max(6, 0.8 * profile.filled):
            aside = IDENTIFIER if is_id_name(name) else HALF_MEASURED if is_mixed else FREE_TEXT
        elif repeats_identifiers(name, verdict.counts, verdict.column.levels):
            aside = HALF_MEASURED if is_mixed else REPEATED_IDENTIFIER
        if aside:
            return Verdict(counts=verdict.counts, aside=aside)
    is_many = len(verdict.counts) > FEW_NUMBERS
    if is_guess and not profile.is_declared:
        if is_codes and (is_many or tally.found("numeric", "marked")):
            verdict.notes["codes"] = ""
        elif is_mixed and is_many:
            kind = commonest(tally)
            verdict.notes["mixed"] = _strays(tally, Format(kind)) or ", ".join(
                sorted(tally.units(kind))
            )
    return verdict


def judge_decision(found: ColumnFindings, n_skipped: int, task: Task) -> Verdict:
    name, profile, own = found.name, found.profile, found.spec
    span = _span(found)
    if task == "regress" and span is None:
        what = "the spec gives it levels" if own.wants_levels else "it holds text"
        raise SpecError(
            f'task = "regress" needs a number, but the decision {name!r} is not one: {what}.'
        )
    if own.special:
        raise SpecError(f"special is for an attribute, but {name!r} is the decision. Use blanks.")
    is_grouped = own.kind or own.cuts is not None or own.grouping or own.alpha is not None
    is_number = span and (task == "regress" or is_grouped or _is_continuous(found, span))
    if span and is_number and len(span.few or "..") > 1:
        return _measured(found, span)
    if profile.counts is None or len(profile.counts) > 2 * MAX_DECISION_CLASSES:
        raise _too_many_classes(name)
    verdict = _levelled(found, profile.filled + n_skipped)
    column = verdict.column
    assert column is not None
    if len(column.levels) > MAX_DECISION_CLASSES:
        raise _too_many_classes(name)
    if len(column.levels) < 2:
        raise TableError(
            f"The decision {name!r} has one class only, {quoted(column.levels[0])}, "
            "so there is nothing to tell apart."
        )
    if span and span.kind == "numeric" and not _were_plain_text(found):
        column = replace(column, kind="ordinal")
        if len(column.levels) > 20:
            verdict.notes["integer_classes"] = f"{len(column.levels)} values"
    column = _with_own_labels(column, found)
    lone = [level for level, n in zip(column.levels, verdict.counts, strict=True) if n == 1]
    if lone and profile.filled >= 10 * len(column.levels):
        verdict.notes["lone_classes"] = ", ".join(map(quoted, lone[:3]))
    return replace(verdict, column=column)


def _with_own_labels(column: Column, found: ColumnFindings) -> Column:
    """Classes that were parsed to numbers or dates, under the text that the user wrote."""
    own = found.format
    if not found.spellings or found.profile.span is None:
        return column
    own = own if own.kind != "levels" else Format(found.profile.span.kind)
    by_value = {own.parse_one(text, column.name): text for text in found.spellings[::-1]}
    values = [Format(own.kind).parse_one(level, column.name) for level in column.levels]
    if not all(value in by_value for value in values):
        return column
    labels = tuple(by_value[value] for value in values)
    kept = Format(decimal=own.decimal, day_first=own.day_first, blanks=own.blanks)
    return replace(column, levels=labels, format=kept)


def _were_plain_text(found: ColumnFindings) -> bool:
    """Such as "1" and "2" in a DataFrame, which are labels with no order."""
    return bool(found.spellings) and all(text.lstrip("-").isdigit() for text in found.spellings)


def _too_many_classes(name: str) -> LimitError:
    return LimitError(
        f"The decision {name!r} has over {MAX_DECISION_CLASSES} classes, which is the limit. "
        "Is it the right column?"
    )


def _span(found: ColumnFindings) -> Extent | None:
    """None if the column is one of levels."""
    own, span = found.spec, found.profile.span
    if own.kind in ("numeric", "date"):
        if span is None or (span.kind == "date") != (own.kind == "date"):
            raise nothing_measured(found.name, own.kind)
    elif span is None and (own.cuts is not None or own.special):
        raise nothing_measured(found.name, "measured")
    return None if own.wants_levels else span


def _measured(found: ColumnFindings, span: Extent) -> Verdict:
    own = (
        found.format
        if found.format.kind == span.kind
        else Format(span.kind, blanks=found.format.blanks)
    )
    unit = own.unit or (CLOCK if span.kind == "clock" else ZONED * span.is_zoned)
    if found.spec.special and span.kind != "numeric":
        raise SpecError(f"special is for numbers, but column {found.name!r} holds dates or times.")
    own = replace(own, unit=unit, special=tuple(sorted(set(found.spec.special))))
    notes = {_NOTES_ON_UNITS[unit]: ""} if unit in _NOTES_ON_UNITS else {}
    if strays := _strays(found.tally, own):
        notes["strays"] = strays
    low, high = (span.low, span.high) if math.isfinite(span.low) else (0.0, 0.0)
    kind: Kind = "date" if span.kind == "date" else "numeric"
    return Verdict(Column(found.name, kind, low=low, high=high, format=own), notes=notes)


def _strays(tally: Tally, own: Format) -> str:
    """Where they are. The notice goes in the model, so it quotes none."""
    strays = [trait for trait in tally.traits if own.step(trait).is_stray]
    if not strays:
        return ""
    n_more = sum(tally.traits[trait] for trait in strays) - 1
    rows = [tally.first_rows[trait] for trait in strays if trait in tally.first_rows]
    return (row_name(min(rows)) if rows else "one cell") + f" and {n_more:,} more" * (n_more > 0)


def _is_continuous(found: ColumnFindings, span: Extent) -> bool:
    """Ratings and codes are few, and repeat; prices and counts spread over many values."""
    profile, labels = found.profile, found.spec.labels
    if profile.counts is None:
        return True
    distinct = len(profile.counts)
    repeats = profile.filled / distinct
    if labels is not None and len(labels) != distinct:
        return True
    if span.kind == "date" or not span.is_whole:
        return distinct > 2 and (distinct > 10 or repeats < 3)
    if distinct <= 20:
        return distinct > 5 and repeats < 2 and not _were_plain_text(found)
    is_dense = span.high - span.low < 2 * distinct
    return not (repeats >= 5 and distinct <= (100 if is_dense else 30))


def _levelled(found: ColumnFindings, n_rows: int) -> Verdict:
    name, profile, own = found.name, found.profile, found.spec
    assert profile.counts is not None
    counts, notes = profile.counts, dict[str, str]()
    if profile.filled < n_rows and all(map(_is_whole, counts)):
        # pandas turns integers to floats to make room for a blank.
        counts = Counter({int(label): count for label, count in counts.items()})
    order = own.order or profile.order
    if not own.exact and len(set(map(folded, order))) == len(order):
        merged = _merge_spellings(counts)
        notes |= {"spellings": ""} if len(merged) < len(counts) else {}
        counts = merged
    levels = sorted(counts, key=natural_order)
    if order:
        levels = _in_order(name, levels, order, own.merge or {})
    is_ordinal = own.kind == "ordinal" or (bool(order) and own.kind != "nominal")
    kind: Kind = "ordinal" if is_ordinal else "nominal"
    column = Column(name, kind, tuple(levels), format=Format(blanks=found.format.blanks))
    return Verdict(column, tuple(counts[level] for level in levels), notes=notes)


def _is_whole(label: Label) -> bool:
    return type(label) is int or (type(label) is float and label.is_integer())


def _merge_spellings(counts: Counter[Label]) -> Counter[Label]:
    """Each level under its commonest spelling."""
    spellings = defaultdict(list)
    for label in counts:
        spellings[folded(label)].append(label)
    if len(spellings) == len(counts):
        return counts
    groups = [
        sorted(labels, key=lambda v: (-counts[v], len(str(v)), str(v), type(v).__name__))
        for _, labels in sorted(spellings.items())
    ]
    return Counter({labels[0]: sum(counts[label] for label in labels) for labels in groups})


def _in_order(
    name: str, levels: list[Label], order: tuple[Label, ...], merge: dict[str, tuple[str, ...]]
) -> list[Label]:
    """The levels as `order` ranks them, itself or through the broader levels that it names."""
    narrow = (level for broad in order for level in (*merge.get(str(broad), ()), broad))
    finder = LevelFinder(dict.fromkeys(narrow))
    places = {}
    for level in levels:
        if (place := finder.find(level)) is None:
            raise SpecError(
                f"The order of column {name!r} leaves out its level {quoted(level)}. "
                + suggest(level, map(str, order))
            )
        places[level] = place
    return sorted(levels, key=places.__getitem__)
