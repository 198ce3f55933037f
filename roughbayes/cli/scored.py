"""A table with its answers, on its way out: all of it or the top, from here or from a cluster."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from operator import add
from pathlib import Path
from typing import Any

import pandas as pd

from roughbayes.cli.answers import Answering, Pair, Question
from roughbayes.cli.data import Data
from roughbayes.cli.printing import check_output, output_table
from roughbayes.cli.progress import bar
from roughbayes.cli.terminal import notify
from roughbayes.cli.top import in_rank_order, top_ranks
from roughbayes.columns.remarks import notice
from roughbayes.files import draft_folder, replacing
from roughbayes.reading.cluster import on_workers
from roughbayes.reading.raw import RawTable
from roughbayes.reading.source import ahead
from roughbayes.writing import write_table
from roughbayes.writing.joining import PART_FORMS, join_parts, part_path


class ScoredTable:
    """The rows of DATA, with the answers to a question about them."""

    def __init__(self, question: Question, data: Data, top: int | Fraction | None) -> None:
        """`top` is a number of rows, or a share of them."""
        self._rows = data.open_for(question.model.scheme)
        assert isinstance(self._rows.raw, RawTable)
        self._raw, self._is_ranked = self._rows.raw, top is not None
        self.n_rows = n_rows = self._raw.n_rows
        if top is not None:
            self.n_rows = min(top, n_rows) if isinstance(top, int) else math.ceil(top * n_rows)
        empty = self._raw.empty()
        headings = self._raw.hints.headings if self._raw.hints.format == "parquet" else {}
        self._answering = Answering(
            question, (empty, self._rows.values(empty)), self._raw.total_rows, headings
        )
        self._n_noted = 0
        notify(self._rows.notices)
        if absent := [name for name in self._rows.absent if name not in question.given]:
            notify([notice("absent", dict.fromkeys(absent, ""))])

    def pairs(self) -> Iterator[Pair]:
        return ahead(lambda chunk: (chunk, self._rows.values(chunk)), self._raw.chunks())

    def output(self, output: str | None, form: str | None) -> None:
        """To standard output or a file. A cluster's workers write it, if its form allows."""
        n_columns = len(self._raw.columns) + len(self._answering.names)
        form = check_output(output, form, self.n_rows, n_columns)
        if self._raw.on_cluster and output and form in PART_FORMS and not self._is_ranked:
            with replacing(output) as draft, draft_folder(output) as folder:
                self._write_parts(folder, form)
                on_workers([partial(join_parts, folder, form, draft)], add)
            notify([f"Wrote {output}."])
        else:
            formats = self._answering.formats
            output_table(self._frames(), output, form, formats, **self._details)
        notify(self._answering.summary(self._n_noted))

    def output_folder(self, output: str, form: str) -> None:
        with draft_folder(output) as folder:
            self._write_parts(folder, form)
            if (target := Path(output).resolve()).exists():
                target.rmdir()
            folder.rename(target)
        notify([f"Wrote {output}.", *self._answering.summary(self._n_noted)])

    def _write_parts(self, folder: Path, form: str) -> None:
        writer = _PartWriter(self._rows.values, self._answering, folder, form, self._details)
        self._n_noted += self._raw.map_parts(writer, add)

    def _frames(self) -> Iterator[pd.DataFrame]:
        if not self._is_ranked:
            return self._answered(self.pairs())
        ranks = top_ranks(self._rows, self._answering.question.ranking, self.n_rows)
        kept = ((pair, pair[0].index.isin(ranks.index)) for pair in self.pairs())
        pairs = ((written[is_top], values[is_top]) for (written, values), is_top in kept)
        return in_rank_order(self._answered(pairs), ranks)

    def _answered(self, pairs: Iterable[Pair]) -> Iterator[pd.DataFrame]:
        n_done = 0
        for frame in ahead(self._answering, self._answering.steps(pairs)):
            self._n_noted += self._answering.n_noted(frame)
            bar.show(n_done := n_done + len(frame), self.n_rows)
            yield frame

    @property
    def _details(self) -> dict[str, Any]:
        """For `write_table`. In a file that has no types, only levels and ids are surely text."""
        hints, scheme = self._raw.hints, self._answering.question.model.scheme
        levels = {own.column.source for own in scheme.attributes if not own.column.is_measured}
        untyped = self._raw.columns if hints.format in ("delimited", "arff") else ()
        text = {scheme.id, *levels, *hints.nominal, *hints.text}
        if not scheme.is_number:
            text.add(scheme.decision.name)
        return {"numbers": set(untyped) - text, "metadata": hints.metadata}


@dataclass(frozen=True)
class _PartWriter:
    """Reads, scores and writes one part, wherever it runs. Gives how many rows have a note."""

    values: Callable[[pd.DataFrame], pd.DataFrame]
    answering: Answering
    folder: Path
    form: str
    details: dict[str, Any]

    def __call__(self, number: int, chunks: Iterator[pd.DataFrame]) -> int:
        counts = []

        def frames() -> Iterator[pd.DataFrame]:
            for pair in self.answering.steps((chunk, self.values(chunk)) for chunk in chunks):
                counts.append(self.answering.n_noted(frame := self.answering(pair)))
                yield frame

        write_table(frames(), part_path(self.folder, number, self.form), self.form, **self.details)
        return sum(counts)
