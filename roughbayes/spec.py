"""The one validated settings type behind the spec file, the keywords and the flags."""

import re
import reprlib
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationError,
    model_validator,
)

from roughbayes.choices import (
    BayesMethod,
    BlankMeaning,
    BoundaryRules,
    Direction,
    Grouping,
    Kind,
    Preference,
    RuleMethod,
    Task,
)
from roughbayes.errors import LimitError, SpecError, suggest

MAX_SPEC_BYTES = 2**26

_DEPTHS: dict[tuple[Any, ...], int] = {("columns",): 3, ("scorecard",): 2}
_WANTED = {"tuple_type": "be a list", "model_type": "be a section", "dict_type": "be a table"}


def _as_level(value: Any) -> Any:
    is_numpy_scalar = getattr(value, "shape", None) == ()
    return str(value) if is_numpy_scalar or isinstance(value, bool | date) else value


def _not_boolean(value: Any) -> Any:
    return str(value) if isinstance(value, bool) else value  # or true would pass for 1


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | date) else value


def _as_lines(value: Any) -> Any:
    return (
        [line for line in value.splitlines() if line.strip()] if isinstance(value, str) else value
    )


Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_not_boolean)]
Positive = Annotated[FiniteFloat, Field(gt=0)]
# A level may be written as the boolean or date that it is.
Level = Annotated[str, BeforeValidator(_as_level)]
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

    kind: Literal[Kind, "aside"] | None = None
    labels: tuple[str, ...] | None = None
    cuts: tuple[FiniteFloat | datetime | date, ...] | None = None
    order: tuple[Level, ...] | None = None
    merge: dict[str, tuple[Level, ...]] | None = None
    """Broader level → the levels that it takes in."""
    preference: Preference = "gain"
    monotone: Direction | None = None
    """Whether the target's probability, or the number, may only rise or only fall with it."""
    exact: bool = False
    """Whether levels that differ only in case, spacing or a full stop are kept apart."""
    blanks: Annotated[tuple[Level, ...], BeforeValidator(_listed)] = ()
    """More markers of a blank, in this column alone."""
    special: Annotated[tuple[FiniteFloat, ...], BeforeValidator(_listed)] = ()
    """Numbers that are levels of their own, and no points on the column's scale."""

    @property
    def wants_levels(self) -> bool:
        return self.kind in ("nominal", "ordinal") or (self.order, self.merge) != (None, None)

    @model_validator(mode="after")
    def _check(self) -> ColumnSpec:
        cuts = [cut_value(cut) for cut in self.cuts or ()]
        has_levels = self.order is not None or self.merge is not None
        for key in ("labels", "order"):
            names = getattr(self, key)
            if names is not None and not (names and all(map(str.strip, names))):
                raise ValueError(f"{key} must not be empty")
            if names and (twice := [name for name, n in Counter(names).items() if n > 1]):
                raise ValueError(f"{twice[0]!r} comes twice in {key}")
        if any(low >= high for low, high in pairwise(cuts)):
            raise ValueError("each cut must be above the one before")
        if len({isinstance(cut, date) for cut in self.cuts or ()}) > 1:
            raise ValueError("cuts must be all numbers or all dates")
        if self.cuts is not None:
            if self.labels and len(self.labels) != len(cuts) + 1:
                raise ValueError(
                    f"the cuts make {len(cuts) + 1} classes, but labels has {len(self.labels)}"
                )
            if has_levels or self.kind in ("nominal", "ordinal"):
                raise ValueError("cuts are for numbers and dates, not for levels")
            if cuts and self.kind == "numeric" and isinstance(self.cuts[0], date):
                raise ValueError("the cuts are dates, but the kind is numeric")
        if has_levels and self.kind in ("numeric", "date"):
            raise ValueError(f"order and merge are for levels, but the kind is {self.kind}")
        if self.special and (self.wants_levels or self.kind == "date"):
            raise ValueError("special is for a column of numbers")
        if self.order is not None and self.kind == "nominal":
            raise ValueError("an order makes the kind ordinal, not nominal")
        return self


def cut_value(cut: float | date) -> float:
    """A cut as a number; a date as seconds since 1970."""
    if not isinstance(cut, date):
        return cut
    moment = cut if isinstance(cut, datetime) else datetime.combine(cut, time())
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


