"""One pass over a table, and then the decision on what each column is."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np
import pandas as pd

from roughbayes.columns import kinds
from roughbayes.columns.column import NO_DECISION, Column, Schema, as_floats, measure_of
from roughbayes.columns.identifiers import is_id_name, may_identify
from roughbayes.columns.kinds import Verdict
from roughbayes.columns.levels import factorize, labels_of
from roughbayes.columns.marks import Spellings, spellings_of
from roughbayes.columns.profile import Profile, Wanted, profile_cells
from roughbayes.columns.spelling import CLOCK, MONTHS, ZONED
from roughbayes.errors import SpecError, TableError, suggest
from roughbayes.reading.names import check_width, listed, respelt_names
from roughbayes.reading.source import WEIGHT, Source
from roughbayes.spec import ColumnSpec, Settings

_KEEP = " To keep one, give its kind in the spec."
_NOTICES = {
    kinds.EMPTY_COLUMN: "Not used, as empty: {}.",
    kinds.CONSTANT: "Not used, as constant: {}.",
    "unique": "Set aside as identifiers, names or free text: {}." + _KEEP,
    kinds.HALF_MEASURED: "Set aside, since only some cells are numbers or dates of one sort: {}. "
    'To read the others as blank, set kind = "numeric" or "date" in the spec.',
    kinds.TOO_LARGE: "Not used, as the numbers agree in their first 15 digits: {}. "
    'For codes, set kind = "nominal" in the spec.',
    "spellings": "Spellings that differ only in case, spacing or a full stop are one level: {}. "
    "To keep them apart, set exact = true in the spec.",
    "strays": "Text among numbers or dates is read as blank: {}.",
    "mixed": "Read as levels, since not all cells are numbers or dates of one sort: {}. "
    'To read such cells as blank, set kind = "numeric" or "date" in the spec.',
    "codes": "Read as codes, to keep their digits: {}. "
    'For numbers, set kind = "numeric" in the spec.',
    CLOCK: "Read as times or durations, for which a plain number means seconds: {}.",
    ZONED: "Times with a zone are compared and printed in UTC: {}.",
    MONTHS: "Read as months, so that Apr-28 is April 2028: {}. If they are days, add the year.",
    "integer classes": "Each whole number of the decision is a class: {}. "
    'To group them, set kind = "numeric" in the spec.',
}
_NO_SECTION = ColumnSpec.model_construct()


@dataclass(frozen=True)
class _Summary:
    decision: str
    n_rows: int
    n_skipped: int
    profiles: dict[str, Profile]
    notices: tuple[str, ...]
    spellings: Spellings

    def __add__(self, other: "_Summary") -> "_Summary":
        return _Summary(
            self.decision,
            self.n_rows + other.n_rows,
            self.n_skipped + other.n_skipped,
            {name: profile + other.profiles[name] for name, profile in self.profiles.items()},
            tuple(dict.fromkeys(self.notices + other.notices)),
            self.spellings,
        )


def infer_schema(source: Source, settings: Settings, *, has_decision: bool = True) -> Schema:
    """Each column's kind and levels, whatever the order of the rows and the size of the chunks."""
    summary = source.fold(partial(_summarize, settings, None if has_decision else NO_DECISION), add)
    name = summary.decision
    if not summary.n_rows:
        raise TableError(
            f"The decision {name!r} is blank in every row."
            if summary.n_skipped
            else "The table has no rows."
        )
    profile = summary.profiles.get(name, Profile())
    decision = Verdict(NO_DECISION, (summary.n_rows,))
    if has_decision:
        own = _section(settings, name)
        decision = kinds.judge_decision(name, profile, own, summary.n_skipped, settings.task)
    assert decision.column is not None
    tally = profile.tally
    if decision.column.is_measured and tally.found(tally.commonest) < profile.filled:
        # Only now is it known that NA and the like are blanks here, and so which rows count.
        summary = source.fold(partial(_summarize, settings, decision.column), add)
    spellings = summary.spellings
    verdicts = {n: _as_spelt(v, spellings) for n, v in _judge_attributes(summary, settings).items()}
    decision = _as_spelt(decision, spellings)
    assert decision.column is not None
    used = {name: v for name, v in verdicts.items() if not v.aside} | {name: decision}
    return Schema(
        tuple(v.column for v in verdicts.values() if v.column is not None and not v.aside),
        decision.column,
        summary.n_rows,
        {name: verdict.counts for name, verdict in used.items() if verdict.counts},
        settings.id or _row_labels(verdicts, summary.n_rows),
        {name: verdict.aside for name, verdict in verdicts.items() if verdict.aside},
        (*summary.notices, *_notices(summary, settings, verdicts | {name: decision})),
        None if settings.weights is None else Column(settings.weights, "numeric"),
    )


