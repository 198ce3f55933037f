"""Checking column names, and listing them in messages."""

from collections import Counter
from collections.abc import Collection, Mapping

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


def listed(names: Collection[str], most: int = 5) -> str:
    """The first few names, quoted. A mapping gives each a detail, in brackets."""
    details = names if isinstance(names, Mapping) else {}
    parts = [
        repr(name[:60]) + (f" ({details[name]})" if details.get(name) else "")
        for name in list(names)[:most]
    ]
    return ", ".join(parts) + (f" and {len(names) - most:,} more" if len(names) > most else "")
