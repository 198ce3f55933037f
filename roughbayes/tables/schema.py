"""Deciding what each column is."""

import numpy as np
import pandas as pd

from roughbayes.tables.column import Column, Schema
from roughbayes.tables.source import WEIGHT, Source
from roughbayes.tables.spec import Settings


def infer_schema(source: Source, settings: Settings) -> Schema:
    frame = source.fold(lambda chunk: chunk, lambda a, b: pd.concat([a, b]))
    names = [name for name in frame.columns if name != WEIGHT]
    decision = settings.decision or names[-1]
    frame = frame[frame[decision].notna()]
    columns, counts, aside = {}, {}, {}
    for name in names:
        cells, own = frame[name].dropna(), settings.column(name)
        if name == settings.id or own.kind == "aside" or cells.empty:
            aside[name] = "it is not used"
            continue
        measured = cells.dtype.kind in "iuf" and own.kind not in ("nominal", "ordinal")
        if measured and name == decision and (cells == np.round(cells)).all():
            measured = cells.nunique() > 100
        if measured:
            columns[name] = Column(name, "numeric", (), float(cells.min()), float(cells.max()))
            continue
        found = cells.value_counts().sort_index()
        levels = own.order or tuple(found.index.tolist())
        ordinal = own.order or (cells.dtype.kind in "iuf" and own.kind != "nominal")
        columns[name] = Column(name, "ordinal" if ordinal else "nominal", levels)
        counts[name] = tuple(int(found.get(level, 0)) for level in levels)
    outcome = columns.pop(decision)
    return Schema(tuple(columns.values()), outcome, len(frame), counts, settings.id, aside, ())
