"""For every row, the few attributes that push its prediction most, as columns of a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Floats, Ints
from roughbayes.errors import SpecError
from roughbayes.grouping.naming import range_labels
from roughbayes.scoring.adding import relative
from roughbayes.scoring.decisions import TIE, Policy, require_classes, rivals
from roughbayes.scoring.placing import Placed
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.tables import Ruler
from roughbayes.system.roles import class_named
from roughbayes.system.rows import Rows, RowValues, map_values
from roughbayes.system.system import Scheme

_TEXT = pa.large_string()


def count_reasons(scheme: Scheme, n: Any) -> int:
    """As many as were asked for, but no more than there are attributes."""
    if isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 1:
        raise SpecError(f"The number of reasons must be a whole number, 1 or more, not {n!r}.")
    return min(int(n), len(scheme.attributes))


def phrases_of(ruler: Ruler) -> tuple[list[str], list[str]]:
    """For each place, the words before a row's own value and after it. Only steps have a value."""
    attribute, steps = ruler.attribute, ruler.codes[: ruler.n_steps]
    is_named = ruler.n_steps and attribute.labels != range_labels(
        attribute.column, attribute.cuts, attribute.spans
    )
    levels = [attribute.describe([code]) for code in range(attribute.n_levels)]
    before = [*[f"{attribute.name} is "] * len(steps), *levels, f"{attribute.name} is unknown"]
    if ruler.n_steps and attribute.column.format.special:
        before[-1] += " or special"
    after = [f" ({attribute.labels[code]})" if is_named else "" for code in steps]
    return before, after + [""] * (len(before) - len(after))


@dataclass(frozen=True, eq=False)
class Reasoner:
    """Splits rows' scores among their attributes, and words the largest parts."""

    scorer: Scorer
    policy: Policy

    def table(self, rows: Rows, n: int, towards: object = None) -> pd.DataFrame:
        """What `Model.reasons` returns."""
        scheme = self.scorer.scheme
        n, goal = count_reasons(scheme, n), self.policy.target
        if towards is not None:
            require_classes(scheme, "class for reasons to point towards")
            goal = class_named(scheme.decision, str(towards), "towards")
        parts, index = map_values(scheme, rows, lambda read: self._chunk(read, n, goal))
        blocks = [block for part in parts for block in part]
        columns = {}
        for rank in range(n):
            texts = pa.chunked_array([own[rank] for own, _ in blocks], _TEXT)
            columns[f"reason_{rank + 1}"] = pd.array(texts, pd.StringDtype("pyarrow", np.nan))
            columns[f"effect_{rank + 1}"] = np.concatenate([own[rank] for _, own in blocks])
        return pd.DataFrame(columns, index, copy=False)

    def pushes(self, placed: Placed, goal: int | None) -> Floats:
        """Shape (attributes, rows): each one's part of the number, or of the goal's log-odds.

        Those are against the row's likeliest other class. With no goal, it is the predicted class.
        """
        pushes = np.empty(placed.places.shape)
        for rows, shares in self.scorer.shares_by_band(placed):
            for into, own in zip(pushes, self._towards(shares, goal), strict=True):
                into[rows] = own  # several times faster than all attributes at once
        return pushes

    def _towards(self, shares: Floats, goal: int | None) -> Floats:
        if shares.shape[2] == 1:
            return -shares[..., 0] if goal == 0 else shares[..., 0]
        n_rows, start = shares.shape[1], relative(self.scorer.fitted.bands[0].start)
        scores = np.vstack([np.zeros(n_rows), (start + shares.sum(axis=0)).T])
        chosen = self.policy.decide(scores) if goal is None else np.full(n_rows, goal)
        signs = np.eye(len(scores))[:, 1:]
        contrast = signs.take(chosen, axis=0) - signs.take(rivals(scores, chosen), axis=0)
        return np.einsum("ark,rk->ar", shares, contrast)

    def _chunk(self, read: RowValues, n: int, goal: int | None) -> list[tuple[list[Any], Floats]]:
        """For each block of rows, the texts and the effects, by rank."""
        scorer, found = self.scorer, []
        for rows, placed in scorer.blocks(read, 2 * len(scorer.fitted.bands[0].start)):
            pushes = self.pushes(placed, goal)
            positions = _largest(abs(pushes) if scorer.scheme.is_number else pushes, n)
            cells = positions * placed.n_rows + np.arange(placed.n_rows)
            effects, places = pushes.take(cells) + 0.0, placed.places.take(cells)
            values = np.zeros(pushes.shape)
            for at, own in enumerate(read.values):
                values[at] = 0 if own is None else own[rows]
            texts = self._words(
                positions.ravel(), places.ravel(), values.take(cells.ravel()), effects.ravel()
            )
            by_rank = [texts.slice(rank * placed.n_rows, placed.n_rows) for rank in range(n)]
            found.append((by_rank, effects))
        return found

    def _words(self, positions: Ints, places: Ints, values: Floats, effects: Floats) -> Any:
        """The reasons' texts; null for an attribute that has no effect."""
        firsts, n_steps, before, after = self._phrases
        has_value = places < n_steps.take(positions)
        shown = pa.array(values + 0.0, mask=~has_value).cast(_TEXT)
        columns = self.scorer.scheme.columns
        is_time = np.take([column.is_time for column in columns], positions)
        is_odd = has_value & (is_time | (abs(values) >= 1e10))
        for at in np.unique(positions[is_odd]):  # times, and what Arrow gives an exponent
            codes, distinct = pd.factorize(values[is_own := is_odd & (positions == at)])
            texts = pa.array(list(map(columns[at].show, distinct.tolist())), _TEXT)
            shown = pc.replace_with_mask(shown, is_own, texts.take(codes))
        negligible = 0 if self.scorer.scheme.is_number else TIE
        phrases = pa.array(firsts.take(positions) + places, mask=abs(effects) <= negligible)
        parts = before.take(phrases), shown.fill_null(""), after.take(phrases)
        return pc.binary_join_element_wise(*parts, pa.scalar("", _TEXT))

    @cached_property
    def _phrases(self) -> tuple[Ints, Ints, Any, Any]:
        """Where each attribute's phrases start, its steps, and all phrases laid end to end."""
        rulers = self.scorer.fitted.rulers
        firsts = np.cumsum([0, *(ruler.unknown + 1 for ruler in rulers)])
        phrases = list(map(phrases_of, rulers))
        before, after = (pa.array([t for own in phrases for t in own[i]], _TEXT) for i in (0, 1))
        return firsts, np.array([ruler.n_steps for ruler in rulers]), before, after


def _largest(pushes: Floats, n: int) -> Ints:
    """Shape (n, rows): the positions of each row's largest, in order.

    A position rides in the last bits of its number, since sorting is far faster than `argsort`.
    """
    mask = (1 << len(pushes).bit_length()) - 1
    keys = np.bitwise_or(pushes.T.view(np.int64), mask, order="C")
    keys -= np.arange(len(pushes))
    keys.view(float).sort()
    return np.ascontiguousarray(~keys[:, : -n - 1 : -1].T & mask)
