"""`ask`: the likely values of some columns, given those of others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Mask
from roughbayes.columns.column import NO_DECISION, Column
from roughbayes.columns.opening import to_learn_from
from roughbayes.errors import TableError, suggest
from roughbayes.filling.coordinates import is_blank
from roughbayes.filling.predictors import LevelPredictor, Predictor, fit_predictor
from roughbayes.filling.putting import as_results
from roughbayes.filling.sampling import ColumnSample
from roughbayes.fitting import one_thread
from roughbayes.notices import Notice
from roughbayes.reading.names import listed
from roughbayes.scoring.gaps import GapSpan
from roughbayes.spec import Settings, Spec, load_settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.pooling import FEWEST_ROWS
from roughbayes.system.rows import read_row
from roughbayes.system.sample import read_values
from roughbayes.system.system import Scheme

_FEW_VALUES = 20  # a number of no more values than this is matched exactly, and not by its class
_FEWEST_WHOLE = 100
_MOST_EXAMPLES = 8000
_OTHERS, _LEAST_SHARE = 3, 0.01
_RESULTS = ("value", "probability", "low", "high", "others", "matching_rows")


@dataclass(frozen=True)
class _Given:
    """One attribute's given value, and the rows that count as having it."""

    value: float
    """As the column reads it; or the code of a class that was given by its name."""
    is_class: bool
    span: GapSpan
    must_match: bool = True

    @property
    def attribute(self) -> Attribute:
        """A class is all that is known, so the predictor is shown no more than that."""
        own = self.span.attribute
        if not self.is_class:
            return own
        column = Column(own.name, "ordinal" if own.is_ordered else "nominal", own.labels)
        return Attribute(column, own.labels, members=tuple(range(own.n_classes)))

    def read(self, values: Array) -> Array:
        if not self.is_class:
            return values
        return np.where(is_blank(values), -1, self.span.attribute.encode(values).astype(np.int32))


def ask(
    table: Any,
    given: Mapping[str, Any] | None = None,
    about: Sequence[str] | str | None = None,
    *,
    spec: Spec = None,
    **keywords: Any,
) -> pd.DataFrame:
    """The likely values of some columns in a row of which others are given.

    The frame has a row for each column asked about: its `value`; a level's `probability` and the
    likeliest `others`; the `low` and `high` of a number's 90% interval; and the table's
    `matching_rows`. `attrs["notices"]` says what counted as a match, and what calls for caution.

    Args:
        table: Any table that `fit` takes. No column is the decision.
        given: For some columns, a value or the name of a class.
        about: The columns to predict. By default, all the others.
        spec: A spec. Any of its keys may be a keyword too.

    >>> answer = ask("examples/penguins.csv", {"species": "Gentoo"}, ["island", "body_mass_g"])
    >>> answer.at["island", "value"], answer["matching_rows"].tolist()
    ('Biscoe', [124, 124])
    """
    return answer_question(table, load_settings(spec, **keywords), given or {}, about)


def answer_question(
    table: Any, settings: Settings, given: Mapping[str, Any], about: Sequence[str] | str | None
) -> pd.DataFrame:
    source = to_learn_from(table, settings)
    sample = ColumnSample.of(source, settings)
    scheme = sample.scheme
    pairs = zip(scheme.positions(given), given.values(), strict=True)
    facts = {at: fact for named, cell in pairs for at, fact in _facts(sample, named, cell).items()}
    told = {scheme.columns[at].source for at in facts}
    asked = scheme.positions(about)
    if about is None:
        asked = [at for at in asked if not scheme.columns[at].part and scheme.names[at] not in told]
    if both := [scheme.names[at] for at in asked if at in facts]:
        raise TableError(f"{both[0]!r} is given, so it cannot be asked about too.")
    if not asked:
        raise TableError("No column is left to ask about.")

    matched = [fact for fact in facts.values() if fact.must_match]
    spans = [fact.span for fact in matched]
    n_matching = round(source.fold(partial(_count_matching, scheme, spans), add))
    with one_thread():
        records = [(*_answer(sample, facts, at), n_matching) for at in asked]
    names = pd.Index([scheme.names[at] for at in asked], name="column")
    frame = pd.DataFrame(records, names, _RESULTS, object).infer_objects()
    frame.attrs["notices"] = [*sample.notices, *_notices(matched, n_matching)]
    return frame


def _facts(sample: ColumnSample, at: int, cell: Any) -> dict[int, _Given]:
    """A date gives its parts too, and a special number gives its part alone."""
    attributes = sample.scheme.attributes
    parts = [own for own in sample.kin(at) if own != at and not attributes[at].column.part]
    if not parts or not pd.api.types.is_scalar(cell) or cell in attributes[at].code_of_name:
        return {at: _given(sample, at, cell)}
    spelling, name = attributes[at].column.format, attributes[at].name
    is_special = bool(spelling.special) and spelling.parse_one(cell, name) in spelling.special
    facts = {} if is_special else {at: _given(sample, at, cell)}
    for own in parts:
        if (value := attributes[own].column.read_one(cell)) >= 0:
            fact = _with_value(sample, own, value, is_class=False)
            facts[own] = replace(fact, must_match=is_special)
    return facts


