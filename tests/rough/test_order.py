from dataclasses import replace
from itertools import product
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.errors import LimitError, TableError
from roughbayes.rough import order, relation, unions
from tests.rough.systems import cones, for_any_system, rows_of, system_of


def small_slices():
    return patch.multiple(relation, SLICE_ROWS=7, PART_PAIRS=20)


@for_any_system(60, incomplete="lost")
def test_layers_and_the_diagram_equal_the_definition(system):
    graph, up = nx.DiGraph(), cones(system)
    graph.add_nodes_from(system.index)
    for x, y in product(system.index, repeat=2):
        if x in up[y] and y not in up[x]:
            graph.add_edge(x, y)
    layers = {r: n for n, rows in enumerate(nx.topological_generations(graph), 1) for r in rows}
    with patch.object(order, "SLICE_ROWS", 7):
        assert rough.rank(system).to_dict() == layers
    assert set(rough.dominating(system, 0)) == set(graph.predecessors(0))
    diagram = rough.hasse_diagram(system)
    rows = diagram.nodes(data="rows")
    edges = {pair for a, b in diagram.edges for pair in product(rows[a], rows[b])}
    assert edges == set(nx.transitive_reduction(graph).edges)
    assert {row: d["layer"] for _, d in diagram.nodes.items() for row in d["rows"]} == layers


def test_layers_across_words_and_slices():
    a, b = np.random.default_rng(0).permutation(np.indices((50, 50)).reshape(2, -1), axis=1)
    system = system_of([a, b], a + b > 60)
    assert rough.rank(system).tolist() == (99 - a - b).tolist()
    assert rough.approximate_unions(system).quality == 1


@pytest.mark.parametrize("epsilon", [0, 0.2])
@for_any_system(50)
def test_unions_equal_the_definition(system, epsilon):
    everyone, classes = set(system.index), range(system.n_decisions)
    high_is_good = system.scheme.decision.preference == "gain"

    def lower(union, better):
        rest, sets = everyone - union, cones(system, None, better)
        strays = {x: len(sets[x] & rest) for x in union}
        return {x for x in union if strays[x] / max(len(rest), 1) <= epsilon}

    with small_slices():
        found = rough.approximate_unions(system, epsilon=epsilon)
    consistent = set(everyone)
    for cut in classes[1:]:
        above = lower(rows_of(system, classes[cut:]), high_is_good)
        below = lower(rows_of(system, classes[:cut]), not high_is_good)
        at_least, at_most = found.at_least[cut], found.at_most[cut - 1]
        assert (set(at_least.lower), set(at_least.upper)) == (above, everyone - below)
        assert (set(at_most.lower), set(at_most.upper)) == (below, everyone - above)
        consistent &= above | below
    assert set(found.consistent) == consistent


@for_any_system(50)
def test_violations_equal_the_definition(system):
    sign = 1 if system.scheme.decision.preference == "gain" else -1
    decided = sign * system.decisions.astype(int)
    up, down = cones(system), cones(system, None, False)
    expected = [
        [x, y]
        for x, y in product(system.index, repeat=2)
        if decided[x] < decided[y] and (x in up[y] or y in down[x])
    ]
    with small_slices():
        assert rough.violations(system).to_numpy().tolist() == expected


def test_ranked_ahead_is_strict_on_each_attribute_and_follows_cost(study, study_spec):
    system = rb.ordered_system(study, spec=study_spec)
    assert list(rough.ranked_ahead(system, "x7", ["Mkt", "Advt"])) == ["x1", "x5", "x8"]
    assert list(rough.dominating(system, "x7", ["Mkt", "Advt"])) == ["x1", "x5", "x6", "x8"]
    costly = rb.ordered_system(
        study, "Sales", id="Company", grouping="auto", columns={"Mkt": {"preference": "cost"}}
    )
    assert list(rough.ranked_ahead(costly, "x2", "Mkt")) == ["x3", "x4", "x9", "x10"]


def test_what_has_no_order_is_refused_with_a_fix_that_works(penguins):
    penguins = penguins[penguins["sex"].isin(["female", "male"])]
    system = rb.ordered_system(penguins, "sex")
    with pytest.raises(TableError, match=r'order = .* under \[columns."sex"\]'):
        rough.approximate_unions(system)
    with pytest.raises(TableError, match="'island' has no order"):
        rough.ranked_ahead(system, 0, "island")
    ordered = rb.ordered_system(penguins, "sex", columns={"sex": {"order": ["female", "male"]}})
    assert list(rough.approximate_unions(ordered).at_least) == ["male"]


def test_values_are_compared_unless_the_spec_gives_the_classes():
    table = pd.DataFrame(np.random.default_rng(0).random((300, 3)), columns=list("abc"))
    table["y"] = np.digitize(table.sum(axis=1), [1.2, 1.8])
    assert rough.approximate_unions(rb.ordered_system(table, "y")).quality == 1
    for given in ({"grouping": "auto"}, {"alpha": 0.9}, {"columns": {"a": {"cuts": [0.5]}}}):
        assert rough.approximate_unions(rb.ordered_system(table, "y", **given)).quality < 1


def test_the_last_column_is_ranked_on_unless_it_is_named():
    table = pd.DataFrame({"a": [1.5, 2.5, 2.5, 0.5], "b": [9.1, 3.1, 3.2, 0.1]})
    assert rough.rank(rb.ordered_system(table)).tolist() == [1, 2, 1, 3]
    assert rough.rank(rb.ordered_system(table, False)).tolist() == [1, 2, 1, 3]
    assert rough.rank(rb.ordered_system(table, "b")).tolist() == [2, 1, 1, 3]


def test_repeated_labels():
    system = replace(system_of([[0, 1, 2]], [0, 1, 1]), index=pd.Index(["a", "a", "b"]))
    assert list(rough.hasse_diagram(system).edges) == [(2, 1), (1, 0)]
    with pytest.raises(TableError, match="2 rows have the label 'a'"):
        rough.dominating(system, "a")


def test_limits(monkeypatch):
    codes = np.random.default_rng(0).integers(9, size=(10, 320_000), dtype=np.uint8)
    system = system_of(codes, codes[0] % 2)
    for call in (rough.approximate_unions, rough.violations, rough.rank):
        with pytest.raises(LimitError, match="up to 316,227 rows of 10 attributes"):
            call(system)
    with pytest.raises(LimitError, match="up to 2,000 distinct rows"):
        rough.hasse_diagram(system)
    monkeypatch.setattr(unions, "MOST_VIOLATIONS", 5)
    with pytest.raises(LimitError, match="Over 5 pairs"):
        rough.violations(system.take(slice(2000)))
