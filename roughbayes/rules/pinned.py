"""The user's own rules, from the sentences of the spec."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from roughbayes.arrays import Array
from roughbayes.errors import SpecError, suggest
from roughbayes.grouping.naming import range_labels
from roughbayes.notices import Notice
from roughbayes.rules.rule import Condition, Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.system.attribute import Attribute
from roughbayes.system.sentences import (
    Clauses,
    interval_of,
    read_value,
    split_rule,
    squeezed,
    without_blank,
)
from roughbayes.system.system import OrderedSystem


class AbsentLevelError(SpecError):
    """A pinned rule names a level that these rows lack. Another part of the table may have it."""

    def __init__(self, message: str, level: str = "", rule: str = "") -> None:
        super().__init__(message)
        self.level, self.rule = level, rule


def pinned_rules(sample: OrderedSystem, texts: Sequence[str]) -> list[Rule]:
    """The sample's classes were learned with these rules in the settings, so it has their cuts."""
    scheme, rules = sample.scheme, []
    for text in texts:
        assert sample.values is not None
        clauses = split_rule(text, scheme.names, scheme.decision.name)
        try:
            conditions = _conditions(clauses, sample, sample.values)
            rule = Rule(conditions, (0,), scheme.decision, is_pinned=True)
            conclude = _with_number if scheme.is_number else _with_class
            rules.append(conclude(rule, clauses.conclusion))
        except AbsentLevelError as error:
            raise AbsentLevelError(str(clauses.fault(error)), error.level, text) from None
        except SpecError as error:
            raise clauses.fault(error) from None
    return rules


def _conditions(
    clauses: Clauses, sample: OrderedSystem, values: Sequence[Array]
) -> tuple[Condition, ...]:
    scheme, accepted = sample.scheme, dict[int, set[int]]()
    for name, text in clauses.conditions:
        at = scheme.names.index(name)
        levels = _levels(text, scheme.attributes[at], values[at])
        accepted[at] = accepted.get(at, levels) & levels
    for at, levels in accepted.items():
        attribute = scheme.attributes[at]
        if not levels:
            raise SpecError(f"no value of {attribute.name!r} meets the conditions.")
        classes = levels - {attribute.n_classes}
        if attribute.column.is_measured and classes and max(classes) - min(classes) >= len(classes):
            raise SpecError(f"{attribute.name!r} takes one range. Write a rule for each.")
    return tuple(Condition.on(scheme, at, list(levels)) for at, levels in accepted.items())


def _levels(text: str, attribute: Attribute, values: Array) -> set[int]:
    filled, takes_blank = without_blank(text)
    if attribute.column.is_measured and (ends := interval_of(filled, attribute.column, values)):
        first = bisect_right(attribute.cuts, ends[0]) if math.isfinite(ends[0]) else 0
        run = range(first, bisect_left(attribute.cuts, ends[1]) + 1) if ends[0] < ends[1] else ()
        return {*run, *[attribute.n_classes] * takes_blank}
    codes = {squeezed(name): code for code, name in enumerate(attribute.level_names)}
    is_negated = text.startswith("not ") and text.split(" or ")[0] not in codes
    named = {*_named(text.removeprefix("not ") if is_negated else text, attribute, codes)}
    return {*range(attribute.n_levels)} - named if is_negated else named


def _named(text: str, attribute: Attribute, codes: dict[str, int]) -> Iterator[int]:
    """Names joined by `or`. A name may hold that word too, so the longest is taken first."""
    parts, longest = text.split(" or "), max(name.count(" or ") for name in codes) + 1
    while parts:
        for length in range(min(longest, len(parts)), 0, -1):
            if found := _run(" or ".join(parts[:length]), attribute, codes):
                yield from found
                del parts[:length]
                break
        else:
            kind = "class or range" if attribute.column.is_measured else "level"
            rare = " Rare levels are pooled, and cannot be named." * attribute.is_pooled
            advice = suggest(parts[0], attribute.level_names) + rare
            raise AbsentLevelError(
                f"{attribute.name!r} has no {kind} {parts[0]!r}. {advice}", parts[0]
            )


def _run(text: str, attribute: Attribute, codes: dict[str, int]) -> range:
    """One name; or, of ordered classes, `first to last`."""
    if (code := _code(text, attribute, codes)) is not None:
        return range(code, code + 1)
    for word in re.finditer(" to ", text) if attribute.is_ordered else ():
        ends = [_code(end, attribute, codes) for end in (text[: word.start()], text[word.end() :])]
        if ends[0] is not None and ends[1] is not None:
            return range(ends[0], ends[1] + 1)
    return range(0)


