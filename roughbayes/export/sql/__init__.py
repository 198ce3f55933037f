"""A model as one SELECT that adds `prediction` and `probability` to the user's table."""

import re
from itertools import chain, count

from roughbayes.columns.column import Label
from roughbayes.errors import SpecError, suggest
from roughbayes.export.sql.codes import code_stages
from roughbayes.export.sql.databases import DuckDB, Postgres, SQLite
from roughbayes.export.sql.dialect import Dialect
from roughbayes.export.sql.scores import score_stages
from roughbayes.model import Model

DIALECTS: dict[str, Dialect] = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgres": Postgres()}

_NAME_PART = r'"(?:[^"]|"")+"|[^."][^.]*'


def to_sql(model: Model, table: str = "data", dialect: str = "sqlite") -> str:
    """`table` may be `schema.table`. A part with a dot of its own goes in double quotes."""
    sql = DIALECTS.get(dialect.lower().replace("postgresql", "postgres"))
    if sql is None:
        raise SpecError(f"There is no SQL dialect {dialect!r}. {suggest(dialect, DIALECTS)}")
    stages = [*code_stages(model.scorer.gaps, sql), *score_stages(model.scorer, sql)]
    cases = " ".join(
        f"WHEN {number} THEN {_literal(label, sql)}"
        for number, label in enumerate(model.scheme.outcomes.tolist())
    )
    prediction, probability = (_free_name(name, model) for name in ("prediction", "probability"))
    results = f"CASE {sql.winner} {cases} END AS {prediction},\n  {sql.chance} AS {probability}"
    return sql.query(_qualified(table, sql), stages, results)


def _free_name(name: str, model: Model) -> str:
    """The user's columns keep their names. Only those that the model saw are known here."""
    scheme = model.scheme
    taken = {own.lower() for own in (*scheme.names, scheme.decision.name, *dict(scheme.set_aside))}
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(free for free in names if free not in taken)


def _qualified(table: str, sql: Dialect) -> str:
    parts = re.findall(_NAME_PART, table)
    if not parts or ".".join(parts) != table:
        raise SpecError(f'{table!r} is not a table name. Write name, schema.name or "a.name".')
    names = [part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts]
    return ".".join(map(sql.name, names))


def _literal(label: Label, sql: Dialect) -> str:
    if isinstance(label, str):
        return sql.text(label)
    return sql.number(label) if isinstance(label, float) else str(label).upper()
