"""Giving a file's text columns their types: survey every piece, plan once, convert each piece."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from roughbayes.columns.cells import (
    AmbiguousCellError,
    Cells,
    Decimal,
    Measure,
    Notation,
    Tally,
    without,
)
from roughbayes.columns.column import Column, row_name
from roughbayes.columns.marks import Spellings, mark_spellings
from roughbayes.columns.spelling import CLOCK, EMPTY
from roughbayes.reading.layout import is_unnamed
from roughbayes.reading.names import listed
from roughbayes.reading.stored import Flags, Piece, TableFile

_MOST_NOTICES = 20  # pandas copies them with each column that is taken
_TRUTHS = pa.array(["False", "True"])
_EMPTY = pa.array(EMPTY)


@dataclass(frozen=True)
class Survey:
    """What some pieces hold. Surveys add."""

    n_rows: tuple[int, ...] = ()
    """For each piece."""
    n_empty_rows: int = 0
    tallies: dict[str, Tally] = field(default_factory=dict)
    filled: frozenset[str] = frozenset()
    not_truths: frozenset[str] = frozenset()
    notices: tuple[str, ...] = ()

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            self.n_rows + other.n_rows,
            self.n_empty_rows + other.n_empty_rows,
            self.tallies | {n: self.tallies.get(n, Tally()) + t for n, t in other.tallies.items()},
            self.filled | other.filled,
            self.not_truths | other.not_truths,
            self.notices + other.notices,
        )


def survey_piece(piece: Piece, blanks: tuple[str, ...], as_text: Collection[str]) -> Survey:
    tallies, filled, not_truths = {}, set(), set()
    for name, cells in zip(piece.table.column_names, piece.table.columns, strict=True):
        if cells.null_count < len(cells):
            filled.add(name)
        if name not in as_text and pa.types.is_string(cells.type):
            tally = tallies[name] = _cells(piece, name, blanks).tally()
            if tally.words < len(cells) or not _are_truths(cells[:1]) or not _are_truths(cells):
                not_truths.add(name)
    n_rows = (len(piece.table),)
    return Survey(
        n_rows, piece.n_empty_rows, tallies, frozenset(filled), frozenset(not_truths), piece.notices
    )


def without_number_text(piece: Piece) -> Piece:
    """A surveyed piece with its plain numbers as floats, in a fraction of the memory."""
    columns = dict(zip(piece.table.column_names, piece.table.columns, strict=True))
    others = {}
    for name, cells in piece.cells.items():
        if cells.plain_numbers is None or not pc.any(cells.text.is_valid()).as_py():
            others[name] = cells
        else:
            columns[name] = pa.array(cells.plain_numbers)
    return Piece(pa.table(columns), cells=others, as_floats=frozenset(piece.cells.keys() - others))


def _are_truths(cells: pa.ChunkedArray) -> bool:
    return pc.all(pc.is_in(cells, _TRUTHS)).as_py() is not False


def _text(piece: Piece, name: str, blanks: tuple[str, ...]) -> pa.Array:
    cells = piece.table[name]
    text = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    return without(pc.utf8_trim_whitespace(text), pa.array(blanks)) if blanks else text


def _composed(text: pa.Array) -> pa.Array:
    """With each accent joined to its letter, where macOS keeps them apart."""
    if pc.all(pc.string_is_ascii(text)).as_py() is not False:
        return text
    coded = text.dictionary_encode()
    distinct = [unicodedata.normalize("NFC", cell) for cell in coded.dictionary.to_pylist()]
    return pa.array(distinct, text.type).take(coded.indices)


def _cells(piece: Piece, name: str, blanks: tuple[str, ...]) -> Cells:
    if name not in piece.cells:
        piece.cells[name] = Cells(_text(piece, name, blanks))
    return piece.cells[name]


@dataclass(frozen=True)
class _Plan:
    form: Literal["text", "levels", "truth", "integer", "value", "respelt"] = "text"
    """`respelt` is text in which each number or date is made plain, and the strays are kept."""
    kind: Measure = "numeric"
    notation: Notation = field(default_factory=Notation)
    takes_plain_numbers: bool = False


@dataclass(frozen=True)
class Conversion:
    plans: dict[str, _Plan]
    blanks: tuple[str, ...]
    notices: tuple[str, ...]
    renamed: dict[str, str]
    """The file's name → the model's."""
    spellings: Spellings

    def table(self, piece: Piece, start: int, file: str) -> pa.Table:
        """The piece's values. `start` rows of `file` come before it."""
        columns = {}
        for name, plan in self.plans.items():
            try:
                columns[self.renamed.get(name, name)] = self._column(piece, name, plan)
            except AmbiguousCellError as doubt:
                text = piece.table[name][doubt.position].as_py()
                where = f"{row_name(start + doubt.position)} of {file}"
                raise doubt.explain(name, text, where) from None
        return pa.table(columns)

    def can_use(self, piece: Piece) -> bool:
        """Whether the whole file bears out that the piece's plain numbers are what they seem."""
        return all(self.plans[name].takes_plain_numbers for name in piece.as_floats)

    def as_written(self, piece: Piece) -> pa.Table:
        columns = ((name, piece.table[name]) for name in self.plans)
        return pa.table(
            {n: c.fill_null("") if pa.types.is_string(c.type) else c for n, c in columns}
        )

    def frame(self, table: pa.Table, start: int, *, keep_integers: bool = False) -> pd.DataFrame:
        types = {pa.int64(): pd.Int64Dtype()}.get if keep_integers else None
        frame = table.to_pandas(date_as_object=False, types_mapper=types, use_threads=False)
        frame.index = pd.RangeIndex(start, start + len(frame))
        frame.attrs["notices"] = self.notices
        mark_spellings(frame, self.spellings)
        return frame

    def _column(self, piece: Piece, name: str, plan: _Plan) -> pa.Array:
        if not pa.types.is_string(piece.table[name].type):
            typed = piece.table[name]
            return self._without_blank_numbers(
                typed.cast(pa.int64()) if plan.form == "integer" else typed
            )
        if plan.form == "truth":
            return pc.equal(piece.table[name], "True")
        if plan.form in ("text", "levels"):
            text = _composed(_text(piece, name, self.blanks))
            text = without(pc.utf8_trim_whitespace(text), _EMPTY)
            return text.dictionary_encode() if plan.form == "levels" else text
        cells = _cells(piece, name, self.blanks)
        values, strays = cells.values(plan.kind, plan.notation)
        if plan.form == "integer":
            return self._without_blank_numbers(pa.array(values.astype(np.int64)))
        if plan.kind == "date":
            ticks = pa.array(np.round(values * 1e6), from_pandas=True).cast(pa.int64(), safe=False)
            column = ticks.cast(pa.timestamp("us"))
        else:
            column = self._without_blank_numbers(
                pa.array(values, from_pandas=plan.form == "respelt")
            )
        if plan.form == "value":
            return column
        # A fourth decimal keeps 1.234 from being read again, as over a thousand.
        plain = pc.replace_substring_regex(
            column.cast(pa.string()), r"^-?[1-9]\d{0,2}\.\d{3}$", r"\00"
        )
        if strays is None:
            return plain
        kept = pc.utf8_trim_whitespace(cells.text)
        if "%" in cells.tally().units:  # or a stray 40 would pass for one of the plain numbers
            kept = pc.replace_substring_regex(kept, r"^[-+]?\d[\d.,]*$", r"\0 (no %)")
        return pc.if_else(strays, kept, plain)

    def _without_blank_numbers(self, cells: pa.Array) -> pa.Array:
        """So that the marker -999 also blanks -999.0, and a number that a workbook holds."""
        if not self.blanks or not (
            pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
        ):
            return cells
        markers = pd.to_numeric(pd.Series(self.blanks), errors="coerce").dropna().astype(float)
        found = pc.is_in(cells.cast(pa.float64(), safe=False), pa.array(markers))
        return pc.if_else(found, pa.scalar(None, cells.type), cells)


