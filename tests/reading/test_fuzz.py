"""Seeded nonsense in a header or in ARFF ends in a table, or in one line of the project's error."""

import json
import random

from roughbayes.errors import RoughBayesError
from roughbayes.reading.pieces import Trained

ROUNDS = 300
CELLS = [
    *(
        "",
        "",
        " ",
        "a",
        "b",
        "Total",
        "Mean",
        "inf",
        "1",
        "2.5",
        "1990",
        "2024-01-31",
        "-",
        "---",
        "NA",
        "(kg)",
    ),
    *("Response", "class", '"', '"x', '"a,b"', '"a\nb"', "# c", "Why?", "(3 rows)", "Note: x y"),
    *("é", "\0", "\x1a", "\x85", "\u2028", "9" * 500, "²", "sep=;", "```", "|", "column 1", "\r"),
]
WORDS = [
    *("@attribute", "@data", "@inputs", "x", "y", "real", "string", "date", "relational", "\n"),
    *(
        "{",
        "}",
        "{0",
        "1}",
        ",",
        ",",
        "?",
        "%",
        "'",
        '"',
        "\\",
        "1",
        "²",
        "-1",
        "1e999",
        "9" * 5000,
    ),
    *('"yyyyMMdd"', "'yy%'", "'dd dd'", "'Z'", "20240131", "\n", "\n", "\0"),
]


def outcome(raw, content, **flags):
    try:
        table = raw(content, **flags)
    except RoughBayesError as error:
        assert "\n" not in str(error)  # noqa: PT017
        return "refused"
    frame = table.load()
    assert len(frame) == table.n_rows
    assert len(set(table.columns)) == len(table.columns)
    return "read"


def test_headers_and_footers(raw):
    found = set()
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        width, cells = rng.randint(1, 5), rng.sample(CELLS, rng.randint(2, 9))
        widths = rng.choices([width, width + 1, 0, 1], [12, 1, 1, 1], k=rng.randint(1, 9))
        separator, end = rng.choice(",,;\t |"), rng.choice(["\n", "\n", "\r\n", "\r"])
        content = end.join(separator.join(rng.choices(cells, k=k)) for k in widths)
        flags = {
            "like": rng.choice([None, Trained(["a", "b", "y"], None, "y"), Trained(["column 1"])]),
            "header_row": rng.choice([None, None, None, 0, 2]),
            "skip_rows": rng.choice([None, None, None, 0, 2]),
        }
        found.add(outcome(raw, content, **flags))
    assert found == {"read", "refused"}


def test_aligned_columns(raw):
    found = set()
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        widths, cells = rng.choices(range(2, 9), k=rng.randint(1, 4)), rng.sample(CELLS, 6)
        align = rng.choice([str.ljust, str.rjust])
        rows = ("  ".join(align(rng.choice(cells)[:n], n) for n in widths) for _ in range(6))
        found.add(outcome(raw, "\n".join(rows)))
    assert found == {"read", "refused"}


def test_json(raw):
    def value(rng, depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([None, 1, 2.5, "a", "", True])
        inner = [value(rng, depth - 1) for _ in range(rng.choice([0, 1, 2, 2]))]
        return rng.choice([inner, *(dict(zip(keys, inner, strict=False)) for keys in ("01", "ab"))])

    documents = (json.dumps(value(random.Random(seed), 3)) for seed in range(ROUNDS))
    assert {outcome(raw, own) for own in documents} == {"read", "refused"}


def test_arff(raw):
    sound = (
        '@attribute x real \n @attribute d date "yyyyMMdd" \n @attribute y { a , b } \n @data \n '
    )
    sound += "1 , 20240131 , a , { 2 } \n { 0 1 , 1 20240131 } \n"
    found = set()
    for seed in range(ROUNDS):
        rng, words = random.Random(seed), sound.split(" ")
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(words))
            words[at : at + rng.randint(0, 2)] = rng.choices(WORDS, k=rng.randint(0, 2))
        found.add(outcome(raw, "@relation t\n" + " ".join(words)))
    assert found == {"read", "refused"}
