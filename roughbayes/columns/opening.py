"""The ways in: any file or table as a DataFrame, or as a Source of values."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, Literal

import pandas as pd

from roughbayes.columns.column import Column
from roughbayes.columns.frames import frame_in_memory, is_dask_frame, library_of
from roughbayes.columns.settling import Given, Wish
from roughbayes.columns.table import ParsedTable
from roughbayes.files import FilePath
from roughbayes.reading.cluster import DaskSource
from roughbayes.reading.raw import Progress, open_raw
from roughbayes.reading.source import FrameSource, Source
from roughbayes.spec import ColumnSpec, Settings


def read_table(
    path: FilePath,
    *,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    skip_rows: int | None = None,
    sheet: str | int | None = None,
    blanks: Iterable[str] | None = None,
    day_first: bool | None = None,
    text: Collection[str] | Literal[True] = (),
) -> pd.DataFrame:
    """A file, a folder, a glob or `-` (standard input) as a frame, with `attrs["notices"]`.

    Each keyword settles what a file may leave open:

    - `separator`, `encoding`, `sheet`: of the file;
    - `header_row`: the header's row from 1, or 0 for none; `skip_rows`: rows to drop under it;
    - `decimal`: the decimal mark of 1.234 and 1,234; `day_first`: the order of 01/02/2024;
    - `blanks`: more markers of a blank, such as -999;
    - `text`: columns that are not read as numbers or dates; True keeps every cell as written.

    >>> read_table("examples/penguins.csv")["body_mass_g"].max().item()
    6300.0
    """
    layout = {"header_row": header_row, "skip_rows": skip_rows, "sheet": sheet}
    cells = {"decimal": decimal, "blanks": blanks, "day_first": day_first, "text": text}
    return open_table(path, separator=separator, encoding=encoding, **layout, **cells).load()  # type: ignore[arg-type]


def open_table(
    path: FilePath,
    *,
    text: Collection[str] | Literal[True] = (),
    like: Iterable[Column] | None = None,
    on_cluster: bool = False,
    progress: Progress | None = None,
    **flags: Any,
) -> ParsedTable:
    """What `read_table` reads, with the same keywords, in flat memory however large it is.

    `like` takes a model's columns, whose formats then hold. With `on_cluster`, the workers of the
    current Dask client parse the files, so they must see them at the same paths. `progress` is
    called with the rows done and the rows in all.

    >>> sum(len(chunk) for chunk in open_table("examples/penguins.csv").chunks())
    344
    """
    given = take_given(flags)
    raw = open_raw(path, on_cluster=on_cluster, progress=progress, **flags)
    if text is True:
        return ParsedTable(raw, given, "copy" if like is None else "show", like)
    wishes: dict[str, Wish] = dict.fromkeys([text] if isinstance(text, str) else text or (), "text")
    return ParsedTable(raw, replace(given, wishes=wishes), "show", like)


def take_given(flags: dict[str, Any]) -> Given:
    """The flags that are about cells, taken out from among those that are about the file."""
    blanks = flags.pop("blanks", None)
    markers = [blanks] if isinstance(blanks, str | int | float) else blanks or ()
    marks = tuple(str(marker).strip() for marker in markers)
    return Given(flags.pop("decimal", None), flags.pop("day_first", None), marks)


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame with distinct text names. The caller's data is neither copied nor changed."""
    return frame_in_memory(read_table(table) if isinstance(table, str | os.PathLike) else table)


def as_source(table: Any, settings: Settings | None = None) -> Source:
    """A table of any sort, ready for several passes. With `settings`, it is one to learn from."""
    if settings is not None:
        return to_learn_from(table, settings)
    if is_dask_frame(table):
        return DaskSource(table)
    if isinstance(table, str | os.PathLike):
        return open_table(table)
    # Ask the class: a DataFrame would offer a column named `fold`.
    if callable(getattr(type(table), "fold", None)) and library_of(table) != "polars":
        return table
    return FrameSource(frame_in_memory(table))


def to_learn_from(table: Any, settings: Settings) -> ParsedTable:
    """The table's values, with each column read as the settings ask."""
    source = as_source(table)
    raw, before = (
        (source.raw, source.given) if isinstance(source, ParsedTable) else (source, Given())
    )
    wishes = {name: wish for name in settings.named if (wish := _wish(settings, name))}
    own_blanks = {name: own.blanks for name, own in settings.columns.items() if own.blanks}
    markers = tuple(dict.fromkeys([*before.blanks, *settings.markers]))
    stated = {name: wish for name, wish in before.wishes.items() if wish == "text"}
    given = replace(before, blanks=markers, wishes=stated | wishes, own_blanks=own_blanks)
    if isinstance(source, ParsedTable) and source.use == "learn" and source.like is None:
        return source if given == before else ParsedTable(raw, given)
    return ParsedTable(raw, given)


def _wish(settings: Settings, name: str) -> Wish | None:
    own = settings.columns.get(name) or ColumnSpec()
    if name == settings.weights:
        return "numeric"
    if name == settings.id or (own.kind == "nominal" and name != settings.decision):
        return "text"
    if name in settings.ignore or own.kind == "aside":
        return None if name == settings.time else "unused"
    if own.kind in ("numeric", "date"):
        return own.kind
    if own.cuts is not None or own.special:
        return "measured"
    return "levels" if own.wants_levels else None
