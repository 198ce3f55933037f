"""The scorer as stages of a query: from codes `c0`, `c1`, … to `winner` and `chance`.

A row's scores are an array over the classes, so the query has one lookup for each grid,
however many classes there are.
"""

from collections.abc import Iterable

import numpy as np

from roughbayes.bayes.scorer import TIE, Scorer
from roughbayes.bayes.terms import Term
from roughbayes.errors import LimitError
from roughbayes.export.sql.dialect import Dialect, Stage, add_up
from roughbayes.export.sql.network import sum_out

MOST_NUMBERS = 3_000_000


def score_stages(scorer: Scorer, sql: Dialect) -> list[Stage]:
    n_classes, k = len(scorer.prior), sql.variable("k")
    grids: dict[Term, list[int]] = {}
    for number in np.flatnonzero(scorer.weights.any(axis=0)).tolist():
        term = scorer.terms[number]
        grids.setdefault(Term("joint", term.positions, term.groups), []).append(number)
    _check_size(scorer, grids.values())

    floors = [f"CAST(known < {band.floor} AS INTEGER)" for band in scorer.bands[:-1]]
    cells = {"band": " + ".join(floors) or "0"}
    addends = [sql.lookup(scorer.starting_scores, f"band * {n_classes} + {k}")]
    for place, (grid, numbers) in enumerate(grids.items()):
        cells[f"t{place}"] = f"{_cell(grid, sql)} * {n_classes}"
        addends.append(_evidence(scorer, numbers, f"t{place} + {k}", sql))
    stages: list[Stage] = []
    if scorer.network:
        stages, summed_out = sum_out(scorer.network, sql)
        addends += summed_out

    score = sql.element("scores", k)
    leader = f"CASE WHEN known >= 0 AND {score} >= best - {sql.number(TIE)} THEN {k} END"
    odds = sql.total_over("sum", "k", n_classes, sql.exp(f"{score} - best"))
    return [
        *stages,
        {"known": _known(scorer, grids)},
        cells,
        {"scores": sql.array_over("k", n_classes, add_up(addends))},
        {"best": sql.total_over("max", "k", n_classes, score)},
        {"winner": sql.total_over("min", "k", n_classes, leader), "odds": odds},
        {"chance": f"exp({sql.element('scores', 'winner')} - best) / odds"},
    ]


def _check_size(scorer: Scorer, grids: Iterable[list[int]]) -> None:
    size = sum(scorer.evidence[number].size for numbers in grids for number in numbers)
    if scorer.network:
        size += 2 * sum(table.size for table in scorer.network.arcs.values())
    if size > MOST_NUMBERS:
        raise LimitError(
            f"The query would hold {size:,} numbers; the limit is {MOST_NUMBERS:,}. "
            'Fit the model on fewer columns, or with bayes = "naive".'
        )


def _known(scorer: Scorer, terms: Iterable[Term]) -> str:
    """How much of the row is known; NULL if a cell that counts could not be read."""
    used = {at for term in terms for at in term.positions}
    return add_up(
        [
            f"CAST(c{at} < {attribute.unknown} AS INTEGER) * {scorer.importance[at]}"
            for at, attribute in enumerate(scorer.scheme.attributes)
            if scorer.importance[at] or at in used
        ]
    )


def _cell(term: Term, sql: Dialect) -> str:
    if term.groups == (tuple(range(term.n_cells)),):
        return f"c{term.positions[0]}"
    parts = zip(term.positions, term.offsets, strict=True)
    offsets = add_up([sql.lookup(own, f"c{at}") for at, own in parts])
    return f"{sql.least}({offsets}, {term.n_cells})"


def _evidence(scorer: Scorer, numbers: list[int], index: str, sql: Dialect) -> str:
    """The weighted evidence of the terms on one grid, in one lookup."""
    weights = scorer.weights[:, numbers]
    tables = np.array([scorer.evidence[number] for number in numbers])
    if (weights == weights[0]).all():
        return sql.lookup(np.tensordot(weights[0], tables, 1), index)
    if len(numbers) > 1:
        return sql.lookup(np.tensordot(weights, tables, 1), f"band * {tables[0].size} + {index}")
    cases = " ".join(f"WHEN {band} THEN {sql.number(w)}" for band, w in enumerate(weights[:, 0]))
    return f"CASE band {cases} END * {sql.lookup(tables[0], index)}"
