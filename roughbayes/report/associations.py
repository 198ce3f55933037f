"""The gaps and the unseen cases that the page lists."""

from dataclasses import dataclass

from roughbayes.bayes.unseen import Unseen
from roughbayes.bayes.unseen.entries import Entry
from roughbayes.bayes.unseen.probing import forecast_gap
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.rules.view import Phrase, phrases
from roughbayes.system.system import OrderedSystem

MOST_GAPS = 6
MOST_CASES = 6


@dataclass(frozen=True)
class GapLine:
    conditions: list[Phrase]
    expected_rows: float
    forecast: str


@dataclass(frozen=True)
class CaseLine:
    conditions: list[Phrase]
    forecast: str
    support: str
    likeliest: list[tuple[int, int]]
    """The position and level of each attribute, for the panel."""


@dataclass(frozen=True)
class UnseenCases:
    attributes: list[str]
    count: int
    listed: list[CaseLine]


def gap_lines(model: Model, sample: OrderedSystem) -> list[GapLine]:
    return [
        GapLine(
            [Phrase.of(span.attribute, str(span)) for span in gap.spans],
            gap.expected_rows,
            str(forecast_gap(gap, model.scorer, model.policy, sample)),
        )
        for gap in model.gaps[:MOST_GAPS]
    ]


def unseen_cases(model: Model, source: Source) -> UnseenCases:
    if all(attribute.n_levels < 2 for attribute in model.scheme.attributes):
        return UnseenCases(list(model.scheme.names), 0, [])
    unseen = Unseen(model.scorer, source, policy=model.policy)
    # Entries are sorted once merged, so asking for fewer would not give the command's first.
    listed = list(map(_case_line, unseen.entries()[:MOST_CASES]))
    return UnseenCases(list(unseen.attributes), unseen.count, listed)


def _case_line(entry: Entry) -> CaseLine:
    positions = (condition.position for condition in entry.conditions)
    likeliest = list(zip(positions, map(int, entry.likeliest), strict=True))
    return CaseLine(phrases(entry.telling), entry.forecast, entry.support, likeliest)
