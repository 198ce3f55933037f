"""The smallest changes to a row that turn its prediction.

Smallest means in the fewest columns, and then past the fewest training rows. Every single change
is scored. Changes to more columns grow from the best few so far, and are then pulled back.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.columns.column import Label
from roughbayes.errors import SpecError, check_count
from roughbayes.scoring.decisions import Policy
from roughbayes.scoring.placing import Placed, single_rows
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.roles import class_named
from roughbayes.system.rows import Row, Rows, RowValues, as_rows, map_values, read_frame

MOST_CHANGES = 3
MOST_COLUMNS = 40
_MOST_LEVELS = 200
_PARENTS = 4
_ROWS_IN_A_ROUND = 1200

type Flip = dict[str, Label]
type Names = Iterable[str] | str | None
type _Change = dict[int, int]
"""A column's number among those that may change → the number of its new value."""
type _Judge = Callable[[Floats], tuple[Mask, Floats]]
"""From rows' scores: whether each has reached the goal, and a figure that rises towards it."""


class _Moves(NamedTuple):
    """The values that one column may take, and what they make of the attributes that read it."""

    name: str
    values: list[Label]
    positions: list[int]
    placed: Placed
    ranks: Floats
    """If the values have an order, the share of rows below each; else each one's own share."""


@dataclass(frozen=True, eq=False)
class Flipper:
    """Finds flips. It keeps each column's moves, which are the same for every row."""

    scorer: Scorer
    policy: Policy
    _moves: dict[int, _Moves] = field(default_factory=dict)

    def flips(self, given: Row, to: Any, fixed: Names, top: int) -> list[Flip]:
        """What `Model.flip` returns."""
        check_count("top", top)
        scorer, row = self.scorer, self.scorer.placer.row(given)
        scores = scorer.scores_at(row)
        judge, free = self._judge(to, scores), self._free(fixed)
        if judge(scores)[0].item():
            return [{}]
        is_known = (row.places != scorer.placer.unknown)[:, 0]
        positions = [at for at in free if is_known[at] and not self._is_later(given, at)]
        columns = [own for own in map(self._moves_of, positions[:MOST_COLUMNS]) if own.values]
        distances = [self._distances(given, row, own) for own in columns]
        found = _Search(scorer, row, columns, distances, judge).smallest(top) if columns else []
        return [{columns[c].name: columns[c].values[v] for c, v in own.items()} for own in found]

    def table(self, rows: Rows, to: Any, fixed: Names) -> pd.DataFrame:
        """What `Model.flip_table` returns."""
        scheme, fixed = self.scorer.scheme, _names(fixed)
        self.flips(Row([None] * len(scheme.names), {}), to, fixed, 1)  # checks them, given no rows

        def words(read: RowValues) -> list[str]:
            return [describe_flips(self.flips(row, to, fixed, 1)) for row in single_rows(read)]

        parts, index = map_values(scheme, rows, words)
        return pd.DataFrame({"flip": [text for own in parts for text in own]}, index, dtype="str")

    def _free(self, fixed: Names) -> list[int]:
        """The attributes that may change, the most important first."""
        scheme = self.scorer.scheme
        unused = {scheme.decision.name, *dict(scheme.set_aside)}
        held = {
            scheme.columns[at].source for at in scheme.positions(sorted(_names(fixed) - unused))
        }
        return [at for at in self._changeable if scheme.names[at] not in held]

    def _is_later(self, given: Row, at: int) -> bool:
        """Whether a date is after all of training's, so that each one on offer lies in its past."""
        column, value = self.scorer.scheme.columns[at], given.values[at]
        return column.kind == "date" and value is not None and value > column.high

    @cached_property
    def _changeable(self) -> list[int]:
        columns, used = self.scorer.scheme.columns, self.scorer.fitted.used_attributes
        sources = {columns[at].source for at in used}
        ranked = np.argsort(-self.scorer.influence, kind="stable").tolist()
        return [at for at in ranked if columns[at].name in sources]

    def _judge(self, to: Any, present: Floats) -> _Judge:
        scheme, policy = self.scorer.scheme, self.policy
        if scheme.is_number:
            aim = math.nan if to is None else float(scheme.decision.column.read_one(to))
            if not math.isfinite(aim):
                name = scheme.decision.name
                raise SpecError(f"{name!r} is a number, so a flip needs the value to reach, `to`.")
            sign = 1 if present.item() < aim else -1
            return lambda scores: (sign * scores[0] >= sign * aim, sign * scores[0])
        code = (
            int(policy.decide(present)[0])
            if to is None
            else class_named(scheme.decision, str(to), "to")
        )

        def judge(scores: Floats) -> tuple[Mask, Floats]:
            is_given, lead = policy.decide(scores) == code, policy.lead(scores, code)
            return (~is_given, -lead) if to is None else (is_given, lead)

        return judge

    def _moves_of(self, at: int) -> _Moves:
        """The new values are read as a user's would be, so the model checks what is returned."""
        if at not in self._moves:
            scheme, name = self.scorer.scheme, self.scorer.scheme.names[at]
            values, ranks = self._values(at)
            cells = as_rows(scheme, pd.DataFrame({name: pd.Series(values, dtype=object)}))
            placed = self.scorer.placer.block(read_frame(scheme, cells))
            own = [at, *(n for n, c in enumerate(scheme.columns) if c.source == name and n != at)]
            placed = Placed(placed.places[own], placed.beyond[own])
            self._moves[at] = _Moves(name, values, own, placed, ranks)
        return self._moves[at]

    def _values(self, at: int) -> tuple[list[Label], Floats]:
        ruler, landmarks = self.scorer.fitted.rulers[at], self.scorer.landmarks[at]
        attribute, column = ruler.attribute, ruler.attribute.column
        if landmarks is not None:
            numbers, ranks = landmarks.values.tolist(), landmarks.ranks(landmarks.values)
            if column.is_time:
                return list(map(column.show, numbers)), ranks
            return [int(x) if x.is_integer() and abs(x) < 2**53 else x for x in numbers], ranks
        shares = self._shares(at)
        level_of = dict(zip(attribute.members[::-1], column.levels[::-1], strict=True))
        commonest = np.argsort(-shares, kind="stable")[:_MOST_LEVELS].tolist()
        codes = sorted(code for code in commonest if code in level_of and shares[code])
        ranks = shares.cumsum() - shares / 2 if attribute.is_ordered else shares
        return [level_of[code] for code in codes], ranks[codes]

    def _shares(self, at: int) -> Floats:
        rows = self.scorer.counts[at].sum(axis=1)
        return rows / (rows.sum() or 1)

    def _distances(self, given: Row, row: Placed, moves: _Moves) -> Floats:
        """The share of rows that each move passes. Without an order, a rarer level is further."""
        at = moves.positions[0]
        ruler, landmarks = self.scorer.fitted.rulers[at], self.scorer.landmarks[at]
        place = int(row.places[at, 0])
        code = ruler.codes[place]
        if not ruler.attribute.is_ordered:
            return 1 - moves.ranks
        if landmarks is not None and place < ruler.n_steps:
            return abs(moves.ranks - landmarks.ranks(given.values[at]))
        shares = self._shares(at)
        is_blank = code == ruler.attribute.n_classes
        return abs(moves.ranks - (0.5 if is_blank else shares[:code].sum() + shares[code] / 2))


