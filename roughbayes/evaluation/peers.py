"""scikit-learn's usual classifiers, on the same folds as ours."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from roughbayes.arrays import Floats, Ints
from roughbayes.evaluation.cases import Cases
from roughbayes.evaluation.metrics import Forecast
from roughbayes.evaluation.trials import Fold

MOST_INDICATORS = 100
_MOST_DENSE_CELLS = 20_000_000
_CALIBRATION_FOLDS = 3


@dataclass(frozen=True)
class Peer:
    make: Callable[[int], Any]
    """From a seed to a classifier."""
    size: Callable[[Any], dict[str, int]]
    fewest_of_a_class: int = 1
    """The rows of a rarer class are repeated up to this number."""
    takes_raw_numbers: bool = False
    """Whether numbers go in unscaled and with their blanks."""


PEERS = {
    "nearest neighbours": Peer(
        lambda _: KNeighborsClassifier(),
        lambda model: {"rows": model.n_samples_fit_},
        fewest_of_a_class=3,  # two classes then give the five neighbours that it asks for
    ),
    "decision tree": Peer(
        lambda seed: DecisionTreeClassifier(min_samples_leaf=2, random_state=seed),
        lambda model: {"nodes": model.tree_.node_count},
    ),
    "logistic regression": Peer(
        lambda _: LogisticRegression(max_iter=1000),
        lambda model: {"weights": model.coef_.size},
    ),
    "support vector machine": Peer(
        lambda _: CalibratedClassifierCV(SVC(), cv=_CALIBRATION_FOLDS, ensemble=False),
        lambda model: {"vectors": len(model.calibrated_classifiers_[0].estimator.support_)},
        fewest_of_a_class=_CALIBRATION_FOLDS,
    ),
    "neural network": Peer(
        lambda seed: MLPClassifier(alpha=0.1, learning_rate_init=0.003, random_state=seed),
        lambda model: {"weights": sum(layer.size for layer in model.coefs_)},
    ),
    "random forest": Peer(
        lambda seed: RandomForestClassifier(random_state=seed),
        lambda model: {"nodes": sum(tree.tree_.node_count for tree in model.estimators_)},
    ),
}


def try_peer(fold: Fold, peer: Peer) -> Forecast:
    if not fold.is_learnable:
        return fold.baseline()
    start = perf_counter()
    train = fold.train.take(_topped_up(fold.train.decisions, peer.fewest_of_a_class))
    pipeline = make_pipeline(_preparation(train, peer), peer.make(train.settings.seed))
    probabilities = np.zeros((len(fold.test), train.decision.n_classes))
    with warnings.catch_warnings():
        # The number of passes is capped on purpose, and rare classes are not a mistake.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        pipeline.fit(_matrix(train), train.decisions)
        probabilities[:, fold.classes] = pipeline.predict_proba(_matrix(fold.test))
    size = {unit: int(count) for unit, count in peer.size(pipeline[-1]).items()}
    chosen = probabilities.argmax(axis=1)
    return Forecast(fold.test.decisions, chosen, probabilities, size, perf_counter() - start)


def _topped_up(decisions: Ints, fewest: int) -> Ints:
    classes = (np.flatnonzero(decisions == code) for code in np.unique(decisions))
    return np.sort(np.concatenate([np.resize(rows, max(len(rows), fewest)) for rows in classes]))


def _matrix(cases: Cases) -> Floats:
    """Finite numbers, ranks of ordinal levels, or NaN; and the codes of nominal levels."""
    matrix = np.empty((len(cases), len(cases.columns)), order="F")
    for column, values, cells in zip(cases.columns, cases.values, matrix.T, strict=True):
        if column.is_measured:
            scale = max(abs(column.low), abs(column.high)) or 1  # so that no square overflows
            cells[:] = values.clip(column.low, column.high) / scale
        else:
            cells[:] = np.where(values < 0, np.nan, values) if column.kind == "ordinal" else values
    return matrix


def _preparation(train: Cases, peer: Peer) -> Any:
    """Numbers are standardized, with the median and a flag for a blank. Levels are one-hot."""
    is_nominal = np.array([column.kind == "nominal" for column in train.columns])
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    numbers = "passthrough" if peer.takes_raw_numbers else make_pipeline(imputer, StandardScaler())
    encoder = OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=MOST_INDICATORS)
    width = sum(min(len(column.levels), MOST_INDICATORS) for column in train.columns)
    return make_column_transformer(
        (numbers, ~is_nominal),
        (encoder, is_nominal),
        sparse_threshold=float(width * len(train) > _MOST_DENSE_CELLS),
    )
