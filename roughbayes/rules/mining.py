"""From a table to its rules, by the method that the settings name."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from roughbayes.choices import ROUGH_RULES, RuleMethod
from roughbayes.notices import Notice
from roughbayes.reading.source import Source
from roughbayes.rough.mixed_blocks import FEWEST_ROWS_TO_TEST
from roughbayes.rules.pinned import pinned_notices, pinned_rules, with_pinned
from roughbayes.rules.precedence import by_content, put_back
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.spec import Settings
from roughbayes.system.ordering import whole_system
from roughbayes.system.system import OrderedSystem, Scheme
from roughbayes.system.worth import effective_rows, is_tally


def default_rules(n_rows: float, is_number: bool = False) -> RuleMethod:
    if is_number:
        return "tree"
    return "compact" if n_rows >= FEWEST_ROWS_TO_TEST else "lem2"


def rule_method(sample: OrderedSystem, settings: Settings) -> RuleMethod:
    n_cases = effective_rows(sample) if is_tally(sample) else len(sample)
    return settings.rules or default_rules(n_cases, sample.scheme.is_number)


def mine_rules(source: Source, sample: OrderedSystem, settings: Settings) -> list[Rule]:
    """The rules in order, the pinned ones first, still to be counted on the whole table."""
    pinned = pinned_rules(sample, settings.pinned)
    rules = _found(source, sample, settings)
    if pinned:
        rules = with_pinned(pinned, rules, sample)
    repeats = float(sample.count().sum()) / effective_rows(sample)
    return [replace(rule, repeats=repeats) for rule in rules]


def _found(source: Source, sample: OrderedSystem, settings: Settings) -> list[Rule]:
    method = rule_method(sample, settings)
    if method == "none":
        return []
    # A rule is certain only if no row at all speaks against it.
    needs_all = method in ROUGH_RULES and bool(sample.is_sample or settings.markers)
    system = whole_system(sample.scheme, source, settings) if needs_all else sample
    module = "means" if sample.scheme.is_number and method in ("compact", "tree") else method
    miner = import_module(f"roughbayes.rules.{module}")
    reordered, order = by_content(system)
    rules = miner.mine(reordered, settings)
    return [replace(rule, conditions=put_back(rule.conditions, order)) for rule in rules]


def scheme_of(rules: Sequence[Rule], scheme: Scheme) -> Scheme:
    """The scheme that codes rows for some rules. Those on raw values have cuts of their own."""
    used = {own.position: own.attribute for rule in rules for own in rule.conditions}
    attributes = tuple(used.get(at, own) for at, own in enumerate(scheme.attributes))
    return scheme if attributes == scheme.attributes else replace(scheme, attributes=attributes)


def rule_notices(rules: RuleSet, sample: OrderedSystem, settings: Settings) -> list[Notice]:
    """What to tell of the counted rules. `settings` are as the user gave them."""
    method, notices = rule_method(sample, settings), [*pinned_notices(rules)]
    if method == "lem2" and settings.rules is None:
        text = (
            f"{len(sample)} rows are too few to test rules against chance, "
            "so these are LEM2's certain and possible rules."
        )
        notices.append(Notice(text, "few rows", rows=len(sample)))
    if method in ("compact", "tree") and not len(rules):
        notices.append(Notice("No rule beats chance on this table.", "no rules"))
    return notices
