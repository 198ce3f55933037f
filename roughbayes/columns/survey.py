"""The first pass over a table: a tally of each column that is not typed already."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from roughbayes.columns.cells import Cells
from roughbayes.columns.column import Column
from roughbayes.columns.format import AS_WRITTEN, FormatKind, measure_of
from roughbayes.columns.levels import is_declared
from roughbayes.columns.origin import Origin
from roughbayes.columns.settling import Given, Wish
from roughbayes.columns.tally import Tally
from roughbayes.reading.census import Batch
from roughbayes.reading.names import respelt_names
from roughbayes.reading.source import in_threads
from roughbayes.spelling import EMPTY

_FEWEST_FOR_THREADS = 20_000


@dataclass(frozen=True)
class CellSurvey:
    """What the first pass finds. Surveys add."""

    names: tuple[str, ...]
    tallies: dict[str, Tally]
    """For the columns that hold text or objects."""
    typed: dict[str, FormatKind]
    """The other columns' kinds."""
    filled: frozenset[str]
    """Of a model's columns, those that are not wholly blank."""
    has_rows: bool
    origin: Origin
    notices: tuple[str, ...]

    def __add__(self, later: CellSurvey) -> CellSurvey:
        tallies = {n: self.tallies.get(n, Tally()) + own for n, own in later.tallies.items()}
        return replace(
            self,
            tallies=self.tallies | tallies,
            typed=later.typed | self.typed,
            filled=self.filled | later.filled,
            has_rows=self.has_rows or later.has_rows,
        )


def survey_rows(
    given: Given,
    like: Mapping[str, Column] | None,
    is_copy: bool,
    rows: pd.DataFrame | Batch,
    is_whole: bool = False,
) -> tuple[CellSurvey, dict[str, Cells]]:
    """The survey of some rows, and the cells that it has read. `like` limits it to its own."""
    if isinstance(rows, Batch):
        dtypes, origin, notices = {name: own.dtype for name, own in rows.items()}, Origin(), ()
    else:
        dtypes = dict(zip(rows.columns.tolist(), rows.dtypes.tolist(), strict=True))
        origin, notices = Origin.of(rows), tuple(rows.attrs.get("notices", ()))
    before, wishes = origin.formats, given.wishes
    if like is not None:
        before = {name: own.format for name, own in by_own_names(like, list(dtypes)).items()}
        wishes = {n: "text" if own.kind == "levels" else "measured" for n, own in before.items()}
    typed, unread = {}, []
    for name in dtypes if like is None else before:
        kind = _typed_kind(dtypes[name], "unused" if is_copy else wishes.get(name))
        is_serial = like is not None and kind == "numeric" and before[name].kind == "date"
        if kind is None or is_serial:
            unread.append(name)
        else:
            typed[name] = kind

    def read(name: str) -> tuple[Cells, Tally]:
        cells = Cells(rows[name], (*given.blanks_of(name), *before.get(name, AS_WRITTEN).blanks))
        return cells, cells.tally(
            is_exact=bool(given.decimal), is_whole=is_whole and name not in given.wishes
        )

    pairs = dict(zip(unread, each_column(read, unread, len(rows.index)), strict=True))
    tallies = {name: tally for name, (_, tally) in pairs.items()}
    filled = {name for name in typed if like and not rows[name].array.isna().all()}
    for name, own in tallies.items():
        if own.filled or (wishes.get(name) == "text" and own.markers - {*EMPTY}):  # NA is a level
            filled.add(name)
    survey = CellSurvey(
        tuple(dtypes), tallies, typed, frozenset(filled), len(rows.index) > 0, origin, notices
    )
    return survey, {name: cells for name, (cells, _) in pairs.items()}


def by_own_names(like: Mapping[str, Column], names: Collection[str]) -> dict[str, Column]:
    """A model's columns under a table's names, which may differ in case, spaces and underscores."""
    renamed = respelt_names(names, like)
    return {name: like[own] for name in names if (own := renamed.get(name, name)) in like}


def _typed_kind(dtype: Any, wish: Wish | None) -> FormatKind | None:
    """None if the cells must be read to tell."""
    is_levels = is_declared(dtype) and wish not in ("numeric", "date", "measured")
    is_kept = is_levels or dtype.kind == "b" or wish == "unused" or _is_nested(dtype)
    return measure_of(dtype) or ("levels" if is_kept else None)


def _is_nested(dtype: Any) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and dtype.pyarrow_dtype.num_fields > 0


def each_column[T](work: Callable[[str], T], names: list[str], n_rows: int) -> list[T]:
    return in_threads(work, names) if n_rows > _FEWEST_FOR_THREADS else list(map(work, names))
