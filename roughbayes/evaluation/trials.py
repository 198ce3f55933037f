"""Fitting on one fold's training rows, and answering on its test rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.evaluation.cases import Cases
from roughbayes.evaluation.metrics import Forecast
from roughbayes.evaluation.splits import Split
from roughbayes.fitting import fit
from roughbayes.model import Model
from roughbayes.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Fold:
    train: Cases
    test: Cases

    @classmethod
    def of(cls, cases: Cases, split: Split) -> "Fold":
        return cls(*map(cases.take, split))

    @cached_property
    def classes(self) -> Ints:
        """The decision classes that the training rows have."""
        return np.flatnonzero(np.bincount(self.train.decisions))

    @cached_property
    def is_learnable(self) -> bool:
        """Whether the training rows have two classes, and an attribute that varies."""
        known = (
            values[~np.isnan(values) if column.is_measured else values >= 0]
            for column, values in zip(self.train.columns, self.train.values, strict=True)
        )
        return len(self.classes) > 1 and any((values != values[:1]).any() for values in known)

    def fit(self, **changes: Any) -> Model:
        """Our model of the training rows, with some settings changed."""
        settings = self.train.settings
        if isinstance(settings.prior, dict):
            absent = set(pd.Index(self.train.decision.labels).delete(self.classes))
            prior = {name: share for name, share in settings.prior.items() if name not in absent}
            changes = {"prior": prior} | changes
        return fit(self.train.to_frame(), spec=settings.model_copy(update=changes))

    def forecast(self, method: Model | RuleSet, seconds: float = 0.0) -> Forecast:
        """`seconds` is the time that it took to fit."""
        start, rows = perf_counter(), self.test.to_frame()
        labels = pd.Index(self.train.decision.labels)
        shares = method.predict_proba(rows)
        seconds += perf_counter() - start
        probabilities = shares.reindex(columns=labels, fill_value=0.0).to_numpy()
        chosen = labels.get_indexer(method.predict(rows))
        return Forecast(self.test.decisions, chosen, probabilities, _size(method), seconds)

    def baseline(self) -> Forecast:
        counts = np.bincount(self.train.decisions, minlength=self.train.decision.n_classes)
        shares = np.broadcast_to((counts + 1) / (counts + 1).sum(), (len(self.test), len(counts)))
        return Forecast(self.test.decisions, shares.argmax(axis=1), shares, {}, 0.0)


def try_ours(fold: Fold, **changes: Any) -> tuple[Forecast, Forecast]:
    """The predictor's answers and those of the rules alone, from one fit."""
    if not fold.is_learnable:
        return fold.baseline(), fold.baseline()
    start = perf_counter()
    model = fold.fit(**changes)
    seconds = perf_counter() - start
    return fold.forecast(model, seconds), fold.forecast(model.rules, seconds)


def _size(method: Model | RuleSet) -> Mapping[str, int]:
    if isinstance(method, RuleSet):
        return {"rules": len(method), "conditions": method.n_conditions}
    return {"terms": int(np.count_nonzero(method.scorer.fitted.bands[0].weights))}
