"""From a table to its rules, by the method that the settings name."""

from dataclasses import replace
from importlib import import_module

from roughbayes.choices import RuleMethod
from roughbayes.notices import Notice
from roughbayes.reading.source import Source
from roughbayes.rules.precedence import by_content, put_back
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.spec import Settings
from roughbayes.system.ordering import code_table
from roughbayes.system.system import OrderedSystem
from roughbayes.system.worth import effective_rows, is_tally

FEWEST_ROWS_TO_TEST = 30


def default_rules(n_rows: float, is_number: bool = False) -> RuleMethod:
    if is_number:
        return "tree"
    return "compact" if n_rows >= FEWEST_ROWS_TO_TEST else "lem2"


def rule_method(sample: OrderedSystem, settings: Settings) -> RuleMethod:
    n_cases = effective_rows(sample) if is_tally(sample) else len(sample)
    return settings.rules or default_rules(n_cases, sample.scheme.is_number)


def mine_rules(source: Source, sample: OrderedSystem, settings: Settings) -> list[Rule]:
    """The rules in order, still to be counted on the whole table."""
    method = rule_method(sample, settings)
    if method == "none":
        return []
    # A rule is certain only if no row at all speaks against it.
    needs_all = method in ("lem2", "dominance") and sample.is_sample
    system = code_table(sample.scheme, source) if needs_all else sample
    module = "means" if sample.scheme.is_number and method in ("compact", "tree") else method
    miner = import_module(f"roughbayes.rules.{module}")
    reordered, order = by_content(system)
    repeats = float(sample.count().sum()) / effective_rows(sample)
    return [
        replace(rule, conditions=put_back(rule.conditions, order), repeats=repeats)
        for rule in miner.mine(reordered, settings)
    ]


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
