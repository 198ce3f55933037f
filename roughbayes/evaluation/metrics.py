"""From held-out predictions to figures and curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.evaluation.results import CalibrationBin, ClassScores, Points, Scores

MOST_POINTS = 100
_LEAST_PROBABILITY = 1e-15
_CALIBRATION_BINS = 10


@dataclass(frozen=True, eq=False)
class Forecast:
    """One method's answers on one fold's test rows."""

    truth: Ints
    chosen: Ints
    probabilities: Floats
    """Shape (rows, classes), over the classes of the whole table."""
    size: Mapping[str, int]
    seconds: float

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.chosen == self.truth))

    @property
    def log_loss(self) -> float:
        # scikit-learn's `log_loss` has its own clip, and builds a rows × classes indicator.
        given = self.probabilities[np.arange(len(self.truth)), self.truth]
        return float(np.mean(0 - np.log(np.maximum(given, _LEAST_PROBABILITY))))


def score(name: str, forecasts: Sequence[Forecast], labels: Sequence[str]) -> Scores:
    """Accuracy and log-loss fold by fold; everything else on the folds' predictions together."""
    from sklearn.metrics import confusion_matrix

    truth = np.concatenate([forecast.truth for forecast in forecasts])
    chosen = np.concatenate([forecast.chosen for forecast in forecasts])
    probabilities = np.concatenate([forecast.probabilities for forecast in forecasts])
    confusion = confusion_matrix(truth, chosen, labels=np.arange(len(labels)))
    return Scores(
        name,
        tuple(forecast.accuracy for forecast in forecasts),
        tuple(forecast.log_loss for forecast in forecasts),
        tuple(map(tuple, confusion.tolist())),
        tuple(
            _class_scores(label, truth == code, chosen == code, probabilities[:, code])
            for code, label in enumerate(labels)
        ),
        _calibration(probabilities[np.arange(len(truth)), chosen], chosen == truth),
        tuple(forecast.size for forecast in forecasts),
    )


def _class_scores(label: str, actual: Mask, predicted: Mask, probability: Floats) -> ClassScores:
    from sklearn.metrics import auc, roc_curve

    rows = int(actual.sum())
    recall = float(predicted[actual].mean()) if rows else None
    precision = float(actual[predicted].mean()) if predicted.any() else None
    if rows in (0, len(actual)):
        return ClassScores(label, rows, recall, precision, None, (), ())
    false_rate, found, _ = roc_curve(actual, probability, drop_intermediate=False)
    taken = (found * rows + false_rate * (len(actual) - rows)) / len(actual)
    area = float(auc(false_rate, found))
    roc, gain = _thinned(false_rate, found), _thinned(taken.round(12), found)
    return ClassScores(label, rows, recall, precision, area, roc, gain)


def _thinned(x: Floats, y: Floats) -> Points:
    """Points of a rising curve, at even steps along it, so that a steep start keeps its shape."""
    if len(x) > MOST_POINTS:
        kept = np.unique((x + y).searchsorted(np.linspace(0, x[-1] + y[-1], MOST_POINTS)))
        x, y = x[kept], y[kept]
    return tuple(zip(x.tolist(), y.tolist(), strict=True))


def _calibration(probability: Floats, is_right: Mask) -> tuple[CalibrationBin, ...]:
    # scikit-learn's `calibration_curve` leaves out how many rows each point rests on.
    bins = np.minimum(probability * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return tuple(
        CalibrationBin(float(probability[rows].mean()), float(is_right[rows].mean()), len(rows))
        for number in np.unique(bins)
        for rows in [np.flatnonzero(bins == number)]
    )
