"""Held-out accuracy over a folder of tables, each with its decision in the last column.

Shuffled folds with seed 0, stratified for classes, with everything fitted inside the fold. Figures
are means over folds and then over tables.

    accuracy  the default predictor and its rules, beside the peers
    hidden    the default predictor and naive Bayes, given only some cells of each test row
    methods   every grouping, rule method and predictor
    noise     twenty seeded tables in which nothing predicts the decision; it takes no folder
"""

import argparse
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, model_selection
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

import roughbayes as rb
from roughbayes.choices import BayesMethod, Grouping, RuleMethod

HIDDEN_SHARES = (0.3, 0.8)
PAIRS_PER_FOLD = 10
NOISE_TABLES = 20
PEERS = ["lightgbm", "random-forest", "linear"]
FORMATS = {"accuracy": "{:.2%}", "coverage": "{:.1%}", "rules": "{:.0f}", "conditions": "{:.0f}"}


@dataclass
class Fold:
    train: pd.DataFrame
    rows: pd.DataFrame
    truth: pd.Series
    is_number: bool

    def fit(self, **settings):
        task = "regress" if self.is_number else "classify"
        return rb.fit(self.train, self.truth.name, task=task, **settings)

    def judge(self, model, rows=None):
        """The figures of one of our models, or of its rules."""
        rows = self.rows if rows is None else rows
        if not self.is_number:
            return self.judge_classes(model.predict(rows), model.predict_proba(rows))
        found = model.predict_table(rows)
        covered = self.truth.between(found.low, found.high).mean()
        return {"R²": r2_score(self.truth, found.prediction), "coverage": covered}

    def judge_classes(self, predictions, probabilities):
        own = (
            probabilities.to_numpy() * np.equal.outer(list(self.truth), probabilities.columns)
        ).sum(1)
        is_right = np.asarray(predictions, object) == self.truth.to_numpy(object)
        return {"accuracy": is_right.mean(), "log-loss": -np.log(own.clip(1e-15)).mean()}

    def judge_rules(self, rules):
        sizes = {"rules": len(rules), "conditions": sum(len(rule.conditions) for rule in rules)}
        return self.judge(rules) | sizes


def make_peer(name, is_number):
    """LightGBM takes the table as it is. The others get imputed numbers and one-hot levels."""
    if name == "lightgbm":
        from lightgbm import LGBMClassifier, LGBMRegressor

        return (LGBMRegressor if is_number else LGBMClassifier)(n_jobs=1, verbose=-1)
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=100),
    )
    if name == "linear":
        peer = linear_model.Ridge() if is_number else linear_model.LogisticRegression(max_iter=1000)
    elif is_number:
        peer = ensemble.RandomForestRegressor(max_features=1 / 3, random_state=0)
    else:
        peer = ensemble.RandomForestClassifier(random_state=0)
    return make_pipeline(columns, peer)


def beside_peers(fold, peers):
    model = fold.fit()
    yield "predictor", fold.judge(model)
    yield "rules alone", fold.judge_rules(model.rules)
    both = pd.concat([fold.train[fold.rows.columns], fold.rows])
    both = both.astype(dict.fromkeys(both.select_dtypes(exclude="number"), "category"))
    both.columns = [f"x{number}" for number in range(both.shape[1])]
    train, rows = both[: len(fold.train)], both[len(fold.train) :]
    for name in peers:
        peer = make_peer(name, fold.is_number).fit(train, fold.train[fold.truth.name])
        if fold.is_number:
            yield name, {"R²": peer.score(rows, fold.truth)}
        else:
            probabilities = pd.DataFrame(peer.predict_proba(rows), columns=peer.classes_)
            yield name, fold.judge_classes(probabilities.idxmax(axis=1), probabilities)


def with_hidden_cells(fold):
    """Cells blanked at random; then random pairs of columns, with the others left out."""
    models = {"predictor": fold.fit(rules="none")}
    if not fold.is_number:
        models["naive Bayes"] = fold.fit(bayes="naive", rules="none")
    random, rows = np.random.default_rng(fold.rows.index.to_numpy()), fold.rows
    rows = rows[list(dict.fromkeys(column.source for column in models["predictor"].scheme.columns))]
    tests = [(f"{s:.0%} hidden", rows.mask(random.random(rows.shape) < s)) for s in HIDDEN_SHARES]
    tests += [
        ("two columns", rows.sample(2, axis=1, random_state=random)) for _ in range(PAIRS_PER_FOLD)
    ]
    for given, test in tests:
        for name, model in models.items():
            yield f"{given}: {name}", fold.judge(model, test)


