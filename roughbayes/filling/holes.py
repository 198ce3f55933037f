"""Which cells of a table are blank, and how each column writes the cells that are not."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Mask
from roughbayes.columns.cells import Cells
from roughbayes.columns.column import BLANK, Column
from roughbayes.columns.format import measure_of
from roughbayes.columns.levels import factorize
from roughbayes.system.system import Scheme

type ParseChunk = Callable[[pd.DataFrame], pd.DataFrame]
"""From a chunk as it is written to the chunk that the columns read."""

_EXAMPLES = 200


def blank_cells(column: Column, written: pd.Series, values: Array) -> Mask:
    """A cell that says something is not blank, even if it gives no value, such as `see note`."""
    if not column.is_measured:
        return values == BLANK
    blank = np.isnan(values)
    if blank.any():
        some = written.iloc[np.flatnonzero(blank)]
        if measure_of(some.dtype):
            blank[blank] = np.isnan(column.format.parse(some))
        else:
            blank[blank] = Cells(some, column.format.blanks).are("blank")
    return blank


@dataclass(frozen=True)
class Holes:
    """By the name of each column. Those of a table's chunks add."""

    blanks: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)
    """The cells that are not blank, and give no value."""
    examples: dict[str, list[Any]] = field(default_factory=dict)
    """Some cells of a measured column."""
    spellings: dict[str, Counter[tuple[int, Any]]] = field(default_factory=dict)
    """How often each level's position is written as each cell."""

    @classmethod
    def of(cls, scheme: Scheme, parse: ParseChunk, chunk: pd.DataFrame) -> Holes:
        holes, parsed = cls(), parse(chunk)
        for column in (column for column in scheme.columns if not column.part):
            name = column.name
            cells, values = chunk[name], column.read(parsed[name])
            holes.blanks[name] = int(blank_cells(column, cells, values).sum())
            if column.is_measured:
                holes.unread[name] = int(np.isnan(values).sum()) - holes.blanks[name]
                rows = np.flatnonzero(np.isfinite(values))[:_EXAMPLES]
                holes.examples[name] = cells.iloc[rows].tolist()
            else:
                holes.spellings[name] = _spellings(cells, values)
        for name, _ in scheme.set_aside:
            cells = chunk[name]
            is_text = pd.api.types.is_string_dtype(cells.dropna().iloc[:_EXAMPLES])
            holes.blanks[name] = int((cells.isna() | (is_text and cells.isin(["", "?"]))).sum())
        return holes

    def __add__(self, later: Holes) -> Holes:
        return Holes(
            self.blanks + later.blanks,
            self.unread + later.unread,
            {name: (own + later.examples[name])[:_EXAMPLES] for name, own in self.examples.items()},
            {name: own + later.spellings[name] for name, own in self.spellings.items()},
        )

    def cells_of(self, column: Column) -> Sequence[Any]:
        """A measured column's examples; or each level in its commonest spelling."""
        if column.is_measured:
            return self.examples[column.name]
        counts = self.spellings[column.name]
        usual = dict(sorted(counts, key=lambda pair: (counts[pair], repr(pair))))
        return [usual.get(at, level) for at, level in enumerate(column.levels)]


def _spellings(cells: pd.Series, levels: Array) -> Counter[tuple[int, Any]]:
    rows = np.flatnonzero(levels >= 0)
    _, first, counts = np.unique(factorize(cells)[0][rows], return_index=True, return_counts=True)
    pairs = zip(levels[rows[first]].tolist(), cells.iloc[rows[first]].tolist(), strict=True)
    return Counter(dict(zip(pairs, counts.tolist(), strict=True)))
