"""Held-out accuracy over a folder of tables, each with its decision in the last column.

Five stratified folds with seed 0, over the rows in file order, with the decision read as text and
everything fitted inside the fold. Figures are means over folds and then over tables.

    accuracy  the default predictor and its rules, beside the peers
    hidden    the default predictor and naive Bayes, given only some cells of each test row
    methods   every grouping, rule method and predictor
    noise     twenty seeded tables in which nothing predicts the decision; it takes no folder
"""

import argparse
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import roughbayes as rb
from roughbayes.choices import BayesMethod, Grouping, RuleMethod
from roughbayes.columns.column import BLANK
from roughbayes.evaluation.cases import Cases, survey
from roughbayes.evaluation.comparison import try_predictor, try_rules
from roughbayes.evaluation.holdouts import Plan
from roughbayes.evaluation.peers import PEERS, Peer, try_peer
from roughbayes.evaluation.trials import Fold, try_ours
from roughbayes.measures.forecast import Forecast
from roughbayes.measures.judging import score
from roughbayes.spec import load_settings

Answers = Iterator[tuple[str, Forecast]]
HIDDEN_SHARES = (0.3, 0.8)
PAIRS_PER_FOLD = 10
NOISE_TABLES = 20
FORMATS = {
    "accuracy": "{:.1%}",
    "balanced": "{:.1%}",
    "log-loss": "{:.3f}",
    "rules": "{:.0f}",
    "conditions": "{:.0f}",
    "seconds": "{:.2f}",
    "distance from prior": "{:.3f}",
}


def lightgbm(seed: int):
    from lightgbm import LGBMClassifier

    return LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1)


ALL_PEERS = {name.replace(" ", "-"): peer for name, peer in PEERS.items()}
ALL_PEERS["lightgbm"] = Peer(lightgbm, lambda _: {}, takes_raw_numbers=True)


def beside_peers(fold: Fold, peers: list[str]) -> Answers:
    yield from zip(("predictor", "rules alone"), try_ours(fold), strict=True)
    for name in peers:
        yield name, try_peer(fold, ALL_PEERS[name])


def with_hidden_cells(fold: Fold) -> Answers:
    if not fold.is_learnable:
        return
    models = {"predictor": fold.fit(), "naive Bayes": fold.fit(bayes="naive", rules="none")}
    for given, test in partly_known(fold.test):
        for name, model in models.items():
            yield f"{given}: {name}", replace(fold, test=test).forecast(model)


def partly_known(test: Cases) -> Iterator[tuple[str, Cases]]:
    """Cells blanked at random; then random pairs of columns, with the others left out."""
    random = np.random.default_rng(test.decisions)
    for share in HIDDEN_SHARES:
        values = [
            np.where(random.random(len(test)) < share, np.nan if column.is_measured else BLANK, own)
            for column, own in zip(test.columns, test.values, strict=True)
        ]
        yield f"{share:.0%} hidden", replace(test, values=values)
    for _ in range(PAIRS_PER_FOLD):
        pair = random.permutation(len(test.columns))[:2]
        columns, values = [test.columns[at] for at in pair], [test.values[at] for at in pair]
        yield "two columns", replace(test, columns=tuple(columns), values=values)


def every_method(fold: Fold) -> Answers:
    for grouping in get_args(Grouping):
        yield from attempt(
            f"grouping: {grouping}", lambda g=grouping: try_ours(fold, grouping=g)[0]
        )
    for rules in get_args(RuleMethod):
        if rules != "none":
            yield from attempt(f"rules: {rules}", partial(try_rules, fold, rules))
    for bayes in get_args(BayesMethod):
        yield from attempt(f"bayes: {bayes}", partial(try_predictor, fold, bayes))


def attempt(name: str, trial) -> Answers:
    try:
        yield name, trial()
    except rb.RoughBayesError as error:
        print(f"{name} refused: {error}", file=sys.stderr)


