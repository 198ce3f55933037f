"""From the tallies of a table's columns to one Format for each."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Any, Literal

from roughbayes.columns.format import AS_WRITTEN, DecimalMark, Format
from roughbayes.columns.tally import MOST_WORDS, SEVERAL, Tally, Trait, most_repeated
from roughbayes.errors import SpecError, TableError
from roughbayes.reading.pieces import Hints
from roughbayes.spelling import (
    CLOCK,
    MEASURES,
    MONTH_NAMES,
    MONTHS,
    NO_ANSWER,
    NULLS,
    USUAL_FIRST_YEAR,
    ZONED,
    Measure,
    read_cell,
)

type Wish = Literal["numeric", "date", "measured", "levels", "text", "unused"]
"""What the settings ask of a column. `levels` may be numbers; `text` stays as it is written."""

STRAY_SHARE = 0.2
"""A column of numbers or dates may have this share of other text, or one such cell."""
FEW_NUMBERS = 12
"""With a word among so few numbers, as in 1, 2, 3, more, all are levels."""


@dataclass(frozen=True)
class Given:
    """What the user has settled, by flags and in the spec."""

    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    blanks: tuple[str, ...] = ()
    wishes: Mapping[str, Wish] = field(default_factory=dict)
    own_blanks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise SpecError(f"The decimal mark is '.' or ',', not {self.decimal!r}.")

    def blanks_of(self, name: str) -> tuple[str, ...]:
        return tuple(sorted({*self.blanks, *self.own_blanks.get(name, ())}))


def settle(
    tallies: Mapping[str, Tally], given: Given, hints: Hints | None, earlier: Mapping[str, Format]
) -> dict[str, Format]:
    """A flag decides; else a column's own cells; else the file's other columns; else its format.

    `earlier` is what was settled when the table was read from its file, if it was.
    """
    kinds = {name: _kind(name, tally, given.wishes.get(name)) for name, tally in tallies.items()}
    shown = {
        kind: _shown(_pooled(tallies[name] for name, own in kinds.items() if own == kind), kind)
        for kind in ("numeric", "date")
    }
    # NULL may be a level, unless the table's numbers or dates show that it is not.
    nulls = {NULLS[0]}.union(*(tallies[n].markers for n in kinds if kinds[n])).intersection(NULLS)
    formats = {}
    for name, tally in tallies.items():
        kind, before = kinds[name], earlier.get(name, AS_WRITTEN)
        found = tally.markers & nulls if kind is None and tally.n_spellings > 1 else ()
        blanks = {*given.blanks_of(name), *before.blanks, *found}
        own: dict[str, Any] = {"blanks": tuple(sorted(blanks))}
        if kind is not None:
            own["strays_are_blank"] = count_strays(tally, kind) > 0
            own["is_styled"] = tally.found(kind, "styled") > 0
        if kind == "date":
            known = before.day_first if given.day_first is None else given.day_first
            if given.day_first is None:
                _check_year_is_last(name, tally)
            own |= _of_dates(tally, known, given.day_first is not None, shown["date"])
        elif kind == "numeric":
            usual = before.decimal if before.kind == kind else _usual_mark(hints)
            if hints and hints.separator == "," and groups_thousands(tally):
                usual = "."
            own["decimal"] = _decimal_mark(tally, given.decimal, usual, shown["numeric"])
            own["unit"] = _unit(name, tally)
        elif kind == "clock":
            own |= {"unit": CLOCK, "reads_minutes": _are_minutes(tally)}
        formats[name] = Format(kind or "levels", **own)
    return formats


def follow(
    trained: Mapping[str, Format], tallies: Mapping[str, Tally], given: Given, hints: Hints | None
) -> dict[str, Format]:
    """The formats for a later table: training's, unless the whole table is spelt another way."""
    alike = defaultdict(list)
    for name in trained.keys() & tallies.keys():
        alike[spelling_of(trained[name])].append(tallies[name])
    pooled, formats = {spelling: _pooled(own) for spelling, own in alike.items()}, {}
    for name, own in trained.items():
        evidence = pooled.get(spelling_of(own), Tally())
        own = replace(own, blanks=tuple(sorted({*own.blanks, *given.blanks})))
        if own.kind == "date":
            shown = _shown(evidence, "date", 1 if own.day_first is None else SEVERAL)
            ways = (given.day_first, shown, own.day_first)
            serials = own.reads_serials or (hints is not None and hints.format == "workbook")
            first = next((way for way in ways if way is not None), None)
            own = replace(own, day_first=first, reads_serials=serials)
        elif own.kind == "numeric":
            own = replace(own, decimal=given.decimal or _later_mark(own.decimal, evidence, hints))
        formats[name] = own
    return formats


