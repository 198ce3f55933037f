"""Time reducts, LEM2, MLEM2 and dominance, the greedy reduct beside scikit-rough's.

scikit-rough needs older libraries, and so an environment of its own:

    python -m venv peer
    peer/bin/pip install scikit-rough==0.1.3 "scikit-learn==1.5.*" "numpy==1.26.*"
    python benchmarks/rough.py --peer-python peer/bin/python

Times are CPU seconds, the best of a few runs, so imports and the peer's compiling do not count.
"""

import argparse
import time

import numpy as np
import pandas as pd
from processes import peak_mebibytes, run_peer
from sklearn.datasets import load_wine
from sklearn.model_selection import StratifiedKFold, cross_val_score
from workloads import best_time, numeric_table

import roughbayes as rb
from roughbayes.estimators import RuleClassifier

GREEDY = """
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic as greedy
from skrough.disorder_measures import entropy
cells, times = np.array(given), []
for _ in range(3):
    start = time.process_time()
    (found,) = greedy(cells[:, :-1], cells[:, -1], entropy, epsilon=0.0, seed=0)
    times.append(time.process_time() - start)
result = [min(times), len(found.attrs)]
"""


def nominal_table(n_rows):
    """20 columns of five levels. Four decide, and 5% of the labels are noise."""
    random = np.random.default_rng(0)
    codes = random.integers(5, size=(n_rows, 20))
    labels = np.digitize(codes[:, [2, 7, 11, 19]].sum(axis=1), [7, 10])
    labels = np.where(random.random(n_rows) < 0.05, random.integers(3, size=n_rows), labels)
    return pd.DataFrame(codes).add_prefix("a").assign(y=labels)


def show(name, job, describe, runs=3):
    seconds, result = best_time(job, runs, time.process_time)
    print(f"{name:60}{seconds:8.3f} s   {describe(result)}", flush=True)
    return seconds


def attributes(names):
    return f"{len(names)} attributes"


def rules(model):
    return f"{len(model.rules):,} rules"


def reducts(peer_python):
    table = nominal_table(100_000)
    system = rb.ordered_system(table, "y", alpha=1)
    seconds = show("Greedy reduct, 100,000 × 20", lambda: rb.rough.reduct(system), attributes)
    if peer_python:
        peer, size = run_peer(peer_python, GREEDY, table.to_numpy().tolist())
        print(
            f"  scikit-rough: {peer:.3f} s, {size} attributes; {peer / seconds:.1f} times as long"
        )
    show("  making the ordered system", lambda: rb.ordered_system(table, "y", alpha=1), len)
    show(
        "Noise-aware reduct, 100,000 × 20", lambda: rb.rough.noise_aware_reduct(system), attributes
    )

    is_blank = np.random.default_rng(1).random(table.shape) < 0.1
    holed = rb.ordered_system(table.mask(is_blank).assign(y=table["y"]), "y", alpha=1)
    name = "100,000 × 20, a tenth blank"
    show(f"Dependency, {name}", lambda: rb.rough.approximate(holed).dependency, "{:.4f}".format)
    show(f"Greedy reduct, {name}", lambda: rb.rough.reduct(holed), attributes, 1)


def covering_rules():
    levels, numbers = nominal_table(10_000).astype("category"), numeric_table(10_000)
    for method, table in (("lem2", levels), ("mlem2", numbers)):
        name = f"{method.upper()}, 10,000 × 20, the whole fit"
        show(name, lambda m=method, t=table: rb.fit(t, "y", rules=m, bayes="naive"), rules, 1)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for learner in (RuleClassifier(rules="mlem2"), RuleClassifier(rules="lem2", alpha=1)):
        accuracy = cross_val_score(learner, *load_wine(return_X_y=True), cv=folds).mean()
        print(f"{learner} on wine, five folds: {accuracy:.1%}")


def dominance():
    """On raw values, all distinct: the hardest case."""
    random = np.random.default_rng(0)
    values = random.random((50_000, 10))
    grades = np.digitize(values.sum(axis=1) + random.normal(0, 0.4, len(values)), [4.3, 5, 5.7])
    table = pd.DataFrame(values).add_prefix("a").assign(y=grades)
    system = rb.ordered_system(table, "y")
    show(
        "Dominance approximations, 50,000 × 10",
        lambda: rb.rough.approximate_unions(system),
        lambda unions: f"quality {unions.quality:.3f}, {peak_mebibytes():.0f} MiB at the peak",
    )
    show(
        "Dominance reduct, 50,000 × 10", lambda: rb.rough.reduct(system, "dominance"), attributes, 1
    )
    name, first = "Dominance rules, 10,000 × 10, the whole fit", table[:10_000]
    show(name, lambda: rb.fit(first, "y", rules="dominance", bayes="naive"), rules, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer-python", metavar="PATH", help="a Python that has scikit-rough")
    arguments = parser.parse_args()
    dominance()  # first, so that the peak memory is its own
    reducts(arguments.peer_python)
    covering_rules()
