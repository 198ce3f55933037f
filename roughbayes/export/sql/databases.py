"""PostgreSQL, DuckDB and SQLite, each in its own words."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from roughbayes.arrays import Array
from roughbayes.export.sql.dialect import LAST_STAGE, ROW, Codes, Dialect, Stage, Total, digits_of

_NUMBER = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})? *$"
_DAY = "^[0-9]{4}-[01][0-9]-[0-3][0-9]"
_TIME = "[ T][0-2][0-9]:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_OFFSET = "(Z|[-+][0-9][0-9](:?[0-9][0-9]){0,2})"
_DURATION = "^(-?[0-9]+ days?,?)? ?([-+]?[0-9]+:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?)?$"


def _interval(text: str, cast: str) -> str:
    seconds = f"extract(epoch FROM {cast}(nullif(translate({text}, '+,', ''), '') AS INTERVAL))"
    return f"CAST(CASE WHEN {text} ~ '{_DURATION}' THEN {seconds} END AS FLOAT8)"


def _epoch(text: str, matches: str, cast: str) -> str:
    """A moment with no offset must not take the session's time zone."""
    cases = " ".join(
        f"WHEN {text} {matches} '{pattern}' THEN extract(epoch FROM {cast}({text} AS {kind}))"
        for pattern, kind in [
            (f"{_DAY}({_TIME})?$", "TIMESTAMP"),
            (f"{_DAY}{_TIME}{_OFFSET}$", "TIMESTAMPTZ"),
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

    def matches(self, text: str, glob: str) -> str:
        return f"{text} ~ '^{glob.replace('*', '.*')}$'"

    def is_text(self, cell: str) -> str:
        return f"CAST(pg_typeof({cell}) AS TEXT) !~ 'int$|^integer|^numeric|^real|^double|^bool'"

    def as_number(self, cell: str) -> str:
        text = self.as_text(cell)
        return f"CASE WHEN {text} ~ '{_NUMBER}' THEN CAST({text} AS FLOAT8) END"

    def as_seconds(self, cell: str) -> str:
        return _epoch(f"trim(to_jsonb({cell}) #>> '{{}}')", "~", "CAST")  # ISO in any DateStyle

    def as_duration(self, cell: str) -> str:
        return _interval(f"trim({self.as_text(cell)})", "CAST")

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
        return _epoch(f"trim({self.as_text(cell)})", "~", "TRY_CAST")

    def as_duration(self, cell: str) -> str:
        return _interval(f"trim({self.as_text(cell)})", "TRY_CAST")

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
        """`strftime` would round a fraction of a second, so that is added apart."""
        text = f"trim({cell})"
        whole = f"substr({text}, 1, 19) || ltrim(substr({text}, 20), '.0123456789')"
        return (
            f"CASE WHEN {self.matches(text, '????-??-?????:??:??.*')} "
            f"THEN strftime('%s', {whole}) + CAST(substr({text}, 20) AS REAL) "
            f"WHEN {self.matches(text, '????-??-??*')} THEN strftime('%s', {text}) + 0 END"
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
        return (
            f"SELECT\n  {ROW}.*,\n  {results}\nFROM {table} AS {ROW}\n"
            f"CROSS JOIN json_each((\nWITH {self.chain([first, *stages[1:]])}\n"
            f"SELECT json_array(json_object({outputs})) FROM {LAST_STAGE}\n"
            ")) AS scored"
        )
