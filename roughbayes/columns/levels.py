"""A column's distinct values, and when two of them are the same level."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.arrays import Ints
from roughbayes.spelling import EMPTY, read_cell

type Label = bool | int | float | str

MAX_LEVELS = 50_000
"""Past this many distinct values, a column's values are not listed."""
FACTORIZED = "\0factorized"
"""The name on categories that stand for plain text, and not for a user's choice of kind."""

TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0}
TRUTHS |= {"on": 1, "off": 0}
"""The words that a database or a reader may turn into a boolean."""

_LEADING_NUMBER = re.compile(r"([<>≤≥]?)=?\s*[(\[$€£]?(-?\d+(?:\.\d+)?|-inf)")
_DIGITS = re.compile(r"(\d{1,18})")
_PADDED = re.compile(r"0\d[\d.eE+-]*")


def is_declared(dtype: Any) -> bool:
    """Whether the user or the file chose to make a column categorical."""
    if isinstance(dtype, pd.ArrowDtype):
        return bool(pa.types.is_dictionary(dtype.pyarrow_dtype))
    return isinstance(dtype, pd.CategoricalDtype) and dtype.categories.name != FACTORIZED


def factorize(cells: pd.Series) -> tuple[Ints, pd.Index]:
    """Each cell's place among the distinct values, or -1 if it is missing; and those values."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        codes, values = cells.array.codes, cells.dtype.categories
        if len(values) <= len(codes):
            return codes, values
        used, codes = np.unique(codes, return_inverse=True)
        has_missing = int(len(used) > 0 and used[0] < 0)
        return codes - has_missing, values.take(used[has_missing:])
    try:
        if isinstance(cells.dtype, pd.StringDtype | pd.ArrowDtype):  # at half the cost
            codes, distinct = cells.array.factorize()
            return codes, pd.Index(distinct, copy=False)
        return cells.factorize()
    except TypeError, NotImplementedError:  # lists and the like
        hashable = [cell if pd.api.types.is_hashable(cell) else str(cell) for cell in cells.array]
        return pd.Series(hashable, dtype=object).factorize()


def as_categorical(codes: Ints, distinct: pd.Index, name: str | None = FACTORIZED) -> Any:
    """What `factorize` gave, as cells that need not be hashed again."""
    dtype = pd.CategoricalDtype(distinct.rename(name))
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def labels_of(values: pd.Index) -> list[Label | None]:
    return [as_label(value) for value in values.tolist()]


def as_label(value: Any) -> Label | None:
    """A cell as plain data, or None if it is blank."""
    if isinstance(value, str):
        return None if value.strip() in EMPTY else str(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return int(value)
    if pd.isna(value) is True:
        return None
    if isinstance(value, Real | Decimal) and not isinstance(value, np.timedelta64):
        return _short(float(value)) if math.isfinite(value) else str(float(value))
    if isinstance(value, bytes):
        return as_label(value.decode(errors="replace"))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def _short(value: float) -> float:
    """0.1 for 0.10000000149011612, which is all that a float32 can make of it."""
    if value.is_integer() or len(repr(value)) < 16 or float(np.float32(value)) != value:
        return value
    return float(str(np.float32(value)))


def folded(label: Label) -> str:
    """What is left of a label without its letter case, spacing, Unicode form and full stop."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = " ".join(unicodedata.normalize("NFKC", str(label)).replace("\0", "").casefold().split())
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


class LevelFinder:
    """Finds a value among levels: as it stands, else folded, else as the number that it spells.

    With `takes_other`, the levels are spelt with a decimal comma or with the day first.
    """

    def __init__(self, levels: Iterable[Label], takes_other: bool = False) -> None:
        self._levels, self._takes_other = list(levels), takes_other
        self.has_text = any(isinstance(level, str) for level in self._levels)
        self._exact = {level: place for place, level in enumerate(self._levels)}
        self._folded = _unshared((folded(level), place) for level, place in self._exact.items())
        self._by_value: dict[object, int] | None = None

    def find(self, label: Label) -> int | None:
        place = self._exact.get(label)
        if place is None:
            place = self._folded.get(folded(label))
        if place is not None or (value := _value(label, self._takes_other)) is None:
            return place
        if self._by_value is None:
            values = (_value(level, self._takes_other) for level in self._levels)
            self._by_value = _unshared((own, place) for place, own in enumerate(values))
            if not {0, 1} <= self._by_value.keys():  # the F of F and M is no truth value
                self._by_value = {
                    own: at
                    for own, at in self._by_value.items()
                    if not _is_letter(self._levels[at])
                }
        place = self._by_value.get(value)
        if place is None or not isinstance(label, str):
            return place
        level = self._levels[place]
        if _is_letter(label) and not isinstance(level, bool) and folded(level) not in TRUTHS:
            return None
        if isinstance(level, str) and (_PADDED.fullmatch(label) or _PADDED.fullmatch(level)):
            return None  # 007 and 7 are different codes, unless a reader lost the zeros
        return place if _unit(label) in ("", _unit(level)) else None


def _unshared(pairs: Iterable[tuple[object, int]]) -> dict[object, int]:
    places: dict[object, int] = {}
    for key, place in pairs:
        places[key] = -1 if key in places else place
    return {key: place for key, place in places.items() if place >= 0}


def _value(label: Label, takes_other: bool) -> object:
    if not isinstance(label, str):
        return label
    if (truth := TRUTHS.get(label.strip().lower())) is not None:
        return truth
    if (reading := read_cell(label)) is None:
        return None
    is_other = reading.usual is None or (takes_other and reading.other is not None)
    value = reading.other if is_other else reading.usual
    if reading.kind != "numeric":
        return (reading.kind, value) if takes_other or reading.other in (None, value) else None
    is_exact = value is not None and abs(value) < 2**53 and "bound" not in reading.signs
    return value if is_exact else None


def _is_letter(label: Label) -> bool:
    return isinstance(label, str) and len(label.strip()) == 1 and label.strip().isalpha()


def _unit(label: Label) -> str:
    reading = read_cell(label) if isinstance(label, str) else None
    return reading.unit if reading is not None and reading.kind == "numeric" else ""


def natural_order(label: Label) -> tuple[Any, ...]:
    """A sort key that puts <0 before 0-4, 5-9 before 10-14, and x2 before x10."""
    if not isinstance(label, str):
        return 0, label, 1, [], ""
    parts = _DIGITS.split(label.strip().casefold())
    words = [int(part) if place % 2 else part for place, part in enumerate(parts)]
    if number := _LEADING_NUMBER.match(label.strip()):
        side = 1 if not number[1] else 0 if number[1] in "<≤" else 2
        return 0, float(number[2]), side, words, label
    return 1, 0, 0, words, label
