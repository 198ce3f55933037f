"""Naming columns, matching their names, and listing them in messages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

import pandas as pd

from roughbayes.errors import LimitError, TableError, suggest

MAX_COLUMNS = 50_000

_UNNAMED = re.compile(r"column \d+")


def column_names(header: Sequence[str]) -> list[str]:
    """A distinct name for each cell of a header.

    >>> column_names(["net  kg ", "", "Other", "Other"])
    ['net kg', 'column 2', 'Other', 'Other (2)']
    """
    check_width(len(header))
    wanted = [
        " ".join(unicodedata.normalize("NFC", cell).split()) or f"column {number}"
        for number, cell in enumerate(header, 1)
    ]
    names, taken, n_seen = [], set(wanted), Counter[str]()
    for name in wanted:
        n_seen[name] += 1
        while n_seen[name] > 1 and f"{name} ({n_seen[name]})" in taken:
            n_seen[name] += 1
        names.append(name if n_seen[name] == 1 else f"{name} ({n_seen[name]})")
    return names


def changed_headings(names: Iterable[str], header: Iterable[str]) -> dict[str, str]:
    """Name → its header cell, for the names that differ from theirs only in spacing or accents."""
    pairs = zip(names, header, strict=False)
    return {name: cell for name, cell in pairs if cell != name and column_names([cell]) == [name]}


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def pick_name(lack: str, wanted: str | int, names: Sequence[str]) -> str:
    """One of `names`, given by name or by its number from 1. `lack` begins the error."""
    if isinstance(wanted, str) and wanted in names:
        return wanted
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise TableError(f"{lack} {wanted!r}. {suggest(wanted, names)}")


def with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with distinct names that are text. The caller's frame is not changed."""
    names = frame.columns.tolist()
    if set(map(type, names)) - {str}:
        names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in names]
        frame = frame.copy(deep=False)
        frame.columns = names
    check_names(names)
    return frame


def check_names(names: Collection[str]) -> None:
    check_width(len(names))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise TableError(f"More than one column is named {listed(repeated)}.")


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise LimitError(f"The table has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def respelt_names(names: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """Name → the missing wanted name that it alone spells, but for case, spaces and underscores."""
    given, known = set(names), set(wanted)
    strangers = [name for name in names if name not in known]
    missing = [name for name in wanted if name not in given]
    meant = {bare_name(name): name for name in missing}
    n_given, n_meant = Counter(map(bare_name, strangers)), Counter(map(bare_name, missing))
    return {
        n: meant[bare_name(n)]
        for n in strangers
        if n_given[bare_name(n)] == n_meant[bare_name(n)] == 1
    }


@lru_cache(2**16)
def words_of(name: str) -> str:
    """`CustomerID` and `customer_id` as `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def bare_name(name: str) -> str:
    return name.casefold().replace("_", "").replace(" ", "")


def listed(names: Collection[str], most: int = 5) -> str:
    """The first few names, quoted. A mapping gives each a detail, in brackets."""
    details = names if isinstance(names, Mapping) else {}
    parts = [
        repr(name[:60]) + (f" ({details[name]})" if details.get(name) else "")
        for name in list(names)[:most]
    ]
    return ", ".join(parts) + (f" and {len(names) - most:,} more" if len(names) > most else "")
