"""The time of `fill`, `ask` and `gaps` beside that of a fit on the same table.

python benchmarks/missing_speed.py ROWS
"""

import argparse
import resource
import time

import numpy as np
import pandas as pd

import roughbayes as rb

N_COLUMNS = 20
HIDDEN = 0.15


def made_up(n_rows):
    """Columns that share five hidden causes, and three classes that follow two of the columns."""
    random = np.random.default_rng(0)
    values = random.normal(size=(n_rows, 5)) @ random.normal(size=(5, N_COLUMNS))
    values += random.normal(size=values.shape)
    table = pd.DataFrame(values.round(3)).add_prefix("x")
    score = table["x0"] * table["x1"] + table["x2"] + random.normal(size=n_rows)
    return table, np.digitize(score, [-1, 2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    table, classes = made_up(parser.parse_args().rows)
    holed = table.mask(np.random.default_rng(1).random(table.shape, np.float32) < HIDDEN)
    rb.fill(holed[:100], only="x0")  # so that nothing below pays for the imports
    jobs = {
        "fit": lambda: rb.fit(table.assign(y=classes), "y"),
        "gaps": lambda: rb.gaps(table),
        "gaps, with a decision": lambda: rb.gaps(table.assign(y=classes), "y"),
        "ask, 17 columns from 3": lambda: rb.ask(table, {"x0": 1, "x1": 0, "x2": -1}),
        "fill": lambda: rb.fill(holed).cells,
    }
    seconds = {}
    for name, job in jobs.items():
        start = time.process_time()
        job()
        seconds[name] = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{name:24}{seconds[name]:7.2f} CPU s {seconds[name] / seconds['fit']:5.1f} fits, "
            f"peak so far {peak:.2f} GiB",
            flush=True,
        )


if __name__ == "__main__":
    main()
