from itertools import combinations

import numpy as np
import pytest

from roughbayes import rough
from roughbayes.errors import LimitError
from roughbayes.rough import distinct, enumeration, separations
from tests.rough.systems import (
    attribute,
    consistent_rows,
    discerned_pairs,
    for_any_system,
    positive_region,
    possible_decisions,
    shuffled,
    system_of,
)

KEPT = {
    "positive": positive_region,
    "discernibility": discerned_pairs,
    "generalized": possible_decisions,
    "dominance": consistent_rows,
}
DECIDING = [2, 7, 11, 19]
CONCEPTS = {
    "sum": lambda a, b, c, d: a + b + c + d > 8,
    "rules": lambda a, b, c, d: (a == 0) & (b < 2) | (c == 1) & (d == 1),
    "sum mod 5": lambda a, b, c, d: (a + b + c + d) % 5,
    "parity": lambda a, b, c, d: (a + b + c + d) % 2,
    "one, and three jointly": lambda a, b, c, d: np.where(a == 0, 0, (b + c + d) % 5),
}


def noisy_system(n_rows, concept, noise=0.05, seed=0, levels=5):
    random = np.random.default_rng(seed)
    codes = random.integers(levels, size=(20, n_rows))
    labels = CONCEPTS[concept](*codes[DECIDING]).astype(int)
    strays = random.integers(labels.max() + 1, size=n_rows)
    return system_of(codes, np.where(random.random(n_rows) < noise, strays, labels))


@pytest.mark.parametrize("definition", KEPT)
@for_any_system(50, most_rows=12, most_attributes=5)
def test_reducts_equal_the_definition(system, definition):
    names, kept = system.scheme.names, KEPT[definition]
    subsets = [list(one) for size in range(len(names) + 1) for one in combinations(names, size)]
    with_all = kept(system)
    enough = [one for one in subsets if kept(system, one) == with_all]
    minimal = [one for one in enough if not any(set(other) < set(one) for other in enough)]
    clauses = rough.discernibility_function(system, definition).clauses
    assert enough == [one for one in subsets if all({*one} & {*clause} for clause in clauses)]
    assert not any({*one} < {*other} for one in clauses for other in clauses)
    assert rough.all_reducts(system, definition) == minimal
    assert rough.reduct(system, definition) in minimal
    assert set(rough.core(system, definition)) == set(names).intersection(*minimal)
    for one in subsets[::5] + minimal:
        assert rough.is_reduct(system, one[::-1], definition) == (one in minimal)


def test_the_definitions_differ_on_two_mixed_blocks():
    system = system_of([[0, 0, 1, 1]], [0, 1, 0, 1])
    assert (rough.reduct(system), rough.reduct(system, "discernibility")) == ([], ["a0"])


def test_a_reduct_from_samples_is_minimal_for_the_table_in_any_row_order(monkeypatch):
    monkeypatch.setattr(distinct, "ROWS_TO_SCORE", 20)
    system = noisy_system(150, "sum")
    found = rough.reduct(system)
    assert len(positive_region(system, found)) == 150
    assert all(len(positive_region(system, set(found) - {name})) < 150 for name in found)
    assert rough.reduct(shuffled(system)) == found


def with_blanks(system, share=0.1):
    codes = np.where(np.random.default_rng(1).random(system.codes.shape) < share, 5, system.codes)
    return system_of(codes, system.decisions, [attribute(name, 5) for name in system.scheme.names])


@pytest.mark.parametrize("definition", KEPT)
def test_a_reduct_with_blanks_is_minimal_in_any_row_order(monkeypatch, definition):
    monkeypatch.setattr(separations, "_SAMPLES", (10, 40))
    monkeypatch.setattr(separations, "_PAIRS_TO_SCORE", 80)
    system = with_blanks(noisy_system(300, "sum"))
    found = rough.reduct(system, definition)
    assert rough.is_reduct(system, found, definition)
    assert rough.reduct(shuffled(system), definition) == found


def test_a_blank_is_evidence_only_as_a_value():
    labels = np.arange(400) % 2
    system = system_of([np.where(labels, 5, np.arange(400) % 5)], labels, [attribute("a", 5)])
    assert rough.noise_aware_reduct(system) == []
    assert rough.noise_aware_reduct(system, incomplete="value") == ["a"]


def test_pairwise_jobs_refuse_long_tables():
    codes = np.random.default_rng(0).integers(6, size=(20, 310_000), dtype=np.uint8)
    system = system_of(codes, codes[0] % 2, [attribute(f"a{at}", 5) for at in range(20)])
    with pytest.raises(LimitError, match="up to 300,000 rows of 20"):
        rough.core(system)
    with pytest.raises(LimitError, match="up to 100,000 rows of 20"):
        rough.reduct(system.take(slice(110_000)), "dominance")
    with pytest.raises(LimitError, match="up to 200 rows"):
        rough.discernibility_matrix(system)


def test_all_reducts_at_the_widest():
    codes = np.zeros((64, 3), int)
    codes[[0, 63], 1] = codes[[5, 62], 2] = 1
    found = rough.all_reducts(system_of(codes, [0, 1, 1]))
    assert found == [["a0", "a5"], ["a0", "a62"], ["a5", "a63"], ["a62", "a63"]]


def test_all_reducts_refuses_past_its_limits(monkeypatch):
    with pytest.raises(LimitError, match="up to 64 attributes"):
        rough.all_reducts(system_of(np.zeros((65, 2), int), [0, 1]))
    monkeypatch.setattr(enumeration, "MOST_CANDIDATES", 100)
    with pytest.raises(LimitError, match="over 100 candidates"):
        rough.all_reducts(noisy_system(300, "sum"))


@pytest.mark.parametrize("n_rows", [10_000, 100_000])
@pytest.mark.parametrize("concept", CONCEPTS)
def test_the_noise_aware_reduct_is_the_four_that_decide(concept, n_rows):
    system = noisy_system(n_rows, concept)
    assert rough.noise_aware_reduct(system) == [f"a{at}" for at in DECIDING]
    assert len(rough.reduct(system)) >= 6


def test_the_noise_aware_reduct_finds_the_parity_of_bits():
    system = noisy_system(2000, "parity", levels=2)
    assert rough.noise_aware_reduct(system) == [f"a{at}" for at in DECIDING]


@pytest.mark.parametrize("n_rows", [30, 300, 10_000])
def test_the_noise_aware_reduct_of_noise_is_empty(n_rows):
    for seed in range(4):
        assert rough.noise_aware_reduct(noisy_system(n_rows, "sum", noise=1, seed=seed)) == []


def test_the_noise_aware_reduct_drops_a_proxy_and_keeps_a_rare_class():
    random = np.random.default_rng(0)
    a, b, rare = *random.integers(2, size=(2, 60_000)), np.arange(60_000) < 40
    labels = np.where(rare, 4, 2 * a + b)
    proxy = np.where(random.random(60_000) < 0.9, 2 * a + b, 0)
    system = system_of(
        [proxy, a, b, rare, *random.integers(2, size=(96, 60_000), dtype=np.uint8)], labels
    )
    assert rough.noise_aware_reduct(system) == ["a1", "a2", "a3"]


@for_any_system(40, most_rows=200)
def test_the_noise_aware_reduct_ignores_row_order(system):
    if system.attributes:
        decisions = np.where(system.decisions == 1, 1, system.codes[0] % 2)
        system = system_of(system.codes, decisions, system.attributes, system.scheme.decision)
    assert rough.noise_aware_reduct(shuffled(system)) == rough.noise_aware_reduct(system)
