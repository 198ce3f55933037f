from itertools import product

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb

PEOPLE = [" ".join(name) for name in product(["Ann", "Bo", "Cy", "Di"], ["Ek", "Fox", "Gil", "Ho"])]


def table(name, cells):
    rows = np.arange(len(cells))
    return pd.DataFrame({name: cells, "z": rows % 3 / 2, "y": np.where(rows % 2, "a", "b")})


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer_id", [f"C{i}" for i in range(30)] * 40),
        ("CustomerID", list(range(7000, 7300, 3)) * 4),
        ("order_id", list(range(7000, 7300, 3)) * 4),
        ("from", [f"u{i}@example.org" for i in range(5)] * 50),
        ("Kunde", [f"{name}{end}" for name in PEOPLE for end in "aeo"] * 4),
        ("patient", PEOPLE * 40),
        ("customer_id", np.arange(60_000).repeat(2)),
        ("MRN", [f"M{i}" for i in range(80)] * 6),
        ("ref", [f"k{i}" for i in range(300)] * 6),
    ],
)
def test_identifiers_that_repeat_are_set_aside_unless_kept(schema_of, name, cells):
    schema = schema_of(table(name, cells))
    assert (list(schema.set_aside), schema.id) == ([name], None)
    kind = "nominal" if isinstance(cells[0], str) else "numeric"
    assert not schema_of(table(name, cells), columns={name: {"kind": kind}}).set_aside


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("store_id", [f"S{i}" for i in range(200)] * 30),
        ("product_id", [f"P{i}" for i in range(150)] * 6),
        ("job_title", PEOPLE * 4),
        ("minutes_on_phone", list(range(90)) * 4),
        ("phone", ["yes", "no", "no"] * 5),
        ("state", [f"s{i}" for i in range(50)] * 4),
        ("week no", list(range(1, 53)) * 3),
        ("season", range(1950, 2020)),
        ("year", range(1201, 1260)),
        ("day", [int(f"{day:%Y%m%d}") for day in pd.date_range("2024-01-01", periods=400)]),
        ("at", range(1_700_000_000, 1_700_006_000, 60)),
        ("income", np.random.default_rng(0).choice(90_000, 100, replace=False)),
        ("age", np.random.default_rng(0).integers(18, 90, 30)),
        ("Alter", range(20, 40)),
        ("cm", np.random.default_rng(0).choice(np.arange(150, 195), 30, replace=False)),
    ],
)
def test_what_describes_a_row_is_kept(schema_of, name, cells):
    assert not schema_of(table(name, cells)).set_aside


@pytest.mark.parametrize("start", [101, 1001, 52_317, 1_234_567_001])
def test_a_run_of_numbers_may_start_anywhere(schema_of, start):
    assert list(schema_of(table("Ticket", range(start, start + 60))).set_aside) == ["Ticket"]


@pytest.mark.parametrize("name", ["X", "obs", "...1", "Nr. crt."])
@pytest.mark.parametrize(
    ("n_rows", "steps"), [(25, [10]), (60, [1, 1, 2, 5]), (9000, [1, 40, 300])]
)
def test_a_counter_is_set_aside_whatever_its_name_gaps_or_step(schema_of, name, n_rows, steps):
    counter = np.random.default_rng(0).choice(steps, n_rows).cumsum()
    frame = table(name, counter).sample(frac=1, random_state=0)
    assert list(schema_of(frame).set_aside) == [name]
    assert not schema_of(frame.drop(columns="z")).set_aside


def test_the_model_forgets_rare_levels_and_stray_text(tmp_path):
    towns = (
        [f"town {i}" for i in range(10)] * 30 + [f"Secret {i}" for i in range(60)] + ["SECRET 1"]
    )
    frame = (
        table("town", towns)
        .astype({"z": str})
        .assign(kg=[*(str(n / 2) for n in range(360)), "secret"])
    )
    rb.fit(frame, "y", group=False, columns={"town": {"kind": "nominal"}}).save(
        tmp_path / "model.json"
    )
    model = rb.load(tmp_path / "model.json")
    assert "secret" not in ((tmp_path / "model.json").read_text() + model.to_sql()).lower()
    assert "'town' (17% of the rows)" in " ".join(model.notices)
    rare, new = (model.explain({"town": town}) for town in ("Secret 3", "never seen"))
    assert str(rare) == str(new)
    assert "town is (rare levels)" in str(new)
    assert "town is a rare or new level" in str(new)


def test_hundreds_of_common_levels_are_all_kept():
    stores = np.arange(600).repeat(20)
    frame = pd.DataFrame({"store": [f"S{n}" for n in stores], "y": stores * 7919 % 11 < 5})
    assert (rb.fit(frame, "y").predict(frame) == frame["y"]).all()