def _as_spelt(verdict: Verdict, spellings: Spellings) -> Verdict:
    """With what the reader knew of a column before it made values of its text."""
    if verdict.column is None or not verdict.column.is_measured:
        return verdict
    column = replace(verdict.column, **spellings.get(verdict.column.name, {}))
    notes = {column.unit: ""} if column.unit in (CLOCK, MONTHS, ZONED) else {}
    return replace(verdict, column=column, notes=verdict.notes | notes)


def _section(settings: Settings, name: str) -> ColumnSpec:
    return settings.columns.get(name, _NO_SECTION)


def _summarize(settings: Settings, outcome: Column | None, chunk: pd.DataFrame) -> _Summary:
    names = [name for name in chunk.columns.tolist() if name != WEIGHT]
    decision = _check_names(names, settings, outcome != NO_DECISION)
    notices, n_given = tuple(chunk.attrs.get("notices", ())), len(chunk)
    cells, spellings = chunk.get(decision), spellings_of(chunk)
    if outcome == NO_DECISION:
        is_blank = np.zeros(len(chunk), bool)
    elif outcome is not None:
        is_blank = np.isnan(outcome.read(cells))
    elif measure_of(cells.dtype):
        is_blank = np.isnan(as_floats(cells))
    else:
        codes, values = factorize(cells)
        is_blank = np.array([*(label is None for label in labels_of(values)), True]).take(codes)
    if is_blank.any():
        chunk = chunk[~is_blank]
    profiles = {}
    for name, cells in chunk.items():
        own = _section(settings, name)
        wanted: Wanted = "smallest" if may_identify(name) else "nothing"
        if name == decision or kinds.wants_levels(own):
            wanted = "levels"
        if name != WEIGHT:
            is_unused = bool(_stated_aside(settings, name))
            profiles[name] = Profile() if is_unused else profile_cells(cells, wanted)
    return _Summary(decision, len(chunk), n_given - len(chunk), profiles, notices, spellings)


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
        *(("to ignore", name) for name in settings.ignore),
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


def _judge_attributes(summary: _Summary, settings: Settings) -> dict[str, Verdict]:
    verdicts = {}
    for name, profile in summary.profiles.items():
        own = _section(settings, name)
        if reason := _stated_aside(settings, name):
            verdicts[name] = Verdict(aside=reason)
        elif name != summary.decision:
            verdicts[name] = kinds.judge_attribute(name, profile, own, summary.n_rows)
    if all(verdict.aside for verdict in verdicts.values()):
        for name, verdict in verdicts.items():
            # A count of the rows with nothing beside it is what the user came to study.
            if verdict.column is not None and not is_id_name(name):
                verdicts[name] = Verdict(verdict.column, notes=verdict.notes)
    return verdicts


def _row_labels(verdicts: dict[str, Verdict], n_rows: int) -> str | None:
    """The column that names the rows, if one clearly does."""
    for place, (name, verdict) in enumerate(verdicts.items()):
        is_unique = verdict.aside in (kinds.IDENTIFIER, kinds.FREE_TEXT)
        if is_unique and (is_id_name(name) or (place == 0 and len(verdict.counts) == n_rows)):
            return name
    return None


def _notices(summary: _Summary, settings: Settings, verdicts: dict[str, Verdict]) -> Iterable[str]:
    if settings.decision is None and summary.decision:
        yield f"The decision is the last column, {summary.decision!r}."
    if skipped := summary.n_skipped:
        yield f"Skipped {skipped:,} row{'s' * (skipped > 1)} with a blank decision."
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for name, verdict in verdicts.items():
        if _stated_aside(settings, name):
            continue
        if verdict.aside:
            columns[verdict.aside if verdict.aside in _NOTICES else "unique"][name] = ""
        else:
            for sort, detail in verdict.notes.items():
                columns[sort][name] = detail
    for sort, template in _NOTICES.items():
        if sort in columns:
            yield template.format(listed(columns[sort]))
