"""The fitted tables and their words, as the what-if panel needs them to answer in a browser."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.column import Column
from roughbayes.columns.parts import part_levels
from roughbayes.model import Model
from roughbayes.report.class_counts import level_range
from roughbayes.report.packing import pack
from roughbayes.report.typed_entries import NUMBER_SHAPES, entry_format
from roughbayes.rules.rule import Condition, Rule
from roughbayes.scoring.adding import relative
from roughbayes.scoring.decisions import TIE
from roughbayes.scoring.gaps import Gap, GapSpan
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.summing import Network
from roughbayes.scoring.tables import Ruler
from roughbayes.scoring.wording import describe_along
from roughbayes.spelling import NO_VALUE
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme
from roughbayes.system.view import units_of
from roughbayes.views.rendering import printable

_MOST_NUMBERS = 4_000_000  # more could not pack into a page, so it is not tried
_EXAMPLE_ATTRIBUTES = 3


def panel_data(
    model: Model, order: Sequence[int], n_rules: int, example: Rule | None
) -> dict[str, str] | None:
    """What `static/scorer.js` unpacks; None if it could not fit a page.

    `order` is that of the form's attributes, which opens with a case of the `example` rule.
    """
    scheme, scorer, policy = model.scheme, model.scorer, model.policy
    if sum(table.scores.size for table in scorer.fitted.tables) > _MOST_NUMBERS:
        return None
    data = {
        **_scoring(scorer),
        "policy": {"target": policy.target, "threshold": policy.threshold, "costs": policy.costs},
        "classes": list(map(printable, scheme.decision.labels)),
        "units": asdict(units_of(scheme.decision.column)) if scheme.is_number else None,
        "numberShapes": list(NUMBER_SHAPES.values()),
        "noValue": sorted(NO_VALUE),
        "fields": list(_fields(scheme, order)),
        "example": _example(scorer, order, example),
        "rules": [
            [_condition(scheme, own) for own in rule.conditions]
            for rule in model.rules.rules[:n_rules]
        ],
        "gaps": list(map(_gap, model.gaps)),
    }
    return pack(data)


def _scoring(scorer: Scorer) -> dict[str, Any]:
    fitted, omissions = scorer.fitted, scorer.omissions
    axes: dict[tuple[int, bytes, bool], tuple[int, dict[str, Any]]] = {}

    def axis_number(position: int, axis: Ints, has_words: bool) -> int:
        if (key := (position, axis.tobytes(), has_words)) not in axes:
            axes[key] = len(axes), _axis(position, fitted.rulers[position], axis, has_words)
        return axes[key][0]

    tables = [
        {
            "axes": [
                axis_number(at, axis, len(table.axes) > 1)
                for at, axis in zip(table.positions, table.axes, strict=True)
            ],
            "scores": relative(table.scores).T,
            "slopes": None if table.slopes is None else relative(table.slopes).T,
            "counts": table.counts.T.round()
            if table.counts is not None and table.axes[1:]
            else None,
        }
        for table in map(fitted.tables.__getitem__, fitted.used_tables)
    ]
    return {
        "isNumber": scorer.scheme.is_number,
        "totals": scorer.totals.round(),
        "attributes": [
            {**_ruler(ruler, scorer.counts[at]), "stake": int(fitted.stakes[at])}
            | {"tolerated": omissions.tolerated.get(at)}
            for at, ruler in enumerate(fitted.rulers)
        ],
        "filled": omissions.filled,
        "tables": tables,
        "axes": [axis for _, axis in axes.values()],
        "bands": [
            {
                "floor": int(band.floor),
                "start": band.start,
                "weights": band.weights[fitted.used_tables],
                "interval": None if band.interval is None else list(band.interval),
            }
            for band in fitted.bands
        ],
        "least": fitted.least,
        "network": fitted.network and _network(fitted.network),
        "tie": TIE,
    }


def _ruler(ruler: Ruler, counts: Floats) -> dict[str, Any]:
    attribute = ruler.attribute
    described = (attribute.describe([code]) for code in range(attribute.n_levels))
    return {
        "name": printable(attribute.name),
        "edges": _exact(ruler.edges.tolist()),
        "cuts": _exact(attribute.cuts),
        "nSteps": ruler.n_steps,
        "blank": attribute.n_classes,
        "unknown": attribute.unknown,
        "phrases": [printable(text.removeprefix(attribute.name)) for text in described],
        "counts": counts.T.round(),
    }


def _axis(position: int, ruler: Ruler, axis: Ints, has_words: bool) -> dict[str, Any]:
    indexes, places = np.unique(axis, return_index=True)
    phrases = {
        index: printable(describe_along(ruler, axis, place))
        for index, place in zip(indexes.tolist(), places.tolist(), strict=True)
        if has_words
    }
    return {"position": position, "indexes": axis, "size": int(axis.max()) + 1, "phrases": phrases}


def _network(network: Network) -> dict[str, Any]:
    return {
        "arcs": network.arcs,
        "likelihoods": [np.log(own.T) for own in network.likelihoods],
        "conditionals": [np.log(np.moveaxis(own, -1, 0)) for own in network.conditionals],
    }


def _fields(scheme: Scheme, order: Sequence[int]) -> Iterator[dict[str, Any]]:
    """A field for each of the table's columns, followed by one for each part that is used of it."""
    by_source: dict[str, list[int]] = defaultdict(list)
    for at in order:
        by_source[scheme.columns[at].source].append(at)
    for source, positions in by_source.items():
        if source not in scheme.names:
            own = scheme.columns[positions[0]].format
            whole = Column(source, "date" if own.kind == "date" else "numeric", format=own)
            yield {"name": printable(source), "format": entry_format(whole, None), "options": []}
        yield from (_field(at, scheme.attributes[at]) for at in sorted(positions))


