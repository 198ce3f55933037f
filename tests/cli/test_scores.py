import json
from pathlib import Path

import pandas as pd
import pytest

import roughbayes as rb


@pytest.fixture
def birds(penguins_csv):
    return pd.read_csv(penguins_csv)


def test_mine_keeps_the_score_that_evaluate_gives(penguin_model, birds):
    assert rb.load(penguin_model).promise == rb.evaluate(birds, "species", rules="none").promise


@pytest.mark.parametrize("command", ["mine", "evaluate"])
def test_a_score_comes_with_its_auc_its_test_rows_and_any_giveaway(run, birds, command):
    birds.assign(tag=birds["species"].str[0]).to_csv("birds.csv", index=False)
    result = run(command, "birds.csv", "-d", "species", "--bayes", "naive", "--time", "false")
    assert "Column 'tag' alone nearly gives the answer" in result.stderr
    assert "AUC 1.000; a fixed guess gets 44.2% and 0.500." in result.stdout
    assert "The test rows were drawn at random.\n" in result.stdout


def test_the_exit_status_tells_an_alarm_from_an_error(run, refusal, penguin_model, birds):
    birds.sample(200, random_state=0).to_csv("same.csv", index=False)
    birds.assign(body_mass_g=birds["body_mass_g"] / 1000).to_csv("in_kg.csv", index=False)
    assert "No alarm." in run("check", penguin_model, "same.csv").stdout
    shown = run("check", penguin_model, "in_kg.csv", "--report", "page.html", status=3).stdout
    assert "OUT OF RANGE" in shown
    assert "body_mass_g" in Path("page.html").read_text()
    first, *_ = json.loads(
        run("check", penguin_model, "in_kg.csv", "--format", "json", status=3).stdout
    )
    assert (first["column"], first["is_alarm"]) == ("body_mass_g", True)
    assert "missing.csv" in refusal("check", penguin_model, "missing.csv")
