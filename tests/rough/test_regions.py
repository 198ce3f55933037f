import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import SpecError
from tests.rough.systems import for_any_system


@pytest.mark.parametrize("costs", [(10, 5, 1), (3, 8, 2), (1, 4, 3), (2, 2, 0)])
@for_any_system(25)
def test_regions_from_costs_take_the_cheapest_action(system, costs):
    regions = rough.three_way(system, rough.Thresholds.from_costs(*costs)).to_numpy()
    shares = rough.approximate(system).membership.to_numpy()
    risks = {"accept": (1 - shares) * costs[0], "reject": shares * costs[1], "defer": costs[2]}
    risks = dict(zip(risks, np.broadcast_arrays(*risks.values()), strict=True))
    taken = np.select([regions == action for action in risks], list(risks.values()), np.nan)
    assert taken == pytest.approx(np.min(list(risks.values()), axis=0))


def test_deferring_by_threshold_and_by_costs():
    probabilities = np.array([[0.9, 0.1], [0.2, 0.8], [0.5, 0.5]])
    assert rough.deferred(probabilities, 0.8).tolist() == [False, False, True]
    assert rough.deferred(probabilities, costs=(10, 1)).tolist() == [False, True, True]
    assert not rough.deferred(probabilities, costs=(1, 2)).any()
    assert not rough.deferred(probabilities).any()


@pytest.mark.parametrize("labels", [["no", "yes"], [3, 7], [False, True]])
def test_a_deferred_prediction_is_blank_and_the_others_keep_their_type(labels):
    table = pd.DataFrame(
        {"x": list("aabbcc") * 10, "y": [labels[i] for i in (0, 0, 1, 1, 0, 1)] * 10}
    )
    model = rb.fit(table, "y", bayes="naive", rules="none")
    answers = model.predict_table(pd.DataFrame({"x": list("abc")}), defer_below=0.8)
    assert list(map(repr, answers["prediction"].dropna().tolist())) == list(map(repr, labels))
    assert answers["note"].tolist() == ["", "", "deferred; tie"]
    assert answers["probability"].iloc[2] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "call",
    [
        lambda: rough.Thresholds(0.2, 0.7),
        lambda: rough.Thresholds.from_costs(0, 1, 1),
        lambda: rough.deferred(np.ones((1, 1)), 80),
        lambda: rough.deferred(np.ones((1, 1)), costs=(1, 2, 3)),
        lambda: rough.deferred(np.ones((1, 1)), costs=(np.nan, 1)),
        lambda: rough.deferred(np.ones((1, 1)), 0.5, (2, 1)),
    ],
)
def test_bad_thresholds_and_costs(call):
    with pytest.raises(SpecError):
        call()
