import json
from pathlib import Path

import pytest

import roughbayes as rb
from roughbayes.estimators import FuzzyRoughClassifier


@pytest.fixture
def records(run, the_study):
    """A command's result on the study, read back from JSON."""
    return lambda command, *flags: json.loads(
        run(command, *the_study, *flags, "--format", "json").stdout
    )


def test_approximate_gives_sizes_dependency_and_the_grouping(run, the_study, records):
    result = run("approximate", *the_study, "--attributes", "Mkt,Dist")
    assert "Dependency 0.400: 4 of 10 rows" in result.stdout
    assert "α = 0.85" in result.stderr
    assert "like no other" not in result.stderr
    sizes = {"class": "Average", "rows": 4, "lower": 2, "upper": 8, "boundary": 6, "accuracy": 0.25}
    assert records("approximate", "--attributes", "Mkt,Dist")[2] == sizes
    assert records("approximate", "--attributes", "Mkt", "--beta", "0.6")[2]["lower"] == 4


def test_approximate_by_row(records):
    first = records("approximate", "--attributes", "Mkt,Dist", "--rows")[0]
    assert (first["Company"], first["High"], first["Low"]) == ("x1", "boundary", "negative")
    second = records("approximate", "--attributes", "Mkt", "--thresholds", "0.7,0.2", "--rows")[1]
    assert (second["Average"], second["Low"]) == ("accept", "reject")
    by_costs = records("approximate", "--attributes", "Mkt", "--costs", "10,5,1")
    assert by_costs == records("approximate", "--attributes", "Mkt", "--thresholds", "0.9,0.2")


def test_dominance_and_violations(records):
    flags = "--attributes", "Mkt,Advt"
    strict = records("approximate", *flags, "--dominance")[1]
    assert (strict["union"], strict["lower"], strict["upper"]) == ("at least Average", 4, 10)
    assert records("approximate", *flags, "--dominance", "--epsilon", "0.25")[1]["lower"] == 5
    assert records("approximate", *flags, "--violations")[0] == {"row": "x3", "other": "x4"}
    assert records("approximate", "--violations") == []


def test_reducts_lead_with_the_noise_aware_one(run, penguins_csv, records):
    result = run("reducts", penguins_csv, "-d", "species", "--format", "json")
    tested, exact, core = json.loads(result.stdout)
    assert [one["kind"] for one in (tested, exact, core)] == ["noise-aware", "exact", "core"]
    assert 0 < tested["size"] < exact["size"]
    assert "grouping auto" in result.stderr
    assert "like no other" in run("reducts", penguins_csv, "--alpha", "1", "-d", "species").stderr
    assert [one["size"] for one in records("reducts", "--all")] == [0, 2, 2, 3, 3, 0]
    assert records("reducts", "--significance")[0] == {"attribute": "Mkt", "significance": 0}


def test_rank(records):
    layers = [(row["Company"], row["layer"]) for row in records("rank")]
    assert layers[:3] == [("x1", 1), ("x6", 1), ("x5", 2)]
    edges = records("rank", "--edges", "--attributes", "Mkt,Advt")
    assert edges[0] == {"ahead": "x1", "behind": "x5, x8"}


def test_rank_uses_every_column_and_its_values_unless_told_otherwise(run):
    Path("t.csv").write_text("a,b\n1.5,9.1\n2.5,3.1\n2.5,3.125\n0.5,\n")
    assert run("rank", "t.csv", "--format", "csv").stdout.splitlines() == [
        "row,layer,a,b",
        "1,1,1.5,9.1",
        "3,1,2.5,3.125",
        "2,2,2.5,3.1",
        "4,3,0.5,",
    ]
    assert "2 of 3" in run("rank", "t.csv", "-d", "b").stdout


def test_blanks_create_no_certainty(run, root):
    cars = root / "tests/data/textbook/kryszkiewicz_cars.csv", "--blank", "*", "--id", "Car"
    result = run("approximate", *cars, "--members")
    assert "Dependency 0.500: 3 of 6 rows" in result.stdout
    assert "any value" in result.stderr
    assert "Dependency 1.000" in run("approximate", *cars, "--incomplete", "value").stdout
    assert '"4, 5, 6"' in run("approximate", *cars, "--sets", "--format", "csv").stdout
    assert "Size, Max-Speed" in run("reducts", *cars, "--definition", "generalized").stdout
    clauses = run("reducts", *cars, "--function", "--format", "csv").stdout
    assert clauses.split() == ["clause", "Size", "Max-Speed"]
    assert len(run("reducts", *cars, "--matrix", "--format", "csv").stdout.splitlines()) == 7


