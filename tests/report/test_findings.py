"""The page claims no more than the evaluation shows."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import roughbayes as rb
from roughbayes.evaluation.verdict import findings
from roughbayes.report.testing import giveaway

QUICK = {"bayes": "naive", "rules": "none"}


def noise(seed, n=200):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(n, 4)), columns=list("abcd"))
    return table.assign(y=random.choice(["yes", "no"], n))


def rare_failures():
    """A hot machine fails one time in four, and no other does: `ok` is always the best guess."""
    rows = [("hot", "fail")] * 30 + [("hot", "ok")] * 90 + [("cool", "ok")] * 480
    return pd.DataFrame(rows, columns=["heat", "y"])


def test_a_good_model_is_better_with_wilsons_interval(penguins):
    evaluation = rb.evaluate(penguins, "species", method="holdout", **QUICK)
    found = findings(evaluation)
    right = int(np.trace(evaluation.predictor.confusion))
    expected = binomtest(right, found.n_tested).proportion_ci(method="wilson")
    assert (found.verdict, found.commonest) == ("better", "Adelie")
    assert found.interval == pytest.approx(tuple(expected), abs=1e-5)


def test_noise_is_no_better_than_guessing():
    verdicts = [findings(rb.evaluate(noise(seed), "y", **QUICK)).verdict for seed in range(8)]
    assert verdicts == ["no better"] * 8


def test_repeating_the_folds_adds_no_certainty(penguins):
    assert findings(rb.evaluate(penguins, "species", repeats=2, **QUICK)).n_tested == 344


def test_a_model_that_only_ranks_is_said_to():
    found = findings(rb.evaluate(rare_failures(), "y", **QUICK))
    assert (found.verdict, found.targeting.label) == ("ranks", "fail")
    assert (found.weakness.scores.label, found.weakness.mistaken_for) == ("fail", "ok")


def test_a_column_that_copies_the_decision_is_pointed_out(penguins):
    assert giveaway(rb.fit(penguins, "species", **QUICK).scorer) is None
    leaky = penguins.assign(tag=penguins.species.astype(str).str[0])
    assert giveaway(rb.fit(leaky, "species", **QUICK).scorer) == "tag"


@pytest.mark.parametrize(
    ("table", "phrases"),
    [
        (noise(0), ["No better than guessing", "No rule beats chance", "not shown to beat"]),
        (noise(0, 20), ["Too few rows to judge", "20 rows cannot show", "not shown to beat"]),
        (rare_failures(), ["Useful for ranking", "more often than usual, but predict ok"]),
    ],
)
def test_the_page_says_so(table, phrases, report):
    html = report(rb.fit(table, "y"), table).read_text("utf-8")
    assert [phrase for phrase in phrases if phrase not in html] == []
    assert "Better than guessing" not in html
