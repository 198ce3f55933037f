"""Rough sets on the ordered system: approximations, reducts and dominance."""

from roughbayes.rough.approximation import (
    Approximation,
    RoughSet,
    approximate,
    approximate_set,
    indiscernibility_classes,
    membership,
)
from roughbayes.rough.enumeration import all_reducts
from roughbayes.rough.noise import noise_aware_reduct
from roughbayes.rough.order import dominating, hasse_diagram, rank, ranked_ahead
from roughbayes.rough.reducts import core, is_reduct, reduct, significance
from roughbayes.rough.regions import Thresholds, deferred, three_way
from roughbayes.rough.unions import UnionApproximation, approximate_unions, violations

__all__ = [
    "Approximation",
    "RoughSet",
    "Thresholds",
    "UnionApproximation",
    "all_reducts",
    "approximate",
    "approximate_set",
    "approximate_unions",
    "core",
    "deferred",
    "dominating",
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
