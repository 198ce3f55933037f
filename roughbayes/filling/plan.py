"""All that it takes to fill a table a chunk at a time, and to tell how well that went."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.format import SECONDS_IN
from roughbayes.columns.table import ParsedTable
from roughbayes.filling.coordinates import is_blank
from roughbayes.filling.filler import Filler
from roughbayes.filling.holes import Holes, blank_cells
from roughbayes.filling.predictors import Answers, LeftOutError, NumberPredictor
from roughbayes.filling.putting import as_results, put
from roughbayes.filling.sampling import ColumnSample
from roughbayes.notices import Notice
from roughbayes.reading.names import listed
from roughbayes.spec import Settings

NO_BLANKS = "The table has no blank cells, so nothing was filled."
_TICK = "it has one value, so a blank may mean no"
_BLANKS_OF_A_TICK = 0.3
_QUALITY = {"filled": int, "measure": str, "error": float, "baseline_error": float}


class Patch(NamedTuple):
    """The filled cells of one column in one chunk."""

    column: Column
    rows: Ints
    answers: Answers

    @classmethod
    def joined(cls, patches: Sequence[Patch]) -> Patch:
        figures = zip(*(patch.answers for patch in patches), strict=True)
        answers = Answers._make(None if own[0] is None else np.concatenate(own) for own in figures)
        return cls(patches[0].column, np.concatenate([patch.rows for patch in patches]), answers)


@dataclass(frozen=True, eq=False)
class FillPlan:
    """It can be pickled, and so go to the workers of a cluster."""

    filler: Filler
    likes: dict[str, Sequence[Any]]
    """For each column to fill, cells that show how it is written."""
    quality: pd.DataFrame
    notices: tuple[str, ...]

    @classmethod
    def learn(
        cls,
        table: ParsedTable,
        settings: Settings,
        only: Sequence[str] | str | None = None,
        *,
        for_any_blank: bool = False,
    ) -> FillPlan:
        """For the columns that have blanks; or, for later tables, `for_any_blank`."""
        sample = ColumnSample.of(table, settings)
        scheme, asked = sample.scheme, sample.scheme.positions(only)
        asked = [at for at in asked if not scheme.columns[at].part]
        holes = table.raw.fold(partial(Holes.of, scheme, table.values), add)
        ticks = [at for at in asked if _is_tick(sample.columns[at])]
        aside = dict(scheme.set_aside) | {scheme.names[at]: _TICK for at in ticks}
        holed = (at for at in asked if for_any_blank or holes.blanks[scheme.names[at]])
        wanted = [at for at in holed if at not in ticks]
        filler = Filler.learn(sample, wanted, for_any_blank)
        likes = {scheme.names[at]: holes.cells_of(scheme.columns[at]) for at in filler.predictors}
        fitted = {scheme.names[at]: own.quality for at, own in filler.predictors.items()}
        names = [scheme.names[at] for at in asked]
        if only is None:
            names += dict(scheme.set_aside)
        notices = _notices(names, aside, holes, fitted, only is not None)
        return cls(filler, likes, _quality(filler, holes), (*sample.notices, *notices))

    def patches(self, written: pd.DataFrame, parsed: pd.DataFrame) -> list[Patch]:
        """What belongs in the blanks of some rows, which come as written and as they are read."""
        columns = self.filler.scheme.columns
        values = [column.read(parsed[column.source]) for column in columns]
        wanted = {
            at: blank_cells(columns[at], written[columns[at].name], values[at])
            for at in self.filler.predictors
        }
        found = self.filler.answers(values, wanted)
        return [Patch(columns[at], rows, answers) for at, rows, answers in found]

    def patched(self, written: pd.DataFrame, patches: Sequence[Patch]) -> pd.DataFrame:
        filled = written.copy(deep=False)
        for column, rows, answers in patches:
            name, cells = column.name, written[column.name]
            array = put(cells, rows, column, answers.values, self.likes[name])
            filled[name] = pd.Series(array, written.index, array.dtype, copy=False)
        return filled

    def cells(self, index: pd.Index, patches: Sequence[Patch]) -> pd.DataFrame:
        """A row for each filled cell, in the table's order. Every chunk's has the same types."""
        columns = [self.filler.scheme.columns[at] for at in self.filler.predictors]
        measured = [as_results(own, np.empty(0)).dtype for own in columns if own.is_measured]
        ends = float if all(dtype.kind in "if" for dtype in measured) else object
        types = {"value": ends if len(measured) == len(columns) else object, "probability": float}
        types |= {"low": ends, "high": ends}

        rows = np.concatenate([np.empty(0, np.intp), *(patch.rows for patch in patches)])
        which = np.empty(len(rows), np.intp)
        figures = {name: np.full(len(rows), np.nan, dtype) for name, dtype in types.items()}
        start = 0
        for column, own, answers in patches:
            part = slice(start, start := start + len(own))
            which[part] = list(self.likes).index(column.name)
            for name, found in zip(figures, answers, strict=True):
                if found is not None:
                    shown = found if name == "probability" else as_results(column, found)
                    figures[name][part] = shown.astype(types[name])
        order = np.argsort(rows, kind="stable")
        frame = {
            "row": index.to_flat_index()[rows[order]],
            "column": pd.Categorical.from_codes(
                which[order], pd.Index(list(self.likes), dtype=str)
            ),
            **{name: pd.Series(own[order], dtype=own.dtype) for name, own in figures.items()},
        }
        return pd.DataFrame(frame, copy=False)


def _is_tick(values: Array) -> bool:
    """Whether a column is a box that is ticked or not, such as `x` or nothing."""
    known = values[~is_blank(values)]
    return 0 < len(known) < (1 - _BLANKS_OF_A_TICK) * len(values) and (known == known[0]).all()


def _quality(filler: Filler, holes: Holes) -> pd.DataFrame:
    records = {}
    for at, predictor in filler.predictors.items():
        column, measure, unit = filler.scheme.columns[at], "share wrong", 1
        if isinstance(predictor, NumberPredictor):
            is_date = column.kind == "date"
            measure, unit = ("RMSE, days", SECONDS_IN["days"]) if is_date else ("RMSE", 1)
        errors = (error / unit for error in predictor.quality[:2])
        records[column.name] = (holes.blanks[column.name], measure, *errors)
    names = pd.Index(list(records), dtype=str, name="column")
    quality = pd.DataFrame(list(records.values()), names, list(_QUALITY)).astype(_QUALITY)
    return quality.assign(ratio=(quality["error"] / quality["baseline_error"]).fillna(1.0))


def _notices(
    names: Sequence[str],
    aside: dict[str, str],
    holes: Holes,
    fitted: dict[str, LeftOutError],
    is_some: bool,
) -> Iterator[Notice]:
    holed = [name for name in names if holes.blanks[name]]
    if not holed:
        some = f"There are no blank cells in {listed(names)}, so nothing was filled."
        yield Notice(some if is_some else NO_BLANKS, "no blanks")
    unfilled = (name for name in holed if name not in fitted)
    if left := {name: aside.get(name, "too few cells are known") for name in unfilled}:
        yield Notice(f"Left blank: {listed(left)}.", "left blank", left)
    if unread := {name: f"{n:,}" for name in names if (n := holes.unread[name])}:
        text = f"Not blank, so left as written, though they give no value: {listed(unread)}."
        yield Notice(text, "unread", unread)
    if weak := [name for name in holed if name in fitted and fitted[name].is_weak]:
        text = (
            "The rest of the row says next to nothing about these, so they are filled no better "
            f"than by their mean or mode: {listed(weak)}."
        )
        yield Notice(text, "weakly filled", weak)
