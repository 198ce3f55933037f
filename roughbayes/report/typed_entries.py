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

from roughbayes.columns.cells import marker_values
from roughbayes.columns.column import BLANK, Column
from roughbayes.columns.format import ANY_RANGE, Format
from roughbayes.errors import TableError
from roughbayes.system.attribute import Attribute
from roughbayes.system.view import units_of

NUMBER_SHAPES = {
    "12": r"\d+",
    "3.456": r"[1-9]\d{0,2}\.\d{3}",
    "3,456": r"[1-9]\d{0,2},\d{3}",
    "2.5": r"\d*\.\d+",
    "2,5": r"\d*,\d+",
    "1,234,567.5": r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?",
    "1.234.567,5": r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?",
    "1 234.5": r"[1-9]\d{0,2}( \d{3})+(\.\d+)?",
    "1 234,5": r"[1-9]\d{0,2}( \d{3})+,\d+",
    "2.5e3": r"\d+(\.\d{1,2})?[eE][-+]?\d{1,2}",
}
"""By an example. Digits have the first shape that they match."""
_CLOCK, _SECONDS = r"(?<H>\d\d?):(?<M>\d\d)", r":(?<S>\d\d)"
_TIME_SHAPES = {"9:30": _CLOCK, "9:30:00": _CLOCK + _SECONDS}
_DAY, _TIME = r"(?<d>\d\d?)", f"[ T]{_CLOCK}(?:{_SECONDS})?"
_MONTH, _YEAR = r"(?<m>\d\d?)", r"(?<y>[1-9]\d{3})"
_DATE_SHAPES = {
    "2024-02-01": f"{_YEAR}-{_MONTH}-{_DAY}",
    "2024/02/01": f"{_YEAR}/{_MONTH}/{_DAY}",
    **{f"01{mark}02{mark}2024": f"{_DAY}[{mark}]{_MONTH}[{mark}]{_YEAR}" for mark in "/.-"},
    **{f"02{mark}01{mark}2024": f"{_MONTH}[{mark}]{_DAY}[{mark}]{_YEAR}" for mark in "/.-"},
}
_EXAMPLE_DAY = datetime(2024, 2, 1, tzinfo=UTC).timestamp()
_EXAMPLE_TIME = 9 * 3600 + 30 * 60


def entry_format(column: Column, attribute: Attribute | None) -> dict[str, Any]:
    """What `static/entries.js` needs in order to read a cell of this column.

    A column has no `attribute` if the model uses only its parts.
    """
    own = column.format
    common = {"names": list(attribute.code_of_name.items()) if attribute else []}
    if attribute and not column.is_measured:
        return common | {
            "levels": list(zip(map(str, column.levels), attribute.members, strict=True)),
            "pool": attribute.n_classes - 1 if attribute.is_pooled else None,
            "markers": own.blanks,
            "takesNoValue": column.read_one("n/a") == BLANK,
        }
    # Columns that are written alike are asked once. Only the size of the range bears on reading.
    size = 10.0 if max(-column.low, column.high) > 2 else 1.0
    found = _shapes(replace(own, blanks=(), special=()), (-size, size) if attribute else ANY_RANGE)
    low, high = _rounded_outwards(column)
    show = units_of(column).show
    return common | {
        **found,
        "markers": own.blanks,
        "markerValues": marker_values(own.blanks, own.kind),
        "takesNoValue": True,
        "special": own.special,
        "range": [low, high, f"{show(low)} to {show(high)}"] if attribute else None,
    }


@lru_cache(256)
def _shapes(own: Format, known: tuple[float, float]) -> dict[str, Any]:
    def read(text: str) -> float:
        try:
            return own.parse_one(text, "", known)
        except TableError:
            return math.nan

    if own.kind == "date":
        patterns = [
            pattern + ending
            for example, pattern in _DATE_SHAPES.items()
            for text, ending, time in (("", "", 0), (" 09:30", _TIME, _EXAMPLE_TIME))
            if read(example + text) == _EXAMPLE_DAY + time
        ]
        return {"moments": patterns, "wanted": "a real date, such as 2024-02-01"}
    if own.kind == "clock":
        examples = [example for example in _TIME_SHAPES if read(example) == _EXAMPLE_TIME]
        patterns = [_TIME_SHAPES[example] for example in examples]
        return {"moments": patterns, "wanted": f"a time, such as {examples[0]}"}
    spellings = [
        (before, after, [_meaning(d, read(f"{before}{d}{after}")) for d in NUMBER_SHAPES])
        for before, after in dict.fromkeys([("", ""), ("", "%"), ("", own.unit), (own.unit, "")])
    ]
    example = ("2,5" if own.decimal == "," else "2.5") + "%" * (own.unit == "%")
    return {"spellings": spellings, "wanted": f"one number, such as {example}"}


def _meaning(digits: str, value: float) -> tuple[str, int] | None:
    """The decimal mark and the power of ten by which these digits came to be read as `value`."""
    for mark, other in (".,", ",."):
        plain = digits.replace(other, "").replace(" ", "").replace(mark, ".")
        for power in (0,) if "e" in plain else (0, -2):
            if plain.count(".") < 2 and value == float(f"{plain}e{power}" if power else plain):
                return mark, power
    return None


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
