"""An evaluation as plain data, for a notebook or a page."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from roughbayes.evaluation.charts import quality, reach_of
from roughbayes.evaluation.verdict import findings
from roughbayes.measures.method_scores import NumberScores
from roughbayes.views.colours import palette
from roughbayes.views.figures import Units
from roughbayes.views.rendering import notebook_html

if TYPE_CHECKING:
    from roughbayes.evaluation.results import Evaluation


def evaluation_data(evaluation: "Evaluation") -> dict[str, Any]:
    """What `verdict.html` and `scores.html` read."""
    scores = evaluation.predictor
    data = {"evaluation": evaluation, "found": findings(evaluation)}
    if isinstance(scores, NumberScores):
        low, high = reach_of(scores)
        return data | {"reach": (low, high), "units": Units(span=high - low)}
    rows = [own.rows for own in scores.by_class]
    return data | {"quality": quality(scores), "commonest": commonest(evaluation.classes, rows)}


def commonest(labels: Sequence[str], rows: Sequence[float]) -> tuple[str, float]:
    """The class with the most rows, and its share of them."""
    return labels[rows.index(max(rows))], max(rows) / (sum(rows) or 1)


def evaluation_html(evaluation: "Evaluation") -> str:
    colours = palette(len(evaluation.classes))
    return notebook_html("evaluation", colours, **evaluation_data(evaluation))
