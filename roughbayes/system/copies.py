"""Telling copies of a row from rows that are equal by chance.

Equal rows are natural where the columns have few values: 2,201 people fall into the Titanic's 24
kinds. Rows that differ in just one column are then common too, and their number says how many
equal rows to expect. Copies are equal rows far beyond that number.
"""

from collections.abc import Sequence

import numpy as np

from roughbayes.arrays import Array, Floats, Ints
from roughbayes.system.keys import hash_rows

_FEWEST_COPIED_ROWS = 15
_LEAST_SHARE = 0.1  # if fewer rows have a twin, no score moves by much
_TIMES_CHANCE = 3
_TIMES_USUAL_COPIES = 5
_MOST_ODDS = 3  # in a column that is nearly constant, one odd row would stand for too many


def find_copies(columns: Sequence[Array]) -> Ints | None:
    """A number for each row, which its copies share; None unless there are copies beyond chance.

    `columns` are the attributes' values and the decision's.

    >>> x, y = np.random.default_rng(0).normal(size=(2, 50)).repeat(2, axis=1)
    >>> len(set(find_copies([x, y, x > 0])))
    50
    >>> find_copies([x > 1, y > 0, x > 0]) is None
    True
    """
    hashes = hash_rows(list(columns))
    n_equal = np.count_nonzero(np.diff(np.sort(hashes)) == 0)
    if n_equal < max(_FEWEST_COPIED_ROWS, _LEAST_SHARE / 2 * len(hashes)):
        return None
    _, first, kinds, sizes = np.unique(
        hashes, return_index=True, return_inverse=True, return_counts=True
    )
    # A row far commoner than the other repeats, such as one of all zeros, is a kind of row.
    most = _TIMES_USUAL_COPIES * np.median(sizes[sizes > 1])
    is_copied = (sizes > 1) & (sizes <= most)
    if is_copied.sum() < _FEWEST_COPIED_ROWS or sizes[is_copied].sum() < _LEAST_SHARE * len(kinds):
        return None
    capped = np.minimum(sizes, most)
    # Chance is underrated where columns depend on one another, so a few twins need more proof.
    times = _TIMES_CHANCE * len(kinds) / sizes[is_copied].sum()
    if _could_be_chance([values[first] for values in columns], capped, times):
        return None
    return np.where(is_copied[kinds], kinds, len(sizes) + np.arange(len(kinds)))


def _could_be_chance(distinct: list[Array], sizes: Floats, times: float) -> bool:
    """Pairs that differ in one column only, times the odds of agreeing in it, are equal pairs.

    That holds for a column that is independent of the others, so the highest figure is taken.
    """
    cells = np.array([hash_rows([own]) for own in distinct])
    cells *= hash_rows([np.arange(len(cells))])[:, None] | 1  # so that each column's keys differ
    others = cells.sum(axis=0) - cells
    has_pairs = (np.diff(np.sort(others, axis=1)) == 0).any(axis=1)
    squares, total = float(sizes @ sizes), float(sizes.sum())
    for own, rest in zip(cells[has_pairs], others[has_pairs], strict=True):
        agreeing = _squares_by(own, sizes) - squares
        odds = min(agreeing / max(total**2 - squares - agreeing, 1), _MOST_ODDS)
        # A column in which all distinct rows differ still leaves some chance of a tie.
        expected = (_squares_by(rest, sizes) - squares) * max(odds, 1 / len(sizes))
        if times * expected >= squares - total:
            return True
    return False


def _squares_by(keys: Ints, sizes: Floats) -> float:
    """The ordered pairs of rows that share a key, each row with itself included."""
    sums = np.bincount(np.unique(keys, return_inverse=True)[1], sizes)
    return float(sums @ sums)