def every_method(fold):
    for key, choices in {"bayes": BayesMethod, "rules": RuleMethod, "grouping": Grouping}.items():
        for choice in sorted(set(get_args(choices)) - {"none", "dominance"}):
            quicker = {"rules": "none"} if key == "bayes" else {"bayes": "naive"}
            try:
                model = fold.fit(**quicker, **{key: choice})
            except rb.RoughBayesError as error:
                print(f"{key} = {choice} refused: {error}", file=sys.stderr)
                continue
            yield (
                f"{key}: {choice}",
                fold.judge(model) if key == "bayes" else fold.judge_rules(model.rules),
            )


def measure(answer, path, n_folds=5, is_number=False, most_rows=None):
    """A record for each method that `answer` tries on the folds of one table."""
    decision = rb.read_table(path).columns[-1]
    table = rb.read_table(path, text=[] if is_number else [decision]).dropna(subset=decision)
    folds = model_selection.KFold if is_number else model_selection.StratifiedKFold
    records = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for train, test in folds(n_folds, shuffle=True, random_state=0).split(
            table, table[decision]
        ):
            rows = table.iloc[test]
            fold = Fold(table.iloc[train], rows.drop(columns=decision), rows[decision], is_number)
            start = time.process_time()
            for name, figures in answer(fold):
                records.append({"method": name, **figures, "seconds": time.process_time() - start})
                start = time.process_time()
            if most_rows and len(table) > most_rows:
                break
    print(f"{path.name} done", file=sys.stderr)
    means = pd.DataFrame(records).groupby("method", sort=False).mean()
    return means.reset_index().assign(table=path.stem)


def summarize(records):
    """Rules and conditions are medians over the tables, and seconds the mean for one fold."""
    figures = records.columns.drop(["method", "table"])
    how = {name: "median" if name in ("rules", "conditions") else "mean" for name in figures}
    summary = records.groupby("method", sort=False).agg({"table": "size"} | how)
    return summary.rename(columns={"table": "tables"}).reset_index()


def measure_noise(seed):
    """Tables of several shapes, half numbers and half text, with uneven classes."""
    random = np.random.default_rng(seed)
    n_rows, n_classes = (100, 500, 1000, 5000)[seed % 4], 2 + seed // 10
    n_pairs = 1000 if seed % 8 == 0 else (3, 5, 10)[seed % 3]
    columns = {}
    for number in range(n_pairs):
        columns[f"number{number}"] = random.normal(size=2 * n_rows)
        columns[f"text{number}"] = random.choice(list("abcd"), 2 * n_rows)
    rows = pd.DataFrame(columns)
    y = random.choice(list("xyz")[:n_classes], n_rows, p=random.dirichlet([5] * n_classes))
    model = rb.fit(rows[:n_rows].assign(y=y), "y")
    distance = abs(model.predict_proba(rows[n_rows:]) - model.scorer.prior).sum(axis=1) / 2
    shape = {"seed": seed, "rows": n_rows, "columns": 2 * n_pairs, "classes": n_classes}
    return pd.DataFrame([shape | {"rules": len(model.rules), "from the prior": distance.mean()}])


def markdown(frame):
    def shown(key, value):
        usual = "{:.3f}" if isinstance(value, float) else "{}"
        return "" if pd.isna(value) else FORMATS.get(key, usual).format(value)

    lines = [list(frame), ["---"] * frame.shape[1]]
    lines += [[shown(*cell) for cell in record.items()] for record in frame.to_dict("records")]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="FOLDER", help="or single tables")
    modes = ["accuracy", "hidden", "methods", "noise"]
    parser.add_argument("--mode", choices=modes, default=modes[0])
    parser.add_argument("--task", choices=["classify", "regress"], default="classify")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--one-fold-past", type=int, metavar="ROWS", help="to save time")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="or none")
    parser.add_argument("--jobs", type=int, default=1, help="tables at once")
    parser.add_argument("--csv", type=Path, help="write each table's figures here")
    options = parser.parse_args()
    found = (sorted(path.glob("*.*")) if path.is_dir() else [path] for path in options.paths)
    options.paths = [path for paths in found for path in paths if path.suffix != ".md"]
    if not options.paths and options.mode != "noise":
        parser.error("name a folder that has tables")
    return options


def main():
    options = parse_arguments()
    answers = {
        "accuracy": partial(beside_peers, peers=options.peers),
        "hidden": with_hidden_cells,
        "methods": every_method,
    }
    with ProcessPoolExecutor(options.jobs) as pool:
        if options.mode == "noise":
            parts = pool.map(measure_noise, range(NOISE_TABLES))
        else:
            one_table = partial(
                measure,
                answers[options.mode],
                n_folds=options.folds,
                is_number=options.task == "regress",
                most_rows=options.one_fold_past,
            )
            parts = pool.map(one_table, options.paths)
        records = pd.concat(parts)
    if options.csv:
        records.to_csv(options.csv, index=False)
    print(markdown(records if options.mode == "noise" else summarize(records)))


if __name__ == "__main__":
    try:
        main()
    except rb.RoughBayesError as error:
        sys.exit(str(error))
