"""PostgreSQL, DuckDB and SQLite, each in its own words."""

import re
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from roughbayes.arrays import Array
from roughbayes.export.sql.dialect import LAST_STAGE, ROW, Codes, Dialect, Stage, Total, digits_of

_NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{{1,{}}})? *$"
# PostgreSQL aborts a query on a cast that fails, so these match nothing that it would refuse.
_LEAP_YEAR = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|(0[48]|[2468][048]|[13579][26])00)"
_DAY = (
    "^(([0-9]{3}[1-9]|[0-9]{2}[1-9]0|[0-9][1-9]00|[1-9]000)-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])"
    f"|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|{_LEAP_YEAR}-02-29)"
)
_TIME = "[ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?"
_OFFSET = " ?(Z|UTC|[-+](0[0-9]|1[0-5])([0-5][0-9]|(:[0-5][0-9]){0,2}))"
_DURATION = "^(-?[0-9]{1,8} days?,?)? ?([-+]?[0-9]{1,8}:[0-5][0-9](:[0-5][0-9]([.][0-9]{1,9})?)?)?$"
_JSON_COLUMNS = ("key", "value", "type", "atom", "id", "parent", "fullkey", "path", "json", "root")
_EITHER_NAME = re.compile(r"coalesce\((.*), /\* or \*/ (.*)\)", re.DOTALL)


def _interval(text: str, is_interval: str, cast: str) -> str:
    seconds = f"extract(epoch FROM {cast}(nullif(translate({text}, '+,', ''), '') AS INTERVAL))"
    return (
        f"CAST(CASE WHEN {is_interval} THEN extract(epoch FROM {cast}({text} AS INTERVAL)) "
        f"WHEN {text} ~ '{_DURATION}' THEN {seconds} END AS FLOAT8)"
    )


def _epoch(text: str, cast: str) -> str:
    """A moment with no offset must not take the session's time zone."""
    zoned = f"replace(replace(replace({text}, ' UTC', 'Z'), ' +', '+'), ' -', '-')"
    cases = " ".join(
        f"WHEN {text} ~ '{pattern}' THEN extract(epoch FROM {cast}({moment} AS {kind}))"
        for pattern, moment, kind in [
            (f"{_DAY}({_TIME})?$", text, "TIMESTAMP"),
            (f"{_DAY}{_TIME}{_OFFSET}$", zoned, "TIMESTAMPTZ"),
        ]
    )
    return f"CAST(CASE {cases} END AS FLOAT8)"


