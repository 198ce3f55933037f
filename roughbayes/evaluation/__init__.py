"""How well the predictor and the rules do on rows that they were not fitted on."""

from roughbayes.evaluation.assessing import assess, is_training_table, score_model
from roughbayes.evaluation.results import Evaluation
from roughbayes.evaluation.running import evaluate
from roughbayes.measures.ranking import Cutoff, Ranking, Tenth
from roughbayes.measures.scores import CalibrationBin, ClassScores, NumberScores, Scores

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
