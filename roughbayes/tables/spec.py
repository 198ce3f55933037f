"""The one validated settings type behind the spec file, the keywords and the flags."""

import tomllib
from collections.abc import Callable
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from roughbayes.choices import BayesMethod, Grouping, Kind, Preference, RuleMethod
from roughbayes.errors import SpecError

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[FiniteFloat, Field(gt=0)]
BuiltInProximity = Literal["relative", "range"]
# A user's own relation: a function of two values, or a matrix as {value: {value: proximity}}.
Proximity = BuiltInProximity | dict[str, dict[str, Share]] | Callable[[Any, Any], float]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )

    alpha: Share | None = None
    grouping: Grouping | None = None
    proximity: Proximity | None = None
    classes: Annotated[int, Field(ge=1, le=1000)] | None = None
    """How many classes `frequency`, `width` and `kmeans` make."""


class ColumnSpec(_Section):
    """One `[columns.NAME]` section. What it leaves out comes from the top of the spec."""

    kind: Kind | Literal["aside"] | None = None
    labels: tuple[str, ...] | None = None
    cuts: tuple[FiniteFloat | datetime | date, ...] | None = None
    order: tuple[str, ...] | None = None
    merge: dict[str, tuple[str, ...]] | None = None
    """Broader level → the levels that it takes in."""
    preference: Preference = "gain"


class Settings(_Section):
    decision: str | None = None
    id: str | None = None
    rules: RuleMethod | None = None
    max_rules: Annotated[int, Field(ge=1)] | None = None
    epsilon: Share = 0.0
    """The inconsistency that dominance rules may have."""
    criterion: Literal["gini", "entropy"] = "entropy"
    bayes: BayesMethod = "weighted"
    m: Positive | None = None
    prior: Literal["counted", "uniform"] | dict[str, Positive] = "counted"
    virtual_rows: Annotated[int, Field(ge=0, le=100_000)] = 0
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    columns: dict[str, ColumnSpec] = {}

    def column(self, name: str) -> ColumnSpec:
        """A column's section, filled in from the top of the spec. `grouping` is always set."""
        own = self.columns.get(name) or ColumnSpec()
        inherited = {
            key: getattr(self, key)
            for key in ("alpha", "proximity", "classes")
            if getattr(own, key) is None
        }
        grouping = _grouping_of(own) or _grouping_of(self) or "auto"
        return own.model_copy(update={**inherited, "grouping": grouping})


def _grouping_of(section: _Section) -> Grouping | None:
    return section.grouping or (None if section.alpha is None else "alpha")


Spec = Settings | str | PathLike[str] | None


def load_settings(spec: Spec = None, **keywords: Any) -> Settings:
    """Settings from a spec, if any, overridden by each keyword that is not None."""
    given: dict[str, Any] = {}
    if isinstance(spec, Settings):
        given = spec.model_dump(exclude_unset=True)
    elif spec is not None:
        given = tomllib.loads(Path(spec).read_text("utf-8-sig"))
    given |= {key: value for key, value in keywords.items() if value is not None}
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise SpecError(str(error)) from None