def spelling_of(own: Format) -> tuple[str, bool | None]:
    """Its kind, and whether it has the other spelling: a decimal comma, or the day first."""
    is_comma = None if own.decimal == "unknown" else own.decimal == ","
    return own.kind, own.day_first if own.kind == "date" else is_comma


def fits_alone(own: Format, tally: Tally) -> bool:
    """Whether a cell has this format's spelling and no other."""
    is_other = spelling_of(own)[1]
    if own.kind == "levels" or is_other is None:
        return False
    return tally.found(own.kind, "other" if is_other else "usual") > 0


def _later_mark(trained: DecimalMark, tally: Tally, hints: Hints | None) -> DecimalMark:
    if (is_comma := _shown(tally, "numeric", SEVERAL)) is not None:
        return "," if is_comma else "."
    is_comma = _shown(tally, "numeric")
    if is_comma is False and trained == "plain":
        return "."
    # Where commas separate, 3.500 is as likely a program's as training's 3,500; and the reverse
    # where semicolons do.
    is_at_odds = hints is not None and (trained, hints.separator) in ((",", ","), ("plain", ";"))
    n_sure = tally.found("numeric", "usual") + tally.found("numeric", "other")
    return "unknown" if is_at_odds and not n_sure else trained


def _pooled(tallies: Iterable[Tally]) -> Tally:
    """The traits of several columns, as those of one."""
    traits = Counter[Trait]()
    for own in tallies:
        traits.update(own.traits)
    return Tally(traits)


def _shown(tally: Tally, kind: Measure, fewest: int = 1) -> bool | None:
    """True if some cells fit the other spelling alone and none the usual; False for the reverse."""
    usual, other = tally.found(kind, "usual"), tally.found(kind, "other")
    return None if (usual and other) or usual + other < fewest else other > 0


def _has_both(tally: Tally, kind: Measure) -> bool:
    return bool(tally.found(kind, "usual") and tally.found(kind, "other"))


def _usual_mark(hints: Hints | None) -> DecimalMark:
    return "plain" if hints is None or hints.separator in (None, ",") else "unknown"


def groups_thousands(tally: Tally) -> bool:
    """As 19,582 and 2,705 do beside 472. Decimals beside whole numbers would vary in length."""
    has_wholes = any(own.signs & {"large", "marked", "bound"} == {"large"} for own in tally.traits)
    counts = {tally.found("numeric", key) for key in ("either", "comma", "marked")}
    return has_wholes and len(counts) == 1 and min(counts) >= SEVERAL


def are_months(tally: Tally) -> bool | None:
    """Whether the day is first, if that or the reverse makes each date the first of its month."""
    ways = (
        way for way in (False, True) if tally.found("date", f"1st at {2 - way}") == tally.filled
    )
    return next(ways, None) if tally.n_spellings > len(MONTH_NAMES) else None


def _decimal_mark(
    tally: Tally, flag: DecimalMark | None, usual: DecimalMark, is_file_comma: bool | None
) -> DecimalMark:
    if flag and tally.found("numeric", "either"):
        return flag
    if _has_both(tally, "numeric"):
        return "unknown"
    has_comma = tally.found("numeric", "comma") > 0
    is_comma = _shown(tally, "numeric")
    if is_comma is None:
        # Where programs' spelling is usual, a list such as "4,7" says nothing of 1.076 beside it.
        is_open = usual == "unknown" or (usual != "," and has_comma)
        is_comma = flag == "," if flag else is_file_comma if is_open else None
    if is_comma is None:
        return usual if tally.found("numeric", "marked") or usual != "unknown" else "plain"
    # A point is left as `plain` where it can be, so that text and numbers give the same model.
    return "," if is_comma else "." if has_comma else "plain"


def _unit(name: str, tally: Tally) -> str:
    if len(units := sorted(tally.units("numeric"))) > 1:
        raise TableError(f"Column {name!r} mixes units: {units[0]} and {units[1]}.")
    return "".join(units)


def _of_dates(
    tally: Tally, known: bool | None, is_flag: bool, of_file: bool | None
) -> dict[str, Any]:
    ways: tuple[bool | None, ...]
    ways = (
        ()
        if _has_both(tally, "date")
        else (_shown(tally, "date"), known, of_file, are_months(tally))
    )
    ways = (known,) if is_flag and tally.found("date", "either") else ways
    is_open = any(own.kind == "date" and own.fits != "same" for own in tally.traits)
    day_first = next((way for way in ways if way is not None), None)
    return {
        "day_first": day_first if is_open or is_flag else None,
        "unit": min(tally.units("date") & {ZONED, MONTHS}, default=""),
        "first_year": first_year({own.year for own in tally.traits if own.year is not None}),
        "reads_serials": tally.found("numeric", "serial") > 0,
    }


