"""What `mine`, `classes`, `subgroups` and `scorecard` print and write."""

import io
import json

import numpy as np
import pandas as pd

import roughbayes as rb


def test_mine_gives_a_numbers_rules_with_their_mean_and_range(run, penguins_csv):
    text = run("mine", penguins_csv, "-d", "body_mass_g").stdout
    assert "THEN body_mass_g averages 5485 (4750 to 6300)" in text
    assert "of the variance" in text


def test_a_pinned_rule_comes_first_and_is_flagged(run, penguins_csv):
    rule = "IF body_mass_g >= 5000 THEN species is Adelie"
    result = run("mine", penguins_csv, "-d", "species", "--bayes", "naive", "--pinned", rule)
    first, then = result.stdout.splitlines()[2:4]
    assert "(≥ 5000)" in first
    assert "THEN species is Adelie [pinned, contradicted]" in then
    assert "contradicts pinned rule 1: species is Adelie in 0% of its 67 rows" in result.stderr


def test_a_long_list_of_levels_is_cut_on_the_screen_only(run):
    shops = np.arange(3000) % 30
    table = pd.DataFrame({"shop": [f"shop {n:02}" for n in shops], "y": shops < 12})
    table["size"] = np.random.default_rng(0).random(3000)
    table.to_csv("shops.csv", index=False)
    mine = ("mine", "shops.csv", "-d", "y", "--group", "false", "--bayes", "naive")
    assert "or shop 06 or 5 more" in run(*mine).stdout
    for form in ("csv", "json", "markdown"):
        assert "shop 10 or shop 11" in run(*mine, "--format", form).stdout


def test_subgroups_are_the_librarys(run, penguins_csv):
    arguments = ("subgroups", penguins_csv, "-d", "body_mass_g", "--target", "low", "--top", 3)
    expected = rb.subgroups(penguins_csv, "body_mass_g", target="low", top=3).to_frame()
    printed = pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout), index_col=0)
    assert printed["where"].tolist() == expected["where"].tolist()
    assert "Where body_mass_g is low" in run(*arguments).stdout
    run(*arguments, "-o", "groups.xlsx")
    assert rb.read_table("groups.xlsx")["rows"].tolist() == expected["rows"].tolist()


def test_a_saved_scorecard_scores_as_the_library_does(run, refusal, penguins_csv):
    scale = ("--base-score", 500, "--monotone")
    text = run("scorecard", penguins_csv, "-d", "sex", *scale, "-o", "c.json", "-o", "c.csv").stdout
    assert "At 500, the odds are 50 to 1 against 'sex is female'" in text
    assert "AUC" in text
    card = rb.scorecard(penguins_csv, "sex", base_score=500, monotone=True)
    assert pd.read_csv("c.csv")["points"].tolist() == card.to_frame()["points"].tolist()
    rows = json.loads(run("predict", "c.json", penguins_csv, "--format", "json").stdout)
    assert [row["score"] for row in rows] == card.score(penguins_csv).tolist()
    assert "two classes" in refusal("scorecard", penguins_csv, "-d", "species")
