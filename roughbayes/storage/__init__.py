"""The model file: versioned JSON that holds cuts, counts and weights, and no rows."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from roughbayes.bayes.scorer import Band, Scorer
from roughbayes.bayes.terms import OUTSIDE, Term
from roughbayes.errors import LimitError, ModelFileError
from roughbayes.files import FilePath, write_text
from roughbayes.model import Model
from roughbayes.rules.rule import Condition, Rule, RuleKind
from roughbayes.rules.ruleset import RuleSet
from roughbayes.spec import Settings
from roughbayes.system.attribute import Attribute
from roughbayes.system.system import Scheme

FORMAT = "roughbayes model"
VERSION = 1
MOST_MODEL_BYTES = 128 * 2**20

_SECONDS_IN_CALENDAR = 3e11
_Count = Annotated[float, Field(ge=0, le=1e15)]
_Vector = Annotated[list[_Count], AfterValidator(np.array)]
_Matrix = Annotated[list[list[_Count]], AfterValidator(np.array)]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class _StoredScorer(_Stored):
    """`Scorer`, field for field."""

    scheme: Scheme
    terms: tuple[Term, ...]
    counts: tuple[_Matrix, ...]
    totals: _Vector
    prior: _Vector
    m: Annotated[_Count, Field(gt=0)] | None
    importance: tuple[int, ...]
    bands: tuple[Band, ...]
    virtual: tuple[_Matrix, ...] | None


class _StoredRule(_Stored):
    conditions: tuple[tuple[int, tuple[int, ...]], ...]
    """Each is an attribute's position, and the levels that match."""
    outcome: tuple[int, ...]
    kind: RuleKind
    counts: tuple[_Count, ...]


class _StoredModel(_Stored):
    settings: dict[str, Any]
    notices: tuple[str, ...]
    rules: tuple[_StoredRule, ...]
    decided: _Matrix
    scorer: _StoredScorer


def save(model: Model, path: FilePath) -> None:
    """Write the model file. The old file stays whole until the new one is."""
    body = _compact_json(
        {
            "settings": _without_functions(model.settings.model_dump(exclude_unset=True)),
            "notices": model.notices,
            "rules": [_stored_rule(rule) for rule in model.rules],
            "decided": model.rules.decided,
            "scorer": model.scorer,
        }
    )
    head = f'"format": "{FORMAT}", "version": {VERSION}, "checksum": "{_checksum(body)}"'
    text = f'{{{head},\n"model": {body}}}\n'
    _check_size(path, len(text.encode()))
    write_text(path, text)


def load(path: FilePath) -> Model:
    """Read a model file, and check all of it. No code in it is run."""
    body = _read_body(path)
    try:
        return _rebuild(_StoredModel.model_validate_json(body, strict=True))
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc']))!r}: {first['msg'].partition(chr(10))[0]}"
    except (ValueError, LookupError, ArithmeticError, TypeError) as error:
        fault = str(error)
    raise ModelFileError(f"{path} is damaged ({fault[:200]}). Mine the model again.")


def _stored_rule(rule: Rule) -> dict[str, Any]:
    conditions = [(condition.position, condition.levels) for condition in rule.conditions]
    plain = {name: getattr(rule, name) for name in ("outcome", "kind", "counts")}
    return {"conditions": conditions, **plain}


def _without_functions(section: dict[str, Any]) -> dict[str, Any]:
    """A user's proximity function has done its work: the classes that it gave are stored."""
    return {
        key: _without_functions(value) if isinstance(value, dict) else value
        for key, value in section.items()
        if not callable(value)
    }


def _compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_plain)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, np.ndarray) and (value == np.round(value).clip(0, 2**53)).all():
        return value.astype(np.int64).tolist()
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value.isoformat()


