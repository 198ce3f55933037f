"""The library, the command line and SQL give the same answers, from one model file."""

import io
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import roughbayes as rb


@pytest.mark.parametrize(
    "flags",
    [
        ["-d", "sex", "--miss-cost", "male=4"],
        ["-d", "species", "--target", "Chinstrap", "--threshold", "0.05"],
        ["-d", "body_mass_g"],
    ],
    ids=" ".join,
)
def test_one_model_answers_alike_everywhere(run, penguins_csv, penguins, flags):
    run("mine", penguins_csv, *flags, "-o", "model.json")
    model = rb.load("model.json")
    assert model.policy.is_plain == model.scheme.is_number
    expected = model.predict_table(penguins).drop(columns="note").join(model.reasons(penguins, 1))

    printed = run("predict", "model.json", penguins_csv, "--reasons", 1).stdout
    with closing(sqlite3.connect(":memory:")) as database:
        penguins.to_sql("data", database, index=False)
        queried = pd.read_sql(run("export", "model.json", "--reasons", 1).stdout, database)
    is_whole = penguins.notna().all(axis=1)  # unknown attributes may tie as reasons
    for found in (pd.read_csv(io.StringIO(printed)), queried):
        pd.testing.assert_frame_equal(
            found[list(expected)][is_whole], expected[is_whole], rtol=1e-8
        )


def test_a_cost_needs_its_class(refusal, penguins_csv):
    assert "CLASS=COST" in refusal("mine", penguins_csv, "--miss-cost", "5", status=2)