class Postgres(Dialect):
    fence = " OFFSET 0"

    def text(self, text: str) -> str:
        """The E form reads the same under any `standard_conforming_strings`."""
        quoted = super().text(text)
        return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted

    def exp(self, power: str) -> str:
        return f"exp(greatest({power}, -600))"  # an underflow is an error here

    def _cell_of_either(self, name: str, heading: str) -> str:
        """A name that the row lacks is looked for in the query around it."""
        name, heading, row = self.name(name), self.name(heading), f"(SELECT {ROW}.*) AS own"
        spare = f"(SELECT {name} AS {heading} FROM {row}) AS spare"
        found = f"(SELECT (SELECT {heading} FROM {row}) FROM {spare})"
        return f"(SELECT {found} FROM (SELECT NULL AS {name}) AS lacking)"

    def month_of(self, seconds: str) -> str:
        return f"extract(month FROM to_timestamp(floor({seconds})) AT TIME ZONE 'UTC')"

    def is_text(self, cell: str) -> str:
        numbers = "int$|^integer|^numeric|^real|^double|^bool|^money"
        return f"CAST(pg_typeof({cell}) AS TEXT) !~ '{numbers}'"

    def _is(self, cell: str, kind: str) -> str:
        return f"pg_typeof({cell}) = CAST('{kind}' AS REGTYPE)"

    def as_number(self, cell: str) -> str:
        """By way of text, since a cast that the column's type lacks would refuse the query."""
        text = self.as_text(cell)
        exact = f"CAST({text} AS NUMERIC)"
        return (
            f"CASE WHEN {self._is(cell, 'real')} "
            f"THEN nullif(CAST(CAST({text} AS REAL) AS FLOAT8), 'NaN') "
            f"WHEN {self._is(cell, 'double precision')} THEN nullif(CAST({text} AS FLOAT8), 'NaN') "
            f"WHEN {self._is(cell, 'money')} THEN CAST(CAST({text} AS MONEY) AS NUMERIC) "
            f"WHEN length({text}) > 200 THEN NULL "
            f"WHEN {text} ~ '{_NUMBER.format(2)}' THEN CAST({text} AS FLOAT8) "
            f"WHEN {text} ~ '{_NUMBER.format(3)}' THEN CASE WHEN abs({exact}) < 1e-307 THEN 0 "
            f"ELSE CAST(least(greatest({exact}, -1e308), 1e308) AS FLOAT8) END END"
        )

    def as_seconds(self, cell: str) -> str:
        return _epoch(f"trim(to_jsonb({cell}) #>> '{{}}')", "CAST")  # ISO in any DateStyle

    def as_duration(self, cell: str) -> str:
        return _interval(f"trim({self.as_text(cell)})", self._is(cell, "interval"), "CAST")

    def cuts_reached(self, value: str, cuts: Sequence[float], first: int = 0) -> str:
        bounds = f"CAST('{{{','.join(map(str, cuts))}}}' AS FLOAT8[])"
        return f"{first} + width_bucket({value}, {bounds})"

    def lookup(self, values: Array, index: str) -> str:
        kind = "FLOAT8" if values.dtype.kind == "f" else "INTEGER"
        return self.element(f"(CAST('{{{','.join(digits_of(values))}}}' AS {kind}[]))", index)

    def array_over(self, name: str, n: int, expression: str) -> str:
        return f"ARRAY(SELECT {expression} FROM generate_series(0, {n - 1}) AS {name})"

    def total_over(self, total: Total, name: str, n: int, expression: str) -> str:
        return f"(SELECT {total}({expression}) FROM generate_series(0, {n - 1}) AS {name})"

    def query(self, table: str, stages: Sequence[Stage], results: str) -> str:
        return (
            f"SELECT {ROW}.*, scored.*\nFROM {table} AS {ROW}\nCROSS JOIN LATERAL (\n"
            f"WITH {self.chain(stages)}\nSELECT\n  {results}\nFROM {LAST_STAGE}\n) AS scored"
        )


class DuckDB(Dialect):
    def quotient(self, whole: str, divisor: int) -> str:
        return f"{whole} // {divisor}"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) ~ 'VARCHAR|ENUM.*'"

    def as_number(self, cell: str) -> str:
        return f"nullif(TRY_CAST({cell} AS DOUBLE), {self.number(np.nan)})"

    def as_seconds(self, cell: str) -> str:
        return _epoch(f"trim({self.as_text(cell)})", "TRY_CAST")

    def as_duration(self, cell: str) -> str:
        return _interval(f"trim({self.as_text(cell)})", f"typeof({cell}) = 'INTERVAL'", "TRY_CAST")

    def _cell_of_either(self, name: str, heading: str) -> str:
        """Its own CSV reader trims a heading, which gives a third name."""
        names = ", ".join(map(self.text, dict.fromkeys([heading, heading.strip(), name])))
        return f"COLUMNS(lambda own: own IN ({names}))"

    def month_of(self, seconds: str) -> str:
        return f"month(make_timestamp(CAST(floor({seconds}) AS BIGINT) * 1000000))"

    def find(self, value: str, codes: Codes) -> str:
        """A CASE would work `value` out again for each key, and a long IN becomes a join."""
        if not codes:
            return "NULL"
        texts = {self.text(key): code for key, code in codes.items() if isinstance(key, str)}
        if texts:
            place = f"enum_code(TRY_CAST({value} AS ENUM({', '.join(texts)})))"
            return self.lookup(np.array(list(texts.values())), f"CAST({place} AS INTEGER)")
        place = f"list_position(CAST('{list(codes)}' AS DOUBLE[]), {value})"
        return self.lookup(np.array(list(codes.values())), f"{place} - 1")

    def lookup(self, values: Array, index: str) -> str:
        kind = "DOUBLE" if values.dtype.kind == "f" else "INTEGER"
        return self.element(f"CAST('[{','.join(digits_of(values))}]' AS {kind}[])", index)

    def array_over(self, name: str, n: int, expression: str) -> str:
        return f"[{expression} FOR {name} IN range({n})]"

    def total_over(self, total: Total, name: str, n: int, expression: str) -> str:
        return f"list_{total}({self.array_over(name, n, expression)})"

    def query(self, table: str, stages: Sequence[Stage], results: str) -> str:
        """The table's columns travel in one struct, so their names meet none of ours."""
        first = {"kept": "struct_pack(*COLUMNS(*))", **stages[0]}
        chain = self.chain([first, *stages[1:]], f"{table} AS {ROW}", ["kept"])
        return f"WITH {chain}\nSELECT\n  kept.*,\n  {results}\nFROM {LAST_STAGE}"


