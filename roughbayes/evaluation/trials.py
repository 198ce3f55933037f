"""Fitting on one fold's training rows, and answering on its test rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.columns.format import as_floats
from roughbayes.evaluation.cases import Cases
from roughbayes.evaluation.holdouts import Split
from roughbayes.fitting import fit
from roughbayes.measures.baselines import guess_class, guess_number
from roughbayes.measures.forecast import Forecast
from roughbayes.model import Model
from roughbayes.rules.pinned import AbsentLevelError
from roughbayes.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False)
class Fold:
    train: Cases
    test: Cases

    @classmethod
    def of(cls, cases: Cases, split: Split) -> Fold:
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
        has_classes = np.count_nonzero(np.bincount(self.train.decisions, self.train.weights)) > 1
        return bool(has_classes) and any((values != values[:1]).any() for values in known)

    def fit(self, **changes: Any) -> Model:
        """Our model of the training rows, with some settings changed."""
        settings = self.train.settings
        absent = set(pd.Index(self.train.decision.labels).delete(self.classes))
        if isinstance(settings.prior, dict):
            prior = {name: share for name, share in settings.prior.items() if name not in absent}
            changes = {"prior": prior} | changes
        labels, costs = self.train.decision.labels, self.train.policy.costs
        if costs is not None:
            changes = {"miss_cost": {labels[at]: costs[at] for at in self.classes}} | changes
        if settings.target in absent:
            changes = {"target": labels[self.classes[0]], "threshold": None} | changes
        settings = settings.model_copy(update=changes)
        try:
            return fit(self.train.to_table(), spec=settings)
        except AbsentLevelError as error:  # a pinned rule on a level that this fold lacks
            columns = (*self.train.columns, self.train.decision.column)
            if not any(error.level in map(str, column.levels) for column in columns):
                raise
            pinned = tuple(rule for rule in settings.pinned if rule != error.rule)
            return self.fit(**changes | {"pinned": pinned})

    def forecast(self, method: Model | RuleSet, seconds: float = 0.0) -> Forecast:
        """`seconds` is the time that it took to fit."""
        start, rows = perf_counter(), self.test.to_frame()
        if not self.train.scheme.is_number:
            answers = self._classified(method, rows)
        elif isinstance(method, RuleSet):
            answers = self.answered(as_floats(method.predict(rows)))
        else:
            found = method.predict_table(rows)
            numbers = np.array([as_floats(found[name]) for name in ("prediction", "low", "high")])
            answers = replace(self.answered(numbers[0]), interval=numbers[1:])
        return replace(answers, size=size_of(method), seconds=seconds + perf_counter() - start)

    def answered(self, chosen: Array, probabilities: Floats | None = None) -> Forecast:
        return Forecast(self.test.truth, chosen, probabilities, weights=self.test.weights)

    def baseline(self) -> Forecast:
        train, test = self.train, self.test
        if train.numbers is not None:
            weights = train.weights if train.weights is not None and train.weights.any() else None
            return guess_number(
                np.average(train.numbers, weights=weights), test.truth, test.weights
            )
        counts = np.bincount(train.decisions, train.weights, train.decision.n_classes)
        return guess_class(counts, train.policy, test.truth, test.weights)

    def _classified(self, method: Model | RuleSet, rows: pd.DataFrame) -> Forecast:
        labels = pd.Index(self.train.decision.labels)
        shares = method.predict_proba(rows).reindex(columns=labels, fill_value=0.0).to_numpy()
        if isinstance(method, RuleSet):
            return self.answered(labels.get_indexer(method.predict(rows)), shares)
        return self.answered(self.train.policy.choose(shares), shares)


def try_ours(fold: Fold, **changes: Any) -> tuple[Forecast, Forecast]:
    """The predictor's answers and those of the rules alone, from one fit."""
    if not fold.is_learnable:
        return fold.baseline(), fold.baseline()
    start = perf_counter()
    model = fold.fit(**changes)
    seconds = perf_counter() - start
    return fold.forecast(model, seconds), fold.forecast(model.rules, seconds)


def size_of(method: Model | RuleSet) -> dict[str, int]:
    if isinstance(method, RuleSet):
        return {"rules": len(method), "conditions": method.n_conditions}
    return {"terms": int(np.count_nonzero(method.scorer.fitted.bands[0].weights))}
