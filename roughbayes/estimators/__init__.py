"""roughbayes as scikit-learn estimators. They take text and blanks as they come."""

from roughbayes.estimators.classifiers import RoughBayesClassifier, RuleClassifier
from roughbayes.estimators.fuzzy_rough import FuzzyRoughClassifier
from roughbayes.estimators.imputer import RoughBayesImputer
from roughbayes.estimators.regressors import RoughBayesRegressor
from roughbayes.estimators.transformers import ProximityDiscretizer, ReductSelector

__all__ = [
    "FuzzyRoughClassifier",
    "ProximityDiscretizer",
    "ReductSelector",
    "RoughBayesClassifier",
    "RoughBayesImputer",
    "RoughBayesRegressor",
    "RuleClassifier",
]
