"""How people spell numbers, dates, times and blanks: all that a cell's text can mean."""

import math
import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple

type Measure = Literal["numeric", "date", "clock"]

MEASURES: tuple[Measure, ...] = ("numeric", "date", "clock")

EMPTY = ("", "?")
"""Blank in any column."""
ONLY_BLANK = frozenset(
    {"na", "n/a", "n.a.", "n.a", "(na)", "nan", "nat", "<na>", "null", "\\n", ".", "..", ":"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
"""What programs write for a blank."""
NULLS = ("\\N", "NULL", "null")
"""What databases write for a blank, among text too."""
NO_VALUE = ONLY_BLANK.union(
    {"none", "nil", "missing", "n.d.", "n/d", "-", "--", "---", "–", "—", "...", "…"},
    {"*", "**", "***", *EMPTY},
)
"""Blank among numbers or dates, in any letter case; levels among text."""

NO_ANSWER = re.compile(
    r"(?i)unknown|tb[acd]|pending|refused|absent|no (data|answer|response)|don.?t know"
    r"|prefer not .*|not (given|known|sure|done|available|applicable|\w+ed)"
)
"""What people write in place of a value."""

DAY = 86_400
"""In seconds, which is how dates and times are held."""

CLOCK = "h:mm"
"""The unit of times of day and of durations, which are held as seconds."""
ZONED = "UTC"
"""The unit of dates that came with a time zone."""
MONTHS = "mmm-yy"
"""The unit of dates such as Apr-28, which is how spreadsheets write April 2028."""
USUAL_FIRST_YEAR = 1969
"""Until a column settles it, a year of two digits lies in the hundred years from this one."""

CURRENCIES = (
    *"$€£¥₹₽₩₺₪₱฿",
    *("US$", "R$", "A$", "C$", "HK$", "NZ$", "S$", "zł", "Kč", "kr", "USD", "EUR", "GBP", "CHF"),
    *("AUD", "BRL", "CAD", "CNY", "CZK", "DKK", "INR", "JPY", "MXN", "NOK", "PLN", "SEK", "ZAR"),
)
_CURRENCY = "|".join(map(re.escape, CURRENCIES))
UNIT = (
    rf"[%‰]|{_CURRENCY}|°[CF]?|[kcmμn]?m[23]?|[kKmμ]?g|m?[lL]|lbs?|oz|in|ft|mi|km/h|m/s|mph"
    r"|ms|s|secs?|mins?|h|hrs?|yrs?|(?:hour|day|week|month|year)s|kWh?|[kM]?Hz|[kKMGT]B|mmHg|bpm|ppm"
    r"|(?:[kmμnp]?g|[mμnp]?mol|I?U|mEq)/(?:[dm]?[lL]|m[23]|kg)"
)
_SAME_UNITS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_SAME_UNITS |= {"lbs": "lb", "L": "l", "mL": "ml", "mins": "min"}
_SAME_UNITS |= {"sec": "s", "secs": "s", "hr": "h", "hrs": "h", "hours": "h"}
_SAME_UNITS |= {"Kg": "kg", "yr": "years", "yrs": "years"}
_NUMBER = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[-+−])?(?P<open>\()?(?:(?P<before>{_CURRENCY}) ?)?"
    rf"(?P<inner>[-−(])?(?P<digits>[.,]?\d[\d.,'’ ]{{0,400}}+)(?P<exponent>[eE][-+]?\d{{1,4}})?"
    rf"(?P<end>[-−+)])? ?(?P<after>{UNIT})?(?P<close>\))?",
    re.ASCII,
)
_NO_CENTS = re.compile(r"(?<=\d[.,])[-–]++(?![\d.,])")  # as in 120,- for a whole price
_NO_MONEY = re.compile(rf"({_CURRENCY}) *[-–—]|[-–—] *({_CURRENCY})")
_CODE = re.compile(r"0\d+|\d{16,}")
_POINT = re.compile(r"(\d*|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?")
_COMMA = re.compile(r"(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d*)?")
_FROM_POINT = str.maketrans("", "", ",'’ ")
_FROM_COMMA = str.maketrans(",", ".", ".'’ ")
_UNSTYLED = re.compile(r"[-+]?\d*[.,]?\d*([eE][-+]?\d+)?")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE | re.ASCII)

