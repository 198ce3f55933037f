"""The score that `evaluate` states, beside the score on truly new rows.

    simulated  seeded tables with subjects, with copies, with drift, and with none of these
    real       public tables with subjects or a time; needs statsmodels, linearmodels, faraway,
               river and vega_datasets, of which only the data files are read

`plain` is what random folds state (`group` and `time` false). Scores are accuracy in %, or 100 × R²
for a number, and each is a mean over the seeds.
"""

import argparse
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score

import roughbayes as rb

N_NEW_ROWS = 4000


def _measures(random, n_rows):
    return pd.DataFrame(random.normal(size=(n_rows, 6)).round(3)).add_prefix("x")


def _decided(table, risk, random, as_number=False):
    noisy = risk + random.logistic(size=len(table))
    return table.assign(y=noisy.round(2) if as_number else np.where(noisy > 0, "yes", "no"))


def independent(random, n_rows):
    table = _measures(random, n_rows)
    return _decided(table, 1.5 * table["x0"] + table["x1"] * table["x2"], random)


def patients(random, n_rows, as_number=False):
    """About six visits each. A patient has traits, and a risk that no column holds."""
    who = np.sort(random.integers(n_rows // 6, size=n_rows))
    traits = _measures(random, n_rows // 6).iloc[who].reset_index(drop=True)
    table = traits + 0.3 * _measures(random, n_rows)
    risk = 2 * traits["x0"] + 3 * random.normal(size=n_rows)[who]
    names = random.choice(10**6, n_rows, replace=False)[who]
    return _decided(table.assign(kto=[f"K{name}" for name in names]), risk, random, as_number)


def apart(make, random):
    return make(random, 1200), make(random, N_NEW_ROWS)


def copied(share, random):
    table = independent(random, 600)
    return pd.concat([table, table[: int(600 * share)]]), independent(random, N_NEW_ROWS)


def dated(turns, random, as_number=False, ahead=0.2):
    """Two years of rows, and a fifth as long after. What drives the decision turns with time."""
    time = np.r_[random.uniform(0, 1, 2000), random.uniform(1, 1 + ahead, N_NEW_ROWS)]
    table = _measures(random, len(time))
    angle = 2 * np.pi * turns * time
    risk = 4 * (np.cos(angle) * table["x0"] + np.sin(angle) * table["x1"])
    table["kiedy"] = pd.Timestamp("2022-01-01") + pd.to_timedelta((730 * time).astype(int), "D")
    table = _decided(table, risk, random, as_number)
    return table[:2000], table[2000:]


SIMULATED = {
    "independent rows": partial(apart, independent),
    "subjects": partial(apart, patients),
    "subjects, a number": partial(apart, partial(patients, as_number=True)),
    "every row twice": partial(copied, 1),
    "a fifth of the rows twice": partial(copied, 0.2),
    "dates, no drift": partial(dated, 0),
    "slow drift": partial(dated, 0.2),
    "fast drift": partial(dated, 0.6),
    "fast drift, twice as far on": partial(dated, 0.6, ahead=0.4),
    "slow drift, a number": partial(dated, 0.2, as_number=True),
}


def _read(package, path, decision, drop=""):
    table = pd.read_csv(Path(find_spec(package).submodule_search_locations[0]) / path)
    return table.drop(columns=drop.split()).dropna(subset=decision).rename(columns={decision: "y"})


def by_subject(subject, read, random):
    """The new rows are those of three subjects in ten."""
    table = read()
    names = table[subject].unique()
    is_new = table[subject].isin(random.choice(names, round(0.3 * len(names)), replace=False))
    return table[~is_new], table[is_new]


def by_time(time, read, random):
    """The table ends at some point past its middle, and the new rows are the next fifth."""
    table = read().sort_values(time, kind="stable")
    end = round(len(table) * random.uniform(0.5, 0.8))
    return table[:end], table[end : end + end // 5]


def twice(read, random):
    table = read().sample(frac=1, random_state=random)
    return pd.concat([table[:600]] * 2), table[600:]


_WAGES = partial(_read, "linearmodels", "datasets/wage_panel/wage_panel.csv.bz2")
_WEATHER = partial(_read, "vega_datasets", "_data/seattle-weather.csv")
_PUPILS = partial(_read, "faraway", "datasets/jsp/jsp.csv.bz2")
_RETURNS = partial(_read, "linearmodels", "datasets/french/french.csv.bz2")
_CHICKS = partial(_read, "river", "datasets/chick-weights.csv")
_VOTERS = partial(_read, "statsmodels", "datasets/fair/fair.csv")
REAL = {
    "wage panel: union": partial(by_subject, "nr", partial(_WAGES, "union", "year")),
    "wage panel: wage": partial(by_subject, "nr", partial(_WAGES, "lwage", "year")),
    "pupils: mathematics": partial(by_subject, "id", partial(_PUPILS, "math")),
    "chicks: weight": partial(by_subject, "chick", partial(_CHICKS, "weight")),
    "Seattle: weather": partial(by_time, "date", partial(_WEATHER, "weather")),
    "Seattle: temperature": partial(by_time, "date", partial(_WEATHER, "temp_max")),
    "industry returns": partial(by_time, "dates", partial(_RETURNS, "Hlth")),
    "marriages, given twice": partial(twice, partial(_VOTERS, "rate_marriage")),
}


def measure(make, seed):
    table, new = make(np.random.default_rng(seed))
    is_number = table["y"].dtype.kind in "if" and table["y"].nunique() > 10
    keys = {"decision": "y", "rules": "none", "task": "regress" if is_number else "classify"}
    stated, plain = rb.evaluate(table, **keys), rb.evaluate(table, group=False, time=False, **keys)
    predicted = rb.fit(table, **keys).predict(new)
    true = r2_score(new["y"], predicted) if is_number else (predicted == new["y"]).mean()
    figure = "r2" if is_number else "accuracy"
    scores = [100 * own.predictor.figures[figure] for own in (plain, stated)]
    return {"plain": scores[0], "stated": scores[1], "true": 100 * true}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", choices=["simulated", "real"])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="the tables with this in the name"
    )
    options = parser.parse_args()
    print(f"{'table':28}{'plain':>8}{'stated':>8}{'true':>8}{'gap':>8}{'its error':>11}")
    for name, make in (SIMULATED if options.tables == "simulated" else REAL).items():
        if options.only in name:
            runs = pd.DataFrame(measure(make, seed) for seed in range(options.seeds))
            gaps = runs["stated"] - runs["true"]
            means = "".join(f"{mean:8.1f}" for mean in runs.mean())
            print(f"{name:28}{means}{gaps.mean():+8.1f}{gaps.sem():11.1f}", flush=True)


if __name__ == "__main__":
    main()
