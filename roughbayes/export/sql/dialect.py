"""What a query needs of a database: quoting, reading cells, arrays, loops and an outer SELECT.

A query is a run of stages. Each names some values of one row, for later stages to use.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal

from roughbayes.arrays import Array
from roughbayes.errors import LimitError

MOST_WORKING_COLUMNS = 1600  # PostgreSQL allows 1,664 in a select list, and SQLite 2,000

type Stage = dict[str, str]
"""Name → expression. Only the first stage reads the table, as `ROW`."""
type Total = Literal["sum", "max", "min"]
type Codes = Mapping[str, int] | Mapping[float, int]

ROW = "roughbayes_row"
LAST_STAGE = "roughbayes_last"

_ADDED_IN_A_ROW = 30  # each + is a level of the parse tree, and databases limit its depth
_MOST_TO_COMPARE_IN_TURN = 40  # a longer list of one code is left to IN, which hashes it
_MOST_CUTS_IN_TURN = 8
_NAME_OR_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\b([a-z]\w*)""")


class Dialect(ABC):
    """Arrays count from 0 here, and `…_over` runs a variable from 0 to n − 1."""

    least, greatest = "least", "greatest"
    fence = ""
    """Keeps the planner from copying a stage's expressions into each place that uses them."""

    def name(self, text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    def text(self, text: str) -> str:
        """No database takes a NUL in a query, and the library passes over it in a level."""
        return "'" + text.replace("'", "''").replace("\0", "") + "'"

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

    def first(self, *values: str) -> str:
        given = [value for value in values if value != "NULL"] or ["NULL"]
        return "coalesce(" + ",\n      ".join(given) + ")" if given[1:] else f"({given[0]})"

    def matches(self, text: str, glob: str) -> str:
        """Whether the whole text fits a pattern of `*` and `[…]`."""
        return f"{text} ~ '^{glob.replace('*', '.*')}$'"

    def position(self, text: str, part: str) -> str:
        """From 1; 0 if the text lacks it."""
        return f"strpos({text}, {part})"

    def cell(self, name: str, heading: str = "") -> str:
        """The table may name the column as its file did, with more spaces, or as the model does."""
        return self._cell_of_either(name, heading) if heading else f"{ROW}.{self.name(name)}"

    @abstractmethod
    def _cell_of_either(self, name: str, heading: str) -> str: ...

    @abstractmethod
    def month_of(self, seconds: str) -> str:
        """From 1, in UTC."""

    def as_text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT)"

    def folded(self, text: str) -> str:
        """In lower case, with one space between words and none around them."""
        return f"lower(trim(regexp_replace({text}, '[[:space:]\u00a0\u3000]+', ' ', 'g')))"

    @abstractmethod
    def is_text(self, cell: str) -> str: ...

    @abstractmethod
    def as_number(self, cell: str) -> str:
        """A double. NULL for NaN, and for text that is not a number as programs write it."""

    @abstractmethod
    def as_seconds(self, cell: str) -> str:
        """Since 1970, in UTC unless the cell has an offset. NULL for text that is not ISO 8601."""

    @abstractmethod
    def as_duration(self, cell: str) -> str:
        """The seconds in a time or an interval, or in text such as `09:30` or `2 days 01:00:00`."""

    def cuts_reached(self, value: str, cuts: Sequence[float], first: int = 0) -> str:
        """How many of the rising cuts the value reaches, plus `first`; NULL for NULL."""
        if len(cuts) > _MOST_CUTS_IN_TURN:
            half = len(cuts) // 2
            below = self.cuts_reached(value, cuts[:half], first)
            above = self.cuts_reached(value, cuts[half + 1 :], first + half + 1)
            return f"CASE WHEN {value} < {self.cut(cuts[half])} THEN {below} ELSE {above} END"
        cases = (f"WHEN {value} < {self.cut(x)} THEN {n} " for n, x in enumerate(cuts, first))
        return f"CASE {''.join(cases)}WHEN {value} IS NOT NULL THEN {first + len(cuts)} END"

    def find(self, value: str, codes: Codes) -> str:
        """The code of a text or number, or NULL."""
        groups: dict[int, list[str]] = {}
        for key, code in codes.items():
            literal = self.text(key) if isinstance(key, str) else self.number(key)
            groups.setdefault(code, []).append(literal)
        in_turn, hashed = "", ""
        for code, keys in groups.items():
            if len(keys) > _MOST_TO_COMPARE_IN_TURN:
                hashed += f"WHEN {value} IN ({', '.join(keys)}) THEN {code} "
            else:
                in_turn += "".join(f"WHEN {key} THEN {code} " for key in keys)
        rest = f"CASE {hashed}END" if hashed else "NULL"
        return f"CASE {value} {in_turn}ELSE {rest} END" if in_turn else rest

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

    def output(self, name: str) -> str:
        """A value of the last stage, as the results refer to it."""
        return name

    @abstractmethod
    def query(self, table: str, stages: Sequence[Stage], results: str) -> str:
        """The table's columns, and then `results`."""

    def chain(self, stages: Sequence[Stage], source: str = "", kept: Sequence[str] = ()) -> str:
        """The stages as common table expressions, with only the values that are used later."""
        parts, wanted = [], {*stages[-1], *kept}
        names = [*(f"roughbayes_{number}" for number in range(1, len(stages))), LAST_STAGE]
        for number, stage in reversed(list(enumerate(stages))):
            passed = [name for earlier in stages[:number] for name in earlier if name in wanted]
            own = {name: value for name, value in stage.items() if name in wanted}
            if len(own) + len(passed) > MOST_WORKING_COLUMNS:
                raise LimitError(
                    f"The query would need {len(own) + len(passed):,} working columns; the limit "
                    f"is {MOST_WORKING_COLUMNS:,}. Fit the model on fewer columns."
                )
            wanted.update(_NAME_OR_QUOTED.findall(" ".join(own.values())))
            lines = [", ".join(passed), *(f"{value} AS {name}" for name, value in own.items())]
            columns = ",\n    ".join(filter(None, lines)) or "0"
            below = names[number - 1] if number else source
            end = f"\n  FROM {below}{self.fence}" if below else self.fence
            parts.append(f"{names[number]} AS (\n  SELECT\n    {columns}{end}\n)")
        return ", ".join(reversed(parts))


def add_up(addends: Sequence[str]) -> str:
    if len(addends) <= _ADDED_IN_A_ROW:
        return "\n      + ".join(addends) or "0"
    starts = range(0, len(addends), _ADDED_IN_A_ROW)
    return add_up([f"({add_up(addends[at : at + _ADDED_IN_A_ROW])})" for at in starts])


def digits_of(values: Array) -> list[str]:
    """Fourteen digits, which keep a score to well within what makes a tie."""
    if values.dtype.kind != "f":
        return list(map(str, values.ravel().tolist()))
    return [f"{value:.14g}" for value in values.ravel().tolist()]