_TIME = re.compile(
    r"(?:T|,? | at |:)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?"
    r"(Z|UTC|GMT|(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?)?$",
    re.IGNORECASE | re.ASCII,
)
_ZONES = {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2}
# Other ways to write a moment, and how each is put in the usual way.
_MOMENTS: list[tuple[str, Any]] = [
    (r"(?<= \d\d)\.(\d\d)\.(\d\d)(?=\.\d+ [AP]M| [AP]M)", r":\1:\2"),  # Oracle's
    (r"^(\w{3} \w{3}) +(\d\d?) (\d\d:.+) (\d{4})$", r"\1 \2 \4 \3"),  # C's
    (r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r"(?<=\d) ?([ap])\. ?m\.", r" \1m"),
    (rf"(?<= )({'|'.join(_ZONES)})$", lambda zone: f"{_ZONES[zone[0]]:+03}"),
]
_MAY_BE_MOMENT = re.compile(r"\d\d[:.]\d\d[:. ]|\d:\d\d|^\d{8}T\d")
_CLOCK = re.compile(
    r"(?:(-?\d{1,9}) days?,? \+?)?(-)?(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?",
    re.IGNORECASE | re.ASCII,
)
_EPOCH = date(1970, 1, 1)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_DAY_PART = re.compile(r"(\d+)(?:st|nd|rd|th)?|([a-z]+)")
_DAY, _MONTH = r"\d\d?(st|nd|rd|th)?", r"[a-z]{3,9}"
# The shape of a day → the order of its parts, and another if the day may come first.
_DAY_ORDERS = {
    re.compile(shape, re.ASCII): orders
    for shape, *orders in [
        (r"\d{4}(([-/.])\d\d?\2\d\d?|年\d\d?月\d\d?日)", "Ymd"),
        (r"\d\d?([-/]|\. ?)\d\d?\1\d{4}", "mdY", "dmY"),
        (r"\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\1\d\d", "mdy", "dmy"),  # not 1.2.10
        (r"(19|20)\d\d-\d\d", "Ym"),
        (r"\d\d/(19|20)\d\d", "mY"),
        (rf"{_DAY}\.?[- /]?{_MONTH}\.?,?[- /]?\d{{4}}", "dmY"),
        (rf"{_DAY}\.?[- /]?{_MONTH}\.?,?[- /]?\d\d", "dmy"),
        (rf"\d{{4}}[- /]{_MONTH}[- /]\d\d?", "Ymd"),
        (rf"\d{{4}}[- ]{_MONTH}", "Ym"),
        (rf"{_MONTH}\.?[- /]{_DAY},?[- /]\d{{4}}", "mdY"),
        (rf"{_MONTH}\.? {_DAY},? \d\d", "mdy"),
        (rf"{_MONTH}[- ]\d{{4}}", "mY"),
        (rf"{_MONTH}(-| ?['’])\d\d", "my"),
    ]
}
MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_MONTH_NUMBERS = {
    name[:length].lower(): number
    for number, name in enumerate(MONTH_NAMES, 1)
    for length in (3, 4, 9)
}
MAY_BE_MEASURED = (
    rf"(?i)^(?:[^\pL]|{UNIT}|inf(?:inity)?|[etz]|utc|gmt|[ap]m?|at|days?|st|nd|rd|th|[µ年月日]"
    rf"|{'|'.join(_ZONES)}"
    rf"|{'|'.join(_MONTH_NUMBERS)}|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)*$"
)
"""For Arrow: text that does not match is no number, date or time."""


