"""How well the predictor and the rules do on rows that they were not fitted on."""

from roughbayes.evaluation.assessing import assess, is_training_table, score_model
from roughbayes.evaluation.results import Evaluation
from roughbayes.evaluation.running import evaluate
from roughbayes.measures.method_scores import CalibrationBin, ClassScores, NumberScores, Scores
from roughbayes.measures.tenths import Cutoff, Ranking, Tenth

__all__ = [
    "CalibrationBin",
    "ClassScores",
    "Cutoff",
    "Evaluation",
    "NumberScores",
    "Ranking",
    "Scores",
    "Tenth",
    "assess",
    "evaluate",
    "is_training_table",
    "score_model",
]
