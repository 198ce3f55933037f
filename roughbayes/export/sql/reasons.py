"""The `Reasoner` as stages of a query, after those that reach a row's decision.

`push3` is what table 3 adds to the push, `e2` is attribute 2's share of it, and `i1` is the
attribute of the first reason.
"""

from collections.abc import Sequence

from roughbayes.export.sql.dialect import Dialect, Stage, add_up
from roughbayes.export.sql.scores import ScoreStages
from roughbayes.scoring.decisions import TIE, Policy
from roughbayes.scoring.reasons import phrases_of
from roughbayes.scoring.tables import Ruler

_MOST_ARGUMENTS = 100  # SQLite allows a function 127


def reason_stages(scores: ScoreStages, policy: Policy, n_reasons: int) -> list[Stage]:
    """They end in `reason_1`, `effect_1`, and so on."""
    sql, rulers = scores.sql, scores.fitted.rulers
    sizes = [f"abs(e{at})" if scores.n_scores == 1 else f"e{at}" for at in range(len(rulers))]
    stages = _effect_stages(scores, policy)
    negligible = sql.number(0 if scores.n_scores == 1 else TIE)
    stages.append(
        {
            f"say{at}": f"CASE WHEN abs(e{at}) > {negligible} THEN {_words(at, ruler, sql)} END"
            for at, ruler in enumerate(rulers)
        }
    )
    outputs: Stage = {}
    for rank in range(1, n_reasons + 1):
        taken = ", ".join(["-1", *(f"i{earlier}" for earlier in range(1, rank))])
        left = [
            f"CASE WHEN {at} IN ({taken}) THEN {sql.number(-1e308)} ELSE {size} END"
            for at, size in enumerate(sizes)
        ]
        first = " ".join(f"WHEN {own} THEN {at}" for at, own in enumerate(left))
        stages.append({f"most{rank}": _greatest(left, sql)})
        stages.append({f"i{rank}": f"CASE WHEN known >= 0 THEN CASE most{rank} {first} END END"})
        texts = (f"WHEN {at} THEN say{at}" for at in range(len(left)))
        effects = (f"WHEN {at} THEN e{at}" for at in range(len(left)))
        outputs[f"reason_{rank}"] = f"CASE i{rank} {' '.join(texts)} END"
        outputs[f"effect_{rank}"] = f"CASE i{rank} {' '.join(effects)} END"
    return [*stages, outputs]


def _effect_stages(scores: ScoreStages, policy: Policy) -> list[Stage]:
    """As `Reasoner.pushes`. They end in `e0`, `e1`, …"""
    sql, fitted, n_classes = scores.sql, scores.fitted, scores.n_scores
    goal, k, j = "chosen" if policy.target is None else str(policy.target), *map(sql.variable, "kj")
    stages: list[Stage] = []
    if scores.is_array:
        other = f"CASE WHEN {k} <> {goal} THEN {scores.of(k)} END"
        is_rival = f"CASE WHEN {other} >= second - {sql.number(TIE)} THEN {k} END"
        stages.append({"second": sql.total_over("max", "k", n_classes, other)})
        stages.append({"rival": sql.total_over("min", "k", n_classes, is_rival)})

    def push(score: str) -> str:
        """From a score of class `either`."""
        if scores.is_array:
            return sql.total_over("sum", "j", 2, f"(1 - 2 * {j}) * ({score})")
        return score if n_classes == 1 else f"(2 * {goal} - 1) * ({score})"

    either = f"({goal} + {j} * (rival - {goal}))"
    pushes = {f"push{n}": push(scores.total([n], either)) for n in fitted.used_tables}
    whole = scores.of(either) if scores.is_array else "score"
    beyond_start = push(f"{whole} - {scores.start(either, '0')}")
    is_unknown = [f"CAST(p{at} = {r.unknown} AS INTEGER)" for at, r in enumerate(fitted.rulers)]
    has_rest = "unknowns > 0" + " AND band > 0" * (fitted.network is None)
    rest = f"({beyond_start} - ({add_up(list(pushes))})) / unknowns"
    shares = [[f"{own} * rest"] for own in is_unknown]
    for number in fitted.used_tables:
        positions = fitted.tables[number].positions
        for at in positions:
            shares[at].append(f"push{number} / {sql.number(len(positions))}")
    return [
        *stages,
        {**pushes, "unknowns": add_up(is_unknown)},
        {"rest": f"CASE WHEN {has_rest} THEN {rest} ELSE {sql.number(0)} END"},
        {f"e{at}": add_up(own) for at, own in enumerate(shares)},
    ]


def _words(at: int, ruler: Ruler, sql: Dialect) -> str:
    """A date or time is worded as the table has it, and any other number as the database would."""
    before, after = phrases_of(ruler)
    named = (f"WHEN {p} THEN {sql.text(before[p])}" for p in range(ruler.n_steps, len(before)))
    otherwise = ""
    if ruler.n_steps:
        whole = f"CAST(v{at} AS BIGINT)"
        is_whole = f"CASE WHEN abs(v{at}) < {sql.number(1e15)} THEN v{at} = {whole} END"
        value = f"CASE WHEN {is_whole} THEN {sql.as_text(whole)} ELSE {sql.as_text(f'v{at}')} END"
        value = sql.as_text(f"x{at}") if ruler.attribute.column.is_time else value
        last = {text: place for place, text in enumerate(after[: ruler.n_steps])}
        ends = " ".join(f"WHEN p{at} <= {p} THEN {sql.text(text)}" for text, p in last.items())
        otherwise = f"ELSE {sql.text(before[0])} || {value} || CASE {ends} END "
    return f"CASE p{at} {' '.join(named)} {otherwise}END"


def _greatest(values: Sequence[str], sql: Dialect) -> str:
    if len(values) > _MOST_ARGUMENTS:
        values = [_greatest(values[start::2], sql) for start in (0, 1)]
    return values[0] if len(values) == 1 else f"{sql.greatest}({', '.join(values)})"
