"""The rows behind the figures that counts cannot give: all of them, or a bounded sample."""

from dataclasses import replace

from roughbayes.columns.column import Schema
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.system.ordering import code_values
from roughbayes.system.sample import draw_sample
from roughbayes.system.system import OrderedSystem

MOST_SAMPLED_ROWS = 50_000


def take_sample(model: Model, source: Source, n_rows: int) -> OrderedSystem:
    """Every class at one rate, so that shares in the sample are shares in the table."""
    scheme = model.scheme
    schema = Schema(
        scheme.columns, scheme.decision.column, n_rows, {}, None, {}, (), scheme.weights
    )
    values, _ = draw_sample(source, schema, MOST_SAMPLED_ROWS)
    return replace(
        code_values(scheme, values), values=tuple(values.columns), settings=model.settings
    )
