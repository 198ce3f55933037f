"""Three databases behind one small interface. The tests start a PostgreSQL of their own."""

import glob
import os
import shutil
import sqlite3
import subprocess
import tempfile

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


class Postgres(SQLite):
    """Each test works in a transaction that is undone."""

    dialect = "postgres"

    def __init__(self, folder):
        psycopg = pytest.importorskip("psycopg")
        self.connection = psycopg.connect(host=folder, user="postgres", prepare_threshold=None)
        for kind in ("date", "timestamp", "timestamptz"):  # in whichever DateStyle a test sets
            self.connection.adapters.register_loader(kind, psycopg.types.string.TextLoader)

    def insert(self, frame, table):
        rows = frame.to_csv(header=False, index=False, na_rep="\\N", lineterminator="\n")
        with self.connection.cursor().copy(
            f"COPY {table} FROM STDIN (FORMAT csv, NULL '\\N')"
        ) as copy:
            copy.write(rows)


@pytest.fixture(scope="session")
def postgres_folder():
    """Where the server has its files and its socket. It listens on no port."""
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    if not found or os.name != "posix":
        pytest.skip("PostgreSQL is not installed here: there is no initdb, or no Unix socket")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:

        def run(program, *arguments):
            command = [os.path.join(os.path.dirname(found), program), "-D", f"{folder}/data"]
            subprocess.run([*command, *arguments], user=user, cwd=folder, check=True)

        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-k {folder} -c listen_addresses= -c fsync=off -c jit=off"
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", options)
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "-w", "-m", "immediate")


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request):
    if request.param == "postgres":
        opened = Postgres(request.getfixturevalue("postgres_folder"))
    else:
        opened = SQLite() if request.param == "sqlite" else DuckDB()
    yield opened
    opened.close()
