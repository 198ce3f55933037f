"""From scikit-learn's X, y and sample weights to a table and its settings."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from roughbayes.arrays import Array, Floats
from roughbayes.choices import Kind
from roughbayes.columns.opening import as_frame
from roughbayes.errors import TableError
from roughbayes.reading.source import WEIGHT
from roughbayes.spec import ColumnSpec, Settings, load_settings


class TableEstimator(BaseEstimator):
    """Parameters are keys of the spec. One left at None comes from `spec`, or is the default."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _settings(self, *not_in_spec: str) -> Settings:
        parameters = self.get_params(deep=False)
        return load_settings(**{k: v for k, v in parameters.items() if k not in not_in_spec})

    def _rows_to_fit(self, X: Any) -> pd.DataFrame:
        X = _as_table(X, self)
        validate_data(self, X, skip_check_array=True)
        if len(X) < 2:
            raise TableError(f"Fitting takes two rows or more, and was given {len(X)} sample(s).")
        unnamed = (f"x{number}" for number in range(self.n_features_in_))
        self._names = pd.Index(list(getattr(self, "feature_names_in_", unnamed)))
        return self._named(X)

    def _rows(self, X: Any) -> pd.DataFrame:
        """New rows, under the names that their columns had in fitting."""
        if not hasattr(self, "_names"):
            check_is_fitted(self)
        is_named = hasattr(self, "feature_names_in_")
        if is_named and isinstance(X, pd.DataFrame) and X.columns.equals(self._names):
            return X  # scikit-learn's checks take longer than predicting a row
        X = _as_table(X, self)
        validate_data(self, X, skip_check_array=True, reset=False)
        return self._named(X)

    def _named(self, X: Any) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            return X.set_axis(self._names, axis=1)
        return pd.DataFrame(X, columns=self._names, copy=False)


def _as_table(X: Any, estimator: BaseEstimator) -> Any:
    """A pandas frame with its dtypes, or a dense array of two dimensions."""
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "columns"):
        return as_frame(X)
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub":
        return X
    array = check_array(X, dtype=None, ensure_all_finite=False, estimator=estimator)
    # In a list of rows, NumPy turns the numbers and blanks beside text into text.
    return np.asarray(X, object) if array.dtype.kind == "U" else array


def as_decision(y: Any) -> pd.Series:
    """`y` with its name and dtype, if it has them."""
    if y is None:
        raise TableError("This estimator requires y to be passed, but the target y is None.")
    return y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))


def classes_of(y: pd.Series) -> Array:
    """The labels in rising order, as scikit-learn wants `classes_`."""
    labels = np.asarray(y.dropna().unique())
    if labels.dtype.kind == "f" and (np.isinf(labels) | (labels != labels.round())).any():
        raise TableError("y is continuous, and a classifier takes classes. Use roughbayes.fit.")
    return np.sort(labels)


def training_table(
    rows: pd.DataFrame,
    y: pd.Series,
    sample_weight: Any,
    settings: Settings,
    as_classes: bool = False,
) -> tuple[pd.DataFrame, Settings]:
    """One table of all three, and settings that name its decision.

    With `as_classes`, the values of `y` are never grouped.
    """
    check_consistent_length(rows, y)
    name = settings.decision or (y.name if isinstance(y.name, str) else "class")
    while name in rows:
        name += "_"
    sections = dict(settings.columns)
    if as_classes:
        own = sections.get(name) or ColumnSpec()
        is_ordered = own.order or y.dtype.kind in "iuf" or getattr(y.dtype, "ordered", False)
        kind: Kind = "ordinal" if is_ordered else "nominal"
        sections[name] = ColumnSpec(
            kind=kind, order=own.order, exact=True, preference=own.preference
        )

    more = {name: y.array}
    if sample_weight is not None:
        more[WEIGHT] = _as_numbers_of_rows(sample_weight, len(rows))
    # Inserting into a wide frame makes pandas warn. This copies no cell either.
    table = pd.concat([rows, pd.DataFrame(more, rows.index, copy=False)], axis=1)
    table.attrs = rows.attrs
    if WEIGHT in more and not more[WEIGHT].all():
        table = table[more[WEIGHT] > 0]
    id_ = settings.id if settings.id in rows else None  # people drop it from X
    return table, settings.model_copy(update={"decision": name, "id": id_, "columns": sections})


def _as_numbers_of_rows(sample_weight: Any, n_rows: int) -> Floats:
    """Weights that add up to 1 would drown in the smoothing, so their mean is raised to 1."""
    weights = np.asarray(sample_weight, float)
    if weights.shape != (n_rows,):
        raise TableError(f"sample_weight must have shape ({n_rows},), not {weights.shape}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise TableError("Sample weights must be finite, not negative, and not all zero.")
    return weights / min(weights[weights > 0].mean(), 1)
