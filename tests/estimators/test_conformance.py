import pytest
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_set_output_transform_pandas,
    check_set_output_transform_polars,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from roughbayes.estimators import (
    FuzzyRoughClassifier,
    ProximityDiscretizer,
    ReductSelector,
    RoughBayesClassifier,
    RoughBayesImputer,
    RoughBayesRegressor,
    RuleClassifier,
)

TRANSFORMERS = [ProximityDiscretizer(), ReductSelector(), RoughBayesImputer()]
ESTIMATORS = [
    RoughBayesClassifier(),
    RoughBayesRegressor(),
    RuleClassifier(),
    FuzzyRoughClassifier(),
    *TRANSFORMERS,
]
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Repeating a row moves the cuts, and weighting it does not."
    ),
}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=str)
def test_scikit_learns_check_of_column_names(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=str)
@pytest.mark.parametrize(
    "check",
    [
        check_set_output_transform_pandas,
        check_set_output_transform_polars,
        check_transformer_get_feature_names_out_pandas,
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_scikit_learns_checks_of_output(transformer, check):
    check(type(transformer).__name__, transformer)
