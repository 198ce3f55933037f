"""The table of predictions: each row's answer, how sure it is, and what calls for caution."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from roughbayes.arrays import Floats, Ints, Mask
from roughbayes.rough.regions import deferred
from roughbayes.scoring.decisions import Policy, require_classes, softmax
from roughbayes.scoring.placing import Placed
from roughbayes.scoring.points import SCORE
from roughbayes.scoring.scorer import Scorer
from roughbayes.system.rows import Rows, RowValues, absence_note, as_rows, label_rows, map_values
from roughbayes.system.system import Scheme

Flags: TypeAlias = Callable[[RowValues], Iterable[tuple[str, Mask]]]
"""Gives each caution that holds for some of the rows."""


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
    scheme, defers = scorer.scheme, defer_below is not None or costs is not None
    if defers:
        require_classes(scheme, "probability to defer by")
    work = partial(_figures, scorer, policy)

    def answer(read: RowValues) -> tuple[Floats, Mask, Ints, list[str]]:
        figures = scorer.map_blocks(read, work)
        cautions, unsure = [("nothing known", figures[0] > 0)], np.zeros(read.n_rows, bool)
        if not scheme.is_number:
            unsure = deferred(figures[3, :, None], defer_below, costs)
            cautions[:0] = [("deferred", unsure), ("tie", figures[1] > 1)]
        return figures, unsure, *_notes(read.n_rows, absent, [*cautions, *flags(read)])

    frame = as_rows(scheme, rows)
    absent = absence_note(scheme, frame) if note_absent else ""
    parts, index = map_values(scheme, frame, answer)
    figures = np.concatenate([part[0] for part in parts], axis=1)
    columns: dict[str, Any]
    if scheme.is_number:
        columns = dict(zip(("prediction", "low", "high"), figures[1:], strict=True))
    else:
        predictions = label_rows(scheme, figures[2].astype(np.intp), index).array
        if defers:
            predictions = pd.array(predictions.to_numpy())  # nullable, so integers stay integers
            predictions[np.concatenate([part[1] for part in parts])] = None
        columns = {"prediction": predictions, "probability": figures[3]}
        if name := target_column(scheme):
            columns[name] = figures[4]
        if scorer.scale is not None:
            columns[SCORE] = figures[5].astype(np.int64)
    texts, numbers = [], []
    for *_, own_numbers, own_texts in parts:
        numbers.append(own_numbers + len(texts))
        texts += own_texts
    columns["note"] = pd.Series(texts, dtype="str").array.take(np.concatenate(numbers))
    return pd.DataFrame(columns, index, copy=False)


def _figures(scorer: Scorer, policy: Policy, placed: Placed) -> Floats:
    """Rows: whether nothing is known; then a number and its interval; or how many classes tie,
    the chosen one, its probability, the target's, and a scorecard's points."""
    is_empty = (placed.places == scorer.placer.unknown).all(axis=0)
    if scorer.scheme.is_number:
        return np.vstack([is_empty, scorer.intervals_at(placed)])
    scores = scorer.scores_at(placed)
    chosen, probabilities = policy.decide(scores), softmax(scores)
    own = np.take_along_axis(probabilities, chosen[None], axis=0)
    n_tied = policy.tied(scores).sum(axis=0)
    points = [] if scorer.scale is None else [scorer.scale.total(scores)]
    return np.vstack([is_empty, n_tied, chosen, own, probabilities[policy.target or 0], *points])


def _notes(n_rows: int, first: str, cautions: Iterable[tuple[str, Mask]]) -> tuple[Ints, list[str]]:
    """Each row's note, as its number in a list, so that rows with the same note share its text."""
    numbers, texts = np.zeros(n_rows, np.intp), [first]
    for text, flagged in cautions:
        if len(rows := np.flatnonzero(flagged)):
            own, before = pd.factorize(numbers[rows])
            numbers[rows] = own + len(texts)
            texts += [f"{texts[n]}; {text}" if texts[n] else text for n in before]
    return numbers, texts
