"""QuickReduct (Jensen and Shen, 2009): add the attribute that raises the dependency most."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.choices import Combination
from roughbayes.rough.gauges import Cloud

_PATIENCE = 3


@dataclass(frozen=True, eq=False)
class QuickReduct:
    """The first `n_scored` rows of the pool are measured against all of it."""

    pool: Cloud
    classes: Ints
    weights: Floats
    n_scored: int
    combine: Combination

    def steps(self, preferred: list[int]) -> Iterator[list[int]]:
        """Longer and longer sets, until one has the dependency of all. `preferred` breaks ties."""
        chosen: list[int] = []
        left = list(preferred)
        (goal,) = self._dependencies(left[:-1], left[-1:])
        while left:
            dependencies = self._dependencies(chosen, left)
            chosen = [*chosen, left.pop(int(dependencies.argmax()))]
            yield chosen
            if dependencies.max() >= goal:
                return

    def most_telling(self, preferred: list[int]) -> list[int]:
        """The attributes that bring a row's nearest other row into its class more often.

        Noise moves rows apart too, so the dependency itself rises until no attribute is left.
        """
        best: list[int] = []
        with_all = self._agreement(preferred)
        agreed = np.zeros_like(with_all)
        for chosen in self.steps(preferred):
            agreement = self._agreement(chosen)
            if self._beats(agreement, agreed) or not best:
                best, agreed = chosen, agreement
            if len(chosen) - len(best) >= _PATIENCE and not self._beats(with_all, agreed):
                break
        if self._beats(with_all, agreed):
            best, agreed = chosen, agreement
        for at in (at for at in reversed(preferred) if at in best[:-1]):
            others = [other for other in best if other != at]
            if not self._beats(agreed, self._agreement(others)):
                best = others
        return best

    def _beats(self, agreement: Floats, other: Floats) -> bool:
        """By more than one standard error."""
        weights = self.weights[: self.n_scored] / self.weights[: self.n_scored].sum()
        gains = agreement - other
        return bool(weights @ gains > np.linalg.norm(weights * (gains - weights @ gains)))

    def _dependencies(self, chosen: list[int], candidates: list[int]) -> Floats:
        """Of `chosen` with each candidate; rounded, so that machines agree on ties."""
        join = np.maximum if self.combine == "least" else np.add
        sums = np.zeros(len(candidates))
        for code in np.unique(self.classes[: self.n_scored]):
            members = np.flatnonzero(self.classes[: self.n_scored] == code)
            rows, others = map(self.pool.take, (members, np.flatnonzero(self.classes != code)))
            lower = np.empty((len(candidates), len(members)))
            for some, distances, spare in rows.on(chosen).blocks(others.on(chosen), self.combine):
                for number, at in enumerate(candidates):
                    rows.gauges[at].distances(rows.points[at].take(some), others.points[at], spare)
                    joined = join(spare, distances, out=spare)
                    lower[number, some] = joined.min(axis=1, initial=len(chosen) + 1)
            sums += lower @ self.weights[members]
        total = self.weights[: self.n_scored].sum()
        return (sums / total / (len(chosen) + 1 if self.combine == "mean" else 1)).round(7)

    def _agreement(self, chosen: list[int]) -> Floats:
        """For each scored row, the share of its nearest other rows that have its class.

        Blanks count as lost here, or a row that is all blank would be every row's nearest.
        """
        pool, shares = self.pool.on(chosen), np.empty(self.n_scored)
        pool = replace(pool, points=[own.with_blanks_lost() for own in pool.points])
        for some, distances, _ in pool.take(np.arange(self.n_scored)).blocks(pool, "mean"):
            np.fill_diagonal(distances[:, some], np.inf)
            is_nearest = distances <= distances.min(axis=1, keepdims=True) + 1e-6
            row, other = np.divmod(np.flatnonzero(is_nearest), pool.n_rows)
            weights, agrees = self.weights[other], self.classes[other] == self.classes[some][row]
            shares[some] = np.bincount(row, weights * agrees) / np.bincount(row, weights)
        return shares
