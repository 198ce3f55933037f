"""Telling columns that name people or rows from columns that describe them."""

import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from roughbayes.columns.levels import Label
from roughbayes.columns.profile import Extent
from roughbayes.reading.names import words_of

_ID_NAME = re.compile(
    r"(.* )?(id|uuid|guid|key|no|nr)|id .*|index|idx|#|row|rowid|rownames|unnamed \d+|column 1"
    r"|(.* )?(row|record|serial|case|account|customer|order|invoice|phone|code) ?(number|num)"
    r"|(customer|user|patient|client|order|product|employee|record|item)id"
)
_PERSON = (
    "(customer|cust|client|user|patient|employee|member|person|student|subject|respondent|owner"
    "|passenger|applicant|buyer|guest|donor|driver|contact)"
)
_PERSONAL_NAME = re.compile(
    rf"(.* )?({_PERSON} ?(id|key|no|nr|num|number|ref|code|name)"
    r"|(first|last|full|given|family|sur) ?name|ssn|mrn|iban|passport( no| number)?)"
    rf"|(({_PERSON}|home|work|cell|mobile) )?(login|mobile|(tele)?phone)( no| number)?"
)
_PERSON_NAME = re.compile(rf"name|{_PERSON}")
_KEY_NAME = re.compile(
    r"(.* )?(uuid|guid|(order|invoice|case|record|serial|ticket|account|card|session|transaction)"
    rf" ?(id|key|no|nr|num|number))|id|key|{_PERSON_NAME.pattern}"
)
_THING_NAME = re.compile(
    r"(.* )?(store|shop|branch|site|product|item|sku|model|brand|category|type|group|department"
    r"|region|country|state|county|district|city|town|place|location|zip|post ?code|postal"
    r"|diagnosis|procedure|job|title|role|occupation|school|team|supplier|species)( \w+)?"
)
_EMAIL = re.compile(r"[^@\s]@[^@\s.]+\.\w")
_FULL_NAME = re.compile(r"[^\W\d_][^\d\s]*( [^\d\s]+){1,3}")
_FEW_VALUES = 12
_FEW_NAMES = 30  # under a header that says nothing, fewer may be job titles or towns
_FEWEST_COUNTED = 20
_CHANCE_OF_NO_TIE = 0.01
_TALLEST = 250
_CALENDARS = ((1700, 2100), (170001, 210012), (17000101, 21001231))
_UNIX_TIMES = ((3e8, 2.2e9, 20), (3e11, 2.2e12, 100))
"""Seconds and milliseconds since 1970: their range, and the least mean gap that it takes."""


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(words_of(name)))


def is_id_name(name: str) -> bool:
    return _is_named(_ID_NAME, name)


def may_identify(name: str) -> bool:
    """Whether the name makes it worth counting how often a column's numbers repeat."""
    return any(_is_named(pattern, name) for pattern in (_ID_NAME, _PERSONAL_NAME, _KEY_NAME))


def numbers_the_rows(name: str, span: Extent) -> bool:
    """Whether a column of whole numbers gives each row a number of its own.

    Measures that lay so close together would tie somewhere. The rows' order plays no part.
    """
    least = span.least
    if least is None or len(least) < 4 or span.high - span.low >= 2**63:
        return False
    steps = np.diff(least).astype(np.int64)
    if is_id_name(name):
        return bool(np.count_nonzero(steps) + 1 >= 0.9 * len(least))
    if len(least) < _FEWEST_COUNTED or not steps.all():
        return False
    if may_be_ages(span.low, span.high) and 2 * steps.max() < span.low:
        return False
    step = int(np.gcd.reduce(steps))
    n_places = steps.sum() / step + 1
    no_tie = np.log1p(-np.arange(len(least)) / n_places).sum()
    return bool(no_tie < math.log(_CHANCE_OF_NO_TIE)) and not _is_calendar(name, span, steps.mean())


def may_be_ages(low: float, high: float) -> bool:
    """Ages and heights stay low, and start further up than a count does."""
    return low > 1 and high <= _TALLEST and low not in (100, 101)


def _is_calendar(name: str, span: Extent, gap: float) -> bool:
    """Years, and moments such as 202401, 20240131 or seconds since 1970."""
    if span.low > 1 and "year" in words_of(name):
        return True
    if any(
        low <= span.low and span.high <= high and gap >= least for low, high, least in _UNIX_TIMES
    ):
        return True
    assert span.least is not None
    for n_parts, (low, high) in enumerate(_CALENDARS):
        if low <= span.low and span.high <= high:
            months, days = span.least // 100 ** (n_parts - 1) % 100, span.least % 100
            return not n_parts or bool(
                months.min() >= 1 and months.max() <= 12 and days.max() <= 31
            )
    return False


def repeats_identifiers(name: str, counts: Collection[int], levels: Sequence[Label] = ()) -> bool:
    """Whether values that come in `counts` rows name people or cases. Numbers have no `levels`."""

    def are_thin(rows: int) -> bool:
        return 3 * sum(count for count in counts if count < rows) >= 2 * sum(counts)

    sample = list(map(str, levels[:: len(levels) // 200 + 1]))
    if 2 * sum(bool(_EMAIL.search(text)) for text in sample) > len(sample):
        return True
    if _is_named(_PERSONAL_NAME, name):  # with few values, as in phone = yes or no, it describes
        return len(counts) > _FEW_VALUES or (len(counts) > 5 and are_thin(20))
    if _is_named(_THING_NAME, name):
        return False
    n_names = sum(text.istitle() and bool(_FULL_NAME.fullmatch(text)) for text in sample)
    are_names = n_names > 0.8 * len(sample)
    if are_names and _is_named(_PERSON_NAME, name):
        return len(counts) > 5
    if _is_named(_KEY_NAME, name) or are_names:
        return len(counts) > (_FEW_NAMES if are_names else _FEW_VALUES) and are_thin(20)
    return len(levels) > 100 and are_thin(10)
