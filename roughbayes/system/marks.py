"""Which marker each blank cell was written with, for tables that have several kinds of blank."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints, Mask
from roughbayes.columns.column import Column
from roughbayes.columns.levels import factorize, labels_of
from roughbayes.columns.table import ParsedTable
from roughbayes.notices import Notice
from roughbayes.system.sample import read_values
from roughbayes.system.system import OrderedSystem, Scheme


def find_marks(scheme: Scheme, table: ParsedTable, markers: list[str]) -> Ints:
    """Shape (attributes, rows that have a decision): each cell's marker, from 1; 0 for none."""
    marks = table.raw.fold(partial(_marks, scheme.columns, markers), list.__add__)
    decided = table.fold(partial(_have_decisions, scheme.decision.column), list.__add__)
    return np.concatenate(marks, axis=1).compress(np.concatenate(decided), axis=1)


def on_missing_markers(system: OrderedSystem) -> Iterator[Notice]:
    """A frame may have lost its markers when it was read, and their cells would then be misread."""
    if system.marks is None or not system.attributes:
        return
    is_blank = system.codes >= np.array([one.n_classes for one in system.attributes])[:, None]
    if (is_blank & (system.marks == 0)).any():
        for number, marker in enumerate(system.settings.markers, 1):
            if marker != "?" and not (system.marks == number).any():
                text = (
                    f"No cell is marked {marker!r}, and some blanks have no marker. If the file "
                    "has it, give the file's path or open_table(path), not a frame read from it."
                )
                yield Notice(text, "marker not found", marker=marker)


def _marks(columns: tuple[Column, ...], markers: list[str], cells: pd.DataFrame) -> list[Ints]:
    numbers = {marker.strip(): number for number, marker in enumerate(markers, 1)}
    marks = np.zeros((len(columns), len(cells)), np.min_scalar_type(len(markers)))
    for own, column in zip(marks, columns, strict=True):
        codes, distinct = factorize(cells[column.source])
        pairs = zip(distinct.tolist(), labels_of(distinct), strict=True)
        found = [
            numbers.get(str(cell if label is None else label).strip(), 0) for cell, label in pairs
        ]
        own[:] = np.array([*found, 0]).take(codes)
    return [marks]


def _have_decisions(decision: Column, chunk: pd.DataFrame) -> list[Mask]:
    numbered = chunk.reset_index(drop=True)
    return [numbered.index.isin(read_values([], decision, numbered)[1].index)]
