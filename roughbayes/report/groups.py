"""The subgroups that the page lists."""

from dataclasses import dataclass, replace

from roughbayes.arrays import Floats
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.rules.rule import Condition
from roughbayes.rules.subgroups import Subgroup, subgroups
from roughbayes.rules.view import Phrase, phrases
from roughbayes.system.system import Scheme

MOST_GROUPS = 6


@dataclass(frozen=True)
class Groups:
    sought: str
    """Such as `churn is Yes`, or `price is high`."""
    decision: int
    overall: float
    """The rate or the mean over the rows that the groups were measured on."""
    lines: list[tuple[list[Phrase], Subgroup]]


def groups(model: Model, source: Source, totals: Floats) -> Groups | None:
    """For the target, or else the rarest class; None if the table has one class alone."""
    scheme, present = model.scheme, totals.nonzero()[0]
    if len(present) < 2:
        return None
    code = int(present[totals[present].argmin()])
    if scheme.target is not None and totals[scheme.target]:
        code = scheme.target
    target = None if scheme.is_number else scheme.decision.labels[code]
    found = subgroups(source, spec=model.settings, target=target, top=MOST_GROUPS)
    lines = [
        (list(map(_by_range, phrases(group.conditions))), group)
        for group in found
        if all(_is_in_model(scheme, condition) for condition in group.conditions)
    ]
    return Groups(found.sought, code, found.overall, lines)


def _by_range(phrase: Phrase) -> Phrase:
    """Groups have cuts of their own, so `High` would mean one thing here and another elsewhere."""
    if not phrase.bounds:
        return phrase
    return replace(phrase, words=f"is {phrase.bounds.strip('()')}", bounds="")


def _is_in_model(scheme: Scheme, condition: Condition) -> bool:
    """The page holds no text that the model does not."""
    attribute = condition.attribute
    if attribute.name not in scheme.names:
        return False
    kept = scheme.attributes[scheme.names.index(attribute.name)].level_names
    names = {attribute.level_names[level] for level in condition.levels}
    return attribute.column.is_measured or names.issubset(kept)
