"""FuzzyRoughClassifier and fuzzy_reduct beside fuzzy-rough-learn's FRNN and FRFS.

    python -m venv peer && peer/bin/pip install fuzzy-rough-learn
    python benchmarks/fuzzy.py --peer-python peer/bin/python --tables FOLDER

FOLDER holds CSV files whose last column is the class. Those with only numbers and no blank are
used: five stratified folds of up to 2,000 rows of each, drawn by lot. Times are CPU seconds.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from processes import peak_mebibytes, run_peer
from sklearn.model_selection import StratifiedKFold
from workloads import best_time, numeric_table

import roughbayes as rb
from roughbayes.estimators import FuzzyRoughClassifier

MOST_ROWS = 2000
FRNN = """
from frlearn.classifiers import FRNN
result = []
for X, y, new in given:
    start = time.process_time()
    model = FRNN()(X, y)
    predicted = model.classes[model(new).argmax(axis=1)]
    result.append([time.process_time() - start, predicted.tolist()])
"""
FRFS = """
from frlearn.feature_preprocessors import FRFS
start = time.process_time()
chosen = FRFS()(*given).selection
result = [time.process_time() - start, int(chosen.sum())]
"""


def numeric_tables(folders):
    for path in sorted(path for folder in folders for path in Path(folder).glob("*.csv")):
        table = pd.read_csv(path, na_values="?", low_memory=False)
        X = table.iloc[:, :-1]
        if all(dtype.kind in "if" for dtype in X.dtypes) and X.notna().all(axis=None):
            rows = np.sort(np.random.default_rng(0).permutation(len(X))[:MOST_ROWS])
            yield path.stem, X.to_numpy(float)[rows], pd.factorize(table.iloc[rows, -1])[0]


def accuracy(python, folders):
    names, jobs, answers = [], [], []
    for name, X, y in numeric_tables(folders):
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
            names.append(name)
            jobs.append((X[train], y[train], X[test]))
            answers.append(y[test])
    FuzzyRoughClassifier().fit(*jobs[0][:2])  # so that no import is timed
    records = []
    for (X, y, new), truth, peer in zip(jobs, answers, run_peer(python, FRNN, jobs), strict=True):
        start = time.process_time()
        ours = FuzzyRoughClassifier().fit(X, y).predict(new)
        seconds = time.process_time() - start
        records.append(
            [100 * (ours == truth).mean(), 100 * (peer[1] == truth).mean(), seconds, peer[0]]
        )
    frame = pd.DataFrame(records, names, ["ours %", "FRNN %", "ours s", "FRNN s"])
    frame = frame.groupby(level=0).mean()
    frame.loc["mean"] = frame.mean()
    print(frame.assign(ratio=frame["FRNN s"] / frame["ours s"]).round(3).to_string())


def at_scale():
    table = numeric_table(60_000)
    train, new = table[:50_000], table[50_000:].drop(columns="y")
    jobs = {
        "fuzzy_reduct, 50,000 × 20": lambda: rb.rough.fuzzy_reduct(train, "y"),
        "Fit on 50,000 × 20, and predict 10,000": lambda: (
            FuzzyRoughClassifier().fit(train.drop(columns="y"), train["y"]).predict(new)
        ),
    }
    for name, job in jobs.items():
        seconds, _ = best_time(job, 1, time.process_time)
        print(f"{name}: {seconds:.1f} s, {peak_mebibytes():.0f} MiB at the process's peak")


def reduct(python):
    for n_rows in (100, 500):
        table = numeric_table(n_rows)
        peer, size = run_peer(python, FRFS, (table.to_numpy()[:, :-1], table["y"].to_numpy()))
        seconds, found = best_time(lambda t=table: rb.rough.fuzzy_reduct(t), 3, time.process_time)
        print(
            f"fuzzy_reduct, {n_rows} × 20: {seconds:.3f} s, {len(found)} attributes; "
            f"FRFS {peer:.3f} s, {size} attributes; {peer / seconds:.1f} times as fast"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", metavar="PATH", help="one that has fuzzy-rough-learn")
    parser.add_argument("--tables", metavar="FOLDER", nargs="*", default=[])
    arguments = parser.parse_args()
    at_scale()  # first, so that the peak memory is its own
    if arguments.peer_python:
        reduct(arguments.peer_python)
    if arguments.peer_python and arguments.tables:
        accuracy(arguments.peer_python, arguments.tables)
