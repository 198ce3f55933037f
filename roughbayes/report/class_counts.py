"""An attribute's classes as the table has them: how the decision goes in each, and how surely."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from roughbayes.arrays import Floats, Mask
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme
from roughbayes.views.figures import steady

MOST_LEVELS = 16
_FEWEST_SOLID_ROWS = 10
_SOLID_DEVIANCE = 5.0  # for an attribute of one class; each doubling of their number adds 1.4


@dataclass(frozen=True, eq=False)
class Level:
    """Each array has an entry for every decision class, or one for a number."""

    code: int | None
    """None for several classes taken together."""
    name: str
    bounds: str
    rows: float
    means: Floats
    """The share of its rows in each decision class; or the number's mean."""
    shifts: Floats
    """The log of each class's odds here over those in the table; or the mean less the table's."""
    deviances: Floats
    """The likelihood-ratio statistic of each shift."""
    is_solid: Mask
    """Whether each shift is more than chance would give some class of this attribute."""

    @property
    def favours(self) -> int:
        """The decision class whose excess here is surest."""
        return int(np.argmax(np.where(self.shifts > 0, self.deviances, -1).round(9)))


def count_levels(
    scheme: Scheme, attribute: Attribute, by_code: Floats, repeats: float = 1.0
) -> list[Level]:
    """The classes to list, and last any others as one. `by_code` is from a `TableCounts`.

    Where they are too many, those that are solid come first, and then those that hold most of
    some decision class, so that a small class full of a rare outcome is not left out.
    """
    threshold = repeats * (_SOLID_DEVIANCE + 2 * math.log(attribute.n_levels))
    compare = _compare_means if scheme.is_number else _compare_shares

    def level(code: int | None, name: str, sums: Floats) -> Level:
        rows, means, shifts, deviances = compare(sums, by_code.sum(axis=0))
        if scheme.is_number:
            means = means + scheme.decision.column.low
        is_solid = (deviances > threshold) & (rows >= _FEWEST_SOLID_ROWS * repeats)
        bounds = "" if code is None else level_range(attribute, code)
        return Level(code, name, bounds, rows, means, shifts, deviances, is_solid)

    counts = by_code[:-1, :1] if scheme.is_number else by_code[:-1]
    held = (counts / np.maximum(counts.sum(axis=0), 1e-300)).max(axis=1)
    names = enumerate(attribute.level_names)
    levels = {code: level(code, name, by_code[code]) for code, name in names if held[code]}
    ranked = sorted(levels, key=lambda code: (not levels[code].is_solid.any(), -steady(held[code])))
    n_listed = MOST_LEVELS - (len(ranked) > MOST_LEVELS)
    listed, others = [levels[code] for code in sorted(ranked[:n_listed])], ranked[n_listed:]
    if others:
        listed.append(level(None, f"{len(others):,} other classes", by_code[others].sum(axis=0)))
    return listed


def level_range(attribute: Attribute, level: int) -> str:
    """A class's real range, unless its name already is that."""
    if not attribute.column.is_measured or level >= attribute.n_classes:
        return ""
    bounds = attribute.bounds(level, level)
    return "" if bounds == attribute.labels[level] else bounds


def _compare_shares(counts: Floats, totals: Floats) -> tuple[float, Floats, Floats, Floats]:
    rows, usual = float(counts.sum()), totals / totals.sum()
    shares = counts / rows
    with np.errstate(divide="ignore", invalid="ignore"):
        shifts = np.log(counts / (rows - counts)) - np.log(usual / (1 - usual))
    divergence = rel_entr(shares, usual) + rel_entr(1 - shares, 1 - usual)
    deviances = 2 * _worth(rows, float(totals.sum())) * divergence
    return rows, shares, np.where(np.isnan(shifts), 0, shifts), deviances


def _compare_means(sums: Floats, totals: Floats) -> tuple[float, Floats, Floats, Floats]:
    means, usual = sums[1:2] / sums[0], totals[1] / totals[0]
    # A class may vary far more than the table does, as the dear end of a price does.
    variance = max(totals[2] / totals[0] - usual**2, sums[2] / sums[0] - means[0] ** 2, 1e-300)
    deviances = _worth(sums[0], totals[0]) * (means - usual) ** 2 / variance
    return sums[0], means, means - usual, deviances


def _worth(rows: float, all_rows: float) -> float:
    """A class that holds most of the table is part of what it is compared with."""
    return rows / (1 - rows / all_rows) if rows < all_rows * (1 - 1e-12) else 0.0
