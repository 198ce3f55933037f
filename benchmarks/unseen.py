"""How well, and how fast, `unseen` ranks.

python benchmarks/unseen.py FOLDER    remove common combinations from each table; find them again
python benchmarks/unseen.py --speed   time the search on large made-up tables
"""

import argparse
import time
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

import roughbayes as rb
from roughbayes.bayes.unseen import Unseen

COMBINATIONS_PER_TABLE = 5
FEWEST_ROWS = 5
LOOKED_AT = 1000
RANKINGS = ["plausibility", "naive likelihood", "naive confidence"]


def naive_ranks(rest, attributes, decision, target):
    """Where the target comes among the unseen by naive Bayes' P(x), and by its P(class | x)."""
    totals = rest[decision].value_counts(sort=False).to_numpy()
    likelihoods = []
    for name in attributes:
        counts = rest.groupby([decision, name], observed=False).size().unstack().to_numpy() + 1
        likelihoods.append(counts / counts.sum(axis=1, keepdims=True))
    overall = likeliest = 0
    for total, *own in zip(totals, *likelihoods, strict=True):
        joint = reduce(np.multiply.outer, own, total + 1.0)
        overall, likeliest = overall + joint, np.maximum(likeliest, joint)
    unseen = np.ones(overall.shape, bool)
    complete = rest[attributes].dropna()
    unseen[tuple(complete[name].cat.codes for name in attributes)] = False
    at = tuple(
        map(
            pd.Index.get_loc,
            (rest[name].cat.categories for name in attributes),
            target,
            strict=True,
        )
    )
    return [1 + (by[unseen] > by[at]).sum() for by in (overall, likeliest / overall)]


def trials(path):
    """The table is rewritten in its classes first, so that a new fit cannot move the cuts."""
    raw = rb.read_table(path)
    decision = raw.columns[-1]
    whole = rb.fit(raw, decision)
    attributes = list(Unseen(whole.scorer, raw).attributes)
    table = rb.ordered_system(raw, decision).to_frame().reset_index(drop=True)
    sizes = (
        table.groupby(attributes, observed=True).size().sort_values(ascending=False, kind="stable")
    )
    for target in sizes[sizes >= FEWEST_ROWS].index[:COMBINATIONS_PER_TABLE]:
        removed = (table[attributes] == list(target)).all(axis=1)
        rest = table[~removed]
        if not (rest[attributes] == list(target)).any().all() or any(
            rest[attributes].nunique() < 2
        ):
            continue  # one of its classes went with it, so no model can name it
        model = rb.fit(rest, decision)
        top = next(Unseen(model.scorer, rest, attributes).chunks())[:LOOKED_AT]
        places = np.flatnonzero(
            (top.iloc[:, : len(attributes)].astype(str) == list(target)).all(axis=1)
        )
        decisions = set(table.loc[removed, decision].astype(str).mode())
        ranks = [places[0] + 1 if len(places) else np.inf]
        ranks += naive_ranks(rest, attributes, decision, target)
        row = dict(zip(attributes, target, strict=True))
        yield {
            "table": path.stem,
            **dict(zip(RANKINGS, ranks, strict=True)),
            "right": str(model.predict(row).iloc[0]) in decisions,
            "right before": str(whole.predict(row).iloc[0]) in decisions,
        }


def recovery(folder):
    results = pd.DataFrame([trial for path in sorted(folder.iterdir()) for trial in trials(path)])
    by_table = results.groupby("table")
    counts = by_table["right"].agg(right="sum", tried="size")
    print(f"Median rank (inf is past {LOOKED_AT:,}), and right decisions")
    print(by_table[RANKINGS].median().join(counts).to_string())
    ranks = results[RANKINGS]
    summary = {f"top {n} %": 100 * (ranks <= n).mean() for n in (1, 5, 20)}
    print(pd.DataFrame({"median rank": ranks.median(), **summary}).round(1).to_string())
    print(
        f"{len(results)} combinations from {by_table.ngroups} tables; "
        f"the decision is right for {results['right'].mean():.1%} "
        f"({results['right before'].mean():.1%} with their rows still in the table)."
    )


def made_up(kind, n_rows, n_columns):
    """Columns of five levels. `uniform` is noise; `faint` and `strong` follow the decision."""
    random = np.random.default_rng(0)
    decisions = random.choice(3, n_rows, p=[0.6, 0.39, 0.01])
    follows = {"uniform": 0, "faint": 0.05, "strong": 0.4}[kind]
    columns, previous = {}, random.integers(5, size=n_rows)
    for number in range(n_columns):
        draw = random.random(n_rows)
        codes = np.where(draw < follows, (decisions + number) % 5, random.integers(5, size=n_rows))
        previous = np.where(draw > 1 - follows / 2, previous, codes)
        columns[f"x{number}"] = pd.Categorical.from_codes(previous, list("abcde"))
    labels = pd.Categorical.from_codes(decisions, ["usual", "other", "rare"])
    return pd.DataFrame({**columns, "y": labels})


def speed():
    cases = [(kind, 10_000, 20) for kind in ("strong", "faint", "uniform")]
    print("CPU seconds for the top 100; * marks a list that is not proven to be the best")
    for kind, n_rows, n_columns in [*cases, ("strong", 1_000_000, 20), ("strong", 10_000, 500)]:
        table = made_up(kind, n_rows, n_columns)
        scorer, twenty = rb.fit(table, "y").scorer, list(table.columns[:20])
        asked = {
            "default": {},
            "5^20": {"attributes": twenty},
            "5^20, rare decision": {"attributes": twenty, "decision": "rare"},
        }
        figures = []
        for name, keywords in asked.items():
            start = time.process_time()
            unseen = Unseen(scorer, table, **keywords)
            notices = len(unseen.notices)
            found = len(unseen.top(100))
            mark = "*" * (len(unseen.notices) - notices)
            figures.append(f"{name}: {time.process_time() - start:.2f}{mark} ({found} found)")
        print(f"{kind} {n_rows:,} × {n_columns}", *figures, sep="   ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("folder", nargs="?", type=Path)
    job.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    if arguments.speed:
        speed()
    else:
        recovery(arguments.folder)
