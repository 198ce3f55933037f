"""scikit-learn's usual models, on the same folds as ours."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import has_fit_parameter

from roughbayes.arrays import Floats, Ints
from roughbayes.evaluation.cases import Cases
from roughbayes.evaluation.trials import Fold
from roughbayes.measures.forecast import Forecast

MOST_INDICATORS = 100
_MOST_DENSE_CELLS = 20_000_000
_CALIBRATION_FOLDS = 3


@dataclass(frozen=True)
class Peer:
    make: Callable[[int], Any]
    """From a seed to an estimator."""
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
NUMBER_PEERS = {
    "nearest neighbours": replace(
        PEERS["nearest neighbours"], make=lambda _: KNeighborsRegressor()
    ),
    "decision tree": replace(
        PEERS["decision tree"],
        make=lambda seed: DecisionTreeRegressor(min_samples_leaf=5, random_state=seed),
    ),
    "linear regression": replace(PEERS["logistic regression"], make=lambda _: Ridge()),
    "random forest": replace(
        PEERS["random forest"],
        make=lambda seed: RandomForestRegressor(max_features=1 / 3, random_state=seed),
    ),
}


def try_peer(fold: Fold, peer: Peer) -> Forecast:
    if not fold.is_learnable:
        return fold.baseline()
    start = perf_counter()
    train = fold.train.take(_topped_up(fold.train, peer.fewest_of_a_class))
    preparation, model = _preparation(train, peer), peer.make(train.settings.seed)
    weighted = {}
    if train.weights is not None and has_fit_parameter(model, "sample_weight"):
        weighted["sample_weight"] = train.weights / train.weights.mean()
    with warnings.catch_warnings():
        # The number of passes is capped on purpose, and rare classes are not a mistake.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        model.fit(preparation.fit_transform(_matrix(train)), train.truth, **weighted)
        rows = preparation.transform(_matrix(fold.test))
        if train.scheme.is_number:
            answers = fold.answered(model.predict(rows))
        else:
            probabilities = np.zeros((len(fold.test), train.decision.n_classes))
            probabilities[:, fold.classes] = model.predict_proba(rows)
            answers = fold.answered(train.policy.choose(probabilities), probabilities)
    size = {unit: int(count) for unit, count in peer.size(model).items()}
    return replace(answers, size=size, seconds=perf_counter() - start)


def _topped_up(cases: Cases, fewest: int) -> Ints:
    if cases.scheme.is_number:
        return np.resize(np.arange(len(cases)), max(len(cases), 2 * fewest))
    decisions = cases.decisions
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
