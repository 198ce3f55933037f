"""The table of predictions: each row's answer, how sure it is, and what calls for caution."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from roughbayes.arrays import Array, Mask
from roughbayes.rough.regions import deferred
from roughbayes.scoring.decisions import Policy, require_classes, softmax
from roughbayes.scoring.placing import Placed
from roughbayes.scoring.points import SCORE
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.rows import (
    Rows,
    RowValues,
    absence_note,
    as_rows,
    label_rows,
    map_values,
    typed_numbers,
)
from roughbayes.system.system import Scheme

type Flags = Callable[[RowValues], Iterable[tuple[str, Mask]]]
"""Gives each caution that holds for some of the rows."""
type _Columns = dict[str, Array]

_CAUTIONS = ("deferred", "tie", "nothing known")


def target_column(scheme: Scheme) -> str | None:
    """The name of the column that holds the target's probability, if there is a target."""
    if scheme.target is None or scheme.is_number:
        return None
    return f"p_{scheme.decision.labels[scheme.target]}"


def prediction_table(
    scorer: Scorer,
    policy: Policy,
    flags: Flags,
    rows: Rows,
    defer_below: float | None = None,
    costs: tuple[float, float] | None = None,
    note_absent: bool = True,
) -> pd.DataFrame:
    """What `Model.predict_table` returns."""
    scheme, frame = scorer.scheme, as_rows(scorer.scheme, rows)
    if defers := defer_below is not None or costs is not None:
        require_classes(scheme, "probability to defer by")
    absent = absence_note(scheme, frame) if note_absent else ""

    def answer(read: RowValues) -> tuple[_Columns, pd.Series]:
        found = _joined([_figures(scorer, policy, placed) for _, placed in scorer.blocks(read)])
        if defers:
            found["deferred"] = deferred(found["probability"][:, None], defer_below, costs)
        cautions = [(text, found[text]) for text in _CAUTIONS if text in found]
        return found, _notes(read.n_rows, absent, [*cautions, *flags(read)])

    parts, index = map_values(scheme, frame, answer)
    found = _joined([figures for figures, _ in parts])
    columns: dict[str, Any] = {name: own for name, own in found.items() if name not in _CAUTIONS}
    if defers:
        labels = pd.array(scheme.outcomes.to_numpy())  # nullable, so that integers stay integers
        codes = np.where(found["deferred"], -1, found["prediction"])
        columns["prediction"] = labels.take(codes, allow_fill=True)
    elif scheme.is_number:
        columns = {n: typed_numbers(scheme.decision.column, own) for n, own in columns.items()}
    else:
        columns["prediction"] = label_rows(scheme, found["prediction"], index).array
    columns["note"] = pd.concat([notes for _, notes in parts]).array
    return pd.DataFrame(columns, index, copy=False)


def _figures(scorer: Scorer, policy: Policy, placed: Placed) -> _Columns:
    """The table's columns, with classes as codes; and a mask for each caution."""
    found: _Columns = {"nothing known": (placed.places == scorer.placer.unknown).all(axis=0)}
    if scorer.scheme.is_number:
        names = "prediction", "low", "high"
        return found | dict(zip(names, scorer.intervals_at(placed), strict=True))
    scores = scorer.scores_at(placed)
    chosen, probabilities = policy.decide(scores), softmax(scores)
    found["tie"] = policy.tied(scores).sum(axis=0) > 1
    found["prediction"] = chosen
    found["probability"] = np.take_along_axis(probabilities, chosen[None], axis=0)[0]
    if name := target_column(scorer.scheme):
        found[name] = probabilities[policy.target].copy()  # a view would keep all classes' alive
    if scorer.scale is not None:
        found[SCORE] = scorer.scale.total(scores).astype(np.int64)
    return found


def _joined(parts: Sequence[_Columns]) -> _Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _notes(n_rows: int, first: str, cautions: Iterable[tuple[str, Mask]]) -> pd.Series:
    """Each row's note. It is worded once for all the rows that share it."""
    numbers, texts = np.zeros(n_rows, np.intp), [first]
    for text, flagged in cautions:
        if len(rows := np.flatnonzero(flagged)):
            own, before = pd.factorize(numbers[rows])
            numbers[rows] = own + len(texts)
            texts += [f"{texts[n]}; {text}" if texts[n] else text for n in before]
    return pd.Series(pd.Series(texts, dtype="str").array.take(numbers))
