"""What `show_rows` adds: the ordered system, proximities, and classes as α varies."""

from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Floats, Mask
from roughbayes.grouping.alpha import alpha_classes
from roughbayes.grouping.auto import alpha_of
from roughbayes.grouping.proximity import distance_matrix, is_similar
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.report.hasse import Hasse, hasse
from roughbayes.spec import ColumnSpec
from roughbayes.system.attribute import Attribute
from roughbayes.system.ordering import code_chunk
from roughbayes.system.sample import read_values
from roughbayes.system.view import ShownRows, shown_rows

MOST_SHOWN_ROWS = 500
MOST_SHOWN_CELLS = 4000
MOST_DRAWN_ROWS = 30
MOST_HEAT_MAPS = 12
_ALPHAS = (0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99, 1.0)


@dataclass(frozen=True, eq=False)
class HeatMap:
    """Rows are sorted by value, so that each α-class is a block on the diagonal."""

    name: str
    labels: list[str]
    proximities: Floats
    alpha: float
    similar: Mask
    ladder: dict[float, list[int]]
    """For each α, the lengths of the runs of rows that share a class."""


@dataclass(frozen=True, eq=False)
class Rows:
    table: ShownRows
    is_whole: bool
    heat_maps: list[HeatMap]
    hasse: Hasse | None


def first_rows(model: Model, source: Source) -> Rows:
    scheme = model.scheme
    most = max(min(MOST_SHOWN_ROWS, MOST_SHOWN_CELLS // (len(scheme.attributes) + 1)), 1)

    def head(chunk: pd.DataFrame) -> pd.DataFrame:
        return read_values([], scheme.decision.column, chunk)[1].head(most + 1).copy()

    def join(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
        return earlier if len(earlier) > most else pd.concat([earlier, later])

    frame = source.fold(head, join)
    is_whole, frame = len(frame) <= most, frame.head(most)
    system = replace(code_chunk(scheme, frame, keep_values=True), settings=model.settings)
    if scheme.id is None and system.index.name is None and system.index.dtype.kind == "i":
        system = replace(system, index=system.index + 1)  # as the commands number them
    measured = [a for a in (*scheme.attributes, scheme.decision) if a.column.is_measured]
    values = {a.name: a.column.read(frame[a.column.source]) for a in measured}
    is_drawn = is_whole and len(system) <= MOST_DRAWN_ROWS
    heat_maps = [
        _heat_map(a, model.settings.column(a.name), values[a.name], system.index)
        for a in (measured[:MOST_HEAT_MAPS] if is_drawn else [])
    ]
    texts = {
        a.name: ["" if np.isnan(x) else a.column.show(x) for x in values[a.name]] for a in measured
    }
    columns = zip(
        (*scheme.attributes, scheme.decision), (*system.codes, system.decisions), strict=True
    )
    return Rows(
        shown_rows(list(columns), system.index, texts),
        is_whole,
        heat_maps,
        hasse(system) if is_drawn else None,
    )


def _heat_map(attribute: Attribute, spec: ColumnSpec, values: Array, index: pd.Index) -> HeatMap:
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    distances = distance_matrix(attribute.column, spec.proximity, values[order].tolist())
    alpha = alpha_of(spec)
    ladder = {
        own: [len(list(run)) for _, run in groupby(alpha_classes(distances, own))]
        for own in sorted({*_ALPHAS, alpha})
    }
    labels = list(map(str, index[order]))
    return HeatMap(
        attribute.name, labels, 1 - distances, alpha, is_similar(distances, alpha), ladder
    )
