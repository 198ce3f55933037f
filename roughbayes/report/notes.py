"""The notes on the data: what reading, fitting and testing had to say."""

from collections.abc import Iterable

from roughbayes.evaluation import Evaluation
from roughbayes.model import Model
from roughbayes.notices import Notice
from roughbayes.reading.names import listed


def notes(model: Model, evaluation: Evaluation, show_rows: bool) -> list[str]:
    notices = [*model.notices, *evaluation.notices]
    said = {name for own in notices if isinstance(own, Notice) for name in own.columns}
    if unsaid := {name: why for name, why in model.scheme.set_aside if name not in said}:
        notices.append(f"Not used: {listed(unsaid)}.")
    return list(dict.fromkeys(notices)) if show_rows else without_rows(notices)


def without_rows(notices: Iterable[str]) -> list[str]:
    """A notice that names a row or quotes a cell has a `private` wording, which does neither."""
    texts = (own.facts.get("private", own) if isinstance(own, Notice) else own for own in notices)
    return list(dict.fromkeys(texts))
