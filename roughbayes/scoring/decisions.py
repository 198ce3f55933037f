"""From scores to a decision: the likeliest class, or what a threshold or costs make of them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.errors import SpecError
from roughbayes.spec import Settings
from roughbayes.system.roles import class_named
from roughbayes.system.system import Scheme

TIE = 1e-9
"""Scores this close are tied, so that rounding never picks the winner."""
_ROWS_TO_A_CLASS = 200  # from here, a pass for each class is far faster than `argmax`


def softmax(scores: Floats) -> Floats:
    """Probabilities from scores, over the first axis."""
    odds = np.exp(scores - scores.max(axis=0))
    # `sum` adds a single row's classes in another order than many rows' classes.
    return odds / (odds.cumsum(axis=0)[-1] if odds.size == len(odds) else odds.sum(axis=0))


def leaders(scores: Floats) -> Mask:
    """The classes that win or tie, along the first axis."""
    return scores >= scores.max(axis=0) - TIE


def winners(scores: Floats) -> Ints:
    """Of tied classes, the first in the decision's order wins."""
    leads = leaders(scores)
    if leads.size < _ROWS_TO_A_CLASS * len(leads) ** 2:
        return leads.argmax(axis=0)
    chosen, is_later = np.zeros(leads.shape[1], np.intp), np.ones(leads.shape[1], bool)
    for own in leads[:-1]:
        is_later &= ~own
        chosen += is_later
    return chosen


def rivals(scores: Floats, chosen: Ints) -> Ints:
    """For each row, the likeliest class other than its chosen one."""
    return winners(np.where(np.arange(len(scores))[:, None] == chosen, -np.inf, scores))


@dataclass(frozen=True, eq=False)
class Policy:
    """Which class to predict, given the probabilities. By default it is the likeliest.

    With a `threshold`, it is the target from that probability up, and else the likeliest of the
    rest. With `costs`, it is the class whose probability × cost of missing it is the greatest.

    >>> Policy(target=1, threshold=0.2).choose(np.array([[0.9, 0.1], [0.7, 0.3]]))
    array([0, 1])
    """

    target: int | None = None
    threshold: float | None = None
    """For two classes, costs amount to a threshold, and it is given here too."""
    costs: Floats | None = None
    """For each class, what it costs to predict anything else for one of its rows."""

    @classmethod
    def of(cls, scheme: Scheme, settings: Settings) -> Policy:
        """From the keys `threshold` and `miss_cost`, which are checked against the decision."""
        threshold, target = settings.threshold, scheme.target
        if threshold is None and not settings.miss_cost:
            return cls(target)
        require_classes(scheme, "threshold or miss_cost")
        if not settings.miss_cost:
            if target is None:
                raise SpecError("A threshold is for one class. Name that class as the target.")
            return cls(target, threshold)
        if threshold is not None:
            raise SpecError("Give threshold or miss_cost, but not both: each settles the cut-off.")
        costs = np.ones(scheme.decision.n_classes)
        for name, cost in settings.miss_cost.items():
            costs[class_named(scheme.decision, name, "miss_cost")] = cost
        if len(costs) == 2 and target is not None:
            threshold = float(costs[1 - target] / costs.sum())
        return cls(target, threshold, costs)

    @property
    def is_plain(self) -> bool:
        """Whether it takes the likeliest class."""
        return self.threshold is None and self.costs is None

    @property
    def cut_off(self) -> Callable[[Floats], Ints] | None:
        """`choose`, for the rules to follow; None if it takes the likeliest class."""
        return None if self.is_plain else self.choose

    def choose(self, probabilities: Floats) -> Ints:
        """Each row's class, as its code, from probabilities of shape (rows, classes)."""
        return self.decide(np.log(np.maximum(np.asarray(probabilities, float).T, 1e-300)))

    def decide(self, scores: Floats) -> Ints:
        """The same, from scores of shape (classes, rows)."""
        if self.threshold is None or self.target is None:
            return winners(self._tilted(scores))
        reaches = softmax(scores)[self.target] >= self.threshold * (1 - TIE)
        return np.where(reaches, self.target, rivals(scores, np.array(self.target)))

    def tied(self, scores: Floats) -> Mask:
        """Shape (classes, rows): the class that `decide` gives, and any that did as well."""
        if self.threshold is None or self.target is None:
            return leaders(self._tilted(scores))
        is_target = np.arange(len(scores))[:, None] == self.target
        reaches = self.decide(scores) == self.target
        return np.where(reaches, is_target, leaders(np.where(is_target, -np.inf, scores)))

    def lead(self, scores: Floats, code: int) -> Floats:
        """How far each row is towards being given a class. Only its order has meaning."""
        if self.threshold is not None and code == self.target:
            return scores[code] - np.logaddexp.reduce(np.delete(scores, code, axis=0), axis=0)
        tilted = self._tilted(scores)
        return tilted[code] - np.delete(tilted, code, axis=0).max(axis=0)

    def describe(self, scheme: Scheme) -> str:
        """In one sentence; empty if it takes the likeliest class."""
        labels = scheme.decision.labels
        if self.threshold is not None and self.target is not None:
            share = f"{100 * self.threshold:.3g}%"
            return f"{labels[self.target]} is predicted from a probability of {share} up"
        if self.costs is None:
            return ""
        costs = ", ".join(f"{a} {b:g}" for a, b in zip(labels, self.costs, strict=True) if b != 1)
        return f"each probability is weighed by the cost of missing its class ({costs or 1})"

    def _tilted(self, scores: Floats) -> Floats:
        return scores if self.costs is None else scores + np.log(self.costs)[:, None]


def require_classes(scheme: Scheme, wanted: str) -> None:
    """Refuse what only a decision with classes can have."""
    if scheme.is_number:
        raise SpecError(
            f"{scheme.decision.name!r} is predicted as a number, so it has no {wanted}. "
            'To predict its classes, fit with task = "classify".'
        )
