"""The worked examples of tests/data/textbook, whose README gives their sources."""

import pytest

import roughbayes as rb
from roughbayes import rough


@pytest.fixture
def textbook(root):
    return root / "tests" / "data" / "textbook"


@pytest.fixture
def system_of(textbook):
    def system_of(name, label, **settings):
        table = rb.read_table(textbook / f"{name}.csv", blanks=["*"])
        return rb.ordered_system(table, id=label, **settings)

    return system_of


def sets(found):
    return {outcome: set(rows) for outcome, rows in found.items()}


def test_pawlaks_flu(system_of):
    system = system_of("pawlak_flu", "Patient")
    found = rough.approximate(system)
    assert list(found.lower["yes"]) == ["p1", "p3", "p6"]
    assert list(found.upper["yes"]) == ["p1", "p2", "p3", "p5", "p6"]
    assert rough.all_reducts(system) == [
        ["Headache", "Temperature"],
        ["Muscle-pain", "Temperature"],
    ]
    assert str(rough.discernibility_function(system)) == "Temperature ∧ (Headache ∨ Muscle-pain)"
    matrix = rough.discernibility_matrix(system)
    assert matrix.loc["p1", "p4"] == matrix.loc["p4", "p1"] == ("Temperature",)
    assert matrix.loc["p1", "p3"] == ()


@pytest.mark.parametrize(
    ("kind", "upper"),
    [("singleton", "12458"), ("subset", "124568"), ("concept", "12468")],
)
def test_lost_values(system_of, kind, upper):
    found = rough.approximate(system_of("gb_lost", "Case"), incomplete="lost", kind=kind)
    assert sets(found.lower) == {"yes": {1, 2, 4}, "no": {3, 6, 7}}
    assert set(found.upper["yes"]) == set(map(int, upper))


@pytest.mark.parametrize(
    ("kind", "lower"), [("singleton", {2}), ("subset", {2, 8}), ("concept", {2, 8})]
)
def test_any_values(system_of, kind, lower):
    found = rough.approximate(system_of("gb_dontcare", "Case"), kind=kind)
    assert sets(found.lower) == {"yes": lower, "no": {7}}
    assert set(found.upper["yes"]) == {1, 2, 3, 4, 5, 6, 8}


def test_kryszkiewiczs_cars(system_of):
    system = system_of("kryszkiewicz_cars", "Car")
    found = rough.approximate(system)
    assert sets(found.lower) == {"good": {1, 2}, "poor": {3}, "excel": set()}
    assert found.dependency == 0.5
    assert rough.all_reducts(system, "generalized") == [["Size", "Max-Speed"]]
    assert rough.reduct(system) == ["Size", "Max-Speed"]
    assert rough.approximate(system, incomplete="value").dependency == 1


def test_markers_that_a_frame_has_lost_are_reported(textbook):
    path, both = textbook / "gb_dontcare.csv", {"?": "lost", "*": "any"}
    found = rough.approximate(rb.ordered_system(path, id="Case", incomplete=both))
    assert len(found.positive) == 2
    frame = rb.read_table(path, blanks=["*"])
    assert "No cell is marked '*'" in rb.ordered_system(frame, incomplete=both).notices[-1]
    with pytest.raises(rb.RoughBayesError, match="keeps the markers apart"):
        rough.approximate(rb.ordered_system(rb.open_table(path, blanks=["*"])), incomplete=both)


def test_mlem2_gives_intervals(textbook):
    table = rb.read_table(textbook / "gb_mlem2.csv")
    rules = rb.fit(table, id="Case", rules="mlem2", incomplete="lost").rules
    on_temperature = [str(c) for rule in rules for c in rule.conditions if "Temp" in str(c)]
    assert on_temperature
    assert all("<" in text or "≥" in text for text in on_temperature)
    assert all(rule.confidence == 1 for rule in rules if rule.kind == "certain")


def test_the_students(textbook):
    table, spec = rb.read_table(textbook / "gms_students.csv"), textbook / "gms_students.toml"
    model = rb.fit(table, spec=spec, rules="dominance", boundary="approximate")
    student = {"Math": "bad", "Phys": "good", "Lit": "good"}
    firing = {rule.conclusion for rule in model.explain(student).rules.values() if rule.decides}
    assert firing == {"Score is at least medium", "Score is at most medium"}
    assert model.rules.predict(student).item() == "medium"
    (approximate,) = (rule for rule in model.rules if rule.kind == "approximate")
    assert (approximate.conclusion, approximate.covered) == ("Score is bad or medium", 2)
