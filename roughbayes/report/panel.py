"""What the what-if panel needs in order to score a row in the browser, packed small."""

import base64
import json
import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from roughbayes.arrays import Floats
from roughbayes.bayes.scorer import TIE, Scorer
from roughbayes.bayes.terms import Term
from roughbayes.columns.spelling import CLOCK
from roughbayes.model import Model
from roughbayes.report.attributes import level_range
from roughbayes.report.rules import MOST_RULES, leading_rules
from roughbayes.rules.view import rule_listing
from roughbayes.system.attribute import Attribute
from roughbayes.views.rendering import printable

MOST_PANEL_NUMBERS = 3_000_000
_MOST_COUNTS = 40_000
_EXACT_SCALES = [2**bits for bits in range(4, 11)]  # for evidence that is kept in steps
_FINE_SCALE = 2**36
_WORTH_COMPRESSING = 30_000  # below it bytes are only stored, which every zlib does alike


def panel_data(model: Model, order: Sequence[int]) -> dict[str, str] | None:
    """The parts that `static/scorer.js` unpacks; None past the limit. `order` is the form's."""
    scorer = model.scorer
    # An attribute's first term gives the words for all its own, so it goes in even if unused.
    is_first = np.arange(len(scorer.terms)) < len(model.scheme.attributes)
    used = np.flatnonzero(scorer.weights.any(axis=0) | is_first)
    terms = [scorer.terms[number] for number in used]
    tables = [scorer.evidence[number][:-1] for number in used]
    if scorer.network:
        tables += map(np.log, scorer.network.likelihoods)
    else:  # only differences between classes count, and these compress better
        tables = [table - table.min(axis=1, keepdims=True) for table in tables]
    if sum(table.size for table in tables) > MOST_PANEL_NUMBERS:
        return None
    evidence = _by_class(tables)
    scale = next((own for own in _EXACT_SCALES if not (evidence * own % 1).any()), _FINE_SCALE)
    counts = [scorer.counts[number] for number in used]
    n_counted = int((np.cumsum([table.size for table in counts]) <= _MOST_COUNTS).sum())

    axes = {axis: number for number, axis in enumerate(dict.fromkeys(_axes_of(*terms)))}
    description = {
        "classes": list(map(printable, model.scheme.decision.labels)),
        "totals": np.rint(scorer.totals).tolist(),
        "attributes": list(map(_attribute, model.scheme.attributes, scorer.importance)),
        "axes": [_axis(scorer, *axis) for axis in axes],
        "terms": [[axes[axis] for axis in _axes_of(term)] for term in terms],
        "floors": [int(band.floor) for band in scorer.bands],
        "weights": scorer.weights[:, used].round(12).tolist(),
        "starts": scorer.starting_scores.round(11).tolist(),
        "isNetwork": scorer.network is not None,
        "rules": [
            [(condition.position, condition.levels) for condition in rule.conditions]
            for rule in model.rules.rules[:MOST_RULES]
        ],
        "order": list(order),
        "example": _example(model, order),
        "counted": n_counted,
        "scale": scale,
        "tie": TIE,
    }
    text = json.dumps(description, separators=(",", ":"), ensure_ascii=False)
    return {
        "model": _pack(text.encode()),
        "evidence": _pack(_byte_planes(evidence * scale)),
        "counts": _pack(_byte_planes(_by_class(counts[:n_counted]))),
    }


def _axes_of(*terms: Term) -> list[tuple[int, tuple[int, ...]]]:
    return [axis for term in terms for axis in zip(term.positions, term.groups, strict=True)]


def _axis(scorer: Scorer, position: int, groups: tuple[int, ...]) -> dict[str, Any]:
    attribute = scorer.scheme.attributes[position]
    phrases = [
        attribute.describe([level for level, own in enumerate(groups) if own == group])
        for group in range(max(groups) + 1)
    ]
    return {
        "position": position,
        "groups": list(map(int, groups)),
        "phrases": list(map(printable, phrases)),
    }


def _attribute(attribute: Attribute, importance: int) -> dict[str, Any]:
    ranges = (level_range(attribute, level) for level in range(attribute.n_levels))
    names = zip(attribute.level_names, ranges, strict=True)
    column = attribute.column
    has_box = column.is_measured and column.unit != CLOCK  # a typed 9.30 would be seconds
    return {
        "name": printable(attribute.name),
        "kind": column.kind,
        "hint": "0.35 is 35%" if column.unit == "%" else column.unit or "value",
        "levels": [printable(f"{name} ({bounds})" if bounds else name) for name, bounds in names],
        "importance": int(importance),
        # As text, since JSON has no infinity.
        "cuts": [repr(float(cut)).replace("inf", "Infinity") for cut in attribute.cuts],
        "range": _widened(column.low, column.high) if has_box else None,
    }


def _widened(low: float, high: float) -> tuple[float, float]:
    """Rounded outwards, since the least and greatest values are single rows' own."""
    if not 1e-300 < high - low < 1e300:
        return low, high
    digits = 1 - math.floor(math.log10(high - low))
    unit = 10.0**-digits
    return round(low - unit / 2, digits), round(high + unit / 2, digits)


def _example(model: Model, order: Sequence[int]) -> list[tuple[int, int]]:
    """What the form opens with: a typical case of the leading rule, in a few attributes."""
    scorer, leading = (
        model.scorer,
        [
            model.rules[own.number - 1]
            for own in leading_rules(rule_listing(model.rules, MOST_RULES), 1)
        ],
    )
    decision = leading[0].outcome[0] if leading else scorer.totals.argmax()
    choices: dict[int, Sequence[int]] = {at: range(len(scorer.counts[at])) for at in order[:3]}
    choices |= {c.position: c.levels for rule in leading for c in rule.conditions}
    return [
        (at, max(levels, key=scorer.counts[at][:, decision].__getitem__))
        for at, levels in choices.items()
    ]


def _by_class(tables: Sequence[Floats]) -> Floats:
    """Table after table, and in each class after class: neighbours are then alike."""
    return np.concatenate([np.empty(0), *(table.T.ravel() for table in tables)])


def _byte_planes(numbers: Floats) -> bytes:
    """A width, then the low byte of every whole number, then the next byte. The sign is bit 0."""
    whole = np.rint(numbers).astype(np.int64)
    folded = (2 * abs(whole) + (whole < 0)).astype("<u8")
    width = int(folded.max(initial=0)).bit_length() // 8 + 1
    return bytes([width]) + folded.view(np.uint8).reshape(-1, 8).T[:width].tobytes()


def _pack(data: bytes) -> str:
    level = 6 if len(data) > _WORTH_COMPRESSING else 0
    return base64.b64encode(zlib.compress(data, level)).decode()
