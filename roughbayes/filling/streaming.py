"""A file of any length, filled a chunk at a time."""

import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Self

import pandas as pd

from roughbayes.columns.table import ParsedTable
from roughbayes.filling.plan import FillPlan, Patch
from roughbayes.reading.raw import RawTable
from roughbayes.reading.source import WEIGHT, ahead


class FilledChunks:
    """Go through `chunks`, and then `cells`, which wait on disk so that memory stays flat."""

    def __init__(self, plan: FillPlan, table: ParsedTable, *, keeps_cells: bool) -> None:
        self._plan, self._table, self._keeps_cells = plan, table, keeps_cells
        self._n_kept = 0

    def __enter__(self) -> Self:
        self._kept = TemporaryFile()
        return self

    def __exit__(self, *_: object) -> None:
        self._kept.close()

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The file's cells as they are written, with the blanks filled."""
        assert isinstance(self._table.raw, RawTable)
        for filled, patches in ahead(self._fill, self._table.raw.chunks()):
            if self._keeps_cells:
                pickle.dump((filled.index + 1, patches), self._kept)
                self._n_kept += 1
            yield filled

    def cells(self) -> Iterator[pd.DataFrame]:
        """Rows are numbered from 1."""
        self._kept.seek(0)
        return (self._plan.cells(*pickle.load(self._kept)) for _ in range(self._n_kept))

    def _fill(self, chunk: pd.DataFrame) -> tuple[pd.DataFrame, list[Patch]]:
        written = chunk.drop(columns=WEIGHT, errors="ignore")
        patches = self._plan.patches(written, self._table.values(chunk))
        return self._plan.patched(written, patches), patches
