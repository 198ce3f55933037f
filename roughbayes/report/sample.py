"""The rows behind the figures that the model does not hold: all of them, or a bounded sample."""

from dataclasses import dataclass
from functools import partial
from operator import add

import pandas as pd

from roughbayes.classes.ordering import code_chunk, code_values
from roughbayes.classes.sample import Values, draw_sample
from roughbayes.classes.system import OrderedSystem, Scheme
from roughbayes.errors import TableError
from roughbayes.tables.column import Schema
from roughbayes.tables.source import Source


@dataclass(frozen=True, eq=False)
class Sample:
    values: Values
    system: OrderedSystem
    is_whole: bool
    """Whether it is every row of the table that has a decision."""
    n_table_rows: int


def take_sample(scheme: Scheme, source: Source) -> Sample:
    """Every class at one rate, so that shares in the sample are shares in the table."""
    n_rows = source.fold(partial(_count_rows, scheme), add)
    columns = tuple(attribute.column for attribute in scheme.attributes)
    schema = Schema(columns, scheme.decision.column, max(n_rows, 1), {}, None, {}, ())
    values, rates = draw_sample(source, schema)
    if not len(values.decision):
        raise TableError(f"No row of the table has one of the model's {scheme.decision.name!r}.")
    return Sample(values, code_values(scheme, values), bool(rates.min() >= 1), n_rows)


def _count_rows(scheme: Scheme, chunk: pd.DataFrame) -> int:
    code_chunk(scheme, chunk.iloc[:0])  # names a missing column
    return len(chunk)
