"""What each blank cell means: a lost value, any value, or a value of its own."""

from collections.abc import Mapping

import numpy as np

from roughbayes.arrays import Ints, Mask
from roughbayes.choices import BlankMeaning
from roughbayes.errors import SpecError
from roughbayes.rough.partition import Names
from roughbayes.rough.relation import ANY, FIRST, LOST
from roughbayes.spec import load_settings
from roughbayes.system.system import OrderedSystem

type Incomplete = BlankMeaning | Mapping[str, BlankMeaning] | None
"""What a blank means, or what each marker does. None follows the system's own setting."""

_SENTENCES = {
    "any": "stands for any value, so it tells no rows apart",
    "lost": "is a lost value, which matches nothing",
    "value": "is one more value, equal only to another such blank",
}


def levels_of(
    system: OrderedSystem,
    positions: list[int],
    values: list[Ints],
    incomplete: Incomplete,
    *,
    in_cones: bool = False,
) -> Ints:
    """The levels of a `Relation`, from each attribute's `values`, which are numbered from 0.

    In dominance cones a blank is lost unless it is said to be any value.
    """
    plain, markers = _meanings(system, incomplete)
    top = FIRST + max((int(own.max(initial=0)) for own in values), default=0) + 1
    levels = np.empty((len(positions), len(system)), np.min_scalar_type(top))
    for own, at, numbered in zip(levels, positions, values, strict=True):
        np.add(numbered, FIRST, out=own, dtype=own.dtype, casting="unsafe")
        attribute, codes = system.attributes[at], system.codes[at]
        if not markers and codes.max(initial=0) < attribute.n_classes:
            continue
        as_value = LOST if in_cones else int(own.max()) + 1
        level = {"lost": LOST, "any": ANY, "value": as_value, None: LOST if in_cones else ANY}
        own[codes >= attribute.n_classes] = level[plain]
        for marker, meaning in markers:
            own[_marked(system, at, marker)] = level[meaning]
    return levels


def blanks_sentence(
    system: OrderedSystem, attributes: Names = None, *, in_cones: bool = False
) -> str:
    """What a blank means to the rough sets or, `in_cones`, to dominance; empty if there is none.

    >>> import pandas as pd, roughbayes as rb
    >>> table = pd.DataFrame({"fever": ["high", None, "low", "low"], "flu": list("yynn")})
    >>> blanks_sentence(rb.ordered_system(table, "flu", incomplete="lost"))
    'A blank is a lost value, which matches nothing.'
    """
    plain, markers = _meanings(system, None)
    words = _SENTENCES | ({"value": _SENTENCES["lost"]} if in_cones else {})
    found, has_plain = set(), False
    for at in system.scheme.positions(attributes):
        is_plain = system.codes[at] >= system.attributes[at].n_classes
        for marker, _ in markers:
            if (is_marked := _marked(system, at, marker)).any():
                found.add(marker)
                is_plain &= ~is_marked
        has_plain |= bool(is_plain.any())
    said = [f"A cell marked {own!r} {words[meaning]}." for own, meaning in markers if own in found]
    plain = plain or ("lost" if in_cones else "any")
    return " ".join(said + [f"{'Any other' if said else 'A'} blank {words[plain]}."] * has_plain)


def _meanings(
    system: OrderedSystem, incomplete: Incomplete
) -> tuple[BlankMeaning | None, list[tuple[str, BlankMeaning]]]:
    """What a blank with no listed marker means, and what each marker does."""
    settings = system.settings if incomplete is None else load_settings(incomplete=incomplete)
    if not isinstance(meanings := settings.incomplete, dict):
        return meanings, []
    # A frame keeps no trace of the `?` that its blanks were read from.
    plain = meanings.get("", meanings.get("?"))
    for marker in settings.markers:
        if marker not in system.settings.markers and meanings[marker] != (plain or "any"):
            _check_still_marked(system, marker)
    return plain, [(marker, meanings[marker]) for marker in settings.markers]


def _marked(system: OrderedSystem, at: int, marker: str) -> Mask:
    """A marker that the system was not told of may have become a level."""
    kept, labels = system.settings.markers, system.attributes[at].labels
    if marker in kept and system.marks is not None:
        return np.equal(system.marks[at], kept.index(marker) + 1)
    return np.equal(system.codes[at], labels.index(marker) if marker in labels else -1)


def _check_still_marked(system: OrderedSystem, marker: str) -> None:
    formats = (column.format for column in system.scheme.columns)
    if any(own.strays_are_blank or marker in own.blanks for own in formats):
        raise SpecError(
            f"This system was made with {marker!r} as a blank like any other. "
            "Give incomplete to ordered_system, so that it keeps the markers apart."
        )
