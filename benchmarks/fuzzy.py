"""FuzzyRoughClassifier and fuzzy_reduct beside fuzzy-rough-learn's FRNN and FRFS.

    python -m venv peer && peer/bin/pip install fuzzy-rough-learn
    python benchmarks/fuzzy.py --peer-python peer/bin/python --tables FOLDER

FOLDER holds CSV files whose last column is the class. Those with only numbers and no blank are
used: five stratified folds, or the first alone past 5,000 rows. Times are CPU seconds.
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
            yield path.stem, X.to_numpy(float), pd.factorize(table.iloc[:, -1])[0]


def classify(python, X, y):
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    folds = folds[:1] if len(y) > 5000 else folds
    jobs = [(X[train], y[train], X[test]) for train, test in folds]
    truth = np.concatenate([y[test] for _, test in folds])
    start = time.process_time()
    ours = [FuzzyRoughClassifier().fit(rows, labels).predict(new) for rows, labels, new in jobs]
    seconds = time.process_time() - start
    peer_seconds, theirs = zip(*run_peer(python, FRNN, jobs), strict=True)
    right = [100 * (np.concatenate(answers) == truth).mean() for answers in (ours, theirs)]
    return len(y), X.shape[1], *right, seconds, sum(peer_seconds) / seconds


def accuracy(python, folders):
    FuzzyRoughClassifier().fit(np.eye(4), [0, 1, 0, 1])  # so that no import is timed
    results = {name: classify(python, X, y) for name, X, y in numeric_tables(folders)}
    columns = ["rows", "columns", "ours %", "FRNN %", "seconds", "times as fast"]
    frame = pd.DataFrame.from_dict(results, orient="index", columns=columns)
    print(frame.round(2).to_string())
    print(frame[["ours %", "FRNN %"]].mean().round(2).to_string())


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
