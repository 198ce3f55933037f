"""A scorecard's tables: each attribute's effect on its named classes alone, in whole points."""

from dataclasses import replace

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.weighted import WeightedFit, fit_weighted
from roughbayes.errors import SpecError
from roughbayes.scoring.points import PointScale
from roughbayes.scoring.tables import Band, Fitted, Table
from roughbayes.spec import ColumnSpec, Settings
from roughbayes.system.system import OrderedSystem, Scheme


def scale_of(scheme: Scheme, settings: Settings) -> PointScale | None:
    """The scale of the scorecard that the settings ask for, if they do."""
    if (spec := settings.scorecard) is None:
        return None
    name, n_classes = scheme.decision.name, scheme.decision.n_classes
    if scheme.is_number or n_classes != 2 or scheme.target is None:
        is_measured = scheme.decision.column.is_measured
        found = "is a number" if scheme.is_number else f"has {n_classes}"
        advice = "Give it one cut" if is_measured else "Merge its levels into two"
        raise SpecError(
            f"A scorecard needs two classes, and the decision {name!r} {found}. "
            f"{advice} in the spec."
        )
    if settings.bayes != "weighted":
        raise SpecError(f'A scorecard has a fit of its own. Leave out bayes = "{settings.bayes}".')
    return PointScale.of(spec.base_score, spec.base_odds, spec.points_to_double, scheme.target)


def fit_scorecard(
    sample: OrderedSystem, settings: Settings, prior: Floats | None, scale: PointScale
) -> WeightedFit:
    """The scores are the rounded points themselves, so the card and its model cannot disagree."""
    columns = settings.columns
    if settings.scorecard is not None and settings.scorecard.monotone:
        columns = _all_monotone(sample, settings, scale.target)
    additive = settings.model_copy(update={"interactions": False, "columns": columns})
    found = fit_weighted(replace(sample, values=None), additive, prior, bands=False)
    return replace(found, fitted=_in_points(found.fitted, sample, scale))


def _in_points(fitted: Fitted, sample: OrderedSystem, scale: PointScale) -> Fitted:
    band = fitted.bands[0]
    effects = [np.zeros(ruler.unknown + 1) for ruler in fitted.rulers]
    for table, weight in zip(fitted.tables, band.weights, strict=True):
        effects[table.positions[0]] += weight * scale.points(table.scores.T)[table.axes[0]]
    tables, base = [], scale.offset + scale.points(band.start)
    for at, (ruler, effect) in enumerate(zip(fitted.rulers, effects, strict=True)):
        # The base takes each attribute's usual points, so that an unknown value's 0 is neutral.
        counts = sample.count(sample.codes[at], ruler.attribute.unknown + 1)[:-1]
        rows = counts.sum(axis=1) if sample.class_scale is None else counts @ sample.class_scale
        usual = effect[ruler.n_steps : -1] @ rows / (rows.sum() or 1)
        effect[:-1] -= usual
        base += usual
        if (points := effect.round()).any():
            tables.append(Table((at,), (np.arange(len(points)),), _scores(points, scale)))
    start = _scores(np.round([base]) - scale.offset, scale)[0]
    used = {table.positions[0] for table in tables}
    stakes = tuple(int(at in used) for at in range(len(effects)))
    only_band = Band(0, start, np.ones(len(tables)))
    return Fitted(fitted.rulers, tuple(tables), stakes, (only_band,), errors=fitted.errors)


def _scores(points: Floats, scale: PointScale) -> Floats:
    scores = np.zeros((len(points), 2))
    scores[:, scale.target] = -points / scale.factor
    return scores


def _all_monotone(sample: OrderedSystem, settings: Settings, target: int) -> dict[str, ColumnSpec]:
    """Each ordered attribute goes the way that its rows lean, unless the spec says which way."""
    columns = dict(settings.columns)
    for attribute, codes in zip(sample.attributes, sample.codes, strict=True):
        own = columns.get(attribute.name) or ColumnSpec()
        if attribute.is_ordered and not own.monotone:
            counts = sample.count(codes, attribute.unknown + 1)[: attribute.n_classes]
            rows, hits = counts.sum(axis=1), counts[:, target]
            ranks = rows.cumsum() - rows / 2
            leans_up = ranks @ (hits * rows.sum() - rows * hits.sum()) >= 0
            columns[attribute.name] = own.model_copy(
                update={"monotone": "up" if leans_up else "down"}
            )
    return columns
