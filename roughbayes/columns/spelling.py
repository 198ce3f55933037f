"""How people spell numbers, dates and blanks. One cell at a time; `cells` does whole columns."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

EMPTY = ("", "?")
"""Blank in any column."""
NO_VALUE = frozenset(
    {"na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "none", "nil", "missing", "\\n"}
    | {"-", "--", "–", "—", ".", "..", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
    | {"#null!", *EMPTY}
)
"""Blank among numbers or dates, in any letter case; levels among text."""

CLOCK = "h:mm"
"""The unit of times of day and of durations, which are held as seconds."""
ZONED = "UTC"
"""The unit of dates that came with a time zone."""
MONTHS = "mmm-yy"
"""The unit of dates such as Apr-28, which is how spreadsheets write April 2028."""

UNIT = (
    r"[%‰$€£¥₹]|USD|EUR|GBP|CHF|°[CF]?|[kcmμn]?m[23]?|[kKmμ]?g|m?[lL]|lbs?|oz|in|ft|mi|km/h|mph"
    r"|ms|s|secs?|mins?|h|hrs?|yrs?|(?:hour|day|week|month|year)s|kWh?|[kM]?Hz|[kKMGT]B|mmHg|bpm|ppm"
)
_CURRENCY = r"[$€£¥₹]|USD|EUR|GBP|CHF"
_SAME_UNITS = {"USD": "$", "EUR": "€", "GBP": "£", "lbs": "lb", "L": "l", "mL": "ml", "mins": "min"}
_SAME_UNITS |= {"sec": "s", "secs": "s", "hr": "h", "hrs": "h", "hours": "h"}
_SAME_UNITS |= {"Kg": "kg", "yr": "years", "yrs": "years"}
_NUMBER = re.compile(
    rf"(?P<sign>[-+−])?(?:(?P<before>{_CURRENCY}) ?(?P<inner>[-−])?)?"
    rf"(?P<digits>[.,]?\d[\d.,'’ ]{{0,400}}?)(?P<exponent>[eE][-+]?\d+)? ?(?P<after>{UNIT})?",
    re.ASCII,
)
_POINT = re.compile(r"(\d*|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?")
_COMMA = re.compile(r"(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d*)?")
_FROM_POINT = str.maketrans("", "", ",'’ ")
_FROM_COMMA = str.maketrans(",", ".", ".'’ ")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE | re.ASCII)

_MONTH_NAMES = "january february march april may june july august september october november"
_MONTHS = {
    name[:length]: number
    for number, name in enumerate([*_MONTH_NAMES.split(), "december"], 1)
    for length in (3, 4, 9)
}
_TIME = re.compile(
    r"(?:T|,? )(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(Z|UTC|([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE | re.ASCII,
)
_CLOCK = re.compile(
    r"(?:(-?\d{1,9}) days?,? \+?)?(-)?(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?",
    re.IGNORECASE | re.ASCII,
)
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})", r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)", re.ASCII)
_FIXED_ORDERS = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
        r"(?P<y>(19|20)\d\d)-(?P<m>\d\d)",
        r"(?P<m>\d\d)/(?P<y>(19|20)\d\d)",
        rf"{_WEEKDAY}{_DAY}\.?[- /]?{_MONTH}\.?,?[- /]?{_YEAR}",
        rf"{_WEEKDAY}{_MONTH}\.? {_DAY},? {_YEAR}",
        rf"{_MONTH}[- ](?P<y>\d{{4}})",
        rf"{_MONTH}(?:-| ?['’])(?P<y>\d\d)",
    )
]


class Reading(NamedTuple):
    """What a cell can mean. It is ambiguous when it has two values and they differ."""

    kind: Literal["numeric", "date", "clock"]
    usual: float | None
    """With a decimal point, or with the month first. Dates are seconds since 1970."""
    other: float | None
    """With a decimal comma, or with the day first."""
    unit: str = ""


def read_cell(text: str) -> Reading | None:
    if len(text) > 420:
        return None
    text = unicodedata.normalize("NFKC", text).strip(" \t\r\n\0")
    return _read_number(text) or _read_clock(text) or _read_date(text)


def _read_number(text: str) -> Reading | None:
    is_debit = text.startswith("(") and text.endswith(")")
    match = _NUMBER.fullmatch(text[1:-1] if is_debit else text)
    if match is None:
        return Reading("numeric", float(text), float(text)) if _INFINITY.fullmatch(text) else None
    sign, before, inner, digits, exponent, after = match.groups("")
    factor = -1 if is_debit or inner or sign in ("-", "−") else 1
    if after == "%" and not exponent:
        exponent = "e-2"  # a workbook holds 35% as 0.35
    point = comma = None
    if _POINT.fullmatch(digits):
        point = factor * float(digits.translate(_FROM_POINT) + exponent)
    if _COMMA.fullmatch(digits):
        comma = factor * float(digits.translate(_FROM_COMMA) + exponent)
    if point is None and comma is None:
        return None
    if point is not None and comma is not None and point != comma:
        if match["exponent"]:  # nobody groups thousands before an exponent
            point, comma = (point, None) if "." in digits else (None, comma)
        elif before in ("$", "£") and "," in digits:
            comma = None
    return Reading("numeric", point, comma, _SAME_UNITS.get(before + after, before + after))


def _read_clock(text: str) -> Reading | None:
    if (match := _CLOCK.fullmatch(text)) is None:
        return None
    days, sign, hour, minute, second, half = match.groups("0")
    seconds = _since_midnight(hour, minute, second, half) * (-1 if sign == "-" else 1)
    return Reading("clock", seconds + int(days) * 86_400, seconds + int(days) * 86_400)


def _since_midnight(hour: str, minute: str, second: str, half: str) -> float:
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half.lower() == "pm")
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", "."))


def clock_text(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    end = f":{rest:09.6f}".rstrip("0").rstrip(".") if rest else ""
    return f"{'-' * (seconds < 0)}{minutes // 60:02.0f}:{minutes % 60:02.0f}{end}"


def _read_date(text: str) -> Reading | None:
    clock, unit = 0.0, ""
    if time := _TIME.search(text):
        text = text[: time.start()]
        hour, minute, second, half, zoned, sign, zone_hour, zone_minute = time.groups("0")
        if int(hour) > 24 or int(minute) > 59:
            return None
        zone = (int(zone_hour) * 60 + int(zone_minute)) * (-60 if sign == "-" else 60)
        clock, unit = _since_midnight(hour, minute, second, half) - zone, ZONED * (zoned != "0")
    if match := _EITHER_ORDER.fullmatch(text):
        first, mark, middle, year = match.groups()
        if mark != "/" and len(year) == 2 and len(text) < 8:
            return None  # 1.2.10 is a version
        usual, other = _seconds(year, first, middle, clock), _seconds(year, middle, first, clock)
    elif match := next(filter(None, (order.fullmatch(text) for order in _FIXED_ORDERS)), None):
        usual = other = _seconds(match["y"], match["m"], match.groupdict().get("d", "1"), clock)
        unit = MONTHS if match.re is _FIXED_ORDERS[-1] else unit
    else:
        return None
    return None if usual is None and other is None else Reading("date", usual, other, unit)


def _seconds(year: str, month: str, day: str, clock: float) -> float | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX has it
    number = int(month) if month.isdigit() else _MONTHS.get(month.lower(), 0)
    try:
        moment = datetime(century + int(year), number, int(day), tzinfo=UTC)
        return (moment + timedelta(seconds=clock)).timestamp()
    except (ValueError, OverflowError):
        return None
