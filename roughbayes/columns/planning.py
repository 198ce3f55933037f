"""What each column of a table is turned into, once its format is settled."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, TypeAlias

from roughbayes.columns.column import Column
from roughbayes.columns.format import Format
from roughbayes.columns.parser import Plan, Shape
from roughbayes.columns.settling import Given
from roughbayes.columns.survey import Survey
from roughbayes.columns.tally import BLANK_CELL, Tally
from roughbayes.reading.pieces import Hints

Use: TypeAlias = Literal["learn", "show", "copy"]
"""To `show` is to lose nothing: strays and times stay text. To `copy` is to parse nothing."""

_MOST_LABELS = 100


def plan_column(
    name: str,
    survey: Survey,
    formats: Mapping[str, Format],
    like: Column | None,
    given: Given,
    hints: Hints | None,
    use: Use,
) -> Plan | None:
    """None if the column is passed on as it is."""
    if name in survey.tallies:
        own, tally = formats[name], survey.tallies[name]
        if like is not None:
            shape: Shape = "mixed" if tally.found("word") else "values"
            return Plan(own, "levels" if own.kind == "levels" else shape, like.known)
        shape = _shape(name, own, tally, given, hints, use)
        is_lost = own.kind != "levels" and shape == "levels"
        return Plan(Format(blanks=own.blanks) if is_lost else own, shape)
    if name not in survey.typed:
        return None
    kind, own = survey.typed[name], formats.get(name) or survey.origin.formats.get(name, Format())
    blanks = tuple(sorted({*own.blanks, *given.blanks_of(name)}))
    own = replace(own if own.kind == kind else Format(kind), blanks=blanks)
    return Plan(own, "typed") if hints or own != Format(kind) or own.is_styled else None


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
    if wish == "levels" and not (_are_plain(tally) and not (as_text and _has_text(tally))):
        return "levels"
    n_whole = tally.count(lambda trait: not trait.signs & {"marked", "fraction"})
    is_whole = own.kind == "numeric" and n_whole == tally.filled
    return "integers" if is_whole and not (has_blanks or own.strays_are_blank) else "values"


def own_spellings(
    plans: Mapping[str, Plan], tallies: Mapping[str, Tally], hints: Hints | None
) -> dict[str, list[str]]:
    """For each parsed column of a few values that are not spelt as Python would: the spellings."""
    return {
        name: sorted({cell.strip() for cell in own.spellings or () if isinstance(cell, str)})
        for name, own in tallies.items()
        if plans[name].shape in ("values", "integers") and own.n_spellings <= _MOST_LABELS
        if _has_text(own) and (_is_text(name, hints) or not _are_plain(own))
    }


def _is_text(name: str, hints: Hints | None) -> bool:
    """Whether the column is text by its type, and not just because its file holds nothing else."""
    return hints is None or name in hints.text


def _has_text(tally: Tally) -> bool:
    return any(isinstance(cell, str) for cell in tally.spellings or ())


def _are_plain(tally: Tally) -> bool:
    texts = (cell.strip() for cell in tally.spellings or () if isinstance(cell, str))
    return all(_is_plain(text.replace(",", ".")) for text in texts)


def _is_plain(text: str) -> bool:
    try:
        return repr(float(text)) in (text, f"{text}.0")
    except ValueError:
        return False
