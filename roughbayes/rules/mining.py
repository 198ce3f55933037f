"""From a table to its rules, by the method that the settings name."""

from dataclasses import replace
from importlib import import_module

from roughbayes.choices import RuleMethod
from roughbayes.notices import Notice
from roughbayes.reading.source import Source
from roughbayes.rules.chance import x_log_x
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.spec import Settings
from roughbayes.system.ordering import code_table
from roughbayes.system.system import OrderedSystem

FEWEST_ROWS_TO_TEST = 30


def default_rules(n_rows: int, is_number: bool = False) -> RuleMethod:
    if is_number:
        return "tree"
    return "compact" if n_rows >= FEWEST_ROWS_TO_TEST else "lem2"


def rule_method(sample: OrderedSystem, settings: Settings) -> RuleMethod:
    return settings.rules or default_rules(len(sample), sample.scheme.is_number)


def mine_rules(source: Source, sample: OrderedSystem, settings: Settings) -> list[Rule]:
    """The rules in order, still to be counted on the whole table."""
    method = rule_method(sample, settings)
    if method == "none":
        return []
    # A rule is certain only if no row at all speaks against it.
    needs_all = method in ("lem2", "dominance") and sample.is_sample
    system = code_table(sample.scheme, source) if needs_all else sample
    order = _by_content(system)

    def placed(rule: Rule) -> Rule:
        moved = (replace(own, position=order[own.position]) for own in rule.conditions)
        return replace(rule, conditions=tuple(moved))

    miner = import_module(f"roughbayes.rules.{method}")
    return list(map(placed, miner.mine(_reordered(system, order), settings)))


def _by_content(system: OrderedSystem) -> list[int]:
    """Miners break ties by position. So the attribute that tells most alone is put first."""

    def key(position: int) -> tuple[float, list[float], str]:
        attribute = system.attributes[position]
        counts = system.count(system.codes[position], attribute.unknown + 1)
        entropy = x_log_x(counts.sum(axis=1)).sum() - x_log_x(counts).sum()
        return round(entropy, 6), counts.round(6).ravel().tolist(), attribute.name

    return sorted(range(len(system.attributes)), key=key)


def _reordered(system: OrderedSystem, order: list[int]) -> OrderedSystem:
    scheme = replace(system.scheme, attributes=tuple(system.attributes[at] for at in order))
    values = system.values and tuple(system.values[at] for at in order)
    return replace(system, scheme=scheme, codes=system.codes[order], values=values)


def rule_notices(rules: RuleSet, sample: OrderedSystem, settings: Settings) -> list[Notice]:
    """What to tell of the counted rules. `settings` are as the user gave them."""
    method, notices = rule_method(sample, settings), []
    if method == "lem2" and settings.rules is None:
        text = (
            f"{len(sample)} rows are too few to test rules against chance, "
            "so these are LEM2's certain and possible rules."
        )
        notices.append(Notice(text, "few rows", rows=len(sample)))
    if method in ("compact", "tree") and not len(rules):
        notices.append(Notice("No rule beats chance on this table.", "no rules"))
    return notices
