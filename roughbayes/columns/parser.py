"""Rows as they are written in, values out, by formats that are settled."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.arrays import Floats, Ints
from roughbayes.columns.cells import Cells, as_text
from roughbayes.columns.format import ANY_RANGE, Format, as_floats, is_decimal, measure_of
from roughbayes.columns.levels import FACTORIZED, MAX_LEVELS, as_categorical, as_label, factorize
from roughbayes.columns.shapes import DIGITS_OF_INT64
from roughbayes.reading.census import Batch
from roughbayes.spelling import EMPTY

type Shape = Literal["typed", "values", "integers", "mixed", "truths", "levels", "text"]
"""`typed` cells keep their type. `mixed` is values among which words stay, such as class names.
`levels` is text as a categorical, which later passes need not hash again."""

_FEW = 100  # so few cells are tidied sooner by Python than by Arrow


class ColumnPlan(NamedTuple):
    format: Format
    shape: Shape
    known: tuple[float, float] = ANY_RANGE


@dataclass(frozen=True)
class Parser:
    """A column with no plan is passed on as it is."""

    plans: Mapping[str, ColumnPlan]
    is_file: bool
    """A file's text is trimmed, and its Arrow types become pandas' usual ones."""
    declared: frozenset[str] = frozenset()
    """The columns that the file declares to be levels."""
    total_rows: tuple[int, ...] = ()
    """In a row of totals, a word among numbers is its label, and no fault."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    attrs: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, chunk: pd.DataFrame) -> pd.DataFrame:
        planned = (name for name in self.plans if name in chunk)
        return self.joined(chunk, {name: self.column(chunk[name]) for name in planned})

    def joined(self, chunk: pd.DataFrame | Batch, parsed: Mapping[str, Any]) -> pd.DataFrame:
        if parsed or isinstance(chunk, Batch):
            columns = {
                name: parsed[name] if name in parsed else chunk[name].array for name in chunk
            }
            frame = pd.DataFrame(columns, chunk.index, copy=False)
        else:
            frame = chunk.copy(deep=False)
        if self.renamed:
            frame.columns = [self.renamed.get(name, name) for name in frame.columns]
        frame.attrs = dict(self.attrs)
        return frame

    def column(self, series: pd.Series, cells: Cells | None = None) -> Any:
        """`cells` are those of the series, if they have been read."""
        own, shape, known = self.plans[series.name]
        if shape == "typed":
            typed = _usual_type(series) if self.is_file else series.array
            return (
                _without_markers(pd.Series(typed, copy=False), own).array if own.blanks else typed
            )
        if shape == "truths":
            return np.asarray(series.array == "True", bool)
        if shape in ("levels", "text"):
            return self._text(series, own, shape, cells)
        cells = cells or Cells(series, own.blanks)
        values = own.apply(cells, known, passes_words=shape == "mixed")
        typed = values.astype(np.int64) if shape == "integers" else _timed(values, own)
        if shape != "mixed" or not (is_stray := own.are_strays(cells)).any():
            return typed
        is_stray &= ~series.index.isin(self.total_rows)
        if not is_stray.any():
            return typed
        written = series.array.to_numpy(object)
        return pd.Series(typed).astype(object).mask(is_stray, written).to_numpy()

    def _text(self, series: pd.Series, own: Format, shape: Shape, cells: Cells | None) -> Any:
        if (coded := cells.coded if cells else factorize(series)) is None:
            cleaned = self._cleaned(series.array, own)
            return series.array if cleaned is None else cleaned
        codes, distinct = coded
        cleaned, is_declared = self._cleaned(distinct.array, own), series.name in self.declared
        if len(distinct) > 2 * MAX_LEVELS or (shape == "text" and not is_declared):
            return (distinct.array if cleaned is None else cleaned).take(codes, allow_fill=True)
        places: Ints = np.arange(len(distinct))
        if cleaned is not None:
            places, distinct = factorize(pd.Series(cleaned, copy=False))
        codes = np.r_[places, -1].astype(np.min_scalar_type(-len(distinct) - 2)).take(codes)
        return as_categorical(codes, distinct, None if is_declared else FACTORIZED)

    def _cleaned(self, cells: Any, own: Format) -> Any:
        """None if they stay as they are."""
        text = as_text(cells) if self.is_file else None
        if text is not None:
            cells = _tidy(text).to_pandas().array
        if not own.blanks:
            return None if text is None else cells
        is_marker = [own.is_marker(as_label(cell) or cell) for cell in cells.tolist()]
        return pd.Series(cells).mask(np.array(is_marker, bool)).array


def _timed(values: Floats, own: Format) -> Any:
    if own.kind == "numeric":
        return values
    ticks = np.where(np.abs(values) < 9e12, np.round(values * 1e6), np.iinfo(np.int64).min)
    return ticks.astype(np.int64).view(
        "datetime64[us]" if own.kind == "date" else "timedelta64[us]"
    )


def _usual_type(series: pd.Series) -> Any:
    if not isinstance(series.dtype, pd.ArrowDtype):
        return series.array
    cells, kind = pa.array(series.array), series.dtype.pyarrow_dtype
    if is_decimal(series.dtype):
        if kind.scale or kind.precision > DIGITS_OF_INT64:
            return np.array(as_floats(series)) if kind.scale else series.array
        cells = cells.cast(pa.int64())
    elif pa.types.is_date(kind):
        cells = cells.cast(pa.timestamp("us"), safe=False)
    return np.array(cells) if measure_of(series.dtype) == "numeric" else cells.to_pandas().array


def _without_markers(series: pd.Series, own: Format) -> pd.Series:
    if series.dtype.kind == "b":
        return series
    if own.kind != "levels":
        return series.mask(np.isnan(own.parse(series)))
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return series
    return series.cat.remove_categories([v for v in series.cat.categories if own.is_marker(v)])


def _tidy(text: pa.ChunkedArray) -> Any:
    """Trimmed, with nulls for blanks, and each accent joined to its letter, as macOS does not."""
    if len(text) < _FEW or pc.all(pc.string_is_ascii(text)).as_py() is False:
        cells = (cell and unicodedata.normalize("NFC", cell.strip()) for cell in text.to_pylist())
        return pa.array([None if cell in EMPTY else cell for cell in cells], text.type)
    text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.is_in(text, pa.array(EMPTY, text.type)), pa.scalar(None, text.type), text)
