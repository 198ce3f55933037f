"""Finding the rows that count as one: those of a subject, such as a patient, and copies.

A shop and a patient both have many levels, and both may say much about the decision. But the next
rows will be of the same shops and of other patients. What marks a subject is that its rows are few
and resemble one another, or that they all have the same decision.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Ints
from roughbayes.columns.column import Column, Schema
from roughbayes.columns.identifiers import may_be_ages
from roughbayes.columns.kinds import HALF_MEASURED
from roughbayes.errors import SpecError, TableError, suggest
from roughbayes.inference import chi_squared_deviate
from roughbayes.notices import Notice
from roughbayes.reading.names import listed
from roughbayes.spec import Settings
from roughbayes.system.copies import find_copies
from roughbayes.system.keys import FIRST_NUMBER_KEY, NO_KEY, hash_rows, keys_of_values
from roughbayes.system.likeness import FIXED, Mates
from roughbayes.system.moments import moments_of, not_a_time, tells_time
from roughbayes.system.relevance import Relevance, between, in_cells, less_means
from roughbayes.system.sample import Values
from roughbayes.system.traits import find_traits

NAMES_SUBJECTS = "it names the rows' subjects"

_FEWEST_NAMED = 8  # levels, in a column that is known to hold identifiers
_FEWEST_CODED = 20
_FEWEST_WORDS = 50  # fewer words, such as makes of car or towns, are likely all that there are
_FEW_ROWS, _SOME_ROWS, _MANY_ROWS = 12, 20, 60
_LARGEST_SHARE = 0.2  # a larger level is a placeholder, such as "unknown"
_TRAIT = 0.2  # the strength of a correlation of a half
_CLOSE_TRAIT = 0.5
_MOST_COMPARED = 60


@dataclass(frozen=True)
class Repetition:
    """What makes several rows one subject."""

    columns: tuple[str, ...] = ()
    """The column that names the subjects, and then any that name them again."""
    has_copies: bool = False
    size: float = 1.0
    """Once they have been counted: the rows of a typical row's subject."""
    traits: Sequence[str] = ()
    """If no column names the subjects: the measures that are the same in all of one's rows."""

    @classmethod
    def told_by(cls, notices: tuple[str, ...]) -> Repetition:
        """What a fit found, from its notices."""
        found = (n for n in notices if isinstance(n, Notice) and n.kind == "subjects")
        return next((cls(n.columns, **n.facts) for n in found), cls())

    def __bool__(self) -> bool:
        return bool(self.columns or self.has_copies or self.traits)

    def subjects(self, schema: Schema, values: Values) -> Ints | None:
        """Each row's subject, numbered from 0 as they come. A row with a blank is one by itself."""
        ties: list[Array | None] = [_copies(values)] if self.has_copies else []
        if self.traits:
            ties.append(hash_rows([_keys(name, schema, values) for name in self.traits]))
        if self.columns:
            keys = _keys(self.columns[0], schema, values)
            ties.append(np.where(keys == NO_KEY, np.arange(len(keys), dtype=keys.dtype), keys))
        numbered = [pd.factorize(tie)[0] for tie in ties if tie is not None]
        if len(numbered) == 2:
            return _joined(*numbered)
        return numbered[0] if numbered else None

    def set_aside(self, schema: Schema, values: Values) -> tuple[Schema, Values]:
        """The schema and the rows with no attribute that comes from a subject's column."""
        kept = [at for at, one in enumerate(schema.columns) if one.source not in self.columns]
        if len(kept) == len(schema.columns):
            return schema, values
        if not kept:
            raise TableError(f"No column is left to learn from: {self.columns[0]!r} is the group.")
        reasons = dict.fromkeys(self.columns, NAMES_SUBJECTS) | schema.set_aside
        columns = tuple(schema.columns[at] for at in kept)
        values = replace(values, columns=[values.columns[at] for at in kept])
        return replace(schema, columns=columns, set_aside=reasons), values

    def notice(self, is_stated: bool, subjects: Ints | None) -> Notice:
        text = "Rows are copied far more often than chance would have it, so copies count once."
        if self.columns:
            copies = ", as do copies of a row" * self.has_copies
            text = (
                f"Column {self.columns[0]!r} {'names' if is_stated else 'seems to name'} a "
                f"subject, so it is no attribute, and each subject's rows count once{copies}."
            )
        elif self.traits:
            text = (
                f"Rows with the same {listed(self.traits)} have the same decision far more often "
                "than chance would have it, so they count once, as one subject's."
            )
        advice = "" if is_stated else " If they are separate cases, set group = false."
        sizes = np.ones(1) if subjects is None else np.bincount(subjects)
        size = round(float(sizes @ sizes / sizes.sum()), 2)
        facts = {"has_copies": self.has_copies, "size": size, "traits": list(self.traits)}
        return Notice(text + advice, "subjects", self.columns, **facts)