def _checksum(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()


def _check_size(path: FilePath, n_bytes: int) -> None:
    if n_bytes > MOST_MODEL_BYTES:
        raise LimitError(f"{path} is past the {MOST_MODEL_BYTES >> 20} MiB limit of a model file.")


def _read_body(path: FilePath) -> str:
    """The model's JSON as it was saved, whatever has happened since to spacing and line ends."""
    try:
        with open(path, "rb") as file:
            content = file.read(MOST_MODEL_BYTES + 1)
    except OSError as error:
        raise ModelFileError(f"Cannot read {path}: {error.strerror}.") from None
    _check_size(path, len(content))
    not_a_model = f"{path} is not a model file, or is cut short. `roughbayes mine -o` writes one."
    try:
        document = json.loads(content)
        kind, version = document["format"], document["version"]
        body = _compact_json(document.get("model"))
        is_intact = document.get("checksum") == _checksum(body)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise ModelFileError(not_a_model) from None
    if kind != FORMAT or type(version) is not int or version < 1:
        raise ModelFileError(not_a_model)
    if version > VERSION:
        raise ModelFileError(
            f"{path} is a model file of version {version}, and this roughbayes reads version "
            f"{VERSION}. Upgrade roughbayes."
        )
    if not is_intact:
        raise ModelFileError(
            f"{path} was edited or damaged after it was saved: its checksum does not match. "
            "Mine the model again."
        )
    return body


def _rebuild(stored: _StoredModel) -> Model:
    scorer = Scorer(**dict(stored.scorer))
    scheme = scorer.scheme
    for part, is_sound in _checks(stored, scorer):
        if not is_sound:
            raise ValueError(f"its {part} do not fit the rest")
    rules = tuple(
        Rule(
            tuple(Condition(at, levels, scheme.attributes[at]) for at, levels in rule.conditions),
            rule.outcome,
            scheme.decision,
            rule.kind,
            rule.counts,
        )
        for rule in stored.rules
    )
    # Score the lowest row and the unknown one, so that what the checks miss fails here.
    with np.errstate(all="raise", under="ignore"):
        scorer.scores(np.hstack([scheme.unknown_codes * 0, scheme.unknown_codes]))
    rule_set = RuleSet(scheme, rules, np.asarray(stored.decided))
    return Model(Settings.model_validate(stored.settings), rule_set, scorer, stored.notices)


def _checks(stored: _StoredModel, scorer: Scorer) -> Iterator[tuple[str, bool]]:
    """Each part, and whether it is sound. A check may rely on those before it."""
    scheme, terms, bands = scorer.scheme, scorer.terms, scorer.bands
    n_attributes, n_classes = len(scheme.attributes), scheme.decision.n_classes
    yield "column names", _distinct([*scheme.names, scheme.decision.name])
    yield "classes", all(map(_attribute_is_sound, (*scheme.attributes, scheme.decision)))
    yield "decision classes", n_classes > 1 and not scheme.decision.blank_is_level
    yield "totals", scorer.totals.shape == (n_classes,) and scorer.totals.sum() > 0
    yield "priors", scorer.prior.shape == (n_classes,) and bool(scorer.prior.min() > 0)

    singles = tuple(Term.on_levels("attribute", scheme, at) for at in range(n_attributes))
    yield "terms", terms[:n_attributes] == singles
    yield "terms", all(_term_is_sound(term, scheme) for term in terms[n_attributes:])
    shapes = [(term.n_cells, n_classes) for term in terms]
    yield "counts", [counts.shape for counts in scorer.counts] == shapes
    yield "virtual rows", scorer.virtual is None or [v.shape for v in scorer.virtual] == shapes

    floors = [band.floor for band in bands]
    yield "bands", floors == sorted(floors, reverse=True) and floors[-1:] == [0]
    yield "bands", len(scorer.importance) == n_attributes
    yield "bands", all(0 <= number < 2**40 for number in (*scorer.importance, *floors))
    yield "weights", all((len(b.weights), len(b.bias)) == (len(terms), n_classes) for b in bands)
    yield "weights", all(_within((*band.weights, *band.bias), 1e100) for band in bands)

    yield "rules", all(_rule_is_sound(rule, scheme) for rule in stored.rules)
    yield "rules' counts", np.shape(stored.decided) == (len(stored.rules) + 1, n_classes)
    yield "rules' counts", bool(np.sum(stored.decided) > 0)


def _attribute_is_sound(attribute: Attribute) -> bool:
    column = attribute.column
    if column.kind == "date":
        return _within((column.low, column.high, *attribute.cuts), _SECONDS_IN_CALENDAR)
    return _within(attribute.cuts, math.inf) and _distinct(list(map(repr, column.levels)))


def _term_is_sound(term: Term, scheme: Scheme) -> bool:
    return (
        term.kind != "attribute"
        and _are_codes(sorted(term.positions), len(scheme.attributes))
        and [len(g) for g in term.groups] == [scheme.attributes[p].n_levels for p in term.positions]
        and all(min(own) >= OUTSIDE and max(own) > OUTSIDE for own in term.groups)
        and (term.kind != "rule" or term.n_cells == 1)
    )


def _rule_is_sound(rule: _StoredRule, scheme: Scheme) -> bool:
    positions = sorted(at for at, _ in rule.conditions)
    return (
        (not positions or _are_codes(positions, len(scheme.attributes)))
        and all(_are_codes(own, scheme.attributes[at].n_levels) for at, own in rule.conditions)
        and _are_codes(rule.outcome, scheme.decision.n_classes)
        and len(rule.counts) == scheme.decision.n_classes
    )


def _are_codes(codes: Sequence[int], n_codes: int) -> bool:
    """Whether there are some, rising, from 0 to below `n_codes`."""
    return bool(codes) and all(low < high for low, high in pairwise([-1, *codes, n_codes]))


def _distinct(names: Sequence[str]) -> bool:
    return len(set(names)) == len(names)


def _within(numbers: Sequence[float], most: float) -> bool:
    return all(abs(number) <= most for number in numbers)
