"""Whether the parts of a loaded model fit one another, which their types alone do not settle."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from roughbayes.arrays import Array
from roughbayes.rules.rule import Rule
from roughbayes.rules.ruleset import RuleSet
from roughbayes.scoring.decisions import Policy
from roughbayes.scoring.gaps import Gap
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.summing import Network
from roughbayes.scoring.tables import Band, Fitted, Ruler, Table
from roughbayes.storage.contents import Contents
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

_SECONDS_IN_CALENDAR = 3e11
_MOST_ROWS = 1e18
_LARGEST_WEIGHT = 1e6
_LARGEST_SCORE = 1e300

Checks = Iterator[tuple[str, bool]]
"""Each part, and whether it is sound. A check may rely on those before it."""


def check_contents(contents: Contents) -> None:
    """Raises ValueError, with the name of the first part that does not fit."""
    scorer = contents.scorer
    scheme = scorer.scheme
    for checks in (
        _scheme_checks(scheme),
        _count_checks(scorer),
        _fitted_checks(scorer.fitted, scheme),
        _landmark_checks(scorer),
        _rule_checks(contents.rules, scheme),
        (("gaps", _gap_is_sound(gap, scheme)) for gap in contents.gaps),
    ):
        for part, is_sound in checks:
            if not is_sound:
                raise ValueError(f"its {part} do not fit the rest")
    Policy.of(scheme, contents.settings)


def _scheme_checks(scheme: Scheme) -> Checks:
    decision = scheme.decision
    yield "column names", _distinct([*scheme.names, decision.name])
    yield "classes", all(map(_attribute_is_sound, (*scheme.attributes, decision)))
    yield "decision classes", scheme.is_number or decision.n_classes > 1
    yield "decision classes", not decision.blank_is_level
    yield "decision classes", scheme.target is None or 0 <= scheme.target < decision.n_classes


def _count_checks(scorer: Scorer) -> Checks:
    attributes, n_classes = scorer.scheme.attributes, scorer.scheme.decision.n_classes
    yield "totals", _are_counts(scorer.totals, n_classes) and float(scorer.totals.sum()) > 0
    pairs = zip(scorer.counts, attributes, strict=True)
    yield "counts", all(_are_counts(own, a.n_levels, n_classes) for own, a in pairs)
    yield "shares", _are_counts(scorer.influence, len(attributes))


def _fitted_checks(fitted: Fitted, scheme: Scheme) -> Checks:
    rulers, n_scores = fitted.rulers, 1 if scheme.is_number else scheme.decision.n_classes
    yield "rulers", tuple(ruler.attribute for ruler in rulers) == scheme.attributes
    yield "rulers", all(map(_ruler_is_sound, rulers))
    yield "tables", all(_table_is_sound(table, rulers, n_scores) for table in fitted.tables)
    tallies = [(t.counts, len(t.scores)) for t in fitted.tables if t.counts is not None]
    yield "tables", all(_are_counts(*own, scheme.decision.n_classes) for own in tallies)

    floors = [band.floor for band in fitted.bands]
    yield "bands", floors == sorted(floors, reverse=True) and floors[-1:] == [0]
    yield "bands", len(fitted.stakes) == len(rulers)
    yield "bands", all(0 <= number < 2**40 for number in (*fitted.stakes, *floors))
    yield "bands", all(_band_is_sound(own, len(fitted.tables), n_scores) for own in fitted.bands)
    yield "bounds", fitted.least is None or (scheme.is_number and math.isfinite(fitted.least))
    errors = zip(fitted.errors, rulers, strict=True) if fitted.errors is not None else ()
    yield "errors", all(_are_scores(own, ruler.unknown + 1, n_scores) for own, ruler in errors)
    yield "arcs", fitted.network is None or _network_is_sound(fitted.network, scheme)


def _landmark_checks(scorer: Scorer) -> Checks:
    for ruler, own in zip(scorer.fitted.rulers, scorer.landmarks, strict=True):
        yield "landmarks", (own is None) == (not ruler.n_steps)
        if own is not None:
            yield "landmarks", _are_counts(own.rows, ruler.n_steps)
            yield "landmarks", own.ends.shape == (ruler.n_steps + 1,) and own.values.ndim == 1
            yield "landmarks", own.values.dtype.kind == "f" and bool(np.isfinite(own.values).all())


def _rule_checks(rules: RuleSet, scheme: Scheme) -> Checks:
    yield (
        "rules",
        (rules.scheme.columns, rules.scheme.decision) == (scheme.columns, scheme.decision),
    )
    yield "rules", all(_rule_is_sound(rule, rules.scheme) for rule in rules)
    yield "rules' counts", _are_counts(rules.decided, len(rules) + 1, scheme.decision.n_classes)
    yield "rules' counts", bool(rules.decided.sum() > 0)
    yield "rules' means", len(rules.spreads) == (len(rules) + 1) * scheme.is_number


def _attribute_is_sound(attribute: Attribute) -> bool:
    column = attribute.column
    if column.kind == "date":
        return _within((column.low, column.high, *attribute.cuts), _SECONDS_IN_CALENDAR)
    return _within(attribute.cuts, math.inf) and _distinct(list(map(repr, column.levels)))


def _ruler_is_sound(ruler: Ruler) -> bool:
    edges = ruler.edges
    is_rising = edges.ndim == 1 and edges.dtype.kind == "f" and (edges[1:] > edges[:-1]).all()
    return bool(is_rising and not np.isnan(edges).any() and {*edges} >= {*ruler.attribute.cuts})


def _table_is_sound(table: Table, rulers: Sequence[Ruler], n_scores: int) -> bool:
    if not _are_codes(sorted(table.positions), len(rulers)):
        return False
    for at, axis in zip(table.positions, table.axes, strict=True):
        n_places = rulers[at].unknown + 1
        if axis.dtype.kind not in "iu" or not _are_counts(axis, n_places) or axis.max() > n_places:
            return False
    if not _are_scores(table.scores, math.prod(table.shape), n_scores):
        return False
    return table.slopes is None or (
        len(table.axes) == 1
        and rulers[table.positions[0]].n_steps > 0
        and np.array_equal(table.axes[0], np.arange(len(table.axes[0])))
        and table.slopes.shape == table.scores.shape
        and _are_scores(_widths(rulers[table.positions[0]]) * table.slopes, *table.scores.shape)
    )


def _widths(ruler: Ruler) -> Array:
    """For each place, as a column: half of how far a value can lie past its floor."""
    return np.diff(ruler.floors / 2, append=ruler.floors[-1] / 2).clip(0)[:, None]


def _band_is_sound(band: Band, n_tables: int, n_scores: int) -> bool:
    interval = np.zeros((3, 1)) if band.interval is None else band.interval
    return (
        _are_scores(band.start, n_scores)
        and _are_scores(band.weights, n_tables)
        and bool(abs(band.weights).max(initial=0) <= _LARGEST_WEIGHT)
        and _are_scores(interval, 3, max(interval.size // 3, 1))
    )


def _network_is_sound(network: Network, scheme: Scheme) -> bool:
    sizes, children = [a.n_levels for a in scheme.attributes], [child for _, child in network.arcs]
    shapes = [(size,) for size in sizes] + [(sizes[a], sizes[b]) for a, b in network.arcs]
    chances = zip((*network.likelihoods, *network.conditionals), shapes, strict=True)
    return (
        _are_codes(sorted(children), len(sizes))
        and all(a >= 0 and a not in children[at:] for at, (a, _) in enumerate(network.arcs))
        and all(
            _are_counts(own, *shape, scheme.decision.n_classes) and own.min() > 0
            for own, shape in chances
        )
    )


def _rule_is_sound(rule: Rule, scheme: Scheme) -> bool:
    positions = sorted(condition.position for condition in rule.conditions)
    return (
        (not positions or _are_codes(positions, len(scheme.attributes)))
        and all(own.attribute == scheme.attributes[own.position] for own in rule.conditions)
        and all(_are_codes(own.levels, own.attribute.n_levels) for own in rule.conditions)
        and rule.decision == scheme.decision
        and _are_codes(rule.outcome, scheme.decision.n_classes)
        and _are_counts(np.array(rule.counts), scheme.decision.n_classes)
        and 0 < rule.repeats < _MOST_ROWS
    )


def _gap_is_sound(gap: Gap, scheme: Scheme) -> bool:
    return _are_codes([span.position for span in gap.spans], len(scheme.attributes)) and all(
        span.attribute == scheme.attributes[span.position]
        and span.attribute.column.is_measured != bool(span.classes)
        and _are_codes(span.classes or [0], span.attribute.n_classes)
        for span in gap.spans
    )


def _are_counts(counts: Array, *shape: int) -> bool:
    return counts.shape == shape and bool(((counts >= 0) & (counts <= _MOST_ROWS)).all())


def _are_scores(scores: Array, *shape: int) -> bool:
    is_shaped = scores.shape == shape and scores.dtype.kind in "fi"
    return is_shaped and float(abs(scores).max(initial=0)) <= _LARGEST_SCORE


def _are_codes(codes: Sequence[int], n_codes: int) -> bool:
    """Whether there are some, rising, from 0 to below `n_codes`."""
    return bool(codes) and all(low < high for low, high in pairwise([-1, *codes, n_codes]))


def _distinct(names: Sequence[str]) -> bool:
    return len(set(names)) == len(names)


def _within(numbers: Sequence[float], most: float) -> bool:
    return all(abs(number) <= most for number in numbers)