class Reading(NamedTuple):
    """What a cell can mean. It is ambiguous when it has two values and they differ."""

    kind: Measure
    usual: float | None
    """With a decimal point, or with the month first. Dates are seconds since 1970."""
    other: float | None
    """With a decimal comma, or with the day first."""
    unit: str = ""
    signs: tuple[str, ...] = ()
    """What else tells of its column. A number may be `marked` by a point or a `comma`, be a `code`
    such as 007, a `bound` such as <5, or need a `float`, as 5% and 1e-3 do. A date may be a
    `season` such as 2007-08, or have a day that may be the `1st at 1` or `1st at 2` of its places.
    Either is `styled` if it is not as programs write it. A time may be `short` or `full`, as 58:30
    and 1:00:05 are, and may be a duration that is `past a day`."""
    year: int | None = None
    """A year of two digits. The values put it in the usual century."""

    @property
    def value(self) -> float:
        """The only one, or the usual of two."""
        return self.other or 0.0 if self.usual is None else self.usual


@lru_cache(2**12)
def read_cell(text: str) -> Reading | None:
    """What one cell can mean, or None if it is no number, date or time.

    >>> read_cell("$(1,250.00)")[:4]
    ('numeric', -1250.0, None, '$')
    >>> read_cell("1.250")[:3]
    ('numeric', 1.25, 1250.0)
    """
    text = unicodedata.normalize("NFKC", text).strip(" \t\r\n\0") if len(text) < 420 else ""
    if (reading := _read(text)) or not _MAY_BE_MOMENT.search(text):
        return reading
    for pattern, usual in _MOMENTS:
        text = re.sub(pattern, usual, text)
    return _read(text)


def _read(text: str) -> Reading | None:
    if ":" not in text:
        return _read_number(text) or (_read_day(text) if len(text) > 5 else None)
    time = _TIME.search(text, max(text.find(":") - len(" at 00"), 0))
    if time and (day := _read_day(text[: time.start()])):
        return _at_time(day, time[0])
    return _read_clock(text)


def _read_number(text: str) -> Reading | None:
    if (match := _NUMBER.fullmatch(_NO_CENTS.sub("00", text))) is None:
        if zero := _NO_MONEY.fullmatch(text):  # as an accounting format writes 0
            return Reading("numeric", 0.0, 0.0, _same_unit(zero[1] or zero[2]))
        if _INFINITY.fullmatch(text):
            return Reading("numeric", float(text), float(text), signs=("float",))
        return None
    bound, sign, opening, before, inner, digits, exponent, end, after, closing = match.groups("")
    around = sign + opening + inner + end + closing
    if around not in ("", "+", "-", "−", "()"):
        return None
    if end == "+":
        bound = "≥"
    digits, shift = digits.rstrip(), exponent or "e-2" * (after == "%")  # 35% is 0.35
    minus = "-" * (around not in ("", "+"))
    point = comma = None
    if _POINT.fullmatch(digits):
        point = _within(bound, minus + digits.translate(_FROM_POINT) + shift)
    if _COMMA.fullmatch(digits):
        comma = _within(bound, minus + digits.translate(_FROM_COMMA) + shift)
    if point is None and comma is None:
        return None
    if point is not None and comma is not None and point != comma:
        if exponent:  # nobody groups thousands before an exponent
            point, comma = (point, None) if "." in digits else (None, comma)
        elif before in ("$", "£") and "," in digits:
            comma = None
    signs: tuple[str, ...] = ("float",) if shift or len(digits) > 15 else ()
    signs = ("marked", "comma") if "," in digits else ("marked",) if "." in digits else signs
    signs += ("bound",) if bound else ("code",) if _is_code(text, point) else ()
    signs += ("styled",) if before or after or not _UNSTYLED.fullmatch(text) else ()
    return Reading("numeric", point, comma, _same_unit(before + after), signs)


def _is_code(text: str, value: float | None) -> bool:
    """As a number it would lose its zeros or its last digits, or overflow, as 12E456 does."""
    return bool(_CODE.fullmatch(text)) or (value == math.inf and "." not in text)


def _within(bound: str, number: str) -> float:
    """The nearest number of as many decimals that meets the bound: 0.4 for <0.5, 31 for >30."""
    if bound not in ("<", ">"):
        return float(number)
    exact = Decimal(number)
    return float(exact + Decimal((bound == "<", (1,), int(exact.as_tuple().exponent))))


