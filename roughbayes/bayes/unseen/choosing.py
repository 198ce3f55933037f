"""Which attributes are combined, and which classes each of them may take."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from roughbayes.arrays import Ints
from roughbayes.bayes.unseen.combinations import Combinations, tally_table
from roughbayes.bayes.unseen.search import count_unseen
from roughbayes.errors import LimitError, TableError, suggest
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.attribute import Attribute
from roughbayes.system.rows import encode_rows
from roughbayes.system.system import Scheme

MOST_ATTRIBUTES = 100
_USUAL_ATTRIBUTES = 5
_FEWEST_UNSEEN = 100
_MOST_TO_TALLY = 1_000_000


def class_of(attribute: Attribute, value: Any) -> int:
    """The code of a raw value or a class name."""
    with suppress(TableError):  # a mistyped class name is not a number, either
        codes = encode_rows(Scheme((attribute,), attribute), {attribute.column.source: value})[0]
        if len(codes) == 1 and codes[0] != attribute.unknown:
            return int(codes[0])
    hint = suggest(value, attribute.level_names)
    raise TableError(f"{attribute.name!r} has no class for {value!r}. {hint}")


def fixed_levels(scheme: Scheme, given: Mapping[str, Any]) -> dict[int, int]:
    pairs = zip(scheme.positions(given), given.values(), strict=True)
    return {at: class_of(scheme.attributes[at], value) for at, value in pairs}


def level_choices(scheme: Scheme, positions: Sequence[int], fixed: dict[int, int]) -> list[Ints]:
    return [
        np.array([fixed[at]]) if at in fixed else np.arange(scheme.attributes[at].n_levels)
        for at in positions
    ]


def choose_attributes(
    scorer: Scorer, table: Any, named: Sequence[str] | None, fixed: dict[int, int]
) -> tuple[list[int], Combinations]:
    """Their positions, and the table's combinations of them and the decision.

    If none are named, they are the five that matter most; more if those leave little unseen.
    """
    scheme = scorer.scheme
    if named is None:
        options = _growing_choices(scorer, fixed)
    else:
        options = [list(dict.fromkeys([*scheme.positions(named), *fixed]))]
    widest = options[-1]
    if not widest:
        raise TableError("Unseen associations need at least one attribute.")
    if len(widest) > MOST_ATTRIBUTES:
        raise LimitError(
            f"Combinations of {len(widest):,} attributes were asked for; "
            f"the limit is {MOST_ATTRIBUTES}."
        )
    tally = tally_table(scheme, table, widest)
    for positions in options[:-1]:
        axes = [widest.index(at) for at in positions]
        n_unseen = count_unseen(tally.over(axes), level_choices(scheme, positions, fixed))
        if n_unseen >= _FEWEST_UNSEEN:
            return positions, tally.over([*axes, len(widest)])
    return widest, tally


def _growing_choices(scorer: Scorer, fixed: dict[int, int]) -> list[list[int]]:
    """Ever more of the most influential attributes, until the rows cannot fill the combinations."""
    scheme = scorer.scheme
    order = np.argsort(-scorer.influence, kind="stable").tolist()
    # One for each column, since a part rules out classes of its whole.
    by_source = {scheme.columns[at].source: at for at in fixed}
    for at in order:
        if scheme.attributes[at].n_levels > 1:
            by_source.setdefault(scheme.columns[at].source, at)
    chosen = set(by_source.values())
    ranked = [at for at in order if at in chosen]
    ample = min(float(scorer.totals.sum()), _MOST_TO_TALLY) + _FEWEST_UNSEEN
    options = []
    for size in range(_USUAL_ATTRIBUTES, max(len(ranked), _USUAL_ATTRIBUTES) + 1):
        options.append(sorted({*ranked[:size], *fixed}))
        if math.prod(map(len, level_choices(scheme, options[-1], fixed))) >= ample:
            break
    return options
