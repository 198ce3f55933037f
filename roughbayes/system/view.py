"""An ordered system's first rows as plain data, for a notebook or the report."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from roughbayes.arrays import Ints
from roughbayes.columns.column import Column
from roughbayes.spelling import CLOCK
from roughbayes.system.attribute import Attribute
from roughbayes.views.colours import palette
from roughbayes.views.figures import Units
from roughbayes.views.rendering import notebook_html

_VIEWED_ROWS = 20
_VIEWED_COLUMNS = 30


@dataclass(frozen=True)
class ShownCell:
    name: str | None
    """Its class; None if it is unknown."""
    rank: float
    """From 0 for the lowest class to 1 for the highest; 0 where classes have no order."""
    value: str


@dataclass(frozen=True)
class ShownRows:
    headings: list[str]
    """The rows' own label, the attributes, and last the decision."""
    rows: list[tuple[str, list[ShownCell], int]]
    """A label, a cell for each attribute and for the decision, and the decision's class."""


def shown_rows(
    columns: Sequence[tuple[Attribute, Ints]], index: pd.Index, values: Mapping[str, Sequence[str]]
) -> ShownRows:
    """`columns` ends with the decision. `values` has some columns' cells before grouping."""

    def cell(attribute: Attribute, code: int, row: int) -> ShownCell:
        if code == attribute.unknown:
            return ShownCell(None, 0, "")
        name, is_ranked = attribute.level_names[code], 0 < code < attribute.n_classes
        rank = code / (attribute.n_classes - 1) if attribute.is_ordered and is_ranked else 0
        value = values[attribute.name][row] if attribute.name in values else ""
        return ShownCell(name, rank, value if value != name else "")

    return ShownRows(
        [str(index.name or "Row"), *(attribute.name for attribute, _ in columns)],
        [
            (
                str(label),
                [cell(own, codes[row], row) for own, codes in columns],
                columns[-1][1][row],
            )
            for row, label in enumerate(index)
        ],
    )


def system_html(columns: Sequence[tuple[Attribute, Ints]], index: pd.Index) -> str:
    """`columns` pairs each attribute, and last the decision, with its codes."""
    shown = [*columns[:-1][:_VIEWED_COLUMNS], columns[-1]]
    return notebook_html(
        "system",
        decision_colours(columns[-1][0]),
        table=shown_rows(shown, index[:_VIEWED_ROWS], {}),
        n_rows=len(index),
        n_attributes=len(columns) - 1,
    )


def decision_colours(decision: Attribute) -> list[str]:
    return palette(decision.n_classes, decision.is_ordered)


def units_of(column: Column) -> Units:
    span, unit = column.high - column.low, column.unit
    if column.kind == "date" or unit == CLOCK:
        return Units("clock" if unit == CLOCK else "date", span)
    if unit == "%":
        return Units("percent", span, after=unit)
    if len(unit) == 1 and unicodedata.category(unit) == "Sc":
        return Units("number", span, before=unit)
    return Units("number", span, after=f" {unit}".rstrip())
