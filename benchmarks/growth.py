"""Every other job's time, as rows, columns, levels and classes grow.

Times are CPU seconds, the best of three runs; a job of over a second runs once. The command line's
include starting Python.
With --stream ROWS it mines and predicts files larger than memory instead.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from workloads import best_time, half_text, numeric_table

import roughbayes as rb
from roughbayes.estimators import RoughBayesClassifier, RoughBayesRegressor

PROGRAM = [sys.executable, "-m", "roughbayes"]
PART_ROWS = 1_000_000


def with_levels(n_levels):
    """Two more columns of that many levels, each of which tells a little."""
    table = numeric_table(100_000)
    ranks = table[["x0", "x1"]].add(table.y, axis=0).rank(pct=True) * (n_levels - 1)
    return pd.concat([("k" + ranks.astype(int).astype(str)).add_suffix(" code"), table], axis=1)


SHAPES = {
    "100 rows": lambda: numeric_table(100),
    "10,000": lambda: numeric_table(10_000),
    "1,000,000": lambda: numeric_table(1_000_000),
    "10,000 × 500": lambda: numeric_table(10_000, 500),
    "10,000, 26 classes": lambda: numeric_table(10_000, n_classes=26),
    "100,000, 5,000 levels": lambda: with_levels(5000),
}


def cpu_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def write_csv(table, path):
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)


def time_jobs(table, folder):
    table = table.round(5)
    write_csv(table, folder / "t.csv")
    model, system = rb.fit(table, "y"), rb.ordered_system(table, "y")
    model.save(folder / "m.json")
    rows, estimator = table.drop(columns="y"), RoughBayesClassifier()
    two_classes, regressor = table.assign(y=table.y == 0), RoughBayesRegressor()
    some = ["x2", "x3", "x4"]
    is_blank = np.random.default_rng(0).random((len(table), len(some))) < 0.1
    holed = table.assign(**table[some].mask(is_blank))

    def command(*arguments):
        subprocess.run([*PROGRAM, *arguments], cwd=folder, check=True, capture_output=True)

    jobs = {
        "Read CSV": lambda: rb.read_table(folder / "t.csv"),
        "`fit`": lambda: rb.fit(table, "y"),
        "`predict`": lambda: model.predict(rows),
        "`explain`": lambda: model.explain(rows[:1]),
        "`reasons`": lambda: model.reasons(rows, 4),
        "`check`": lambda: rb.check(model, table),
        "`subgroups`": lambda: rb.subgroups(two_classes, "y"),
        "`scorecard`": lambda: rb.scorecard(two_classes, "y"),
        "`fill`, three columns": lambda: rb.fill(holed),
        "`ask`": lambda: rb.ask(table, given={"x2": 0.5}, about=["x3"]),
        "`gaps`": lambda: rb.gaps(table),
        "`unseen`": lambda: model.unseen(table),
        "`evaluate`": lambda: rb.evaluate(table, "y"),
        "Report": lambda: rb.write_report(model, table, folder / "r.html"),
        "Reduct": lambda: rb.rough.reduct(system),
        "Regressor's `fit`": lambda: regressor.fit(rows.drop(columns="x2"), rows.x2),
        "Classifier's `fit`": lambda: estimator.fit(rows, table["y"]),
        "Classifier's `predict`": lambda: estimator.predict(rows),
        "Command `mine`": lambda: command("mine", "t.csv"),
        "Command `predict`": lambda: command("predict", "m.json", "t.csv", "-o", "p.csv"),
    }
    return {name: best_time(job, clock=cpu_time, enough=1)[0] for name, job in jobs.items()}


def stream(n_rows, folder):
    """The same kind of rows again and again, each copy moved a little so that none repeats."""
    base = half_text(numeric_table(PART_ROWS))
    numbers = base.select_dtypes(float).columns
    for kind in ("parquet", "csv"):
        (folder / kind).mkdir()
        for part in range(-(-n_rows // PART_ROWS)):
            noise = np.random.default_rng(part).normal(0, 0.01, (PART_ROWS, len(numbers)))
            table = base.assign(**(base[numbers] + noise).round(3))
            path = folder / kind / f"{part:03}.{kind}"
            write_csv(table, path) if kind == "csv" else table.to_parquet(path)
        size = sum(path.stat().st_size for path in (folder / kind).iterdir()) / 2**30
        for job in (f"mine {kind} -d y -o m.json", f"predict m.json {kind} -o out.{kind}"):
            # A child's peak counts its parent's size at the fork, so a small parent reports it.
            start = time.perf_counter()
            peak = subprocess.check_output(
                [sys.executable, "-c", _PEAK, *PROGRAM, *job.split()], cwd=folder
            )
            seconds = time.perf_counter() - start
            print(
                f"{job} ({size:.1f} GiB): {seconds:.0f} s, {int(peak) / 1024:.0f} MiB", flush=True
            )
        for path in [*(folder / kind).iterdir(), folder / f"out.{kind}"]:
            os.remove(path)


_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--stream", type=int, metavar="ROWS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.stream:
            stream(options.stream, Path(scratch))
        else:
            times = {}
            for shape in options.only:
                times[shape] = time_jobs(SHAPES[shape](), Path(scratch))
                print(shape, "done", file=sys.stderr)
            print(f"| Job | {' | '.join(times)} |\n|{'---|' * (len(times) + 1)}")
            for job, row in pd.DataFrame(times).iterrows():
                cells = ("" if np.isnan(seconds) else f"{seconds:.2g}" for seconds in row)
                print(f"| {job} | {' | '.join(cells)} |")
