"""Reading a rule as the product prints it: which columns it names, and which values of each."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.columns.column import Column
from roughbayes.columns.profile import FEW_VALUES
from roughbayes.errors import SpecError, TableError, suggest
from roughbayes.spec import cut_value
from roughbayes.spelling import DAY
from roughbayes.system.attribute import BLANK_LABEL

_VERB = r"(?: is | averages | ?(?=[<>=≤≥≠]|!=))"
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "not ", "!=": "not "}
_MOST_DECIMALS = 9


class Clauses(NamedTuple):
    """A rule in parts, each of them what follows a column's name and its `is`."""

    text: str
    conditions: tuple[tuple[str, str], ...]
    conclusion: str

    def fault(self, reason: object) -> SpecError:
        return SpecError(f"pinned: in {self.text!r}, {reason}")


def split_rule(text: str, names: Collection[str], decision: str) -> Clauses:
    """A name or a level may itself hold AND or THEN, so those count only before a column's name."""
    text = squeezed(text)
    whole = Clauses(text, (), "")
    then = rf"(?:IF )?(.+) THEN (?-i:{re.escape(squeezed(decision))}){_VERB}(.+?)(?: \[[a-z, ]+\])?"
    if not (parts := re.fullmatch(then, text, re.IGNORECASE)):
        raise whole.fault(f"the form is not IF column is value AND ... THEN {decision} is value.")
    by_text = {squeezed(name): name for name in sorted(names, key=len, reverse=True)}
    start = re.compile(f"({'|'.join(map(re.escape, by_text))}){_VERB}")
    conditions = []
    for part in re.split(f" (?i:AND) (?={start.pattern.replace('(', '(?:', 1)})", parts[1]):
        found = start.match(part)
        # What follows an AND that is left over may be a condition on a mistyped column.
        stray = re.search(f" AND (.+?){_VERB}", part) if found else re.match(f"(.+?){_VERB}", part)
        if stray or not found:
            name = stray[1] if stray else part
            raise whole.fault(f"{name!r} is no attribute of the model. {suggest(name, names)}")
        conditions.append((by_text[found[1]], _plain_signs(part[found.end() :])))
    return Clauses(text, tuple(conditions), _plain_signs(parts[2]))


def readable_rules(texts: Sequence[str], names: Collection[str], decision: str) -> list[Clauses]:
    """The rules on these columns alone. Classes may be wanted for only some of a model's."""
    rules = []
    for text in texts:
        with suppress(SpecError):
            rules.append(split_rule(text, names, decision))
    return rules


def squeezed(text: str) -> str:
    return " ".join(text.split())


def _plain_signs(text: str) -> str:
    sign = next((sign for sign in _SIGNS if text.startswith(sign) and "not" in _SIGNS[sign]), "")
    return squeezed(_SIGNS.get(sign, "") + re.sub("^==? ", "", text.removeprefix(sign)))


def without_blank(text: str) -> tuple[str, bool]:
    """What a condition asks of filled cells, and whether it takes blank ones too."""
    filled = re.sub(f"(^| or ){BLANK_LABEL}$", "", text)
    return filled, filled != text


def interval_of(text: str, column: Column, values: Floats) -> tuple[float, float] | None:
    """From the first end up to, but not with, the second; None if the text has only class names.

    `values` say how finely the column is written, and so where "above 5" begins.
    """
    text = re.sub(r"^.* \((.*)\)$", r"\1", text).removesuffix(" UTC")
    if text == "any value":
        return -math.inf, math.inf
    if side := re.fullmatch(r"(<=|>=|[<>≤≥]) ?(.+)", text):
        sign, value = _SIGNS.get(side[1], side[1]), read_value(side[2], column)
        if value is None:
            return None
        cut = _just_above(value, column, values) if sign in (">", "<=") else value
        return (-math.inf, cut) if sign[0] == "<" else (cut, math.inf)
    first, _, last = text.partition(" to ")
    low, high = read_value(first, column), read_value(last.removeprefix("< ") or first, column)
    if low is None or high is None:
        return None
    if last.startswith("<"):
        return low, high
    # A class of few values reaches up to the next value, and an end class has no end.
    distinct = np.unique(values[~np.isnan(values)])
    above = distinct[distinct > high]
    is_few = len(distinct) <= FEW_VALUES and high in distinct and len(above)
    stop = float(above[0]) if is_few else _just_above(high, column, values)
    return -math.inf if low == column.low else low, math.inf if high == column.high else stop


def read_value(text: str, column: Column) -> float | None:
    """As the product writes a value, or else as the column's own cells do."""
    with suppress(ValueError):
        is_date = column.kind == "date"
        value = cut_value(datetime.fromisoformat(text)) if is_date else float(text)
        return value if math.isfinite(value) else None
    with suppress(TableError):
        return value if math.isfinite(value := float(column.read_one(text))) else None
    return None


def _just_above(value: float, column: Column, values: Floats) -> float:
    finite = np.append(values[np.isfinite(values)], value)
    if column.kind == "date":
        return value + (1 if (finite % DAY).any() else DAY)
    fitting = (n for n in range(_MOST_DECIMALS) if (finite.round(n) == finite).all())
    decimals = next(fitting, _MOST_DECIMALS)
    return max(round(value + 10.0**-decimals, decimals), math.nextafter(value, math.inf))


def asked_of(rules: Sequence[Clauses], name: str) -> Iterator[tuple[str, bool]]:
    """Each condition on one column, as `without_blank` gives it."""
    return (without_blank(text) for rule in rules for own, text in rule.conditions if own == name)


def cuts_asked(rules: Sequence[Clauses], column: Column, values: Floats) -> list[float]:
    """The cuts that a measured column needs, for these rules to be stated in its classes."""
    intervals = (interval_of(text, column, values) for text, _ in asked_of(rules, column.name))
    return sorted({end for ends in intervals for end in ends or () if math.isfinite(end)})
