"""The predictor, and the rules alone, as classifiers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from roughbayes.arrays import Array, Floats
from roughbayes.choices import BayesMethod, BoundaryRules, Grouping, RuleMethod
from roughbayes.estimators.base import TableEstimator, as_decision, classes_of, training_table
from roughbayes.fitting import fit
from roughbayes.model import Model
from roughbayes.rough.incomplete import Incomplete
from roughbayes.spec import Spec


class _Classifier(ClassifierMixin, TableEstimator):
    def _fit_model(self, X: Any, y: Any, sample_weight: Any, **changes: Any) -> Model:
        settings = self._settings().model_copy(update=changes)
        rows, y = self._rows_to_fit(X), as_decision(y)
        labels = classes_of(y)
        table, settings = training_table(rows, y, sample_weight, settings, as_classes=True)
        model = fit(table, spec=settings)

        # The model has its own order of classes, and lacks those that had no weight.
        self.classes_ = labels
        decision = model.scheme.decision
        codes = decision.encode(decision.column.read(pd.Series(self.classes_)))
        self._positions = np.unique(codes, return_index=True)[1][: decision.n_classes]
        return model

    def _by_class(self, probabilities: Floats) -> Floats:
        """From the model's (classes, rows) to scikit-learn's (rows, classes)."""
        ordered = np.zeros((len(self.classes_), probabilities.shape[1]))
        ordered[self._positions] = probabilities
        return ordered.T


class RoughBayesClassifier(_Classifier):
    """The Bayesian predictor. After `fit`, `model_` is what `roughbayes.fit` returns.

    Each parameter is the key of the spec that has its name, and overrides `spec`.

    >>> X = pd.DataFrame({"sky": ["grey", "blue"] * 20})
    >>> RoughBayesClassifier().fit(X, ["rain", "dry"] * 20).predict(X[:2]).tolist()
    ['rain', 'dry']
    """

    def __init__(
        self,
        *,
        target: Any = None,
        threshold: float | None = None,
        miss_cost: dict[Any, float] | None = None,
        interactions: bool | None = None,
        ignore: list[str] | None = None,
        group: str | bool | None = None,
        time: str | bool | None = None,
        pinned: list[str] | None = None,
        grouping: Grouping | None = None,
        alpha: float | None = None,
        classes: int | None = None,
        rules: RuleMethod | None = None,
        max_rules: int | None = None,
        bayes: BayesMethod | None = None,
        m: float | None = None,
        prior: str | dict[Any, float] | None = None,
        virtual_rows: int | None = None,
        seed: int | None = None,
        columns: dict[str, Any] | None = None,
        spec: Spec = None,
    ) -> None:
        self.target = target
        self.threshold = threshold
        self.miss_cost = miss_cost
        self.interactions = interactions
        self.ignore = ignore
        self.group = group
        self.time = time
        self.pinned = pinned
        self.grouping = grouping
        self.alpha = alpha
        self.classes = classes
        self.rules = rules
        self.max_rules = max_rules
        self.bayes = bayes
        self.m = m
        self.prior = prior
        self.virtual_rows = virtual_rows
        self.seed = seed
        self.columns = columns
        self.spec = spec

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.model_ = self._fit_model(X, y, sample_weight)
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        codes, _ = self.model_.scorer.map_rows(rows, self.model_.predict_at)
        return self.classes_[self._positions].take(codes)

    def predict_proba(self, X: Any) -> Floats:
        rows = self._rows(X)
        shares, _ = self.model_.scorer.map_rows(rows, self.model_.scorer.probabilities_at)
        return self._by_class(shares)


class RuleClassifier(_Classifier):
    """The rules alone: the first that fires decides. After `fit`, they are in `rules_`.

    Each parameter is the key of the spec that has its name, and overrides `spec`.

    >>> X = pd.DataFrame({"sky": ["grey", "blue"] * 20})
    >>> len(RuleClassifier().fit(X, ["rain", "dry"] * 20).rules_)
    1
    """

    def __init__(
        self,
        *,
        target: Any = None,
        threshold: float | None = None,
        miss_cost: dict[Any, float] | None = None,
        ignore: list[str] | None = None,
        group: str | bool | None = None,
        pinned: list[str] | None = None,
        grouping: Grouping | None = None,
        alpha: float | None = None,
        classes: int | None = None,
        rules: RuleMethod | None = None,
        max_rules: int | None = None,
        epsilon: float | None = None,
        boundary: BoundaryRules | None = None,
        incomplete: Incomplete = None,
        criterion: str | None = None,
        columns: dict[str, Any] | None = None,
        spec: Spec = None,
    ) -> None:
        self.target = target
        self.threshold = threshold
        self.miss_cost = miss_cost
        self.ignore = ignore
        self.group = group
        self.pinned = pinned
        self.grouping = grouping
        self.alpha = alpha
        self.classes = classes
        self.rules = rules
        self.max_rules = max_rules
        self.epsilon = epsilon
        self.boundary = boundary
        self.incomplete = incomplete
        self.criterion = criterion
        self.columns = columns
        self.spec = spec

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.rules_ = self._fit_model(X, y, sample_weight, bayes="naive").rules
        return self

    def predict(self, X: Any) -> Array:
        rows = self._rows(X)
        codes = self.rules_.scheme.outcomes.get_indexer(self.rules_.predict(rows))
        return self.classes_[self._positions].take(codes)

    def predict_proba(self, X: Any) -> Floats:
        rows = self._rows(X)
        return self._by_class(self.rules_.predict_proba(rows).to_numpy().T)
