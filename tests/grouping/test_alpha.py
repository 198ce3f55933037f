from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import roughbayes as rb
from roughbayes.errors import LimitError, SpecError
from roughbayes.grouping.alpha import alpha_splits, cell_ends
from roughbayes.grouping.proximity import Range, Relative

ALPHAS = st.sampled_from(["0", "0.5", "0.6", "0.75", "0.85", "0.9", "0.95", "0.99", "1"])
# Small whole numbers often land right on the boundary, as 7 and 13 do at 0.85.
WHOLE = st.lists(st.integers(-40, 40) | st.sampled_from([0, 7, 13, -7, -13]), min_size=1)


def plain_classes(values, proximity, alpha):
    """The definition, in exact arithmetic: every pair, then connected components."""
    graph = nx.empty_graph(values)
    graph.add_edges_from(pair for pair in combinations(values, 2) if proximity(*pair) >= alpha)
    return sorted(sorted(members) for members in nx.connected_components(graph))


@settings(derandomize=True, deadline=None, max_examples=400)
@given(WHOLE, ALPHAS, st.sampled_from([-300, -4, -1, 0, 9, 300]), st.booleans())
def test_alpha_classes_equal_the_definition(whole, alpha, exponent, by_range):
    whole = sorted(set(whole))
    values = np.array([float(f"{number}e{exponent}") for number in whole])

    def proximity(x, y):
        return 1 - Fraction(abs(x - y), whole[-1] - whole[0] if by_range else 2 * (abs(x) + abs(y)))

    relation = Range(values[0], values[-1]) if by_range else Relative()
    found = np.split(whole, alpha_splits(values, relation, float(alpha)))
    assert [part.tolist() for part in found] == plain_classes(whole, proximity, Fraction(alpha))


@pytest.mark.parametrize("alpha", [0.85, 0.99, 0.999])
def test_cell_ends_merge_across_chunks(alpha):
    values = np.random.default_rng(0).standard_cauchy(5000).round(3)
    parts = [cell_ends(part, Relative(), alpha) for part in np.split(values, 5)]
    ends, distinct = cell_ends(np.concatenate(parts), Relative(), alpha), np.unique(values)
    np.testing.assert_array_equal(
        ends[alpha_splits(ends, Relative(), alpha)],
        distinct[alpha_splits(distinct, Relative(), alpha)],
    )


def test_alpha_classes_are_exact_beyond_the_sample():
    x = np.random.default_rng(0).uniform(100, 110, 200_000)
    x[[5, 150_000]] = 1, 5000
    system = rb.ordered_system(pd.DataFrame({"x": x, "y": x > 105}), alpha=0.85)
    assert np.bincount(system.codes[0]).tolist() == [1, 199_998, 1]
    assert any("one class in: x" in notice for notice in system.notices)


def test_own_function_on_numbers():
    table = pd.DataFrame({"x": [1, 2, 3, 10, 11, 30.5], "y": list("aabbab")})
    system = rb.ordered_system(table, proximity=lambda a, b: float(abs(a - b) <= 1))
    assert system.codes[0].tolist() == [0, 0, 0, 1, 1, 2]


def test_own_matrix_on_text():
    table = pd.DataFrame(
        {"hue": ["red", "pink", "blue", "navy", "rose"] * 2, "y": list("aabba") * 2}
    )
    near = {"red": {"pink": 0.9}, "rose": {"pink": 0.95}, "blue": {"navy": 0.7}}
    system = rb.ordered_system(table, columns={"hue": {"proximity": near, "alpha": 0.8}})
    assert system.attributes[0].labels == ("blue", "navy", "pink / red / rose")
    linked = {"proximity": near, "alpha": 0.8, "grouping": "complete"}
    system = rb.ordered_system(table, columns={"hue": linked})
    assert system.attributes[0].labels == ("blue", "navy", "pink / rose", "red")


@pytest.mark.parametrize(
    ("proximity", "message"),
    [(lambda a, b: float(a <= b), "symmetric"), (lambda a, b: float(a % 2 == b % 2), "interleave")],
)
def test_unusable_relations(proximity, message):
    table = pd.DataFrame({"x": [1, 2, 3, 4] * 2, "y": list("ab") * 4})
    with pytest.raises(SpecError, match=message):
        rb.ordered_system(table, proximity=proximity)


def test_a_dense_proximity_has_a_limit():
    table = pd.DataFrame({"x": np.arange(4000) / 7, "y": list("ab") * 2000})
    with pytest.raises(LimitError, match="3,000"):
        rb.ordered_system(table, proximity=lambda a, b: 1)
