"""The seeded tables that the speed benchmarks share, and how they time a job."""

import time

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

_WORDS = np.array(["ash", "birch", "cedar", "elm", "fir", "hazel", "oak", "pine"], object)


def numeric_table(n_rows, n_columns=20, n_classes=3, seed=0):
    values, y = make_classification(
        n_rows, n_columns, n_informative=8, n_classes=n_classes, flip_y=0.05, random_state=seed
    )
    return pd.DataFrame(values).add_prefix("x").assign(y=y)


def half_text(table, seed=0):
    """Every other column as eight words in no useful order, and 5% of all cells blank."""
    random, columns = np.random.default_rng(seed), {}
    for number, name in enumerate(table.columns[:-1]):
        cells = table[name]
        if number % 2:
            cells = pd.Series(random.permutation(_WORDS)[pd.qcut(cells, 8, labels=False)])
        columns[name] = cells.mask(random.random(len(cells)) < 0.05)
    return pd.DataFrame(columns).assign(y=table["y"])


def best_time(job, runs=3, clock=time.perf_counter, enough=10):
    """The least seconds of some runs, and the job's result. A long job runs once."""
    times = []
    while len(times) < runs and sum(times) < enough:
        start = clock()
        result = job()
        times.append(clock() - start)
    return min(times), result
