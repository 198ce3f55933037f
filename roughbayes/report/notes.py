"""The notes on the data: what reading, fitting and testing had to say."""

import re

from roughbayes.evaluation import Evaluation
from roughbayes.model import Model
from roughbayes.tables.names import listed

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CELL_IN_ROW = re.compile(rf"(?<=\(){_QUOTED} in row (?:\d+|{_QUOTED})")


def notes(model: Model, evaluation: Evaluation, show_rows: bool) -> list[str]:
    """A notice may quote a stray cell and name its row, which only `show_rows` allows."""
    notices = [*model.notices, *evaluation.notices]
    said = "".join(notices)
    if unsaid := {name: why for name, why in model.scheme.set_aside if repr(name) not in said}:
        notices.append(f"Not used: {listed(unsaid)}.")
    if not show_rows:
        notices = [_CELL_IN_ROW.sub("one cell", notice) for notice in notices]
    return list(dict.fromkeys(notices))
