"""Rough sets on the ordered system: approximations, reducts and dominance."""

from roughbayes.rough.approximation import (
    Approximation,
    RoughSet,
    approximate,
    approximate_set,
    membership,
)
from roughbayes.rough.characteristic import characteristic_sets, indiscernibility_classes
from roughbayes.rough.discernibility import (
    DiscernibilityFunction,
    discernibility_function,
    discernibility_matrix,
)
from roughbayes.rough.enumeration import all_reducts
from roughbayes.rough.fuzzy import FuzzyApproximation, fuzzy_approximate, fuzzy_reduct
from roughbayes.rough.incomplete import blanks_sentence
from roughbayes.rough.noise import noise_aware_reduct
from roughbayes.rough.order import dominating, hasse_diagram, rank, ranked_ahead
from roughbayes.rough.reducts import core, is_reduct, reduct, significance
from roughbayes.rough.regions import Thresholds, deferred, three_way
from roughbayes.rough.unions import UnionApproximation, approximate_unions, violations

__all__ = [
    "Approximation",
    "DiscernibilityFunction",
    "FuzzyApproximation",
    "RoughSet",
    "Thresholds",
    "UnionApproximation",
    "all_reducts",
    "approximate",
    "approximate_set",
    "approximate_unions",
    "blanks_sentence",
    "characteristic_sets",
    "core",
    "deferred",
    "discernibility_function",
    "discernibility_matrix",
    "dominating",
    "fuzzy_approximate",
    "fuzzy_reduct",
    "hasse_diagram",
    "indiscernibility_classes",
    "is_reduct",
    "membership",
    "noise_aware_reduct",
    "rank",
    "ranked_ahead",
    "reduct",
    "significance",
    "three_way",
    "violations",
]
