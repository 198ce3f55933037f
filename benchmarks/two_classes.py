"""What the scorecard and subgroup benchmarks share: tables of two classes, folds, and a record.

A peer may need an environment of its own, so each method is run by itself. Its figures are kept
in a CSV file, and printed beside those that are there already.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from sklearn.model_selection import StratifiedKFold
from workloads import half_text, numeric_table


def folds(path):
    """Three (train, test) pairs, or one past 20,000 rows. `y` marks the rarer class."""
    table = pd.read_csv(path, na_values="?")
    decision = table.pop(table.columns[-1])
    if decision.nunique() != 2:
        return
    table = table.assign(y=decision == decision.value_counts().idxmin())[decision.notna()]
    splits = [*StratifiedKFold(3, shuffle=True, random_state=0).split(table, table["y"])]
    for train, test in splits[: 1 if len(table) > 20_000 else 3]:
        yield table.iloc[train].reset_index(drop=True), table.iloc[test].reset_index(drop=True)


def long_table(has_text):
    table = numeric_table(150_000, n_classes=2)
    table = (half_text(table) if has_text else table).assign(y=table["y"] == 1)
    yield table[:100_000], table[100_000:]


def timed(job, *arguments):
    """The job's result, and its CPU seconds."""
    start = time.process_time()
    return job(*arguments), time.process_time() - start


def main(description, methods, measure):
    """`measure(method, train, test)` gives the figures of one fold."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--long",
        nargs="+",
        default=[],
        choices=["numeric", "half-text"],
        help="seeded tables of 100,000 rows and 20 columns",
    )
    parser.add_argument("--method", choices=methods, default=next(iter(methods)))
    parser.add_argument("--keep", type=Path, metavar="CSV", help="add the figures to this file")
    options = parser.parse_args()
    paths = [path for folder in options.folders for path in sorted(folder.glob("*.csv"))]
    cases = [(path.stem, folds(path)) for path in paths]
    cases += [(f"100,000 rows, {kind}", long_table(kind == "half-text")) for kind in options.long]
    if not cases:
        parser.error("name a folder that has tables, or give --long")
    method, records = methods[options.method], []
    for name, pairs in cases:
        for train, test in pairs:
            if not records:
                measure(method, train[:300], test[:300])  # imports and compiling are not timed
            records.append({"table": name, "method": options.method} | measure(method, train, test))
    figures = pd.DataFrame(records).groupby(["table", "method"]).mean()
    if options.keep:
        if options.keep.exists():
            figures = figures.combine_first(pd.read_csv(options.keep, index_col=[0, 1]))
        figures.to_csv(options.keep)
    figures = figures.unstack().loc[sorted({record["table"] for record in records})]
    figures.loc["mean"] = figures.mean()
    print(figures.round(4).to_string())
