"""The rows to evaluate on: read once, with what every fold must share already settled."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Ints
from roughbayes.columns.column import Column, Schema
from roughbayes.columns.schema import infer_schema
from roughbayes.reading.frames import as_source
from roughbayes.reading.source import Source
from roughbayes.spec import ColumnSpec, Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.ordering import learn_classes
from roughbayes.system.sample import Values, draw_sample, read_values
from roughbayes.system.system import Scheme, named_codes


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows that have a decision. Attributes are raw values: each fold groups them for itself."""

    columns: tuple[Column, ...]
    values: list[Array]
    decision: Attribute
    decisions: Ints
    settings: Settings
    """With each column's kind fixed, so that it cannot differ between folds."""
    notices: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.decisions)

    def take(self, rows: Ints) -> "Cases":
        values = [column[rows] for column in self.values]
        return replace(self, values=values, decisions=self.decisions[rows])

    def to_frame(self) -> pd.DataFrame:
        """The attributes, and last the decision's class. It has only the levels of these rows."""
        cells = {c.name: _cells(c, v) for c, v in zip(self.columns, self.values, strict=True)}
        classes = named_codes(self.decision, self.decisions).remove_unused_categories()
        return pd.DataFrame(cells | {self.decision.name: classes}, copy=False)


def read_cases(
    table: Any, settings: Settings, max_rows: int | Callable[[int], int] | None = None
) -> Cases:
    """The rows in the table's order or, past `max_rows`, a sample that does not depend on it.

    `max_rows` may be a function of the number of attributes.
    """
    source = as_source(table, settings.codes)
    schema = infer_schema(source, settings)
    system = learn_classes(source, settings)
    notices = list(system.notices)
    if callable(max_rows):
        max_rows = max_rows(len(schema.columns))
    if max_rows is None or schema.n_rows <= max_rows:
        values = _joined(source.fold(partial(_read_chunk, schema), list.__add__))
    else:
        values = _even_sample(source, schema, max_rows)
        notices.append(
            f"These figures are from a sample of {len(values.decision):,} of the "
            f"{schema.n_rows:,} rows. A model of all the rows may do better."
        )
    decision = system.scheme.decision
    decisions = decision.encode(values.decision).astype(np.intp)
    fixed = _settings_for_folds(settings, system.scheme)
    return Cases(schema.columns, values.columns, decision, decisions, fixed, tuple(notices))


def _read_chunk(schema: Schema, chunk: pd.DataFrame) -> list[Values]:
    return [read_values(schema.columns, schema.decision, chunk)[0]]


def _joined(parts: list[Values]) -> Values:
    columns = zip(*([*part.columns, part.decision] for part in parts), strict=True)
    *attributes, decision = map(np.concatenate, columns)
    return Values(attributes, decision, None)


def _even_sample(source: Source, schema: Schema, max_rows: int) -> Values:
    """The fitting sample favours rare classes, which would skew accuracy; this undoes that."""
    sample, rates = draw_sample(source, schema)
    strata = sample.decision if len(rates) > 1 else np.zeros(len(sample.decision), int)
    place_in_class = pd.Series(strata).groupby(strata).cumcount().to_numpy()
    sizes = np.array(schema.level_counts.get(schema.decision.name, [schema.n_rows]))
    # The share of the table that an even sample must take before it reaches each row.
    share = (place_in_class + 0.5) / sizes[strata]
    rows = np.argsort(share, kind="stable")[:max_rows]
    return sample.take(rows[share[rows] <= rates.min()])


def _settings_for_folds(settings: Settings, scheme: Scheme) -> Settings:
    columns = {}
    for attribute in scheme.attributes:
        own = settings.columns.get(attribute.name) or ColumnSpec()
        # A fold may have fewer classes than there are labels. Order travels with the cells.
        fixed = {"kind": attribute.column.kind, "labels": None, "order": None}
        wanted = {"classes": len(own.labels)} if own.labels else {}
        columns[attribute.name] = own.model_copy(update=fixed | wanted)
    decision = scheme.decision
    columns[decision.name] = ColumnSpec(
        kind="ordinal" if decision.is_ordered else "nominal",
        exact=True,
        preference=decision.preference,
        proximity="relative",  # a user's own would join these classes a second time
    )
    return settings.model_copy(update={"decision": decision.name, "id": None, "columns": columns})


def _cells(column: Column, values: Array) -> Any:
    if column.kind == "numeric":
        return values
    if column.kind == "date":
        return np.round(values * 1e6).astype("datetime64[us]")
    levels = pd.Categorical.from_codes(values, column.levels, ordered=column.kind == "ordinal")
    return levels.remove_unused_categories()
