"""Searches break ties by position, so the attributes are put in an order of their own."""

from dataclasses import replace
from zlib import crc32

from roughbayes.inference import x_log_x
from roughbayes.rules.rule import Condition
from roughbayes.system.system import OrderedSystem

_ROWS_TO_COMPARE = 20_000


def by_content(system: OrderedSystem) -> tuple[OrderedSystem, list[int]]:
    """The system with the attribute that tells most alone first; and where each one was."""
    some = replace(system, values=None).take(slice(_ROWS_TO_COMPARE))

    def key(position: int) -> tuple[float, list[float], int, str]:
        attribute, codes = some.attributes[position], some.codes[position]
        counts = some.count(codes, attribute.unknown + 1)
        entropy = x_log_x(counts.sum(axis=1)).sum() - x_log_x(counts).sum()
        return (
            round(float(entropy), 6),
            counts.round(6).ravel().tolist(),
            crc32(codes),
            attribute.name,
        )

    order = sorted(range(len(system.attributes)), key=key)
    scheme = replace(system.scheme, attributes=tuple(system.attributes[at] for at in order))
    values = system.values and tuple(system.values[at] for at in order)
    codes, marks = system.codes[order], None if system.marks is None else system.marks[order]
    return replace(system, scheme=scheme, codes=codes, values=values, marks=marks), order


def put_back(conditions: tuple[Condition, ...], order: list[int]) -> tuple[Condition, ...]:
    """Conditions that were found in the system of `by_content`, for the system as it was."""
    return tuple(replace(own, position=order[own.position]) for own in conditions)
