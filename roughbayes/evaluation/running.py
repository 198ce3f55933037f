"""`evaluate`: every method on the same folds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from roughbayes.evaluation.cases import Cases, read_cases
from roughbayes.evaluation.comparison import compare_methods, rows_to_compare
from roughbayes.evaluation.metrics import Forecast, score
from roughbayes.evaluation.results import Evaluation
from roughbayes.evaluation.splits import Method, Plan, Split, check_count
from roughbayes.evaluation.trials import Fold, try_ours
from roughbayes.spec import Spec, load_settings

PREDICTOR, RULES, BASELINE = "predictor", "rules alone", "majority baseline"
_FEW_ROWS = 100


def evaluate(
    table: Any,
    decision: str | None = None,
    *,
    spec: Spec = None,
    method: Method = "kfold",
    folds: int = 5,
    repeats: int | None = None,
    test_share: float = 0.3,
    compare: bool = False,
    max_rows: int | None = None,
    **keywords: Any,
) -> Evaluation:
    """Fit on some rows and score on the others. Any key of the spec may be a keyword.

    `kfold` tests every row once; `holdout` tests a random `test_share` of them; `repeated` draws
    that holdout `repeats` times (10 by default). `compare` adds other methods on the same folds.
    A table of over `max_rows` rows is sampled; with `compare`, that is at most 10,000 by default.
    """
    settings = load_settings(spec, decision=decision, **keywords)
    plan = Plan(method, folds, repeats, test_share, settings.seed)
    if max_rows is not None:
        check_count("max_rows", max_rows, 2)
    cases = read_cases(table, settings, max_rows or (rows_to_compare if compare else None))
    splits = plan.split(cases.decisions)

    forecasts: dict[str, list[Forecast]] = defaultdict(list)
    for split in splits:
        fold = Fold.of(cases, split)
        predictor, rules = try_ours(fold)
        for name, one in {PREDICTOR: predictor, RULES: rules, BASELINE: fold.baseline()}.items():
            forecasts[name].append(one)
    if settings.rules == "none":
        del forecasts[RULES]
    others, caveats = compare_methods(cases, splits) if compare else ({}, [])
    forecasts |= others

    labels = cases.decision.labels
    scores = {name: score(name, own, labels) for name, own in forecasts.items()}
    return Evaluation(
        decision=cases.decision.name,
        classes=labels,
        n_rows=len(cases),
        protocol=plan.describe(len(cases)),
        predictor=scores.pop(PREDICTOR),
        rules=scores.pop(RULES, None),
        baseline=scores.pop(BASELINE),
        compared=tuple(scores.values()),
        notices=(*cases.notices, *_cautions(cases, splits), *caveats),
        seconds={name: fmean(one.seconds for one in own) for name, own in forecasts.items()},
    )


def _cautions(cases: Cases, splits: Sequence[Split]) -> Iterator[str]:
    tested, unlearnt = np.zeros(len(cases), bool), np.zeros(cases.decision.n_classes, bool)
    for train, test in splits:
        tested[test] = True
        taught, asked = (
            np.bincount(cases.decisions[rows], minlength=len(unlearnt)) for rows in (train, test)
        )
        unlearnt |= (asked > 0) & (taught == 0)
    if tested.sum() < _FEW_ROWS:
        yield f"Only {tested.sum()} rows were tested, so these figures are rough."
    if unlearnt.any():
        names = [repr(cases.decision.labels[code]) for code in np.flatnonzero(unlearnt)]
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        yield (
            f"Too rare to both train and test on: {', '.join(names[:5])}{more}. "
            "Such rows count as wrong, and weigh heavily on log-loss."
        )
