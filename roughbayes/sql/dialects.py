"""The few things that each database says in its own way: text, arrays, loops, the outer query.

A query is a run of stages. Each names some values of one row, for later stages to use.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, TypeAlias

from roughbayes.arrays import Array
from roughbayes.errors import LimitError

MOST_STAGE_COLUMNS = 1600  # PostgreSQL allows 1,664 in a select list, and SQLite 2,000

Stage: TypeAlias = dict[str, str]
"""Name → expression. Only the first stage reads the table, as `ROW`."""
Total: TypeAlias = Literal["sum", "max", "min"]

ROW = "roughbayes_row"


class Dialect(ABC):
    """Arrays count from 0 here. `over` runs a variable from 0 to n − 1."""

    winner, chance = "winner", "chance"
    """How the results name the two values that the stages end in."""
    least = "least"
    _FENCE = ""
    """Keeps the planner from copying a stage's expressions into each place that uses them."""
    _FROM = ""

    def name(self, text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    def text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def number(self, value: float) -> str:
        """A double, where a bare literal would be a decimal."""
        return f"CAST('{float(value)!r}' AS FLOAT8)"

    def cut(self, value: float) -> str:
        return self.number(value)

    def variable(self, name: str) -> str:
        return name

    def exp(self, power: str) -> str:
        return f"exp({power})"

    def quotient(self, whole: str, divisor: int) -> str:
        return f"{whole} / {divisor}"

    @abstractmethod
    def lookup(self, values: Array, index: str) -> str:
        """An element of a constant array, in constant time."""

    def element(self, array: str, index: str) -> str:
        """An element of what `array_over` made."""
        return f"{array}[1 + {index}]"

    @abstractmethod
    def array_over(self, name: str, n: int, expression: str) -> str: ...

    @abstractmethod
    def total_over(self, total: Total, name: str, n: int, expression: str) -> str: ...

    @abstractmethod
    def query(self, table: str, stages: Sequence[Stage], results: Stage) -> str:
        """The table's columns and then `results`."""

    def _chain(self, stages: Sequence[Stage], always: Sequence[str] = ()) -> str:
        """The stages as a WITH clause that ends in `roughbayes_last`."""
        parts, wanted = [], {"winner", "chance", *always}
        names = [*(f"roughbayes_{number}" for number in range(1, len(stages))), "roughbayes_last"]
        for number, stage in reversed(list(enumerate(stages))):
            passed = [name for earlier in stages[:number] for name in earlier if name in wanted]
            own = {name: value for name, value in stage.items() if name in wanted}
            columns = [f"{value} AS {name}" for name, value in own.items()]
            if number:
                columns[:0] = filter(None, [", ".join(passed)])
                wanted.update(re.findall(r"\b[a-z]\w*", " ".join(own.values())))
            if len(own) + len(passed) > MOST_STAGE_COLUMNS:
                raise LimitError(
                    f"The query would need {len(own) + len(passed):,} working columns; the limit "
                    f"is {MOST_STAGE_COLUMNS:,}. Fit the model on fewer columns."
                )
            source = f"\n  FROM {names[number - 1]}" if number else self._FROM
            body = ",\n    ".join(columns) or "0"
            parts.append(f"{names[number]} AS (\n  SELECT\n    {body}{source}{self._FENCE}\n)")
        return "WITH " + ", ".join(reversed(parts))


def _digits(values: Array) -> list[str]:
    """Twelve decimals, a thousandth of what makes a tie."""
    if values.dtype.kind != "f":
        return list(map(str, values.ravel().tolist()))
    return [f"{value:.12f}".rstrip("0").rstrip(".") for value in values.ravel().tolist()]


def _selected(results: Stage) -> str:
    return ",\n  ".join(f"{value} AS {name}" for name, value in results.items())


class Postgres(Dialect):
    _FENCE = " OFFSET 0"

    def text(self, text: str) -> str:
        """The E form reads the same under any `standard_conforming_strings`."""
        quoted = super().text(text)
        return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted

    def exp(self, power: str) -> str:
        return f"exp(greatest({power}, -600))"  # an underflow is an error here

    def lookup(self, values: Array, index: str) -> str:
        kind = "FLOAT8" if values.dtype.kind == "f" else "INTEGER"
        return self.element(f"(CAST('{{{','.join(_digits(values))}}}' AS {kind}[]))", index)

    def array_over(self, name: str, n: int, expression: str) -> str:
        return f"ARRAY(SELECT {expression} FROM generate_series(0, {n - 1}) AS {name})"

    def total_over(self, total: Total, name: str, n: int, expression: str) -> str:
        return f"(SELECT {total}({expression}) FROM generate_series(0, {n - 1}) AS {name})"

    def query(self, table: str, stages: Sequence[Stage], results: Stage) -> str:
        return (
            f"SELECT {ROW}.*, scored.*\nFROM {table} AS {ROW}\nCROSS JOIN LATERAL (\n"
            f"{self._chain(stages)}\nSELECT\n  {_selected(results)}\nFROM roughbayes_last\n) AS scored"
        )


class DuckDB(Dialect):
    _FROM = f"\n  FROM roughbayes_0 AS {ROW}"

    def quotient(self, whole: str, divisor: int) -> str:
        return f"{whole} // {divisor}"

    def lookup(self, values: Array, index: str) -> str:
        kind = "DOUBLE" if values.dtype.kind == "f" else "INTEGER"
        return self.element(f"CAST('[{','.join(_digits(values))}]' AS {kind}[])", index)

    def array_over(self, name: str, n: int, expression: str) -> str:
        return f"[{expression} FOR {name} IN range({n})]"

    def total_over(self, total: Total, name: str, n: int, expression: str) -> str:
        return f"list_{total}({self.array_over(name, n, expression)})"

    def query(self, table: str, stages: Sequence[Stage], results: Stage) -> str:
        """The table's columns travel in one struct, so their names meet none of ours."""
        first = {"kept": "struct_pack(*COLUMNS(*))", **stages[0]}
        chain = self._chain([first, *stages[1:]], ["kept"]).removeprefix("WITH ")
        return (
            f"WITH roughbayes_0 AS (SELECT * FROM {table}), {chain}\n"
            f"SELECT\n  kept.*,\n  {_selected(results)}\nFROM roughbayes_last"
        )


class SQLite(Dialect):
    """It has no arrays, so numbers of one width stand side by side in a blob. It has no
    lateral join, but `json_each` may take an argument from the row beside it."""

    winner, chance = "CAST(scored.key AS INTEGER)", "scored.value"
    least = "min"
    _FENCE = " LIMIT -1 OFFSET 0"
    _WIDTH = 24

    def number(self, value: float) -> str:
        return repr(float(value))

    def cut(self, value: float) -> str:
        """SQLite may read many decimals one bit off. A quotient is exact, but a value that
        came in as text is off in the same way, so the lesser of the two lets both reach it."""
        places = -int(Decimal(self.number(value)).as_tuple().exponent)
        whole = int(Decimal(self.number(value)).scaleb(places))
        if not (4 < places <= 22 and abs(whole) < 2**53):
            return self.number(value)
        return f"min({self.number(value)}, {whole} / 1e{places})"

    def variable(self, name: str) -> str:
        return f"{name}.key"

    def lookup(self, values: Array, index: str) -> str:
        digits = _digits(values)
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

    def query(self, table: str, stages: Sequence[Stage], results: Stage) -> str:
        first = {"bytes": "length(CAST('0' AS BLOB))", **stages[0]}  # 2 in a UTF-16 database
        return (
            f"SELECT\n  {ROW}.*,\n  {_selected(results)}\nFROM {table} AS {ROW}\n"
            f"CROSS JOIN json_each((\n{self._chain([first, *stages[1:]])}\n"
            "SELECT json_object(CAST(winner AS TEXT), chance) FROM roughbayes_last\n)) AS scored"
        )