def test_each_marker_has_its_own_meaning(run):
    Path("t.csv").write_text("n,hue,y\n1.5,red,a\n7.5,red,\n?,red,b\n*,blue,b\n2.5,*,a\n2.5,?,b\n")
    flags = "--alpha", "1", "--incomplete", "?=lost", "--incomplete", "*=any", "--format", "json"
    sets = [row["set"] for row in json.loads(run("approximate", "t.csv", "--sets", *flags).stdout)]
    assert sets == ["1", "1, 3, 5", "4, 5", "4, 5, 6", "4, 5, 6"]
    rules = json.loads(run("mine", "t.csv", "--rules", "mlem2", *flags[2:]).stdout)
    assert [rule["rows"] for rule in rules if rule["kind"] == "certain"] == [1]


def test_weights_count_as_rows(run):
    Path("t.csv").write_text("hue,n,y\nred,7,a\nred,1,b\nblue,2,b\ngreen,0,b\n")
    assert "2 of 10 rows" in run("approximate", "t.csv", "--weights", "n").stdout
    assert "10 of 10" in run("approximate", "t.csv", "--weights", "n", "--beta", "0.8").stdout


def test_the_fuzzy_commands_agree_with_the_library(run, penguins_csv, penguins):
    table = penguins_csv, "-d", "species"
    found = rb.rough.fuzzy_approximate(penguins, "species", neighbours=3)
    result = run("approximate", *table, "--fuzzy", "--neighbours", "3")
    assert f"Dependency {found.dependency:.3f}" in result.stdout
    chosen = json.loads(run("reducts", *table, "--fuzzy", "--format", "json").stdout)
    assert [row["attribute"] for row in chosen] == rb.rough.fuzzy_reduct(penguins, "species")
    answers = json.loads(
        run("neighbours", *table, "--predict", table[0], "--format", "json").stdout
    )
    X, y = penguins.drop(columns="species"), penguins["species"]
    expected = FuzzyRoughClassifier().fit(X, y).predict(X)
    assert [row["prediction"] for row in answers] == expected.tolist()


@pytest.mark.parametrize(
    "command",
    [["mine"], ["classes", "--rows"], ["approximate", "--members"], ["reducts"], ["rank"]],
)
def test_latex(run, the_study, command):
    text = run(*command, *the_study, "--format", "latex").stdout
    assert text.startswith("\\begin{tabular}")
    assert text.endswith("\\end{tabular}\n")
    assert "R&D" not in text


def test_raw_values_row_numbers_and_columns_named_like_ours(run):
    Path("t.csv").write_text("layer,row,y\n1.5,p,a\n9.5,p,\n1.6,q,b\n1.6,p,a\n1.5,q,b\n")
    result = run("rank", "t.csv", "-d", "y", "--alpha", "1", "--format", "csv")
    lines = [line.split(",")[:2] for line in result.stdout.splitlines()]
    assert lines == [["row", "layer"], ["3", "1"], ["4", "1"], ["1", "2"], ["5", "2"]]
    assert "numbers in classes" not in result.stderr
    assert "have no order" in result.stderr


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--dominance"], 1, "order = "),
        (["--beta", "0"], 1, "above 0.5"),
        (["--attributes", "iland"], 1, "Did you mean 'island'"),
        (["--thresholds", "0.2,0.9"], 1, "reject ≤ accept"),
        (["--costs", "1,2"], 2, "FALSE_ACCEPT,FALSE_REJECT,DEFER"),
        (["--thresholds", "a,b"], 2, "not a valid float"),
        (["--beta", "0.9", "--dominance"], 2, "not both"),
        (["--epsilon", "0.1"], 2, "needs --dominance"),
        (["--neighbours", "3"], 2, "needs --fuzzy"),
        (["--fuzzy", "--kind", "concept"], 2, "not both"),
        (["--incomplete", "lots"], 1, "Did you mean 'lost'"),
    ],
)
def test_refusals(refusal, penguins_csv, flags, status, message):
    assert message in refusal("approximate", penguins_csv, "-d", "species", *flags, status=status)
