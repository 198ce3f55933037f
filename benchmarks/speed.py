"""Our time beside each peer's, in one run and with the same cores for both.

Needs the `bench` extra. Times are wall seconds, the best of three runs; a long job runs once.
"""

import argparse
import subprocess
import sys
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, OrdinalEncoder
from workloads import best_time, half_text, numeric_table

import roughbayes as rb
from roughbayes.estimators import RoughBayesClassifier

ROOT = Path(__file__).parent.parent
NAIVE = {"bayes": "naive", "rules": "none"}
HELD_OUT = 100_000


def show(job, ours, peer, theirs, note=""):
    cells = [job, f"{ours:.3g}", peer, f"{theirs:.3g}", f"{theirs / ours:.1f}×", note]
    print(f"| {' | '.join(cells)} |", flush=True)


def split(table):
    train, test = table[:-HELD_OUT], table[-HELD_OUT:]
    return train, train.drop(columns="y"), test.drop(columns="y"), test["y"].to_numpy()


def binned_bayes(rows):
    bins = KBinsDiscretizer(encode="ordinal", random_state=0)
    if not rows.isna().any(axis=None):
        return make_pipeline(bins, CategoricalNB())
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), bins), make_column_selector(dtype_include="number")),
        remainder=OrdinalEncoder(encoded_missing_value=8),
    )
    return make_pipeline(columns, CategoricalNB())


def naive(name, table):
    train, rows, _, _ = split(table)
    ours, model = best_time(lambda: rb.fit(train, "y", **NAIVE))
    theirs, peer = best_time(lambda: binned_bayes(rows).fit(rows, train["y"]))
    show(f"Naive fit, {name}", ours, "KBins + CategoricalNB", theirs)
    ours, theirs = (best_time(lambda m=m: m.predict(rows))[0] for m in (model, peer))
    show(f"Naive predict, {name}", ours, "KBins + CategoricalNB", theirs)

    row = rows[:1]
    models = {"default": rb.fit(train, "y"), "estimator": RoughBayesClassifier().fit(rows, train.y)}
    theirs = best_time(lambda: [peer.predict(row) for _ in range(200)])[0] / 200
    for kind, model in models.items():
        ours = best_time(lambda m=model: [m.predict(row) for _ in range(200)])[0] / 200
        show(f"One row, {kind}, {name}", ours, "KBins + CategoricalNB", theirs)


def default(name, table):
    from lightgbm import LGBMClassifier

    train, rows, test, truth = split(table)
    # LightGBM needs its text as categories, and is not charged for making them.
    kinds = dict.fromkeys(rows.select_dtypes(exclude="number"), "category")
    their_rows, their_test = rows.astype(kinds), test.astype(kinds)
    ours, model = best_time(lambda: rb.fit(train, "y"))
    theirs, peer = best_time(lambda: LGBMClassifier(verbose=-1).fit(their_rows, train["y"]))
    accuracies = np.mean(model.predict(test) == truth), peer.score(their_test, truth)
    note = "accuracy {:.1%} against {:.1%}".format(*accuracies)
    show(f"Default fit, {name}", ours, "LightGBM", theirs, note)
    ours = best_time(lambda: model.predict(rows))[0]
    theirs = best_time(lambda: peer.predict(their_rows))[0]
    show(f"Default predict, {name}", ours, "LightGBM", theirs)


def rules(name, table):
    from imodels import FIGSClassifier
    from wittgenstein import RIPPER

    train, rows, test, truth = split(table[-100_000 - HELD_OUT :])
    ours, model = best_time(lambda: rb.fit(train, "y", bayes="naive"))
    accuracy = np.mean(model.rules.predict(test) == truth)
    numbers = make_pipeline(
        make_column_transformer(
            ("passthrough", make_column_selector(dtype_include="number")),
            remainder=OrdinalEncoder(),
        ),
        SimpleImputer(),
    ).fit(rows)
    coded = numbers.transform(rows)
    theirs, peer = best_time(lambda: FIGSClassifier().fit(coded, train["y"].to_numpy()), runs=1)
    their_accuracy = np.mean(peer.predict(numbers.transform(test)) == truth)
    note = f"accuracy {accuracy:.1%} ({len(model.rules)} rules) against {their_accuracy:.1%}"
    show(f"Rules on 100,000 rows, {name}", ours, "FIGS", theirs, note)
    whole, _ = best_time(lambda: rb.fit(train, "y"))
    show(f"The same with the default predictor, {name}", whole, "FIGS", theirs)
    # RIPPER would take many minutes, so this only shows that FIGS is the faster of the two.
    some = (coded[:10_000], train["y"].to_numpy()[:10_000] == 0)
    theirs, _ = best_time(lambda: RIPPER(random_state=0).fit(*some, pos_class=True), runs=1)
    show(f"Rules on 100,000 rows, {name}", ours, "RIPPER", theirs, "its time is for 10,000 rows")


def memory(name, table):
    train = split(table)[0]
    size = train.memory_usage(deep=True).sum()
    tracemalloc.start()
    rb.fit(train, "y")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    note = f"{peak / size:.2f} times the table's {size / 2**20:.0f} MiB"
    print(f"| Fit's memory, {name} | | | | | {note} |")


def start_up():
    def whole_process(*command):
        return best_time(lambda: subprocess.run(command, check=True, capture_output=True), 9)[0]

    study = [ROOT / "examples/cosmetics.csv", "--spec", ROOT / "rules/cosmetics.toml"]
    pandas = whole_process(sys.executable, "-c", "import pandas")
    for job, arguments in {"`mine` on the study": ["mine", *study], "`--help`": ["--help"]}.items():
        ours = whole_process(sys.executable, "-m", "roughbayes", *arguments)
        show(job, ours, "`import pandas`", pandas, f"{ours / pandas:.2f} times its time")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (naive, default, rules, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=[*jobs, "start-up"])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Job | Ours, s | Peer | Theirs, s | Ratio | |\n|---|---|---|---|---|---|")
    if "start-up" in (options.only or ["start-up"]):
        start_up()
    numbers = numeric_table(options.rows + HELD_OUT, seed=options.seed)
    tables = {"numbers": numbers, "half text": half_text(numbers)}
    for job_name, job in jobs.items():
        for table_name, table in tables.items() if job_name in (options.only or jobs) else ():
            job(table_name, table)
