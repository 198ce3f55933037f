"""Unseen associations: combinations of classes that no row has, the most plausible first."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.bayes.unseen.combinations import Tally, keys_of, nearest_rows, tally_table
from roughbayes.bayes.unseen.plausibility import fit_mixture
from roughbayes.bayes.unseen.search import Search, count_unseen
from roughbayes.errors import LimitError, SpecError, TableError, suggest
from roughbayes.scoring.decisions import TIE, leaders, softmax, winners
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.attribute import Attribute
from roughbayes.system.rows import encode_rows, label_rows
from roughbayes.system.system import Scheme, named_codes

MOST_ATTRIBUTES = 100
MOST_TOP = 100_000
MOST_LISTED = 5_000_000

RESULTS = (
    "prediction", "probability", "tie", "expected_rows", "nearest_rows", "distance", "differs_in"
)  # fmt: skip

_USUAL_ATTRIBUTES = 5
_FEWEST_UNSEEN = 100
_MOST_TO_TALLY = 1_000_000
_SCORED_CELLS = 4_000_000


class Unseen:
    """The combinations of some attributes' classes that no row of a table has.

    Its frames have a column for each of `attributes`, then the `RESULTS`. An attribute that has
    the name of a result gets " (attribute)" added; `headers` has the names as they are used.
    """

    def __init__(
        self,
        scorer: Scorer,
        table: Any,
        attributes: Sequence[str] | None = None,
        given: Mapping[str, Any] | None = None,
        decision: Any = None,
    ) -> None:
        scheme = scorer.scheme
        self._scorer = scorer
        self._decision = None if decision is None else _class_of(scheme.decision, decision)
        fixed = _fixed_levels(scheme, given or {})
        self.notices: list[str] = []
        """`top` adds one if it cannot prove its list to be the best."""
        if attributes is None:
            positions, tally = _default_attributes(scorer, table, fixed)
        else:
            positions = list(dict.fromkeys([*scheme.positions(attributes), *fixed]))
            _check_size(positions)
            tally = tally_table(scheme, table, positions)
        self._positions = positions
        self.attributes = tuple(scheme.names[at] for at in positions)
        self.headers = _headers(self.attributes)
        if attributes is None and len(positions) < len(scheme.attributes):
            self.notices.append(
                f"Combinations are of {len(positions)} of the {len(scheme.attributes)} attributes, "
                f"those that matter most to the decision: {', '.join(self.attributes)}."
            )

        own_scheme = replace(scheme, attributes=tuple(scheme.attributes[at] for at in positions))
        self._search = Search(
            fit_mixture(own_scheme, self._decided(tally)),
            _choices(scheme, positions, fixed),
            tally.over(range(len(positions))),
            None if decision is None else self._shortfall,
        )
        self.count = self._search.count
        """How many combinations agree with `given` and are unseen, whatever their decision."""

    def top(self, n: int = 20) -> pd.DataFrame:
        """The `n` most plausible."""
        if not isinstance(n, int | np.integer) or n < 1:
            raise SpecError(f"top must be a whole number, 1 or more, and was {n!r}.")
        if min(n, self.count) > MOST_TOP:
            raise LimitError(f"top is {n:,}; the limit is {MOST_TOP:,}. Ask for fewer, or for all.")
        codes, is_proven = self._search.best(min(int(n), MOST_TOP))
        notice = (
            "There are too many combinations to rule them all out, so these are the most "
            "plausible that a bounded search found. Fewer attributes give an exact list."
        )
        if not is_proven and notice not in self.notices:
            self.notices.append(notice)
        return self._frame(codes)

    def chunks(self) -> Iterator[pd.DataFrame]:
        """All of them, the most plausible first, in one frame or more."""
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

    def _scores(self, codes: Ints) -> Floats:
        """As for rows in which nothing else is known."""
        scheme = self._scorer.scheme
        step = _SCORED_CELLS // len(scheme.attributes)
        parts: list[Floats] = [np.empty((scheme.decision.n_classes, 0))]
        for start in range(0, codes.shape[1], step):
            block = codes[:, start : start + step]
            rows = scheme.unknown_codes.repeat(block.shape[1], axis=1)
            rows[self._positions] = block
            parts.append(self._scorer.scores(rows))
        return np.hstack(parts)

    def _shortfall(self, codes: Ints) -> Floats:
        scores = self._scores(codes)
        behind = scores.max(axis=0) - scores[self._decision] + TIE
        return np.where(winners(scores) == self._decision, 0, behind)

    def _decided(self, tally: Tally) -> Tally:
        """Rows with no decision still show what goes together. They take the predicted one."""
        codes = tally.codes.copy()
        blank = codes[-1] >= self._scorer.scheme.decision.n_classes
        codes[-1, blank] = winners(self._scores(codes[:-1, blank]))
        return replace(tally, codes=codes)

    def _frame(self, codes: Ints, start: int = 0) -> pd.DataFrame:
        scheme, seen = self._scorer.scheme, self._search.seen
        index = pd.RangeIndex(start, start + codes.shape[1])
        scores, support = self._scores(codes), nearest_rows(seen, codes)
        chosen = winners(scores)
        classes = [
            named_codes(scheme.attributes[at], own)
            for at, own in zip(self._positions, codes, strict=True)
        ]
        results = [
            label_rows(scheme, chosen, index).array,
            softmax(scores)[chosen, np.arange(len(index))],
            leaders(scores).sum(axis=0) > 1,
            seen.rows.sum() * np.exp(self._search.mixture.log_probability(codes)),
            support.rows.astype(int),
            support.distance,
            _listed(self.attributes, support.differs),
        ]
        columns = zip((*self.headers, *RESULTS), (*classes, *results), strict=True)
        return pd.DataFrame(dict(columns), index)


def _listed(names: Sequence[str], marks: Mask) -> pd.Index:
    """For each column of `marks`, the marked names as one text."""
    keys = keys_of(marks, [2] * len(names))
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    texts = [", ".join(compress(names, marks[:, at])) for at in first]
    return pd.Index(texts, dtype=str)[same]


def _headers(names: Sequence[str]) -> tuple[str, ...]:
    headers: list[str] = []
    for name in names:
        header = name
        while header in RESULTS or header in headers or (header != name and header in names):
            header += " (attribute)"
        headers.append(header)
    return tuple(headers)


def _class_of(attribute: Attribute, value: Any) -> int:
    """The code of a raw value or a class name."""
    with suppress(TableError):  # a mistyped class name is not a number, either
        codes = encode_rows(Scheme((attribute,), attribute), {attribute.name: value})[0]
        if len(codes) == 1 and codes[0] != attribute.unknown:
            return int(codes[0])
    hint = suggest(value, attribute.level_names)
    raise TableError(f"{attribute.name!r} has no class for {value!r}. {hint}")


def _fixed_levels(scheme: Scheme, given: Mapping[str, Any]) -> dict[int, int]:
    pairs = zip(scheme.positions(given), given.values(), strict=True)
    return {at: _class_of(scheme.attributes[at], value) for at, value in pairs}


def _choices(scheme: Scheme, positions: Sequence[int], fixed: dict[int, int]) -> list[Ints]:
    return [
        np.array([fixed[at]]) if at in fixed else np.arange(scheme.attributes[at].n_levels)
        for at in positions
    ]


def _check_size(positions: Sequence[int]) -> None:
    if not positions:
        raise TableError("Unseen associations need at least one attribute.")
    if len(positions) > MOST_ATTRIBUTES:
        raise LimitError(
            f"Combinations of {len(positions):,} attributes were asked for; "
            f"the limit is {MOST_ATTRIBUTES}."
        )


def _default_attributes(
    scorer: Scorer, table: Any, fixed: dict[int, int]
) -> tuple[list[int], Tally]:
    """The given attributes and the five that matter most; more if those leave little unseen."""
    scheme, ranked = scorer.scheme, _by_influence(scorer)
    # So many combinations that the rows cannot fill them.
    ample = min(scorer.totals.sum(), _MOST_TO_TALLY) + _FEWEST_UNSEEN
    options = []
    for size in range(_USUAL_ATTRIBUTES, max(len(ranked), _USUAL_ATTRIBUTES) + 1):
        options.append(sorted({*ranked[:size], *fixed}))
        if math.prod(map(len, _choices(scheme, options[-1], fixed))) >= ample:
            break
    widest = options[-1]
    _check_size(widest)
    tally = tally_table(scheme, table, widest)
    for positions in options[:-1]:
        axes = [widest.index(at) for at in positions]
        if count_unseen(tally.over(axes), _choices(scheme, positions, fixed)) >= _FEWEST_UNSEEN:
            return positions, tally.over([*axes, len(widest)])
    return widest, tally


def _by_influence(scorer: Scorer) -> list[int]:
    """The attributes that vary, those that carry most of the evidence first."""
    order = np.argsort(-scorer.influence, kind="stable").tolist()
    return [at for at in order if scorer.scheme.attributes[at].n_levels > 1]
