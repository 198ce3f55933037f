"""An ordered system's classes and proximities, as tables to read."""

import math
from functools import partial

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats
from roughbayes.columns.column import Column
from roughbayes.errors import TableError
from roughbayes.grouping.proximity import check_dense, distance_matrix, is_users_own
from roughbayes.reading.source import Source
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.sample import read_values
from roughbayes.system.system import OrderedSystem, Scheme

_MOST_MEMBERS = 8


def class_frame(system: OrderedSystem) -> pd.DataFrame:
    """A row for each class of each column, the decision last: its values, and its rows."""
    columns = zip(
        (*system.attributes, system.scheme.decision), (*system.codes, system.decisions), strict=True
    )
    records = []
    for attribute, codes in columns:
        counts = np.bincount(codes, minlength=attribute.n_classes + 1).tolist()
        classes = list(
            zip(attribute.labels, values_by_class(attribute, _MOST_MEMBERS), strict=True)
        )
        if counts[attribute.n_classes]:
            classes.append((attribute.level_names[-1] if attribute.blank_is_level else "", "blank"))
        records += [
            (attribute.name, attribute.column.kind, *one, count)
            for one, count in zip(classes, counts, strict=False)
        ]
    return pd.DataFrame(records, columns=["column", "kind", "class", "values", "rows"])


def values_by_class(attribute: Attribute, most: float = math.inf) -> list[str]:
    """Each class's range or levels; of more than `most` levels, only how many they are."""
    if attribute.column.is_measured:
        return [attribute.bounds(code, code) for code in range(attribute.n_classes)]
    members: list[list[str]] = [[] for _ in attribute.labels]
    for level, code in zip(attribute.column.levels, attribute.members, strict=True):
        members[code].append(str(level))
    if attribute.is_pooled:
        members[-1] = ["all others"]
    return [", ".join(own) if len(own) <= most else f"{len(own):,} levels" for own in members]


def proximity_frame(
    system: OrderedSystem, table: Source, name: str, settings: Settings
) -> pd.DataFrame:
    """The proximity of every two values of a column; by id, if each row has a value of its own."""
    scheme, relation = system.scheme, settings.column(name).proximity
    is_decision = name == scheme.decision.name
    column = (
        scheme.decision if is_decision else scheme.attributes[scheme.positions(name)[0]]
    ).column
    if column.is_measured:
        found = table.fold(partial(_values_in, scheme, column), partial(_distinct, column))
        by_id = scheme.id is not None and len(found) == len(system)
        values = found.tolist() if by_id else sorted(found.tolist())
        labels = system.index if by_id else pd.Index(map(column.show, values), name=name)
    elif is_users_own(relation):
        values, labels = list(column.levels), pd.Index(column.levels, name=name)
    else:
        raise TableError(
            f"Column {name!r} is {column.kind}, so it has no proximity unless the spec gives one."
        )
    return pd.DataFrame(1 - distance_matrix(column, relation, values), labels, labels.rename(None))


def _values_in(scheme: Scheme, column: Column, chunk: pd.DataFrame) -> Floats:
    return _distinct(column, *read_values([column], scheme.decision.column, chunk)[0].columns)


def _distinct(column: Column, *parts: Floats) -> Floats:
    """In order of first appearance."""
    values = np.concatenate(parts)
    distinct = pd.unique(values[~np.isnan(values)])
    check_dense(column, len(distinct))
    return distinct