def find_repetition(schema: Schema, sample: Values, settings: Settings) -> Repetition:
    """The subject column that the settings state or the sample shows, and whether it has copies."""
    if settings.time:
        check_stated("time", settings.time, schema)
        for column, values in zip(schema.columns, sample.columns, strict=True):
            if column.name == settings.time and moments_of(column, values) is None:
                raise not_a_time(column.name)
    if settings.group is False:
        return Repetition()
    copies = _copies(sample)
    if settings.group is not None:
        check_stated("group", settings.group, schema)
        return Repetition((settings.group,), copies is not None)
    rows = np.arange(len(sample.decision))
    if copies is not None:
        rows = np.sort(np.unique(copies, return_index=True)[1])
    rate = len(sample.decision) / schema.n_rows
    candidates = list(_candidates(schema, sample, rows, settings))
    found = [one for one in candidates if _names_subjects(one, schema, sample, rate)]
    names = [one for one in candidates if _names_copies(one, len(rows), copies)]
    if found:
        best = max(found, key=lambda one: _rank(one, sample))
        wider = (one for one in found if _holds_whole(one, best, sample))
        best = min([best, *wider], key=lambda one: one.n_levels)
        again = (one for one in found if one.is_label and one.n_levels >= FIXED * best.n_levels)
        names = [best, *again]
    if not names and copies is None:
        pairs = zip(schema.columns, sample.columns, strict=True)
        measures = {one.name: own for one, own in pairs if one.is_measured and not one.part}
        return Repetition(traits=find_traits(measures, sample.decision))
    return Repetition(tuple(dict.fromkeys(one.name for one in names)), copies is not None)


def check_stated(key: str, name: str, schema: Schema) -> None:
    """That the `group` or `time` of the settings is a column, and not the decision."""
    if name == schema.decision.name:
        raise SpecError(f"The decision {name!r} cannot be the {key}.")
    names = [*(column.source for column in schema.columns), *schema.set_aside]
    if name not in names:
        raise TableError(f"There is no column {name!r} to be the {key}. {suggest(name, names)}")


@dataclass(frozen=True, eq=False)
class _Candidate:
    name: str
    column: Column | None
    """None if it is set aside already."""
    keys: Array
    pairs: Mates
    is_number: bool
    is_identifier: bool = False

    @property
    def n_levels(self) -> int:
        return len(self.pairs.sizes)

    @property
    def is_label(self) -> bool:
        """Whether it cannot be a measure: it is text, or whole numbers with few gaps."""
        if self.column is None or not self.is_number:
            return True
        return self.column.high - self.column.low < 2 * self.n_levels

    @property
    def is_worded(self) -> bool:
        levels = self.column.levels[:_FEWEST_WORDS] if self.column else ()
        return 5 * sum(not any(map(str.isdigit, str(level))) for level in levels) > len(levels)


def _candidates(
    schema: Schema, sample: Values, rows: Ints, settings: Settings
) -> Iterator[_Candidate]:
    for name, keys in sample.keys.items():
        if name in (settings.time, settings.weights) or schema.set_aside[name] == HALF_MEASURED:
            continue
        known = rows[keys[rows] != NO_KEY]
        if pairs := _pairs(keys, known):
            is_identifier = name not in settings.ignore and name not in settings.columns
            is_number = bool(keys[known].min() >= FIRST_NUMBER_KEY)
            yield _Candidate(name, None, keys, pairs, is_number, is_identifier)
    if len(schema.columns) < 2:
        return
    for column, values in zip(schema.columns, sample.columns, strict=True):
        if column.name in (*settings.columns, settings.time) or column.source != column.name:
            continue
        if column.kind == "nominal" and len(column.levels) >= _FEWEST_CODED:
            known = rows[values[rows] >= 0]
        elif column.kind == "numeric" and _may_be_codes(column, values):
            known = rows[np.isfinite(values[rows])]
            values = np.nan_to_num(values - column.low, posinf=0, neginf=0)
        else:
            continue
        narrow = values.astype(np.min_scalar_type(int(values.max())))  # these sort much faster
        if pairs := _pairs(narrow, known):
            one = _Candidate(column.name, column, narrow, pairs, column.is_measured)
            is_age = column.is_measured and may_be_ages(column.low, column.high)
            if not is_age or (one.is_label and pairs.is_even):  # subjects share ages unevenly
                yield one


def _may_be_codes(column: Column, values: Array) -> bool:
    """Whole numbers, spread evenly over their range, that are not on the calendar."""
    span = column.high - column.low
    if column.low < 0 or not _FEWEST_CODED - 1 <= span < 2**63 or column.unit or tells_time(column):
        return False
    some = values[:200][np.isfinite(values[:200])]
    if not len(some) or (some % 1).any():
        return False
    # In 200 even draws, no quarter of the range is all but empty. Measures thin out at an end.
    quarters = np.bincount(((some - column.low) / (span + 1) * 4).astype(int), minlength=4)
    return bool(quarters.min() >= len(some) / 10) or column.low >= 10_000


