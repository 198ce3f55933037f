"""The test behind the page's scores."""

from roughbayes.evaluation import Evaluation, evaluate
from roughbayes.evaluation.splits import Method
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.scoring.scorer import Scorer

MOST_TESTED_ROWS = 50_000
_MOST_TESTED_CELLS = 1_000_000
_ROWS_FOR_ONE_HOLDOUT = 5000
_CELLS_FOR_ONE_HOLDOUT = 100_000
_FEWEST_ROWS = 2000
_GIVEAWAY_ERRORS = 0.02  # as a share of a fixed guess's
_GIVEAWAY_ROWS_PER_LEVEL = 10


def bounded_evaluation(model: Model, source: Source, n_rows: int) -> Evaluation:
    """Cross-validation while it is quick; then one holdout, which has test rows enough."""
    width = max(len(model.scheme.attributes), 1)
    is_long = n_rows > max(
        min(_ROWS_FOR_ONE_HOLDOUT, _CELLS_FOR_ONE_HOLDOUT // width), _FEWEST_ROWS
    )
    most = max(min(MOST_TESTED_ROWS, _MOST_TESTED_CELLS // width), _FEWEST_ROWS)
    method: Method = "holdout" if is_long else "kfold"
    return evaluate(source, spec=model.settings, method=method, max_rows=most)


def giveaway(scorer: Scorer) -> str | None:
    """An attribute that alone all but settles the decision, and so may have been made from it."""
    n_rows, missed = scorer.totals.sum(), scorer.totals.sum() - scorer.totals.max()
    for name, counts in zip(scorer.scheme.names, scorer.counts, strict=False):
        errors = n_rows - counts.max(axis=1).sum()
        if errors <= _GIVEAWAY_ERRORS * missed and n_rows >= _GIVEAWAY_ROWS_PER_LEVEL * len(counts):
            return name
    return None
