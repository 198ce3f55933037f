"""Values as text in a column's own spelling, so that a cell that is filled in reads as the rest."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import product

from roughbayes.columns.format import Format
from roughbayes.columns.tally import Trait
from roughbayes.spelling import MONTH_NAMES, clock_text, read_cell

_NUMBER = re.compile(r"([^\d(<>≤≥+−-]*?)(\d(?:[\d.,'’\s]*\d)?)([^\d)+−-]*)")
_EPOCH = datetime(1970, 1, 1)
_DAYS = (
    *(
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y-%m",
        "%m/%Y",
        "%b-%y",
        "%b %Y",
        "%B %Y",
        "%b %d, %Y",
        "%B %d, %Y",
    ),
    *(
        f"%d{mark}{month}{mark}{year}"
        for mark in " -"
        for month in ("%b", "%B")
        for year in ("%Y", "%y")
    ),
)
_TIMES = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", "T%H:%M:%SZ", " %H:%M:%S+00:00")
_MOST_EXAMPLES = 50


def spell_like(own: Format, values: Iterable[float], examples: Iterable[object]) -> list[str]:
    """The values as the `examples`, some cells of their column, are written.

    >>> spell_like(Format("numeric", ",", "€"), [1234.5, -2], ["3,50 €", "1.000,00 €"])
    ['1.234,50 €', '-2,00 €']
    >>> spell_like(Format("date", day_first=True), [86400], ["31.01.2024"])
    ['02.01.1970']
    """
    texts = [cell.strip() for cell in examples if isinstance(cell, str) and _is_value(own, cell)]
    if own.kind == "clock":
        return list(map(clock_text, values))
    writer = _date_writer if own.kind == "date" else _number_writer
    return list(map(writer(own, texts), values))


def _is_value(own: Format, text: str) -> bool:
    reading = read_cell(text)
    if reading is None or reading.kind != own.kind or own.is_marker(text):
        return False
    step = own.step(Trait.of(reading))
    return not (step.fault or step.is_stray)


def _number_writer(own: Format, texts: Sequence[str]) -> Callable[[float], str]:
    parts = [match.groups() for match in map(_NUMBER.fullmatch, texts) if match]
    around = Counter((before, after) for before, _, after in parts).most_common(1)
    before, after = around[0][0] if around else ("", own.unit)
    mark = "," if own.decimal == "," else "."
    wholes, _, fractions = zip(
        *(digits.partition(mark) for _, digits, _ in parts or [("", "", "")]), strict=True
    )
    group = next((sign for sign in "".join(wholes) if not sign.isdigit()), "")
    places = {len(fraction) for fraction in fractions}
    marks = str.maketrans({",": group if own.decimal != "unknown" else "", ".": mark})

    def write(value: float) -> str:
        size = abs(value) * (100 if "%" in after else 1)
        digits = f"{size:,.{max(places)}f}" if parts else f"{size:.15g}"
        if len(places) > 1 and "." in digits:
            digits = digits.rstrip("0").rstrip(".")
        return f"{'-' * (value < 0)}{before}{digits.translate(marks)}{after}"

    return write


def _date_writer(own: Format, texts: Sequence[str]) -> Callable[[float], str]:
    orders = ["%d{0}%m{0}{1}" if own.day_first else "%m{0}%d{0}{1}"] * (own.day_first is not None)
    numbered = (order.format(*parts) for order in orders for parts in product("/.-", ("%Y", "%y")))
    patterns = [day + time for day in (*_DAYS, *numbered) for time in _TIMES]
    examples = {_unpadded(text): own.parse_one(text, "") for text in texts[:_MOST_EXAMPLES]}

    def n_alike(pattern: str) -> int:
        return sum(_unpadded(_dated(pattern, value)) == text for text, value in examples.items())

    best = max(patterns, key=n_alike)
    has_time = any(value % 86_400 for value in examples.values())
    return partial(_dated, best if n_alike(best) or not has_time else "%Y-%m-%d %H:%M:%S")


def _dated(pattern: str, seconds: float) -> str:
    moment = _EPOCH + timedelta(seconds=seconds)
    month = MONTH_NAMES[moment.month - 1]  # in English, whatever the locale
    return moment.strftime(pattern.replace("%B", month).replace("%b", month[:3]))


def _unpadded(text: str) -> str:
    return re.sub(r"\b0(?=\d)", "", text.lower())
