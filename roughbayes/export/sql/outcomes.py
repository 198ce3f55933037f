"""The last stages of a query: from a row's scores to its decision, or its number and interval."""

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.export.sql.dialect import Dialect, Stage
from roughbayes.export.sql.scores import ScoreStages
from roughbayes.scoring.decisions import TIE, Policy


def class_stages(scores: ScoreStages, policy: Policy) -> list[Stage]:
    """As `Policy.decide`. They end in `winner`, its `chance`, and the target's as `risk`."""
    sql, n_classes, target = scores.sql, scores.n_scores, policy.target
    k = sql.variable("k")

    def chance(code: str) -> str:
        return f"CASE WHEN known >= 0 THEN {sql.exp(f'{scores.of(code)} - best')} / odds END"

    merit, is_rival = scores.of(k), "known >= 0"
    if policy.threshold is not None:
        is_rival += f" AND {k} <> {target}"
    elif policy.costs is not None:
        merit += f" + {sql.lookup(np.log(policy.costs), k)}"
    top = sql.total_over("max", "k", n_classes, f"CASE WHEN {is_rival} THEN {merit} END")
    leads = f"CASE WHEN {is_rival} AND {merit} >= top - {sql.number(TIE)} THEN {k} END"
    chosen = sql.total_over("min", "k", n_classes, leads)
    if policy.threshold is not None:
        reaches = f"{chance(str(target))} >= {sql.number(policy.threshold * (1 - TIE))}"
        chosen = f"CASE WHEN {reaches} THEN {target} ELSE {chosen} END"
    outputs = {"winner": "chosen", "chance": chance("chosen")}
    return [
        {"best": sql.total_over("max", "k", n_classes, scores.of(k))},
        {
            "odds": sql.total_over("sum", "k", n_classes, sql.exp(f"{scores.of(k)} - best")),
            "top": "best" if policy.is_plain else top,
        },
        {"chosen": chosen},
        outputs if target is None else outputs | {"risk": chance(str(target))},
    ]


def number_stages(scores: ScoreStages) -> list[Stage]:
    """As `Scorer.intervals_at`. They end in `estimate`, `low` and `high`."""
    sql, fitted = scores.sql, scores.fitted

    def bounded(number: str) -> str:
        if fitted.least is None:
            return number
        least = sql.number(fitted.least)
        return f"CASE WHEN {number} < {least} THEN {least} ELSE {number} END"

    def reach(side: int) -> str:
        cases = (
            f"WHEN {number} THEN "
            + ("0" if own is None else _interpolated("centre", own[0], own[side], sql))
            for number, own in enumerate(band.interval for band in fitted.bands)
        )
        return f"CASE band {' '.join(cases)} END"

    return [
        {"centre": bounded(scores.of("0"))},
        {"lowest": f"centre - {reach(1)}", "highest": f"centre + {reach(2)}"},
        {"estimate": "centre", "low": bounded("lowest"), "high": "highest"},
    ]


def _interpolated(x: str, xs: Floats, ys: Floats, sql: Dialect) -> str:
    """As `numpy.interp`."""
    cases = [f"WHEN {x} < {sql.number(xs[0])} THEN {sql.number(ys[0])}"]
    for at in np.flatnonzero(np.diff(xs) > 0):
        slope = sql.number((ys[at + 1] - ys[at]) / (xs[at + 1] - xs[at]))
        line = f"{sql.number(ys[at])} + {slope} * ({x} - {sql.number(xs[at])})"
        cases.append(f"WHEN {x} < {sql.number(xs[at + 1])} THEN {line}")
    return f"CASE {' '.join(cases)} ELSE {sql.number(ys[-1])} END"
