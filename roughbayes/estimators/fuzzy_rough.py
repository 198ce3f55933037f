"""Fuzzy-rough nearest neighbours as a classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from roughbayes.arrays import Array, Floats
from roughbayes.columns.column import Column
from roughbayes.estimators.base import TableEstimator, as_decision, classes_of, training_table
from roughbayes.rough.voting import USUAL_NEIGHBOURS, Voters
from roughbayes.spec import Proximity, Settings, Spec
from roughbayes.system.sample import Values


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
        self._is_plain = sample_weight is None and _is_plain(X, y, settings)
        if self._is_plain:
            self._voters = self._voters_of_numbers(X, y, settings)
            self._levels = np.arange(len(self.classes_))
        else:
            table, settings = training_table(rows, y, sample_weight, settings, as_classes=True)
            self._voters = Voters.of(table, settings, self.neighbours)
            self._levels = self._voters.decision.read(pd.Series(self.classes_))
        return self

    def _voters_of_numbers(self, X: Array, y: pd.Series, settings: Settings) -> Voters:
        """Finding out what the columns are would be most of the work on a short table."""
        numbers = X.T.astype(float)
        ends = zip(self._names, numbers.min(axis=1), numbers.max(axis=1), strict=True)
        columns = [Column(name, "numeric", low=low, high=high) for name, low, high in ends]
        decision = Column("", "nominal", tuple(range(len(self.classes_))))
        read = Values(list(numbers), self.classes_.searchsorted(y.to_numpy()), None)
        return Voters.of_values(columns, decision, read, settings, self.neighbours)

    @property
    def weights_(self) -> pd.Series:
        """Each attribute's share of the proximity."""
        gauges = self._voters.neighbours.pool.gauges
        weights = pd.Series({gauge.column.name: gauge.weight for gauge in gauges})
        return weights / weights.sum()

    def memberships(self, X: Any) -> tuple[Floats, Floats]:
        """Each row's lower and upper membership in each of `classes_`."""
        lower, upper = self._memberships(X)
        return self._by_class(lower), self._by_class(upper)

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(likeliest)

    def predict_proba(self, X: Any) -> Floats:
        """The memberships, sharpened by how near the nearest rows are. They are not calibrated."""
        lower, upper = self._memberships(X)
        return self._by_class(self._voters.shares(lower, upper))

    def _memberships(self, X: Any) -> tuple[Floats, Floats]:
        rows = self._rows(X)
        return self._voters.memberships(X if self._is_plain and _is_numbers(X) else rows)

    def _by_class(self, by_level: Floats) -> Floats:
        """A class whose rows all had no weight is no level."""
        return np.where(self._levels >= 0, by_level.take(self._levels, axis=1, mode="clip"), 0)


def _is_numbers(X: Any) -> bool:
    return type(X) is np.ndarray and X.dtype.kind in "fiu"


def _is_plain(X: Any, y: pd.Series, settings: Settings) -> bool:
    """Finite numbers with no names or settings, and no column that could be a row counter."""
    is_set = settings.model_fields_set - {"proximity"}
    if is_set or not (_is_numbers(X) and len(X) == len(y) == y.count() and np.isfinite(X).all()):
        return False
    whole = np.sort(X[:, (X.round() == X).all(axis=0)], axis=0)
    return y.nunique() > 1 and bool((whole[1:] == whole[:-1]).any(axis=0).all())
