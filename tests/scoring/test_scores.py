"""The scorer, its explanations and its effects, against the plain definition of the tables."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.errors import SpecError, TableError
from roughbayes.scoring.decisions import softmax


def plain_scores(model, row):
    fitted, places, beyond = model.scorer.fitted, [], []
    for ruler in fitted.rulers:
        cell, edges = row[ruler.attribute.name], ruler.edges
        step = 0 if pd.isna(cell) or not ruler.n_steps else sum(cell >= edges)
        beyond.append(cell - edges[step - 1] if 0 < step < len(edges) else 0)
        if pd.isna(cell):
            places.append(ruler.unknown)
        else:
            places.append(step if ruler.n_steps else ruler.attribute.labels.index(cell))
    parts = zip(fitted.stakes, places, fitted.rulers, strict=True)
    known = sum(stake for stake, place, ruler in parts if place != ruler.unknown)
    band = next(band for band in fitted.bands if known >= band.floor)
    scores = band.start.copy()
    for weight, table in zip(band.weights, fitted.tables, strict=True):
        indexes = [axis[places[at]] for at, axis in zip(table.positions, table.axes, strict=True)]
        cell = np.ravel_multi_index(indexes, table.shape)
        scores += weight * table.scores[cell]
        if table.slopes is not None:
            scores += weight * table.slopes[cell] * beyond[table.positions[0]]
    return scores


def answers(model, rows):
    return (model.predict if model.scheme.is_number else model.predict_proba)(rows).to_numpy()


@pytest.mark.parametrize("decision", ["status", "grade", "loss"])
def test_scores_equal_the_definition(fit_on, rows, decision):
    model = fit_on(decision)
    assert any(len(table.positions) > 1 for table in model.scorer.fitted.tables)
    plain = np.array([plain_scores(model, row) for row in rows[::6].to_dict("records")])
    expected = plain[:, 0].clip(0) if decision == "loss" else softmax(plain.T).T
    np.testing.assert_allclose(answers(model, rows)[::6], expected, atol=1e-10)


def test_a_rows_answer_does_not_depend_on_its_company(any_model, rows):
    together = answers(any_model, pd.concat([rows] * 3))[:600]
    alone = [answers(any_model, row)[0] for row in rows[::20].to_dict("records")]
    tolerance = 1e-14 if any_model.arcs else 0  # a matrix product adds in an order of its own
    np.testing.assert_allclose(alone, together[::20], rtol=0, atol=tolerance)
    np.testing.assert_allclose(answers(any_model, rows[:30]), together[:30], rtol=0, atol=tolerance)


def test_explanations_add_up(any_model, rows):
    for at, expected in any_model.predict_table(rows[::40]).iterrows():
        explanation = any_model.explain(rows.loc[[at]])
        total = expected["prediction" if any_model.scheme.is_number else "probability"]
        assert explanation.to_frame()["change"].sum() == pytest.approx(total, abs=1e-9)
        assert explanation.to_frame(top=2)["change"].sum() == pytest.approx(total, abs=1e-9)
        assert explanation.prediction == pytest.approx(expected["prediction"], abs=1e-9)
        assert str(explanation).startswith(explanation.headline)


def test_a_class_name_scores_as_the_mean_of_its_rows(fit_on, loans):
    model = fit_on("loss", interactions=False)
    income, row = model.scheme.attributes[0], {"debts": 6, "ratio": 2.0, "home": "rent", "noise": 0}
    members = loans.income[income.encode(loans.income.to_numpy()) == 1]
    mean = model.predict(pd.DataFrame({"income": members, **row})).mean()
    assert model.predict({"income": income.labels[1], **row}).item() == pytest.approx(mean, abs=0.1)


def test_a_number_has_an_interval_and_is_never_negative(fit_on, rows):
    model = fit_on("loss")
    found = model.predict_table(rows)
    assert list(found) == ["prediction", "low", "high", "note"]
    assert ((found.low <= found.prediction) & (found.prediction <= found.high)).all()
    assert found.low.min() == found.prediction.min() == 0
    with pytest.raises(SpecError, match="predicted as a number"):
        model.predict_proba(rows)


def test_an_effect_is_what_its_attribute_alone_changes(fit_on):
    model = fit_on("status", interactions=False)
    effect = model.effect("income")
    rows = pd.DataFrame({"income": effect.value, "debts": 3, "ratio": 0, "home": "own", "noise": 0})
    shares = model.predict_proba(rows)
    assert np.ptp(np.log(shares.bad / shares.good) - effect.effect) < 1e-9
    assert (effect.low < effect.effect).all()
    assert (effect.effect < effect.high).all()
    assert set(effect.outcome) == {"bad"}


def test_an_effect_counts_the_rows_behind_it(any_model, loans):
    for name in ("debts", "home"):
        effect = any_model.effect(name).drop_duplicates("value")
        counted = loans[name].value_counts().reindex(effect.value).to_numpy()
        assert effect.rows.sum() == len(loans)
        assert (effect.rows >= counted).all()
    with pytest.raises(TableError, match="Did you mean 'income'"):
        any_model.effect("incme")


def test_importance_puts_noise_last(any_model):
    assert any_model.importance.sum() == pytest.approx(1)
    assert any_model.importance.is_monotonic_decreasing
    assert any_model.importance.index[-1] == "noise"


def test_augmented_equals_the_brute_force_joint_table(loans):
    table = loans.drop(columns=["status", "loss"])
    model = rb.fit(table, bayes="augmented", grouping="frequency", classes=3, rules="none")
    scorer, sizes = model.scorer, [attribute.n_levels for attribute in model.scheme.attributes]
    network = scorer.fitted.network
    assert len(model.arcs) == len(sizes) - 1
    assert {"ratio", "home"} in map(set, model.arcs)

    joint = np.zeros((*sizes, 4))
    roots = set(range(len(sizes))) - {child for _, child in network.arcs}
    for row in product(*map(range, sizes)):
        arcs = zip(network.arcs, network.conditionals, strict=True)
        factors = [own[row[parent], row[child]] for (parent, child), own in arcs]
        factors += [network.likelihoods[at][row[at]] for at in roots]
        joint[row] = scorer.prior * np.prod(factors, axis=0)
    assert joint.sum() == pytest.approx(1)

    rows = list(product(*(range(size + 1) for size in sizes)))
    summed = [
        joint[tuple(slice(None) if c == n else c for c, n in zip(row, sizes, strict=True))]
        .reshape(-1, 4)
        .sum(axis=0)
        for row in rows
    ]
    found = scorer.probabilities(np.array(rows, np.uint8).T)
    np.testing.assert_allclose(found, softmax(np.log(summed).T), atol=1e-12)


def test_a_date_is_predicted_as_a_date_and_a_time_is_worded_as_one():
    hours = np.arange(240) % 24
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(10 * hours + np.arange(240) % 7, "D")
    model = rb.fit(pd.DataFrame({"at": [f"{hour:02}:30" for hour in hours], "due": days}), "due")
    found = model.predict_table({"at": "12:30"}).iloc[0]
    assert found["low"] < pd.Timestamp("2024-05-03") < found["high"]
    assert model.predict({"at": "12:30"}).item() == found["prediction"]
    explanation = str(model.explain({"at": "12:30"}))
    assert explanation.startswith("due is 2024-05-0")
    assert "days  at is 12:30" in explanation
    assert model.flip({"at": "12:30"}, to="2024-05-20") == [{"at": "14:30"}]


def test_a_headline_never_claims_certainty():
    table = {"age": range(0, 270, 3), "group": ["young"] * 45 + ["old"] * 45}
    model = rb.fit(table, "group", columns={"age": {"kind": "numeric"}})
    assert model.explain({"age": 260}).headline == "group is old (>99.9%)"
