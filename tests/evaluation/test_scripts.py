import runpy
import sys

import pytest


@pytest.fixture
def benchmark_script(root):
    return runpy.run_path(str(root / "benchmarks" / "accuracy.py"))


def test_the_benchmark_hides_cells_from_both_predictors(benchmark_script, penguins, tmp_path):
    table = tmp_path / "penguins.csv"
    penguins[["island", "bill_length_mm", "bill_depth_mm", "species"]].to_csv(table, index=False)
    records = benchmark_script["measure"](benchmark_script["with_hidden_cells"], table)
    accuracy = records.set_index("method").accuracy
    for name in ("predictor", "naive Bayes"):
        assert accuracy[f"30% hidden: {name}"] > accuracy[f"80% hidden: {name}"] + 0.1
        assert accuracy[f"two columns: {name}"] > 0.75


def test_the_small_sample_example_runs(root, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["small_samples.py", "--draws", "1"])
    runpy.run_path(str(root / "examples" / "small_samples.py"), run_name="__main__")
    name, *accuracies = capsys.readouterr().out.splitlines()[2].split()
    assert name == "penguins"
    assert len(accuracies) == 7
    assert min(map(float, accuracies)) > 60
