"""The rows behind the figures that the model does not hold: all of them, or a bounded sample."""

from dataclasses import dataclass
from functools import partial
from operator import add

import pandas as pd

from roughbayes.columns.column import Schema
from roughbayes.errors import TableError
from roughbayes.reading.source import Source
from roughbayes.system.ordering import code_chunk, code_values
from roughbayes.system.sample import Values, draw_sample, read_values
from roughbayes.system.system import OrderedSystem, Scheme


@dataclass(frozen=True, eq=False)
class Sample:
    values: Values
    system: OrderedSystem
    n_table_rows: int
    """How many of the table's rows have a decision."""

    @property
    def is_whole(self) -> bool:
        return len(self.system) == self.n_table_rows


def take_sample(scheme: Scheme, source: Source) -> Sample:
    """Every class at one rate, so that shares in the sample are shares in the table."""
    n_rows = source.fold(partial(_count_rows, scheme), add)
    if not n_rows:
        raise TableError(f"No row of the table has a known {scheme.decision.name!r}.")
    columns = scheme.columns
    values, _ = draw_sample(
        source, Schema(columns, scheme.decision.column, n_rows, {}, None, {}, ())
    )
    return Sample(values, code_values(scheme, values), n_rows)


def _count_rows(scheme: Scheme, chunk: pd.DataFrame) -> int:
    code_chunk(scheme, chunk.iloc[:0])  # names a missing column
    return len(read_values([], scheme.decision.column, chunk)[0].decision)
