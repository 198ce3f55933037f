"""Time `read_table` on one simulated table in each format.

    python benchmarks/reading.py [--rows N] [--folder DIR] [FORMAT ...]

To compare two versions, run it under each with the same folder: the files are written once.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import roughbayes as rb

SLOW_SHARE = {"xlsx": 20, "arff": 5, "json": 5, "lines.csv": 5}
"""These files get so many times fewer rows."""


def simulated(n_rows):
    random = np.random.default_rng(0)
    numbers = {f"x{n}": random.normal(50, 20, n_rows).round(2) for n in range(5)}
    counts = {f"n{n}": random.integers(0, 1000, n_rows) for n in range(2)}
    levels = {f"c{n}": random.choice(["north", "south", "east", "west"], n_rows) for n in range(3)}
    return pd.DataFrame(numbers | counts | levels)


def as_money(table):
    prices = table.select_dtypes(float) * 100 + np.random.default_rng(0).random((len(table), 1))
    return table.assign(**prices.map("${:,.2f}".format))


def write_arff(table, path):
    kinds = (
        "real" if cells.dtype.kind in "if" else "{north,south,east,west}"
        for _, cells in table.items()
    )
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(table, kinds, strict=True))
    path.write_text(f"@relation t\n{header}@data\n{table.to_csv(index=False, header=False)}")


csv = partial(pd.DataFrame.to_csv, index=False)
WRITERS = {
    "csv": csv,
    "csv.gz": partial(csv, compression={"method": "gzip", "compresslevel": 1}),
    "utf16.csv": partial(csv, encoding="utf-16"),
    "lines.csv": lambda table, path: csv(table.replace("west", "far\nwest"), path),
    "money.csv": lambda table, path: csv(as_money(table), path),
    "parquet": pd.DataFrame.to_parquet,
    "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
    "json": partial(pd.DataFrame.to_json, orient="records"),
    "xlsx": partial(pd.DataFrame.to_excel, index=False),
    "arff": write_arff,
}


def timed(path):
    """The least of three runs, in seconds on the clock and of CPU."""
    runs = []
    for _ in range(3):
        clock, cpu = time.perf_counter(), time.process_time()
        rb.read_table(path)
        runs.append((time.perf_counter() - clock, time.process_time() - cpu))
    return np.min(runs, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(WRITERS))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(f"{'format':10} {'rows':>10} {'seconds':>8} {'of CPU':>8}")
        for form in given.formats:
            n_rows = given.rows // SLOW_SHARE.get(form, 1)
            path = (given.folder or Path(scratch)) / f"{n_rows}.{form}"
            if not path.exists():
                WRITERS[form](simulated(n_rows), path)
            clock, cpu = timed(path)
            print(f"{form:10} {n_rows:10,} {clock:8.2f} {cpu:8.2f}", flush=True)


if __name__ == "__main__":
    main()