class SQLite(Dialect):
    """It has no arrays, so numbers of one width stand side by side in a blob. It has no
    lateral join, but `json_each` may take an argument from the row beside it."""

    least, greatest = "min", "max"
    fence = " LIMIT -1 OFFSET 0"
    _WIDTH = 24

    def number(self, value: float) -> str:
        return repr(float(value)).replace("inf", "9e999")

    def cut(self, value: float) -> str:
        """SQLite may read many decimals one bit off. A quotient is exact, but a value that
        came in as text is off in the same way, so the lesser of the two lets both reach it."""
        literal = self.number(value)
        places = -int(Decimal(literal).as_tuple().exponent)
        whole = int(Decimal(literal).scaleb(places))
        is_exact = 4 < places <= 22 and abs(whole) < 2**53
        return f"min({literal}, {whole} / 1e{places})" if is_exact else literal

    def variable(self, name: str) -> str:
        return f"{name}.key"

    def matches(self, text: str, glob: str) -> str:
        return f"{text} GLOB '{glob}'"

    def position(self, text: str, part: str) -> str:
        return f"instr({text}, {part})"

    def _cell_of_either(self, name: str, heading: str) -> str:
        """`query` joins a row of NULLs under both names, which stands in for the one that lacks."""
        if name.lower() in _JSON_COLUMNS:
            return f"{ROW}.{self.name(heading)}"
        return f"coalesce({self.name(heading)}, /* or */ {self.name(name)})"

    def month_of(self, seconds: str) -> str:
        return f"strftime('%m', floor({seconds}), 'unixepoch')"

    def as_text(self, cell: str) -> str:
        return f"({cell} || '')"  # a cast would keep the column's collation

    def folded(self, text: str) -> str:
        for space in (9, 10, 13, 0xA0, 0x3000):
            text = f"replace({text}, char({space}), ' ')"
        # Of a run of spaces, only the last keeps the marker that each is given.
        marked = f"replace({text}, ' ', ' ' || char(1))"
        return f"lower(trim(replace(replace({marked}, char(1) || ' ', ''), char(1), '')))"

    def is_text(self, cell: str) -> str:
        return f"typeof({cell}) = 'text'"

    def as_number(self, cell: str) -> str:
        """A cast takes any start that is a number; the comparison, only the whole text."""
        return f"CASE WHEN CAST({cell} AS NUMERIC) = {cell} THEN CAST({cell} AS REAL) END"

    def as_seconds(self, cell: str) -> str:
        """`strftime` would round a fraction, take 30 February, and refuse the offset +0200."""
        text, day = f"trim({cell})", f"substr(trim({cell}), 1, 10)"
        end = f"ltrim(substr({text}, 17), ':.0123456789')"
        moment = f"substr({text}, 1, length({text}) - length({end}))"
        zone = f"replace(trim({end}), ':', '')"
        offset = (
            f"CASE WHEN {zone} IN ('', 'Z', 'UTC') THEN 0 "
            f"WHEN {zone} GLOB '[-+][0-9][0-9]' OR {zone} GLOB '[-+][0-9][0-9][0-9][0-9]' "
            f"THEN 3600 * substr({zone}, 1, 3) "
            f"+ 60 * (substr({zone}, 1, 1) || substr({zone}, 4)) END"
        )
        return (
            f"CASE WHEN date({day}, '+0 days') = {day} "
            f"THEN strftime('%s', substr({moment}, 1, 19)) "
            f"+ CAST(substr({moment}, 20) AS REAL) - {offset} END"
        )

    def as_duration(self, cell: str) -> str:
        """A cast reads the number at the start of a text, so each part needs only its start."""
        text = f"trim({cell})"
        days = f"({text} GLOB '*[0-9] day*') * CAST({text} AS INTEGER)"
        clock = f"ltrim(substr({text}, instr({text}, ' day') + 1), 'days, +')"
        after = f"substr({clock}, instr({clock}, ':') + 1)"
        seconds = (
            f"abs(CAST({clock} AS INTEGER)) * 3600 + CAST({after} AS INTEGER) * 60 "
            f"+ CAST(substr({after}, 4) AS REAL)"
        )
        return (
            f"CASE WHEN {text} GLOB '*[0-9]:[0-5][0-9]*' AND NOT {clock} GLOB '*[^0-9:.-]*' "
            f"OR {text} GLOB '*[0-9] days' "
            f"THEN {days} * 86400 + (1 - 2 * ({clock} GLOB '-*')) * ({seconds}) END"
        )

    def lookup(self, values: Array, index: str) -> str:
        digits = digits_of(values)
        width = max(map(len, digits))
        blob = f"CAST('{''.join(number.rjust(width) for number in digits)}' AS BLOB)"
        return self._slice(blob, index, width, "REAL" if values.dtype.kind == "f" else "INTEGER")

    def element(self, array: str, index: str) -> str:
        return self._slice(array, index, self._WIDTH, "REAL")

    def _slice(self, blob: str, index: str, width: int, kind: str) -> str:
        return f"CAST(substr({blob}, 1 + ({index}) * {width} * bytes, {width} * bytes) AS {kind})"

    def array_over(self, name: str, n: int, expression: str) -> str:
        joined = f"group_concat(printf('%{self._WIDTH}.15e', {expression}), '')"
        return f"(SELECT CAST({joined} AS BLOB) FROM {self._range(name, n)})"

    def total_over(self, total: Total, name: str, n: int, expression: str) -> str:
        return f"(SELECT {total}({expression}) FROM {self._range(name, n)})"

    def _range(self, name: str, n: int) -> str:
        return f"json_each('[{','.join('0' * n)}]') AS {name}"

    def output(self, name: str) -> str:
        return f"json_extract(scored.value, '$.{name}')"

    def query(self, table: str, stages: Sequence[Stage], results: str) -> str:
        outputs = ", ".join(f"'{name}', {name}" for name in stages[-1])
        first = {"bytes": "length(CAST('0' AS BLOB))", **stages[0]}  # 2 in a UTF-16 database
        pairs = filter(None, map(_EITHER_NAME.fullmatch, stages[0].values()))
        nulls = ", ".join(f"NULL AS {name}" for pair in pairs for name in pair.groups())
        spare = f"NATURAL LEFT JOIN (SELECT {nulls}) AS spare\n" if nulls else ""
        return (
            f"SELECT\n  {ROW}.*,\n  {results}\nFROM {table} AS {ROW}\n{spare}"
            f"CROSS JOIN json_each((\nWITH {self.chain([first, *stages[1:]])}\n"
            f"SELECT json_array(json_object({outputs})) FROM {LAST_STAGE}\n"
            ")) AS scored"
        )
