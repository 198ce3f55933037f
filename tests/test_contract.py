"""Every grouping, rule method and predictor works with everything downstream of it."""

import sqlite3
from contextlib import closing
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.choices import BayesMethod, Grouping, RuleMethod

ORDER = {"species": {"order": ["Adelie", "Chinstrap", "Gentoo"]}}
METHODS = [
    *({"grouping": grouping} for grouping in get_args(Grouping)),
    *({"rules": rules, "columns": ORDER} for rules in get_args(RuleMethod)),
    *({"bayes": bayes} for bayes in get_args(BayesMethod)),
    *({"bayes": bayes, "virtual_rows": 30} for bayes in get_args(BayesMethod)),
]


@pytest.mark.parametrize("method", METHODS, ids=lambda method: str(next(iter(method.values()))))
def test_save_explain_report_and_sql(method, penguins, tmp_path):
    fitted = rb.fit(penguins, "species", **method)
    fitted.save(tmp_path / "model.json")
    model = rb.load(tmp_path / "model.json")
    expected = fitted.predict_table(penguins)
    pd.testing.assert_frame_equal(model.predict_table(penguins), expected, check_exact=True)
    assert str(model.rules) == str(fitted.rules)
    assert (expected.prediction == penguins.species).mean() > 0.65
    assert model.n_rows == len(penguins)

    for number in (0, 3):
        explanation = model.explain(penguins.iloc[number])
        assert explanation.probability == pytest.approx(expected.probability[number], abs=1e-12)

    rb.write_report(model, penguins, tmp_path / "page.html")
    assert "bill_length_mm" in (tmp_path / "page.html").read_text("utf-8")

    with closing(sqlite3.connect(":memory:")) as database:
        penguins.to_sql("data", database, index=False)
        found = pd.read_sql(model.to_sql(), database)
    assert found.prediction.tolist() == expected.prediction.tolist()
    np.testing.assert_allclose(found.probability, expected.probability, atol=1e-9)
