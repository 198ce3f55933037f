"""A model as one SELECT that adds its predictions to the user's table."""

import re
from itertools import chain, count

from roughbayes.columns.column import Label
from roughbayes.errors import SpecError, suggest
from roughbayes.export.sql.databases import DuckDB, Postgres, SQLite
from roughbayes.export.sql.dialect import Dialect
from roughbayes.export.sql.outcomes import class_stages, number_stages
from roughbayes.export.sql.placing import place_stages
from roughbayes.export.sql.reasons import reason_stages
from roughbayes.export.sql.scores import ScoreStages
from roughbayes.scoring.decisions import Policy
from roughbayes.scoring.points import SCORE
from roughbayes.scoring.predictions import target_column
from roughbayes.scoring.reasons import count_reasons
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.system import Scheme

DIALECTS: dict[str, Dialect] = {"sqlite": SQLite(), "duckdb": DuckDB(), "postgres": Postgres()}

_NAME_PART = r'"(?:[^"]|"")+"|[^."][^.]*'


def to_sql(scorer: Scorer, policy: Policy, table: str, dialect: str, n_reasons: int = 0) -> str:
    """What `Model.to_sql` returns."""
    sql, scheme = dialect_named(dialect), scorer.scheme
    scores = ScoreStages(scorer.fitted, sql)
    stages = [*place_stages(scorer, sql), *scores.stages()]
    *deciding, outputs = number_stages(scores) if scheme.is_number else class_stages(scores, policy)
    stages, results = stages + deciding, {}
    if n_reasons:
        *reasoning, reasons = reason_stages(scores, policy, count_reasons(scheme, n_reasons))
        stages, outputs = stages + reasoning, reasons | outputs
        results = {name: sql.output(name) for name in reasons}
    if scheme.is_number:
        results["prediction"] = sql.output("estimate")
        results |= {end: sql.output(end) for end in ("low", "high")}
    else:
        labels = enumerate(scheme.outcomes.tolist())
        cases = " ".join(f"WHEN {code} THEN {_literal(label, sql)}" for code, label in labels)
        if name := target_column(scheme):
            results[name] = sql.output("risk")
        if (scale := scorer.scale) is not None:
            per_score = sql.number(scale.factor * (1 - 2 * scale.target))
            points = f"{sql.number(scale.offset)} + {per_score} * {scores.of('1')}"
            outputs["points"] = f"CAST(round({points}) AS INTEGER)"
            results = {SCORE: sql.output("points")} | results
        results["prediction"] = f"CASE {sql.output('winner')} {cases} END"
        results["probability"] = sql.output("chance")
    named = (f"{value} AS {sql.name(_free_name(name, scheme))}" for name, value in results.items())
    return sql.query(_qualified(table, sql), [*stages, outputs], ",\n  ".join(named))


def dialect_named(name: str) -> Dialect:
    sql = DIALECTS.get(name.lower().replace("postgresql", "postgres"))
    if sql is None:
        raise SpecError(f"There is no SQL dialect {name!r}. {suggest(name, DIALECTS)}")
    return sql


def _free_name(name: str, scheme: Scheme) -> str:
    """The user's columns keep their names. Only those that the model saw are known here."""
    taken = {own.lower() for own in (*scheme.names, scheme.decision.name, *dict(scheme.set_aside))}
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(free for free in names if free.lower() not in taken)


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
