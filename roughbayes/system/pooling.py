"""The classes of a text column: its levels, merged, joined by proximity, or pooled."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roughbayes.arrays import Array
from roughbayes.columns.column import BLANK, NEW_LEVEL, Column
from roughbayes.columns.levels import TRUTHS
from roughbayes.errors import SpecError
from roughbayes.grouping.alpha import alpha_classes
from roughbayes.grouping.auto import alpha_of
from roughbayes.grouping.linkage import link
from roughbayes.grouping.proximity import distance_matrix, is_users_own
from roughbayes.spec import ColumnSpec
from roughbayes.system.attribute import Attribute

POOLED = "(rare levels)"
FEWEST_ROWS = 5
_POOL_ABOVE = 50
_MOST_KEPT = 10_000
_RARE_SHARE = 1 / 40
_NAMES_NOBODY = re.compile(r".{1,2}|[<>≤≥=]*\d{1,3}([-–.,]\d{1,3}|\+)?")


def class_of_each_level(column: Column, spec: ColumnSpec, counts: Sequence[int]) -> list[str]:
    names = list(map(str, column.levels))
    if spec.merge:
        return _merged(column, spec.merge, names)
    if not is_users_own(spec.proximity):
        return names
    distances = distance_matrix(column, spec.proximity, column.levels)
    if spec.grouping in ("complete", "average"):
        classes = link(distances, np.array(counts), spec)
    else:
        classes = alpha_classes(distances, alpha_of(spec))
    members: dict[int, list[str]] = {}
    for name, number in zip(names, classes, strict=True):
        members.setdefault(number, []).append(name)
    return [" / ".join(members[number]) for number in classes]


def _merged(column: Column, merge: dict[str, tuple[str, ...]], names: list[str]) -> list[str]:
    """A listed level that this table lacks is passed over: a spec serves many tables."""
    taken: dict[int, str] = {}
    for broad, narrow in merge.items():
        for level in narrow:
            position = int(column.read_one(level))
            if position >= 0 and taken.setdefault(position, broad) != broad:
                raise SpecError(f"Column {column.name!r} merges {level!r} into two levels.")
    return [taken.get(position, name) for position, name in enumerate(names)]


def pool_rare(
    classes: list[str], level_counts: Sequence[int], n_rows: int, hides: bool
) -> list[str]:
    """Among many classes, those with too few rows to learn from become one.

    With `hides`, so does a rare one among few, since a model is passed on and it may name someone.
    A table of up to 40 rows has none that is rare. A letter or two names nobody, and nor does
    a range such as 20-29.
    """
    if len(classes) <= _POOL_ABOVE and not (hides and min(level_counts) < FEWEST_ROWS):
        return classes
    names, members = np.unique(np.array(classes, object), return_inverse=True)
    counts = np.bincount(members, level_counts)
    if len(names) > _POOL_ABOVE:
        commonest = np.argsort(-counts, kind="stable")[:_MOST_KEPT]
        kept = set(names[commonest[counts[commonest] >= FEWEST_ROWS]])
    else:
        is_common = counts >= min(FEWEST_ROWS, _RARE_SHARE * n_rows) if hides else counts >= 0
        kept = {
            *names[is_common],
            *(n for n in names if _NAMES_NOBODY.fullmatch(n) or n.lower() in TRUTHS),
        }
    if len(kept) + (not hides) >= len(names):
        return classes
    return [name if name in kept else POOLED for name in classes]


def without_pooled_levels(attribute: Attribute) -> Attribute:
    """A rare level may name someone. Once it is forgotten, it is pooled as any new level is."""
    if not attribute.is_pooled:
        return attribute
    pairs = zip(attribute.column.levels, attribute.members, strict=True)
    kept = [(level, code) for level, code in pairs if code != attribute.n_classes - 1]
    column = replace(attribute.column, levels=tuple(level for level, _ in kept))
    return replace(attribute, column=column, members=tuple(code for _, code in kept))


def among_kept_levels(attribute: Attribute, values: Array) -> Array:
    """Its values, as the column reads them once the pooled levels are forgotten."""
    if not attribute.is_pooled:
        return values
    is_kept = np.array(attribute.members) != attribute.n_classes - 1
    places = np.r_[np.where(is_kept, is_kept.cumsum() - 1, NEW_LEVEL), NEW_LEVEL, BLANK]
    return places.astype(values.dtype).take(values)
