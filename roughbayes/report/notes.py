"""The notes on the data: what reading, fitting and testing had to say."""

import re

from roughbayes.evaluation import Evaluation
from roughbayes.model import Model
from roughbayes.reading.names import listed

_STRAY_ROW = re.compile(r"(?<=['\"] \()row -?\d+")


def notes(model: Model, evaluation: Evaluation, show_rows: bool) -> list[str]:
    """A stray cell's row comes from the index, which may hold ids, so only `show_rows` gives it."""
    notices = [*model.notices, *evaluation.notices]
    said = "".join(notices)
    if unsaid := {name: why for name, why in model.scheme.set_aside if repr(name) not in said}:
        notices.append(f"Not used: {listed(unsaid)}.")
    if not show_rows:
        notices = [_STRAY_ROW.sub("one cell", notice) for notice in notices]
    return list(dict.fromkeys(notices))
