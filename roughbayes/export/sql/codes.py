"""The first stages of a query: from the table's cells to values and codes.

Nothing is assumed of a column's type. The spellings that a cell is compared with get their
codes from the library's own reader, so the two cannot disagree about them.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TypeVar

from roughbayes.columns.column import NEW_LEVEL, Column, Label
from roughbayes.columns.levels import folded
from roughbayes.export.sql.dialect import ROW, Dialect, Stage
from roughbayes.spelling import CLOCK, EMPTY, NO_VALUE, read_cell
from roughbayes.system.attribute import Attribute

Key = TypeVar("Key", str, float)

_TRUTHS = ("false", "true")


def cell_stages(attributes: Sequence[Attribute], sql: Dialect) -> list[Stage]:
    """They give `v0`, `v1`, … and `c0`, `c1`, …, by the attributes' positions.

    For a measured attribute, `v` is the value that `Column.read` gives, and NULL for a cell that
    is none. `c` is then the code of that blank or class name, or NULL if the query cannot read it.
    For an attribute with levels, `c` is always its code.
    """
    read: Stage = {}
    codes: Stage = {}
    for at, attribute in enumerate(attributes):
        cell, value = f"x{at}", f"v{at}"
        read[cell] = f"{ROW}.{sql.name(attribute.name)}"
        read[value] = _value(attribute.column, read[cell], sql)
        if attribute.column.kind == "numeric":
            read[value] = sql.first(read[value], _worded_number(read[cell], sql))
        readings = _measured if attribute.column.is_measured else _levelled
        codes[f"c{at}"] = sql.first(
            f"CASE WHEN {cell} IS NULL THEN {attribute.n_classes} END",
            *readings(attribute, cell, value, sql),
        )
    return [read, codes]


def _worded_number(cell: str, sql: Dialect) -> str:
    numbers = {"inf": 1e308, "infinity": 1e308, "-inf": -1e308, "-infinity": -1e308}
    numbers |= {"false": 0, "true": 1}
    cases = " ".join(f"WHEN '{word}' THEN {sql.number(x)}" for word, x in numbers.items())
    return f"CASE lower(trim({sql.as_text(cell)})) {cases} END"


def _value(column: Column, cell: str, sql: Dialect) -> str:
    if column.kind == "date":
        return sql.as_seconds(cell)
    if column.unit == CLOCK:
        return sql.first(sql.as_duration(cell), sql.as_number(cell))
    if column.format.decimal in (".", "plain"):
        return sql.as_number(cell)
    # Where the decimal mark may be a comma, the text 1.234 may be over a thousand.
    has_group = sql.matches(sql.as_text(cell), "*[.][0-9][0-9][0-9]")
    return f"CASE WHEN NOT ({sql.is_text(cell)} AND {has_group}) THEN {sql.as_number(cell)} END"


def _measured(attribute: Attribute, cell: str, value: str, sql: Dialect) -> Iterator[str]:
    column, text, blank = attribute.column, sql.as_text(cell), attribute.n_classes
    yield sql.find(text, attribute.code_of_name)
    yield sql.find(sql.folded(text), dict.fromkeys(sorted(NO_VALUE), blank))
    if column.format.strays_are_blank:
        has_digit, is_bound = sql.matches(text, "*[0-9]*"), sql.matches(text, "[<>]*")
        yield f"CASE WHEN NOT {has_digit} OR {is_bound} THEN {blank} END"


def _levelled(attribute: Attribute, cell: str, value: str, sql: Dialect) -> Iterator[str]:
    """As `LevelFinder` has it: as it stands, else folded, else as the number that it spells."""
    column, text, is_text = attribute.column, sql.as_text(cell), sql.is_text(cell)
    blank_is_apart = attribute.blank_is_level or attribute.is_pooled  # from a new level
    names = list(map(str, column.levels))
    spellings = sorted({*_spellings(column), *(NO_VALUE if blank_is_apart else ())})
    yield sql.find(text, _codes(attribute, names, names) | attribute.code_of_name)
    # The added space keeps a folded spelling from passing for a level as it stands.
    by_spelling = _codes(attribute, spellings, [f"{spelling} " for spelling in spellings])
    yield sql.find(sql.folded(text), by_spelling)

    numbers = sorted({0.0, 1.0, *(x for level in column.levels for x in _numbers(level))})
    typed = _codes(attribute, numbers, numbers)
    plain = _codes(attribute, numbers, [f"{x:.17e}" for x in numbers])
    padded = _codes(attribute, numbers, [f"0{x:.17e}" if x >= 0 else x for x in numbers])
    if typed == plain == padded:
        yield sql.find(value, typed)
    else:  # the texts 007 and 7 are different codes, but the number 7 may be either
        yield (
            f"CASE WHEN NOT {is_text} THEN {sql.find(value, typed)} "
            f"WHEN {sql.matches(text, '0[0-9]*')} THEN {sql.find(value, padded)} "
            f"ELSE {sql.find(value, plain)} END"
        )
    if blank_is_apart:
        yield f"CASE WHEN NOT {is_text} AND lower({text}) = 'nan' THEN {attribute.n_classes} END"
    yield str(attribute.code_of_level[NEW_LEVEL])


def _codes(attribute: Attribute, keys: Sequence[Key], cells: Sequence[Label]) -> dict[Key, int]:
    """For each key, the code that the library gives to its cell, unless that is a new level."""
    places = zip(keys, map(attribute.column.read_one, cells), strict=True)
    return {key: int(attribute.code_of_level[int(at)]) for key, at in places if at != NEW_LEVEL}


def _spellings(column: Column) -> Iterator[str]:
    """What `Dialect.folded` may make of the levels. It may know the case of ASCII letters only."""
    yield from (*EMPTY, *_TRUTHS)
    for level in column.levels:
        yield folded(level)
        text = " ".join(str(level).split())
        if not text.isascii():
            for cased in (text, text.lower(), text.upper(), text.title(), text.capitalize()):
                for form in (unicodedata.normalize(name, cased) for name in ("NFC", "NFD")):
                    yield from (form.lower(), form.encode().lower().decode())
        elif (reading := read_cell(text)) and reading.kind == "date" and reading.usual is not None:
            moment = Column("", "date").show(reading.usual)
            yield from (moment, f"{moment} 00:00:00")


def _numbers(level: Label) -> Iterator[float]:
    if not isinstance(level, str):
        yield float(level)
    elif (reading := read_cell(level)) and reading.kind == "numeric":
        yield from (x for x in reading[1:3] if isinstance(x, float) and math.isfinite(x))
