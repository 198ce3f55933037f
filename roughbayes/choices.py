"""The values that settings can take. It imports nothing heavy, so that `--help` can list them."""

from typing import Literal

Kind = Literal["numeric", "ordinal", "nominal", "date"]
Grouping = Literal["auto", "alpha", "mdl", "complete", "average", "frequency", "width", "kmeans"]
RuleMethod = Literal["compact", "lem2", "mlem2", "dominance", "tree", "none"]
BayesMethod = Literal["weighted", "naive", "augmented"]
Task = Literal["auto", "classify", "regress"]
Direction = Literal["up", "down"]
Preference = Literal["gain", "cost"]
BlankMeaning = Literal["any", "lost", "value"]
ApproximationKind = Literal["singleton", "subset", "concept"]
ReductDefinition = Literal["positive", "discernibility", "generalized", "dominance"]
Combination = Literal["least", "mean"]
BoundaryRules = Literal["none", "possible", "approximate", "both"]

ROUGH_RULES: tuple[RuleMethod, ...] = ("lem2", "mlem2", "dominance")
"""The methods that cover approximations of the decision's classes, on every row."""
