"""Filling blanks as a step of a pipeline."""

from typing import Any, Self

import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from roughbayes.columns.opening import to_learn_from
from roughbayes.estimators.base import TableEstimator
from roughbayes.filling.filled import find_patches
from roughbayes.filling.plan import FillPlan
from roughbayes.spec import Spec


class RoughBayesImputer(OneToOneFeatureMixin, TransformerMixin, TableEstimator):
    """Fills each blank from the rest of its row, as `fill` does, in whichever column it comes.

    A DataFrame with named columns stays one, with its types. Identifiers and free text are left
    blank, but a column of numbers never is: one that cannot be predicted takes its median, or 0 if
    it was empty. After `fit`, `quality_` has each column's error beside that of its mean or mode.

    Args:
        columns: The spec's section for each column, such as `{"age": {"blanks": ["999"]}}`.
        spec: A spec.

    >>> rows = [[size, 2 * size] for size in (3, 1, 4, 1, 5, 9, 2, 6) * 5]
    >>> RoughBayesImputer().fit(rows).transform([[4, float("nan")]]).tolist()
    [[4.0, 8.0]]
    """

    def __init__(self, *, columns: dict[str, Any] | None = None, spec: Spec = None) -> None:
        self.columns = columns
        self.spec = spec

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:
        """`y` is not used, so that it cannot leak into what is filled."""
        settings, rows = self._settings(), self._rows_to_fit(X)
        self._plan = FillPlan.learn(to_learn_from(rows, settings), settings, for_any_blank=True)
        self.quality_ = self._plan.quality.drop(columns="filled")
        others = rows.drop(columns=list(self._plan.likes)).infer_objects()
        numbers = (cells.dropna() for _, cells in others.items() if cells.dtype.kind in "iuf")
        self._medians = {
            cells.name: cells.quantile(interpolation="lower") if len(cells) else 0
            for cells in numbers
        }
        return self

    def transform(self, X: Any) -> Any:
        rows = self._rows(X)
        filled = self._plan.patched(rows, find_patches(self._plan, lambda own: own, rows))
        for name, median in self._medians.items():
            filled[name] = filled[name].mask(filled[name].isna(), median)
        has_names = isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_")
        return filled if has_names else filled.to_numpy()
