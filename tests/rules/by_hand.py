"""A table of mixed kinds, and a printed premise applied to it as a person would."""

import re

import numpy as np
import pandas as pd

SIZES = ["small", "medium", "large", "huge"]
HUES = ["red", "green", "blue", "grey", "pink"]


def mixed_table(seed, n=400):
    """Mixed kinds with blanks, some of which tell about the decision."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "kg": rng.normal(0, 10.0 ** rng.integers(-3, 4), n),
            "visits": rng.poisson(3, n).astype(float),
            "hue": rng.choice(HUES, n),
            "size": pd.Categorical(rng.choice(SIZES, n), SIZES, ordered=True),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=n), "D"),
        }
    )
    score = (
        (table["kg"].abs() < table["kg"].std() / 2).astype(int)
        + (table["visits"] > 2)
        + table["hue"].isin(rng.choice(HUES, 2))
        + (table["size"] > "medium")
        + (table["day"] > "2021-03-01")
    )
    y = np.where(rng.random(n) < 0.05, rng.choice(3, n), np.digitize(score, [2, 3]))
    for name in table:
        chance = np.where(y == rng.integers(3), rng.choice([0.05, 0.4]), 0.05)
        table[name] = table[name].mask(rng.random(n) < chance)
    return table.assign(y=np.array(["a", "b", "c"])[y])


def rows_by_hand(table, premise):
    selected = pd.Series(True, table.index)
    for condition in premise.split(" AND "):
        name, text = condition.split(" ", 1)
        cells, text = table[name], text.removeprefix("is ")
        if text.startswith("not "):
            selected &= ~cells.isin(text.removeprefix("not ").split(" or "))
            continue
        matches = cells.isna() & text.endswith("blank")
        if text := re.sub("( or )?blank$", "", text):
            matches |= _filled_cells(cells, text)
        selected &= matches
    return selected


def _filled_cells(cells, text):
    if cells.name == "size" and " to " in text:
        return cells.between(*text.split(" to "))
    if cells.dtype.kind not in "ifM":
        return cells.isin(text.split(" or "))
    read = pd.Timestamp if cells.dtype.kind == "M" else float
    bounds = text.split("(")[-1].rstrip(")")
    if bounds == "any value":
        return cells.notna()
    if bounds[0] in "<≥":
        return (cells < read(bounds[2:])) if bounds[0] == "<" else (cells >= read(bounds[2:]))
    low, _, high = bounds.partition(" to ")
    if high.startswith("<"):
        return cells.between(read(low), read(high[2:]), "left")
    return cells.between(read(low), read(high or low))
