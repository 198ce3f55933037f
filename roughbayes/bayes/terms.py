"""A term: a small grid over some attributes, whose cells are counted by decision class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.rules.rule import Condition
from roughbayes.system.system import Scheme

TermKind = Literal["attribute", "smooth", "trend", "pair", "joint", "rule", "arc"]
OUTSIDE = -1


@dataclass(frozen=True)
class Term:
    """A row is in one cell, or in none: where an attribute is unknown, or a rule does not fire."""

    kind: TermKind
    positions: tuple[int, ...]
    groups: tuple[tuple[int, ...], ...]
    """For each of its attributes, each level's place along that axis of the grid, or `OUTSIDE`."""
    slopes: tuple[float, ...] = ()
    """A trend: for each decision class, its evidence for each standard deviation of rank."""

    @classmethod
    def on_levels(cls, kind: TermKind, scheme: Scheme, *positions: int) -> "Term":
        groups = tuple(tuple(range(scheme.attributes[at].n_levels)) for at in positions)
        return cls(kind, positions, groups)

    @classmethod
    def on_conditions(cls, conditions: Sequence[Condition]) -> "Term":
        """A grid of one cell."""
        ordered = sorted(conditions, key=lambda condition: condition.position)
        groups = tuple(tuple(np.where(c.accepts[:-1], 0, OUTSIDE).tolist()) for c in ordered)
        return cls("rule", tuple(condition.position for condition in ordered), groups)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(max(groups) + 1 for groups in self.groups)

    @cached_property
    def n_cells(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def offsets(self) -> tuple[Ints, ...]:
        """For each attribute and code, its part of the cell's number; `n_cells` if in no cell."""
        dtype = np.min_scalar_type(self.n_cells * len(self.positions))
        parts = []
        for axis, groups in enumerate(self.groups):
            places = np.array([*groups, OUTSIDE])
            stride = math.prod(self.shape[axis + 1 :])
            parts.append(np.where(places < 0, self.n_cells, places * stride).astype(dtype))
        return tuple(parts)

    @cached_property
    def padded_shape(self) -> tuple[int, ...]:
        """The grid with one more place along each axis, for unknown. A rule fires or does not."""
        return (2,) if self.kind == "rule" else tuple(size + 1 for size in self.shape)

    @cached_property
    def inside(self) -> Ints:
        """Where each cell lies in the padded grid."""
        numbers = np.arange(math.prod(self.padded_shape)).reshape(self.padded_shape)
        return numbers[(slice(-1),) * numbers.ndim].ravel()

    @cached_property
    def unpadded(self) -> Ints:
        """For each place in the padded grid, its cell; `n_cells` for the padding."""
        cells = np.full(math.prod(self.padded_shape), self.n_cells)
        cells[self.inside] = np.arange(self.n_cells)
        return cells

    @cached_property
    def first_cell(self) -> list[tuple[int, ...]]:
        return self.levels(0)

    def levels(self, cell: int) -> list[tuple[int, ...]]:
        """For each attribute, the levels that lie in a cell."""
        places = np.unravel_index(cell, self.shape)
        return [
            tuple(level for level, group in enumerate(groups) if group == place)
            for groups, place in zip(self.groups, places, strict=True)
        ]

    def describe(self, scheme: Scheme, cell: int) -> str:
        parts = zip(self.positions, self.levels(cell), strict=True)
        return " AND ".join(scheme.attributes[at].describe(levels) for at, levels in parts)
