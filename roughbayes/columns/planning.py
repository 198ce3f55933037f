"""What each column of a table is turned into, once its format is settled."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from roughbayes.columns.column import Column
from roughbayes.columns.format import Format
from roughbayes.columns.origin import KEY, Origin
from roughbayes.columns.parser import ColumnPlan, Parser, Shape
from roughbayes.columns.settling import Given, Wish, fits_alone, follow, settle, spelling_of
from roughbayes.columns.survey import CellSurvey, by_own_names
from roughbayes.columns.tally import BLANK_CELL, MOST_LABELS, Tally, are_plain, most_repeated
from roughbayes.reading.names import respelt_names
from roughbayes.reading.pieces import Hints, Trained
from roughbayes.reading.source import WEIGHT
from roughbayes.spelling import MEASURES

type Use = Literal["learn", "show", "copy"]
"""To `show` is to lose nothing: strays and times stay text. To `copy` is to parse nothing."""

_AS_TYPED = {own.kind: own for own in (Format(), *map(Format, MEASURES))}


def plan_table(
    given: Given,
    like: Mapping[str, Column] | None,
    hints: Hints | None,
    use: Use,
    total_rows: tuple[int, ...],
    survey: CellSurvey,
) -> tuple[Parser, Origin]:
    """The parser for a table, and what its values are to remember. Only a file has `hints`."""
    tallies, earlier = survey.tallies, survey.origin
    declared = {name for name in (hints.nominal if hints else ()) if name not in given.wishes}
    renamed, plans = respelt_names(survey.names, like) if like else {}, {}
    if like is None:
        as_text: dict[str, Wish] = dict.fromkeys(declared, "text")
        given = replace(given, wishes={**as_text, **given.wishes})
        formats = settle(tallies, given, hints, earlier.formats)
        for name, tally in tallies.items():
            own = formats[name]
            shape = _shape(name, own, tally, given, hints, use)
            plans[name] = ColumnPlan(Format(blanks=own.blanks) if shape == "levels" else own, shape)
    else:
        columns = by_own_names(like, survey.names)
        formats = follow({n: own.format for n, own in columns.items()}, tallies, given, hints)
        for name in tallies:
            shape = "levels" if formats[name].kind == "levels" else "mixed"
            plans[name] = ColumnPlan(formats[name], shape, columns[name].known)
    for name, kind in survey.typed.items():
        own = formats.get(name) or earlier.formats.get(name) or _AS_TYPED[kind]
        if hints or own is not _AS_TYPED[kind] or given.blanks_of(name):
            blanks = tuple(sorted({*own.blanks, *given.blanks_of(name)}))
            own = own if own.kind == kind else _AS_TYPED[kind]
            plans[name] = ColumnPlan(replace(own, blanks=blanks) if blanks else own, "typed")
    found = _origin(survey, plans, hints)
    attrs = {KEY: found.to_text()} if like is None else {}
    return Parser(plans, hints is not None, frozenset(declared), total_rows, renamed, attrs), found


def still_open(first: CellSurvey, like: Mapping[str, Column]) -> dict[str, Column]:
    """A model's columns that a table's first rows leave blank, or leave free to be spelt anew."""
    columns = by_own_names(like, first.names)
    formats = {name: columns[name].format for name in first.tallies}
    held = {spelling_of(own) for n, own in formats.items() if fits_alone(own, first.tallies[n])}
    is_free = {
        n: own.kind in ("numeric", "date") and spelling_of(own) not in held
        for n, own in formats.items()
    }
    return {
        own.source: own for n, own in columns.items() if is_free.get(n) or n not in first.filled
    }


def _origin(survey: CellSurvey, plans: Mapping[str, ColumnPlan], hints: Hints | None) -> Origin:
    earlier = survey.origin
    measured = {n: own for n, own in survey.tallies.items() if plans[n].format.kind != "levels"}
    formats = {name: plan.format for name, plan in plans.items()}
    return Origin(
        {n: own for n, own in formats.items() if own != _AS_TYPED[own.kind] or own.is_styled},
        earlier.spellings | _own_spellings(plans, measured, hints),
        markers=tuple(
            sorted({*earlier.markers}.union(*(own.markers for own in measured.values())))
        ),
        headings=dict(hints.headings) if hints else earlier.headings,
        trained=Trained(
            tuple(name for name in survey.names if name != WEIGHT),
            hints.encoding if hints else earlier.trained.encoding,
        ),
    )


def _shape(
    name: str, own: Format, tally: Tally, given: Given, hints: Hints | None, use: Use
) -> Shape:
    wish, as_text = given.wishes.get(name), _is_text(name, hints)
    has_blanks = tally.traits[BLANK_CELL] > 0
    if own.kind == "levels":
        is_truths = bool(tally.spellings) and {"True", "False"}.issuperset(tally.spellings or ())
        if is_truths and not (has_blanks or as_text or wish == "text"):
            return "truths"
        return "text" if use == "show" else "levels"
    if use == "show":
        is_stated = as_text and given.decimal is None and given.day_first is None
        if is_stated or own.strays_are_blank or own.kind == "clock":  # seconds would look a number
            return "text"
    if wish == "levels" and not (are_plain(tally.texts) and not (as_text and tally.texts)):
        return "levels"
    is_whole = own.kind == "numeric" and not any(
        trait.signs & {"marked", "float"} for trait in tally.traits
    )
    return (
        "integers"
        if is_whole and tally.filled and not (has_blanks or own.strays_are_blank)
        else "values"
    )


def _own_spellings(
    plans: Mapping[str, ColumnPlan], tallies: Mapping[str, Tally], hints: Hints | None
) -> dict[str, list[str]]:
    """For each parsed column of a few values that are not spelt as Python would: the spellings."""
    return {
        name: sorted(own.texts)
        for name, own in tallies.items()
        if plans[name].shape in ("values", "integers")
        if own.n_spellings <= min(MOST_LABELS, most_repeated(own.filled))
        if own.texts and (_is_text(name, hints) or not are_plain(own.texts))
    }


def _is_text(name: str, hints: Hints | None) -> bool:
    """Whether the column is text by its type, and not just because its file holds nothing else."""
    return hints is None or name in hints.text
