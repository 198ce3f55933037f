"""What the settings make of the decision and the attributes: the task, target and directions."""

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.choices import ROUGH_RULES
from roughbayes.columns.column import Schema
from roughbayes.errors import SpecError, suggest
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute


def is_number(decision: Attribute, settings: Settings) -> bool:
    """Whether the decision is predicted as a number, and not as the classes that describe it."""
    if settings.task == "regress" and settings.bayes != "weighted":
        raise SpecError(
            f'bayes = "{settings.bayes}" counts classes, so it cannot have task = "regress".'
        )
    if settings.rules in ROUGH_RULES:
        if settings.task == "regress":
            raise SpecError(
                f'rules = "{settings.rules}" are for classes, not for task = "regress".'
            )
        return False
    if settings.task != "auto" or not decision.column.is_measured:
        return settings.task == "regress" and decision.column.is_measured
    spec = settings.column(decision.name)
    own = settings.columns.get(decision.name)
    is_grouped = own is not None and (own.grouping, own.classes) != (None, None)
    asks_classes = is_grouped or (spec.cuts, spec.labels, spec.alpha) != (None, None, None)
    return settings.bayes == "weighted" and not asks_classes and spec.grouping != "alpha"


def find_target(
    decision: Attribute,
    schema: Schema,
    decisions: Ints,
    weights: Floats | None,
    as_number: bool,
    settings: Settings,
) -> int | None:
    """The class of interest: the one that is named, or else the rarer of two."""
    if (name := settings.target) is None:
        if as_number or decision.n_classes != 2:
            return None
        if weights is None and (counts := schema.level_counts.get(decision.name)):
            decisions, weights = np.array(decision.members), np.array(counts)
        first, second = np.bincount(decisions, weights, 2)
        return int(second <= first)
    if as_number:
        raise SpecError(
            f"target names a class, but the decision {decision.name!r} is predicted as a number. "
            'Leave it out, or set task = "classify".'
        )
    return class_named(decision, name)


def class_named(decision: Attribute, name: str, key: str = "target") -> int:
    """The code of the decision class that the user names under some key of the settings."""
    if name in decision.labels:
        return decision.labels.index(name)
    if not decision.column.is_measured and (level := int(decision.column.read_one(name))) >= 0:
        return decision.members[level]
    if name.lower() in decision.code_of_name:
        return decision.code_of_name[name.lower()]
    raise SpecError(
        f"{key}: the decision {decision.name!r} has no class {name!r}. "
        + suggest(name, decision.labels)
    )


def check_monotone(schema: Schema, settings: Settings) -> None:
    """Only an attribute whose values have an order can be monotone."""
    kinds = {column.name: column.kind for column in schema.columns}
    for name in (name for name, own in settings.columns.items() if own.monotone):
        if name == schema.decision.name:
            raise SpecError(f"monotone is for an attribute, but {name!r} is the decision.")
        if kinds.get(name) == "nominal":
            raise SpecError(
                f"Column {name!r} cannot be monotone, since its levels have no order. "
                "Give it an order in the spec."
            )
