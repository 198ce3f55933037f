"""A real cluster of two worker processes on loopback."""

import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import roughbayes as rb
from roughbayes.cli import main
from roughbayes.reading.raw import RawTable

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, scheduler_port=0, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def table():
    """Longer than the sample, so that choosing and counting are separate steps."""
    random, n_rows = np.random.default_rng(0), 90_000
    a, b = random.normal(size=(2, n_rows)).round(4)
    hue = random.choice(["red", "green", "blue"], n_rows)
    y = np.where(a * b + (hue == "red") + random.normal(size=n_rows) > 0.5, "yes", "no")
    y[:30] = "odd"
    return pd.DataFrame({"a": a, "b": np.where(a > 2, np.nan, b), "hue": hue, "y": y})


@pytest.fixture
def saved(tmp_path):
    def as_bytes(model):
        model.save(tmp_path / "model.json")
        return (tmp_path / "model.json").read_bytes()

    return as_bytes


@pytest.mark.parametrize(("n_partitions", "alpha"), [(1, None), (7, None), (20, 0.999)])
def test_any_partitioning_gives_the_in_memory_model(client, table, saved, n_partitions, alpha):
    spread = dd.from_pandas(
        table.sample(frac=1, random_state=n_partitions), n_partitions, sort=False
    )
    assert saved(rb.fit(spread, "y", alpha=alpha)) == saved(rb.fit(table, "y", alpha=alpha))


def test_a_check_runs_on_the_cluster(client, table):
    model, later = rb.fit(table[:2000], "y", bayes="naive"), table[2000:].assign(b=table["b"] + 1)
    spread, local = rb.check(model, dd.from_pandas(later, 5)), rb.check(model, later)
    assert spread.columns == local.columns
    assert spread.predictor.figures == pytest.approx(local.predictor.figures)
    assert spread.drift.index[0] == "b"


def test_predictions_stay_on_the_cluster(client, table):
    model, spread = rb.fit(table, "y"), dd.from_pandas(table, 5)
    assert model.predict(spread).compute().tolist() == model.predict(table).tolist()
    np.testing.assert_allclose(model.predict_proba(spread).compute(), model.predict_proba(table))
    np.testing.assert_allclose(
        model.predict_table(spread).probability.compute(), model.predict_table(table).probability
    )


def test_the_command_line_uses_the_scheduler(client, table, saved, tmp_path):
    (tmp_path / "parts").mkdir()
    for number in range(3):
        table[number::3].to_parquet(tmp_path / "parts" / f"{number}.parquet", index=False)
    flags = ["-d", "y", "-o", tmp_path / "cli.json", "--scheduler", client.scheduler.address]
    command = [sys.executable, "-m", "roughbayes", "mine", tmp_path / "parts", *flags]
    with distributed.get_task_stream(client) as stream:
        subprocess.run(command, check=True, capture_output=True)
    assert stream.data
    assert saved(rb.load(tmp_path / "cli.json")) == saved(rb.fit(table, "y"))


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_the_workers_write_the_predictions(client, table, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    rows = table[:900]
    rb.fit(rows, "y", rules="none").save("model.json")
    for number in range(3):
        rows[number::3].to_parquet(f"{number}.parquet", index=False)

    def predict(*flags):
        arguments = ["predict", "model.json", "?.parquet", "-o", name, *flags]
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
        return (pd.read_csv if name.endswith("csv") else pd.read_parquet)(name)

    expected = predict()
    monkeypatch.setattr(RawTable, "chunks", None)  # the client reads no rows
    pd.testing.assert_frame_equal(predict("--scheduler", client.scheduler.address), expected)
    assert sorted(os.listdir()) == ["0.parquet", "1.parquet", "2.parquet", "model.json", name]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_worker_killed_in_mid_run(client, table, saved, tmp_path):
    visits, killed = tmp_path / "visits", tmp_path / "killed"

    def die_in_the_second_pass(partition):
        if len(partition) and partition.index[0] == 0:
            with visits.open("a") as log:
                log.write(".")
            if visits.read_text() == "..":
                killed.touch()
                os.kill(os.getpid(), signal.SIGKILL)
        return partition

    spread = dd.from_pandas(table, 8)
    model = rb.fit(spread.map_partitions(die_in_the_second_pass, meta=spread), "y")
    assert killed.exists()
    assert saved(model) == saved(rb.fit(table, "y"))
