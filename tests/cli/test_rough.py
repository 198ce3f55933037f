import json
from pathlib import Path

import pytest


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
    assert "like no other" in result.stderr
    assert [one["size"] for one in records("reducts", "--all")] == [0, 2, 2, 3, 3, 0]
    assert records("reducts", "--significance")[0] == {"attribute": "Mkt", "significance": 0}


def test_rank(records):
    layers = [(row["Company"], row["layer"]) for row in records("rank")]
    assert layers[:3] == [("x1", 1), ("x6", 1), ("x5", 2)]
    edges = records("rank", "--edges", "--attributes", "Mkt,Advt")
    assert edges[0] == {"ahead": "x1", "behind": "x5, x8"}


def test_raw_values_row_numbers_and_columns_named_like_ours(run):
    Path("t.csv").write_text("layer,row,y\n1.5,p,a\n9.5,p,\n1.6,q,b\n1.6,p,a\n1.5,q,b\n")
    result = run("rank", "t.csv", "--alpha", "1", "--format", "csv")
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
    ],
)
def test_refusals(refusal, penguins_csv, flags, status, message):
    assert message in refusal("approximate", penguins_csv, "-d", "species", *flags, status=status)