def measure(answer, path: Path) -> list[dict]:
    """A record for each method that `answer` tries on the folds of one table."""
    decision = rb.read_table(path).columns[-1]
    settings = load_settings(decision=decision, columns={decision: {"kind": "nominal"}})
    cases = survey(rb.read_table(path, text=[decision]), settings).cases
    splits, forecasts = Plan().split(cases.decisions), {}
    with threadpool_limits(1):
        for split in splits:
            for name, forecast in answer(Fold.of(cases, split)):
                forecasts.setdefault(name, []).append(forecast)
    print(f"{path.name} done", file=sys.stderr)
    return [
        {
            "table": path.stem,
            "method": name,
            "accuracy": scores.accuracy,
            "balanced": scores.balanced_accuracy,
            "log-loss": scores.log_loss,
            "rules": scores.mean_size.get("rules", np.nan),
            "conditions": scores.mean_size.get("conditions", np.nan),
            "seconds": np.mean([forecast.seconds for forecast in own]),
        }
        for name, own in forecasts.items()
        if len(own) >= len(splits)
        for scores in [score(name, own, cases.judge)]
    ]


def summarize(records: pd.DataFrame) -> pd.DataFrame:
    """Rules and conditions are medians over the tables, and seconds the mean for one fold."""
    means = dict.fromkeys(["accuracy", "balanced", "log-loss"], "mean")
    how = {"table": "size", **means, "rules": "median", "conditions": "median", "seconds": "mean"}
    summary = records.groupby("method", sort=False).agg(how).rename(columns={"table": "tables"})
    return summary.dropna(axis=1, how="all").reset_index()


def measure_noise(seed: int) -> list[dict]:
    """Tables of several shapes, half numbers and half text, with uneven classes."""
    random = np.random.default_rng(seed)
    n_rows, n_pairs, n_classes = (
        (200, 500, 1000, 5000)[seed % 4],
        (3, 5, 10)[seed % 3],
        2 + seed // 10,
    )
    columns = {}
    for number in range(n_pairs):
        columns[f"number{number}"] = random.normal(size=2 * n_rows)
        columns[f"text{number}"] = random.choice(list("abcd"), 2 * n_rows)
    rows = pd.DataFrame(columns)
    y = random.choice(list("xyz")[:n_classes], n_rows, p=random.dirichlet([5] * n_classes))
    model = rb.fit(rows[:n_rows].assign(y=y), "y")
    distance = abs(model.predict_proba(rows[n_rows:]) - model.scorer.prior).sum(axis=1) / 2
    shape = {"seed": seed, "rows": n_rows, "columns": 2 * n_pairs, "classes": n_classes}
    return [{**shape, "rules": len(model.rules), "distance from prior": distance.mean()}]


def markdown(frame: pd.DataFrame) -> str:
    lines = [list(frame), ["---"] * frame.shape[1]]
    for record in frame.to_dict("records"):
        cells = record.items()
        lines.append(["" if pd.isna(v) else FORMATS.get(key, "{}").format(v) for key, v in cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="*", type=Path, metavar="FOLDER", help="or single tables")
    modes = ["accuracy", "hidden", "methods", "noise"]
    parser.add_argument("--mode", choices=modes, default=modes[0])
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=ALL_PEERS,
        default=["random-forest", "lightgbm", "logistic-regression"],
        help="name none to run ours alone (default: %(default)s)",
    )
    parser.add_argument("--jobs", type=int, default=1, help="tables at once")
    parser.add_argument("--csv", type=Path, help="write each table's figures here")
    options = parser.parse_args()
    found = (sorted(path.glob("*.*")) if path.is_dir() else [path] for path in options.paths)
    options.paths = [path for paths in found for path in paths if path.suffix != ".md"]
    if not options.paths and options.mode != "noise":
        parser.error("name a folder that has tables")
    return options


def main() -> None:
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
            parts = pool.map(partial(measure, answers[options.mode]), options.paths)
        records = pd.DataFrame([record for part in parts for record in part])
    if options.csv:
        records.to_csv(options.csv, index=False)
    if options.mode == "noise":
        print(markdown(records))
        print(f"\nNo rule in {(records['rules'] == 0).sum()} of {NOISE_TABLES} tables.")
    else:
        print(markdown(summarize(records)))


if __name__ == "__main__":
    try:
        main()
    except rb.RoughBayesError as error:
        sys.exit(str(error))
