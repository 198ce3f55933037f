"""A column with its named classes: the step from values to small integer codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.choices import Preference
from roughbayes.columns.column import Column, Label
from roughbayes.grouping.naming import USUAL_NAMES, Span, range_text

BLANK_LABEL = "blank"
_MOST_CUTS_TO_COMPARE = 48  # past this, a binary search beats a comparison with each cut


@dataclass(frozen=True)
class Attribute:
    """Codes are 0 to `n_classes` − 1, lowest first; then blank, if it is a level; then unknown."""

    column: Column
    labels: tuple[str, ...]
    cuts: tuple[float, ...] = ()
    """Measured columns: a value's class is the number of cuts that it reaches (value ≥ cut)."""
    members: tuple[int, ...] = ()
    """Other columns: the class of each of `column.levels`."""
    blank_is_level: bool = False
    preference: Preference = "gain"
    is_pooled: bool = False
    """Whether the last class takes the rare levels, and so every level that is not listed."""
    spans: tuple[Span, ...] = ()
    """Whole numbers, or few values: the least and greatest value that each class can hold."""
    is_complete: bool = False
    """Whether training showed that a column of levels has no blank."""

    def __post_init__(self) -> None:
        if self.column.is_measured:
            rising = all(low < high for low, high in pairwise(self.cuts))
            sound = rising and len(self.labels) == len(self.cuts) + 1
            sound = sound and len(self.spans) in (0, len(self.labels))
        else:
            each_level = len(self.members) == len(self.column.levels)
            pool = [len(self.labels) - 1] * self.is_pooled
            sound = each_level and {*self.members, *pool} == set(range(len(self.labels)))
        if not sound or not self.labels:
            raise ValueError(f"the classes of {self.name!r} do not match its cuts or levels")

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_ordered(self) -> bool:
        return self.column.kind != "nominal"

    @property
    def n_classes(self) -> int:
        return len(self.labels)

    @property
    def n_levels(self) -> int:
        """How many codes carry information."""
        return len(self.labels) + self.blank_is_level

    @property
    def unknown(self) -> int:
        """The last code: a missing column, an unpooled new level, or a blank that is no level."""
        return self.n_levels

    @cached_property
    def level_names(self) -> tuple[str, ...]:
        if not self.blank_is_level:
            return self.labels
        return (*self.labels, BLANK_LABEL if BLANK_LABEL not in self.labels else "(empty cell)")

    @cached_property
    def outcomes(self) -> tuple[Label, ...]:
        """The classes as predictions: the user's own labels and types, unless they were grouped."""
        levels = self.column.levels
        return levels if tuple(map(str, levels)) == self.labels else self.labels

    @cached_property
    def code_of_level(self) -> Ints:
        # NEW_LEVEL and BLANK are -2 and -1, so they index the last two.
        new = self.n_classes - 1 if self.is_pooled else self.unknown
        codes = [*self.members, new, self.n_classes]
        return np.array(codes, np.min_scalar_type(self.unknown))

    @cached_property
    def code_of_name(self) -> dict[str, int]:
        """Class names that a user may give in place of a value. A raw value always wins."""
        raw = {str(level).casefold() for level in self.column.levels}
        names = [
            (name, code)
            for code, name in enumerate(self.level_names)
            if name.casefold() not in raw and not (self.column.is_measured and _is_number(name))
        ]
        return {name.lower(): code for name, code in names} | dict(names)

    def encode(self, values: Array) -> Ints:
        """Codes for what `Column.read` returned."""
        if not self.column.is_measured:
            return self.code_of_level.take(values)
        codes = self._count_cuts_reached(np.ascontiguousarray(values))
        blank = np.isnan(values)
        if blank.any():
            codes[blank] = self.n_classes
        return codes

    def _count_cuts_reached(self, values: Floats) -> Ints:
        dtype = np.min_scalar_type(self.unknown)
        if len(self.cuts) > _MOST_CUTS_TO_COMPARE or len(values) < 1000:
            return np.array(self.cuts).searchsorted(values, "right").astype(dtype)
        codes = np.zeros(len(values), dtype)
        for cut in self.cuts:
            codes += (values >= cut).view(np.uint8)
        return codes

    def bounds(self, first: int, last: int) -> str:
        """A run of a measured column's classes in its own units, such as `3 to < 5`."""
        return range_text(self.column, self.cuts, first, last, self.spans)

    def describe(self, levels: Sequence[int], most: int | None = None) -> str:
        """`name is …` for some codes in rising order, with the real range of a measured column.

        A list of more than `most` levels is cut short.
        """
        classes = [level for level in levels if level < self.n_classes]
        parts = [self.level_names[level] for level in levels]
        is_run = bool(classes) and classes[-1] - classes[0] == len(classes) - 1
        if self.is_ordered and is_run:
            parts[: len(classes)] = [self._describe_run(classes[0], classes[-1])]
        verb = " is"
        if others := self._shorter_complement(levels):
            verb, parts = " is not", others
        elif self.spans and parts[0].startswith(("<", "≥")):
            verb = ""
        if most is not None and len(parts) > most:
            parts[most - 1 :] = [f"{len(parts) - most + 1:,} more"]
        return f"{self.name}{verb} {' or '.join(parts)}"

    def _shorter_complement(self, levels: Sequence[int]) -> list[str]:
        """The other levels, if they are fewer and shorter, and "not these" means the same rows."""
        if self.is_ordered or not self.is_complete or 2 * len(levels) <= self.n_classes:
            return []
        others = [self.labels[code] for code in sorted({*range(self.n_classes)} - {*levels})]
        leaves_pool_out = self.is_pooled and self.n_classes - 1 not in levels
        is_shorter = len(f"not {others}") < len(str([self.labels[code] for code in levels]))
        return others if is_shorter and not leaves_pool_out else []

    def _describe_run(self, first: int, last: int) -> str:
        names = self.labels[first]
        if last > first:
            names += f" {'or' if last == first + 1 else 'to'} {self.labels[last]}"
        if not self.column.is_measured:
            return names
        bounds = self.bounds(first, last)
        is_named = self.labels[first] != self.bounds(first, first)
        return f"{names} ({bounds})" if is_named and not self._is_plain(first, last) else bounds

    def _is_plain(self, first: int, last: int) -> bool:
        """Whether a run is one value, or all but the least: an adjective would add nothing."""
        if not self.spans or not USUAL_NAMES.issuperset(self.labels):
            return False
        if (first, last) == (1, self.n_classes - 1):
            first = last = 0
        return self.spans[first][0] == self.spans[last][1]


def _is_number(text: str) -> bool:
    return text.lstrip("+-").replace(".", "", 1).isdigit()
