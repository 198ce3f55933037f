"""One pass over a table's values, and then the decision on what each column is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np
import pandas as pd

from roughbayes.arrays import Mask
from roughbayes.columns import kinds
from roughbayes.columns.column import NO_DECISION, Column, Schema
from roughbayes.columns.format import AS_WRITTEN, as_floats, measure_of
from roughbayes.columns.identifiers import is_id_name, may_identify
from roughbayes.columns.kinds import ColumnFindings, Verdict
from roughbayes.columns.levels import factorize, labels_of
from roughbayes.columns.opening import to_learn_from
from roughbayes.columns.parts import is_part_of
from roughbayes.columns.profile import Profile, profile_cells
from roughbayes.columns.remarks import Remarks
from roughbayes.columns.table import ParsedTable
from roughbayes.columns.tally import Tally
from roughbayes.errors import SpecError, TableError, suggest
from roughbayes.notices import Notice
from roughbayes.reading.names import check_width, listed, respelt_names
from roughbayes.reading.source import WEIGHT, Source
from roughbayes.spec import ColumnSpec, Settings
from roughbayes.spelling import ONLY_BLANK

_REMARKS_ON_REASONS = {
    kinds.EMPTY_COLUMN: "empty",
    kinds.CONSTANT: "constant",
    kinds.HALF_MEASURED: "half_measured",
    kinds.TOO_LARGE: "too_large",
}
_LEAST_MEAN_WEIGHT = 0.1
_NO_SECTION, _NO_TALLY = ColumnSpec.model_construct(), Tally()


@dataclass(frozen=True)
class _Summary:
    n_rows: int
    n_skipped: int
    profiles: dict[str, Profile]
    weight: float

    def __add__(self, other: _Summary) -> _Summary:
        profiles = {name: own + other.profiles[name] for name, own in self.profiles.items()}
        n_rows, n_skipped = self.n_rows + other.n_rows, self.n_skipped + other.n_skipped
        return _Summary(n_rows, n_skipped, profiles, self.weight + other.weight)


def infer_schema(source: Source, settings: Settings, *, has_decision: bool = True) -> Schema:
    """Each column's kind and levels, whatever the order of the rows and the size of the chunks."""
    table = to_learn_from(source, settings)
    names = [name for name in table.survey.names if name != WEIGHT]
    name = _check_names(names, settings, has_decision)
    markers = _decision_markers(table, name)
    summary = table.fold(partial(_summarize, settings, name, markers), add)
    if not summary.n_rows:
        blank = f"The decision {name!r} is blank in every row."
        raise TableError(blank if summary.n_skipped else "The table has no rows.")
    found = {
        own: _findings(table, settings, own, profile) for own, profile in summary.profiles.items()
    }
    decision = Verdict(NO_DECISION, (summary.n_rows,))
    if has_decision:
        own = found.pop(name)
        own = replace(own, format=replace(own.format, blanks=(*own.format.blanks, *markers)))
        decision = kinds.judge_decision(own, summary.n_skipped, settings.task)
        decision.notes.update({"decision_markers": ", ".join(markers)} if markers else {})
    assert decision.column is not None
    verdicts = _judge_attributes(found, settings, summary.n_rows)
    columns = [
        replace(own.column, heading=table.origin.headings.get(own.column.name, ""))
        for own in verdicts.values()
        if own.column is not None and not own.aside
    ]
    used = {n: own for n, own in verdicts.items() if not own.aside} | {name: decision}
    spans = {n: own.span for n, own in summary.profiles.items() if n in used and own.span}
    weights = _weights(found[settings.weights], summary) if settings.weights else None
    on_reading = table.notices_without(None if decision.column.is_measured else name)
    return Schema(
        tuple(part for column in columns for part in _with_special(column, names)),
        decision.column,
        summary.n_rows,
        {n: verdict.counts for n, verdict in used.items() if verdict.counts},
        settings.id or _row_labels(verdicts, summary.n_rows),
        {n: verdict.aside for n, verdict in verdicts.items() if verdict.aside},
        (*on_reading, *_notices(name, summary.n_skipped, settings, verdicts | {name: decision})),
        weights,
        frozenset(n for n, span in spans.items() if span.is_whole),
        {n: tuple(sorted(span.few)) for n, span in spans.items() if span.few is not None},
        {n: span.checksum for n, span in spans.items()},
        replace(table.origin.trained, decision=name or None),
    )


def _section(settings: Settings, name: str) -> ColumnSpec:
    return settings.columns.get(name, _NO_SECTION)


def _findings(
    table: ParsedTable, settings: Settings, name: str, profile: Profile
) -> ColumnFindings:
    own, tally = table.formats.get(name, AS_WRITTEN), table.survey.tallies.get(name, _NO_TALLY)
    spellings = table.origin.spellings.get(name, ())
    return ColumnFindings(name, profile, _section(settings, name), own, tally, spellings)


def _decision_markers(table: ParsedTable, name: str) -> tuple[str, ...]:
    """Where a table writes its blanks as NA, that is no class, unless only one other is left."""
    tally = table.survey.tallies.get(name)
    if tally is None or table.formats[name].kind != "levels" or tally.n_spellings < 2:
        return ()
    shared = tally.markers.intersection(table.origin.markers)
    return tuple(sorted(marker for marker in shared if marker.lower() in ONLY_BLANK))


