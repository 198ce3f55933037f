"""A promise from the fit's own left-out scores, for a model that no evaluation has tested."""

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.measures.baselines import guess_class, guess_number
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.judging import judge_of, score
from roughbayes.measures.promise import FEWEST_ROWS_TO_JUDGE, Promise
from roughbayes.scoring.decisions import Policy, softmax
from roughbayes.system.moments import tells_time
from roughbayes.system.system import OrderedSystem
from roughbayes.system.worth import effective_rows

ROWS_TO_TRUST = 3000
"""On fewer, the grids that were chosen on all the rows flatter their own left-out scores."""

_MOST_SCORES = 40_000  # rows × classes


def estimate(
    sample: OrderedSystem, rows: Ints, whole: Floats, curves: Floats, policy: Policy
) -> Promise | None:
    """`whole` and `curves` are the left-out scores of some `rows`, with the grids and without."""
    if (n_cases := min(effective_rows(sample), len(rows))) < FEWEST_ROWS_TO_JUDGE:
        return None
    is_trusted = n_cases >= ROWS_TO_TRUST
    rows = rows[: max(_MOST_SCORES // len(whole), ROWS_TO_TRUST)]
    scores = (whole if is_trusted else curves)[:, : len(rows)].astype(float)
    decisions = sample.decisions[rows].astype(np.intp)
    weights = sample.row_weights[rows]
    if sample.weights is not None:  # a row of a tally comes once for each of its cases
        weights = weights / np.bincount(rows)[rows]
    if sample.class_scale is not None:
        weights = weights * sample.class_scale[decisions]
    if sample.scheme.is_number and sample.numbers is not None:
        truth = sample.numbers[rows]
        own = Forecast(truth, scores[0], weights=weights)
        guess = guess_number(np.average(truth, weights=weights), truth, weights)
    else:
        own = Forecast(decisions, policy.decide(scores), softmax(scores).T, weights=weights)
        totals = np.bincount(decisions, weights, sample.n_decisions).astype(float)
        guess = guess_class(totals, policy, np.arange(len(totals)), totals)
    judge, n_cases = judge_of(sample.scheme, policy), min(n_cases, len(rows))
    left_out = "row" if sample.subjects is None else "subject"
    held_out = f"That is the fit's own estimate, with each {left_out} left out in turn" + (
        "." if is_trusted else " and without the grids, so the model may do better."
    )
    if any(map(tells_time, sample.scheme.columns)):
        held_out += " Later rows may do worse: `evaluate` tests them."
    return Promise.of(score("", [own], judge, n_cases), score("", [guess], judge), held_out)