def _given(sample: ColumnSample, at: int, cell: Any) -> _Given:
    attribute = sample.scheme.attributes[at]
    column, row = attribute.column, None
    if pd.api.types.is_scalar(cell):
        try:
            row = read_row(Scheme((attribute,), attribute), {column.name: cell})
        except TableError:
            if not column.is_measured or not suggest(cell, attribute.labels).startswith("Did"):
                raise
    is_class = bool(row and row.named)
    value = np.nan if row is None else row.named[0] if is_class else row.values[0]
    if value is None or not np.isfinite(value) or (value < 0 and not column.is_measured):
        names = attribute.labels if column.is_measured else list(map(str, column.levels))
        often = f" in {FEWEST_ROWS} rows or more" * attribute.is_pooled
        advice = suggest(cell, names)
        raise TableError(f"Column {column.name!r} has no value {cell!r}{often}. {advice}")
    return _with_value(sample, at, value, is_class)


def _with_value(sample: ColumnSample, at: int, value: float, is_class: bool) -> _Given:
    attribute = sample.scheme.attributes[at]
    column, span = attribute.column, partial(GapSpan, at, attribute)
    code = int(value) if is_class else int(attribute.encode(np.array([value]))[0])
    if not column.is_measured:
        return _Given(value, is_class, span(classes=(code,)))
    if not is_class and len(np.unique(sample.columns[at])) <= _FEW_VALUES:
        return _Given(value, is_class, span(value, np.nextafter(value, np.inf)))
    edges = [None, *attribute.cuts, None]
    return _Given(value, is_class, span(edges[code], edges[code + 1]))


def _count_matching(scheme: Scheme, spans: Sequence[GapSpan], chunk: pd.DataFrame) -> float:
    columns = [span.attribute.column for span in spans]
    read, _ = read_values(columns, NO_DECISION, chunk, scheme.weights)
    counts = np.ones(len(chunk)) if read.weights is None else read.weights
    for span, values in zip(spans, read.columns, strict=True):
        counts = counts * span.holds(values)
    return float(counts.sum())


def _answer(sample: ColumnSample, facts: Mapping[int, _Given], at: int) -> list[Any]:
    """The first five of the results."""
    column, row = sample.scheme.columns[at], [np.array([fact.value]) for fact in facts.values()]
    if (predictor := _fit(sample, facts, at)) is None:
        return [None, np.nan, np.nan, np.nan, ""]
    answers = predictor.answer(row, 1)
    value, low, high = (
        np.nan if own is None else as_results(column, own).tolist()[0]
        for own in (answers.values, answers.low, answers.high)
    )
    if not isinstance(predictor, LevelPredictor):
        return [value, np.nan, low, high, ""]
    shares = predictor.probabilities(row, 1)[:, 0]
    return [value, float(shares.max()), low, high, _others(column, predictor.options, shares)]


def _fit(sample: ColumnSample, facts: Mapping[int, _Given], at: int) -> Predictor | None:
    """On rows that have all the given attributes, unless there are few."""
    is_whole: Mask = np.ones(len(sample.weights), bool)
    for position in facts:
        is_whole &= ~is_blank(sample.columns[position])
    rows = sample.known_rows(at, is_whole)[:_MOST_EXAMPLES]
    if len(rows) < _FEWEST_WHOLE:
        rows = sample.known_rows(at)[:_MOST_EXAMPLES]
    if not len(rows):
        return None
    attributes = [fact.attribute for fact in facts.values()]
    columns = [fact.read(sample.columns[position][rows]) for position, fact in facts.items()]
    return fit_predictor(sample.scheme.columns[at], sample.examples(at, rows, attributes, columns))


def _others(column: Column, options: Array, shares: Floats) -> str:
    order = np.argsort(-shares, kind="stable")[1 : 1 + _OTHERS]
    show = column.show if column.is_measured else column.levels.__getitem__
    likely = (at for at in order if shares[at] >= _LEAST_SHARE)
    return ", ".join(f"{show(options[at].item())} {shares[at]:.0%}" for at in likely)


def _notices(facts: Sequence[_Given], n_matching: int) -> Iterator[Notice]:
    names = [fact.attribute.name for fact in facts]
    if facts:
        where = " AND ".join(str(fact.span) for fact in facts)
        yield Notice(f"A row matches if {where}.", "matching", names)
    if not n_matching:
        text = "No row matches, so the answers are carried over from rows that differ."
        yield Notice(text, "no match", names)
    measured = (fact for fact in facts if fact.attribute.column.is_measured)
    columns = ((fact.attribute.column, fact.value) for fact in measured)
    if outside := [own.name for own, value in columns if not own.low <= value <= own.high]:
        text = f"Outside the table's range, so taken as its nearest end: {listed(outside)}."
        yield Notice(text, "outside", outside)
