"""From a column's profile to its kind and levels, or to the reason for setting it aside."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from roughbayes.choices import Task
from roughbayes.columns.cells import Measure, Notation
from roughbayes.columns.column import Column, quoted
from roughbayes.columns.identifiers import is_id_name, numbers_the_rows, repeats_identifiers
from roughbayes.columns.levels import Label, LevelFinder, folded, natural_order
from roughbayes.columns.profile import MAX_LEVELS, Profile, Span
from roughbayes.errors import LimitError, SpecError, TableError, suggest
from roughbayes.spec import ColumnSpec

MAX_DECISION_CLASSES = 500
POOL_ABOVE = 50
"""Among more levels than this, rare ones are pooled and forgotten, so no notice may quote one."""

EMPTY_COLUMN = "it is empty"
CONSTANT = "it is constant"
IDENTIFIER = "it looks like an identifier"
REPEATED_IDENTIFIER = "it looks like names or identifiers that repeat"
HALF_MEASURED = "only some of its cells are numbers or dates of one sort"
TOO_LARGE = "its numbers have too many digits to tell apart"
FREE_TEXT = "nearly all its values differ, as in names or free text"

_FEW_NUMBERS = 12  # with a word among so few numbers, as in 1, 2, 3, more, all are levels


@dataclass(frozen=True)
class Verdict:
    column: Column | None = None
    counts: tuple[int, ...] = ()
    aside: str = ""
    notes: dict[str, str] = field(default_factory=dict)
    """What could surprise: the sort of thing → the detail for this column."""


def wants_levels(own: ColumnSpec) -> bool:
    return own.kind in ("nominal", "ordinal") or own.order is not None or own.merge is not None


def judge_attribute(name: str, profile: Profile, own: ColumnSpec, n_rows: int) -> Verdict:
    tally = profile.tally
    if profile.filled == (tally.no_values if own.kind in ("numeric", "date") else 0):
        return Verdict(aside=EMPTY_COLUMN)
    is_guess = own.kind is None and not wants_levels(own) and own.cuts is None
    if kind := _measure(name, profile, own):
        verdict, span = _measured(name, kind, profile, own)
        n_values = tally.found(kind)
        if n_values == n_rows and span.is_one_value:
            return Verdict(aside=TOO_LARGE if 2**53 <= abs(span.low) < 2**64 else CONSTANT)
        if is_guess and kind == "numeric" and span.total is not None:
            if numbers_the_rows(name, profile, span, n_values):
                return replace(verdict, aside=IDENTIFIER)
            if repeats_identifiers(name, profile.smallest.values()):
                return Verdict(aside=REPEATED_IDENTIFIER)
        return verdict
    if profile.counts is None:
        if not is_guess:
            raise LimitError(f"Column {name!r} has over {MAX_LEVELS:,} levels, which is the limit.")
        return Verdict(aside=f"it has over {MAX_LEVELS:,} different values")
    verdict = _levelled(name, profile, own, n_rows)
    if verdict.counts == (n_rows,):
        return Verdict(aside=CONSTANT)
    assert verdict.column is not None
    is_codes = tally.is_codes and not tally.words
    is_mixed = not is_codes and tally.found(tally.commonest) > profile.filled / 2
    if is_guess and not profile.order:
        aside = ""
        if verdict.counts.count(1) >= max(6, 0.8 * profile.filled):
            aside = IDENTIFIER if is_id_name(name) else HALF_MEASURED if is_mixed else FREE_TEXT
        elif repeats_identifiers(name, verdict.counts, verdict.column.levels):
            aside = HALF_MEASURED if is_mixed else REPEATED_IDENTIFIER
        if aside:
            return Verdict(counts=verdict.counts, aside=aside)
    if is_guess and "categorical" not in profile.types and len(verdict.counts) > _FEW_NUMBERS:
        if is_codes:
            verdict.notes["codes"] = ""
        elif is_mixed:
            stray = profile.strays.get(tally.commonest)
            verdict.notes["mixed"] = stray[1] if stray else ", ".join(sorted(tally.units))
    return verdict


def judge_decision(
    name: str, profile: Profile, own: ColumnSpec, n_skipped: int, task: Task
) -> Verdict:
    if task == "regress":
        own = _as_number(name, profile, own)
    kind = _measure(name, profile, own)
    is_grouped = own.kind or own.cuts is not None or own.grouping or own.alpha is not None
    if kind and (is_grouped or _is_continuous(kind, profile, own)):
        verdict, span = _measured(name, kind, profile, own)
        if not span.is_one_value:
            return verdict
    if profile.counts is None:
        raise _too_many_classes(name)
    verdict = _levelled(name, profile, own, profile.filled + n_skipped)
    assert verdict.column is not None
    levels = verdict.column.levels
    if len(levels) > MAX_DECISION_CLASSES:
        raise _too_many_classes(name)
    if len(levels) < 2:
        raise TableError(
            f"The decision {name!r} has one class only, {quoted(levels[0])}, "
            "so there is nothing to tell apart."
        )
    if kind == "numeric" and "text" not in profile.types:
        if len(levels) > 20:
            verdict.notes["integer classes"] = f"{len(levels)} values"
        return replace(verdict, column=replace(verdict.column, kind="ordinal"))
    return verdict


def _as_number(name: str, profile: Profile, own: ColumnSpec) -> ColumnSpec:
    tally = profile.tally
    if own.kind in ("numeric", "date"):
        return own
    if wants_levels(own) or tally.measure is None:
        what = "the spec gives it levels" if wants_levels(own) else "it holds text"
        raise SpecError(
            f'task = "regress" needs a number, but the decision {name!r} is not one: {what}.'
        )
    return own.model_copy(update={"kind": "date" if tally.measure == "date" else "numeric"})


def _too_many_classes(name: str) -> LimitError:
    return LimitError(
        f"The decision {name!r} has over {MAX_DECISION_CLASSES} classes, which is the limit. "
        "Is it the right column?"
    )


def _measure(name: str, profile: Profile, own: ColumnSpec) -> Measure | None:
    tally = profile.tally
    if wants_levels(own):
        return None
    if own.kind in ("numeric", "date") or own.cuts is not None:
        is_date = own.kind == "date" or (own.kind is None and tally.dates > tally.numbers)
        kind: Measure = "date" if is_date else "numeric"
        if not is_date and tally.clocks > tally.numbers:
            kind = "clock"
        if not tally.found(kind):
            asked = f'kind = "{own.kind}"' if own.kind else "cuts"
            raise SpecError(
                f"Column {name!r} has {asked} in the spec, but holds no "
                f"{'dates' if is_date else 'numbers'}."
            )
        return kind
    measure = None if "categorical" in profile.types else tally.measure
    if measure in ("numeric", "clock") and tally.strays(measure) and profile.counts is not None:
        # One word among a few numbers is a level, unless numbers hardly repeat.
        return measure if len(profile.counts) > min(_FEW_NUMBERS, 0.8 * profile.filled) else None
    return measure


def _measured(name: str, kind: Measure, profile: Profile, own: ColumnSpec) -> tuple[Verdict, Span]:
    tally, notes = profile.tally, {}
    notation = Notation().given(tally.signs)
    is_other = notation.decimal == "," if kind == "numeric" else bool(notation.day_first)
    span = profile.spans[kind, is_other]
    if strays := tally.strays(kind):
        notes["strays"] = profile.strays[kind][1] + (f" and {strays - 1:,} more" * (strays > 1))
    low, high = (span.low, span.high) if math.isfinite(span.low) else (0.0, 0.0)
    column = Column(
        name,
        "date" if kind == "date" else "numeric",
        low=low,
        high=high,
        # A decimal point is left as `plain`, so that text and numbers give the same model.
        decimal=notation.decimal if is_other or "comma" in tally.signs else "plain",
        day_first=notation.day_first if kind == "date" else None,
        unit=tally.unit(kind),
        strays_are_blank=bool(strays),
    )
    return Verdict(column, notes=notes), span


def _is_continuous(kind: Measure, profile: Profile, own: ColumnSpec) -> bool:
    """Ratings and codes are few, and repeat; prices and counts spread over many values."""
    if profile.counts is None:
        return True
    span, distinct = profile.spans[kind, False], len(profile.counts)
    repeats = profile.filled / distinct
    if own.labels is not None and len(own.labels) != distinct:
        return True
    if kind == "date" or span.total is None:
        return distinct > 2 and (distinct > 10 or repeats < 3)
    if distinct <= 20:
        return distinct > 5 and repeats < 2 and "text" not in profile.types
    is_dense = span.high - span.low < 2 * distinct
    return not (repeats >= 5 and distinct <= (100 if is_dense else 30))


def _levelled(name: str, profile: Profile, own: ColumnSpec, n_rows: int) -> Verdict:
    assert profile.counts is not None
    counts, notes = profile.counts, {}
    if profile.filled < n_rows and all(map(_is_whole, counts)):
        # pandas turns integers to floats to make room for a blank.
        counts = Counter({int(label): count for label, count in counts.items()})
    order = own.order or profile.order
    if not own.exact and len(set(map(folded, order))) == len(order):
        counts, merged = _merge_spellings(counts)
        if merged:
            notes["spellings"] = ", ".join(map(quoted, merged[:3])) * (len(counts) <= POOL_ABOVE)
    levels = sorted(counts, key=natural_order)
    if order:
        levels = _in_order(name, levels, order, own.merge or {})
    is_ordinal = own.kind == "ordinal" or (bool(order) and own.kind != "nominal")
    column = Column(name, "ordinal" if is_ordinal else "nominal", tuple(levels))
    return Verdict(column, tuple(counts[level] for level in levels), notes=notes)


def _is_whole(label: Label) -> bool:
    return type(label) is int or (type(label) is float and label.is_integer())


def _merge_spellings(counts: Counter[Label]) -> tuple[Counter[Label], list[Label]]:
    """Each level under its commonest spelling; and the spellings of one level that had several."""
    spellings = defaultdict(list)
    for label in counts:
        spellings[folded(label)].append(label)
    if len(spellings) == len(counts):
        return counts, []
    groups = [
        sorted(labels, key=lambda v: (-counts[v], len(str(v)), str(v), type(v).__name__))
        for _, labels in sorted(spellings.items())
    ]
    merged = Counter({labels[0]: sum(counts[label] for label in labels) for labels in groups})
    return merged, next(labels for labels in groups if len(labels) > 1)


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
