"""Numbers, dates and times in the style that training found, such as `1.234,5 €` or `31/01/24`.

SQLite has no regular expressions, so the text is taken apart in stages that every database has.
Each function gives those stages, and an expression for the value. It is NULL for other text.
"""

from collections.abc import Iterable

from roughbayes.columns.format import Format
from roughbayes.export.sql.dialect import Dialect, Stage
from roughbayes.spelling import MONTH_NAMES, spellings_of_unit

_GROUPS = " '’\u00a0\u202f\u2009"
_SIGNS = {"−": "-", "≤": "<=", "≥": ">=", ",–": ",-", ".–": ".-"}
_MOST_DIGITS = 40
_HALF_DAY = 43_200
_MONTHS = "".join(f" {name[:3].lower()}" for name in MONTH_NAMES)


def styled_number(own: Format, cell: str, key: str, sql: Dialect) -> tuple[list[Stage], str]:
    """`key` makes the stages' names distinct."""
    text, bare, body, usual, other, plain = (
        f"{name}{key}" for name in ("ta", "tb", "tc", "td", "te", "tf")
    )
    dropped = dict.fromkeys([*spellings_of_unit(own.unit), *_GROUPS], "")
    readings = {
        ".": usual,
        ",": other,
        "plain": f"CASE WHEN {other} IS NULL OR {usual} = {body} THEN {usual} END",
        "unknown": f"CASE WHEN {usual} <> {other} THEN NULL ELSE coalesce({usual}, {other}) END",
    }
    stages = [
        {text: f"trim({sql.as_text(cell)})"},
        {bare: _replaced(text, (dropped | _SIGNS).items(), sql)},
        {body: f"trim({bare}, '<>=()+-')"},
        {usual: _ungrouped(body, ",", ".", sql), other: _ungrouped(body, ".", ",", sql)},
        {plain: readings[own.decimal]},
    ]
    signs = ("-*", "[(<>=]*-*", "*[0-9]-*", "[(]*[)]")  # but 120,- is a whole price
    is_negative = " OR ".join(sql.matches(bare, glob) for glob in signs)
    whole = sql.as_number(f"replace({plain}, '.', '')")
    point = sql.position(plain, "'.'")
    places = f"length({plain}) - coalesce(nullif({point}, 0), length({plain}))"
    if own.unit == "%":
        places += f" + CASE WHEN {sql.matches(text, '*%*')} THEN 2 ELSE 0 END"
    bounds = (("<[0-9.,-]*", -1), (">[0-9.,-]*", 1)) if own.reads_bounds else (("[<>]*", "NULL"),)
    step = " ".join(f"WHEN {sql.matches(bare, glob)} THEN {size}" for glob, size in bounds)
    signed = f"CASE WHEN {is_negative} THEN -1 ELSE 1 END * {whole} + CASE {step} ELSE 0 END"
    zero = f"CASE WHEN {bare} IN ('-', '–', '—') AND {text} <> {bare} THEN 0 END"
    return stages, sql.first(f"({signed}) / power({sql.number(10)}, {places})", zero)


def _replaced(text: str, pairs: Iterable[tuple[str, str]], sql: Dialect) -> str:
    for old, new in pairs:
        text = f"replace({text}, {sql.text(old)}, {sql.text(new)})"
    return text


def _ungrouped(body: str, group: str, mark: str, sql: Dialect) -> str:
    """The digits with a decimal point, if each `group` mark stands where one of thousands can."""
    digit, at = "[0-9]", f"[{group}]"
    faults = [
        *("*[^0-9.,]*x", f"[0{group}]*{at}*", f"{at}*", f"*[{mark}]*[.,]*", f"*{at}[^0-9]*"),
        *(f"*{at}{digit}[^0-9]*", f"*{at}{digit * 2}[^0-9{group}]*"),
        *(f"*{at}{digit * 4}*", f"*{digit * 4}{at}*"),
    ]
    is_faulty = " OR ".join(sql.matches(f"({body} || 'x')", glob) for glob in faults)
    digits = _replaced(body, [(group, ""), (mark, ".")], sql)
    return f"CASE WHEN length({body}) <= {_MOST_DIGITS} AND NOT ({is_faulty}) THEN {digits} END"


