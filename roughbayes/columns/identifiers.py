"""Telling columns that name people or rows from columns that describe them."""

import re
from collections.abc import Collection, Sequence

from roughbayes.columns.levels import Label
from roughbayes.columns.profile import Profile, Span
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
_YEARS = range(1700, 2101)


def _is_named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(words_of(name)))


def is_id_name(name: str) -> bool:
    return _is_named(_ID_NAME, name)


def may_identify(name: str) -> bool:
    """Whether the name makes it worth counting how often a column's numbers repeat."""
    return any(_is_named(pattern, name) for pattern in (_ID_NAME, _PERSONAL_NAME, _KEY_NAME))


def numbers_the_rows(name: str, profile: Profile, span: Span, n_values: int) -> bool:
    """Whether a column of whole numbers gives each row a number of its own."""
    if is_id_name(name):
        return n_values >= 4 and len(profile.smallest) >= 0.9 * profile.smallest.total()
    # With no such name, only a run with no gap gives it away.
    low, high = int(span.low), int(span.high)
    if not high - low + 1 == n_values >= 20 or span.total != (low + high) * n_values // 2 % 2**64:
        return False
    is_years = low > 1 and ("year" in words_of(name) or (low in _YEARS and high in _YEARS))
    return not is_years and (low % 100 in (0, 1) or high > 250)  # ages and heights stay lower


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
