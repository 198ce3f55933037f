"""One attribute's own effect: its fitted curve with a credible band, apart from the grids."""

from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.tables import Fitted
from roughbayes.system.rows import typed_numbers

_BAND_ERRORS = 1.645  # standard errors on either side, for 90%


def effect_at(scorer: Scorer, position: int, values: Floats | None = None) -> Floats:
    """Shape (3, points, classes or 1): the effect, and the ends of its band, at some raw values.

    Without `values`, the points are the attribute's levels. The effect is measured from its mean
    over the training rows. For a class, it is log-odds against the mean of the other classes.
    """
    fitted, ruler = scorer.fitted, scorer.fitted.rulers[position]
    levels = ruler.n_steps + np.arange(ruler.attribute.n_levels)
    effect = by_level = _own_scores(fitted, position, levels, np.zeros(len(levels)))
    places = levels if values is None else ruler.places(values)
    if values is not None:
        effect = _own_scores(fitted, position, places, ruler.beyond(values, places))
    rows = scorer.counts[position].sum(axis=1)
    effect = effect - rows @ by_level / (rows.sum() or 1)
    errors = effect * np.nan if fitted.errors is None else fitted.errors[position][places]
    if n_others := effect.shape[1] - 1:
        effect = effect - _of_others(effect) / n_others
        errors = np.sqrt(errors**2 + _of_others(errors**2) / n_others**2)
    return np.array([effect, effect - _BAND_ERRORS * errors, effect + _BAND_ERRORS * errors])


def effect_table(scorer: Scorer, name: str) -> pd.DataFrame:
    """What `Model.effect` returns."""
    scheme = scorer.scheme
    (position,) = scheme.positions(name)
    ruler, attribute = scorer.fitted.rulers[position], scheme.attributes[position]
    column, labels = attribute.column, np.array(attribute.level_names, object)
    found, rows = effect_at(scorer, position), scorer.counts[position].sum(axis=1)
    values: Any = labels
    if (landmarks := scorer.landmarks[position]) is not None:
        floors, blank = np.r_[column.low, ruler.edges], slice(attribute.n_classes, None)
        steps = np.flatnonzero(np.r_[ruler.edges > column.low, True])
        found = np.hstack([effect_at(scorer, position, floors[steps]), found[:, blank]])
        values = typed_numbers(column, np.r_[floors[steps], rows[blank] * np.nan])
        labels = np.r_[labels[ruler.codes[steps]], labels[blank]]
        rows = np.r_[landmarks.rows[steps], rows[blank]]

    def frame(code: int) -> pd.DataFrame:
        band = dict(zip(("effect", "low", "high"), found[:, :, code], strict=True))
        own = pd.DataFrame({"value": values, "class": labels, **band, "rows": rows.round()})
        own = own.astype({"rows": int})
        return own if scheme.is_number else own.assign(outcome=scheme.outcomes[code])

    codes = range(found.shape[2]) if scheme.target is None else [scheme.target]
    return pd.concat(map(frame, codes), ignore_index=True)


def _own_scores(fitted: Fitted, position: int, places: Ints, beyond: Floats) -> Floats:
    scores = np.zeros((len(places), len(fitted.bands[0].start)))
    for table, weight in zip(fitted.tables, fitted.bands[0].weights, strict=True):
        if table.positions == (position,):
            scores += weight * table.scores_in(table.axes[0][places], beyond)
    return scores


def _of_others(numbers: Floats) -> Floats:
    return numbers.sum(axis=1, keepdims=True) - numbers