@dataclass(frozen=True, eq=False)
class _Search:
    scorer: Scorer
    row: Placed
    columns: Sequence[_Moves]
    distances: Sequence[Floats]
    judge: _Judge

    def smallest(self, top: int) -> list[_Change]:
        """Each in another set of columns; all in as few columns as were found to be enough."""
        parents: list[_Change] = [{}]
        offered = list(range(len(self.columns)))
        for size in range(1, MOST_CHANGES + 1):
            trials = [(own, column) for own in parents for column in offered if column not in own]
            if not trials:
                break
            found, best, progress = self._try(trials)
            if any(found):
                changes = self._distinct([own for own in found if own], top)
                return changes if size == 1 else self._pulled_back(changes)
            ranked = np.argsort(-progress, kind="stable").tolist()
            parents = list({frozenset(best[at].items()): best[at] for at in ranked}.values())
            parents = parents[:_PARENTS]
            offered = list(dict.fromkeys(trials[at][1] for at in ranked))
            rows = np.cumsum([len(self.columns[column].values) for column in offered]) * _PARENTS
            offered = offered[: max(int(rows.searchsorted(_ROWS_IN_A_ROUND)), MOST_CHANGES)]
        return []

    def _pulled_back(self, changes: list[_Change]) -> list[_Change]:
        """Each column but the last was moved as far as helps. It now goes only as far as needed."""
        for _ in range(len(changes[0]) - 1):  # each trial moves the first column to the end
            trials = [(dict(list(own.items())[1:]), next(iter(own))) for own in changes]
            changes = [own for own in self._try(trials)[0] if own]
        needed = [{c: v for c, v in own.items() if self._differs(c, v)} for own in changes]
        return self._distinct(needed, len(needed))

    def _differs(self, column: int, value: int) -> bool:
        moves = self.columns[column]
        pairs = zip(moves.placed, self.row, strict=True)
        return any((new[:, value] != old[moves.positions, 0]).any() for new, old in pairs)

    def _distinct(self, changes: list[_Change], top: int) -> list[_Change]:
        changes.sort(key=lambda own: (len(own), sum(self.distances[c][v] for c, v in own.items())))
        first: dict[frozenset[int], _Change] = {}
        for change in changes:
            first.setdefault(frozenset(change), change)
        return list(first.values())[:top]

    def _try(
        self, trials: Sequence[tuple[_Change, int]]
    ) -> tuple[list[_Change | None], list[_Change], Floats]:
        """Score each change with every value of one more column, all at once.

        For each: with the nearest value that reaches the goal, if any does; with the value that
        gets furthest; and how far that is.
        """
        sizes = [len(self.columns[column].values) for _, column in trials]
        ends = np.cumsum([0, *sizes]).tolist()
        placed = Placed(self.row.places.repeat(ends[-1], 1), self.row.beyond.repeat(ends[-1], 1))
        for (change, column), first, end in zip(trials, ends, ends[1:], strict=False):
            taken = [(c, slice(v, v + 1)) for c, v in change.items()]
            for number, values in (*taken, (column, slice(None))):
                moves = self.columns[number]
                for own, at in enumerate(moves.positions):
                    placed.places[at, first:end] = moves.placed.places[own, values]
                    placed.beyond[at, first:end] = moves.placed.beyond[own, values]
        reached, progress = self.judge(self.scorer.scores_at(placed))
        distances = np.concatenate([self.distances[column] for _, column in trials])
        nearest = _first_least(np.where(reached, distances, np.inf), sizes, ends)
        furthest = _first_least(1e-9 * distances - progress, sizes, ends)
        found, best = [], []
        for (change, column), first, near, far in zip(
            trials, ends, nearest, furthest, strict=False
        ):
            found.append(change | {column: int(near) - first} if reached[near] else None)
            best.append(change | {column: int(far) - first})
        return found, best, progress[furthest]


def _names(names: Names) -> set[str]:
    return {names} if isinstance(names, str) else set(map(str, () if names is None else names))


def _first_least(numbers: Floats, sizes: Sequence[int], starts: Sequence[int]) -> Ints:
    """Where the least of each run of numbers is."""
    hits = np.flatnonzero(numbers == np.minimum.reduceat(numbers, starts[:-1]).repeat(sizes))
    return hits[hits.searchsorted(starts[:-1])]


def describe_flips(flips: Sequence[Flip]) -> str:
    """The first of some flips, in words.

    >>> describe_flips([{"income": 30000, "home": "own"}]), describe_flips([])
    ('income to 30000; home to own', 'none within reach')
    """
    if not flips:
        return "none within reach"
    return "; ".join(f"{name} to {value}" for name, value in flips[0].items()) or "none needed"
