"""A commented spec, to edit, that gives the same classes as the settings it was written from."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from roughbayes.columns.format import Format
from roughbayes.errors import SpecError
from roughbayes.spec import ColumnSpec, Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

_MOST_SHOWN = 30
_NOT_IN_TOML = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")

_INTRODUCTION = """\
# What roughbayes found in the table. Edit it, then pass it with --spec.
# A line such as "# cuts = ..." shows what the other settings give now, and follows them when
# they change. Remove its "#" to fix it, or to give your own.
#
# kind:       numeric, date, ordinal, nominal, or aside to leave the column out
# cuts:       where each class after the first begins
# labels:     a name for each class, lowest first
# order:      an ordinal column's levels, lowest first
# alpha, grouping, proximity: for one column, as at the top for all
# preference: "cost" where lower is better
"""
_EXAMPLES = {"alpha": 0.85, "rules": "compact", "max_rules": 10, "bayes": "weighted"}


def spec_text(scheme: Scheme, settings: Settings) -> str:
    """TOML with the user's settings and each column's kind. What follows from those is comment."""
    given = settings.model_dump(exclude={"columns"}, exclude_defaults=True)
    given.pop("decision", None)
    top = {"decision": scheme.decision.name, **given}
    if scheme.id is not None:
        top["id"] = scheme.id
    lines = [_INTRODUCTION, *_pairs(top)]
    lines += [f"# {line}" for line in _pairs({k: v for k, v in _EXAMPLES.items() if k not in top})]
    for attribute in (*scheme.attributes, scheme.decision):
        if attribute.column.part is None:
            lines += _used_column(attribute, settings.columns.get(attribute.name))
    for name, reason in scheme.set_aside:
        if name != scheme.id:
            keys = _given(settings.columns.get(name)) | {"kind": "aside"}
            lines += [*_heading(name), f"# Set aside: {_escaped(reason)}.", *_pairs(keys)]
    return "\n".join(lines) + "\n"


def _used_column(attribute: Attribute, own: ColumnSpec | None) -> Iterator[str]:
    column = attribute.column
    # Stating that truth values are nominal would have them read as text.
    is_truth = any(isinstance(level, bool) for level in column.levels[:1])
    keys = ({} if is_truth else {"kind": column.kind}) | _given(own)
    found: dict[str, Any] = {"kind": column.kind}
    yield from _heading(column.name)
    if column.is_measured:
        yield f"# From {column.show(column.low)} to {column.show(column.high)}."
        plain = replace(column, format=Format())  # a spec gives times as seconds
        found["cuts"] = [_Literal(plain.show(cut)) for cut in attribute.cuts]
        found["labels"] = attribute.labels
    else:
        yield f"# {len(column.levels):,} levels{', and a pool of rare ones' * attribute.is_pooled}."
        found["order"] = list(map(str, column.levels))
        if attribute.is_ordered and isinstance(column.levels[0], str):
            keys.setdefault("order", found["order"])  # words have no order of their own
        if attribute.is_pooled:
            del found["order"]  # it would leave out the rare levels
    yield from _pairs(keys)
    shown = {key: v for key, v in found.items() if key not in keys and len(v) <= _MOST_SHOWN}
    yield from (f"# {line}" for line in _pairs(shown))


def _given(own: ColumnSpec | None) -> dict[str, Any]:
    return {} if own is None else own.model_dump(exclude_defaults=True)


def _heading(name: str) -> list[str]:
    return ["", f"[columns.{_key(name)}]"]


def _pairs(section: dict[str, Any]) -> list[str]:
    return [f"{_key(key)} = {_value(value)}" for key, value in section.items()]


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


class _Literal(str):
    """A number or a date, already spelled as TOML has it."""


def _value(value: Any) -> str:
    if isinstance(value, _Literal | date):
        return str(value)
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if callable(value):
        raise SpecError("A proximity function cannot be written in a spec. Give it as a matrix.")
    return _escaped(json.dumps(value, ensure_ascii=False))


def _escaped(text: str) -> str:
    return _NOT_IN_TOML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
