"""Numbers and dates as text, spelt like the other cells of their column."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats
from roughbayes.columns.column import Column
from roughbayes.columns.format import CellError
from roughbayes.spelling import ZONED

type Spell = Callable[[float], str]

_EPOCH = datetime(1970, 1, 1)
_NUMBER = re.compile(r"(.*?)([.,]?\d(?:[\d.,'’ \xa0\u202f]*\d)?)(.*)", re.DOTALL)
_TOKEN = re.compile(r"\d+|[^\W\d]+|\W+")
_CODES = ("%Y", "%d", "%m", "%y", "%H", "%M", "%S", "%I", "%p", "%b", "%B", "%a", "%A", "%Y%m%d")
_STYLES: tuple[Callable[[str], str], ...] = (
    str,
    lambda t: t.removeprefix("0"),
    str.upper,
    str.lower,
)


def spell_like(column: Column, values: Floats, examples: Sequence[str]) -> list[str]:
    """In the examples' spelling if that reads back to the same values, and else plainly.

    >>> from roughbayes.columns.format import Format
    >>> price = Column("price", "numeric", format=Format("numeric", ",", "€"))
    >>> spell_like(price, np.array([1250.5]), ["3,10 €", "2.000,00 €"])
    ['1.250,50 €']
    >>> day = Column("day", "date", format=Format("date", day_first=True))
    >>> spell_like(day, np.array([86_400.0]), ["25/12/1999", "03/04/2001"])
    ['02/01/1970']
    """
    examples = [example.strip() for example in examples]
    learn = _number_spelling if column.format.kind == "numeric" else _moment_spelling
    try:
        texts = list(map(learn(column, examples), values.tolist()))
        is_true = np.isclose(column.format.parse(pd.Series(texts, dtype=str)), values, 1e-12, 0)
    except CellError:
        texts, is_true = [""] * len(values), np.zeros(len(values), bool)
    for at in np.flatnonzero(~is_true):
        texts[at] = _plainly(column, values[at].item())
    return texts


def _plainly(column: Column, value: float) -> str:
    text = column.show(value)
    if column.format.kind == "numeric" and column.format.decimal == ",":
        return text.replace(".", ",")
    return text + "Z" * (column.unit == ZONED and ":" in text)


def _number_spelling(column: Column, examples: Sequence[str]) -> Spell:
    mark, is_share = "," if column.format.decimal == "," else ".", column.unit == "%"
    parts = [found.groups() for found in map(_NUMBER.fullmatch, examples) if found]
    parts = [own for own in parts if not re.match(r"[eE][-+]?\d", own[2])] or [("", "0", "")]
    by_sign: tuple[Counter[tuple[str, str]], ...] = (Counter(), Counter())
    for before, _, after in parts:
        by_sign[bool(re.search("[-−(]", before) or after.endswith("-"))][before, after] += 1
    plus = max(by_sign[0], key=by_sign[0].__getitem__, default=("", ""))
    minus = max(
        by_sign[1], key=by_sign[1].__getitem__, default=(f"-{plus[0]}".replace("+", ""), plus[1])
    )
    split = [digits.partition(mark) for _, digits, _ in parts]
    groupers = Counter(re.findall(r"\D", "".join(whole for whole, _, _ in split)))
    marks = str.maketrans({",": max(groupers, key=groupers.__getitem__, default=""), ".": mark})
    fewest = min(len(decimals) for _, _, decimals in split)

    def spell(value: float) -> str:
        size = float(f"{abs(value) * 100:.13g}") if is_share else abs(value)
        whole, _, decimals = np.format_float_positional(size, trim="-").partition(".")
        digits = f"{int(whole):,}.{decimals.ljust(fewest, '0')}".removesuffix(".")
        return digits.translate(marks).join(minus if value < 0 else plus)

    return spell


def _moment_spelling(column: Column, examples: Sequence[str]) -> Spell:
    """Each token of the examples is the field of their dates that it equals most often."""
    moments = list(map(_moment, column.format.parse(pd.Series(examples, dtype=str)).tolist()))
    tokens = [_TOKEN.findall(example) for example in examples]
    usual = Counter(map(len, tokens)).most_common(1)[0][0]
    moments = [moment for moment, own in zip(moments, tokens, strict=True) if len(own) == usual]
    fields = {
        (code, style): [style(moment.strftime(code)) for moment in moments]
        for style in _STYLES
        for code in _CODES
    }
    pieces: list[tuple[str, Callable[[str], str]]] = []
    for texts in zip(*(own for own in tokens if len(own) == usual), strict=True):
        matches = {
            field: sum(map(str.__eq__, own, texts, strict=True)) for field, own in fields.items()
        }
        best, (literal, n_literal) = (
            max(matches, key=matches.__getitem__),
            Counter(texts).most_common(1)[0],
        )
        pieces.append(best if matches[best] >= n_literal else (literal.replace("%", "%%"), str))
    return lambda value: "".join(style(_moment(value).strftime(code)) for code, style in pieces)


def _moment(seconds: float) -> datetime:
    return _EPOCH + timedelta(seconds=seconds)
