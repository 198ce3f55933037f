"""From a sample's empty regions to a table's gaps: widened, rounded, and checked on every row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Ints, Mask
from roughbayes.bayes.unseen.empty_regions import find_regions, least_product
from roughbayes.bayes.unseen.widening import trimmed, widened
from roughbayes.columns.column import NO_DECISION
from roughbayes.picking import even_draws
from roughbayes.scoring.gaps import Gap, GapSpan
from roughbayes.system.bitset import pack
from roughbayes.system.sample import read_values
from roughbayes.system.system import OrderedSystem, Scheme
from roughbayes.system.worth import is_tally

USUAL_GAPS = 10
_MOST_ROWS = 2**15
_FEWEST_ROWS = 30
_MOST_TRIMMED = 3  # of the regions that are only nearly empty
_CORNERS, _CORNERS_IF_THOROUGH = 400, 10_000
_MOST_INTRUDERS = 100_000
_LEAST_LEFT = 0.25  # of a sample's gap, once it is clear of the table's rows


@dataclass(frozen=True, eq=False)
class Intruders:
    """The rows of a table that lie in the gaps of its sample. Those of its chunks add."""

    values: list[list[Array]]
    """For each gap and each of its conditions. No more are kept than refute a gap."""

    @classmethod
    def of(cls, scheme: Scheme, gaps: Sequence[Gap], chunk: pd.DataFrame) -> Intruders:
        """A row counts whether or not it has a decision."""
        needed = {span.position: span.attribute.column for gap in gaps for span in gap.spans}
        read, _ = read_values(list(needed.values()), NO_DECISION, chunk, scheme.weights)
        columns = dict(zip(needed, read.columns, strict=True))
        counts = True if read.weights is None else read.weights > 0
        inside = (np.flatnonzero(gap.holds(columns, len(chunk)) & counts) for gap in gaps)
        pairs = zip(gaps, inside, strict=True)
        return cls([[columns[span.position][rows] for span in gap.spans] for gap, rows in pairs])

    def __add__(self, other: Intruders) -> Intruders:
        return Intruders(
            [
                [np.concatenate(pair)[: _MOST_INTRUDERS + 1] for pair in zip(*both, strict=True)]
                for both in zip(self.values, other.values, strict=True)
            ]
        )


class GapSearch:
    """The gaps of a sample that has its `values`. A longer table must then bear them out."""

    def __init__(
        self, sample: OrderedSystem, top: int = USUAL_GAPS, is_thorough: bool = False
    ) -> None:
        self._sample = sample
        self._found: list[Gap] = []
        if not top:
            return
        counts_cases = is_tally(sample)
        if sample.weights is not None:
            self._sample = sample = sample.take(sample.weights > 0)
        assert sample.values is not None
        rows_of = cache(lambda span: pack(span.holds(self._values(span))))
        self._lies_within = cache(lambda span, other: not (rows_of(span) & ~rows_of(other)).any())
        rows = _rows_to_test(sample, counts_cases)
        if len(rows) < _FEWEST_ROWS:
            return
        tries = _MOST_TRIMMED
        n_corners = _CORNERS_IF_THOROUGH if is_thorough else _CORNERS
        columns = [own[rows] for own in sample.values]
        for region in find_regions(sample.attributes, columns, n_corners):
            if len(self._found) == top or not (region.is_empty or tries):
                break
            if not any(self._repeats(region.spans, gap) for gap in self._found):
                tries -= not region.is_empty
                self._add(region.spans, region.least_share)

    @property
    def check(self) -> Callable[[pd.DataFrame], Intruders]:
        """What to do with each chunk of the table. It holds no rows, so it can go to a cluster."""
        return partial(Intruders.of, self._sample.scheme, self._found)

    def gaps(self, intruders: Intruders) -> tuple[Gap, ...]:
        """The most surprising first, each drawn back from any rows that the table has in it."""
        gaps = []
        for gap, inside in zip(self._found, intruders.values, strict=True):
            if spans := self._cleared(gap.spans, inside, _LEAST_LEFT):
                gaps.append(self._gap(spans) if len(inside[0]) else gap)
        return tuple(sorted(gaps, key=lambda gap: -gap.expected_rows))

    def _add(self, region: Sequence[GapSpan], least_share: float) -> None:
        inside = np.logical_and.reduce([span.holds(self._values(span)) for span in region])
        spans = self._cleared(region, [self._values(span)[inside] for span in region], least_share)
        if spans is None:
            return
        covers = [span.holds(self._values(span)) for span in spans]
        for at, span in enumerate(spans):
            others = np.logical_and.reduce(covers[:at] + covers[at + 1 :])
            spans[at] = widened(span, self._values(span), others)
            covers[at] = spans[at].holds(self._values(span))
        self._found.append(self._gap(spans, covers))

    def _repeats(self, spans: Sequence[GapSpan], gap: Gap) -> bool:
        """Whether a region is a variant of a gap, or is empty only because that gap is."""
        return _is_variant(spans, gap) or all(
            any(self._lies_within(span, other) for span in spans) for other in gap.spans
        )

    def _cleared(
        self, region: Sequence[GapSpan], inside: Sequence[Array], least_share: float
    ) -> list[GapSpan] | None:
        """The region trimmed until none of some rows is in it, if enough of it is then left."""
        spans = list(region)
        if not len(inside[0]):
            return spans
        if len(inside[0]) > _MOST_INTRUDERS:
            return None
        while len(inside[0]):
            trims = list(map(trimmed, spans, map(self._values, spans), inside, strict=True))
            options = [(gain, at, span) for at, (gain, span) in enumerate(trims) if span]
            if not options:
                return None
            _, at, span = max(options, key=lambda option: option[0])
            spans[at], left = span, span.holds(inside[at])
            inside = [values[left] for values in inside]
        is_enough = self._gap(spans).expected_rows >= least_share * self._gap(region).expected_rows
        return spans if is_enough else None

    def _gap(self, spans: Sequence[GapSpan], covers: list[Mask] | None = None) -> Gap:
        covers = covers or [span.holds(self._values(span)) for span in spans]
        known = [_is_known(span, self._values(span)) for span in spans]
        rows, weight = self._even_rows
        expected = least_product(*pack(np.array([covers, known])[..., rows]))
        return Gap(tuple(sorted(spans, key=lambda span: span.position)), float(expected * weight))

    def _values(self, span: GapSpan) -> Array:
        assert self._sample.values is not None
        return self._sample.values[span.position]

    @cached_property
    def _even_rows(self) -> tuple[Ints | slice, float]:
        """Rows that all stand for as many of the table's, and that number."""
        sample = self._sample
        weights = sample.row_weights
        if sample.class_scale is not None:
            weights = weights * sample.class_scale[sample.decisions]
        if weights.min() == weights.max():
            return slice(None), weights[0]
        is_short = weights.sum() <= _MOST_ROWS and not (weights % 1).any()
        weight = 1 if is_short else weights.sum() / _MOST_ROWS
        return even_draws(weights, round(weights.sum() / weight)), float(weight)


def _rows_to_test(sample: OrderedSystem, counts_cases: bool) -> Ints:
    """Rows that are independent evidence: one of each subject, or as many as a count says."""
    if counts_cases and (weights := sample.weights) is not None:
        return even_draws(weights, min(round(weights.sum()), _MOST_ROWS))
    if sample.subjects is not None:
        return np.sort(np.unique(sample.subjects, return_index=True)[1])[:_MOST_ROWS]
    return np.arange(min(len(sample), _MOST_ROWS))


def _is_known(span: GapSpan, values: Array) -> Mask:
    return values >= 0 if span.classes else ~np.isnan(values)


def _is_variant(spans: Sequence[GapSpan], gap: Gap) -> bool:
    """Whether a region overlaps a gap, and has all of its attributes or only some of them."""
    own = {span.position: span for span in spans}
    shared = [span for span in gap.spans if span.position in own]
    is_nested = len(shared) == min(len(spans), len(gap.spans))
    return is_nested and all(span.meets(own[span.position]) for span in shared)
