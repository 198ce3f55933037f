"""What the table itself says: counts of every class of every attribute, and a bounded sample."""

from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.column import Schema
from roughbayes.errors import TableError
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.system.ordering import code_chunk, code_values
from roughbayes.system.sample import draw_sample
from roughbayes.system.system import OrderedSystem, Scheme

MOST_SAMPLED_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class TableCounts:
    """Each array's last axis has the rows of each decision class; or, for a number, the rows, the
    sum of its distances above its least training value, and the sum of their squares."""

    n_rows: int
    """The rows that have a decision, whatever their weights."""
    totals: Floats
    """The rows of each decision class, for a number too."""
    overall: Floats
    by_code: tuple[Floats, ...]
    """For each attribute, a line for each of its codes, of which unknown is the last."""

    def means(self, scheme: Scheme) -> Floats:
        """The share of each decision class; or, alone, the number's mean."""
        if scheme.is_number:
            return scheme.decision.column.low + self.overall[1:2] / self.overall[0]
        return self.totals / self.totals.sum()

    def __add__(self, other: TableCounts) -> TableCounts:
        by_code = tuple(map(np.add, self.by_code, other.by_code, strict=True))
        totals, overall = self.totals + other.totals, self.overall + other.overall
        return TableCounts(self.n_rows + other.n_rows, totals, overall, by_code)


def count_table(scheme: Scheme, source: Source) -> TableCounts:
    counted = source.fold(partial(_count_chunk, scheme), add)
    if not counted.totals.any():
        raise TableError(f"No row of the table has a known {scheme.decision.name!r}.")
    return counted


def _count_chunk(scheme: Scheme, chunk: pd.DataFrame) -> TableCounts:
    system = code_chunk(scheme, chunk)
    powers: list[Floats] = []
    if scheme.is_number and system.numbers is not None:
        distances = system.numbers - scheme.decision.column.low
        weights = system.row_weights
        powers = [weights, weights * distances, weights * distances**2]

    def sums(codes: Ints, n_codes: int) -> Floats:
        if not powers:
            return system.count(codes, n_codes)
        return np.transpose([np.bincount(codes, power, n_codes) for power in powers])

    by_code = map(
        sums, system.codes, (attribute.unknown + 1 for attribute in scheme.attributes), strict=True
    )
    overall = sums(np.zeros(len(system), np.intp), 1)[0]
    return TableCounts(len(system), system.count()[0], overall, tuple(by_code))


def take_sample(model: Model, source: Source, n_rows: int) -> OrderedSystem:
    """Every class at one rate, so that shares in the sample are shares in the table."""
    scheme = model.scheme
    schema = Schema(
        scheme.columns, scheme.decision.column, n_rows, {}, None, {}, (), scheme.weights
    )
    values, _ = draw_sample(source, schema, MOST_SAMPLED_ROWS)
    return replace(
        code_values(scheme, values), values=tuple(values.columns), settings=model.settings
    )