def plan_conversion(
    files: list[TableFile], survey: Survey, flags: Flags, like: Mapping[str, Column] | None
) -> Conversion:
    """`like` holds a model's columns, by the file's names. They alone are then converted."""
    measured = {name: tally for name, tally in survey.tallies.items() if tally.measure}
    signs = frozenset(sign for tally in measured.values() for sign in tally.signs)
    plans, spellings = {}, {}
    for name in files[0].columns:
        if name not in survey.filled and is_unnamed(name):
            continue
        plans[name] = _Plan("levels" if name in files[0].nominal else "text")
        if (tally := survey.tallies.get(name)) is None:
            continue
        column = like.get(name) if like else None
        found = _presumed(files[0].decimal, column).given(signs).given(tally.signs)
        notation = Notation(
            flags.decimal or found.decimal,
            found.day_first if flags.day_first is None else flags.day_first,
        )
        if like is None:
            plans[name] = _plan(tally, notation, sum(survey.n_rows), name not in survey.not_truths)
            if tally.measure and plans[name].form != "text":
                spellings[name] = _spelling(tally.measure, tally, notation, files[0].decimal)
        elif column is not None and column.is_measured and column.unit != CLOCK:
            column.check_units(tally.units)
            kind: Measure = "date" if column.kind == "date" else "numeric"
            plans[name] = _Plan("respelt" if tally.strays(kind) else "value", kind, notation)
    converted = {n: t for n, t in survey.tallies.items() if n in plans and plans[n].form != "text"}
    notices = dict.fromkeys(_notices(files, survey, converted, flags))
    renamed = {name: column.name for name, column in (like or {}).items()}
    spelt = {name: fields for name, fields in spellings.items() if fields}
    return Conversion(plans, flags.blanks, tuple(notices)[:_MOST_NOTICES], renamed, spelt)