class ScorecardSpec(BaseModel):
    """The `[scorecard]` section. With it, the model that is fitted is a scorecard."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    base_score: Annotated[FiniteFloat, Field(ge=-1e6, le=1e6)] = 600
    base_odds: Annotated[Positive, Field(ge=1e-6, le=1e6)] = 50
    """The odds against the target at the base score."""
    points_to_double: Annotated[FiniteFloat, Field(ge=1, le=10_000)] = 20
    monotone: bool = False
    """Whether the points of every ordered attribute only rise or only fall."""


class Settings(_Section):
    decision: str | None = None
    id: str | None = None
    task: Task = "auto"
    target: Level | None = None
    """The class of interest. Of two classes, the rarer by default."""
    threshold: Annotated[Share, Field(gt=0, lt=1)] | None = None
    """The target is predicted from this probability up."""
    miss_cost: dict[Level, Positive] = {}
    """Decision class → what it costs to miss one of its rows. The others cost 1."""
    weights: str | None = None
    """The column that holds what each row counts for."""
    group: Literal[False] | str | None = None
    """The column that names each row's subject. It is found if not given; false means none."""
    time: Literal[False] | str | None = None
    """The column that says when each row happened. It is found if not given; false means none."""
    ignore: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    interactions: bool = True
    rules: RuleMethod | None = None
    pinned: Annotated[tuple[str, ...], BeforeValidator(_as_lines)] = ()
    """The user's own rules, written as they are printed."""
    max_rules: Annotated[int, Field(ge=1)] | None = None
    epsilon: Share = 0.0
    """The inconsistency that dominance rules may have."""
    boundary: BoundaryRules = "none"
    """The further dominance rules that describe the inconsistent rows."""
    incomplete: BlankMeaning | dict[str, BlankMeaning] | None = None
    """What a blank means to the rough sets, or what each marker does."""
    criterion: Literal["gini", "entropy"] = "entropy"
    bayes: BayesMethod = "weighted"
    m: Annotated[Positive, Field(le=1e9)] | None = None
    prior: Literal["counted", "uniform"] | dict[Level, Positive] = "counted"
    virtual_rows: Annotated[int, Field(ge=0, le=100_000)] = 0
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    scorecard: ScorecardSpec | None = None
    columns: dict[str, ColumnSpec] = {}

    @model_validator(mode="after")
    def _check(self) -> Settings:
        for name, own in self.columns.items():
            if own.monotone and self.bayes != "weighted":
                raise ValueError(
                    f'bayes = "{self.bayes}" only counts, so it cannot keep {name!r} monotone'
                )
        return self

    @property
    def named(self) -> set[str]:
        """The columns of which the settings say how to read them."""
        return {*self.columns, *self.ignore, *filter(None, (self.id, self.weights))}

    @property
    def markers(self) -> list[str]:
        """The cells that `incomplete` lists. They are blank in every attribute."""
        return [*filter(None, self.incomplete)] if isinstance(self.incomplete, dict) else []

    def gives_classes(self, name: str) -> bool:
        """Whether the spec asks for a column's classes, rather than leave them to be found."""
        own = self.columns.get(name) or ColumnSpec()
        asked = (own.cuts, own.labels, own.classes, self.classes, *map(_grouping_of, (own, self)))
        return any(value is not None for value in asked)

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


Spec = Settings | Mapping[str, Any] | str | PathLike[str] | None


def load_settings(spec: Spec = None, **keywords: Any) -> Settings:
    """Settings from a spec, if any, overridden by each keyword that is not None.

    A keyword takes the place of a top-level key. `columns` is merged, key by key.
    """
    keywords = {key: value for key, value in keywords.items() if value is not None}
    if isinstance(spec, str | PathLike):
        spec = _validated(_read_toml(Path(spec)), f"{spec}: ")
    elif isinstance(spec, Mapping):
        spec = _validated(spec)
    elif spec is not None and not isinstance(spec, Settings):
        raise SpecError(f"A spec is the path of a TOML file, not {type(spec).__name__}.")
    if spec is None:
        return _validated(keywords)
    if not keywords:
        return spec
    given = _keys_set(spec)
    if "alpha" in keywords and spec.grouping not in ("complete", "average"):
        given.pop("grouping", None)  # or the spec's grouping would leave the keyword unused
    if "columns" in keywords:
        sections = _validated({"columns": keywords["columns"]}).columns
        keywords["columns"] = spec.columns | {
            name: _keys_set(spec.columns.get(name, own)) | _keys_set(own)
            for name, own in sections.items()
        }
    return _validated(given | keywords)


def _keys_set(section: _Section) -> dict[str, Any]:
    return {key: getattr(section, key) for key in section.model_fields_set}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SPEC_BYTES + 1)
        if len(data) <= MAX_SPEC_BYTES:
            return tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise SpecError(f"Cannot read the spec {path}: {error.strerror}.") from None
    except UnicodeError:
        raise SpecError(f"The spec {path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise SpecError(f"The spec {path} is not valid TOML: {error}.") from None
    raise LimitError(f"The spec {path} is over {MAX_SPEC_BYTES >> 20} MiB, which is the limit.")


def _validated(given: Mapping[str, Any], origin: str = "") -> Settings:
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        faults: dict[tuple[Any, ...], str] = {}
        for fault in error.errors():
            # A key that takes several types fails once for each; the deepest fault tells most.
            key = fault["loc"][: _DEPTHS.get(fault["loc"][:1], 1)]
            if key not in faults or (len(fault["loc"]) > len(key) + 1 and key[-1] != "cuts"):
                faults[key] = _describe(key, fault)
        more = f" And {len(faults) - 5} more." if len(faults) > 5 else ""
        raise SpecError(origin + " ".join(list(faults.values())[:5]) + more) from None


def _describe(key: tuple[Any, ...], fault: Mapping[str, Any]) -> str:
    name = ".".join(str(part) if str(part).isprintable() else repr(part) for part in key)
    value = fault["input"]
    if fault["type"] == "extra_forbidden":
        section = (Settings, ScorecardSpec, ColumnSpec)[len(key) - 1]
        if key[-1] in Settings.model_fields:
            return f"{name} belongs at the top of the spec, above the first section."
        if key[-1] in ColumnSpec.model_fields:
            return f"{name} belongs in a [columns.NAME] section."
        return f"There is no key {name}. {suggest(key[-1], section.model_fields)}"
    if fault["type"] == "value_error":
        return f"In {name or 'the settings'}, {fault['ctx']['error']}."
    if fault["type"] == "literal_error":
        choices = re.findall("'(.*?)'", fault["ctx"]["expected"])
        if isinstance(value, str):
            return f"{name} cannot be {reprlib.repr(value)}. {suggest(value, choices)}"
    wanted = _WANTED.get(fault["type"]) or fault["msg"].removeprefix("Input should ")
    return f"{name} must {wanted}, not {' '.join(reprlib.repr(value).split())}."
