"""The predictor, for a number."""

from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin

from roughbayes.arrays import Floats
from roughbayes.choices import Grouping, RuleMethod
from roughbayes.errors import TableError
from roughbayes.estimators.base import TableEstimator, as_decision, training_table
from roughbayes.fitting import fit
from roughbayes.spec import Spec


class RoughBayesRegressor(RegressorMixin, TableEstimator):
    """Curves and grids for a number. After `fit`, `model_` is what `roughbayes.fit` returns.

    Each parameter is the key of the spec that has its name, and overrides `spec`.

    >>> import pandas as pd
    >>> X = pd.DataFrame({"rooms": [1, 2, 3, 4] * 25, "town": ["Ash", "Elm"] * 50})
    >>> regressor = RoughBayesRegressor().fit(X, [100, 200, 300, 400] * 25)
    >>> regressor.predict(X[:2]).round(-1).tolist()
    [100.0, 200.0]
    """

    def __init__(
        self,
        *,
        interactions: bool | None = None,
        ignore: list[str] | None = None,
        group: str | bool | None = None,
        time: str | bool | None = None,
        pinned: list[str] | None = None,
        grouping: Grouping | None = None,
        classes: int | None = None,
        rules: RuleMethod | None = None,
        max_rules: int | None = None,
        seed: int | None = None,
        columns: dict[str, Any] | None = None,
        spec: Spec = None,
    ) -> None:
        self.interactions = interactions
        self.ignore = ignore
        self.group = group
        self.time = time
        self.pinned = pinned
        self.grouping = grouping
        self.classes = classes
        self.rules = rules
        self.max_rules = max_rules
        self.seed = seed
        self.columns = columns
        self.spec = spec

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Rows whose `y` is blank are left out. `sample_weight` says what each row counts for."""
        settings = self._settings().model_copy(update={"task": "regress"})
        rows, y = self._rows_to_fit(X), as_decision(y)
        try:
            y = y.astype(float)
        except TypeError, ValueError:
            raise TableError(
                "y must hold numbers. For classes, use RoughBayesClassifier."
            ) from None
        if np.isinf(y).any():
            raise TableError("y contains infinity, which cannot be learned from.")
        table, settings = training_table(rows, y, sample_weight, settings)
        self.model_ = fit(table, spec=settings)
        return self

    def predict(self, X: Any) -> Floats:
        """A number for each row."""
        rows = self._rows(X)
        return self.model_.scorer.map_rows(rows, self.model_.predict_at)[0]

    def predict_interval(self, X: Any) -> Floats:
        """Shape (rows, 2): the ends of each prediction's 90% interval."""
        rows, scorer = self._rows(X), self.model_.scorer
        return scorer.map_rows(rows, scorer.intervals_at)[0][1:].T
