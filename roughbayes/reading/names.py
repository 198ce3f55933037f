"""Checking column names, and listing them in messages."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

from roughbayes.errors import LimitError, TableError

MAX_COLUMNS = 50_000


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
    meant = {_bare(name): name for name in missing}
    n_given, n_meant = Counter(map(_bare, strangers)), Counter(map(_bare, missing))
    return {n: meant[_bare(n)] for n in strangers if n_given[_bare(n)] == n_meant[_bare(n)] == 1}


@lru_cache(2**16)
def words_of(name: str) -> str:
    """`CustomerID` and `customer_id` as `customer id`."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _bare(name: str) -> str:
    return name.casefold().replace("_", "").replace(" ", "")


def listed(names: Collection[str], most: int = 5) -> str:
    """The first few names, quoted. A mapping gives each a detail, in brackets."""
    details = names if isinstance(names, Mapping) else {}
    parts = [
        repr(name[:60]) + (f" ({details[name]})" if details.get(name) else "")
        for name in list(names)[:most]
    ]
    return ", ".join(parts) + (f" and {len(names) - most:,} more" if len(names) > most else "")
