"""What a column's cells are like, counted. Tallies add, so chunks can be looked at apart."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from roughbayes.spelling import Measure, Reading

MOST_SPELLINGS = 1000
MOST_LABELS = 100
"""Up to so many values may be classes, which keep the spellings that the user gave them."""
MOST_WORDS = 5
SEVERAL = 2
"""So many cells can show how a table is spelt. One may be a slip."""
SERIALS = (10_000, 80_000)
"""The numbers that a workbook holds for the days from 1927 to 2119."""

type Sort = Literal[Measure, "blank", "word"]
type Fit = Literal["same", "either", "usual", "other"]


class Trait(NamedTuple):
    """All that a `Format` needs to know of a cell, but for its value."""

    kind: Sort
    fits: Fit = "same"
    """Its two readings are the same, or differ; or it has only the usual or the other one."""
    unit: str = ""
    signs: frozenset[str] = frozenset()
    """A reading's signs. A number with no unit may also be `large` (over 1), and a `serial`."""
    year: int | None = None

    @staticmethod
    def of(reading: Reading, is_text: bool = True) -> Trait:
        kind, usual, other, unit, signs, year = reading
        fits: Fit = "same" if usual == other else "either"
        if usual is None or other is None:
            fits = "usual" if other is None else "other"
        return _in_each_size(kind, fits, unit, signs, year, is_text)[size_of(reading.value)]

    def in_each_size(self) -> tuple[Trait, ...]:
        return _in_each_size(*self, True)


def size_of(values: Any) -> Any:
    """Of a number, or of each in an array: 0 up to 1, 2 for a serial, and else 1."""
    is_serial = (values >= SERIALS[0]) & (values < SERIALS[1])
    is_large = (values > 1) | (values < -1)
    return is_large + is_serial if type(is_large) is bool else is_large.view("i1") + is_serial


@lru_cache(2**12)
def _in_each_size(
    kind: Sort, fits: Fit, unit: str, signs: Iterable[str], year: int | None, is_text: bool
) -> tuple[Trait, ...]:
    plain, large = frozenset(signs) - {"large", "serial"}, {"large"} if is_text else set()
    is_sized = kind == "numeric" and not unit
    each = (plain, plain | large, plain | large | {"serial"}) if is_sized else (plain,) * 3
    return tuple(Trait(kind, fits, unit, own, year) for own in each)


BLANK_CELL, WORD = Trait("blank"), Trait("word")
TRUTH = Trait("word", signs=frozenset({"truth"}))
"""A word such as `yes`, whose value is 1 or 0."""


@dataclass(frozen=True)
class Tally:
    traits: Counter[Trait] = field(default_factory=Counter)
    spellings: frozenset[Any] | None = frozenset()
    """The distinct cells that are not blank, unless there are over `MOST_SPELLINGS`."""
    words: frozenset[Any] = frozenset()
    """Up to `MOST_WORDS` of the distinct words."""
    markers: frozenset[str] = frozenset()
    """The ways in which it says that it has no value, such as NA."""
    first_rows: dict[Trait, int] = field(default_factory=dict)
    """Where the index gives the rows numbers."""

    def __add__(self, later: Tally) -> Tally:
        spellings = None
        if self.spellings is not None and later.spellings is not None:
            spellings = self.spellings | later.spellings
        return Tally(
            self.traits + later.traits,
            None if spellings is None else few_spellings(spellings),
            frozenset(list(self.words | later.words)[:MOST_WORDS]),
            self.markers | later.markers,
            later.first_rows | self.first_rows,
        )

    @cached_property
    def _counts(self) -> dict[tuple[Sort, str], int]:
        """By kind: in all, for each fit and for each sign."""
        counts: dict[tuple[Sort, str], int] = {}
        for trait, n in self.traits.items():
            for key in ("", trait.fits, *trait.signs):
                counts[trait.kind, key] = counts.get((trait.kind, key), 0) + n
        return counts

    def found(self, kind: Sort, key: str = "") -> int:
        """The cells of a kind, or those of them that have a fit or a sign."""
        return self._counts.get((kind, key), 0)

    def units(self, kind: Measure) -> set[str]:
        return {own.unit for own in self.traits if own.kind == kind} - {""}

    @cached_property
    def filled(self) -> int:
        return self.traits.total() - self.traits[BLANK_CELL]

    @property
    def n_spellings(self) -> int:
        return MOST_SPELLINGS + 1 if self.spellings is None else len(self.spellings)

    @cached_property
    def texts(self) -> set[str]:
        """The spellings that are text, trimmed."""
        return {cell.strip() for cell in self.spellings or () if isinstance(cell, str)}


def most_repeated(n_cells: int) -> float:
    """Up to so many spellings in a column may be labels or codes, since those repeat."""
    return max(20, n_cells / 3)


def few_spellings(distinct: Collection[Any]) -> frozenset[Any] | None:
    return frozenset(distinct) if len(distinct) <= MOST_SPELLINGS else None


def are_plain(texts: Iterable[str]) -> bool:
    """Whether each is a number as Python writes it, but for a decimal comma."""
    pointed = (text.replace(",", ".") for text in texts)
    try:
        return all(repr(float(text)) in (text, f"{text}.0") for text in pointed)
    except ValueError:
        return False
