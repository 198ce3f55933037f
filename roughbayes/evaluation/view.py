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


def evaluation_data(evaluation: Evaluation) -> dict[str, Any]:
    """What `scores.html` reads."""
    scores = evaluation.predictor
    if isinstance(scores, NumberScores):
        low, high = reach_of(scores)
        return {"evaluation": evaluation, "reach": (low, high), "units": Units(span=high - low)}
    return {"evaluation": evaluation, "quality": quality(scores)}


def commonest(labels: Sequence[str], rows: Sequence[float]) -> tuple[str, float]:
    """The class with the most rows, and its share of them."""
    return labels[rows.index(max(rows))], max(rows) / (sum(rows) or 1)


def evaluation_html(evaluation: Evaluation) -> str:
    classes, data = evaluation.classes, evaluation_data(evaluation)
    if classes:
        data["commonest"] = commonest(classes, [own.rows for own in evaluation.predictor.by_class])
    return notebook_html("evaluation", palette(len(classes)), found=findings(evaluation), **data)
