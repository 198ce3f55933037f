from functools import cache

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb


@pytest.fixture(scope="session")
def loans():
    """Attributes that act alone and together, and decisions of each kind."""
    random, n = np.random.default_rng(0), 1200
    table = pd.DataFrame(
        {
            "income": random.lognormal(3.5, 0.5, n).round() * 1000,
            "debts": random.integers(0, 7, n),
            "ratio": random.normal(size=n).round(2),
            "home": random.choice(["own", "rent", "family"], n),
            "noise": random.normal(size=n),
        }
    )
    risk = -2 * np.log(table.income / 33_000) + 0.5 * (table.debts - 3)
    risk += 2 * table.ratio * (table.home == "rent") + random.normal(0, 0.5, n)
    return table.assign(
        status=np.where(risk > 1.5, "bad", "good"),
        grade=np.array(list("ABCD"))[np.digitize(risk, [-1, 0, 1.5])],
        loss=np.maximum(100 * risk, 0),
    )


@pytest.fixture(scope="session")
def fit_on(loans):
    @cache
    def fit(decision, **settings):
        return rb.fit(loans[[*loans.columns[:5], decision]], rules="none", **settings)

    return fit


@pytest.fixture(scope="session")
def rows(loans):
    """Whole rows, and then ever less known ones."""
    table = loans.iloc[:600, :5]
    hidden = np.random.default_rng(1).random(table.shape) < np.linspace(-0.5, 1, 600)[:, None]
    return table.mask(hidden)


MODELS = {
    "two classes": ("status", {}),
    "four classes": ("grade", {}),
    "number": ("loss", {}),
    "naive": ("grade", {"bayes": "naive"}),
    "augmented": ("status", {"bayes": "augmented"}),
}


@pytest.fixture(params=MODELS)
def any_model(request, fit_on):
    decision, settings = MODELS[request.param]
    return fit_on(decision, **settings)
