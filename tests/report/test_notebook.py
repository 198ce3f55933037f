import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.report import notebook_view


def test_each_result_shows_its_own_figures(penguins):
    model = rb.fit(penguins, "species")
    explanation = model.explain({"island": "Dream", "bill_length_mm": 44})
    evaluation = rb.evaluate(penguins, "species", bayes="naive", method="holdout")
    for result, expected in [
        (model, "344 rows"),
        (model.rules, f"{len(model.rules)} rules for species"),
        (rb.ordered_system(penguins, "species"), "The first 20 rows"),
        (explanation, f"{explanation.probability:.1%}"),
        (evaluation, f"{evaluation.predictor.accuracy:.1%}"),
    ]:
        html = result._repr_html_()
        assert expected in html
        assert "<script" not in html
        assert " id=" not in html  # two views may share a notebook


def test_views_of_large_results_are_small():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 4, (300, 100))).add_prefix("x")
    model = rb.fit(table, "x0", rules="lem2", bayes="naive")
    assert len(model.rules) > 20
    for result in (model, model.rules, rb.ordered_system(table), model.explain({"x1": 1})):
        assert len(notebook_view(result)) < 60_000


def test_no_rules_is_a_view_too(penguins):
    assert "0 rules" in notebook_view(rb.fit(penguins, "species", rules="none").rules)


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match="no notebook view of a list"):
        notebook_view([])
