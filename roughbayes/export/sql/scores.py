"""The fitted tables as stages of a query: from places `p0`, `p1`, … to a row's scores.

With three classes or more, a row's scores are an array, so the query has one lookup for each
table however many classes there are. Two classes, and a number, need one score and no array.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.errors import LimitError
from roughbayes.export.sql.dialect import Dialect, Stage, add_up
from roughbayes.export.sql.summing import sum_out
from roughbayes.scoring.adding import relative
from roughbayes.scoring.tables import Fitted, Table, whole_steps

MOST_NUMBERS = 5_000_000


@dataclass(frozen=True, eq=False)
class ScoreStages:
    """The stages end in `known`, `band`, and what `of` refers to."""

    fitted: Fitted
    sql: Dialect

    @cached_property
    def n_scores(self) -> int:
        return len(self.fitted.bands[0].start)

    @cached_property
    def is_array(self) -> bool:
        return self.n_scores > 2 or self.fitted.network is not None

    def of(self, k: str) -> str:
        """The score of class `k`, or the number."""
        if self.is_array:
            return self.sql.element("scores", k)
        return "score" if self.n_scores == 1 else f"{k} * score"

    def stages(self) -> list[Stage]:
        self._check_size()
        fitted, sql = self.fitted, self.sql
        floors = [f"CAST(known < {band.floor} AS INTEGER)" for band in fitted.bands[:-1]]
        cells = {
            f"t{number}": self._cell(fitted.tables[number]) for number in self.fitted.used_tables
        }
        stages = [{"known": self._known()}, {"band": " + ".join(floors) or "0", **cells}]
        k = sql.variable("k")
        addends = [self.start(k), self.total(fitted.used_tables, k)]
        if fitted.network:
            codes = enumerate(ruler.codes for ruler in fitted.rulers)
            stages[0] |= {f"code{at}": self._along(at, own) for at, own in codes}
            summing, summed_out = sum_out(fitted.network, sql)
            stages, addends = stages + summing, addends + summed_out
        if self.is_array:
            return [*stages, {"scores": sql.array_over("k", self.n_scores, add_up(addends))}]
        return [*stages, {"score": f"CASE WHEN known >= 0 THEN {add_up(addends)} END"}]

    def start(self, k: str, band: str = "band") -> str:
        """A band's start. Here and below, `k` is the class if the scores are an array."""
        return self._lookup(np.array([own.start for own in self.fitted.bands]), band, k)

    def total(self, numbers: Sequence[int], k: str) -> str:
        """Some tables' weighted scores. A row looks up only those that its band weighs."""
        by_bands: dict[tuple[int, ...], list[str]] = {}
        for number in numbers:
            bands = tuple(np.flatnonzero(self._weights[:, number]).tolist())
            by_bands.setdefault(bands, []).append(self._weighted(number, k))
        return add_up(
            [
                f"CASE WHEN band IN ({', '.join(map(str, bands))}) THEN {add_up(own)} ELSE 0 END"
                for bands, own in by_bands.items()
            ]
        )

    @cached_property
    def _weights(self) -> Floats:
        """Shape (bands, tables)."""
        return np.array([band.weights for band in self.fitted.bands])

    def _weighted(self, number: int, k: str) -> str:
        table, weights = self.fitted.tables[number], self._weights[:, number]
        found = self._lookup(table.scores, f"t{number}", k)
        if table.slopes is not None:
            slope = self._lookup(table.slopes, f"t{number}", k)
            found = f"({found} + d{table.positions[0]} * {slope})"
        if len(distinct := set(weights[weights != 0].tolist())) > 1:
            return f"{self.sql.lookup(weights, 'band')} * {found}"
        return found if distinct == {1} else f"{self.sql.number(distinct.pop())} * {found}"

    def _lookup(self, scores: Floats, cell: str, k: str) -> str:
        scores = np.asarray(scores, float)
        if self.is_array:
            cell = f"{cell} * {self.n_scores} + {k}"
        else:
            scores = relative(scores)
        if steps := whole_steps(scores):
            return f"{self.sql.number(steps[1])} * {self.sql.lookup(steps[0], cell)}"
        return self.sql.lookup(scores, cell)

    def _cell(self, table: Table) -> str:
        parts = enumerate(zip(table.positions, table.axes, strict=True), 1)
        return " + ".join(
            self._along(at, axis.astype(np.int64) * math.prod(table.shape[later:]))
            for later, (at, axis) in parts
        )

    def _along(self, at: int, axis: Ints) -> str:
        is_place = np.array_equal(axis, np.arange(len(axis)))
        return f"p{at}" if is_place else self.sql.lookup(axis, f"p{at}")

    def _known(self) -> str:
        """How much of the row is known; NULL if a cell that counts could not be read."""
        fitted = self.fitted
        return add_up(
            [
                f"CAST(p{at} < {ruler.unknown} AS INTEGER) * {fitted.stakes[at]}"
                for at, ruler in enumerate(fitted.rulers)
                if fitted.stakes[at] or at in fitted.used_attributes
            ]
        )

    def _check_size(self) -> None:
        size = sum(self.fitted.tables[number].scores.size for number in self.fitted.used_tables)
        if self.fitted.network:
            size += 2 * sum(table.size for table in self.fitted.network.conditionals)
        if size > MOST_NUMBERS:
            raise LimitError(
                f"The query would hold {size:,} numbers; the limit is {MOST_NUMBERS:,}. "
                "Fit the model on fewer columns, or with interactions = false."
            )
