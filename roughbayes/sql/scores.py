"""The scorer as stages of a query: from codes `c0`, `c1`, … to `winner` and `chance`.

A row's scores are an array over the classes, so the query has one lookup for each term,
however many classes there are.
"""

from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.network import Network
from roughbayes.bayes.scorer import TIE, Scorer
from roughbayes.bayes.terms import Term
from roughbayes.errors import LimitError
from roughbayes.sql.dialects import Dialect, Stage

MOST_NUMBERS = 3_000_000
MOST_NETWORK_DEPTH = 100

_ADDED_IN_A_ROW = 30  # each + is a level of the parse tree, and databases limit its depth


def score_stages(scorer: Scorer, sql: Dialect) -> list[Stage]:
    n_classes, k = len(scorer.prior), sql.variable("k")
    weights = np.array([band.weights for band in scorer.bands]).T
    used = np.flatnonzero(weights.any(axis=1))
    _check_size(scorer, sum(scorer.evidence[number].size for number in used))

    floors = [f"CAST(known < {band.floor} AS INTEGER)" for band in scorer.bands[:-1]]
    cells = {"band": " + ".join(floors) or "0"}
    starts = np.log(scorer.prior) + [band.bias for band in scorer.bands]
    addends = [sql.lookup(starts, f"band * {n_classes} + {k}")]
    for number in used:
        cells[f"t{number}"] = f"{_cell(scorer.terms[number], sql)} * {n_classes}"
        addends.append(_weighted(scorer.evidence[number], weights[number], f"t{number} + {k}", sql))
    stages: list[Stage] = []
    if scorer.network:
        stages, summed_out = _sum_out(scorer.network, sql)
        addends += summed_out

    score = sql.element("scores", k)
    leader = f"CASE WHEN {score} >= best - {sql.number(TIE)} THEN {k} END"
    odds = sql.total_over("sum", "k", n_classes, sql.exp(f"{score} - best"))
    return [
        *stages,
        {"known": _known(scorer)},
        cells,
        {"scores": sql.array_over("k", n_classes, _sum(addends))},
        {"best": sql.total_over("max", "k", n_classes, score)},
        {"winner": sql.total_over("min", "k", n_classes, leader), "odds": odds},
        {"chance": f"exp({sql.element('scores', 'winner')} - best) / odds"},
    ]


def _check_size(scorer: Scorer, size: int) -> None:
    if scorer.network:
        size += 2 * sum(table.size for table in scorer.network.arcs.values())
    if size > MOST_NUMBERS:
        raise LimitError(
            f"The query would hold {size:,} numbers; the limit is {MOST_NUMBERS:,}. "
            'Fit the model on fewer columns, or with bayes = "naive".'
        )


def _sum(addends: Sequence[str]) -> str:
    if len(addends) <= _ADDED_IN_A_ROW:
        return "\n      + ".join(addends) or "0"
    starts = range(0, len(addends), _ADDED_IN_A_ROW)
    return _sum([f"({_sum(addends[at : at + _ADDED_IN_A_ROW])})" for at in starts])


def _known(scorer: Scorer) -> str:
    known = [
        f"CASE c{at} WHEN {attribute.unknown} THEN 0 ELSE {importance} END"
        for at, attribute in enumerate(scorer.scheme.attributes)
        if (importance := scorer.importance[at])
    ]
    return _sum(known)


def _cell(term: Term, sql: Dialect) -> str:
    if term.kind == "attribute":
        return f"c{term.positions[0]}"
    parts = zip(term.positions, term.offsets, strict=True)
    offsets = _sum([sql.lookup(own, f"c{at}") for at, own in parts])
    return f"{sql.least}({offsets}, {term.n_cells})"


def _weighted(evidence: Floats, weights: Floats, index: str, sql: Dialect) -> str:
    """`weights` has one for each band."""
    if (weights == weights[0]).all():
        return sql.lookup(evidence * weights[0], index)
    cases = " ".join(f"WHEN {band} THEN {sql.number(w)}" for band, w in enumerate(weights))
    return f"CASE band {cases} END * {sql.lookup(evidence, index)}"


def _sum_out(network: Network, sql: Dialect) -> tuple[list[Stage], list[str]]:
    """Stages that pass messages from the leaves up, and what they add to the scores.

    Known attributes cut the tree, so only the unknown ones cost anything. For an unknown `a`,
    `b{a}` is the log-evidence from below it by (level, class), `top{a}` its greatest by class,
    and `m{a}` that evidence summed over its levels, by (parent's level, class).
    """
    sizes = [len(likelihood) for likelihood in network.likelihoods]
    n_classes = network.likelihoods[0].shape[1]
    parents = {child: parent for parent, child in network.arcs}
    heights = [0] * len(sizes)
    for parent, child in reversed(network.arcs):
        heights[parent] = max(heights[parent], heights[child] + 1)
    if max(heights) > MOST_NETWORK_DEPTH:
        raise LimitError(
            f"The network has a chain of {max(heights)} arcs; the limit in SQL is "
            f"{MOST_NETWORK_DEPTH}. Fit the model on fewer columns, or with another `bayes`."
        )
    i, j, k = map(sql.variable, "ijk")
    level, own_class = sql.quotient(i, n_classes), f"{i} % {n_classes}"

    def if_unknown(at: int, value: str, otherwise: str = "NULL") -> str:
        return f"CASE c{at} WHEN {sizes[at]} THEN {value} ELSE {otherwise} END"

    def from_child(child: int) -> str:
        ratio = np.log(network.arcs[parents[child], child] / network.likelihoods[child])
        known = sql.lookup(ratio.transpose(1, 0, 2), f"c{child} * {ratio[:, 0].size} + {i}")
        return if_unknown(child, sql.element(f"m{child}", i) if heights[child] else "0", known)

    stages: list[Stage] = [{} for _ in range(3 * max(heights) + 3)]
    addends = []
    for at, size in enumerate(sizes):
        beliefs, tops, messages = stages[3 * heights[at] :][:3]
        if children := [child for child, parent in parents.items() if parent == at]:
            below = _sum(list(map(from_child, children)))
            beliefs[f"b{at}"] = if_unknown(at, sql.array_over("i", size * n_classes, below))
            top = sql.total_over(
                "max", "j", size, sql.element(f"b{at}", f"{j} * {n_classes} + {k}")
            )
            tops[f"top{at}"] = if_unknown(at, sql.array_over("k", n_classes, top))

            table = (
                network.arcs[parents[at], at] if at in parents else network.likelihoods[at][None]
            )
            index = f"{j} * {table[:, 0].size} + {i}"
            top = sql.element(f"top{at}", own_class)
            belief = sql.element(f"b{at}", f"{j} * {n_classes} + {own_class}")
            power = f"{sql.lookup(np.log(table).transpose(1, 0, 2), index)} + {belief} - {top}"
            message = f"{top} + ln({sql.total_over('sum', 'j', size, sql.exp(power))})"
            added = sql.element(f"m{at}", k)
            if (parent := parents.get(at)) is not None:
                message = (
                    f"CASE WHEN c{parent} IN ({level}, {sizes[parent]}) THEN {message} ELSE 0 END"
                )
                added = if_unknown(
                    parent, "0", sql.element(f"m{at}", f"c{parent} * {n_classes} + {k}")
                )
            messages[f"m{at}"] = if_unknown(at, sql.array_over("i", table[:, 0].size, message))
            addends.append(if_unknown(at, added, "0"))
    return [stage for stage in stages if stage], addends
