"""Compact rules: a generous search, then pruning and a strict test of the set as a whole."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from roughbayes.rules.bittable import BitTable, Draft, with_beginnings
from roughbayes.rules.chance import beats_chance, surprises
from roughbayes.rules.covering import cover_classes
from roughbayes.rules.pruning import best_few, prune, ranked, rows_left, rows_right
from roughbayes.rules.rule import Rule
from roughbayes.spec import Settings
from roughbayes.system.system import OrderedSystem

_MOST_FLAGS_OF_A_CLASS = 3
_LEAST_LIFT_OF_A_FLAG = 1.25


def mine(system: OrderedSystem, settings: Settings) -> list[Rule]:
    table = BitTable(system)
    return [table.rule(draft) for draft in select(table, cover_classes(table), settings.max_rules)]


def select(table: BitTable, candidates: Iterable[Draft], most: int | None) -> list[Draft]:
    """The rules to print, in order. Noise yields candidates too, but none of them is chosen."""
    pool = with_beginnings(candidates)
    if not beats_chance(table, pool):
        return []
    sound = ranked(table, pool)
    drafts = prune(table, sound)
    if most is not None and len(drafts) > most:
        drafts = prune(table, best_few(table, ranked(table, [*drafts, *sound]), most))
    return [*drafts, *_flags(table, pool, drafts)][:most]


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
