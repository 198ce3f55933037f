"""Every figure of the summary, counted again from the table with pandas."""

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.report.summary import summarize
from roughbayes.system.rows import open_rows


@pytest.fixture(scope="module", params=["loans", "mixed", "houses", "noise"])
def case(request):
    table = request.getfixturevalue(request.param)
    model = rb.fit(table)
    evaluation = rb.evaluate(table, method="holdout", rules="none")
    return table, model, summarize(model, open_rows(model.scheme, table, decided=True), evaluation)


def codes_of(attribute, table):
    return attribute.encode(attribute.column.read(table[attribute.column.source]))


def outcomes(model, table):
    """A column of 0 and 1 for each decision class; or the number."""
    decision = model.scheme.decision
    if model.scheme.is_number:
        return table[[decision.name]].to_numpy()
    return np.equal.outer(table[decision.name].to_numpy(), decision.labels).astype(float)


def covered(conditions, table):
    return np.all([np.isin(codes_of(c.attribute, table), c.levels) for c in conditions], axis=0)


def test_totals_and_importance(case):
    table, model, summary = case
    decision = model.scheme.decision
    assert summary.n_rows == summary.n_sampled == len(table)
    assert summary.totals.tolist() == np.bincount(codes_of(decision, table)).tolist()
    assert summary.usual == pytest.approx(outcomes(model, table).mean(axis=0))
    shares = {profile.attribute.name: profile.share for profile in summary.profiles}
    assert list(shares.items()) == list(model.importance.items())
    assert summary.drivers == summary.profiles[: len(summary.drivers)]


def test_each_class_of_each_attribute(case):
    table, model, summary = case
    found = outcomes(model, table)
    usual = found.mean(axis=0)
    for profile in summary.profiles:
        codes = codes_of(profile.attribute, table)
        is_known = codes != profile.attribute.unknown
        is_listed = np.isin(codes, [own.code for own in profile.levels if own.code is not None])
        assert profile.unknown_rows == (~is_known).sum()
        for level in profile.levels:
            rows = is_known & ~is_listed if level.code is None else codes == level.code
            means = found[rows].mean(axis=0)
            with np.errstate(divide="ignore"):
                odds = np.log(means / (1 - means) / usual * (1 - usual))
            assert level.rows == rows.sum()
            assert level.means == pytest.approx(means)
            assert level.shifts == pytest.approx(means - usual if model.scheme.is_number else odds)


def test_rules_and_groups(case):
    table, model, summary = case
    found = outcomes(model, table)
    assert summary.rules.n_rules == len(summary.rules.lines) == len(model.rules)
    is_left = np.ones(len(table), bool)
    for line, rule in zip(summary.rules.lines, model.rules, strict=True):
        rows = covered(rule.conditions, table)
        is_left &= ~rows
        assert line.rows == rows.sum()
        if model.scheme.is_number:
            assert line.spread.mean == pytest.approx(found[rows].mean())
            assert (line.spread.low, line.spread.high) == (found[rows].min(), found[rows].max())
        else:
            share = found[rows, line.outcome[0]].mean()
            assert line.confidence == pytest.approx(share)
            assert line.lift == pytest.approx(share / found[:, line.outcome[0]].mean())
    assert (summary.rules.otherwise.rows if summary.rules.otherwise else 0) == is_left.sum()
    if summary.groups:
        for _, group in summary.groups.lines:
            assert group.rows == covered(group.conditions, table).sum()


def test_effects_are_the_models(case):
    _, model, summary = case
    for profile in summary.profiles:
        attribute, effect = profile.attribute, summary.effects.get(profile.position)
        if effect is None or attribute.column.is_measured:
            continue
        frame = model.effect(attribute.name)
        for code, own in effect.by_code.items():
            rows = frame[frame["class"] == attribute.level_names[code]]
            assert np.isclose(abs(rows.effect), abs(own.size)).any()


def test_gaps_are_empty_and_certainty_is_the_librarys(case):
    table, model, summary = case
    assert len(summary.gaps) == min(len(model.gaps), 6)
    values = [column.read(table[column.source]) for column in model.scheme.columns]
    assert not any(gap.holds(values, len(table)).any() for gap in model.gaps)
    names = summary.certainty.tested_reduct or summary.certainty.exact_reduct
    if table[names].notna().all(axis=None):
        attributes = [model.scheme.attributes[at] for at in model.scheme.positions(names)]
        decisions = pd.Series(codes_of(model.scheme.decision, table))
        blocks = decisions.groupby([codes_of(attribute, table) for attribute in attributes])
        certain = (blocks.transform("nunique") == 1).mean()
        assert summary.certainty.strict.dependency == pytest.approx(certain)


def test_only_noise_is_dismissed_and_then_nothing_is_claimed(case):
    table, _, summary = case
    claims = [summary.drivers, summary.contrasts, summary.effects, summary.groups]
    assert summary.is_dismissed == ("y" in table)
    assert list(map(bool, claims)) == [not summary.is_dismissed] * 4


def test_a_grid_shows_what_two_attributes_add_together(houses):
    model = rb.fit(houses)
    evaluation = rb.evaluate(houses, method="holdout", rules="none", interactions=False)
    pair = summarize(model, open_rows(model.scheme, houses, decided=True), evaluation).pairs[0]
    grid = pd.DataFrame(dict(pair.lines), pair.columns)
    grid = grid if pair.down.name == "place" else grid.T
    assert {pair.down.name, pair.across.name} == {"area", "place"}
    assert grid.centre.iloc[0] < 0 < grid.centre.iloc[-1]
    assert grid.suburb.iloc[0] > 0 > grid.suburb.iloc[-1]
