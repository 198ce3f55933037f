import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import roughbayes as rb
from roughbayes.bayes.newton import Problem, assess, solve


@pytest.mark.parametrize("seed", range(4))
def test_newton_reaches_the_minimum_that_scipy_finds(seed):
    random = np.random.default_rng(seed)
    evidence = random.normal(size=(8, 3, 300))
    noisy = np.tensordot(random.normal(size=8), evidence, 1) + random.gumbel(size=(3, 300))
    signed = np.arange(8) < 2
    rows = (noisy.argmax(axis=0), random.uniform(0.5, 2, 300), np.log([0.3, 0.3, 0.4]))
    problem = Problem(evidence, *rows, np.full(8, 2.0), 0.5 * ~signed, signed, 10)
    bounds = [(None if free else 0, None) for free in [*signed, True, True, True]]
    best = minimize(lambda x: assess(problem, x[:8], x[8:]).objective, np.zeros(11), bounds=bounds)
    found = solve(problem, np.zeros(8), np.zeros(3))
    assert found.objective == pytest.approx(best.fun, rel=1e-3)
    assert (found.weights[~signed] >= 0).all()


def switches(n_rows, n_columns, seed=0):
    on = np.random.default_rng(seed).random((n_rows, n_columns)) < 0.5
    return pd.DataFrame(on).add_prefix("s")


def test_dependent_attributes_merge_and_useless_ones_drop_out():
    table = switches(1000, 10)
    model = rb.fit(table.assign(y=table.s2 ^ table.s7))
    assert (model.predict(table) == table.s2 ^ table.s7).all()
    assert model.predict_proba({"s2": True, "s7": False})[True].item() > 0.95
    leading = model.explain(table.iloc[0]).to_frame().iloc[1]
    assert (leading.kind, leading.term.count("s2"), leading.term.count("s7")) == ("pair", 1, 1)
    useless = table.assign(**{name: ~table[name] for name in table if name not in ("s2", "s7")})
    assert (model.predict_proba(useless) - model.predict_proba(table)).abs().max().max() < 0.01


def test_copies_are_counted_once_and_each_serves_alone():
    random = np.random.default_rng(0)
    signal = random.random(3000) < 0.5
    y = signal ^ (random.random(3000) < 0.2)
    model = rb.fit(pd.DataFrame({**dict.fromkeys("abcde", signal), "y": y}))
    assert model.predict_proba(dict.fromkeys("abcde", True))[True].item() == pytest.approx(
        0.8, abs=0.03
    )
    for name in "abcde":
        assert model.predict_proba({name: True})[True].item() == pytest.approx(0.8, abs=0.08)


def test_noise_gives_about_the_prior():
    distances = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.normal(size=(400, 8))).assign(y=random.random(400) < 0.3)
        found = rb.fit(table[:200]).predict_proba(table[200:])[True]
        distances.append((found - table.y[:200].mean()).abs().mean())
    assert sorted(distances)[18] < 0.03


def test_a_rare_class_keeps_its_true_rate_when_oversampled():
    random = np.random.default_rng(0)
    x = random.normal(size=200_000)
    y = random.random(200_000) < 0.002 * np.exp(x)
    model = rb.fit(pd.DataFrame({"x": x, "y": y}), rules="none")
    assert model.predict_proba(pd.DataFrame({"x": x}))[True].mean() == pytest.approx(
        y.mean(), rel=0.1
    )
