"""How the panel reads what is typed into it, learnt by asking each column how it reads.

The page knows a few shapes that a number or a date can take. An example of each is given to the
column, and its answer says what that shape means there. Any other text gets a message, so the
panel never reads an entry otherwise than `predict --set` does.
"""

import math
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from roughbayes.columns.column import Column
from roughbayes.errors import TableError
from roughbayes.spelling import CLOCK
from roughbayes.system.attribute import Attribute
from roughbayes.system.view import units_of

NUMBER_SHAPES = {
    "12": r"\d+",
    "1.234": r"[1-9]\d{0,2}\.\d{3}",
    "1,234": r"[1-9]\d{0,2},\d{3}",
    "2.5": r"\d*\.\d+",
    "2,5": r"\d*,\d+",
    "1,234,567.5": r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?",
    "1.234.567,5": r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?",
    "1 234.5": r"[1-9]\d{0,2}( \d{3})+(\.\d+)?",
    "1 234,5": r"[1-9]\d{0,2}( \d{3})+,\d+",
    "2.5e3": r"\d+(\.\d{1,2})?[eE][-+]?\d{1,2}",
}
"""By an example. Digits have the first shape that they match."""
_DAY, _TIME = r"(?<d>\d\d?)", r"[ T](?<H>\d\d?):(?<M>\d\d)(?::(?<S>\d\d))?"
_MONTH, _YEAR = r"(?<m>\d\d?)", r"(?<y>[1-9]\d{3})"
_DATE_SHAPES = {
    "2024-02-01": f"{_YEAR}-{_MONTH}-{_DAY}",
    "2024/02/01": f"{_YEAR}/{_MONTH}/{_DAY}",
    **{f"01{mark}02{mark}2024": f"{_DAY}[{mark}]{_MONTH}[{mark}]{_YEAR}" for mark in "/.-"},
    **{f"02{mark}01{mark}2024": f"{_MONTH}[{mark}]{_DAY}[{mark}]{_YEAR}" for mark in "/.-"},
}
_EXAMPLE_DAY = datetime(2024, 2, 1, tzinfo=UTC).timestamp()
_EXAMPLE_TIME = 9 * 3600 + 30 * 60


def entry_format(attribute: Attribute) -> dict[str, Any]:
    """What `static/entries.js` needs in order to read a cell of this attribute's column."""
    column = attribute.column
    names = {"names": list(attribute.code_of_name.items())}
    if not column.is_measured:
        levels = list(zip(map(str, column.levels), attribute.members, strict=True))
        pool = attribute.n_classes - 1 if attribute.is_pooled else None
        return {**names, "levels": levels, "pool": pool}
    low, high = _rounded_outwards(column)
    units = units_of(column)
    # Columns that are written alike are asked once. Only the size of the range bears on reading.
    size = math.copysign(10.0 if max(-column.low, column.high) > 2 else 1.0, 1)
    return {
        **names,
        **_shapes(replace(column, name="", low=0.0, high=size)),
        "range": [repr(low), repr(high)],
        "rangeText": f"{units.show(low)} to {units.show(high)}",
    }


@lru_cache(256)
def _shapes(column: Column) -> dict[str, Any]:
    if column.kind == "date":
        patterns = [
            pattern + ending
            for example, pattern in _DATE_SHAPES.items()
            for text, ending, time in (("", "", 0), (" 09:30", _TIME, _EXAMPLE_TIME))
            if _read(column, example + text) == _EXAMPLE_DAY + time
        ]
        return {"moments": patterns, "wanted": "a date, such as 2024-02-01"}
    if column.unit == CLOCK:
        is_read = _read(column, "9:30") == _EXAMPLE_TIME
        return {"moments": [_TIME.removeprefix("[ T]")] * is_read, "wanted": "a time, such as 9:30"}
    affixes = dict.fromkeys([("", ""), ("", "%"), ("", column.unit), (column.unit, "")])
    spellings = [
        [before, after, [_meaning(column, before, digits, after) for digits in NUMBER_SHAPES]]
        for before, after in affixes
    ]
    return {"spellings": spellings, "wanted": "a number"}


def _meaning(column: Column, before: str, digits: str, after: str) -> tuple[str, int] | None:
    """The decimal mark and the power of ten with which the column reads digits of this shape."""
    value = _read(column, f"{before}{digits}{after}")
    for mark, other in (".,", ",."):
        plain = digits.replace(other, "").replace(" ", "").replace(mark, ".")
        for power in (0,) if "e" in plain else (0, -2):
            if plain.count(".") < 2 and value == float(f"{plain}e{power}" if power else plain):
                return mark, power
    return None


def _read(column: Column, text: str) -> float:
    try:
        return column.read_one(text)
    except TableError:
        return math.nan


def _rounded_outwards(column: Column) -> tuple[float, float]:
    """The least and greatest values are single rows' own, so the page has three figures of each."""
    span = column.high - column.low

    def outwards(value: float, sign: int) -> float:
        size = min(abs(value), span)
        if not 1e-300 < size < 1e300:
            return value
        unit = 10.0 ** (math.floor(math.log10(size)) - 2)
        if column.kind == "date":
            unit = 86_400 if span > 86_400 else 60
        return float(f"{sign * math.ceil(round(sign * value / unit, 6)) * unit:.15g}")

    return outwards(column.low, -1), outwards(column.high, 1)
