"""What a frame of values remembers of how its file was written."""

import json
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from roughbayes.columns.format import Format, as_floats, measure_of
from roughbayes.reading.pieces import Trained

KEY = "origin"
"""Its key in `attrs`. It is held as JSON, since pandas saves `attrs`, and copies them deeply."""


@dataclass(frozen=True)
class Origin:
    formats: dict[str, Format] = field(default_factory=dict)
    """For the columns whose values do not tell it all."""
    spellings: dict[str, list[str]] = field(default_factory=dict)
    """For the columns of a few values such as 5% and 3.10, which as classes keep those labels."""
    ranges: dict[str, list[float]] = field(default_factory=dict)
    """For the columns of numbers with a unit."""
    markers: tuple[str, ...] = ()
    """How the columns of numbers and dates write their blanks, such as NA."""
    headings: dict[str, str] = field(default_factory=dict)
    trained: Trained = field(default_factory=Trained)

    def to_text(self) -> str:
        return json.dumps(self, default=vars)

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Origin:
        """A column that has left the range that was read has been rescaled, and loses its unit."""
        found = cls._from_text(frame.attrs.get(KEY))
        for name, (low, high) in found.ranges.items():
            now = range_of(frame[name]) if name in frame else None
            if now and not low <= now[0] <= now[1] <= high:
                found.formats[name] = replace(found.formats[name], unit="")
        return found

    def _joined(self, other: Origin) -> Origin:
        return Origin(
            other.formats | self.formats,
            other.spellings | self.spellings,
            markers=tuple(sorted({*self.markers, *other.markers})),
            headings=other.headings | self.headings,
            trained=self.trained,
        )

    @classmethod
    def _from_text(cls, text: Any) -> Origin:
        if not isinstance(text, str):
            return cls()
        try:
            plain = json.loads(text)
            formats = {name: Format(**_tupled(own)) for name, own in plain.pop("formats").items()}
            trained = Trained(**_tupled(plain.pop("trained")))
            return cls(formats, trained=trained, **_tupled(plain))
        except ValueError, TypeError, KeyError, AttributeError:  # the key is another program's
            return cls()


def _tupled(plain: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(own) if isinstance(own, list) else own for key, own in plain.items()}


def range_of(cells: pd.Series) -> list[float] | None:
    values = as_floats(cells) if measure_of(cells.dtype) else np.zeros(0)
    values = values[np.isfinite(values)]
    return [float(values.min()), float(values.max())] if len(values) else None


class FrameWithOrigin(pd.DataFrame):
    """A DataFrame that keeps its origin through `merge` and `concat`, where pandas drops it."""

    @property
    def _constructor(self) -> type[FrameWithOrigin]:
        return FrameWithOrigin

    def __finalize__(self, other: Any, method: str | None = None, **keywords: Any) -> Self:
        super().__finalize__(other, method, **keywords)
        if method in ("merge", "concat") and KEY not in self.attrs:
            inputs = [other.left, other.right] if method == "merge" else other.objs
            origins = (Origin._from_text(own.attrs.get(KEY)) for own in inputs)
            self.attrs[KEY] = reduce(Origin._joined, origins).to_text()
        return self
