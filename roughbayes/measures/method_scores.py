"""How one method did on rows that it had not seen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean, stdev

import pandas as pd

from roughbayes.measures.tenths import Ranking
from roughbayes.views.figures import count

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class ClassScores:
    """One decision class against the rest, over all held-out predictions.

    A figure that is not defined is None, and a curve that is not defined has no points.
    """

    label: str
    rows: float
    recall: float | None
    precision: float | None
    auc: float | None
    roc: Points = field(repr=False)
    """(false positive rate, true positive rate), from (0, 0) to (1, 1)."""
    gain: Points = field(repr=False)
    """(share of rows taken, likeliest first; share of this class found), from (0, 0) to (1, 1)."""

    @property
    def lift(self) -> Points:
        """(share of rows taken, how many times as common the class is in them as in all)."""
        return tuple((taken, found / taken) for taken, found in self.gain if taken > 0)


@dataclass(frozen=True)
class CalibrationBin:
    """Predictions made with about the same probability, and the share that were right."""

    probability: float
    accuracy: float
    rows: float


@dataclass(frozen=True)
class MethodScores:
    """What the scores for classes and for a number have in common."""

    name: str
    n_rows: int
    """The rows that were tested, each as often as it was."""
    n_cases: float = field(repr=False)
    """How many independent rows of equal weight they amount to."""
    figures: Mapping[str, float]
    """The leading figures that are defined, by name."""
    errors: Mapping[str, float] = field(repr=False)
    """The standard error of those by which a model is judged."""
    fold_sizes: tuple[Mapping[str, int], ...] = field(repr=False)
    """What each fold's model is made of, such as {"rules": 9, "conditions": 15}."""

    @property
    def mean_size(self) -> dict[str, float]:
        units = dict.fromkeys(unit for size in self.fold_sizes for unit in size)
        return {unit: fmean(size.get(unit, 0) for size in self.fold_sizes) for unit in units}

    @property
    def size(self) -> str:
        """The mean size in words, such as `9 rules, 15 conditions`."""
        return ", ".join(
            count(n, unit.removesuffix("s"), unit) for unit, n in self.mean_size.items()
        )


@dataclass(frozen=True)
class Scores(MethodScores):
    """For a decision with classes. With row weights, a count of rows is a sum of weights."""

    fold_accuracies: tuple[float, ...]
    fold_log_losses: tuple[float, ...]
    confusion: tuple[tuple[float, ...], ...]
    """Rows are the true classes and columns the predicted, added over the folds."""
    by_class: tuple[ClassScores, ...] = field(repr=False)
    calibration: tuple[CalibrationBin, ...] = field(repr=False)
    ranking: Ranking | None = field(repr=False)
    """None unless there is a target, and some of the rows are of it."""

    @property
    def accuracy(self) -> float:
        return self.figures["accuracy"]

    @property
    def spread(self) -> float | None:
        """The standard deviation of accuracy over the folds; None for a single holdout."""
        return stdev(self.fold_accuracies) if len(self.fold_accuracies) > 1 else None

    @property
    def balanced_accuracy(self) -> float:
        return fmean([one.recall for one in self.by_class if one.recall is not None] or [0.0])

    @property
    def log_loss(self) -> float:
        return fmean(self.fold_log_losses)

    @property
    def auc(self) -> float | None:
        """The area under the target's ROC curve or, with no target, the mean over the classes."""
        return self.figures.get("auc")

    def ranks(self, one: ClassScores, n_errors: float) -> bool:
        """Whether a class's AUC is above chance by so many standard errors (Mann and Whitney)."""
        if one.auc is None:
            return False
        share = one.rows / sum(own.rows for own in self.by_class)
        return (one.auc - 0.5) * (12 * self.n_cases * share * (1 - share)) ** 0.5 > n_errors

    @property
    def cost(self) -> float | None:
        """The mean cost of a row's prediction, if `miss_cost` is given."""
        return self.figures.get("cost")

    def class_frame(self) -> pd.DataFrame:
        """Rows, recall, precision and the area under the ROC curve, for each decision class."""
        records = [(one.rows, one.recall, one.precision, one.auc) for one in self.by_class]
        frame = pd.DataFrame(records, self._labels("class"), ["rows", "recall", "precision", "auc"])
        return frame.astype(dict.fromkeys(frame.columns[1:], float))

    def confusion_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.confusion, self._labels("true"), self._labels("predicted"))

    def _labels(self, name: str) -> pd.Index:
        return pd.Index([one.label for one in self.by_class], name=name)


@dataclass(frozen=True)
class NumberTenth:
    """A tenth of the rows, in order of their prediction."""

    rows: float
    predicted: float
    actual: float
    """Both are means."""
    deviation: float
    """The standard deviation of the error."""
    coverage: float | None


@dataclass(frozen=True)
class NumberScores(MethodScores):
    """For a number. All but `fold_r2s` are over the folds' predictions together."""

    fold_r2s: tuple[float, ...]
    bias: float
    """How far the predictions lie above the truth, on average."""
    width: float | None
    """The mean width of the 90% intervals."""
    tenths: tuple[NumberTenth, ...] = field(repr=False)

    @property
    def r2(self) -> float:
        """The share of the tested rows' variance that is explained."""
        return self.figures["r2"]

    @property
    def spread(self) -> float | None:
        """The standard deviation of R² over the folds; None for a single holdout."""
        return stdev(self.fold_r2s) if len(self.fold_r2s) > 1 else None

    @property
    def mae(self) -> float:
        return self.figures["mae"]

    @property
    def rmse(self) -> float:
        return self.figures["rmse"]

    @property
    def coverage(self) -> float | None:
        """The share of the rows that lie in their 90% interval; None if the method gives none."""
        return self.figures.get("coverage")

    def tenths_frame(self) -> pd.DataFrame:
        """A row for each tenth, lowest prediction first, with the fields of `NumberTenth`."""
        index = pd.RangeIndex(1, len(self.tenths) + 1, name="tenth")
        return pd.DataFrame(self.tenths, index).astype(float)
