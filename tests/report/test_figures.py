"""Figures and charts, against their plain definitions."""

import math
import re

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.report.attributes import profiles
from roughbayes.report.histogram import histogram
from roughbayes.views.figures import count, factor, fixed, percent


def test_rounding_never_claims_all_or_none():
    shares = [0, 0.001, 0.5, 0.999, 1]
    assert list(map(percent, shares)) == ["0%", "<1%", "50%", ">99%", "100%"]


def test_last_bits_do_not_tip_a_rounding():
    assert len({percent(np.nextafter(0.125, side)) for side in (0, 1)}) == 1
    assert fixed(-1e-12) == "0.0"


def test_counts_and_factors_read_well():
    assert [count(1, "row"), count(1200, "row"), count(7)] == ["1 row", "1,200 rows", "7"]
    odds = [0.0312, 1, 2.46, 1234, 1e9]
    assert [factor(math.log(own)) for own in odds] == [
        "×0.031", "×1", "×2.5", "×1,200", "×10,000 or more",
    ]  # fmt: skip


@pytest.mark.parametrize("bayes", ["weighted", "naive", "augmented"])
def test_the_nomogram_is_the_change_in_the_models_odds(bayes, penguins):
    model = rb.fit(penguins, "species", bayes=bayes, rules="none")

    def log_odds(row):
        shares = model.predict_proba(row).to_numpy()[0]
        return np.log(shares / (1 - shares))

    ranked = profiles(model.scorer)
    assert sum(profile.share for profile in ranked) == pytest.approx(1)
    assert ranked[-1].attribute.name in ("year", "sex", "body_mass_g")
    for profile in ranked:
        for level in profile.levels:
            change = log_odds({profile.attribute.name: level.name}) - log_odds({})
            assert level.evidence == pytest.approx(change, abs=1e-5)


def chart_of(values):
    table = pd.DataFrame({"x": values, "y": np.where(values > np.median(values), "a", "b")})
    attribute = rb.ordered_system(table, "y").attributes[0]
    return histogram(attribute, values, np.zeros(len(values), int))


def test_evenly_spread_whole_numbers_give_even_bars():
    [(_, outline)] = chart_of(np.tile(np.arange(20.0), 50)).outlines
    assert re.findall(r"V(\d+)H(\d+)", outline) == [("0", "20")]


def test_a_long_tail_gets_a_log_scale_that_keeps_the_cuts_apart():
    chart = chart_of(np.random.default_rng(0).lognormal(0, 3, 500))
    places = [place for place, _ in chart.cuts]
    assert chart.is_logarithmic
    assert places == sorted(places)
    assert 0 < places[0] < places[-1] - 0.3 < 0.7
