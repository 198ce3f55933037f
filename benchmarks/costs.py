"""The held-out cost of each row's prediction, when missing the rarer class costs 5 or 20.

A false alarm costs 1. LightGBM is given the costs in two ways: as the cut-off that they imply, and
as class weights.
"""

import pandas as pd
from two_classes import main

import roughbayes as rb

MISS_COSTS = (5, 20)


def ours(train, test):
    for cost in MISS_COSTS:
        yield rb.fit(train, "y", miss_cost={True: cost}, rules="none").predict(test).to_numpy()


def _lightgbm(train, test, **keywords):
    from lightgbm import LGBMClassifier

    rows = pd.concat([train, test]).drop(columns="y")
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    rows.columns = [f"x{at}" for at in range(rows.shape[1])]
    model = LGBMClassifier(random_state=0, n_jobs=1, verbose=-1, **keywords)
    return model.fit(rows[: len(train)], train["y"]).predict_proba(rows[len(train) :])[:, 1]


def lightgbm_by_cutoff(train, test):
    risks = _lightgbm(train, test)
    return (risks >= 1 / (1 + cost) for cost in MISS_COSTS)


def lightgbm_by_weights(train, test):
    return (_lightgbm(train, test, scale_pos_weight=cost) >= 0.5 for cost in MISS_COSTS)


def measure(method, train, test):
    truth = test["y"].to_numpy(bool)
    return {
        f"miss costs {cost}": (cost * (truth & ~flagged) + (flagged & ~truth)).mean()
        for cost, flagged in zip(MISS_COSTS, method(train, test), strict=True)
    }


if __name__ == "__main__":
    methods = {"ours": ours, "cut-off": lightgbm_by_cutoff, "weights": lightgbm_by_weights}
    main(__doc__, methods, measure)
