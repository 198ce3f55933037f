from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes import rough
from tests.rough.systems import blocks, for_any_system, positive_region, rows_of, system_of


@pytest.mark.parametrize("beta", ["1", "0.8", "0.6"])
@for_any_system(60)
def test_approximations_equal_the_definition(system, beta):
    names = system.scheme.names[:2]
    found, beta = rough.approximate(system, names, float(beta)), Fraction(beta)
    for code, one in found.sets.items():
        members = rows_of(system, [code])
        shares = {r: Fraction(len(b & members), len(b)) for b in blocks(system, names) for r in b}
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


@for_any_system(60)
def test_indiscernibility_and_significance_equal_the_definition(system):
    found = rough.indiscernibility_classes(system)
    assert sorted(map(sorted, found)) == sorted(map(sorted, blocks(system)))
    for names in (None, system.scheme.names[1:]):
        falls = rough.significance(system, names)
        for name, fall in falls.items():
            lost = positive_region(system, names) - positive_region(system, falls.index.drop(name))
            assert fall == len(lost) / len(system)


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
        (lambda system: rough.reduct(system, "positiv"), "Did you mean 'positive'"),
        (lambda system: rough.approximate_unions(system, epsilon=2), "from 0 to 1"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(rb.RoughBayesError, match=message):
        call(system_of([[0, 1]], [0, 1]))
