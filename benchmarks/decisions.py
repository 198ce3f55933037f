"""From a prediction to a decision: what misses cost, and how long reasons and flips take.

With folders: the held-out cost for each row on their tables of two classes, if missing the rarer
class costs 5 and a false alarm 1. LightGBM is given the costs as a cut-off, and as class weights.
With none: the times of reasons and flips on the seeded tables, in CPU seconds.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from two_classes import folds
from workloads import best_time, half_text, numeric_table

import roughbayes as rb

MISS_COST = 5
PEER_ROWS = 5000  # its time is in proportion to the rows, and is scaled up
FLIPPED_ROWS = 100


def with_categories(train, test):
    kinds = train.select_dtypes(exclude=["number", "bool"]).astype("category").dtypes
    for table in (train, test):
        rows = table.drop(columns="y").copy()
        for name, kind in kinds.items():
            rows[name] = rows[name].where(rows[name].isin(kind.categories)).astype(kind)
        yield rows.set_axis(range(rows.shape[1]), axis=1)


def costs_of(train, test):
    theirs, their_test = with_categories(train, test)
    plain = LGBMClassifier(verbose=-1, n_jobs=1).fit(theirs, train.y)
    weighted = LGBMClassifier(verbose=-1, n_jobs=1, scale_pos_weight=MISS_COST).fit(theirs, train.y)
    flagged = {
        "roughbayes": rb.fit(train, "y", miss_cost={True: MISS_COST}, rules="none").predict(test),
        "LightGBM, cut-off": plain.predict_proba(their_test)[:, 1] >= 1 / (1 + MISS_COST),
        "LightGBM, weights": weighted.predict(their_test),
    }
    at_stake = np.where(test.y, MISS_COST, 1)
    return {name: np.mean(at_stake * (own != test.y)) for name, own in flagged.items()}


def costs(folders):
    records = [
        {"table": path.stem} | costs_of(train, test)
        for folder in folders
        for path in sorted(folder.glob("*.csv"))
        for train, test in folds(path)
    ]
    figures = pd.DataFrame(records).groupby("table").mean()
    at_or_below = figures.ge(figures["roughbayes"], axis=0).sum().iloc[1:]
    figures.loc["mean"] = figures.mean()
    print(figures.round(3).to_string())
    print(f"Tables of {len(figures) - 1} on which ours is no higher: {at_or_below.to_dict()}")


def seconds(job, runs=4):
    return best_time(job, runs, time.process_time)[0]


def times(table):
    train, rows = table[:100_000], table.drop(columns="y")
    model, (theirs, their_rows) = rb.fit(train, "y"), with_categories(train, table[:PEER_ROWS])
    peer = LGBMClassifier(verbose=-1, n_jobs=1).fit(theirs, train.y)
    predict, reasons = seconds(lambda: model.predict(rows)), seconds(lambda: model.reasons(rows, 4))
    contributions = seconds(lambda: peer.predict(their_rows, pred_contrib=True), 1)
    records = rows[:FLIPPED_ROWS].to_dict("records")
    single = seconds(lambda: [model.predict(row) for row in records])
    flips, found = best_time(lambda: [model.flip(row) for row in records], 2, time.process_time)
    return {
        "predict, s": predict,
        "four reasons, s": reasons,
        "times predict's": reasons / predict,
        "speed beside pred_contrib": contributions * len(rows) / len(their_rows) / reasons,
        "one flip, ms": 1000 * flips / len(records),
        "in single predictions": flips / single,
        "share with a flip": np.mean(list(map(bool, found))),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--classes", type=int, default=3)
    options = parser.parse_args()
    if options.folders:
        costs(options.folders)
    else:
        numbers = numeric_table(options.rows, n_classes=options.classes)
        figures = {"numbers": times(numbers), "half text": times(half_text(numbers))}
        print(pd.DataFrame(figures).round(2).to_string())
