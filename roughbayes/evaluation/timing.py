"""The column that puts the rows to evaluate in order of time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats
from roughbayes.columns.column import Column, Schema
from roughbayes.columns.opening import as_source
from roughbayes.columns.schema import infer_schema
from roughbayes.errors import TableError
from roughbayes.reading.source import Source
from roughbayes.spec import Settings
from roughbayes.system.moments import find_time, moments_of, not_a_time


@dataclass(frozen=True, eq=False)
class Timeline:
    column: Column
    values: Array
    moments: Floats
    """For each row, a number that rises with time; NaN if it is blank."""

    def shown(self, row: int) -> str:
        value = self.values[row]
        return (
            self.column.show(value) if self.column.is_measured else str(self.column.levels[value])
        )


def with_unused_clocks(source: Source, schema: Schema, settings: Settings) -> tuple[Source, Schema]:
    """With the columns that are no attributes but may be the time: ignoring a date stops no drift.

    They come last among the schema's columns.
    """
    aside = [name for name, own in settings.columns.items() if own.kind == "aside"]
    wanted = [settings.time] if settings.time else [*settings.ignore, *aside, settings.id]
    names = [name for name in schema.set_aside if name in wanted]
    if names and settings.time is not False:
        lifted = {
            "id": None,
            "ignore": tuple(name for name in settings.ignore if name not in names),
            "columns": {name: own for name, own in settings.columns.items() if name not in names},
        }
        with suppress(TableError):  # that they cannot be read may be why they are left out
            wider = as_source(source, settings.model_copy(update=lifted))
            clocks = infer_schema(_Some(wider, names), Settings(), has_decision=False).columns
            return wider, replace(schema, columns=(*schema.columns, *clocks))
    return source, schema


def find_timeline(
    columns: Sequence[Column], values: Sequence[Array], stated: str | bool | None
) -> Timeline | None:
    """By the setting `time`: the column that it names, none for false, or the one that is found."""
    names = [column.name for column in columns]
    if not stated:
        at = None if stated is False else find_time(columns, values)
    elif stated not in names or moments_of(columns[at := names.index(stated)], values[at]) is None:
        raise not_a_time(stated)
    if at is None:
        return None
    return Timeline(columns[at], values[at], np.asarray(moments_of(columns[at], values[at])))


@dataclass(frozen=True)
class _Some:
    """Some columns of a source."""

    source: Source
    names: list[str]

    def fold[T](self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        return self.source.fold(partial(_summarize_some, self.names, summarize), merge)


def _summarize_some[T](
    names: list[str], work: Callable[[pd.DataFrame], T], chunk: pd.DataFrame
) -> T:
    return work(chunk[names])
