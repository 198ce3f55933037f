"""Words for where a row lies, on one ruler or in a table's cell, and for a predicted number."""

import math

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.columns.column import Column
from roughbayes.grouping.naming import range_text
from roughbayes.scoring.tables import Ruler
from roughbayes.spelling import DAY

_MOST_LEVELS = 6  # a longer list is cut short


def describe_place(ruler: Ruler, place: int, value: float | None = None) -> str:
    """`name is class`, with the value in front if the ruler tells it from others of its class."""
    attribute = ruler.attribute
    if place == ruler.unknown:
        return f"{attribute.name} is unknown"
    text = attribute.describe([int(ruler.codes[place])])
    if value is None or place >= ruler.n_steps:
        return text
    shown = attribute.column.show(value)
    own = text.removeprefix(f"{attribute.name} ").removeprefix("is ")
    return text if own == shown else f"{attribute.name} is {shown}: {own}"


def describe_along(ruler: Ruler, axis: Ints, place: int) -> str:
    """All that a table's axis puts together with this place."""
    attribute = ruler.attribute
    if place == ruler.unknown:
        return describe_place(ruler, place)
    together = axis == axis[place]
    steps = np.flatnonzero(together[: ruler.n_steps]).tolist()
    if not steps:
        return attribute.describe(sorted({*ruler.codes[:-1][together[:-1]].tolist()}), _MOST_LEVELS)
    classes = ruler.codes[: ruler.n_steps].tolist()
    codes = sorted({classes[step] for step in steps})
    if sum(map(classes.count, codes)) == len(steps):
        has_blank = attribute.blank_is_level and together[-2]
        return attribute.describe([*codes, attribute.n_classes] if has_blank else codes)
    bounds = range_text(attribute.column, ruler.edges.tolist(), steps[0], steps[-1])
    return f"{attribute.name} is {bounds}"


def describe_number(column: Column, number: float, scale: float, sign: str = "") -> str:
    """A predicted value or, with `sign`, a change in it, to the decimals that suit `scale`.

    >>> describe_number(Column("mass", "numeric"), 4207.06, 950)
    '4,207'
    >>> describe_number(Column("day", "date"), 900_000, 5e6, "+")
    '+10.4 days'
    """
    if column.kind == "date" and sign:
        return f"{rounded(number / DAY, scale / DAY, sign)} days"
    if column.is_time:
        unit = DAY if column.kind == "date" and scale > 10 * DAY else 1
        return sign * (number >= 0) + column.show(round(number / unit) * unit)
    return rounded(number, scale, sign)


def rounded(number: float, scale: float, sign: str = "") -> str:
    """With the decimals that give `scale` three digits."""
    decimals = 2 - math.floor(math.log10(abs(scale))) if 0 < abs(scale) < math.inf else 0
    return f"{number:{sign}z,.{max(decimals, 0)}f}"