def _code(name: str, attribute: Attribute, codes: dict[str, int]) -> int | None:
    """A class's name; or a level as a cell may spell it, if it is a class by itself."""
    if name in codes or attribute.column.is_measured:
        return codes.get(name, attribute.code_of_name.get(name.lower()))
    if (level := int(attribute.column.read_one(name))) < 0:
        return None
    code = attribute.members[level]
    return code if attribute.members.count(code) == 1 else None


def _with_number(rule: Rule, text: str) -> Rule:
    stated = re.sub(r" \(.*\)$", "", text.split(", but predict ")[-1])
    if (claim := read_value(stated, rule.decision.column)) is None:
        raise SpecError(f"{rule.decision.name!r} is a number, and {stated!r} is not.")
    return replace(rule, kind="mean", claim=claim)


def _with_class(rule: Rule, text: str) -> Rule:
    decision = rule.decision
    codes = {squeezed(name): code for code, name in enumerate(decision.labels)}
    name, is_flag, _ = text.partition(" more often than usual")
    if name not in codes:
        name = name.partition(", but predict ")[0]
    side = None
    if name not in codes and decision.column.is_measured:
        name = re.sub(r" \(.*\)$", "", name)
    if name not in codes and decision.is_ordered and (side := re.match("at (least|most) ", name)):
        name = name[side.end() :]
    if (code := _code(name, decision, codes)) is None:
        advice = suggest(name, decision.labels)
        raise AbsentLevelError(f"{decision.name!r} has no class {name!r}. {advice}", name)
    if side is None:
        return replace(rule, outcome=(code,), kind="flag" if is_flag else "plain")
    if side[1] == "least":
        return replace(rule, outcome=tuple(range(code, decision.n_classes)), kind="at least")
    return replace(rule, outcome=tuple(range(code + 1)), kind="at most")


def with_pinned(pinned: list[Rule], mined: list[Rule], sample: OrderedSystem) -> list[Rule]:
    """One list, without the mined rules that the pinned ones leave no row to decide."""
    rules = _on_common_cuts([*pinned, *mined])
    used = {own.position: own.attribute for rule in rules for own in rule.conditions}
    assert sample.values is not None
    codes = sample.codes.astype(np.uint32)
    for at, attribute in used.items():
        codes[at] = attribute.encode(sample.values[at])
    is_left = ~np.any([rule.matches(codes) for rule in rules[: len(pinned)]], axis=0)
    return [rule for rule in rules if rule.is_pinned or rule.matches(codes)[is_left].any()]


def _on_common_cuts(rules: list[Rule]) -> list[Rule]:
    """Some miners cut the values where they like, and one list has one set of cuts."""
    common: dict[int, Attribute] = {}
    for own in (own for rule in rules for own in rule.conditions):
        if (other := common.setdefault(own.position, own.attribute)) != own.attribute:
            cuts = tuple(sorted({*other.cuts, *own.attribute.cuts}))
            labels = range_labels(other.column, cuts)
            common[own.position] = replace(other, cuts=cuts, labels=labels, spans=())

    def moved(own: Condition) -> Condition:
        if (finer := common[own.position]) == own.attribute:
            return own
        before = own.attribute.encode(np.array([-np.inf, *finer.cuts, np.nan]))
        return Condition(own.position, tuple(np.flatnonzero(own.accepts[before]).tolist()), finer)

    return [replace(rule, conditions=tuple(map(moved, rule.conditions))) for rule in rules]


def pinned_notices(rules: RuleSet) -> Iterator[Notice]:
    """Of each pinned rule that the table contradicts, or says nothing about."""
    decision = rules.scheme.decision
    for number, rule in enumerate(rules, 1):
        if rule.is_pinned and not rule.covered:
            yield Notice(f"No row meets pinned rule {number}.", "pinned", rule=number)
        elif rules.is_contradicted(rule):
            if rule.spread is None:
                found = f"{decision.describe(rule.outcome)} in {rule.confidence:.0%} of"
            else:
                found = f"{decision.name} averages {rule.spread.shown_mean(decision.column)} in"
            text = (
                f"The table contradicts pinned rule {number}: {found} its {rule.covered:,.0f} rows."
            )
            yield Notice(text, "pinned", rule=number)
