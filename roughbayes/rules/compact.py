"""Compact rules: a generous search, then pruning and a strict test of the set as a whole."""

from collections.abc import Iterator, Sequence
from itertools import islice

from roughbayes.rules.bitsets import BitTable, Draft, with_beginnings
from roughbayes.rules.chance import beats_chance, surprises
from roughbayes.rules.covering import cover_classes
from roughbayes.rules.pruning import best_few, prune, ranked, rows_left, rows_right
from roughbayes.rules.rule import Rule
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

_MOST_FLAGS_OF_A_CLASS = 3
_LEAST_LIFT_OF_A_FLAG = 1.25


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    return select(search(system), system, settings)


def search(system: OrderedSystem) -> list[Rule]:
    """Rules that may be worth having, for each class against the rest. Noise yields some too."""
    table = BitTable(system)
    return [table.rule(draft) for draft in cover_classes(table)]


def select(candidates: Sequence[Rule], system: OrderedSystem, settings: Settings) -> list[Rule]:
    """The rules to print, in order, from those that `search` found in the same system."""
    table = BitTable(system)
    pool = with_beginnings(map(table.draft, candidates))
    if not beats_chance(table, pool):
        return []
    sound = ranked(table, pool)
    drafts = prune(table, sound)
    if settings.max_rules is not None and len(drafts) > settings.max_rules:
        few = best_few(table, ranked(table, [*drafts, *sound]), settings.max_rules)
        drafts = prune(table, few)
    drafts = [*drafts, *_flags(table, pool, drafts)]
    return [table.rule(draft) for draft in drafts[: settings.max_rules]]


def _stands_out(table: BitTable, draft: Draft) -> bool:
    counts, usual = table.by_class(table.cover(draft.premise)), table.totals / table.totals.sum()
    return counts[draft.outcome] >= _LEAST_LIFT_OF_A_FLAG * usual[draft.outcome] * counts.sum()


def _flags(table: BitTable, pool: Sequence[Draft], deciding: Sequence[Draft]) -> Iterator[Draft]:
    """Rules for the classes that the deciding rules mostly miss: where their other rows gather."""
    found = table.by_class(rows_right(table, deciding, table.commonest))
    undecided = rows_left(table, deciding)[-1]
    for outcome in range(len(found)):
        if 2 * found[outcome] < table.totals[outcome] and outcome != table.commonest:
            options = [own for own in pool if own.outcome == outcome and _stands_out(table, own)]
            rows = undecided | table.everything & ~table.of_class(outcome)
            yield from islice(surprises(table, options, rows), _MOST_FLAGS_OF_A_CLASS)
