"""How well the predictor and the rules do on rows that they were not fitted on."""

from roughbayes.evaluation.results import CalibrationBin, ClassScores, Evaluation, Scores
from roughbayes.evaluation.running import evaluate

__all__ = ["CalibrationBin", "ClassScores", "Evaluation", "Scores", "evaluate"]