def _summarize(
    settings: Settings, decision: str, markers: tuple[str, ...], chunk: pd.DataFrame
) -> _Summary:
    n_given = len(chunk)
    if decision and (is_blank := _are_blank(chunk[decision], markers)).any():
        chunk = chunk[~is_blank]
    profiles = {}
    for name, cells in chunk.items():
        own = _section(settings, name)
        wants_counts = name == decision or own.wants_levels or may_identify(name)
        if name != WEIGHT:
            is_unused = bool(_stated_aside(settings, name))
            profiles[name] = (
                Profile() if is_unused else profile_cells(cells, wants_counts, own.special)
            )
    weight = float(np.nansum(as_floats(chunk[settings.weights]))) if settings.weights else 0.0
    return _Summary(len(chunk), n_given - len(chunk), profiles, weight)


def _weights(found: ColumnFindings, summary: _Summary) -> Column:
    """Weights that add up to 1 would drown in the smoothing, and count as no rows."""
    mean = float(f"{summary.weight / summary.n_rows:.9g}")  # the last digits depend on the order
    one_row = mean if 0 < mean < _LEAST_MEAN_WEIGHT else 1.0
    return Column(found.name, "numeric", format=found.format, one_row=one_row)


def _are_blank(cells: pd.Series, markers: tuple[str, ...]) -> Mask:
    if measure_of(cells.dtype):
        return ~np.isfinite(as_floats(cells))
    codes, values = factorize(cells)
    is_blank = [label is None or str(label).strip() in markers for label in labels_of(values)]
    return np.array([*is_blank, True]).take(codes)


def _with_special(column: Column, names: list[str]) -> Iterator[Column]:
    yield column
    if column.format.special:
        if (part := column.with_part("special")).name in names:
            raise SpecError(f"Column {column.name!r} has special values, so rename {part.name!r}.")
        yield part


def _stated_aside(settings: Settings, name: str) -> str:
    """Why the settings keep a column from being an attribute, if they do."""
    if name == settings.id:
        return "it is the id"
    if name == settings.weights:
        return "it holds the weights"
    is_aside = name in settings.ignore or _section(settings, name).kind == "aside"
    return "the spec sets it aside" if is_aside else ""


def _check_names(names: list[str], settings: Settings, has_decision: bool) -> str:
    """The decision's name, once every name in the settings is known to be a column."""
    check_width(len(names))
    if len(names) < 1 + has_decision:
        found = f"one column only, {listed(names)}" if names else "no columns"
        raise TableError(f"The table has {found}. It needs a decision and at least one attribute.")
    known, decision = set(names), settings.decision
    if decision is not None and decision not in known:
        decision = next(iter(respelt_names(names, [decision])), decision)
    for role, name in [
        ("to be the decision", decision),
        ("to be the id", settings.id),
        ("to be the weights", settings.weights),
        *(("to ignore", name) for name in settings.ignore if not is_part_of(name, known)),
        *(("for its section of the spec", name) for name in settings.columns),
    ]:
        if name is not None and name not in known:
            raise TableError(f"There is no column {name!r} {role}. {suggest(name, names)}")
    if not has_decision:
        return NO_DECISION.name
    if decision is not None:
        if _stated_aside(settings, decision):
            raise SpecError(
                f"The decision {decision!r} cannot be the id or the weights, or be set aside."
            )
        return decision
    usable = (n for n in names[::-1] if not _stated_aside(settings, n))
    if (last := next(usable, None)) is None:
        raise SpecError("The spec sets every column aside.")
    return last


def _judge_attributes(
    found: dict[str, ColumnFindings], settings: Settings, n_rows: int
) -> dict[str, Verdict]:
    verdicts = {
        name: Verdict(aside=reason) if reason else kinds.judge_attribute(own, n_rows)
        for name, own in found.items()
        for reason in [_stated_aside(settings, name)]
    }
    if all(verdict.aside for verdict in verdicts.values()):
        for name, verdict in verdicts.items():
            # A count of the rows with nothing beside it is what the user came to study.
            if verdict.column is not None and not is_id_name(name):
                verdicts[name] = Verdict(verdict.column, notes=verdict.notes)
    if all(verdict.aside for verdict in verdicts.values()):
        raise nothing_left({name: verdict.aside for name, verdict in verdicts.items()})
    return verdicts


def nothing_left(reasons: dict[str, str]) -> TableError:
    return TableError(
        f"No column is left to learn from: {listed(reasons, 8)}. "
        "To keep one that is neither empty nor constant, give its kind in the spec."
    )


def _row_labels(verdicts: dict[str, Verdict], n_rows: int) -> str | None:
    """The column that names the rows, if one clearly does."""
    for place, (name, verdict) in enumerate(verdicts.items()):
        is_unique = verdict.aside in (kinds.IDENTIFIER, kinds.FREE_TEXT)
        if is_unique and (is_id_name(name) or (place == 0 and len(verdict.counts) == n_rows)):
            return name
    return None


def _notices(
    decision: str, n_skipped: int, settings: Settings, verdicts: dict[str, Verdict]
) -> Iterator[Notice]:
    if settings.decision is None and decision:
        yield Notice(f"The decision is the last column, {decision!r}.", "decision", [decision])
    if n_skipped:
        text = f"Skipped {n_skipped:,} row{'s' * (n_skipped > 1)} with a blank decision."
        yield Notice(text, "undecided_rows", [decision], rows=n_skipped)
    remarks = Remarks()
    for name, verdict in verdicts.items():
        if _stated_aside(settings, name):
            continue
        if verdict.aside:
            remarks.add(_REMARKS_ON_REASONS.get(verdict.aside, "identifiers"), name)
        for sort, detail in verdict.notes.items() if verdict.aside in ("", kinds.CONSTANT) else ():
            remarks.add(sort, name, detail)
    yield from remarks
