"""Grouping into classes, and choosing a reduct, as steps of a pipeline."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from roughbayes import rough
from roughbayes.arrays import Array, Mask
from roughbayes.choices import Grouping
from roughbayes.columns.opening import as_source
from roughbayes.errors import SpecError
from roughbayes.estimators.base import TableEstimator, as_decision, training_table
from roughbayes.rough.incomplete import Incomplete
from roughbayes.spec import Proximity, Spec
from roughbayes.system.ordering import learn_classes, ordered_system
from roughbayes.system.rows import encode_rows


class ProximityDiscretizer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Each column as the numbers of its classes, lowest first, or with `names=True` their names.

    A blank, or a new level with no pool to join, gets a number past the last class, or None for a
    name. A column that was set aside is all unknown. After `fit`, `scheme_` has the cuts and names.
    The other parameters are the keys of the spec that have their names.

    >>> ProximityDiscretizer(alpha=0.9).fit_transform([[10], [11], [50], [52]]).ravel().tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        *,
        grouping: Grouping | None = None,
        alpha: float | None = None,
        proximity: Proximity | None = None,
        classes: int | None = None,
        names: bool = False,
        columns: dict[str, Any] | None = None,
        spec: Spec = None,
    ) -> None:
        self.grouping = grouping
        self.alpha = alpha
        self.proximity = proximity
        self.classes = classes
        self.names = names
        self.columns = columns
        self.spec = spec

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        settings, rows = self._settings("names"), self._rows_to_fit(X)
        if y is None:
            if any(settings.column(name).grouping == "mdl" for name in rows):
                raise SpecError('grouping = "mdl" cuts where the decision changes, so it needs y.')
            # A decision must have two classes. One odd row never pays for a cut.
            odd = 0 if sample_weight is None else np.argmax(sample_weight)
            y = np.arange(len(rows)) == odd
            sections = {k: v for k, v in settings.columns.items() if k != settings.decision}
            settings = settings.model_copy(update={"decision": None, "columns": sections})
        table, settings = training_table(rows, as_decision(y), sample_weight, settings)
        self.scheme_ = learn_classes(as_source(table), settings).scheme
        return self

    def transform(self, X: Any) -> Array:
        rows = self._rows(X)
        grouped = np.full(rows.shape[::-1], None) if self.names else np.zeros(rows.shape[::-1], int)
        coded = zip(self.scheme_.attributes, encode_rows(self.scheme_, rows), strict=True)
        for attribute, codes in coded:
            names = np.array([*attribute.level_names, None], object)
            grouped[rows.columns.get_loc(attribute.name)] = names[codes] if self.names else codes
        return grouped.T


class ReductSelector(SelectorMixin, TableEstimator):
    """Keeps the columns of a reduct, as they came. After `fit`, `reduct_` has their names.

    With `exact=True` the reduct tells apart all the rows that the whole table does, noise too.
    The other parameters are the keys of the spec that have their names.

    >>> X = pd.DataFrame({"fever": ["yes", "no"] * 4, "hair": ["dark", "dark", "fair", "fair"] * 2})
    >>> list(ReductSelector(exact=True).fit(X, X.fever == "yes").reduct_)
    ['fever']
    """

    def __init__(
        self,
        *,
        exact: bool = False,
        incomplete: Incomplete = None,
        grouping: Grouping | None = None,
        alpha: float | None = None,
        classes: int | None = None,
        columns: dict[str, Any] | None = None,
        spec: Spec = None,
    ) -> None:
        self.exact = exact
        self.incomplete = incomplete
        self.grouping = grouping
        self.alpha = alpha
        self.classes = classes
        self.columns = columns
        self.spec = spec

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        settings, rows = self._settings("exact"), self._rows_to_fit(X)
        table, settings = training_table(rows, as_decision(y), sample_weight, settings)
        find = rough.reduct if self.exact else rough.noise_aware_reduct
        self.reduct_ = tuple(find(ordered_system(table, spec=settings)))
        return self

    def transform(self, X: Any) -> Any:
        """A DataFrame stays one, so that the next step still knows its names and kinds."""
        rows = self._rows(X)
        if isinstance(X, pd.DataFrame):
            return X.loc[:, self.get_support()]
        return rows.to_numpy()[:, self.get_support()]

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self._names.isin(self.reduct_)
