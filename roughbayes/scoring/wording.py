"""Words for where a row lies, on one ruler or in a table's cell, and for a predicted number."""

import math

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.grouping.naming import range_text
from roughbayes.scoring.tables import Ruler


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
    steps = np.flatnonzero(together[: ruler.n_steps])
    codes = np.unique(ruler.codes[steps] if len(steps) else ruler.codes[:-1][together[:-1]])
    if np.isin(ruler.codes[: ruler.n_steps], codes).sum() == len(steps) or not len(steps):
        blank = [attribute.n_classes] * (attribute.blank_is_level and bool(together[-2]))
        return attribute.describe(sorted({*codes.tolist(), *blank}))
    bounds = range_text(attribute.column, ruler.edges.tolist(), int(steps[0]), int(steps[-1]))
    return f"{attribute.name} is {bounds}"


def rounded(number: float, scale: float, sign: str = "") -> str:
    """With the decimals that give `scale` three digits.

    >>> rounded(4207.06, 950), rounded(0.04126, 0.5, "+")
    ('4,207', '+0.041')
    """
    decimals = 2 - math.floor(math.log10(abs(scale))) if 0 < abs(scale) < math.inf else 0
    return f"{number:{sign}z,.{max(decimals, 0)}f}"
