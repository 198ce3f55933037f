"""What the pieces of a table hold, and how each is made to fit the whole."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from roughbayes.notices import Notice
from roughbayes.reading.names import is_unnamed
from roughbayes.reading.pieces import Piece, is_mixed
from roughbayes.reading.source import WEIGHT

type Types = dict[str, pa.DataType | None]
"""Each column's Arrow type, or None if its cells are of mixed types."""


@dataclass(frozen=True)
class Census:
    """Of some pieces. The census of later ones can be added."""

    n_rows: int = 0
    n_empty_rows: int = 0
    types: dict[str, frozenset[tuple[pa.DataType | None, bool]]] = field(default_factory=dict)
    """For each column, its types in the pieces, each with whether it has a filled cell there."""
    notices: tuple[Notice, ...] = ()
    total_rows: tuple[int, ...] = ()

    @classmethod
    def of(cls, piece: Piece) -> Census:
        types = {
            name: frozenset([(None if is_mixed(cells) else cells.type, _is_filled(cells))])
            for name, cells in piece.columns.items()
        }
        return cls(piece.n_rows, piece.n_empty_rows, types, piece.notices, piece.total_rows)

    def __add__(self, later: Census) -> Census:
        return Census(
            self.n_rows + later.n_rows,
            self.n_empty_rows + later.n_empty_rows,
            self.types | {n: self.types.get(n, own) | own for n, own in later.types.items()},
            self.notices + later.notices,
            self.total_rows + tuple(self.n_rows + at for at in later.total_rows),
        )

    def common_types(self) -> Types:
        """Those that hold the cells of every piece. An empty column with no name is dropped."""
        filled = {
            n: {kind for kind, has_cells in own if has_cells} for n, own in self.types.items()
        }
        kept = [name for name in filled if filled[name] or not is_unnamed(name)] or filled
        return {n: _widest(filled[n] or {kind for kind, _ in self.types[n]}) for n in kept}


@dataclass(frozen=True)
class Strip:
    """A column of a `Batch`, with the little that reading needs of a Series."""

    array: Any
    dtype: Any
    index: pd.RangeIndex
    name: str


class Batch(dict[str, Any]):
    """Pieces as one, by columns, with the whole table's types and indexed from `start`.

    A DataFrame of them costs as much for each column as reading a few hundred cells does.
    """

    def __init__(self, pieces: Sequence[Piece], types: Types, start: int) -> None:
        self.index = index = pd.RangeIndex(start, start + sum(own.n_rows for own in pieces))
        for name, kind in types.items():
            if kind is None:
                cells = np.concatenate([_objects(own, name) for own in pieces])
                self[name] = pd.Series(cells, index, object, name)
            else:
                chunks = pa.chunked_array([_cast(own, name, kind) for own in pieces], kind)
                array = pd.arrays.ArrowExtensionArray(chunks)
                self[name] = Strip(array, array.dtype, index, name)

    def to_frame(self) -> pd.DataFrame:
        columns = {n: own.array if isinstance(own, Strip) else own for n, own in self.items()}
        return pd.DataFrame(columns, self.index, copy=False)


def _is_filled(cells: Any) -> bool:
    return is_mixed(cells) or cells.null_count < len(cells)


def _widest(kinds: set[pa.DataType | None]) -> pa.DataType | None:
    if len(kinds) == 1:
        return next(iter(kinds))
    with suppress(pa.ArrowException, TypeError):
        schemas = [pa.schema({"cells": kind}) for kind in kinds]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return None


def _objects(piece: Piece, name: str) -> Any:
    cells = piece.columns.get(name, pa.nulls(piece.n_rows))
    return cells if is_mixed(cells) else np.fromiter(cells.to_pylist(), object)


def _cast(piece: Piece, name: str, kind: pa.DataType) -> Any:
    cells = piece.columns.get(name)
    if cells is None or (cells.type != kind and not _is_filled(cells)):
        return pa.repeat(1.0, piece.n_rows) if name == WEIGHT else pa.nulls(piece.n_rows, kind)
    return cells if cells.type == kind else cells.cast(kind, safe=False)
