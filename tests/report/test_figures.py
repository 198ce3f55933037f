"""Figures and charts, against their plain definitions."""

import math
import re

import numpy as np
import pandas as pd

import roughbayes as rb
from roughbayes.report.curve_charts import curve, histogram
from roughbayes.views.figures import Units, count, factor, fixed, percent
from roughbayes.views.rendering import clipped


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


def test_a_quantity_keeps_its_unit():
    assert Units(span=900, before="$").change(-1234.5) == "−$1,234"
    assert Units("percent", 0.5, after="%").show(0.1234) == "12.3%"
    assert Units("percent", 0.5, after="%").size(0.02) == "2 points"
    assert Units("date", 1e8).show(86_400 * 365) == "1971-01-01"
    assert Units("date", 1e8).size(86_400 * 3.5) == "3.5 days"


def test_long_labels_that_begin_alike_are_cut_differently():
    labels = [clipped(f"Northern warehouse number {n}", 9) for n in (1, 2)]
    assert labels == ["No…mber 1", "No…mber 2"]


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
    assert chart.scale.unit
    assert places == sorted(places)
    assert 0 < places[0] < places[-1] - 0.3 < 0.7


def test_a_curve_rises_up_the_chart_within_its_band():
    scale = chart_of(np.arange(100.0)).scale
    effects = np.linspace(-1, 1, len(scale.steps)) + np.array([[0], [-0.5], [0.5]])
    drawn = curve(scale, 0, effects, reach=2)
    line, band = (np.array(path[1:].split(), float)[1::2] for path in (drawn.line, drawn.band))
    assert (line[0], line[-1], band[0], band[-1]) == (75, 25, 87.5, 62.5)
    assert not curve(scale, 0, effects * [[1], [np.nan], [np.nan]], reach=2).band
