"""The combinations of classes that no row has, the most plausible first."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.unseen.choosing import (
    choose_attributes,
    class_of,
    fixed_levels,
    level_choices,
)
from roughbayes.bayes.unseen.combinations import Combinations, keys_of, nearest_rows, nearest_to_box
from roughbayes.bayes.unseen.entries import Entry, level_text
from roughbayes.bayes.unseen.merging import Box, Merger, combinations_in
from roughbayes.bayes.unseen.outlook import Outlook
from roughbayes.bayes.unseen.plausibility import fit_mixture
from roughbayes.bayes.unseen.search import Search
from roughbayes.errors import LimitError, check_count
from roughbayes.notices import Notice
from roughbayes.rules.rule import Condition
from roughbayes.scoring.decisions import Policy
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.system import named_codes

MOST_TOP = 100_000
MOST_MERGED = 1000
MOST_LISTED = 5_000_000
_SUPPORT = ("expected_rows", "nearest_rows", "distance", "differs_in")
RESULTS = ("prediction", "probability", "tie", *_SUPPORT)
NUMBER_RESULTS = ("prediction", "low", "high", *_SUPPORT)

_RANKED_FOR_EACH_ENTRY = 50
_UNPROVEN = Notice(
    "There are too many combinations to rule them all out, so these are the most plausible that "
    "a bounded search found. Fewer attributes give an exact list.",
    "unproven",
)
# How each figure of an entry comes from those of its combinations, if not as their mean.
_EXTREMES: dict[str, Callable[[Any], Any]] = {"tie": np.any, "low": np.min, "high": np.max}


class Unseen:
    """The combinations of some attributes' classes that no row of a table has.

    Its frames have a column for each of `attributes`, then the `RESULTS`, or the `NUMBER_RESULTS`
    if the decision is a number. An attribute that has the name of a result gets " (attribute)"
    added; `headers` has the names as they are used.

    Args:
        scorer: A model's `scorer`.
        table: Any table that `fit` takes, or an ordered system with the model's classes.
        attributes: The attributes to combine. By default, those that matter most.
        given: A raw value or a class name for each attribute that is held fixed.
        decision: Keep only the combinations whose prediction is, or lies in, this class.
        policy: A model's `policy`, if it has a threshold or costs.

    >>> import roughbayes as rb
    >>> table = {"sky": ["sun", "sun", "rain"] * 4, "wind": ["calm", "gale", "gale"] * 4,
    ...          "sail": ["yes", "no", "no"] * 4}
    >>> listing = Unseen(rb.fit(table, "sail", bayes="naive").scorer, table)
    >>> listing.count, listing.entries()[0].case
    (1, 'sky is rain AND wind is calm')
    """

    def __init__(
        self,
        scorer: Scorer,
        table: Any,
        attributes: Sequence[str] | None = None,
        given: Mapping[str, Any] | None = None,
        decision: Any = None,
        policy: Policy | None = None,
    ) -> None:
        self._scheme = scheme = scorer.scheme
        wanted = None if decision is None else class_of(scheme.decision, decision)
        fixed = fixed_levels(scheme, given or {})
        positions, tally = choose_attributes(scorer, table, attributes, fixed)
        self._outlook = Outlook(scorer, policy or Policy(), positions)
        self._combined = tuple(scheme.attributes[at] for at in positions)
        self._results = NUMBER_RESULTS if scheme.is_number else RESULTS
        self.attributes = tuple(attribute.name for attribute in self._combined)
        self.headers = _headers(self.attributes, self._results)
        self.notices: list[str] = []
        """`top` and `entries` add one if they cannot prove their list to be the best."""
        if attributes is None and len(positions) < len(scheme.attributes):
            text = (
                f"Combinations are of {len(positions)} of the {len(scheme.attributes)} attributes, "
                f"those that matter most to the decision: {', '.join(self.attributes)}."
            )
            self.notices.append(Notice(text, "combined", self.attributes))
        self._search = Search(
            fit_mixture(replace(scheme, attributes=self._combined), self._decided(tally)),
            level_choices(scheme, positions, fixed),
            tally.over(range(len(positions))),
            None if wanted is None else partial(self._outlook.shortfall, wanted),
        )
        self.count = self._search.count
        """How many combinations agree with `given` and are unseen, whatever their decision."""

    def entries(self, n: int = 20) -> list[Entry]:
        """The `n` most plausible different cases, and at most 1,000. Each prints as a sentence."""
        return self._merged(n)[0]

    def top(self, n: int = 20) -> pd.DataFrame:
        """The same as a frame. Past 1,000 entries, it goes on with single combinations."""
        entries, left = self._merged(n)
        singles = self._frame(left[:, : n - len(entries)], len(entries))
        if not entries:
            return singles
        merged = pd.DataFrame(list(map(self._record, entries)), columns=singles.columns)
        return pd.concat([merged, singles]) if len(singles) else merged

    def chunks(self) -> Iterator[pd.DataFrame]:
        """Every single combination, the most plausible first, in one frame or more."""
        if self.count > MOST_LISTED:
            raise LimitError(
                f"There are {self.count:,} unseen combinations; the limit for listing all is "
                f"{MOST_LISTED:,}. Ask for the top ones, or for fewer attributes."
            )
        return self._chunks()

    def _chunks(self) -> Iterator[pd.DataFrame]:
        listed = 0
        for codes in self._search.everything():
            if codes.size:
                yield self._frame(codes, listed)
                listed += codes.shape[1]
        if not listed:
            yield self._frame(self._search.seen.codes[:, :0])

    def _merged(self, n: int) -> tuple[list[Entry], Ints]:
        """The entries, and the next most plausible combinations."""
        check_count("top", n)
        if min(n, self.count) > MOST_TOP:
            raise LimitError(f"top is {n:,}; the limit is {MOST_TOP:,}. Ask for fewer, or for all.")
        n_merged = min(int(n), MOST_MERGED)
        n_ranked = min(int(n), MOST_TOP) + _RANKED_FOR_EACH_ENTRY * max(n_merged, 20)
        ranked, is_proven = self._search.best(n_ranked)
        if not is_proven and _UNPROVEN not in self.notices:
            self.notices.append(_UNPROVEN)
        n_in_order = [attribute.n_classes * attribute.is_ordered for attribute in self._combined]
        boxes, left = Merger(self._search, self._outlook.decide, n_in_order).merge(ranked, n_merged)
        entries = sorted(map(self._entry, boxes), key=lambda entry: -entry.expected_rows)
        return entries, left

    def _entry(self, box: Box) -> Entry:
        seen = self._search.seen
        codes = combinations_in(box, seen.codes.dtype)
        logs = self._search.mixture.log_probability(codes)
        outcomes, figures = self._outlook.figures(codes)
        mean = partial(np.average, weights=np.exp(logs - logs.max()))
        n_nearest, distance, differs = nearest_to_box(seen, box)
        return Entry(
            tuple(
                map(partial(Condition.on, self._scheme), self._outlook.positions, box, strict=True)
            ),
            tuple(codes[:, logs.argmax()].tolist()),
            codes.shape[1],
            float(self._expected(logs).sum()),
            n_nearest,
            distance,
            tuple(compress(self.attributes, differs)),
            self._scheme.decision,
            int(outcomes[0]),
            {name: _EXTREMES.get(name, mean)(own).item() for name, own in figures.items()},
        )

    def _record(self, entry: Entry) -> list[Any]:
        label = [] if self._scheme.is_number else [self._scheme.decision.outcomes[entry.outcome]]
        support = [entry.expected_rows, entry.nearest_rows, entry.distance]
        cells = map(level_text, entry.conditions)
        return [*cells, *label, *entry.figures.values(), *support, ", ".join(entry.differs_in)]

    def _expected(self, log_probabilities: Floats) -> Floats:
        return self._search.seen.rows.sum() * np.exp(log_probabilities)

    def _decided(self, tally: Combinations) -> Combinations:
        """Rows with no decision still show what goes together. They take the predicted one."""
        codes = tally.codes.copy()
        blank = codes[-1] >= self._scheme.decision.n_classes
        codes[-1, blank] = self._outlook.decide(codes[:-1, blank])
        return replace(tally, codes=codes)

    def _frame(self, codes: Ints, start: int = 0) -> pd.DataFrame:
        outcomes, figures = self._outlook.figures(codes)
        support = nearest_rows(self._search.seen, codes)
        cells = [
            *map(named_codes, self._combined, codes, strict=True),
            *([] if self._scheme.is_number else [self._scheme.outcomes.array.take(outcomes)]),
            *figures.values(),
            self._expected(self._search.mixture.log_probability(codes)),
            support.rows.astype(int),
            support.distance,
            _listed(self.attributes, support.differs),
        ]
        columns = zip((*self.headers, *self._results), cells, strict=True)
        return pd.DataFrame(dict(columns), pd.RangeIndex(start, start + codes.shape[1]))


def _listed(names: Sequence[str], marks: Mask) -> pd.Index:
    """For each column of `marks`, the marked names as one text."""
    keys = keys_of(marks, [2] * len(names))
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    texts = [", ".join(compress(names, marks[:, at])) for at in first]
    return pd.Index(texts, dtype=str)[same]


def _headers(names: Sequence[str], results: Sequence[str]) -> tuple[str, ...]:
    headers: list[str] = []
    for name in names:
        header = name
        while header in results or header in headers or (header != name and header in names):
            header += " (attribute)"
        headers.append(header)
    return tuple(headers)
