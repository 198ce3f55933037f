"""CSV and JSON for other programs: exact, and fast enough for millions of rows."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from roughbayes.arrays import Ints
from roughbayes.writing.values import as_arrow, as_json, as_objects, as_text

_STARTS_FORMULA = np.isin(np.arange(256), list(b"=+-@\t\r"))
_SIGNED_NUMBER = r"^[+-]([\d.,' %$€£¥\x{a0}\x{202f}]*(\d[eE][+-]?\d+)?|(?i:inf|infinity))$"


def text_pieces(
    frames: Iterable[pd.DataFrame], form: str, separator: str = ","
) -> Iterator[bytes | memoryview]:
    """A table as CSV, TSV, JSON or JSON Lines, in pieces of UTF-8."""
    if form in ("json", "jsonl"):
        yield from _json_pieces(frames, as_lines=form == "jsonl")
        return
    separator = "\t" if form == "tsv" else separator
    for number, frame in enumerate(frames):
        if number == 0:
            yield _csv_lines(pd.DataFrame([list(map(str, frame.columns))]), separator)
        yield _csv_lines(frame, separator)


def _csv_lines(frame: pd.DataFrame, separator: str) -> memoryview:
    columns, needs_quotes = [], False
    for _, cells in frame.items():
        if cells.dtype.kind in "iuf":
            columns.append(as_arrow(cells))
        else:
            columns.append(texts := _defused(as_text(cells)))
            content = _content(texts)[0].tobytes()
            needs_quotes |= any(byte in content for byte in f'"\r\n{separator}'.encode())
    # Arrow quotes all text or none.
    style = "needed" if needs_quotes else "none"
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style=style
    )
    pyarrow.csv.write_csv(pa.table(columns, [""] * len(columns)), lines := io.BytesIO(), options)
    return lines.getbuffer()


def _defused(texts: pa.Array) -> pa.Array:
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
    return pc.if_else(is_formula, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _content(texts: pa.Array) -> tuple[Ints, Ints]:
    """The bytes of all the texts, and the bounds of each among them."""
    _, bounds, content = texts.buffers()
    offsets = np.frombuffer(bounds, np.int64, len(texts) + 1, 8 * texts.offset)
    return np.frombuffer(content or b"", np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]


def _json_pieces(frames: Iterable[pd.DataFrame], as_lines: bool) -> Iterator[bytes]:
    """An object for each row, one to a line: in an array, or else as JSON Lines."""
    # The bracket waits for the first rows, so that a refused table prints nothing.
    before = b"[\n"
    for frame in frames:
        names = list(map(str, frame.columns))
        rows = zip(*(as_objects(cells) for _, cells in frame.items()), strict=True)
        objects = [as_json(dict(zip(names, row, strict=True))) for row in rows]
        if objects:
            yield b"\n".join([*objects, b""]) if as_lines else before + b",\n".join(objects)
            before = b",\n"
    if not as_lines:
        yield b"\n]\n" if before == b",\n" else b"[]\n"
