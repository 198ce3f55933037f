"""The unseen associations that the page lists."""

from dataclasses import dataclass

import pandas as pd

from roughbayes.bayes.unseen import Unseen
from roughbayes.model import Model
from roughbayes.reading.source import Source
from roughbayes.system.attribute import Attribute

SHOWN_ASSOCIATIONS = 8
_CANDIDATES = 100
_SUREST = 0.9999  # a forecast never prints as 100%


@dataclass(frozen=True)
class Association:
    case: list[tuple[int, int]]
    """The position and level of each attribute."""
    decision: int
    probability: float
    is_tie: bool
    expected_rows: float
    nearest_rows: int
    distance: int
    differs_in: list[str]


@dataclass(frozen=True)
class Associations:
    attributes: list[Attribute]
    count: int
    listed: list[Association]


def associations(model: Model, source: Source) -> Associations:
    if all(attribute.n_levels < 2 for attribute in model.scheme.attributes):
        return Associations(list(model.scheme.attributes), 0, [])
    scheme, unseen = model.scheme, Unseen(model.scorer, source)
    positions, frame = scheme.positions(unseen.attributes), _varied(unseen.top(_CANDIDATES))
    levels = zip(*(frame[header].cat.codes.tolist() for header in unseen.headers), strict=True)
    listed = [
        Association(
            list(zip(positions, own, strict=True)),
            scheme.decision.outcomes.index(row["prediction"]),
            min(row["probability"], _SUREST),
            row["tie"],
            row["expected_rows"],
            row["nearest_rows"],
            row["distance"],
            [name for name in unseen.attributes if f", {name}, " in f", {row['differs_in']}, "],
        )
        for own, row in zip(levels, frame.to_dict("records"), strict=True)
    ]
    return Associations([scheme.attributes[at] for at in positions], unseen.count, listed)


def _varied(frame: pd.DataFrame) -> pd.DataFrame:
    """The predictions take turns, lest one fill the list. The most plausible still come first."""
    turn = frame.groupby("prediction", observed=True).cumcount()
    return frame.loc[turn.sort_values(kind="stable").index[:SHOWN_ASSOCIATIONS].sort_values()]
