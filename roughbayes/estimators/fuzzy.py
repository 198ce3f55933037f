"""Fuzzy-rough nearest neighbours as a classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from roughbayes.arrays import Array, Floats
from roughbayes.estimators.base import TableEstimator, as_decision, classes_of, training_table
from roughbayes.rough.voting import USUAL_NEIGHBOURS, Voters
from roughbayes.spec import Proximity, Spec


class FuzzyRoughClassifier(ClassifierMixin, TableEstimator):
    """Predicts the class with the highest mean of lower and upper membership.

    After Jensen and Cornelis (2008), with ordered weighted averages. The proximity of two rows is
    a weighted mean over the attributes; after `fit`, `weights_` has the weights. Text and blanks
    are taken as they come. It keeps the training rows, up to 50 million cells.

    Args:
        neighbours: How many nearest rows a membership averages, the i-th at a weight of 1/i.
        proximity: For numbers: `range` (the default), `relative`, or a function of two values.
        ignore: Columns to leave out.
        columns: Sections of the spec, such as a text column's `order` or its own `proximity`.
        spec: A spec, which the other parameters override.

    >>> X = pd.DataFrame({"fever": [36.5, 37.0, 39.5, None], "cough": ["no", "no", "dry", "dry"]})
    >>> model = FuzzyRoughClassifier().fit(X, ["well", "well", "flu", "flu"])
    >>> model.predict(pd.DataFrame({"fever": [39.0], "cough": [None]})).tolist()
    ['flu']
    """

    def __init__(
        self,
        *,
        neighbours: int = USUAL_NEIGHBOURS,
        proximity: Proximity | None = None,
        ignore: list[str] | None = None,
        columns: dict[str, Any] | None = None,
        spec: Spec = None,
    ) -> None:
        self.neighbours = neighbours
        self.proximity = proximity
        self.ignore = ignore
        self.columns = columns
        self.spec = spec

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A row of weight w is w neighbours, rounded, and at least one."""
        rows, y = self._rows_to_fit(X), as_decision(y)
        self.classes_, settings = classes_of(y), self._settings("neighbours")
        table, settings = training_table(rows, y, sample_weight, settings, as_classes=True)
        self._voters = Voters.of(table, settings, self.neighbours)
        self._levels = self._voters.decision.read(pd.Series(self.classes_))
        return self

    @property
    def weights_(self) -> pd.Series:
        """Each attribute's share of the proximity."""
        gauges = self._voters.neighbours.pool.gauges
        weights = pd.Series({gauge.column.name: gauge.weight for gauge in gauges})
        return weights / weights.sum()

    def memberships(self, X: Any) -> tuple[Floats, Floats]:
        """Each row's lower and upper membership in each of `classes_`."""
        rows = self._rows(X)
        lower, upper = self._voters.memberships(rows)
        return self._by_class(lower), self._by_class(upper)

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(likeliest)

    def predict_proba(self, X: Any) -> Floats:
        """The memberships, sharpened by how near the nearest rows are. They are not calibrated."""
        rows = self._rows(X)
        return self._by_class(self._voters.shares(*self._voters.memberships(rows)))

    def _by_class(self, by_level: Floats) -> Floats:
        """A class whose rows all had no weight is no level."""
        return np.where(self._levels >= 0, by_level.take(self._levels, axis=1, mode="clip"), 0)
