"""The bitset counts, against plain counts of the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import roughbayes as rb
from roughbayes.rules.bittable import BitTable, Draft
from roughbayes.rules.chance import split_bits
from roughbayes.rules.splits import Splits


def random_system(seed, n=300):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    table = pd.DataFrame(
        {
            "many": rng.normal(size=n),
            "few": rng.integers(5, size=n) / 2,
            "hue": rng.choice(list("abcde"), n),
            "wet": rng.choice(["yes", "no"], n),
        }
    )
    blank_chance = np.where(y[:, None] == 0, rng.choice([0.1, 0.6], 4), 0.1)
    table = table.mask(rng.random(table.shape) < blank_chance)
    return rb.ordered_system(table.assign(y=y), "y", alpha=1)


@pytest.mark.parametrize("seed", range(5))
def test_each_split_counts_the_rows_of_its_condition(seed):
    system = random_system(seed)
    table = BitTable(system)
    splits = Splits(table)
    histograms, n_own, n_others = splits.against_the_rest(table.everything, 0)
    order = splits.order(histograms, 1 / 3)
    inside, outside = splits.inside(histograms, order), splits.outside(histograms, order)
    is_other = system.decisions != 0
    for split, position in enumerate(splits.positions):
        draft = Draft((splits.clause(split, order),), 0)
        rule = table.rule(draft)
        matches = rule.matches(system.codes)
        is_known = system.codes[position] != system.attributes[position].unknown
        assert inside[:, split].tolist() == np.bincount(is_other[matches], minlength=2).tolist()
        assert outside[:, split].sum() == (is_known & ~matches).sum()
        assert table.weight(table.cover(draft.premise)) == matches.sum()
    plain = split_bits(*inside, n_own, n_others)
    assert splits.gains(inside, n_own, n_others) == pytest.approx(plain, abs=1e-9)


def test_rows_count_by_weight_and_class_scale():
    weights = np.random.default_rng(0).choice([0.0, 1.0, 4.0], 300)
    system = replace(random_system(0), weights=weights, class_scale=np.array([1.0, 5.0, 2.0]))
    totals, expected = BitTable(system).totals, system.count()[0] * system.class_scale
    assert totals / totals.sum() == pytest.approx(expected / expected.sum())


def test_split_bits_is_the_g_statistic_of_a_richer_side():
    g = chi2_contingency([[5, 10], [2, 83]], correction=False, lambda_="log-likelihood").statistic
    bits = split_bits(np.array([5, 2]), np.array([10, 83]), 7, 93)
    assert bits == pytest.approx([g / 2 / np.log(2), 0])