def _check_year_is_last(name: str, tally: Tally) -> None:
    """Where 24/01/31 has its year first, the days of the month pass for years."""
    years = {own.year for own in tally.traits if own.year is not None and own.fits != "same"}
    if len(years) > 12 and 1 <= min(years) <= 3 and 29 <= max(years) <= 31:
        raise TableError(
            f"The dates of column {name!r} end in numbers up to 31, so their year may come first. "
            "If so, write it in full. If it comes last, give --day-first or --month-first."
        )


def _are_minutes(tally: Tally) -> bool:
    """Whether only the times of two parts would be over a day, beside times of three."""
    past = [own.signs for own in tally.traits if "past a day" in own.signs]
    return bool(past and tally.found("clock", "full")) and all("short" in own for own in past)


def first_year(years: Collection[int], today: int | None = None) -> int:
    """For years of two digits: the century breaks at their widest gap, and starts in the past.

    >>> first_year([50, 72, 94], today=2026), first_year([98, 99, 0, 1], today=2026)
    (1923, 1950)
    """
    if not years:
        return USUAL_FIRST_YEAR
    today = today or date.today().year
    full = sorted(today - (today - year) % 100 for year in years)
    gap, first = max((high - low, -high) for low, high in pairwise([full[-1] - 100, *full]))
    return min(max(-first - (gap - 1) // 2, 1901), 2000)


def count_strays(tally: Tally, kind: Measure) -> int:
    if kind == "date":
        return tally.filled - tally.found("date") - tally.found("numeric", "serial")
    is_share = kind == "numeric" and tally.units(kind) == {"%"}
    return tally.filled - tally.found(kind) + is_share * tally.found(kind, "large")


def commonest(tally: Tally) -> Measure:
    """A workbook may hold most of a column's dates as numbers."""
    n_dates = tally.found("date")
    n_serials = tally.found("numeric", "serial") if n_dates > tally.filled / 20 else 0
    return max(MEASURES, key=lambda kind: tally.found(kind) + (kind == "date") * n_serials)


def _kind(name: str, tally: Tally, wish: Wish | None) -> Measure | None:
    kind = commonest(tally)
    if wish in ("numeric", "date", "measured"):
        if wish == "date" or (wish == "numeric" and kind == "date"):
            kind = "date" if wish == "date" else "numeric"
        if tally.filled and count_strays(tally, kind) == tally.filled:
            raise nothing_measured(name, wish)
        return kind
    strays = count_strays(tally, kind)
    found = tally.filled - strays
    if wish == "text" or not found or are_codes(tally) or len(tally.units("numeric")) > 1:
        return None
    if wish == "levels":
        return None if strays or tally.spellings is None else kind
    is_few = tally.n_spellings <= min(FEW_NUMBERS, 0.8 * tally.filled)
    if kind != "date" and is_few and (strays or tally.found(kind, "bound")):
        return None
    # One word among many numbers is a blank marker, however often it comes; so are non-answers.
    n_words, has_markers = len(tally.words), all(map(NO_ANSWER.fullmatch, tally.words))
    has_markers = n_words == 1 or (has_markers and n_words < MOST_WORDS)
    has_markers &= tally.n_spellings > FEW_NUMBERS + n_words
    strays -= has_markers * tally.found("word")
    is_mixed = found <= 2 * strays or strays > max(1, STRAY_SHARE * (found + strays))
    return None if is_mixed else kind


def nothing_measured(name: str, wish: Wish) -> SpecError:
    wanted = "dates" if wish == "date" else "numbers"
    return SpecError(f"Column {name!r} holds no {wanted}, which the settings ask of it.")


def are_codes(tally: Tally) -> bool:
    """Whether reading the cells as numbers or dates would lose what tells them apart."""
    if commonest(tally) == "date":
        n_seasons = tally.found("date", "season")
        return n_seasons == tally.found("date") and tally.n_spellings > 1  # as 2007-08, 2008-09
    if not tally.found("numeric", "marked"):
        return tally.found("numeric", "code") > 0
    return _have_twins(tally)


def _have_twins(tally: Tally) -> bool:
    """As 250.1 and 250.10, among a few values or a scatter that repeats. A measure is denser."""
    if tally.n_spellings > most_repeated(tally.filled):
        return False
    texts = tally.texts
    shorter = {text.rstrip("0") for text in texts if "." in text and text.endswith("0")}
    twins = [
        text for text in shorter & texts if text.replace(".", "").isdigit() and text[-1] != "."
    ]
    if not twins:
        return False
    values = {own.usual for own in map(read_cell, texts) if own and own.usual is not None}
    n_steps = (max(values) - min(values)) * 10 ** min(len(own.partition(".")[2]) for own in twins)
    is_scattered = len(values) < n_steps / 10 and tally.filled >= 3 * len(texts)
    is_few = len(texts) <= 6 or (len(texts) <= 20 and tally.filled >= 2 * len(texts))
    return is_scattered or is_few
