"""How often `gaps` finds a gap that was cut out of a table, and how often it invents one.

python benchmarks/gaps.py [--tables 20] [--titanic FILE]
"""

import argparse
import time

import numpy as np
import pandas as pd

import roughbayes as rb


def independent_table(random, n_rows, n_columns):
    """Columns of five sorts, in turn."""
    makers = [
        lambda: random.normal(50, 10, n_rows).round(1),
        lambda: random.choice(list("abcd"), n_rows, p=[0.35, 0.3, 0.2, 0.15]),
        lambda: random.lognormal(8, 0.8, n_rows).round(),
        lambda: random.integers(18, 80, n_rows),
        lambda: random.choice(["yes", "no"], n_rows, p=[0.4, 0.6]),
    ]
    return pd.DataFrame({f"x{at}": makers[at % 5]() for at in range(n_columns)})


def cut_out(random, table):
    """Drop the rows that meet three conditions, each of which holds for 25 to 40% of the rows."""
    names = random.choice(table.columns, 3, replace=False)
    inside = np.ones(len(table), bool)
    for name in names:
        cells = table[name]
        if cells.dtype.kind in "if":
            share = random.uniform(0.25, 0.4)
            start = random.choice([0, 1 - share, random.uniform(0, 1 - share)])
            inside &= cells.between(*cells.quantile([start, start + share])).to_numpy()
        else:
            inside &= cells.isin(["yes", random.choice(["a", "b"])]).to_numpy()
    return table[~inside], set(names)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--titanic", help="Dawson's table of counts, with a column Freq")
    given = parser.parse_args()
    print("rows  columns  planted gap in the first three  a gap in independent columns  CPU s")
    for n_rows, n_columns in [(3000, 6), (3000, 10), (3000, 20), (6000, 20)]:
        found = invented = 0
        start = time.process_time()
        for seed in range(given.tables):
            random = np.random.default_rng(seed)
            table = independent_table(random, n_rows, n_columns)
            invented += len(rb.gaps(table)) > 0
            holed, names = cut_out(random, table)
            found += names in map(set, rb.gaps(holed)["attributes"][:3])
        seconds = (time.process_time() - start) / given.tables / 2
        print(f"{n_rows}  {n_columns:7}  {found:27}/{given.tables}", end="")
        print(f"  {invented:25}/{given.tables}  {seconds:5.2f}")
    if given.titanic:
        people = pd.read_csv(given.titanic)
        people = people.loc[people.index.repeat(people["Freq"]), ["Class", "Sex", "Age"]]
        print(rb.gaps(people).to_string())


if __name__ == "__main__":
    main()
