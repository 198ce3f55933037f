"""`evaluate`: every method on the same folds, whose test rows are as new as future ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.errors import check_count
from roughbayes.evaluation.cases import Cases, Groundwork, survey
from roughbayes.evaluation.comparison import compare_methods, rows_to_compare
from roughbayes.evaluation.holdouts import Method, Plan, Split, later_splits
from roughbayes.evaluation.results import PREDICTOR, RULES, Evaluation
from roughbayes.evaluation.timing import Timeline
from roughbayes.evaluation.trials import Fold, try_ours
from roughbayes.measures.baselines import guess_name
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.judging import AnyScores, score
from roughbayes.measures.promise import describe, fall, named
from roughbayes.reading.names import listed
from roughbayes.spec import Spec, load_settings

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

    `kfold` tests every row once, in `folds` parts; `holdout` tests a random `test_share` of them;
    `repeated` draws that holdout `repeats` times (10 by default). `compare` adds other methods on
    the same folds. A table of over `max_rows` rows is sampled; with `compare`, that is at most
    10,000 by default.

    The rows of one subject, and copies of a row, stay on one side. If the rows have a time, the
    latest are tested too, and their figures lead if they are worse. `group` and `time` name those
    columns, or turn this off with False.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"sky": ["grey", "blue"] * 20, "rain": ["yes", "no"] * 20})
    >>> result = evaluate(table, "rain")
    >>> result.predictor.accuracy, result.predictor.auc, result.baseline.accuracy
    (1.0, 1.0, 0.5)
    >>> result.giveaways
    ('sky',)
    """
    settings = load_settings(spec, decision=decision, **keywords)
    plan = Plan(method, folds, repeats, test_share, settings.seed)
    if max_rows is not None:
        check_count("max_rows", max_rows, 2)
    found = survey(table, settings, max_rows or (rows_to_compare if compare else None))
    cases, timeline = found.cases, found.timeline

    splits = plan.split(cases.decisions, cases.subjects)
    drawn = f"The test rows were drawn at random{_apart(found)}."
    test = shuffled = _Test.run(found, splits, plan.describe(len(splits)), drawn)
    later = _test_later(found, timeline, shuffled) if timeline else None
    if timeline and later:
        test = _leading(shuffled, later, timeline.column.name)
    others, caveats = compare_methods(cases, test.splits) if compare else ({}, [])
    if settings.time and later is None:
        caveats.append(f"Column {settings.time!r} has too few earlier or later rows to test by it.")

    scheme, forecasts = cases.scheme, test.forecasts | others
    scores = {n: _score(n, f, found, test.splits) for n, f in forecasts.items() if n != PREDICTOR}
    return Evaluation(
        decision=cases.decision.name,
        classes=() if scheme.is_number else cases.decision.labels,
        n_rows=len(cases),
        protocol=test.protocol,
        held_out=test.held_out,
        predictor=test.scores,
        rules=scores.pop(RULES, None),
        baseline=scores.pop(guess_name(scheme.is_number, cases.policy)),
        compared=tuple(scores.values()),
        notices=(*found.notices, *_cautions(cases, test.splits), *caveats),
        target=None if scheme.target is None else cases.decision.labels[scheme.target],
        cutoff=cases.policy.describe(scheme),
        time=timeline.column.name if timeline and later else None,
        later=later.scores if later else None,
        shuffled=shuffled.scores if later else None,
        seconds={name: fmean(one.seconds for one in own) for name, own in forecasts.items()},
    )


@dataclass(frozen=True, eq=False)
class _Test:
    """Our methods on one choice of test rows."""

    splits: list[Split]
    forecasts: dict[str, list[Forecast]]
    scores: AnyScores
    """The predictor's."""
    protocol: str
    held_out: str

    @classmethod
    def run(cls, found: Groundwork, splits: list[Split], protocol: str, held_out: str) -> _Test:
        cases, forecasts = found.cases, defaultdict(list)
        names = (PREDICTOR, RULES, guess_name(cases.scheme.is_number, cases.policy))
        for split in splits:
            fold = Fold.of(cases, split)
            for name, one in zip(names, (*try_ours(fold), fold.baseline()), strict=True):
                forecasts[name].append(one)
        if cases.settings.rules == "none":
            del forecasts[RULES]
        scores = _score(PREDICTOR, forecasts[PREDICTOR], found, splits)
        return cls(splits, forecasts, scores, protocol, held_out)


def _test_later(found: Groundwork, timeline: Timeline, shuffled: _Test) -> _Test | None:
    if not (splits := later_splits(timeline.moments, found.cases.subjects, shuffled.splits)):
        return None
    tested = _tested(splits)
    first = tested[timeline.moments[tested].argmin()]
    share = np.mean(timeline.moments >= timeline.moments[first])
    name = timeline.column.name
    # A model keeps this sentence, and must hold no cell of a column that it does not use.
    start = f", from {timeline.shown(first)} on" * (name in found.cases.scheme.names)
    held_out = f"The test rows are the latest by {name!r}{start}{_apart(found)}."
    return _Test.run(found, splits, f"a holdout of the latest {share:.0%}", held_out)


def _leading(shuffled: _Test, later: _Test, time: str) -> _Test:
    """The later rows lead if they are worse by over a standard error; by two for AUC and MAE.

    To take the worse of two figures that differ only by chance would understate the model.
    """
    before, after = shuffled.scores.figures, later.scores.figures
    for name, value in after.items():
        margin = later.scores.errors.get(name, np.inf) * (2 if name in ("auc", "mae") else 1)
        if fall(name, before.get(name, value), value) > margin:
            why = f"rows drawn at random would flatter the model, with {named(name, before[name])}"
            return replace(later, held_out=f"{later.held_out[:-1]}; {why}.")
    why = f"the latest rows by {time!r} were tested too, and got {describe(after)}"
    return replace(shuffled, held_out=f"{shuffled.held_out[:-1]}; {why}")


def _score(name: str, own: list[Forecast], found: Groundwork, splits: Sequence[Split]) -> AnyScores:
    return score(name, own, found.cases.judge, found.worth * len(_tested(splits)))


def _tested(splits: Sequence[Split]) -> Ints:
    return np.flatnonzero(np.bincount(np.concatenate([test for _, test in splits])))


def _apart(found: Groundwork) -> str:
    kept = [f"the rows of each {name!r}" for name in found.repetition.columns[:1]]
    kept += ["the copies of each row"] * found.repetition.has_copies
    if traits := found.repetition.traits:
        kept.append(f"the rows that have the same {listed(traits)}")
    return f", with {' and '.join(kept)} kept together" if kept else ""


def _cautions(cases: Cases, splits: Sequence[Split]) -> Iterator[str]:
    if (n_tested := len(_tested(splits))) < _FEW_ROWS:
        yield f"Only {n_tested} rows were tested, so these figures are rough."
    unlearnt = np.zeros(cases.decision.n_classes, bool)
    for split in () if cases.scheme.is_number else splits:
        taught, asked = (np.bincount(cases.decisions[own], None, len(unlearnt)) for own in split)
        unlearnt |= (asked > 0) & (taught == 0)
    if unlearnt.any():
        names = [str(cases.decision.labels[code]) for code in np.flatnonzero(unlearnt)]
        yield (
            f"Too rare to both train and test on: {listed(names)}. "
            "Such rows count as wrong, and weigh heavily on log-loss."
        )
