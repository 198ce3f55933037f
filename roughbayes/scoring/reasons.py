"""For every row, the few attributes that push its prediction most, as columns of a table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.errors import check_count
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
    check_count("The number of reasons", n)
    return min(int(n), len(scheme.attributes))


def phrases_of(ruler: Ruler) -> tuple[list[str], list[str]]:
    """For each place, the words before a row's own value and after it. Only steps have a value."""
    attribute, steps = ruler.attribute, ruler.codes[: ruler.n_steps]
    is_named = ruler.n_steps and attribute.labels != range_labels(
        attribute.column, attribute.cuts, attribute.spans
    )
    levels = [attribute.describe([code]) for code in range(attribute.n_levels)]
    before = [*[f"{attribute.name} is "] * len(steps), *levels, f"{attribute.name} is unknown"]
    if attribute.column.hides_special:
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
            columns[f"reason_{rank + 1}"] = texts.to_pandas().array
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
        firsts, n_steps, phrases = self._phrases
        columns, has_value = self.scorer.scheme.columns, places < n_steps.take(positions)
        pieces, numbers = [phrases], np.zeros((len(places), 3), np.intp)
        numbers[:, 0] = firsts.take(positions) + 2 * places.astype(np.intp)
        numbers[:, 2] = numbers[:, 0] + 1

        def spell(where: Mask, show: Callable[[Floats], Any]) -> None:
            codes, distinct = _shared(values[where] + 0.0)
            numbers[where, 1] = codes + sum(map(len, pieces))
            pieces.append(pa.array(show(distinct)).cast(_TEXT))

        # Arrow writes numbers fastest, but not times, and it gives large numbers an exponent.
        is_time = np.take([column.is_time for column in columns], positions)
        is_odd = has_value & (is_time | (abs(values) >= 1e10))
        spell(has_value & ~is_odd, np.asarray)
        for at in np.unique(positions[is_odd]):
            spell(is_odd & (positions == at), np.vectorize(columns[at].show, [object]))
        negligible = 0 if self.scorer.scheme.is_number else TIE
        return _joined(pa.concat_arrays(pieces), numbers, abs(effects) > negligible)

    @cached_property
    def _phrases(self) -> tuple[Ints, Ints, Any]:
        """Where each attribute's phrases start, and its steps; then no words, and all phrases."""
        rulers = self.scorer.fitted.rulers
        firsts = np.cumsum([1, *(2 * (ruler.unknown + 1) for ruler in rulers)])
        pairs = (pair for ruler in rulers for pair in zip(*phrases_of(ruler), strict=True))
        phrases = pa.array(["", *chain.from_iterable(pairs)], _TEXT)
        return firsts, np.array([ruler.n_steps for ruler in rulers]), phrases


def _shared(values: Floats) -> tuple[Ints, Floats]:
    """Each value's place among the distinct ones, unless so few repeat that it would not pay."""
    some = values[:2000]
    is_varied = len(pd.unique(some)) > 0.99 * len(some)
    return (np.arange(len(values)), values) if is_varied else pd.factorize(values)


def _joined(pieces: Any, numbers: Ints, is_valid: Mask) -> Any:
    """For each row of `numbers`, those pieces as one text.

    Taking them lays them end to end, so only the offsets need thinning. Arrow's join is far slower.
    """
    _, offsets, data = pieces.take(numbers.ravel()).buffers()
    starts = np.frombuffer(offsets, np.int64, numbers.size + 1)[:: numbers.shape[1]].copy()
    buffers = [pa.array(is_valid).buffers()[1], pa.py_buffer(starts), data]
    return pa.Array.from_buffers(_TEXT, len(numbers), buffers)


def _largest(pushes: Floats, n: int) -> Ints:
    """Shape (n, rows): the positions of each row's largest, in order.

    A position rides in the last bits of its number, since sorting is far faster than `argsort`.
    """
    mask = (1 << len(pushes).bit_length()) - 1
    keys = np.bitwise_or(pushes.T.view(np.int64), mask, order="C")
    keys -= np.arange(len(pushes))
    keys.view(float).sort()
    return np.ascontiguousarray(~keys[:, : -n - 1 : -1].T & mask)
