"""A table of values: its cells are tallied, their formats settled, and then parsed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from operator import itemgetter
from typing import TypeVar

import pandas as pd

from roughbayes.columns import origin, remarks
from roughbayes.columns.column import Column
from roughbayes.columns.format import CellError, Format
from roughbayes.columns.origin import FrameWithOrigin, Origin, range_of
from roughbayes.columns.parser import Parser, Plan
from roughbayes.columns.planning import Use, own_spellings, plan_column
from roughbayes.columns.settling import Given, follow, settle
from roughbayes.columns.survey import Survey, each_column, survey_rows
from roughbayes.notices import Notice
from roughbayes.reading.names import respelt_names
from roughbayes.reading.pieces import Trained
from roughbayes.reading.raw import RawTable
from roughbayes.reading.source import WEIGHT, FrameSource, Source, ahead, split_rows

T = TypeVar("T")

_MOST_NOTICES = 20  # pandas copies them with each column that is taken


class Table:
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
    def n_rows(self) -> int:
        return self._file.n_rows if self._file else self.raw.fold(len, int.__add__)

    @property
    def columns(self) -> list[str]:
        names = self._file.columns if self._file else self.survey.names
        return list(map(self._renamed(names).get, names, names))

    @property
    def survey(self) -> Survey:
        return self._settled[0]

    @cached_property
    def formats(self) -> dict[str, Format]:
        """By the table's own names."""
        return {name: plan.format for name, plan in self._settled[1].plans.items()}

    @property
    def origin(self) -> Origin:
        return self._settled[2]

    @cached_property
    def absent(self) -> list[str]:
        """The model's columns that the table lacks, or has with every cell blank."""
        renamed = self._renamed(self.survey.names)
        filled = {renamed.get(name, name) for name in self.survey.filled}
        given = filled if filled else set(self.columns)  # with no rows, no column is blank
        return [name for name in self.like or () if name not in given]

    @cached_property
    def notices(self) -> tuple[str, ...]:
        survey, parser = self._settled[:2]
        found: Iterable[Notice]
        if self.like is None:
            found = remarks.on_reading(parser.plans, survey.tallies, self.given, self._hints)
        else:
            later = {parser.renamed.get(n, n): own for n, own in self.formats.items()}
            found = remarks.on_later_spelling(self.like, later, self.given)
        notices = (*(self._file.notices if self._file else survey.notices), *found)
        return tuple(dict.fromkeys(notices))[:_MOST_NOTICES]

    @property
    def values(self) -> Callable[[pd.DataFrame], pd.DataFrame]:
        """From a chunk of `raw` to its values. For a table on a cluster, it can be pickled."""
        is_local = self._file is not None and not self._file.on_cluster
        return self._parse if is_local else self._settled[1]

    def fold(self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        if (frame := self._settled[3]) is not None:
            return FrameSource(frame).fold(summarize, merge)
        with self._placing_errors():
            return self.raw.fold(partial(_composed, summarize, self._settled[1]), merge)

    def pairs(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Each chunk twice: as it is written, to pass on; and as values, to predict from."""
        return ahead(
            lambda chunk: (_as_written(chunk), self._noted(self.values(chunk))), self._raw()
        )

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows in order, indexed by their running number. There is always one chunk."""
        if self.use == "copy":
            return (self._noted(_as_written(chunk)) for chunk in self._raw())
        if (frame := self._settled[3]) is not None:
            return map(self._noted, split_rows(frame))
        return ahead(lambda chunk: self._noted(self.values(chunk)), self._raw())

    def load(self) -> pd.DataFrame:
        """The whole table as one frame."""
        frame = self._settled[3] if self.use != "copy" else None
        if frame is None:
            frame = pd.concat(list(self.chunks()))
        units = (name for name, own in self.origin.formats.items() if own.unit and name in frame)
        ranges = {name: ends for name in units if (ends := range_of(frame[name]))}
        frame = self._noted(FrameWithOrigin(frame) if self.origin.formats else frame)
        frame.attrs[origin.KEY] = replace(self.origin, ranges=ranges).to_text()
        return frame

    def _raw(self) -> Iterable[pd.DataFrame]:
        return self._file.chunks() if self._file else self.raw.fold(lambda c: [c], list.__add__)

    def _noted(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.copy(deep=False)
        frame.attrs["notices"] = self.notices
        return frame

    def _parse(self, chunk: pd.DataFrame) -> pd.DataFrame:
        if (frame := self._settled[3]) is not None and len(chunk):
            return frame.iloc[chunk.index[0] : chunk.index[-1] + 1]
        with self._placing_errors():
            return self._settled[1](chunk)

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
    def _settled(self) -> tuple[Survey, Parser, Origin, pd.DataFrame | None]:
        """A table in memory is parsed at once, from the cells that the first pass has read."""
        look = partial(survey_rows, self.given, self.like, self.use == "copy")
        if self._file is not None and self._file.is_held:
            rows = self._file.load()
        elif isinstance(self.raw, FrameSource):
            rows = self.raw.frame
        else:
            survey = self.raw.fold(partial(_composed, itemgetter(0), look), Survey.__add__)
            return survey, *self._plan(survey), None
        survey, read = look(rows)
        parser, found = self._plan(survey)
        with self._placing_errors():
            names = list(parser.plans)
            parsed = each_column(
                lambda name: parser.column(rows[name], read.pop(name, None)), names, rows
            )
        if self._file is not None and self.use == "learn" and self.like is None:
            self._file.release()
        return survey, parser, found, parser.joined(rows, dict(zip(names, parsed, strict=True)))

    @property
    def _declared(self) -> frozenset[str]:
        return self._hints.nominal if self._hints else frozenset()

    def _plan(self, survey: Survey) -> tuple[Parser, Origin]:
        given, hints, tallies, earlier = self.given, self._hints, survey.tallies, survey.origin
        renamed = self._renamed(survey.names)
        if self.like is None:
            as_text = dict.fromkeys(self._declared, "text")
            given = replace(given, wishes=as_text | dict(given.wishes))  # type: ignore[arg-type]
            formats, like = settle(tallies, given, hints, earlier.formats), {}
        else:
            like = {n: self.like[m] for n in survey.names if (m := renamed.get(n, n)) in self.like}
            formats = follow(
                {name: own.format for name, own in like.items()}, tallies, given, hints
            )
        plans: dict[str, Plan] = {}
        for name in survey.names:
            found = plan_column(name, survey, formats, like.get(name), given, hints, self.use)
            plans |= {name: found} if found else {}
        measured = {name: own for name, own in tallies.items() if formats[name].kind != "levels"}
        known = Origin(
            {name: own.format for name, own in plans.items() if _tells_more(own.format)},
            earlier.spellings | own_spellings(plans, measured, hints),
            markers=tuple(
                sorted({*earlier.markers}.union(*(t.markers for t in measured.values())))
            ),
            headings=dict(hints.headings) if hints else earlier.headings,
            trained=Trained(
                tuple(name for name in survey.names if name != WEIGHT),
                hints.encoding if hints else earlier.trained.encoding,
            ),
        )
        attrs = {origin.KEY: known.to_text()} if self.like is None else {}
        declared = frozenset(
            name for name in self._declared if self.given.wishes.get(name) != "text"
        )
        totals = tuple(self._file.total_rows) if self._file else ()
        return Parser(plans, hints is not None, declared, totals, renamed, attrs), known


def _composed(outer: Callable[..., T], inner: Callable[..., object], chunk: pd.DataFrame) -> T:
    return outer(inner(chunk))


def _wholes_last(columns: Iterable[Column]) -> list[Column]:
    return sorted(columns, key=lambda own: own.part is None)


def _tells_more(own: Format) -> bool:
    return own != Format(own.kind) or own.is_styled


def _as_written(chunk: pd.DataFrame) -> pd.DataFrame:
    """With pandas' usual types, and empty text where a cell is empty."""
    columns = {}
    for name, cells in chunk.items():
        if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind == "U":
            cells = cells.fillna("").astype("str")
        columns[name] = cells
    return pd.DataFrame(columns, chunk.index, copy=False).drop(columns=WEIGHT, errors="ignore")
