"""The strongest grids of two attributes, as what they add to the rows of each two classes."""

from dataclasses import dataclass

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import OrderedSystem
from roughbayes.views.figures import steady

MOST_PAIRS = 4
_MOST_ROWS = 20_000
_MOST_CLASSES = 8
_FEWEST_CELL_ROWS = 5
_FAINTEST = 0.04  # of the log-odds, or of a number's standard deviation


@dataclass(frozen=True, eq=False)
class Pair:
    down: Attribute
    across: Attribute
    decision: int
    """The decision class whose log-odds the effects are."""
    columns: list[str]
    lines: list[tuple[str, list[float | None]]]
    """A class of `down`, and the effect with each column; None where rows are too few."""
    strength: float
    """The root mean square of the effects, over the rows."""
    reach: float


def strongest_pairs(scorer: Scorer, sample: OrderedSystem) -> list[Pair]:
    sample = sample.take(slice(_MOST_ROWS))
    fitted, places = scorer.fitted, scorer.place_system(sample).places
    added: dict[tuple[int, ...], Floats] = {}
    for weight, table in zip(fitted.bands[0].weights, fitted.tables, strict=True):
        if weight and len(table.positions) == 2:
            positions = tuple(sorted(table.positions))
            added[positions] = added.get(positions, 0) + weight * table.scores[table.cells(places)]
    pairs = [_pair(sample, positions, scores) for positions, scores in added.items()]
    numbers = sample.numbers if scorer.scheme.is_number else None
    unit = 1.0 if numbers is None else float(numbers.std())
    strong = [pair for pair in pairs if pair.strength > _FAINTEST * unit and pair.reach]
    return sorted(strong, key=lambda pair: -steady(pair.strength / unit))[:MOST_PAIRS]


def _pair(sample: OrderedSystem, positions: tuple[int, ...], scores: Floats) -> Pair:
    """`scores` has what the grids add to each row, as (rows, classes)."""
    scheme, (n_rows, n_scores) = sample.scheme, scores.shape
    effects = scores - scores.mean(axis=0)
    if n_scores > 1:  # each class against the mean of the others
        effects = (n_scores * effects - effects.sum(axis=1, keepdims=True)) / (n_scores - 1)
    decision = scheme.target if n_scores > 1 else 0
    if decision is None:
        decision = int(effects.var(axis=0).round(9).argmax())
    # Long names fit better down the side than across the top.
    down, across = sorted(positions, key=lambda at: -len("".join(scheme.attributes[at].labels)))
    (names, line), (columns, column) = (_commonest(sample, at) for at in (down, across))
    cells, shape = line * (len(columns) + 1) + column, (len(names) + 1, len(columns) + 1)
    rows, sums = (
        np.bincount(cells, own, shape[0] * shape[1]).reshape(shape)[:-1, :-1]
        for own in (None, effects[:, decision])
    )
    is_shown = rows >= _FEWEST_CELL_ROWS
    means = sums / rows.clip(1)
    means = np.where(is_shown, means, 0)
    return Pair(
        scheme.attributes[down],
        scheme.attributes[across],
        decision,
        columns,
        list(zip(names, np.ma.masked_array(means, ~is_shown).tolist(), strict=True)),
        float(np.sqrt((rows * means**2).sum() / n_rows)),
        float(abs(means).max(initial=0)),
    )


def _commonest(sample: OrderedSystem, position: int) -> tuple[list[str], Ints]:
    """An attribute's commonest classes, in order; and each row's place among them, or past them."""
    attribute, codes = sample.attributes[position], sample.codes[position]
    counts = np.bincount(codes, minlength=attribute.unknown + 1)[:-1]
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_CLASSES, (counts > 0).sum())])
    places = np.full(attribute.unknown + 1, len(kept))
    places[kept] = np.arange(len(kept))
    return [attribute.level_names[code] for code in kept], places[codes]
