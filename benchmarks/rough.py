"""Time reducts, LEM2 and dominance, the greedy reduct beside scikit-rough's.

scikit-rough needs older libraries, and so an environment of its own:

    python -m venv /tmp/peer
    /tmp/peer/bin/pip install scikit-rough==0.1.3 "scikit-learn==1.5.*" "numpy==1.26.*"
    python benchmarks/rough.py --peer-python /tmp/peer/bin/python

Times are wall seconds, the best of a few runs, so imports and the peer's compiling do not count.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import best_time

import roughbayes as rb

RUNS = 3
PEER = f"""
import json, sys, time
import numpy as np
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as greedy
from skrough.disorder_measures import entropy

cells, times = np.load(sys.argv[1]), []
for _ in range({RUNS}):
    start = time.perf_counter()
    (found,) = greedy(cells[:, :-1], cells[:, -1], entropy, epsilon=0.0, seed=0)
    times.append(time.perf_counter() - start)
print(json.dumps([min(times), len(found.attrs)]))
"""


def nominal_table(n_rows):
    """20 columns of five levels. Four decide, and 5% of the labels are noise."""
    random = np.random.default_rng(0)
    codes = random.integers(5, size=(n_rows, 20))
    labels = np.digitize(codes[:, [2, 7, 11, 19]].sum(axis=1), [7, 10])
    labels = np.where(random.random(n_rows) < 0.05, random.integers(3, size=n_rows), labels)
    return pd.DataFrame(codes).add_prefix("a").assign(y=labels)


def show(job, seconds, detail):
    print(f"{job:56}{seconds:8.3f} s   {detail}", flush=True)


def time_peer(python, table):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cells.npy"
        np.save(path, table.to_numpy())
        return json.loads(subprocess.check_output([python, "-c", PEER, path]))


def reducts(peer_python):
    table = nominal_table(100_000)
    peer = None
    if peer_python:
        peer, size = time_peer(peer_python, table)
        show("scikit-rough's greedy reduct, 100,000 × 20", peer, f"{size} attributes")
    system = rb.ordered_system(table, "y", alpha=1)
    jobs = {
        "from an ordered system": lambda: rb.rough.reduct(system),
        "from the table": lambda: rb.rough.reduct(rb.ordered_system(table, "y", alpha=1)),
    }
    for start, job in jobs.items():
        seconds, found = best_time(job)
        ratio = f", {peer / seconds:.1f} times as fast" if peer else ""
        show(f"Greedy reduct, 100,000 × 20, {start}", seconds, f"{len(found)} attributes{ratio}")
    seconds, found = best_time(lambda: rb.rough.noise_aware_reduct(system))
    show("Noise-aware reduct, 100,000 × 20", seconds, ", ".join(found))


def lem2():
    table = nominal_table(10_000).astype("category")
    seconds, model = best_time(lambda: rb.fit(table, "y", rules="lem2", bayes="naive"))
    show("LEM2, 10,000 × 20, the whole fit", seconds, f"{len(model.rules):,} rules")


def dominance():
    """On raw values, nearly all distinct: the hardest case."""
    random = np.random.default_rng(0)
    values = random.random((50_000, 10))
    grades = np.digitize(values.sum(axis=1) + random.normal(0, 0.4, len(values)), [4.3, 5, 5.7])
    table = pd.DataFrame(values).add_prefix("a").assign(y=grades)
    system = rb.ordered_system(table, "y", alpha=1)
    seconds, unions = best_time(lambda: rb.rough.approximate_unions(system))
    unit = 2**20 if sys.platform == "darwin" else 2**10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit
    detail = f"quality {unions.quality:.3f}, {peak:.0f} MiB at the process's peak"
    show("Dominance approximations, 50,000 × 10", seconds, detail)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", metavar="PATH", help="a Python that has scikit-rough")
    arguments = parser.parse_args()
    dominance()  # first, so that the peak memory is its own
    reducts(arguments.peer_python)
    lem2()
