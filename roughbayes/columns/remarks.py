"""The notices on how columns were read and judged. Each sort of thing gets one, for all columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from roughbayes.columns.column import Column
from roughbayes.columns.format import Format
from roughbayes.columns.parser import ColumnPlan
from roughbayes.columns.settling import Given, are_months, groups_thousands
from roughbayes.columns.tally import Tally
from roughbayes.notices import Notice
from roughbayes.reading.names import listed
from roughbayes.reading.pieces import Hints

_KEEP = " To keep one, give its kind in the spec."
_WORDING = {
    "units": "Read as numbers, without their unit: {}.",
    "shares": "Read as shares, so that 35% is 0.35: {}.",
    "decimal_comma": "Read with a decimal comma: {}.",
    "decimal_point": "Read with a decimal point: {}.",
    "thousands": "Read with a comma between thousands: {}. If it is decimal, give --decimal ,.",
    "day_first": "Read with the day first: {}.",
    "month_first": "Read with the month first: {}.",
    "century": "Years of two digits are given a century: {}. If it is wrong, write them in full.",
    "bounds": "A bound such as <5 is read as the nearest number that meets it, 4: {}.",
    "serials": "Numbers among dates are read as a workbook's count of days: {}.",
    "empty": "Not used, as empty: {}.",
    "constant": "Not used, as constant: {}.",
    "identifiers": "Set aside as identifiers, names or free text: {}." + _KEEP,
    "half_measured": "Set aside, since only some cells are numbers or dates of one sort: {}. "
    'To read the others as blank, set kind = "numeric" or "date" in the spec.',
    "too_large": "Not used, as the numbers differ only in their last digits: {}. "
    'For codes, set kind = "nominal" in the spec.',
    "unrelated": "Set aside, since their many values say nothing of the decision: {}." + _KEEP,
    "spellings": "Spellings that differ only in case, spacing or a full stop are one level: {}. "
    "To keep them apart, set exact = true in the spec.",
    "strays": "Text among numbers or dates is read as blank: {}.",
    "mixed": "Read as levels, since not all cells are numbers or dates of one sort: {}. "
    'To read such cells as blank, set kind = "numeric" or "date" in the spec.',
    "codes": "Read as codes, to keep their digits: {}. "
    'For numbers, set kind = "numeric" in the spec.',
    "clock": "Read as times or durations, for which a plain number means seconds: {}.",
    "zoned": "Times with a zone are compared and printed in UTC: {}.",
    "months": "Read as months, so that Apr-24 is April 2024: {}. If they are days, add the year.",
    "integer_classes": "Each whole number of the decision is a class: {}. "
    'To group them, set kind = "numeric" in the spec.',
    "decision_markers": "The table writes its blanks so, and such a decision is blank too: {}.",
    "lone_classes": "A decision class has only one row, and may be a note or a slip: {}.",
    "parts": "The calendar says something about the decision, so these are attributes: {}.",
    "pooled": "Rare levels are pooled in {}.",
    "telling_blanks": "A blank says something about the decision, so it is a level, in {}.",
    "absent": "Not in the table, or blank in every row, so unknown: {}.",
}
_WITH_CELLS = ("strays", "mixed")
"""Their details name a row, which a page leaves out."""


class Remarks:
    """Collects, for each sort of thing, the columns that it holds for, each with a detail."""

    def __init__(self) -> None:
        self._found: dict[str, dict[str, str]] = defaultdict(dict)

    def add(self, sort: str, name: str, detail: str = "") -> None:
        self._found[sort][name] = detail

    def __iter__(self) -> Iterator[Notice]:
        return (notice(sort, self._found[sort]) for sort in _WORDING if sort in self._found)


def notice(sort: str, details: Mapping[str, str]) -> Notice:
    """`details` has an entry for each column, which may be empty."""
    given = {name: detail for name, detail in details.items() if detail}
    facts: dict[str, Any] = {"details": given} if given else {}
    if sort in _WITH_CELLS:
        facts["private"] = _WORDING[sort].format(listed(list(details)))
    return Notice(_WORDING[sort].format(listed(details)), sort, details, **facts)


def on_reading(
    plans: Mapping[str, ColumnPlan], tallies: Mapping[str, Tally], given: Given, hints: Hints | None
) -> Remarks:
    """What was guessed in making values of text."""
    remarks = Remarks()
    for name, tally in tallies.items():
        own, shape, _ = plans[name]
        if shape not in ("values", "integers"):
            continue
        if own.kind == "numeric" and own.unit:
            remarks.add(*(("shares", name) if own.unit == "%" else ("units", name, own.unit)))
        is_unusual = hints is not None and hints.separator == "," and given.decimal is None
        if own.decimal == "," and is_unusual and tally.found("numeric", "comma"):
            remarks.add("decimal_comma", name)
        if own.decimal == "." and given.decimal is None and groups_thousands(tally):
            remarks.add("thousands", name)
        is_open = not (tally.found("date", "usual") or tally.found("date", "other"))
        if own.day_first is not None and is_open and given.day_first is None:
            why = "as months" if are_months(tally) == own.day_first else "as other columns"
            remarks.add("day_first" if own.day_first else "month_first", name, why)
        if years := {trait.year for trait in tally.traits if trait.year is not None}:
            full = sorted(own.first_year + (year - own.first_year) % 100 for year in years)
            remarks.add("century", name, " to ".join(map(str, sorted({full[0], full[-1]}))))
        if own.kind == "numeric" and tally.found("numeric", "bound"):
            remarks.add("bounds", name)
        if own.reads_serials:
            remarks.add("serials", name)
    return remarks


def on_later_spelling(
    trained: Mapping[str, Column], later: Mapping[str, Format], given: Given
) -> Remarks:
    """Where a later table is spelt in another way than the one that the model learned from."""
    remarks = Remarks()
    for name, own in later.items():
        before = trained[name].format
        if own.kind != before.kind:
            continue
        if (
            (own.decimal == ",") != (before.decimal == ",")
            and own.decimal in ".,"
            and not given.decimal
        ):
            remarks.add("decimal_comma" if own.decimal == "," else "decimal_point", name)
        if own.day_first != before.day_first and given.day_first is None:
            remarks.add("day_first" if own.day_first else "month_first", name)
    return remarks
