import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import roughbayes as rb
from roughbayes.rules.counting import count_rules
from roughbayes.rules.rule import Condition, Rule, in_levels
from roughbayes.rules.ruleset import RuleSet

ROWS = (
    [(True, True, "a")] * 4
    + [(True, False, "a")] * 5
    + [(True, False, "b")]
    + [(False, True, "b")] * 3
    + [(False, False, "c")] * 7
)
TABLE = pd.DataFrame(ROWS, columns=["hot", "wet", "y"])


def counted(*positions_and_outcomes, kind="plain"):
    system = rb.ordered_system(TABLE, "y")
    scheme = system.scheme
    rules = [
        Rule((Condition.on(scheme, position, [1]),), (outcome,), scheme.decision, kind)
        for position, outcome in positions_and_outcomes
    ]
    return RuleSet.counted(scheme, rules, count_rules(rules, system))


def test_the_first_rule_that_fires_decides_and_unknown_never_fires():
    rules = counted((0, 0), (1, 1))
    rows = pd.DataFrame({"hot": [True, False, False, None], "wet": [True, True, False, None]})
    predicted = rules.predict(rows.set_axis(list("wxyz")))
    assert predicted.to_dict() == {"w": "a", "x": "b", "y": "c", "z": "c"}
    assert str(rules).splitlines() == [
        "IF hot is True THEN y is a",
        "IF wet is True THEN y is b",
        "OTHERWISE y is c",
    ]


def test_the_frame_counts_on_the_whole_table():
    frame = counted((0, 0), (1, 1)).to_frame()
    assert frame["rows"].to_dict() == {1: 10, 2: 7}
    assert frame["confidence"].tolist() == pytest.approx([9 / 10, 3 / 7])
    assert frame["lift"].tolist() == pytest.approx([2, 15 / 7])
    assert frame["lower_bound"][1] == pytest.approx(beta.ppf(0.05, 9.5, 1.5))


def test_probabilities_are_the_decided_rows_shrunk_to_the_covered_ones():
    rules = counted((0, 0), (1, 1))
    prior = np.array([10, 5, 8]) / 23
    expected = ([0, 3, 0] + np.add([4, 3, 0], prior) / 8) / 4
    assert rules.predict_proba({"wet": True}).iloc[0].tolist() == pytest.approx(expected)
    assert rules.predict_proba(TABLE).idxmax(axis=1).tolist() == rules.predict(TABLE).tolist()


def test_only_a_plain_rule_that_is_outvoted_becomes_a_flag():
    flagged, possible = counted((1, 1)), counted((1, 1), kind="possible")
    assert flagged.conclusions == ("y is b more often than usual, but predict a",)
    assert flagged.predict({"wet": True}).item() == "a"
    assert possible.predict({"wet": True}).item() == "b"


def test_an_outvoted_rule_with_no_lift_concludes_what_its_rows_say():
    assert str(counted((0, 1))[0]) == "IF hot is True THEN y is a"


def test_no_rules_predict_the_commonest_class():
    rules = counted()
    assert set(rules.predict(TABLE)) == {"a"}
    assert rules.to_frame().empty


@pytest.mark.parametrize("levels", [(0,), (3, 4, 5), (1, 7), tuple(range(0, 40, 2))])
def test_in_levels_is_membership(levels):
    codes = np.arange(50, dtype=np.uint8)
    assert np.flatnonzero(in_levels(codes, levels)).tolist() == list(levels)