def spellings_of_unit(unit: str) -> list[str]:
    """All the ways to write a unit, the longest first."""
    others = (spelling for spelling, same in _SAME_UNITS.items() if same == unit)
    return sorted(filter(None, [unit, *others]), key=len, reverse=True)


def _same_unit(unit: str) -> str:
    return _SAME_UNITS.get(unit, unit)


def _read_clock(text: str) -> Reading | None:
    if (match := _CLOCK.fullmatch(text)) is None:
        return None
    days, sign, hour, minute, second, half = match.groups("0")
    seconds = _since_midnight(hour, minute, second, half) * (-1 if sign == "-" else 1)
    seconds += int(days) * DAY
    signs = ("full",) if match[5] else () if match[1] or match[6] else ("short",)
    return Reading("clock", seconds, seconds, signs=signs + ("past a day",) * (seconds > DAY))


def _since_midnight(hour: str, minute: str, second: str, half: str) -> float:
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half.lower() == "pm")
    return hours * 3600 + int(minute) * 60 + float(second.replace(",", "."))


def clock_text(seconds: float, is_full: bool = False) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    end = f":{rest:09.6f}".rstrip("0").rstrip(".") if rest else ":00" * is_full
    return f"{'-' * int(seconds < 0)}{minutes // 60:02.0f}:{minutes % 60:02.0f}{end}"


@lru_cache(2**15)
def _read_day(text: str) -> Reading | None:
    """A day, or a month."""
    plain = _WEEKDAY.sub("", text.lower())
    shapes = _DAY_ORDERS if plain[-1:].isdigit() or plain[:4].isdigit() else {}
    if not (orders := next((own for shape, own in shapes.items() if shape.fullmatch(plain)), None)):
        return None
    parts = [int(n or _MONTH_NUMBERS.get(word, 0)) for n, word in _DAY_PART.findall(plain)]
    usual, other = _seconds(orders[0], parts), _seconds(orders[-1], parts)
    if usual is None and other is None:
        return None
    is_season = orders[0] == "Ym" and (parts[0] + 1) % 100 == parts[1]
    signs = ("season",) * is_season + ("styled",) * (not _ISO_DAY.fullmatch(text))
    if orders[1:]:
        signs += tuple(f"1st at {place}" for place in (1, 2) if parts[place - 1] == 1)
    year = parts[-1] if "y" in orders[0] else None
    return Reading("date", usual, other, MONTHS * (orders[0] == "my"), signs, year)


def _seconds(order: str, parts: list[int]) -> float | None:
    own = dict(zip(order, parts, strict=True))
    year = own["Y"] if "Y" in own else USUAL_FIRST_YEAR + (own["y"] - USUAL_FIRST_YEAR) % 100
    try:
        return (date(year, own["m"], own.get("d", 1)) - _EPOCH).total_seconds()
    except ValueError:
        return None


def _at_time(day: Reading, time: str) -> Reading | None:
    if (found := _time_of_day(time)) is None:
        return None
    clock, unit, is_styled = found
    usual = None if day.usual is None else day.usual + clock
    other = None if day.other is None else day.other + clock
    signs = ("styled",) * (is_styled or "styled" in day.signs)
    return Reading("date", usual, other, unit, signs, day.year)


@lru_cache(2**12)
def _time_of_day(text: str) -> tuple[float, str, bool] | None:
    """The seconds from midnight in UTC, the date's unit, and whether the time is styled."""
    time = _TIME.match(text)
    assert time is not None
    hour, minute, second, half, zoned, sign, zone_hour, zone_minute = time.groups("0")
    if int(hour) > 24 or int(minute) > 59:
        return None
    zone = (int(zone_hour) * 60 + int(zone_minute)) * (-60 if sign == "-" else 60)
    clock = round(_since_midnight(hour, minute, second, half) - zone, 6)
    return clock, ZONED * (zoned != "0"), half != "0" or len(hour) < 2
