"""The one scorer: a band's start + Σ weight × table, whatever fitted the tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.scoring.adding import Adder, relative
from roughbayes.scoring.decisions import softmax
from roughbayes.scoring.landmarks import Landmarks, find_landmarks
from roughbayes.scoring.omissions import Omissions
from roughbayes.scoring.placing import Placed, Placer
from roughbayes.scoring.points import PointScale
from roughbayes.scoring.tables import Fitted
from roughbayes.system.rows import Rows, RowValues, map_values, read_row
from roughbayes.system.system import OrderedSystem, Scheme

_ONE_ROW = pd.RangeIndex(1)
_BLOCK_CELLS = 2**21  # rows × attributes or classes, so that memory is flat in all three
_INFLUENCE_SCORES = 4000
_LANDMARK_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Scorer:
    """Fitted tables, with the counts of the table that they were fitted on.

    Scores have shape (classes, rows), and only the differences between a row's scores have
    meaning. For a number they have shape (1, rows), and are the predictions.
    """

    scheme: Scheme
    fitted: Fitted
    counts: tuple[Floats, ...]
    """For each attribute, the whole table's rows as (levels, decision classes)."""
    totals: Floats
    """The rows of each decision class."""
    influence: Floats
    """Each attribute's share of how far the tables move the training rows' scores."""
    landmarks: tuple[Landmarks | None, ...]
    """For each attribute that is measured."""
    scale: PointScale | None = None
    """If the tables are a scorecard's: how their scores read as points."""

    @classmethod
    def of(
        cls, fitted: Fitted, sample: OrderedSystem, counts: Sequence[Floats], totals: Floats
    ) -> Scorer:
        """What a fit ends with. `counts` are what `count_attributes` gave for the whole table."""
        rows = sample.take(slice(None, None, len(sample) // _LANDMARK_ROWS + 1))
        values, weights = rows.values or [None] * len(counts), _weights_of(rows)
        marks = tuple(
            map(
                partial(find_landmarks, weights=weights), fitted.rulers, counts, values, strict=True
            )
        )
        scorer = cls(sample.scheme, fitted, tuple(counts), totals, np.zeros(len(counts)), marks)
        return replace(scorer, influence=scorer._influence_on(rows))

    def __getstate__(self) -> dict[str, Any]:
        """What is cached is several times the size of the tables, and is soon made again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def omissions(self) -> Omissions:
        if self.scale is not None:  # a card gives a blank its points, whatever else is blank
            return Omissions(self.scheme, (), {})
        return Omissions.of(self.scheme, self.counts, float(self.totals.sum()))

    @cached_property
    def placer(self) -> Placer:
        return Placer(self.fitted, self.omissions)

    @cached_property
    def prior(self) -> Floats:
        """The probabilities when nothing is known. For a number, its classes' shares of rows."""
        if self.scheme.is_number:
            return self.totals / self.totals.sum()
        return self.probabilities(self.scheme.unknown_codes)[:, 0]

    def scores(self, codes: Ints) -> Floats:
        """For rows that are given as the codes of their classes, in shape (attributes, rows)."""
        return self.scores_at(self.placer.codes(codes))

    def probabilities(self, codes: Ints) -> Floats:
        return softmax(self.scores(codes))

    def place_system(self, system: OrderedSystem) -> Placed:
        return self.placer.system(system)

    def map_rows(self, rows: Rows, work: Callable[[Placed], Array]) -> tuple[Array, pd.Index]:
        """`work` on the rows, block by block, joined along its last axis; and their index."""
        if (row := read_row(self.scheme, rows)) is not None:
            return work(self.placer.row(row)), _ONE_ROW
        parts, index = map_values(self.scheme, rows, lambda read: self.map_blocks(read, work))
        return np.concatenate(parts, axis=-1), index

    def map_blocks(self, read: RowValues, work: Callable[[Placed], Array]) -> Array:
        """The same, for one chunk of rows that have been read."""
        return np.concatenate([work(placed) for _, placed in self.blocks(read)], axis=-1)

    def blocks(self, read: RowValues, depth: int = 1) -> Iterator[tuple[slice, Placed]]:
        """A chunk's rows in one block or more, with room for `depth` numbers to each attribute."""
        step = max(_BLOCK_CELLS // max(len(self.counts) * depth, len(self.totals), 32), 200)
        for first in range(0, read.n_rows or 1, step):
            yield slice(first, first + step), self.placer.block(read, slice(first, first + step))

    def scores_at(self, placed: Placed) -> Floats:
        n_scores = len(self.fitted.bands[0].start)
        scores = np.zeros((n_scores, placed.n_rows))
        for band, rows in self._by_band(placed):
            scores[n_scores > 1 :, rows] = self.adder(band).totals(placed.take(rows)).T
        if self.fitted.network:
            scores += self.summed_out(placed).T
        least = self.fitted.least
        return scores if least is None else np.maximum(scores, least)

    def probabilities_at(self, placed: Placed) -> Floats:
        return softmax(self.scores_at(placed))

    def intervals_at(self, placed: Placed) -> Floats:
        """For a number, three rows: the prediction, and the ends of its 90% interval."""
        found = self.scores_at(placed).repeat(3, axis=0)
        for band, rows in self._by_band(placed):
            if (interval := self.fitted.bands[band].interval) is not None:
                found[1, rows] -= np.interp(found[0, rows], interval[0], interval[1])
                found[2, rows] += np.interp(found[0, rows], interval[0], interval[2])
        return found if self.fitted.least is None else np.maximum(found, self.fitted.least)

    def shares_by_band(self, placed: Placed) -> Iterator[tuple[Ints | slice, Floats]]:
        """The rows of each band, with their attributes' parts as (attributes, rows, scores).

        They add up to the `relative` scores less the first band's start, before any raising to
        `least`. What comes of attributes being unknown is split evenly among those attributes.
        """
        for band, rows in self._by_band(placed):
            own, adder = placed.take(rows), self.adder(band)
            shares, rest = adder.shares(own), adder.start - relative(self.fitted.bands[0].start)
            if self.fitted.network:
                rest = rest + relative(self.summed_out(own))
            if rest.any():
                unknown = own.places == self.placer.unknown
                each, (positions, where) = rest / unknown.sum(0).clip(1)[:, None], unknown.nonzero()
                shares[positions, where] += each[where]
            yield rows, shares

    def summed_out(self, placed: Placed) -> Floats:
        """Shape (rows, classes): what a network adds for the attributes that are unknown."""
        assert self.fitted.network
        return self.fitted.network.summed_out(self.codes_at(placed))

    def codes_at(self, placed: Placed) -> Ints:
        """The class that each place lies in."""
        codes = np.empty(placed.places.shape, self.scheme.code_type)
        for ruler, places, row in zip(self.fitted.rulers, placed.places, codes, strict=True):
            row[:] = ruler.codes.take(places)
        return codes

    def bands_at(self, placed: Placed) -> Ints:
        """Each row's band, by the stakes of its known attributes."""
        unknown = placed.places == self.placer.unknown
        lacking = np.flatnonzero(unknown.any(axis=1))
        lost = np.einsum("a,ar->r", self._stakes[lacking], unknown[lacking])
        return self._most_lost.searchsorted(lost)

    def adder(self, band: int) -> Adder:
        if band not in self._adders:
            self._adders[band] = Adder(self.fitted, self.fitted.bands[band])
        return self._adders[band]

    @cached_property
    def _adders(self) -> dict[int, Adder]:
        return {}

    @cached_property
    def _stakes(self) -> Ints:
        return np.array(self.fitted.stakes, np.int64)

    @cached_property
    def _most_lost(self) -> Ints:
        return self._stakes.sum() - np.array([band.floor for band in self.fitted.bands])

    def _by_band(self, placed: Placed) -> Iterator[tuple[int, Ints | slice]]:
        if len(self.fitted.bands) == 1 or not (placed.places == self.placer.unknown).any():
            yield int(self._most_lost.searchsorted(0)), slice(None)
            return
        bands = self.bands_at(placed)
        present = np.flatnonzero(np.bincount(bands)).tolist()
        for band in present:
            yield band, slice(None) if len(present) == 1 else np.flatnonzero(bands == band)

    def _influence_on(self, sample: OrderedSystem) -> Floats:
        """The mean distance of each attribute's part of a row's scores from its usual part."""
        n_scores = len(self.fitted.bands[0].start)
        most = min(_INFLUENCE_SCORES, _BLOCK_CELLS // max(len(self.counts), 1)) // n_scores
        rows = sample.take(slice(None, None, -(-len(sample) // max(most, 200))))
        weights, distances = _weights_of(rows), np.zeros(len(self.counts))
        for at, shares in enumerate(self.adder(0).shares(self.place_system(rows))):
            shares = shares - weights @ shares / weights.sum()
            centre = shares.sum(axis=1) / n_scores if n_scores > 1 else np.zeros(len(rows))
            distances[at] = weights @ (abs(shares - centre[:, None]).sum(axis=1) + abs(centre))
        return (distances / (distances.sum() or 1)).round(9)


def _weights_of(sample: OrderedSystem) -> Floats:
    """How many of the table's rows each stands for."""
    weights = sample.row_weights
    return weights if sample.class_scale is None else weights * sample.class_scale[sample.decisions]


def count_attributes(system: OrderedSystem) -> list[Floats]:
    """For each attribute, the rows as (levels, decision classes). They add across chunks."""
    return [
        system.count(codes, attribute.unknown + 1)[:-1]
        for attribute, codes in zip(system.attributes, system.codes, strict=True)
    ]
