"""How often `gaps` finds a gap that was cut out of a table, and how often it invents one.

python benchmarks/gaps.py [--tables 20] [--titanic FILE]
"""

import argparse
from collections import Counter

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


def correlated_table(random, n_rows, n_columns):
    """Any two columns have a correlation of about a quarter."""
    values = random.normal(size=(n_rows, n_columns)) + 0.6 * random.normal(size=(n_rows, 1))
    return pd.DataFrame(values.round(2)).add_prefix("x")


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


def is_found(table, names):
    return names in map(set, rb.gaps(table)["attributes"][:3])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--titanic", help="Dawson's table of counts, with a column Freq")
    given = parser.parse_args()
    print(f"Of {given.tables} tables, those with the cut-out gap among the first three; false gaps")
    for n_rows, n_columns in [(3000, 6), (3000, 10), (3000, 20), (6000, 20)]:
        counts = Counter()
        for seed in range(given.tables):
            random = np.random.default_rng(seed)
            table = independent_table(random, n_rows, n_columns)
            counts["false"] += len(rb.gaps(table)) > 0
            counts["independent"] += is_found(*cut_out(random, table))
            table = correlated_table(random, n_rows, n_columns)
            counts["correlated"] += is_found(*cut_out(random, table))
        print(f"{n_rows} × {n_columns:2}: {dict(counts)}", flush=True)
    if given.titanic:
        people = pd.read_csv(given.titanic)
        people = people.loc[people.index.repeat(people["Freq"]), ["Class", "Sex", "Age"]]
        print(rb.gaps(people).to_string())


if __name__ == "__main__":
    main()