def _presumed(usual: Decimal, trained: Column | None) -> Notation:
    """What holds where no cell of the file settles it. `usual` is the mark of the file's format."""
    if trained is None:
        return Notation(usual)
    if trained.decimal not in (".", ","):
        return Notation(usual, trained.day_first)
    is_at_odds = (usual, trained.decimal) == ("plain", ",")
    return Notation("unknown" if is_at_odds else trained.decimal, trained.day_first)


def _spelling(kind: Measure, tally: Tally, notation: Notation, usual: Decimal) -> dict[str, Any]:
    fields: dict[str, Any] = {"unit": unit} if (unit := tally.unit(kind)) else {}
    if kind == "date" and notation.day_first is not None:
        fields["day_first"] = notation.day_first
    is_telling = notation.decimal == "," or usual != "plain" or "comma" in tally.signs
    if kind == "numeric" and notation.decimal in (".", ",") and is_telling:
        fields["decimal"] = notation.decimal
    return fields


def _notices(
    files: list[TableFile], survey: Survey, converted: dict[str, Tally], flags: Flags
) -> Iterator[str]:
    for file in files:
        yield from file.notices
    yield from survey.notices
    if n_empty := survey.n_empty_rows:
        yield f"Skipped {n_empty:,} empty row{'s' * (n_empty > 1)}."
    if units := {name: min(tally.units) for name, tally in converted.items() if tally.units}:
        shares = " 35% is 0.35." * ("%" in units.values())
        yield f"Read as numbers, without their unit: {listed(units)}.{shares}"
    commas = [name for name, tally in converted.items() if "," in tally.signs]
    if commas and files[0].decimal == "plain" and not flags.decimal:
        yield f"Read with a decimal comma: {listed(commas)}."  # where commas also separate


def _plan(tally: Tally, notation: Notation, n_rows: int, is_truths: bool) -> _Plan:
    kind = tally.measure
    if kind is None or kind == "clock":  # as seconds, a time could not be told from a number
        return _Plan("truth" if is_truths and n_rows else "text")
    is_plain = notation.decimal in (".", "plain") or "marked" not in tally.signs
    if tally.strays(kind):
        # Whether these are levels or strays is for the schema to say, so nothing is dropped.
        is_clear = kind == "numeric" and is_plain and "comma" not in tally.signs
        return _Plan("text" if is_clear else "respelt", kind, notation)
    is_integer = tally.numbers == n_rows and not tally.signs & {"marked", "no integer"}
    takes_plain = kind == "numeric" and is_plain
    return _Plan("integer" if is_integer else "value", kind, notation, takes_plain)
