"""The first stages of a query: from the table's cells to values and codes.

Nothing is assumed of a column's type. The spellings that a cell is compared with get their
codes from the library's own reader, so the two cannot disagree about them.
"""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from roughbayes.columns.cells import marker_values
from roughbayes.columns.column import NEW_LEVEL, Column, Label
from roughbayes.columns.format import SERIAL_OF_1970, Format
from roughbayes.columns.levels import TRUTHS, folded
from roughbayes.columns.parts import part_levels
from roughbayes.columns.tally import SERIALS
from roughbayes.export.sql.dialect import Dialect, Stage
from roughbayes.export.sql.styles import styled_date, styled_number, styled_time
from roughbayes.spelling import EMPTY, NO_VALUE, read_cell
from roughbayes.system.attribute import Attribute


def cell_stages(attributes: Sequence[Attribute], sql: Dialect) -> list[Stage]:
    """They give `v0`, `v1`, … and `c0`, `c1`, …, by the attributes' positions.

    For a measured attribute, `v` is the value that `Column.read` gives, and NULL for a cell that
    is none. `c` is then the code of that blank or class name, or NULL if the query cannot read it.
    For an attribute with levels, `c` is always its code.
    """
    wholes = {own.name: at for at, own in enumerate(attributes) if own.column.part is None}
    cells, values, codes, parts = (dict[str, str]() for _ in range(4))
    styles = []
    for at, attribute in enumerate(attributes):
        column, whole = attribute.column, wholes[attribute.column.source]
        if column.part:
            parts |= _part(attribute, at, attributes[whole], whole, sql)
            continue
        cell, marks = f"x{at}", _marks(column.format)
        cells[cell] = sql.cell(column.name, column.heading)
        stages, values[_parsed(column, at)] = _value(column, cell, str(at), sql)
        styles.append(stages)
        readings = [f"CASE WHEN {cell} IS NULL THEN {attribute.n_classes} END"]
        if marks := (*marks, *column.format.special):
            is_marked = f"w{at} IN ({', '.join(map(sql.number, marks))})"
            codes[f"v{at}"] = f"CASE WHEN NOT {is_marked} THEN w{at} END"
            readings.append(f"CASE WHEN {is_marked} THEN {attribute.n_classes} END")
        others = (
            _worded(attribute, cell, sql)
            if column.is_measured
            else _levelled(attribute, cell, f"v{at}", sql)
        )
        codes[f"c{at}"] = sql.first(*readings, *others)
    merged = (
        {name: own for stage in stages for name, own in stage.items()}
        for stages in zip_longest(*styles, fillvalue=dict[str, str]())
    )
    return [cells, *merged, values, codes, *filter(None, [parts])]


def _marks(own: Format) -> tuple[float, ...]:
    return () if own.kind == "levels" else marker_values(own.blanks, own.kind)


def _parsed(column: Column, at: int) -> str:
    """The name of the value before any is taken for a blank."""
    return f"w{at}" if _marks(column.format) or column.format.special else f"v{at}"


def _value(column: Column, cell: str, key: str, sql: Dialect) -> tuple[list[Stage], str]:
    own, number = column.format, sql.as_number(cell)
    if own.kind == "levels":
        return [], number
    if own.kind == "clock":
        as_time = styled_time(f"lower({sql.as_text(cell)})", sql)
        value = sql.first(sql.as_duration(cell), number, as_time)
        if own.reads_minutes:
            colon, colons = (sql.matches(sql.as_text(cell), glob) for glob in ("*:*", "*:*:*"))
            value += f" / CASE WHEN {colon} AND NOT {colons} THEN 60 ELSE 1 END"
        return [], value
    if own.kind == "date":
        is_styled = own.is_styled or own.day_first is not None
        stages, styled = styled_date(own, cell, key, sql) if is_styled else ([], "NULL")
        is_serial = f"{number} >= {SERIALS[0]} AND {number} < {SERIALS[1]}"
        serial = f"CASE WHEN {is_serial} THEN ({number} - {SERIAL_OF_1970}) * 86400 END"
        return stages, sql.first(
            sql.as_seconds(cell), styled, serial if own.reads_serials else "NULL"
        )
    if own.decimal == "plain" and not (own.unit or own.is_styled):
        return [], sql.first(number, _worded_number(column, cell, sql))
    stages, styled = styled_number(own, cell, key, sql)
    text, is_text = sql.as_text(cell), sql.is_text(cell)
    if own.decimal in (",", "unknown"):  # the text 1.234 may then be over a thousand
        number = f"CASE WHEN NOT ({is_text} AND {sql.matches(text, '*[.]*')}) THEN {number} END"
        pointed = sql.as_number(f"replace({text}, ',', '.')")
        styled = f"CASE WHEN {sql.matches(text, '*,*[0-9][eE]*')} THEN {pointed} ELSE {styled} END"
    value = sql.first(number, styled, _worded_number(column, cell, sql))
    if own.unit == "%" and own.strays_are_blank:  # a bare 40 is on another scale
        value = f"CASE WHEN NOT ({is_text} AND coalesce(abs({number}), 0) > 1) THEN {value} END"
    return stages, value


