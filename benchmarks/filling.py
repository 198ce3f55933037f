"""`fill` beside missForest's method and scikit-learn's IterativeImputer, on hidden cells.

python benchmarks/filling.py TABLE.csv... [--cache FILE]

A column's error is the root mean square for numbers, and the share wrong for levels, as a ratio
to that of its mean or mode. A table's error is the mean of its columns'.
"""

import argparse
import json
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from threadpoolctl import threadpool_limits

import roughbayes as rb

HIDDEN = 0.15
MOST_PASSES = 4
MOST_ROWS = 1500


def read(path):
    """A column of two values counts as levels."""
    table = pd.read_csv(path, na_values=["?", ""], keep_default_na=False)
    if len(table) > MOST_ROWS:
        table = table.sample(MOST_ROWS, random_state=0, ignore_index=True)
    table = table.loc[:, table.nunique() > 1]
    levels = [
        name for name, own in table.items() if own.dtype.kind not in "if" or own.nunique() < 3
    ]
    for name in levels:
        table[name] = table[name].map("v{}".format, na_action="ignore").astype(object)
    return table


def hide(table, mode):
    """At random; or, by `dependent`, five times as often where the next column is high."""
    random = np.random.default_rng(0)
    chances = np.full(table.shape, HIDDEN)
    if mode == "dependent":
        ranks = table.apply(lambda own: own.rank(pct=True)).fillna(0.5).to_numpy(float)
        odds = np.where(np.roll(ranks, -1, axis=1) > 0.5, 5.0, 1.0)
        chances = HIDDEN * odds / odds.mean(axis=0)
    return table.mask(random.random(table.shape) < chances)


def is_number(cells):
    return cells.dtype.kind in "if"


def plain(table):
    return table.fillna({n: c.mean() if is_number(c) else c.mode()[0] for n, c in table.items()})


def miss_forest(table):
    """Stekhoven and Bühlmann (2012): 100 trees, √p columns a split, until the changes grow."""
    levels = {n: pd.Index(c.dropna().unique()) for n, c in table.items() if not is_number(c)}
    start = plain(table)
    values = np.column_stack(
        [levels[n].get_indexer(c) if n in levels else c for n, c in start.items()]
    ).astype(float)
    blank, has_levels = table.isna().to_numpy(), table.columns.isin(list(levels))
    last = np.full(2, np.inf)
    for _ in range(MOST_PASSES):
        before = values.copy()
        for at in np.argsort(blank.sum(axis=0)):
            if (rows := blank[:, at]).any():
                kind = RandomForestClassifier if has_levels[at] else RandomForestRegressor
                others = np.delete(values, at, axis=1)
                forest = kind(max_features="sqrt", random_state=0)
                values[rows, at] = forest.fit(others[~rows], values[~rows, at]).predict(
                    others[rows]
                )
        moved = values - before
        change = np.array([(moved[:, ~has_levels] ** 2).sum(), (moved[:, has_levels] != 0).sum()])
        if (change >= last).all():
            values = before
            break
        last = change
    pairs = zip(table, values.T, strict=True)
    return pd.DataFrame({n: levels[n][v.astype(int)] if n in levels else v for n, v in pairs})


def iterative(table):
    """On standardised numbers, and on levels as indicators, of which the greatest wins."""
    blocks = {
        name: ((cells - cells.mean()) / cells.std()).to_frame()
        if is_number(cells)
        else pd.get_dummies(cells, dtype=float).mask(cells.isna())
        for name, cells in table.items()
    }
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        values = IterativeImputer(random_state=0).fit_transform(np.hstack(list(blocks.values())))
    ends = np.cumsum([block.shape[1] for block in blocks.values()])
    filled = {}
    for (name, cells), own in zip(table.items(), np.split(values, ends[:-1], axis=1), strict=True):
        if is_number(cells):
            filled[name] = own[:, 0] * cells.std() + cells.mean()
        else:
            filled[name] = blocks[name].columns[own.argmax(axis=1)]
    return pd.DataFrame(filled)


def error(truth, holed, filled):
    """A cell that is left blank counts as filled by the mean or mode."""
    usual, ratios = plain(holed), []
    for name, cells in truth.items():
        rows = holed[name].isna() & cells.notna()
        guesses = (filled[name].fillna(usual[name])[rows], usual[name][rows])
        if is_number(cells):
            own, base = (np.sqrt(((guess - cells[rows]) ** 2).mean()) for guess in guesses)
        else:
            own, base = ((guess != cells[rows]).mean() for guess in guesses)
        ratios += [own / base] if base > 0 else []
    return float(np.mean(ratios))


def timed(method, holed):
    start = time.process_time()
    return method(holed), time.process_time() - start


def peer_figures(truth, holed):
    figures = {}
    for name, method in [("forest", miss_forest), ("iterative", iterative)]:
        filled, seconds = timed(method, holed)
        figures |= {name: error(truth, holed, filled), f"{name}_s": seconds}
    return figures


def own_figures(truth, holed):
    """Also the error that `fill` states, how often its intervals hold, and its levels' odds."""
    filled, seconds = timed(rb.fill, holed)
    cells = filled.cells
    pairs = zip(cells["row"], cells["column"], strict=True)
    cells["truth"] = pd.Series([truth.at[pair] for pair in pairs], dtype=object)
    cells = cells[cells["truth"].notna()]
    numbers, levels = cells[cells["low"].notna()], cells[cells["probability"].notna()]
    return {
        "fill": error(truth, holed, filled.table),
        "fill_s": seconds,
        "said": filled.quality["ratio"].mean(),
        "covered": numbers["truth"].between(numbers["low"], numbers["high"]).mean(),
        "stated": levels["probability"].mean(),
        "right": (levels["value"] == levels["truth"]).mean(),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the peers' figures in this JSON file")
    given = parser.parse_args()
    cached = json.loads(given.cache.read_text()) if given.cache and given.cache.exists() else {}
    rb.fill(hide(read(given.tables[0]), "random"))  # so that no table pays for the imports
    for mode in ("random", "dependent"):
        rows = {}
        for path in given.tables:
            truth = read(path)
            holed, key = hide(truth, mode), f"{path.stem} {mode}"
            if key not in cached:
                cached[key] = peer_figures(truth, holed)
                if given.cache:
                    given.cache.write_text(json.dumps(cached))
            rows[path.stem] = cached[key] | own_figures(truth, holed)
        frame = pd.DataFrame(rows).T
        frame.loc["mean"] = mean = frame.mean()
        print(f"\nHidden: {mode}\n{frame.round(3).to_string()}")
        print(
            f"Error {1 - mean['fill'] / mean['forest']:.1%} under missForest's method and "
            f"{1 - mean['fill'] / mean['iterative']:.1%} under IterativeImputer, "
            f"at {mean['forest_s'] / mean['fill_s']:.1f} times missForest's speed."
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
