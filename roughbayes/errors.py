"""The one family of errors that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class RoughBayesError(ValueError):
    """Something is wrong with the input. The message is one line, written for the user.

    >>> import roughbayes as rb
    >>> try:
    ...     rb.fit({"x": [1, 2], "y": ["a", "b"]}, "y", task="guess")
    ... except rb.RoughBayesError as error:
    ...     print(str(error)[:23])
    task cannot be 'guess'.
    """


class TableError(RoughBayesError):
    """A table, a column or a cell cannot be used."""


class SpecError(RoughBayesError):
    """A spec, keyword or flag is not valid."""


class ModelFileError(RoughBayesError):
    """A model file is damaged, or newer than this version."""


class LimitError(RoughBayesError):
    """The job is past one of the stated limits."""


class OutputError(RoughBayesError):
    """A result cannot be written."""


def check_count(name: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse an argument that is not a whole number within its bounds."""
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is None or whole < least or (most is not None and whole > most):
        bounds = f"of {least} or more" if most is None else f"from {least} to {most:,}"
        raise SpecError(f"{name} must be a whole number {bounds}, not {value!r}.")


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of a message about a mistyped name: its near match, or else the choices."""
    names = list(known)
    near = near_match(name, names)
    if near is not None:
        return f"Did you mean {near!r}?"
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return f"Choose from {', '.join(map(repr, names[:8]))}{more}."


def near_match(name: object, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(str(name).strip().casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None
