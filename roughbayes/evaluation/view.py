"""An evaluation in a notebook."""

from typing import TYPE_CHECKING

from roughbayes.evaluation.charts import quality
from roughbayes.evaluation.verdict import findings
from roughbayes.views.colours import palette
from roughbayes.views.rendering import notebook_html

if TYPE_CHECKING:
    from roughbayes.evaluation.results import Evaluation


def evaluation_html(evaluation: "Evaluation") -> str:
    return notebook_html(
        "evaluation",
        palette(len(evaluation.classes)),
        evaluation=evaluation,
        n_rows=evaluation.n_rows,
        found=findings(evaluation),
        quality=quality(evaluation.predictor),
    )
