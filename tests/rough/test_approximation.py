from fractions import Fraction
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from roughbayes.rough import relation
from tests.rough.systems import (
    attribute,
    characteristic,
    for_any_system,
    positive_region,
    rows_of,
    system_of,
    with_weights,
)


@pytest.mark.parametrize("beta", ["1", "0.8", "0.6"])
@for_any_system(40)
def test_approximations_equal_the_definition(system, beta):
    names = system.scheme.names[:2]
    found, beta = rough.approximate(system, names, float(beta)), Fraction(beta)
    sets = characteristic(system, names)
    for code, one in found.sets.items():
        members = rows_of(system, [code])
        shares = {row: Fraction(len(own & members), len(own)) for row, own in enumerate(sets)}
        lower = {row for row, share in shares.items() if share >= beta}
        upper = {row for row, share in shares.items() if share > 1 - beta}
        assert (set(found.lower[code]), set(found.upper[code])) == (lower, upper)
        assert (set(one.boundary), set(one.negative)) == (upper - lower, set(shares) - upper)
        assert one.accuracy == (len(lower) / len(upper) if upper else 1)
        assert found.membership[code].to_dict() == {r: float(s) for r, s in shares.items()}
        assert rough.membership(system, members, names).tolist() == found.membership[code].tolist()
        assert set(rough.approximate_set(system, members, names, float(beta)).upper) == upper
    positive = set().union(*found.lower.values())
    assert set(found.positive) == positive == set(system.index) - set(found.boundary)
    assert found.dependency == len(positive) / len(system)


@pytest.mark.parametrize("kind", ["subset", "concept"])
@for_any_system(50)
def test_subset_and_concept_approximations_equal_the_definition(system, kind):
    found, sets = rough.approximate(system, kind=kind), characteristic(system)
    for code in range(system.n_decisions):
        members = rows_of(system, [code])
        own = sets if kind == "subset" else [sets[row] for row in members]
        assert set(found.lower[code]) == set().union(*(one for one in own if one <= members))
        assert set(found.upper[code]) == set().union(*(one for one in own if one & members))


@for_any_system(50)
def test_characteristic_sets_and_significance_equal_the_definition(system):
    sets = characteristic(system)
    with patch.object(relation, "PART_PAIRS", 20):
        assert list(map(set, rough.characteristic_sets(system))) == sets
    found = rough.indiscernibility_classes(system)
    assert sorted(map(sorted, found)) == sorted(map(sorted, {*map(frozenset, sets)}))
    for names in (None, system.scheme.names[1:]):
        falls = rough.significance(system, names)
        for name, fall in falls.items():
            lost = positive_region(system, names) - positive_region(system, falls.index.drop(name))
            assert fall == pytest.approx(len(lost) / len(system))


def test_characteristic_sets_with_many_levels_and_many_parts(monkeypatch):
    monkeypatch.setattr(relation, "PART_PAIRS", 500)
    monkeypatch.setattr(relation, "SLICE_ROWS", 70)
    random = np.random.default_rng(0)
    codes = np.where(random.random((3, 200)) < 0.3, 30, random.integers(30, size=(3, 200)))
    system = system_of(codes, codes[0] % 2, [attribute(name, 30) for name in "abc"])
    assert list(map(set, rough.characteristic_sets(system))) == characteristic(system)


@for_any_system(30)
def test_a_weight_counts_as_that_many_rows(system):
    weighted, repeated = with_weights(system)
    for call in (
        lambda one: rough.approximate(one, beta=0.7),
        lambda one: rough.approximate(one, kind="concept"),
        lambda one: rough.approximate_unions(one, epsilon=0.2),
    ):
        assert call(weighted).to_frame().equals(call(repeated).to_frame())
    assert rough.approximate(weighted).alone == pytest.approx(rough.approximate(repeated).alone)
    assert rough.significance(weighted).tolist() == pytest.approx([*rough.significance(repeated)])
    assert rough.noise_aware_reduct(weighted) == rough.noise_aware_reduct(repeated)
    assert rough.all_reducts(weighted) == rough.all_reducts(repeated)


@pytest.mark.parametrize("levels", [2, 4, 256])
def test_rows_that_differ_in_one_of_many_columns_stay_apart(levels):
    """With a radix that is a power of two, a key that overflowed would forget the first columns."""
    codes = np.full((150, 152), levels - 1)
    np.fill_diagonal(codes, 0)
    system = system_of(codes, [1] * 150 + [0, 0])
    assert rough.approximate(system).n_blocks == 151
    assert rough.reduct(system) == rough.core(system) == list(system.scheme.names)


def test_cells_are_not_run_together():
    table = pd.DataFrame({"a": ["x y", "x"] * 2, "b": ["z", "y z"] * 2, "d": ["p", "q"] * 2})
    found = rough.approximate(rb.ordered_system(table, "d"))
    assert {name: list(rows) for name, rows in found.lower.items()} == {"p": [0, 2], "q": [1, 3]}


def test_the_study_by_row_name(study, study_spec):
    system = rb.ordered_system(study, spec=study_spec)
    found = rough.approximate(system, ["Mkt", "Dist"])
    assert list(found.lower["Average"]) == ["x2", "x8"]
    assert (found.dependency, found.accuracy, found.alone) == (0.4, 4 / 20, 0.4)
    assert list(rough.approximate_set(system, ["x1", "x2"], ["Mkt", "Dist"]).lower) == ["x2"]
    assert list(rough.approximate_set(system, study["Sales"] > 900, "Mkt").negative) == [
        f"x{number}" for number in (2, 3, 4, 9, 10)
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda system: rough.approximate(system, beta=0.2), "above 0.5"),
        (lambda system: rough.approximate(system, ["a00"]), "Did you mean 'a0'"),
        (lambda system: rough.approximate_set(system, [7]), "no row 7"),
        (lambda system: rough.approximate_set(system, [True]), "1 booleans for 2 rows"),
        (lambda system: rough.approximate(system, kind="concepts"), "Did you mean 'concept'"),
        (lambda system: rough.approximate(system, incomplete="lots"), "Did you mean 'lost'"),
        (lambda system: rough.reduct(system, "positiv"), "Did you mean 'positive'"),
        (lambda system: rough.approximate_unions(system, epsilon=2), "from 0 to 1"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(rb.RoughBayesError, match=message):
        call(system_of([[0, 1]], [0, 1]))