def _pairs(keys: Array, rows: Ints) -> Mates | None:
    if len(rows) < max(len(keys) / 100, _FEWEST_NAMED):
        return None
    pairs = Mates.of(keys, rows)
    if pairs.sizes.max() > _LARGEST_SHARE * len(rows):
        levels, sizes = np.unique(keys[rows], return_counts=True)
        rows = rows[keys[rows] != levels[sizes.argmax()]]
        if len(levels) <= _FEWEST_CODED or 2 * len(rows) < sizes.sum():
            return None
        pairs = Mates.of(keys, rows)
    return pairs if len(pairs.sizes) >= _FEWEST_NAMED else None


def _names_subjects(one: _Candidate, schema: Schema, sample: Values, rate: float) -> bool:
    pairs, sizes = one.pairs, one.pairs.sizes
    n_rows = 1 + (sizes @ (sizes - 1)) / sizes.sum() / rate  # of a typical row's level
    if n_rows < 1.2 or (one.n_levels < _FEWEST_CODED and not one.is_identifier):
        return False
    decision = pairs.likeness(sample.decision)
    is_fixed = decision.is_fixed
    is_planned = rate == 1 and pairs.is_even
    is_number = sample.decision.dtype.kind == "f"
    is_panel = is_number and is_planned and one.is_label and 2 <= n_rows <= _SOME_ROWS
    by_name = sorted(zip(schema.columns, sample.columns, strict=True), key=lambda own: own[0].name)
    others = [values for column, values in by_name if column is not one.column][:_MOST_COMPARED]
    if not (one.is_identifier or is_fixed):
        if sizes.mean() / rate > _MANY_ROWS or (one.is_worded and one.n_levels < _FEWEST_WORDS):
            return False
        if decision.z < 3 and not is_panel:
            return False
    likenesses = [pairs.likeness(values) for values in others]
    traits = [at for at, own in enumerate(likenesses) if own.z >= 4 and own.strength >= _TRAIT]
    if one.is_identifier:
        return decision.z >= 2.5 or bool(traits)
    # With no trait it may be the panel's weeks, which differ less.
    if is_panel and _own_heights(one.keys, others, sample.decision) >= (4 if traits else 12):
        return True
    if decision.z < 3:
        return False
    if one.is_number:
        n_abrupt = sum(pairs.is_abrupt(others[at]) for at in traits)
        if not pairs.is_abrupt(sample.decision) and n_abrupt < max(len(traits) / 2, 1):
            return False
    varying = [likenesses[at].strength for at in traits if likenesses[at].equal < 0.5]
    return (
        is_fixed
        or (n_rows <= _FEW_ROWS and (bool(traits) or is_planned or one.is_number))
        or (n_rows <= _SOME_ROWS and len(traits) >= 2)
        or (n_rows <= _MANY_ROWS and len(varying) >= 2 and 2 * len(traits) >= len(others))
        or sum(strength >= _CLOSE_TRAIT for strength in varying) > 2  # a place has two
    )


def _own_heights(keys: Array, others: list[Array], numbers: Array) -> float:
    """How far beyond chance each key's numbers differ from the next key's; 0 if they only drift.

    Growth hides a subject's own height, which shows in what the other attributes leave.
    """
    left = Relevance(numbers, [in_cells(values, _MANY_ROWS // 2) for values in others]).residuals
    levels = np.unique(keys, return_inverse=True)[1]
    n_steps = (int(levels.max()) + 1) // 2
    noise = float((less_means(levels, left) ** 2).sum()) / (len(levels) - 2 * n_steps) + 1e-12
    whole, steps = (between(levels, own) for own in (left, less_means(levels // 2, left)))
    return chi_squared_deviate(steps / n_steps / noise, n_steps) if steps >= whole / 4 else 0


def _names_copies(one: _Candidate, n_distinct: int, copies: Ints | None) -> bool:
    """Whether an attribute has a label for each distinct row, as when a table is given twice."""
    is_attribute = one.column is not None
    return copies is not None and is_attribute and one.is_label and one.n_levels == n_distinct


def _rank(one: _Candidate, sample: Values) -> tuple[float, bool, bool, int]:
    strength = one.pairs.likeness(sample.decision).strength + _TRAIT * one.is_label
    return round(strength, 1), one.column is None, not one.is_number, one.n_levels


def _holds_whole(one: _Candidate, inner: _Candidate, sample: Values) -> bool:
    """As a patient holds whole visits, and has decisions nearly as alike as theirs."""
    if not one.is_label or inner.pairs.likeness(one.keys).equal < 1:
        return False
    own, inner_own = (each.pairs.likeness(sample.decision).strength for each in (one, inner))
    return own >= inner_own / 2


def _copies(values: Values) -> Ints | None:
    return find_copies([values.decision, *values.columns])


def _keys(name: str, schema: Schema, values: Values) -> Ints:
    if name in values.keys:
        return values.keys[name]
    at = [column.source for column in schema.columns].index(name)
    return keys_of_values(schema.columns[at], values.columns[at])


def _joined(first: Ints, second: Ints) -> Ints:
    """Rows are of one subject if either numbering ties them, directly or through other rows."""
    from scipy.sparse import coo_array, csgraph

    size = 2 * len(first)
    links = coo_array((np.ones(len(first)), (first, second + len(first))), (size, size))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][first])[0]