def styled_time(text: str, sql: Dialect) -> str:
    """A duration, or a time of day with or without `am` or `pm`. `text` is in lower case."""
    seconds = sql.as_duration(f"replace(replace({text}, 'am', ''), 'pm', '')")
    return (
        f"{seconds} + CASE WHEN {sql.matches(text, '12:*am')} THEN -{_HALF_DAY} "
        f"WHEN {sql.matches(text, '12:*')} THEN 0 "
        f"WHEN {sql.matches(text, '*pm')} THEN {_HALF_DAY} ELSE 0 END"
    )


def styled_date(own: Format, cell: str, key: str, sql: Dialect) -> tuple[list[Stage], str]:
    """Two or three fields, in the order that their shapes or else the format gives; and a time."""
    text, iso, time, given = (f"{name}{key}" for name in ("ta", "tb", "tc", "td"))
    rests, fields, numbers = ([f"t{kind}{n}_{key}" for n in range(4)] for kind in "rfn")
    spaced = _replaced(text, ((mark, " ") for mark in "/-."), sql)
    lowered = f"lower(trim({sql.as_text(cell)}))"
    is_packed = sql.matches(given, "[0-9][0-9][a-z][a-z][a-z][0-9]*")  # as Stata and SAS write
    apart = " || ' ' || ".join(f"substr({given}, {at})" for at in ("1, 2", "3, 3", "6, 4", "11"))
    stages = [
        {given: _replaced(lowered, [("\u202f", " "), ("\u00a0", " "), (", ", " ")], sql)},
        {text: f"CASE WHEN {is_packed} THEN trim({apart}) ELSE {given} END"},
        {rests[0]: f"{spaced} || '   '"},
    ]
    for before, rest, field in zip(rests, rests[1:], fields[1:], strict=False):
        end = sql.position(before, "' '")
        stages.append(
            {rest: f"substr({before}, {end} + 1)", field: f"substr({before}, 1, {end} - 1)"}
        )
    after = f"substr({text}, length({rests[0]}) - length({rests[3]}) + 1)"
    stages.append({time: after} | {numbers[n]: _field(fields[n], sql) for n in (1, 2, 3)})

    _, a, b, c = numbers

    def day(year: int, month: str, of_month: str) -> str:
        short = f"{own.first_year} + ({numbers[year]} + {100 - own.first_year % 100}) % 100"
        full = f"CASE length({fields[year]}) WHEN 4 THEN {numbers[year]} WHEN 2 THEN {short} END"
        digits = f"100000000 + {full} * 10000 + {month} * 100 + {of_month}"
        return f"CASE WHEN {month} + {of_month} < 100 THEN {digits} END"

    is_named = [sql.matches(field, "[a-z]*") for field in fields]
    open_orders = {None: (f"{a} > 12", f"{b} > 12 OR {a} = {b}"), True: ("1 = 1", "1 = 0")}
    day_first, month_first = open_orders.get(own.day_first, ("1 = 0", "1 = 1"))
    last = f"CASE {fields[3]} WHEN '' THEN 1 ELSE {c} END"
    whole = (
        f"CASE WHEN length({fields[1]}) = 4 AND NOT {is_named[1]} "
        f"THEN {day(1, b, last)} "
        f"WHEN {fields[3]} = '' THEN {day(2, a, '1')} "
        f"WHEN {is_named[1]} THEN {day(3, a, b)} "
        f"WHEN {is_named[2]} OR {day_first} THEN {day(3, b, a)} "
        f"WHEN {month_first} THEN {day(3, a, b)} END"
    )
    stages.append({iso: sql.as_text(whole)})
    midnight = sql.as_seconds(
        f"(substr({iso}, 2, 4) || '-' || substr({iso}, 6, 2) || '-' || substr({iso}, 8))"
    )
    return stages, f"{midnight} + CASE {time} WHEN '' THEN 0 ELSE {styled_time(time, sql)} END"


def _field(text: str, sql: Dialect) -> str:
    """A number of one, two or four digits, or a month's number for its name."""
    shapes = " OR ".join(sql.matches(text, "[0-9]" * length) for length in (1, 2, 4))
    place = sql.position(sql.text(_MONTHS), f"' ' || substr({text} || '..', 1, 3)")
    month = sql.quotient(f"(nullif({place}, 0) + 3)", 4)
    return f"CASE WHEN {shapes} THEN CAST({text} AS INTEGER) ELSE {month} END"
