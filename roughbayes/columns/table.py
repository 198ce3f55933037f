"""A table of values: its cells are tallied, their formats settled, and then parsed."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd

from roughbayes.columns import origin, remarks
from roughbayes.columns.cells import Cells
from roughbayes.columns.column import Column
from roughbayes.columns.format import CellError, Format
from roughbayes.columns.levels import is_declared
from roughbayes.columns.origin import FrameWithOrigin, Origin, range_of
from roughbayes.columns.parser import Parser
from roughbayes.columns.planning import Use, plan_table, still_open
from roughbayes.columns.settling import Given
from roughbayes.columns.survey import CellSurvey, each_column, survey_rows
from roughbayes.notices import Notice
from roughbayes.reading.names import respelt_names
from roughbayes.reading.raw import RawTable
from roughbayes.reading.source import WEIGHT, FrameSource, Source, ahead, split_rows

_MOST_NOTICES = 20  # pandas copies them with each column that is taken


class _Settled(NamedTuple):
    survey: CellSurvey
    parser: Parser
    origin: Origin
    frame: pd.DataFrame | None
    """All the values, if the table is in memory."""


class ParsedTable:
    """A Source whose chunks hold values. `raw` holds the same rows as they are written.

    With `like`, a model's columns keep their formats, and the other columns are passed over.
    """

    def __init__(
        self, raw: Source, given: Given, use: Use = "learn", like: Iterable[Column] | None = None
    ) -> None:
        self.raw, self.given, self.use = raw, given, use
        self.like = None if like is None else {own.source: own for own in _wholes_last(like)}
        self._file = raw if isinstance(raw, RawTable) else None
        self._hints = self._file.hints if self._file else None

    @property
    def separator(self) -> str | None:
        """Between the cells, if the table comes from a text file."""
        return self._hints.separator if self._hints else None

    @property
    def n_rows(self) -> int:
        return self._file.n_rows if self._file else self.raw.fold(len, int.__add__)

    @property
    def columns(self) -> list[str]:
        names = self._file.columns if self._file else self.survey.names
        return list(map(self._renamed(names).get, names, names, strict=True))

    @property
    def survey(self) -> CellSurvey:
        return self._settled.survey

    @cached_property
    def formats(self) -> dict[str, Format]:
        """By the table's own names."""
        return {name: plan.format for name, plan in self._settled.parser.plans.items()}

    @property
    def origin(self) -> Origin:
        return self._settled.origin

    @cached_property
    def absent(self) -> list[str]:
        """The model's columns that the table lacks, or has with every cell blank."""
        given = self.survey.filled if self.survey.has_rows else self.survey.names
        renamed = self._renamed(self.survey.names)
        filled = {renamed.get(name, name) for name in given}
        return [name for name in self.like or () if name not in filled]

    @cached_property
    def notices(self) -> tuple[str, ...]:
        return self.notices_without(None)

    def notices_without(self, labels: str | None) -> tuple[str, ...]:
        """With none on how one column is parsed, since its cells are kept as `labels`."""
        survey, parser = self.survey, self._settled.parser
        found: Iterable[Notice]
        if self.like is None:
            tallies = {name: own for name, own in survey.tallies.items() if name != labels}
            found = remarks.on_reading(parser.plans, tallies, self.given, self._hints)
        else:
            later = {parser.renamed.get(n, n): own for n, own in self.formats.items()}
            found = remarks.on_later_spelling(self.like, later, self.given)
        notices = (*(self._file.notices if self._file else survey.notices), *found)
        return tuple(dict.fromkeys(notices))[:_MOST_NOTICES]

    @property
    def values(self) -> Callable[[pd.DataFrame], pd.DataFrame]:
        """From a chunk of `raw` to its values. For a table on a cluster, it can be pickled."""
        is_local = self._file is not None and not self._file.on_cluster
        return self._parse if is_local else self._settled.parser

    def fold[T](self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        if (frame := self._settled.frame) is not None:
            return FrameSource(frame).fold(summarize, merge)
        with self._placing_errors():
            return self.raw.fold(partial(_composed, summarize, self._settled.parser), merge)

    def pairs(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Each chunk twice: as it is written, to pass on; and as values, to predict from."""
        _ = self._settled  # before the threads start
        return ahead(lambda own: (_as_written(own), self._noted(self.values(own))), self._raw())

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows in order, indexed by their running number. There is always one chunk."""
        if self.use == "copy":
            return (self._noted(_as_written(chunk)) for chunk in self._raw())
        if (frame := self._settled.frame) is not None:
            return map(self._noted, split_rows(frame))
        return ahead(lambda chunk: self._noted(self.values(chunk)), self._raw())

    def load(self) -> pd.DataFrame:
        """The whole table as one frame."""
        frame = self._settled.frame if self.use != "copy" else None
        if frame is None:
            frame = pd.concat(map(_without_categories, self.chunks()))
        units = (name for name, own in self.origin.formats.items() if own.unit and name in frame)
        ranges = {name: ends for name in units if (ends := range_of(frame[name]))}
        frame = self._noted(frame)
        frame.attrs[origin.KEY] = replace(self.origin, ranges=ranges).to_text()
        return frame

    def _raw(self) -> Iterable[pd.DataFrame]:
        return self._file.chunks() if self._file else self.raw.fold(lambda c: [c], list.__add__)

    def _noted(self, frame: pd.DataFrame) -> pd.DataFrame:
        attrs = frame.attrs
        frame = FrameWithOrigin(frame) if self.origin.formats else frame.copy(deep=False)
        frame.attrs = attrs | {"notices": self.notices}
        return frame

    def _parse(self, chunk: pd.DataFrame) -> pd.DataFrame:
        if (frame := self._settled.frame) is not None:
            return frame.iloc[chunk.index[0] : chunk.index[-1] + 1] if len(chunk) else frame[:0]
        with self._placing_errors():
            return self._settled.parser(chunk)

    @contextmanager
    def _placing_errors(self) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            if self._file is None or error.args[1] is None:
                raise
            raise type(error)(*error.args[:4], self._file.where(error.args[1])) from None

    def _renamed(self, names: Iterable[str]) -> dict[str, str]:
        return respelt_names(list(names), self.like) if self.like else {}

    @cached_property
    def _settled(self) -> _Settled:
        """A table in memory is parsed at once, from the cells that the first pass has read."""
        file = self._file
        totals = file.total_rows if file else ()
        plan = partial(plan_table, self.given, self.like, self._hints, self.use, totals)
        if file is not None and file.is_held:
            rows = file.batch()
        elif isinstance(self.raw, FrameSource):
            rows = self.raw.frame
        else:
            survey = self._survey_in_chunks()
            return _Settled(survey, *plan(survey), None)
        survey, read = self._look(self.like)(rows, is_whole=True)
        parser, found = plan(survey)

        def parse(name: str) -> Any:
            cells = read.pop(name, None)
            return parser.column(cells.series if cells else rows[name], cells)

        with self._placing_errors():
            names = list(parser.plans)
            parsed = dict(zip(names, each_column(parse, names, len(rows.index)), strict=True))
        if file is not None and self.use == "learn" and self.like is None:
            file.release()
        return _Settled(survey, parser, found, parser.joined(rows, parsed))

    def _look(
        self, like: Mapping[str, Column] | None
    ) -> Callable[..., tuple[CellSurvey, dict[str, Cells]]]:
        return partial(survey_rows, self.given, like, self.use == "copy")

    def _survey_in_chunks(self) -> CellSurvey:
        """For a model, the first chunk usually shows that no later one can change a format."""
        like, first = self.like, None
        if like is not None and self._file is not None and not self._file.on_cluster:
            first = self._look(like)(next(self._file.chunks()))[0]
            like = still_open(first, like)
            if not like:
                return first
        whole = self.raw.fold(
            partial(_composed, itemgetter(0), self._look(like)), CellSurvey.__add__
        )
        if first is None:
            return whole
        return replace(
            first, tallies=first.tallies | whole.tallies, filled=first.filled | whole.filled
        )


def _composed[T](outer: Callable[..., T], inner: Callable[..., object], chunk: pd.DataFrame) -> T:
    return outer(inner(chunk))


def _wholes_last(columns: Iterable[Column]) -> list[Column]:
    return sorted(columns, key=lambda own: own.part is None)


def _without_categories(chunk: pd.DataFrame) -> pd.DataFrame:
    """Each chunk has found its own."""
    coded = (n for n, own in chunk.dtypes.items() if own == "category" and not is_declared(own))
    return chunk.astype(dict.fromkeys(coded, object))


def _as_written(chunk: pd.DataFrame) -> pd.DataFrame:
    """With pandas' usual types, and empty text where a cell is empty."""
    columns = {}
    for name, cells in chunk.items():
        if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "U":
            cells = cells.fillna("").astype("str")
        columns[name] = cells
    return pd.DataFrame(columns, chunk.index, copy=False).drop(columns=WEIGHT, errors="ignore")
