"""One table, in any spelling, format and chunks, gives the same model and the same predictions."""

import bz2
import gzip
import json
import lzma
import random
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import roughbayes as rb
from roughbayes.reading import raw, text

N_ROWS = 240


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    income = rng.normal(2500, 700, N_ROWS).round(2)
    age = rng.integers(18, 80, N_ROWS).astype(float)
    town = rng.choice(["Zürich", "Genève", "São Paulo"], N_ROWS)
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, N_ROWS), "D")
    score = (income - 2500) / 500 - (age - 50) / 20 + (town == "Genève") + rng.normal(size=N_ROWS)
    age[rng.random(N_ROWS) < 0.05] = np.nan
    status = np.where(score > 0, "good", "bad")
    return pd.DataFrame({"income": income, "age": age, "town": town, "day": day, "status": status})


def essence(model, rows):
    found = model.predict_proba(rows).to_numpy().round(9).tolist()
    return [own.cuts for own in model.scheme.attributes], str(model.rules), found


@pytest.fixture(scope="module")
def clean(table):
    model = rb.fit(table, "status")
    return model, essence(model, table)


def as_text(table, rng):
    """The cells in one of the ways that people spell them, and a separator that goes with it."""
    marks = rng.choice([("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")])
    in_marks = str.maketrans({",": marks[0], ".": marks[1]})
    blank = rng.choice(["", "?", "NA", "-", "#N/A"])
    form = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"])
    cells = table.assign(
        income=[f"{x:,.2f}".translate(in_marks) for x in table["income"]],
        age=[blank if np.isnan(x) else f"{x:.0f}" for x in table["age"]],
        day=table["day"].dt.strftime(form),
    )
    return cells, rng.choice(";\t|" if marks[1] == "," else ",;\t|")


def write_text(table, rng, folder):
    cells, separator = as_text(table, rng)
    options = {"sep": separator, "lineterminator": rng.choice(["\n", "\r\n"]), "index": False}
    quoting, encoding = rng.choice([0, 1]), rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    above, below = rng.choice(["", "Loans, 2024\n\n"]), rng.choice(["", "\nSource: the bank\n"])
    pack = rng.choice([bytes, bytes, gzip.compress, bz2.compress, lzma.compress])
    for number, part in enumerate(in_parts(cells, rng)):
        content = above + part.to_csv(quoting=quoting, **options) + below
        (folder / f"{number}.csv").write_bytes(pack(content.encode(encoding)))


def write_parquet(table, rng, folder):
    for number, part in enumerate(in_parts(table, rng)):
        part.to_parquet(folder / f"{number}.parquet", row_group_size=rng.choice([7, 1000]))


def write_json(table, rng, folder):
    dated = table.assign(day=table["day"].dt.strftime("%Y-%m-%d"))
    rows = [{k: v for k, v in row.items() if v == v} for row in dated.to_dict("records")]
    content = rng.choice([json.dumps(rows), "\n".join(map(json.dumps, rows))])
    (folder / "t.jsonl").write_text(content)


def write_workbook(table, rng, folder):
    table.to_excel(folder / "t.xlsx", index=False, startrow=rng.choice([0, 3]))


def write_stata(table, rng, folder):
    table.to_stata(folder / "t.dta", write_index=False, convert_dates={"day": "td"}, version=118)


def write_arff(table, rng, folder):
    kinds = ["real", "real", "string", 'date "yyyyMMdd"', "{bad,good}"]
    header = "".join(f"@attribute {name} {own}\n" for name, own in zip(table, kinds, strict=True))
    rows = table.assign(town="'" + table["town"] + "'")
    body = rows.to_csv(index=False, header=False, na_rep="?", date_format="%Y%m%d")
    (folder / "t.arff").write_text(f"@relation loans\n{header}@data\n{body}", "utf-8")


def in_parts(table, rng):
    ends = [0, *sorted(rng.sample(range(20, N_ROWS - 20, 20), rng.randint(0, 2))), N_ROWS]
    return [table[start:end] for start, end in pairwise(ends)]


WRITERS = [write_parquet, write_json, write_workbook, write_stata, write_arff]
WRITERS += [write_text] * 7


@pytest.mark.parametrize(("seed", "write"), list(enumerate(WRITERS)))
def test_the_same_model_and_predictions(table, clean, tmp_path, monkeypatch, seed, write):
    rng = random.Random(seed)
    write(table, rng, tmp_path)
    monkeypatch.setattr(text, "BLOCK_BYTES", rng.choice([2000, 2**24]))
    monkeypatch.setattr(raw, "HELD_BYTES", rng.choice([0, 2**29]))
    model, expected = clean
    assert essence(model, tmp_path) == expected
    assert essence(rb.fit(tmp_path, "status"), table) == expected
