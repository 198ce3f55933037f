"""Migrating a model file of format 1, which version 0.1 wrote, to fitted tables.

That format held counts, and left it to the reader to turn them into evidence. The formulas and
constants here are therefore part of it, and never change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from statistics import NormalDist
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from roughbayes.arrays import Floats
from roughbayes.bayes.naive import level_likelihood
from roughbayes.bayes.network import fit_network, with_unknown
from roughbayes.rules.rule import Condition, Rule, RuleKind
from roughbayes.rules.ruleset import RuleSet
from roughbayes.scoring.landmarks import find_landmarks
from roughbayes.scoring.scorer import Scorer
from roughbayes.scoring.tables import Band, Fitted, Ruler, Table
from roughbayes.spec import Settings
from roughbayes.spelling import CLOCK
from roughbayes.storage.contents import Contents
from roughbayes.storage.format2 import validated
from roughbayes.system.system import Scheme

_PAIR_SHRINKAGE = 0.5
_BANDWIDTH = 0.1  # of the attribute's classes, at 300 rows; it narrows as rows^(-1/5)
_SMOOTH_WIDER = 1.3
_STEPS = 64  # weighted evidence was kept in steps of 1/64 of a nat, up to `_MOST_EVIDENCE`
_MOST_EVIDENCE = 31

_Counts = Annotated[Floats, BeforeValidator(lambda numbers: np.array(numbers, float))]


def migrate(body: Any) -> Contents:
    """The same probabilities and rules, from the plain data of a format-1 file."""
    old = validated(_Model, {**body, "scorer": {**body["scorer"], "scheme": _scheme(body)}})
    scheme, n_attributes = old.scorer.scheme, len(old.scorer.scheme.attributes)
    fitted, influence = old.scorer.fitted(), old.scorer.influence()
    counts = old.scorer.counts[:n_attributes]
    landmarks = tuple(map(find_landmarks, fitted.rulers, counts, strict=True))
    scorer = Scorer(scheme, fitted, counts, old.scorer.totals, influence, landmarks)
    rules = tuple(
        Rule(
            tuple(Condition(at, levels, scheme.attributes[at]) for at, levels in rule.conditions),
            rule.outcome,
            scheme.decision,
            rule.kind,
            rule.counts,
        )
        for rule in old.rules
    )
    settings = old.settings
    if scheme.decision.column.is_measured:
        settings = settings.model_copy(update={"task": "classify"})  # there was no other task
    rule_set = RuleSet(scheme, rules, old.decided, is_in_turn=True)
    return Contents(settings, rule_set, scorer, old.notices)


def _scheme(body: Any) -> dict[str, Any]:
    """Its fields as they are named today. Of two classes, the rarer becomes the target."""
    totals = body["scorer"]["totals"]
    target = int(totals[1] <= totals[0]) if len(totals) == 2 else None
    scheme = body["scorer"]["scheme"]
    *attributes, decision = (
        {**own, "column": _column(own["column"])}
        for own in (*scheme["attributes"], scheme["decision"])
    )
    return {**scheme, "attributes": attributes, "decision": decision, "target": target}


def _column(fields: dict[str, Any]) -> dict[str, Any]:
    """Four of its fields are now its format. Among strays, a bound such as <5 was one of them."""
    kept = dict(fields)
    own = {name: kept.pop(name) for name in ("decimal", "day_first", "unit", "strays_are_blank")}
    own |= {"kind": "clock"} if own["unit"] == CLOCK else {}
    return {**kept, "format": {**own, "reads_bounds": not own["strays_are_blank"]}}


@dataclass(frozen=True)
class _Term:
    kind: Literal["attribute", "smooth", "trend", "pair", "joint", "rule", "arc"]
    positions: tuple[int, ...]
    groups: tuple[tuple[int, ...], ...]
    """For each of its attributes, each level's index along that axis; −1 if it is in no cell."""
    slopes: tuple[float, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(max(groups) + 1 for groups in self.groups)


@dataclass(frozen=True)
class _Band:
    floor: int
    weights: tuple[float, ...]
    bias: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class _Scorer:
    scheme: Scheme
    terms: tuple[_Term, ...]
    """First a term for each attribute, in the scheme's order; then the others."""
    counts: tuple[_Counts, ...]
    totals: _Counts
    prior: _Counts
    m: float | None
    importance: tuple[int, ...]
    bands: tuple[_Band, ...]
    virtual: tuple[_Counts, ...] | None

    @cached_property
    def _evidence_counts(self) -> tuple[Floats, ...]:
        if self.virtual is None:
            return self.counts
        return tuple(real + made for real, made in zip(self.counts, self.virtual, strict=True))

    def fitted(self) -> Fitted:
        if self._network:
            return self._network
        rulers = tuple(map(Ruler.of_classes, self.scheme.attributes))
        weights = np.array([band.weights for band in self.bands])
        used = np.flatnonzero(weights.any(axis=0))
        bands = tuple(
            Band(band.floor, np.log(self.prior) + band.bias, own[used])
            for band, own in zip(self.bands, weights, strict=True)
        )
        tables = tuple(self._table(number, rulers) for number in used.tolist())
        return Fitted(rulers, tables, self.importance, bands)

    def influence(self) -> Floats:
        """Each attribute's share of how far the terms push rows towards their true class."""
        pushes, shares = np.zeros(len(self.importance)), self.totals / self.totals.sum()
        parts = zip(self.terms, self.counts, self._evidence, self.bands[0].weights, strict=True)
        for term, counts, evidence, weight in parts:
            beyond_chance = counts - np.outer(counts.sum(axis=1), shares)
            push = (weight + 1e-6) * (beyond_chance * evidence).sum()
            pushes[list(term.positions)] += push / len(term.positions)
        pushes = np.maximum(pushes, 0)
        return (pushes / max(pushes.sum(), 1e-3)).round(12)

    @cached_property
    def _network(self) -> Fitted | None:
        arcs = {
            (term.positions[0], term.positions[1]): counts.reshape(*term.shape, -1)
            for term, counts in zip(self.terms, self._evidence_counts, strict=True)
            if term.kind == "arc"
        }
        alone = self._evidence_counts[: len(self.scheme.attributes)]
        return fit_network(self.scheme, alone, arcs, self.prior, self.m) if arcs else None

    def _table(self, number: int, rulers: Sequence[Ruler]) -> Table:
        term = self.terms[number]
        axes = tuple(
            (np.array([*groups, -1]) % (size + 1))[rulers[at].codes]
            for at, groups, size in zip(term.positions, term.groups, term.shape, strict=True)
        )
        scores, counts = (
            with_unknown(own[number].reshape(*term.shape, -1))
            for own in (self._evidence, self.counts)
        )
        return Table(term.positions, axes, scores, counts=counts if len(axes) > 1 else None)

    @cached_property
    def _evidence(self) -> list[Floats]:
        """For each term, as (cells, classes)."""
        pairs = zip(self.terms, self._evidence_counts, strict=True)
        tables = [self._term_evidence(term, counts) for term, counts in pairs]
        if len(self.bands) == 1:
            return tables
        bounded = (table.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE) for table in tables)
        return [np.round(table * _STEPS) / _STEPS for table in bounded]

    def _term_evidence(self, term: _Term, counts: Floats) -> Floats:
        if term.kind == "trend":
            return np.outer(self._normal_scores(term, counts), term.slopes)
        in_class = self.totals if term.kind == "rule" else counts.sum(axis=0)
        grid, kept = self._smoothed(term, counts.reshape(*term.shape, -1), float(in_class.sum()))
        if term.kind == "attribute":
            ratio = level_likelihood(counts, self.m)
        elif term.kind in ("pair", "arc"):
            expected = grid.sum(1, keepdims=True) * grid.sum(0) / np.maximum(in_class, 1)
            ratio = (grid + _PAIR_SHRINKAGE * kept) / (expected + _PAIR_SHRINKAGE * kept)
        else:
            prior = (in_class + 1) / (in_class + 1).sum()
            ratio = (grid + np.sqrt(len(in_class)) * kept * prior) / (in_class + 1)
        evidence = np.log(ratio).reshape(counts.shape)
        return evidence - (evidence @ ((self.totals + 1) / (self.totals + 1).sum()))[:, None]

    def _smoothed(self, term: _Term, grid: Floats, n_rows: float) -> tuple[Floats, Floats]:
        """Rows spread over neighbouring classes; and the share that each cell keeps of its own."""
        kept = [np.ones(1)]
        width = _BANDWIDTH * (max(n_rows, 1) / 300) ** -0.2
        width *= _SMOOTH_WIDER if term.kind == "smooth" else 1
        for axis, size in enumerate(term.shape):
            n_ordered = self._n_ordered(term, axis)
            if term.kind in ("smooth", "pair", "joint") and n_ordered > 2:
                steps = np.subtract.outer(*[np.arange(n_ordered)] * 2)
                bell, kernel = np.exp(-0.5 * (steps / (width * n_ordered)) ** 2), np.eye(size)
                kernel[:n_ordered, :n_ordered] = bell / bell.sum(axis=0)
                stacked = grid.reshape(int(np.prod(term.shape[:axis])), size, -1)
                grid = (kernel @ stacked).reshape(grid.shape)
                kept.append(kernel.diagonal().reshape(size, *[1] * (len(term.shape) - axis)))
        return grid, reduce(np.multiply, kept)

    def _normal_scores(self, term: _Term, counts: Floats) -> Floats:
        """Each class's middle rank, as standard deviations of a normal curve; 0 for blank."""
        rows = counts.sum(axis=1)[: self._n_ordered(term, 0)]
        ranks = (rows.cumsum() - rows / 2 + 0.5) / (rows.sum() + 1)
        return np.array([*map(NormalDist().inv_cdf, ranks), *[0.0] * (len(counts) - len(rows))])

    def _n_ordered(self, term: _Term, axis: int) -> int:
        attribute = self.scheme.attributes[term.positions[axis]]
        return max(term.groups[axis][: attribute.n_classes]) + 1 if attribute.is_ordered else 0


@dataclass(frozen=True)
class _Rule:
    conditions: tuple[tuple[int, tuple[int, ...]], ...]
    outcome: tuple[int, ...]
    kind: RuleKind
    counts: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class _Model:
    settings: Settings
    notices: tuple[str, ...]
    rules: tuple[_Rule, ...]
    decided: _Counts
    scorer: _Scorer
