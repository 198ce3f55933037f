"""Damaged files either read, or raise one line of the project's own error."""

import gzip
import io
import random

import pytest

from roughbayes.columns.opening import read_table
from roughbayes.errors import RoughBayesError
from roughbayes.spec import load_settings

ROUNDS = 30
INSERTS = [b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"[", b"{", b"=", b"1e999", b"9" * 5000]


def damaged(data, seed):
    rng, data = random.Random(seed), bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        end, new = rng.choice(
            [
                (at, rng.choice(INSERTS)),
                (at + 1, rng.choice(INSERTS)),
                (at + 1, rng.randbytes(1)),
                (at + rng.randrange(30), b""),
                (at, data[at : at + 40]),
                (len(data), b""),
            ]
        )
        data[at:end] = new
    return bytes(data)


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


FORMATS = {
    "csv": lambda t: t.to_csv(index=False).encode(),
    "utf-16": lambda t: t.to_csv(sep=";", decimal=",").encode("utf-16"),
    "gzip": lambda t: gzip.compress(t.to_csv().encode(), mtime=0),
    "jsonl": lambda t: t.to_json(orient="records", lines=True, date_format="iso").encode(),
    "parquet": lambda t: written(t.to_parquet),
    "xlsx": lambda t: written(t.to_excel),
    "arff": lambda t: (
        b"@relation t\n@attribute x real\n@attribute y {a,'b'}\n@data\n1,a\n{0 2,1 b}"
    ),
}


def outcomes(attempt, data):
    for seed in range(ROUNDS):
        try:
            attempt(damaged(data, seed))
            yield ""
        except RoughBayesError as error:
            yield str(error)


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_damaged_tables(penguins, saved, schema_of, write):
    def attempt(data):
        frame = read_table(saved(data))
        for column in schema_of(frame).columns:
            assert len(column.read(frame[column.name])) == len(frame)

    messages = list(outcomes(attempt, write(penguins[::30])))
    assert any(messages)
    assert not any("\n" in message for message in messages)


def test_damaged_specs(study, study_spec, saved, schema_of):
    def attempt(data):
        schema_of(study, spec=load_settings(saved(data, "spec.toml")))

    messages = list(outcomes(attempt, study_spec.read_bytes()))
    assert any(messages)
    assert not any("\n" in message for message in messages)
