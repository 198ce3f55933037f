"""Three databases behind one small interface.

PostgreSQL is tested only if ROUGHBAYES_POSTGRES holds a connection string for `psql`.
"""

import json
import os
import sqlite3
import subprocess

import pandas as pd
import pytest


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def sql_type(cells):
    if cells.dtype.kind == "M":
        return "TIMESTAMP" if cells.dt.tz is None else "TIMESTAMPTZ"
    return {"b": "BOOLEAN", "i": "BIGINT", "f": "FLOAT8"}.get(cells.dtype.kind, "TEXT")


class Database:
    def load(self, frame, table="data", types=None):
        """Column types follow the dtypes, unless `types` names them."""
        types = {name: sql_type(cells) for name, cells in frame.items()} | (types or {})
        columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
        self.execute(f"DROP TABLE IF EXISTS {table}")
        self.execute(f"CREATE TABLE {table} ({columns})")
        self.insert(frame, table)


class SQLite(Database):
    dialect = "sqlite"

    def __init__(self):
        self.connection = sqlite3.connect(":memory:")

    def execute(self, statement):
        self.connection.execute(statement)

    def insert(self, frame, table):
        dates = {name: c.map(str, "ignore") for name, c in frame.items() if c.dtype.kind == "M"}
        cells = frame.assign(**dates).astype(object).where(frame.notna(), None)
        marks = ", ".join("?" * frame.shape[1])
        self.connection.executemany(f"INSERT INTO {table} VALUES ({marks})", cells.to_numpy())

    def select(self, query):
        cursor = self.connection.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[about[0] for about in cursor.description])

    def close(self):
        self.connection.close()


class DuckDB(SQLite):
    dialect = "duckdb"

    def __init__(self):
        self.connection = pytest.importorskip("duckdb").connect(config={"threads": 1})

    def insert(self, frame, table):
        self.connection.from_df(frame.set_axis(range(frame.shape[1]), axis=1)).to_view("source")
        self.execute(f"INSERT INTO {table} SELECT * FROM source")


class Postgres(Database):
    """All of a test's statements run again before each query, in a transaction that is undone."""

    dialect = "postgres"

    def __init__(self):
        self.server = os.environ.get("ROUGHBAYES_POSTGRES")
        if not self.server:
            pytest.skip("ROUGHBAYES_POSTGRES names no server")
        self.script = "BEGIN; CREATE SCHEMA roughbayes_test; SET search_path = roughbayes_test;\n"

    def execute(self, statement):
        self.script += f"{statement};\n"

    def insert(self, frame, table):
        rows = frame.to_csv(header=False, index=False, na_rep="\\N", lineterminator="\n")
        self.script += f"COPY {table} FROM STDIN (FORMAT csv, NULL '\\N');\n{rows}\\.\n"

    def select(self, query):
        script = f"{self.script}SELECT row_to_json(result.*) FROM ({query}) AS result; ROLLBACK;"
        command = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", self.server]
        done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr[:1000]
        rows = [json.loads(line, object_pairs_hook=list) for line in done.stdout.split("\n")[:-1]]
        names = [name for name, _ in rows[0]]
        return pd.DataFrame([[cell for _, cell in row] for row in rows], columns=names)

    def close(self):
        pass


DATABASES = {kind.dialect: kind for kind in (SQLite, DuckDB, Postgres)}


@pytest.fixture(params=DATABASES)
def database(request):
    opened = DATABASES[request.param]()
    yield opened
    opened.close()
