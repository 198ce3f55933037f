"""The time and peak memory of the `predict` command, alone and with a cluster on this machine.

    python benchmarks/predict_command.py [--rows N]

With a cluster, the CPU time and memory are the client's alone.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

import numpy as np
from distributed import LocalCluster
from reading import simulated

import roughbayes as rb

PART_ROWS = 250_000


def write_inputs(n_rows):
    part = simulated(PART_ROWS)
    rows = part[:5000]
    risk = (rows["x0"] - rows["x1"]) / 20 + np.random.default_rng(0).normal(size=len(rows))
    rb.fit(rows.assign(y=np.where(risk > 1.5, "bad", "good"))).save("model.json")
    os.mkdir("rows")
    part.to_parquet("rows/0.parquet")
    for number in range(1, n_rows // PART_ROWS):
        os.link("rows/0.parquet", f"rows/{number}.parquet")


def measure(flags, *more):
    command = [sys.executable, "-m", "roughbayes", "predict", "model.json", "rows"]
    # A small parent starts it, since a child's peak memory begins at that of its parent.
    wrapper = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "use = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(f'{use.ru_utime + use.ru_stime:8.1f} {use.ru_maxrss // 1024:8}')"
    )
    start = time.perf_counter()
    words = [sys.executable, "-c", wrapper, *command, *flags.split(), *more]
    figures = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    print(f"{flags:42} {time.perf_counter() - start:8.1f} {figures}", end="", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=4_000_000)
    n_rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_inputs(n_rows)
        print(f"{'flags':42} {'seconds':>8} {'of CPU':>8} {'MiB':>8}")
        measure("-o all.parquet")
        measure("-o top.parquet --top 10% --reasons 4")
        options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
        with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
            measure("-o joined.parquet --scheduler", cluster.scheduler_address)
            measure("-o parts/ --scheduler", cluster.scheduler_address)


if __name__ == "__main__":
    main()
