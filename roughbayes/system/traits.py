"""Subjects that no column names: rows that share measures too exactly for chance, and a decision.

A patient's height and birth weight are the same at every visit. Together they tell the patient as
well as a number would, and a model could learn each patient's decision by heart.
"""

import numpy as np

from roughbayes.arrays import Array
from roughbayes.system.keys import hash_rows
from roughbayes.system.likeness import Mates

_MOST_ROWS = 3000
_FEWEST_SUBJECTS = 20
_FEWEST_ROWS_EACH = 1.5
_FEWEST_UNPLANNED_ROWS = 5


def find_traits(measures: dict[str, Array], decision: Array) -> tuple[str, ...]:
    """The measures that are the same in all of a subject's rows; none if there are no subjects.

    The rows must come in an order that looks random.

    >>> random = np.random.default_rng(0)
    >>> height, weight, luck = random.normal(size=(3, 50))[:, random.integers(50, size=400)]
    >>> find_traits({"height": height, "pulse": random.normal(size=400), "weight": weight}, luck)
    ('height', 'weight')
    >>> find_traits({"height": height, "inches": height / 2.54}, height > 0)
    ()
    """
    decision = decision[:_MOST_ROWS]
    firsts = {name: measures[name][:_MOST_ROWS] for name in sorted(measures)}
    repeated = {name: values for name, values in firsts.items() if _repeats(values)}
    if len(repeated) < 2:
        return ()
    by_value = {name: _mates(values) for name, values in repeated.items()}
    marks = [name for name, mates in by_value.items() if mates.is_abrupt(decision)]
    if len(marks) < 2:
        return ()
    # One measure may be shared by a few subjects, but seldom are two.
    marks.sort(key=lambda name: -by_value[name].likeness(decision).strength)
    keys = hash_rows([repeated[name] for name in marks[:2]])
    if not _repeats(keys) or not (mates := _mates(keys)).likeness(decision).is_fixed:
        return ()
    # Small groups of uneven size are kinds, such as a car's body, which later rows will have too.
    if not mates.is_even and mates.sizes.mean() < _FEWEST_UNPLANNED_ROWS:
        return ()
    if not by_value[marks[0]].is_abrupt(repeated[marks[1]]):  # it is one measure in two units
        return ()
    return tuple(name for name, values in repeated.items() if mates.likeness(values).is_fixed)


def _repeats(values: Array) -> bool:
    ordered = np.sort(values[values == values])
    n_distinct = 1 + np.count_nonzero(ordered[1:] != ordered[:-1])
    return bool(_FEWEST_SUBJECTS <= n_distinct <= len(ordered) / _FEWEST_ROWS_EACH)


def _mates(keys: Array) -> Mates:
    return Mates.of(keys, np.flatnonzero(keys == keys))
