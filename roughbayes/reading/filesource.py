"""Files as a Source: held in memory if they are small, and else parsed anew in each pass."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import accumulate, chain
from operator import add
from typing import Literal, TypeAlias, TypeVar

import pandas as pd
import pyarrow as pa

from roughbayes.columns.column import Column
from roughbayes.columns.conversion import (
    Conversion,
    Survey,
    plan_conversion,
    survey_piece,
    without_number_text,
)
from roughbayes.errors import TableError
from roughbayes.reading.names import listed, respelt_names
from roughbayes.reading.source import FrameSource, ahead, split_rows, with_text_factorized
from roughbayes.reading.stored import Flags, Job, Part, Piece, TableFile

T = TypeVar("T")

Mode: TypeAlias = Literal["hold", "stream", "cluster"]
Progress: TypeAlias = Callable[[int, int | None], None]
"""Takes the rows done in this pass, and the rows in all, which the first pass does not know."""


@dataclass(frozen=True)
class _Place:
    """Where a piece starts."""

    file: str
    row_in_file: int
    row: int


class FileSource:
    """A table in one or more files. Opening it takes one pass, which fixes each column's type."""

    def __init__(
        self,
        files: list[TableFile],
        flags: Flags,
        *,
        text: Collection[str] | Literal[True],
        like: Iterable[Column] | None,
        mode: Mode,
        progress: Progress | None = None,
    ) -> None:
        _check_same_columns(files)
        first, self._mode, self._progress = files[0], mode, progress
        columns = None if like is None else _by_name_in_file(like, first.columns)
        self._is_as_written = text is True and columns is None
        as_text = set(first.columns if self._is_as_written else () if text is True else text)
        if columns is None:
            as_text |= first.nominal
            if flags.decimal is None and flags.day_first is None:
                as_text |= first.text
        else:
            as_text |= {name for name, column in columns.items() if not column.is_measured}
        self._parts = [part for file in files for part in file.parts]
        self._held: list[Piece] = []
        self._drops_text = mode == "hold" and columns is None
        surveys = self._survey(partial(survey_piece, blanks=flags.blanks, as_text=as_text))
        survey = reduce(add, surveys)
        self.n_rows = sum(survey.n_rows)
        self._places = _places(files, surveys)
        self._conversion = plan_conversion(files, survey, flags, columns)
        if not all(map(self._conversion.can_use, self._held)):
            self._held = []
        self.notices = self._conversion.notices
        self.columns = [self._conversion.renamed.get(name, name) for name in self._conversion.plans]

    def fold(self, summarize: Callable[[pd.DataFrame], T], merge: Callable[[T, T], T]) -> T:
        if self._mode == "hold":
            return self._in_memory.fold(summarize, merge)
        work = partial(_fold_piece, self._conversion, summarize, merge)
        if self._mode == "stream":
            return reduce(merge, self._each_piece(work))
        from roughbayes.reading.cluster import on_workers

        parts = zip(self._parts, self._places, strict=True)
        return on_workers([partial(_fold_part, work, merge, *part) for part in parts], merge)

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The rows in order, indexed by their running number. There is always one chunk."""
        return self._each_piece(
            self._as_written if self._is_as_written else partial(_frame, self._conversion)
        )

    def pairs(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """Each chunk twice: as it is written, to pass on; and as values, to predict from."""
        if self._drops_text:
            self._held = []
        return self._each_piece(
            lambda *piece: (self._as_written(*piece), _frame(self._conversion, *piece))
        )

    def load(self) -> pd.DataFrame:
        """The whole table as one frame."""
        conversion = self._conversion

        def convert(piece: Piece, place: _Place) -> pa.Table:
            if self._is_as_written:
                return conversion.as_written(piece)
            return conversion.table(piece, place.row_in_file, place.file)

        tables = list(self._each_piece(convert))
        try:
            table = pa.concat_tables(tables, promote_options="permissive")
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise TableError(f"The files give a column different types: {error}.") from None
        return conversion.frame(table, 0, keep_integers=self._is_as_written)

    @cached_property
    def _in_memory(self) -> FrameSource:
        frame = self.load()
        self._held = []  # one copy is enough, and `chunks` can parse the files again
        return FrameSource(with_text_factorized(frame))

    def _as_written(self, piece: Piece, place: _Place) -> pd.DataFrame:
        return self._conversion.frame(
            self._conversion.as_written(piece), place.row, keep_integers=True
        )

    def _survey(self, look: Callable[[Piece], Survey]) -> list[Survey]:
        """A survey of each part."""
        if self._mode == "cluster":
            from roughbayes.reading.cluster import on_workers

            return on_workers([partial(_survey_part, look, part) for part in self._parts], add)

        def work(task: tuple[int, Job]) -> tuple[int, Piece, Survey]:
            piece = task[1]()
            survey = look(piece)
            return task[0], without_number_text(piece) if self._drops_text else piece, survey

        surveys, n_rows = [Survey()] * len(self._parts), 0
        tasks = ((number, job) for number, part in enumerate(self._parts) for job in part())
        for number, piece, survey in ahead(work, tasks):
            surveys[number] += survey
            if self._mode == "hold":
                self._held.append(piece)
            if self._progress:
                self._progress(n_rows := n_rows + len(piece.table), None)
        return surveys

    def _each_piece(self, work: Callable[[Piece, _Place], T]) -> Iterator[T]:
        def run(task: tuple[Job | Piece, _Place]) -> tuple[T, int]:
            job, place = task
            piece = job if isinstance(job, Piece) else job()
            return work(piece, place), place.row + len(piece.table)

        jobs: Iterable[Job | Piece]
        jobs = self._held or chain.from_iterable(part() for part in self._parts)
        for result, n_done in ahead(
            run, zip(jobs, chain.from_iterable(self._places), strict=False)
        ):
            if self._progress:
                self._progress(n_done, self.n_rows)
            yield result


def _by_name_in_file(columns: Iterable[Column], names: list[str]) -> dict[str, Column]:
    own = {column.name: column for column in columns}
    found = {name: name for name in names if name in own} | respelt_names(names, own)
    return {name: own[model_name] for name, model_name in found.items()}


def _check_same_columns(files: list[TableFile]) -> None:
    for file in files[1:]:
        if odd := sorted(set(file.columns) ^ set(files[0].columns)):
            raise TableError(f"Only one of {files[0].name} and {file.name} has {listed(odd)}.")


def _places(files: list[TableFile], surveys: list[Survey]) -> list[list[_Place]]:
    """For each part, where each of its pieces starts."""
    places, remaining, row = [], iter(surveys), 0
    for file in files:
        first_row = row
        for _ in file.parts:
            *starts, row = accumulate(next(remaining).n_rows, initial=row)
            places.append([_Place(file.name, start - first_row, start) for start in starts])
    return places


def _frame(conversion: Conversion, piece: Piece, place: _Place) -> pd.DataFrame:
    return conversion.frame(conversion.table(piece, place.row_in_file, place.file), place.row)


def _fold_piece(
    conversion: Conversion,
    summarize: Callable[[pd.DataFrame], T],
    merge: Callable[[T, T], T],
    piece: Piece,
    place: _Place,
) -> T:
    return reduce(merge, map(summarize, split_rows(_frame(conversion, piece, place))))


def _fold_part(
    work: Callable[[Piece, _Place], T], merge: Callable[[T, T], T], part: Part, places: list[_Place]
) -> T:
    return reduce(merge, (work(job(), place) for job, place in zip(part(), places, strict=False)))


def _survey_part(look: Callable[[Piece], Survey], part: Part) -> list[Survey]:
    return [reduce(add, (look(job()) for job in part()))]
