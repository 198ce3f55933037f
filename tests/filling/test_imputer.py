import pickle

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import roughbayes as rb
from roughbayes.estimators import RoughBayesImputer


def test_it_fills_as_fill_does(people, hide):
    holed = hide(people(0, 150))
    pd.testing.assert_frame_equal(RoughBayesImputer().fit_transform(holed), rb.fill(holed).table)


def test_a_new_row_is_filled_alone_as_in_company_wherever_its_blanks_are(people, hide):
    imputer = pickle.loads(pickle.dumps(RoughBayesImputer().fit(people(0, 150))))
    rows = hide(people(1, 12), 0.4)
    rows.loc[0, "shirt"] = "XXL"
    together = imputer.transform(rows)
    assert together.notna().all(axis=None)
    pd.testing.assert_frame_equal(
        pd.concat(imputer.transform(rows.loc[[n]]) for n in rows.index), together
    )
    alone = imputer.transform(pd.DataFrame([{**rows.loc[1], "shirt": np.nan, "born": None}]))
    assert alone.notna().all(axis=None)


def test_the_next_step_gets_no_blank_number(people, hide):
    table = people(0, 150)
    X = hide(table[["height", "weight"]].assign(constant=3.0, empty=np.nan, counter=range(150)))
    pipeline = make_pipeline(RoughBayesImputer(), LinearRegression())
    assert pipeline.fit(X.to_numpy(), table["height"]).score(X.to_numpy(), table["height"]) > 0.85
