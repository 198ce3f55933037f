from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from roughbayes.measures import class_judge
from roughbayes.measures.class_judge import ClassJudge
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.judging import score
from roughbayes.measures.number_judge import NumberJudge
from roughbayes.scoring.decisions import Policy

COSTS = Policy(1, 1 / 6, np.array([1.0, 5.0]))


def forecast_of(n_rows, n_classes, policy, is_weighted=False, seed=0):
    random = np.random.default_rng(seed)
    shares = random.dirichlet(0.5 + np.arange(n_classes)[::-1], n_rows)
    truth = (random.random((n_rows, 1)) > shares.cumsum(axis=1)[:, :-1]).sum(axis=1)
    weights = random.uniform(1, 5, n_rows) if is_weighted else None
    return Forecast(truth, policy.choose(shares), shares, weights=weights)


def part_of(forecast, rows):
    names = ("truth", "chosen", "probabilities", "weights")
    own = {name: getattr(forecast, name) for name in names}
    return replace(forecast, **{k: v[rows] for k, v in own.items() if v is not None})


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_figures_for_classes_are_scikit_learns(n_classes, is_weighted):
    one = forecast_of(500, n_classes, Policy(), is_weighted)
    found = score("", [one], ClassJudge(tuple("abcd"[:n_classes]), Policy()))
    weights = {"sample_weight": one.weights}
    areas = [
        metrics.roc_auc_score(one.truth == at, one.probabilities[:, at], **weights)
        for at in range(n_classes)
    ]
    assert [own.auc for own in found.by_class] == pytest.approx(areas)
    assert found.auc == pytest.approx(np.mean(areas))
    assert found.accuracy == pytest.approx(metrics.accuracy_score(one.truth, one.chosen, **weights))
    assert found.log_loss == pytest.approx(
        metrics.log_loss(one.truth, one.probabilities, **weights)
    )
    matrix = metrics.confusion_matrix(one.truth, one.chosen, **weights)
    np.testing.assert_allclose(found.confusion, matrix)


def test_tenths_are_the_rows_sorted_by_risk():
    one = forecast_of(1000, 2, Policy(1))
    frame = score("", [one], ClassJudge(("a", "b"), Policy(1))).ranking.tenths_frame()
    hits = one.truth[np.argsort(-one.probabilities[:, 1])].reshape(10, 100).sum(axis=1)
    assert frame["rows"].tolist() == [100] * 10
    assert frame["hits"].tolist() == hits.tolist()
    np.testing.assert_allclose(frame["caught"], hits.cumsum() / hits.sum())
    np.testing.assert_allclose(frame["lift"], hits / hits.mean())


@pytest.mark.parametrize("n_rows", [1000, 60_000])
def test_each_cutoff_is_what_applying_it_gives(n_rows):
    one = forecast_of(n_rows, 2, COSTS)
    found = score("", [one], ClassJudge(("good", "bad"), COSTS))
    for cutoff in found.ranking.cutoffs:
        is_flagged, is_bad = one.probabilities[:, 1] >= cutoff.threshold, one.truth == 1
        missed, alarms = (is_bad & ~is_flagged).sum(), (is_flagged & ~is_bad).sum()
        assert (cutoff.flagged, cutoff.missed, cutoff.false_alarms) == (
            is_flagged.sum(),
            missed,
            alarms,
        )
        assert cutoff.cost == pytest.approx((5 * missed + alarms) / n_rows)
    (used,) = (cutoff for cutoff in found.ranking.cutoffs if cutoff.is_used)
    assert (used.threshold, used.cost) == pytest.approx((1 / 6, found.cost))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_long_table_has_a_bounded_tally_whatever_its_chunks(n_classes, monkeypatch):
    one, judge = forecast_of(30_000, n_classes, Policy()), ClassJudge("abc"[:n_classes], Policy())
    exact = score("", [one], judge)
    monkeypatch.setattr(class_judge, "MOST_EXACT_CELLS", 10_000)
    chunks = [judge.tally(part_of(one, slice(at, at + 2000))) for at in range(0, 30_000, 2000)]
    streamed = sum(chunks[1:], chunks[0])
    assert len(streamed.ledgers[0].values) < 3000
    assert judge.scores("", [streamed]).auc == pytest.approx(score("", [one], judge).auc, abs=1e-9)
    assert judge.scores("", [streamed]).auc == pytest.approx(exact.auc, abs=1e-4)


def test_a_guess_that_differs_between_folds_ranks_nothing():
    folds = [
        Forecast(np.array(truth), np.zeros(4, int), np.tile([1 - share, share], (4, 1)))
        for truth, share in [([1, 1, 0, 0], 0.2), ([1, 0, 0, 0], 0.3)]
    ]
    assert score("", folds, ClassJudge(("a", "b"), Policy(1))).auc == 0.5


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.7e9, 1), (0, 1e200)])
def test_figures_for_a_number_are_scikit_learns_at_any_scale(offset, scale):
    random = np.random.default_rng(0)
    chosen, weights = random.normal(size=400), random.uniform(1, 3, 400)
    truth = chosen + random.normal(size=400)
    interval = (chosen + np.array([[-1], [1]])) * scale + offset
    one = Forecast(truth * scale + offset, chosen * scale + offset, None, {}, 0, weights, interval)
    found = score("", [one], NumberJudge(one.truth.min(), np.ptp(one.truth)))
    arguments = {"y_true": truth, "y_pred": chosen, "sample_weight": weights}
    assert found.r2 == pytest.approx(metrics.r2_score(**arguments))
    assert found.mae == pytest.approx(scale * metrics.mean_absolute_error(**arguments))
    assert found.rmse == pytest.approx(scale * metrics.root_mean_squared_error(**arguments))
    assert found.coverage == pytest.approx(np.average(abs(truth - chosen) <= 1, weights=weights))
    tenths = found.tenths_frame()
    assert tenths["predicted"].is_monotonic_increasing
    assert np.average(tenths["actual"], weights=tenths["rows"]) == pytest.approx(
        np.average(one.truth, weights=weights)
    )