def _worded_number(column: Column, cell: str, sql: Dialect) -> str:
    numbers = {"inf": 1e308, "infinity": 1e308, "-inf": -1e308, "-infinity": -1e308}
    numbers |= TRUTHS if column.known == (0, 1) else {"false": 0, "true": 1}
    cases = " ".join(f"WHEN '{word}' THEN {sql.number(x)}" for word, x in numbers.items())
    return f"CASE lower(trim({sql.as_text(cell)})) {cases} END"


def _worded(attribute: Attribute, cell: str, sql: Dialect) -> Iterator[str]:
    """The codes of a measured column's cells that hold no value."""
    own, text, blank = attribute.column.format, sql.as_text(cell), attribute.n_classes
    yield sql.find(text, attribute.code_of_name)
    yield sql.find(f"trim({text})", dict.fromkeys(own.blanks, blank))
    yield sql.find(sql.folded(text), dict.fromkeys(sorted(NO_VALUE), blank))
    if own.strays_are_blank:
        is_bound = f" OR {sql.matches(text, '[<>]*')}" * (not own.reads_bounds)
        yield f"CASE WHEN NOT {sql.matches(text, '*[0-9]*')}{is_bound} THEN {blank} END"


def _part(attribute: Attribute, at: int, whole: Attribute, of: int, sql: Dialect) -> Stage:
    """As `part_numbers` has it. A class name for the whole leaves its parts unknown."""
    column, value = attribute.column, f"v{of}"
    assert column.part is not None
    blank, unknown = attribute.n_classes, attribute.unknown
    lacking = f"CASE WHEN c{of} = {whole.n_classes} THEN {blank} WHEN c{of} >= 0 THEN {unknown} END"
    if column.part == "hour":
        return {
            f"v{at}": f"floor({value} / 3600.0) - 24 * floor({value} / 86400.0)",
            f"c{at}": lacking,
        }
    names = part_levels(column.part, column.format)
    codes = [int(attribute.code_of_level[int(column.by_itself.read_one(name))]) for name in names]
    if column.part == "special":
        special = sql.find(f"w{of}", dict(zip(column.format.special, codes, strict=False)))
        return {
            f"c{at}": sql.first(
                special, f"CASE WHEN {value} IS NOT NULL THEN {codes[-1]} END", lacking
            )
        }
    days = f"(floor({value} / 86400.0) + 3)"
    number = (
        f"{sql.month_of(value)} - 1"
        if column.part == "month"
        else f"{days} - 7 * floor({days} / 7.0)"
    )
    return {f"c{at}": sql.first(sql.lookup(np.array(codes), f"CAST({number} AS INTEGER)"), lacking)}


def _levelled(attribute: Attribute, cell: str, value: str, sql: Dialect) -> Iterator[str]:
    """As `LevelFinder` has it: as it stands, else folded, else as the number that it spells."""
    column, text, is_text = attribute.column, sql.as_text(cell), sql.is_text(cell)
    blank_is_apart = attribute.blank_is_level or attribute.is_pooled  # from a new level
    names = [*map(str, column.levels), *column.format.blanks]
    spellings = sorted({*_spellings(column), *(NO_VALUE if blank_is_apart else ())})
    yield sql.find(text, _codes(attribute, names, names) | attribute.code_of_name)
    # The added space keeps a folded spelling from passing for a level as it stands.
    by_spelling = _codes(attribute, spellings, [f"{spelling} " for spelling in spellings])
    yield sql.find(sql.folded(text), by_spelling)

    known = (x for level in (*column.levels, *column.format.blanks) for x in _numbers(level))
    numbers = sorted({0.0, 1.0, *known})
    typed = _codes(attribute, numbers, numbers)
    # SQLite may read a long decimal one bit off, but writes these fifteen digits of it.
    yield sql.find(text, {f"{x:.15g}": code for x, code in typed.items() if len(repr(x)) > 16})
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


def _codes[Key: (str, float)](
    attribute: Attribute, keys: Sequence[Key], cells: Sequence[Label]
) -> dict[Key, int]:
    """For each key, the code that the library gives to its cell, unless that is a new level."""
    places = zip(keys, map(attribute.column.read_one, cells), strict=True)
    return {key: int(attribute.code_of_level[int(at)]) for key, at in places if at != NEW_LEVEL}


def _spellings(column: Column) -> Iterator[str]:
    """What `Dialect.folded` may make of the levels. It may know the case of ASCII letters only."""
    yield from (*EMPTY, *TRUTHS, *map(folded, column.format.blanks))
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
        if isinstance(level, float) and abs(level) < 1e38:
            yield float(np.float32(level))  # as a column of float32 comes into a database
    elif (reading := read_cell(level)) and reading.kind == "numeric":
        yield from (x for x in reading[1:3] if isinstance(x, float) and math.isfinite(x))
