"""What `evaluate` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean, stdev

import pandas as pd

from roughbayes.evaluation.view import evaluation_html

Points = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class ClassScores:
    """One decision class against the rest, over all held-out predictions.

    A figure that is not defined is None, and a curve that is not defined has no points.
    """

    label: str
    rows: int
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
    rows: int


@dataclass(frozen=True)
class Scores:
    """How one method did on held-out rows."""

    name: str
    fold_accuracies: tuple[float, ...]
    fold_log_losses: tuple[float, ...]
    confusion: tuple[tuple[int, ...], ...]
    """Rows are the true classes and columns the predicted, added over the folds."""
    by_class: tuple[ClassScores, ...] = field(repr=False)
    calibration: tuple[CalibrationBin, ...] = field(repr=False)
    fold_sizes: tuple[Mapping[str, int], ...] = field(repr=False)
    """What each fold's model is made of, such as {"rules": 9, "conditions": 15}."""

    @property
    def accuracy(self) -> float:
        return fmean(self.fold_accuracies)

    @property
    def spread(self) -> float | None:
        """The standard deviation of accuracy over the folds; None for a single holdout."""
        return stdev(self.fold_accuracies) if len(self.fold_accuracies) > 1 else None

    @property
    def balanced_accuracy(self) -> float:
        return fmean(one.recall for one in self.by_class if one.recall is not None)

    @property
    def log_loss(self) -> float:
        return fmean(self.fold_log_losses)

    @property
    def mean_size(self) -> dict[str, float]:
        units = dict.fromkeys(unit for size in self.fold_sizes for unit in size)
        return {unit: fmean(size.get(unit, 0) for size in self.fold_sizes) for unit in units}

    @property
    def size(self) -> str:
        """The mean size in words, such as `9 rules, 15 conditions`."""
        counts = [(round(count), unit) for unit, count in self.mean_size.items()]
        return ", ".join(
            f"{n:,} {unit.removesuffix('s') if n == 1 else unit}" for n, unit in counts
        )

    def class_frame(self) -> pd.DataFrame:
        """Rows, recall, precision and the area under the ROC curve, for each decision class."""
        records = [(one.rows, one.recall, one.precision, one.auc) for one in self.by_class]
        columns = ["rows", "recall", "precision", "auc"]
        frame = pd.DataFrame(records, self._labels("class"), columns, dtype=float)
        return frame.astype({"rows": int})

    def confusion_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.confusion, self._labels("true"), self._labels("predicted"))

    def _labels(self, name: str) -> pd.Index:
        return pd.Index([one.label for one in self.by_class], name=name)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Held-out figures. All but `seconds` are the same whenever the input is."""

    decision: str
    classes: tuple[str, ...]
    n_rows: int
    protocol: str
    """In words, such as `5-fold cross-validation`."""
    predictor: Scores
    rules: Scores | None
    """The rules alone; None with `rules="none"`."""
    baseline: Scores
    """Always the commonest class of the training rows."""
    compared: tuple[Scores, ...]
    """With `compare=True`: our other predictors and rule methods, then scikit-learn's."""
    notices: tuple[str, ...]
    seconds: Mapping[str, float] = field(compare=False)
    """By name: the mean time to fit and predict one fold."""

    @property
    def scores(self) -> tuple[Scores, ...]:
        rules = [self.rules] if self.rules else []
        return (self.predictor, *rules, self.baseline, *self.compared)

    def to_frame(self, *, times: bool = False) -> pd.DataFrame:
        """A row for each method. `times` adds `seconds`, which differs from run to run."""
        figures = ["accuracy", "spread", "balanced_accuracy", "log_loss"]
        records = [[getattr(scores, name) for name in figures] for scores in self.scores]
        names = pd.Index([scores.name for scores in self.scores], name="method")
        frame = pd.DataFrame(records, names, figures, dtype=float)
        frame["size"] = [scores.size for scores in self.scores]
        return frame.assign(seconds=names.map(self.seconds)) if times else frame

    def __str__(self) -> str:
        tables = [self.to_frame(times=bool(self.compared)), self.predictor.class_frame()]
        parts = [
            f"{self.decision!r}: {self.protocol} on {self.n_rows:,} rows",
            *(
                table.reset_index().to_string(index=False, float_format="%.3f", na_rep="-")
                for table in tables
            ),
            "\n".join(self.notices),
        ]
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        return (
            f"<Evaluation of {self.decision!r}: accuracy {self.predictor.accuracy:.1%}, "
            f"baseline {self.baseline.accuracy:.1%}, by {self.protocol}>"
        )

    def _repr_html_(self) -> str:
        return evaluation_html(self)
