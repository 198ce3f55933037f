"""A scorecard's held-out AUC and the CPU seconds of its fit, beside optbinning's `Scorecard`.

optbinning has its default binning, scikit-learn's logistic regression, and whole points.
"""

import warnings

from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from two_classes import main, timed


def ours(train):
    import roughbayes as rb

    return rb.scorecard(train, "y", target=True).score


def optimal_binning(train):
    from optbinning import BinningProcess, Scorecard

    names = list(train.columns[:-1])
    words = [name for name in names if train[name].dtype.kind not in "iuf"]
    as_objects = dict.fromkeys(words, object)
    card = Scorecard(
        BinningProcess(names, categorical_variables=words),
        LogisticRegression(max_iter=1000),
        scaling_method="pdo_odds",
        scaling_method_params={"pdo": 20, "odds": 50, "scorecard_points": 600},
        rounding=True,
    )
    with warnings.catch_warnings(action="ignore"):
        card.fit(
            train[names].astype(as_objects), train["y"].astype(int), metric_missing="empirical"
        )
    return lambda test: card.score(test[names].astype(as_objects))


def measure(method, train, test):
    score, seconds = timed(method, train)
    return {"AUC": roc_auc_score(~test["y"], score(test)), "seconds": seconds}


if __name__ == "__main__":
    main(__doc__, {"roughbayes": ours, "optbinning": optimal_binning}, measure)