def _field(position: int, attribute: Attribute) -> dict[str, Any]:
    column = attribute.column
    ranges = (level_range(attribute, level) for level in range(attribute.n_levels))
    names = zip(attribute.level_names, ranges, strict=True)
    field = {
        "name": printable(attribute.name),
        "position": position,
        "format": entry_format(column.by_itself, attribute),
        "options": [printable(f"{name} ({bounds})" if bounds else name) for name, bounds in names],
    }
    if column.part:
        places = map(column.by_itself.read_one, part_levels(column.part, column.format))
        codes = [int(attribute.code_of_level[int(place)]) for place in places]
        field["part"] = {"kind": column.part, "of": printable(column.source), "codes": codes}
    return field


def _condition(scheme: Scheme, condition: Condition) -> dict[str, Any]:
    """Some miners cut a column more finely than the model does."""
    cuts = condition.attribute.cuts
    is_finer = cuts != scheme.attributes[condition.position].cuts
    return {
        "position": condition.position,
        "levels": condition.levels,
        "cuts": _exact(cuts) if is_finer else None,
    }


def _gap(gap: Gap) -> dict[str, Any]:
    def condition(span: GapSpan) -> dict[str, Any]:
        low, high = _exact(span.bounds)
        return {"position": span.position, "levels": span.classes or None, "low": low, "high": high}

    text = printable(gap.brief.replace(" AND ", " and "))
    return {"conditions": list(map(condition, gap.spans)), "text": text}


def _example(scorer: Scorer, order: Sequence[int], rule: Rule | None) -> list[tuple[int, int]]:
    """A typical case of the rule, in its own attributes and the first few others."""
    scheme = scorer.scheme
    decision = rule.outcome[0] if rule else scorer.totals.argmax()
    choices: dict[int, Sequence[int]] = {
        at: range(scheme.attributes[at].n_classes) for at in order[:_EXAMPLE_ATTRIBUTES]
    }
    for own in rule.conditions if rule else ():
        if own.attribute == scheme.attributes[own.position]:
            choices[own.position] = own.levels
    return [
        (at, int(max(levels, key=scorer.counts[at][:, decision].__getitem__)))
        for at, levels in choices.items()
    ]


def _exact(numbers: Sequence[float]) -> list[str]:
    """As text, since JSON has no infinity."""
    return [repr(float(number)).replace("inf", "Infinity") for number in numbers]
