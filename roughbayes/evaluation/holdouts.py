"""Which rows train and which test."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.errors import LimitError, SpecError, TableError, check_count, suggest

Method = Literal["kfold", "holdout", "repeated"]
Split = tuple[Ints, Ints]
"""Training rows and test rows."""

MOST_SPLITS = 1000
_USUAL_REPEATS = 10
_LATER_SHARE, _MOST_LATER = 0.2, 0.6
_FEWEST_LATER_ROWS = 10
_LEAST_KEPT = 0.8  # of the earlier rows, once those of the tested subjects are taken out


@dataclass(frozen=True)
class Plan:
    """How to split. Classes keep their shares wherever there are rows enough."""

    method: Method = "kfold"
    folds: int = 5
    repeats: int | None = None
    test_share: float = 0.3
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            hint = suggest(self.method, get_args(Method))
            raise SpecError(f"method: there is no {self.method!r}. {hint}")
        check_count("folds", self.folds, 2)
        check_count("repeats", self.n_repeats, 1)
        if not (isinstance(self.test_share, Real) and 0 < self.test_share < 1):
            raise SpecError(f"test_share must lie between 0 and 1, not {self.test_share!r}.")
        if self.n_repeats * (self.folds if self.method == "kfold" else 1) > MOST_SPLITS:
            raise LimitError(f"An evaluation takes at most {MOST_SPLITS:,} splits in all.")

    @property
    def n_repeats(self) -> int:
        usual = _USUAL_REPEATS if self.method == "repeated" else 1
        return usual if self.repeats is None else self.repeats

    def describe(self, n_splits: int) -> str:
        if self.method == "kfold":
            times = f", repeated {self.n_repeats} times" if self.n_repeats > 1 else ""
            return f"{n_splits // self.n_repeats}-fold cross-validation{times}"
        draws = f"{self.n_repeats} random holdouts" if self.n_repeats > 1 else "a holdout"
        return f"{draws} of {100 * self.test_share:.3g}%"

    def split(self, decisions: Ints, subjects: Ints | None = None) -> list[Split]:
        """With `subjects`, numbered from 0, all the rows of each are on one side."""
        if subjects is not None:
            return [_sides(is_tested[subjects]) for is_tested in self._deal(decisions, subjects)]
        counts = np.unique(decisions, return_counts=True)[1]
        if self.method == "kfold" and counts.max() >= self.folds:
            random = np.random.RandomState(self.seed)
            draws = [_stratified(decisions, self.folds, random) for _ in range(self.n_repeats)]
            return [_sides(folds == fold) for folds in draws for fold in range(self.folds)]
        return self._draw(decisions, counts)

    def _draw(self, decisions: Ints, counts: Ints) -> list[Split]:
        from sklearn import model_selection as splitters

        n_rows, seed = len(decisions), self.seed
        if self.method == "kfold":
            folds = min(self.folds, n_rows)
            splitter = splitters.RepeatedKFold(
                n_splits=folds, n_repeats=self.n_repeats, random_state=seed
            )
        else:
            n_test = self._n_tested(n_rows)
            can_stratify = counts.min() > 1 and len(counts) <= min(n_test, n_rows - n_test)
            kind = splitters.StratifiedShuffleSplit if can_stratify else splitters.ShuffleSplit
            splitter = kind(self.n_repeats, test_size=n_test, random_state=seed)
        return list(splitter.split(decisions, decisions))

    def _n_tested(self, n: int) -> int:
        return min(max(math.ceil(round(self.test_share * n, 6)), 1), n - 1)

    def _deal(self, decisions: Ints, subjects: Ints) -> Iterator[Mask]:
        """The subjects to test. Like ones are lined up and dealt out, so the folds are alike."""
        sizes = np.bincount(subjects)
        if (n := len(sizes)) < 2:
            raise TableError("All the rows are of one subject, so none can be held out.")
        usual = np.round(np.bincount(subjects, decisions) / sizes)
        random = np.random.default_rng(self.seed)
        for _ in range(self.n_repeats):
            places = np.lexsort([random.random(n), sizes, usual]).argsort()
            if self.method == "kfold":
                folds = min(self.folds, n)
                rounds = random.random((-(-n // folds), folds)).argsort(axis=1).ravel()
                yield from (rounds[places] == fold for fold in range(folds))
            else:
                n_tested = self._n_tested(n)
                yield (places * n_tested + random.integers(n)) % n < n_tested


def _sides(is_tested: Mask) -> Split:
    return np.flatnonzero(~is_tested), np.flatnonzero(is_tested)


def _stratified(decisions: Ints, n_folds: int, random: np.random.RandomState) -> Ints:
    """Each row's fold, as scikit-learn's `StratifiedKFold` draws it, without its slow import."""
    folds, n_dealt = np.empty(len(decisions), np.intp), 0
    for code in pd.unique(decisions):
        rows = np.flatnonzero(decisions == code)
        folds[rows] = random.permutation(np.sort((n_dealt + np.arange(len(rows))) % n_folds))
        n_dealt += len(rows)
    return folds


def later_splits(moments: Floats, subjects: Ints | None, shuffled: list[Split]) -> list[Split]:
    """Train on the earlier rows and test on the latest fifth. Empty if they cannot be parted.

    No subject is on both sides. Where most go on through time, each of the `shuffled` splits
    trains on its earlier rows and tests on its later ones.
    """
    distinct, counts = np.unique(moments[~np.isnan(moments)], return_counts=True)
    from_here = counts[::-1].cumsum()[::-1]
    can_start = (from_here >= _FEWEST_LATER_ROWS) & (from_here <= _MOST_LATER * counts.sum())
    if not can_start.any():
        return []
    distance = abs(np.log(from_here[can_start] / (_LATER_SHARE * counts.sum())))
    is_late = moments >= distinct[can_start][distance.argmin()]
    early, late = _sides(is_late)
    if subjects is None:
        return [(early, late)]
    apart = early[~np.isin(subjects[early], subjects[late])]
    if len(apart) >= _LEAST_KEPT * len(early):
        return [(apart, late)]
    crossed = [(train[~is_late[train]], test[is_late[test]]) for train, test in shuffled]
    return [split for split in crossed if min(map(len, split))]
