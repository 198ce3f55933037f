"""CSV, JSON and Parquet for other programs: exact, and fast enough for millions of rows."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import to_json

from roughbayes.arrays import Ints

_STARTS_FORMULA = np.isin(np.arange(256), list(b"=+-@\t\r"))
_SIGNED_NUMBER = r"^[+-]([\d.,' %$€£¥\x{a0}\x{202f}]*(\d[eE][+-]?\d+)?|(?i:inf|infinity))$"


def csv_pieces(frames: Iterable[pd.DataFrame], separator: str) -> Iterator[bytes | memoryview]:
    for number, frame in enumerate(frames):
        if number == 0:
            names = _csv_fields(pd.Series(list(map(str, frame.columns))), separator)
            yield f"{separator.join(names.to_pylist())}\n".encode()
        if len(frame):
            yield _csv_lines([cells for _, cells in frame.items()], separator)


def _csv_lines(columns: list[pd.Series], separator: str) -> memoryview:
    fields = [_csv_fields(cells, separator) for cells in columns]
    fields[-1] = _join(fields[-1], "", between="\n")
    return _content(_join(*fields, between=separator))[0].data


def _csv_fields(cells: pd.Series, separator: str) -> pa.Array:
    if cells.dtype.kind in "iuf":
        return _as_text(cells)
    texts = _defuse_formulas(_as_text(cells))
    content = _content(texts)[0].tobytes()
    special = f'"\r\n{separator}'
    if not any(byte in content for byte in special.encode()):
        return texts
    quoted = _join('"', pc.replace_substring(texts, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(texts, f"[{special}]"), quoted, texts)


def _defuse_formulas(texts: pa.Array) -> pa.Array:
    """An apostrophe makes a spreadsheet take `=1+1` as text. Signed numbers need none."""
    content, offsets = _content(texts)
    if not content.size:
        return texts
    starts, ends = offsets[:-1], offsets[1:]
    suspect = _STARTS_FORMULA[content.take(starts, mode="clip")] & (ends > starts)
    with suppress(pa.ArrowInvalid):
        texts.filter(suspect).cast(pa.float64())  # far quicker than the pattern
        return texts
    is_formula = pc.and_not(suspect, pc.match_substring_regex(texts, _SIGNED_NUMBER))
    return pc.if_else(is_formula, _join("'", texts), texts)


def _as_text(cells: pd.Series) -> pa.Array:
    if cells.dtype.kind not in "iuf" and not pd.api.types.is_string_dtype(cells):
        cells = cells.astype("string")
    texts = pa.table({"cells": pa.array(cells)})["cells"].cast(pa.large_string())
    return texts.fill_null("").combine_chunks()


def _join(*parts: pa.Array | str, between: str = "") -> pa.Array:
    typed = (
        pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, between)
    )
    return pc.binary_join_element_wise(*typed)


def _content(texts: pa.Array) -> tuple[Ints, Ints]:
    """The bytes of all the texts, and the bounds of each among them."""
    _, bounds, content = texts.buffers()
    offsets = np.frombuffer(bounds, np.int64, len(texts) + 1, 8 * texts.offset)
    return np.frombuffer(content, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def write_parquet(frames: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    with ExitStack() as stack:
        writer = None
        for frame in frames:
            table = pa.Table.from_pandas(frame, preserve_index=False)
            writer = writer or stack.enter_context(ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))


def json_pieces(frames: Iterable[pd.DataFrame], as_lines: bool) -> Iterator[bytes]:
    """An object for each row, one to a line: in an array, or else as JSON Lines."""
    # The bracket waits for the first rows, so that a refused table prints nothing.
    before, between = (b"", b"\n") if as_lines else (b"[\n", b",\n")
    for frame in frames:
        names = list(map(str, frame.columns))
        columns = (np.where(cells.isna(), None, cells.astype(object)) for _, cells in frame.items())
        objects = [
            to_json(dict(zip(names, row, strict=True)), inf_nan_mode="strings", fallback=str)
            for row in zip(*columns, strict=True)
        ]
        if objects:
            yield before + between.join(objects)
            before = between
    yield b"\n" if as_lines else b"\n]\n" if before is between else b"[]\n"
