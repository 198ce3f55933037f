"""Format 2: a model's dataclasses as plain data for JSON, field for field, and back.

What JSON has no form for is an object with the key `$`: an array, a notice, a run of whole
numbers, or a reference to an attribute, so that each of those is written once.
"""

from dataclasses import fields, is_dataclass
from datetime import date
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

from roughbayes.arrays import Array
from roughbayes.notices import Notice
from roughbayes.scoring.tables import whole_steps
from roughbayes.storage.contents import Contents
from roughbayes.system.attribute import Attribute

_SHORTEST_RUN, _LONGEST_RUN = 12, 100_000


def to_plain(contents: Contents) -> dict[str, Any]:
    """The fields of `Contents`, after the list of `attributes` that they refer to."""
    numbers: dict[Attribute, int] = {}
    parts = _plain(_fields_of(contents, Contents), numbers)
    return {"attributes": [_plain(_fields_of(own), {}) for own in numbers], **parts}


def from_plain(body: Any) -> Contents:
    """The inverse of `to_plain`."""
    parts = {**body}
    attributes = [validated(Attribute, _resolved(own, [])) for own in parts.pop("attributes")]
    return validated(Contents, _resolved(parts, attributes))


def validated[T](kind: type[T], data: Any) -> T:
    """A dataclass from plain data, with each field checked against its type."""
    return _adapter(kind).validate_python([data])[0]  # type: ignore[arg-type]


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)
    return TypeAdapter(list[kind], config=config)  # type: ignore[valid-type]


def _fields_of(record: Any, kind: type | None = None) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(kind or record)}


def _plain(value: Any, numbers: dict[Attribute, int]) -> Any:
    if isinstance(value, Attribute):
        return {"$": "attribute", "at": numbers.setdefault(value, len(numbers))}
    if isinstance(value, np.ndarray):
        return _plain_array(value)
    if isinstance(value, Notice):
        record = {"text": str(value), "kind": value.kind, "columns": value.columns}
        return {"$": "notice", **_plain(record | {"facts": value.facts}, numbers)}
    if isinstance(value, BaseModel):
        return _plain(value.model_dump(exclude_unset=True), numbers)
    if is_dataclass(value):
        return _plain(_fields_of(value), numbers)
    if isinstance(value, dict):
        # A user's proximity function has done its work: the classes that it gave are stored.
        own = {key: _plain(item, numbers) for key, item in value.items() if not callable(item)}
        return {"$": "object", "items": list(own.items())} if "$" in own else own
    if isinstance(value, list | tuple):
        items = [_plain(item, numbers) for item in value]
        return {"$": "run", "first": items[0], "last": items[-1]} if _is_run(items) else items
    if isinstance(value, date):
        return value.isoformat()
    return value.item() if isinstance(value, np.generic) else value


def _is_run(items: list[Any]) -> bool:
    is_long = _SHORTEST_RUN <= len(items) <= _LONGEST_RUN and {*map(type, items)} == {int}
    return is_long and items == list(range(items[0], items[0] + len(items)))


def _plain_array(array: Array) -> dict[str, Any]:
    head = {"$": "array", "shape": list(array.shape)}
    if array.dtype.kind != "f":
        return head | {"type": "bool" if array.dtype == bool else "int", "values": _flat(array)}
    steps = whole_steps(array.astype(float))
    if steps is None:
        return head | {"type": "float", "values": _flat(array)}
    return head | {"type": "float", "unit": steps[1], "values": _flat(steps[0])}


def _flat(array: Array) -> list[Any]:
    return array.ravel().tolist()


def _resolved(value: Any, attributes: list[Attribute]) -> Any:
    if isinstance(value, list):
        return [_resolved(item, attributes) for item in value]
    if not isinstance(value, dict):
        return value
    match value.get("$"):
        case None:
            return {key: _resolved(item, attributes) for key, item in value.items()}
        case "object":
            return {key: _resolved(item, attributes) for key, item in value["items"]}
        case "array":
            dtype = {"bool": bool, "int": np.int64, "float": float}[value["type"]]
            array: Array = np.array(value["values"], dtype).reshape(value["shape"])
            return array * float(value["unit"]) if "unit" in value else array
        case "notice":
            facts = _resolved(value["facts"], attributes)
            return Notice(value["text"], value["kind"], value["columns"], **facts)
        case "run" if value["last"] - value["first"] < _LONGEST_RUN:
            return list(range(value["first"], value["last"] + 1))
        case "attribute":
            return attributes[value["at"]]
    raise ValueError(f"{value['$']!r} is not a part of a model")
