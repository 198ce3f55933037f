"""Which rows train and which test."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, get_args

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.errors import LimitError, SpecError, suggest

Method = Literal["kfold", "holdout", "repeated"]
Split = tuple[Ints, Ints]
"""Training rows and test rows."""

MOST_SPLITS = 1000
_USUAL_REPEATS = 10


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

    def describe(self, n_rows: int) -> str:
        if self.method == "kfold":
            times = f", repeated {self.n_repeats} times" if self.n_repeats > 1 else ""
            return f"{min(self.folds, n_rows)}-fold cross-validation{times}"
        draws = f"{self.n_repeats} random holdouts" if self.n_repeats > 1 else "a holdout"
        return f"{draws} of {100 * self.test_share:.3g}%"

    def split(self, decisions: Ints) -> list[Split]:
        from sklearn import model_selection as splitters

        n_rows, counts = len(decisions), np.unique(decisions, return_counts=True)[1]
        if self.method == "kfold":
            folds = min(self.folds, n_rows)
            can_stratify = counts.max() >= folds
            kind = splitters.RepeatedStratifiedKFold if can_stratify else splitters.RepeatedKFold
            splitter = kind(n_splits=folds, n_repeats=self.n_repeats, random_state=self.seed)
        else:
            n_test = min(max(math.ceil(round(self.test_share * n_rows, 6)), 1), n_rows - 1)
            can_stratify = counts.min() > 1 and len(counts) <= min(n_test, n_rows - n_test)
            kind = splitters.StratifiedShuffleSplit if can_stratify else splitters.ShuffleSplit
            splitter = kind(self.n_repeats, test_size=n_test, random_state=self.seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # rare classes get a notice instead
            return list(splitter.split(decisions, decisions))


def check_count(name: str, value: object, least: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= least):
        raise SpecError(f"{name} must be a whole number of {least} or more, not {value!r}.")
