"""`fill`: each blank cell of a table, predicted from the rest of its row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from roughbayes.columns.frames import is_dask_frame
from roughbayes.columns.opening import as_frame, to_learn_from
from roughbayes.filling.holes import ParseChunk
from roughbayes.filling.plan import FillPlan, Patch
from roughbayes.reading.source import in_threads, split_rows
from roughbayes.spec import Spec, load_settings


@dataclass(frozen=True, eq=False, repr=False)
class Filled:
    """What `fill` returns. For a Dask frame, `table` and `cells` are lazy Dask frames."""

    table: Any
    """The table as it came, with only its blanks changed."""
    quality: pd.DataFrame
    """By column: the cells `filled`; the `measure` of error; that `error` on known cells that were
    left out; the `baseline_error` of the mean or mode; and the `ratio` of the two."""
    notices: tuple[str, ...]
    _list_cells: Callable[[], Any]

    @cached_property
    def cells(self) -> Any:
        """A row for each filled cell: its `row` label, `column` and `value`; and a level's
        `probability`, or the `low` and `high` of a number's 90% interval."""
        return self._list_cells()

    def __repr__(self) -> str:
        head = f"Cells filled: {self.quality['filled'].sum():,}"
        table = [self.quality.to_string(float_format="{:.4g}".format)] * (not self.quality.empty)
        return "\n".join([head, *table, *self.notices])


def fill(
    table: Any, *, only: Sequence[str] | str | None = None, spec: Spec = None, **keywords: Any
) -> Filled:
    """Predict each blank cell from the rest of its row. The caller's table is not changed.

    Numbers, levels and dates are filled. Identifiers and free text are left blank, with a notice.

    Args:
        table: Any table that `fit` takes. No column is the decision.
        only: The columns to fill. By default, all that have blanks.
        spec: A spec. Any of its keys, such as `ignore`, may be a keyword too.

    >>> filled = fill("examples/penguins.csv")
    >>> filled.quality["filled"].to_dict()["sex"], int(filled.table.isna().sum().sum())
    (11, 0)
    >>> filled.cells.columns.tolist()
    ['row', 'column', 'value', 'probability', 'low', 'high']
    """
    settings = load_settings(spec, **keywords)
    rows = table if is_dask_frame(table) else as_frame(table)
    source = to_learn_from(rows, settings)
    plan = FillPlan.learn(source, settings, only)
    notices = tuple(dict.fromkeys([*source.notices, *plan.notices]))
    if is_dask_frame(table):
        filled, cells = (partial(work, plan, source.values) for work in (_filled, _cells))
        lazy_cells = partial(table.map_partitions, cells, meta=cells(table._meta))
        lazy_table = table.map_partitions(filled, meta=table._meta)
        return Filled(lazy_table, plan.quality, notices, lambda: lazy_cells().clear_divisions())
    patches = find_patches(plan, source.values, rows)
    result = plan.patched(rows, patches)
    if isinstance(table, pd.DataFrame):
        result.columns = table.columns
    return Filled(result, plan.quality, notices, partial(plan.cells, rows.index, patches))


def find_patches(plan: FillPlan, parse: ParseChunk, rows: pd.DataFrame) -> list[Patch]:
    """For a frame of any length, with one patch for each column."""
    chunks = split_rows(rows)
    by_column: dict[str, list[Patch]] = {name: [] for name in plan.likes}
    found = in_threads(lambda chunk: plan.patches(chunk, parse(chunk)), chunks)
    start = 0
    for chunk, patches in zip(chunks, found, strict=True):
        for patch in patches:
            by_column[patch.column.name].append(patch._replace(rows=patch.rows + start))
        start += len(chunk)
    return [Patch.joined(own) for own in by_column.values() if own]


def _filled(plan: FillPlan, parse: ParseChunk, partition: pd.DataFrame) -> pd.DataFrame:
    rows = as_frame(partition)
    return plan.patched(rows, find_patches(plan, parse, rows)).set_axis(partition.columns, axis=1)


def _cells(plan: FillPlan, parse: ParseChunk, partition: pd.DataFrame) -> pd.DataFrame:
    patches = find_patches(plan, parse, as_frame(partition)) if len(partition) else []
    return plan.cells(partition.index, patches)
